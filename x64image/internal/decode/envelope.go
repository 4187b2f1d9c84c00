package decode

import (
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/capsule"
)

// envelope holds the only bytes that the three terminals may have. They are
// few and fixed, so they are compared and not interpreted.
type envelope struct{ entry, ret, trap []byte }

const int3 = 0xcc

// takeContext is MOV R15 from the register that follows each number of words.
var takeContext = [abi.EntryWords + 1][3]byte{
	{0x49, 0x89, 0xff}, {0x49, 0x89, 0xf7}, {0x49, 0x89, 0xd7}, {0x49, 0x89, 0xcf}, {0x4d, 0x89, 0xc7}, {0x4d, 0x89, 0xcf},
}

func when(part bool, code []byte, more ...byte) []byte {
	if part {
		return append(code, more...)
	}
	return code
}

func (e *envelope) build(has capsule.Envelope, closed bool) {
	if closed {
		e.entry, e.ret, e.trap = append(e.entry[:0], int3), append(e.ret[:0], int3), append(e.trap[:0], int3)
		return
	}
	e.entry = when(has.Saves, e.entry[:0], 0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57) // push rbx, rbp, r12 to r15
	e.entry = append(e.entry, takeContext[has.ArgWords][:]...)
	e.entry = when(has.Floats, e.entry,
		0x41, 0x0f, 0xae, 0x5f, abi.CallerFloat, // stmxcsr
		0x41, 0xc7, 0x47, abi.CallerFloat+4, 0x80, 0x1f, 0, 0, // mov dword, 0x1f80
		0x41, 0x0f, 0xae, 0x57, abi.CallerFloat+4) // ldmxcsr
	e.entry = when(has.Polls, e.entry, 0x4d, 0x8b, 0x77, abi.Poll)       // mov r14
	e.entry = when(has.Traps, e.entry, 0x49, 0x89, 0x67, abi.EntryStack) // store rsp

	e.ret = leave(has, append(e.ret[:0], 0x31, 0xc0)) // xor eax, eax

	e.trap = e.trap[:0]
	if has.Traps {
		e.trap = leave(has, append(e.trap,
			0x41, 0x8f, 0x47, abi.TrapPC, // pop
			0x49, 0x89, 0x67, abi.TrapStack, // store rsp
			0x49, 0x8b, 0x67, abi.EntryStack, // load rsp
			0x31, 0xc0, // xor eax, eax
			0x49, 0x89, 0x07, 0x49, 0x89, 0x47, abi.Result1, // store rax to both results
			0xb0, abi.TagTrap)) // mov al
	}
}

func leave(has capsule.Envelope, code []byte) []byte {
	code = when(has.Wide, code, 0xc5, 0xf8, 0x77)                                            // vzeroupper
	code = when(has.Floats, code, 0x41, 0x0f, 0xae, 0x57, abi.CallerFloat)                   // ldmxcsr
	code = when(has.Saves, code, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b) // pop r15 to r12, rbp, rbx
	return append(code, 0xc3)                                                                // ret
}

// terminal returns the bytes of a terminal.
func (e *envelope) terminal(k capsule.Kind) []byte {
	switch k {
	case capsule.EntryTerminal:
		return e.entry
	case capsule.ReturnTerminal:
		return e.ret
	}
	return e.trap
}

// nops holds the padding instruction of each length.
var nops = [...]string{
	1: "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// isPadding reports whether filler is the canonical padding of its size, in code or in data.
func isPadding(filler []byte, data bool) bool {
	for len(filler) > 0 {
		want := nops[min(len(filler), len(nops)-1)]
		if data {
			want = "\xcc"
		}
		if string(filler[:len(want)]) != want {
			return false
		}
		filler = filler[len(want):]
	}
	return true
}
