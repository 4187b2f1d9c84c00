// Package sweep removes what the other passes leave behind: parameters that only
// ever get one value, dead code and dead parameters, unreachable and empty
// blocks, and jumps to a block that nothing else enters. It also marks cold
// blocks, and numbers what is left densely.
package sweep

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxParamRounds keeps the sweep linear. What it leaves is only a needless parameter.
const maxParamRounds = 6

// Options adjusts the sweep.
type Options struct {
	// KeepLoopForm keeps the empty preheaders and latches that the loop passes would only have to add again.
	KeepLoopForm bool
}

// A Leftover says what another round of simplifying may find after a sweep.
type Leftover uint8

// The leftovers, from least to most.
const (
	Clean   Leftover = iota
	Changes          // an operand or a branch has changed
	Folds            // an instruction has a new constant operand
)

// A Sweeper keeps its buffers from one function to the next. The zero value is ready to use.
type Sweeper struct {
	e      *ssa.Editor
	marks  []mark // by value
	work   []mir.Value
	merger ssa.Merger
}

type mark struct {
	live  bool
	alias mir.Value
	index int32 // of a parameter
}

// Run sweeps the function. The census is that of its live code, before blocks are joined.
func (s *Sweeper) Run(e *ssa.Editor, opts Options) (Census, Leftover) {
	s.e, s.marks = e, ssa.Zeroed(s.marks, len(e.F.Instrs))
	for round := 0; round < maxParamRounds && s.aliasParams(); round++ {
	}
	left := s.markLive()
	census := s.removeDead()
	if s.Tidy(e, opts) {
		left = max(left, Changes)
	}
	return census, left
}

func (s *Sweeper) resolve(v mir.Value) mir.Value {
	for s.marks[v].alias != mir.NoValue {
		v = s.marks[v].alias
	}
	return v
}

// aliasParams replaces each parameter that gets one value besides itself, and reports whether that may hold of more now.
func (s *Sweeper) aliasParams() (again bool) {
	g, cyclic := s.e.Flow(), false
	for _, b := range g.Order()[1:] {
		params := s.e.F.Blocks[b].Params
		if len(params) == 0 {
			continue
		}
		entries := s.e.Entries(b)
		for i, p := range params {
			s.marks[p].index = int32(i)
			if s.marks[p].alias == mir.NoValue {
				s.marks[p].alias = s.onlyInput(p, i, entries)
				again = again || cyclic && s.marks[p].alias != mir.NoValue
			}
		}
		cyclic = cyclic || g.Rank(entries[len(entries)-1].From) >= g.Rank(b)
	}
	return again
}

func (s *Sweeper) onlyInput(p mir.Value, i int, entries []ssa.EdgeRef) (only mir.Value) {
	for _, r := range entries {
		if v := s.resolve(s.e.EdgeAt(r).Args[i]); v != p && v != only {
			if only != mir.NoValue {
				return mir.NoValue
			}
			only = v
		}
	}
	return only
}

// markLive finds what the function's effects depend on.
func (s *Sweeper) markLive() (left Leftover) {
	f := s.e.F
	use := func(operand *mir.Value) {
		v := *operand
		if s.marks[v].alias != mir.NoValue {
			v = s.resolve(v)
			*operand, left = v, max(left, Changes)
			if f.Instrs[v].Op == mir.Const {
				left = Folds
			}
		}
		if !s.marks[v].live {
			s.marks[v].live, s.work = true, append(s.work, v)
		}
	}
	for _, b := range s.e.Flow().Order() {
		block := &f.Blocks[b]
		for i, v := range block.Code {
			if o := f.Instrs[v].Op; o.Is(mir.Acts) || o == mir.Result {
				use(&block.Code[i])
			}
		}
		for i := range block.End.Args {
			use(&block.End.Args[i])
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		in := &f.Instrs[v]
		for i := range in.Args {
			use(&in.Args[i])
		}
		if in.Op == mir.Param {
			for _, r := range s.e.Entries(in.Block) {
				use(&s.e.EdgeAt(r).Args[s.marks[v].index])
			}
		}
	}
	return left
}

// removeDead returns the census of what it leaves.
func (s *Sweeper) removeDead() (census Census) {
	f, g := s.e.F, s.e.Flow()
	dead := func(v mir.Value) bool { return !s.marks[v].live }
	for b := range mir.BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		if !g.Reachable(b) {
			*block = mir.Block{}
			continue
		}
		block.Code = slices.DeleteFunc(block.Code, dead)
		census.addBlock(s.e, b)
		if b == 0 || !slices.ContainsFunc(block.Params, dead) {
			continue
		}
		for _, r := range s.e.Entries(b) {
			edge := s.e.EdgeAt(r)
			edge.Args = ssa.KeepWhere(edge.Args, func(i int) bool { return !dead(block.Params[i]) })
		}
		block.Params = slices.DeleteFunc(block.Params, dead)
	}
	return census
}
