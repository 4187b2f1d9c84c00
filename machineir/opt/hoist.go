package opt

// Invariant motion. Pure instructions move to the preheader from anywhere in a
// loop. Loads, divisions and checks rely on what comes before them, so they
// move only from the start of the header, up to the first thing that stays and may trap.
// A bounds check that only the first iteration can fail moves in the same way.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxSpeculatedBlocks = 12  // in a larger loop, only what every iteration runs is worth a register
	maxHoistedBlocks    = 256 // in a larger one nothing is, and no instruction moves through more levels than this allows
	maxSurveyedBlocks   = 64
	maxSurveyedStores   = 32
)

// writes is what a loop may write: the places of its plain stores, and other effects.
type writes struct {
	surveyed bool
	places   []place
	effects  effects
}

func (o *optimizer) hoistInvariants() (changed bool) {
	loops, g := o.Loops(), o.Flow()
	for i := range loops {
		l := &loops[i]
		o.writes.surveyed = false
		for _, b := range l.Blocks {
			if g.LoopOf(b) != int32(i) || len(l.Blocks) > maxHoistedBlocks {
				break
			}
			if !o.F.Blocks[b].Cold && (len(l.Blocks) <= maxSpeculatedBlocks || l.Always(b)) {
				changed = o.hoistFrom(l, b) || changed
			}
		}
	}
	return changed
}

func (o *optimizer) hoistFrom(l *ssa.Loop, b mir.BlockID) (changed bool) {
	block, preheader := &o.F.Blocks[b], &o.F.Blocks[l.Preheader]
	unchecked, unwritten := b == l.Header, true // whether nothing that stays has trapped, or written, before this point
	kept := o.scratch[:0]
	for _, v := range block.Code {
		in := o.Instr(v)
		var moves bool
		switch form := in.Op.Info().Form; {
		case unchecked && unwritten && o.checksOnlyFirst(l, in):
			o.Block, o.Pos = l.Preheader, in.Pos
			first := l.First(in.Args[0])
			in, moves = o.Instr(v), true
			in.Args[0] = first
		case slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return !l.Invariant(arg) }):
		case in.Op.Is(mir.Pure):
			moves = true
		case isDivision(in.Op):
			moves = unchecked || o.dividesSafely(in) || o.divisorHasBit(in)
		case form == mir.Loads:
			moves = unchecked && !o.writtenIn(l, o.placeOf(in))
		case in.Op == mir.Check:
			moves = unchecked && unwritten
		}
		if moves {
			in.Block, preheader.Code, changed = l.Preheader, o.Append(preheader.Code, v), true
			continue
		}
		if kept = append(kept, v); in.Op.Info().Form == mir.Stores || in.Op == mir.CtxStore {
			unwritten = false
		} else if in.Op.Is(mir.Acts) {
			unchecked = false
		}
	}
	o.scratch, block.Code = kept, append(block.Code[:0], kept...)
	return changed
}

// checksOnlyFirst reports whether an instruction of the header is a bounds check that holds in every iteration
// if it does in the first: its index moves by one, and the latch stops it at the end that it moves towards.
func (o *optimizer) checksOnlyFirst(l *ssa.Loop, in *mir.Instr) bool {
	if !o.IsBounds(in) || in.Cond != mir.ULt || l.Invariant(in.Args[0]) || !l.Invariant(in.Args[1]) {
		return false
	}
	c, counted := l.Counter()
	if !counted {
		return false
	}
	index, offset := o.Offset(in.Args[0])
	tested, testedOffset := o.Offset(c.Value)
	if index != tested || o.Instr(index).Op != mir.Param || c.Stride*c.Stride != 1 {
		return false
	}
	ahead := testedOffset - offset // of the index, which is within the length
	if c.Stride > 0 {
		return ahead == 1 && c.Limit == in.Args[1] && !c.Inclusive()
	}
	limit, known := o.F.Const(c.Limit)
	if !known || c.Cond != mir.Gt && c.Cond != mir.Ge {
		return false
	}
	return !c.Cond.Holds(mir.I64, ahead, limit) // as it would be at index 0
}

// divisorHasBit reports whether a division is unsigned, and its divisor plainly not zero.
func (o *optimizer) divisorHasBit(division *mir.Instr) bool {
	divisor := o.Instr(division.Args[1])
	if division.Op.Is(mir.Signed) || divisor.Op != mir.Or {
		return false
	}
	set, known := o.F.Const(divisor.Args[1])
	return known && set != 0
}

func (o *optimizer) writtenIn(l *ssa.Loop, p place) bool {
	if p.class == mir.Constant {
		return false
	}
	w := &o.writes
	if !w.surveyed {
		o.surveyWrites(l)
	}
	// The base of a store may differ from one iteration to the next, but then it is not that of an invariant load.
	return w.effects.mayWrite(p) || slices.ContainsFunc(w.places, p.mayOverlap)
}

func (o *optimizer) surveyWrites(l *ssa.Loop) {
	w := &o.writes
	*w = writes{surveyed: true, places: w.places[:0]}
	if len(l.Blocks) > maxSurveyedBlocks {
		w.effects = allEffects
		return
	}
	for _, b := range l.Blocks {
		for _, v := range o.F.Blocks[b].Code {
			if in := o.Instr(v); in.Op.Info().Form == mir.Stores && len(w.places) < maxSurveyedStores {
				w.places = append(w.places, o.placeOf(in))
			} else {
				w.effects |= o.effectsOf(in)
			}
		}
	}
}
