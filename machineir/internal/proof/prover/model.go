package prover

// A model is a point that tries to make a goal false: it minimizes the goal's form over the facts that have been looked at.
//
// It looks only at those that could matter. A variable that the goal pushes down brings in the facts that bound it from below,
// and one of those that is violated pushes its own variables in turn. A reading that nothing has pushed has the value of its definition.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
	"github.com/residua/residua/machineir/internal/proof/prover/simplex"
)

type wide = simplex.Wide

func widen(x linear.Int) wide {
	high, low := x.Words()
	return wide{High: high, Low: low}
}

// openEnds stand in for the ends of a range that has none. No proof can rest on them.
var openEnds = [2]wide{{High: -1 << 12}, {High: 1 << 12}}

// An unknown is a variable of the model.
type unknown struct {
	v          linear.Var
	column     simplex.Var // 0 until it has had to move
	pushed     [2]bool     // whether the facts on each side have been asked for
	width      uint8       // if not 0, it must be congruent to its definition
	definition sum
	ends       [2]wide
	value      wide // times the denominator
}

// A sum is a form over unknowns.
type sum struct {
	first, end int32 // in terms
	constant   wide
}

type term struct {
	unknown int32
	coef    int64
}

// A row is a fact that has been looked at.
type row struct {
	sum
	fact    fact
	nonZero bool
	heavy   bool // whether it has a large coefficient, and so is put off
	dropped bool // whether it needs a literal that no longer holds
}

type push struct {
	unknown int32
	side    side
}

type model struct {
	*index
	context
	goal    form
	tableau simplex.Tableau

	unknowns []unknown
	terms    []term
	rows     []row
	pushes   []push
	met      int                        // how many of the rows the model is known to meet
	served   int                        // how many of the pushes have brought in their facts
	expanded struct{ rows, pushes int } // how many of each have had their variables pushed in turn
	vars     []linear.Var               // of each unknown
	facts    []fact                     // of each row

	found []fact
	parts []logic.Part
}

// A constraint is a row by its index, or else an end of a range.
func endOf(unknown int32, s side) simplex.Constraint {
	return simplex.Constraint(-2 - 2*unknown - int32(s))
}

func asEnd(c simplex.Constraint) (unknown int32, s side) { return int32(-2-c) / 2, side(-2-c) % 2 }

// start puts each variable of a goal at the end of its range that makes the goal least.
func (m *model) start(goal form, c context) {
	m.vars, m.facts = m.vars[:0], m.facts[:0]
	m.goal, m.context, m.served, m.expanded.rows, m.expanded.pushes = goal, c, 0, 0, 0
	m.unknowns, m.terms, m.rows, m.pushes = m.unknowns[:0], m.terms[:0], m.rows[:0], m.pushes[:0]
	m.tableau.Reset(widen(goal.Constant()))
	for i := goal.Len() - 1; i >= 0; i-- {
		t := goal.At(i)
		n, s := m.unknownOf(t.Var), sideOf(t.Coef)
		m.unknowns[n].column = m.tableau.Add(m.unknowns[n].ends[s], t.Coef, endOf(n, s))
		m.push(n, s)
	}
}

func (m *model) unknownOf(v linear.Var) int32 {
	if n := slices.Index(m.vars, v); n >= 0 {
		return int32(n)
	}
	values, width := m.Bounds(v)
	u := unknown{v: v, ends: openEnds, width: uint8(width)}
	for s, end := range [2]linear.Int{values.Low, values.High} {
		if end.Valid() && openEnds[below].Less(widen(end)) && widen(end).Less(openEnds[above]) {
			u.ends[s] = widen(end)
		}
	}
	if width != 0 {
		u.definition = m.sumOf(m.Definition(v))
	}
	m.rest(&u)
	m.unknowns, m.vars = append(m.unknowns, u), append(m.vars, v)
	return int32(len(m.vars) - 1)
}

// refresh looks again for facts, and for definitions of parameters, after more have been derived.
func (m *model) refresh() {
	m.served = 0
	for i := range len(m.unknowns) {
		if _, width := m.Bounds(m.vars[i]); width != 0 && m.unknowns[i].width == 0 {
			def := m.sumOf(m.Definition(m.vars[i]))
			m.unknowns[i].width, m.unknowns[i].definition, m.expanded.pushes = uint8(width), def, 0
		}
	}
}

func (m *model) sumOf(f form) sum {
	var buffer [16]term
	terms := buffer[:0]
	for i := range f.Len() {
		terms = append(terms, term{m.unknownOf(f.At(i).Var), f.At(i).Coef})
	}
	first := len(m.terms)
	m.terms = append(m.terms, terms...)
	return sum{int32(first), int32(len(m.terms)), widen(f.Constant())}
}

// valueOf returns the value of a sum, times the denominator.
func (m *model) valueOf(s *sum) wide {
	value := s.constant.Times(m.tableau.Denominator())
	for _, t := range m.terms[s.first:s.end] {
		value = value.Add(m.unknowns[t.unknown].value.Times(t.coef))
	}
	return value
}

func (m *model) evaluate(f form) wide {
	s := m.sumOf(f)
	return m.valueOf(&s)
}

// rest gives a value to an unknown that has not had to move: its definition's, or else the nearest to zero.
func (m *model) rest(u *unknown) {
	d := m.tableau.Denominator()
	switch {
	case u.width != 0:
		u.value = m.valueOf(&u.definition)
		if u.ends != openEnds {
			whole, _ := u.value.Sub(u.ends[below].Times(d)).Div(d)
			u.value = u.value.Sub(whole.Shr(uint(u.width)).Shl(uint(u.width)).Times(d))
		}
	case u.ends[above].Negative():
		u.value = u.ends[above].Times(d)
	case u.ends[below].Negative():
		u.value = wide{}
	default:
		u.value = u.ends[below].Times(d)
	}
}

// update follows a change of the tableau.
func (m *model) update() {
	m.met = 0
	for i := range m.unknowns {
		u := &m.unknowns[i]
		if int(u.column) > m.tableau.Len() {
			u.column = 0
		}
		if u.column != 0 {
			u.value = m.tableau.Value(u.column)
		} else {
			m.rest(u)
		}
	}
}

// push asks for the facts that bound an unknown on one side.
func (m *model) push(n int32, s side) {
	if u := &m.unknowns[n]; !u.pushed[s] {
		u.pushed[s], m.pushes = true, append(m.pushes, push{n, s})
	}
}

// maxUnknowns is the size at which a model stops expanding.
const maxUnknowns = 120

// expand pushes the variables of the rows that the model meets, and those that the pushed ones are computed from.
// They may rest at values that other facts forbid. It reports whether it has pushed any.
func (m *model) expand() bool {
	before := len(m.pushes)
	for ; m.expanded.rows < len(m.rows) && len(m.unknowns) < maxUnknowns; m.expanded.rows++ {
		if r := &m.rows[m.expanded.rows]; !r.dropped {
			m.pushAll(r.sum, above, r.nonZero)
		}
	}
	for ; m.expanded.pushes < before && len(m.unknowns) < maxUnknowns; m.expanded.pushes++ {
		p := m.pushes[m.expanded.pushes]
		if u := m.unknowns[p.unknown]; u.width != 0 {
			m.pushAll(u.definition, p.side, u.ends[below] == wide{} || u.width < 64) // Its definition may pass the other end.
		} else if test := m.TestOf(u.v); test != 0 {
			info := m.Info(u.v)
			m.pushAll(m.sumOf(info.Def), p.side, false)
			m.pushAll(m.sumOf(info.Else), p.side, false)
			m.pushAll(m.sumOf(m.Meant(test).Form), below, true)
		} else if m.record(u.v).premises {
			for _, l := range m.problem.Lemmas(u.v) {
				for _, premise := range l.If {
					m.pushAll(m.sumOf(premise), below, false)
				}
			}
		}
	}
	return len(m.pushes) > before
}

// pushAll asks for the facts that bound a sum on one side, or on both.
func (m *model) pushAll(f sum, s side, both bool) {
	for _, t := range m.terms[f.first:f.end] {
		m.push(t.unknown, sideOf(t.coef*s.sign()))
		if both {
			m.push(t.unknown, sideOf(-t.coef*s.sign()))
		}
	}
}

// serve brings in the facts for the earliest push that has not had them.
func (m *model) serve() {
	p := m.pushes[m.served]
	v := m.unknowns[p.unknown].v
	m.served++
	m.found = m.find(m.found[:0], v, floor+role(p.side), m.context)
	m.found = m.find(m.found, v, lower+role(p.side), m.context)
	m.found = m.find(m.found, v, unequal, m.context)
	for _, f := range m.lemmasOf(m.found, v) {
		m.addRow(f)
	}
}

// addRow looks at a fact, and reports whether it is new.
func (m *model) addRow(f fact) bool {
	if f == 0 || slices.Contains(m.facts, f) {
		return false
	}
	claim := m.Claim(f)
	m.facts, m.rows = append(m.facts, f), append(m.rows, row{sum: m.sumOf(claim.Form), fact: f, nonZero: claim.NonZero, heavy: isHeavy(claim.Form)})
	return true
}

// maxLight is the greatest coefficient that is unlikely to make the tableau's numbers outgrow it.
const maxLight = 1 << 16

func isHeavy(f form) bool {
	for i := range f.Len() {
		if c := f.At(i).Coef; c > maxLight || c < -maxLight {
			return true
		}
	}
	return false
}

// takeHeavy looks at a violated row that has been put off, and reports whether there is one. It prefers one about some columns.
func (m *model) takeHeavy(columns uint64, only bool) bool {
	best := -1
	for i := range m.rows {
		if r := &m.rows[i]; r.heavy && !r.dropped && !r.nonZero && m.valueOf(&r.sum).Negative() {
			if m.columnsOf(r.sum)&columns != 0 {
				best = i
				break
			}
			if best < 0 && !only {
				best = i
			}
		}
	}
	if best >= 0 {
		m.rows[best].heavy, m.met = false, 0
	}
	return best >= 0
}

// engage lets the unknowns of a sum move, and pushes them as it does. It reports whether there was room for them.
func (m *model) engage(s sum) bool {
	needed := m.tableau.Len()
	for _, t := range m.terms[s.first:s.end] {
		if m.unknowns[t.unknown].column == 0 {
			needed++
		}
	}
	if needed > simplex.MaxVars {
		return false
	}
	for _, t := range m.terms[s.first:s.end] {
		if u := &m.unknowns[t.unknown]; u.column == 0 {
			whole, _ := u.value.Div(m.tableau.Denominator())
			u.column = m.tableau.Add(whole, 0, simplex.Loose)
			u.value = m.tableau.Value(u.column)
		}
		m.push(t.unknown, sideOf(-t.coef))
	}
	return true
}

// insist looks at a fact and engages it even if it is not violated. It reports whether that changed anything.
func (m *model) insist(f fact) bool {
	if f == 0 {
		return false
	}
	columns, pushes := m.tableau.Len(), len(m.pushes)
	added := m.addRow(f)
	m.engage(m.sumOf(m.Claim(f).Form))
	return added || m.tableau.Len() > columns || len(m.pushes) > pushes
}

// firstViolated returns a constraint that is violated, or Loose. The earliest rows are those that bear most directly on the goal.
func (m *model) firstViolated() simplex.Constraint {
	d := m.tableau.Denominator()
	for i := range m.unknowns {
		switch u := &m.unknowns[i]; {
		case u.column == 0:
		case u.value.Less(u.ends[below].Times(d)):
			return endOf(int32(i), below)
		case u.ends[above].Times(d).Less(u.value):
			return endOf(int32(i), above)
		}
	}
	for ; m.met < len(m.rows); m.met++ {
		if r := &m.rows[m.met]; !r.nonZero && !r.dropped && !r.heavy && m.valueOf(&r.sum).Negative() {
			return simplex.Constraint(m.met)
		}
	}
	return simplex.Loose
}

// violated returns a constraint that the model violates, looking at more facts until there is one, or else Loose.
func (m *model) violated() simplex.Constraint {
	c := m.firstViolated()
	for c == simplex.Loose && m.served < len(m.pushes) {
		known := len(m.rows)
		m.serve()
		if len(m.rows) > known {
			c = m.firstViolated()
		}
	}
	return c
}

// enforce moves the model so that it meets a constraint.
func (m *model) enforce(c simplex.Constraint) simplex.Outcome {
	var buffer [8]simplex.Term
	terms, value := buffer[:0], wide{}
	if c < 0 {
		n, s := asEnd(c)
		u := &m.unknowns[n]
		terms, value = append(terms, simplex.Term{Var: u.column, Coef: s.sign()}), u.value.Sub(u.ends[s].Times(m.tableau.Denominator())).Times(s.sign())
	} else {
		r := &m.rows[c]
		r.dropped = !m.engage(r.sum)
		value = m.valueOf(&r.sum)
		if r.dropped || !value.Negative() {
			m.update()
			return simplex.Moved
		}
		for _, t := range m.terms[r.first:r.end] {
			terms = append(terms, simplex.Term{Var: m.unknowns[t.unknown].column, Coef: t.coef})
		}
	}
	outcome := m.tableau.Enforce(c, terms, value)
	m.update()
	return outcome
}

// formOf returns the form of a constraint.
func (m *model) formOf(c simplex.Constraint) form {
	if c >= 0 {
		return m.Claim(m.rows[c].fact).Form
	}
	n, s := asEnd(c)
	return m.aboveLeast(m.Term(m.unknowns[n].v, s.sign()))
}

// weigh returns the facts of the tight rows, with weights that are a factor times the given ones.
func (m *model) weigh(weights []int64, factor int64) []logic.Part {
	m.parts = m.parts[:0]
	for j, w := range weights {
		if c := m.tableau.Tight(j); w != 0 && c >= 0 {
			m.parts = append(m.parts, logic.Part{Fact: m.rows[c].fact, Weight: factor * w})
		}
	}
	return m.parts
}

// reached reports whether the goal holds at the model, and so wherever the tight facts do.
func (m *model) reached() bool {
	return simplex.Of(-m.tableau.Denominator()).Less(m.tableau.Value(simplex.Objective))
}

// bound derives a goal that has been reached, and by as much as it is exceeded.
func (m *model) bound() fact {
	d := m.tableau.Denominator()
	spare, _ := m.tableau.Value(simplex.Objective).Add(simplex.Of(d - 1)).Div(d)
	if spare.High != 0 || spare.Low > 1<<62 {
		spare = wide{}
	}
	return m.Sum(m.goal.Plus(-int64(spare.Low)), d, m.weigh(m.tableau.Weights(simplex.Objective), 1)...)
}

// conflict derives a contradiction from a constraint that could not be enforced.
func (m *model) conflict(c simplex.Constraint) fact {
	parts := m.weigh(m.tableau.Conflict(), -1)
	if c >= 0 {
		parts = append(parts, logic.Part{Fact: m.rows[c].fact, Weight: m.tableau.Denominator()})
	}
	return m.Sum(linear.Const(-1), 0, parts...)
}

// cut derives a fact that excludes a model in which an unknown is a fraction (Gomory's cut), or returns 0.
func (m *model) cut(u *unknown) fact {
	d := m.tableau.Denominator()
	if _, fraction := u.value.Div(d); fraction == 0 {
		return 0
	}
	var total form
	var buffer [simplex.MaxVars]int64
	weights := buffer[:m.tableau.Len()]
	for j, w := range m.tableau.Weights(u.column) {
		weights[j] = (d - w%d) % d
		if weights[j] == 0 {
			continue
		}
		if m.tableau.Tight(j) == simplex.Loose {
			return 0
		}
		total = m.Add(total, weights[j], m.formOf(m.tableau.Tight(j)))
	}
	rounded, _ := m.Split(total, d)
	if rounded.Len() == 0 {
		return 0
	}
	return m.Sum(rounded, d, m.weigh(weights, 1)...)
}
