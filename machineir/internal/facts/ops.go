package facts

import mir "github.com/residua/residua/machineir"

// Extension returns what a narrow load or an extension can give.
func Extension(o mir.Op) Interval {
	width := 8 * uint(o.Info().Width)
	if o.Is(mir.Signed) {
		return Interval{-1 << (width - 1), 1<<(width-1) - 1}
	}
	return Interval{0, 1<<width - 1}
}

// Allowed returns an interval that holds x whenever cond holds of x and some y in r.
func Allowed(cond mir.Cond, r Interval) Interval {
	all := Full(mir.I64)
	switch cond {
	case mir.Eq:
		return r
	case mir.Lt:
		all.High = max(r.High, all.Low+1) - 1
	case mir.Le:
		all.High = r.High
	case mir.Gt, mir.Ge:
		return Allowed(cond.Swap(), r.Mirror()).Mirror()
	case mir.ULt, mir.ULe:
		if r.Low >= 0 {
			return Interval{0, Allowed(cond.Signed(), r).High}
		}
	}
	return all
}

// OfOp bounds an instruction of the scalar integer type t, given its Imm and the intervals of its first two operands.
func OfOp(o mir.Op, t mir.Type, imm int64, x, y Interval) Interval {
	switch info := o.Info(); {
	case o == mir.Const:
		return Point(imm)
	case o == mir.Cmp || o.GivesCarry():
		return Interval{0, 1}
	case info.Form == mir.Loads && info.Width != 0:
		return Extension(o)
	case info.Form == mir.Binary:
		return Binary(o, t, x, y)
	}
	return Unary(o, t, x)
}

// OfValue bounds a scalar integer wherever it is used, from its definition and those of its operands down to a depth.
func OfValue(f *mir.Func, v mir.Value, depth int) Interval {
	in := &f.Instrs[v]
	var operands [2]Interval
	if form := in.Op.Info().Form; form == mir.Unary || form == mir.Binary || form == mir.Convert {
		for i, arg := range in.Args {
			if depth == 0 || !f.Type(arg).IsInt() {
				return Full(in.Type)
			}
			operands[i] = OfValue(f, arg, depth-1)
		}
	}
	return OfOp(in.Op, in.Type, in.Imm, operands[0], operands[1])
}

// Unary bounds the result, of type t, of a Unary or Convert op on an operand in x.
func Unary(o mir.Op, t mir.Type, x Interval) Interval {
	switch o {
	case mir.Clz, mir.Ctz, mir.PopCount:
		return Interval{0, int64(t.Bits())}
	case mir.Neg:
		r, _ := Interval{}.Minus(x, t)
		return r
	case mir.Not:
		return x.Mirror()
	case mir.Narrow:
		return x.OrFull(t)
	case mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U, mir.Ext32S, mir.Ext32U:
		if x.Within(Extension(o)) {
			return x
		}
		return Extension(o)
	}
	return Full(t)
}

// Binary bounds the result of a Binary op of type t on operands in x and y.
func Binary(o mir.Op, t mir.Type, x, y Interval) Interval {
	switch o {
	case mir.Add:
		r, _ := x.Plus(y, t)
		return r
	case mir.Sub:
		r, _ := x.Minus(y, t)
		return r
	case mir.Mul:
		return x.Times(y, t)
	case mir.And:
		r := bitwise(o, x, y)
		for _, operand := range [2]Interval{x, y} {
			if operand.Low >= 0 {
				r = r.Intersect(Interval{0, operand.High})
			}
		}
		return r
	case mir.Or, mir.Xor, mir.AndNot:
		return bitwise(o, x, y)
	case mir.MinS, mir.MinU, mir.MaxS, mir.MaxU:
		return minMax(o, x, y)
	case mir.Shl, mir.ShrU, mir.ShrS:
		return shift(o, t, x, y)
	case mir.DivU, mir.DivS:
		if y.Low > 0 && (x.Low >= 0 || o == mir.DivS) {
			r := Interval{x.Low / y.Low, x.High / y.Low}
			if y.Low < y.High { // The proof of safety would not know how far from zero it stays.
				r = r.Union(Interval{})
			}
			return r
		}
		if y.Low > 1 {
			return Interval{0, int64(t.Unsigned(-1) / uint64(y.Low))}
		}
	case mir.RemU, mir.RemS:
		return remainder(o, t, x, y)
	}
	return Full(t)
}

// bitwise bounds a bitwise op: above the bits that its operands take, its result repeats its sign as they do.
func bitwise(o mir.Op, x, y Interval) Interval {
	both := x.Union(y)
	switch high := int64(1)<<both.Bits() - 1; {
	case o == mir.AndNot && x.Low >= 0:
		return Interval{0, x.High}
	case both.Low >= 0:
		return both.Covering()
	default:
		return Interval{^high, high}
	}
}

func minMax(o mir.Op, x, y Interval) Interval {
	switch {
	case o == mir.MinU && x.Low < 0 && y.Low >= 0:
		return Interval{0, y.High}
	case o == mir.MinU && y.Low < 0 && x.Low >= 0:
		return Interval{0, x.High}
	case !o.Is(mir.Signed) && min(x.Low, y.Low) < 0:
		return x.Union(y)
	case o == mir.MinS || o == mir.MinU:
		return Interval{min(x.Low, y.Low), min(x.High, y.High)}
	}
	return Interval{max(x.Low, y.Low), max(x.High, y.High)}
}

func shift(o mir.Op, t mir.Type, x, y Interval) Interval {
	count, known := uint(y.Low)&(t.Bits()-1), y.Low == y.High
	switch keepsSign := x.Low >= 0 || o == mir.ShrS; {
	case o == mir.Shl:
		if known && count < 62 {
			return x.Times(Point(1<<count), t)
		}
	case keepsSign && known:
		return Interval{x.Low >> count, x.High >> count}
	case keepsSign:
		return x.Union(Interval{})
	case known && count > 0:
		return Interval{0, Full(t).High >> (count - 1)}
	}
	return Full(t)
}

func remainder(o mir.Op, t mir.Type, x, y Interval) Interval {
	r := Full(t)
	if y.Low >= 0 && y.High > 0 {
		r = Interval{0, y.High - 1}
		if o == mir.RemS {
			r.Low = -r.High
		}
	}
	if x.Low >= 0 {
		r = r.Intersect(Interval{0, x.High})
	}
	return r
}
