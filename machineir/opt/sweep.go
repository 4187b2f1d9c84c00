package opt

// The sweep removes what the other passes leave behind: parameters that only
// ever get one value, dead code and dead parameters, unreachable and empty
// blocks, and jumps to a block that nothing else enters.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxParamRounds = 6

type sweeper struct {
	*optimizer
	marks   []mark
	work    []mir.Value
	entries []int32 // by block
}

type mark struct {
	live  bool
	alias mir.Value
	index int32 // of a parameter
}

// A leftover says what another round of simplifying may find.
type leftover uint8

const (
	clean leftover = iota
	changes
	folds // an instruction has a new constant operand
)

func (o *optimizer) sweep() leftover {
	s := &o.sweeper
	s.marks = ssa.Zeroed(s.marks, len(o.F.Instrs))
	for round := 0; round < maxParamRounds && s.aliasParams(); round++ {
	}
	left := s.markLive()
	s.removeDead()
	if o.tidy() {
		return max(left, changes)
	}
	return left
}

func (s *sweeper) resolve(v mir.Value) mir.Value {
	for s.marks[v].alias != mir.NoValue {
		v = s.marks[v].alias
	}
	return v
}

// aliasParams replaces each parameter that gets one value besides itself, and reports whether that may hold of more now.
func (s *sweeper) aliasParams() (again bool) {
	g, cyclic := s.Flow(), false
	for _, b := range g.Order()[1:] {
		params := s.F.Blocks[b].Params
		if len(params) == 0 {
			continue
		}
		entries := s.Entries(b)
		for i, p := range params {
			if s.marks[p].index = int32(i); s.marks[p].alias == mir.NoValue {
				s.marks[p].alias = s.onlyInput(p, i, entries)
				again = again || cyclic && s.marks[p].alias != mir.NoValue
			}
		}
		cyclic = cyclic || g.Rank(entries[len(entries)-1].From) >= g.Rank(b)
	}
	return again
}

func (s *sweeper) onlyInput(p mir.Value, i int, entries []ssa.EdgeRef) (only mir.Value) {
	for _, r := range entries {
		if v := s.resolve(s.EdgeAt(r).Args[i]); v != p && v != only {
			if only != mir.NoValue {
				return mir.NoValue
			}
			only = v
		}
	}
	return only
}

// markLive finds what the function's effects depend on.
func (s *sweeper) markLive() (left leftover) {
	f := s.F
	use := func(operand *mir.Value) {
		v := *operand
		if s.marks[v].alias != mir.NoValue {
			v = s.resolve(v)
			if *operand, left = v, max(left, changes); f.Instrs[v].Op == mir.Const {
				left = folds
			}
		}
		if !s.marks[v].live {
			s.marks[v].live, s.work = true, append(s.work, v)
		}
	}
	for _, b := range s.Flow().Order() {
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
			for _, r := range s.Entries(in.Block) {
				use(&s.EdgeAt(r).Args[s.marks[v].index])
			}
		}
	}
	return left
}

// removeDead also counts what the function has, so that passes with nothing to do are skipped.
func (s *sweeper) removeDead() {
	f, g := s.F, s.Flow()
	s.census = census{}
	dead := func(v mir.Value) bool { return !s.marks[v].live }
	for b := range mir.BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		if !g.Reachable(b) {
			*block = mir.Block{}
			continue
		}
		n := 0
		for _, v := range block.Code {
			if s.marks[v].live {
				block.Code[n] = v
				n++
				s.census.count(f, &f.Instrs[v])
			}
		}
		block.Code = block.Code[:n]
		s.census.size++
		s.census.switches = s.census.switches || block.End.Kind == mir.Switch
		for _, to := range g.Succs(b) {
			s.census.loops = s.census.loops || g.Rank(to) <= g.Rank(b)
		}
		if b == 0 || !slices.ContainsFunc(block.Params, dead) {
			continue
		}
		for _, r := range s.Entries(b) {
			edge := s.EdgeAt(r)
			edge.Args = keepWhere(edge.Args, func(i int) bool { return !dead(block.Params[i]) })
		}
		block.Params = slices.DeleteFunc(block.Params, dead)
	}
}

// keepWhere filters a list in place, by index.
func keepWhere[T any](list []T, keep func(i int) bool) []T {
	n := 0
	for i := range list {
		if keep(i) {
			list[n] = list[i]
			n++
		}
	}
	return list[:n]
}

// A census says what a function had when it was last swept.
type census struct {
	size                                        int   // instructions and blocks, without constants
	frame                                       int64 // the bytes of the slots in use
	loops, slots, bitcasts, divisions, switches bool
	widenedLoads                                bool // whether a load is extended or combined with another
}

func (c *census) count(f *mir.Func, in *mir.Instr) {
	switch c.size++; in.Op {
	case mir.Const:
		c.size--
	case mir.SlotAddr:
		c.slots, c.frame = true, c.frame+f.Slots[in.Imm].Size
	case mir.Bitcast:
		c.bitcasts = true
	case mir.Ext32S, mir.Shl:
		load := &f.Instrs[in.Args[0]]
		if load.Op == mir.Ext32U {
			load = &f.Instrs[load.Args[0]]
		}
		c.widenedLoads = c.widenedLoads || load.Op == mir.Load8U && in.Op == mir.Shl || load.Op == mir.Load && in.Op == mir.Ext32S
	case mir.DivS, mir.DivU, mir.RemS, mir.RemU:
		c.divisions = c.divisions || f.Instrs[in.Args[1]].Op == mir.Const
	}
}
