package logic

// The rules are driven at random on a model of this program, and all that they give is checked on every run of it:
//
//	a and b are any numbers in small ranges, and c is a choice between two forms of them
//	for i, j = first[0], first[1]; guard >= 0; i, j = next[0], next[1] {}

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

// The points of the model. The guard holds at the latch.
const entry, header, latch, end Point = 5, 10, 15, 20

// The variables of the model.
const varA, varB, varC, varI, varJ linear.Var = 1, 2, 3, 4, 5

// A state is a point of a run, with the values of the variables that have been asked for so far.
type state struct {
	at     Point
	values []int64
}

type model struct {
	Theory
	*testing.T
	random   *rand.Rand
	loop     JoinID
	passed   [2][2]form // by each input, to i and j
	guard    Fact
	states   []state
	pool     []Fact // the facts that are small enough to be premises
	literals []Literal
}

func (m *model) small(n int64) int64 { return m.random.Int64N(2*n+1) - n }

func pick[T any](m *model, all []T) T { return all[m.random.IntN(len(all))] }

// formOf returns a form of a few variables, none above last.
func (m *model) formOf(last linear.Var) form {
	f := linear.Const(m.small(4))
	for range 1 + m.random.IntN(2) {
		f = m.Add(f, pick(m, []int64{1, 1, -1, -1, 2, -2, 3, 4}), m.Term(1+linear.Var(m.random.IntN(int(last))), 1))
	}
	return f
}

func (m *model) anyForm() form { return m.formOf(linear.Var(m.Vars() - 1)) }
func (m *model) width() uint   { return 1 + m.random.UintN(4) }

func (m *model) premise() Fact {
	if m.random.IntN(2) == 0 {
		return pick(m, m.pool[max(0, len(m.pool)-4):])
	}
	return pick(m, m.pool)
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 0))}
	m.Reset(func(v linear.Var, input int) form { return m.passed[input][v-varI] })
	whole, low := Span{1, end}, [2]int64{m.small(3), m.small(3)}
	for _, low := range low {
		m.Declare(Info{Span: whole, Range: linear.Between(low, low+3)})
	}
	yes, no := m.formOf(varB), m.formOf(varB)
	test := m.Condition(Claim{m.formOf(varB), m.random.IntN(2) == 0})
	m.Declare(Info{Kind: Choice, Test: test, Def: yes, Else: no, Span: whole, Range: m.Range(yes).Hull(m.Range(no))})
	m.loop, m.literals = m.Join(Span{header, end}, false), []Literal{test}
	m.AddInput(m.loop, entry)
	m.AddInput(m.loop, latch)
	for range 2 {
		m.Declare(Info{Kind: Joined, Join: m.loop, Span: Span{header, end}, Range: linear.Open()})
	}
	for k := range 2 {
		m.passed[0][k] = m.Scale(m.formOf(varC), pick(m, []int64{0, 1, 2, 4}))
		next := m.Term(pick(m, []linear.Var{varI + linear.Var(k), varI + linear.Var(k), varI, varJ}), 1).Plus(m.small(4))
		if m.random.IntN(3) == 0 {
			next = m.Read(next, 1+m.width(), m.random.IntN(2) == 0)
		}
		m.passed[1][k] = next
	}
	m.guard = m.State(Claim{Form: m.formOf(varJ).Plus(6)}, Span{latch, end}, 0)
	m.pool = []Fact{m.guard}
	m.Seal()
	for k := range int64(16) {
		m.run(low[0]+k/4, low[1]+k%4)
	}
	return m
}

func (m *model) run(a, b int64) {
	s := state{entry, []int64{0, a, b}}
	c := m.value(&s, varC)
	s.values = append(s.values, m.small(9), m.small(9)) // Before the loop its parameters may be anything.
	m.states = append(m.states, s)
	for input, n := 0, 0; n < 6; input, n = 1, n+1 {
		s = state{header, []int64{0, a, b, c, m.eval(&s, m.passed[input][0]), m.eval(&s, m.passed[input][1])}}
		m.states = append(m.states, s)
		if !m.isTrue(&s, m.Claim(m.guard)) {
			return
		}
		m.states = append(m.states, state{latch, slices.Clone(s.values)})
	}
}

func wrap(x int64, width uint, signed bool) int64 {
	if signed {
		return x << (64 - width) >> (64 - width)
	}
	return x & (1<<width - 1)
}

func (m *model) value(s *state, v linear.Var) int64 {
	for len(s.values) <= int(v) {
		info := &m.vars[len(s.values)]
		x := m.eval(s, info.Def)
		switch {
		case info.Kind == Reading:
			x = wrap(x, uint(info.Width), info.Signed)
		case info.Kind == Product:
			x *= m.eval(s, info.Else)
		case !m.isSet(s, info.Test):
			x = m.eval(s, info.Else)
		}
		s.values = append(s.values, x)
	}
	return s.values[v]
}

func (m *model) eval(s *state, f form) int64 {
	x := f.Constant().Low()
	for i := range f.Len() {
		x += f.At(i).Coef * m.value(s, f.At(i).Var)
	}
	return x
}

func (m *model) isTrue(s *state, c Claim) bool {
	x := m.eval(s, c.Form)
	return x > 0 || (x < 0) == c.NonZero
}

func (m *model) isSet(s *state, l Literal) bool { return l == 0 || m.isTrue(s, m.Meant(l)) == (l > 0) }

// keep reports whether a rule has given a fact, and offers that to later rules.
func (m *model) keep(facts ...Fact) bool {
	for _, f := range facts {
		form := m.Claim(f).Form
		small := f != 0 && m.Range(linear.Number(form.Constant())).Within(linear.Between(-999, 999))
		for i := range form.Len() {
			small = small && max(form.At(i).Coef, -form.At(i).Coef) < 99
		}
		if small {
			m.pool = append(m.pool, f)
		}
	}
	return facts[0] != 0
}

// verify requires that every fact, range, alignment and definition is true in every state.
func (m *model) verify(seed uint64) {
	for i := range m.states {
		s := &m.states[i]
		for f := range Fact(len(m.facts)) {
			span, given := m.Where(f)
			applies := m.Alive(f) && span.Has(s.at) && !slices.ContainsFunc(given[:], func(l Literal) bool { return !m.isSet(s, l) })
			if applies && !m.isTrue(s, m.Claim(f)) {
				m.Fatalf("seed %d: fact %d, %v, is false in %v", seed, f, m.Claim(f), *s)
			}
		}
		for v := varA; int(v) < m.Vars(); v++ {
			info, x := &m.vars[v], m.value(s, v)
			outside := linear.Of(x+1).AtMost(info.Low) || info.High.AtMost(linear.Of(x-1))
			if outside || info.Span.Has(s.at) && (wrap(x, uint(info.Zeros), false) != 0 || wrap(x-m.eval(s, info.Def), uint(info.Width), false) != 0) {
				m.Fatalf("seed %d: variable %d, %+v, is %d in %v", seed, v, *info, x, *s)
			}
		}
	}
}

// assume returns a new literal, with what it and its opposite say.
func (m *model) assume(c Claim) (l Literal, yes, no [2]Fact) {
	l = m.Condition(c)
	m.literals = append(m.literals, l)
	return l, m.Assume(l), m.Assume(-l)
}

// strongest returns the strongest of a few claims near f >= 0 that Sum derives from some facts, each with the weight 1.
func (m *model) strongest(f form, facts ...Fact) Fact {
	var parts []Part
	for _, fact := range facts {
		parts = append(parts, Part{fact, 1})
	}
	for k := int64(-8); k < 24; k++ {
		if fact := m.Sum(f.Plus(k), 1, parts...); fact != 0 {
			return fact
		}
	}
	return 0
}

// induct supposes a claim, draws conclusions from it, and tries to establish it.
func (m *model) induct(depth int) bool {
	c := Claim{m.formOf(varJ).Plus(m.random.Int64N(12)), m.random.IntN(8) == 0}
	if k := m.random.IntN(4); k < 2 { // A parameter moves only one way.
		c.Form = m.Scale(m.Sub(m.Term(varI+linear.Var(k), 1), m.passed[0][k]), 1-2*m.random.Int64N(2)).Plus(m.small(2) + 1)
	}
	h := m.Suppose(c, m.loop)
	if !m.keep(h) {
		return false
	}
	m.keep(m.strongest(m.anyForm(), h), m.Times(h, m.premise()))
	if depth > 0 {
		m.induct(depth - 1)
	}
	if m.random.IntN(8) == 0 {
		m.Abandon()
		return false
	}
	var proofs [2]Fact
	for i := range proofs {
		goal := m.Before(c.Form, m.loop, pick(m, []int{i, i, i, 1 - i}))
		for _, parts := range [][]Part{nil, {{h, 1}}, {{m.guard, 1}}, {{m.premise(), 1}}} {
			proofs[i] = max(proofs[i], m.Sum(goal, 1, parts...))
		}
	}
	return m.Establish(proofs[:])
}

// paths tries to carry a claim into the loop that follows from a test, or nearly does.
func (m *model) paths() Fact {
	seldom := func() bool { return m.random.IntN(8) == 0 }
	test := Claim{Form: m.formOf(varJ)}
	l, _, _ := m.assume(Claim{test.Form, seldom()})
	c := Claim{Form: test.Form.Plus(m.small(1) + 1)}
	var proofs [2]Fact
	for i := range proofs {
		input := i
		if seldom() {
			input = 1 - i
		}
		_, yes, _ := m.assume(Claim{Form: m.Before(test.Form, m.loop, input)})
		proofs[i] = m.Sum(m.Before(c.Form, m.loop, input), 1, Part{yes[0], 1})
	}
	return m.Paths(c, m.loop, pick(m, []Given{{l}, {l}, {0, l}, {pick(m, m.literals), l}, {-l}, {pick(m, m.literals)}, {}}), proofs[:])
}

// moves has a way to call each rule with arguments that are near to valid ones. Each reports whether the rule applied.
var moves = []struct {
	name string
	try  func(m *model) bool
}{
	{"Assume", func(m *model) bool {
		_, yes, no := m.assume(Claim{m.anyForm(), m.random.IntN(2) == 0})
		return m.keep(yes[0], yes[1], no[0], no[1])
	}},
	{"Sum", func(m *model) bool {
		total, scale, parts := form{}, m.random.Int64N(5)-1, []Part(nil)
		for range m.random.IntN(4) {
			p := Part{m.premise(), m.random.Int64N(5) - 1}
			total, parts = m.Add(total, p.Weight, m.Claim(p.Fact).Form), append(parts, p)
		}
		goal, _ := m.Split(total, max(scale, 1))
		return m.keep(m.Sum(m.Add(goal, m.random.Int64N(4)/3, m.anyForm()).Plus(m.small(2)), scale, parts...))
	}},
	{"Round", func(m *model) bool {
		f := m.premise()
		if v := linear.Var(1 + m.random.IntN(m.Vars()-1)); m.vars[v].Width != 0 {
			f = m.strongest(m.Scale(m.Sub(m.Term(v, 1), m.vars[v].Def), 1-2*m.random.Int64N(2)))
		}
		return m.keep(m.Round(f, m.width()))
	}},
	{"Times", func(m *model) bool { return m.keep(m.Times(m.premise(), m.premise())) }},
	{"Strict", func(m *model) bool {
		f := m.premise()
		_, yes, no := m.assume(Claim{m.Scale(m.Claim(f).Form, m.small(1)).Plus(m.random.Int64N(3) / 2), true})
		return m.keep(m.Strict(f, pick(m, []Fact{yes[0], yes[0], no[0]})))
	}},
	{"NonZero", func(m *model) bool {
		f, n := m.premise(), m.width()
		if m.random.IntN(2) == 0 {
			_, yes, _ := m.assume(Claim{m.formOf(varB), true})
			f = yes[0]
		}
		x := m.Add(m.Scale(m.Claim(f).Form, 1-2*m.random.Int64N(2)), m.small(1)<<m.width(), m.anyForm())
		return m.keep(m.NonZero(x.Plus(m.small(1)), f, n))
	}},
	{"Cases", func(m *model) bool {
		goal := m.anyForm()
		l, yes, no := m.assume(Claim{Form: m.anyForm()})
		x, y := m.strongest(goal, yes[0]), m.strongest(goal, pick(m, []Fact{no[0], no[0], yes[0]}))
		return m.keep(m.Cases(m.Claim(pick(m, []Fact{x, y})), pick(m, []Literal{l, l, -l, pick(m, m.literals)}), x, y))
	}},
	{"Arm", func(m *model) bool {
		l := pick(m, []Literal{m.literals[0], pick(m, m.literals)})
		facts := m.Arm(pick(m, []linear.Var{varC, varC, varC, varI}), pick(m, []Literal{l, -l}))
		return m.keep(facts[:]...)
	}},
	{"Read", func(m *model) bool {
		word, width, signed := m.anyForm(), m.width(), m.random.IntN(2) == 0
		f := m.Read(word, width, signed)
		for i := range m.states {
			if s := &m.states[i]; m.eval(s, f) != wrap(m.eval(s, word), width, signed) {
				m.Fatalf("%v is not the reading of %v at %d bits in %v", f, word, width, *s)
			}
		}
		return f.Valid()
	}},
	{"Multiply", func(m *model) bool {
		x, y, width := m.anyForm(), m.anyForm(), m.width()
		f := m.Multiply(x, y)
		wrapped := m.Wrapped(f, width)
		for i := 0; i < len(m.states) && wrapped.Valid(); i++ {
			s := &m.states[i]
			if want := m.eval(s, x) * m.eval(s, y); m.eval(s, f) != want || m.Scope(f).Has(s.at) && wrap(m.eval(s, wrapped)-want, width, false) != 0 {
				m.Fatalf("%v times %v is not %v, or at %d bits %v, in %v", x, y, f, width, wrapped, *s)
			}
		}
		return wrapped.Valid()
	}},
	{"Paths", func(m *model) bool { return m.keep(m.paths()) }},
	{"Define", func(m *model) bool {
		k := m.random.IntN(2)
		count := m.Sub(m.Term(varJ-linear.Var(k), 1), m.passed[0][1-k])
		def := m.Add(m.passed[0][k], m.small(2), count)
		if m.random.IntN(4) == 0 {
			def = m.anyForm()
		}
		return m.Define(varI+linear.Var(k), def, m.width())
	}},
	{"Align", func(m *model) bool {
		return m.Align(pick(m, [][]linear.Var{{varI}, {varJ}, {varI, varJ}, {varC}, {varC, varI}, {varA}}), 1+m.random.UintN(2))
	}},
	{"Establish", func(m *model) bool { return m.induct(m.random.IntN(2)) }},
}

func TestRulesGiveOnlyTruths(t *testing.T) {
	const models, rounds = 500, 4
	applied := make([]int, len(moves))
	for seed := range uint64(models) {
		m := newModel(t, seed)
		for range rounds {
			for _, i := range m.random.Perm(len(moves)) {
				if moves[i].try(m) {
					applied[i]++
				}
			}
		}
		if !m.Settled() {
			t.Fatalf("seed %d: a hypothesis is pending", seed)
		}
		m.verify(seed)
	}
	for i, n := range applied {
		if n < models*rounds/20 {
			t.Errorf("%s applied in only %d of %d calls", moves[i].name, n, models*rounds)
		}
	}
}

// TestNonZeroAtItsLimit tries each range of y near the greatest for which y != 0 shows that y+4 is not zero.
func TestNonZeroAtItsLimit(t *testing.T) {
	for low := int64(-5); low <= -2; low++ {
		var theory Theory
		theory.Reset(nil)
		y := theory.Declare(Info{Span: Everywhere(), Range: linear.Between(low, 3)})
		premise := theory.State(Claim{y, true}, Everywhere(), 0)
		if derived := theory.NonZero(y.Plus(4), premise, 2) != 0; derived != (low > -4) {
			t.Errorf("with y from %d: derived is %v", low, derived)
		}
	}
}
