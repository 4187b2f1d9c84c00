package slp

// A pack takes the place of its last lane, so accesses only ever move down their block. That keeps every access behind the
// checks that guard it. This file says when the move keeps the meaning, and when a packed load would have to wait for memory.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxPassed = 64 // the events that an access may move past, which keeps the pass linear
	// recentEvents is how far from a load a store is taken to be still on its way to the cache. Processors queue some 64 stores.
	recentEvents = 64
)

// An order numbers the instructions of a function, and lists its events: those that touch memory or act.
type order struct {
	e      *ssa.Editor
	places []place // by value
	events []mir.Value
}

type place struct {
	position int32 // among all instructions, in reverse postorder; 0 for a parameter
	index    int32 // of an event among the events, or of a parameter among those of its block
}

func (o *order) reset(e *ssa.Editor) {
	o.e, o.places, o.events = e, ssa.Zeroed(o.places, len(e.F.Instrs)), o.events[:0]
	var position int32
	for _, b := range e.Flow().Order() {
		block := &e.F.Blocks[b]
		for i, v := range block.Params {
			o.places[v].index = int32(i)
		}
		for _, v := range block.Code {
			position++
			o.places[v] = place{position, int32(len(o.events))}
			if !block.Cold && e.Instr(v).Op.Is(mir.Addresses|mir.Acts) {
				o.events = append(o.events, v)
			}
		}
	}
}

// before reports whether one instruction or parameter of a block comes before another.
func (o *order) before(x, y mir.Value) bool { return o.places[x].position < o.places[y].position }

// lastOf returns the lane that comes last.
func (o *order) lastOf(b *bundle) mir.Value {
	return slices.MaxFunc(b.lanes(), func(x, y mir.Value) int { return int(o.places[x].position - o.places[y].position) })
}

// canSink reports whether every lane of a bundle of loads or stores can move down to the last. The stores of
// the seed are no obstacle if they themselves move further down.
func (o *order) canSink(b, seed *bundle) bool {
	e, last := o.e, o.lastOf(b)
	var moving []mir.Value
	if end := o.lastOf(seed); !o.before(end, last) && e.Instr(end).Block == e.Instr(last).Block {
		moving = seed.lanes()
	}
	for _, v := range b.lanes() {
		access := e.Instr(v)
		passed := o.events[o.places[v].index:o.places[last].index]
		if len(passed) > maxPassed {
			return false
		}
		for _, event := range passed {
			if event != v && !slices.Contains(moving, event) && conflicts(e, access, e.Instr(event)) {
				return false
			}
		}
	}
	return true
}

// conflicts reports whether an access must stay ahead of an event.
func conflicts(e *ssa.Editor, access, event *mir.Instr) bool {
	loads := access.Op.Info().Form == mir.Loads
	switch {
	case loads && (event.Op == mir.Check || event.Op.Info().Form == mir.Loads):
		return false
	case !event.Op.IsAccess():
		return true
	}
	p, q := alias.PlaceOf(e, access), alias.PlaceOf(e, event)
	return p.MayOverlap(&q)
}

// around returns the events that may run shortly before each run of a load: those near it in its loop, or else those above it.
func (o *order) around(load mir.Value) []mir.Value {
	at, l := int(o.places[load].index), o.e.LoopAt(o.e.Instr(load).Block)
	if l == nil {
		return o.events[max(at-recentEvents, 0):at]
	}
	from, to := at, at
	for from > max(at-recentEvents, 0) && !l.Invariant(o.events[from-1]) {
		from--
	}
	for to < min(at+recentEvents, len(o.events)) && !l.Invariant(o.events[to]) {
		to++
	}
	return o.events[from:to]
}
