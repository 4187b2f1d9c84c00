// Package simplex minimizes a linear objective by the dual simplex method, in exact arithmetic. It is not trusted.
//
// A [Tableau] is a point, at which as many constraints are tight as there are variables. It starts with each variable
// at the end of its range that makes the objective least, and takes in violated constraints one by one. The objective
// never falls, and is always a constant plus a weighted sum of the tight constraints, which proves that bound on it.
//
// To minimize cap-i-1, it starts at cap = 0 and i = 2^63-1. Taking in len-i-1 >= 0 moves len, which costs nothing.
// Taking in cap-len >= 0 then raises the objective to 0, and both constraints have the weight 1.
package simplex

import "math/bits"

// MaxVars is the most variables that a tableau has.
const MaxVars = 56

const maxDenominator = 1 << 44

// A Var is a variable of a tableau. They are numbered from 1.
type Var int32

// Objective stands in place of a variable for the objective.
const Objective Var = 0

// A Constraint is the caller's name for an inequality.
type Constraint int32

// Loose marks a column in which no constraint is tight, so that its variable may move either way at no cost.
const Loose Constraint = -1

// A Term is a multiple of a variable.
type Term struct {
	Var  Var
	Coef int64
}

// A Tableau gives each variable as its value plus multiples of the columns' slacks, all over one denominator.
type Tableau struct {
	n           int
	denominator int64
	tight       [MaxVars]Constraint
	values      [MaxVars + 1]Wide
	rows        []*[MaxVars]int64
	entering    [MaxVars]int64
}

// Reset leaves no variable, and a constant objective.
func (t *Tableau) Reset(objective Wide) {
	t.n, t.denominator, t.values[Objective] = 0, 1, objective
	t.grow()
}

func (t *Tableau) grow() {
	for len(t.rows) <= t.n {
		t.rows = append(t.rows, new([MaxVars]int64))
	}
}

// Set makes t a copy of another tableau.
func (t *Tableau) Set(from *Tableau) {
	t.n, t.denominator = from.n, from.denominator
	t.grow()
	copy(t.tight[:t.n], from.tight[:])
	copy(t.values[:t.n+1], from.values[:])
	for i := range t.n + 1 {
		copy(t.rows[i][:t.n], from.rows[i][:])
	}
}

// Len returns the number of variables, which is that of the columns.
func (t *Tableau) Len() int { return t.n }

// Denominator returns what all values and weights are to be divided by.
func (t *Tableau) Denominator() int64 { return t.denominator }

// Value returns the value of a variable.
func (t *Tableau) Value(v Var) Wide { return t.values[v] }

// Tight returns the constraint of a column.
func (t *Tableau) Tight(column int) Constraint { return t.tight[column] }

// Weights returns how a variable grows with the slack of each column.
func (t *Tableau) Weights(v Var) []int64 { return t.rows[v][:t.n] }

// Add adds a variable that has an integer value, and a coefficient in the objective.
// That must be 0 if it is Loose. Otherwise the constraint bounds it at that value, on the side that makes the objective least.
func (t *Tableau) Add(value Wide, coef int64, bound Constraint) Var {
	column, d := t.n, t.denominator
	t.n++
	t.grow()
	for i := range t.n {
		t.rows[i][column] = 0
	}
	clear(t.rows[t.n][:column])
	t.tight[column], t.values[t.n], t.rows[t.n][column] = bound, value.Times(d), d
	if coef < 0 {
		t.rows[t.n][column] = -d
	}
	t.rows[Objective][column] = max(coef, -coef) * d
	t.values[Objective] = t.values[Objective].Add(t.values[t.n].Times(coef))
	return Var(t.n)
}

// An Outcome is what came of taking in a constraint.
type Outcome uint8

// The outcomes.
const (
	Moved Outcome = iota
	// Infeasible says that no point meets the constraint and the tight ones. [Tableau.Conflict] says why.
	Infeasible
	// TooLarge says that the numbers would outgrow the tableau, which is as it was.
	TooLarge
)

// Conflict returns, after Infeasible, how the constraint grows with the slack of each column. None of those is positive.
func (t *Tableau) Conflict() []int64 { return t.entering[:t.n] }

// Enforce makes tight a constraint that has some terms and is violated: its value, times the denominator, is negative.
func (t *Tableau) Enforce(c Constraint, terms []Term, value Wide) Outcome {
	entering := t.entering[:t.n]
	clear(entering)
	for _, term := range terms {
		for j, x := range t.rows[term.Var][:len(entering)] {
			entering[j] += term.Coef * x
		}
	}
	column := t.leaving(entering)
	if column < 0 {
		return Infeasible
	}
	outcome := t.pivot(column, entering, value)
	if outcome == Moved {
		t.tight[column] = c
	}
	return outcome
}

// leaving returns the column that raises a constraint at the least cost, or -1.
func (t *Tableau) leaving(entering []int64) int {
	best, costs := -1, t.rows[Objective]
	for j := len(entering) - 1; j >= 0; j-- {
		if entering[j] != 0 && t.tight[j] == Loose {
			return j
		}
		if entering[j] > 0 && (best < 0 || productIsLess(costs[j], entering[best], costs[best], entering[j])) {
			best = j
		}
	}
	return best
}

// productIsLess reports whether a*b < c*d, for numbers that are not negative.
func productIsLess(a, b, c, d int64) bool {
	high, low := bits.Mul64(uint64(a), uint64(b))
	otherHigh, otherLow := bits.Mul64(uint64(c), uint64(d))
	return high < otherHigh || high == otherHigh && low < otherLow
}

func (t *Tableau) pivot(column int, entering []int64, value Wide) Outcome {
	p, d, sign := entering[column], t.denominator, int64(1)
	if p < 0 {
		p, sign = -p, -1
	}
	// Every entry is multiplied by p, but for what the column has in common with it.
	common := p
	for i := 0; i <= t.n && common > 1; i++ {
		common = GCD(t.rows[i][column], common)
	}
	scale := p / max(common, 1)
	if scale <= 0 || scale > maxDenominator/d {
		return TooLarge
	}
	for i := range t.n + 1 {
		row := t.rows[i][:len(entering)]
		factor := sign * row[column]
		if factor == 0 && scale == 1 {
			continue
		}
		if common > 1 {
			factor /= common
		}
		for j, x := range entering {
			row[j] = scale*row[j] - factor*x
		}
		row[column], t.values[i] = factor*d, t.values[i].Times(scale).Sub(value.Times(factor))
	}
	t.denominator *= scale
	t.reduce()
	return Moved
}

// reduce puts the tableau in lowest terms.
func (t *Tableau) reduce() {
	common := t.denominator
	for i := t.n; i > 0 && common > 1; i-- {
		for _, x := range t.rows[i][:t.n] {
			if x != 0 && x != common && x != -common {
				common = GCD(x, common)
			}
		}
	}
	if common <= 1 {
		return
	}
	t.denominator /= common
	for i := range t.n + 1 {
		t.values[i], _ = t.values[i].Div(common)
		for j, x := range t.rows[i][:t.n] {
			if x != 0 {
				t.rows[i][j] = x / common
			}
		}
	}
}
