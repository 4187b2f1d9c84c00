package check

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// joins passes values along edges, calls and returns.
type joins struct {
	*memory
	merges   []*merge // by their JoinID
	unpassed []*parameter
}

// A merge is a join, with what its inputs pass. A call passes its arguments to the start of a function,
// a return passes its results to the end of the function, and that passes them on to the point after each call.
type merge struct {
	id     logic.JoinID
	span   logic.Span
	fn     *function
	remote bool
	inputs []input
	params []*parameter
	named  map[int64]*parameter // by key, if the merge is remote
}

// An input is values and a state of the context, or else the end of a function.
type input struct {
	at       logic.Point
	site     Site
	args     []mir.Value
	transfer *transfer
	callee   *merge
}

// A parameter is one thing that a merge is passed.
type parameter struct {
	merge    *merge
	key      int64 // the index of an argument, or the complement of an offset in the context
	index    int   // among the merge's parameters
	typ      mir.Type
	value    mir.Value // NoValue at the end of a function
	word     form      // of an integer, once it has one
	unsigned bool      // whether that is its unsigned reading

	pointer Pointer
	as      Type
	passed  []passed // by each input
}

// passed is the numbers that go with a pointer which an input passes.
type passed struct {
	position, size, nonNil form
	extent                 func() form
}

func (c *joins) newMerge(span logic.Span, remote bool) *merge {
	m := &merge{id: c.theory.Join(span, remote), span: span, fn: c.function, remote: remote}
	c.merges = append(c.merges, m)
	return m
}

func (c *joins) addInput(m *merge, in input) {
	in.site = c.site
	m.inputs = append(m.inputs, in)
	c.theory.AddInput(m.id, in.at)
}

// bind makes a value a parameter of a merge.
func (c *joins) bind(v mir.Value, m *merge, key int64) {
	t := c.f.Type(v)
	if !t.IsGeneral() {
		return
	}
	p := &parameter{merge: m, key: key, index: len(m.params), typ: t, value: v}
	m.params, c.values[v].param = append(m.params, p), p
	if t != mir.Ptr {
		return
	}
	var known []Pointer
	for i := 0; i < len(m.inputs) && !m.remote; i++ {
		known = append(known, c.pointer(m.inputs[i].args[key]))
	}
	c.makeJoinedPointer(p, c.typeOf(v, known))
	c.setPointer(v, p.pointer)
}

func (c *joins) makeJoinedPointer(p *parameter, t Type) {
	open, sizes := linear.Range{Low: linear.Overflow(), High: linear.Overflow()}, linear.Between(0, MaxBytes/max(t.Layout.Size, 1))
	if t.Layout.IsInterface() {
		sizes = linear.OfWidth(64, true)
	}
	var position form
	if t.Layout.Size > 0 {
		position = c.joined(p, Position, open)
	}
	nonNil := c.joined(p, NonNil, linear.Between(0, 1))
	if t.Like != mir.NoValue && !p.merge.remote {
		like := c.pointer(t.Like).Region
		p.pointer = c.merged(t, position, like.Size, nonNil, func() form { return c.extentOf(like) })
		p.pointer.root, p.pointer.Unit = like.identity(), like.Unit
		if c.spanOf(t.Like).From >= p.merge.span.From || !c.spanOf(t.Like).Has(p.merge.span.From) || like.Layout != t.Layout {
			c.refuse(fault.Proof, "v%d is not like v%d", p.value, t.Like)
		}
	} else {
		p.pointer = c.merged(t, position, c.joined(p, Size, sizes), nonNil, func() form { return c.joined(p, Extent, open) })
	}
	p.as = t
	c.unpassed = append(c.unpassed, p)
}

// resultOf returns the parameter of the end of a function that gives one after a call of it.
func (c *joins) resultOf(end *merge, after *parameter) *parameter {
	p := end.named[after.key]
	if p != nil {
		return p
	}
	p = &parameter{merge: end, key: after.key, index: len(end.params), typ: after.typ}
	if end.named == nil {
		end.named = map[int64]*parameter{}
	}
	end.named[p.key], end.params = p, append(end.params, p)
	if p.typ == mir.Ptr {
		c.makeJoinedPointer(p, after.as)
	} else {
		c.joined(p, Itself, linear.OfWidth(p.typ.Bits(), true))
	}
	return p
}

// operand returns what an input passes to a parameter. The input's function must be the one in hand.
func (c *joins) operand(p *parameter, in *input) operand {
	switch {
	case in.callee != nil:
		if result := c.resultOf(in.callee, p); result.typ == p.typ {
			return operand{typ: p.typ, number: result.word, pointer: result.pointer}
		}
		return operand{}
	case p.key < 0:
		return c.transferred(in.transfer, ^p.key, p.typ)
	}
	return c.operandOf(in.args[p.key])
}

// passPointers converts what each input passes to each pointer that is a parameter.
func (c *joins) passPointers() {
	for i := 0; i < len(c.unpassed); i++ {
		p := c.unpassed[i]
		p.passed = make([]passed, len(p.merge.inputs))
		for j := range p.passed {
			in, out := &p.merge.inputs[j], &p.passed[j]
			c.function, c.site, c.at = c.funcs[in.site.Func], in.site, in.at
			x := c.operand(p, in)
			if x.typ != mir.Ptr {
				c.refuse(fault.Pointer, "no pointer is passed where one is expected")
			}
			if p.merge.remote && in.callee == nil {
				c.requireInside(x.pointer)
			}
			if x.pointer.InFrame && p.merge.remote && in.site.Value == mir.NoValue {
				c.forbid(fault.Pointer) // The frame is gone.
			}
			out.position, out.size, out.extent = c.convert(x.pointer, Use{Type: p.as, Tag: c.tagBefore(p, in), Merge: p.value, MergeFunc: p.merge.fn.index})
			out.nonNil = c.nonNil(x.pointer)
			if root := p.pointer.root; root != nil && (x.pointer.identity() != root || !out.size.Equal(p.pointer.Size) || !x.pointer.Offset.Equal(c.offsetAt(p.as, out.position))) {
				c.refuse(fault.Proof, "v%d is not in the region of v%d", x.pointer.Value, p.as.Like)
			}
		}
	}
}

// tagBefore returns what may be the type word that goes with an interface's data word. It is only a hint.
func (c *joins) tagBefore(p *parameter, in *input) form {
	if !p.as.Layout.IsInterface() || in.callee != nil {
		return form{}
	}
	before := parameter{key: p.key - 1, typ: mir.I64}
	switch {
	case p.key == ^abi.Word(0) || p.key == 0:
		before.key = int64(len(in.args)) - 1
		for before.key > 0 && c.f.Type(in.args[before.key]).IsFloat() {
			before.key--
		}
	case p.key < 0:
		before.key = p.key + 8
	}
	if before.key == -1 {
		return form{}
	}
	return c.operand(&before, in).number
}

// argument returns what an input passes to a Joined variable.
func (c *joins) argument(v linear.Var, i int) form {
	p := c.origins[v].param
	switch c.origins[v].part {
	case Position:
		return p.passed[i].position
	case Size:
		return p.passed[i].size
	case NonNil:
		return p.passed[i].nonNil
	case Extent:
		return p.passed[i].extent()
	}
	in, old := &p.merge.inputs[i], c.function
	c.function = c.funcs[in.site.Func]
	x := c.operand(p, in)
	c.function = old
	if x.typ != p.typ {
		return linear.Number(linear.Overflow())
	}
	if p.unsigned {
		return c.theory.Read(x.number, p.typ.Bits(), false)
	}
	return x.number
}

func (c *joins) call(index int64, args []mir.Value) {
	c.closeView()
	callee := c.funcs[index]
	c.addInput(callee.start, input{at: c.at, args: args, transfer: c.transfer})
	if callee.f.Implements != mir.Nop {
		c.callHelper(callee, args)
	}
	if callee.writesViews {
		c.state.forget(viewsChange)
	}
	c.at++
	c.transfer = &transfer{merge: c.newMerge(c.here(), true)}
	c.addInput(c.transfer.merge, input{at: callee.end.span.From, callee: callee.end})
}

// callHelper handles a call of the function behind MemZero or MemMove.
func (c *joins) callHelper(helper *function, args []mir.Value) {
	class, from := mir.Plain, mir.NoValue
	if helper.writesViews {
		class = mir.Pointers
	}
	if len(args) < 2 || len(args) > 3 || c.f.Type(args[len(args)-1]) != mir.I64 {
		c.refuse(fault.Pointer, "a helper has the wrong parameters")
	}
	if len(args) == 3 {
		from = args[1]
	}
	c.blockOp(args[0], from, c.offset(args[len(args)-1]), class)
}

func (c *joins) operandOf(v mir.Value) operand {
	switch t := c.f.Type(v); {
	case t == mir.Ptr:
		return operand{typ: t, pointer: c.pointer(v)}
	case t.IsInt():
		return operand{typ: t, number: c.signed(v)}
	case t.IsVector() && t.AsInt() == t:
		return operand{typ: t, number: c.anyLane().read(v, true)}
	}
	return operand{}
}

// transferred returns the word of the context at an offset, if it is known to hold a value of a type.
func (c *joins) transferred(t *transfer, offset int64, typ mir.Type) (x operand) {
	t = t.latest(offset)
	switch word := (offset - abi.Transfer) / 8; {
	case t == nil:
	case t.value != mir.NoValue:
		x = c.operandOf(t.value)
	case offset >= abi.Transfer && word < int64(len(t.words)):
		x = t.words[word]
	}
	if x.typ != typ {
		return operand{}
	}
	return x
}
