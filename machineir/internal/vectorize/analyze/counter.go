package analyze

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// invariantDepth is how many definitions isInvariant follows: enough for the load of a field of an indexed element.
const invariantDepth = 4

// findCounters gives the parameters of the loop their nodes. It returns the set of those that
// are taken for counters only because their next value is one, as prev is in "prev = i",
// or because it should turn out to be one, as that of a slice's pointer should.
func (w *flattener) findCounters() (following uint32) {
	g, p, f, source := w.g, w.plan, w.fn.f, w.plan.Source
	for i, param := range f.Blocks[source.Header].Params {
		var r plan.Param
		r.First, r.Next = source.Inputs(param)
		r.Stride, r.Counts = source.Stride(param)
		if !r.Counts && f.Type(param).IsGeneral() && !p.Sparse {
			r.Stride, r.Counts = source.Stride(r.Next)
			r.Counts = r.Counts || isInvariant(f, source, r.Next, invariantDepth)
			if stride, ok := reslicedBy(w.fn.editor, param, r.Next); ok {
				r.Stride, r.Counts = stride, true
			}
			if r.Counts {
				following |= 1 << i
			}
		}
		if p.Prologue { // the vector loops start from the latch
			r.First = r.Next
		}
		if r.Counts {
			r.Node = g.Affine(w.outside(r.First), r.Stride)
		} else {
			r.Node = w.carry(w.outside(r.First), true)
			g.At(r.Node).Params, g.At(r.Node).Indexed = 1<<i, false
		}
		w.nodeOf[param], p.Params = r.Node, append(p.Params, r)
	}
	if !slices.ContainsFunc(p.Params, func(r plan.Param) bool { return r.Counts }) {
		g.Refuse(refusal.Uncounted)
	}
	return following
}

// isInvariant reports whether a value is computed, in a few steps, from invariants and from memory at such addresses.
func isInvariant(f *mir.Func, l *ssa.Loop, x mir.Value, steps int) bool {
	in := &f.Instrs[x]
	return l.Invariant(x) || steps > 0 && (in.Op.Is(mir.Pure) || in.Op.Info().Form == mir.Loads) &&
		!slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return !isInvariant(f, l, arg, steps-1) })
}

// confirmCounters requires of each parameter that follows a counter that it is in step from the start.
func (w *flattener) confirmCounters(following uint32) {
	g := w.g
	for i, r := range w.plan.Params {
		if following>>i&1 == 0 || g.Refused() {
			continue
		}
		first, _, _ := g.Parts(r.Node)
		next, stride, ok := g.Parts(w.use(r.Next))
		// A pointer may reach the address of another, but stays in its own region.
		strays := g.At(first).Type == mir.Ptr && stride != 0 && origin(w.fn.f, g, first) != origin(w.fn.f, g, next)
		if ok && stride == r.Stride && g.At(next).Segment == 0 && !strays {
			w.limiter.require(g.Relate(mir.Eq, g.BinaryImm(mir.Add, first, stride), next))
		} else {
			g.Refuse(refusal.Recurrence)
		}
	}
}
