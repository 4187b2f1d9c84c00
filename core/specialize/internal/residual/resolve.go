package residual

// While versions are evaluated, a dynamic value that comes from another version
// is only an input: "whatever this slot holds on entry". Once all have settled,
// resolve marks what the effects need, and asks the incoming edges what each
// needed input is. Where there are several it becomes a block parameter, unless
// they all give the same value. So dead slots cost nothing. In
//
//	A: x = param; y = x+1; z = x*2; jump B
//	B: branch in(y) < in(x), C, return in(y)
//	C: y = in(y)+1; jump B
//
// the branch needs B's inputs y and x. The edges pass two values for y, which becomes
// B's parameter, and only A's for x. Nothing asks for z, so its product is dropped.
//
// The slot of a register means something else in each version, as a parameter of the source's block does, so the version's
// own edges are asked. A cell of memory is a variable of the whole function, and [graph.Placer] says whose edges to ask.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/support/graph"
)

// A scratchUse is what the residual function does with a scratch object.
type scratchUse struct {
	reads       []analysis.Span
	stores      []*partial.Instr // not yet known to be read
	allocations []*partial.Instr
	value       core.Value // 1 + the ref to it
}

// A resolver works on the versions of one function that its root reaches.
type resolver struct {
	unit    *draft.Func
	units   []*draft.Func // all that it may call
	scratch []scratchUse
	phis    map[phiKey]*partial.Value
	cells   *cellVariables // nil until there are many phis
	work    []*partial.Value
	written []*scratchUse // with stores that may turn out to be needed
}

type phiKey struct {
	version *draft.Version
	slot    partial.Slot
}

// resolve lists u's versions in order, marks the instructions that are needed, and gives the versions their parameters.
func resolve(u *draft.Func, units []*draft.Func, scratch []scratchUse) {
	r := &resolver{unit: u, units: units, scratch: scratch, phis: map[phiKey]*partial.Value{}}
	u.Order = []*draft.Version{u.Root}
	for i := 0; i < len(u.Order); i++ {
		u.Order[i].Code.EachBlock(func(b *draft.Block) {
			if e := b.Edge; e != nil {
				e.Ordinal = int32(len(e.To.Preds))
				e.To.Preds = append(e.To.Preds, e)
				if e.Ordinal == 0 {
					u.Order = append(u.Order, e.To)
				}
			}
		})
	}
	for _, v := range u.Order {
		v.Code.EachBlock(r.markEffects)
	}
	for more := true; more; more = r.markStores() {
		r.propagate()
	}
	r.dropTrivialPhis()
}

func (r *resolver) markEffects(b *draft.Block) {
	for _, in := range b.Instrs {
		if in.Keep {
			r.markInstr(in)
		} else if in.Into != nil {
			use := &r.scratch[in.Into.ID]
			if len(use.stores)+len(use.allocations) == 0 {
				r.written = append(r.written, use)
			}
			if in.Op == op.Scratch {
				use.allocations = append(use.allocations, in)
			} else {
				use.stores = append(use.stores, in)
			}
		}
	}
	switch b.Kind {
	case core.TailCall:
		r.markInstr(b.Call)
	case core.Return:
		var values []*partial.Value
		for i, signature := range r.unit.Results {
			r.unit.Space.EachHole(signature, b.Args[i], partial.Slot{}, func(_ partial.Slot, n *partial.Value) { values = append(values, n) })
		}
		b.Args = values
	}
	r.work = append(r.work, b.Args...)
}

func (r *resolver) markInstr(in *partial.Instr) {
	if in.Live {
		return
	}
	in.Live = true
	if in.Callee != 0 {
		var args []*partial.Value
		r.units[in.Callee-1].EachParameter(in.Args, func(_ partial.Slot, n *partial.Value) { args = append(args, n) })
		in.Args = args
	}
	if in.Into != nil && in.Op != op.Store {
		r.work = append(r.work, in.Args[1:]...) // Writing is no reason to keep other writes.
	} else {
		r.work = append(r.work, in.Args...)
	}
}

func (r *resolver) propagate() {
	for len(r.work) > 0 {
		n := r.work[len(r.work)-1]
		r.work = r.work[:len(r.work)-1]
		switch {
		case n.Compound():
			r.work = append(r.work, n.Parts...)
		case n.Form == partial.View && n.Place.Object.Kind == partial.Scratch:
			// An empty view still needs its object to exist.
			use := &r.scratch[n.Place.Object.ID]
			use.reads = append(use.reads, n.Place.Span)
		case n.Form == partial.Result:
			r.markInstr(n.Def)
		case n.Form == partial.Input && !n.Live:
			n.Live = true
			r.trace(n)
		}
	}
}

// trace finds out what an input is.
func (r *resolver) trace(n *partial.Value) {
	s := n.In.Slot
	v := r.skip(r.unit.Versions[n.In.Version], s)
	for len(v.Preds) == 1 {
		e := v.Preds[0]
		passed := e.Passed(s, n.Type)
		v = e.From
		if !passed.StaleIn(v.Stamp) {
			n.In.Resolved = v.Refresh(passed, s)
			r.work = append(r.work, n.In.Resolved)
			return
		}
		v = r.skip(v, s)
	}
	n.In.Resolved = r.phis[phiKey{v, s}]
	if n.In.Resolved != nil {
		return
	}
	r.phis[phiKey{v, s}], v.Phis = n, append(v.Phis, n)
	n.In.Version, n.In.Args = v.Index, make([]*partial.Value, len(v.Preds))
	for i, e := range v.Preds {
		n.In.Args[i] = e.From.Refresh(e.Passed(s, n.Type), s)
	}
	r.work = append(r.work, n.In.Args...)
}

// phisPerVersion is how many phis cost about as much to make as it does to describe one version to the placer.
const phisPerVersion = 4

// skip returns v, or an earlier version that has the same value in a slot.
func (r *resolver) skip(v *draft.Version, s partial.Slot) *draft.Version {
	if s.Object == nil || len(r.phis) <= phisPerVersion*len(r.unit.Order) {
		return v
	} else if r.cells == nil {
		r.cells = newCellVariables(r.unit)
	}
	return r.unit.Versions[r.cells.definer(v.Index, s)]
}

// markStores marks the scratch that is read, with the stores to those bytes. It reports whether there were new stores.
func (r *resolver) markStores() (found bool) {
	for _, use := range r.written {
		if len(use.reads) == 0 {
			continue
		}
		for _, in := range use.allocations {
			in.Live = true
		}
		slices.SortFunc(use.reads, func(a, b analysis.Span) int { return cmp.Compare(a.Lo, b.Lo) })
		reads := use.reads[:1]
		for _, s := range use.reads[1:] {
			if last := &reads[len(reads)-1]; s.Lo <= last.Hi {
				last.Hi = max(last.Hi, s.Hi)
			} else {
				reads = append(reads, s)
			}
		}
		use.reads = reads
		use.stores = slices.DeleteFunc(use.stores, func(in *partial.Instr) bool {
			s := in.Written()
			i, _ := slices.BinarySearchFunc(reads, s.Lo, func(read analysis.Span, lo int64) int { return cmp.Compare(read.Hi, lo+1) })
			if i < len(reads) && reads[i].Lo < s.Hi {
				r.markInstr(in)
				found = true
			}
			return in.Live
		})
	}
	return found
}

// dropTrivialPhis removes the phis whose edges all pass one value, or the phi itself.
func (r *resolver) dropTrivialPhis() {
	var all phis
	for _, v := range r.unit.Order {
		for _, phi := range v.Phis {
			all = append(all, phi)
			phi.In.Number = int32(len(all) - 1)
		}
	}
	graph.RemoveTrivial(all, len(all))
	for _, v := range r.unit.Order {
		v.Phis = slices.DeleteFunc(v.Phis, func(phi *partial.Value) bool { return phi.In.Resolved != nil })
	}
}

// phis is the parameters of a function's versions, as [graph.Params].
type phis []*partial.Value

func (p phis) Inputs(phi int32) []*partial.Value    { return p[phi].In.Args }
func (p phis) Same(a, b *partial.Value) bool        { return partial.Same(a, b) }
func (p phis) Replace(phi int32, by *partial.Value) { p[phi].In.Resolved = by }

func (p phis) Find(n *partial.Value) (*partial.Value, int32) {
	n = partial.Actual(n)
	if n.Form != partial.Input {
		return n, graph.None
	}
	return n, n.In.Number
}
