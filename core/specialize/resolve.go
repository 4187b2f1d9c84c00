package specialize

// While versions are evaluated, a dynamic value that comes from another version
// is only an input: "whatever this slot holds on entry". Once all have settled,
// resolve marks what the effects need, and asks the incoming edges what each
// needed input is. Where there are several it becomes a block parameter, unless
// they all give the same value. So dead slots cost nothing.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A slot is a cell of an object, or part of a live value in one of a state's frames.
type slot struct {
	obj   *object
	index int64 // an offset, or an index among live values or parameters
	depth int32
	path  int32 // 1 + an index in specializer.steps, or 0 for the whole value
}

// A pathStep selects a part of what an earlier step selects.
type pathStep struct{ from, part int32 }

func cellSlot(obj *object, offset int64) slot { return slot{obj: obj, index: offset} }

func (s *specializer) partOf(whole slot, i int) slot {
	step := pathStep{whole.path, int32(i)}
	whole.path = s.paths[step]
	if whole.path == 0 {
		s.steps = append(s.steps, step)
		whole.path = int32(len(s.steps))
		s.paths[step] = whole.path
	}
	return whole
}

// project returns the part of n that a path selects, or nil if that lies within a dynamic value.
func (u *unit) project(n *node, path int32) *node {
	if path == 0 {
		return n
	}
	step := u.steps[path-1]
	n = u.project(n, step.from)
	if n == nil || n.dynamic() {
		return nil
	}
	return u.part(n, int(step.part))
}

// An inflow says where an input comes from.
type inflow struct {
	version *version
	slot    slot
	is      *node   // the value that it turned out to be
	args    []*node // or else what each of the version's predecessors passes
}

// refresh returns the value in a slot with each dynamic part that an earlier evaluation left replaced by an input.
func (u *unit) refresh(n *node, s slot) *node { return u.refreshIn(u.current, n, s) }

func (u *unit) refreshIn(v *version, n *node, s slot) *node {
	switch {
	case n.compound():
		return rebuild(n, func(i int, part *node) *node {
			if !part.compound() && !part.staleIn(v) {
				return part
			}
			return u.refreshIn(v, part, u.partOf(s, i))
		})
	case !n.staleIn(v):
		return n
	}
	space := &struct {
		node
		inflow
	}{node{typ: n.typ, form: input, at: n.at, parts: n.parts, stamp: v.stamp}, inflow{version: v, slot: s}}
	space.in = &space.inflow
	return &space.node
}

func (n *node) staleIn(v *version) bool { return n.form > argument && n.stamp != v.stamp }

// A resolver works on the versions of one unit that its root reaches.
type resolver struct {
	*unit
	order   []*version
	phis    map[phiKey]*node
	work    []*node
	written []*object // scratch with stores that may turn out to be needed
}

type phiKey struct {
	version *version
	slot    slot
}

// eachBlock visits the blocks of a version's code.
func (b *block) eachBlock(visit func(*block)) {
	visit(b)
	for _, next := range b.blocks {
		next.eachBlock(visit)
	}
}

func (u *unit) resolve() *resolver {
	r := &resolver{unit: u, order: []*version{u.root}, phis: map[phiKey]*node{}}
	for i := 0; i < len(r.order); i++ {
		r.order[i].code.eachBlock(func(b *block) {
			if e := b.edge; e != nil {
				e.ordinal = int32(len(e.to.preds))
				e.to.preds = append(e.to.preds, e)
				if !e.to.seen {
					e.to.seen, r.order = true, append(r.order, e.to)
				}
			}
		})
	}
	for _, v := range r.order {
		v.code.eachBlock(r.markEffects)
	}
	for r.propagate(); r.markStores(); r.propagate() {
	}
	r.dropNeedlessPhis()
	return r
}

func (r *resolver) markEffects(b *block) {
	for _, in := range b.instrs {
		if in.keep {
			r.markInstr(in)
		} else if obj := in.into; obj != nil {
			if len(obj.stores)+len(obj.allocations) == 0 {
				r.written = append(r.written, obj)
			}
			if in.op == op.Scratch {
				obj.allocations = append(obj.allocations, in)
			} else {
				obj.stores = append(obj.stores, in)
			}
		}
	}
	switch b.kind {
	case core.TailCall:
		r.markInstr(b.call)
	case core.Return:
		var values []*node
		for i, signature := range r.results {
			r.eachHole(signature, b.args[i], slot{}, func(_ slot, n *node) { values = append(values, n) })
		}
		b.args = values
	}
	r.work = append(r.work, b.args...)
}

func (r *resolver) markInstr(in *instr) {
	if in.live {
		return
	}
	in.live = true
	if in.callee != nil {
		var args []*node
		in.callee.eachParameter(in.args, func(_ slot, n *node) { args = append(args, n) })
		in.args = args
	}
	if in.into != nil && in.op != op.Store {
		r.work = append(r.work, in.args[1:]...) // Writing is no reason to keep other writes.
	} else {
		r.work = append(r.work, in.args...)
	}
}

func (r *resolver) propagate() {
	for len(r.work) > 0 {
		n := r.work[len(r.work)-1]
		r.work = r.work[:len(r.work)-1]
		switch {
		case n.compound():
			r.work = append(r.work, n.parts...)
		case n.form == view && n.at.obj.kind == scratch:
			// An empty view still needs its object to exist.
			n.at.obj.reads = append(n.at.obj.reads, n.at.span)
		case n.form == result:
			r.markInstr(n.def)
		case n.form == input && !n.live:
			n.live = true
			r.trace(n)
		}
	}
}

// passed returns what an edge passes in a slot, as the evaluation that drafted the edge left it.
func (r *resolver) passed(e *edge, s slot, t *core.Type) *node {
	r.spend(WorkUnits, 1)
	st := &e.state
	if s.obj != nil {
		return r.known(&st.mem, s.obj, s.index, t)
	}
	values := st.values
	for f := st.caller; f != nil && f.depth >= s.depth; f = f.caller {
		values = f.values
	}
	return r.project(values[s.index], s.path)
}

// trace finds out what an input is.
func (r *resolver) trace(n *node) {
	v, s := n.in.version, n.in.slot
	for len(v.preds) == 1 {
		e := v.preds[0]
		passed := r.passed(e, s, n.typ)
		v = e.from
		if !passed.staleIn(v) {
			n.in.is = r.refreshIn(v, passed, s)
			r.work = append(r.work, n.in.is)
			return
		}
	}
	if n.in.is = r.phis[phiKey{v, s}]; n.in.is != nil {
		return
	}
	r.phis[phiKey{v, s}], v.phis = n, append(v.phis, n)
	n.in.version, n.in.args = v, make([]*node, len(v.preds))
	for i, e := range v.preds {
		n.in.args[i] = r.refreshIn(e.from, r.passed(e, s, n.typ), s)
	}
	r.work = append(r.work, n.in.args...)
}

// markStores marks the stores to bytes of scratch that are read, and reports whether there were new ones.
func (r *resolver) markStores() (found bool) {
	for _, obj := range r.written {
		if len(obj.reads) == 0 {
			continue
		}
		slices.SortFunc(obj.reads, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
		reads := obj.reads[:1]
		for _, s := range obj.reads[1:] {
			if last := &reads[len(reads)-1]; s.lo <= last.hi {
				last.hi = max(last.hi, s.hi)
			} else {
				reads = append(reads, s)
			}
		}
		obj.reads = reads
		obj.stores = slices.DeleteFunc(obj.stores, func(in *instr) bool {
			s := in.written()
			i, _ := slices.BinarySearchFunc(reads, s.lo, func(read span, lo int64) int { return cmp.Compare(read.hi, lo+1) })
			if i < len(reads) && reads[i].lo < s.hi {
				r.markInstr(in)
				found = true
			}
			return in.live
		})
	}
	return found
}

// actual returns the value that n stands for, once inputs are resolved.
func actual(n *node) *node {
	end := n
	for end.form == input && end.in.is != nil {
		end = end.in.is
	}
	for n != end {
		n, n.in.is = n.in.is, end
	}
	return end
}

// dropNeedlessPhis removes the phis whose edges all pass one value, or the phi itself.
// Dropping one may make another needless, so it sweeps to and fro.
func (r *resolver) dropNeedlessPhis() {
	const maxSweeps = 8
	joins := slices.DeleteFunc(slices.Clone(r.order), func(v *version) bool { return v.phis == nil })
	slices.SortFunc(joins, func(a, b *version) int { return cmp.Compare(a.id, b.id) })
	for sweep, changed := 0, true; sweep < maxSweeps && changed; sweep++ {
		changed = false
		for _, v := range joins {
			before := len(v.phis)
			v.phis = slices.DeleteFunc(v.phis, needless)
			changed = changed || len(v.phis) != before
		}
		slices.Reverse(joins)
	}
}

// needless reports whether a phi has only one value, which it then stands for.
func needless(phi *node) bool {
	var only *node
	for _, arg := range phi.in.args {
		arg = actual(arg)
		if arg != phi && only != nil && !same(arg, only) {
			return false
		} else if arg != phi {
			only = arg
		}
	}
	phi.in.is = only
	return true
}
