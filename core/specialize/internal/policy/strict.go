package policy

// This file says which programs the strict policy admits.

import (
	"errors"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/support/graph"
)

// The rules of admission.
var (
	ErrType        = errors.New("the type is not admitted")
	ErrEffect      = errors.New("only the bounds trap is admitted as an effect")
	ErrOperation   = errors.New("the operation is not admitted")
	ErrStaticArray = errors.New("an array may not be static")
	ErrRecursion   = errors.New("at most two recursive components are admitted")
)

const maxRecursiveComponents = 2

// A Refusal is a breach of one of the strict policy's rules.
type Refusal struct {
	Rule    error
	Subject string
	Pos     core.Pos // 0 for all of the function
}

// Admit returns the first function that the entries reach which the strict policy refuses, and why. They are nil if there is none.
func Admit(source *core.Checked, entries []int) (*core.Func, *Refusal) {
	_, order := analysis.Reachable(source, entries)
	for _, f := range order {
		if r := admitFunction(f); r != nil {
			return f.Func, r
		}
	}
	if f, b := excessCycle(order); f != nil {
		return f.Func, &Refusal{ErrRecursion, f.Name, f.PosOf(b)}
	}
	return nil, nil
}

// excessCycle returns a block of a recursive component past those admitted, or nil.
// A jump is a tail call of a block, so the components are those of one graph of
// all blocks, whose edges are the transfers and the calls.
func excessCycle(funcs []*analysis.Func) (*analysis.Func, core.BlockID) {
	var owners []*analysis.Func
	first := map[int]int32{}
	for _, f := range funcs {
		first[f.Index] = int32(len(owners))
		owners = append(owners, slices.Repeat([]*analysis.Func{f}, len(f.Blocks))...)
	}
	var g graph.Graph[int32]
	g.Reset(len(owners))
	for n, f := range owners {
		b := core.BlockID(int32(n) - first[f.Index])
		if !f.CFG.Reachable(b) {
			continue
		}
		for _, to := range f.CFG.Succs(b) {
			g.AddEdge(int32(n), first[f.Index]+int32(to))
		}
		for callee := range f.Blocks[b].Callees {
			g.AddEdge(int32(n), first[callee])
		}
	}
	g.Finish()
	cycles := slices.DeleteFunc(g.Components(), func(c graph.Component[int32]) bool { return !c.Cyclic })
	if len(cycles) <= maxRecursiveComponents {
		return nil, 0
	}
	n := slices.Min(cycles[maxRecursiveComponents].Nodes)
	return owners[n], core.BlockID(n - first[owners[n].Index])
}

func admitFunction(f *analysis.Func) (first *Refusal) {
	for _, types := range [][]*core.Type{f.Types, f.Results} {
		for _, t := range types {
			if !admitsType(t) {
				return &Refusal{ErrType, t.String(), 0}
			}
		}
	}
	if (f.AllEffects|f.Effects)&^op.Bounds.Effect() != 0 {
		return &Refusal{ErrEffect, f.Name, 0}
	}
	f.EachInstr(func(_ core.BlockID, in *core.Instr) {
		if first == nil && !admitsOp(in.Op) {
			first = &Refusal{ErrOperation, in.Op.String(), in.Pos}
		}
	})
	for _, b := range f.CFG.Order() {
		if end := &f.Blocks[b].End; first == nil && !admitsTransfer(end.Kind) {
			first = &Refusal{ErrOperation, end.Kind.String(), end.Pos}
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
	return op.Eq <= o && o <= op.Ge
}

func admitsTransfer(k core.EndKind) bool {
	return k == core.Jump || k == core.Branch || k == core.Case || k == core.Return || k == core.TailCall
}
