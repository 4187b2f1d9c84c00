package vectorize

import mir "github.com/residua/residua/machineir"

// The optimizer drops a bounds check that follows from the conditions before it,
// so a load is known to be in bounds only where they hold. But it assumes nothing
// of what memory holds, and no address here depends on a lane's data. So if other
// data would have taken a lane to a load, that lane may do the load too.
//
// Other data can satisfy conditions on data and constants alone, whatever the
// indices and lengths are. That ends once one condition on the way ties data to
// any other integer: from d < len(s) and d > 3, it follows that s[3] exists.

// telling is how much a condition can say of indices and lengths.
type telling uint8

const (
	nothing telling = iota // it relates floats, from which the optimizer learns nothing of integers
	little                 // it relates integers that are made of a lane's data and of constants
	much                   // it relates any other integers
)

// pass notes a condition that lanes must have met from here on. In an inner loop it also precedes the next iteration's loads.
func (v *Vectorizer) pass(c id) {
	if n := v.at(c); n.varying && n.tells == much {
		if v.tied = true; v.level != 0 && v.speculates {
			v.refuse(unsafeLoad)
		}
	}
}

func truth(holds bool) id {
	if holds {
		return always
	}
	return never
}

// relate returns the condition that cond holds of x and y.
func (v *Vectorizer) relate(cond mir.Cond, x, y id) id {
	if v.reason != "" {
		return none
	}
	if v.at(x).op == mir.Const || v.at(y).varying && !v.at(x).varying {
		cond, x, y = cond.Swap(), y, x
	}
	a := *v.at(x)
	if k, ok := v.known(y); ok {
		if a.op == mir.Const {
			return truth(cond.Holds(a.typ, a.imm, k))
		}
		if a.op == choice && v.at(a.args[1]).op == mir.Const && v.at(a.args[2]).op == mir.Const {
			return v.choose(a.args[0], v.relate(cond, a.args[1], y), v.relate(cond, a.args[2], y))
		}
	}
	if !cond.IsFloat() && x == y {
		return truth(cond.Holds(a.typ, 0, 0))
	}
	if b := v.at(y); a.varying && !b.varying && b.segment == 0 && b.op != mir.Const && !cond.IsFloat() && a.fit() < b.fit() {
		// A bound that narrow data cannot reach is so unusual that the scalar loop may have it.
		y = v.assumeWithin(y, extension(a.fit(), a.lo < 0))
	}
	n := v.intern(key{op: compare, cond: cond, args: [3]id{x, y}})
	if c := v.at(n); n != none && !cond.IsFloat() {
		if c.tells = little; c.indexed || c.bounded || !c.varying {
			c.tells = much
		}
		if c.varying {
			width, _ := v.ordering(cond, x, y)
			c.width = max(c.width, uint8(width))
		}
	}
	return n
}

// not returns the opposite of a condition.
func (v *Vectorizer) not(c id) id {
	switch n := *v.at(c); n.op {
	case mir.Const:
		return truth(c == never)
	case compare:
		return v.relate(n.cond.Not(), n.args[0], n.args[1])
	case mir.Not:
		return n.args[0]
	}
	return v.make(mir.Not, mir.Void, c)
}

func (v *Vectorizer) and(c, d id) id {
	switch {
	case c == always || c == d || d == never:
		return d
	case d == always || c == never:
		return c
	}
	return v.make(both, mir.Void, c, d)
}

func (v *Vectorizer) or(c, d id) id {
	switch {
	case c == never || c == d || d == always:
		return d
	case d == never || c == always:
		return c
	}
	return v.make(either, mir.Void, c, d)
}

// choose returns a if the condition c holds, else b.
func (v *Vectorizer) choose(c, a, b id) id {
	switch {
	case v.reason != "":
		return none
	case a == b || c == always:
		return a
	case c == never:
		return b
	case b == never:
		return v.and(c, a)
	case a == always:
		return v.or(c, b)
	case a == never:
		return v.and(v.not(c), b)
	case b == always:
		return v.or(v.not(c), a)
	case v.at(a).typ == mir.Void:
		return v.or(v.and(c, a), v.and(v.not(c), b))
	}
	if n := v.extreme(c, a, b); n != none {
		return n
	}
	// Two choices between the same two values are one.
	if inner := v.at(a).key; inner.op == choice && inner.args[2] == b {
		return v.choose(v.and(c, inner.args[0]), inner.args[1], b)
	} else if inner.op == choice && inner.args[1] == b {
		return v.choose(v.and(c, v.not(inner.args[0])), inner.args[2], b)
	}
	if inner := v.at(b).key; inner.op == choice && inner.args[1] == a {
		return v.choose(v.or(c, inner.args[0]), a, inner.args[2])
	} else if inner.op == choice && inner.args[2] == a {
		return v.choose(v.and(v.not(c), inner.args[0]), inner.args[1], a)
	}
	return v.make(choice, v.at(a).typ, c, a, b)
}

// extremes gives the op that picks x if a relation holds of x and y, else y.
var extremes = [...]mir.Op{
	mir.Lt: mir.MinS, mir.Le: mir.MinS, mir.Gt: mir.MaxS, mir.Ge: mir.MaxS,
	mir.ULt: mir.MinU, mir.ULe: mir.MinU, mir.UGt: mir.MaxU, mir.UGe: mir.MaxU,
	mir.FLt: mir.FMin, mir.FGt: mir.FMax, mir.FNotGe: mir.Nop,
}

func isExtreme(o mir.Op) bool { return mir.MinS <= o && o <= mir.MaxU }

// extreme returns a choice as a minimum, maximum or absolute value, if it is one.
func (v *Vectorizer) extreme(c, a, b id) id {
	test := v.at(c).key
	if test.op != compare {
		return none
	}
	cond, x, y := test.cond, test.args[0], test.args[1]
	if cond&1 == 1 {
		cond, a, b = cond.Not(), b, a
	}
	if x == b && y == a {
		cond, x, y = cond.Swap(), y, x
	}
	o := extremes[cond]
	switch {
	case o == mir.Nop:
		return none
	case x == a && y == b:
	case v.is(y, 0) && (cond == mir.Lt && b == x || cond == mir.Gt && a == x) && v.negates(a, b):
		o = mir.MaxS
	default:
		return none
	}
	n := v.make(o, v.at(a).typ, a, b)
	v.at(n).width = max(v.at(n).width, v.at(c).width)
	return n
}

// negates reports whether one of two integers is written as the negation of the other.
func (v *Vectorizer) negates(a, b id) bool {
	x, y := v.at(max(a, b)), min(a, b)
	return x.op == mir.Sub && v.is(x.args[0], 0) && x.args[1] == y
}

// seeksDelimiter reports whether a condition is that a byte is one of a few, other than zero, or that
// several bytes match. Such a search tends to be long, unlike one that skips the bytes of a class.
func (v *Vectorizer) seeksDelimiter(c id) bool {
	n := v.at(c)
	if n.op == either {
		return v.seeksDelimiter(n.args[0]) && v.seeksDelimiter(n.args[1])
	}
	if n.op != compare || n.cond != mir.Eq || n.width != 1 || v.at(n.args[1]).varying {
		return false
	}
	return !v.is(n.args[1], 0) || v.at(n.args[0]).op == mir.Or
}
