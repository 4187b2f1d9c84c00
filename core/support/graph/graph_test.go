package graph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/core/support/graph"
)

func Example() {
	var g graph.Graph[int32]
	g.Reset(4)
	for _, e := range [][2]int32{{0, 1}, {1, 2}, {1, 3}, {2, 1}} {
		g.AddEdge(e[0], e[1])
	}
	g.Finish()
	fmt.Println(g.Order(), g.Idom(3), g.Loops()[0].Nodes)
	// Output: [0 1 2 3] 1 [1 2]
}

// reach returns the nodes on paths from start that avoid one node.
func reach(g *graph.Graph[int32], start, avoid int32) []bool {
	seen := make([]bool, g.Len())
	var visit func(b int32)
	visit = func(b int32) {
		if b != avoid && !seen[b] {
			seen[b] = true
			for _, s := range g.Succs(b) {
				visit(s)
			}
		}
	}
	visit(start)
	return seen
}

func TestAnalysesMatchTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	g := new(graph.Graph[int32])
	for range 3000 {
		n := 1 + rng.Int32N(12)
		g.Reset(int(n))
		for b := range n {
			for range rng.IntN(4) {
				g.AddEdge(b, rng.Int32N(n))
			}
		}
		g.Finish()
		checkDominators(t, g)
		checkLoops(t, g)
		checkComponents(t, g)
	}
}

func checkDominators(t *testing.T, g *graph.Graph[int32]) {
	all := reach(g, 0, graph.None)
	for a := range int32(g.Len()) {
		without := reach(g, 0, a)
		for b := range int32(g.Len()) {
			if want := all[b] && !without[b]; g.Dominates(a, b) != want || all[a] && slices.Contains(g.Dominated(a), b) != want {
				t.Fatalf("Dominates(%d, %d) is not %v", a, b, want)
			}
		}
	}
}

func checkLoops(t *testing.T, g *graph.Graph[int32]) {
	for l, loop := range g.Loops() {
		for _, b := range g.Order() {
			from := reach(g, b, loop.Header)
			want := b == loop.Header || slices.ContainsFunc(g.Preds(loop.Header), func(p int32) bool {
				return from[p] && g.Dominates(loop.Header, p)
			})
			if g.InLoop(int32(l), b) != want || slices.Contains(loop.Nodes, b) != want || loop.Nodes[0] != loop.Header {
				t.Fatalf("node %d in loop %+v is not %v", b, loop, want)
			}
		}
	}
}

func checkComponents(t *testing.T, g *graph.Graph[int32]) {
	of := make([]int, g.Len())
	for i, c := range g.Components() {
		for _, b := range c.Nodes {
			of[b] = i
		}
	}
	for a := range int32(g.Len()) {
		for b, reaches := range reach(g, a, graph.None) {
			if mutual := reaches && reach(g, int32(b), graph.None)[a]; mutual != (of[a] == of[b]) || reaches && of[b] > of[a] {
				t.Fatalf("nodes %d and %d are in components %d and %d", a, b, of[a], of[b])
			}
		}
	}
}
