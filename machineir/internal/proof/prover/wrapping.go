package prover

// A reading is congruent to its definition, which no inequality says. Where the model has it elsewhere, the solver splits
// at the multiples of 2^width on either side. If another reading is defined by much the same, the two are tied to each other:
// u64(p+j) is congruent to u64(p)+j, which spares asking how often p wraps.

import (
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A kin is what a reading is to be tied to: sign times another or, if the sign is 0, its own definition.
type kin struct {
	unknown int32
	sign    int64
	cost    int // 0 if there is nothing to tie
}

// The costs of a tie add up. It is dearer the more it is in doubt how often the rest wraps.
const (
	toDefinition = 1
	toMoved      = 2
	toResting    = 3
	perWideTerm  = 4
	wild         = 100
)

// A reading that is more than so many times 2^width from its definition is unlikely to be tied to it.
const maxLikelyWrap = 4

// excess returns how far an unknown is above its definition, times the denominator.
func (m *model) excess(n int32) wide {
	u := &m.unknowns[n]
	return u.value.Sub(m.valueOf(&u.definition))
}

// wrapping returns how many times 2^width an excess is, rounded down, and whether that is exact.
func (m *model) wrapping(excess wide, width uint8) (times int64, exact bool) {
	gap, fraction := excess.Div(m.tableau.Denominator())
	whole := gap.Shr(uint(width))
	return int64(whole.Low), fraction == 0 && whole.Shl(uint(width)) == gap
}

// doubt returns the cost of the terms of x - sign*y.
func (m *model) doubt(x form, sign int64, y form, width uint8) (cost int) {
	add := func(v linear.Var) {
		if values, _ := m.Bounds(v); m.Kind(v) == logic.Product {
			cost += wild
		} else if !values.High.Sub(values.Low).AtMost(linear.Power(uint(width) - 2)) {
			cost += perWideTerm
		}
		if c := x.Coef(v) - sign*y.Coef(v); max(c, -c) > maxLight {
			cost += wild
		}
	}
	for i := range x.Len() {
		if t := x.At(i); t.Coef != sign*y.Coef(t.Var) {
			add(t.Var)
		}
	}
	for i := range y.Len() {
		if v := y.At(i).Var; x.Coef(v) == 0 {
			add(v)
		}
	}
	return cost
}

// maxLikeness is the most times that one reading may be tied to another.
const maxLikeness = 64

// likeness returns how many times a term of y the first term of x is that y has too, or else 0.
func likeness(x, y form) int64 {
	for i := range x.Len() {
		if t, c := x.At(i), y.Coef(x.At(i).Var); c != 0 && t.Coef%c == 0 && max(t.Coef/c, -t.Coef/c) <= maxLikeness {
			return t.Coef / c
		}
	}
	return 0
}

// strayFrom returns the cheapest kin to which the model does not have a reading congruent.
func (m *model) strayFrom(n int32) (best kin) {
	def, width, excess := m.Definition(m.vars[n]), m.unknowns[n].width, m.excess(n)
	alone := toDefinition + m.doubt(def, 0, form{}, width)
	if times, exact := m.wrapping(excess, width); !exact {
		best.cost = alone
		if times < -maxLikelyWrap || times >= maxLikelyWrap {
			best.cost += wild
		}
	}
	for i := int32(0); int(i) < len(m.unknowns) && alone > toDefinition; i++ {
		if m.unknowns[i].width < width || i == n {
			continue
		}
		other := m.Definition(m.vars[i])
		k := kin{i, likeness(def, other), toMoved}
		if _, exact := m.wrapping(excess.Sub(m.excess(i).Times(k.sign)), width); exact || k.sign == 0 {
			continue
		}
		if m.unknowns[i].column == 0 {
			k.cost = toResting
		}
		k.cost += m.doubt(def, k.sign, other, width)
		if k.cost < alone && (best.cost == 0 || k.cost < best.cost) {
			best = k
		}
	}
	return best
}

// splitWrapping splits at the multiples of 2^width on either side of a reading's distance from its kin.
func (m *model) splitWrapping(n int32, k kin) split {
	gapOf := func(n int32) form { return m.Sub(m.Term(m.vars[n], 1), m.Definition(m.vars[n])) }
	gap, excess, width := gapOf(n), m.excess(n), m.unknowns[n].width
	if k.sign != 0 {
		gap, excess = m.Add(gap, -k.sign, gapOf(k.unknown)), excess.Sub(m.excess(k.unknown).Times(k.sign))
	}
	times, _ := m.wrapping(excess, width)
	gap = gap.Shifted(linear.Power(uint(width)).Times(-times - 1))
	sp := split{literal: m.Condition(logic.Claim{Form: gap}), wraps: m.vars[n], width: uint(width)}
	if times < 0 {
		return sp.opposite()
	}
	return sp
}
