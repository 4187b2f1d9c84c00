package asm

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// operand is what the cross-check compares of a decoded operand.
type operand struct {
	reg, base, index Reg
	scale            uint8
	disp             int32
}

func registerOf(r x86asm.Reg) Reg {
	for _, run := range []struct {
		first, last x86asm.Reg
		as          Reg
	}{
		{x86asm.AL, x86asm.BL, RAX}, {x86asm.SPB, x86asm.R15B, RSP}, {x86asm.AX, x86asm.R15W, RAX},
		{x86asm.EAX, x86asm.R15L, RAX}, {x86asm.RAX, x86asm.R15, RAX},
		{x86asm.X0, x86asm.X15, X0},
	} {
		if run.first <= r && r <= run.last {
			return run.as + Reg(r-run.first)
		}
	}
	return None
}

// classes returns the class of each register operand of a scalar form.
func classes(op Op) (dst, a, b Class) {
	switch {
	case op == MovToVector:
		return Vector, Vector, General
	case op == MovFromVector:
		return General, Vector, General
	case op == IntToF32 || op == IntToF64:
		return Vector, Vector, General
	case op == F32ToInt || op == F64ToInt:
		return General, Vector, Vector
	case op >= LoadFloat:
		return Vector, Vector, Vector
	}
	return General, General, General
}

// sample returns an instruction of the form with random operands, and those operands as Intel's syntax lists them.
func sample(r *rand.Rand, op Op, avx bool) (Inst, []operand) {
	f := op.Form()
	reg := func(c Class) Reg { return [...]Reg{RAX, X0}[c] + Reg(r.IntN(16)) }
	dst, a, b := classes(op)
	in := Inst{Op: op, Size: 4 << r.IntN(2), Dst: reg(dst), Cond: Less, Imm: []int64{1, 3, 1000}[r.IntN(3)]}
	if f.Imm == Imm8 {
		in.Imm = 5
	}
	in.In[A], in.In[B], in.In[C] = reg(a), reg(b), reg(Vector)
	if f.TwoAddress(avx) {
		in.In[A] = in.Dst
	}
	rm := operand{reg: in.In[B]}
	if slices.Contains([]Op{Lea, Prefetch, Store8, StoreImm8, LoadFloat, StoreFloat}, op) || op != Xchg && op != Test && r.IntN(2) == 0 {
		rm = operand{base: reg(General), index: reg(General), scale: uint8(r.IntN(4)), disp: []int32{0, 1, -128, 128, 1 << 30}[r.IntN(5)]}
		if rm.index == RSP || r.IntN(3) == 0 {
			rm.index, rm.scale = None, 0
		} else if op == Lea && r.IntN(3) == 0 {
			rm.base = None
		}
		in = in.At(rm.base, rm.disp)
		in.In[Index], in.Scale = rm.index, rm.scale
	}
	d, first := operand{reg: in.Dst}, operand{reg: in.In[A]}
	want := map[Layout][]operand{
		DstB: {d, rm}, DstAB: {d, first, rm}, AB: {first, rm}, ACB: {d, {reg: in.In[C]}, rm}, DstFromA: {d, first}, OnlyB: {rm},
		DstA: {d}, OnlyDst: {d}, InOpcode: {d}, Self: {d, d, d},
	}[f.Layout]
	switch {
	case len(want) == 3 && !f.usesVEX(avx):
		want = slices.Delete(want, 1, 2)
	case op == Shlx || op == Shrx || op == Sarx || op == Bextr:
		slices.Reverse(want[1:])
	case f.Layout == AB && !slices.Contains([]Op{Cmp, UComi32, UComi64}, op):
		slices.Reverse(want)
	case f.Is(CountInCL):
		want = append(want, operand{reg: RCX})
	case f.Imm == ImmReg:
		want = append(want, operand{reg: in.In[C]})
	}
	return in, want
}

func operandsOf(in x86asm.Inst) (operands []operand, imm int64) {
	for _, arg := range in.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			operands = append(operands, operand{reg: registerOf(arg)})
		case x86asm.Mem:
			m := operand{base: registerOf(arg.Base), index: registerOf(arg.Index), disp: int32(arg.Disp)}
			for m.index != None && 1<<m.scale < arg.Scale {
				m.scale++
			}
			operands = append(operands, m)
		case x86asm.Imm:
			imm = int64(arg)
		}
	}
	return operands, imm
}

func TestScalarFormsAgreeWithX86asm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	aliases := strings.NewReplacer("movq", "movd", "cqo", "cdq")
	for op := Mov; op < firstVectorOp; op++ {
		for i := range 400 {
			e := Encoder{AVX: i%2 == 0}
			in, want := sample(r, op, e.AVX)
			e.Encode(&in)
			got, err := x86asm.Decode(e.Code, 64)
			operands, imm := operandsOf(got)
			name := aliases.Replace(strings.TrimPrefix(strings.ToLower(got.Op.String()), "v"))
			hasImm := op.Form().Imm != NoImm && op.Form().Imm != ImmReg
			if err != nil || got.Len != len(e.Code) || !strings.HasPrefix(name, op.String()) || !slices.Equal(operands, want) || hasImm && imm != in.Imm {
				t.Errorf("%+v became %x, which is %v (%v)", in, e.Code, got, err)
				break
			}
		}
	}
}

func TestNopsFillAnySize(t *testing.T) {
	for n := range 40 {
		var e Encoder
		e.Nops(n)
		if len(e.Code) != n {
			t.Errorf("%d bytes of padding took %d", n, len(e.Code))
		}
		for code := e.Code; len(code) > 0; {
			in, err := x86asm.Decode(code, 64)
			if err != nil || in.Op != x86asm.NOP {
				t.Fatalf("%x is %v (%v)", code, in, err)
			}
			code = code[in.Len:]
		}
	}
}
