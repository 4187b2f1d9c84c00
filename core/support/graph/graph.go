// Package graph, only for Residua's own modules, analyses directed graphs on dense node numbers:
// orders, dominators, loops and strongly connected components. It serves the control-flow and call graphs of every
// stage, and constructs static single assignment.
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

// sized returns n elements of any value, in the memory of s if they fit.
func sized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4+8)
	}
	return s[:n]
}

// filled returns s with n elements, all v.
func filled[T any](s []T, n int, v T) []T {
	s = sized(s, n)
	for i := range s {
		s[i] = v
	}
	return s
}

// zeroed returns s with n zeros.
func zeroed[T any](s []T, n int) []T {
	s = sized(s, n)
	clear(s)
	return s
}

// Reset starts a graph of n nodes and no edges.
func (g *Graph[ID]) Reset(n int) {
	g.n, g.succs, g.succAt = n, slices.Grow(g.succs[:0], 2*n), zeroed(g.succAt, n+1)
	g.dom.ready, g.forest.ready = false, false
}

// AddEdge adds an edge. Edges must be added in order of their source.
func (g *Graph[ID]) AddEdge(from, to ID) {
	g.succAt[from+1]++
	g.succs = append(g.succs, to)
}

// Finish makes the graph ready for queries.
func (g *Graph[ID]) Finish() {
	sumUp(g.succAt)
	g.predAt = zeroed(g.predAt, g.n+2)
	g.search()
	predAt, succAt, succs := g.predAt, g.succAt, g.succs
	preds := sized(g.preds, int(sumUp(predAt)))
	for from, rank := range g.rank {
		if rank == None {
			continue
		}
		for _, to := range succs[succAt[from]:succAt[from+1]] {
			next := &predAt[to+1]
			preds[*next] = ID(from)
			*next++
		}
	}
	g.preds = preds
}

// sumUp replaces each count by the total up to it, and returns the last.
func sumUp(counts []int32) (total int32) {
	for i, n := range counts {
		total += n
		counts[i] = total
	}
	return total
}

// search numbers the nodes depth first. It takes each node's edges from last to
// first, so that reverse postorder follows first edges where it can. It counts the edges into b in predAt[b+2].
func (g *Graph[ID]) search() {
	g.preorder, g.rank = filled(g.preorder, g.n, None), filled(g.rank, g.n, None)
	g.order, g.byPreorder, g.parent = sized(g.order, g.n), sized(g.byPreorder, g.n), sized(g.parent, g.n)
	if g.n == 0 {
		return
	}
	g.work = append(g.work[:0], g.succAt[1:]...)
	next, succAt, succs, entries := g.work, g.succAt, g.succs, g.predAt[2:]
	preorder, byPreorder, parent, order := g.preorder, g.byPreorder, g.parent, g.order
	preorder[0], byPreorder[0], parent[0] = 0, 0, None
	entered, first := int32(1), len(order) // The order is written from its end.
	for at := int32(0); at != None; {
		b, child := byPreorder[at], ID(None)
		i := next[b]
		for end := succAt[b]; i > end && child == None; i-- {
			to := succs[i-1]
			entries[to]++
			if preorder[to] == None {
				child = to
			}
		}
		if child == None {
			first--
			order[first], at = b, parent[at]
			continue
		}
		next[b], preorder[child], byPreorder[entered], parent[entered] = i, entered, child, at
		at = entered
		entered++
	}
	g.order, g.byPreorder, g.parent = append(order[:0], order[first:]...), byPreorder[:entered], parent[:entered]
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
