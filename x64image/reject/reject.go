// Package reject, for users who inspect a failed validation, defines the error with which the
// decoder and the validator refuse an image.
//
// A rejection of the compiler's own output is a fault in the compiler, never in the user's program.
package reject

import (
	"fmt"
	"strings"

	"github.com/residua/residua/machineir"
)

// Reason is the kind of a rejection. errors.Is matches an [*Error] with its Reason.
type Reason string

func (r Reason) Error() string { return string(r) }

// The decoder's reasons.
const (
	Limit       Reason = "limit exceeded"
	Layout      Reason = "fragments out of order"
	Ownership   Reason = "byte with no owner or two" // a gap, an overlap, an orphan, or a span outside its capsule
	Truncated   Reason = "image truncated"
	Trailing    Reason = "trailing bytes"
	Drift       Reason = "byte differs from its source"
	Terminal    Reason = "wrong terminal"
	Instruction Reason = "instruction not allowed"
	Relocation  Reason = "bad relocation"
	Escape      Reason = "control escapes the graph"
	Replay      Reason = "receipt differs from the replay"
	Seal        Reason = "seal mismatch"
)

// The validator's reasons.
const (
	Program     Reason = "ill-formed Machine IR"
	Certificate Reason = "ill-formed certificate"
	Envelope    Reason = "envelope does not fit the code"
	Value       Reason = "value differs"
	Effect      Reason = "effect differs" // a load, store, division, call, check or poll
	Control     Reason = "control flow differs"
	Stack       Reason = "stack misused"
)

// Unsafe is the reason when the bytes compute the Machine IR, but that has not been shown to be safe.
const Unsafe Reason = "unsafe Machine IR"

// Error says why an image was refused, and where.
type Error struct {
	Reason Reason
	Func   string            // the function's name, or empty if the fault is in none
	Block  machineir.BlockID // of Func
	Offset int               // in the image, or -1 if the fault is at no one byte
	Value  machineir.Value   // the value or instruction that differs, or NoValue
	Detail string
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString("image rejected: ")
	if e.Func != "" {
		fmt.Fprintf(&b, "%s: b%d: ", e.Func, e.Block)
	}
	if e.Offset >= 0 {
		fmt.Fprintf(&b, "offset %#x: ", e.Offset)
	}
	if e.Value != machineir.NoValue {
		fmt.Fprintf(&b, "v%d: ", e.Value)
	}
	fmt.Fprintf(&b, "%s: %s", e.Reason, e.Detail)
	return b.String()
}

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Reason }
