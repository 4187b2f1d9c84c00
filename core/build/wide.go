package build

import "github.com/residua/residua/core/op"

// AddOverflows reports whether the true sum of two integers does not fit their type.
func (f *Func) AddOverflows(x, y Value) Value { return f.Op(op.AddOverflows, x, y) }

// SubOverflows reports whether the true difference x - y does not fit.
func (f *Func) SubOverflows(x, y Value) Value { return f.Op(op.SubOverflows, x, y) }

// MulOverflows reports whether the true product does not fit.
func (f *Func) MulOverflows(x, y Value) Value { return f.Op(op.MulOverflows, x, y) }

// AddCarry is bits.Add64: all five values are u64s, and a carry in counts as 1 unless it is 0.
func (f *Func) AddCarry(x, y, carry Value) (sum, carryOut Value) {
	return f.Op(op.AddCarry, x, y, carry), f.Op(op.Carry, x, y, carry)
}

// SubBorrow is bits.Sub64, likewise.
func (f *Func) SubBorrow(x, y, borrow Value) (difference, borrowOut Value) {
	return f.Op(op.SubBorrow, x, y, borrow), f.Op(op.Borrow, x, y, borrow)
}

// MulWide returns both halves of the double-width product of two integers, signed or not.
func (f *Func) MulWide(x, y Value) (high, low Value) { return f.MulHigh(x, y), f.Mul(x, y) }

// DivWide is bits.Div64: it divides the 128-bit number whose halves are two u64s by a third.
// It traps on a zero divisor, and on a quotient that does not fit.
func (f *Func) DivWide(high, low, y Value) (quotient, remainder Value) {
	return f.Op(op.DivWide, high, low, y), f.Op(op.RemWide, high, low, y)
}
