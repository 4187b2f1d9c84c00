package calls

// A function that is too large to inline often starts with a case that needs no work:
//
//	func isPrint(r rune) bool { if r < 0x80 { return r >= ' ' }; ... }
//
// Its shortcut is a function with only the blocks that lead from the entry to such a return. They
// merely compute, so where it would leave them it calls the whole function, which starts afresh.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxShortcutSize  = 32 // the instructions and blocks that are searched
	maxShortcutBlock = 4  // a larger block is work, which a call would do again
)

// A shortcutter makes the shortcut of one function.
type shortcutter struct {
	mir.Cursor
	callee  *mir.Func
	left    int           // of maxShortcutSize
	entered []mir.BlockID // the callee's blocks that have been searched
	kept    []mir.BlockID // those of them that lead to a return, each after all that it leads to
}

// shortcutOf returns the shortcut of function fn, or nil if it has none.
func shortcutOf(p *mir.Program, fn int64) *mir.Func {
	s := shortcutter{callee: p.Funcs[fn], left: maxShortcutSize}
	if !s.search(0) {
		return nil
	}
	slices.Reverse(s.kept)
	s.F = mir.NewFunc(s.callee.Name, 2*maxShortcutSize)
	s.F.Results = s.callee.Results
	for range len(s.kept) + 1 {
		s.F.NewBlock()
	}
	copies := make([]mir.Value, len(s.callee.Instrs))
	for _, b := range s.kept {
		s.copyBlock(b, copies)
	}
	s.Block, s.Pos = mir.BlockID(len(s.kept)), 0
	s.End(mir.End{Kind: mir.TailCall, Imm: fn}, s.F.Blocks[0].Params...)
	return s.F
}

// search reports whether a block only computes, and returns or leads to another such. It follows no cycle.
func (s *shortcutter) search(b mir.BlockID) (returns bool) {
	if slices.Contains(s.entered, b) {
		return slices.Contains(s.kept, b)
	}
	block, size := &s.callee.Blocks[b], 1
	for _, v := range block.Code {
		switch in := s.callee.Instr(v); {
		case !in.Op.Is(mir.Pure) || in.Op == mir.SlotAddr:
			return false
		case len(in.Args) > 0:
			size++
		}
	}
	if size > min(s.left, maxShortcutBlock) || block.Cold {
		return false
	}
	s.left, s.entered, returns = s.left-size, append(s.entered, b), block.End.Kind == mir.Return
	for _, edge := range block.End.Edges {
		returns = s.search(edge.To) || returns
	}
	if returns {
		s.kept = append(s.kept, b)
	}
	return returns
}

func (s *shortcutter) copyBlock(b mir.BlockID, copies []mir.Value) {
	block, place := &s.callee.Blocks[b], slices.Index(s.kept, b)
	s.Block = mir.BlockID(place)
	for _, p := range block.Params {
		copies[p] = s.F.NewParam(s.Block, s.callee.Type(p))
	}
	for _, v := range block.Code {
		in := *s.callee.Instr(v)
		s.Pos = in.Pos
		copies[v] = s.Emit(in, in.Args...)
	}
	s.F.Blocks[place].End = s.F.CloneEnd(block.End)
	for i, edge := range block.End.Edges {
		next := &s.F.Blocks[place].End.Edges[i]
		next.To = mir.BlockID(slices.Index(s.kept, edge.To))
		if next.To <= s.Block {
			next.To, next.Args = mir.BlockID(len(s.kept)), nil
		}
	}
	ssa.Renumber(s.F, &s.F.Blocks[place], copies)
}
