package opt

import (
	"math/bits"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// numbering is a hash table of instructions, with open addressing. It needs no
// scopes: the walk is in preorder, so an entry that does not dominate the block
// in hand dominates no later one, and can be replaced.
type numbering struct {
	table []numbered
	count int
}

type numbered struct {
	hash  uint32
	value mir.Value
}

func (s *simplifier) resetNumbering() {
	s.table, s.count = ssa.Zeroed(s.table, 1<<bits.Len(uint(max(len(s.F.Instrs), 32)))), 0
}

func hashOf(in *mir.Instr) uint32 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Cond)<<16 + uint64(in.Imm)*odd
	if in.Op.Is(mir.Commutes) {
		x, y := uint64(in.Args[0]), uint64(in.Args[1])
		h += min(x, y)<<24 + max(x, y)<<44
	} else {
		for _, arg := range in.Args {
			h = bits.RotateLeft64(h, 23)*odd + uint64(arg)
		}
	}
	return uint32((h ^ h>>29) * odd >> 32)
}

func sameInstr(a, b *mir.Instr) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Cond == b.Cond && a.Imm == b.Imm && (slices.Equal(a.Args, b.Args) ||
		a.Op.Is(mir.Commutes) && a.Args[0] == b.Args[1] && a.Args[1] == b.Args[0])
}

// find returns the entry that holds an instruction equal to in, or else the free one where it belongs.
func (s *simplifier) find(in *mir.Instr) *numbered {
	if 4*s.count > 3*len(s.table) {
		s.growTable()
	}
	h := hashOf(in)
	for i := h; ; i++ {
		entry := &s.table[i&uint32(len(s.table)-1)]
		if entry.value == mir.NoValue {
			entry.hash = h
			s.count++
			return entry
		}
		if entry.hash == h && sameInstr(in, s.Instr(entry.value)) {
			return entry
		}
	}
}

func (s *simplifier) growTable() {
	old := s.table
	s.table = make([]numbered, 2*len(old))
	for _, entry := range old {
		for i := entry.hash; entry.value != mir.NoValue; i++ {
			if free := &s.table[i&uint32(len(s.table)-1)]; free.value == mir.NoValue {
				*free = entry
				break
			}
		}
	}
}

// number returns an instruction equal to v that dominates it, or else v.
func (s *simplifier) number(v mir.Value) mir.Value {
	entry := s.find(s.Instr(v))
	if entry.value == mir.NoValue || !s.g.Dominates(s.Instr(entry.value).Block, s.Block) {
		entry.value = v
	}
	return entry.value
}

// constant returns the constant of type t that has the low bits of x.
func (s *simplifier) constant(t mir.Type, x int64) mir.Value {
	in := mir.Instr{Op: mir.Const, Type: t, Imm: t.Wrap(x)}
	entry := s.find(&in)
	if entry.value == mir.NoValue {
		s.values = append(s.values, valueState{})
		s.adoptConst(entry, s.F.New(in))
	}
	return entry.value
}

func (s *simplifier) placeConst(v mir.Value) mir.Value {
	entry := s.find(s.Instr(v))
	if entry.value == mir.NoValue {
		s.adoptConst(entry, v)
	}
	return entry.value
}

func (s *simplifier) adoptConst(entry *numbered, v mir.Value) {
	in := s.Instr(v)
	entry.value, in.Block, in.Pos, s.consts = v, 0, 0, append(s.consts, v)
	s.values[v].Interval, s.values[v].bounded = facts.Point(in.Imm), true
}
