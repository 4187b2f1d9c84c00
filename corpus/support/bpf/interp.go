package bpf

// An Instr is an instruction, laid out as the kernel's sock_filter and as
// RawInstruction of golang.org/x/net/bpf.
type Instr struct {
	Op     uint16
	Jt, Jf uint8 // how many instructions a conditional jump skips
	K      uint32
}

// An opcode is the sum of a class and the fields that the class has.
const (
	// Classes.
	LD   = 0x00
	LDX  = 0x01
	ST   = 0x02
	STX  = 0x03
	ALU  = 0x04
	JMP  = 0x05
	RET  = 0x06
	MISC = 0x07

	// Sizes of loads.
	W = 0x00
	H = 0x08
	B = 0x10

	// Modes of loads.
	IMM = 0x00
	ABS = 0x20
	IND = 0x40
	MEM = 0x60
	LEN = 0x80
	MSH = 0xa0

	// Operations of ALU.
	ADD = 0x00
	SUB = 0x10
	MUL = 0x20
	DIV = 0x30
	OR  = 0x40
	AND = 0x50
	LSH = 0x60
	RSH = 0x70
	NEG = 0x80
	MOD = 0x90
	XOR = 0xa0

	// Conditions of JMP.
	JA   = 0x00
	JEQ  = 0x10
	JGT  = 0x20
	JGE  = 0x30
	JSET = 0x40

	// Operands: K or X for ALU and JMP, K or A for RET.
	K = 0x00
	X = 0x08
	A = 0x10

	// Operations of MISC.
	TAX = 0x00
	TXA = 0x80
)

// MemWords is the size of the scratch memory.
const MemWords = 16

// Run interprets a verified filter and returns how many bytes of the packet to
// keep. A load outside the packet, or a division by zero, rejects it with 0.
func Run(code []Instr, packet []byte) uint32 {
	var a, x uint32
	var mem [MemWords]uint32
	size := uint64(len(packet))
	//residua:key pc
	for pc := 0; pc < len(code); pc++ {
		in := code[pc]
		switch in.Op {
		case LD | IMM:
			a = in.K
		case LD | MEM:
			a = mem[in.K]
		case LD | LEN:
			a = uint32(size)
		case LD | W | ABS, LD | W | IND:
			at := offset(in, x)
			if at+4 > size {
				return 0
			}
			a = uint32(packet[at])<<24 | uint32(packet[at+1])<<16 | uint32(packet[at+2])<<8 | uint32(packet[at+3])
		case LD | H | ABS, LD | H | IND:
			at := offset(in, x)
			if at+2 > size {
				return 0
			}
			a = uint32(packet[at])<<8 | uint32(packet[at+1])
		case LD | B | ABS, LD | B | IND:
			at := offset(in, x)
			if at >= size {
				return 0
			}
			a = uint32(packet[at])
		case LDX | IMM:
			x = in.K
		case LDX | MEM:
			x = mem[in.K]
		case LDX | LEN:
			x = uint32(size)
		case LDX | B | MSH:
			if uint64(in.K) >= size {
				return 0
			}
			x = uint32(packet[in.K]&0xf) * 4
		case ST:
			mem[in.K] = a
		case STX:
			mem[in.K] = x
		case ALU | ADD | K, ALU | ADD | X:
			a += operand(in, x)
		case ALU | SUB | K, ALU | SUB | X:
			a -= operand(in, x)
		case ALU | MUL | K, ALU | MUL | X:
			a *= operand(in, x)
		case ALU | DIV | K, ALU | DIV | X:
			divisor := operand(in, x)
			if divisor == 0 {
				return 0
			}
			a /= divisor
		case ALU | MOD | K, ALU | MOD | X:
			divisor := operand(in, x)
			if divisor == 0 {
				return 0
			}
			a %= divisor
		case ALU | OR | K, ALU | OR | X:
			a |= operand(in, x)
		case ALU | AND | K, ALU | AND | X:
			a &= operand(in, x)
		case ALU | XOR | K, ALU | XOR | X:
			a ^= operand(in, x)
		case ALU | LSH | K, ALU | LSH | X:
			a <<= operand(in, x)
		case ALU | RSH | K, ALU | RSH | X:
			a >>= operand(in, x)
		case ALU | NEG:
			a = -a
		case JMP | JA:
			pc += int(in.K)
		case JMP | JEQ | K, JMP | JEQ | X:
			pc += skip(in, a == operand(in, x))
		case JMP | JGT | K, JMP | JGT | X:
			pc += skip(in, a > operand(in, x))
		case JMP | JGE | K, JMP | JGE | X:
			pc += skip(in, a >= operand(in, x))
		case JMP | JSET | K, JMP | JSET | X:
			pc += skip(in, a&operand(in, x) != 0)
		case RET | K:
			return in.K
		case RET | A:
			return a
		case MISC | TAX:
			x = a
		case MISC | TXA:
			a = x
		}
	}
	return 0
}

// offset returns where a load starts. The sum does not wrap.
func offset(in Instr, x uint32) uint64 {
	if in.Op&IND != 0 {
		return uint64(in.K) + uint64(x)
	}
	return uint64(in.K)
}

func operand(in Instr, x uint32) uint32 {
	if in.Op&X != 0 {
		return x
	}
	return in.K
}

func skip(in Instr, taken bool) int {
	if taken {
		return int(in.Jt)
	}
	return int(in.Jf)
}

// Count returns how many packets of a capture the filter accepts. The packets
// lie end to end in data, and ends holds the offset after each.
func Count(code []Instr, data []byte, ends []int32) int {
	accepted := 0
	var start int32
	for _, end := range ends {
		if Run(code, data[start:end]) != 0 {
			accepted++
		}
		start = end
	}
	return accepted
}
