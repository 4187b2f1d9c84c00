package specialize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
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
	e.U32(maxDepth)
	for _, most := range MaxBudget() {
		e.U64(uint64(most))
	}
	return e.Sum()
}

// The rules of the strict policy, as the causes of an *AdmissionError.
var (
	ErrType        = errors.New("the type is not admitted")
	ErrEffect      = errors.New("only the bounds trap is admitted as an effect")
	ErrOperation   = errors.New("the operation is not admitted")
	ErrStaticArray = errors.New("an array may not be static")
	ErrRecursion   = errors.New("at most two recursive components are admitted")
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

const maxRecursiveComponents = 2

func (v *Validated) admit() error {
	for _, s := range v.request.Static {
		if s.Value.typ.HasViews() {
			return &AdmissionError{Rule: ErrStaticArray, Subject: s.Path}
		}
	}
	_, order := reachable(v.source, v.entries)
	for _, f := range order {
		if err := admitFunction(f); err != nil {
			return v.refuse(f, err)
		}
	}
	if f, b := excessCycle(order); f != nil {
		return v.refuse(f, &refusal{ErrRecursion, f.Name, f.position(b)})
	}
	return nil
}

func (v *Validated) refuse(f *function, r *refusal) error {
	pos := v.source.Program.Positions.At(cmp.Or(r.pos, f.Pos))
	pos.Func = f.Name
	return &AdmissionError{Rule: r.rule, Subject: r.subject, Pos: pos}
}

// excessCycle returns a block of a recursive component past those admitted, or nil.
// A jump is a tail call of a block, so the components are those of one graph of
// all blocks, whose edges are the transfers and the calls.
func excessCycle(funcs []*function) (*function, blockID) {
	var owners []*function
	first := map[int]int32{}
	for _, f := range funcs {
		first[f.index] = int32(len(owners))
		owners = append(owners, slices.Repeat([]*function{f}, len(f.Blocks))...)
	}
	var g graph.Graph[int32]
	g.Reset(len(owners))
	for n, f := range owners {
		b := blockID(int32(n) - first[f.index])
		if !f.flow.Reachable(b) {
			continue
		}
		for _, to := range f.flow.Succs(b) {
			g.AddEdge(int32(n), first[f.index]+int32(to))
		}
		blockCallees(&f.Blocks[b], func(callee int, _ bool) { g.AddEdge(int32(n), first[callee]) })
	}
	g.Finish()
	cycles := slices.DeleteFunc(g.Components(), func(c graph.Component[int32]) bool { return !c.Cyclic })
	if len(cycles) <= maxRecursiveComponents {
		return nil, 0
	}
	n := slices.Min(cycles[maxRecursiveComponents].Nodes)
	return owners[n], blockID(n - first[owners[n].index])
}

type refusal struct {
	rule    error
	subject string
	pos     core.Pos
}

func admitFunction(f *function) (first *refusal) {
	for _, types := range [][]*core.Type{f.Types, f.Results} {
		for _, t := range types {
			if !admitsType(t) {
				return &refusal{ErrType, t.String(), 0}
			}
		}
	}
	if (f.effects|f.Effects)&^op.Bounds.Effect() != 0 {
		return &refusal{ErrEffect, f.Name, 0}
	}
	f.eachInstr(func(_ blockID, in *core.Instr) {
		if first == nil && !admitsOp(in.Op) {
			first = &refusal{ErrOperation, in.Op.String(), in.Pos}
		}
	})
	for _, b := range f.flow.Order() {
		if end := &f.Blocks[b].End; first == nil && !admitsTransfer(end.Kind) {
			first = &refusal{ErrOperation, end.Kind.String(), end.Pos}
		}
	}
	return first
}

func admitsType(t *core.Type) bool {
	switch t.Kind() {
	case op.Bool, op.I64, op.F64:
		return true
	case op.Span:
		return t.Equal(core.SpanOf(core.F64))
	case op.Tuple, op.Sum:
		for i := range t.NumFields() {
			if !admitsType(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return false
}

func admitsOp(o op.Op) bool {
	switch o {
	case op.Add, op.Sub, op.Mul, op.Const, op.Zero, op.Make, op.Extract, op.Inject, op.Payload, op.Len, op.Load, op.Call:
		return true
	}
	return o.Info().Form == op.Comparison
}

func admitsTransfer(k core.EndKind) bool {
	return k == core.Jump || k == core.Branch || k == core.Case || k == core.Return || k == core.TailCall
}
