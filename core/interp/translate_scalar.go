package interp

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// shortcuts holds the opcodes of common ops on signed, unsigned or bool, f32 and
// f64 operands. The zero opcode, move, stands for none.
var shortcuts = [op.Count]struct {
	signed, unsigned, f32, f64 opcode
	wraps                      bool // whether a narrow integer's result may be too wide
}{
	op.Add:  {add, add, add32, add64, true},
	op.Sub:  {sub, sub, sub32, sub64, true},
	op.Mul:  {mul, mul, mul32, mul64, true},
	op.Div:  {divSigned, divUnsigned, div32, div64, false},
	op.Rem:  {signed: remSigned, unsigned: remUnsigned},
	op.Min:  {signed: minSigned},
	op.Max:  {signed: maxSigned},
	op.And:  {signed: and, unsigned: and},
	op.Or:   {signed: or, unsigned: or},
	op.Xor:  {signed: xor, unsigned: xor},
	op.Sqrt: {f64: sqrt64},
	op.Eq:   {eq, eq, eqFloat, eqFloat, false},
	op.Ne:   {ne, ne, neFloat, neFloat, false},
	op.Lt:   {ltSigned, ltUnsigned, ltFloat, ltFloat, false},
	op.Le:   {leSigned, leUnsigned, leFloat, leFloat, false},

	op.Shl:   {signed: shl, unsigned: shl, wraps: true},
	op.ShlGo: {signed: shl, unsigned: shl, wraps: true},
	op.Shr:   {signed: shrSigned, unsigned: shrUnsigned},
	op.ShrGo: {signed: shrSigned, unsigned: shrUnsigned},
}

func shortcut(o op.Op, k op.Kind) opcode {
	switch row := &shortcuts[o]; {
	case o == op.AddChecked && k == op.I64:
		return addChecked
	case o == op.SubChecked && k == op.I64:
		return subChecked
	case k == op.F64:
		return row.f64
	case k == op.F32:
		return row.f32
	case k.IsSigned():
		return row.signed
	default:
		return row.unsigned
	}
}

func (t *translator) scalar(in *core.Instr, v core.Value) {
	x, y := in.Args[0], in.Args[len(in.Args)-1]
	out := instr{op: in.Op, kind: t.kind(x), other: t.kind(y), a: t.reg(v), b: t.reg(x), c: t.reg(y)}
	switch in.Op {
	case op.Convert, op.Bitcast:
		t.cast(out, v)
		return
	case op.ConvertSat, op.ConvertChecked:
		out.other = t.kind(v)
	case op.Gt, op.Ge:
		out.op, out.b, out.c = in.Op-op.Gt+op.Lt, out.c, out.b
	case op.Not, op.Neg, op.Abs:
		t.asBinary(&out)
	case op.Shl, op.Shr:
		if mask := uint64(out.kind.Bits() - 1); !t.values[y].constant || t.values[y].bits > mask {
			t.emit(instr{code: and, a: t.temps, b: out.c, c: t.literal(mask, tempA)})
			out.c = t.temps
		}
	case op.ShlGo, op.ShrGo:
		if out.other.IsSigned() && (!t.values[y].constant || int64(t.values[y].bits) < 0) {
			t.emit(instr{code: needCount, b: out.c})
		}
	}
	if out.code == move {
		out.code = shortcut(out.op, out.kind)
	}
	if out.code == move {
		out.code = evaluate
	} else if out.kind == op.F32 && out.op.Info().Form == op.Comparison {
		t.emit(instr{code: widenFloat, a: t.temps + tempA, b: out.b})
		t.emit(instr{code: widenFloat, a: t.temps + tempB, b: out.c})
		out.b, out.c = t.temps+tempA, t.temps+tempB
	}
	t.emit(out)
	if shortcuts[out.op].wraps && out.kind.IsInt() && out.kind.Bits() < 64 {
		t.wrap(out.kind, out.a, out.a)
	}
}

// asBinary rewrites an op of one operand as one with a constant, where it can.
func (t *translator) asBinary(out *instr) {
	sign := uint64(1) << (out.kind.Bits() - 1)
	switch {
	case out.kind == op.Bool:
		out.code, out.c = xor, t.literal(1, tempA)
	case out.op == op.Not:
		out.code, out.c = xor, t.literal(out.kind.Wrap(^uint64(0)), tempA)
	case out.op == op.Neg && out.kind.IsInt():
		out.op, out.b = op.Sub, t.literal(0, tempA)
	case out.op == op.Neg:
		out.code, out.c = xor, t.literal(sign, tempA)
	case out.kind.IsFloat():
		out.code, out.c = and, t.literal(sign-1, tempA)
	}
}

// wrap sets a register to the canonical bits of the narrow scalar in the low bits of another.
func (t *translator) wrap(k op.Kind, to, from register) {
	code := wrapUnsigned
	if k.IsSigned() {
		code = wrapSigned
	}
	t.emit(instr{code: code, a: to, b: from, e: int32(64 - k.Bits())})
}

func (t *translator) cast(out instr, v core.Value) {
	from, to := out.kind, t.kind(v)
	out.other, out.code = to, evaluate
	switch keepsBits := out.op == op.Bitcast || !from.IsFloat() && !to.IsFloat(); {
	case from == to, keepsBits && to.Bits() == 64:
		t.values[v].at = out.b
		return
	case keepsBits:
		t.wrap(to, out.a, out.b)
		return
	case from == op.F32 && to == op.F64:
		out.code = widenFloat
	case from != op.U64 && to == op.F64:
		out.code = intToFloat
	case from == op.F64 && to == op.I64:
		out.code = floatToInt
	}
	t.emit(out)
}
