package loop

// Invariant motion. Pure instructions move to the preheader from anywhere in a
// loop. Loads, divisions and checks rely on what comes before them, so they
// move only from the start of the header, up to the first thing that stays and may trap.
// A bounds check that only the first iteration can fail moves in the same way.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxSpeculatedBlocks = 12  // in a larger loop, only what every iteration runs is worth a register
	maxHoistedBlocks    = 256 // in a larger one nothing is, and no instruction moves through more levels than this allows
	maxSurveyedBlocks   = 64  // each loop is surveyed anew, so this keeps a deep nest linear
	maxSurveyedStores   = 32  // each load is compared with them all
)

// A Hoister keeps its buffers from one function to the next. The zero value is ready to use.
type Hoister struct {
	e       *ssa.Editor
	callees []alias.Effects
	writes  writes // of the loop in hand
	kept    []mir.Value
}

// writes is what a loop may write: the places of its plain stores, and other effects.
type writes struct {
	surveyed bool
	places   []alias.Place
	effects  alias.Effects
}

// Run hoists from every loop, inner ones first, given the effects of each function.
func (h *Hoister) Run(e *ssa.Editor, callees []alias.Effects) (changed bool) {
	h.e, h.callees = e, callees
	for l := range e.EachLoop() {
		g := e.Flow()
		h.writes.surveyed = false
		for _, b := range l.Blocks {
			if g.LoopOf(b) != g.LoopOf(l.Header) || len(l.Blocks) > maxHoistedBlocks {
				break
			}
			if !h.e.F.Blocks[b].Cold && (len(l.Blocks) <= maxSpeculatedBlocks || l.Always(b)) {
				changed = h.hoistFrom(l, b) || changed
			}
		}
	}
	return changed
}

func (h *Hoister) hoistFrom(l *ssa.Loop, b mir.BlockID) (changed bool) {
	block, preheader := &h.e.F.Blocks[b], &h.e.F.Blocks[l.Preheader]
	unchecked, unwritten := b == l.Header, true // whether nothing that stays has trapped, or written, before this point
	kept := h.kept[:0]
	for _, v := range block.Code {
		in := h.e.Instr(v)
		var moves bool
		switch form := in.Op.Info().Form; {
		case unchecked && unwritten && checksOnlyFirst(h.e, l, in):
			h.e.Block, h.e.Pos = l.Preheader, in.Pos
			first := l.First(in.Args[0])
			in, moves = h.e.Instr(v), true
			in.Args[0] = first
		case slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return !l.Invariant(arg) }):
		case in.Op.Is(mir.Pure):
			moves = true
		case in.Op.IsDivision():
			moves = unchecked || h.e.DividesSafely(in)
		case form == mir.Loads:
			moves = unchecked && !h.writtenIn(l, alias.PlaceOf(h.e, in))
		case in.Op == mir.Check:
			moves = unchecked && unwritten
		}
		if moves {
			in.Block, preheader.Code, changed = l.Preheader, h.e.Append(preheader.Code, v), true
			continue
		}
		kept = append(kept, v)
		if in.Op.Info().Form == mir.Stores || in.Op == mir.CtxStore {
			unwritten = false
		} else if in.Op.Is(mir.Acts) {
			unchecked = false
		}
	}
	h.kept, block.Code = kept, append(block.Code[:0], kept...)
	return changed
}

// checksOnlyFirst reports whether an instruction of the header is a bounds check that holds in every iteration
// if it does in the first: its index moves by one, and the latch stops it at the end that it moves towards.
func checksOnlyFirst(e *ssa.Editor, l *ssa.Loop, in *mir.Instr) bool {
	if !e.IsBounds(in) || in.Cond != mir.ULt || l.Invariant(in.Args[0]) || !l.Invariant(in.Args[1]) {
		return false
	}
	c, counted := l.Counter()
	if !counted {
		return false
	}
	index, offset := e.Offset(in.Args[0])
	tested, testedOffset := e.Offset(c.Value)
	if index != tested || e.Instr(index).Op != mir.Param || c.Stride*c.Stride != 1 {
		return false
	}
	ahead := testedOffset - offset // of the index, which is within the length
	if c.Stride > 0 {
		return ahead == 1 && c.Limit == in.Args[1] && !c.Inclusive()
	}
	limit, known := e.F.Const(c.Limit)
	if !known || c.Cond != mir.Gt && c.Cond != mir.Ge {
		return false
	}
	return !c.Cond.Holds(mir.I64, ahead, limit) // as it would be at index 0
}

func (h *Hoister) writtenIn(l *ssa.Loop, p alias.Place) bool {
	if p.Class == mir.Constant {
		return false
	}
	w := &h.writes
	if !w.surveyed {
		h.surveyWrites(l)
	}
	// The base of a store may differ from one iteration to the next, but then it is not that of an invariant load.
	return w.effects.MayWrite(p) || slices.ContainsFunc(w.places, func(q alias.Place) bool { return p.MayOverlap(&q) })
}

func (h *Hoister) surveyWrites(l *ssa.Loop) {
	w := &h.writes
	*w = writes{surveyed: true, places: w.places[:0]}
	if len(l.Blocks) > maxSurveyedBlocks {
		w.effects = alias.AllEffects
		return
	}
	for _, b := range l.Blocks {
		for _, v := range h.e.F.Blocks[b].Code {
			switch in := h.e.Instr(v); {
			case in.Op.Info().Form == mir.Stores && isNewIn(h.e, l, in.Args[0]): // No invariant pointer leads there.
			case in.Op.Info().Form == mir.Stores && len(w.places) < maxSurveyedStores:
				w.places = append(w.places, alias.PlaceOf(h.e, in))
			default:
				w.effects |= alias.EffectsOf(h.e, h.callees, in)
			}
		}
	}
}

// isNewIn reports whether a pointer leads into an object that the loop allocates.
func isNewIn(e *ssa.Editor, l *ssa.Loop, p mir.Value) bool {
	origin := e.F.Origin(p)
	return e.Instr(origin).Op == mir.Alloc && !l.Invariant(origin)
}
