package gen

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A body is a function being generated, with what statements need that hold other statements or call.
type body struct {
	*picker
	fn     int
	before int // it may call the functions from 1 up to this one
	size   int // statements left
	loops  []loop
	root   core.Value // the first node on the heap
}

func (g *generator) function(fn, size int, group []int) {
	sig := g.funcs[fn]
	f := &core.Func{Name: fmt.Sprintf("f%d", fn), Results: sig.results, InferEffects: true}
	g.program.Funcs[fn] = f
	w := &writer{f: f, positions: &g.program.Positions, weight: 1}
	b := &body{picker: &picker{generator: g, writer: w}, fn: fn, before: fn, size: size}
	if fn == 0 {
		b.before = len(g.funcs)
	} else if group != nil {
		b.before = group[0]
	}
	b.enter(b.newBlock(sig.params, outer))
	for i := range sig.params {
		f.ParamNames = append(f.ParamNames, fmt.Sprintf("p%d", i))
	}
	if g.has(Memory) {
		scratch(b.picker)
	}
	if g.has(Heap) {
		b.root = b.private(op.New, 0, core.RefTo(g.node))
	}
	for b.size > 0 {
		b.statement()
	}
	if group != nil {
		recurse(b, group)
	} else {
		leaveFunc(b.picker)
	}
	g.funcs[fn].cost = b.cost
}

func leaveFunc(p *picker) {
	p.end(core.End{Kind: core.Return, Args: p.observed(p.f.Results, 0, outer)})
}
