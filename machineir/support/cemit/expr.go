package cemit

import (
	"fmt"
	"strings"

	mir "github.com/residua/residua/machineir"
)

// In these templates $x and $y are the operands' words; $sx and $sy their signed
// values and $fx and $fy their float ones; and $n is the result's width.
var (
	onWords = map[mir.Op]string{
		mir.Add: "$x + $y", mir.Sub: "$x - $y", mir.Mul: "$x * $y", mir.Neg: "-$x",
		mir.MulHighS: "(__int128)$sx * $sy >> $n", mir.MulHighU: "(unsigned __int128)$x * $y >> $n",
		mir.DivS: "$sx / $sy", mir.DivU: "$x / $y", mir.RemS: "$sx % $sy", mir.RemU: "$x % $y",
		mir.And: "$x & $y", mir.Or: "$x | $y", mir.Xor: "$x ^ $y", mir.AndNot: "$x & ~$y", mir.Not: "~$x",
		mir.Shl: "$x << $y % $n", mir.ShrU: "$x >> $y % $n", mir.ShrS: "$sx >> $y % $n",
		mir.RotL: "$x << $y % $n | $x >> -$y % $n", mir.RotR: "$x >> $y % $n | $x << -$y % $n",
		mir.Clz: "$x ? __builtin_clzll($x) - (64 - $n) : $n", mir.Ctz: "$x ? __builtin_ctzll($x) : $n",
		mir.PopCount: "__builtin_popcountll($x)", mir.ByteSwap: "__builtin_bswap$n($x)",
		mir.FMin: "$fx < $fy ? $x : $y", mir.FMax: "$fx > $fy ? $x : $y",
		mir.PtrAdd: "$x + $y", mir.ArgPtr: "$x", mir.Address: "$x", mir.Narrow: "$x", mir.Bitcast: "$x", mir.FloatToInt: "to_int($fx, $n)",
	}
	// givingFloats takes precedence for an instruction of a float type.
	givingFloats = map[mir.Op]string{
		mir.Add: "$fx + $fy", mir.Sub: "$fx - $fy", mir.Mul: "$fx * $fy", mir.FDiv: "$fx / $fy",
		mir.Sqrt: "sqrt($fx)", mir.Floor: "floor($fx)", mir.Ceil: "ceil($fx)", mir.Trunc: "trunc($fx)", mir.Nearest: "rint($fx)",
		mir.IntToFloat: "$sx", mir.FloatToFloat: "$fx",
	}
	// ternary has formats for three operands.
	ternary = map[mir.Op]string{
		mir.AddCarry: "v%d + v%d + !!v%d", mir.Carry: "(word)(((unsigned __int128)v%d + v%d + !!v%d) >> 64)",
		mir.SubBorrow: "v%d - v%d - !!v%d", mir.Borrow: "(word)(((unsigned __int128)v%d - v%d - !!v%d) >> 127)",
		mir.DivWide: "(word)(((unsigned __int128)v%d << 64 | v%d) / v%d)", mir.RemWide: "(word)(((unsigned __int128)v%d << 64 | v%d) %% v%d)",
	}
	// relations has the even member of each pair of a relation and its negation.
	relations = map[mir.Cond]string{
		mir.Eq: "$x == $y", mir.Lt: "$sx < $sy", mir.Gt: "$sx > $sy", mir.ULt: "$x < $y", mir.UGt: "$x > $y",
		mir.FEq: "$fx == $fy", mir.FLt: "$fx < $fy", mir.FGt: "$fx > $fy", mir.FLe: "$fx <= $fy", mir.FGe: "$fx >= $fy",
	}
)

func (w *writer) expand(template string, width uint, x, y mir.Value) string {
	from := w.f.Type(x).Bits()
	return strings.NewReplacer(
		"$x", fmt.Sprintf("v%d", x), "$y", fmt.Sprintf("v%d", y),
		"$sx", fmt.Sprintf("s%d(v%d)", from, x), "$sy", fmt.Sprintf("s%d(v%d)", from, y),
		"$fx", fmt.Sprintf("f%d(v%d)", from, x), "$fy", fmt.Sprintf("f%d(v%d)", from, y),
		"$n", fmt.Sprint(width),
	).Replace(template)
}

func (w *writer) relation(cond mir.Cond, args []mir.Value) string {
	if template, ok := relations[cond]; ok {
		return "(" + w.expand(template, 0, args[0], args[1]) + ")"
	}
	return "(!" + w.relation(cond.Not(), args) + ")"
}

// extended widens the low bytes of an expression as a narrow load or an extension does.
func extended(o mir.Op, expr string) string {
	switch bits := 8 * o.Info().Width; {
	case bits == 0:
		return expr
	case o.Is(mir.Signed):
		return fmt.Sprintf("(int%d_t)%s", bits, expr)
	default:
		return fmt.Sprintf("(uint%d_t)%s", bits, expr)
	}
}

// value returns an expression whose low bits are those of an instruction's value.
func (w *writer) value(in *mir.Instr) string {
	args := in.Args
	switch in.Op {
	case mir.Const:
		return fmt.Sprintf("%#xu", uint64(in.Imm))
	case mir.SlotAddr:
		return fmt.Sprintf("(word)slot%d", in.Imm)
	case mir.DataAddr:
		return "m->data"
	case mir.AddCarry, mir.Carry, mir.SubBorrow, mir.Borrow, mir.DivWide, mir.RemWide:
		return fmt.Sprintf(ternary[in.Op], args[0], args[1], args[2])
	case mir.MulAdd:
		return fmt.Sprintf("bits64(fma(f64(v%d), f64(v%d), f64(v%d)))", args[0], args[1], args[2])
	case mir.Cmp:
		return w.relation(in.Cond, args)
	case mir.Mask:
		return "-(word)" + w.relation(in.Cond, args)
	case mir.Select:
		return fmt.Sprintf("%s ? v%d : v%d", w.relation(in.Cond, args), args[2], args[3])
	case mir.CtxLoad:
		return fmt.Sprintf("m->context[%d]", in.Imm/8)
	case mir.Result:
		return fmt.Sprintf("m->words[%d]", in.Imm)
	}
	info, x, y := in.Op.Info(), args[0], args[len(args)-1]
	if info.Form == mir.Loads {
		return extended(in.Op, fmt.Sprintf("load(v%d + %#xu, %d)", x, uint64(in.Imm), w.f.AccessSize(in)))
	}
	if info.Width != 0 {
		return extended(in.Op, fmt.Sprintf("v%d", x))
	}
	if template, ok := givingFloats[in.Op]; ok && in.Type.IsFloat() {
		return w.expand("bits$n("+template+")", in.Type.Bits(), x, y)
	}
	return w.expand(onWords[in.Op], in.Type.Bits(), x, y)
}
