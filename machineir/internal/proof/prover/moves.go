package prover

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A move is an inequality that may eliminate a variable from a goal. It need not have been derived yet.
type move struct {
	source
	form      form // what is taken to be at least zero
	unwrapped bool // whether all its readings that are likely not to wrap have been replaced by their definitions
	opened    need // if it has a variable, the readings that hid a bound on that have been replaced by their definitions
}

// A source says where the inequality of a move comes from.
type source struct {
	kind  moveKind
	side  side
	index int32 // of a lemma
	fact  fact
	v     linear.Var
}

type moveKind uint8

const (
	byFact       moveKind = iota
	byRange               // an end of v's range
	byDefinition          // v is on one side of its definition, so it has not wrapped the other way
	byWrapping            // v is a whole wrap to one side of its definition
	byInequation          // a form that is not zero is at least 1, given that it is at least 0
	byCongruence          // an unsigned reading is at least 1, as it is congruent to a form that is not zero
	byLemma               // one of v's, given its premises
	byTest                // the test of the Choice v, or its opposite, given that the other arm is impossible
)

// A mover lists the moves that bound one variable on one side.
type mover struct {
	*index
	v       linear.Var
	side    side
	unwraps bool // whether to take it that nothing wraps
	moves   []move
	found   []fact
}

// inequality returns the form of a source, with no reading opened.
func (x *index) inequality(s source) form {
	switch s.kind {
	case byRange:
		return x.aboveLeast(x.Term(s.v, s.side.sign()))
	case byDefinition:
		return x.Scale(x.gap(s.v), s.side.sign())
	case byWrapping:
		_, width := x.Bounds(s.v)
		return x.Scale(x.gap(s.v), s.side.sign()).Shifted(linear.Power(width).Neg())
	case byInequation:
		return x.Scale(x.Claim(s.fact).Form, s.side.sign()).Plus(-1)
	case byCongruence:
		return x.Term(s.v, 1).Plus(-1)
	case byLemma:
		return x.problem.Lemmas(s.v)[s.index].Then
	case byTest:
		l := x.TestOf(s.v) * logic.Literal(s.side.sign())
		if claim := x.Meaning(x.Meant(l), l > 0)[s.index]; !claim.NonZero {
			return claim.Form
		}
		return form{}
	}
	return x.Claim(s.fact).Form
}

// gap returns how far a variable is above its definition. That is a multiple of 2 to the power of its width.
func (a *algebra) gap(v linear.Var) form { return a.Sub(a.Term(v, 1), a.Definition(v)) }

// hidden returns the coefficient that a variable has in the definition of another, or in those of the variables in that.
func (a *algebra) hidden(reading, v linear.Var) (coef int64) {
	if _, width := a.Bounds(reading); width == 0 || reading == v {
		return 0
	}
	for def, i := a.Definition(reading), 0; i < def.Len(); i++ {
		if t := def.At(i); t.Var == v {
			coef += t.Coef
		} else {
			coef += t.Coef * a.hidden(t.Var, v)
		}
	}
	return coef
}

// open replaces the readings in a form that hide a bound on a variable by their definitions, and tells of each term that it replaces.
func (a *algebra) open(f form, v need, replaced func(linear.Term)) form {
	for i := f.Len() - 1; i >= 0; i-- {
		if t := f.At(i); a.hidden(t.Var, v.v)*t.Coef*v.side.sign() > 0 {
			if replaced != nil {
				replaced(t)
			}
			return a.open(a.Replace(f, t, a.Definition(t.Var)), v, replaced)
		}
	}
	return f
}

// eachGap tells of the terms that have been replaced by their definitions in a move.
func (x *index) eachGap(m *move, replaced func(linear.Term)) {
	if m.unwrapped {
		x.unwrap(x.inequality(m.source), replaced)
	} else if m.opened.v != 0 {
		x.open(x.inequality(m.source), m.opened, replaced)
	}
}

// offer lists a source if it bounds the variable, on its face or once readings are opened.
func (m *mover) offer(s source) {
	f := m.inequality(s)
	if m.unwraps {
		plain := m.unwrap(f, nil)
		if plain.Coef(m.v)*m.side.sign() > 0 {
			m.moves = append(m.moves, move{source: s, form: plain, unwrapped: true})
			return
		}
	}
	coef := f.Coef(m.v)
	if coef*m.side.sign() > 0 {
		m.moves = append(m.moves, move{source: s, form: f})
	}
	if s.kind == byRange && s.v == m.v {
		return
	}
	if opened := m.open(f, need{m.v, m.side}, nil); opened.Coef(m.v) != coef && sideOf(opened.Coef(m.v)) == m.side && opened.Coef(m.v) != 0 {
		m.moves = append(m.moves, move{source: s, form: opened, opened: need{m.v, m.side}})
	}
}

// offerFact lists what a fact gives.
func (m *mover) offerFact(f fact) {
	claim := m.Claim(f)
	if claim.NonZero {
		m.offer(source{kind: byInequation, fact: f, side: below})
		m.offer(source{kind: byInequation, fact: f, side: above})
		return
	}
	m.offer(source{fact: f})
	m.offerSigns(claim.Form)
}

// offerSigns lists that a reading is not negative, for each unsigned one that a form bounds from above. So i >= 0 comes of i <u n.
func (m *mover) offerSigns(f form) {
	for i := range f.Len() {
		if t := f.At(i); t.Coef < 0 && m.hidden(t.Var, m.v)*m.side.sign() > 0 && m.Kind(t.Var) == logic.Reading && m.isUnsigned(t.Var) {
			m.offer(source{kind: byRange, v: t.Var})
		}
	}
}

func (m *mover) offerLemmas(v linear.Var) {
	for i, l := range m.problem.Lemmas(v) {
		if !slices.ContainsFunc(l.If, m.isHopeless) {
			m.offer(source{kind: byLemma, v: v, index: int32(i)})
			m.offerSigns(l.Then)
		}
	}
}

// offerArm lists that a Choice is one of its arms, if the cases in hand say which.
func (m *mover) offerArm(v linear.Var, c context) {
	test := m.TestOf(v)
	for i := 0; test != 0 && i < len(c.given) && c.given[i] != 0; i++ {
		if l := c.given[i]; l == test || l == -test {
			for _, f := range m.Arm(v, l) {
				m.offerFact(f)
			}
		}
	}
}

func (m *mover) begin(v linear.Var, s side) { m.v, m.side, m.moves = v, s, m.moves[:0] }

func (m *mover) offerFacts(c context, since logic.Point) {
	m.found = m.find(m.found[:0], m.v, floor+role(m.side), c)
	m.found = m.find(m.found, m.v, lower+role(m.side), c)
	m.found = m.find(m.found, m.v, unequal, c)
	for i, f := range m.found {
		if m.From(f) >= since && !slices.Contains(m.found[:i], f) {
			m.offerFact(f)
		}
	}
}

// plain returns the moves that come of a variable's facts, its instruction and its range. The assumed facts are those of the cases in hand.
func (m *mover) plain(v linear.Var, s side, c context, assumed []fact) []move {
	m.begin(v, s)
	for _, f := range assumed {
		m.offerFact(f)
	}
	m.offerFacts(c, 0)
	m.offerLemmas(v)
	m.offerArm(v, c)
	if _, width := m.Bounds(v); width != 0 {
		if def := m.Definition(v).Var(); def != 0 {
			m.offerLemmas(def)
		}
		m.offer(source{kind: byDefinition, v: v, side: s})
		if m.reach > 1 && m.Kind(v) == logic.Reading {
			m.offer(source{kind: byWrapping, v: v, side: s})
		}
		if s == below && m.Kind(v) == logic.Reading && m.isUnsigned(v) {
			m.offerCongruences(c, width)
			m.offerResidue(width)
		}
	}
	if m.Least(m.Term(v, s.sign())).Valid() {
		m.offer(source{kind: byRange, v: v, side: s})
	}
	return m.moves
}

func (m *mover) offerCongruences(c context, width uint) {
	self := m.Term(m.v, 1)
	for _, f := range m.find(m.found[:0], m.top(m.flat(self)), unequal, c) {
		if other := m.Claim(f).Form; m.IsMultiple(m.Sub(self, other), width) || m.IsMultiple(m.Add(self, 1, other), width) {
			m.offer(source{kind: byCongruence, v: m.v, fact: f})
		}
	}
}

// offerResidue lists that an unsigned reading is at least its low bits, where those are known.
func (m *mover) offerResidue(width uint) {
	def := m.Definition(m.v)
	if n := min(m.Zeros(def), width); def.Constant().Low()&(1<<n-1) != 0 {
		m.offer(source{fact: m.Round(m.Sum(m.Term(m.v, 1), 1), n)})
	}
}

// recent returns the moves that come of the facts which start after a point.
func (m *mover) recent(v linear.Var, s side, c context, after logic.Point) []move {
	m.begin(v, s)
	m.offerFacts(c, after+1)
	return m.moves
}

// indirect returns the moves that come of what has been computed from a variable and then tested, as x < 8*n does of x>>3 < n.
func (m *mover) indirect(v linear.Var, s side, c context) []move {
	m.begin(v, s)
	for user := range m.usersOf(m.top(m.flat(m.Term(v, 1))), c.at) {
		m.offerLemmas(user)
		m.offerArm(user, c)
		for i := 0; i < 4 && m.TestOf(user) != 0 && len(m.problem.Lemmas(user)) < 2; i++ {
			m.offer(source{kind: byTest, v: user, side: side(i % 2), index: int32(i / 2)})
		}
	}
	return m.moves
}
