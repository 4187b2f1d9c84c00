package jit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/runner"
)

// newHost returns a granted function as runner.Links takes it: as it is, if its values need no conversion, and else on words.
func (l *linkage) newHost(declared *core.Host, function any, links *runner.Links) (any, error) {
	b := &hostBinding{realm: l.realm, lists: hostSignature(*declared).lists(declared.ParamNames, declared.ResultNames)}
	b.holds = slices.ContainsFunc(declared.Results, (*core.Type).HasPointers)
	typed, ok := function.(TypedHost)
	switch v := reflect.ValueOf(function); {
	case typed.bind != nil:
		run, err := typed.bind(b)
		return l.watchStatics(run, declared), err
	case ok || v.Kind() == reflect.Func && v.IsNil():
		return nil, &ArgumentError{Func: declared.Name, Err: errors.New("the grant is a nil function")}
	case v.Kind() != reflect.Func || v.Type().IsVariadic():
		return nil, &ArgumentError{Func: declared.Name, Err: fmt.Errorf("the grant has type %T, which is no function with fixed parameters", function)}
	}
	run, err := b.reflected(reflect.ValueOf(function))
	if err != nil || !b.sameLayout || showsConstants(declared.Params) {
		return l.watchStatics(run, declared), err
	}
	var mutable []int
	if l.realm.MutableStrings {
		mutable = appendStrings(nil, core.TupleOf(declared.Params...), 0)
	}
	if mutable == nil && !l.watches(declared) {
		return function, nil
	}
	return l.watchStatics(l.copyingStrings(links.OnWords(declared, function), mutable), declared), nil
}

// showsConstants reports whether values of the types may have a view of constant data, which Go could write to.
func showsConstants(types []*core.Type) bool {
	var set typeSet
	set.add(types...)
	for t := range set.seen {
		if t.Kind().IsView() && !t.Writable() && t.Kind() != op.String && !marshal.IsOpaque(t) {
			return true
		}
	}
	return false
}

// appendStrings appends the first word of each string in a value that starts at the given word.
func appendStrings(words []int, t *core.Type, first int) []int {
	if t.Kind() == op.String {
		return append(words, first)
	}
	for i := 0; t.HasViews() && i < t.NumFields(); i++ {
		words = appendStrings(words, t.Field(i).Type, first+t.FirstWord(i))
	}
	return words
}

// copyingStrings gives a host strings that it may keep, in place of those at the given words, whose bytes may change.
func (l *linkage) copyingStrings(run runner.WordFunc, words []int) runner.WordFunc {
	return func(s *machine.State, args, results []uint64) error {
		for _, i := range words {
			text := unsafe.StringData(l.realm.String(args[i:]))
			s.Scope.Roots().Hold(unsafe.Pointer(text), args[i+1])
			args[i] = uint64(uintptr(unsafe.Pointer(text)))
		}
		return run(s, args, results)
	}
}

// A hostBinding moves the values of one host function.
type hostBinding struct {
	realm *marshal.Realm
	lists
	in, out    *marshal.Plan
	holds      bool // whether the results have pointers
	sameLayout bool // whether Go lays out every parameter and result as the program does
}

func (b *hostBinding) fail(err error) error { return &HostError{b.params.owner, err} }

// give turns the results at src into words, and keeps alive what they point to.
func (b *hostBinding) give(s *machine.State, src unsafe.Pointer, words []uint64) error {
	if err := b.out.Read(&s.Scope, src, words); err != nil {
		return b.fail(err)
	}
	for i := 0; b.holds && i < len(b.results.values); i++ {
		t := b.results.values[i].Type
		s.Scope.Roots().HoldValue(t, words)
		words = words[t.NumWords():]
	}
	runtime.KeepAlive(src)
	return nil
}

// TypedHost is a host function that is called without reflection. Use it as a value of [Grants].
type TypedHost struct {
	bind func(*hostBinding) (runner.WordFunc, error)
}

// Typed makes a host function that needs no reflection, even on other platforms or if its values must be converted.
// In and Out are as for [Bind].
func Typed[In, Out any](function func(context.Context, In) (Out, error)) TypedHost {
	if function == nil {
		return TypedHost{}
	}
	return TypedHost{func(b *hostBinding) (_ runner.WordFunc, err error) {
		b.in, err = b.params.match(b.realm, reflect.TypeFor[In]())
		if err != nil {
			return nil, err
		}
		b.out, err = b.results.match(b.realm, reflect.TypeFor[Out]())
		if err != nil {
			return nil, err
		}
		scalars := b.in.Scalars() && reflect.TypeFor[In]().Size() <= 8*uintptr(b.params.words)
		whole := b.out.Words() && !b.holds && reflect.TypeFor[Out]().Size() == 8*uintptr(b.results.words)
		return func(s *machine.State, args, results []uint64) error {
			if err := s.Context.Err(); err != nil {
				return err
			}
			var in In
			if scalars {
				if unsafe.Sizeof(in) > 0 {
					in = *(*In)(unsafe.Pointer(&args[0]))
				}
			} else if err := b.in.Write(&s.Scope, unsafe.Pointer(&in), args); err != nil {
				return b.fail(err)
			}
			out, err := function(s.Context, in)
			switch {
			case err != nil:
				return b.fail(err)
			case !whole:
				return b.give(s, unsafe.Pointer(&out), results)
			case unsafe.Sizeof(out) > 0:
				*(*Out)(unsafe.Pointer(&results[0])) = out
			}
			return nil
		}, nil
	}}
}

// reflected binds a function of any signature.
func (b *hostBinding) reflected(function reflect.Value) (_ runner.WordFunc, err error) {
	params, results := slices.Collect(function.Type().Ins()), slices.Collect(function.Type().Outs())
	takesContext := len(params) > 0 && params[0] == reflect.TypeFor[context.Context]()
	if takesContext {
		params = params[1:]
	}
	fails := len(results) == len(b.results.values)+1 && results[len(results)-1] == reflect.TypeFor[error]()
	if fails {
		results = results[:len(results)-1]
	}
	inType, outType := structOf(params), structOf(results)
	b.in, err = b.matchHost(&b.params, inType, function.Type())
	if err != nil {
		return nil, err
	}
	b.out, err = b.matchHost(&b.results, outType, function.Type())
	if err != nil {
		return nil, err
	}
	b.sameLayout = b.params.hasLayout(b.realm, params) && b.results.hasLayout(b.realm, results)
	return func(s *machine.State, args, words []uint64) error {
		if err := s.Context.Err(); err != nil {
			return err
		}
		in, out := reflect.New(inType).Elem(), reflect.New(outType).Elem()
		if err := b.in.Write(&s.Scope, in.Addr().UnsafePointer(), args); err != nil {
			return b.fail(err)
		}
		values := make([]reflect.Value, 0, 1+len(params))
		if takesContext {
			values = append(values, reflect.ValueOf(s.Context))
		}
		for i := range params {
			values = append(values, in.Field(i))
		}
		values = function.Call(values)
		if fails && !values[len(results)].IsNil() {
			return b.fail(values[len(results)].Interface().(error))
		}
		for i := range results {
			out.Field(i).Set(values[i])
		}
		return b.give(s, out.Addr().UnsafePointer(), words)
	}, nil
}

func (b *hostBinding) matchHost(l *list, fields, function reflect.Type) (*marshal.Plan, error) {
	if fields.NumField() != len(l.values) {
		return nil, l.miscount("the grant is a %v", function)
	}
	return l.matchFields(b.realm, fields)
}

func structOf(types []reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, len(types))
	for i, t := range types {
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: t}
	}
	return reflect.StructOf(fields)
}
