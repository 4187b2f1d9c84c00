package loop

// Strength reduction. The processor adds a base and an index scaled by up to 8 for free. So in a loop
// over i, the address a + 8*(i+k) becomes b + 8*i for an invariant b, and a + 24*i becomes a parameter
// that advances by 24.

import (
	"math/bits"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxReducedAddresses = 8 // each takes a register throughout the loop

// ReduceStrength makes each affine address of an inner loop an invariant plus
// a scaled induction variable, or else an induction variable of its own.
func ReduceStrength(e *ssa.Editor) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || l.Settled {
			continue
		}
		for _, address := range costlyAddresses(e, l) {
			reduceAddress(e, l, address)
			changed = true
		}
	}
	return changed
}

// costlyAddresses returns none for a loop that calls or exits, across which addresses must stay inside their objects.
func costlyAddresses(e *ssa.Editor, l *ssa.Loop) []mir.Value {
	found, checked := []mir.Value(nil), false
	for _, b := range l.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			in := e.Instr(v)
			if in.Op == mir.Call || in.Op == mir.Exit || len(found) > maxReducedAddresses {
				return nil
			}
			if in.Op == mir.Check {
				affine, _ := l.Affine(in.Args[0])
				checked = checked || affine
			}
			if in.Op.IsAccess() && l.Always(b) && !slices.Contains(found, in.Args[0]) && isCostly(e, l, in.Args[0]) {
				found = append(found, in.Args[0])
			}
		}
	}
	if checked { // The indices have to be computed anyway.
		return nil
	}
	return found
}

func isCostly(e *ssa.Editor, l *ssa.Loop, address mir.Value) bool {
	base, index := e.Operands(address, mir.PtrAdd)
	if affine, extended := l.Affine(address); !affine || extended || l.Invariant(address) || base == mir.NoValue {
		return false
	}
	if x, shift, ok := e.WithConst(index, mir.Shl); ok && shift <= 3 {
		index = x
	}
	simple := func(v mir.Value) bool { return l.Invariant(v) || e.Instr(v).Op == mir.Param }
	return !simple(base) || !simple(index)
}

func reduceAddress(e *ssa.Editor, l *ssa.Loop, address mir.Value) {
	e.Block, e.Pos = l.Preheader, e.Instr(address).Pos
	first, zero := l.First(address), e.Const(mir.I64, 0)
	if stride, ok := l.Stride(address); ok {
		for _, p := range e.F.Blocks[l.Header].Params {
			// An address in memory that holds pointers must plainly be that of a whole element, for the proof of safety.
			if by, _ := l.Stride(p); by != 0 && (!e.Program.Managed || by == 1 || by == -1) && e.F.Type(p) == mir.I64 && stride%by == 0 && slices.Contains([]int64{1, 2, 4, 8}, stride/by) {
				shift := e.Const(mir.I64, int64(bits.TrailingZeros64(uint64(stride/by))))
				base := e.Add(first, e.Op(mir.Neg, e.Op(mir.Shl, l.First(p), shift)))
				e.Block = l.Header
				scaled := e.Op(mir.Shl, p, shift)
				e.MoveToFront(l.Header, 1)
				copy(e.Instr(address).Args, []mir.Value{base, scaled})
				return
			}
		}
	}
	step := l.Step(address)
	e.Block = l.Back.From
	next := e.Add(first, step)
	pointer := l.AddParam(first, next)
	e.Instr(next).Args[0] = pointer
	copy(e.Instr(address).Args, []mir.Value{pointer, zero})
}
