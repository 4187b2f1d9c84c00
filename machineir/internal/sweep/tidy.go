package sweep

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/thread"
)

// Tidy shortens control flow, and reports whether a branch went or came to a join, which the simplifier may make use of.
func (s *Sweeper) Tidy(e *ssa.Editor, opts Options) (more bool) {
	f, g := e.F, e.Flow()
	s.e = e
	s.merger.Reset(e)
	changed := false
	for _, b := range slices.Backward(g.Order()) {
		end := &f.Blocks[b].End
		for i := range end.Edges {
			changed = s.bypass(&end.Edges[i], opts) || changed
		}
		if end.Kind == mir.Branch && s.unbranch(b) {
			changed, more = true, true
		}
	}
	for _, b := range g.Order() {
		absorbed := false
		for s.merger.Absorb(b) {
			absorbed = true
		}
		changed, more = changed || absorbed, more || absorbed && s.merger.Entries[b] > 1 && thread.Possible(e, b)
	}
	if changed {
		s.e.Invalidate()
	}
	return more
}

// bypass leads an edge past an empty block, unless that is a loop's preheader or its common latch.
// Without KeepLoopForm only a preheader that several edges share stays, so that they share its moves too.
func (s *Sweeper) bypass(edge *mir.Edge, opts Options) bool {
	g, b := s.e.Flow(), edge.To
	block := &s.e.F.Blocks[b]
	if len(block.Code) > 0 || block.End.Kind != mir.Jump {
		return false
	}
	next := block.End.Edges[0]
	if next.To == b || block.Cold && !s.e.F.Blocks[next.To].Cold {
		return false
	}
	// Its parameters are only used by its jump if it does not dominate where that goes.
	entries, to := s.e.Entries(g.Succs(b)[0]), g.Succs(b)[0]
	isLatch := g.Rank(to) <= g.Rank(b)
	dominates := len(g.Succs(b)) > 1 || !isLatch && (len(entries) == 1 || g.Rank(entries[1].From) >= g.Rank(to))
	isPreheader, shared := dominates && len(entries) > 1, s.merger.Entries[b] > 1
	if dominates && len(block.Params) > 0 || isPreheader && shared || opts.KeepLoopForm && (isPreheader || isLatch && shared) {
		return false
	}
	args := s.e.F.List(next.Args...)
	for i, v := range args {
		if in := s.e.Instr(v); in.Op == mir.Param && in.Block == b {
			args[i] = edge.Args[slices.Index(block.Params, v)]
		}
	}
	edge.To, edge.Args = next.To, args
	s.merger.Entries[next.To]++
	s.merger.DropEntry(b)
	return true
}

// unbranch replaces a branch whose edges are the same with a jump, and one to a bare trap with a check.
func (s *Sweeper) unbranch(b mir.BlockID) bool {
	end := &s.e.F.Blocks[b].End
	for i, edge := range end.Edges {
		target, other := &s.e.F.Blocks[edge.To], end.Edges[1-i]
		// A check that raises a bounds fault says more than a branch does.
		traps := len(target.Code) == 0 && target.End.Kind == mir.Raise && s.e.Program.Traps[target.End.Imm].Fault != op.Bounds
		if traps {
			s.e.Block, s.e.Pos = b, target.End.Pos
			s.e.Emit(mir.Instr{Op: mir.Check, Cond: facts.OnEdge(end, int32(1-i)).Cond, Imm: target.End.Imm}, end.Args...)
		}
		if traps || edge.To == other.To && slices.Equal(edge.Args, other.Args) {
			ssa.JumpAlong(end, 1-i)
			s.merger.DropEntry(edge.To)
			return true
		}
	}
	return false
}
