package graph

import "slices"

// Component is a largest set of nodes that all reach each other.
type Component[ID ~int32] struct {
	Nodes  []ID
	Cyclic bool // whether it holds an edge; in a call graph, whether it is recursive
}

// Components returns the strongly connected components of the whole graph,
// reachable or not, each after all those that it has edges to. It is Tarjan's algorithm.
func (g *Graph[ID]) Components() []Component[ID] {
	const finished = 1<<31 - 1
	var components []Component[ID]
	numbers := make([]int32, 3*g.n)
	index, low, taken := numbers[:g.n], numbers[g.n:2*g.n], numbers[2*g.n:]
	nodes := make([]ID, 0, g.n)
	var open, path []ID
	var count int32
	for root := range ID(g.n) {
		if index[root] == 0 {
			path = append(path, root)
		}
		for len(path) > 0 {
			b := path[len(path)-1]
			if index[b] == 0 {
				count++
				index[b], low[b], open = count, count, append(open, b)
			}
			if succs := g.Succs(b); int(taken[b]) < len(succs) {
				if to := succs[taken[b]]; index[to] == 0 {
					path = append(path, to)
				} else {
					low[b] = min(low[b], low[to])
					taken[b]++
				}
				continue
			}
			path = path[:len(path)-1]
			if low[b] != index[b] {
				continue
			}
			start := len(nodes)
			for low[b] != finished {
				member := open[len(open)-1]
				open, nodes, low[member] = open[:len(open)-1], append(nodes, member), finished
			}
			members := slices.Clip(nodes[start:])
			components = append(components, Component[ID]{members, len(members) > 1 || slices.Contains(g.Succs(b), b)})
		}
	}
	return components
}
