// Package calls has the call graph, and the passes that change calls: inlining,
// dropping functions and parameters, and fitting calls to the calling convention.
package calls

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/sweep"
)

// Func is what is known of a function.
type Func struct {
	sweep.Census      // as of its latest sweep
	Dirty        bool // whether it has changed since it was simplified
	Component    int
	Recursive    bool

	calls int // how many instructions call it
	depth int // how deeply calls have been inlined into it

	shortcut *mir.Func // nil if it has none, or has not been searched for one
	searched bool
}

// A Graph is the call graph of a program, with what is known of each function.
type Graph struct {
	Funcs   []Func
	Effects []alias.Effects // by function; all of them until it is summarized

	p         *mir.Program
	edges     graph.Graph[int32]
	entryOnly [1]graph.Component[int32]
}

// Reset turns to a program.
func (g *Graph) Reset(p *mir.Program) {
	clear(g.Funcs) // An idle Graph keeps no shortcut alive.
	g.p, g.Funcs, g.Effects = p, ssa.Zeroed(g.Funcs, len(p.Funcs)), g.Effects[:0]
	for _, f := range p.Funcs {
		g.Effects = append(g.Effects, alias.AllEffects)
		eachCall(f, func(callee *int64, _ *[]mir.Value) { g.Funcs[*callee].calls++ })
	}
}

// eachCall calls visit with the callee and the arguments of every call and tail call in f.
func eachCall(f *mir.Func, visit func(callee *int64, args *[]mir.Value)) {
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			if in := &f.Instrs[v]; in.Op == mir.Call {
				visit(&in.Imm, &in.Args)
			}
		}
		if end := &f.Blocks[b].End; end.Kind == mir.TailCall {
			visit(&end.Imm, &end.Args)
		}
	}
}

// Components returns the strongly connected components, callees first, and notes each function's.
func (g *Graph) Components() []graph.Component[int32] {
	if len(g.Funcs) == 1 {
		g.entryOnly[0].Nodes = ssa.Zeroed(g.entryOnly[0].Nodes, 1)
		return g.entryOnly[:]
	}
	g.p.Calls(&g.edges)
	components := g.edges.Components()
	for i, c := range components {
		for _, fn := range c.Nodes {
			g.Funcs[fn].Component, g.Funcs[fn].Recursive = i, c.Cyclic
		}
	}
	return components
}

// Summarize works out the effects of a component's functions, which all get the same. It opens each in e.
func (g *Graph) Summarize(e *ssa.Editor, members []int32) {
	var all alias.Effects
	for _, fn := range members {
		g.Effects[fn] = 0
	}
	for _, fn := range members {
		if e.F != g.p.Funcs[fn] {
			e.Open(g.p.Funcs[fn])
		}
		if fn != 0 {
			all |= alias.EffectsOfBlocks(e, g.Effects, e.Flow().Order())
		}
	}
	for _, fn := range members {
		g.Effects[fn] = all
	}
}
