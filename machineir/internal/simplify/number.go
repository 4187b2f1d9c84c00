package simplify

import (
	"math/bits"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A valueTable is a hash table of instructions, with open addressing. It needs no
// scopes: the walk is in preorder, so an entry that does not dominate the block
// in hand dominates no later one, and can be replaced.
type valueTable struct {
	f       *mir.Func
	entries []numbered
	count   int
}

type numbered struct {
	hash  uint32
	value mir.Value
}

func (t *valueTable) reset(f *mir.Func) {
	t.f, t.entries, t.count = f, ssa.Zeroed(t.entries, 1<<bits.Len(uint(max(len(f.Instrs), 32)))), 0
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
func (t *valueTable) find(in *mir.Instr) *numbered {
	if 4*t.count > 3*len(t.entries) {
		t.grow()
	}
	h := hashOf(in)
	for i := h; ; i++ {
		entry := &t.entries[i&uint32(len(t.entries)-1)]
		if entry.value == mir.NoValue {
			entry.hash = h
			t.count++
			return entry
		}
		if entry.hash == h && sameInstr(in, &t.f.Instrs[entry.value]) {
			return entry
		}
	}
}

func (t *valueTable) grow() {
	old := t.entries
	t.entries = make([]numbered, 2*len(old))
	for _, entry := range old {
		for i := entry.hash; entry.value != mir.NoValue; i++ {
			if free := &t.entries[i&uint32(len(t.entries)-1)]; free.value == mir.NoValue {
				*free = entry
				break
			}
		}
	}
}
