package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
)

// While a function is built, a variable's first read in a block gives a stand-in.
// Once the whole graph is known, this file replaces the stand-ins, after Cytron et al.:
//
//  1. A variable gets a candidate parameter at the iterated dominance frontier of
//     its assignments. If its declaration dominates its reads, the search keeps to
//     the blocks below the declaration, so a local costs only what its scope does.
//  2. One walk of the dominator tree binds stand-ins and finds the candidates' inputs.
//  3. A candidate whose inputs are all one value, or itself, becomes that value.
//  4. Only candidates that some instruction needs, directly or not, are kept.
//
// No step visits a block for a variable that merely stays live through it.

const none = -1

// A converter puts functions into single-assignment form.
type converter struct {
	f      *Func
	flow   graph.Graph[core.BlockID]
	params [][]*candidate // of each block
	alias  []core.Value   // what each value has been replaced by, or itself
	origin []*candidate   // of each value that is one
}

// A candidate is a block parameter that a variable may need.
type candidate struct {
	binding
	inputs []core.Value // one for each edge that enters, in the order of the walk
	users  []*candidate
	needed bool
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
	c.params = make([][]*candidate, len(f.fn.Blocks))
	initial := c.propose()
	if f.b.err != nil {
		return
	}
	c.alias, c.origin = make([]core.Value, len(f.fn.Types)), make([]*candidate, len(f.fn.Types))
	for v := range c.alias {
		c.alias[v] = core.Value(v)
	}
	c.bind(initial)
	c.simplify()
	c.markNeeded()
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

func (c *converter) frontiers() [][]core.BlockID {
	frontiers := make([][]core.BlockID, c.flow.Len())
	for _, join := range c.flow.Order() {
		for _, b := range c.flow.Preds(join) {
			for ; b != c.flow.Idom(join); b = c.flow.Idom(b) {
				if n := len(frontiers[b]); n > 0 && frontiers[b][n-1] == join {
					break
				}
				frontiers[b] = append(frontiers[b], join)
			}
		}
	}
	return frontiers
}

// propose places the candidates, and returns what each variable holds at the entry.
func (c *converter) propose() []core.Value {
	f := c.f
	initial := slices.Repeat([]core.Value{none}, len(f.vars))
	read, assigned := make([]bool, len(f.vars)), make([][]core.BlockID, len(f.vars))
	for _, b := range c.flow.Order() {
		for _, r := range f.blocks[b].reads {
			read[r.variable] = true
			if v := &f.vars[r.variable]; initial[r.variable] == none && (b == v.home || !c.flow.Dominates(v.home, b)) {
				initial[r.variable], v.home = c.zero(v.typ), 0
			}
		}
		for _, w := range f.blocks[b].writes {
			assigned[w.variable] = append(assigned[w.variable], b)
		}
	}
	frontiers := c.frontiers()
	seen := slices.Repeat([]int{none}, len(f.blocks))
	for x, work := range assigned {
		for v := &f.vars[x]; read[x] && len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, join := range frontiers[b] {
				if seen[join] != x && join != v.home && c.flow.Dominates(v.home, join) {
					if !f.b.grow(f.at, 1+len(c.flow.Preds(join))/operandsPerSize) {
						return nil
					}
					seen[join], work = x, append(work, join)
					c.params[join] = append(c.params[join], &candidate{binding: binding{int32(x), f.fn.NewValue(v.typ)}})
				}
			}
		}
	}
	return initial
}

// zero adds a zero to the entry block. Nothing in that block reads it, so it may come last.
func (c *converter) zero(t *core.Type) core.Value {
	fn := c.f.fn
	v := fn.NewValue(t)
	fn.Blocks[0].Instrs = append(fn.Blocks[0].Instrs, core.Instr{Op: op.Zero, Pos: fn.Pos, Results: []core.Value{v}})
	return v
}

// bind walks the dominator tree, keeping in holds what each variable holds.
func (c *converter) bind(holds []core.Value) {
	var undo []binding
	var marks []int // the length of undo on entry to each block on the path from the root
	assign := func(b binding) {
		undo = append(undo, binding{b.variable, holds[b.variable]})
		holds[b.variable] = b.value
	}
	for _, b := range c.flow.Dominated(0) {
		if depth := int(c.flow.Depth(b)); depth < len(marks) {
			for _, old := range slices.Backward(undo[marks[depth]:]) {
				holds[old.variable] = old.value
			}
			undo, marks = undo[:marks[depth]], marks[:depth]
		}
		marks = append(marks, len(undo))
		for _, p := range c.params[b] {
			c.origin[p.value] = p
			assign(p.binding)
		}
		for _, r := range c.f.blocks[b].reads {
			if c.find(holds[r.variable]) != r.value { // It is only when a value was used out of its scope.
				c.alias[r.value] = holds[r.variable]
			}
		}
		for _, w := range c.f.blocks[b].writes {
			assign(w)
		}
		for _, to := range c.flow.Succs(b) {
			for _, p := range c.params[to] {
				input := holds[p.variable]
				if input == none { // The edge leaves a Choose midway, so nothing reads p.
					input = p.value
				}
				p.inputs = append(p.inputs, input)
			}
		}
	}
}

// find returns the value that v has been replaced by.
func (c *converter) find(v core.Value) core.Value {
	for c.alias[v] != v {
		c.alias[v] = c.alias[c.alias[v]]
		v = c.alias[v]
	}
	return v
}

// simplify replaces each candidate that has only one input besides itself.
func (c *converter) simplify() {
	var work []*candidate
	for _, b := range c.flow.Order() {
		for _, p := range c.params[b] {
			work = append(work, p)
			for _, input := range p.inputs {
				if from := c.origin[c.find(input)]; from != nil && (len(from.users) == 0 || from.users[len(from.users)-1] != p) {
					from.users = append(from.users, p)
				}
			}
		}
	}
	for i := 0; i < len(work); i++ {
		p := work[i]
		if c.alias[p.value] != p.value {
			continue
		}
		if only := c.onlyInput(p); only != none {
			c.alias[p.value], work = only, append(work, p.users...)
			if heir := c.origin[only]; heir != nil {
				heir.users = append(heir.users, p.users...)
			}
		}
	}
}

func (c *converter) onlyInput(p *candidate) core.Value {
	only := core.Value(none)
	for _, input := range p.inputs {
		if input = c.find(input); input != p.value && input != only {
			if only != none {
				return none
			}
			only = input
		}
	}
	return only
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

func (c *converter) markNeeded() {
	var work []*candidate
	need := func(v *core.Value) {
		*v = c.find(*v)
		if p := c.origin[*v]; p != nil && !p.needed {
			p.needed, work = true, append(work, p)
		}
	}
	for _, b := range c.flow.Order() {
		eachUse(&c.f.fn.Blocks[b], need)
	}
	for i := 0; i < len(work); i++ {
		for j := range work[i].inputs {
			need(&work[i].inputs[j])
		}
	}
}

// rewrite adds the needed parameters with their arguments, and then compacts the function.
func (c *converter) rewrite() {
	f := c.f
	for _, b := range c.flow.Order()[1:] {
		c.params[b] = slices.DeleteFunc(c.params[b], func(p *candidate) bool { return !p.needed })
		f.fn.Blocks[b].Params = f.list(len(c.params[b]))
		for i, p := range c.params[b] {
			f.fn.Blocks[b].Params[i] = p.value
			f.name(p.value, f.vars[p.variable].name)
		}
	}
	for _, b := range c.flow.Dominated(0) {
		for i := range f.fn.Blocks[b].End.Edges {
			edge := &f.fn.Blocks[b].End.Edges[i]
			edge.Args = f.list(len(c.params[edge.To]))
			for j, p := range c.params[edge.To] {
				edge.Args[j], p.inputs = p.inputs[0], p.inputs[1:]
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
			if values[*v] = fn.NewValue(old.Types[*v]); int(*v) < len(old.Names) {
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
