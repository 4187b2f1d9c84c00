package loop

// What one iteration stores and the next loads is carried in a parameter: a
// running total behind a pointer, or the neighbour in a recurrence. The store
// stays, and the first iteration's load moves to the preheader.
// So a[i+1] = a[i] + 1 becomes x = a[0] before the loop, and x = x + 1; a[i+1] = x in it.
// Gonum's running sum, which is of that form, gets six times as fast.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxCarried   = 4  // each takes a register throughout the loop
	maxCarryScan = 64 // instructions from the start of the header, and from the end of the latch
)

// CarryStores does that in inner loops, given the effects of each function.
func CarryStores(e *ssa.Editor, callees []alias.Effects) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || l.Settled {
			continue
		}
		carried, code := 0, e.F.Blocks[l.Header].Code
		for at, v := range code[:min(len(code), maxCarryScan)] {
			in := e.Instr(v)
			if in.Op.Is(mir.Acts) && !in.Op.IsAccess() || carried == maxCarried {
				break
			}
			if in.Op.Info().Form != mir.Loads || in.Type.IsVector() {
				continue
			}
			if stored := storedBefore(e, callees, l, in, code[:at]); stored != mir.NoValue {
				carry(e, l, v, stored)
				carried, changed = carried+1, true
			}
		}
	}
	return changed
}

// storedBefore returns the value that the previous iteration left where a load of the header reads, or NoValue.
func storedBefore(e *ssa.Editor, callees []alias.Effects, l *ssa.Loop, load *mir.Instr, before []mir.Value) mir.Value {
	at := alias.PlaceOf(e, load)
	stride, known := l.Stride(at.Base)
	if _, extended := l.Affine(at.Base); !known || extended {
		return mir.NoValue
	}
	writes := func(v mir.Value) bool {
		if in := e.Instr(v); in.Op.Info().Form == mir.Stores {
			other := alias.PlaceOf(e, in)
			return other.MayOverlap(&at)
		}
		return alias.EffectsOf(e, callees, e.Instr(v)).MayWrite(at)
	}
	if slices.ContainsFunc(before, writes) {
		return mir.NoValue
	}
	at.Offset += stride
	code := e.F.Blocks[l.Back.From].Code
	for _, v := range slices.Backward(code[max(0, len(code)-maxCarryScan):]) {
		if in := e.Instr(v); writes(v) {
			if in.Op.Info().Form == mir.Stores && alias.PlaceOf(e, in) == at && ssa.CanReinterpret(e.F.Type(in.Args[1]), load.Type) {
				return in.Args[1]
			}
			break
		}
	}
	return mir.NoValue
}

func carry(e *ssa.Editor, l *ssa.Loop, load, stored mir.Value) {
	in := *e.Instr(load)
	e.Block, e.Pos = l.Preheader, in.Pos
	first := e.Emit(in, l.First(in.Args[0]))
	e.Block = l.Back.From
	next := ssa.Reinterpret(e.F, stored, in.Op, in.Type, e.Convert)
	e.Block = l.Preheader
	e.MakeCopy(load, l.AddParam(first, next))
}
