package specialize

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/budget"
)

// Dimension is one of the eight things that a budget limits. It is also an
// error, which errors.Is matches with a *BudgetError for that dimension.
type Dimension = budget.Dimension

// The dimensions.
const (
	WorkUnits     = budget.WorkUnits     // instructions evaluated, and values copied or merged
	PartialNodes  = budget.PartialNodes  // partial values that keys, signatures and merges keep
	Variants      = budget.Variants      // versions of blocks and functions
	ControlSplits = budget.ControlSplits // branches that stay dynamic
	DynamicParams = budget.DynamicParams // parameters of residual functions and blocks
	HelperUnfolds = budget.HelperUnfolds // calls unfolded
	ResidualNodes = budget.ResidualNodes // instructions drafted, or those written with their transfers if they are more
	ResidualBytes = budget.ResidualBytes // constant data, and four bytes for each word of code
)

// Budget is an array with a limit, or a usage, for each Dimension. Usage is the same on every run.
type Budget = budget.Budget

// MaxBudget returns the hard caps.
func MaxBudget() budget.Budget { return budget.MaxBudget() }

// DefaultBudget returns the limits of a request without a budget.
func DefaultBudget() budget.Budget {
	b := budget.MaxBudget()
	b[budget.Variants] /= 2
	return b
}

// ErrBadBudget is the cause of refusing a budget with a limit of zero or above its cap.
var ErrBadBudget = budget.ErrBadBudget

// BudgetError reports that specializing needs more than a budget allows.
type BudgetError struct {
	Dimension budget.Dimension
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
