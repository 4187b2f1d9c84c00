package ssa

// This file has the small changes that several passes make.

import (
	"iter"

	mir "github.com/residua/residua/machineir"
)

// EachInstr yields the instructions of a block, with the cursor just before each and at its position.
// So what the loop's body emits comes before that instruction. Until the loop ends, the block's
// code holds only what precedes the cursor. Such loops do not nest.
func (e *Editor) EachInstr(b mir.BlockID) iter.Seq[mir.Value] {
	return func(yield func(mir.Value) bool) {
		f := e.F
		e.pending = append(e.pending[:0], f.Blocks[b].Code...)
		f.Blocks[b].Code = f.Blocks[b].Code[:0]
		for i, v := range e.pending {
			e.Block, e.Pos = b, f.Instrs[v].Pos
			if !yield(v) {
				f.Blocks[b].Code = append(f.Blocks[b].Code, e.pending[i:]...)
				return
			}
			f.Blocks[b].Code = append(f.Blocks[b].Code, v)
		}
	}
}

// MakeCopy turns an instruction into one that gives x, for the simplifier to remove.
// It emits a constant, so the cursor must come before v, as it does in EachInstr.
func (e *Editor) MakeCopy(v, x mir.Value) {
	args := e.F.List(x, e.Const(e.F.Type(x).Offset(), 0))
	in := e.Instr(v)
	*in = mir.Instr{Op: CopyOp(in.Type), Type: in.Type, Block: in.Block, Pos: in.Pos, Args: args}
}

// CopyOp returns the op that gives a value of type t unchanged if its second operand is zero.
func CopyOp(t mir.Type) mir.Op {
	if t == mir.Ptr {
		return mir.PtrAdd
	}
	return mir.Or
}

// MoveToFront makes the last n instructions of a block its first.
func (e *Editor) MoveToFront(b mir.BlockID, n int) {
	code := e.F.Blocks[b].Code
	var last [2]mir.Value
	copy(last[:], code[len(code)-n:])
	copy(code[n:], code)
	copy(code, last[:n])
}

// JumpAlong makes a transfer a jump along one of its edges.
func JumpAlong(end *mir.End, i int) {
	edge := end.Edges[i]
	edge.Count = 0
	*end = mir.End{Kind: mir.Jump, Pos: end.Pos, Edges: append(end.Edges[:0], edge)}
}

// CanReinterpret reports whether Reinterpret can take a scalar of one type to another. A pointer is only ever itself.
func CanReinterpret(from, to mir.Type) bool {
	return !from.IsVector() && !to.IsVector() && (from == mir.Ptr) == (to == mir.Ptr)
}

// Reinterpret returns what a load of type t gives from memory that holds the low bytes of v.
func Reinterpret(f *mir.Func, v mir.Value, load mir.Op, t mir.Type, convert func(mir.Op, mir.Type, mir.Value) mir.Value) mir.Value {
	narrow := load.Info().Width != 0
	if f.Type(v) == t && !narrow {
		return v
	}
	if from := f.Type(v); from.IsFloat() {
		v = convert(mir.Bitcast, from.AsInt(), v)
	}
	if narrow {
		return convert(load-mir.Load8S+mir.Ext8S, t, v)
	}
	if f.Type(v).Size() > t.Size() {
		v = convert(mir.Narrow, mir.I32, v)
	}
	if t.IsFloat() {
		v = convert(mir.Bitcast, t, v)
	}
	return v
}

// EachOperand calls visit with every list of operands in a block.
func EachOperand(f *mir.Func, block *mir.Block, visit func([]mir.Value)) {
	for _, v := range block.Code {
		visit(f.Instrs[v].Args)
	}
	visit(block.End.Args)
	for _, edge := range block.End.Edges {
		visit(edge.Args)
	}
}

// Renumber replaces every operand in a block with its entry in values.
func Renumber(f *mir.Func, block *mir.Block, values []mir.Value) {
	EachOperand(f, block, func(list []mir.Value) { ReplaceAll(list, values) })
}

// ReplaceAll replaces each value of a list with its entry in values.
func ReplaceAll(list, values []mir.Value) {
	for i, v := range list {
		list[i] = values[v]
	}
}

// KeepWhere filters a list in place, by index.
func KeepWhere[T any](list []T, keep func(i int) bool) []T {
	n := 0
	for i := range list {
		if !keep(i) {
			continue
		}
		if n != i {
			list[n] = list[i]
		}
		n++
	}
	return list[:n]
}
