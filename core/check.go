package core

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/core/support/spare"
)

// Checked is a program that Check has accepted, with what it inferred. The
// program must not be changed afterwards.
type Checked struct {
	Program *Program

	effects   []op.Effects
	summaries []summary
}

// Relying extends the verdict to a program that differs in nothing that the verdict is about, such as its positions.
func (c *Checked) Relying(p *Program) *Checked {
	same := *c
	same.Program = p
	return &same
}

// Check checks a program's structure, types, limits, regions and effect rows.
// Whatever p holds, a refusal is a *CompileError.
func Check(p *Program) (*Checked, error) { return check(Limits{Size: math.MaxInt}, p, nil) }

// CheckWithin is Check under limits.
func CheckWithin(limits Limits, p *Program) (*Checked, error) { return check(limits, p, nil) }

// check is Check, but if escaping is not nil it adds to that the scratch which it would refuse.
func check(limits Limits, p *Program, escaping map[scratchID]bool) (*Checked, error) {
	if p == nil {
		return nil, &CompileError{Msg: "there is no program"}
	}
	size := 0
	for _, f := range p.Funcs {
		if f != nil {
			size += len(f.Types) + len(f.Blocks)
		}
	}
	c := checkers.Get(size)
	defer c.release(size)
	c.p, c.meter = p, Meter{Limits: limits}
	if err := c.declarations(); err != nil {
		return nil, errorAt(Position{}, err)
	}
	for _, f := range p.Funcs {
		c.pos = 0
		if err := c.signature(f); err != nil {
			return nil, errorAt(p.place(f, c.pos), err)
		}
	}
	c.calls.Reset(len(p.Funcs))
	checked := &Checked{Program: p, effects: make([]op.Effects, len(p.Funcs))}
	for i, f := range p.Funcs {
		c.fn, c.f, c.pos, c.effects = funcID(i), f, f.Pos, 0
		if err := c.body(); err != nil {
			return nil, errorAt(p.place(f, c.pos), err)
		}
		checked.effects[i] = c.effects
	}
	if len(p.Funcs) == 0 {
		return checked, nil
	}
	c.calls.Finish()
	components := c.calls.Components()
	if err := c.regions.infer(checked, limits, &c.calls, components, &c.flow, escaping); err != nil {
		return nil, err
	}
	if err := checked.inferEffects(&c.calls, components); err != nil {
		return nil, err
	}
	return checked, nil
}

// funcID indexes Program.Funcs in the call graph.
type funcID int32

// place returns a position in f, or at least names f.
func (p *Program) place(f *Func, pos Pos) Position {
	at := p.Positions.At(pos)
	at.Caller = 0
	if at.Func == "" {
		at.Func = f.Name
	}
	return at
}

type checker struct {
	p       *Program
	meter   Meter
	types   typeSet
	calls   graph.Graph[funcID]
	regions regions

	// The rest is the state of the function in hand.
	fn      funcID
	f       *Func
	pos     Pos
	flow    graph.Graph[BlockID]
	defs    []point
	effects op.Effects
	scratch int64
	words   int64   // defined and used
	results []*Type // a buffer
}

var checkers spare.Pool[checker]

// release lets go of the program, and returns the checker to its pool.
func (c *checker) release(size int) {
	r := &c.regions
	clear(r.uses)
	*r = regions{first: r.first, slots: r.slots, uses: r.uses[:0], nodes: r.nodes, constraints: r.constraints}
	c.p, c.f, c.meter, c.types = nil, nil, Meter{}, typeSet{}
	checkers.Put(c, max(size, cap(r.nodes), cap(r.constraints)))
}

// A point is a place in a function. Index 0 is a block's parameters, i+1 is
// its instruction i, and the index after those is its end.
type point struct {
	block BlockID
	index int32
}

// precedes reports whether a is passed on every path to b.
func (a point) precedes(b point, flow *graph.Graph[BlockID]) bool {
	if a.block == b.block {
		return a.index < b.index
	}
	return flow.Dominates(a.block, b.block)
}

func (t Positions) check() error {
	for i := range t {
		if t[i].Caller < 0 || int(t[i].Caller) > i {
			return fmt.Errorf("the caller of position %d is no earlier position", i+1)
		}
	}
	return nil
}

func (c *checker) declarations() error {
	if err := c.p.Positions.check(); err != nil {
		return err
	}
	for i, f := range c.p.Funcs {
		if f == nil {
			return fmt.Errorf("function %d is nil", i)
		}
	}
	for _, host := range c.p.Hosts {
		if err := c.types.checkHost(host); err != nil {
			return fmt.Errorf("host function %s: %w", host.Name, err)
		}
	}
	if err := c.types.checkSymbols(c.p); err != nil {
		return err
	}
	if err := c.meter.Grow(len(c.p.Data)); err != nil {
		return err
	}
	return c.data()
}

// signature checks what other functions rely on: the types, and the parameters.
func (c *checker) signature(f *Func) error {
	if len(f.Blocks) == 0 {
		return errors.New("the function has no blocks")
	}
	if err := c.at(f.Pos); err != nil {
		return err
	}
	for v, t := range f.Types {
		if err := c.types.checkValue(t); err != nil {
			c.pos = f.definedAt(Value(v))
			return err
		}
	}
	words := 0
	for _, v := range f.Params() {
		if v < 0 || int(v) >= len(f.Types) {
			return fmt.Errorf("parameter %d has no type", v)
		}
		words += f.Types[v].words
	}
	if words > MaxLanes {
		return &LimitError{"words in the parameters of a function", MaxLanes}
	}
	if len(f.ParamNames) != 0 && len(f.ParamNames) != len(f.Params()) {
		return fmt.Errorf("%s have %s", plural(len(f.Params()), "parameter"), plural(len(f.ParamNames), "name"))
	}
	return c.types.checkList(f.Results, "results")
}

func (c *checker) body() error {
	c.scratch, c.words = 0, 0
	if err := c.definitions(); err != nil {
		return err
	}
	c.f.Flow(&c.flow)
	for b := range c.f.Blocks {
		if err := c.block(BlockID(b)); err != nil {
			return err
		}
	}
	c.pos = c.f.Pos
	if c.words > MaxFuncLanes {
		return &LimitError{"words in the operands and results of one function's instructions", MaxFuncLanes}
	}
	return nil
}

// definitions finds where each value is defined, and checks what Flow relies on.
func (c *checker) definitions() error {
	c.defs = slices.Grow(c.defs[:0], len(c.f.Types))
	for range c.f.Types {
		c.defs = append(c.defs, point{block: graph.None})
	}
	for b := range c.f.Blocks {
		block := &c.f.Blocks[b]
		c.pos = block.End.Pos
		if err := c.define(block.Params, point{BlockID(b), 0}); err != nil {
			return err
		}
		for _, e := range block.End.Edges {
			if e.To == 0 {
				return errors.New("nothing may jump to a function's first block")
			} else if e.To < 0 || int(e.To) >= len(c.f.Blocks) {
				return fmt.Errorf("there is no block %d", e.To)
			}
		}
		for i := range block.Instrs {
			c.pos = block.Instrs[i].Pos
			if err := c.define(block.Instrs[i].Results, point{BlockID(b), int32(i + 1)}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) define(values []Value, at point) error {
	for _, v := range values {
		if v < 0 || int(v) >= len(c.defs) {
			return fmt.Errorf("value %d has no type", v)
		} else if c.defs[v].block != graph.None {
			return fmt.Errorf("%s is defined twice", c.f.describe(v))
		}
		c.defs[v], c.words = at, c.words+int64(c.f.Types[v].words)
	}
	return nil
}

// describe names a value in a message.
func (f *Func) describe(v Value) string {
	if name := f.nameOf(v); name != "" {
		return name
	}
	return "a value of type " + f.Types[v].String()
}

// definedAt returns the position of the instruction that gives v, or else the function's own.
func (f *Func) definedAt(v Value) Pos {
	for b := range f.Blocks {
		for _, in := range f.Blocks[b].Instrs {
			if slices.Contains(in.Results, v) {
				return in.Pos
			}
		}
	}
	return f.Pos
}

func (f *Func) nameOf(v Value) string {
	if int(v) < len(f.Names) {
		return f.Names[v]
	}
	return ""
}

func (c *checker) use(at point, values ...Value) error {
	for _, v := range values {
		if v < 0 || int(v) >= len(c.defs) || c.defs[v].block == graph.None {
			return fmt.Errorf("value %d is used but never defined", v)
		}
		if !c.defs[v].precedes(at, &c.flow) && c.flow.Reachable(at.block) {
			return fmt.Errorf("%s is used here, but is not computed on every path that leads here", c.f.describe(v))
		}
		c.words += int64(c.f.Types[v].words)
	}
	return nil
}

func (c *checker) block(b BlockID) error {
	block := &c.f.Blocks[b]
	if err := c.meter.Grow(2); err != nil {
		return err
	}
	for i := range block.Instrs {
		if err := c.instr(&block.Instrs[i], point{b, int32(i + 1)}); err != nil {
			return err
		}
	}
	c.pos = block.End.Pos
	if err := c.end(&block.End, point{b, int32(len(block.Instrs) + 1)}); err != nil {
		return err
	}
	for _, key := range block.Keys {
		if err := c.use(point{b, 1}, key.Value); err != nil {
			return fmt.Errorf("key %s: %w", key.Name, err)
		}
		t := c.f.Types[key.Value]
		for _, step := range key.Path {
			for t.kind == op.Ref {
				t = t.elem
			}
			if !t.kind.IsAggregate() || step < 0 || step >= t.NumFields() {
				return fmt.Errorf("key %s: there is no member %d in %v", key.Name, step, t)
			}
			t = t.Field(step).Type
		}
	}
	return nil
}

func (c *checker) at(pos Pos) error {
	c.pos = pos
	if pos < 0 || int(pos) > len(c.p.Positions) {
		return fmt.Errorf("there is no position %d", pos)
	}
	return nil
}

func (c *checker) instr(in *Instr, at point) (err error) {
	if err := c.at(in.Pos); err != nil {
		return err
	}
	if err := c.meter.Grow(1); err != nil {
		return err
	}
	if err := c.use(at, in.Args...); err != nil {
		return err
	}
	var given *Type
	if len(in.Results) == 1 {
		given = c.f.Types[in.Results[0]]
	}
	c.results, err = c.p.Infer(c.results[:0], c.f, in, given)
	if err != nil {
		return err
	}
	if len(c.results) != len(in.Results) {
		return fmt.Errorf("%v gives %s, not %d", in.Op, plural(len(c.results), "result"), len(in.Results))
	}
	for i, v := range in.Results {
		if !c.f.Types[v].Equal(c.results[i]) {
			return fmt.Errorf("%v gives %v as result %d, not %v", in.Op, c.results[i], i+1, c.f.Types[v])
		}
	}
	switch in.Op {
	case op.Scratch:
		c.scratch += max(roundUp(given.elem.size, 8), 8)
		if c.scratch > MaxFrameSize {
			return &LimitError{"bytes of scratch in one function", MaxFrameSize}
		}
	case op.Call:
		c.calls.AddEdge(c.fn, funcID(in.Imm))
	}
	c.effects |= c.p.effectsOf(c.f, in)
	return nil
}

func (c *checker) end(end *End, at point) error {
	if err := c.at(end.Pos); err != nil {
		return err
	}
	if err := c.use(at, end.Args...); err != nil {
		return err
	}
	if err := c.p.CheckEnd(c.f, end); err != nil {
		return err
	}
	for _, e := range end.Edges {
		if err := c.use(at, e.Args...); err != nil {
			return err
		}
		params := c.f.Blocks[e.To].Params
		r := rule{types: c.f.Types, args: e.Args}
		r.pass("its target", len(params), func(i int) *Type { return c.f.Types[params[i]] })
		if r.err != nil {
			return fmt.Errorf("%v %w", end.Kind, r.err)
		}
	}
	switch end.Kind {
	case TailCall:
		c.calls.AddEdge(c.fn, funcID(end.Callee))
	case Raise:
		c.effects |= end.Fault.Effect()
	}
	return nil
}
