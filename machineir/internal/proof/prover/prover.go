// Package prover is the untrusted half of the proof that final Machine IR is memory safe. It answers the
// checker's questions and searches for derivations of its goals. A fault here can only make a proof fail.
//
// The index lists facts by their variables. Two methods decide a goal at one point. The eliminator cancels the goal's variables one by
// one, which is quick and follows long chains, but can lose its way. The solver uses the simplex method and cases, which misses no
// sum of the facts that it has looked at, but bogs down among many. The search runs them in turn with growing efforts, and when either
// needs to know more of a parameter it guesses invariants and proves them by induction.
package prover

import (
	"errors"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

type (
	form = linear.Form
	fact = logic.Fact
)

// A Prover proves one program at a time, and keeps its buffers between them. Each of its parts answers one of the checker's questions.
type Prover struct {
	// Proved, if not nil, is told of each goal with the facts that were added up for it.
	Proved func(p check.Problem, g *check.Goal, reasons []fact)
	// Hurried says to give up early on an optimized program.
	Hurried bool
	// Patient says to work longer on one, as the next fallback would lose much speed.
	Patient bool

	entries
	offsets
	ranger
	router
	measurer
	index      index
	types      typer
	search     search
	invariants invariants
}

// Start implements check.Prover.
func (p *Prover) Start(problem check.Problem) {
	x, program := &p.index, problem.Program()
	if x.program != program {
		p.entries = entries{program: program}
		p.types.reset(x)
		p.ranger, p.search.fuel = ranger{index: x}, p.fuelFor(program)
		p.offsets = offsets{index: x, compared: make([][]comparison, len(program.Funcs))}
	}
	x.reset(problem)
	clear(p.types.chosen)
	p.search.reset(x, &p.invariants)
	p.invariants.reset(&p.search, &p.types)
	p.router, p.measurer, p.types.corrected = router{typer: &p.types}, measurer{&p.search, loops{x}}, false
}

// Release drops every reference to the last program.
func (p *Prover) Release() {
	p.entries, p.offsets, p.router, p.Proved = entries{}, offsets{}, router{}, nil
	p.types.reset(nil)
	p.index.program = nil
	p.index.guards.reset()
}

// Corrected reports whether the last attempt, which ended with an error, has shown a guess to be wrong, so that another may do better.
func (p *Prover) Corrected(err error) bool {
	if y := &p.types; errors.Is(err, fault.Proof) && y.likened && !y.unlike {
		y.unlike, y.corrected = true, true
	}
	p.search.fuel -= p.index.program.Size() // An attempt costs about so much, without any search.
	return p.types.corrected && p.search.fuel > 0
}

// Work returns how many steps the search has taken on the program.
func (p *Prover) Work() int { return p.fuelFor(p.index.program) - p.search.fuel }

// Prove implements check.Prover.
func (p *Prover) Prove(g *check.Goal) check.Evidence {
	s := &p.search
	if p.types.corrected { // The walk has shown a guess to be wrong, so this attempt is not worth a search.
		return check.Evidence{}
	}
	if !s.sorted {
		s.sortAxioms()
		p.invariants.views.exploreAppends()
	}
	s.explains, p.types.doubted = p.Proved != nil, p.types.doubted[:0]
	held := 0
	if g.Rule == fault.Range { // A range is only a help, so it may not take all the fuel.
		held = max(s.fuel-rangeFuel, 0)
	}
	s.fuel -= held
	e := s.evidence(g)
	s.fuel += held
	s.explains = false
	switch {
	case e.Facts[1] != 0 && p.Proved != nil:
		p.Proved(s.problem, g, s.reasons)
	case e.Facts[1] != 0:
	case g.Rule == fault.Range:
		fn, value, _ := s.problem.Origin(g.Parameter)
		p.ranger.refute(place{fn, value}, s.Info(g.Parameter).Range)
		p.types.corrected = true
	default:
		p.types.blame(g, func(g *check.Goal) bool { return s.evidence(g).Facts[1] != 0 })
	}
	return e
}
