package slp

// This file says which bundles have a vector op, what that costs, and how it is written.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/cost"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// storeCost is that of a store, of which processors do half as many in a cycle as they do loads.
const storeCost = 2

// isLane reports whether scalars of a type can be the lanes of a vector.
func isLane(t mir.Type) bool { return mir.I32 <= t && t <= mir.F64 }

// laneOf returns the type of a value, or that of what a store stores.
func laneOf(f *mir.Func, v mir.Value) mir.Type {
	if in := &f.Instrs[v]; in.Op.Info().Form == mir.Stores {
		return f.Type(in.Args[1])
	}
	return f.Type(v)
}

// typeOf returns the type of the vector that holds a bundle.
func typeOf(f *mir.Func, b *bundle) mir.Type { return mir.VectorOf(laneOf(f, b.values[0]), b.count) }

// dataOperands returns the operands of an instruction that become vectors.
func dataOperands(in *mir.Instr) []mir.Value {
	if in.Op.IsAccess() {
		return in.Args[1:]
	}
	return in.Args
}

// alike reports whether two scalars are computed by the same op, in the same block, from operands of the same types.
func alike(f *mir.Func, x, y mir.Value) bool {
	a, b := &f.Instrs[x], &f.Instrs[y]
	return a.Op == b.Op && a.Type == b.Type && a.Cond == b.Cond && a.Block == b.Block && a.Memory == b.Memory &&
		(len(a.Args) == 0 || f.Type(a.Args[0]) == f.Type(b.Args[0]))
}

// hasVectorOp reports whether the target can do the op of a bundle of like scalars on all of them at once.
func hasVectorOp(e *ssa.Editor, b *bundle) bool {
	f, in, target := e.F, e.Instr(b.values[0]), plan.Target(e.Features.VectorBytes)
	for _, arg := range dataOperands(in) {
		if bytes := b.count * f.Type(arg).Size(); !isLane(f.Type(arg)) || bytes < 16 || bytes > min(int(target), 32) {
			return false
		}
	}
	switch in.Op {
	case mir.Param:
		return in.Block != 0
	case mir.Load, mir.Store:
		return in.Memory == mir.Plain || in.Memory == mir.Constant
	case mir.Load8S, mir.Load8U, mir.Load16S, mir.Load16U, mir.Load32S, mir.Load32U:
		return target >= plan.AVX2 && (in.Memory == mir.Plain || in.Memory == mir.Constant)
	case mir.Store8, mir.Store16:
		return f.Type(in.Args[1]) == mir.I32 && f.Instrs[in.Args[1]].Op != mir.Const
	case mir.Add, mir.Sub, mir.Mul, mir.Neg, mir.And, mir.Or, mir.Xor, mir.AndNot, mir.Not,
		mir.FDiv, mir.FMin, mir.FMax, mir.Sqrt, mir.FloatToFloat, mir.Bitcast, mir.Narrow:
		return true
	case mir.Shl, mir.ShrU, mir.ShrS:
		return target >= plan.AVX2 || hasOneCount(f, b)
	case mir.RotL:
		return hasOneCount(f, b)
	case mir.Floor, mir.Ceil, mir.Trunc, mir.Nearest:
		return target >= plan.AVX2
	case mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U:
		return f.Type(in.Args[0]) == in.Type
	case mir.Ext32S, mir.Ext32U, mir.IntToFloat:
		return f.Type(in.Args[0]) == mir.I32
	case mir.FloatToInt:
		return in.Type == mir.I32
	case mir.Select:
		return f.Type(in.Args[0]).Size() == in.Type.Size()
	}
	return false
}

// hasOneCount reports whether every lane shifts by the same constant.
func hasOneCount(f *mir.Func, b *bundle) bool {
	count, _ := f.Const(f.Instrs[b.values[0]].Args[1])
	return !slices.ContainsFunc(b.lanes(), func(v mir.Value) bool {
		k, known := f.Const(f.Instrs[v].Args[1])
		return !known || k != count
	})
}

// scalarCost returns the cost of one lane of a pack as a scalar.
func scalarCost(in *mir.Instr) int {
	switch {
	case in.Op == mir.Param || in.Op == mir.Narrow || in.Op == mir.Ext32U:
		return 0
	case in.Op.Info().Form == mir.Stores:
		return storeCost
	case in.Op == mir.Select:
		return 2
	}
	return cost.Scalar(in.Op)
}

// vectorCost returns the cost of the vector op for a bundle.
func vectorCost(e *ssa.Editor, b *bundle) int {
	in, target := e.Instr(b.values[0]), plan.Target(e.Features.VectorBytes)
	switch in.Op {
	case mir.Param:
		return 0
	case mir.Store:
		return storeCost
	case mir.Store8, mir.Store16:
		return storeCost + cost.Vector(target, mir.Narrow, mir.I16, mir.I32)*2/int(in.Op.Info().Width)
	case mir.Ext8S, mir.Ext16S:
		return 1 + cost.Vector(target, mir.ShrS, in.Type, in.Type)
	case mir.Select:
		from := e.F.Type(in.Args[0])
		return cost.Vector(target, mir.Mask, from, from) + cost.Vector(target, mir.Blend, in.Type, in.Type)
	case mir.FDiv, mir.Sqrt: // as long as one scalar
		return cost.Scalar(in.Op)
	}
	return cost.Vector(target, in.Op, in.Type, e.F.Type(in.Args[0]))
}

// writeOp emits the vector op for a pack of instructions, given the vectors of its data operands.
func writeOp(e *ssa.Editor, b *bundle, args []mir.Value) mir.Value {
	in, t := *e.Instr(b.values[0]), typeOf(e.F, b)
	switch spare := int64(t.Bits()) - 8*int64(in.Op.Info().Width); in.Op {
	case mir.Store:
		return e.Emit(in, in.Args[0], args[0])
	case mir.Store8, mir.Store16:
		x := narrowed(e, args[0], int(in.Op.Info().Width))
		in.Op = mir.Store
		return e.Emit(in, in.Args[0], x)
	case mir.Neg:
		return e.Op(mir.Sub, e.Const(t, 0), args[0])
	case mir.Not:
		return e.OpImm(mir.Xor, args[0], -1)
	case mir.Ext8U, mir.Ext16U:
		return e.OpImm(mir.And, args[0], 1<<(int64(t.Bits())-spare)-1)
	case mir.Ext8S, mir.Ext16S:
		return e.OpImm(mir.ShrS, e.OpImm(mir.Shl, args[0], spare), spare)
	case mir.Select:
		mask := e.Emit(mir.Instr{Op: mir.Mask, Type: t.AsInt(), Cond: in.Cond}, args[0], args[1])
		return e.Emit(mir.Instr{Op: mir.Blend, Type: t}, mask, args[2], args[3])
	}
	in.Type = t
	if in.Op.IsAccess() {
		args = in.Args
	}
	return e.Emit(in, args...)
}

// narrowed returns the low bytes of each lane of x side by side: as a vector if they fill one, and otherwise as a float.
func narrowed(e *ssa.Editor, x mir.Value, width int) mir.Value {
	lane, bytes := mir.I8, width*e.F.Type(x).Lanes()
	if width == 2 {
		lane = mir.I16
	}
	x = e.Convert(mir.Narrow, mir.VectorOf(lane, 16/width), x)
	switch bytes {
	case 4:
		return e.Convert(mir.First, mir.F32, e.Cast(x, mir.F32))
	case 8:
		return e.Convert(mir.First, mir.F64, e.Cast(x, mir.F64))
	}
	return x
}
