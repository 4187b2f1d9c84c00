// Package emit writes the code for a packed plan and its schedule. It decides nothing and cannot fail.
//
// The code in front of the loop has this shape, where j counts the iterations done:
//
//	n = the count, or 0 if a guard fails
//	if n is small, go to the scalar loop
//	for the main loop, and then the epilogue:
//		m = n rounded down to its step
//		while j < m { vector iteration; j += step }
//		with a masked tail: while j < n { vector iteration in the lanes below n-j }
//		fold the reductions
//	go to the scalar loop, with the counters advanced by j
//
// A builder writes idioms of Machine IR; a layout knows the lanes of the vector
// loop in hand; values writes the code of nodes; and a writer makes the loops.
package emit

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// Loop writes the guards and the vector loops. It reports whether the code holds constants to fold or to hoist.
func Loop(e *ssa.Editor, p *plan.Plan, s plan.Schedule) (untidy bool) {
	g := p.Graph
	b := &builder{program: e.Program, untidy: g.At(p.Count).Op == mir.Const || len(p.Loops) > 1}
	v := &values{b: b, plan: p, layout: layout{b: b}, written: make([]mir.Value, g.Len()*plan.MaxParts)}
	scalar, skip := enter(e, b, p)
	n := guards(v, s, skip)
	for x := range g.Len() {
		if node := g.At(x); p.Live(x) && !node.Packed && node.Op != expr.Compare && node.Segment == 0 {
			v.value(x, 0)
		}
	}
	state := []mir.Value{b.Const(mir.I64, 0)} // j, and the reductions
	for _, r := range p.Reductions {
		state = append(state, r.First)
	}
	w := writer{e: e, b: b, plan: p, v: v, skip: skip, done: b.blockFor(state)}
	switch {
	case p.Sparse:
		w.sparseLoop(s, n, state)
	case s.Epilogue.Lanes == 0:
		w.vectorLoop(s, s.Main, n, state, w.done)
	default:
		between := b.blockFor(state)
		w.vectorLoop(s, s.Main, n, state, between)
		w.vectorLoop(s, s.Epilogue, n, b.enter(between), w.done)
	}
	state = b.enter(w.done)
	if p.Latch != expr.None {
		finish(e, v, state[0], state[1:])
	}
	resume(b, p, scalar, state[0], state[1:])
	return b.untidy
}

// resume goes to the scalar loop, after j iterations.
func resume(b *builder, p *plan.Plan, scalar mir.BlockID, j mir.Value, reductions []mir.Value) {
	args := make([]mir.Value, len(p.Params))
	for i, r := range p.Params {
		if r.Counts {
			args[i] = b.advanced(r.First, r.Stride, j)
		} else {
			args[i], reductions = reductions[0], reductions[1:]
		}
	}
	b.Jump(scalar, args...)
}

// finish makes the latch's test for iteration j-1, and leaves the loop if that does.
func finish(e *ssa.Editor, v *values, j mir.Value, reductions []mir.Value) {
	b, p, more := v.b, v.plan, v.b.F.NewBlock()
	if p.BailsOut() {
		b.test(mir.Ne, j, b.Const(mir.I64, 0), more)
	}
	final := func(n expr.ID) mir.Value {
		start, stride, _ := p.Graph.Parts(n)
		return b.advanced(b.Plus(v.value(start, 0), -stride), stride, j)
	}
	c := p.Graph.At(p.Latch)
	b.test(c.Cond.Not(), final(c.Args[0]), final(c.Args[1]), more)
	results := make([]mir.Value, len(p.LiveOut))
	for i, out := range p.LiveOut {
		if out.Reduction >= 0 {
			results[i] = reductions[out.Reduction]
		} else {
			results[i] = final(out.Node)
		}
	}
	finished := b.blockFor(results)
	b.Jump(finished, results...)
	exit := p.Source.LatchEnd().Edges[1-p.Source.Back.Index]
	args := slices.Clone(exit.Args)
	for i, twin := range b.enter(finished) {
		e.Twin(p.LiveOut[i].Value, twin)
		for k := range args {
			if args[k] == p.LiveOut[i].Value {
				args[k] = twin
			}
		}
	}
	b.Jump(exit.To, args...)
	b.Block = more
}
