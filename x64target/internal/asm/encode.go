package asm

import "encoding/binary"

// An Encoder appends instructions to Code.
type Encoder struct {
	Code []byte
	AVX  bool // whether SSE forms take their VEX encoding
	// Field is the offset of the displacement of the latest RIP-relative operand, which is left zero.
	Field int
}

// fields holds an instruction's registers by where they are encoded.
type fields struct {
	reg, vvvv, rm byte // register numbers; for memory, rm is that of the base
	index         byte
	prefix, w     byte
	memory        bool
}

// Encode appends an instruction that is no directive, and whose memory operand is not in Slots or Spill.
func (e *Encoder) Encode(in *Inst) {
	f := in.Op.Form()
	x := f.fields(in)
	opcode, imm := f.Opcode, f.immediateSize(in)
	switch {
	case f.Is(HasCond):
		opcode += byte(in.Cond)
	case f.Layout == InOpcode:
		opcode += x.rm & 7
	case f.Imm == ImmShort && imm == 1:
		opcode |= 2
	}
	short := true // EVEX would scale a one-byte displacement
	switch {
	case !f.usesVEX(e.AVX):
		e.legacy(f, in, &x)
	case f.Is(EVEX) || in.Size == 64 && f.Is(Packed) || in.In[K] != None || (x.reg|x.vvvv|x.rm) >= 16:
		e.evex(f, in, &x)
		short = false
	default:
		e.vex(f, in, &x)
	}
	switch {
	case f.Layout == Bare || f.Layout == InOpcode:
		e.Code = append(e.Code, opcode)
	case x.memory:
		e.address(opcode, in, &x, short)
	default:
		e.Code = append(e.Code, opcode, 0xc0|x.reg&7<<3|x.rm&7)
	}
	if f.Imm == ImmReg {
		e.Code = append(e.Code, in.In[C].number()<<4)
	} else if imm > 0 {
		e.Code = binary.LittleEndian.AppendUint64(e.Code, uint64(in.Imm))[:len(e.Code)+imm]
	}
}

func (f *Form) fields(in *Inst) fields {
	x := fields{reg: f.Ext, prefix: f.Prefix}
	dst, a, rm := in.Dst.number(), in.In[A].number(), in.In[B]
	switch f.Layout {
	case DstB:
		x.reg = dst
	case DstAB:
		x.reg, x.vvvv = dst, a
	case AB:
		x.reg = a
	case CAB:
		x.reg, x.vvvv = in.In[C].number(), a
	case ACB:
		x.reg, x.vvvv = a, in.In[C].number()
	case DstFromA:
		x.reg, rm = a, in.Dst
	case DstA:
		x.vvvv, rm = dst, in.In[A]
	case OnlyDst, InOpcode:
		rm = in.Dst
	case Self:
		x.reg, x.vvvv, rm = dst, dst, in.Dst
	}
	x.memory = rm == Memory
	if x.memory {
		rm, x.index = in.In[Base], in.In[Index].number()
	}
	x.rm = rm.number()
	switch {
	case f.Is(W1) || f.Is(Sized) && in.Size == 8:
		x.w = 1
	case f.Is(Sized) && in.Size == 2:
		x.prefix = 0x66
	case f.Is(Scalar) && in.Size == 4:
		x.prefix = 0xf3
	case f.Is(Scalar):
		x.prefix = 0xf2
	}
	return x
}

func (f *Form) immediateSize(in *Inst) int {
	switch f.Imm {
	case Imm8:
		return 1
	case ImmFull:
		return int(min(in.Size, 4))
	case ImmOfSize:
		return int(in.Size)
	case ImmShort:
		if in.Imm == int64(int8(in.Imm)) {
			return 1
		}
		return 4
	}
	return 0
}

// extensions returns the R, X and B bits, in that order from the highest.
func (x *fields) extensions() byte { return x.reg>>3&1<<2 | x.index>>3&1<<1 | x.rm>>3&1 }

func (e *Encoder) legacy(f *Form, in *Inst, x *fields) {
	if x.prefix != 0 {
		e.Code = append(e.Code, x.prefix)
	}
	// Without a REX prefix, byte registers 4 to 7 would be AH to BH.
	if rex := x.w<<3 | x.extensions(); rex != 0 || f.Is(ByteReg) && x.reg >= 4 || f.Is(ByteRM) && !x.memory && x.rm >= 4 {
		e.Code = append(e.Code, 0x40|rex)
	}
	switch f.Map {
	case Map0F:
		e.Code = append(e.Code, 0x0f)
	case Map0F38:
		e.Code = append(e.Code, 0x0f, 0x38)
	case Map0F3A:
		e.Code = append(e.Code, 0x0f, 0x3a)
	}
}

// sourceAndPrefix returns the bits that VEX and EVEX share: vvvv inverted, and pp.
func (x *fields) sourceAndPrefix() byte {
	b := ^x.vvvv & 15 << 3
	switch x.prefix {
	case 0x66:
		b |= 1
	case 0xf3:
		b |= 2
	case 0xf2:
		b |= 3
	}
	return b
}

func (f *Form) vectorLength(in *Inst) byte {
	if f.Is(Packed) {
		return in.Size / 32
	}
	return 0
}

func (e *Encoder) vex(f *Form, in *Inst, x *fields) {
	last, rxb := x.sourceAndPrefix()|f.vectorLength(in)<<2, x.extensions()
	if f.Map == Map0F && x.w == 0 && rxb&3 == 0 {
		e.Code = append(e.Code, 0xc5, ^rxb&4<<5|last)
	} else {
		e.Code = append(e.Code, 0xc4, ^rxb<<5|f.Map, x.w<<7|last)
	}
}

func (e *Encoder) evex(f *Form, in *Inst, x *fields) {
	rxb := x.extensions()
	if !x.memory {
		rxb |= x.rm >> 4 << 1
	}
	if f.Is(EvexW1) {
		x.w = 1
	}
	last := f.vectorLength(in)<<5 | ^x.vvvv>>4&1<<3 | in.In[K].number()
	if f.Is(Zeroing) && in.In[K] != None {
		last |= 0x80
	}
	e.Code = append(e.Code, 0x62, ^rxb<<5|^x.reg&16|f.Map, x.w<<7|x.sourceAndPrefix()|4, last)
}

// address appends the opcode, the ModRM byte and what follows it for a memory operand.
func (e *Encoder) address(opcode byte, in *Inst, x *fields, short bool) {
	const hasSIB, noIndex, noBase = 4, 4, 5
	modrm, base := x.reg&7<<3, x.rm&7
	sib := byte(noIndex << 3)
	if in.In[Index] != None {
		sib = in.Scale<<6 | x.index&7<<3
	}
	disp, size := in.Disp, 4
	switch {
	case in.In[Base] == Pool || in.In[Base] == Cases:
		e.Code = append(e.Code, opcode, modrm|noBase, 0, 0, 0, 0)
		e.Field = len(e.Code) - 4
		return
	case in.In[Base] == None:
		base = noBase
	case disp == 0 && base != noBase:
		size = 0
	case short && disp == int32(int8(disp)):
		modrm, size = modrm|0x40, 1
	default:
		modrm |= 0x80
	}
	if in.In[Index] != None || base == hasSIB || in.In[Base] == None {
		e.Code = append(e.Code, opcode, modrm|hasSIB, sib|base)
	} else {
		e.Code = append(e.Code, opcode, modrm|base)
	}
	e.Code = binary.LittleEndian.AppendUint32(e.Code, uint32(disp))[:len(e.Code)+size]
}

// The sizes of jumps.
const (
	ShortJump  = 2
	NearJump   = 5 // and of a call
	NearBranch = 6
)

// Jump appends a JMP whose displacement is zero.
func (e *Encoder) Jump(short bool) {
	if short {
		e.Code = append(e.Code, 0xeb, 0)
	} else {
		e.Code = append(e.Code, 0xe9, 0, 0, 0, 0)
	}
}

// Branch appends a conditional jump whose displacement is zero.
func (e *Encoder) Branch(c Cond, short bool) {
	if short {
		e.Code = append(e.Code, 0x70|byte(c), 0)
	} else {
		e.Code = append(e.Code, 0x0f, 0x80|byte(c), 0, 0, 0, 0)
	}
}

// Call appends a CALL whose displacement is zero.
func (e *Encoder) Call() { e.Code = append(e.Code, 0xe8, 0, 0, 0, 0) }

var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Nops appends n bytes that do nothing.
func (e *Encoder) Nops(n int) {
	for n > 0 {
		nop := nops[min(n, len(nops)-1)]
		e.Code, n = append(e.Code, nop...), n-len(nop)
	}
}
