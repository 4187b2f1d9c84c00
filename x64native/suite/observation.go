package suite

import (
	"fmt"
	"strconv"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/support/record"
)

// Observation is all that evidence keeps of what a run did. It holds no address and no NaN but the canonical one.
type Observation struct {
	Outcome uint8 `json:"outcome"` // abi.TagReturn or abi.TagTrap
	// Words holds the words of the results, with zeros to make at least two, and
	// all zero after a trap. Addresses are replaced as Scheme.Result says.
	Words   []Word   `json:"words"`
	Effects []Effect `json:"effects"` // the trap, if there was one
	// Written hashes the contents of the arguments afterwards, if the program may write to them,
	// and under the general scheme those of the results that hold views. If there are none it is zero.
	Written seal.Hash `json:"written"`
}

// Fields lists the observation.
func (o *Observation) Fields(f *record.Fields) {
	record.U8(f, "outcome", &o.Outcome)
	record.List(f, "words", &o.Words, record.U64)
	record.List(f, "effects", &o.Effects, record.U8)
	record.Hash(f, "written", &o.Written)
}

// Word is 64 bits. Its text is hexadecimal, as many readers of JSON would round a number.
type Word uint64

// MarshalText implements encoding.TextMarshaler.
func (w Word) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x", uint64(w)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Word) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	*w = Word(n)
	return err
}

// Effect is a trap's fault. Its text is the fault's name.
type Effect op.Fault

// MarshalText implements encoding.TextMarshaler.
func (e Effect) MarshalText() ([]byte, error) { return []byte(op.Fault(e).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Effect) UnmarshalText(text []byte) error {
	*e = Effect(op.FaultNamed(string(text)))
	if *e == 0 {
		return fmt.Errorf("%q is not a trap", text)
	}
	return nil
}

// Identity names the code that a workload was compiled to.
type Identity struct {
	Artifact  seal.Hash `json:"artifact"`  // the program, the compiler's policy, the other three, and the image's seal
	Plan      seal.Hash `json:"plan"`      // instruction selection, allocation and layout
	Code      seal.Hash `json:"code"`      // the SHA-256 of the bytes
	MachineIR seal.Hash `json:"machineIR"` // as lowered, before any optimization: what native runs are compared with
}

// Fields lists the identity.
func (id *Identity) Fields(f *record.Fields) {
	record.Hash(f, "artifact", &id.Artifact)
	record.Hash(f, "plan", &id.Plan)
	record.Hash(f, "code", &id.Code)
	record.Hash(f, "machineIR", &id.MachineIR)
}
