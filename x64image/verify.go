// Package x64image, for tools that drive one stage of the compiler, checks that the bytes of an
// image compute its Machine IR.
//
// [Verify] decodes an image without the help of the code that made it, and
// validates each block against the IR. [VerifySafe] does so for IR that has been proved memory safe,
// and its result is the only thing that the runner will map. docs/validation.md says what that proves.
//
// The composer, which this package does not import, is x64image/compose.
package x64image

import (
	"math"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/support/spare"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64image/internal/decode"
	"github.com/residua/residua/x64image/internal/validate"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// Verify shows that an executable image was composed from a set of capsules, and that
// it computes the final Machine IR. It trusts none of the three, and changes none.
// Any error is a [*reject.Error]. It may be called from many goroutines at once.
func Verify(final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Verified, error) {
	return VerifyWithin(core.Limits{Size: math.MaxInt}, final, set, image)
}

// VerifyWithin is [Verify] under limits. Their error is no verdict on the image.
func VerifyWithin(limits core.Limits, final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Verified, error) {
	v, err := verify(limits, final, set, image)
	if err == nil {
		err = reject.Unproved(safety.CheckHeap(final))
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// VerifySafe is [VerifyWithin] for the program of a proof of safety. Its result is [Verified.Safe].
func VerifySafe(limits core.Limits, proof safety.Proof, set *capsule.Set, image *capsule.Image) (*Verified, error) {
	pending, err := VerifyAhead(limits, proof.Program(), set, image)
	if err != nil {
		return nil, err
	}
	return pending.Proved(proof)
}

// Pending is an image that computes its Machine IR, which is yet to be proved safe. Nothing that runs code accepts it.
type Pending struct {
	final    *machineir.Program
	verified Verified
}

// VerifyAhead is the part of [VerifySafe] that needs no proof, and so may run beside the prover.
// The program must not change until [Pending.Proved] has done the rest.
func VerifyAhead(limits core.Limits, final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Pending, error) {
	v, err := verify(limits, final, set, image)
	if err != nil {
		return nil, err
	}
	return &Pending{final, *v}, nil
}

// Proved returns the image as [Verified.Safe], if the proof is of the program that it computes.
func (p *Pending) Proved(proof safety.Proof) (*Verified, error) {
	if p == nil || p.final == nil || proof.Program() != p.final {
		return nil, &reject.Error{Reason: reject.Program, Offset: -1, Detail: "the proof is not of the program that the image computes"}
	}
	v := p.verified
	v.safe = true
	return &v, nil
}

func verify(limits core.Limits, final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Verified, error) {
	code, facts, err := check(limits, final, set, image, false)
	if err != nil {
		return nil, err
	}
	return &Verified{
		code:     unsafe.String(&code[0], len(code)), // nothing else refers to this copy
		codeHash: image.CodeHash, seal: image.Seal,
		target: set.Target, policy: set.Policy, envelope: set.Envelope, facts: facts,
	}, nil
}

// Closed sums up a closed image that has been decoded and validated.
// It holds no code, and nothing that runs code accepts it.
type Closed struct {
	CodeHash, Seal seal.Hash
	Totals         capsule.Totals
	Relocations    int
	Edges          int // of the control-flow graph: the entry's, jumps, calls, cases, and falls into a label
}

// VerifyClosed is [Verify] for a closed image, whose terminals are INT3.
func VerifyClosed(final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Closed, error) {
	if _, _, err := check(core.Limits{Size: math.MaxInt}, final, set, image, true); err != nil {
		return nil, err
	}
	closed := &Closed{image.CodeHash, image.Seal, image.Totals, len(image.Relocations), 1 + len(image.FallsInto)}
	for _, r := range image.Relocations {
		if r.Link != capsule.Address {
			closed.Edges++
		}
	}
	return closed, nil
}

type checker struct {
	image     decode.Image
	validator validate.Validator
}

var checkers spare.Pool[checker]

// check returns the private copy of the code that it checked.
func check(limits core.Limits, final *machineir.Program, set *capsule.Set, image *capsule.Image, closed bool) (code []byte, facts validate.Facts, err error) {
	switch {
	case final == nil || set == nil || image == nil:
		return nil, facts, &reject.Error{Reason: reject.Program, Offset: -1, Detail: "the program, the capsules or the image is nil"}
	case slices.Contains(final.Funcs, nil):
		return nil, facts, &reject.Error{Reason: reject.Program, Offset: -1, Detail: "a function is nil"}
	case image.Closed != closed:
		return nil, facts, &reject.Error{Reason: reject.Terminal, Offset: -1, Detail: "a closed image and an executable one cannot stand for each other"}
	}
	size := final.Size()
	if err := limits.Admit(size); err != nil {
		return nil, facts, err
	}
	c := checkers.Get(size)
	c.validator.Context = limits.Context
	defer func() {
		// The decoder and the validator unwind from the first fault that they find.
		switch fault := recover().(type) {
		case nil:
		case *reject.Error:
			err = fault
		case validate.Canceled:
			err = limits.Err()
		default:
			panic(fault)
		}
		c.image.Release()
		c.validator.Release()
		checkers.Put(c, max(size, len(image.Code)/16)) // The image may be far larger than it should be.
	}()
	c.image.Decode(final, set, image)
	facts = c.validator.Validate(&c.image)
	return c.image.Code, facts, nil
}
