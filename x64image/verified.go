package x64image

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64image/internal/validate"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
)

// Verified is an executable image that has been shown to compute its Machine IR.
// Only [Verify], [VerifySafe] and [Pending.Proved] make one, and nothing changes it afterwards: it has its own copy
// of the bytes and hands out only copies. The zero Verified is not Valid and holds no code.
type Verified struct {
	code           string
	codeHash, seal seal.Hash
	target         x64target.Target
	policy         seal.Version
	envelope       capsule.Envelope
	facts          validate.Facts
	safe           bool
}

// Stack says how much native stack an image needs, counted down from RSP at the
// entry's first instruction. If it is Bounded, no run uses more than Bytes. If
// not, a stack is enough that has Bytes below that point and Bytes below its limit.
type Stack = validate.Stack

// ReturnSite describes an address that a call pushes: its Offset in the image, the
// index and Frame size of its Func, its source Pos, and the index of its Trap or -1.
type ReturnSite = validate.ReturnSite

// Valid reports whether v came from [Verify]. It may be called on nil.
func (v *Verified) Valid() bool { return v != nil && v.code != "" }

// Safe reports whether v came with a proof, so that its Machine IR is memory safe. It may be called on nil.
func (v *Verified) Safe() bool { return v != nil && v.safe }

// Len returns the size of the code in bytes.
func (v *Verified) Len() int { return len(v.code) }

// Code returns a copy of the code. The entry is at offset 0, which must be mapped at a multiple of 64.
func (v *Verified) Code() []byte { return []byte(v.code) }

// CopyTo copies the code to dst, and returns the number of bytes copied.
func (v *Verified) CopyTo(dst []byte) int { return copy(dst, v.code) }

// CodeHash returns the SHA-256 of the code.
func (v *Verified) CodeHash() seal.Hash { return v.codeHash }

// Seal returns the image's seal, which covers the code, both capsules and the receipts. It is zero if the capsules had none.
func (v *Verified) Seal() seal.Hash { return v.seal }

// Target returns the instruction set that the code keeps within.
func (v *Verified) Target() x64target.Target { return v.target }

// Policy returns the version of the code generator that the capsules name.
func (v *Verified) Policy() seal.Version { return v.policy }

// Envelope returns the parts that the entry and the exits have.
func (v *Verified) Envelope() capsule.Envelope { return v.envelope }

// ArgWords returns the number of argument words that come before the context pointer.
func (v *Verified) ArgWords() int { return int(v.envelope.ArgWords) }

// Evidence reports whether the image fits the evidence profile: it is baseline code that
// keeps the System V registers, sets MXCSR, and leaves only by returning or trapping.
func (v *Verified) Evidence() bool {
	return v.target == x64target.Baseline && v.envelope.Saves && v.envelope.Floats && !v.Yields() && !v.Exits()
}

// Stack returns the image's need for native stack.
func (v *Verified) Stack() Stack { return v.facts.Stack }

// Yields reports whether the code may call the context's yield routine.
func (v *Verified) Yields() bool { return v.facts.Yields }

// Exits reports whether the code may call the context's exit routine.
func (v *Verified) Exits() bool { return v.facts.Exits }

// TakesSlotAddresses reports whether the code may hold an address in one of its frames, so that they must not move.
func (v *Verified) TakesSlotAddresses() bool { return v.facts.Slots }

// ReturnSite looks up a return address, given as an offset in the image.
func (v *Verified) ReturnSite(offset int) (ReturnSite, bool) {
	i, ok := slices.BinarySearchFunc(v.facts.Sites, offset, func(s ReturnSite, offset int) int {
		return cmp.Compare(int(s.Offset), offset)
	})
	if !ok {
		return ReturnSite{}, false
	}
	return v.facts.Sites[i], true
}
