// Package jit, for all users, compiles Core programs to x86-64 code in the running process, and calls them.
//
//	unit, err := jit.Compile(prog, "Run", jit.Static("code", code))
//	defer unit.Close()
//	results, err := unit.Call(ctx, mem, 3)
//
// [Unit.Call] takes any Go values. [Bind] checks the types once, and [Unit.NewFrame]
// serves a signature that is known only at run time; their calls do not allocate.
// Every image is validated before it is mapped. Off linux/amd64 a unit runs on the
// reference interpreter, which gives the same results.
//
// [Compile] is the one-call form of a lifecycle whose stages begin with [Translate].
// A [Cache] shares code between equal programs, and a [Slot] swaps units under load.
package jit

import (
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/marshal"
)

// Compile takes the function of a program that is named entry through every stage.
// The unit keeps its own copy of the program's code and data.
func Compile(prog *core.Program, entry string, options ...Option) (*Unit, error) {
	compiled, err := Translate(prog, entry, options...)
	if err != nil {
		return nil, err
	}
	validated, err := compiled.Validate()
	if err != nil {
		return nil, err
	}
	authorized, err := validated.CheckCapabilities(nil)
	if err != nil {
		return nil, err
	}
	linked, err := authorized.Link()
	if err != nil {
		return nil, err
	}
	return linked.Publish()
}

// Variant is a value of a sum type, where the Go type is any. It has the variant's
// Index, Name and Payload; an argument needs only one of the first two.
type Variant = marshal.Variant

// Sentinel is an error that a program declares, with its Name and Message.
// errors.Is matches it with what errors.New makes of the same message, and so
// with the variable in the program's own Go source, unless another variable there
// has that message too. [Error] puts the variable itself in its place.
type Sentinel = marshal.Sentinel

// GoType returns the type that [Unit.Call] gives to a result of type t, unless an
// argument has shown it the caller's own type for a record. A record or tuple
// becomes a struct with exported fields, whose json tags hold the program's names
// for them, and a sum becomes any. A record that refers to itself gives an error.
func GoType(t *core.Type) (reflect.Type, error) { return marshal.GoType(t) }
