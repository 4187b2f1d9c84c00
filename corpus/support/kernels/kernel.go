// Package kernels, only for tests and benchmarks of the compiler, holds small programs.
//
// Each kernel is one self-contained Go file that needs no heap. The file is
// both compiled into this package and embedded as text, so the same source is a
// compiler's input, its oracle and its speed baseline. [All] lists the kernels
// with their arguments.
package kernels

import (
	"reflect"
	"slices"
)

// A Group says what a kernel is for.
type Group int

const (
	Classic     Group = iota // the eleven kernels of the headline figure
	Varied                   // other element types and loop shapes
	Specialized              // kernels that gain from a static argument
	HeldOut                  // kernels that the compiler is not tuned to, which show whether its gains carry over
)

// A Size selects how much work a kernel's arguments ask for.
type Size int

const (
	Small Size = iota // quick on an interpreter, with lengths that leave a vector loop a tail
	Bench             // the size at which native code is timed
)

// A Param identifies a parameter of a kernel's entry function.
type Param struct {
	Index int
	Name  string
}

// A Kernel is a program together with its inputs. Its parameters are scalars
// and slices without pointers, and it has at most one result, a scalar.
type Kernel struct {
	Name   string
	Group  Group
	File   string  // base name of the source file
	Source []byte  // contents of that file
	Entry  string  // name of the function to call
	Func   any     // that function, as compiled by the Go compiler
	Static []Param // parameters meant to be fixed at compile time

	// InPlace reports that the kernel overwrites its own input, so a second
	// call on the same arguments does different work.
	InPlace bool

	args func(*inputs) []any
	bind func(args []any) func()
}

// Lookup returns the kernel with the given name.
func Lookup(name string) (Kernel, bool) {
	all := All()
	i := slices.IndexFunc(all, func(k Kernel) bool { return k.Name == name })
	if i < 0 {
		return Kernel{}, false
	}
	return all[i], true
}

// Args returns fresh arguments, one for each parameter, static ones included.
// Their values are the same on every call.
func (k Kernel) Args(size Size) []any {
	return k.args(newInputs(size))
}

// Call runs Func on arguments shaped like those of Args and returns its results.
func (k Kernel) Call(args []any) []any {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg)
	}
	results := []any{}
	for _, out := range reflect.ValueOf(k.Func).Call(in) {
		results = append(results, out.Interface())
	}
	return results
}

// Bind returns a function that runs Func on args and drops the result. Unlike
// Call it neither reflects nor allocates, so it suits timing.
func (k Kernel) Bind(args []any) func() {
	return k.bind(args)
}
