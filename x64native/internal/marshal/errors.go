package marshal

// In a program an error is a number, and two errors are equal if their numbers are:
//
//	0                              nil
//	1 to len(Realm.Errors)         those that the program declares
//	foreign | serial               any other, for as long as its scope holds it
//	foreign | Lookalike | serial   the same, but see below
//
// Numbers go by identity alone. A declared error that is bound to no Go value is a Sentinel,
// which stands for a variable that is out of sight. An error of that variable's type and message may
// or may not be the variable, so it is a lookalike: the program can pass it on, and compare
// it with anything but that Sentinel.

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/residua/residua/core"
)

const (
	foreign = 1 << 31
	// Lookalike is set in the number of an error whose comparisons need CheckComparison.
	Lookalike = 1 << 30
)

// ErrUndecided is the cause of CheckComparison's refusal.
var ErrUndecided = errors.New("jit: cannot tell whether two errors are the same")

// Sentinel is the Go form of an error that a program declares.
type Sentinel struct {
	Name    string // such as the package-level variable that holds it
	Message string

	ambiguous bool // whether another variable of the program has the same message
}

func (e *Sentinel) Error() string { return e.Message }

// Is reports whether target is the same declaration in another unit, or what errors.New
// makes of the same message, provided that no other variable of the program has that message.
func (e *Sentinel) Is(target error) bool {
	_, declared := target.(*Sentinel)
	return e.mayBe(target) && (declared || !e.ambiguous)
}

// mayBe reports whether err could be the variable that e stands for, or stand for it too.
func (e *Sentinel) mayBe(err error) bool {
	if other, ok := err.(*Sentinel); ok {
		return e != nil && other != nil && e.Name == other.Name && e.Message == other.Message
	}
	return e != nil && reflect.TypeOf(err) == reflect.TypeOf(errors.ErrUnsupported) && err.Error() == e.Message
}

// Declare returns the Go value of each error that a program declares: the one that is bound
// to its name, or else the standard library's own, or else a new Sentinel.
func Declare(declared []core.Sentinel, bound map[string]error) ([]error, error) {
	isVariable := func(e core.Sentinel) bool { return e.Name != "" && !strings.HasPrefix(e.Name, "#") }
	variables := map[string]int{} // by message
	for _, e := range declared {
		if isVariable(e) {
			variables[e.Message]++
		}
	}
	values := make([]error, len(declared))
	for i, e := range declared {
		values[i] = bound[e.Name]
		if values[i] == nil {
			values[i] = StandardError(e.Name)
		}
		if values[i] == nil {
			namesakes := variables[e.Message]
			values[i] = &Sentinel{e.Name, e.Message, namesakes > 1 || namesakes == 1 && !isVariable(e)}
		} else if first := indexOf(values[:i], values[i]); first >= 0 {
			return nil, fmt.Errorf("jit.Error makes one value of %s and %s, which the program tells apart", declared[first].Name, e.Name)
		}
	}
	return values, nil
}

// StandardError returns the standard library's error of a name such as io.EOF, or nil.
func StandardError(name string) error {
	switch name {
	case "io.EOF":
		return io.EOF
	case "io.ErrUnexpectedEOF":
		return io.ErrUnexpectedEOF
	case "io.ErrShortBuffer":
		return io.ErrShortBuffer
	case "io.ErrShortWrite":
		return io.ErrShortWrite
	case "errors.ErrUnsupported":
		return errors.ErrUnsupported
	}
	return nil
}

type heldError struct {
	err    error
	number uint32
	used   bool
}

// number returns the word for an error. One that the program does not declare gets a number that lasts for the scope.
func (r *Realm) number(s *Scope, err error) uint64 {
	if err == nil {
		return 0
	}
	if i := indexOf(r.Errors, err); i >= 0 {
		return uint64(i + 1)
	}
	k := s.open()
	for _, e := range k.errors {
		if identical(e.err, err) {
			return uint64(e.number)
		}
	}
	class := uint32(foreign)
	if _, ok := err.(*Sentinel); ok || slices.ContainsFunc(r.Errors, func(own error) bool { return proxyAmong(own, err) != nil }) {
		class |= Lookalike
	}
	k.lastError = (k.lastError + 1) % Lookalike
	k.errors = append(k.errors, heldError{err: err, number: class | k.lastError})
	return uint64(class | k.lastError)
}

func (r *Realm) errorOf(s *Scope, number uint64) error {
	switch {
	case number == 0:
		return nil
	case number <= uint64(len(r.Errors)):
		return r.Errors[number-1]
	}
	for _, e := range s.open().errors {
		if uint64(e.number) == number {
			return e.err
		}
	}
	return fmt.Errorf("error number %d", number)
}

// CheckComparison refuses two errors that have different numbers and yet may be one in Go.
func (r *Realm) CheckComparison(s *Scope, x, y uint64) error {
	if x == y {
		return nil
	}
	if e := proxyAmong(r.errorOf(s, x), r.errorOf(s, y)); e != nil {
		return fmt.Errorf("%w: the program compares its %s with an error from Go that also says %q; bind the variable with jit.Error(%q, ...)",
			ErrUndecided, e.Name, e.Message, e.Name)
	}
	return nil
}

// CheckComparisons is CheckComparison for each error that the scope holds with each that the program declares.
func (r *Realm) CheckComparisons(s *Scope) error {
	for i := 0; s.kept != nil && i < len(s.kept.errors); i++ {
		for own := range r.Errors {
			if err := r.CheckComparison(s, uint64(own+1), uint64(s.kept.errors[i].number)); err != nil {
				return err
			}
		}
	}
	return nil
}

// proxyAmong returns the one of two errors that is a Sentinel and may stand for the other, or nil.
func proxyAmong(a, b error) *Sentinel {
	if e, ok := a.(*Sentinel); ok && e.mayBe(b) {
		return e
	}
	if e, ok := b.(*Sentinel); ok && e.mayBe(a) {
		return e
	}
	return nil
}

// HoldsErrors reports whether the scope has numbered an error that the program does not declare.
func (s *Scope) HoldsErrors() bool { return s.kept != nil && len(s.kept.errors) > 0 }

func indexOf(list []error, err error) int {
	return slices.IndexFunc(list, func(e error) bool { return identical(e, err) })
}

// identical is ==, but for errors whose comparison would panic.
func identical(a, b error) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && reflect.ValueOf(a).Comparable() && a == b
}
