package machineir

import "github.com/residua/residua/core/op"

// Cond is a relation between two values of one type.
type Cond uint8

// The relations. Each is next to its negation.
const (
	Eq Cond = iota
	Ne
	Lt // signed
	Ge
	Gt
	Le
	ULt // unsigned
	UGe
	UGt
	ULe
	FEq // floats: FNe and the FNot relations hold for a NaN, and the others do not
	FNe
	FLt
	FNotLt
	FGt
	FNotGt
	FLe
	FNotLe
	FGe
	FNotGe

	numConds
)

var conds = [numConds]struct {
	name    string
	swapped Cond
	op      op.Op // of the relation, or for an odd one of its negation
}{
	Eq: {"eq", Eq, op.Eq}, Ne: {"ne", Ne, op.Eq},
	Lt: {"lt", Gt, op.Lt}, Ge: {"ge", Le, op.Lt},
	Gt: {"gt", Lt, op.Gt}, Le: {"le", Ge, op.Gt},
	ULt: {"ult", UGt, op.Lt}, UGe: {"uge", ULe, op.Lt},
	UGt: {"ugt", ULt, op.Gt}, ULe: {"ule", UGe, op.Gt},
	FEq: {"feq", FEq, op.Eq}, FNe: {"fne", FNe, op.Eq},
	FLt: {"flt", FGt, op.Lt}, FNotLt: {"fnlt", FNotGt, op.Lt},
	FGt: {"fgt", FLt, op.Gt}, FNotGt: {"fngt", FNotLt, op.Gt},
	FLe: {"fle", FGe, op.Le}, FNotLe: {"fnle", FNotGe, op.Le},
	FGe: {"fge", FLe, op.Ge}, FNotGe: {"fnge", FNotLe, op.Ge},
}

func (c Cond) String() string { return conds[c].name }

// Not returns the relation that holds exactly when c does not.
func (c Cond) Not() Cond { return c ^ 1 }

// Swap returns the relation that holds of y and x exactly when c holds of x and y.
func (c Cond) Swap() Cond { return conds[c].swapped }

// IsFloat reports whether c relates floats.
func (c Cond) IsFloat() bool { return c >= FEq }

// IsUnsigned reports whether c orders integers as unsigned.
func (c Cond) IsUnsigned() bool { return ULt <= c && c <= ULe }

// Signed returns the relation that orders integers as c does, but as signed.
func (c Cond) Signed() Cond {
	if c.IsUnsigned() {
		return c - ULt + Lt
	}
	return c
}

// Unsigned returns the relation that orders integers as c does, but as unsigned.
func (c Cond) Unsigned() Cond {
	if Lt <= c && c <= Le {
		return c - Lt + ULt
	}
	return c
}

// Holds evaluates the relation on two constants of one lane of type t.
func (c Cond) Holds(t Type, x, y int64) bool {
	k := t.kind(!c.IsUnsigned())
	r, _ := op.Eval(conds[c].op, k, k, k.Wrap(uint64(x)), k.Wrap(uint64(y)))
	return r != uint64(c&1)
}

// kind returns the Core kind of one lane.
func (t Type) kind(signed bool) op.Kind {
	if signed {
		return [8]op.Kind{I8: op.I8, op.I16, op.I32, op.I64, op.F32, op.F64, op.I64}[t.Lane()]
	}
	return [8]op.Kind{I8: op.U8, op.U16, op.U32, op.U64, op.F32, op.F64, op.U64}[t.Lane()]
}
