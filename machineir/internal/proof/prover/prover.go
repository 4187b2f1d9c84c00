// Package prover is the untrusted half of the proof that final Machine IR is memory safe. It answers the
// checker's questions and searches for derivations of its goals. A fault here can only make a proof fail.
//
// The search works on flat forms, in which each reading is replaced by its definition, as if nothing wrapped
// (search.go). Once it has found facts that add up, it shows that nothing does (wrap.go). What is true at the
// start of a block it guesses when it is first needed, and proves by induction (invariants.go).
package prover

import (
	"cmp"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

type (
	form = linear.Form
	fact = logic.Fact
)

// The work of a proof, counted in steps of the search, is bounded by a multiple of the program's size.
const (
	baseFuel    = 400_000
	fuelPerUnit = 400
)

// A goal, and a guess at an invariant, each have a budget of steps. What goes into a guess that proves true is given back.
const (
	goalBudget  = 30_000
	guessBudget = 2000
	inputBudget = 40
)

func (p *Prover) spent() bool { return p.fuel <= 0 || p.budget <= 0 }

// A Prover proves one program at a time, and keeps its buffers between them.
type Prover struct {
	// Proved, if not nil, is told of each goal with the facts that were added up for it.
	Proved func(p check.Problem, g *check.Goal, reasons []fact)

	problem check.Problem
	*logic.Rules
	index
	guesses

	at       logic.Point
	given    logic.Given
	fuel     int
	budget   int
	memo     map[uint64]fact
	failed   map[attempt]int32 // the number of the goal during which an attempt failed, or is under way
	goal     int32
	path     []step
	used     []linear.Var
	deadEnds []form // what searches have been left with in vain
	options  []option
	open     []fact // the hypotheses that are pending
	reasons  []fact
	depth    int

	boundDepth, wrapDepth int
	merging               int // how many of the searches under way are for a goal on every path to a block
}

// An attempt is a claim at a point.
type attempt struct {
	hash  uint64
	at    logic.Point
	given logic.Given
}

// Start implements check.Prover.
func (p *Prover) Start(problem check.Problem) {
	p.problem, p.Rules = problem, problem.Rules()
	p.fuel = baseFuel + fuelPerUnit*problem.Program().Size()
	if p.memo == nil {
		p.memo, p.failed = map[uint64]fact{}, map[attempt]int32{}
	}
	clear(p.memo)
	clear(p.failed)
	p.path, p.used, p.options, p.open, p.depth, p.goal = p.path[:0], p.used[:0], p.options[:0], p.open[:0], 0, 1
	p.index.reset()
	p.guesses.start(problem.Program())
}

// Release drops every reference to the last program.
func (p *Prover) Release() {
	p.index.reset()
	p.problem, p.Rules, p.guesses, p.Proved = check.Problem{}, nil, guesses{}, nil
}

// Prove implements check.Prover.
func (p *Prover) Prove(g *check.Goal) (e check.Evidence) {
	p.indexAxioms()
	p.goal++
	p.budget = goalBudget
	p.at, p.given, p.reasons = g.At, logic.Given{}, p.reasons[:0]
	if g.Given != 0 {
		if g.Rule == fault.Divisor {
			e.Facts[0] = p.neverZero(g.Given)
		}
		if e.Facts[0] != 0 {
			return e
		}
		p.assume(g.Given)
	}
	if g.Within {
		e = p.within(g)
	} else {
		e.Facts[0] = p.show(g.Claim)
	}
	if p.Proved != nil {
		p.Proved(p.problem, g, p.reasons)
	}
	return e
}

// within finds a number that is congruent to a position, and lies within its limits.
func (p *Prover) within(g *check.Goal) (e check.Evidence) {
	e.Position = p.withDefinitions(g.Form)
	upper := func() fact {
		if g.Alternative != nil {
			if f := p.prove(p.Sub(g.Alternative.Form, e.Position)); f != 0 {
				return f
			}
		}
		return p.prove(p.Sub(g.Limit, e.Position))
	}
	position, tries := e.Position, 0
	if f := p.known(position); f == 0 { // It may be a sum whose parts wrap. The facts that bound it from below name the whole.
		p.search(position, func(f fact) bool {
			e.Position, e.Facts[0] = p.Claim(f).Form, f
			p.memo[e.Position.Hash()] = f
			p.depth--
			e.Facts[1] = upper()
			p.depth++
			tries++
			return e.Facts[1] != 0 || tries == maxPositions
		})
	}
	if e.Facts[1] == 0 {
		e.Position, p.budget = position, goalBudget
		e.Facts[0] = p.prove(position)
		if e.Facts[0] != 0 {
			e.Facts[1] = upper()
		}
	}
	return e
}

// maxPositions is how many congruent numbers are tried for a position.
const maxPositions = 3

// known derives goal >= 0 if that takes no search.
func (p *Prover) known(goal form) fact {
	if p.Least(goal).NonNegative() {
		return p.Sum(goal, 1)
	}
	if f := p.memo[goal.Hash()]; f != 0 && (p.Proved == nil || p.depth > 0) && p.Shows(f, logic.Claim{Form: goal}, p.at, p.given) {
		return f
	}
	return p.absurdity()
}

// withDefinitions replaces each pointer's position that a counter determines.
func (p *Prover) withDefinitions(position form) form {
	for i := position.Len() - 1; i >= 0; i-- {
		t := position.At(i)
		if _, _, part := p.problem.Origin(t.Var); part != check.Position || p.Kind(t.Var) != logic.Joined {
			continue
		}
		p.explore(t.Var, t.Coef)
		if info := p.Info(t.Var); info.Width != 0 {
			return p.withDefinitions(p.Add(position, t.Coef, p.Sub(info.Def, p.Term(t.Var, 1))))
		}
	}
	return position
}

// show derives a claim of either kind, or returns 0.
func (p *Prover) show(c logic.Claim) fact {
	if !c.NonZero {
		return p.prove(c.Form)
	}
	return p.nonZero(c.Form)
}

// attempting returns the key under which a failure to derive a claim here is noted.
func (p *Prover) attempting(f form, salt uint64) attempt {
	return attempt{f.Hash() + uint64(f.Constant().Low())*0x9e3779b97f4a7c15 + uint64(f.Constant().Shift(64).Low())<<8 + salt, p.at, p.given}
}

// prove derives goal >= 0 at the point in hand, or returns 0.
func (p *Prover) prove(goal form) fact {
	if !goal.Valid() {
		return 0
	}
	if f := p.known(goal); f != 0 {
		switch claim := p.Claim(f).Form; {
		case claim.Equal(goal):
			return f
		case claim.Len() == 0 && !claim.Constant().NonNegative():
			return p.Sum(goal, 0, logic.Part{Fact: f, Weight: 1})
		}
		return p.Sum(goal, 1, logic.Part{Fact: f, Weight: 1})
	}
	key := p.attempting(goal, 0)
	if p.depth > 0 {
		if p.failed[key] == p.goal {
			return 0
		}
		p.failed[key] = p.goal
	}
	f := p.searchAligned(goal)
	if f == 0 && p.depth == p.merging && p.merging < maxMerges {
		f = p.onEveryPath(goal)
	}
	if f != 0 {
		p.memo[goal.Hash()] = f
		if p.depth > 0 {
			delete(p.failed, key)
		}
	}
	return f
}

// searchAligned searches for a goal, or for a weaker one from which it follows as it is a multiple of a power of two.
func (p *Prover) searchAligned(goal form) fact {
	flat := p.flat(goal)
	n := min(p.Zeros(flat), 30)
	if flat.Len() == 0 || n == 0 || !p.hasAligned(flat) {
		return p.search(goal, nil)
	}
	slack := ^flat.Constant().Low() & (1<<n - 1)
	return p.Sum(goal, 1, logic.Part{Fact: p.Round(p.search(goal.Plus(slack), nil), n), Weight: 1})
}

func (p *Prover) hasAligned(f form) bool {
	for i := range f.Len() {
		if p.Zeros(p.Term(f.At(i).Var, 1)) == 0 {
			return false
		}
	}
	return true
}

// nonZero derives x != 0, or returns 0.
func (p *Prover) nonZero(x form) fact {
	key, claim, flat := p.attempting(x, 1), logic.Claim{Form: x, NonZero: true}, p.flat(x)
	if !x.Valid() || p.failed[key] == p.goal {
		return 0
	}
	p.failed[key] = p.goal
	f := p.nonZeroFromFacts(x, flat)
	if absurd := p.absurdity(); absurd != 0 {
		f = absurd
	}
	if f == 0 {
		f = cmp.Or(p.NonZero(x, p.known(x.Plus(-1)), 0), p.NonZero(x, p.known(p.Scale(x, -1).Plus(-1)), 0))
	}
	top := p.top(x, 0)
	if f == 0 && p.Kind(top) == logic.Choice {
		f, top = p.split(claim, top), 0
	}
	for _, sign := range [...]int64{1, -1} {
		if f == 0 {
			f = p.NonZero(x, p.prove(p.Scale(x, sign).Plus(-1)), 0)
		}
	}
	if f == 0 && top != 0 {
		f = p.split(claim, top)
	}
	if f != 0 {
		delete(p.failed, key)
	}
	return f
}

func (p *Prover) nonZeroFromFacts(x, flat form) (found fact) {
	for i := 0; i < flat.Len() && found == 0; i++ {
		p.each(flat.At(i).Var, unequal, func(e *entry) bool {
			if p.Claim(e.fact).Form.Equal(x) {
				found = e.fact
			}
			for _, width := range [...]uint{64, 32} {
				if found == 0 {
					found = p.NonZero(x, e.fact, width)
				}
			}
			return found == 0
		})
	}
	return found
}

// Entry implements check.Prover.
func (p *Prover) Entry(b mir.BlockID) int { return p.entryAt(b) }
