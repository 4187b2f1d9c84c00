// Package operand represents evaluated expressions, as values or as places, and emits
// the Core that reads, writes and selects from them. It knows nothing of syntax.
// An Operand is an evaluated expression: a value, or a place that has not been
// read yet. Reading a place may trap, and what it holds may change, so whoever
// gets an operand loads, stores or settles it before evaluating much else.
// Large structs and arrays are never values: they are copied from place to place.
package operand

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

type Operand struct {
	Type types.Type // concrete
	Mode Mode

	Value    build.Value
	Variable build.Var
	Code     function.Closure
	Env      []build.Value // what the closure captures
	Bits     uint64        // of a value that is known

	Known bool // the value is a scalar that the translation has worked out
	Fresh bool // nothing else refers to the memory
	Fixed bool // the memory never changes

	maybeNil bool // the ref has not been checked
	index    build.Value
	path     []int // the members to select from the variable
	object   *constdata.Object
	owner    *types.Map
}

// A Mode says where an operand is.
type Mode uint8

// The modes.
const (
	IsValue    Mode = iota // Value
	IsZero                 // the zero of the type, or an untyped nil
	InVariable             // a member of Variable
	AtRef                  // *Value
	AtIndex                // Value[index], not yet checked
	InData                 // object
	InMap                  // Value[index], of the type owner
	KnownFunc              // Code, with Env
)

// Of returns an operand that is a value.
func Of(t types.Type, v build.Value) Operand { return Operand{Type: t, Value: v} }

// At returns the place that a ref points to, which is not nil.
func At(t types.Type, ref build.Value) Operand { return Operand{Type: t, Mode: AtRef, Value: ref} }

// Data returns the place of a constant object.
func Data(t types.Type, o *constdata.Object) Operand {
	return Operand{Type: t, Mode: InData, object: o, Fixed: true}
}

// Func returns a function that is known at compile time.
func Func(t types.Type, fn *function.Func) Operand {
	return Operand{Type: t, Mode: KnownFunc, Code: function.Closure{Fn: fn}}
}

// InMemory reports whether x has an address.
func (x Operand) InMemory() bool { return x.Mode == AtRef || x.Mode == AtIndex || x.Mode == InData }

// An Emitter adds the code for operands to one Core function.
type Emitter struct {
	Scope   *typed.Scope
	Func    *build.Func
	Data    *constdata.Segment
	Runtime Runtime
}

// At gives the code that follows a position.
func (em *Emitter) At(pos token.Pos) {
	em.Scope.Pos = pos
	em.Func.At(em.Scope.Position(pos))
}

// TrapIf raises a fault if cond holds.
func (em *Emitter) TrapIf(cond build.Value, fault op.Fault) {
	em.Func.If(cond, func() { em.Func.Raise(fault, "") })
}

// Zero returns the zero of a type.
func (em *Emitter) Zero(t types.Type) Operand {
	em.Scope.CoreType(t)
	return Operand{Type: t, Mode: IsZero}
}

// Scalar returns a value that is known.
func (em *Emitter) Scalar(t types.Type, bits uint64) Operand {
	return Operand{Type: t, Value: em.Func.Const(em.Scope.CoreType(t), bits), Known: true, Bits: bits}
}

// Constant returns the value of a constant expression as a t.
func (em *Emitter) Constant(e ast.Expr, t types.Type, v constant.Value) Operand {
	f, typ := em.Func, em.Scope.ConstantType(e, t, v)
	switch typ.Kind() {
	case op.String:
		return Of(t, f.String(constant.StringVal(v)))
	case op.Tuple:
		part := typ.Field(0).Type
		re, im := typemap.Bits(part.Kind(), constant.Real(v)), typemap.Bits(part.Kind(), constant.Imag(v))
		return Of(t, f.Make(typ, f.Const(part, re), f.Const(part, im)))
	}
	return em.Scalar(t, typemap.Bits(typ.Kind(), v))
}

// Assignable converts x to type t as an assignment does.
func (em *Emitter) Assignable(x Operand, t types.Type) Operand {
	em.Scope.RequireAssignable(x.Type, t)
	if em.Scope.Types.Mode != typemap.HeapFree && types.IsInterface(t) && !syntax.IsNil(x.Type) && !types.Identical(x.Type, t) {
		return em.box(x, t)
	}
	x.Type = t
	return x
}

// Pass returns the Core argument for x. A large one is copied, unless it is fresh or fixed.
func (em *Emitter) Pass(x Operand) build.Value {
	if typemap.IsLarge(em.Scope.CoreType(x.Type)) {
		return em.Address(em.Settle(x))
	}
	return em.Load(x)
}

// Passed returns the operand that a Core parameter holds, which Pass has been used for.
func (em *Emitter) Passed(t types.Type, v build.Value) Operand {
	if typemap.IsLarge(em.Scope.CoreType(t)) {
		return Operand{Type: t, Mode: AtRef, Value: v, Fresh: true}
	}
	return Of(t, v)
}
