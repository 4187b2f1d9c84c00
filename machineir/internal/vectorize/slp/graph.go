package slp

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxLanes = 8

// A bundle holds a scalar for each lane.
type bundle struct {
	values [maxLanes]mir.Value
	count  int
}

func (b *bundle) lanes() []mir.Value { return b.values[:b.count] }

func (b *bundle) add(v mir.Value) {
	b.values[b.count] = v
	b.count++
}

// uniform reports whether every lane holds the same scalar.
func (b *bundle) uniform() bool {
	return !slices.ContainsFunc(b.lanes(), func(v mir.Value) bool { return v != b.values[0] })
}

// A nodeID indexes the nodes of the graph. Zero is no node.
type nodeID int32

type kind uint8

const (
	packed   kind = iota // one vector instruction or parameter stands for the lanes
	built                // from scalars, which stay
	shuffled             // out of one pack, or the lower half out of one and the upper half out of another
)

// A node is a vector that would hold a bundle.
type node struct {
	bundle
	kind  kind
	block mir.BlockID // where it is computed
	last  mir.Value   // of a pack: the lane that comes last in the block
	// operands are those of a pack's op, or for parameters one for each edge into their block, or the sources of a shuffle.
	operands []nodeID
	part     nodeID    // leads to the node that stands for its connected part
	vector   mir.Value // once it is emitted
}

// A scalar is what is known of a value of the function.
type scalar struct {
	pack   nodeID
	lane   uint8
	barred bool   // whether packing it has been tried, and did not pay
	kept   bool   // whether it must still be computed, although it is in a pack
	leads  nodeID // the latest node, other than a pack, that has it in lane 0
}

// A graph holds the vectors that could replace scalars of one function.
type graph struct {
	nodes   []node
	scalars []scalar // by value
}

func (g *graph) reset(values int) {
	g.nodes, g.scalars = append(g.nodes[:0], node{}), ssa.Zeroed(g.scalars, values)
}

// at returns a node. The pointer is stale once another is added.
func (g *graph) at(n nodeID) *node { return &g.nodes[n] }

func (g *graph) end() nodeID { return nodeID(len(g.nodes)) }

func (g *graph) add(made node) nodeID {
	n := g.end()
	made.part = n
	g.nodes = append(g.nodes, made)
	if made.kind != packed {
		g.scalars[made.values[0]].leads = n
		return n
	}
	for i, v := range made.lanes() {
		g.scalars[v].pack, g.scalars[v].lane = n, uint8(i)
	}
	return n
}

// find returns the node that holds a bundle and is at hand in a block, or zero.
func (g *graph) find(b *bundle, block mir.BlockID) nodeID {
	first := g.scalars[b.values[0]]
	switch {
	case g.at(first.pack).bundle == *b:
		return first.pack
	case first.leads < g.end() && g.at(first.leads).bundle == *b && g.at(first.leads).block == block:
		return first.leads
	}
	return 0
}

// release takes the lanes out of a pack, for good.
func (g *graph) release(n nodeID) {
	if x := g.at(n); x.kind == packed {
		for _, v := range x.lanes() {
			g.scalars[v].pack, g.scalars[v].barred = 0, true
		}
	}
}

// truncate drops a node and all that were added after it.
func (g *graph) truncate(from nodeID) {
	for n := from; n < g.end(); n++ {
		g.release(n)
	}
	g.nodes = g.nodes[:from]
}

// isLive reports whether a node is a pack that has not been released.
func (g *graph) isLive(n nodeID) bool { return g.scalars[g.at(n).values[0]].pack == n }

// connect finds the connected parts. Packs that only share a built vector stay apart.
func (g *graph) connect() {
	for n := nodeID(1); n < g.end(); n++ {
		for _, operand := range g.at(n).operands {
			if x := g.at(operand); x.kind != built || x.part == operand {
				g.at(g.partOf(operand)).part = g.partOf(n)
			}
		}
	}
}

// partOf returns the node that stands for the connected part that n is in.
func (g *graph) partOf(n nodeID) nodeID {
	for g.at(n).part != n {
		g.at(n).part = g.at(g.at(n).part).part
		n = g.at(n).part
	}
	return n
}
