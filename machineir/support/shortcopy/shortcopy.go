// Package shortcopy, only for Residua's own modules, spells out a copy of a few bytes whose number varies.
//
// Short sizes are hard to predict, so one sequence of accesses that overlap serves 4 to 16 bytes, and another 1 to 3.
// For 10 bytes the first copies four from each of the offsets 0, 4, 2 and 6.
package shortcopy

import mir "github.com/residua/residua/machineir"

// Max is the most bytes that Emit takes.
const Max = 16

// Emit ends the cursor's block with what a MemMove or a MemZero of at most Max bytes does, and a jump to done.
func Emit(c *mir.Cursor, block mir.Instr, done mir.BlockID) {
	size := block.Args[len(block.Args)-1]
	when := func(least int64, then func()) {
		yes, no := c.F.NewBlock(), c.F.NewBlock()
		c.Branch(mir.UGe, size, c.Const(mir.I64, least), c.Edge(yes), c.Edge(no))
		c.Block = yes
		then()
		c.Jump(done)
		c.Block = no
	}
	when(4, func() {
		second := c.Select(mir.UGe, size, c.Const(mir.I64, 8), c.Const(mir.I64, 4), c.Const(mir.I64, 0))
		copyPieces(c, block, mir.Load, mir.Store, piece{}, piece{second, 0}, piece{c.Op(mir.Sub, size, second), -4}, piece{size, -4})
	})
	when(1, func() {
		copyPieces(c, block, mir.Load8U, mir.Store8, piece{}, piece{c.OpImm(mir.ShrU, size, 1), 0}, piece{size, -1})
	})
	c.Jump(done)
}

// A piece lies at a constant offset plus perhaps a value.
type piece struct {
	index  mir.Value
	offset int64
}

// copyPieces loads every piece before it stores any, since the source and the destination may overlap.
func copyPieces(c *mir.Cursor, block mir.Instr, load, store mir.Op, pieces ...piece) {
	address := func(base mir.Value, at piece) mir.Value {
		if at.index == mir.NoValue {
			return base
		}
		return c.Add(base, at.index)
	}
	var values [4]mir.Value
	for i, at := range pieces {
		if block.Op == mir.MemZero {
			values[i] = c.Const(mir.I32, 0)
		} else {
			values[i] = c.Emit(mir.Instr{Op: load, Type: mir.I32, Memory: block.Memory, Imm: at.offset}, address(block.Args[1], at))
		}
	}
	for i, at := range pieces {
		c.Emit(mir.Instr{Op: store, Memory: block.Memory, Imm: at.offset}, address(block.Args[0], at), values[i])
	}
}
