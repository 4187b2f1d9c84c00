package region

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64native/internal/trace"
)

// maxNodes is the most positions in a region. A step to any other leaves it.
const maxNodes = 4000

type nodeID int32

// A flow is the graph of the positions in a region. Node 0 is the function's start.
type flow struct {
	graph.Graph[nodeID]
	nodes []*trace.Node
	ids   map[*trace.Node]nodeID
	// A barrier is where a cycle that is no natural loop begins. Nothing is deferred or known there.
	barriers []bool
	bushy    []bool
}

func newFlow(entry *trace.Node) *flow {
	f := &flow{nodes: []*trace.Node{nil, entry}, ids: map[*trace.Node]nodeID{entry: 1}}
	for i := 1; i < len(f.nodes); i++ {
		f.nodes[i].Tree.Rank()
		f.nodes[i].After.Rank()
		successors(f.nodes[i], func(next *trace.Node) {
			if f.ids[next] == 0 && next.Tree != nil && len(f.nodes) <= maxNodes {
				f.ids[next], f.nodes = nodeID(len(f.nodes)), append(f.nodes, next)
			}
		})
	}
	f.Reset(len(f.nodes))
	f.AddEdge(0, 1)
	for _, n := range f.nodes[1:] {
		successors(n, func(next *trace.Node) {
			if f.ids[next] != 0 {
				f.AddEdge(f.ids[n], f.ids[next])
			}
		})
	}
	f.Finish()
	f.barriers, f.bushy = make([]bool, len(f.nodes)), make([]bool, len(f.nodes))
	for i, n := range f.nodes[1:] {
		f.bushy[1+i] = isBushy(n.Tree)
	}
	f.markBarriers(func(from, to nodeID) bool { return !f.Dominates(to, from) })
	return f
}

// markBarriers makes a barrier of the target of each edge that closes a cycle and is wanted.
func (f *flow) markBarriers(wanted func(from, to nodeID) bool) {
	for _, from := range f.Order() {
		for _, to := range f.Succs(from) {
			if f.Rank(to) <= f.Rank(from) && wanted(from, to) {
				f.barriers[to] = true
			}
		}
	}
}

func (f *flow) giveUpLoops() { f.markBarriers(func(_, _ nodeID) bool { return true }) }

// successors visits the positions that the code for a node may go on to.
func successors(n *trace.Node, visit func(*trace.Node)) {
	n.Successors(func(end *trace.Segment) { visit(end.Next) })
}

// Weigh returns how many of the recorded iterations a region from entry would cover, how many of those it would
// delegate, and the commonest reason for that.
func Weigh(entry *trace.Node) (iterations, delegated int, reason string) {
	byReason := map[string]int{}
	for _, n := range newFlow(entry).nodes[1:] {
		n.Tree.Ends(func(end *trace.Segment) {
			iterations += end.Count
			if end.Outcome != trace.Delegate {
				iterations += end.Count * end.Inlined
			} else {
				delegated += end.Count
				byReason[end.Reason] += end.Count
				if byReason[end.Reason] > byReason[reason] {
					reason = end.Reason
				}
			}
		})
	}
	return iterations, delegated, reason
}

// maxPaths is the number of paths past which an iteration is left to Go, unless one of them is common. Such
// a tree comes of a loop over data, as in searching a hash table, and most of its code would hardly ever run.
const maxPaths = 32

func isBushy(tree *trace.Segment) bool {
	paths, commonest, next := 0, 0, []*trace.Node(nil)
	tree.Ends(func(end *trace.Segment) {
		if !slices.Contains(next, end.Next) { // A return has a path for each caller.
			next = append(next, end.Next)
		} else if end.Inlined == 0 {
			paths++
		}
		commonest = max(commonest, end.Count)
	})
	return paths > maxPaths && 3*commonest < tree.Count
}

// isDelegated reports whether so many of the runs through a segment end by delegating that following it first would be wasted.
func isDelegated(s *trace.Segment) bool { return s.Delegated > 8*s.Traced }
