package analyze

import (
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// The optimizer drops a bounds check that follows from the conditions before it,
// so a load is known to be in bounds only where they hold. But it assumes nothing
// of what memory holds, and no address here depends on a lane's data. So if other
// data would have taken a lane to a load, that lane may do the load speculatively:
//
//	if x[i] > 3 { sum += y[i] }   // y[i] is loaded in every lane
//
// Other data can satisfy conditions on data and constants alone, whatever the
// indices and lengths are. That ends once one condition on the way ties data to
// any other integer: from d < len(s) and d > 3, it follows that s[3] exists.

// A path follows the conditions under which the block in hand runs, and cuts the plan into segments.
type path struct {
	g       *expr.Graph
	plan    *plan.Plan
	reached []expr.ID // by level: whether an iteration of that loop gets to the block in hand

	pendingExit bool // whether this segment has passed an exit on integers, which a load may rely on
	passedExit  bool // whether an earlier one has
	tied        bool // whether a condition that has been passed ties data to other integers
	speculates  bool // whether a load is done in lanes that fail a condition on data
}

// reset starts at the header of the loop that has an index in the flow graph.
func (t *path) reset(loop int32) {
	*t = path{g: t.g, plan: t.plan, reached: append(t.reached[:0], expr.None)}
	t.plan.Loops = append(t.plan.Loops, plan.Loop{Index: loop})
	t.plan.Segments = append(t.plan.Segments, plan.Segment{Active: expr.Always, Fails: expr.Never})
	t.cut(plan.FallsThrough, 0, expr.Always)
}

func (t *path) segment() int32      { return int32(len(t.plan.Segments) - 1) }
func (t *path) here() *plan.Segment { return &t.plan.Segments[t.segment()] }
func (t *path) level() int32        { return t.here().Level }
func (t *path) loop() *plan.Loop    { return &t.plan.Loops[t.level()] }

// cut ends the current segment and starts one in the loop at a level.
func (t *path) cut(end plan.SegmentEnd, level int32, active expr.ID) {
	t.here().End = end
	t.plan.Segments = append(t.plan.Segments, plan.Segment{Level: level, Active: active, Fails: expr.Never})
}

// mask returns the lanes that run the block in hand.
func (t *path) mask() expr.ID { return t.g.And(t.here().Active, t.reached[t.level()]) }

// encloses reports whether the loop at a level is the current one or is around it.
func (t *path) encloses(level int32) bool {
	l := t.level()
	for l > level {
		l = t.plan.Loops[l].Parent
	}
	return l == level
}

// pass notes a condition that lanes must have met from here on. In an inner loop it also precedes the next iteration's loads.
func (t *path) pass(c expr.ID) {
	if n := t.g.At(c); n.Varying && n.Subject == expr.Indices {
		t.tied = true
		if t.level() != 0 && t.speculates {
			t.g.Refuse(refusal.UnsafeLoad)
		}
	}
}

// bailUnless makes the vector loop bail out, at the end of the segment, if a lane that runs this block fails a condition.
func (t *path) bailUnless(c expr.ID) {
	g, n := t.g, *t.g.At(c)
	fails := g.Or(t.here().Fails, g.And(t.mask(), g.Not(c)))
	t.here().Fails, t.pendingExit = fails, t.pendingExit || n.Subject > expr.Floats
	t.pass(fails)
	if n.Indexed && n.Subject > expr.Floats && (len(t.plan.Loads) > 0 || t.plan.Sparse) {
		g.Refuse(refusal.UnsafeLoad)
	}
}

// speculate reports whether every lane may do a load here. It first ends the segment if it has exits that all must pass.
func (t *path) speculate() bool {
	if t.pendingExit && !t.plan.Sparse {
		t.pendingExit, t.passedExit = false, true
		t.cut(plan.FallsThrough, t.level(), t.here().Active)
	}
	// The conditions that keep an inner loop going do not count: they have held in some lane, and innerExit sees to the rest.
	subject := t.g.At(t.reached[t.level()]).Subject
	if t.pendingExit { // A filter goes on past its exits, so they are conditions like any other.
		subject = max(subject, t.g.At(t.here().Fails).Subject)
	}
	for level := t.level(); level != 0; {
		level = t.plan.Loops[level].Parent
		subject = max(subject, t.g.At(t.g.VaryingPart(t.reached[level])).Subject)
	}
	if subject == expr.Data && !t.tied {
		t.speculates = true
		return true
	}
	return subject == expr.Floats
}
