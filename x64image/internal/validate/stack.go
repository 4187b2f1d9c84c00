package validate

// This file bounds the native stack, from the frames and calls that the code was found to have.
//
// For example, if f has a frame of 16 bytes and calls g, whose frame has 32, then below its return
// address f needs its 16, 8 for the call, and all that g needs. A cycle of such calls has no
// bound, so one call on it must follow a stack check.

import (
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64image/internal/scratch"
)

const (
	addressSize = 8     // a call pushes this much, and so do an exit, a yield and a trap
	savesSize   = 6 * 8 // the registers that the envelope may keep
)

type callEdge struct {
	from, to int32
	tail     bool
	guarded  bool // whether the caller has passed a stack check
}

type callGraph struct {
	frames []int64    // of each function
	edges  []callEdge // in order of from

	graph graph.Graph[int32]
	first []int32 // the first edge of each function
	group []int32 // its component, from 1
	need  []int64
}

func (g *callGraph) reset() { g.frames, g.edges = g.frames[:0], g.edges[:0] }

// bound returns the stack that the entry needs, and -1; or else a function that can call itself without passing a stack check.
func (g *callGraph) bound(savesRegisters bool) (stack Stack, unchecked int32) {
	var saves int64
	if savesRegisters {
		saves = savesSize
	}
	if len(g.edges) == 0 {
		return Stack{Bounded: true, Bytes: saves + g.frames[0] + addressSize}, -1
	}
	if g.measure(true) < 0 {
		return Stack{Bounded: true, Bytes: saves + g.need[0]}, -1
	}
	unchecked = g.measure(false)
	if unchecked >= 0 {
		return Stack{}, unchecked
	}
	// After a check RSP is at or above the limit, and the next call starts from there.
	most := saves + g.need[0]
	for _, e := range g.edges {
		if e.guarded {
			most = max(most, addressSize+g.need[e.to])
		}
	}
	return Stack{Bytes: most}, -1
}

// measure sets need to the stack that each function may use below its return address, following
// guarded calls or not. It returns a function that is then on a cycle that grows the stack, or -1.
func (g *callGraph) measure(guarded bool) int32 {
	n := len(g.frames)
	g.first, g.group, g.need = scratch.Zeroed(g.first, n+1), scratch.Zeroed(g.group, n), scratch.Zeroed(g.need, n)
	g.graph.Reset(n)
	for _, e := range g.edges {
		g.first[e.from+1]++
		if guarded || !e.guarded {
			g.graph.AddEdge(e.from, e.to)
		}
	}
	g.graph.Finish()
	for f := range n {
		g.first[f+1] += g.first[f]
	}
	for i, component := range g.graph.Components() {
		for _, f := range component.Nodes {
			g.group[f] = int32(i + 1)
		}
		var need int64 // the members reach each other by tail calls, so they share it
		for _, f := range component.Nodes {
			need = max(need, g.frames[f]+addressSize)
			for _, e := range g.edges[g.first[f]:g.first[f+1]] {
				switch {
				case e.guarded && !guarded:
				case e.tail:
					need = max(need, g.need[e.to])
				case g.group[e.to] == g.group[f]:
					return f
				default:
					need = max(need, g.frames[f]+addressSize+g.need[e.to])
				}
			}
		}
		for _, f := range component.Nodes {
			g.need[f] = need
		}
	}
	return -1
}
