package slp

// This file moves scalars into, among and out of the lanes of vectors, and says what that costs.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// isConstant reports whether every lane is.
func isConstant(f *mir.Func, b *bundle) bool {
	return !slices.ContainsFunc(b.lanes(), func(v mir.Value) bool { return f.Instrs[v].Op != mir.Const })
}

// homeOf returns the block in which to build a bundle that another needs: ahead of each loop in which no lane changes.
func homeOf(e *ssa.Editor, b *bundle, block mir.BlockID) mir.BlockID {
	for l := e.LoopAt(block); l != nil && !isConstant(e.F, b); l = e.LoopAt(block) {
		if slices.ContainsFunc(b.lanes(), func(v mir.Value) bool { return e.Instr(v).Op != mir.Const && !l.Invariant(v) }) {
			break
		}
		block = l.Preheader
	}
	return block
}

// buildCost returns the cost of build. A constant is an operand in memory, and a float can be loaded into every lane at once.
func buildCost(e *ssa.Editor, b *bundle) int {
	if isConstant(e.F, b) {
		return 0
	}
	lanes := b.lanes()
	if b.uniform() {
		lanes = lanes[:1]
	}
	splat := 1
	switch {
	case len(lanes) == 2: // A Zip reads the low words of the scalars' own registers.
		splat = 0
	case len(lanes) > 2 && typeOf(e.F, b).Size() > 16: // These moves cross the halves, and take the units of arithmetic.
		splat = 3
	}
	total := len(lanes) - 1
	for _, v := range lanes {
		switch in := e.Instr(v); {
		case in.Op == mir.Const || in.Op == mir.Load && in.Type.IsFloat():
		case in.Type.IsFloat():
			total += splat
		default:
			total += 1 + splat
		}
	}
	return total
}

// build emits the vector of a bundle. scalar gives the value that holds the bits of a lane at the cursor.
func build(e *ssa.Editor, b *bundle, scalar func(mir.Value) mir.Value) mir.Value {
	f, t := e.F, typeOf(e.F, b)
	splat := func(v mir.Value) mir.Value {
		if k, known := f.Const(v); known {
			return e.Const(t, k)
		}
		x := scalar(v)
		return e.Cast(e.Convert(mir.Splat, t.As(f.Type(x)), x), t.Lane())
	}
	differs := func(v mir.Value) bool { return f.Instrs[v].Imm != f.Instrs[b.values[0]].Imm }
	switch constant := isConstant(f, b); {
	case b.uniform() || constant && !slices.ContainsFunc(b.lanes(), differs):
		return splat(b.values[0])
	case constant:
		return e.Cast(e.Pattern(e.Program, t.AsInt(), func(i int) int64 { return f.Instrs[b.values[i]].Imm }), t.Lane())
	case t.Size() > 16:
		x := splat(b.values[0])
		for lane := 1; lane < b.count; lane++ {
			mask := e.Pattern(e.Program, t.AsInt(), func(i int) int64 { return -(1 << lane >> i & 1) })
			x = e.Emit(mir.Instr{Op: mir.Blend, Type: t}, mask, splat(b.values[lane]), x)
		}
		return x
	}
	low := e.Op(mir.Zip, splat(b.values[0]), splat(b.values[1]))
	if b.count == 2 {
		return low
	}
	high := e.Op(mir.Zip, splat(b.values[2]), splat(b.values[3]))
	return e.Emit(mir.Instr{Op: mir.Shuffle, Type: t, Imm: 0b01_00_01_00}, low, high)
}

// shuffle emits the vector whose lane i is lane from(i) of x in the lower half, and of y in the upper. If it has 32 bytes, y must be x.
func shuffle(e *ssa.Editor, x, y mir.Value, from func(i int) int) mir.Value {
	t := e.F.Type(x)
	words := t.Lane().Size() / 4
	word := func(i int) int64 { return int64(from(i/words)*words + i%words) }
	if t.Size() > 16 {
		return e.Cast(e.Op(mir.Permute, e.Cast(x, mir.I32), e.Pattern(e.Program, t.As(mir.I32), word)), t.Lane())
	}
	return e.Emit(mir.Instr{Op: mir.Shuffle, Type: t, Imm: word(0) | word(1)<<2 | word(2)<<4 | word(3)<<6}, x, y)
}

// extractCost returns the cost of extract.
func extractCost(t mir.Type, lane int) (total int) {
	at := lane * t.Lane().Size()
	for _, needed := range [...]bool{at >= 16, at%16 != 0, !t.IsFloat()} {
		if needed {
			total++
		}
	}
	return total
}

// extract emits one lane of a vector as a scalar.
func extract(e *ssa.Editor, x mir.Value, lane int) mir.Value {
	t := e.F.Type(x)
	half := 16 / t.Lane().Size()
	if t.Size() > 16 {
		x = e.Emit(mir.Instr{Op: mir.Half, Type: mir.VectorOf(t.Lane(), half), Imm: int64(lane / half)}, x)
	}
	if lane%half != 0 {
		x = shuffle(e, x, x, func(int) int { return lane % half })
	}
	return e.Convert(mir.First, t.Lane(), x)
}
