package machineir

import (
	"slices"

	"github.com/residua/residua/machineir/abi"
)

// isValue reports whether a value may have the type.
func (t Type) isValue() bool {
	if t.IsVector() {
		return I8 <= t.Lane() && t.Lane() <= F64 && 16 <= t.Size() && t.Size() <= 64
	}
	return I32 <= t
}

// takes reports whether the op is defined on lanes of type t.
func (o Op) takes(t Type) bool {
	if t == Ptr {
		return o.Is(OnPointers)
	}
	if t.IsFloat() {
		return t.isValue() && o.Is(OnFloats)
	}
	return t.isValue() && o.Is(OnInts)
}

// are reports whether values have exactly the given types.
func (c *Checker) are(values []Value, types ...Type) bool {
	if len(values) != len(types) {
		return false
	}
	for i, v := range values {
		if c.f.Type(v) != types[i] {
			return false
		}
	}
	return true
}

// relates reports whether cond can compare the first two of args.
func (c *Checker) relates(cond Cond, args []Value) bool {
	t := c.f.Type(args[0])
	return cond < numConds && t == c.f.Type(args[1]) && t.IsFloat() == cond.IsFloat()
}

// wellTyped checks one instruction whose operands are known to be values.
// callee is the function of the Call that a Result here would belong to.
func (c *Checker) wellTyped(in *Instr, callee *Func) bool {
	o, t, args := in.Op, in.Type, in.Args
	info := o.Info()
	if o.Is(Packed) {
		return c.wellTypedPacked(in)
	}
	switch info.Form {
	case Unary:
		return o.takes(t) && c.are(args, t)
	case Binary:
		return o.takes(t) && c.are(args, t, t)
	case Convert:
		return o.takes(t) && len(args) == 1 && converts(o, c.f.Type(args[0]), t)
	case Loads:
		return o.takes(t) && c.are(args, Ptr) && 8*uint(info.Width) < t.Bits()
	case Stores:
		return t == Void && len(args) == 2 && c.are(args[:1], Ptr) && o.takes(c.f.Type(args[1])) &&
			8*uint(info.Width) < c.f.Type(args[1]).Bits()
	}
	switch o {
	case Const:
		return t.isValue() && len(args) == 0 && in.Imm == t.Wrap(in.Imm) && (t != Ptr || in.Imm == 0)
	case SlotAddr:
		return t == Ptr && len(args) == 0 && within(in.Imm, c.f.Slots)
	case DataAddr:
		return t == Ptr && len(args) == 0
	case ArgPtr:
		return t == Ptr && c.are(args, I64) && c.f == c.p.Funcs[0] && slices.Contains(c.f.Blocks[0].Params, args[0])
	case PtrAdd:
		return t == Ptr && c.are(args, Ptr, I64)
	case Address:
		return t == I64 && c.are(args, Ptr)
	case AddCarry, Carry, SubBorrow, Borrow, DivWide, RemWide:
		return t == I64 && c.are(args, I64, I64, I64)
	case MulAdd:
		return t == F64 && c.are(args, t, t, t)
	case Cmp:
		return t == I32 && len(args) == 2 && c.relates(in.Cond, args) && !c.f.Type(args[0]).IsVector()
	case Mask:
		return len(args) == 2 && c.relates(in.Cond, args) && t != Ptr && (t == c.f.Type(args[0]) || t.IsVector() && t == c.f.Type(args[0]).AsInt())
	case Select:
		return len(args) == 4 && c.relates(in.Cond, args) && c.are(args[2:], t, t) && c.f.Type(args[0]).Lanes() == t.Lanes()
	case LoadAtomic:
		return t.IsGeneral() && c.are(args, Ptr) && in.Imm == 0
	case MemZero:
		return t == Void && c.are(args, Ptr, I64)
	case MemMove:
		return t == Void && c.are(args, Ptr, Ptr, I64)
	case CtxLoad:
		return t.isValue() && !t.IsVector() && len(args) == 0 && (in.Imm == abi.Selector || c.writableWord(in.Imm)) && (t != Ptr || in.Imm >= abi.Transfer || in.Imm < 0)
	case CtxStore:
		return t == Void && len(args) == 1 && !c.f.Type(args[0]).IsVector() && c.writableWord(in.Imm)
	case Check:
		return t == Void && len(args) == 2 && c.relates(in.Cond, args) && !c.f.Type(args[0]).IsVector() && within(in.Imm, c.p.Traps) &&
			(!c.p.Reports(in) || c.are(args, I64, I64) && c.writableWord(abi.Word(1)))
	case Call:
		return t == Void && c.callable(in.Imm, args)
	case Result:
		return callee != nil && len(args) == 0 && within(in.Imm, callee.Results) && t == callee.Results[in.Imm]
	case Exit:
		return t == Void && within(in.Imm, c.p.Exits) && !slices.ContainsFunc(args, func(v Value) bool { return c.f.Type(v) != Ptr })
	case Alloc:
		return t == Ptr && len(args) == 0 && within(in.Imm, c.p.Types)
	case Poll, Prefetch:
		return t == Void && c.are(args, I64)
	case StackCheck:
		return t == Void && len(args) == 0 && within(in.Imm, c.p.Traps)
	}
	return false
}

// writableWord reports whether a program may store to the context at an offset.
// The other words belong to the envelope and the runner.
func (c *Checker) writableWord(offset int64) bool {
	if offset < 0 {
		return c.p.Managed && offset%8 == 0 &&
			(abi.Fresh <= offset && offset <= abi.LogCursor || abi.Batch(len(c.p.Batches)) < offset && offset <= abi.Batch(0))
	}
	return offset == abi.Result0 || offset == abi.Result1 || offset == abi.Fuel ||
		offset%8 == 0 && abi.Transfer <= offset && offset < abi.Word(c.p.Transfer)
}

func converts(o Op, from, to Type) bool {
	if from.IsVector() != to.IsVector() || from == Ptr {
		return false
	}
	switch o {
	case IntToFloat:
		return !from.IsFloat()
	case FloatToInt:
		return from.IsFloat()
	case FloatToFloat:
		return from.IsFloat() && from.Lane() != to.Lane()
	case Bitcast:
		return from != to && from.Size() == to.Size()
	case Narrow:
		return !from.IsFloat() && from.Bits() > to.Bits()
	}
	width := 8 * uint(o.Info().Width)
	return !from.IsFloat() && width <= from.Bits() && width < to.Bits()
}
