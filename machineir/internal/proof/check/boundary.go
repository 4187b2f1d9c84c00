package check

// Whatever Go gives the code is a valid value of its Core type, and whatever the code gives Go must be one.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A boundary checks what the code and Go give each other.
type boundary struct {
	*joins
	selector  form
	arguments map[int][]operand // of each entry that has begun
	untouched *transfer         // the context as Go left it, before one of several entries has begun
}

// An operand is an integer or a pointer. Its type is Void if nothing is known of it.
type operand struct {
	typ     mir.Type
	number  form
	pointer Pointer
}

// A transfer is what the result words and the transfer area hold: a store on top of what they held before, or
// else what a merge was passed, or words from Go. Nil stands for contents that are unknown.
type transfer struct {
	before *transfer
	offset int64
	value  mir.Value

	merge *merge
	words []operand
}

// latest returns the store that last wrote a word, or else what lies beneath all stores.
func (t *transfer) latest(offset int64) *transfer {
	for t != nil && t.value != mir.NoValue && t.offset != offset {
		t = t.before
	}
	return t
}

func (c *boundary) send(in *mir.Instr) {
	if in.Imm == abi.Request {
		c.closeView()
	}
	if c.effectsOf(c.f, in) != 0 {
		c.transfer = &transfer{before: c.transfer, offset: in.Imm, value: in.Args[0]}
	}
}

// receive handles a load from the context, a result of a call, or an argument of one of several entries.
func (c *boundary) receive(v mir.Value, in *mir.Instr) {
	var x operand
	switch source := c.transfer.latest(in.Imm); {
	case in.Op == mir.Result:
		c.bind(v, c.transfer.merge, in.Imm)
		return
	case in.Op == mir.ArgPtr:
		x = c.entryArgument(in.Args[0])
	case in.Imm == abi.Selector && in.Type == mir.I64:
		x = operand{typ: mir.I64, number: c.selector}
	case in.Imm >= abi.Transfer && source != nil && source.merge != nil:
		c.bind(v, source.merge, ^in.Imm)
		return
	default:
		x = c.transferred(c.transfer, in.Imm, in.Type)
	}
	c.define(v, x)
}

func (c *boundary) define(v mir.Value, x operand) {
	switch t := c.f.Type(v); {
	case t == mir.Ptr && x.typ != t:
		c.forbid(fault.Pointer)
		c.setPointer(v, c.unknownPointer())
	case t == mir.Ptr:
		c.setPointer(v, x.pointer)
	case t == x.typ:
		c.setWord(v, x.number)
	}
}

// eachCell visits the views, interfaces and opaque values among the words of some types, with the index of the first word of each.
func eachCell(types []*core.Type, visit func(cell *core.Type, first int)) (count int) {
	var words []core.Word
	for _, t := range types {
		if t.HasPointers() {
			words = t.AppendWords(words[:0])
			for i, word := range words {
				if word.Kind == op.Ref {
					visit(word.Of, count+i-int(pointerWord(word.Of)))
				}
			}
		}
		count += t.NumWords()
	}
	return count
}

// fromGo returns the words of valid values of some types. It leaves out those that are no part of a cell.
func (c *boundary) fromGo(types ...*core.Type) (words []operand) {
	eachCell(types, func(cell *core.Type, first int) {
		v := c.received(cell)
		words = append(words, make([]operand, first-len(words))...)
		all := [...]operand{{typ: mir.Ptr, pointer: v.pointer}, {typ: mir.I64, number: v.length}, {typ: mir.I64, number: v.capacity}}
		if cell.Kind() == op.Interface {
			all[0], all[1] = all[1], all[0]
		}
		words = append(words, all[:cell.Size()/8]...)
	})
	return words
}

// sent returns a word that the code has left for Go, which must be known.
func (c *boundary) sent(offset int64, t mir.Type) operand {
	x := c.transferred(c.transfer, offset, t)
	if x.typ != t {
		c.refuse(fault.Pointer, "the word at %d of the context is not known to hold a %v", offset, t)
	}
	return x
}

// toGo requires that the context holds valid values of some types, given where it has each word.
func (c *boundary) toGo(place func(word int) int64, types ...*core.Type) {
	eachCell(types, func(cell *core.Type, first int) {
		var v view
		for word := range cell.Size() / 8 {
			t := mir.I64
			if word == pointerWord(cell) {
				t = mir.Ptr
			}
			x := c.sent(place(first+int(word)), t)
			v.take(cell, word, view{x.pointer, x.number, x.number})
		}
		c.requireValid(cell, v)
	})
}

func (c *boundary) enterProgram() {
	params := c.f.Blocks[0].Params
	c.selector = c.fresh(Itself, linear.Between(0, int64(max(len(c.p.Entries), 1)-1)))
	if len(c.p.Entries) > 1 {
		for _, v := range params {
			c.define(v, operand{})
		}
		return
	}
	c.startEntry(&c.blocks[0], 0)
	for i, v := range params {
		var x operand
		if i < len(c.arguments[0]) {
			x = c.arguments[0][i]
		}
		c.define(v, x)
	}
}

// selectEntry begins one of several entries at a block, if the prover says that the selector has chosen it by then.
func (c *boundary) selectEntry(b *block) {
	e := c.prover.Entry(c.site.Block)
	if e < 0 || e >= len(c.p.Entries) {
		return
	}
	for _, from := range c.flow.Preds(c.site.Block) {
		if c.blocks[from].entry != 0 || c.flow.Rank(from) >= c.flow.Rank(c.site.Block) {
			return
		}
	}
	if c.transfer != c.untouched {
		return
	}
	c.requireEqual(fault.Pointer, c.selector, linear.Const(int64(e)))
	c.startEntry(b, e)
	for i, v := range c.f.Blocks[0].Params {
		if words := c.arguments[e]; i < len(words) && words[i].typ == mir.I64 {
			c.assertEqual(c.signed(v), words[i].number, c.here())
		}
	}
}

func (c *boundary) startEntry(b *block, e int) {
	if c.arguments == nil {
		c.arguments = map[int][]operand{}
	}
	if _, started := c.arguments[e]; started {
		c.refuse(fault.Proof, "an entry begins twice")
	}
	var words []operand
	if e < len(c.p.Entries) {
		words = c.withNarrowIntegers(c.fromGo(c.p.Entries[e].Params...), c.p.Entries[e].Params)
	}
	b.entry, c.arguments[e] = e+1, words
	c.transfer = &transfer{words: words[min(len(words), abi.EntryWords):]}
}

// withNarrowIntegers adds those arguments of an entry that are signed and have under 32 bits. Go passes them extended.
func (c *boundary) withNarrowIntegers(words []operand, params []*core.Type) []operand {
	var all []core.Word
	for _, t := range params {
		all = t.AppendWords(all)
	}
	for i, word := range all {
		if word.Kind == op.I8 || word.Kind == op.I16 {
			words = append(words, make([]operand, max(i+1-len(words), 0))...)
			words[i] = operand{typ: mir.I64, number: c.fresh(Itself, linear.OfWidth(uint(word.Kind.Bits()), true))}
			if i >= abi.EntryWords {
				words[i].typ = mir.I32 // as the code loads it
			}
		}
	}
	return words
}

func (c *boundary) entryArgument(param mir.Value) operand {
	words := c.arguments[c.blocks[c.site.Block].entry-1]
	for i, v := range c.f.Blocks[0].Params {
		if v == param && i < len(words) {
			return words[i]
		}
	}
	return operand{}
}

func (c *boundary) leaveProgram(b *block) {
	for e, entry := range c.p.Entries {
		if b.entry == 0 || b.entry == e+1 {
			c.toGo(abi.Result, entry.Results...)
		}
	}
}

func (c *boundary) raise(t *mir.Trap) { c.toGo(abi.Word, t.Args...) }

func (c *boundary) exit(in *mir.Instr) {
	c.closeView()
	e, src := &c.p.Exits[in.Imm], c.p.Source
	var params, results []*core.Type
	var words []operand
	switch {
	case e.Kind == mir.HeapExit:
		words = c.service(e)
	case e.Kind == mir.MathExit || src == nil:
	case e.Kind == mir.HostExit:
		params, results = src.Hosts[e.Index].Params, src.Hosts[e.Index].Results
	default:
		f := src.Funcs[e.Index]
		for _, v := range f.Blocks[e.Block].Instrs[e.Instr].Args[1:] {
			params = append(params, f.Types[v])
		}
		results = f.Results
	}
	if e.Kind != mir.HeapExit {
		c.toGo(abi.Word, params...)
		c.at++
		words = c.fromGo(results...)
	}
	c.state.forget(c.effectsOf(c.f, in))
	c.transfer = &transfer{words: words}
}

// service checks the operands of a service of the heap, and returns its results.
func (c *boundary) service(e *mir.ExitCall) []operand {
	number := func(i int) form { return c.sent(abi.Word(i), mir.I64).number }
	pointer := func(i int) Pointer { return c.sent(abi.Word(i), mir.Ptr).pointer }
	if e.Service == mir.HoldService {
		c.requireInside(pointer(0))
		return nil
	}
	t := c.p.Types[e.Index]
	elements := func(i int, count form, writes bool) {
		if writes {
			c.requireWritable(pointer(i))
		}
		c.requireValid(core.ViewOf(op.Span, t, writes), view{pointer(i), count, count})
	}
	made := func(count, least form) []operand { // The service traps on a count that is negative or too large.
		c.at++
		c.assert(logic.Claim{Form: count}, c.here())
		v := c.received(core.ViewOf(op.Span, t, true))
		c.assert(logic.Claim{Form: c.theory.Sub(v.length, least)}, c.here())
		return []operand{{typ: mir.Ptr, pointer: v.pointer}, {typ: mir.I64, number: v.length}}
	}
	switch e.Service {
	case mir.MakeService:
		return made(number(0), number(0))[:1]
	case mir.GrowService:
		c.requireValid(core.ViewOf(op.Slice, t, false), view{pointer(0), number(1), number(2)})
		return made(number(3), c.theory.Add(number(1), 1, number(3)))
	case mir.CopyService:
		elements(0, number(2), true)
		elements(1, number(2), false)
	case mir.ClearService:
		elements(0, number(1), true)
	case mir.AssertService:
		c.toGo(abi.Word, t)
		c.at++
		return c.fromGo(c.p.Types[e.Other])
	case mir.EqualService:
		c.toGo(abi.Word, t, t)
	default:
		if t.HasPointers() {
			c.forbid(fault.Pointer)
		}
		elements(0, linear.Const(1), true)
	}
	return nil
}
