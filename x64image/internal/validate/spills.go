package validate

// This file tracks the spill area in cells of 8 bytes.
//
// A cell that the block at hand has not written holds its home's value if the
// home's block strictly dominates this one, and otherwise nothing known. So starting
// a block costs nothing, and an edge need only recheck the homes that were written.
//
// For example, let v have its home at offset 8, stored in b1. In a block that b1 dominates, a load
// from [rsp+8] gives the term of v. If that block stores w there, the cell holds w from then on,
// and each edge to a block that b1 dominates is refused unless v has been put back.

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/scratch"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64target/capsule"
)

// cell says that 8 bytes are those of a term from its byte 8*part on, as far as the term goes.
type cell struct {
	term  term.Term
	part  int32
	visit int32 // when it was written
	home  int32 // 1 + the index of the home that covers it, or 0
}

type spills struct {
	cells []cell
	visit int32   // counts blocks
	dirty []int32 // the homes whose cells this visit has written
	// The homes of each block, as linked lists of 1 + index.
	firstHome, nextHome []int32

	logging bool // whether writes are to be undone
	log     []overwritten
}

type overwritten struct {
	index int32
	was   cell
}

func (s *spills) reset(size int32, blocks, homes int) {
	s.cells, s.visit, s.logging = scratch.Zeroed(s.cells, int(size/8)), 0, false
	s.firstHome, s.nextHome = scratch.Zeroed(s.firstHome, blocks), scratch.Zeroed(s.nextHome, homes)
}

// covers reports whether an offset from RSP is in the spill area.
func (s *spills) covers(offset int64) bool { return 0 <= offset && offset < 8*int64(len(s.cells)) }

// fits reports whether size bytes at an offset are aligned and in the spill area.
func (s *spills) fits(offset int32, size int) bool {
	return offset%8 == 0 && s.covers(int64(offset)) && s.covers(int64(offset)+int64(size)-1)
}

// settle gives home i its cells, and reports whether they were free.
func (s *spills) settle(i int32, h capsule.Home, size int) bool {
	for part := range int32(size+7) / 8 {
		c := &s.cells[h.Offset/8+part]
		if c.home != 0 {
			return false
		}
		c.home = i + 1
	}
	s.nextHome[i], s.firstHome[h.Block] = s.firstHome[h.Block], i+1
	return true
}

// forget starts a block.
func (s *spills) forget() { s.visit, s.dirty = s.visit+1, s.dirty[:0] }

func (s *spills) write(offset int32, size int, x term.Term) {
	for part := range int32(size+7) / 8 {
		c := &s.cells[offset/8+part]
		if s.logging {
			s.log = append(s.log, overwritten{offset/8 + part, *c})
		}
		if c.home != 0 && c.visit != s.visit {
			s.dirty = append(s.dirty, c.home-1)
		}
		c.term, c.part, c.visit = x, part, s.visit
	}
}

// fork starts a side path. Passing its result to join undoes the path's writes.
func (s *spills) fork() int {
	s.logging, s.log = true, s.log[:0]
	return len(s.dirty)
}

func (s *spills) join(dirty int) {
	for i := len(s.log) - 1; i >= 0; i-- {
		s.cells[s.log[i].index] = s.log[i].was
	}
	s.logging, s.dirty = false, s.dirty[:dirty]
}

// readSpill returns as many of size bytes at an offset as are known to be one term's.
func (v *Validator) readSpill(offset int32, size int) term.Term {
	x, part := v.cellAt(offset / 8)
	if part != 0 {
		return term.Poison
	}
	for i := int32(1); int(8*i) < min(size, v.terms.Size(x)); i++ {
		if y, part := v.cellAt(offset/8 + i); y != x || part != i {
			return term.Poison
		}
	}
	return v.terms.Fit(x, size)
}

func (v *Validator) cellAt(i int32) (x term.Term, part int32) {
	c := &v.spills.cells[i]
	if c.visit == v.spills.visit {
		return c.term, c.part
	}
	if c.home != 0 {
		if h := v.frame.Homes[c.home-1]; v.strictlyDominates(h.Block, v.block) {
			return v.term(h.Value), i - h.Offset/8
		}
	}
	return term.Poison, 0
}

// expectHomes checks the homes that hold at the label of block to, but may not on the edge
// to it: those that begin at the block at hand, and those that it or the edge wrote over.
func (v *Validator) expectHomes(to ir.BlockID) {
	s := &v.spills
	expect := func(home int32) {
		v.charge(1)
		if h := v.frame.Homes[home]; v.strictlyDominates(h.Block, to) {
			v.expect(capsule.Stack+capsule.Place(h.Offset), h.Value, destination(to))
		}
	}
	for i := s.firstHome[v.block]; i != 0; i = s.nextHome[i-1] {
		expect(i - 1)
	}
	for _, home := range s.dirty {
		expect(home)
	}
}
