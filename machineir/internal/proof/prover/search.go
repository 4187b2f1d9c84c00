package prover

// The search runs the eliminator or the solver, and gets them what they stop for: the invariants of a parameter,
// and the bounds of a product. If they still fail, it tries to prove what they have left by induction.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

const (
	maxMerges  = 3 // that are tried for a goal that holds on every path
	maxOpen    = 4 // guesses about one join that may be pending
	maxNesting = 5000
)

// A context is a point, and some literals that hold there.
type context struct {
	at    logic.Point
	given logic.Given
}

// A need is a variable of which more may be learnt, and the side on which that would help.
type need struct {
	v    linear.Var
	side side
}

// A detour is the conditions and cases that the search has gone into, at the point in hand.
type detour struct {
	assumed    []fact   // what the literals of the context mean
	barred     []source // those whose conditions are being proved
	conditions int
	inSubgoal  bool
}

// An attempt is a claim in a context, or at a join.
type attempt struct {
	hash uint64
	at   logic.Point
}

// The kinds of attempt.
const (
	atPoint uint64 = iota
	asNonZero
	atJoin
	byFactors
	carried
	climbing
	locally
)

func attempting(f form, kind uint64, c context) attempt {
	high, low := f.Constant().Words()
	hash := f.Hash() + low*0x9e3779b97f4a7c15 + uint64(high)<<8 + kind
	for i := 0; i < len(c.given) && c.given[i] != 0; i++ {
		hash += uint64(c.given[i]) * 0x2545f4914f6cdd1d * uint64(c.given[i]|1)
	}
	return attempt{hash, c.at}
}

type hypothesis struct {
	fact    fact
	join    logic.JoinID
	guessed bool // whether it is only what a goal has left over
}

type search struct {
	*index
	context
	detour
	solvers     []*solver
	eliminators []*eliminator // one for each claim under way
	active      int
	effort
	level      int // of the effort
	explains   bool
	local      bool   // whether to seek no invariants
	reasons    []fact // what was added up to the goal, if the search explains
	invariants *invariants
	joins      joins

	fuel, budget int
	size         int               // of the program
	patience     int               // how many more steps may go into guesses that fail
	wasted       int               // how many have gone into claims that have failed, for this number and effort
	serial       int32             // counts the checker's goals
	proved       map[uint64]fact   // by the hash of their terms
	tried        map[attempt]int32 // the goal during which an attempt failed, or is under way
	inducted     map[attempt]fact  // what those at joins have given
	pending      []hypothesis
	nesting      int // of claims under the goal
	merging      int // how many of those are the goal on a path to a block
	carries      int // and how many have been carried back over one
}

func (s *search) reset(x *index, v *invariants) {
	if s.proved == nil {
		s.proved, s.tried, s.inducted = map[uint64]fact{}, map[attempt]int32{}, map[attempt]fact{}
	}
	clear(s.proved)
	clear(s.tried)
	clear(s.inducted)
	s.joins.reset(x.problem)
	*s = search{
		index: x, invariants: v, joins: s.joins, fuel: s.fuel, size: x.program.Size(), proved: s.proved, tried: s.tried, inducted: s.inducted,
		solvers: s.solvers, eliminators: s.eliminators, pending: s.pending[:0],
	}
}

// begin turns to a new goal.
func (s *search) begin(c context, level int) {
	s.sortAxioms()
	s.serial++
	s.context, s.budget, s.effort, s.level, s.assumed = c, efforts[level].goal, efforts[level], level, s.assumed[:0]
	if c.given[0] != 0 {
		s.assume(s.Assume(c.given[0]))
	}
	s.reach, s.patience, s.wasted = 1, s.waste, 0
	if s.thorough {
		s.reach = thoroughly
	}
}

// renew gives the search its whole effort again, for another way to the goal.
func (s *search) renew() { s.budget, s.patience, s.wasted = s.goal, s.waste, 0 }

// evidence searches for that of one of the checker's goals, first quickly and then thoroughly.
func (s *search) evidence(g *check.Goal) (e check.Evidence) {
	if !g.Within && g.Parameter != 0 { // A range has been read off the tests before its edge, so it seldom needs more.
		s.begin(context{g.At, logic.Given{g.Given}}, 0)
		s.local, s.reasons = true, s.reasons[:0]
		f := s.show(g.Claim)
		s.local = false
		if f != 0 {
			return check.Evidence{Facts: [2]fact{f, f}}
		}
	}
	for level := range efforts {
		s.begin(context{g.At, logic.Given{g.Given}}, level)
		if s.surveys {
			s.invariants.counters.survey(s.roomOf(g))
			s.begin(context{g.At, logic.Given{g.Given}}, level)
		}
		s.reasons, s.assumed = s.reasons[:0], s.plainPremises(s.assumed, g)
		s.premises = g.Premises
		s.invariants.followLanes(g.Premises)
		if g.Within {
			e = s.within(g)
		} else if f := s.refuteFirst(g); f != 0 {
			e.Facts = [2]fact{f, f}
		} else {
			f := s.show(g.Claim)
			e.Facts = [2]fact{f, f}
		}
		if e.Facts[0] == 0 {
			e.Facts[1] = 0
		}
		if e.Facts[1] != 0 || g.Rule == fault.Range && s.solves { // A range is only a help, and may be false.
			break
		}
	}
	return e
}

// roomOf returns the form that a goal wants to be at least zero. Of a position, that is how far it is below its limit.
func (s *search) roomOf(g *check.Goal) form {
	if g.Within {
		return s.Sub(g.Limit, g.Form)
	}
	return g.Form
}

// refuteFirst derives a contradiction from the literal of a goal, where that is the usual way: a divisor is seldom -1.
func (s *search) refuteFirst(g *check.Goal) fact {
	if g.Rule != fault.Divisor || g.Given == 0 {
		return 0
	}
	return s.refuteAny(slices.Clone(s.assumed)...)
}

// isSpent reports whether the effort in hand is over.
func (s *search) isSpent() bool { return s.fuel <= 0 || s.wasted > s.tolerance }

// isNew reports whether an attempt has not been made for this goal, and notes that it now has.
func (s *search) isNew(a attempt) bool {
	if s.tried[a] == s.serial {
		return false
	}
	s.tried[a] = s.serial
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
	return cmp.Or(s.recalled(goal), s.absurdity(s.context))
}

// mustExplain reports whether the claim in hand is one whose reasons are wanted, so that no shortcut will do.
func (s *search) mustExplain() bool { return s.explains && s.nesting == 0 }

// recalled returns a fact that has shown a goal before, or 0.
func (s *search) recalled(goal form) fact {
	if f := s.proved[goal.Hash()]; f != 0 && !s.mustExplain() && s.Shows(f, logic.Claim{Form: goal}, s.at, s.given) {
		return f
	}
	return 0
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
	if !s.mustExplain() {
		f = s.chain(goal, s.context)
	}
	if f == 0 {
		f = s.byPosition(goal)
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

// byPosition derives a goal that adds to a pointer's position only what cannot be negative, from that position alone. Otherwise it returns 0.
func (s *search) byPosition(goal form) fact {
	for i := 0; i < goal.Len() && goal.Len() > 1; i++ {
		t := goal.At(i)
		if _, _, part := s.problem.Origin(t.Var); part == check.Position && t.Coef > 0 && s.Least(s.Replace(goal, t, form{})).NonNegative() {
			return s.sum(goal, logic.Part{Fact: s.atLeast(s.Term(t.Var, 1)), Weight: t.Coef})
		}
	}
	return 0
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

// pursue searches for a goal: by elimination, on each path to a block, by induction, and at last by showing that the point is never reached.
func (s *search) pursue(goal form) fact {
	key := attempting(goal, atPoint+uint64(s.conditions)<<4, s.context) // It may yet be proved with fewer moves barred.
	if s.local {
		key.hash += locally
	}
	if s.nesting > 0 && s.tried[key] == s.serial {
		return 0
	}
	if s.level == 0 && s.nesting > 0 && s.relatesViews(goal) { // It is likely to be a wrong guess, as no test says so.
		return 0
	}
	if s.active == len(s.eliminators) {
		s.eliminators = append(s.eliminators, &eliminator{search: s})
		s.solvers = append(s.solvers, &solver{advisor: s})
	}
	if f := s.asItIsRead(goal); f != 0 {
		return f
	}
	e := s.eliminators[s.active]
	s.active, s.nesting = s.active+1, s.nesting+1
	local, fuel, wasted := s.local, s.fuel, s.wasted
	held := 0
	if s.solves { // Beside the solver it only tries a few moves.
		s.local, held = true, max(s.fuel-besideSolver, 0)
	}
	s.fuel -= held
	f := e.run(goal)
	s.local, s.fuel = local, s.fuel+held
	if f == 0 {
		s.tried[key] = s.serial
		if s.solves && (!s.local || s.surveys && s.conditions == 0) {
			f = s.solve(goal)
		} else {
			f = s.overcome(goal, e)
		}
		if f != 0 {
			delete(s.tried, key)
		} else {
			s.wasted = wasted + fuel - s.fuel
		}
	}
	s.active, s.nesting = s.active-1, s.nesting-1
	return f
}

// maxNearest is how many of the nearest axioms are searched for a contradiction.
const maxNearest = 8

// overcome tries the dearer ways to a goal that elimination has not shown.
func (s *search) overcome(goal form, e *eliminator) (f fact) {
	if s.conditions < 2 || s.thorough && s.conditions < 3 {
		f = e.splitLeftovers()
	}
	if f == 0 {
		f = e.boundLeftovers()
	}
	if f != 0 || s.local || s.conditions > 0 && !s.thorough || s.conditions > 1 {
		return f
	}
	f = e.guessLeftovers()
	if f == 0 && s.conditions == 0 {
		f = e.guessLengths()
	}
	if f == 0 {
		f = s.onEveryPath(goal, s.Home(s.top(s.flat(goal))), 1)
	}
	if f == 0 && s.thorough {
		f = e.carryLeftovers()
	}
	if f == 0 && s.thorough && s.conditions == 0 {
		f = s.onEveryPath(goal, 0, maxMerges)
	}
	if f == 0 && s.conditions == 0 && (s.thorough || s.isHopeless(goal)) {
		most := maxNearest
		if s.thorough && s.isHopeless(goal) {
			most *= thoroughly
		}
		f = s.refuteAny(s.findAmongAxioms(slices.Clone(s.assumed), 0, anyAxiom, s.at, most)...)
	}
	return f
}

func (s *search) isOpen(n need) bool {
	if s.local {
		return false
	}
	switch s.Kind(n.v) {
	case logic.Joined:
		return s.invariants.isOpen(n)
	case logic.Product:
		return (s.conditions == 0 || s.thorough) && s.tried[s.needing(n)] != s.serial
	}
	return false
}

func (s *search) needing(n need) attempt {
	return attempt{uint64(n.v)<<8 + uint64(n.side)<<4 + byFactors, s.at}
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
		s.boundByRanges(info.Def, info.Else, n.side)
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
	if f == 0 && s.given[len(s.given)-1] == 0 { // It is not zero if that is absurd.
		l := s.Condition(claim)
		absurd := s.inCase(-l, func(meaning [2]fact) fact { return s.refuteAny(meaning[:]...) })
		holds := s.Assume(l)[0]
		if !s.Claim(holds).NonZero {
			holds = s.NonZero(x, holds, 0)
		}
		f = s.Cases(claim, l, holds, absurd)
	}
	if v := s.top(s.flat(x)); f == 0 && s.Kind(v) == logic.Joined {
		f = s.conjecture(claim, s.Info(v).Join)
	}
	if f != 0 {
		delete(s.tried, key)
	}
	return f
}
