package residual

// Asking the edges of every join for every cell that is live there costs their product,
// which for a long guest with hundreds of variables is millions. Nearly all of those
// joins leave the cell alone. In
//
//	A: if c { x = 1 }
//	B: if d { y = 2 }
//	C: use x
//
// no path from B to C changes x, so C's x is B's, and only B needs a parameter.

import (
	"math"

	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/support/graph"
)

// cellVariables describes cells to a [graph.Placer], each when it is first asked for. The cells
// that share a bit of a [partial.CellSet] are one variable, and a definition is the index of its version.
type cellVariables struct {
	placer   graph.Placer[int32]
	changed  [math.MaxUint8 + 1][]int32 // the versions that have an edge which may change the variable
	reaching [math.MaxUint8 + 1]*graph.Reaching[int32]
}

func newCellVariables(u *draft.Func) *cellVariables {
	c, succs := new(cellVariables), make([][]int32, len(u.Versions))
	for _, v := range u.Order {
		var changed partial.CellSet
		for _, e := range v.Preds {
			onEdge := e.Changed()
			if e.From == u.Root { // The root has no inputs, so its edges define every cell.
				onEdge = partial.CellSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
			}
			changed.Add(&onEdge)
			succs[e.From.Index] = append(succs[e.From.Index], v.Index)
		}
		for bit := range changed.Bits {
			c.changed[bit] = append(c.changed[bit], v.Index)
		}
	}
	g := new(graph.Graph[int32])
	g.Reset(len(succs))
	for from, list := range succs {
		for _, to := range list {
			g.AddEdge(int32(from), to)
		}
	}
	g.Finish()
	c.placer.Reset(g)
	return c
}

// definer returns the version whose incoming edges decide what a cell holds on entry to the version v.
func (c *cellVariables) definer(v int32, cell partial.Slot) int32 {
	bit := cell.Bit()
	if c.reaching[bit] == nil {
		for _, changed := range c.changed[bit] {
			c.placer.Param(changed, graph.Def(changed))
		}
		reaching, _ := c.placer.Place(0, 0, func(join int32) (graph.Def, bool) { return graph.Def(join), true })
		c.reaching[bit] = &reaching
	}
	return int32(c.reaching[bit].AtStart(v))
}
