package main

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/residua/residua/corpus/support/kernels"
)

// An engine is one way to run kernels.
type engine struct {
	name string
	// load compiles k and binds it to args, which the instance then owns. Its
	// error wraps errSkipped if the engine is not installed.
	load func(k kernels.Kernel, args []any) (instance, error)
}

// An instance is a kernel, compiled and bound to its arguments.
type instance interface {
	// call runs the kernel once, returns its results with their Go types, and
	// leaves what it wrote in the arguments.
	call() ([]any, error)
	// repeat runs the kernel n times with the least overhead possible.
	repeat(n int) error
	close()
}

// A copier is an instance that works on its own copy of the arguments.
type copier interface {
	// copyIn brings that copy up to date.
	copyIn()
}

type engines []engine

func (list engines) names() (names []string) {
	for _, e := range list {
		names = append(names, e.name)
	}
	return names
}

// measure adds a row to t for each kernel.
func (list engines) measure(t *table, selected []kernels.Kernel, size kernels.Size) error {
	for _, k := range selected {
		w := newWorkload(k, size)
		err := t.measure(k.Name, func(name string) (task, error) {
			return w.prepare(list[slices.Index(list.names(), name)])
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A workload is a kernel at one size, with the outcome that the Go compiler gives.
type workload struct {
	kernel kernels.Kernel
	size   kernels.Size
	outcome
}

// An outcome is the results of a call, and its arguments afterwards.
type outcome struct{ results, written []any }

func newWorkload(k kernels.Kernel, size kernels.Size) workload {
	args := k.Args(size)
	return workload{kernel: k, size: size, outcome: outcome{k.Call(args), args}}
}

// prepare loads the kernel on e and checks the outcome of one call.
func (w workload) prepare(e engine) (task, error) {
	args := w.kernel.Args(w.size)
	in, err := e.load(w.kernel, args)
	if err != nil {
		return task{}, err
	}
	t, err := w.task(in, args)
	if err != nil {
		return task{}, err
	}
	if w.kernel.InPlace {
		pristine := w.kernel.Args(w.size)
		t.reset = func() {
			for i, arg := range args {
				copy(memory(arg), memory(pristine[i]))
			}
			if c, ok := in.(copier); ok {
				c.copyIn()
			}
		}
	}
	return t, nil
}

// task returns the task of an instance that is bound to args, if one call of it has this outcome.
func (w outcome) task(in instance, args []any) (task, error) {
	results, err := in.call()
	if err == nil {
		err = w.check(results, args)
	}
	if err != nil {
		in.close()
		return task{}, err
	}
	return task{repeat: in.repeat, close: in.close}, nil
}

func (w outcome) check(results, args []any) error {
	if !slices.EqualFunc(results, w.results, sameBits) {
		return fmt.Errorf("results are %#v, want %#v", results, w.results)
	}
	for i, arg := range args {
		if !sameBits(arg, w.written[i]) {
			return fmt.Errorf("argument %d differs from Go's after the call", i)
		}
	}
	return nil
}

func sameBits(a, b any) bool {
	if text, ok := a.(string); ok {
		return text == b
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b) && bytes.Equal(memory(a), memory(b))
}

// memory returns the bytes of a slice's elements, or of a copy of a scalar.
func memory(value any) []byte {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice {
		v = reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v)
	}
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}

// resultTypes returns the types of k's results.
func resultTypes(k kernels.Kernel) []reflect.Type {
	return slices.Collect(reflect.TypeOf(k.Func).Outs())
}
