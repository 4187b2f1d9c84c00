package facts

import mir "github.com/residua/residua/machineir"

// A Relation says that Cond holds of X and Y.
type Relation struct {
	Cond mir.Cond
	X, Y mir.Value
}

// Relate returns the relation that cond holds of x and y.
func Relate(cond mir.Cond, x, y mir.Value) Relation { return Relation{cond, x, y} }

// OnEdge returns the relation that holds along an edge of a branch.
func OnEdge(end *mir.End, index int32) Relation {
	return Relation{end.Cond ^ mir.Cond(index), end.Args[0], end.Args[1]}
}

// Not returns the negation.
func (r Relation) Not() Relation { return Relation{r.Cond.Not(), r.X, r.Y} }

// Swap returns the same relation with its operands exchanged.
func (r Relation) Swap() Relation { return Relation{r.Cond.Swap(), r.Y, r.X} }

// Upward returns the relation with the lesser operand first, if it orders integers.
func (r Relation) Upward() Relation {
	switch r.Cond {
	case mir.Gt, mir.Ge, mir.UGt, mir.UGe:
		return r.Swap()
	}
	return r
}

// An Answer says whether a relation holds.
type Answer int8

// The answers.
const (
	Unknown Answer = 0
	Holds   Answer = 1
	Fails   Answer = -1
)

// Edge returns which edge of a branch on the relation is taken.
func (a Answer) Edge() int { return int(1-a) / 2 }
