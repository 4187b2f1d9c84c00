package check

import (
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// inGo is the point from which the entry is called. It is in no function, so nothing that the program makes true holds there.
const inGo logic.Point = 0

// number gives points to the function's blocks, instructions and edges, and returns the first that is left.
func (c *function) number(next logic.Point) logic.Point {
	order := c.flow.Dominated(0)
	sizes := make([]logic.Point, len(c.blocks))    // of each subtree of the dominator tree
	ways, edges := make([]int32, len(c.blocks)), 0 // ways counts the edges to each block that are not back edges
	for i := len(order) - 1; i >= 0; i-- {
		b := order[i]
		edges += len(c.f.Blocks[b].End.Edges)
		sizes[b] += logic.Point(2 + 2*len(c.f.Blocks[b].Code) + len(c.f.Blocks[b].End.Edges))
		for _, next := range c.flow.Succs(b) {
			if !c.flow.Dominates(next, b) {
				ways[next]++
			}
		}
		if b != 0 {
			sizes[c.flow.Idom(b)] += sizes[b]
		}
	}
	spans := make([]logic.Span, edges)
	free := make([]logic.Point, len(c.blocks)) // where the next merge that a block dominates goes
	c.blocks[0].span = logic.Span{From: next, To: next + sizes[0]}
	for _, id := range order {
		b, code := &c.blocks[id], &c.f.Blocks[id]
		if b.span.From == 0 {
			from := &free[c.flow.Idom(id)]
			b.span = logic.Span{From: *from, To: *from + sizes[id]}
			*from = b.span.To
		}
		for i, v := range code.Code {
			c.values[v].at = b.span.From + logic.Point(2*i+1) // The point after it is where its effects hold.
		}
		b.end = b.span.From + logic.Point(2*len(code.Code)+1)
		b.edges, spans = spans[:len(code.End.Edges)], spans[len(code.End.Edges):]
		at := b.end + 1
		for i, e := range code.End.Edges {
			b.edges[i] = logic.Span{From: at, To: at + 1}
			if ways[e.To] == 1 && !c.flow.Dominates(e.To, id) {
				b.edges[i].To += sizes[e.To]
				c.blocks[e.To].span = logic.Span{From: at + 1, To: b.edges[i].To}
			}
			at = b.edges[i].To
		}
		free[id] = at
	}
	return c.blocks[0].span.To
}
