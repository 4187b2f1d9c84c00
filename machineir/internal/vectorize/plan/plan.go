// Package plan describes a loop that can be vectorized. Package analyze makes a
// Plan and package pack moves it to vector lanes; cost and emit only read it.
package plan

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// A Target is the bytes of a vector register, which also tell what instructions there are.
type Target int

// The targets.
const (
	SSE2   Target = 16
	AVX2   Target = 32
	AVX512 Target = 64
)

// Masks reports whether the target has masked accesses to lanes of a size.
func (t Target) Masks(size int64) bool { return t == AVX512 || t == AVX2 && size >= 4 }

// A Plan is all that is known of one loop. Throughout, j is the number of an iteration, from 0.
type Plan struct {
	Graph      *expr.Graph
	Source     *ssa.Loop
	Target     Target
	ScalarCost int // of an iteration, in instructions

	Segments []Segment
	Loops    []Loop // the loop itself, and then those inside it; an index here is a level
	Params   []Param

	Loads, Stores []Access
	Overlaps      []Overlap
	Direction     int64 // 1 if the first access goes up in memory, -1 if down, 0 if there are none
	MaxStep       int64 // the most iterations that the dependences let run at once

	Count   expr.ID // how many iterations are known to run to their end, if the guards hold
	Guards  []Guard
	Aligned []expr.ID // the starts of counters that must be multiples of the step
	Hoists  bool      // whether the code before the vector loops loads or divides
	Relied  int       // how many of the guards must have held by then

	HasPairs bool // whether it accesses fields of records of two words, so that another plan might pair those
	MayEnd   bool // whether the data decide when the loop ends, other than by a trap
	Prologue bool // whether scalar iterations come first, so that the vector loops are entered from the latch
	Resumes  bool // whether the scalar loop enters them again and again

	// If the vector loops may perform the last iteration too, Latch is the condition on which
	// the loop goes round, Trips is the count that it allows, and LiveOut is what they must then supply.
	Latch, Trips expr.ID
	LiveOut      []LiveOut

	// A sparse plan has no stores, and its parameters that are no counters need be no reductions.
	Sparse bool
	Filter Filter

	Uses []uint8 // by node, once packed: by live nodes and by the plan itself; 2 stands for more
}

// A Segment is a run of vector code without branches. Segment 0 comes before the
// vector loop, whose body is segment 1 unless exits or inner loops divide it.
type Segment struct {
	Level  int32     // of its loop
	Active expr.ID   // the lanes that are still in that loop
	Tests  []expr.ID // the conditions on counters without which the vector loop bails out
	Fails  expr.ID   // the lanes that make it bail out, at the segment's end
	End    SegmentEnd
	Stays  expr.ID // at a MayLeave: the lanes that go on
}

// A SegmentEnd says what follows a segment.
type SegmentEnd uint8

// The ends.
const (
	FallsThrough SegmentEnd = iota
	EntersLoop              // the loop of the next segment
	MayLeave                // its loop, once no lane stays
	Repeats                 // its loop
)

// A Loop is the vectorized loop, or one inside it, which all lanes run in step until none is left in it.
type Loop struct {
	Index    int32   // in the flow graph
	Parent   int32   // the level of the loop around it
	Entered  expr.ID // the lanes that enter it
	Diverges bool    // whether lanes may leave at different times
	Skipped  bool    // whether lanes that run the loop around it may pass it by
	After    int32   // the segment that follows it; 0 until it is flattened
}

// A Guard is a condition that is tested once, before the vector loops.
type Guard struct {
	Holds expr.ID
	// Implied is whether the count comes out as zero if it does not hold. It then
	// only has to be tested ahead of loads and divisions that rely on it.
	Implied bool
}

// A LiveOut is a value of the loop that is used after it: the result of a reduction, or else an affine node.
type LiveOut struct {
	Value     mir.Value
	Node      expr.ID
	Reduction int // its place among the reductions, or -1
}

// A Param is a parameter of the loop: a counter, or else a reduction.
//
// The next value of a reduction is always its present one combined, by one
// associative op, with a term that depends on no reduction. The vector loop
// combines the terms alone, lane by lane.
type Param struct {
	First, Next mir.Value
	Node, After expr.ID // before an iteration and, of a reduction, after it
	Counts      bool
	Stride      int64

	Op   mir.Op
	Wrap mir.Op // the extension that keeps it in a narrow type, or Nop
	Term expr.ID
	// If Flag is not None, the parameter is set to it on some condition. The term is
	// that condition or, if the flag is a counter, then 1 + j and otherwise 0.
	Flag expr.ID
	// If Bit is not None, the term is a condition, on which the parameter is combined with 1 << (Bit + j).
	Bit expr.ID

	Packed   expr.ID // the term in lanes
	LaneOp   mir.Op  // the op on those lanes
	Bytewise bool    // whether the term's bytes are summed into I64 lanes
	Scans    bool    // whether the loop uses its running value, so that Packed is the Prefixes of the term
}

// Reductions yields the parameters that are no counters, each with its place among them.
func (p *Plan) Reductions(yield func(int, *Param) bool) {
	place := 0
	for i := range p.Params {
		if r := &p.Params[i]; !r.Counts {
			if !yield(place, r) {
				return
			}
			place++
		}
	}
}

// Live reports whether a node needs code of its own. An affine node or a test on counters is written from its parts.
func (p *Plan) Live(n expr.ID) bool {
	x := p.Graph.At(n)
	return n > expr.Always && p.Uses[n] > 0 && x.Op != expr.Affine && !(x.Op == expr.Compare && x.Varying)
}

// BailsOut reports whether a vector iteration may be abandoned.
func (p *Plan) BailsOut() bool {
	return slices.ContainsFunc(p.Segments, func(s Segment) bool { return s.Fails != expr.Never || len(s.Tests) > 0 }) ||
		slices.ContainsFunc(p.Overlaps, func(o Overlap) bool { return p.Late(&o) })
}

// Scans reports whether a packed loop has a running total.
func (p *Plan) Scans() bool {
	return slices.ContainsFunc(p.Params, func(r Param) bool { return r.Scans })
}

// Searches reports whether all that a packed loop does is to look for an iteration that leaves it.
func (p *Plan) Searches() bool {
	return !slices.ContainsFunc(p.Params, func(r Param) bool { return !r.Counts }) &&
		len(p.Stores) == 0 && len(p.Segments) == 2 && p.Graph.At(p.Segments[1].Fails).Packed && p.Direction >= 0
}

// InnerCounter returns the parameter of a divergent inner loop that a node left behind by
// it is a constant away from, and the constant that it changes by, if there are such.
func (p *Plan) InnerCounter(left expr.ID) (param expr.ID, offset, step int64) {
	g := p.Graph
	if x := g.At(left); x.Op == expr.Last && x.Type.IsInt() && p.Loops[p.Segments[x.Imm].Level].Diverges {
		param, offset = g.Split(x.Args[0])
		if c := g.At(param); c.Op == expr.Carried && !c.Varying && c.Level() == p.Segments[x.Imm].Level {
			if base, step := g.Split(c.Next); base == param {
				return param, offset, step
			}
		}
	}
	return expr.None, 0, 0
}

// Counted returns what such a counter would be, plus an offset, if it changed whenever a lane entered a segment.
// To count that takes one instruction, which is cheaper than to keep the counter's last value in each lane.
func (p *Plan) Counted(param expr.ID, offset, step int64, segment int32) expr.ID {
	g, c := p.Graph, *p.Graph.At(param)
	n := g.Intern(expr.Key{Op: expr.Passes, Type: c.Type, Imm: int64(segment)})
	if x := g.At(n); n != expr.None {
		x.Segment, x.Varying, x.Indexed = p.Loops[c.Level()].After, true, true
		x.Width = min(uint8(c.Type.Size()), g.At(p.Segments[x.Segment-1].Active).Width)
	}
	return g.Binary(mir.Add, g.BinaryImm(mir.Mul, n, step), g.BinaryImm(mir.Add, c.Args[0], offset))
}

// Approaches reports whether a counter with a stride moves towards the bound that it has a relation to.
func Approaches(cond mir.Cond, stride int64) bool {
	below := cond.Signed() == mir.Lt || cond.Signed() == mir.Le
	return cond == mir.Ne || below == (stride > 0)
}
