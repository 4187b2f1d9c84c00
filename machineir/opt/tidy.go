package opt

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// tidy shortens control flow, and reports whether a branch went or came to a join, which the simplifier may make use of.
func (o *optimizer) tidy() (more bool) {
	f, g, s := o.F, o.Flow(), &o.sweeper
	s.countEntries()
	changed := false
	for _, b := range slices.Backward(g.Order()) {
		end := &f.Blocks[b].End
		for i := range end.Edges {
			changed = s.bypass(&end.Edges[i]) || changed
		}
		if end.Kind == mir.Branch && s.unbranch(b) {
			changed, more = true, true
		}
	}
	for _, b := range g.Order() {
		absorbed := false
		for s.absorb(b) {
			absorbed = true
		}
		changed, more = changed || absorbed, more || absorbed && s.entries[b] > 1 && o.threadable(b)
	}
	if changed {
		o.Invalidate()
	}
	return more
}

func (s *sweeper) countEntries() {
	g := s.Flow()
	s.entries = ssa.Zeroed(s.entries, g.Len())
	for _, b := range g.Order() {
		s.entries[b] = int32(len(g.Preds(b)))
	}
}

// dropEntry notes that one edge fewer enters b, which is deleted if that was the last.
func (s *sweeper) dropEntry(b mir.BlockID) {
	if s.entries[b]--; s.entries[b] == 0 {
		for _, edge := range s.F.Blocks[b].End.Edges {
			s.entries[edge.To]--
		}
		s.F.Blocks[b] = mir.Block{}
	}
}

// bypass leads an edge past an empty block, unless that is a loop's preheader or its common latch.
// In the end only a preheader that several edges share stays, so that they share its moves too.
func (s *sweeper) bypass(edge *mir.Edge) bool {
	g, b := s.Flow(), edge.To
	block := &s.F.Blocks[b]
	if len(block.Code) > 0 || block.End.Kind != mir.Jump {
		return false
	}
	next := block.End.Edges[0]
	if next.To == b || block.Cold && !s.F.Blocks[next.To].Cold {
		return false
	}
	// Its parameters are only used by its jump if it does not dominate where that goes.
	entries, to := s.Entries(g.Succs(b)[0]), g.Succs(b)[0]
	isLatch := g.Rank(to) <= g.Rank(b)
	dominates := len(g.Succs(b)) > 1 || !isLatch && (len(entries) == 1 || g.Rank(entries[1].From) >= g.Rank(to))
	isPreheader, shared := dominates && len(entries) > 1, s.entries[b] > 1
	if dominates && len(block.Params) > 0 || isPreheader && shared || s.phase != finishing && (isPreheader || isLatch && shared) {
		return false
	}
	args := s.F.List(next.Args...)
	for i, v := range args {
		if in := s.Instr(v); in.Op == mir.Param && in.Block == b {
			args[i] = edge.Args[slices.Index(block.Params, v)]
		}
	}
	edge.To, edge.Args = next.To, args
	s.entries[next.To]++
	s.dropEntry(b)
	return true
}

// unbranch replaces a branch whose edges are the same with a jump, and one to a bare trap with a check.
func (s *sweeper) unbranch(b mir.BlockID) bool {
	end := &s.F.Blocks[b].End
	for i, edge := range end.Edges {
		target, other := &s.F.Blocks[edge.To], end.Edges[1-i]
		// A check that raises a bounds fault says more than a branch does.
		traps := len(target.Code) == 0 && target.End.Kind == mir.Raise && s.Program.Traps[target.End.Imm].Fault != op.Bounds
		if traps {
			s.Block, s.Pos = b, target.End.Pos
			s.Emit(mir.Instr{Op: mir.Check, Cond: edgeRelation(end, int32(1-i)).cond, Imm: target.End.Imm}, end.Args...)
		}
		if traps || edge.To == other.To && slices.Equal(edge.Args, other.Args) {
			jumpAlong(end, 1-i)
			s.dropEntry(edge.To)
			return true
		}
	}
	return false
}

// absorb appends to b the block that it jumps to, if nothing else enters that.
func (s *sweeper) absorb(b mir.BlockID) bool {
	block := &s.F.Blocks[b]
	if block.End.Kind != mir.Jump {
		return false
	}
	to := block.End.Edges[0].To
	next := &s.F.Blocks[to]
	if to == b || s.entries[to] != 1 || len(next.Params) > 0 {
		return false
	}
	s.moveCode(to, b)
	block.End, block.Cold = next.End, b != 0 && (block.Cold || next.Cold)
	*next = mir.Block{}
	return true
}

func (s *sweeper) moveCode(from, to mir.BlockID) {
	code, block := s.F.Blocks[from].Code, &s.F.Blocks[to]
	for _, v := range code {
		s.Instr(v).Block = to
	}
	if len(block.Code) == 0 {
		block.Code = code
	} else {
		block.Code = append(block.Code, code...)
	}
}
