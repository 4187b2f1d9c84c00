package check

// Every cycle must pass a poll of a positive constant, or an exit, or else be a loop that ends within MaxIterations.
// For that the prover gives a measure, which starts at most so many steps above zero and loses a step in each iteration.

import (
	"math"
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// polls checks that every long cycle yields.
type polls struct{ *judge }

// MaxIterations is the most that a loop may run without a poll.
const MaxIterations = 1 << 24

const (
	maxPollCost = 1 << 62 // The poll counter must not wrap.
	polled      = math.MaxInt32
)

func (c *polls) checkPolls(yields bool) {
	if !yields {
		for _, c.function = range c.funcs {
			c.eachInstr(func(in *mir.Instr) {
				if in.Op == mir.Poll {
					c.refuse(fault.Poll, "code that must never yield has a poll")
				}
			})
		}
		return
	}
	var calls graph.Graph[int32] // those that a function can reach without a poll
	calls.Reset(len(c.funcs))
	for _, c.function = range c.funcs {
		c.checkCycles(&calls)
	}
	calls.Finish()
	for _, component := range calls.Components() {
		if component.Cyclic {
			c.site = Site{Func: int(component.Nodes[0])}
			c.refuse(fault.Poll, "a cycle of calls has no poll")
		}
	}
}

func (c *polls) eachInstr(visit func(*mir.Instr)) {
	for _, b := range c.flow.Order() {
		for _, v := range c.f.Blocks[b].Code {
			c.site = Site{c.index, b, v}
			visit(&c.f.Instrs[v])
		}
	}
}

// yields reports whether an instruction is sure to bring a yield nearer.
func (c *polls) yields(in *mir.Instr) bool {
	if in.Op != mir.Poll {
		return in.Op == mir.Exit && c.p.Exits[in.Imm].Kind != mir.MathExit
	}
	cost, known := c.f.Const(in.Args[0])
	return known && cost > 0
}

func (c *polls) checkCycles(calls *graph.Graph[int32]) {
	// For the end of each block, the depth of its first dominator from whose start it can be reached with no poll and no back edge.
	quiet := make([]int32, len(c.blocks))
	for _, b := range c.flow.Order() {
		depth, code := c.flow.Depth(b), &c.f.Blocks[b]
		for _, from := range c.flow.Preds(b) {
			if c.flow.Rank(from) < c.flow.Rank(b) {
				depth = min(depth, quiet[from])
			} else if !c.flow.Dominates(b, from) {
				depth = 0
			}
		}
		for _, v := range code.Code {
			if in := &c.f.Instrs[v]; in.Op == mir.Call && depth == 0 {
				calls.AddEdge(int32(c.index), int32(in.Imm))
			} else if depth != polled && c.yields(in) {
				depth = polled
			}
		}
		if code.End.Kind == mir.TailCall && depth == 0 {
			calls.AddEdge(int32(c.index), int32(code.End.Imm))
		}
		quiet[b] = depth
	}
	for _, loop := range c.flow.Loops() {
		c.checkLoop(loop.Header, quiet)
	}
	if c.flow.Irreducible() {
		c.checkIrreducible(quiet)
	}
}

// A Measure is a form that loses at least Step in each iteration, and is never below zero at a back edge.
//
// If Width is not 0 it need do so only modulo 2^Width. Then it must lose exactly Step, start
// at a constant multiple of that, and never be zero after a back edge.
type Measure struct {
	Form  form
	Step  int64
	Width uint
}

// claimsOf returns what must be at least zero at an input of a loop's header, or else a form that has overflowed.
func (c *polls) claimsOf(m Measure, header logic.JoinID, input int, repeats bool) []form {
	t := &c.theory
	next, most := t.Before(m.Form, header, input), linear.Of(m.Step).Times(MaxIterations)
	switch {
	case m.Step <= 0 || m.Width > 64:
	case m.Width == 0 && repeats:
		return []form{m.Form, t.Sub(m.Form, next).Plus(-m.Step)}
	case m.Width == 0:
		return []form{t.Sub(linear.Number(most), next)}
	case repeats:
		if t.IsMultiple(t.Sub(m.Form, next).Plus(-m.Step), m.Width) && t.Range(next).High.AtMost(linear.Power(m.Width).Plus(-1)) {
			return []form{next.Plus(-1)}
		}
	default:
		if start, known := t.Wrapped(next, m.Width).Int64(); known && start > 0 && start%m.Step == 0 && linear.Of(start).AtMost(most) {
			return nil
		}
	}
	return []form{linear.Number(linear.Overflow())}
}

// checkLoop requires a measure of a loop that can be gone round without a poll.
func (c *polls) checkLoop(header mir.BlockID, quiet []int32) {
	m := c.blocks[header].merge
	repeats := func(in input) bool { return m.span.Has(in.at) && quiet[in.site.Block] <= c.flow.Depth(header) }
	back := slices.IndexFunc(m.inputs, repeats)
	if back < 0 {
		return
	}
	measure := c.prover.Measure(m.id, back)
	for i, in := range m.inputs {
		for _, claim := range c.claimsOf(measure, m.id, i, repeats(in)) {
			c.site = in.site
			if !claim.Valid() {
				c.refuse(fault.Poll, "the loop at b%d has no poll, and nothing counts its iterations", header)
			}
			c.discharge(&Goal{Site: in.site, Rule: fault.Poll, At: in.at, Claim: logic.Claim{Form: claim}})
		}
	}
}

// checkIrreducible requires a poll on every cycle that has no back edge of a natural loop.
func (c *polls) checkIrreducible(quiet []int32) {
	var rest graph.Graph[mir.BlockID]
	rest.Reset(len(c.blocks))
	for b := range mir.BlockID(len(c.blocks)) {
		for _, next := range c.flow.Succs(b) {
			if c.flow.Reachable(b) && quiet[b] != polled && !c.flow.Dominates(next, b) {
				rest.AddEdge(b, next)
			}
		}
	}
	rest.Finish()
	for _, component := range rest.Components() {
		if component.Cyclic {
			c.site = Site{c.index, component.Nodes[0], mir.NoValue}
			c.refuse(fault.Poll, "a cycle has no poll")
		}
	}
}
