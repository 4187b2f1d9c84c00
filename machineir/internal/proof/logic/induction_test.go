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
	if c.Paths(Claim{Form: c.Scale(c.i, -1)}, c.loop, Given{}, []Fact{c.Sum(form{}, 1)}) != 0 {
		t.Error("the counter is 0 on every path")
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

// TestPaths derives i <= 9 given i <= 5, and then changes one thing at a time.
func TestPaths(t *testing.T) {
	c := newCounter().closed()
	atMost := func(n int64) form { return c.Sub(linear.Const(n), c.i) }
	inside := c.Declare(Info{Span: Span{latch, end}, Range: linear.Between(0, 9)})
	claim, test, testBefore := Claim{Form: atMost(9)}, c.Condition(Claim{Form: atMost(5)}), c.Condition(Claim{Form: atMost(4)})
	atLatch := func(n int64, l Literal) Fact { return c.State(Claim{Form: atMost(n)}, Span{latch, end}, l) }
	first, next, never := c.Sum(linear.Const(9), 1), atLatch(8, testBefore), c.State(Claim{Form: linear.Const(-1)}, Everywhere(), 0)

	f := c.Paths(claim, c.loop, Given{0, test}, []Fact{first, next})
	if span, given := c.Where(f); !c.Claim(f).Form.Equal(claim.Form) || span != (Span{header, end}) || given != (Given{test}) {
		t.Errorf("got %v in %v, given %v", c.Claim(f), span, given)
	}
	if c.Paths(claim, c.loop, Given{-test}, []Fact{first, atLatch(8, -testBefore)}) == 0 {
		t.Error("the opposite of a literal is refused")
	}
	for name, miss := range map[string]struct {
		claim  Claim
		given  Given
		proofs []Fact
	}{
		"an input is left out":             {claim, Given{test}, []Fact{first}},
		"a proof is no fact":               {claim, Given{test}, []Fact{first, 0}},
		"a proof is one short":             {claim, Given{test}, []Fact{first, atLatch(9, testBefore)}},
		"a proof holds elsewhere":          {claim, Given{test}, []Fact{first, c.State(c.Claim(next), Span{entry, header}, 0)}},
		"the claim is of another kind":     {Claim{claim.Form, true}, Given{test}, []Fact{first, next}},
		"the literal is not given":         {claim, Given{}, []Fact{first, next}},
		"its opposite is given":            {claim, Given{-test}, []Fact{first, next}},
		"it is of another kind":            {claim, Given{c.Condition(Claim{atMost(5), true})}, []Fact{first, next}},
		"it is that of the last iteration": {claim, Given{test}, []Fact{first, atLatch(8, test)}},
		"a literal is from the loop":       {claim, Given{test, c.Condition(Claim{Form: inside})}, []Fact{first, next}},
		"the claim is from the loop":       {Claim{Form: inside}, Given{}, []Fact{never, never}},
	} {
		if c.Paths(miss.claim, c.loop, miss.given, miss.proofs) != 0 {
			t.Errorf("a fact is derived though %s", name)
		}
	}
}

// TestPathsFallWithTheirHypothesis abandons it afterwards, and while the rule asks for a later input.
func TestPathsFallWithTheirHypothesis(t *testing.T) {
	for _, meanwhile := range []bool{false, true} {
		c := newCounter()
		c.joins[c.loop].inputs = []Point{latch, latch}
		c.Seal()
		never := Claim{Form: linear.Const(-1)}
		proofs := []Fact{c.Suppose(never, c.loop), c.State(never, Span{latch, end}, 0)}
		if meanwhile {
			c.asked = func() { c.asked = c.Abandon }
		}
		f := c.Paths(Claim{Form: c.i.Plus(-9)}, c.loop, Given{}, proofs)
		if !meanwhile {
			if f == 0 {
				t.Error("nothing follows from a hypothesis")
			}
			c.Abandon()
		}
		if !c.Settled() || c.Alive(f) {
			t.Errorf("fact %d outlives its hypothesis", f)
		}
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
