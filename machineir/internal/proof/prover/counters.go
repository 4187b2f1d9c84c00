package prover

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// counters shows that a counter stays between its start and its limit, and that other parameters move with it.
type counters struct {
	*search
	marks  *marks
	loops  loops
	ghosts map[pace]linear.Var // how many steps a counter has taken
}

// A pace is a counter, and a step of which it takes a whole number each time.
type pace struct {
	counter linear.Var
	step    int64
}

// explore seeks the invariants that bound an integer on one side. It reports whether it has stopped at some that usually do.
func (c *counters) explore(x need) (more bool) {
	l, self := c.loops.loopAt(c.Info(x.v).Join), c.Term(x.v, 1)
	if l.back < 0 {
		if c.level > 0 {
			c.follow(x.v)
		}
		c.exploreMerge(x, l.join)
		return false
	}
	if l.enter >= 0 && c.marks.begin(x.v, upstream) { // Ours start from those of the loops around.
		for start, i := c.flat(c.Argument(x.v, l.enter)), 0; i < start.Len(); i++ {
			if u := start.At(i).Var; c.Kind(u) == logic.Joined && c.loops.encloses(u, x.v) {
				c.invariants.explore(need{u, x.side})
			}
		}
	}
	drift := c.loops.drift(x.v)
	if drift != 0 && c.marks.begin(x.v, outerLimits) && c.exploreOuterLimits(x.v, l) {
		return true
	}
	if c.marks.begin(x.v, ownLimits) {
		c.exploreLimits(x.v, l)
	}
	if drift != 0 && sideOf(drift) != x.side || drift == 0 && !c.thorough || !c.marks.begin(x.v, ownBelow+stage(x.side)) {
		return false
	}
	if (l.enter < 0 || !c.holds(l.join, c.Scale(c.Sub(self, c.Argument(x.v, l.enter)), x.side.sign()))) && x.side == below {
		c.holds(l.join, self)
	}
	return false
}

// followTwin defines a parameter by another of which it is one multiple on every input, as an offset in bytes is of its index. It reports whether it has.
func (c *counters) followTwin(v linear.Var, j logic.JoinID) bool {
	last := c.Inputs(j) - 1
	word := c.flat(c.Argument(v, last))
	top := c.top(word)
	for i := 0; i < min(c.problem.Parameters(j), maxClocks) && top != 0; i++ {
		twin := c.problem.Parameter(j, i).Word
		if c.Kind(twin.Var()) != logic.Joined || twin.Var() == v {
			continue
		}
		ratio := word.Coef(top) / cmp.Or(c.flat(c.Argument(twin.Var(), last)).Coef(top), math.MaxInt64)
		rest := c.Add(word, -ratio, c.flat(c.Argument(twin.Var(), last)))
		if ratio != 0 && rest.Len() == 0 && c.Define(v, c.Add(rest, ratio, twin), min(c.bitsOf(v), c.bitsOf(twin.Var()))) {
			return true
		}
	}
	return false
}

// exploreOuterLimits shows that the counter of a strip stays within the limit of the whole loop, and reports whether it has.
func (c *counters) exploreOuterLimits(v linear.Var, l loop) bool {
	return slices.ContainsFunc(c.loops.limits(v, l), func(limit form) bool { return c.holdsLimit(v, l, c.loops.outerLimit(limit, v)) })
}

// holdsLimit shows that a limit is an invariant. If that is of the counter plus a constant, it tries first to show that the sum does not wrap either.
func (c *counters) holdsLimit(v linear.Var, l loop, limit form) bool {
	plain := c.open(limit, need{v, sideOf(c.flat(limit).Coef(v))}, nil)
	return !plain.Equal(limit) && plain.Len() == limit.Len() && c.ownSign(limit, v) && c.holds(l.join, plain) || c.holds(l.join, limit)
}

// ownSign reports whether the readings of a counter in a form are signed just if the counter is.
func (c *counters) ownSign(f form, v linear.Var) bool {
	counter, _ := c.Bounds(v)
	for i := range f.Len() {
		if r := f.At(i).Var; c.hidden(r, v) != 0 && c.Kind(r) == logic.Reading && c.isUnsigned(r) != counter.Low.NonNegative() {
			return false
		}
	}
	return true
}

// maxHunches is how deep in a search a merge is still explored. Each leads to the one before, all through a long function.
const maxHunches = 6

// exploreMerge seeks the input that bounds a parameter which is no loop's, as one that is the least of two has.
func (c *counters) exploreMerge(x need, j logic.JoinID) {
	if c.nesting > maxHunches || !c.marks.begin(x.v, ownBelow+stage(x.side)) {
		return
	}
	self := c.Term(x.v, 1)
	if _, remote := c.JoinSpan(j); !remote && c.Inputs(j) == 2 {
		for i := range 2 {
			if input := c.Argument(x.v, i); input.Len() > 0 && c.Speaks(input, j) && c.isTested(j, input) {
				c.holds(j, c.Scale(c.Sub(self, input), x.side.sign()))
			}
		}
	}
	if _, remote := c.JoinSpan(j); x.side == below && (c.thorough || !remote) {
		c.holds(j, self)
	}
}

// isTested reports whether a test between a join and the nearest one before it is about a form.
func (c *counters) isTested(j logic.JoinID, f form) bool {
	at, _ := c.Input(j, 0)
	_, outer := c.joins.before(at, at+1)
	v := c.top(c.flat(f))
	tests := c.findAxioms(c.findAxioms(nil, v, lower, at), v, upper, at)
	return c.thorough || slices.ContainsFunc(tests, func(test fact) bool { return c.From(test) > outer.From })
}

func (c *counters) exploreLimits(v linear.Var, l loop) {
	tested := false
	for _, limit := range c.loops.limits(v, l) {
		if !tested || c.thorough {
			tested = c.holdsLimit(v, l, limit) || tested
		}
	}
	step, constant := c.loops.stride(v, l).Int64()
	if limit := c.loops.earlyLimit(v, l); !tested && !constant && limit.Valid() {
		tested = c.holds(l.join, limit, c.Term(v, 1)) || c.holds(l.join, limit)
	}
	if !tested {
		c.follow(v)
	} else if size := uint64(max(step, -step)); constant && (bits.OnesCount64(size) > 1 || size > 1 && c.thorough) {
		if least := c.loops.leastStep(v, step); least > 1 || least < -1 {
			step = least
		}
		c.ghostOf(v, step)
	}
}

// A tie says that a variable moves by a ratio whenever a clock moves by one.
type tie struct {
	v, clock linear.Var
	ratio    form
}

// maxClocks is how many of a loop's parameters are looked through for the counter that it tests.
const maxClocks = 32

// follow defines a variable that moves by the same amount in each iteration by the counter that its loop tests, and reports whether it has a definition.
func (c *counters) follow(v linear.Var) bool {
	l := c.loops.loopAt(c.Info(v).Join)
	if c.isDefined(v) || l.enter < 0 && l.back >= 0 || !c.marks.begin(v, ownTie) {
		return c.isDefined(v)
	}
	if l.back < 0 { // Each way to the join may have computed the same.
		_, remote := c.JoinSpan(l.join)
		return !remote && (c.Speaks(c.Argument(v, 0), l.join) && c.Define(v, c.Argument(v, 0), c.bitsOf(v)) || c.followTwin(v, l.join))
	}
	stride := c.loops.stride(v, l)
	if !stride.Valid() { // It may be what a loop inside has made of it, as in a loop of strips.
		if inner := c.loops.next(v, l); c.Kind(inner) == logic.Joined && c.Home(inner) > c.Home(v) {
			c.follow(inner)
		}
		return c.isDefined(v) || c.followTwin(v, l.join)
	}
	c.followStart(v, stride, l)
	for i := 0; i < min(c.problem.Parameters(l.join), maxClocks) && !c.isDefined(v) && !stride.IsZero(); i++ {
		counter := c.problem.Parameter(l.join, i).Word.Var()
		if counter == v || c.Kind(counter) != logic.Joined || c.isDefined(counter) {
			continue
		}
		step, constant := c.loops.stride(counter, l).Int64()
		if !constant || step == 0 || step != int64(int32(step)) || !c.loops.endsBy(counter, l) {
			continue
		}
		if ratio, rest := c.Split(stride, max(step, -step)); rest.IsZero() {
			c.tie(tie{v, counter, c.Scale(ratio, sideOf(step).sign())}, nil)
			continue
		}
		least := c.loops.leastStep(counter, step)
		ratio, rest := c.Split(stride, step/least)
		if !rest.IsZero() {
			least, ratio = step, stride
		}
		if ghost := c.ghostOf(counter, least); ghost != 0 {
			c.tie(tie{v, ghost, ratio}, nil)
		}
	}
	return c.isDefined(v)
}

// followStart ties a pointer to a counter from whose start its own was computed, as p = &a[i] is.
func (c *counters) followStart(v linear.Var, stride form, l loop) {
	start := c.flat(c.Argument(v, l.enter))
	if _, _, part := c.problem.Origin(v); part != check.Position || start.Len() == 0 || stride.Len() > 0 {
		return
	}
	for i := 0; i < min(c.problem.Parameters(l.join), maxClocks) && !c.isDefined(v); i++ {
		counter := c.problem.Parameter(l.join, i).Word.Var()
		if c.Kind(counter) != logic.Joined {
			continue
		}
		step, constant := c.loops.stride(counter, l).Int64()
		if ratio := stride.Constant().Low() / cmp.Or(step, 1); constant && step != 0 && ratio*step == stride.Constant().Low() &&
			c.Add(start, -ratio, c.flat(c.Argument(counter, l.enter))).Len() < start.Len() {
			c.tie(tie{v, counter, linear.Const(ratio)}, nil)
		}
	}
}

func (c *counters) isDefined(v linear.Var) bool {
	_, width := c.Bounds(v)
	return width != 0
}

// tie defines a variable by its clock, and likewise the pairs of parameters that flow into the two, as far as they keep in step.
func (c *counters) tie(t tie, busy []linear.Var) {
	if c.isDefined(t.v) || slices.Contains(busy, t.v) || len(busy) == maxCarriers {
		return
	}
	busy, l := append(busy, t.v), c.loops.loopAt(c.Info(t.v).Join)
	tieInput := func(i int) {
		u, clock := c.top(c.flat(c.Argument(t.v, i))), c.top(c.flat(c.Argument(t.clock, i)))
		if c.Kind(u) == logic.Joined && c.Kind(clock) == logic.Joined && c.Home(u) == c.Home(clock) && u != clock {
			c.tie(tie{u, clock, t.ratio}, busy)
		}
	}
	first := max(l.enter, 0)
	for i := range min(c.Inputs(l.join), maxCarriers) {
		if l.back < 0 || i != first {
			tieInput(i)
		}
	}
	count := c.Sub(c.Term(t.clock, 1), c.flat(c.Argument(t.clock, first)))
	if c.Define(t.v, c.Add(c.Argument(t.v, first), 1, c.Multiply(t.ratio, count)), c.bitsOf(t.v)) && l.back >= 0 {
		tieInput(first)
	}
}

// ghostOf returns a variable that counts the steps of a counter, or 0. That shows the counter's remainder where the step is no power of two.
func (c *counters) ghostOf(v linear.Var, step int64) linear.Var {
	web, start := c.loops.webOf(v, step)
	if c.ghosts == nil {
		c.ghosts = map[pace]linear.Var{}
	}
	fresh := slices.DeleteFunc(slices.Clone(web), func(u linear.Var) bool { return c.ghosts[pace{u, step}] != 0 })
	for _, u := range fresh {
		c.ghosts[pace{u, step}] = c.Ghost(c.Info(u).Join)
	}
	for _, u := range fresh {
		arguments := make([]form, c.Inputs(c.Info(u).Join))
		for i := range arguments {
			next := c.flat(c.Argument(u, i))
			if from := next.Variable().Var(); slices.Contains(web, from) {
				arguments[i] = c.Term(c.ghosts[pace{from, step}], 1).Plus(next.Constant().Low() / step)
			} else {
				arguments[i] = linear.Const(c.Sub(next, c.flat(start)).Constant().Low() / step)
			}
		}
		c.Pass(c.ghosts[pace{u, step}], arguments)
	}
	var claims []claimAt
	for _, u := range web {
		difference := c.Add(c.Sub(c.Term(u, 1), start), -step, c.Term(c.ghosts[pace{u, step}], 1))
		if j := c.Info(u).Join; !c.isKnownAt(j, difference) {
			claims = append(claims, claimAt{logic.Claim{Form: difference}, j}, claimAt{logic.Claim{Form: c.Scale(difference, -1)}, j})
		}
	}
	if len(web) == 0 || len(claims) > 0 && c.induct(false, claims...) == 0 {
		return 0
	}
	return c.ghosts[pace{v, step}]
}
