package meaning

// Comparing x with y has one of four outcomes, and a relation is the set of those in which it holds.
// Its negation is the complement, and its swap exchanges less with greater. So FLt is {less}, its
// negation {equal, greater, unordered} is FNotLt, and its swap {greater} is FGt.

import ir "github.com/residua/residua/machineir"

// A relation is a set of outcomes, and how the operands are read. They are signed integers by default.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered // one is a NaN

	unsigned
	float
)

var relations = [...]relation{
	ir.Eq: equal,
	ir.Ne: less | greater,
	ir.Lt: less,
	ir.Le: less | equal,
	ir.Gt: greater,
	ir.Ge: greater | equal,

	ir.ULt: unsigned | less,
	ir.ULe: unsigned | less | equal,
	ir.UGt: unsigned | greater,
	ir.UGe: unsigned | greater | equal,

	ir.FEq:    float | equal,
	ir.FLt:    float | less,
	ir.FLe:    float | less | equal,
	ir.FGt:    float | greater,
	ir.FGe:    float | greater | equal,
	ir.FNe:    float | unordered | less | greater,
	ir.FNotLt: float | unordered | greater | equal,
	ir.FNotLe: float | unordered | greater,
	ir.FNotGt: float | unordered | less | equal,
	ir.FNotGe: float | unordered | less,
}

var swaps, negations = derive(relation.swap), derive(relation.not)

// Swap returns the relation that holds of y and x exactly when c holds of x and y.
func Swap(c ir.Cond) ir.Cond { return swaps[c] }

// Not returns the relation that holds exactly when c does not.
func Not(c ir.Cond) ir.Cond { return negations[c] }

func (r relation) swap() relation {
	if sides := r & (less | greater); sides == less || sides == greater {
		return r ^ (less | greater)
	}
	return r
}

func (r relation) not() relation {
	if r&float != 0 {
		r ^= unordered
	}
	return r ^ (less | equal | greater)
}

// derive tabulates a function on relations by their names.
func derive(f func(relation) relation) (table [len(relations)]ir.Cond) {
	names := map[relation]ir.Cond{}
	for c, r := range relations {
		names[r] = ir.Cond(c)
	}
	for c, r := range relations {
		table[c] = names[f(r)]
	}
	return table
}
