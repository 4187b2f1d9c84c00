package prover

// The search runs the solver, and gets it what it stops for: the invariants of a parameter, and the bounds of
// a product. If the solver still fails, the search tries to prove its guesses by induction.

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// The work of a proof, counted in steps of the solver, is bounded by a multiple of the program's size.
const (
	baseFuel         = 80_000
	unknownsPerStep  = 8 // a step in a large model counts as several
	fuelPerUnit      = 20
	maxSearchFuel    = 100_000 // beyond which a program gets only what plain goals take
	plainFuelPerUnit = 3
	rangeFuel        = 10_000
	lastResort       = 64
	haste            = 3
)

// fuelFor returns how much work all attempts at a program may take together.
func fuelFor(p *mir.Program, hurried bool) int {
	fuel := baseFuel + min(fuelPerUnit*p.Size(), maxSearchFuel) + plainFuelPerUnit*p.Size()
	if p.AsLowered { // There is nothing left to fall back to.
		return fuel * lastResort
	}
	if hurried {
		return fuel / haste
	}
	return fuel
}

// A goal, and a guess at an invariant, each have a budget of steps. What goes into a guess that proves true is given back.
const (
	goalBudget  = 20_000
	guessBudget = 2000
	inputBudget = 40
)

const (
	maxRounds  = 64 // of the solver, for one claim
	maxMerges  = 3  // that are tried for a goal that holds on every path
	maxOpen    = 4  // guesses of the solver's about one join that may be pending
	maxNesting = 5000
)

// A context is a point, and a literal that holds there.
type context struct {
	at    logic.Point
	given logic.Literal
}

// A guess is a form that may be at least zero at a join.
type guess struct {
	form form
	join logic.JoinID
}

// An attempt is a claim in a context, or at a join.
type attempt struct {
	hash uint64
	context
}

// The kinds of attempt.
const (
	atPoint uint64 = iota
	asNonZero
	atJoin
	byFactors
)

func attempting(f form, kind uint64, c context) attempt {
	high, low := f.Constant().Words()
	return attempt{f.Hash() + low*0x9e3779b97f4a7c15 + uint64(high)<<8 + kind, c}
}

type hypothesis struct {
	fact    fact
	join    logic.JoinID
	guessed bool // by the solver
}

type search struct {
	*index
	context
	solvers    []*solver // one for each claim under way
	active     int
	thorough   bool // whether a quick search for the goal has failed
	explains   bool
	local      bool   // whether to seek no invariants
	reasons    []fact // what was added up to the goal, if the search explains
	invariants *invariants
	joins      joins

	fuel, budget int
	hurried      bool
	goal         int32             // counts the checker's goals
	proved       map[uint64]fact   // by the hash of their terms
	tried        map[attempt]int32 // the goal during which an attempt failed, or is under way
	open         []hypothesis
	nesting      int // of claims under the goal
	merging      int // how many of those are the goal on a path to a block
	inSubgoal    bool
}

func (s *search) reset(x *index, v *invariants) {
	if s.proved == nil {
		s.proved, s.tried = map[uint64]fact{}, map[attempt]int32{}
	}
	clear(s.proved)
	clear(s.tried)
	s.joins.reset(x.problem)
	s.index, s.invariants, s.active = x, v, 0
	s.goal, s.open = 0, s.open[:0]
}

// begin turns to a new goal.
func (s *search) begin(c context, thorough bool) {
	s.sortAxioms()
	s.goal++
	s.context, s.budget, s.thorough = c, goalBudget, thorough
	s.reach = 1
	if thorough {
		s.reach = thoroughly
	}
}

// evidence searches for that of one of the checker's goals, first quickly and then thoroughly.
func (s *search) evidence(g *check.Goal) (e check.Evidence) {
	if !g.Within && g.Parameter != 0 { // A range has been read off the tests before its edge, so it seldom needs more.
		s.begin(context{g.At, g.Given}, false)
		s.local, s.reasons = true, s.reasons[:0]
		f := s.show(g.Claim)
		s.local = false
		if f != 0 {
			return check.Evidence{Facts: [2]fact{f, f}}
		}
	}
	for _, thorough := range [2]bool{false, true} {
		s.begin(context{g.At, g.Given}, thorough)
		s.reasons = s.reasons[:0]
		if g.Within {
			e = s.within(g)
		} else {
			f := s.show(g.Claim)
			e.Facts = [2]fact{f, f}
		}
		if e.Facts[0] == 0 {
			e.Facts[1] = 0
		}
		if e.Facts[1] != 0 {
			break
		}
	}
	return e
}

// isNew reports whether an attempt has not been made for this goal, and notes that it now has.
func (s *search) isNew(a attempt) bool {
	if s.tried[a] == s.goal {
		return false
	}
	s.tried[a] = s.goal
	return true
}

// show derives a fact that shows a claim of either kind, or returns 0.
func (s *search) show(c logic.Claim) fact {
	if c.NonZero {
		return s.nonZero(c.Form)
	}
	return s.atLeast(c.Form)
}

// prove derives exactly goal >= 0, or returns 0.
func (s *search) prove(goal form) fact { return s.restate(goal, s.atLeast(goal), 1) }

// known returns a fact that shows goal >= 0, if that takes no search.
func (s *search) known(goal form) fact {
	if s.Least(goal).NonNegative() {
		return s.Sum(goal, 1)
	}
	if f := s.proved[goal.Hash()]; f != 0 && !s.explains && s.Shows(f, logic.Claim{Form: goal}, s.at, logic.Given{s.given}) {
		return f
	}
	return s.absurdity(s.context)
}

// atLeast derives a fact that shows goal >= 0, or returns 0.
func (s *search) atLeast(goal form) fact {
	if !goal.Valid() {
		return 0
	}
	f := s.known(goal)
	if f != 0 {
		return f
	}
	if !s.explains {
		f = s.chain(goal, s.context)
	}
	if f != 0 {
		s.proved[goal.Hash()] = f
		return f
	}
	reduced, factor := s.lowestTerms(goal)
	if factor > 1 {
		f = s.atLeast(reduced)
		if f != 0 && !s.isAbsurd(f) {
			f = s.restate(s.Scale(s.Claim(f).Form, factor), f, factor)
		}
	} else {
		f = s.aligned(goal)
	}
	if f != 0 {
		s.proved[goal.Hash()] = f
	}
	return f
}

// aligned searches for a goal, or for a weaker one from which it follows as it is a multiple of a power of two.
func (s *search) aligned(goal form) fact {
	n := s.alignment(s.flat(goal))
	if goal.Len() == 0 || n == 0 || s.Zeros(s.Wrapped(goal, n)) < n {
		return s.pursue(goal)
	}
	weaker := goal.Plus(^s.Wrapped(goal, n).Constant().Low() & (1<<n - 1))
	return s.Round(s.restate(weaker, s.pursue(weaker), 1), n)
}

// pursue runs the solver until it derives a goal, or nothing more can be got for it.
func (s *search) pursue(goal form) fact {
	key := attempting(goal, atPoint, s.context)
	if s.nesting > 0 && s.tried[key] == s.goal {
		return 0
	}
	if s.active == len(s.solvers) {
		s.solvers = append(s.solvers, &solver{model: model{index: s.index}, advisor: s})
	}
	solver, explains := s.solvers[s.active], s.explains
	solver.explains, solver.thorough = explains, s.thorough
	s.active, s.nesting, s.explains = s.active+1, s.nesting+1, false
	defer func() { s.active, s.nesting, s.explains = s.active-1, s.nesting-1, explains }()
	for round := 0; round < maxRounds && s.fuel > 0 && s.budget > 0; round++ {
		f := solver.solve(goal, s.context, s.budget)
		s.fuel, s.budget = s.fuel-(solver.steps+1)*s.stepCost(len(solver.unknowns)), s.budget-solver.steps-1
		if f != 0 {
			if round > 0 {
				delete(s.tried, key)
			}
			s.reasons = append(s.reasons, solver.reasons...)
			return f
		}
		s.tried[key] = s.goal
		if s.local || !s.overcome(goal, solver.setback) {
			break
		}
	}
	return 0
}

// stepCost returns the fuel for a step in a model of some size. Its time grows with the square of that, which only a hurried search is charged.
func (s *search) stepCost(unknowns int) int {
	n := unknowns / unknownsPerStep
	if s.hurried {
		return 1 + n + n*n/8
	}
	return 1 + n
}

// overcome tries to learn something after a setback, and reports whether the solver should try again.
func (s *search) overcome(goal form, back setback) bool {
	v := s.top(s.flat(goal))
	if s.onEveryPath(goal, s.Home(v), 1) {
		return true
	}
	if s.Kind(v) == logic.Joined {
		back.guesses = append(back.guesses, guess{s.flat(goal), s.Info(v).Join})
	}
	for _, g := range back.guesses {
		if s.guess(logic.Claim{Form: g.form}, g.join) != 0 {
			return true
		}
	}
	return s.thorough && (s.provesAny(back.subgoals) || s.onEveryPath(goal, 0, maxMerges))
}

func (s *search) provesAny(subgoals []form) (proved bool) {
	if s.inSubgoal {
		return false
	}
	s.inSubgoal = true
	for i := 0; i < len(subgoals) && !proved; i++ {
		if s.known(subgoals[i]) == 0 {
			f := s.atLeast(subgoals[i])
			s.derive(f)
			proved = f != 0
		}
	}
	s.inSubgoal = false
	return proved
}

// onEveryPath derives a goal at a block that dominates the point in hand, where a different test may show it on each edge.
// It tries so many of the nearest that start after a point.
func (s *search) onEveryPath(goal form, after logic.Point, tries int) (proved bool) {
	if s.merging >= tries {
		return false
	}
	s.merging++
	for i, at, limit := 0, s.at, s.at+1; i < tries && !proved; i++ {
		j, span := s.joins.before(at, limit)
		if span.From <= after || !s.Scope(goal).Has(span.From) {
			break
		}
		limit = span.From
		proved = s.isNew(attempting(goal, atJoin, context{at: logic.Point(j)})) && s.induct(false, claimAt{logic.Claim{Form: goal}, j}) != 0
	}
	s.merging--
	return proved
}

func (s *search) isOpen(n need) bool {
	if s.local {
		return false
	}
	switch s.Kind(n.v) {
	case logic.Joined:
		return s.invariants.isOpen(n)
	case logic.Product:
		return s.tried[s.needing(n)] != s.goal
	}
	return false
}

func (s *search) needing(n need) attempt {
	return attempt{uint64(n.v)<<8 + uint64(n.side)<<4 + byFactors, s.context}
}

// meet learns what it can of a variable.
func (s *search) meet(n need) {
	switch info := s.Info(n.v); info.Kind {
	case logic.Joined:
		s.invariants.explore(n)
	case logic.Product:
		s.isNew(s.needing(n))
		s.boundProduct(need{info.Def.Var(), n.side}, info.Else)
		s.boundProduct(need{info.Else.Var(), n.side}, info.Def)
	}
}

// maxFactorBounds is how many bounds of one factor are multiplied by the other.
const maxFactorBounds = 6

// maxFactor is the greatest constant in such a bound. It becomes a coefficient.
const maxFactor = 1 << 32

// boundProduct multiplies the bounds of one factor by another whose sign is known.
func (s *search) boundProduct(x need, y form) {
	factor := s.prove(y)
	if factor == 0 {
		factor, x.side = s.prove(s.Scale(y, -1)), 1-x.side
	}
	if factor == 0 {
		return
	}
	s.listLemmas(x.v)
	if s.isOpen(x) {
		s.meet(x)
	}
	self := s.Term(x.v, x.side.sign())
	var bounds []form
	if least := s.Least(self); linear.Of(-maxFactor).AtMost(least) {
		bounds = append(bounds, self.Shifted(least.Neg()))
	}
	if x.side == below {
		bounds = append(bounds, self)
	}
	for _, f := range s.find(s.find(nil, x.v, floor+role(x.side), s.context), x.v, lower+role(x.side), s.context) {
		if flat := s.flat(s.Claim(f).Form); flat.Len() <= 3 && flat.Constant().AtMost(linear.Of(maxFactor)) && sideOf(flat.Coef(x.v)) == x.side && len(bounds) < maxFactorBounds {
			bounds = append(bounds, flat)
		}
	}
	for _, bound := range bounds {
		s.derive(s.Times(s.prove(bound), factor))
	}
}

// nonZero derives x != 0, or returns 0.
func (s *search) nonZero(x form) (f fact) {
	claim, key := logic.Claim{Form: x, NonZero: true}, attempting(x, asNonZero, s.context)
	if !x.Valid() || !s.isNew(key) {
		return 0
	}
	f = cmp.Or(s.NonZero(x, s.known(x.Plus(-1)), 0), s.NonZero(x, s.known(s.Scale(x, -1).Plus(-1)), 0))
	for _, other := range s.find(nil, s.top(x), unequal, s.context) {
		if x.Len() > 0 && s.Claim(other).Form.Equal(x) {
			f = other
		}
	}
	if f == 0 { // It is not zero if that is absurd.
		given, l := s.given, s.Condition(claim)
		s.given = -l
		absurd := s.pursue(linear.Const(-1))
		s.given = given
		holds := s.Assume(l)[0]
		if !s.Claim(holds).NonZero {
			holds = s.NonZero(x, holds, 0)
		}
		f = s.Cases(claim, l, holds, absurd)
	}
	if v := s.top(s.flat(x)); f == 0 && s.Kind(v) == logic.Joined {
		f = s.guess(claim, s.Info(v).Join)
	}
	if f != 0 {
		delete(s.tried, key)
	}
	return f
}

// guess derives a claim at a join by induction, unless that has been tried or is unlikely to end.
func (s *search) guess(c logic.Claim, j logic.JoinID) fact {
	pending := 0
	for _, h := range s.open {
		if h.join != j {
			continue
		}
		other := s.Claim(h.fact)
		if other.NonZero == c.NonZero && s.flat(other.Form).Parallel(s.flat(c.Form)) { // A claim that needs ever stronger ones is false.
			return 0
		}
		if h.guessed {
			pending++
		}
	}
	if pending >= maxOpen || !s.isNew(attempting(c.Form, atJoin, context{at: logic.Point(j)})) {
		return 0
	}
	return s.induct(true, claimAt{c, j})
}

// within finds a number that is congruent to a position, and lies within its limits.
func (s *search) within(g *check.Goal) (e check.Evidence) {
	if g.Form.Len() == 0 && g.Alternative == nil {
		return check.Evidence{Position: g.Form, Facts: [2]fact{s.atLeast(g.Form), s.atLeast(s.Sub(g.Limit, g.Form))}}
	}
	position := s.invariants.withDefinitions(g.Form)
	e = s.withinAt(g, position)
	if e.Facts[1] == 0 && !position.Equal(g.Form) {
		e = s.withinAt(g, g.Form)
	}
	return e
}

func (s *search) withinAt(g *check.Goal, position form) (e check.Evidence) {
	for _, e.Position = range s.congruents(position) {
		s.budget = goalBudget
		e.Facts = [2]fact{s.atLeast(e.Position)}
		if e.Facts[0] != 0 && g.Alternative != nil {
			e.Facts[1] = s.atLeast(s.Sub(g.Alternative.Form, e.Position))
		}
		if e.Facts[0] != 0 && e.Facts[1] == 0 {
			e.Facts[1] = s.atLeast(s.Sub(g.Limit, e.Position))
		}
		if e.Facts[1] != 0 {
			break
		}
	}
	return e
}

// congruents returns numbers that are congruent to a position, the likeliest to be in range first. It may be a sum whose parts wrap.
func (s *search) congruents(position form) []form {
	index := s.unread(position)
	for i := range position.Len() {
		if _, _, part := s.problem.Origin(position.At(i).Var); part == check.Position {
			index = s.Replace(index, position.At(i), form{})
		}
	}
	if index.Len() == 0 || !s.thorough && s.Range(s.Add(position, 1, s.Sub(index, s.unread(position)))).Within(linear.OfWidth(62, true)) {
		return []form{position}
	}
	start := s.Sub(s.unread(position), index)
	unit := gcd(index)
	whole, rest := s.Split(index, unit)
	all := []form{position, s.Add(s.Add(start, 1, rest), unit, s.Read(whole, 64, false))}
	if s.isWild(position) {
		all[0], all[1] = all[1], all[0]
	}
	if anchored, found := s.anchored(index); found {
		anchored = s.Add(anchored, 1, start)
		if s.isWild(position) || !position.Equal(s.unread(position)) && s.Range(anchored).Low.NonNegative() && position.Len() > anchored.Len() {
			return slices.Insert(all, 0, anchored)
		}
		all = slices.Insert(all, 1, anchored)
	}
	return slices.CompactFunc(all, form.Equal)
}

// anchored returns a form in terms of a reading that a test has bounded, if one leaves nothing that is likely to wrap.
func (s *search) anchored(index form) (best form, found bool) {
	for i := range index.Len() {
		t := index.At(i)
		if s.Range(s.Term(t.Var, 1)).Within(linear.OfWidth(56, true)) && index.Len() > 1 {
			continue
		}
		v := s.top(s.flat(s.Term(t.Var, 1)))
		for _, f := range s.find(s.find(nil, v, ceiling, s.context), v, upper, s.context) {
			for claim, k := s.Claim(f).Form, 0; k < claim.Len(); k++ {
				r := claim.At(k).Var
				if _, width := s.Bounds(r); s.Kind(r) != logic.Reading || width != 64 || claim.At(k).Coef > 0 {
					continue
				}
				def := s.Definition(r)
				if c := def.Coef(t.Var); c != 0 && t.Coef%c == 0 {
					candidate := s.Add(index, t.Coef/c, s.Sub(s.Term(r, 1), def))
					if !s.isWild(candidate) && s.Least(candidate).Valid() && (!found || s.isBetterAnchor(candidate, best)) {
						best, found = candidate, true
					}
				}
			}
		}
	}
	return best, found
}

func (s *search) isBetterAnchor(x, y form) bool {
	return x.Len() < y.Len() || x.Len() == y.Len() && s.Least(x).NonNegative() && !s.Least(y).NonNegative()
}
