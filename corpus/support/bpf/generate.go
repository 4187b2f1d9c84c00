package bpf

import (
	"encoding/binary"
	"math/rand/v2"
	"strings"
)

// Random returns a verified filter. It leaves out the two instructions that
// the VM of golang.org/x/net/bpf lacks, unless all is set.
func Random(r *rand.Rand, all bool) []Instr {
	code := make([]Instr, 2+r.IntN(40))
	last := len(code) - 1
	for pc := 0; pc < last; {
		f := pick(r, forms...)
		in := Instr{Op: f.op}
		switch reach := min(last-pc, 6); {
		case !all && (f.op == ALU|NEG || f.op == LDX|LEN):
			continue
		case f.op == JMP|JA:
			in.K = uint32(r.IntN(reach))
		case isBranch(f.op):
			in.Jt, in.Jf = uint8(r.IntN(reach)), uint8(r.IntN(reach))
		}
		if strings.Contains(f.operand, "k") {
			in.K = randomConstant(r, f.operand)
		}
		if check(in, uint32(last-pc)) == nil {
			code[pc] = in
			pc++
		}
	}
	code[last] = Instr{Op: RET | A}
	return code
}

func randomConstant(r *rand.Rand, operand string) uint32 {
	switch {
	case operand == "M[k]":
		return pick(r, 0, 1, r.Uint32N(MemWords))
	case operand == "#k" || r.IntN(16) == 0:
		return pick(r, r.Uint32N(4), r.Uint32N(40), r.Uint32(), 1<<r.IntN(32), -r.Uint32N(3))
	}
	return r.Uint32N(56)
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Packets returns Ethernet frames of mixed traffic: mostly TCP and UDP over
// IPv4 and IPv6, and some ARP, IP options, fragments and truncated frames.
// Checksums and length fields are noise.
func Packets(r *rand.Rand, n int) [][]byte {
	packets := make([][]byte, n)
	for i := range packets {
		p := ethernetPacket(r)
		if r.IntN(50) == 0 {
			p = p[:r.IntN(len(p))]
		}
		packets[i] = p
	}
	return packets
}

// Capture lays packets end to end, as [Count] takes them.
func Capture(packets [][]byte) (data []byte, ends []int32) {
	for _, p := range packets {
		data = append(data, p...)
		ends = append(ends, int32(len(data)))
	}
	return data, ends
}

func ethernetPacket(r *rand.Rand) []byte {
	const tcp, udp = 6, 17
	p := make([]byte, 96+r.IntN(64))
	for i := range p {
		p[i] = byte(r.Uint32())
	}
	put16 := binary.BigEndian.PutUint16
	ip, protocol := p[14:], pick[byte](r, tcp, tcp, tcp, udp)
	var transport []byte
	switch kind := r.IntN(20); {
	case kind == 0:
		put16(p[12:], 0x806)
		return p[:60]
	case kind < 5:
		put16(p[12:], 0x86dd)
		ip[0], ip[6], transport = 0x60, protocol, ip[40:]
	default:
		put16(p[12:], 0x800)
		words := pick[byte](r, 5, 5, 5, 5, 5, 5, 6, 8)
		ip[0], ip[9], transport = 0x40|words, protocol, ip[4*words:]
		put16(ip[6:], 0x4000)
		if kind == 5 {
			put16(ip[6:], 185)
		}
		copy(ip[12:], pick(r, []byte{10}, []byte{192, 168}, []byte{172, 20}, []byte{203, 0, 113}))
	}
	put16(transport[2:], pick(r, 80, 80, 443, 443, 53, uint16(r.Uint32())))
	if protocol == tcp {
		transport[12], transport[13] = 5<<4, pick[byte](r, 0x02, 0x12, 0x10, 0x18, 0x18)
		copy(transport[20:], pick(r, "GET / HTTP/1.1", "POST / HTTP/1.1", ""))
	}
	return p
}
