package check

import (
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A judge asks the prover for the evidence of each goal, and refuses the program unless that holds up.
type judge struct {
	*integers
	problem Problem
	used    []logic.Fact
}

// requireSettled requires that no evidence rests on a hypothesis which is still pending, or has been abandoned.
func (c *judge) requireSettled() {
	for _, f := range c.used {
		if !c.theory.Settled() || !c.theory.Alive(f) {
			c.refuse(fault.Proof, "it rests on a hypothesis that was not established")
		}
	}
}

func (c *judge) discharge(g *Goal) {
	if c.proved(g) {
		return
	}
	c.site = g.Site
	c.refuse(g.Rule, "%s was not proved", c.problem.Describe(g))
}

// proved asks for the evidence of a goal, and reports whether it holds up.
func (c *judge) proved(g *Goal) bool {
	asked, t := *g, &c.theory
	e := c.prover.Prove(&asked)
	shows := func(f logic.Fact, claim logic.Claim) bool { return t.Shows(f, claim, g.At, logic.Given{g.Given}) }
	var ok bool
	if g.Within {
		ok = c.congruent(e.Position, g.Form, g.At) && shows(e.Facts[0], logic.Claim{Form: e.Position}) && shows(e.Facts[1], logic.Claim{Form: t.Sub(g.Limit, e.Position)})
	} else {
		e.Facts[1] = e.Facts[0]
		ok = shows(e.Facts[0], g.Claim)
	}
	if ok {
		c.used = append(c.used, e.Facts[:]...)
	}
	return ok
}

// checkRanges requires that each input of a narrowed parameter lies in its range. That completes an induction over the steps of a run.
func (c *judge) checkRanges() {
	for len(c.narrowed) > 0 { // A proof may declare more of them.
		p := c.narrowed[0]
		c.narrowed = c.narrowed[1:]
		values := c.theory.Range(p.word)
		for j, in := range p.merge.inputs {
			x := c.theory.Argument(p.word.Var(), j)
			for _, room := range [2]form{x.Shifted(values.Low.Neg()), c.theory.Sub(linear.Number(values.High), x)} {
				if !c.theory.Least(room).NonNegative() {
					c.discharge(&Goal{Site: in.site, Rule: fault.Range, At: in.at, Claim: logic.Claim{Form: room}, Parameter: p.word.Var()})
				}
			}
		}
	}
}
