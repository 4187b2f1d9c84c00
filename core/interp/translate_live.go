package interp

// This file finds what a frame must keep while it waits for a call.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// A callSite is what it takes to park a frame at a call, and to unpark it.
type callSite struct {
	fn      int
	results int
	live    []register
}

// liveAcrossCalls visits each call in f with each wanted value that is live across it.
func liveAcrossCalls(f *core.Func, flow *graph.Graph[core.BlockID], wanted func(core.Value) bool, visit func(call place, v core.Value)) {
	calls := make([][]int, len(f.Blocks))
	for b := range f.Blocks {
		for i, in := range f.Blocks[b].Instrs {
			if in.Op == op.Call {
				calls[b] = append(calls[b], i)
			}
		}
	}
	live := core.NewLiveness(f, flow)
	for v := range core.Value(len(f.Types)) {
		if !wanted(v) {
			continue
		}
		for _, b := range live.Focus(v) {
			from, to := live.Span(b)
			for i, _ := slices.BinarySearch(calls[b], from); i < len(calls[b]) && calls[b][i] < to; i++ {
				visit(place{b, calls[b][i]}, v)
			}
		}
	}
}

// describeCalls adds the calls of the function that has just been translated to sites, by their return addresses.
func (t *translator) describeCalls(sites map[int32]*callSite) {
	byPlace := map[place]*callSite{}
	for _, c := range t.calls {
		site := &callSite{fn: t.fn, results: t.countWords(t.f.Blocks[c.block].Instrs[c.instr].Results)}
		if t.out.scratch > 0 {
			site.live = []register{t.out.scratchAt, t.out.scratchAt + 1}
		}
		sites[c.returnPC], byPlace[c.place] = site, site
	}
	liveAcrossCalls(t.f, &t.flow, func(v core.Value) bool { return !t.values[v].constant }, func(call place, v core.Value) {
		for word := range t.width(v) {
			byPlace[call].live = append(byPlace[call].live, t.reg(v)+word)
		}
	})
	for _, site := range byPlace {
		slices.Sort(site.live)
		site.live = slices.Compact(site.live)
	}
}

// callsThatKeepScratch returns the calls of f during which its scratch may be in use.
// A recursive function gives it back for the others, as native code may well have kept it in registers.
func callsThatKeepScratch(f *core.Func, flow *graph.Graph[core.BlockID]) map[place]bool {
	keeps, inScratch := map[place]bool{}, make([]bool, len(f.Types))
	mayPointThere := func(v core.Value) bool { return inScratch[v] && f.Types[v].HasViews() }
	for _, b := range flow.Order() {
		for _, v := range f.Blocks[b].Params {
			inScratch[v] = b != 0
		}
		for i, in := range f.Blocks[b].Instrs {
			derived := in.Op == op.Scratch || slices.ContainsFunc(in.Args, mayPointThere)
			for _, v := range in.Results {
				inScratch[v] = derived
			}
			if derived && in.Op == op.Call {
				keeps[place{b, i}] = true
			}
		}
	}
	liveAcrossCalls(f, flow, mayPointThere, func(call place, _ core.Value) { keeps[call] = true })
	return keeps
}

// recursiveFuncs reports for each function whether it is on a cycle of calls.
func recursiveFuncs(p *core.Program) []bool {
	var calls graph.Graph[int32]
	calls.Reset(len(p.Funcs))
	for fn, f := range p.Funcs {
		for callee := range f.Callees {
			calls.AddEdge(int32(fn), int32(callee))
		}
	}
	calls.Finish()
	recursive := make([]bool, len(p.Funcs))
	for _, component := range calls.Components() {
		for _, fn := range component.Nodes {
			recursive[fn] = component.Cyclic
		}
	}
	return recursive
}
