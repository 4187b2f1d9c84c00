package analyze

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A cipher keeps its counter behind a pointer, and the optimizer leaves it there, as any store might change it:
//
//	for ... { dst[i] = src[i] ^ mix(s.counter); s.counter++ }
//
// The guards load it once and test that no other access meets it. It is then as affine as a
// parameter, and each vector iteration stores what the last of its lanes would.

// A cell is an integer at an invariant address, to which every iteration adds a constant.
type cell struct {
	store  *mir.Instr
	stride int64
	holds  expr.ID // at the instruction in hand; None until it is first loaded
}

// findCells looks for the stores of cells. A sparse plan leaves all stores to scalar code.
func (w *flattener) findCells() {
	f, l := w.fn.f, w.plan.Source
	w.cells = w.cells[:0]
	for _, b := range l.Blocks {
		if w.plan.Sparse || !l.Always(b) {
			continue
		}
		for _, x := range f.Blocks[b].Code {
			store := &f.Instrs[x]
			if store.Op != mir.Store || !f.Type(store.Args[1]).IsInt() || !l.Invariant(store.Args[0]) || w.cellAt(store) != nil {
				continue
			}
			before, stride := w.fn.editor.Offset(store.Args[1])
			c := cell{store: store, stride: stride}
			if stride != 0 && affine.Small(stride) && !l.Invariant(before) && c.isAt(f, &f.Instrs[before]) {
				w.cells = append(w.cells, c)
			}
		}
	}
}

// isAt reports whether an instruction loads or stores just the cell.
func (c *cell) isAt(f *mir.Func, in *mir.Instr) bool {
	t := f.Type(c.store.Args[1])
	whole := in.Op == mir.Load && in.Type == t && in.Memory == mir.Plain || in.Op == mir.Store && f.Type(in.Args[1]) == t
	return whole && in.Args[0] == c.store.Args[0] && in.Imm == c.store.Imm
}

// cellAt returns the cell that an instruction loads or stores, or nil.
func (w *flattener) cellAt(in *mir.Instr) *cell {
	for i := range w.cells {
		if w.cells[i].isAt(w.fn.f, in) {
			return &w.cells[i]
		}
	}
	return nil
}

// loadCell returns the node of a load of a cell. The first such load must be one that the guards can do.
func (w *flattener) loadCell(c *cell, in *mir.Instr, a plan.Access) expr.ID {
	if c.holds == expr.None {
		first := w.accesses.load(in, a, 0)
		if w.g.At(first).Segment != 0 {
			return w.g.Refuse(refusal.Recurrence)
		}
		c.holds = w.g.Affine(first, c.stride)
	}
	return c.holds
}

// countsFrom reports whether a store is that of a cell, and a load that of its first value.
func countsFrom(g *expr.Graph, store, load *plan.Access) bool {
	start, _, _ := g.Parts(store.Node)
	first, _ := g.Split(start)
	return store.Stride == 0 && first == load.Node
}
