package sweep

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A Census says what a function has, so that passes with nothing to do can be skipped.
type Census struct {
	Size                                                       int   // instructions and blocks, without constants
	Frame                                                      int64 // the bytes of the slots in use
	Loops, Slots, Allocs, Bitcasts, Divisions, Carries, Copies bool
	WidenedLoads                                               bool // whether a load is extended or combined with another
}

// Count takes the census of the function that e has open.
func Count(e *ssa.Editor) (c Census) {
	for _, b := range e.Flow().Order() {
		c.addBlock(e, b)
	}
	return c
}

func (c *Census) addBlock(e *ssa.Editor, b mir.BlockID) {
	f, g := e.F, e.Flow()
	c.Size++
	for _, v := range f.Blocks[b].Code {
		c.count(f, &f.Instrs[v])
	}
	for _, to := range g.Succs(b) {
		c.Loops = c.Loops || g.Rank(to) <= g.Rank(b)
	}
}

func (c *Census) count(f *mir.Func, in *mir.Instr) {
	c.Size++
	switch in.Op {
	case mir.Const:
		c.Size--
	case mir.SlotAddr:
		c.Slots, c.Frame = true, c.Frame+f.Slots[in.Imm].Size
	case mir.Alloc:
		c.Allocs = true
	case mir.Carry, mir.Borrow:
		c.Carries = true
	case mir.MemMove:
		c.Copies = true
	case mir.Bitcast:
		c.Bitcasts = true
	case mir.Ext32S, mir.Shl:
		load := &f.Instrs[in.Args[0]]
		if load.Op == mir.Ext32U {
			load = &f.Instrs[load.Args[0]]
		}
		c.WidenedLoads = c.WidenedLoads || load.Op == mir.Load8U && in.Op == mir.Shl || load.Op == mir.Load && in.Op == mir.Ext32S
	case mir.DivS, mir.DivU, mir.RemS, mir.RemU:
		c.Divisions = c.Divisions || f.Instrs[in.Args[1]].Op == mir.Const
	}
}
