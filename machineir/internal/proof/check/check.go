// Package check is the trusted half of the proof that final Machine IR is memory safe.
//
// One walk of each function's dominator tree gives every integer a form and every pointer a region and an
// offset, states what checks and branches make true, and lists a goal for all that could be unsafe.
// A [Prover] then derives each goal by the rules of package logic. The checker does not search: where the walk has a
// choice, such as the type of a merged pointer, it asks the prover, and any answer is sound.
//
// For func(a []int64, i int) { a[i] = 0 } the region has 8*cap bytes, and the offset is 8*i. The checker states
// cap-len >= 0, and after the bounds check i >= 0 and len-i-1 >= 0. The goals are 8*i >= 0 and 8*cap-8*i-8 >= 0.
package check

import (
	"context"
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

type form = linear.Form

// A Prover answers the checker's questions. Nothing that it says is trusted.
type Prover interface {
	// Start comes before the walk.
	Start(Problem)
	// Entry returns which of several entries is sure to be running in a block of the entry function, or -1.
	Entry(b mir.BlockID) int
	// Offset returns a number that is congruent to an operand that counts bytes.
	Offset(fn int, v mir.Value) form
	// Range returns the values of an integer that is a parameter or a result of a call. If they are all the unsigned ones, it is taken as unsigned.
	Range(fn int, v mir.Value) linear.Range
	// Type returns the type of a pointer that merges others, of which some are given.
	Type(fn int, v mir.Value, inputs []Pointer) Type
	// Route says how a pointer comes to be used as something else.
	Route(p Pointer, use Use) Route
	// Prove derives a goal. The walk is over by then.
	Prove(g *Goal) Evidence
	// Measure returns what counts down in a loop that does not poll.
	Measure(header logic.JoinID, backEdge int) Measure
}

// A Site is an instruction, or the end of a block.
type Site struct {
	Func  int
	Block mir.BlockID
	Value mir.Value
}

// A Goal is a claim that must be true at a point, given a literal.
type Goal struct {
	Site
	Rule  fault.Rule
	At    logic.Point
	Given logic.Literal
	logic.Claim
	Premises []logic.Fact // those that need the literal, and so are no axioms
	// If Within is set, the form is a position modulo 2^64, and some number that is congruent to it must
	// lie from 0 to Limit.
	Within bool
	Limit  form
	// Parameter is the variable whose range the goal is about, if it is.
	Parameter linear.Var
}

// Evidence is the facts that show a goal. Position is the number that they are about, if the goal asks for one.
type Evidence struct {
	Position form
	Facts    [2]logic.Fact
}

// A Checker checks programs, one at a time, and keeps its buffers between them.
// Each of its parts has one job, and reaches only the parts that it embeds.
type Checker struct {
	ledger   ledger
	integers integers
	lemmas   lemmas
	pointers pointers
	router   router
	cells    cells
	memory   memory
	joins    joins
	boundary boundary
	judge    judge
	walker

	functions []*function // with the buffers of earlier programs
}

// Program checks a well-formed program, and returns the number of its accesses. Unless the program must never yield, every
// long cycle must poll. The error is a *fault.Error, or that of the context, which may be nil.
func (c *Checker) Program(ctx context.Context, p *mir.Program, yields bool, prover Prover) (accesses int, err error) {
	defer fault.Catch(&err)
	c.reset(p, prover)
	prover.Start(Problem{c})
	if p.Managed {
		heap := collector.New(p)
		for _, fn := range c.funcs {
			fn.roles = heap.Func(fn.f, fn.flow)
		}
	}
	c.findViewWriters()
	for _, c.function = range c.funcs {
		c.walk()
		if ctx != nil && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	c.passPointers()
	c.theory.Seal()
	c.judge.checkRanges()
	for i := range c.goals {
		c.judge.discharge(&c.goals[i])
		if ctx != nil && i%64 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	(&polls{&c.judge}).checkPolls(yields)
	c.judge.checkRanges()
	c.judge.requireSettled()
	return c.accesses, nil
}

// Release drops every reference to the last program.
func (c *Checker) Release() {
	l := &c.ledger
	for _, fn := range l.funcs {
		clear(fn.blocks)
		clear(fn.values)
		clear(fn.tests)
		*fn = function{flow: fn.flow, blocks: fn.blocks[:0], values: fn.values[:0], tests: fn.tests}
	}
	clear(l.origins)
	clear(c.cells.headers)
	*l = ledger{theory: l.theory, axioms: l.axioms[:0], goals: l.goals[:0], origins: append(l.origins[:0], origin{})}
	c.integers = integers{ledger: l}
	c.lemmas = lemmas{&c.integers}
	c.pointers = pointers{integers: &c.integers}
	c.router = router{&c.pointers}
	c.cells = cells{router: &c.router, headers: c.cells.headers}
	c.memory = memory{cells: &c.cells}
	c.joins = joins{memory: &c.memory}
	c.boundary = boundary{joins: &c.joins}
	c.judge = judge{integers: &c.integers, problem: Problem{c}, used: c.judge.used[:0]}
	c.walker = walker{&c.boundary}
}

func (c *Checker) reset(p *mir.Program, prover Prover) {
	types := c.pointers.types
	if c.ledger.p != p {
		types = layout.NewTable()
	}
	c.Release()
	c.p, c.prover, c.types = p, prover, types
	c.theory.Reset(c.argument)
	next := inGo + 1
	for i, f := range p.Funcs {
		if i == len(c.functions) {
			c.functions = append(c.functions, &function{flow: new(graph.Graph[mir.BlockID])})
		}
		c.function = c.functions[i]
		c.f, c.index = f, i
		c.blocks, c.values = slices.Grow(c.blocks, len(f.Blocks))[:len(f.Blocks)], slices.Grow(c.values, len(f.Instrs))[:len(f.Instrs)]
		f.Flow(c.flow)
		next = c.function.number(next)
		c.start, c.end = c.newMerge(c.blocks[0].span, true), c.newMerge(logic.Span{From: next, To: next + 1}, true)
		c.funcs, next = append(c.funcs, c.function), next+1
	}
}
