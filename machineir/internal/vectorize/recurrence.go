package vectorize

import (
	"math"
	"slices"

	mir "github.com/residua/residua/machineir"
)

// A recurrence is a parameter of the loop: a counter, or else a reduction.
//
// A reduction is a parameter whose next value is always its present one combined,
// by one associative op, with a term that depends on no reduction. The vector
// loop combines the terms alone, lane by lane.
type recurrence struct {
	first   mir.Value
	next    mir.Value
	node    id
	stride  int64
	counts  bool
	follows bool // whether it is taken for a counter because its next value is one

	op   mir.Op
	wrap mir.Op // the extension that keeps it in a narrow type, or Nop
	bare bool   // whether some path changes it without that extension
	term id
	// If flag is not none, the parameter is set to it on some condition. The term is
	// that condition or, if the flag is a counter, then 1 + j and otherwise 0.
	flag id

	packed   id     // the term in lanes
	laneOp   mir.Op // the op on those lanes
	bytewise bool   // whether the term's bytes are summed into I64 lanes
}

// findCounters gives the parameters of the loop their nodes.
func (v *Vectorizer) findCounters() {
	counters := 0
	for i, param := range v.f.Blocks[v.header].Params {
		var r recurrence
		r.first, r.next = v.source.Inputs(param)
		if r.stride, r.counts = v.source.Stride(param); !r.counts && v.f.Type(param).IsInt() {
			if r.stride, r.counts = v.source.Stride(r.next); !r.counts {
				r.stride, r.counts = 0, v.unchanging(r.next, 4)
			}
			r.follows = r.counts
		}
		if v.warmsUp { // the vector loops start from the latch
			r.first = r.next
		}
		if r.counts = r.counts && abs(r.stride) <= maxStride; r.counts {
			r.node = v.linear(v.before(r.first), r.stride)
			counters++
		} else if r.node = v.carry(v.before(r.first), true); r.node != none {
			v.at(r.node).params, v.at(r.node).indexed = 1<<i, false
		}
		v.nodeOf[param], v.params = r.node, append(v.params, r)
	}
	if counters == 0 {
		v.refuse(uncounted)
	}
}

// unchanging reports whether a value is computed, in a few steps, from invariants and from memory at such addresses.
func (v *Vectorizer) unchanging(x mir.Value, steps int) bool {
	in := &v.f.Instrs[x]
	if v.source.Invariant(x) {
		return true
	}
	return steps > 0 && (in.Op.Is(mir.Pure) || in.Op.Info().Form == mir.Loads) &&
		!slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return !v.unchanging(arg, steps-1) })
}

// confirmCounters requires of each parameter that follows a counter that it is in step from the start.
func (v *Vectorizer) confirmCounters() {
	for _, r := range v.params {
		if !r.follows || v.reason != "" {
			continue
		}
		first, _, _ := v.parts(r.node)
		if next, stride, ok := v.parts(v.use(r.next)); ok && stride == r.stride && v.at(next).segment == 0 {
			v.require(v.relate(mir.Eq, v.binaryImm(mir.Add, first, stride), next))
		} else {
			v.refuse(recurs)
		}
	}
}

// findReductions finds the op and the term of each parameter that is no counter.
func (v *Vectorizer) findReductions() {
	for i := range v.params {
		r := &v.params[i]
		if r.counts {
			continue
		}
		next := v.use(r.next)
		for n := range v.nodes {
			v.nodes[n].rewrite = none
		}
		if v.findFlag(r, next) {
			continue
		}
		switch r.op = v.reducer(r, next); {
		case r.op == mir.Nop, isFloatExtreme(r.op) && len(v.stores) > 0:
			v.refuse(recurs)
		case v.at(r.node).typ.IsFloat() && (r.op == mir.Add || r.op == mir.Mul):
			v.refuse(floatOrder)
		case v.at(r.node).typ.IsFloat() && !isFloatExtreme(r.op) && r.op != minimum && r.op != maximum:
			v.refuse(recurs)
		}
		r.term = v.term(r, next, false)
		if r.wrap != mir.Nop {
			if isExtreme(r.op) || r.bare {
				v.refuse(recurs)
			}
			v.assumeWithin(v.at(r.node).args[0], r.wrap)
		}
	}
}

// findFlag recognizes a parameter that is set, on some condition, to a value from before the loop or to a counter.
func (v *Vectorizer) findFlag(r *recurrence, next id) bool {
	x := *v.at(next)
	if x.op != choice || x.typ.IsFloat() || x.args[1] != r.node && x.args[2] != r.node {
		return false
	}
	keeps := x.args[1] == r.node
	flag := x.args[1] + x.args[2] - r.node
	if _, _, ok := v.parts(flag); !ok || v.at(flag).segment != 0 {
		return false
	}
	if r.op, r.term, r.flag = mir.Or, x.args[0], flag; keeps {
		r.term = v.not(r.term)
	}
	if v.at(flag).varying { // the last iteration to set it counts
		r.op, r.term = mir.MaxS, v.choose(r.term, v.linear(v.constant(mir.I32, 1), 1), v.constant(mir.I32, 0))
		v.count = v.binaryImm(mir.MinU, v.count, math.MaxInt32)
	}
	return true
}

func isFloatExtreme(o mir.Op) bool { return o == mir.FMin || o == mir.FMax }

func (v *Vectorizer) feeds(r *recurrence, n id) bool { return v.at(n).params&v.at(r.node).params != 0 }

func isExtension(o mir.Op) bool { return mir.Ext8S <= o && o <= mir.Ext32U }

// reducer returns the first associative op on the way from a node to the parameter.
func (v *Vectorizer) reducer(r *recurrence, n id) mir.Op {
	for {
		x := v.at(n)
		switch {
		case x.op == mir.Sub:
			return mir.Add
		case x.op == mir.Add || x.op == mir.Mul || x.op == mir.And || x.op == mir.Or || x.op == mir.Xor || isExtreme(x.op) || isFloatExtreme(x.op) || x.op == minimum || x.op == maximum:
			return x.op
		case x.op == choice && x.args[1] == r.node:
			n = x.args[2]
		case x.op == choice:
			n = x.args[1]
		case isExtension(x.op):
			n = x.args[0]
		default:
			return mir.Nop
		}
	}
}

// term returns what a node combines the parameter with. wrapped is whether an extension follows.
func (v *Vectorizer) term(r *recurrence, n id, wrapped bool) id {
	x, t := *v.at(n), v.at(r.node).typ
	combines := x.op == r.op || x.op == mir.Sub && r.op == mir.Add
	r.bare = r.bare || combines && !wrapped
	result := x.rewrite
	switch a, b := x.args[0], x.args[1]; {
	case v.reason != "" || result != none && (wrapped || !x.wrapped):
	case n == r.node:
		result = v.constant(t, identity(r.op, t))
	case !v.feeds(r, n) || x.typ != t:
		return v.refuse(recurs)
	case x.op == choice && !v.feeds(r, a):
		result = v.choose(a, v.term(r, b, wrapped), v.term(r, x.args[2], wrapped))
	case isExtension(x.op) && (r.wrap == mir.Nop || r.wrap == x.op):
		r.wrap = x.op
		result = v.term(r, a, true)
	case combines && !v.feeds(r, b) && !isFloatExtreme(x.op):
		result = v.combine(x.op, v.term(r, a, wrapped), b)
	case combines && !v.feeds(r, a) && x.op != mir.Sub:
		result = v.combine(x.op, v.term(r, b, wrapped), a)
	default:
		return v.refuse(recurs)
	}
	v.at(n).rewrite, v.at(n).wrapped = result, wrapped && (x.rewrite == none || x.wrapped)
	return result
}

func (v *Vectorizer) combine(o mir.Op, term, y id) id {
	if isFloatExtreme(o) {
		return v.binary(o, y, term) // which is never a NaN
	}
	if o != mir.Sub && v.is(term, identity(o, v.at(y).typ)) {
		return y
	}
	return v.binary(o, term, y)
}
