package opt

// What one iteration stores and the next loads is carried in a parameter: a
// running total behind a pointer, or the neighbour in a recurrence. The store
// stays, and the first iteration's load moves to the preheader.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxCarried   = 4  // each takes a register throughout the loop
	maxCarryScan = 64 // instructions from the start of the header, and from the end of the latch
)

func (o *optimizer) carryStores() (changed bool) {
	loops := o.Loops()
	for i := range loops {
		l := &loops[i]
		if !l.Inner || l.Settled {
			continue
		}
		carried, code := 0, o.F.Blocks[l.Header].Code
		for at, v := range code[:min(len(code), maxCarryScan)] {
			in := o.Instr(v)
			if in.Op.Is(mir.Acts) && !isAccess(in) || carried == maxCarried {
				break
			}
			if in.Op.Info().Form != mir.Loads || in.Type.IsVector() {
				continue
			}
			if stored := o.storedBefore(l, in, code[:at]); stored != mir.NoValue {
				o.carry(l, v, stored)
				carried, changed = carried+1, true
			}
		}
	}
	return changed
}

// storedBefore returns the value that the previous iteration left where a load of the header reads, or NoValue.
func (o *optimizer) storedBefore(l *ssa.Loop, load *mir.Instr, before []mir.Value) mir.Value {
	at := o.placeOf(load)
	stride, known := l.Stride(at.base)
	if _, extended := l.Affine(at.base); !known || extended {
		return mir.NoValue
	}
	writes := func(v mir.Value) bool {
		if in := o.Instr(v); in.Op.Info().Form == mir.Stores {
			return o.placeOf(in).mayOverlap(at)
		}
		return o.effectsOf(o.Instr(v)).mayWrite(at)
	}
	if slices.ContainsFunc(before, writes) {
		return mir.NoValue
	}
	at.offset += stride
	code := o.F.Blocks[l.Back.From].Code
	for _, v := range slices.Backward(code[max(0, len(code)-maxCarryScan):]) {
		if in := o.Instr(v); writes(v) {
			if in.Op.Info().Form == mir.Stores && o.placeOf(in) == at && !o.F.Type(in.Args[1]).IsVector() {
				return in.Args[1]
			}
			break
		}
	}
	return mir.NoValue
}

func (o *optimizer) carry(l *ssa.Loop, load, stored mir.Value) {
	in := *o.Instr(load)
	o.Block, o.Pos = l.Preheader, in.Pos
	first := o.Emit(in, l.First(in.Args[0]))
	o.Block = l.Back.From
	next := reinterpret(o.F, stored, in.Op, in.Type, o.Convert)
	o.Block = l.Preheader
	o.makeCopy(load, o.addParam(l, first, next))
}

// addParam gives a loop's header a parameter that starts as first and goes on as next.
func (o *optimizer) addParam(l *ssa.Loop, first, next mir.Value) mir.Value {
	entry, back := l.Entry(), o.EdgeAt(l.Back)
	entry.Args, back.Args = o.Append(entry.Args, first), o.Append(back.Args, next)
	return o.NewParam(l.Header, o.F.Type(first))
}
