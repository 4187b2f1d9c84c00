package expr

import mir "github.com/residua/residua/machineir"

// A Subject is what a condition is about, in the order of how much it can imply of indices and lengths.
type Subject uint8

// The subjects.
const (
	Floats  Subject = iota // from which the optimizer learns nothing of integers
	Data                   // integers that are made of a lane's data and of constants
	Indices                // any other integers
)

func truth(holds bool) ID {
	if holds {
		return Always
	}
	return Never
}

// Orient puts a constant operand of a relation second, and a varying one first.
func (g *Graph) Orient(cond mir.Cond, x, y ID) (mir.Cond, ID, ID) {
	if g.At(x).Op == mir.Const || g.At(y).Varying && !g.At(x).Varying {
		return cond.Swap(), y, x
	}
	return cond, x, y
}

// Relate returns the condition that cond holds of x and y.
func (g *Graph) Relate(cond mir.Cond, x, y ID) ID {
	if g.Refused() {
		return None
	}
	cond, x, y = g.Orient(cond, x, y)
	if g.At(x).Type == mir.Ptr && g.At(x).Varying { // no lane holds a pointer
		x, y = g.Address(x), g.Address(y)
	}
	a := g.At(x).Key
	if k, ok := g.Known(y); ok {
		if a.Op == mir.Const {
			return truth(cond.Holds(a.Type, a.Imm, k))
		}
		if holds, decided := byType(cond, a.Type, k); decided && !g.At(x).Varying { // Of a counter, the limiter takes it to say that it does not wrap.
			return truth(holds)
		}
		if a.Op == Choice && g.At(a.Args[1]).Op == mir.Const && g.At(a.Args[2]).Op == mir.Const {
			return g.Choose(a.Args[0], g.Relate(cond, a.Args[1], y), g.Relate(cond, a.Args[2], y))
		}
		if a.Op == Choice && cond <= mir.Ne && k == 0 && g.IsPower(a.Args[1]) && g.Is(a.Args[2], 0) {
			return g.Choose(a.Args[0], truth(cond == mir.Ne), truth(cond == mir.Eq))
		}
	}
	if !cond.IsFloat() && x == y {
		return truth(cond.Holds(a.Type, 0, 0))
	}
	n := g.Intern(Key{Op: Compare, Cond: cond, Args: [3]ID{x, y}})
	if c := g.At(n); n != None && !cond.IsFloat() {
		c.Subject = Data
		if c.Indexed || c.Bounded || !c.Varying {
			c.Subject = Indices
		}
		if c.Varying {
			width, _ := g.Ordering(cond, x, y)
			c.Width = max(c.Width, uint8(width))
		}
	}
	return n
}

// byType decides an order between any integer of a type and a constant at one end of the type, as in x <= -1 without signs.
func byType(cond mir.Cond, t mir.Type, k int64) (holds, decided bool) {
	if cond <= mir.Ne || cond.IsFloat() || !t.IsInt() {
		return false, false
	}
	least, greatest := Identity(mir.MaxS, t), Identity(mir.MinS, t)
	if cond.IsUnsigned() {
		least, greatest = 0, -1
	}
	holds = cond.Holds(t, least, k)
	return holds, holds == cond.Holds(t, greatest, k)
}

// IsPower reports whether a node is a one that is shifted left.
func (g *Graph) IsPower(n ID) bool { return g.At(n).Op == mir.Shl && g.Is(g.At(n).Args[0], 1) }

// Bits returns the condition that each lane's bit of a uniform word is set.
func (g *Graph) Bits(word ID) ID {
	if g.At(word).Type == mir.I32 {
		word = g.Convert(mir.Ext32U, mir.I64, word)
	}
	n := g.Make(Bits, mir.Void, word)
	if x := g.At(n); n != None {
		x.Varying, x.Subject, x.Width = true, Indices, 2 // No target spreads bits over bytes.
	}
	return n
}

// Not returns the opposite of a condition.
func (g *Graph) Not(c ID) ID {
	switch n := g.At(c).Key; n.Op {
	case mir.Const:
		return truth(c == Never)
	case Compare:
		return g.Relate(n.Cond.Not(), n.Args[0], n.Args[1])
	case mir.Not:
		return n.Args[0]
	}
	return g.Make(mir.Not, mir.Void, c)
}

// And returns the condition that both hold.
func (g *Graph) And(c, d ID) ID {
	switch {
	case c == Always || c == d || d == Never:
		return d
	case d == Always || c == Never:
		return c
	}
	return g.Make(Both, mir.Void, c, d)
}

// Or returns the condition that either holds.
func (g *Graph) Or(c, d ID) ID {
	switch {
	case c == Never || c == d || d == Always:
		return d
	case d == Never || c == Always:
		return c
	}
	return g.Make(Either, mir.Void, c, d)
}

// VaryingPart returns what is left to know of a condition that holds in some lane.
func (g *Graph) VaryingPart(c ID) ID {
	switch n := *g.At(c); {
	case !n.Varying:
		return Always
	case n.Op == Both:
		return g.And(g.VaryingPart(n.Args[0]), g.VaryingPart(n.Args[1]))
	}
	return c
}

// Choose returns a if the condition c holds, else b.
func (g *Graph) Choose(c, a, b ID) ID {
	switch {
	case g.Refused():
		return None
	case a == b || c == Always:
		return a
	case c == Never:
		return b
	case b == Never:
		return g.And(c, a)
	case a == Always:
		return g.Or(c, b)
	case a == Never:
		return g.And(g.Not(c), b)
	case b == Always:
		return g.Or(g.Not(c), a)
	case g.At(a).Type == mir.Void:
		return g.Or(g.And(c, a), g.And(g.Not(c), b))
	}
	if n := g.minMax(c, a, b); n != None {
		return n
	}
	// Two choices between the same two values are one.
	switch x, y := g.At(a).Key, g.At(b).Key; {
	case x.Op == Choice && x.Args[2] == b:
		return g.Choose(g.And(c, x.Args[0]), x.Args[1], b)
	case x.Op == Choice && x.Args[1] == b:
		return g.Choose(g.And(c, g.Not(x.Args[0])), x.Args[2], b)
	case y.Op == Choice && y.Args[1] == a:
		return g.Choose(g.Or(c, y.Args[0]), a, y.Args[2])
	case y.Op == Choice && y.Args[2] == a:
		return g.Choose(g.And(g.Not(c), y.Args[0]), y.Args[1], a)
	}
	return g.Make(Choice, g.At(a).Type, c, a, b)
}

// MinMaxOp returns the op that picks x if a relation holds of x and y, and else y. It is Nop if there is none.
func MinMaxOp(cond mir.Cond) mir.Op {
	return [...]mir.Op{
		mir.Lt: mir.MinS, mir.Le: mir.MinS, mir.Gt: mir.MaxS, mir.Ge: mir.MaxS,
		mir.ULt: mir.MinU, mir.ULe: mir.MinU, mir.UGt: mir.MaxU, mir.UGe: mir.MaxU,
		mir.FLt: mir.FMin, mir.FGt: mir.FMax, mir.FNotGe: mir.Nop,
	}[cond]
}

// minMax returns a choice as a minimum, maximum or absolute value, if it is one.
func (g *Graph) minMax(c, a, b ID) ID {
	test := g.At(c).Key
	if test.Op != Compare {
		return None
	}
	cond, x, y := test.Cond, test.Args[0], test.Args[1]
	if cond&1 == 1 {
		cond, a, b = cond.Not(), b, a
	}
	if x == b && y == a {
		cond, x, y = cond.Swap(), y, x
	}
	o := MinMaxOp(cond)
	switch {
	case o == mir.Nop:
		return None
	case x == a && y == b:
	case g.Is(y, 0) && (cond == mir.Lt && b == x || cond == mir.Gt && a == x) && g.negates(a, b):
		o = mir.MaxS
	default:
		return None
	}
	n := g.Make(o, g.At(a).Type, a, b)
	g.At(n).Width = max(g.At(n).Width, g.At(c).Width)
	return n
}

// negates reports whether one of two integers is written as the negation of the other.
func (g *Graph) negates(a, b ID) bool {
	x, y := g.At(max(a, b)), min(a, b)
	return x.Op == mir.Sub && g.Is(x.Args[0], 0) && x.Args[1] == y
}
