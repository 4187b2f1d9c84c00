// Package modeltest, only for Residua's own tests, holds the validator's model of the processor up
// to a real one.
//
// It makes short runs of random instructions, with random operands and the
// model's prediction of the outcome. Running them is left to a test that can.
package modeltest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/internal/x86/x86test"
	"github.com/residua/residua/x64target"
)

// State is what an instruction can see. RSP and R15 are not part of it: R15 must
// point to Memory, which must be aligned to 16 bytes.
type State struct {
	Memory  [192]byte
	Vector  [16][64]byte
	General [16]uint64
	K1      uint64
	Flags   uint64 // RFLAGS; a trial sets them before it reads them
}

// A Trial is some instructions, none of which faults, and the state to run them in.
type Trial struct {
	Form   string // the mnemonic of the last
	Code   []byte
	Before State

	model  model
	target x64target.Target
}

// Trials calls yield with n trials for each form of the target, transfers of control aside.
// In each, the model claims to know something that the last instruction produced.
func Trials(r *rand.Rand, target x64target.Target, n int, yield func(*Trial)) {
	forms := slices.DeleteFunc(x86.Forms(), func(f x86.Form) bool { return f.Does.Transfers() || !x86test.Available(&f, target) })
	comparisons := slices.DeleteFunc(slices.Clone(forms), func(f x86.Form) bool {
		return f.Does != x86.Compare && f.Does != x86.CompareImm && f.Does != x86.CompareFloat
	})
	for _, f := range forms {
		for made, tries := 0, 0; made < n; tries++ {
			if tries > 1000*n {
				panic("modeltest: the model knows nothing of " + f.Name)
			}
			run := []x86.Form{comparisons[r.IntN(len(comparisons))]}
			for range r.IntN(3) {
				run = append(run, forms[r.IntN(len(forms))])
			}
			if t := newTrial(r, target, append(run, f)); t != nil {
				yield(t)
				made++
			}
		}
	}
}

// newTrial returns nil if the instructions might fault, or if the last one teaches the model nothing.
func newTrial(r *rand.Rand, target x64target.Target, forms []x86.Form) *Trial {
	last := forms[len(forms)-1]
	t := &Trial{Form: last.Name, target: target}
	t.model.begin(r, target, &last, &t.Before)
	for _, f := range forms {
		code, in := x86test.Sample(r, &f, target, runnable)
		t.Code = append(t.Code, code...)
		if !t.model.step(&in) {
			return nil
		}
	}
	return t
}

// runnable accepts an instruction that touches no memory but the State's.
func runnable(in *x86.Instr) bool {
	if in.Does == x86.Address || in.Does == x86.Prefetch {
		return in.Base != x86.RIP && in.Base != x86.RSP
	}
	return !in.InMemory() || in.At(x86.R15) && in.Disp&^0x70 == 0
}

func learned(before, after cpu.Registers) bool {
	news := func(old, now term.Term) bool { return now != old && now != term.Poison }
	for r := range 16 {
		if news(before.General[r], after.General[r]) || news(before.Vector[r], after.Vector[r]) {
			return true
		}
	}
	return news(before.K1, after.K1) || after.Flags != before.Flags && after.Flags.X != term.Poison && after.Flags.Y != term.Poison
}

// Check compares all that the model knows with the state that a processor reached.
func (t *Trial) Check(after *State) error {
	word := func(x uint64) []byte { return binary.LittleEndian.AppendUint64(nil, x) }
	var err error
	expect := func(place string, x term.Term, got []byte) {
		if want := t.model.eval(x); err == nil && !want.matches(got) {
			err = fmt.Errorf("% x: %s is %x; the model has %s, which is %x", t.Code, place, got, t.model.terms.String(x), want.bits[:len(got)])
		}
	}
	for r := range 16 {
		if t.model.cpu.Reserved>>r&1 == 0 {
			expect(fmt.Sprint("general register ", r), t.model.cpu.Get(x86.Reg(r), 8), word(after.General[r]))
		}
		expect(fmt.Sprint("vector register ", r), t.model.cpu.Vector[r], after.Vector[r][:16<<t.target])
	}
	expect("k1", t.model.cpu.K1, word(after.K1))
	for cc := range x86.CC(16) {
		expect(fmt.Sprint("condition ", cc), t.model.terms.Bit(t.model.cpu.Condition(cc)), []byte{holds(cc, after.Flags)})
	}
	if err == nil && after.Memory != t.model.memory {
		err = fmt.Errorf("% x: memory is %x; the model has %x", t.Code, after.Memory, t.model.memory)
	}
	return err
}

// holds returns 1 if RFLAGS meet a condition.
func holds(cc x86.CC, flags uint64) byte {
	carry, parity, zero, sign, overflow := flags, flags>>2, flags>>6, flags>>7, flags>>11
	less := sign ^ overflow
	return byte([...]uint64{overflow, carry, zero, carry | zero, sign, parity, less, less | zero}[cc/2]^uint64(cc)) & 1
}
