package vectorize

import mir "github.com/residua/residua/machineir"

// A guard is a condition that is tested once, before the vector loops.
type guard struct {
	holds id
	// implied is whether the count comes out as zero if it does not hold. It then
	// only has to be tested ahead of loads and divisions that rely on it.
	implied bool
}

// require notes that an iteration goes on only if a condition holds here. A
// condition on counters limits the count of iterations, whether or not it is
// reached; any other is tested in the vector loop, which gives up if it fails.
func (v *Vectorizer) require(c id) {
	n := *v.at(c)
	switch {
	case c == always || v.reason != "":
	case c == never:
		v.refuse(tooShort)
	case !n.varying && n.segment == 0:
		v.guards = append(v.guards, guard{holds: c})
	case n.op == both:
		v.require(n.args[0])
		v.require(n.args[1])
	case n.segment == 0 && (v.countable(c) || v.races(c)):
		v.limit(n.cond, n.args[0], n.args[1])
	case !n.varying || v.countable(c) && n.cond != mir.Ne:
		v.mayGiveUp()
		here := v.here()
		here.tests = append(here.tests, c)
	default:
		v.mayGiveUp()
		fails := v.or(v.here().fails, v.and(v.mask(), v.not(c)))
		v.here().fails, v.exposed = fails, v.exposed || n.tells > nothing
		v.pass(fails)
		if n.indexed && n.tells > nothing && len(v.loads) > 0 {
			v.refuse(unsafeLoad)
		}
	}
}

// mayGiveUp refuses a way out that follows a loop of varying length: a later
// lane might never get there, though an earlier one was to leave.
func (v *Vectorizer) mayGiveUp() {
	for _, l := range v.inner[1:] {
		if l.diverges && l.after != 0 {
			v.refuse(lateExit)
		}
	}
}

// countable reports whether a condition relates a counter to a bound that is the same in all lanes.
func (v *Vectorizer) countable(c id) bool {
	n := v.at(c)
	x := v.at(n.args[0])
	return n.op == compare && x.op == stepped && !v.at(n.args[1]).varying && n.cond != mir.Eq
}

// races reports whether a condition orders two counters.
func (v *Vectorizer) races(c id) bool {
	n := v.at(c)
	return n.op == compare && n.cond > mir.Ne && v.at(n.args[0]).op == stepped && v.at(n.args[1]).op == stepped
}

// closes reports whether a condition on counters will come to an end, other than by one of them wrapping.
func (v *Vectorizer) closes(cond mir.Cond, x, y id) bool {
	_, stride, _ := v.parts(x)
	_, other, _ := v.parts(y)
	return stride != other && approaches(cond, stride-other)
}

// requireWithin keeps a stepped node inside a span.
func (v *Vectorizer) requireWithin(x id, s span) {
	t := v.at(x).typ
	v.require(v.relate(mir.Ge, x, v.constant(t, s.lo)))
	v.require(v.relate(mir.Le, x, v.constant(t, s.hi)))
}

// untilWrap limits the iterations to those before a stepped node wraps.
func (v *Vectorizer) untilWrap(x id, unsigned bool) {
	t, cond, edge := v.at(x).typ, mir.Le, mir.MinS
	switch up := v.at(x).imm > 0; {
	case up && unsigned:
		cond, edge = mir.ULe, mir.MinU
	case unsigned:
		cond, edge = mir.UGe, mir.MaxU
	case !up:
		cond, edge = mir.Ge, mir.MaxS
	}
	if t == mir.I64 && cond == mir.ULe {
		cond = mir.ULt // or the count itself could wrap
	}
	v.require(v.relate(cond, x, v.constant(t, identity(edge, t))))
}

// approaches reports whether a counter with a stride moves towards the bound that it has a relation to.
func approaches(cond mir.Cond, stride int64) bool {
	below := cond == mir.Lt || cond == mir.Le || cond == mir.ULt || cond == mir.ULe
	return cond == mir.Ne || below == (stride > 0)
}

// limit lowers the count to the iterations in which cond holds of the counter x and the bound y.
func (v *Vectorizer) limit(cond mir.Cond, x, y id) {
	start, stride, _ := v.parts(x)
	if cond != mir.ULt || stride != 1 || v.at(y).varying {
		v.limitAlone(cond, x, y)
		return
	}
	for i := range v.indices {
		if other := &v.indices[i]; other.length == y {
			if !v.takesIn(mir.MaxU, other.start, start) && !v.is(start, 0) {
				other.start = v.binary(mir.MaxU, other.start, start)
			}
			return
		}
	}
	v.indices = append(v.indices, index{start, y})
}

// An index stands for all those that rise by one towards a length, by the greatest of their starts.
type index struct{ start, length id }

// limitIndices turns the indices so far into guards and limits.
func (v *Vectorizer) limitIndices() {
	for _, i := range v.indices {
		v.limitAlone(mir.ULt, v.linear(i.start, 1), i.length)
	}
	v.indices = v.indices[:0]
}

// hoist notes that the guards load or divide, which they may only do after the tests so far.
func (v *Vectorizer) hoist() {
	v.limitIndices()
	v.hoists, v.relied = true, len(v.guards)
}

// limitAlone is limit for one counter at a time. It returns the limit, if the condition closes.
func (v *Vectorizer) limitAlone(cond mir.Cond, x, y id) id {
	if v.reason != "" {
		return none
	}
	closes, counters := v.closes(cond, x, y), [...]id{x, y}
	start, stride, _ := v.parts(x)
	y, other, _ := v.parts(y)
	// The bound keeps a counter from wrapping only if it does not move away.
	mayWrap := !closes || stride*other > 0
	stride -= other
	if first := v.relate(cond, start, y); first == never {
		v.refuse(tooShort)
	} else if first != always {
		implied := abs(stride) == 1 && (cond == mir.Ne || cond == mir.ULt && stride == 1 && v.is(start, 0))
		v.guards = append(v.guards, guard{first, implied})
	}
	for _, counter := range counters {
		if mayWrap && v.at(counter).op == stepped {
			v.untilWrap(counter, cond.IsUnsigned())
		}
	}
	if !closes {
		return none
	}
	from, to := start, y
	if stride < 0 {
		from, to = to, from
	}
	distance := v.binary(mir.Sub, to, from)
	if v.at(distance).typ == mir.I32 {
		distance = v.convert(mir.Ext32U, mir.I64, distance)
	}
	if !cond.Holds(mir.I64, 0, 0) {
		distance = v.binaryImm(mir.Sub, distance, 1)
	}
	distance = v.binaryImm(mir.Add, v.over(distance, abs(stride)), 1)
	if v.count == none {
		v.count = distance
	} else if !v.takesIn(mir.MinU, v.count, distance) {
		v.count = v.binary(mir.MinU, v.count, distance)
	}
	return distance
}

// takesIn reports whether a chain of minima or maxima already has an operand.
func (v *Vectorizer) takesIn(op mir.Op, chain, x id) bool {
	n := v.at(chain)
	return chain == x || n.op == op && (v.takesIn(op, n.args[0], x) || v.takesIn(op, n.args[1], x))
}

// over divides an unsigned node by a positive constant.
func (v *Vectorizer) over(x id, by int64) id {
	if shift, ok := log2(by); ok {
		return v.binaryImm(mir.ShrU, x, shift)
	}
	return v.binaryImm(mir.DivU, x, by)
}

// assumeWithin returns the extension of a node from before the loop, and a guard sees to it that this changes nothing.
func (v *Vectorizer) assumeWithin(x id, extend mir.Op) id {
	extended := v.convert(extend, v.at(x).typ, x)
	v.require(v.relate(mir.Eq, x, extended))
	return extended
}
