package x86_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/internal/x86/x86test"
	"github.com/residua/residua/x64target"
)

// eachSample visits random instructions of every form on every target that has it.
func eachSample(n int, visit func(code []byte, in x86.Instr, target x64target.Target)) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, target := range x64target.Targets() {
		for _, f := range x86.Forms() {
			for i := 0; i < n && x86test.Available(&f, target); i++ {
				code, in := x86test.Sample(r, &f, target, func(*x86.Instr) bool { return true })
				visit(code, in, target)
			}
		}
	}
}

func TestFormsAgreeWithX86asm(t *testing.T) {
	failed := map[string]bool{}
	eachSample(40, func(code []byte, in x86.Instr, _ x64target.Target) {
		theirs, err := x86asm.Decode(code, 64)
		if err == nil {
			err = agree(in, theirs)
		}
		if err != nil && !failed[in.Name] {
			failed[in.Name] = true
			t.Errorf("% x: %s: x86asm has %v: %v", code, in.Name, theirs, err)
		}
	})
}

var conditions = strings.Fields("o no b ae e ne be a s ns p np l ge le g")

func mnemonic(in x86.Instr) string {
	switch general := in.Does <= x86.Return || in.Name == "kmovq"; {
	case in.Does == x86.SetIf || in.Does == x86.MoveIf || in.Does == x86.JumpIf:
		return in.Name + conditions[in.CC]
	case in.Encoding == x86.EVEX && in.Does == x86.Round:
		return strings.Replace(in.Name, "round", "vrndscale", 1)
	case in.Encoding != x86.Legacy && !general:
		return "v" + in.Name
	}
	return in.Name
}

func agree(in x86.Instr, theirs x86asm.Inst) error {
	if name := strings.TrimSuffix(strings.ToLower(theirs.Op.String()), "_xmm"); name != mnemonic(in) || theirs.Len != int(in.Len) {
		return fmt.Errorf("want %s of %d bytes", mnemonic(in), in.Len)
	}
	var registers []x86.Reg
	widest, memory := 0, false
	for _, arg := range theirs.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			if n, size := register(arg); size > 0 {
				registers, widest = append(registers, n), max(widest, size)
			} else if arg != x86asm.K1 {
				return fmt.Errorf("%v is not allowed", arg)
			}
		case x86asm.Mem:
			memory = true
			if !sameAddress(in, arg) {
				return fmt.Errorf("want the address %d + %d<<%d + %d", in.Base, in.Index, in.Scale, in.Disp)
			}
		case x86asm.Imm:
			if !sameImmediate(in, int64(arg)) {
				return fmt.Errorf("want the immediate %d", in.Imm)
			}
		case x86asm.Rel:
			if int64(arg) != in.Imm || in.Field+in.Width != in.Len {
				return fmt.Errorf("want the distance %d", in.Imm)
			}
		}
	}
	want := operands(in)
	switch {
	case memory != in.InMemory() || !slices.Equal(registers, want):
		return fmt.Errorf("want the registers %v", want)
	case widest >= 16 && widest != int(in.Length) && !memory:
		return fmt.Errorf("want a length of %d", in.Length)
	case in.Does <= x86.MoveIf && in.Lane == 0 && widest >= 4 && widest != int(in.Size):
		return fmt.Errorf("want a size of %d", in.Size)
	}
	return nil
}

// operands lists the general and vector registers of an instruction as Intel orders them.
func operands(in x86.Instr) []x86.Reg {
	reg, v, rm := []x86.Reg{in.Reg}, []x86.Reg{in.V}, []x86.Reg{in.RM}
	if in.WritesMask() {
		reg = nil
	}
	if in.Encoding == x86.Legacy || !in.UsesV() {
		v = nil
	}
	if in.InMemory() || in.Does == x86.FromMask || in.Does == x86.MaskToGeneral {
		rm = nil
	}
	switch in.Does {
	case x86.SignFill, x86.Jump, x86.JumpIf, x86.Call, x86.Return:
		return nil
	case x86.MoveImm, x86.ArithImm, x86.CarryImm, x86.CompareImm, x86.Unary, x86.MulWide, x86.Divide, x86.ShiftImm, x86.SetIf, x86.JumpIndirect, x86.CallIndirect, x86.Prefetch:
		return rm
	case x86.ShiftCL:
		return append(rm, x86.RCX)
	case x86.ShiftV, x86.BitField:
		return slices.Concat(reg, rm, v)
	case x86.ShiftLanes:
		return slices.Concat(v, rm)
	case x86.MoveTo, x86.ArithTo, x86.CompareTo, x86.Exchange, x86.Store, x86.ToGeneral, x86.NarrowTo, x86.UpperHalf, x86.StoreMasked:
		return slices.Concat(rm, v, reg)
	case x86.Blend:
		if !in.Masked {
			rm = append(rm, x86.Reg(uint8(in.Imm)>>4))
		}
	}
	return slices.Concat(reg, v, rm)
}

var vectorName = regexp.MustCompile(`^([XYZ])(\d+)$`)

// register returns the number and size of a general or vector register, or a size of 0.
func register(r x86asm.Reg) (x86.Reg, int) {
	switch {
	case x86asm.AL <= r && r <= x86asm.BL:
		return x86.Reg(r - x86asm.AL), 1
	case x86asm.SPB <= r && r <= x86asm.R15B:
		return x86.RSP + x86.Reg(r-x86asm.SPB), 1
	case x86asm.AX <= r && r <= x86asm.R15:
		return x86.Reg(r-x86asm.AX) % 16, 2 << ((r - x86asm.AX) / 16)
	}
	if m := vectorName.FindStringSubmatch(r.String()); m != nil {
		n, _ := strconv.Atoi(m[2])
		return x86.Reg(n), 16 << (m[1][0] - 'X')
	}
	return x86.None, 0
}

func sameAddress(in x86.Instr, m x86asm.Mem) bool {
	base, _ := register(m.Base)
	index, _ := register(m.Index)
	if m.Base == x86asm.RIP || in.Base == x86.RIP && in.Encoding != x86.Legacy && m.Base == 0 { // x86asm drops RIP under VEX
		base = x86.RIP
	}
	return base == in.Base && index == in.Index && (index == x86.None || m.Scale == 1<<in.Scale) && int32(m.Disp) == in.Disp
}

// sameImmediate allows for x86asm reading some immediates as unsigned.
func sameImmediate(in x86.Instr, theirs int64) bool {
	return slices.Contains([]int64{in.Imm, int64(uint8(in.Imm)), int64(uint16(in.Imm)), int64(uint32(in.Imm))}, theirs)
}

// No bit of an instruction is ignored, and no part of one is an instruction.
func TestEveryBitCounts(t *testing.T) {
	eachSample(4, func(code []byte, in x86.Instr, target x64target.Target) {
		var other x86.Instr
		for bit := range 8 * len(code) {
			flipped := slices.Clone(code)
			flipped[bit/8] ^= 1 << (bit % 8)
			if x86.Decode(&other, flipped, target) == nil && other == in {
				t.Errorf("% x and % x decode alike", code, flipped)
			}
			if err := x86.Decode(&other, code[:bit/8], target); err == nil {
				t.Errorf("% x decodes from its first %d bytes", code, bit/8)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		why, code string
		target    x64target.Target
		want      error
	}{
		{"syscall", "0f05", x64target.AVX512, x86.ErrUnknown},
		{"lock", "f0480107", x64target.AVX512, x86.ErrUnknown},
		{"segment", "64488b07", x64target.AVX512, x86.ErrUnknown},
		{"absolute address", "488b042500000000", x64target.AVX512, x86.ErrUnknown},
		{"AH", "0fb6c4", x64target.Baseline, x86.ErrCanonical},
		{"idle REX", "408bc1", x64target.Baseline, x86.ErrCanonical},
		{"idle REX.X", "4a8bc1", x64target.Baseline, x86.ErrCanonical},
		{"idle displacement", "8b4700", x64target.Baseline, x86.ErrCanonical},
		{"long displacement", "8b8708000000", x64target.Baseline, x86.ErrCanonical},
		{"idle SIB", "8b0427", x64target.Baseline, x86.ErrCanonical},
		{"long VEX", "c4e17b58c1", x64target.AVX2, x86.ErrCanonical},
		{"EVEX where VEX serves", "62f17c2858c1", x64target.AVX512, x86.ErrCanonical},
		{"EVEX broadcast", "62f17c585807", x64target.AVX512, x86.ErrCanonical},
		{"EVEX short displacement", "62f17c48584701", x64target.AVX512, x86.ErrCanonical},
		{"zmm16", "62e17c4858c1", x64target.AVX512, x86.ErrCanonical},
		{"popcnt", "f30fb8c1", x64target.Baseline, x86.ErrTarget},
		{"VEX", "c5fb58c1", x64target.Baseline, x86.ErrTarget},
		{"SSE among VEX", "f20f58c1", x64target.AVX2, x86.ErrTarget},
		{"EVEX", "62f17c4858c1", x64target.AVX2, x86.ErrTarget},
		{"half an immediate", "b80100", x64target.Baseline, x86.ErrTruncated},
	} {
		code, _ := hex.DecodeString(c.code)
		if err := x86.Decode(new(x86.Instr), code, c.target); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.why, err, c.want)
		}
	}
}

// FuzzDecode checks that whatever the decoder accepts is the same instruction to x86asm, and has no shorter prefix that it accepts.
func FuzzDecode(f *testing.F) {
	eachSample(1, func(code []byte, _ x86.Instr, target x64target.Target) { f.Add(code, uint8(target)) })
	f.Fuzz(func(t *testing.T, code []byte, n uint8) {
		var in x86.Instr
		target := x64target.Targets()[int(n)%len(x64target.Targets())]
		if x86.Decode(&in, code, target) != nil {
			return
		}
		theirs, err := x86asm.Decode(code[:in.Len], 64)
		if err == nil {
			err = agree(in, theirs)
		}
		if err != nil {
			t.Errorf("% x: %s: x86asm has %v: %v", code, in.Name, theirs, err)
		}
		if x86.Decode(new(x86.Instr), code[:in.Len-1], target) == nil {
			t.Errorf("% x is accepted without its last byte", code[:in.Len])
		}
	})
}
