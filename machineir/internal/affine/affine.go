// Package affine says how integers and pointers change from one iteration of a loop to the next.
//
// A value is affine if it changes by the same amount, modulo its width, in every iteration. Sums, differences, and
// products with invariants of induction variables are. So is the extension of an affine I32, provided that
// it does not wrap while the loop runs, which a guard must test.
//
//	i = 0, 1, 2...   has the constant stride 1
//	x + 8*(n-i)      has the constant stride -8
//	x + w*i          has the symbolic stride w
//
// In each case the first value of an op is that op of the first values of its operands. Package ssa applies
// the rules to the instructions of a loop, and the vectorizer to the expressions that it makes of them.
package affine

import mir "github.com/residua/residua/machineir"

// MaxStride is the greatest magnitude of a constant stride. Larger ones are no indices, and soon wrap.
const MaxStride = 1 << 20

// A Kind says how much is known of a stride. Each implies those before it.
type Kind uint8

// The kinds.
const (
	Irregular Kind = iota
	Symbolic       // the stride is invariant
	Constant       // it is a small constant
	Invariant      // the value is known before the loop
	Literal        // the value is a constant
)

// A Stride describes one value. The zero Stride is irregular.
type Stride struct {
	Kind     Kind
	Extended bool  // whether it relies on an I32 not wrapping
	By       int64 // the stride, if that is constant, and otherwise 0
	Value    int64 // of a Literal
}

// Small reports whether a stride may be a constant one.
func Small(by int64) bool { return -MaxStride <= by && by <= MaxStride }

// Stepping describes a value of type t that changes by a constant.
func Stepping(t mir.Type, by int64) Stride {
	if !Small(t.Wrap(by)) {
		return Stride{Kind: Symbolic}
	}
	return Stride{Kind: Constant, By: t.Wrap(by)}
}

// Factor returns what a Mul or a Shl of type t by the constant c multiplies by.
func Factor(o mir.Op, t mir.Type, c int64) int64 {
	if o == mir.Shl {
		return 1 << (uint(c) & (t.Bits() - 1))
	}
	return c
}

// Passes reports whether an op can give an affine value where an operand is not invariant.
func Passes(o mir.Op) bool {
	switch o {
	case mir.Add, mir.PtrAdd, mir.Sub, mir.Neg, mir.Mul, mir.Shl, mir.Narrow, mir.Address, mir.Ext32S, mir.Ext32U:
		return true
	}
	return false
}

// OfOp describes the result of an op of type t, whose first operand x has the type from. An op with one operand ignores y.
func OfOp(o mir.Op, t, from mir.Type, x, y Stride) Stride {
	if !Passes(o) || !t.IsGeneral() {
		return Stride{}
	}
	if o == mir.Mul && y.Kind < Invariant {
		x, y = y, x
	}
	kind, by, extended := x.Kind, x.By, x.Extended
	switch o {
	case mir.Add, mir.PtrAdd:
		kind, by, extended = min(kind, y.Kind), by+y.By, extended || y.Extended
	case mir.Sub:
		kind, by, extended = min(kind, y.Kind), by-y.By, extended || y.Extended
	case mir.Neg:
		by = -by
	case mir.Mul, mir.Shl:
		switch y.Kind {
		case Literal:
			by *= Factor(o, t, y.Value)
		case Invariant:
			kind = min(kind, Symbolic)
		default:
			kind = Irregular
		}
	case mir.Ext32S, mir.Ext32U:
		if kind < Constant || from != mir.I32 {
			return Stride{}
		}
		extended = true
	}
	s := Stride{Kind: kind}
	if kind >= Constant {
		s = Stepping(t, by)
	}
	s.Extended = extended
	return s
}
