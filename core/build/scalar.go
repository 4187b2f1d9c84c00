package build

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Add returns x + y. Integers wrap.
func (f *Func) Add(x, y Value) Value { return f.Op(op.Add, x, y) }

// Sub returns x - y. Integers wrap.
func (f *Func) Sub(x, y Value) Value { return f.Op(op.Sub, x, y) }

// Mul returns x * y. Integers wrap.
func (f *Func) Mul(x, y Value) Value { return f.Op(op.Mul, x, y) }

// Div returns x / y. Integers truncate, and trap on zero.
func (f *Func) Div(x, y Value) Value { return f.Op(op.Div, x, y) }

// Rem returns the remainder of x / y, with the sign of x. Integers trap on zero.
func (f *Func) Rem(x, y Value) Value { return f.Op(op.Rem, x, y) }

// Neg returns -x.
func (f *Func) Neg(x Value) Value { return f.Op(op.Neg, x) }

// Abs returns the magnitude of x.
func (f *Func) Abs(x Value) Value { return f.Op(op.Abs, x) }

// Min is Go's min.
func (f *Func) Min(x, y Value) Value { return f.Op(op.Min, x, y) }

// Max is Go's max.
func (f *Func) Max(x, y Value) Value { return f.Op(op.Max, x, y) }

// MulHigh returns the upper half of the double-width product.
func (f *Func) MulHigh(x, y Value) Value { return f.Op(op.MulHigh, x, y) }

// AddChecked returns x + y, and traps on overflow.
func (f *Func) AddChecked(x, y Value) Value { return f.Op(op.AddChecked, x, y) }

// SubChecked returns x - y, and traps on overflow.
func (f *Func) SubChecked(x, y Value) Value { return f.Op(op.SubChecked, x, y) }

// MulChecked returns x * y, and traps on overflow.
func (f *Func) MulChecked(x, y Value) Value { return f.Op(op.MulChecked, x, y) }

// DivChecked returns x / y, and traps on overflow and on a zero divisor, even a float.
func (f *Func) DivChecked(x, y Value) Value { return f.Op(op.DivChecked, x, y) }

// RemChecked returns the remainder of floats, and traps on a zero divisor.
func (f *Func) RemChecked(x, y Value) Value { return f.Op(op.RemChecked, x, y) }

// AddSat returns x + y, clamped to the type's range.
func (f *Func) AddSat(x, y Value) Value { return f.Op(op.AddSat, x, y) }

// SubSat returns x - y, clamped to the type's range.
func (f *Func) SubSat(x, y Value) Value { return f.Op(op.SubSat, x, y) }

// MulSat returns x * y, clamped to the type's range.
func (f *Func) MulSat(x, y Value) Value { return f.Op(op.MulSat, x, y) }

// And returns x & y, of integers or bools. See also AndThen.
func (f *Func) And(x, y Value) Value { return f.Op(op.And, x, y) }

// Or returns x | y, of integers or bools. See also OrElse.
func (f *Func) Or(x, y Value) Value { return f.Op(op.Or, x, y) }

// Xor returns x ^ y, of integers or bools.
func (f *Func) Xor(x, y Value) Value { return f.Op(op.Xor, x, y) }

// Not inverts a bool, or the bits of an integer.
func (f *Func) Not(x Value) Value { return f.Op(op.Not, x) }

// Shl returns x << y, taking y modulo the width.
func (f *Func) Shl(x, y Value) Value { return f.Op(op.Shl, x, y) }

// Shr returns x >> y, taking y modulo the width.
func (f *Func) Shr(x, y Value) Value { return f.Op(op.Shr, x, y) }

// ShlGo returns x << y as in Go, trapping on a negative count.
func (f *Func) ShlGo(x, y Value) Value { return f.Op(op.ShlGo, x, y) }

// ShrGo returns x >> y as in Go, trapping on a negative count.
func (f *Func) ShrGo(x, y Value) Value { return f.Op(op.ShrGo, x, y) }

// RotL rotates x left by y bits.
func (f *Func) RotL(x, y Value) Value { return f.Op(op.RotL, x, y) }

// RotR rotates x right by y bits.
func (f *Func) RotR(x, y Value) Value { return f.Op(op.RotR, x, y) }

// Clz counts leading zero bits.
func (f *Func) Clz(x Value) Value { return f.Op(op.Clz, x) }

// Ctz counts trailing zero bits.
func (f *Func) Ctz(x Value) Value { return f.Op(op.Ctz, x) }

// PopCount counts one bits.
func (f *Func) PopCount(x Value) Value { return f.Op(op.PopCount, x) }

// ByteSwap reverses the bytes of an integer.
func (f *Func) ByteSwap(x Value) Value { return f.Op(op.ByteSwap, x) }

// Sqrt returns the square root.
func (f *Func) Sqrt(x Value) Value { return f.Op(op.Sqrt, x) }

// Floor rounds a float down.
func (f *Func) Floor(x Value) Value { return f.Op(op.Floor, x) }

// Ceil rounds a float up.
func (f *Func) Ceil(x Value) Value { return f.Op(op.Ceil, x) }

// Trunc rounds a float toward zero.
func (f *Func) Trunc(x Value) Value { return f.Op(op.Trunc, x) }

// Nearest rounds a float to the nearest whole number, ties to even.
func (f *Func) Nearest(x Value) Value { return f.Op(op.Nearest, x) }

// CopySign returns x with the sign of y.
func (f *Func) CopySign(x, y Value) Value { return f.Op(op.CopySign, x, y) }

// Signum returns 1 with the sign of the float x, or NaN for NaN.
func (f *Func) Signum(x Value) Value { return f.Op(op.Signum, x) }

// Eq returns x == y, of scalars. For strings see Equal.
func (f *Func) Eq(x, y Value) Value { return f.Op(op.Eq, x, y) }

// Ne returns x != y, of scalars.
func (f *Func) Ne(x, y Value) Value { return f.Op(op.Ne, x, y) }

// Lt returns x < y, of numbers. For strings see Compare.
func (f *Func) Lt(x, y Value) Value { return f.Op(op.Lt, x, y) }

// Le returns x <= y.
func (f *Func) Le(x, y Value) Value { return f.Op(op.Le, x, y) }

// Gt returns x > y.
func (f *Func) Gt(x, y Value) Value { return f.Op(op.Gt, x, y) }

// Ge returns x >= y.
func (f *Func) Ge(x, y Value) Value { return f.Op(op.Ge, x, y) }

// Truth reports whether any bit of a scalar is set.
func (f *Func) Truth(x Value) Value { return f.Op(op.Truth, x) }

// Convert converts a scalar to a numeric type, as Go does on amd64.
func (f *Func) Convert(to *core.Type, x Value) Value { return f.Emit(op.Convert, 0, to, x) }

// ConvertSat converts a number to an integer type, clamping. NaN gives 0.
func (f *Func) ConvertSat(to *core.Type, x Value) Value { return f.Emit(op.ConvertSat, 0, to, x) }

// ConvertChecked converts a number to an integer type, and traps if it does not fit.
func (f *Func) ConvertChecked(to *core.Type, x Value) Value {
	return f.Emit(op.ConvertChecked, 0, to, x)
}

// Bitcast gives the bits of a number another type of the same width.
func (f *Func) Bitcast(to *core.Type, x Value) Value { return f.Emit(op.Bitcast, 0, to, x) }
