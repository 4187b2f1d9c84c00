package machineir

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir/abi"
)

// CheckError says how a program is ill-formed. It is a fault of the stage that made the program.
type CheckError struct {
	Func  string
	Block BlockID
	Value Value // NoValue if the fault is in the block or its end
	Msg   string
}

func (e *CheckError) Error() string {
	if e.Value == NoValue {
		return fmt.Sprintf("machine IR: %s: b%d: %s", e.Func, e.Block, e.Msg)
	}
	return fmt.Sprintf("machine IR: %s: b%d: v%d: %s", e.Func, e.Block, e.Value, e.Msg)
}

// Check verifies the structure, types and dominance of every function.
// Blocks that the entry does not reach need only have edges that are in range.
func (p *Program) Check() error {
	if len(p.Funcs) == 0 {
		return &CheckError{Msg: "the program has no entry"}
	}
	var c Checker
	for i := range p.Funcs {
		if err := c.Func(p, i); err != nil {
			return err
		}
	}
	return nil
}

// A Checker checks one function at a time and keeps its buffers between them.
type Checker struct {
	// Flow is the control-flow graph of the function that was checked last.
	Flow graph.Graph[BlockID]

	p       *Program
	f       *Func
	block   BlockID
	defined []bool
	cases   []int64
}

// Func checks p.Funcs[i].
func (c *Checker) Func(p *Program, i int) error {
	c.p, c.f, c.block = p, p.Funcs[i], 0
	v, msg := NoValue, c.shape(i)
	if msg == "" {
		c.defined = slices.Grow(c.defined[:0], len(c.f.Instrs))[:len(c.f.Instrs)]
		clear(c.defined)
		for _, c.block = range c.Flow.Order() {
			v, msg = c.checkBlock(&c.f.Blocks[c.block])
			if msg != "" {
				break
			}
		}
	}
	c.p, c.f = nil, nil
	if msg != "" {
		return &CheckError{p.Funcs[i].Name, c.block, v, msg}
	}
	return nil
}

// shape checks what must hold before the blocks can be walked, and builds the flow graph.
func (c *Checker) shape(index int) string {
	f := c.f
	if len(f.Blocks) == 0 {
		return "the function has no blocks"
	}
	for b := range f.Blocks {
		for _, e := range f.Blocks[b].End.Edges {
			if e.To <= 0 || int(e.To) >= len(f.Blocks) {
				c.block = BlockID(b)
				return fmt.Sprintf("no edge may go to b%d", e.To)
			}
		}
	}
	if slices.ContainsFunc(f.Slots, func(s Slot) bool { return s.Size < 0 }) {
		return "a slot has a negative size"
	}
	if params := f.Blocks[0].Params; index == 0 {
		if len(f.Results) > 0 || len(params) > abi.EntryWords || slices.ContainsFunc(params, func(v Value) bool { return f.typeOrVoid(v).Offset() != I64 }) {
			return "the entry must take at most five i64 or ptr words and have no results"
		}
	}
	f.Flow(&c.Flow)
	return ""
}

func (f *Func) typeOrVoid(v Value) Type {
	if v <= NoValue || int(v) >= len(f.Instrs) {
		return Void
	}
	return f.Type(v)
}

// checkBlock relies on being called in reverse postorder, where dominators come first.
func (c *Checker) checkBlock(b *Block) (Value, string) {
	for _, v := range b.Params {
		if msg := c.placed(v); msg != "" {
			return v, msg
		}
		if in := &c.f.Instrs[v]; in.Op != Param || !in.Type.isValue() || len(in.Args) > 0 || !c.wellNamed(in) {
			return v, "not a parameter"
		}
		c.defined[v] = true
	}
	var callee *Func
	for _, v := range b.Code {
		if msg := c.placed(v); msg != "" {
			return v, msg
		}
		in := &c.f.Instrs[v]
		if msg := c.available(in.Args); msg != "" {
			return v, msg
		}
		if in.Op >= numOps || !c.wellTyped(in, callee) {
			return v, "ill-typed: " + c.f.InstrString(v)
		}
		if (in.View != Carried || in.Shape != NoShape) && !c.wellNamed(in) {
			return v, "wrong view or shape: " + c.f.InstrString(v)
		}
		if in.Op == Call {
			callee = c.p.Funcs[in.Imm]
		} else if in.Op != Result {
			callee = nil
		}
		c.defined[v] = true
	}
	return NoValue, c.checkEnd(&b.End)
}

func (c *Checker) placed(v Value) string {
	switch {
	case v <= NoValue || int(v) >= len(c.f.Instrs):
		return "no such instruction"
	case c.defined[v]:
		return "defined twice"
	case c.f.Instrs[v].Block != c.block:
		return fmt.Sprintf("says that it is in b%d", c.f.Instrs[v].Block)
	}
	return ""
}

func (c *Checker) available(values []Value) string {
	for _, v := range values {
		if c.f.typeOrVoid(v) == Void {
			return fmt.Sprintf("v%d is not a value", v)
		}
		if home := c.f.Instrs[v].Block; !c.defined[v] || home != c.block && !c.Flow.Dominates(home, c.block) {
			return fmt.Sprintf("the definition of v%d does not dominate this use", v)
		}
	}
	return ""
}

func (c *Checker) checkEnd(end *End) string {
	if msg := c.available(end.Args); msg != "" {
		return msg
	}
	for _, e := range end.Edges {
		if msg := c.available(e.Args); msg != "" {
			return msg
		}
		if !c.fit(e.Args, c.f, e.To) {
			return fmt.Sprintf("the arguments do not fit the parameters of b%d", e.To)
		}
	}
	if !c.wellTypedEnd(end) {
		return "ill-formed end: " + c.f.EndString(c.block)
	}
	return ""
}

// fit reports whether args have the types of the parameters of a block of g.
func (c *Checker) fit(args []Value, g *Func, b BlockID) bool {
	return len(g.Blocks) > 0 && slices.EqualFunc(args, g.Blocks[b].Params, func(arg, param Value) bool {
		return c.f.Type(arg) == g.typeOrVoid(param)
	})
}

func (c *Checker) callable(index int64, args []Value) bool {
	return 0 < index && within(index, c.p.Funcs) && c.fit(args, c.p.Funcs[index], 0)
}

func within[T any](i int64, s []T) bool { return 0 <= i && i < int64(len(s)) }

func (c *Checker) wellTypedEnd(end *End) bool {
	f, args, edges := c.f, end.Args, len(end.Edges)
	switch end.Kind {
	case Jump:
		return edges == 1 && len(args) == 0
	case Branch:
		return edges == 2 && len(args) == 2 && c.relates(end.Cond, args) && !f.Type(args[0]).IsVector()
	case Switch:
		return edges == len(end.Cases)+1 && len(args) == 1 && c.distinctCases(f.Type(args[0]), end.Cases)
	case Table:
		return edges > 0 && c.are(args, I64)
	case Return:
		return edges == 0 && c.are(args, f.Results...)
	case TailCall:
		return edges == 0 && f != c.p.Funcs[0] && c.callable(end.Imm, args) && slices.Equal(f.Results, c.p.Funcs[end.Imm].Results)
	case Raise:
		return edges == 0 && len(args) == 0 && within(end.Imm, c.p.Traps)
	}
	return false
}

func (c *Checker) distinctCases(t Type, cases []int64) bool {
	c.cases = append(c.cases[:0], cases...)
	slices.Sort(c.cases)
	return t.IsInt() && len(slices.Compact(c.cases)) == len(cases) &&
		!slices.ContainsFunc(cases, func(x int64) bool { return x != t.Wrap(x) })
}
