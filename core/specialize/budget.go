package specialize

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core"
)

// Dimension is one of the eight things that a budget limits. It is also an
// error, which errors.Is matches with a *BudgetError for that dimension.
type Dimension uint8

// The dimensions.
const (
	WorkUnits     Dimension = iota // instructions evaluated, and values copied or merged
	PartialNodes                   // partial values that keys, signatures and merges keep
	Variants                       // versions of blocks and functions
	ControlSplits                  // branches that stay dynamic
	DynamicParams                  // parameters of residual functions and blocks
	HelperUnfolds                  // calls unfolded
	ResidualNodes                  // instructions drafted, or those written with their transfers if they are more
	ResidualBytes                  // constant data, and four bytes for each word of code

	numDimensions
)

func (d Dimension) String() string {
	if d >= numDimensions {
		return fmt.Sprintf("Dimension(%d)", uint8(d))
	}
	return [...]string{
		"work units", "partial-value nodes", "variants", "control splits",
		"dynamic parameters", "helper unfolds", "residual nodes", "residual bytes",
	}[d]
}

func (d Dimension) Error() string { return "the budget of " + d.String() + " is exhausted" }

// Budget holds a limit, or a usage, for each Dimension. Usage is the same on every run.
type Budget [numDimensions]int64

// MaxBudget returns the hard caps.
func MaxBudget() Budget {
	const m = 1_000_000
	return Budget{100 * m, m, m, m, m, m, m, 1 << 30}
}

// DefaultBudget returns the limits of a request without a budget.
func DefaultBudget() Budget {
	b := MaxBudget()
	b[Variants] /= 2
	return b
}

// ErrBadBudget is the cause of refusing a budget with a limit of zero or above its cap.
var ErrBadBudget = errors.New("limit out of range")

func (b Budget) check() error {
	for d, most := range MaxBudget() {
		if b[d] < 1 || b[d] > most {
			return fmt.Errorf("%w: the budget of %s is %d, not from 1 to %d", ErrBadBudget, Dimension(d).String(), b[d], most)
		}
	}
	return nil
}

// BudgetError reports that specializing needs more than a budget allows.
type BudgetError struct {
	Dimension Dimension
	Limit     int64
	// Variable, unless it is empty, is the key that kept changing in the loop or function at Pos.
	Variable string
	Pos      core.Position
	Versions int // how many that had by then
}

func (e *BudgetError) Error() string {
	text := fmt.Sprintf("specialize: more than %d %s", e.Limit, e.Dimension.String())
	if e.Variable != "" {
		text += fmt.Sprintf(": %s kept changing at %v, through %d versions; raise the budget, or unless it is the program counter make it no key", e.Variable, e.Pos, e.Versions)
	}
	return text
}

// Unwrap returns the dimension.
func (e *BudgetError) Unwrap() error { return e.Dimension }

// spend reserves part of a budget, before what it pays for is built.
func (s *specializer) spend(d Dimension, n int) {
	s.usage[d] += int64(n)
	if s.usage[d] > s.limits[d] {
		s.exhaust(d)
	}
	if s.untilPoll -= n; s.untilPoll < 0 {
		s.poll()
	}
}

// pollInterval is how much is spent between looks at the context: about a millisecond's worth.
const pollInterval = 1 << 12

func (s *specializer) poll() {
	s.untilPoll = pollInterval
	if ctx := s.request.Context; ctx != nil && ctx.Err() != nil {
		panic(failure{ctx.Err()})
	}
}

// Without a budget of its own, a request under the default policy starts with a
// ration of work, which grows as it gets through a guest program.
const (
	baseWork   = 1_500_000
	sourceWork = 200  // for each instruction of the source
	opcodeWork = 2000 // for each opcode of the guest
)

func (s *specializer) rationed() bool { return s.request.Budget == nil && s.policy == Default }

// reward raises the ration, once for each opcode.
func (s *specializer) reward(origin int32) {
	if word, bit := &s.rewarded[origin/64], uint64(1)<<(origin%64); *word&bit == 0 {
		*word |= bit
		s.limits[WorkUnits] = min(s.limits[WorkUnits]+opcodeWork, s.budget[WorkUnits])
	}
}

// most returns the least budget that all the attempts so far would have fitted.
func (s *specializer) most() (b Budget) {
	for d := range b {
		b[d] = max(s.usage[d], s.peak[d])
	}
	return b
}

func (s *specializer) exhaust(d Dimension) {
	err := &BudgetError{Dimension: d, Limit: s.limits[d]}
	var largest *group
	for _, g := range s.groups {
		if largest == nil || len(g.members) > len(largest.members) {
			largest = g
		}
	}
	if largest != nil {
		if k := largest.restless(); k != nil {
			s.directedAstray = k.named
			err.Variable, err.Pos, err.Versions = k.name, s.program.Positions.At(largest.where.pos), len(largest.members)
		}
	}
	panic(failure{err})
}
