package check

import (
	"fmt"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A ledger holds what has been stated and what must be proved, and where in the program the checker is.
type ledger struct {
	theory logic.Theory
	p      *mir.Program
	prover Prover
	funcs  []*function

	axioms  []logic.Fact
	goals   []Goal
	origins []origin // of each variable that the checker has declared

	*function
	site  Site
	at    logic.Point
	given logic.Literal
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
	lane   *lane

	start, end  *merge
	writesViews bool // whether it, or anything that it calls, may change a view in memory
}

func (c *ledger) refuse(rule fault.Rule, format string, args ...any) {
	panic(&fault.Error{Rule: rule, Func: c.p.Funcs[c.site.Func].Name, Block: c.site.Block, Value: c.site.Value, Detail: fmt.Sprintf(format, args...)})
}

// assert states that a claim is true throughout a span.
func (c *ledger) assert(claim logic.Claim, span logic.Span) {
	if claim.NonZero || !c.theory.Least(claim.Form).NonNegative() {
		c.axioms = append(c.axioms, c.theory.State(claim, span, 0))
	}
}

// here returns the span from the walk's point on.
func (c *ledger) here() logic.Span {
	return logic.Span{From: c.at, To: c.blocks[c.site.Block].span.To}
}

func (c *ledger) goal(rule fault.Rule, claim logic.Claim) Goal {
	return Goal{Site: c.site, Rule: rule, At: c.at, Given: c.given, Claim: claim}
}

// require adds the goal that a form is at least zero here.
func (c *ledger) require(rule fault.Rule, f form) {
	if !c.theory.Least(f).NonNegative() {
		c.goals = append(c.goals, c.goal(rule, logic.Claim{Form: f}))
	}
}

func (c *ledger) requireEqual(rule fault.Rule, x, y form) {
	c.require(rule, c.theory.Sub(x, y))
	c.require(rule, c.theory.Sub(y, x))
}

// forbid adds the goal that this point is never reached.
func (c *ledger) forbid(rule fault.Rule) { c.require(rule, linear.Const(-1)) }

// requireWithin adds the goal that a position modulo 2^64 lies from 0 to a limit.
func (c *ledger) requireWithin(position, limit form) {
	g := c.goal(fault.Bounds, logic.Claim{Form: position})
	g.Within, g.Limit = true, limit
	c.goals = append(c.goals, g)
}

// congruent reports whether x has a value at a point, which is that of y modulo 2^64.
func (c *ledger) congruent(x, y form, at logic.Point) bool {
	return x.Equal(y) || c.theory.Scope(x).Has(at) && c.theory.IsMultiple(c.theory.Sub(x, y), 64)
}

func (c *ledger) assertEqual(x, y form, span logic.Span) {
	c.assert(logic.Claim{Form: c.theory.Sub(x, y)}, span)
	c.assert(logic.Claim{Form: c.theory.Sub(y, x)}, span)
}

// role returns what the collector's rules make of a value.
func (c *function) role(v mir.Value) collector.Role {
	if c.roles == nil {
		return collector.Ordinary
	}
	return c.roles[v]
}

// visit makes a function the one in hand, until the result is called.
func (c *ledger) visit(fn *function) (leave func()) {
	old := c.function
	c.function = fn
	return func() { c.function = old }
}

func (c *ledger) declare(info logic.Info, from origin) form {
	f := c.theory.Declare(info)
	for len(c.origins) < int(f.Var()) {
		c.origins = append(c.origins, origin{})
	}
	c.origins = append(c.origins, from)
	return f
}

// spanOf returns where an instruction's result has a value.
func (c *ledger) spanOf(v mir.Value) logic.Span {
	span := c.blocks[c.f.Instrs[v].Block].span
	span.From = max(span.From, c.values[v].at)
	return span
}

// fresh returns an unknown number that goes with the instruction in hand.
func (c *ledger) fresh(part Part, values linear.Range) form {
	return c.declare(logic.Info{Span: c.here(), Range: values}, origin{fn: c.function, value: c.site.Value, part: part})
}
