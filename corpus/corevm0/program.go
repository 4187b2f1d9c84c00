// Package corevm0, for tests and benchmarks of the compiler, is CoreVM0, a typed stack machine of
// sixteen opcodes, with its verifier, its workloads and its 51 conformance cases.
//
// [Run] is the interpreter. Its file stands alone and is also available as
// [Source], so the same text is tested Go code, compiler input and baseline.
package corevm0

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/corpus/internal/guest"
)

// Source is the Go file that defines [Run].
//
//go:embed interp.go
var Source string

// Version returns the version of the program and manifest formats.
func Version() seal.Version { return seal.Version{1, 0, 0} }

// A Type is the type of an argument, a local or a stack slot. Its value is its
// tag in the program hash.
type Type uint8

// The types.
const (
	Bool Type = iota
	I64
	F64
	ArrayF64
)

func (t Type) String() string {
	if t > ArrayF64 {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return [...]string{"Bool", "I64", "F64", "ArrayF64"}[t]
}

// A Program is code with the declarations that [Program.Verify] holds it to.
type Program struct {
	Args     []Type
	Locals   []Type
	MaxStack int // the exact depth that the stack reaches
	Code     []Instr
}

// Hash returns the identity of a verified program.
func (p *Program) Hash() seal.Hash {
	e := seal.New("NAUX:corevm0:program:v1")
	e.Version(Version())
	for _, types := range [][]Type{p.Args, p.Locals} {
		e.Count(len(types))
		for _, t := range types {
			e.U8(uint8(t))
		}
	}
	e.Count(p.MaxStack)
	e.Count(len(p.Code))
	for _, in := range p.Code {
		e.U8(uint8(in.Op))
		switch in.Op.info().operand {
		case constant:
			e.U64(uint64(in.Arg))
		case index:
			e.U32(uint32(in.Arg))
		}
	}
	return e.Sum()
}

// The errors of [Program.Eval], beside those of the verifier.
var (
	ErrBounds    = errors.New("corevm0: index outside the array")
	ErrSignature = errors.New("corevm0: the interpreter takes the arguments (), (ArrayF64) or (ArrayF64, I64)")
)

// Eval verifies the program and interprets it with [Run]. The Bounds outcome is
// [ErrBounds].
func (p *Program) Eval(array []float64, reps int64) (result float64, err error) {
	if err := p.Verify(); err != nil {
		return 0, err
	}
	if n := len(p.Args); n > 2 || !slices.Equal(p.Args, []Type{ArrayF64, I64}[:n]) {
		return 0, ErrSignature
	}
	// The only index that verification leaves open is the array's.
	if guest.Catch(ErrBounds, func() { result = Run(p.Code, array, reps) }) != nil {
		return 0, ErrBounds
	}
	return result, nil
}
