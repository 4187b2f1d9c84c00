// Package ssa holds what the optimizer's passes share: editing of control flow,
// cloning with repair of static single assignment, and the analysis of loops.
package ssa

import (
	"context"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// None stands for no block.
const None mir.BlockID = graph.None

// An Editor changes one function at a time, and keeps its buffers between them.
//
// Its analyses are a snapshot. A pass takes one, makes all its changes, in any
// number of loops, and then calls Commit. Its cursor appends to a block;
// [Editor.EachInstr] puts the cursor inside one.
type Editor struct {
	mir.Cursor
	Program  *mir.Program
	Features mir.Features
	Notes    []Note
	Context  context.Context // may be nil

	flow                          graph.Graph[mir.BlockID]
	hasFlow, hasEntries, hasLoops bool
	hadFlow                       bool // whether flow is of the open function, if perhaps out of date
	entries                       []EdgeRef
	entriesAt                     []int32
	loops                         []Loop
	marks                         []mark // by header

	pending    []mir.Value // the block that EachInstr is in
	copies     []mir.Value
	blockCopy  []mir.BlockID
	cloned     []mir.BlockID
	twins      []twin
	variables  Variables
	variableOf []int32
	strides    []stride
	guard      Guard
}

// Note says what became of the loop at a position.
type Note struct {
	Pos  core.Pos
	Text string
}

// EdgeRef names an edge by its source and its index there.
type EdgeRef struct {
	From  mir.BlockID
	Index int32
}

// Zeroed returns n zero elements, in the memory of s if it has room.
func Zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Extended returns s with zero elements added until it has at least n.
func Extended[T any](s []T, n int) []T {
	if had := len(s); n > had {
		s = slices.Grow(s, n-had)[:n]
		clear(s[had:])
	}
	return s
}

// Reserve returns s with room for n more elements. It doubles a large slice, which append would grow by a quarter.
func Reserve[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// Open starts work on a function of e.Program.
func (e *Editor) Open(f *mir.Func) {
	e.Cursor, e.marks, e.cloned = mir.Cursor{F: f}, e.marks[:0], e.cloned[:0]
	e.blockCopy, e.hadFlow = e.blockCopy[:0], false
	e.Invalidate()
}

// Canceled reports whether the context is done. A pass may then stop anywhere, as the program will be discarded.
func (e *Editor) Canceled() bool { return e.Context != nil && e.Context.Err() != nil }

// Invalidate drops the snapshot, after a change of control flow.
func (e *Editor) Invalidate() { e.hasFlow, e.hasLoops = false, false }

// Commit ends a batch of changes: it drops the snapshot, and makes every use of
// a value that has twins refer to the definition that reaches it.
func (e *Editor) Commit() {
	e.Invalidate()
	if len(e.twins) > 0 {
		e.repair()
	}
}

// Flow returns the control-flow graph.
func (e *Editor) Flow() *graph.Graph[mir.BlockID] {
	if !e.hasFlow {
		e.refreshFlow()
	}
	return &e.flow
}

// refreshFlow keeps the graph, with its dominators and loops, if no edge has changed after all.
func (e *Editor) refreshFlow() {
	if !e.hadFlow || !e.hasSameEdges() {
		e.F.Flow(&e.flow)
		e.hasEntries = false
	}
	e.hasFlow, e.hadFlow = true, true
}

func (e *Editor) hasSameEdges() bool {
	same := len(e.F.Blocks) == e.flow.Len()
	for b := 0; same && b < len(e.F.Blocks); b++ {
		same = slices.EqualFunc(e.F.Blocks[b].End.Edges, e.flow.Succs(mir.BlockID(b)), func(edge mir.Edge, to mir.BlockID) bool { return edge.To == to })
	}
	return same
}

// Entries returns the edges that enter b from reachable blocks, in the order of their sources in Flow().Order().
func (e *Editor) Entries(b mir.BlockID) []EdgeRef {
	if !e.hasFlow || !e.hasEntries {
		e.indexEntries()
	}
	return e.entries[e.entriesAt[b]:e.entriesAt[b+1]]
}

func (e *Editor) indexEntries() {
	g := e.Flow()
	if e.hasEntries {
		return
	}
	at := Zeroed(e.entriesAt, g.Len()+2)
	for b := range mir.BlockID(g.Len()) {
		at[b+2] = at[b+1] + int32(len(g.Preds(b)))
	}
	e.entries = Zeroed(e.entries, int(at[g.Len()+1]))
	for _, b := range g.Order() {
		for i, to := range g.Succs(b) {
			e.entries[at[to+1]] = EdgeRef{b, int32(i)}
			at[to+1]++
		}
	}
	e.entriesAt, e.hasEntries = at, true
}

// EdgeAt returns the edge that r names.
func (e *Editor) EdgeAt(r EdgeRef) *mir.Edge { return &e.F.Blocks[r.From].End.Edges[r.Index] }

// Instr returns the instruction of a value. The pointer is stale once another is added.
func (e *Editor) Instr(v mir.Value) *mir.Instr { return &e.F.Instrs[v] }

// Append adds v to a list of the function, with room to add more.
func (e *Editor) Append(list []mir.Value, v mir.Value) []mir.Value {
	if n := len(list); n == cap(list) && n < 8 {
		var room [16]mir.Value
		copy(room[:], list)
		list = e.F.List(room[:2*n+2]...)[:n]
	}
	return append(list, v)
}

// NewParam adds a parameter to a block.
func (e *Editor) NewParam(b mir.BlockID, t mir.Type) mir.Value {
	v := e.F.New(mir.Instr{Op: mir.Param, Type: t, Block: b})
	e.F.Blocks[b].Params = e.Append(e.F.Blocks[b].Params, v)
	return v
}

// NewBlockLike adds an empty block that is as cold as b.
func (e *Editor) NewBlockLike(b mir.BlockID) mir.BlockID {
	added := e.F.NewBlock()
	e.F.Blocks[added].Cold = e.F.Blocks[b].Cold
	return added
}

// Funnel adds a block that has parameters like those of b and passes them on to it, and leaves the cursor there.
func (e *Editor) Funnel(b mir.BlockID) mir.BlockID {
	e.Block, e.Pos = e.NewBlockLike(b), e.F.Blocks[b].End.Pos
	for _, v := range e.F.Blocks[b].Params {
		param := e.NewParam(e.Block, e.F.Type(v))
		e.Instr(param).Shape = e.Instr(v).Shape.Hint()
	}
	e.Jump(b, e.F.Blocks[e.Block].Params...)
	return e.Block
}

// SplitEdge puts an empty block on an edge, and leaves the cursor there.
func (e *Editor) SplitEdge(r EdgeRef) mir.BlockID {
	edge := e.EdgeAt(r)
	e.Block, e.Pos = e.NewBlockLike(r.From), e.F.Blocks[r.From].End.Pos
	e.Jump(edge.To, edge.Args...)
	edge.To, edge.Args = e.Block, nil
	return e.Block
}

// Split moves the code of a block from position i on, and its end, to a new block. The caller must end the old one anew.
func (e *Editor) Split(b mir.BlockID, i int) mir.BlockID {
	rest := e.NewBlockLike(b)
	from, to := &e.F.Blocks[b], &e.F.Blocks[rest]
	from.Code, to.Code, to.End = from.Code[:i:i], from.Code[i:], from.End
	for _, v := range to.Code {
		e.Instr(v).Block = rest
	}
	return rest
}

// Offset splits an integer or a pointer into another and a constant that is added to it.
func (e *Editor) Offset(v mir.Value) (base mir.Value, offset int64) {
	for in := e.Instr(v); in.Op.IsAdd(); in = e.Instr(v) {
		c, ok := e.F.Const(in.Args[1])
		if !ok {
			break
		}
		v, offset = in.Args[0], in.Type.Wrap(offset+c)
	}
	return v, offset
}

// Note records for the report what became of a loop, or why nothing did.
func (e *Editor) Note(l *Loop, text string) { e.Notes = append(e.Notes, Note{l.Pos, text}) }

// A mark says why no pass should spend more code on a loop.
type mark uint8

const (
	unmarked mark = iota
	settled
	superseded
)

// Settle marks the loop at a header, so that no pass spends more code on it.
func (e *Editor) Settle(header mir.BlockID) { e.mark(header, settled) }

// Supersede settles the loop at a header as one that a faster copy stands in for.
func (e *Editor) Supersede(header mir.BlockID) { e.mark(header, superseded) }

func (e *Editor) mark(header mir.BlockID, m mark) {
	e.marks = Extended(e.marks, int(header)+1)
	e.marks[header] = m
}
