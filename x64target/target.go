// Package x64target, for users who pin an instruction set, names the x86-64 processors that code is
// generated for.
//
// The packages below it turn Machine IR into bytes: legalize rewrites the IR
// until each operation is about one instruction, codegen plans and encodes it,
// and capsule holds the result for the composer and the validator.
package x64target

import (
	"fmt"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
)

// Target is a set of instructions. Each holds those before it, and a program
// gives the same results on all.
type Target uint8

// The targets.
const (
	Baseline Target = iota // SSE2: every x86-64 processor
	AVX2                   // x86-64-v3: AVX2, BMI1, BMI2, FMA, LZCNT and POPCNT
	AVX512                 // x86-64-v4: AVX-512 F, BW, CD, DQ and VL
)

var names = [...]string{Baseline: "baseline", AVX2: "avx2", AVX512: "avx512"}

// Targets returns every target, the baseline first.
func Targets() []Target { return []Target{Baseline, AVX2, AVX512} }

// Valid reports whether t is one of the targets.
func (t Target) Valid() bool { return int(t) < len(names) }

func (t Target) String() string {
	if !t.Valid() {
		return fmt.Sprintf("target(%d)", uint8(t))
	}
	return names[t]
}

// MarshalText implements encoding.TextMarshaler.
func (t Target) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Target) UnmarshalText(text []byte) error {
	for i, name := range names {
		if name == string(text) {
			*t = Target(i)
			return nil
		}
	}
	return fmt.Errorf("unknown target %q: use baseline, avx2 or avx512", text)
}

// Features returns what the optimizer may assume of the target.
func (t Target) Features() machineir.Features { return machineir.Features{VectorBytes: 16 << t} }

// Policy returns the version of the code generator's choices. It rises whenever
// the same Machine IR would give other bytes.
func Policy() seal.Version { return seal.Version{1, 11, 0} }
