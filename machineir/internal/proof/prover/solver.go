package prover

// The solver decides a goal at one point, without induction. It moves a model until the goal is reached or the facts
// conflict. If neither happens, it finds something that the model gets wrong and no inequality says, and splits into two cases
// that both exclude it. For t the reading of i+1 and a model with t = i-7, those are t <= i+1-2^64 and t >= i+1.
// The first conflicts with i < n, so the second is a fact, which later goals find in the index.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
	"github.com/residua/residua/machineir/internal/proof/prover/simplex"
)

// The limits of one attempt at a goal.
const (
	maxSteps      = 1500
	maxSplitDepth = 24
	maxIdleSplits = 12
	maxCuts       = 6
	maxWrapSplits = 5  // of one unknown, on one path
	maxLookAhead  = 12 // steps in search of a conflict, in a case that has reached the goal
)

// A split is two cases. The one in which the literal holds goes first, as the more likely to be impossible.
type split struct {
	literal logic.Literal
	wraps   linear.Var // the reading whose wrapping it is about
	width   uint
	nonZero fact  // the inequation whose sign it is about
	lemma   lemma // whose premise it is about
	chooses bool  // whether it is the test of a Choice
}

// A decision is a literal that is assumed, or whose opposite has led to a contradiction.
type decision struct {
	literal logic.Literal
	refuted fact
}

// A guess is a form that may be at least zero at a join.
type guess struct {
	form form
	join logic.JoinID
}

// A setback says why the solver has not derived a goal.
type setback struct {
	guesses  []guess // what would help if it held at a join
	subgoals []form  // what would rule out the case that failed
}

// An advisor learns what the solver cannot.
type advisor interface {
	// isOpen reports whether more may be learnt of a variable.
	isOpen(need) bool
	meet(need)
}

type solver struct {
	model
	advisor  advisor
	thorough bool // whether to follow leads that seldom help
	curious  bool // whether to learn of every parameter before giving up

	steps, limit int
	cuts         int
	idle         int // the splits so far that had no bearing on the goal
	widened      bool
	cases        []split // those in hand, each with the literal that holds
	decided      []decision
	saved        []*simplex.Tableau
	setback      setback
	reasons      []fact // the facts that were last added up to the goal
	explains     bool
}

// solve derives goal >= 0 in so many steps. If it returns 0, the setback says why.
func (s *solver) solve(goal form, c context, assumed []fact, limit int) fact {
	s.start(goal, c)
	s.reasons, s.decided, s.idle = s.reasons[:0], s.decided[:0], 0
	s.steps, s.limit, s.cuts, s.widened, s.cases, s.setback = 0, min(limit, maxSteps), 0, false, s.cases[:0], setback{}
	for i := 0; i < len(c.given) && c.given[i] != 0; i++ {
		s.cases, s.decided = append(s.cases, split{literal: c.given[i]}), append(s.decided, decision{literal: c.given[i]})
	}
	for _, f := range assumed {
		s.insist(f)
	}
	s.update()
	return s.run(false)
}

// run derives the goal or a contradiction, given the cases in hand. If doubted is set, a contradiction is expected.
func (s *solver) run(doubted bool) fact {
	for {
		f, over := s.settle(doubted)
		if over {
			return f
		}
		ranks := s.rank()
		d := s.worstDefect(ranks)
		urgency := d.urgency
		n, needed := s.neediest(ranks)
		if len(s.cases) == maxSplitDepth {
			urgency = none
		}
		switch {
		case max(urgency, needed) < culpable && s.expand():
		case (needed > urgency || needed >= supporting && d.kin.cost > 0) && (needed > remote || s.thorough),
			needed == remote && urgency <= remote && s.curious:
			s.consult(n)
		case urgency <= related && s.takeHeavy(ranks.support, urgency == related):
		case urgency <= remote && (s.addCut() || s.widen()):
		case urgency == none || urgency == remote && !s.thorough || urgency == related && !s.thorough && s.idle > maxIdleSplits:
			s.advise()
			return 0
		default:
			if urgency == related {
				s.idle++
			}
			if f, over := s.divide(s.splitOn(d)); over {
				return f
			}
		}
	}
}

// divide goes into the cases of a split. If one is impossible, it leaves the other to the caller, and the attempt is not over.
func (s *solver) divide(sp split) (f fact, over bool) {
	if sp.literal == 0 {
		return 0, !s.conclude(sp.lemma)
	}
	if d := s.decision(sp.literal); d.literal != 0 {
		sp.literal = d.literal
		s.addCase(sp, d.refuted)
		return 0, false
	}
	first := s.inCase(sp, true)
	if !s.needs(first, sp.literal) {
		return first, true
	}
	if !s.isAbsurd(first) {
		return s.otherCase(sp.opposite(), first), true
	}
	s.decided = append(s.decided, decision{-sp.literal, first})
	s.addCase(sp.opposite(), first)
	return 0, false
}

func (sp split) opposite() split {
	sp.literal = -sp.literal
	return sp
}

// settle enforces constraints until none is violated. It reports whether the attempt is over, and then returns what it has derived.
func (s *solver) settle(doubted bool) (f fact, over bool) {
	for ahead := 0; s.steps < s.limit && ahead < maxLookAhead; {
		if f != 0 {
			ahead++
		} else if s.reached() {
			f = s.bound()
			s.noteReasons()
			if !doubted || !s.needs(f, s.cases[len(s.cases)-1].literal) {
				return f, true
			}
		}
		s.steps++
		c := s.violated()
		if c == simplex.Loose {
			return f, f != 0
		}
		switch s.enforce(c) {
		case simplex.Infeasible:
			if absurd := s.conflict(c); absurd != 0 {
				return absurd, true
			}
			return f, true
		case simplex.TooLarge:
			if c < 0 {
				return f, true
			}
			s.rows[c].dropped = true
		}
	}
	return f, true
}

func (s *solver) noteReasons() {
	for i := 0; i < len(s.parts) && s.explains; i++ {
		s.reasons = append(s.reasons, s.parts[i].Fact)
	}
}

func (s *solver) needs(f fact, l logic.Literal) bool {
	_, given := s.Where(f)
	return f != 0 && slices.Contains(given[:], l)
}

// decision returns which of a literal and its opposite is known to hold, if either is.
func (s *solver) decision(l logic.Literal) decision {
	for _, d := range s.decided {
		if d.literal == l || d.literal == -l {
			return d
		}
	}
	return decision{}
}

// inCase derives the goal or a contradiction in one case, and then takes the case back.
func (s *solver) inCase(sp split, doubted bool) fact {
	depth, rows, decided := len(s.cases), len(s.rows), len(s.decided)
	for len(s.saved) <= depth {
		s.saved = append(s.saved, new(simplex.Tableau))
	}
	s.saved[depth].Set(&s.tableau)
	s.cases, s.decided = append(s.cases, sp), append(s.decided, decision{literal: sp.literal})
	s.addCase(sp, 0)
	f := s.run(doubted)
	s.cases, s.decided = s.cases[:depth], s.decided[:decided]
	for i := rows; i < len(s.rows); i++ {
		s.rows[i].dropped = s.rows[i].dropped || s.needs(s.rows[i].fact, sp.literal)
	}
	if s.needs(f, sp.literal) {
		s.tableau.Set(s.saved[depth])
		s.update()
	}
	return f
}

// otherCase derives the goal, which holds in the case opposite to a split's.
func (s *solver) otherCase(sp split, first fact) fact {
	second := s.inCase(sp, false)
	if !s.needs(second, sp.literal) {
		return second
	}
	if s.isAbsurd(second) {
		s.addCase(sp.opposite(), second)
	}
	return s.Cases(logic.Claim{Form: s.goal}, sp.literal, second, first)
}

// addCase looks at what a split's literal says. If there is a contradiction from its opposite, those facts do not need it.
func (s *solver) addCase(sp split, opposite fact) {
	add := func(f fact) {
		if f != 0 && opposite != 0 {
			f = s.Cases(s.Claim(f), sp.literal, f, opposite)
			if _, given := s.Where(f); s.given.Implies(given) {
				s.derive(f)
			}
		}
		if s.addRow(f) {
			s.rows[len(s.rows)-1].heavy = false
		}
	}
	for _, f := range s.Assume(sp.literal) {
		switch {
		case f == 0:
		case sp.width != 0:
			add(s.Round(f, sp.width))
		case sp.nonZero != 0 && sp.literal > 0:
			add(s.Strict(f, sp.nonZero))
		default:
			add(f)
		}
	}
	for i := 0; i < len(s.unknowns) && sp.chooses; i++ {
		if test := s.TestOf(s.unknowns[i].v); test == sp.literal || test == -sp.literal {
			for _, f := range s.Arm(s.unknowns[i].v, sp.literal) {
				add(f)
			}
		}
	}
}

// neediest returns the pushed variable of which it is most urgent to learn more. Of equals, it is the one that got its value last.
func (s *solver) neediest(ranks ranks) (best need, most urgency) {
	for _, p := range s.pushes {
		u := &s.unknowns[p.unknown]
		n, urgency := need{u.v, p.side}, ranks.of(u.column, p.side)
		if urgency < supporting || s.Kind(u.v) == logic.Product {
			urgency = remote
		}
		if (urgency > most || urgency == most && s.Home(n.v) > s.Home(best.v)) && s.advisor.isOpen(n) {
			best, most = n, urgency
		}
	}
	return best, most
}

func (s *solver) consult(n need) {
	s.advisor.meet(n)
	s.refresh()
}

// addCut excludes a model that has a fraction, if it can.
func (s *solver) addCut() bool {
	for i := len(s.unknowns) - 1; i >= 0 && s.tableau.Denominator() > 1 && s.cuts < maxCuts; i-- {
		if s.unknowns[i].column != 0 && s.addRow(s.cut(&s.unknowns[i])) {
			s.cuts++
			return true
		}
	}
	return false
}

// maxWidened is how many times as many axioms as usual are looked through for those about an instruction.
const maxWidened = 4

// widen looks at the facts that tell of the model's variables only through an instruction, as n >= 8 tells of i and len
// for n = select(i < len, m, 0). It reports whether there are any.
func (s *solver) widen() (changed bool) {
	nearest := s.findAmongAxioms(nil, 0, anyAxiom, s.at, maxAxioms*maxWidened*s.reach)
	for _, f := range nearest {
		budget := maxSources
		if s.isComposite(s.flat(s.Claim(f).Form)) && s.derivesFromModel(s.Claim(f).Form, &budget) {
			changed = s.insist(f) || changed
		}
	}
	if !changed && !s.widened && (s.thorough || s.isHopeless(s.goal)) {
		s.widened = true
		for _, f := range nearest[:min(len(nearest), maxNearest)] {
			changed = s.insist(f) || changed
		}
	}
	s.update()
	return changed
}

// isComposite reports whether a form has a variable that is computed from others, though not linearly.
func (x *index) isComposite(f form) bool {
	for i := range f.Len() {
		if x.isComputed(f.At(i).Var) {
			return true
		}
	}
	return false
}

// maxSources bounds the search for what a variable is computed from.
const maxSources = 64

// derivesFromModel reports whether a form is computed from an unknown that has moved.
func (s *solver) derivesFromModel(f form, budget *int) bool {
	for i := 0; i < f.Len() && *budget > 0; i++ {
		v := f.At(i).Var
		*budget--
		if n := slices.Index(s.vars, v); n >= 0 && s.unknowns[n].column != 0 {
			return true
		}
		var sources []form
		switch s.Kind(v) {
		case logic.Reading:
			sources = []form{s.Definition(v)}
		case logic.Choice:
			info := s.Info(v)
			sources = []form{s.Meant(info.Test).Form, info.Def, info.Else}
		case logic.Free:
			for _, l := range s.problem.Lemmas(v) {
				sources = append(sources, s.Add(l.Then, -l.Then.Coef(v), s.Term(v, 1)))
			}
		}
		for _, source := range sources {
			if s.derivesFromModel(source, budget) {
				return true
			}
		}
	}
	return false
}
