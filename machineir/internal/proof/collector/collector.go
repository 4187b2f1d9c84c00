// Package collector checks that a managed program keeps the rules of docs/heap.md: every pointer
// store is logged, every live pointer is rooted at every safe point, and the runner's own memory
// is touched only in the ways that the page lists. It is trusted, and written from that page alone.
//
// It takes a well-formed program, and panics with a *fault.Error at the first rule that is broken.
package collector

import (
	"fmt"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/fault"
)

// A Role is what the rules make of an instruction. The proof of memory safety goes by it.
type Role int32

// The roles. Any that is positive is that of a pointer to a new object, and is 1 + the index of its batch.
const (
	Ordinary Role = -iota
	Internal      // it makes or follows a pointer into the runner's memory, and is checked here in full
	OldValue      // a load whose result goes only to the log
)

// A Checker checks the functions of one program.
type Checker struct {
	p       *mir.Program
	pausing []bool // for each function, whether it or anything that it calls has a safe point

	// The rest is about the function in hand.
	f     *mir.Func
	flow  *graph.Graph[mir.BlockID]
	block mir.BlockID
	roles []Role
	objects
}

// New returns the checker of a managed program.
func New(p *mir.Program) *Checker {
	c := &Checker{p: p, pausing: make([]bool, len(p.Funcs))}
	var calls graph.Graph[int32]
	p.Calls(&calls)
	for _, component := range calls.Components() {
		pauses := false
		for _, fn := range component.Nodes {
			for _, callee := range calls.Succs(fn) {
				pauses = pauses || c.pausing[callee]
			}
			for _, b := range p.Funcs[fn].Blocks {
				for _, v := range b.Code {
					in := &p.Funcs[fn].Instrs[v]
					pauses = pauses || in.Op == mir.Exit || isRequest(in)
				}
			}
		}
		for _, fn := range component.Nodes {
			c.pausing[fn] = pauses
		}
	}
	return c
}

// Func checks a function, given its flow graph, and returns the role of each of its values.
func (c *Checker) Func(f *mir.Func, flow *graph.Graph[mir.BlockID]) []Role {
	c.f, c.flow, c.roles = f, flow, make([]Role, len(f.Instrs))
	c.objects = newObjects(c.p, f, flow)
	uses := make([]int32, len(f.Instrs))
	for _, c.block = range flow.Order() {
		c.eachUse(c.block, func(v mir.Value) { uses[v]++ })
	}
	for _, c.block = range flow.Order() {
		c.checkBlock(uses)
	}
	c.checkRoots()
	return c.roles
}

func (c *Checker) refuse(rule fault.Rule, v mir.Value, format string, args ...any) {
	panic(&fault.Error{Rule: rule, Func: c.f.Name, Block: c.block, Value: v, Detail: fmt.Sprintf(format, args...)})
}

func isRequest(in *mir.Instr) bool { return in.Op == mir.CtxStore && in.Imm == abi.Request }

// batchAt returns the index of the batch whose word of the context is at an offset, or a negative number.
func batchAt(offset int64) int { return int((abi.Batch(0) - offset) / 8) }

// eachUse visits the operands of a block's instructions, of its end and of its edges.
func (c *Checker) eachUse(b mir.BlockID, visit func(mir.Value)) {
	for _, v := range c.f.Blocks[b].Code {
		for _, arg := range c.f.Instrs[v].Args {
			visit(arg)
		}
	}
	c.eachEndUse(b, visit)
}

func (c *Checker) eachEndUse(b mir.BlockID, visit func(mir.Value)) {
	end := &c.f.Blocks[b].End
	for _, arg := range end.Args {
		visit(arg)
	}
	for _, e := range end.Edges {
		for _, arg := range e.Args {
			visit(arg)
		}
	}
}

// A place is an internal pointer: a word of the context, the load that read it, and a constant offset.
type place struct {
	word   int64 // 0 if the pointer is not internal
	load   mir.Value
	offset int64
}

func (c *Checker) placeOf(v mir.Value) (at place) {
	if c.roles[v] != Internal {
		return at
	}
	for ; c.f.Instrs[v].Op == mir.PtrAdd; v = c.f.Instrs[v].Args[0] {
		at.offset += c.f.Instrs[c.f.Instrs[v].Args[1]].Imm
	}
	at.word, at.load = c.f.Instrs[v].Imm, v
	return at
}

// accessed returns the place that a load or store touches.
func (c *Checker) accessed(in *mir.Instr) place {
	at := c.placeOf(in.Args[0])
	at.offset += in.Imm
	return at
}
