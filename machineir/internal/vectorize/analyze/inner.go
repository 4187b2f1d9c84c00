package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A loop inside the vectorized one stays a loop, which all lanes run in step
// until none is left in it. Each of its exits must be met on every iteration. In
//
//	for i := range out { for k := range h { sum += h[k] * x[i+k] }; out[i] = sum }
//
// k is uniform, so h[k] is one scalar load and x[i+k] one vector load; sum is a
// vector that the inner loop carries, and the store takes its Last value.
//
// Integer parameters are first taken to differ between lanes only as their first
// values do. Where that proves wrong they are noted as divergent, and flattening starts again.

// A level is what flattening knows of a loop, beyond what the plan says.
type level struct {
	header       mir.BlockID
	exits        []exit
	exitsOnIndex bool // whether lanes leave it on a condition that bounds their own indices
}

type exit struct {
	from  mir.BlockID
	edge  int
	taken expr.ID // the condition on which it is, as its loop sees it
	next  int32   // the segment after it
}

// carry returns a new parameter of the current loop.
func (w *flattener) carry(first expr.ID, varying bool) expr.ID {
	g, t := w.g, w.g.At(first).Type
	n := g.Intern(expr.Key{Op: expr.Carried, Type: t, Args: [3]expr.ID{first}, Imm: int64(w.path.level())<<32 | int64(g.Len())})
	if x := g.At(n); n != expr.None {
		x.Segment, x.Varying, x.Bounded = w.path.segment(), varying, t.IsGeneral()
		if varying && t != mir.Void {
			x.Width, x.Indexed = uint8(t.Size()), !t.IsFloat()
		}
	}
	return n
}

// innerLoop flattens the loop at a header, whose parameters have the nodes of their first values.
func (w *flattener) innerLoop(header mir.BlockID) {
	g, p, t := w.g, w.plan, w.path
	outer, inner, index := t.level(), int32(len(p.Loops)), w.fn.flow.LoopOf(header)
	entered, outerActive, loads := t.mask(), t.here().Active, len(p.Loads)
	p.Loops = append(p.Loops, plan.Loop{Index: index, Parent: outer, Entered: entered, Skipped: t.reached[outer] != expr.Always})
	w.levels, w.blocks[header].level, t.reached = append(w.levels, level{header: header}), inner, append(t.reached, expr.None)
	t.cut(plan.EntersLoop, inner, expr.None)
	active := w.carry(g.VaryingPart(entered), true)
	t.here().Active = active
	params := w.fn.f.Blocks[header].Params
	for _, param := range params {
		start, stride, affine := g.Parts(w.nodeOf[param])
		if affine && !w.fn.f.Type(param).IsFloat() && !slices.Contains(w.divergent, param) {
			w.nodeOf[param] = g.Affine(w.carry(start, false), stride)
		} else {
			w.nodeOf[param] = w.carry(w.nodeOf[param], true)
		}
	}
	w.body(w.blocks[header].stored)
	if g.Refused() {
		return
	}
	for _, param := range params {
		_, next := w.fn.loops[index].Inputs(param)
		w.closeParam(param, w.use(next))
	}
	switch l := &w.levels[inner]; {
	case len(l.exits) == 0:
		g.Refuse(refusal.Irregular)
	case l.exitsOnIndex && len(p.Loads) > loads:
		g.Refuse(refusal.UnsafeLoad)
	case !g.Refused():
		g.At(active).Next, g.At(active).Width = t.here().Active, g.At(t.here().Active).Width
		p.Loops[inner].After = t.segment() + 1
		t.cut(plan.Repeats, outer, outerActive)
	}
}

// closeParam gives a parameter of an inner loop its next value.
func (w *flattener) closeParam(param mir.Value, next expr.ID) {
	if w.g.Refused() {
		return
	}
	n, stride, affine := w.g.Parts(w.nodeOf[param])
	if affine {
		start, nextStride, stillAffine := w.g.Parts(next)
		if !stillAffine || nextStride != stride {
			w.divergent = append(w.divergent, param)
		}
		next = start
	}
	w.g.At(n).Next = next
}

// innerExit deals with an edge that leaves the current inner loop but not the vectorized one.
func (w *flattener) innerExit(b mir.BlockID, edge int) {
	g, t, end := w.g, w.path, &w.fn.f.Blocks[b].End
	l, loop := &w.levels[t.level()], t.loop()
	if t.reached[t.level()] != expr.Always || end.Kind != mir.Branch || !w.fn.flow.InLoop(w.plan.Loops[loop.Parent].Index, end.Edges[edge].To) {
		g.Refuse(refusal.Irregular)
		return
	}
	l.exits = append(l.exits, exit{b, edge, w.taken(b, edge), t.segment() + 1})
	stays, active := w.taken(b, 1-edge), t.here().Active
	if c := g.At(stays); c.Varying {
		loop.Diverges, l.exitsOnIndex = true, l.exitsOnIndex || c.Indexed && c.Subject > expr.Floats
		t.pass(stays)
		active = g.And(active, stays)
		stays = active
	}
	t.here().Stays = stays
	t.cut(plan.MayLeave, t.level(), active)
}

// outOf returns a node as the current loop sees it: if it belongs to a loop that has ended, as each lane left it.
func (w *flattener) outOf(n expr.ID) expr.ID {
	g, p, x := w.g, w.plan, w.g.At(n).Key
	segment := g.At(n).Segment
	if g.Refused() || w.path.encloses(p.Segments[segment].Level) {
		return n
	}
	level := p.Segments[segment].Level
	l := &p.Loops[level]
	together := len(w.levels[level].exits) == 1 && !l.Diverges && !l.Skipped
	if together && x.Op == expr.Affine {
		return g.Affine(w.outOf(x.Args[0]), x.Imm)
	}
	n = g.Intern(expr.Key{Op: expr.Last, Type: x.Type, Args: [3]expr.ID{n}, Imm: int64(segment)})
	if y := g.At(n); n != expr.None {
		y.Segment = l.After
		if !together {
			y.Varying, y.Indexed = true, !x.Type.IsFloat() && x.Type != mir.Void
			y.Width = max(y.Width, g.At(p.Segments[l.After-1].Active).Width)
		}
	}
	return w.outOf(n)
}

// byExit returns a for the lanes that took an exit, and b for those that took a later one.
func (w *flattener) byExit(e exit, a, b expr.ID) expr.ID {
	p := w.plan
	param, offset, step := p.InnerCounter(a)
	other, later, _ := p.InnerCounter(b)
	if param != expr.None && other == param && later == offset+step && w.g.At(param).Level() == p.Segments[e.next].Level {
		return p.Counted(param, offset, step, e.next)
	}
	return w.g.Choose(w.outOf(e.taken), a, b)
}
