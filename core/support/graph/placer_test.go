package graph_test

import (
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/core/support/graph"
)

// A placement is right if each block without a parameter starts with what all of its predecessors end with.
func TestPlacerAgreesWithEveryEdge(t *testing.T) {
	var g graph.Graph[int32]
	var p graph.Placer[int32]
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 2 + r.Int32N(14)
		g.Reset(int(n))
		for from := range n {
			for range 1 + r.IntN(2) {
				g.AddEdge(from, 1+r.Int32N(n-1))
			}
		}
		g.Finish()
		p.Reset(&g)
		var checks []func() // They run once later variables have been placed too.
		for range 3 {
			params, assigned := map[int32]graph.Def{}, map[int32]graph.Def{}
			newParam := func(b int32) (graph.Def, bool) {
				params[b] = graph.Def(100 + b)
				return params[b], true
			}
			for _, b := range g.Order() {
				if b != 0 && r.IntN(8) == 0 {
					d, _ := newParam(b)
					p.Param(b, d)
				}
				if r.IntN(4) == 0 {
					assigned[b] = graph.Def(b)
					p.Assign(b, assigned[b])
				}
			}
			reaching, _ := p.Place(0, graph.Undefined, newParam)
			checks = append(checks, func() {
				for _, b := range g.Order() {
					start := reaching.AtStart(b)
					param, hasParam := params[b]
					right := hasParam && start == param || !hasParam && (b != 0 || start == graph.Undefined)
					for _, from := range g.Preds(b) {
						right = right && (hasParam || reaching.AtEnd(from) == start)
					}
					end, isAssigned := assigned[b]
					if !isAssigned {
						end = start
					}
					if !right || reaching.AtEnd(b) != end {
						t.Fatalf("seed %d: block %d starts with %d and ends with %d", seed, b, start, reaching.AtEnd(b))
					}
				}
			})
		}
		for _, check := range checks {
			check()
		}
	}
}
