package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// While a function is built, a variable's first read in a block gives a stand-in.
// Once the whole graph is known, this file has [graph.Variables] replace the stand-ins.

const none = -1

// A converter puts functions into single-assignment form.
type converter struct {
	f    *Func
	flow graph.Graph[core.BlockID]
	vars graph.Variables[core.BlockID]
	defs []graph.Def // for each value: itself, or the read that it stands in for

	escape error // the first use of a value out of its scope, if the caller gave it no position
}

func (c *converter) convert(f *Func) {
	c.f = f
	f.fn.Flow(&c.flow)
	for _, b := range c.flow.Order() {
		c.close(b)
	}
	if f.b.err != nil {
		return
	}
	if c.escape == nil {
		c.escape = f.findEscape(&c.flow)
	}
	c.declare()
	c.describe()
	c.vars.Resolve(func(join core.BlockID) bool { return f.b.grow(f.at, 1+len(c.flow.Preds(join))/operandsPerSize) })
	if f.b.err != nil {
		return
	}
	for _, b := range c.flow.Order() {
		eachUse(&f.fn.Blocks[b], func(v *core.Value) { c.vars.Use(c.defs[*v]) })
	}
	c.rewrite()
}

// close ends a reachable block that the caller left open.
func (c *converter) close(b core.BlockID) {
	f := c.f
	switch end := &f.fn.Blocks[b].End; {
	case !f.blocks[b].started:
		f.b.fail(f.b.prog.Positions.At(f.fn.Blocks[c.flow.Preds(b)[0]].End.Pos), "jump to a block of %s that was never started", f.fn.Name)
	case end.Kind != core.Unfinished:
	case len(f.fn.Results) > 0:
		f.Errorf("missing return at the end of %s", f.fn.Name)
	default:
		*end = core.End{Kind: core.Return, Pos: f.position()}
	}
}

// declare adds the variables. One whose declaration dominates its reads has that as its home,
// so that a local costs only what its scope does. Any other starts as zero.
func (c *converter) declare() {
	f := c.f
	initial := slices.Repeat([]graph.Def{graph.Undefined}, len(f.vars))
	for _, b := range c.flow.Order() {
		for _, r := range f.blocks[b].reads {
			if v := &f.vars[r.variable]; initial[r.variable] == graph.Undefined && (b == v.home || !c.flow.Dominates(v.home, b)) {
				initial[r.variable], v.home = graph.Def(c.zero(v.typ)), 0
			}
		}
	}
	c.vars.Reset(&c.flow)
	for x, v := range f.vars {
		c.vars.New(v.home, initial[x])
	}
}

// zero adds a zero to the entry block. Nothing in that block reads it, so it may come last.
func (c *converter) zero(t *core.Type) core.Value {
	fn := c.f.fn
	v := fn.NewValue(t)
	fn.Blocks[0].Instrs = append(fn.Blocks[0].Instrs, core.Instr{Op: op.Zero, Pos: fn.Pos, Results: []core.Value{v}})
	return v
}

// describe adds the reads and the assignments.
func (c *converter) describe() {
	c.defs = make([]graph.Def, len(c.f.fn.Types))
	for v := range c.defs {
		c.defs[v] = graph.Def(v)
	}
	for _, b := range c.flow.Order() {
		for _, r := range c.f.blocks[b].reads {
			c.defs[r.value] = c.vars.Read(r.variable, b)
		}
	}
	for _, b := range c.flow.Order() {
		for _, w := range c.f.blocks[b].writes {
			c.vars.Assign(w.variable, b, c.defs[w.value])
		}
	}
}

// eachUse visits every operand and key of a block, but not what its edges pass.
func eachUse(b *core.Block, visit func(*core.Value)) {
	for i := range b.Keys {
		visit(&b.Keys[i].Value)
	}
	for i := range b.Instrs {
		for j := range b.Instrs[i].Args {
			visit(&b.Instrs[i].Args[j])
		}
	}
	for i := range b.End.Args {
		visit(&b.End.Args[i])
	}
}

// rewrite adds the needed parameters with their arguments, replaces the stand-ins, and compacts the function.
func (c *converter) rewrite() {
	f, blocks := c.f, c.f.fn.Blocks
	inputs := make([][][]graph.Def, len(blocks)) // of each parameter of each block
	for _, p := range c.vars.Params() {
		v := f.fn.NewValue(f.vars[p.Variable].typ)
		f.name(v, f.vars[p.Variable].name)
		c.vars.Bind(p.Def, graph.Def(v))
		blocks[p.Block].Params, inputs[p.Block] = append(blocks[p.Block].Params, v), append(inputs[p.Block], p.Inputs)
	}
	for _, b := range c.flow.Order() {
		for _, r := range f.blocks[b].reads {
			if c.vars.Value(c.defs[r.value]) < 0 { // It was used out of its scope, which the checker reports, or not at all.
				c.vars.Bind(c.defs[r.value], graph.Def(r.value))
			}
		}
	}
	for _, b := range c.flow.Order() {
		eachUse(&blocks[b], func(v *core.Value) { *v = core.Value(c.vars.Value(c.defs[*v])) })
		for i := range blocks[b].End.Edges {
			edge := &blocks[b].End.Edges[i]
			at, _ := slices.BinarySearch(c.flow.Preds(edge.To), b)
			edge.Args = f.list(len(inputs[edge.To]))
			for j, passed := range inputs[edge.To] {
				edge.Args[j] = core.Value(c.vars.Value(passed[at]))
			}
		}
	}
	compact(f.fn, slices.DeleteFunc(f.placed, func(b core.BlockID) bool { return !c.flow.Reachable(b) }))
}

// compact keeps the given blocks, and numbers them and their values in that order.
func compact(fn *core.Func, keep []core.BlockID) {
	old := *fn
	blocks, values := make([]core.BlockID, len(old.Blocks)), slices.Repeat([]core.Value{none}, len(old.Types))
	fn.Blocks, fn.Types, fn.Names = make([]core.Block, len(keep)), make([]*core.Type, 0, len(old.Types)), make([]string, len(old.Types))
	renumber := func(v *core.Value) {
		if values[*v] == none {
			values[*v] = fn.NewValue(old.Types[*v])
			if int(*v) < len(old.Names) {
				fn.Names[values[*v]] = old.Names[*v]
			}
		}
		*v = values[*v]
	}
	renumberAll := func(list []core.Value) {
		for i := range list {
			renumber(&list[i])
		}
	}
	for i, b := range keep {
		blocks[b], fn.Blocks[i] = core.BlockID(i), old.Blocks[b]
		renumberAll(fn.Blocks[i].Params)
		for _, in := range fn.Blocks[i].Instrs {
			renumberAll(in.Results)
		}
	}
	for i := range fn.Blocks {
		eachUse(&fn.Blocks[i], renumber)
		for j := range fn.Blocks[i].End.Edges {
			edge := &fn.Blocks[i].End.Edges[j]
			edge.To = blocks[edge.To]
			renumberAll(edge.Args)
		}
	}
	fn.Names = fn.Names[:len(fn.Types)]
}
