package specialize

import (
	"cmp"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/policy"
)

// Policy says which programs are admitted, and how freely they are transformed.
type Policy uint8

// The policies.
const (
	// Default admits every program.
	Default Policy = iota
	// Strict is for evidence. It admits programs on unit, bool, i64, f64, tuples,
	// sums and dynamic read-only spans of f64, whose only effect is a bounds trap,
	// with at most two loops or recursions. It unfolds only helpers that have no
	// effect and whose control is static, gives each residual function its
	// source's effect row and results, and works first in, first out.
	Strict
)

func (p Policy) String() string {
	if p == Strict {
		return "strict"
	}
	return "default"
}

// Version returns the version of the policy's rules.
func (p Policy) Version() seal.Version {
	if p == Strict {
		return seal.Version{1, 2, 0}
	}
	return seal.Version{1, 0, 0}
}

// Hash returns the identity of the policy, with its version and hard caps.
func (p Policy) Hash() seal.Hash {
	e := seal.New("residua:specialize:policy:v1")
	e.Text(p.String())
	e.Version(p.Version())
	e.U32(policy.MaxDepth)
	for _, most := range budget.MaxBudget() {
		e.U64(uint64(most))
	}
	return e.Sum()
}

func (p Policy) rules() policy.Rules {
	if p == Strict {
		return policy.Strict()
	}
	return policy.Rules{}
}

// The rules of the strict policy, as the causes of an *AdmissionError.
var (
	ErrType        = policy.ErrType
	ErrEffect      = policy.ErrEffect
	ErrOperation   = policy.ErrOperation
	ErrStaticArray = policy.ErrStaticArray
	ErrRecursion   = policy.ErrRecursion
)

// AdmissionError is the strict policy's refusal of a program or a request.
type AdmissionError struct {
	Rule    error
	Subject string // what breaks it
	Pos     core.Position
}

func (e *AdmissionError) Error() string {
	return "specialize: " + (&core.CompileError{Pos: e.Pos, Msg: fmt.Sprintf("strict policy: %s: %v", e.Subject, e.Rule)}).Error()
}

// Unwrap returns the rule.
func (e *AdmissionError) Unwrap() error { return e.Rule }

func (v *Validated) admit() error {
	for _, s := range v.request.Static {
		if s.Value.typ.HasViews() {
			return &AdmissionError{Rule: policy.ErrStaticArray, Subject: s.Path}
		}
	}
	f, refused := policy.Admit(v.source, v.entries)
	if refused == nil {
		return nil
	}
	pos := v.source.Program.Positions.At(cmp.Or(refused.Pos, f.Pos))
	pos.Func = f.Name
	return &AdmissionError{Rule: refused.Rule, Subject: refused.Subject, Pos: pos}
}
