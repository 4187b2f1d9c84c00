package facts

// A proof of x <= y+c is a bounded search through intervals, recorded facts and
// definitions. For example, after the test i < n the fact is i <= n-1. Asked whether
// (i & m) <= n-1 for an i that is not negative, the search finds no fact about the And,
// steps to its operand i, which it cannot exceed, and ends at that fact.

import mir "github.com/residua/residua/machineir"

// Decide says whether a relation of scalars holds here.
func (k *Knowledge) Decide(r Relation) Answer {
	r = r.Upward()
	if x, ok := k.f.Const(r.X); ok {
		if y, ok := k.f.Const(r.Y); ok {
			if r.Cond.Holds(k.f.Type(r.X), x, y) {
				return Holds
			}
			return Fails
		}
	}
	switch {
	case k.Known(r):
		return Holds
	case k.Known(r.Not().Upward()):
		return Fails
	}
	return Unknown
}

// Known reports whether an upward relation can be shown.
func (k *Knowledge) Known(r Relation) bool {
	for f := range k.factsAbout(r.X) {
		if f.kind == related && f.other == r.Y && (f.cond == r.Cond || f.cond == mir.ULt && r.Cond == mir.ULe) {
			return true
		}
	}
	switch r.Cond {
	case mir.Eq:
		return k.Proves(r.X, r.Y, 0) && k.Proves(r.Y, r.X, 0)
	case mir.Ne:
		return k.Proves(r.X, r.Y, -1) || k.Proves(r.Y, r.X, -1) || k.areOtherTypes(r.X, r.Y)
	case mir.Lt:
		return k.Proves(r.X, r.Y, -1)
	case mir.Le:
		return k.Proves(r.X, r.Y, 0)
	case mir.ULt, mir.ULe:
		if _, offset, window, found := k.indexWindow(r.X, r.Y); found && window.Low <= offset && offset <= window.High {
			return true
		}
		x := k.RangeOf(r.X)
		if r.Cond == mir.ULe && (r.X == r.Y || x == Interval{}) {
			return true
		}
		return x.Low >= 0 && (k.RangeOf(r.Y).High < 0 || k.Known(Relate(r.Cond.Signed(), r.X, r.Y)))
	}
	return false
}

// areOtherTypes reports whether two values are the type words of different concrete types.
func (k *Knowledge) areOtherTypes(x, y mir.Value) bool {
	first := k.e.ConcreteOf(x)
	if first == nil {
		return false
	}
	second := k.e.ConcreteOf(y)
	return second != nil && first.Name != second.Name
}

// Proves reports whether x <= y+c can be shown.
func (k *Knowledge) Proves(x, y mir.Value, c int64) bool {
	k.budget = proofBudget
	return k.search(x, y, c, 3)
}

func (k *Knowledge) search(x, y mir.Value, c int64, depth int) bool {
	k.budget--
	if k.budget < 0 {
		return false
	}
	if bound, ok := AddExact(k.RangeOf(y).Low, c); ok && k.RangeOf(x).High <= bound {
		return true
	}
	x, xOffset := k.term(x)
	y, yOffset := k.term(y)
	c += yOffset - xOffset
	if x == y || depth == 0 {
		return x == y && c >= 0
	}
	for f := range k.factsAbout(x) {
		if f.kind == atMost && k.search(f.other, y, c-f.High, depth-1) {
			return true
		}
	}
	return k.searchDefinition(k.f.Instr(x), y, c, depth-1)
}

// searchDefinition shows that an instruction is at most y+c from the operands that it cannot exceed.
func (k *Knowledge) searchDefinition(in *mir.Instr, y mir.Value, c int64, depth int) bool {
	natural := func(i int) bool { return k.RangeOf(in.Args[i]).Low >= 0 }
	below := func(i int, by int64) bool { return k.search(in.Args[i], y, c+by, depth) }
	switch in.Op {
	case mir.Sub:
		return natural(0) && natural(1) && below(0, min(k.RangeOf(in.Args[1]).Low, MaxOffset))
	case mir.And:
		return natural(0) && below(0, 0) || natural(1) && below(1, 0)
	case mir.ShrU, mir.DivU:
		return natural(0) && below(0, 0)
	case mir.RemU, mir.RemS:
		return natural(1) && below(1, 1)
	case mir.Select:
		r := Relate(in.Cond, in.Args[0], in.Args[1]).Upward()
		if (r.Cond == mir.Lt || r.Cond == mir.Le) && r.X == in.Args[2] && r.Y == in.Args[3] {
			return below(2, 0) || below(3, 0)
		}
		return below(2, 0) && below(3, 0)
	}
	return false
}

// factorDepth is how many instructions are looked through for the interval of a factor.
const factorDepth = 4

// RangeOfResult bounds an instruction of a scalar integer or pointer type from what is known of its operands.
func (k *Knowledge) RangeOfResult(in *mir.Instr) Interval {
	switch form := in.Op.Info().Form; {
	case form == mir.Binary:
		x, y := k.RangeOf(in.Args[0]), k.RangeOf(in.Args[1])
		if in.Op == mir.Mul && x.Low < x.High && y.Low < y.High { // The proof of safety seldom finds what tests have shown of two factors.
			x, y = OfValue(k.f, in.Args[0], factorDepth), OfValue(k.f, in.Args[1], factorDepth)
		}
		r := Binary(in.Op, in.Type, x, y)
		if in.Op == mir.Sub && r.Low < 0 && y.Low >= 0 && k.Proves(in.Args[1], in.Args[0], 0) {
			return Between(0, max(x.High, y.Low)-y.Low)
		}
		return r
	case form == mir.Unary || form == mir.Convert:
		return Unary(in.Op, in.Type, k.RangeOf(in.Args[0]))
	case in.Op == mir.PtrAdd:
		return Binary(mir.Add, mir.I64, k.RangeOf(in.Args[0]), k.RangeOf(in.Args[1]))
	case in.Op == mir.SlotAddr || in.Op == mir.DataAddr || in.Op == mir.Alloc:
		return Between(1<<12, 1<<62)
	case in.Op == mir.Cmp || in.Op.GivesCarry():
		return Between(0, 1)
	case in.Op == mir.Select:
		r := Relate(in.Cond, in.Args[0], in.Args[1])
		yes, no := k.rangeGiven(in.Args[2], r), k.rangeGiven(in.Args[3], r.Not())
		return yes.Union(no)
	}
	return Full(in.Type)
}

// rangeGiven bounds v where a relation holds.
func (k *Knowledge) rangeGiven(v mir.Value, r Relation) Interval {
	if v == r.Y {
		r = r.Swap()
	}
	own := k.RangeOf(v)
	if v != r.X || r.Cond.IsFloat() {
		return own
	}
	if narrowed := own.Intersect(Allowed(r.Cond, k.RangeOf(r.Y))); narrowed.Low <= narrowed.High {
		return narrowed
	}
	return own
}
