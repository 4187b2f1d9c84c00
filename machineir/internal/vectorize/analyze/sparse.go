package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/cost"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A loop whose work has no vector form may still do that work only in some iterations:
//
//	for i := range x { if x[i] < limit { out[n] = i; n++ } }
//
// A sparse plan flattens only the blocks that decide this. The others are busy, and an
// edge to one counts as an exit. So the lanes that would make an ordinary plan bail out,
// and those in which a parameter changes, are the iterations that scalar code must run.

const (
	maxFiltered  = 600 // instructions, as the scalar body is copied
	maxWatches   = 12  // each takes four instructions in a busy iteration, so that more would double a typical one
	maxIdleDepth = 6   // of the choices that a parameter's next value is followed through: one for each nested condition
)

// Sparse returns a plan for the filter of a loop, which is valid until the next call, or else a reason.
func (a *Analyzer) Sparse(l *ssa.Loop) (*plan.Plan, refusal.Reason) {
	g, p, w := &a.graph, &a.plan, &a.flattener
	if reason := w.screenSparse(l); reason != refusal.None {
		return nil, reason
	}
	a.accesses.pairs = false
	for again := true; again; {
		if !w.spreadBusy(l) {
			return nil, refusal.NeverIdle
		}
		a.flatten(l, true)
		again = g.Refused() && w.inHand != l.Header && !l.Always(w.inHand)
		if again {
			w.blocks[w.inHand].busy = true
		}
	}
	if !g.Refused() {
		a.accesses.joinFields()
		w.findFilter()
		w.findWatches()
		a.limiter.clamp()
	}
	if g.Refused() {
		return nil, g.Reason()
	}
	a.escapes.find(&a.fn)
	return p, refusal.None
}

// screenSparse refuses the loops that can be told at a glance, and marks the blocks that are plainly busy.
func (w *flattener) screenSparse(l *ssa.Loop) refusal.Reason {
	f, decides := w.fn.f, len(l.Blocks) > 1
	_, counted := l.Counter()
	switch {
	case !l.Inner || !counted:
		return refusal.Uncounted
	case len(l.Blocks) > maxBlocks || len(f.Blocks[l.Header].Params) > maxParams || l.Size() > maxFiltered:
		return refusal.TooLarge
	case l.Nested && l.HasSideExit():
		return refusal.LikelyShort
	}
	for _, b := range l.Blocks {
		block := &f.Blocks[b]
		// A block that some iterations pass by, and that decides nothing, does the work of the others.
		busy := block.End.Kind == mir.Jump && !l.Always(b) && slices.ContainsFunc(block.Code, func(x mir.Value) bool { return f.Instrs[x].Op != mir.Const })
		for _, x := range block.Code {
			in := &f.Instrs[x]
			stores := in.Op.Info().Form == mir.Stores && in.Memory <= mir.ViewWord
			if !stores && w.fn.effects(in)&(alias.WritesPlain|alias.WritesViews) != 0 {
				return refusal.Calls
			}
			busy, decides = busy || stores || in.Op.Is(mir.Acts) && in.Op != mir.Check || screenInstr(in, false) != refusal.None, decides || in.Op == mir.Select
		}
		w.blocks[b].busy = busy || block.End.Kind == mir.Table || len(block.End.Cases) > maxCases
	}
	if !decides {
		return refusal.NeverIdle
	}
	return refusal.None
}

// spreadBusy marks the blocks that only lead to busy ones, or that only they lead to. It reports whether an iteration can be idle.
func (w *flattener) spreadBusy(l *ssa.Loop) bool {
	idle := func(b mir.BlockID) bool { return l.Contains(b) && !w.blocks[b].busy }
	for _, b := range slices.Backward(l.Blocks) {
		w.blocks[b].busy = w.blocks[b].busy || !slices.ContainsFunc(w.fn.flow.Succs(b), idle)
	}
	for _, b := range l.Blocks {
		w.blocks[b].busy = w.blocks[b].busy || !slices.ContainsFunc(w.fn.flow.Preds(b), idle)
	}
	return idle(l.Header) && idle(l.Back.From)
}

// isBusy reports whether a block of the loop is left to scalar code.
func (w *flattener) isBusy(b mir.BlockID) bool { return w.plan.Sparse && w.blocks[b].busy }

func (w *flattener) findFilter() {
	g, p := w.g, w.plan
	busy := p.Segments[1].Fails
	for _, r := range p.Reductions {
		busy = g.Or(busy, g.Not(keeps(g, w.use(r.Next), r.Node, maxIdleDepth)))
	}
	p.Filter.Busy, p.Filter.Branches, p.Segments[1].Fails = busy, len(p.Source.Blocks) > 1, expr.Never
	for _, b := range p.Source.Blocks {
		if w.blocks[b].busy {
			continue
		}
		p.ScalarCost++
		for _, x := range w.fn.f.Blocks[b].Code {
			p.ScalarCost += cost.Scalar(w.fn.f.Instrs[x].Op)
		}
	}
	switch {
	case !g.At(busy).Varying:
		g.Refuse(refusal.NeverIdle)
	case g.At(busy).Params != 0:
		g.Refuse(refusal.Recurrence)
	case p.Direction < 0:
		g.Refuse(refusal.BothWays)
	}
}

// keeps returns a condition under which a node has the value of another, which is a parameter or a constant.
func keeps(g *expr.Graph, n, same expr.ID, depth int) expr.ID {
	x := g.At(n).Key
	switch {
	case n == same:
		return expr.Always
	case depth == 0:
	case x.Op == expr.Choice:
		return g.Choose(x.Args[0], keeps(g, x.Args[1], same, depth-1), keeps(g, x.Args[2], same, depth-1))
	case x.Type.IsInt() && (x.Op == mir.Add || x.Op == mir.Sub || x.Op == mir.Or || x.Op == mir.Xor):
		a, b := x.Args[0], x.Args[1]
		if x.Op != mir.Sub && g.At(b).Params != 0 {
			a, b = b, a
		}
		return g.And(keeps(g, a, same, depth-1), keeps(g, b, g.Const(x.Type, 0), depth-1))
	}
	return expr.Never
}

// findWatches pairs each store with the filter's loads that it may overlap.
func (w *flattener) findWatches() {
	f, p := w.fn.f, w.plan
	for _, b := range p.Source.Blocks {
		for _, x := range f.Blocks[b].Code {
			if store := &f.Instrs[x]; store.Op.Info().Form == mir.Stores {
				w.watch(x, store)
			}
		}
	}
	if len(p.Filter.Watches) > maxWatches {
		w.g.Refuse(refusal.ManyArrays)
	}
}

func (w *flattener) watch(x mir.Value, store *mir.Instr) {
	p := w.plan
	for i := range p.Loads {
		switch load := &p.Loads[i]; {
		case load.Memory != store.Memory && load.Memory <= mir.Constant || !load.MayShare(w.fn.regionOf(store)):
		case p.Moves(load):
			w.g.Refuse(refusal.Dependence)
		default:
			p.Filter.Watches = append(p.Filter.Watches, plan.Watch{Store: x, Load: i})
		}
	}
}
