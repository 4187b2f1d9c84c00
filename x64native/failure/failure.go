// Package failure, for programs that make evidence, names the ways in which running for evidence,
// or checking evidence, can fail. None of them ever leads to another engine being tried.
package failure

import "fmt"

// Kind is one way to fail. Test for it with errors.Is.
type Kind string

// The kinds.
const (
	UnsupportedHost            Kind = "evidence needs Linux on x86-64"
	InvalidSourceBoundArtifact Kind = "the image is not bound to its source"
	HostDescriptorMismatch     Kind = "the image was not compiled for the evidence profile"
	InputArityMismatch         Kind = "wrong number of arguments"
	InputTypeMismatch          Kind = "argument of the wrong type"
	NonCanonicalInput          Kind = "argument is not canonical"
	InputSpanOverflow          Kind = "array argument does not fit the address space"
	InputOutputOverlap         Kind = "array argument overlaps the output area"
	CodeLimit                  Kind = "code is empty or too large"
	MappingFailed              Kind = "code could not be mapped"
	CopyHashMismatch           Kind = "code changed while it was copied"
	ProtectFailed              Kind = "code could not be made executable"
	RxHashMismatch             Kind = "code changed when it was made executable"
	EntryABIMismatch           Kind = "entry does not take the words of its signature"
	UnknownOutcomeTag          Kind = "code returned an unknown outcome"
	NonCanonicalOutput         Kind = "result is not canonical"
	ForeignArrayResult         Kind = "result points to memory that it may not"
	MXCSRNotRestored           Kind = "code did not restore MXCSR"
	UnmapFailed                Kind = "code could not be unmapped"
	NativeFault                Kind = "child running native code failed"
	NativeTimeout              Kind = "child running native code timed out"
	FallbackObserved           Kind = "record comes from a fallback"
	EvidenceMismatch           Kind = "evidence does not match"
	LimitExceeded              Kind = "limit exceeded"
	MetricOverflow             Kind = "count does not fit its field"
	MalformedRecord            Kind = "malformed record"
)

func (k Kind) Error() string { return string(k) }

// With returns an error of the kind with a detail, formatted as by fmt.Errorf.
func (k Kind) With(format string, args ...any) error {
	return fmt.Errorf("%w: %w", k, fmt.Errorf(format, args...))
}

// Mismatch names the first field in which a record differs from what it should be.
type Mismatch struct {
	Field     string
	Got, Want string
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("%v: %s is %s, not %s", EvidenceMismatch, m.Field, m.Got, m.Want)
}

// Unwrap returns EvidenceMismatch.
func (m *Mismatch) Unwrap() error { return EvidenceMismatch }
