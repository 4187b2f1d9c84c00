// Package graph analyses directed graphs on dense node numbers: orders,
// dominators, loops and strongly connected components. It serves the
// control-flow and call graphs of every stage.
//
// A Graph keeps its buffers from one Reset to the next, and works out dominators
// and loops only when they are first asked for. Returned slices belong to it.
package graph

import "slices"

// None stands for no node and no loop.
const None = -1

// Graph is a directed graph whose root is node 0. Edges may repeat.
type Graph[ID ~int32] struct {
	n            int
	from         []ID
	succs, preds []ID
	succAt       []int32 // node b's successors are succs[succAt[b]:succAt[b+1]]
	predAt       []int32
	order        []ID    // reverse postorder
	rank         []int32 // index in order, or None
	byPreorder   []ID
	preorder     []int32
	parent       []int32 // in the search tree, from preorder number to preorder number
	work         []int32

	dom    dominators[ID]
	forest forest[ID]
}

// filled returns s with n elements, all v.
func filled[T any](s []T, n int, v T) []T {
	s = slices.Grow(s[:0], n)[:n]
	for i := range s {
		s[i] = v
	}
	return s
}

// Reset starts a graph of n nodes and no edges.
func (g *Graph[ID]) Reset(n int) {
	g.n, g.from, g.succs = n, g.from[:0], g.succs[:0]
	g.dom.ready, g.forest.ready = false, false
}

// AddEdge adds an edge. Edges must be added in order of their source.
func (g *Graph[ID]) AddEdge(from, to ID) {
	g.from, g.succs = append(g.from, from), append(g.succs, to)
}

// Finish makes the graph ready for queries.
func (g *Graph[ID]) Finish() {
	g.succAt = filled(g.succAt, g.n+1, 0)
	for _, from := range g.from {
		g.succAt[from+1]++
	}
	for b := range g.n {
		g.succAt[b+1] += g.succAt[b]
	}
	g.search()

	g.predAt = filled(g.predAt, g.n+2, 0)
	for i, to := range g.succs {
		if g.Reachable(g.from[i]) {
			g.predAt[to+2]++
		}
	}
	for b := range g.n {
		g.predAt[b+2] += g.predAt[b+1]
	}
	g.preds = filled(g.preds, int(g.predAt[g.n+1]), 0)
	for i, to := range g.succs {
		if g.Reachable(g.from[i]) {
			g.preds[g.predAt[to+1]] = g.from[i]
			g.predAt[to+1]++
		}
	}
}

// search numbers the nodes depth first. It takes each node's edges from last to
// first, so that reverse postorder follows first edges where it can.
func (g *Graph[ID]) search() {
	g.preorder, g.rank = filled(g.preorder, g.n, None), filled(g.rank, g.n, None)
	g.order, g.byPreorder, g.parent = slices.Grow(g.order[:0], g.n), slices.Grow(g.byPreorder[:0], g.n), slices.Grow(g.parent[:0], g.n)
	if g.n == 0 {
		return
	}
	g.work = append(g.work[:0], g.succAt[1:]...)
	next := g.work
	g.preorder[0], g.byPreorder, g.parent = 0, append(g.byPreorder, 0), append(g.parent, None)
	for at := int32(0); at != None; {
		b := g.byPreorder[at]
		if next[b] == g.succAt[b] {
			g.order, at = append(g.order, b), g.parent[at]
			continue
		}
		next[b]--
		if to := g.succs[next[b]]; g.preorder[to] == None {
			g.parent = append(g.parent, at)
			at = int32(len(g.byPreorder))
			g.preorder[to], g.byPreorder = at, append(g.byPreorder, to)
		}
	}
	slices.Reverse(g.order)
	for i, b := range g.order {
		g.rank[b] = int32(i)
	}
}

// Len returns the number of nodes.
func (g *Graph[ID]) Len() int { return g.n }

// Succs returns the target of each edge that leaves b.
func (g *Graph[ID]) Succs(b ID) []ID { return g.succs[g.succAt[b]:g.succAt[b+1]] }

// Preds returns the source of each edge that enters b from a reachable node, in the order added.
func (g *Graph[ID]) Preds(b ID) []ID { return g.preds[g.predAt[b]:g.predAt[b+1]] }

// Order returns the reachable nodes in reverse postorder.
func (g *Graph[ID]) Order() []ID { return g.order }

// Rank returns b's index in Order, or None. Every cycle has an edge on which the rank does not rise.
func (g *Graph[ID]) Rank(b ID) int32 { return g.rank[b] }

// Reachable reports whether a path leads from the root to b.
func (g *Graph[ID]) Reachable(b ID) bool { return g.rank[b] != None }
