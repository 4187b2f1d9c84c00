package prover

import mir "github.com/residua/residua/machineir"

// The work of a proof, counted in steps of the search, is bounded by a multiple of the program's size.
const (
	baseFuel         = 80_000
	fuelPerUnit      = 20
	maxSearchFuel    = 100_000 // beyond which a program gets only what plain goals take
	plainFuelPerUnit = 3
	rangeFuel        = 10_000
	lastResort       = 64
	haste            = 3
	patience         = 2
)

// fuelFor returns how much work all attempts at a program may take together.
func (p *Prover) fuelFor(program *mir.Program) int {
	fuel := baseFuel + min(fuelPerUnit*program.Size(), maxSearchFuel) + plainFuelPerUnit*program.Size()
	switch {
	case program.AsLowered: // There is nothing left to fall back to.
		return fuel * lastResort
	case p.Hurried:
		return fuel / haste
	case p.Patient:
		return fuel * patience
	}
	return fuel
}

// An effort says how hard the search tries. A goal, and a guess at an invariant, each have a budget of steps.
// What goes into a guess that proves true is given back.
type effort struct {
	goal, guess  int
	tries, waste int  // how many goals that are left over to guess, and how many steps may go into guesses that fail
	steps        int  // of one run of the eliminator
	tolerance    int  // how many steps in all may go into claims that fail, before the next effort has its turn
	surveys      bool // whether to survey the counters first
	solves       bool // whether to use the solver
	thorough     bool // whether to follow leads that seldom help
}

// efforts are those with which a goal is tried in turn.
// With the first, nearly every goal of real programs is proved. The rest are mostly proved by the solver, and a few need each later one.
var efforts = [...]effort{
	{goal: 400, guess: 400, tries: 3, waste: 1600, tolerance: 100, steps: 60},
	{goal: 10000, guess: 2000, waste: 8000, tolerance: 3000, steps: 12, solves: true},
	{goal: 400, guess: 400, tries: 3, waste: 1600, tolerance: 10000, steps: 100},
	{goal: 10000, guess: 2000, waste: 8000, tolerance: 20000, steps: 12, solves: true, surveys: true},
	{goal: 3000, guess: 1500, tries: 8, waste: 6000, tolerance: 30000, steps: 200, thorough: true},
	{goal: 20000, guess: 2000, waste: 8000, tolerance: 60000, steps: 12, solves: true, thorough: true},
}

// besideSolver is how many steps the eliminator may take, conditions and all, before the solver runs.
const besideSolver = 80

// inputBudget is what a guess gets for each input of its join.
const inputBudget = 40

// nestedBudgets is how many times its own budget a guess may take together with those that it leads to, beyond what a walk of the program takes.
const nestedBudgets = 2
