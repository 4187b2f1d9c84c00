package pack

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// op does the op of a node on the given lanes.
func (k *packer) op(n expr.ID, x *expr.Node, lane mir.Type) expr.ID {
	g, target, a, b, width := k.g, k.plan.Target, x.Args[0], x.Args[1], lane.Size()
	switch {
	case x.Op == mir.Const:
		return k.filled(lane, x.Imm)
	case !x.Varying:
		if x.Type == mir.Ptr {
			n = g.Address(n)
		}
		if g.At(n).Type == mir.I64 && width < 8 {
			n = g.Convert(mir.Narrow, mir.I32, n)
		}
		return k.vector(mir.Splat, lane, n)
	case x.Op.IsExtension():
		return k.extension(x, width)
	case expr.IsMinMax(x.Op):
		r := g.Hull(a, b)
		wide := max(width, expr.Fit(r))
		o := expr.MinMaxOp(expr.NarrowCond(x.Op.Order(), r, wide))
		return k.resize(k.vector(o, expr.IntLane(wide), k.lanes(a, wide), k.lanes(b, wide)), width, false)
	}
	switch x.Op {
	case expr.Affine:
		ramp := k.placed(expr.Key{Op: expr.Ramp, Type: lane, Imm: lane.Wrap(x.Imm)}, 1)
		if g.Is(a, 0) {
			return ramp
		}
		return k.vector(mir.Add, lane, ramp, k.lanes(a, width))
	case expr.Passes:
		active := k.lanes(k.plan.Segments[x.Imm].Active, width)
		return k.placed(expr.Key{Op: expr.Last, Type: lane, Imm: x.Imm, Args: [3]expr.ID{expr.None, active}}, x.Segment)
	case expr.Carried, expr.Last:
		if param, offset, step := k.plan.InnerCounter(n); param != expr.None {
			return k.lanes(k.plan.Counted(param, offset-step, step, g.At(param).Segment), width)
		}
		return k.carried(x, lane)
	case expr.Table:
		if target == plan.SSE2 {
			return g.Refuse(refusal.Scattered)
		}
		return g.Intern(expr.Key{Op: x.Op, Type: lane, Packed: true, Args: [3]expr.ID{k.lanes(a, width)}, Imm: x.Imm})
	case expr.Choice:
		return k.vector(mir.Blend, lane, k.lanes(a, width), k.lanes(b, width), k.lanes(x.Args[2], width))
	case mir.PtrAdd:
		return k.vector(mir.Add, lane, k.lanes(a, width), k.lanes(b, width))
	case mir.Mul:
		return k.product(a, b, lane)
	case mir.Shl, mir.ShrU, mir.ShrS:
		return k.shift(x, width)
	case mir.IntToFloat:
		return k.toFloat(a, lane)
	case mir.FloatToInt, mir.FloatToFloat, mir.Bitcast:
		if x.Op == mir.FloatToInt && x.Type == mir.I64 && target < plan.AVX512 {
			return g.Refuse(refusal.Lacks("a conversion to 64-bit integers"))
		}
		return k.resize(k.vector(x.Op, x.Type, k.whole(a)), width, false)
	case mir.Floor, mir.Ceil, mir.Trunc, mir.Nearest, mir.Sqrt, mir.ByteSwap:
		if x.Op == mir.Sqrt || target >= plan.AVX2 {
			return k.resize(k.vector(x.Op, x.Type, k.whole(a)), width, false)
		}
		if x.Op == mir.ByteSwap && x.Type == mir.I32 {
			return k.resize(k.swapByRotating(k.whole(a)), width, false)
		}
	case mir.PopCount:
		if holds := x.Type.Size(); target >= plan.AVX2 {
			if r := g.At(a).Range; r.Low >= 0 {
				holds = expr.Fit(r)
			}
			return k.resize(k.vector(x.Op, expr.IntLane(holds), k.lanes(a, holds)), width, false)
		}
	case mir.MulHighS, mir.MulHighU, mir.MulLowS, mir.MulLowU, mir.RotL:
		return k.resize(k.vector(x.Op, x.Type, k.whole(a), k.whole(b)), width, false)
	case mir.Add, mir.Sub, mir.And, mir.AndNot, mir.Or, mir.Xor, mir.FDiv, mir.FMin, mir.FMax, expr.Minimum, expr.Maximum:
		return k.vector(x.Op, lane, k.lanes(a, width), k.lanes(b, width))
	}
	if x.Op.Info().Form == mir.Loads {
		return k.load(x, lane)
	}
	return g.Refuse(refusal.Lacks(x.Op.String()))
}

// swapByRotating swaps the bytes of 32-bit lanes without a shuffle: the even ones rotate right by a byte, and the odd ones left.
func (k *packer) swapByRotating(x expr.ID) expr.ID {
	const even = 0x00ff00ff
	right := k.vectorImm(mir.RotL, k.vectorImm(mir.And, x, even), 24)
	return k.vector(mir.Or, mir.I32, right, k.vectorImm(mir.And, k.vectorImm(mir.RotL, x, 8), even))
}

func (k *packer) load(x *expr.Node, lane mir.Type) expr.ID {
	if k.plan.Loads[x.Imm].Interleaved() {
		return k.column(x, lane)
	}
	key := expr.Key{Op: mir.Load, Type: lane, Args: x.Args, Imm: x.Imm}
	if mask := k.plan.Loads[x.Imm].Mask; mask != expr.Always {
		key.Op, key.Args[1] = mir.LoadMasked, k.lanes(mask, lane.Size())
	}
	return k.placed(key, x.Segment)
}

// carried packs a value that an inner loop passes to its next iteration, or leaves behind.
func (k *packer) carried(x *expr.Node, lane mir.Type) expr.ID {
	key := expr.Key{Op: x.Op, Type: lane, Imm: x.Imm, Args: [3]expr.ID{k.lanes(x.Args[0], lane.Size())}}
	if x.Op == expr.Last {
		if s := &k.plan.Segments[x.Imm]; k.plan.Loops[s.Level].Diverges {
			key.Args[1] = k.lanes(s.Active, lane.Size())
		}
	}
	n := k.placed(key, x.Segment)
	if n != expr.None {
		k.g.At(n).Next = x.Next
	}
	return n
}

// condition returns the mask of a condition.
func (k *packer) condition(n expr.ID, x *expr.Node, width int) expr.ID {
	g, lane, a, b := k.g, expr.IntLane(width), x.Args[0], x.Args[1]
	compare := func(natural int, cond mir.Cond) expr.ID {
		args := [3]expr.ID{k.lanes(a, natural), k.lanes(b, natural)}
		return k.resize(g.Intern(expr.Key{Op: mir.Mask, Type: expr.IntLane(natural), Cond: cond, Packed: true, Args: args}), width, true)
	}
	switch {
	case x.Op == mir.Const:
		return k.filled(lane, -x.Imm)
	case !x.Varying:
		return k.vector(mir.Splat, lane, g.Choose(n, g.Const(lane.Scalar(), -1), g.Const(lane.Scalar(), 0)))
	case x.Op == expr.Compare && x.Cond.IsFloat():
		return compare(g.At(a).Type.Size(), x.Cond)
	case x.Op == expr.Compare:
		return compare(g.Ordering(x.Cond, a, b))
	case x.Op == expr.Bits && width >= int(x.Width):
		return k.placed(expr.Key{Op: mir.Spread, Type: lane, Args: x.Args}, x.Segment)
	case int(x.Width) != width:
		return k.resize(k.lanes(n, int(x.Width)), width, true)
	case x.Op == expr.Both:
		return k.vector(mir.And, lane, k.lanes(a, width), k.lanes(b, width))
	case x.Op == expr.Either:
		return k.vector(mir.Or, lane, k.lanes(a, width), k.lanes(b, width))
	case x.Op == mir.Not:
		return k.vectorImm(mir.Xor, k.lanes(a, width), -1)
	}
	return k.carried(x, lane)
}
