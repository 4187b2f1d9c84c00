// Package budget counts what the specializer spends, and ends a run that goes past
// a limit or whose context is done.
package budget

import (
	"errors"
	"fmt"
)

// Dimension is one of the things that a budget limits, and the error of exhausting it.
type Dimension uint8

// The dimensions, which package specialize describes.
const (
	WorkUnits Dimension = iota
	PartialNodes
	Variants
	ControlSplits
	DynamicParams
	HelperUnfolds
	ResidualNodes
	ResidualBytes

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

// Budget holds a limit, or a usage, for each Dimension.
type Budget [numDimensions]int64

// MaxBudget returns the hard caps.
func MaxBudget() Budget {
	const m = 1_000_000
	return Budget{100 * m, m, m, m, m, m, m, 1 << 30}
}

// ErrBadBudget is the cause of the errors of [Budget.Check].
var ErrBadBudget = errors.New("limit out of range")

// Check reports a limit of zero or above its cap.
func (b Budget) Check() error {
	for d, most := range MaxBudget() {
		if b[d] < 1 || b[d] > most {
			return fmt.Errorf("%w: the budget of %s is %d, not from 1 to %d", ErrBadBudget, Dimension(d).String(), b[d], most)
		}
	}
	return nil
}
