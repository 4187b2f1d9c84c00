package prover

import (
	"cmp"

	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A claimAt is a claim about a join.
type claimAt struct {
	logic.Claim
	join logic.JoinID
}

// isKnownAt reports whether a form has been shown to be at least zero at a join.
func (s *search) isKnownAt(j logic.JoinID, f form) bool {
	span, _ := s.JoinSpan(j)
	if s.Least(f).NonNegative() {
		if f.Len() > 1 { // It still leads the solver from one variable to the other.
			s.derive(s.Sum(f, 1))
		}
		return true
	}
	return s.Shows(s.proved[f.Hash()], logic.Claim{Form: f}, span.From, logic.Given{})
}

// holds derives that some forms are at least zero at a join, each with the help of all.
func (s *search) holds(j logic.JoinID, forms ...form) bool {
	var buffer [8]claimAt
	claims := buffer[:0]
	for _, f := range forms {
		if !f.Valid() {
			return false
		}
		if !s.isKnownAt(j, f) {
			claims = append(claims, claimAt{logic.Claim{Form: f}, j})
		}
	}
	return len(claims) == 0 || s.induct(false, claims...) != 0
}

// An excursion is the search for the inputs of some claims, which has a budget of its own.
type excursion struct {
	context
	budget, allowed int
	held            int // the fuel that it may not use
	detour
}

func (s *search) leave(inputs int) excursion {
	e := excursion{context: s.context, budget: s.budget, allowed: s.effort.guess + inputBudget*inputs, detour: s.detour}
	e.held = max(s.fuel-nestedBudgets*e.allowed-plainFuelPerUnit*s.size, 0)
	s.budget, s.detour, s.fuel = e.allowed, detour{}, s.fuel-e.held
	s.nesting++
	return e
}

// comeBack ends an excursion. What went into one that was fruitful is given back.
func (s *search) comeBack(e excursion, fruitful bool) {
	s.context, s.nesting, s.detour = e.context, s.nesting-1, e.detour
	spent := e.allowed - s.budget
	s.budget, s.fuel = e.budget, s.fuel+e.held
	if !fruitful {
		s.budget, s.patience = e.budget-min(spent, e.budget/3), s.patience-spent
	}
}

func (s *search) mayInduct() bool {
	return s.nesting < maxNesting && !s.isSpent() && s.budget > 0 && s.patience > 0
}

func (s *search) suppose(c claimAt, guessed bool) fact {
	h := s.Suppose(c.Claim, c.join)
	if h != 0 {
		s.pending = append(s.pending, hypothesis{h, c.join, guessed})
		s.derive(h)
		if !c.NonZero {
			s.proved[c.Form.Hash()] = h
		}
	}
	return h
}

// settle establishes the latest hypothesis or, if there are no proofs, abandons it.
func (s *search) settle(proofs []fact) bool {
	s.pending = s.pending[:len(s.pending)-1]
	if proofs == nil {
		s.Abandon()
		return false
	}
	return s.Establish(proofs)
}

func (s *search) showInput(c claimAt, i int) fact {
	s.context = context{}
	s.at, _ = s.Input(c.join, i)
	s.fuel--
	before := logic.Claim{Form: s.Before(c.Form, c.join, i), NonZero: c.NonZero}
	if v := s.top(before.Form); s.Kind(v) == logic.Joined && !c.NonZero && s.Home(v) == s.at { // It is about the results of a function.
		if span, remote := s.JoinSpan(s.Info(v).Join); remote && span.To == s.at+1 {
			s.holds(s.Info(v).Join, before.Form)
			return s.known(before.Form)
		}
	}
	return s.show(before)
}

// induct derives several claims from the same at each input, each with the help of all. It returns the first, or 0 if one fails.
func (s *search) induct(guessed bool, claims ...claimAt) (first fact) {
	depth, ok, inputs := len(s.pending), s.mayInduct(), 0
	for i := 0; i < len(claims) && ok; i++ {
		h := s.suppose(claims[i], guessed)
		ok, first, inputs = h != 0, cmp.Or(first, h), inputs+s.Inputs(claims[i].join)
	}
	e := s.leave(inputs)
	for len(s.pending) > depth {
		c := claims[len(s.pending)-1-depth]
		proofs := make([]fact, s.Inputs(c.join))
		for i := 0; i < len(proofs) && ok; i++ {
			proofs[i] = s.showInput(c, i)
			ok = proofs[i] != 0
		}
		if !ok {
			proofs = nil
		}
		ok = s.settle(proofs)
	}
	s.comeBack(e, ok)
	if !ok {
		return 0
	}
	return first
}

// conjecture derives a claim at a join by induction, unless that has been tried or is unlikely to end.
func (s *search) conjecture(c logic.Claim, j logic.JoinID) fact {
	pending := 0
	for _, h := range s.pending {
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
	if pending >= maxOpen {
		return 0
	}
	return s.inductOnce(true, claimAt{c, j})
}

// inductOnce is induct for a claim that has not been tried for this goal. A quick search does not repeat what has failed for any goal.
func (s *search) inductOnce(guessed bool, c claimAt) fact {
	key := attempting(c.Form, atJoin, context{at: logic.Point(c.join)})
	ever := attempt{key.hash + uint64(s.level+1)<<5, key.at}
	if earlier := s.inducted[key]; earlier != 0 && !s.Alive(earlier) { // It was lost with a guess that has been abandoned.
		delete(s.inducted, key)
		delete(s.tried, key)
	}
	if s.tried[ever] != 0 || !s.mayInduct() || !s.isNew(key) {
		return 0
	}
	f := s.induct(guessed, c)
	if f != 0 {
		s.inducted[key] = f
	} else if !s.thorough {
		s.tried[ever] = s.serial
	}
	return f
}
