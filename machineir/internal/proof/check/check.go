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
	"fmt"

	"github.com/residua/residua/core/graph"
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
	// Range returns the values of an integer that is a parameter or a result of a call.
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

// A Goal is a claim that must be true at a point, given a literal. If there is an alternative, either will do.
type Goal struct {
	Site
	Rule  fault.Rule
	At    logic.Point
	Given logic.Literal
	logic.Claim
	Alternative *logic.Claim
	// If Within is set, the form is a position modulo 2^64, and some number that is congruent to it must
	// lie from 0 to Limit, or else to the form of the alternative.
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
type Checker struct {
	theory logic.Theory
	p      *mir.Program
	prover Prover
	types  *layout.Table
	funcs  []*function
	flows  []*graph.Graph[mir.BlockID]

	axioms    []logic.Fact
	goals     []Goal
	used      []logic.Fact
	origins   []origin // of each variable that the checker has declared
	merges    []*merge // by their JoinID
	unpassed  []*parameter
	narrowed  []*parameter // the integers whose inputs must lie in the range that the prover has given
	data      *Region
	typeWords []form
	headers   map[headerKey]*header
	accesses  int
	depth     int // of nested calls of word

	selector  form
	arguments map[int][]operand // of each entry that has begun
	untouched *transfer         // the context as Go left it, before one of several entries has begun

	// Where the walk is.
	*function
	site  Site
	at    logic.Point
	given logic.Literal
	state
	open *openView
	copy blockCopy
}

// A function is what is known of one function.
type function struct {
	f      *mir.Func
	index  int
	flow   *graph.Graph[mir.BlockID]
	blocks []block
	values []value
	roles  []collector.Role
	slots  []*Region
	tests  map[test]logic.Literal

	start, end  *merge
	writesViews bool // whether it, or anything that it calls, may change a view in memory
}

// Program checks a well-formed program, and returns the number of its accesses. Unless the program must never yield, every
// long cycle must poll. The error is a *fault.Error, or that of the context, which may be nil.
func (c *Checker) Program(ctx context.Context, p *mir.Program, yields bool, prover Prover) (accesses int, err error) {
	defer fault.Catch(&err)
	c.reset(p, prover)
	prover.Start(Problem{c})
	var heap *collector.Checker
	if p.Managed {
		heap = collector.New(p)
	}
	for _, c.function = range c.funcs {
		if heap != nil {
			c.roles = heap.Func(c.f, c.flow)
		}
		c.walk()
		if ctx != nil && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	c.passPointers()
	c.checkRanges()
	for i := range c.goals {
		c.discharge(&c.goals[i])
		if ctx != nil && i%64 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	c.checkPolls(yields)
	c.checkRanges()
	for _, f := range c.used {
		if !c.theory.Settled() || !c.theory.Alive(f) {
			c.refuse(fault.Proof, "it rests on a hypothesis that was not established")
		}
	}
	return c.accesses, nil
}

// Release drops every reference to the last program.
func (c *Checker) Release() {
	clear(c.origins)
	clear(c.headers)
	*c = Checker{theory: c.theory, flows: c.flows, axioms: c.axioms[:0], goals: c.goals[:0], used: c.used[:0], origins: c.origins[:0], headers: c.headers}
}

func (c *Checker) reset(p *mir.Program, prover Prover) {
	types := c.types
	if c.p != p {
		types = layout.NewTable()
	}
	c.Release()
	c.p, c.prover, c.types = p, prover, types
	c.theory.Reset(c.argument)
	next := logic.Point(1)
	for i, f := range p.Funcs {
		if i == len(c.flows) {
			c.flows = append(c.flows, new(graph.Graph[mir.BlockID]))
		}
		c.function = &function{f: f, index: i, flow: c.flows[i], blocks: make([]block, len(f.Blocks)), values: make([]value, len(f.Instrs))}
		f.Flow(c.flow)
		next = c.number(next)
		c.start, c.end = c.newMerge(c.blocks[0].span, true), c.newMerge(logic.Span{From: next, To: next + 1}, true)
		c.funcs, next = append(c.funcs, c.function), next+1
	}
	c.findViewWriters()
}

func (c *Checker) refuse(rule fault.Rule, format string, args ...any) {
	panic(&fault.Error{Rule: rule, Func: c.p.Funcs[c.site.Func].Name, Block: c.site.Block, Value: c.site.Value, Detail: fmt.Sprintf(format, args...)})
}

// assert states that a claim is true throughout a span.
func (c *Checker) assert(claim logic.Claim, span logic.Span) {
	if claim.NonZero || !c.theory.Least(claim.Form).NonNegative() {
		c.axioms = append(c.axioms, c.theory.State(claim, span))
	}
}

// here returns the span from the walk's point on.
func (c *Checker) here() logic.Span {
	return logic.Span{From: c.at, To: c.blocks[c.site.Block].span.To}
}

func (c *Checker) goal(rule fault.Rule, claim logic.Claim) Goal {
	return Goal{Site: c.site, Rule: rule, At: c.at, Given: c.given, Claim: claim}
}

// require adds the goal that a form is at least zero here.
func (c *Checker) require(rule fault.Rule, f form) {
	if !c.theory.Least(f).NonNegative() {
		c.goals = append(c.goals, c.goal(rule, logic.Claim{Form: f}))
	}
}

func (c *Checker) requireEqual(rule fault.Rule, x, y form) {
	c.require(rule, c.theory.Sub(x, y))
	c.require(rule, c.theory.Sub(y, x))
}

// forbid adds the goal that this point is never reached.
func (c *Checker) forbid(rule fault.Rule) { c.require(rule, linear.Const(-1)) }

// requireWithin adds the goal that a position modulo 2^64 lies from 0 to a limit.
func (c *Checker) requireWithin(position, limit form) {
	g := c.goal(fault.Bounds, logic.Claim{Form: position})
	g.Within, g.Limit = true, limit
	c.goals = append(c.goals, g)
}

func (c *Checker) discharge(g *Goal) {
	if c.proved(g) {
		return
	}
	c.site = g.Site
	c.refuse(g.Rule, "%s was not proved", Problem{c}.Describe(g))
}

// proved asks for the evidence of a goal, and reports whether it holds up.
func (c *Checker) proved(g *Goal) bool {
	asked, t := *g, &c.theory
	e := c.prover.Prove(&asked)
	shows := func(f logic.Fact, claim logic.Claim) bool { return t.Shows(f, claim, g.At, logic.Given{g.Given}) }
	var ok bool
	if g.Within {
		reaches := func(limit form) bool { return shows(e.Facts[1], logic.Claim{Form: t.Sub(limit, e.Position)}) }
		ok = c.congruent(e.Position, g.Form, g.At) && shows(e.Facts[0], logic.Claim{Form: e.Position}) && (reaches(g.Limit) || g.Alternative != nil && reaches(g.Alternative.Form))
	} else {
		e.Facts[1] = e.Facts[0]
		ok = shows(e.Facts[0], g.Claim) || g.Alternative != nil && shows(e.Facts[0], *g.Alternative)
	}
	if ok {
		c.used = append(c.used, e.Facts[:]...)
	}
	return ok
}

// congruent reports whether x has a value at a point, which is that of y modulo 2^64.
func (c *Checker) congruent(x, y form, at logic.Point) bool {
	return x.Equal(y) || c.theory.Scope(x).Has(at) && c.theory.IsMultiple(c.theory.Sub(x, y), 64)
}
