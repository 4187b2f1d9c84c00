// Package x86test makes random instructions of a given form, for the tests of the decoder and the model.
package x86test

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64target"
)

// Available reports whether a target has a form.
func Available(f *x86.Form, target x64target.Target) bool { return f.Needs <= target }

// Sample returns a random instruction of an available form that the filter accepts. It knows
// nothing of operands: it puts random bits around the opcode until the decoder takes them.
func Sample(r *rand.Rand, f *x86.Form, target x64target.Target, accept func(*x86.Instr) bool) ([]byte, x86.Instr) {
	var in x86.Instr
	code := make([]byte, 0, 32)
	for range 1 << 20 {
		code = operands(r, opcode(r, code[:0], f))
		if x86.Decode(&in, code, target) == nil && *in.Form == *f && accept(&in) {
			return code[:in.Len], in
		}
	}
	panic("x86test: no encoding found for " + f.Name)
}

// often returns usual half of the time, and random bits otherwise.
func often(r *rand.Rand, usual byte) byte {
	if r.IntN(2) == 0 {
		return usual
	}
	return byte(r.Uint32())
}

func opcode(r *rand.Rand, code []byte, f *x86.Form) []byte {
	prefix, opcodeMap := f.Opcode.Prefix(), f.Opcode.Map()
	rxb, w, vvvv := byte(r.Uint32())&0xe0, byte(r.Uint32())&0x80, often(r, 0xff)&0x78
	switch length := byte(r.IntN(3)); r.IntN(4) {
	case 0:
		code = append(code, 0xc5, w|vvvv|length&1<<2|prefix)
	case 1:
		code = append(code, 0xc4, rxb|opcodeMap, w|vvvv|length&1<<2|prefix)
	case 2:
		code = append(code, 0x62, rxb|0x10|opcodeMap, w|vvvv|4|prefix, byte(r.Uint32())&0x81|length<<5|8)
	default:
		code = append(code, [...]string{"", "\x66", "\xf3", "\xf2"}[prefix]...)
		if r.IntN(4) > 0 {
			code = append(code, 0x40|w>>4|rxb>>5)
		}
		code = append(code, [...]string{"", "\x0f", "\x0f\x38", "\x0f\x3a"}[opcodeMap]...)
	}
	return append(code, byte(f.Opcode)|often(r, 0)&15)
}

func operands(r *rand.Rand, code []byte) []byte {
	modRM := byte(r.Uint32())
	switch r.IntN(3) {
	case 0:
		code = append(code, modRM|0xc0)
	case 1: // a short way above R15 or RDI
		disp := 16 * r.Uint32N(8)
		code = append(code, modRM|7)
		code = binary.LittleEndian.AppendUint32(code, disp)[:len(code)+[...]int{0, 1, 4, 0}[modRM>>6]]
	default:
		code = append(code, modRM)
	}
	code = append(code, often(r, [...]byte{byte(r.IntN(12)), byte(r.IntN(16)) << 4, 0x44, 1}[r.IntN(4)]))
	return binary.LittleEndian.AppendUint64(code, r.Uint64())
}
