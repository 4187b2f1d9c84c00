// Package meaning says, for the validator, what the ops and relations of Machine IR mean.
//
// It is the deliberate twin of the tables in machineir, from which it takes only the names.
// If the two sides read one table, a wrong entry would make them agree on wrong code: were the
// swap of x < y given as y >= x, the compiler would emit that and the validator would expect it.
package meaning

import ir "github.com/residua/residua/machineir"

// Form returns how many operands an op has and what it does with them, or ir.Special if it follows no pattern.
func Form(op ir.Op) ir.Form {
	switch op {
	case ir.Neg, ir.Not, ir.Clz, ir.Ctz, ir.PopCount, ir.ByteSwap, ir.Sqrt, ir.Floor, ir.Ceil, ir.Trunc, ir.Nearest:
		return ir.Unary
	case ir.Add, ir.Sub, ir.Mul, ir.MulHighS, ir.MulHighU, ir.DivS, ir.DivU, ir.RemS, ir.RemU,
		ir.And, ir.Or, ir.Xor, ir.AndNot, ir.Shl, ir.ShrU, ir.ShrS, ir.RotL, ir.RotR,
		ir.FDiv, ir.FMin, ir.FMax, ir.MinS, ir.MinU, ir.MaxS, ir.MaxU:
		return ir.Binary
	case ir.Ext8S, ir.Ext8U, ir.Ext16S, ir.Ext16U, ir.Ext32S, ir.Ext32U,
		ir.Narrow, ir.IntToFloat, ir.FloatToInt, ir.FloatToFloat, ir.Bitcast:
		return ir.Convert
	case ir.Load, ir.Load8S, ir.Load8U, ir.Load16S, ir.Load16U, ir.Load32S, ir.Load32U:
		return ir.Loads
	case ir.Store, ir.Store8, ir.Store16, ir.Store32:
		return ir.Stores
	}
	return ir.Special
}

// Width returns the bytes of each lane that a narrow load, a narrow store or an extension takes, and 0 for any other op.
func Width(op ir.Op) int {
	switch op {
	case ir.Ext8S, ir.Ext8U, ir.Load8S, ir.Load8U, ir.Store8:
		return 1
	case ir.Ext16S, ir.Ext16U, ir.Load16S, ir.Load16U, ir.Store16:
		return 2
	case ir.Ext32S, ir.Ext32U, ir.Load32S, ir.Load32U, ir.Store32:
		return 4
	}
	return 0
}

// CopiesSign reports whether a narrow load or an extension fills the upper bits with the sign bit.
func CopiesSign(op ir.Op) bool {
	switch op {
	case ir.Ext8S, ir.Ext16S, ir.Ext32S, ir.Load8S, ir.Load16S, ir.Load32S:
		return true
	}
	return false
}

// Commutes reports whether the order of an op's two operands changes nothing but the payload of a NaN.
// FMin and FMax do not commute: for a NaN, and for zeros of two signs, they give their second operand.
func Commutes(op ir.Op) bool {
	switch op {
	case ir.Add, ir.Mul, ir.MulHighS, ir.MulHighU, ir.MulLowS, ir.MulLowU, ir.And, ir.Or, ir.Xor,
		ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.SumDiffs:
		return true
	}
	return false
}

// Divides reports whether an op gives the quotient or the remainder of integers.
func Divides(op ir.Op) bool {
	switch op {
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU, ir.DivWide, ir.RemWide:
		return true
	}
	return false
}

// Acts reports whether the code must perform an instruction, in its turn, even if nothing uses its value.
// One that has no value can only be there for its effect.
func Acts(in *ir.Instr) bool {
	return in.Type == ir.Void || in.Op == ir.LoadAtomic || in.Op == ir.Alloc
}

// Invariant reports whether an op has the same value throughout an activation of its function.
func Invariant(op ir.Op) bool {
	switch op {
	case ir.Const, ir.SlotAddr, ir.DataAddr, ir.Iota, ir.Pattern:
		return true
	}
	return false
}
