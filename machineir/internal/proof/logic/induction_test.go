package logic

import (
	"testing"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

// A counter is the parameter of a loop. It starts at 0, and gains 1 on the back edge.
type counter struct {
	Theory
	loop  JoinID
	i     form
	asked func() // what the prover does when an argument is next needed
}

// newCounter returns a loop whose back edge is still to be added.
func newCounter() *counter {
	c := new(counter)
	c.Reset(func(_ linear.Var, input int) form {
		if asked := c.asked; asked != nil {
			c.asked = nil
			asked()
		}
		return c.Scale(c.i.Plus(1), int64(input))
	})
	c.loop = c.Join(Span{header, end}, false)
	c.i = c.Declare(Info{Kind: Joined, Join: c.loop, Span: Span{header, end}, Range: linear.Between(0, 99)})
	c.AddInput(c.loop, entry)
	return c
}

func (c *counter) closed() *counter {
	c.AddInput(c.loop, latch)
	c.Seal()
	return c
}

func TestNoInductionWhileInputsAreMissing(t *testing.T) {
	c := newCounter()
	if c.Suppose(Claim{Form: c.Scale(c.i, -1)}, c.loop) != 0 {
		t.Error("the counter may be supposed to stay at 0")
	}
	if c.Define(c.i.Var(), form{}, 64) {
		t.Error("the counter is defined as 0")
	}
	if c.Align([]linear.Var{c.i.Var()}, 1) {
		t.Error("the counter is even")
	}
}

func TestSupposedAlignmentIsNotSeen(t *testing.T) {
	c := newCounter().closed()
	seen := true
	c.asked = func() { seen = c.IsMultiple(c.i, 1) }
	if c.Align([]linear.Var{c.i.Var()}, 1) || seen {
		t.Error("the counter was taken to be even")
	}
}

func TestEstablishSettlesOnlyItsOwnHypothesis(t *testing.T) {
	c := newCounter().closed()
	c.Suppose(Claim{Form: c.i}, c.loop)
	proofs := []Fact{c.Sum(form{}, 1), c.Sum(c.i.Plus(1), 1)}
	var wrong Fact
	c.asked = func() { wrong = c.Suppose(Claim{Form: linear.Const(-1)}, c.loop) }
	for !c.Settled() {
		c.Establish(proofs)
	}
	if wrong == 0 || c.Alive(wrong) {
		t.Errorf("the false hypothesis is fact %d, and was not abandoned", wrong)
	}
}

func TestNoFactOfVariableZero(t *testing.T) {
	c := newCounter().closed()
	zero, positive := c.Sum(c.Term(0, -1), 1), c.State(Claim{Form: c.i.Plus(-1)}, Span{latch, end}, 0)
	if c.Sum(linear.Const(-1), 1, Part{zero, 1}, Part{positive, 1}) != 0 {
		t.Error("a contradiction was derived")
	}
}

func TestFormsOutliveTheirProgram(t *testing.T) {
	c := newCounter()
	kept := c.Term(1, 5)
	c.Reset(nil)
	for range 9 {
		c.Term(1, -5)
	}
	if kept.Coef(1) != 5 {
		t.Errorf("a form has changed to %v", kept)
	}
}
