package analyze

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A vector iteration does all its loads and then all its stores. That gives the
// results of running in order unless one of its stores overlaps another, or a
// load that was to come later.
//
//	x[i] = x[i+1]   is safe: each element is loaded before it is stored
//	x[i] = x[i-8]   is safe for up to 8 iterations at once
//	x[i] = y[i]     needs a test of the distance from y to x, unless their views cannot share memory
//
// The tests come before the vector loops, or in them if an address is only known there.

const (
	maxOverlapTests = 24 // each takes about four instructions, every time that the loop is entered
	nearby          = 64 // accesses within so many bytes share a test: it only widens by a vector
)

// separateAccesses bounds the step by the constant dependence distances, and lists tests for the others.
func separateAccesses(f *mir.Func, p *plan.Plan) {
	g := p.Graph
	if len(p.Stores) > maxStores {
		g.Refuse(refusal.ManyArrays)
		return
	}
	for i := range p.Stores {
		s := &p.Stores[i]
		if p.Moves(s) && (len(p.Segments) > 2 || p.Prologue) {
			g.Refuse(refusal.Scattered)
		}
		for k := range i {
			separate(p, s, &p.Stores[k], false)
		}
		for k := range p.Loads {
			if load := &p.Loads[k]; p.Prologue && runsInto(f, p, s, load) {
				stopBefore(p, s, load)
			} else if load.Memory == mir.Plain {
				separate(p, s, load, load.Stored&s.Stored == 0 && p.Segments[g.At(load.Node).Segment].Level == 0)
			}
		}
	}
	if len(p.Overlaps) > maxOverlapTests {
		g.Refuse(refusal.ManyArrays)
	}
}

// separate sees to it that a store does not disturb another access. ordered is whether that is a load which comes first.
func separate(p *plan.Plan, store, other *plan.Access, ordered bool) {
	if !store.MayShare(other.Region) {
		return
	}
	if store.Base == other.Base && store.Stride == other.Stride {
		// The other access overlaps the store if it comes from nearest to farthest iterations later.
		stride, distance := expr.Abs(store.Stride), store.Offset-other.Offset
		if store.Stride < 0 {
			distance = -distance
		}
		nearest, farthest := floorDiv(distance-other.Size, stride)+1, floorDiv(distance+store.Size-1, stride)
		if ordered {
			nearest = max(nearest, 1)
		}
		if nearest <= farthest {
			p.MaxStep = min(p.MaxStep, max(nearest, -farthest, 0))
		}
		return
	}
	for i := range p.Overlaps {
		o := &p.Overlaps[i]
		from, to := min(o.Other.Offset, other.Offset), max(o.End, other.Offset)
		if o.Store == *store && o.Ordered == ordered && o.Other.Base == other.Base && o.Other.Stride == other.Stride &&
			o.Other.Size == other.Size && to-from <= nearby && !p.Moves(other) {
			o.Other.Offset, o.End = from, to
			return
		}
	}
	p.Overlaps = append(p.Overlaps, plan.Overlap{Store: *store, Other: *other, End: other.Offset, Ordered: ordered})
}

func floorDiv(x, by int64) int64 {
	if x < 0 {
		x -= by - 1
	}
	return x / by
}

// A loop may read one element of the very array that it fills, as a search for
// shortest paths does. The vector loops then stop short of that element, and
// start again once the scalar loop has passed it.

// runsInto reports whether a store rises through the array that a load has a fixed place in.
func runsInto(f *mir.Func, p *plan.Plan, store, load *plan.Access) bool {
	return load.Stride == 0 && store.Stride == store.Size && !p.Moves(load) && load.Memory == mir.Plain &&
		origin(f, p.Graph, store.Base) == origin(f, p.Graph, load.Base)
}

// rereads reports whether any store runs into a load.
func rereads(f *mir.Func, p *plan.Plan) bool {
	for i := range p.Stores {
		for k := range p.Loads {
			if runsInto(f, p, &p.Stores[i], &p.Loads[k]) {
				return true
			}
		}
	}
	return false
}

// origin returns the pointer that an address was computed from, as a node or, negated, as a value.
func origin(f *mir.Func, g *expr.Graph, n expr.ID) int64 {
	for g.At(n).Op == mir.PtrAdd {
		n = g.At(n).Args[0]
	}
	if g.At(n).Op != expr.Outside {
		return int64(n)
	}
	x := mir.Value(g.At(n).Imm)
	for f.Instrs[x].Op == mir.PtrAdd {
		x = f.Instrs[x].Args[0]
	}
	return -int64(x)
}

// stopBefore limits the count to the iterations before a store reaches a load. If it is already past, the distance wraps.
func stopBefore(p *plan.Plan, store, load *plan.Access) {
	g, spare := p.Graph, load.Size-1
	toEnd := g.BinaryImm(mir.Add, g.Binary(mir.Sub, g.Address(load.Base), g.Address(store.Base)), load.Offset-store.Offset+spare)
	toStart := g.BinaryImm(mir.Sub, g.BinaryImm(mir.MaxU, toEnd, spare), spare)
	p.Count, p.Resumes = g.Binary(mir.MinU, p.Count, quotient(g, toStart, store.Stride)), true
}
