// Package bpf is an interpreter of classic BPF packet filters, with an
// assembler, sample filters and packets, and a filter generator.
//
// Results are those of the VM of golang.org/x/net/bpf: shifts by 32 or more
// give zero, indirect offsets do not wrap and scratch memory starts as zero.
// That VM lacks "neg" and "ldx len", which work here.
//
// The file of [Run] and [Count] stands alone and is available as [Source]. The
// parameter to make static is code.
package bpf

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
)

// Source is the Go file that defines [Run] and [Count].
//
//go:embed interp.go
var Source string

// MaxInstrs is the greatest length of a filter.
const MaxInstrs = 4096

const (
	classMask = 0x07
	// Linux gives absolute loads from here on other meanings.
	firstExtension = 0xfffff000
)

// The causes of an [Error].
var (
	ErrSyntax   = errors.New("not an instruction")
	ErrLabel    = errors.New("label is undefined or defined twice")
	ErrLimit    = errors.New("more than 4096 instructions")
	ErrOpcode   = errors.New("unknown opcode or extension")
	ErrJump     = errors.New("jump goes backward, too far or past the end")
	ErrScratch  = errors.New("scratch index is over 15")
	ErrDivision = errors.New("division by the constant zero")
	ErrNoReturn = errors.New("filter does not end with ret")
)

// An Error tells why a filter was refused.
type Error struct {
	PC    int
	Line  int // from 1; zero if the filter was not text
	Cause error
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("bpf: line %d: %v", e.Line, e.Cause)
	}
	return fmt.Sprintf("bpf: instruction %d: %v", e.PC, e.Cause)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Verify checks that code is safe to run on any packet. The error is an
// [*Error].
func Verify(code []Instr) error {
	if err := verify(code); err != nil {
		return err
	}
	return nil
}

func verify(code []Instr) *Error {
	if len(code) > MaxInstrs {
		return &Error{PC: MaxInstrs, Cause: ErrLimit}
	}
	for pc, in := range code {
		if cause := check(in, uint32(len(code)-pc-1)); cause != nil {
			return &Error{PC: pc, Cause: cause}
		}
	}
	if last := len(code) - 1; last < 0 || code[last].Op&classMask != RET {
		return &Error{PC: max(last, 0), Cause: ErrNoReturn}
	}
	return nil
}

func check(in Instr, following uint32) error {
	i := slices.IndexFunc(forms, func(f form) bool { return f.op == in.Op })
	switch {
	case i < 0, forms[i].operand == "[k]" && in.K >= firstExtension:
		return ErrOpcode
	case forms[i].operand == "M[k]" && in.K >= MemWords:
		return ErrScratch
	case in.K == 0 && (in.Op == ALU|DIV|K || in.Op == ALU|MOD|K):
		return ErrDivision
	case in.Op == JMP|JA && in.K >= following, isBranch(in.Op) && uint32(max(in.Jt, in.Jf)) >= following:
		return ErrJump
	}
	return nil
}

func isBranch(op uint16) bool { return op&classMask == JMP && op != JMP|JA }
