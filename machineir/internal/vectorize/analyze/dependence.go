package analyze

import (
	"math"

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
// A store that is behind a load never meets it, so the test allows that. It also allows a block to be
// transformed in place, if each of its words is loaded before it is stored:
//
//	dst[0] = src[0] ^ a; dst[1] = src[1] ^ b   is safe if dst is src, though src[1] is loaded after a store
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
		whole := wholeRecord(p.Stores, s)
		for k := range i {
			separate(p, s, &whole, &p.Stores[k], false)
		}
		for k := range p.Loads {
			if load := &p.Loads[k]; p.Prologue && runsInto(f, p, s, load) {
				stopBefore(p, s, load)
			} else if load.Memory == mir.Plain && !countsFrom(g, s, load) {
				separate(p, s, &whole, load, p.Segments[g.At(load.Node).Segment].Level == 0)
			}
		}
	}
	if len(p.Overlaps) > maxOverlapTests {
		g.Refuse(refusal.ManyArrays)
	}
}

// wholeRecord returns one access for all the chunks that are stored to the records that a store goes to, so that they share their tests.
func wholeRecord(stores []plan.Access, s *plan.Access) plan.Access {
	from, to := s.Offset, s.Offset+s.Size
	for i := range stores {
		if other := &stores[i]; s.Interleaved() && other.SameRecords(s) {
			from, to = min(from, other.Offset), max(to, other.Offset+other.Size)
		}
	}
	if to-from == s.Size || to-from > s.Stride {
		return *s
	}
	return plan.Access{Base: s.Base, Offset: from, Stride: s.Stride, Size: to - from}
}

// separate sees to it that a store, which is all or a chunk of a whole record, does not disturb another
// access. once is whether that is a load which no inner loop repeats.
func separate(p *plan.Plan, store, whole, other *plan.Access, once bool) {
	first := once && other.Stored&store.Stored == 0
	test := plan.Overlap{Store: *whole, Other: *other, End: other.Offset}
	switch {
	case !store.MayShare(other.Region):
		return
	case store.Stride != other.Stride:
	case store.Base == other.Base:
		p.MaxStep = min(p.MaxStep, dependenceDistance(store, other, first))
		return
	case store.Stride < 0:
		test.Ordered = first
	case store.Stride > 0 && once:
		// The store must end before the next iteration's load starts, and before this one's if that comes later.
		// The clearance knows which of the fields come first, but is the least for any array, so either bound may be the better.
		gap := other.Offset - whole.Offset - whole.Size
		test.Ordered, test.Lead = true, gap+other.Stride
		if !first {
			test.Lead = min(test.Lead, max(gap, other.Clearance))
		}
	}
	addOverlap(p, &test)
}

// dependenceDistance returns the most iterations that may run at once, given a store and another
// access with the same base and stride. first is whether that is a load which comes before the store.
func dependenceDistance(store, other *plan.Access, first bool) int64 {
	stride, distance := expr.Abs(store.Stride), store.Offset-other.Offset
	if store.Stride < 0 {
		distance = -distance
	}
	if stride == 0 {
		if distance < other.Size && -distance < store.Size {
			return 0
		}
		return math.MaxInt64
	}
	// The other access overlaps the store if it comes from nearest to farthest iterations later.
	nearest, farthest := floorDiv(distance-other.Size, stride)+1, floorDiv(distance+store.Size-1, stride)
	if first {
		nearest = max(nearest, 1)
	}
	if nearest > farthest {
		return math.MaxInt64
	}
	return max(nearest, -farthest, 0)
}

// addOverlap adds a test to the plan, or widens one of nearby accesses.
func addOverlap(p *plan.Plan, test *plan.Overlap) {
	for i := range p.Overlaps {
		o := &p.Overlaps[i]
		from, to := min(o.Other.Offset, test.End), max(o.End, test.End)
		if o.Store == test.Store && o.Ordered == test.Ordered && o.Other.SameRecords(&test.Other) && to-from <= nearby && !p.Moves(&test.Other) {
			o.Other.Offset, o.End, o.Lead = from, to, min(o.Lead, test.Lead)
			return
		}
	}
	p.Overlaps = append(p.Overlaps, *test)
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
