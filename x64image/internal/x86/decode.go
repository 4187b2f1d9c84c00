package x86

import (
	"encoding/binary"
	"errors"

	"github.com/residua/residua/x64target"
)

// The ways in which bytes are not an instruction.
var (
	ErrTruncated = errors.New("the instruction is cut short")
	ErrUnknown   = errors.New("no such instruction form")
	ErrCanonical = errors.New("not the canonical encoding")
	ErrTarget    = errors.New("not an instruction of the target")
)

// index lists the forms that begin with each opcode.
type index struct {
	start [int(numEncodings)*opcodes + 1]uint16
	forms []*Form
}

var byOpcode = newIndex()

func newIndex() *index {
	each := func(visit func(key int, f *Form)) {
		for i := range forms {
			f, variants := &forms[i], 1
			if f.Traits&plusReg != 0 {
				variants = 8
			} else if f.Traits&plusCC != 0 {
				variants = 16
			}
			for e := range numEncodings {
				for n := 0; n < variants && f.Has(e); n++ {
					visit(key(e, f.Opcode)+n, f)
				}
			}
		}
	}
	x := new(index)
	each(func(key int, _ *Form) { x.start[key]++ })
	for key := 1; key < len(x.start); key++ {
		x.start[key] += x.start[key-1]
	}
	x.forms = make([]*Form, x.start[len(x.start)-1])
	each(func(key int, f *Form) {
		x.start[key]--
		x.forms[x.start[key]] = f
	})
	return x
}

func key(e Encoding, o Opcode) int { return int(e)*opcodes + int(o%opcodes) }

// The bits of REX, which VEX and EVEX have too.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
)

// window is more bytes than decoding can look at: prefixes and opcode, ModRM, SIB, displacement and immediate.
const window = 32

// A reader takes one instruction apart.
type reader struct {
	bytes  *[window]byte
	n      uint8 // the bytes read
	opcode Opcode
	rex    uint8
	hasREX bool
	vvvv   Reg
	zeroes bool
}

func (r *reader) next() uint8 {
	r.n++
	return r.bytes[(r.n-1)%window]
}

// signed reads a little-endian number of 1, 2, 4 or 8 bytes.
func (r *reader) signed(size uint8) int64 {
	spare := (64 - 8*size) % 64
	x := int64(binary.LittleEndian.Uint64(r.bytes[r.n:]))
	r.n += size
	return x << spare >> spare
}

// Decode reads the instruction at the start of code into in.
func Decode(in *Instr, code []byte, target x64target.Target) error {
	var r reader
	if len(code) >= window {
		r.bytes = (*[window]byte)(code)
	} else {
		r.bytes = new([window]byte)
		copy(r.bytes[:], code)
	}
	*in = Instr{Length: 16, Base: None, Index: None}
	err := r.instr(in)
	switch {
	case int(r.n) > len(code):
		return ErrTruncated
	case err != nil:
		return err
	case !in.allowed(target):
		return ErrTarget
	}
	in.Len = r.n
	return nil
}

func (in *Instr) allowed(target x64target.Target) bool {
	switch in.Encoding {
	case VEX:
		return target >= max(in.Needs, x64target.AVX2)
	case EVEX:
		return target >= x64target.AVX512
	}
	return target >= in.Needs && (in.Traits&packed == 0 || target == x64target.Baseline)
}

func (r *reader) instr(in *Instr) error {
	canonical := true
	switch r.bytes[0] {
	case 0xc4, 0xc5:
		canonical = r.vex(in)
	case 0x62:
		canonical = r.evex(in)
	default:
		r.legacy()
	}
	form := r.lookUp(in.Encoding)
	if form == nil {
		return ErrUnknown
	}
	in.Form, in.Size = form, 4+4*(r.rex/rexW)
	traits := form.Traits
	if traits&plusCC != 0 {
		in.CC = CC(r.opcode & 15)
	}
	var used uint8 // the bits of REX that extend an operand
	if traits&bare == 0 {
		var ok bool
		used, ok = r.modRM(in)
		canonical = canonical && ok
	} else if traits&plusReg != 0 {
		in.RM, used = Reg(r.opcode&7)|Reg(r.rex&rexB)<<3, rexB
	}
	r.immediate(in)
	in.V = r.vvvv
	if in.Encoding == Legacy {
		in.V = in.Reg
	}
	switch {
	case !in.operandsFit():
		return ErrUnknown
	case in.Encoding == Legacy:
		canonical = canonical && r.hasREX == (r.rex != 0 || in.namesNewByteRegister())
	default:
		if !r.vectorFits(in) {
			return ErrUnknown
		}
		canonical = canonical && (in.Encoding == VEX || in.Length == 64 || form.evexOnly())
	}
	if !canonical || r.rex&^(used|rexW) != 0 {
		return ErrCanonical
	}
	return nil
}

func (r *reader) legacy() {
	b := r.next()
	switch b {
	case 0x66:
		r.opcode, b = x66, r.next()
	case 0xf3:
		r.opcode, b = xF3, r.next()
	case 0xf2:
		r.opcode, b = xF2, r.next()
	}
	if b&0xf0 == 0x40 {
		r.hasREX, r.rex, b = true, b&15, r.next()
	}
	if b == 0x0f { // no legacy form is in the maps 0F38 and 0F3A
		r.opcode, b = r.opcode|x0F, r.next()
	}
	r.opcode |= Opcode(b)
}

// vex reads a VEX prefix and the opcode, and reports whether they are canonical.
func (r *reader) vex(in *Instr) bool {
	short := r.next() == 0xc5
	b := r.next()
	opcodeMap := uint8(1)
	if short {
		r.rex = ^b >> 5 & rexR
	} else {
		r.rex, opcodeMap = ^b>>5, b&31
		b = r.next()
		r.rex |= b >> 7 * rexW
	}
	in.Encoding, in.Length = VEX, 16<<(b>>2&1)
	r.finishPrefix(b, opcodeMap)
	return opcodeMap <= 3 && short == (opcodeMap == 1 && r.rex&^rexR == 0)
}

// evex reads an EVEX prefix and the opcode, and reports whether they keep to
// registers 0 to 15 and K1, with no broadcast or rounding control.
func (r *reader) evex(in *Instr) bool {
	r.next()
	p0, p1, p2 := r.next(), r.next(), r.next()
	r.rex, r.zeroes = ^p0>>5|p1>>7*rexW, p2&0x80 != 0
	in.Encoding, in.Length, in.Masked = EVEX, 16<<(p2>>5&3), p2&1 != 0
	r.finishPrefix(p1, p0)
	return p0&0x1c == 0x10 && p1&4 != 0 && p2&0x1e == 0x08
}

// finishPrefix takes vvvv and the mandatory prefix from the byte that holds both, and reads the opcode.
func (r *reader) finishPrefix(b, opcodeMap uint8) {
	r.vvvv = Reg(^b >> 3 & 15)
	r.opcode = Opcode(b&3)<<10 | Opcode(opcodeMap&3)<<8 | Opcode(r.next())
}

// lookUp finds the form that has the opcode, the digit that follows it, and W.
func (r *reader) lookUp(e Encoding) *Form {
	k, w := key(e, r.opcode), r.rex&rexW != 0
	for _, f := range byOpcode.forms[byOpcode.start[k]:byOpcode.start[k+1]] {
		if n, ok := f.Opcode.Digit(); ok && n != r.bytes[r.n%window]>>3&7 {
			continue
		}
		if f.Traits&sized != 0 || w == (f.Traits&w1 != 0 || e == EVEX && f.Traits&evexW1 != 0) {
			return f
		}
	}
	return nil
}

// modRM reads the reg and r/m operands. It returns the bits of REX that they
// use, and whether the address has its shortest encoding.
func (r *reader) modRM(in *Instr) (used uint8, shortest bool) {
	b := r.next()
	mod, rm := b>>6, Reg(b&7)
	if in.Opcode&hasDigit == 0 {
		in.Reg, used = Reg(b>>3&7)|Reg(r.rex&rexR)<<1, rexR
	}
	if mod == 3 {
		in.RM = rm | Reg(r.rex&rexB)<<3
		return used | rexB, true
	}
	in.RM, shortest = None, true
	if mod == 0 && rm == RBP {
		in.Base, in.Field, in.Width = RIP, r.n, 4
		in.Disp = int32(r.signed(4))
		return used, true
	}
	if rm == RSP {
		sib := r.next()
		rm, in.Scale, in.Index = Reg(sib&7), sib>>6, Reg(sib>>3&7)|Reg(r.rex&rexX)<<2
		used |= rexX
		if in.Index == RSP {
			in.Index, shortest = None, rm == RSP && in.Scale == 0
		}
		if mod == 0 && rm == RBP {
			in.Disp = int32(r.signed(4))
			return used, shortest
		}
	}
	in.Base = rm | Reg(r.rex&rexB)<<3
	if mod != 0 {
		in.Disp = int32(r.signed(3*mod - 2))
	}
	want := uint8(2) // EVEX scales an 8-bit displacement, so it has none here
	if in.Disp == 0 && rm != RBP {
		want = 0
	} else if in.Disp == int32(int8(in.Disp)) && in.Encoding != EVEX {
		want = 1
	}
	return used | rexB, shortest && mod == want
}

func (r *reader) immediate(in *Instr) {
	var size uint8
	switch in.Traits & (imm8 | imm16 | imm32 | immSized) {
	case 0:
		return
	case imm8:
		size = 1
	case imm16:
		size = 2
	case imm32:
		size = 4
	default:
		size = in.Size
	}
	if in.Traits&relative != 0 {
		in.Field, in.Width = r.n, size
	}
	in.Imm = r.signed(size)
}

func (in *Instr) operandsFit() bool {
	if in.InMemory() {
		return in.Traits&regOnly == 0 && (in.Base != None || in.Does == Address)
	}
	return in.Traits&memOnly == 0
}

// namesNewByteRegister reports whether an operand is SPL, BPL, SIL or DIL, which without REX would be AH to BH.
func (in *Instr) namesNewByteRegister() bool {
	return in.Traits&byteReg != 0 && in.Reg >= RSP || in.Traits&byteRM != 0 && RSP <= in.RM && in.RM < None
}

// vectorFits reports whether the form has the length, vvvv and masking that a VEX or EVEX prefix gave.
func (r *reader) vectorFits(in *Instr) bool {
	has := func(t Traits) bool { return in.Traits&t != 0 }
	return in.Length <= 64 && has(l128*Traits(in.Length/16)) &&
		(has(useV) || r.vvvv == 0) &&
		(has(mayMask) || in.Masked == has(mustMask)) && r.zeroes == has(zeroes) &&
		(!has(maskReg) || in.Reg == 1) && (!has(maskRM) || in.RM == 1)
}
