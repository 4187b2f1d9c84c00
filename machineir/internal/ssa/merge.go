package ssa

import mir "github.com/residua/residua/machineir"

// A Merger deletes and joins blocks. It counts the edges that enter each block, and keeps those counts
// true between snapshots of the flow graph.
type Merger struct {
	Entries []int32 // by block

	e *Editor
}

// Reset counts the edges of the function that e has open.
func (m *Merger) Reset(e *Editor) {
	g := e.Flow()
	m.e, m.Entries = e, Zeroed(m.Entries, g.Len())
	for _, b := range g.Order() {
		m.Entries[b] = int32(len(g.Preds(b)))
	}
}

// DropEntry notes that one edge fewer enters b, which is deleted if that was the last.
func (m *Merger) DropEntry(b mir.BlockID) {
	m.Entries[b]--
	if m.Entries[b] == 0 {
		for _, edge := range m.e.F.Blocks[b].End.Edges {
			m.Entries[edge.To]--
		}
		m.e.F.Blocks[b] = mir.Block{}
	}
}

// Absorb appends to b the block that it jumps to, if nothing else enters that.
func (m *Merger) Absorb(b mir.BlockID) bool {
	block := &m.e.F.Blocks[b]
	if block.End.Kind != mir.Jump {
		return false
	}
	to := block.End.Edges[0].To
	next := &m.e.F.Blocks[to]
	if to == b || m.Entries[to] != 1 || len(next.Params) > 0 {
		return false
	}
	m.MoveCode(to, b)
	block.End, block.Cold = next.End, b != 0 && (block.Cold || next.Cold)
	*next = mir.Block{}
	return true
}

// MoveCode appends the instructions of one block to another.
func (m *Merger) MoveCode(from, to mir.BlockID) {
	code, block := m.e.F.Blocks[from].Code, &m.e.F.Blocks[to]
	for _, v := range code {
		m.e.Instr(v).Block = to
	}
	if len(block.Code) == 0 {
		block.Code = code
	} else {
		block.Code = append(block.Code, code...)
	}
}
