// Package bpf, only for tests and benchmarks of the compiler, is an interpreter of classic BPF packet
// filters, with an assembler, sample filters and packets, and a filter generator.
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

// maxInstrs is the greatest length of a filter.
const maxInstrs = 4096

const (
	classMask = 0x07
	// Linux gives absolute loads from here on other meanings.
	firstExtension = 0xfffff000
)

// The causes of a filterError.
var (
	errSyntax   = errors.New("not an instruction")
	errLabel    = errors.New("label is undefined or defined twice")
	errLimit    = errors.New("more than 4096 instructions")
	errOpcode   = errors.New("unknown opcode or extension")
	errJump     = errors.New("jump goes backward, too far or past the end")
	errScratch  = errors.New("scratch index is over 15")
	errDivision = errors.New("division by the constant zero")
	errNoReturn = errors.New("filter does not end with ret")
)

// A filterError tells why a filter was refused.
type filterError struct {
	PC    int
	Line  int // from 1; zero if the filter was not text
	Cause error
}

func (e *filterError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("bpf: line %d: %v", e.Line, e.Cause)
	}
	return fmt.Sprintf("bpf: instruction %d: %v", e.PC, e.Cause)
}

// Unwrap returns the cause.
func (e *filterError) Unwrap() error { return e.Cause }

// findFault returns why code is not safe to run on any packet, or nil.
func findFault(code []Instr) *filterError {
	if len(code) > maxInstrs {
		return &filterError{PC: maxInstrs, Cause: errLimit}
	}
	for pc, in := range code {
		if cause := check(in, uint32(len(code)-pc-1)); cause != nil {
			return &filterError{PC: pc, Cause: cause}
		}
	}
	if last := len(code) - 1; last < 0 || code[last].Op&classMask != RET {
		return &filterError{PC: max(last, 0), Cause: errNoReturn}
	}
	return nil
}

func check(in Instr, following uint32) error {
	i := slices.IndexFunc(forms, func(f form) bool { return f.op == in.Op })
	switch {
	case i < 0, forms[i].operand == "[k]" && in.K >= firstExtension:
		return errOpcode
	case forms[i].operand == "M[k]" && in.K >= MemWords:
		return errScratch
	case in.K == 0 && (in.Op == ALU|DIV|K || in.Op == ALU|MOD|K):
		return errDivision
	case in.Op == JMP|JA && in.K >= following, isBranch(in.Op) && uint32(max(in.Jt, in.Jf)) >= following:
		return errJump
	}
	return nil
}

func isBranch(op uint16) bool { return op&classMask == JMP && op != JMP|JA }
