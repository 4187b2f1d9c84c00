package marshal

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"
)

// Realm is what conversions know about one program. The zero Realm suits a
// program without constant data or errors. It is safe for concurrent use.
type Realm struct {
	// Errors are the program's own error values, from number 1.
	Errors []error
	// Constants is the loaded constant data, which Go gets only copies of, strings apart.
	Constants []uint64
	// MutableStrings is whether the program makes strings of bytes that may change, so that Go must get copies.
	MutableStrings bool

	plans sync.Map // typePair to *Plan
}

// Sentinel is the Go form of an error that a program declares.
type Sentinel struct {
	Name    string // such as the package-level variable that holds it
	Message string
}

func (e *Sentinel) Error() string { return e.Message }

// Is reports whether target is the same declaration in another unit, or what
// errors.New makes of the same message, as the program's source does in Go.
func (e *Sentinel) Is(target error) bool {
	if other, ok := target.(*Sentinel); ok {
		return *e == *other
	}
	return reflect.TypeOf(target) == reflect.TypeOf(errors.ErrUnsupported) && target.Error() == e.Message
}

// number returns the lane of an error. One that the program does not declare gets a number that lasts for the scope.
func (r *Realm) number(s *Scope, err error) uint64 {
	if err == nil {
		return 0
	}
	for i, own := range r.Errors {
		if identical(own, err) {
			return uint64(i + 1)
		}
	}
	for i, own := range r.Errors {
		if sentinel, ok := own.(*Sentinel); ok && sentinel.Is(err) {
			return uint64(i + 1)
		}
	}
	return uint64(s.open().holdError(err))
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

// identical is ==, but for errors whose comparison would panic.
func identical(a, b error) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && reflect.ValueOf(a).Comparable() && a == b
}

// within reports whether an address lies in words.
func within(words []uint64, address uint64) bool {
	return address-uint64(uintptr(unsafe.Pointer(unsafe.SliceData(words)))) < 8*uint64(len(words))
}
