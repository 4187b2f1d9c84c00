// Package envelope, only for Residua's own composer and code generator, has the bytes of the
// terminals of an executable image: the code that enters it, returns from it and leaves it after a
// trap.
package envelope

import (
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/capsule"
)

// takeContext is MOV R15 from the register that follows each number of words.
var takeContext = [abi.EntryWords + 1]string{"\x49\x89\xff", "\x49\x89\xf7", "\x49\x89\xd7", "\x49\x89\xcf", "\x4d\x89\xc7", "\x4d\x89\xcf"}

// ownFloat is the spare half of the context's word for the caller's MXCSR.
const ownFloat = abi.CallerFloat + 4

// MaxSize bounds the size of a terminal.
const MaxSize = 48

// Append appends a terminal, given by its kind, to code. The envelope must have at most abi.EntryWords words.
func Append(code []byte, e capsule.Envelope, terminal capsule.Kind) []byte {
	switch {
	case terminal == capsule.EntryTerminal:
		return enter(code, e)
	case terminal == capsule.ReturnTerminal:
		return leave(append(code, 0x31, 0xc0), e) // xor eax, eax
	case terminal == capsule.TrapTerminal && e.Traps:
		return leave(append(code,
			0x41, 0x8f, 0x47, abi.TrapPC, // pop [r15+TrapPC]
			0x49, 0x89, 0x67, abi.TrapStack, // mov [r15+TrapStack], rsp
			0x49, 0x8b, 0x67, abi.EntryStack, // mov rsp, [r15+EntryStack]
			0x31, 0xc0, // xor eax, eax
			0x49, 0x89, 0x07, // mov [r15+Result0], rax
			0x49, 0x89, 0x47, abi.Result1, // mov [r15+Result1], rax
			0xb0, abi.TagTrap, // mov al, TagTrap
		), e)
	}
	return code
}

func enter(code []byte, e capsule.Envelope) []byte {
	if e.Saves {
		code = append(code, 0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57) // push rbx, rbp, r12 to r15
	}
	code = append(code, takeContext[e.ArgWords]...)
	if e.Floats {
		code = append(code,
			0x41, 0x0f, 0xae, 0x5f, abi.CallerFloat, // stmxcsr [r15+CallerFloat]
			0x41, 0xc7, 0x47, ownFloat, 0x80, 0x1f, 0, 0, // mov dword [r15+ownFloat], 0x1f80
			0x41, 0x0f, 0xae, 0x57, ownFloat, // ldmxcsr [r15+ownFloat]
		)
	}
	if e.Polls {
		code = append(code, 0x4d, 0x8b, 0x77, abi.Poll) // mov r14, [r15+Poll]
	}
	if e.Traps {
		code = append(code, 0x49, 0x89, 0x67, abi.EntryStack) // mov [r15+EntryStack], rsp
	}
	return code
}

func leave(code []byte, e capsule.Envelope) []byte {
	if e.Wide {
		code = append(code, 0xc5, 0xf8, 0x77) // vzeroupper
	}
	if e.Floats {
		code = append(code, 0x41, 0x0f, 0xae, 0x57, abi.CallerFloat) // ldmxcsr [r15+CallerFloat]
	}
	if e.Saves {
		code = append(code, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b) // pop r15 to r12, rbp, rbx
	}
	return append(code, 0xc3) // ret
}
