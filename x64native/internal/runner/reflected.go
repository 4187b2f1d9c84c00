package runner

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// reflected calls a Go function, method or function value on any platform.
type reflected struct {
	*core.Host
	function any // of a granted host
	bindings *heap.Bindings
}

// callee returns the function to call, and the number of parameters that went into it.
func (r reflected) callee(args []uint64) (_ reflect.Value, used int, err error) {
	if r.Kind == core.Granted {
		if r.function == nil {
			return reflect.Value{}, 0, fmt.Errorf("the host function %s %w", r.Name, heap.ErrUnbound)
		}
		return reflect.ValueOf(r.function), 0, nil
	}
	if r.Kind == core.Apply {
		return fromWords(r.Params[0], r.functionType(), args), 1, nil
	}
	first := r.bindings.GoType(r.Params[0])
	method := fromWords(r.Params[0], first, args).Elem().MethodByName(r.Name)
	if !method.IsValid() {
		return method, 0, fmt.Errorf("%w: reflection cannot call the method %s of %v", errors.ErrUnsupported, r.Name, first)
	}
	return method, 1, nil
}

// functionType returns the type of the function that an Apply host calls.
func (r reflected) functionType() reflect.Type {
	if t := r.bindings.GoType(r.Params[0]); t.Kind() == reflect.Func {
		return t
	}
	return reflect.FuncOf(r.layouts(r.Params[1:]), r.layouts(r.Results), false)
}

func (r reflected) layouts(types []*core.Type) (list []reflect.Type) {
	for _, t := range types {
		list = append(list, r.bindings.GoType(t))
	}
	return list
}

func (r reflected) call(s *State, args, results []uint64) error {
	callee, used, err := r.callee(args)
	if err != nil {
		return err
	}
	params, signature := r.Params[used:], callee.Type()
	args = args[countWords(r.Params[:used]):]
	values := make([]reflect.Value, 0, signature.NumIn())
	if signature.NumIn() > len(params) {
		values = append(values, reflect.ValueOf(s.Context))
	}
	for _, t := range params {
		values, args = append(values, fromWords(t, signature.In(len(values)), args)), args[t.NumWords():]
	}
	if signature.IsVariadic() {
		values = callee.CallSlice(values)
	} else {
		values = callee.Call(values)
	}
	if n := len(r.Results); len(values) > n && !values[n].IsNil() {
		return values[n].Interface().(error)
	}
	for i, t := range r.Results {
		cell := reflect.New(values[i].Type())
		cell.Elem().Set(values[i])
		load(t, cell.UnsafePointer(), results)
		s.Scope.Roots().HoldValue(t, results)
		runtime.KeepAlive(cell)
		results = results[t.NumWords():]
	}
	return nil
}

// fromWords returns a value of type t as the Go type g.
func fromWords(t *core.Type, g reflect.Type, words []uint64) reflect.Value {
	cell := reflect.New(g)
	store(t, cell.UnsafePointer(), words)
	return cell.Elem()
}

// store lays out a value in memory that the collector scans.
func store(t *core.Type, at unsafe.Pointer, words []uint64) {
	switch k := t.Kind(); {
	case k.IsScalar():
		copy(unsafe.Slice((*byte)(at), t.Size()), unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8))
	case k == op.Interface:
		*(*heap.Interface)(at) = heap.Interface{Type: heap.Pointer(words[0]), Data: heap.Pointer(words[1])}
	case k.IsNilable():
		n := t.NumWords()
		if n > 1 && words[0] != 0 && words[n-1] == 0 { // An empty view may point past its object.
			*(*unsafe.Pointer)(at) = unsafe.Pointer(new(struct{}))
		} else {
			*(*unsafe.Pointer)(at) = heap.Pointer(words[0])
		}
		copy(unsafe.Slice((*uint64)(at), n)[1:], words[1:n])
	case t.NumWords() > 0:
		for i := range t.NumFields() {
			if field := t.Field(i).Type; field.NumWords() > 0 {
				store(field, unsafe.Add(at, t.Offset(i)), words[t.FirstWord(i):])
			}
		}
	}
}

// load is the reverse of store.
func load(t *core.Type, at unsafe.Pointer, words []uint64) {
	for i, word := range t.AppendWords(nil) {
		words[i] = 0
		size := uint(8)
		if word.Kind.IsScalar() {
			size = uint(word.Kind.Bits() / 8)
		}
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[i])), 8), unsafe.Slice((*byte)(unsafe.Add(at, word.Offset)), size))
		if word.Kind.IsSigned() {
			words[i] = word.Kind.Wrap(words[i])
		}
	}
}
