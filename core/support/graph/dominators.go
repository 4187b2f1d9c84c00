package graph

// Dominators come from the Semi-NCA algorithm: semidominators by path
// compression over the search tree, then each immediate dominator as the nearest
// ancestor that is not below the semidominator. The work is on preorder numbers.
//
// For example, let the search follow 0→1→2→3, and let 1→3 be a further edge. The semidominator of 3 is
// the earliest node with a path to it through later nodes only, which is 1. From 3's parent 2 the
// climb goes up to 1, which is not below that, so 1 is the immediate dominator of 3.

type dominators[ID ~int32] struct {
	ready       bool
	idom        []ID
	first, size []int32 // a node's subtree is tree[first:first+size]
	tree        []ID
	depth       []int32
	buffer      []int32
	path        []int32
}

func (g *Graph[ID]) dominators() *dominators[ID] {
	if !g.dom.ready {
		g.findDominators()
	}
	return &g.dom
}

func (g *Graph[ID]) findDominators() {
	d, n := &g.dom, len(g.byPreorder)
	d.buffer = sized(d.buffer, 4*n)
	semi, least, ancestor, idom := d.buffer[:n], d.buffer[n:2*n], d.buffer[2*n:3*n], d.buffer[3*n:]
	copy(ancestor, g.parent)
	for v := range int32(n) {
		least[v] = v
	}
	for v := int32(n) - 1; v > 0; v-- {
		semi[v] = g.parent[v]
		for _, p := range g.Preds(g.byPreorder[v]) {
			u := g.preorder[p]
			if u <= v {
				semi[v] = min(semi[v], u)
				continue
			}
			d.path = d.path[:0]
			for x := u; x > v && ancestor[x] > v; x = ancestor[x] {
				d.path = append(d.path, x)
			}
			for i := len(d.path) - 1; i >= 0; i-- {
				x := d.path[i]
				least[x], ancestor[x] = min(least[x], least[ancestor[x]]), ancestor[ancestor[x]]
			}
			semi[v] = min(semi[v], least[u])
		}
		least[v] = semi[v]
	}
	d.idom = filled(d.idom, g.n, None)
	for v := 1; v < n; v++ {
		u := g.parent[v]
		for u > semi[v] {
			u = idom[u]
		}
		idom[v], d.idom[g.byPreorder[v]] = u, g.byPreorder[u]
	}
	g.numberDominatorTree()
	d.ready = true
}

func (g *Graph[ID]) numberDominatorTree() {
	d := &g.dom
	d.first, d.size, d.depth = filled(d.first, g.n, None), zeroed(d.size, g.n), zeroed(d.depth, g.n)
	d.tree = sized(d.tree, len(g.order))
	if len(g.order) == 0 {
		return
	}
	g.work = sized(g.work, g.n)
	idom, first, size, depth, tree := d.idom, d.first, d.size, d.depth, d.tree
	free := g.work // the next number in each node's subtree
	for i := len(g.order) - 1; i > 0; i-- {
		b := g.order[i]
		size[b]++
		size[idom[b]] += size[b]
	}
	first[0], size[0], free[0], tree[0] = 0, size[0]+1, 1, 0
	for _, b := range g.order[1:] {
		up := idom[b]
		at := free[up]
		first[b], depth[b], free[up] = at, depth[up]+1, at+size[b]
		free[b], tree[at] = at+1, b
	}
}

// Idom returns b's immediate dominator, or None for the root and unreachable nodes.
func (g *Graph[ID]) Idom(b ID) ID { return g.dominators().idom[b] }

// Depth returns the number of b's strict dominators.
func (g *Graph[ID]) Depth(b ID) int32 { return g.dominators().depth[b] }

// Dominates reports whether b is reachable and every path from the root to it passes a.
func (g *Graph[ID]) Dominates(a, b ID) bool {
	d := g.dominators()
	return uint32(d.first[b]-d.first[a]) < uint32(d.size[a])
}

// Dominated returns the nodes that the reachable node b dominates, in preorder
// of the dominator tree, b first. Siblings keep the order of Order.
func (g *Graph[ID]) Dominated(b ID) []ID {
	d := g.dominators()
	return d.tree[d.first[b] : d.first[b]+d.size[b]]
}
