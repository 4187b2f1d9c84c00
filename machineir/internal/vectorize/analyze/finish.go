package analyze

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// A loop that tests its counter at the latch leaves at the end of its last
// iteration. The vector loops may perform that one too, and then skip the scalar
// loop, if all that is used after it can be worked out from j and the reductions.

// canFinish reports whether they may, given the condition on which the latch goes round.
func (w *flattener) canFinish(stays expr.ID) bool {
	g, c := w.g, w.g.At(stays)
	counts := (boundsCounter(g, stays) || ordersCounters(g, stays)) && closes(g, c.Cond, c.Args[0], c.Args[1])
	if c.Segment != 0 || !counts || w.plan.Source.LatchEnd().Kind != mir.Branch {
		return false
	}
	for out := range w.liveOut {
		if out.Reduction >= 0 {
			continue
		}
		// In a sparse plan a node only says what a value is in idle iterations, if it has one.
		_, steady := w.plan.Source.Stride(out.Value)
		if w.plan.Sparse && !(steady && w.plan.Source.Always(w.fn.f.Instrs[out.Value].Block)) {
			return false
		}
		if start, _, ok := g.Parts(out.Node); !ok || g.At(start).Segment != 0 {
			return false
		}
	}
	return true
}

// finish counts the last iteration in: an iteration runs if the latch's test held in the one before.
func (w *flattener) finish(stays expr.ID) {
	g, p, c := w.g, w.plan, w.g.At(stays).Key
	earlier := func(n expr.ID) expr.ID {
		_, stride, _ := g.Parts(n)
		return g.BinaryImm(mir.Sub, n, stride)
	}
	p.Latch, p.LiveOut = stays, slices.AppendSeq(p.LiveOut, w.liveOut)
	p.Trips = w.limiter.limit(c.Cond, earlier(c.Args[0]), earlier(c.Args[1]))
}

// liveOut yields the values of the loop that are used after it.
func (w *flattener) liveOut(yield func(plan.LiveOut) bool) {
	w.escapes.find(w.fn)
	depth := w.fn.flow.Loops()[w.plan.Loops[0].Index].Depth
	for _, b := range w.plan.Source.Blocks {
		for _, list := range [...][]mir.Value{w.fn.f.Blocks[b].Params, w.fn.f.Blocks[b].Code} {
			for _, x := range list {
				if least := (*w.escapes)[x]; least != 0 && least <= depth && !yield(w.describeLiveOut(x)) {
					return
				}
			}
		}
	}
}

func (w *flattener) describeLiveOut(x mir.Value) plan.LiveOut {
	for i, r := range w.plan.Reductions {
		if r.Next == x {
			return plan.LiveOut{Value: x, Reduction: i}
		}
	}
	return plan.LiveOut{Value: x, Node: w.nodeOf[x], Reduction: -1}
}

// escapes gives, by value, the depth of the outermost loop that it is defined in and used outside of, or 0.
type escapes []int32

// find fills it in for a whole function, unless that has been done. It must come before any change to the function.
func (e *escapes) find(fn *function) {
	if len(*e) > 0 {
		return
	}
	depths, loops := ssa.Zeroed(*e, len(fn.f.Instrs)), fn.flow.Loops()
	note := func(values []mir.Value, user mir.BlockID) {
		for _, x := range values {
			for l := fn.flow.LoopOf(fn.f.Instrs[x].Block); l != graph.None && !fn.flow.InLoop(l, user); l = loops[l].Parent {
				if depths[x] == 0 || loops[l].Depth < depths[x] {
					depths[x] = loops[l].Depth
				}
			}
		}
	}
	for _, b := range fn.flow.Order() {
		block := &fn.f.Blocks[b]
		for _, x := range block.Code {
			note(fn.f.Instrs[x].Args, b)
		}
		note(block.End.Args, b)
		for _, edge := range block.End.Edges {
			note(edge.Args, edge.To)
		}
	}
	*e = depths
}
