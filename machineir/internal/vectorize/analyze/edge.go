package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A stencil tests its counter at the edges of its arrays, and those tests stand in for bounds checks:
//
//	if i > 0 { sum += x[i-1] }; if i+1 < len(x) { sum += x[i+1] }
//
// The vector loops leave the edges to the scalar loop, and so take such conditions for true: the first after
// one scalar iteration, and the second by their count. A mask would be slower, and the proof of safety does not follow one.

// access describes a load or a store, after assuming the conditions on counters that it may rely on.
func (w *flattener) access(in *mir.Instr, address expr.ID) plan.Access {
	g, f, reached := w.g, w.fn.f, &w.path.reached[0]
	relies := len(w.plan.Loops) == 1 && g.At(*reached).Indexed &&
		!slices.ContainsFunc(f.Blocks[in.Block].Code, func(x mir.Value) bool { return f.Instrs[x].Op == mir.Check })
	if relies {
		*reached = w.assume(*reached)
	}
	a := w.accesses.describe(in, f.AccessSize(in), address)
	// The invariant loads of an inner loop are hoisted to behind the test of whether it runs at all. The vector loops assume that it does.
	if c := g.At(*reached); a.Stride == 0 && *reached != expr.Always && !c.Varying && c.Segment == 0 && len(w.plan.Loops) == 1 && w.entersLoop(in.Block) {
		w.limiter.require(*reached)
		w.limiter.assumed, *reached = append(w.limiter.assumed, *reached), expr.Always
		a.Mask = expr.Always
	}
	// What starts at an array's first element needs no condition to keep it above that.
	if relies && g.At(*reached).Indexed && !w.plan.Prologue && (g.At(a.Base).Op != expr.Outside || a.Offset < 0) {
		g.Refuse(refusal.UnsafeLoad)
	}
	return a
}

// entersLoop reports whether a block is the preheader of a loop.
func (w *flattener) entersLoop(b mir.BlockID) bool {
	next := w.fn.editor.LoopAt(w.fn.flow.Succs(b)[0])
	return next != nil && next.Preheader == b
}

// assume returns what is left of a condition if the vector loops keep to the iterations in which its bounds on counters hold.
func (w *flattener) assume(c expr.ID) expr.ID {
	g, l, n := w.g, w.limiter, *w.g.At(c)
	if n.Op == expr.Both {
		return g.And(w.assume(n.Args[0]), w.assume(n.Args[1]))
	}
	if n.Segment != 0 || !boundsCounter(g, c) {
		return c
	}
	start, stride, _ := g.Parts(n.Args[0])
	opens := g.Relate(n.Cond, start, n.Args[1]) == expr.Never && g.Relate(n.Cond, g.BinaryImm(mir.Add, start, stride), n.Args[1]) == expr.Always
	switch {
	case opens && !w.plan.Sparse && !w.plan.Prologue:
		l.peels = true // so flattening starts again
	case closes(g, n.Cond, n.Args[0], n.Args[1]), w.plan.Prologue && g.At(n.Args[1]).Op == mir.Const:
		l.require(c)
	default:
		return c
	}
	l.assumed = append(l.assumed, c)
	return expr.Always
}
