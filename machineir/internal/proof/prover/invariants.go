package prover

import (
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// invariants seeks the usual invariants of a parameter, when the solver first needs it: that a counter stays between
// its start and its limit, that a pointer moves with a counter, and that a merged pointer reaches as far as its length says.
type invariants struct {
	*search
	loops loops
	types *typer
	marks [][2 * stages]fact // of each variable: not 0 once a stage has begun, and then any hypothesis that it rests on
	ties  map[linear.Var]tie
}

// A stage is a part of the search for a variable's invariants. The first two are its sides.
type stage uint8

const (
	outerLoops stage = 2 + iota
	ownLimits
	wholeView
	stages
)

// settled marks a stage that rests on no hypothesis.
const settled fact = -1

func (n *invariants) reset(s *search, types *typer) {
	clear(n.ties)
	n.search, n.loops, n.types, n.marks = s, loops{s.index}, types, n.marks[:0]
}

// withEffort returns where a stage has its mark. A thorough search does each stage again.
func (n *invariants) withEffort(s stage) stage {
	if n.thorough {
		return s + stages
	}
	return s
}

func (n *invariants) isDone(v linear.Var, s stage) bool {
	s = n.withEffort(s)
	return int(v) < len(n.marks) && (n.marks[v][s] == settled || n.Alive(n.marks[v][s]))
}

// begins reports whether a stage is still to be done, and notes that it no longer is.
func (n *invariants) begins(v linear.Var, s stage) bool {
	if n.isDone(v, s) {
		return false
	}
	s, n.marks = n.withEffort(s), covering(n.marks, int(v), n.Vars())
	n.marks[v][s] = settled
	if len(n.open) > 0 {
		n.marks[v][s] = n.open[len(n.open)-1].fact
	}
	return true
}

func (n *invariants) isOpen(x need) bool { return !n.isDone(x.v, stage(x.side)) }

// holds derives that some forms are at least zero at a join, each with the help of all.
func (n *invariants) holds(j logic.JoinID, forms ...form) bool {
	var buffer [8]logic.Claim
	claims := buffer[:0]
	for _, f := range forms {
		if !f.Valid() {
			return false
		}
		if span, _ := n.JoinSpan(j); !n.Least(f).NonNegative() && !n.Shows(n.proved[f.Hash()], logic.Claim{Form: f}, span.From, logic.Given{}) {
			claims = append(claims, logic.Claim{Form: f})
		} else if f.Len() > 1 && n.Least(f).NonNegative() { // It still leads the solver from one variable to the other.
			n.derive(n.Sum(f, 1))
		}
	}
	return len(claims) == 0 || n.induct(j, false, claims...) != 0
}

// withDefinitions replaces each pointer's position that a counter determines.
func (n *invariants) withDefinitions(position form) form {
	for i := position.Len() - 1; i >= 0; i-- {
		t := position.At(i)
		if _, _, part := n.problem.Origin(t.Var); part != check.Position || n.Kind(t.Var) != logic.Joined {
			continue
		}
		n.explore(need{t.Var, sideOf(t.Coef)})
		if _, width := n.Bounds(t.Var); width != 0 {
			return n.withDefinitions(n.Replace(position, t, n.Definition(t.Var)))
		}
	}
	return position
}

// explore seeks the invariants that bound a parameter on one side.
func (n *invariants) explore(x need) {
	if !n.isOpen(x) {
		return
	}
	v := x.v
	l := n.loops.loopAt(n.Info(v).Join)
	_, _, part := n.problem.Origin(v)
	if l.back >= 0 && l.enter >= 0 && part == check.Itself && n.begins(v, outerLoops) { // Ours start from theirs.
		for start, i := n.flat(n.Argument(v, l.enter)), 0; i < start.Len(); i++ {
			if u := start.At(i).Var; n.Kind(u) == logic.Joined && n.loops.loopAt(n.Info(u).Join).back >= 0 {
				n.explore(need{u, below})
			}
		}
	}
	if !n.begins(v, stage(x.side)) || n.program.AsLowered && n.exploreView(v, l) {
		return
	}
	self := n.Term(v, 1)
	switch {
	case l.back < 0:
	case part == check.Itself:
		n.exploreCounter(x, l)
	case part == check.Position && n.follow(v, l):
	case l.enter >= 0 && x.side == below && part != check.Position && n.loops.staysPut(v, l):
		n.holds(l.join, n.Sub(self, n.Argument(v, l.enter)))
	}
	switch {
	case x.side == above || n.Info(v).Width != 0:
	case part == check.Size:
		n.exploreSize(v, l)
	case part == check.Position, part == check.Itself && l.back < 0 && n.thorough:
		n.holds(l.join, self)
	case part == check.Extent:
		p := n.problem.Parameter(l.join, n.problem.ParameterOf(v))
		n.holds(l.join, n.Add(self, -p.Type.Layout.Size, p.Position).Plus(-1), n.Add(self, -p.Type.Layout.Size, p.Size))
	}
}

func (n *invariants) exploreCounter(x need, l loop) {
	self := n.Term(x.v, 1)
	if n.begins(x.v, ownLimits) {
		tested := false
		for _, limit := range n.loops.limits(x.v, l) {
			if !tested || n.thorough {
				tested = n.holds(l.join, limit) || tested
			}
		}
		if !tested && n.Inputs(l.join) == 2 {
			n.follow(x.v, l)
		}
	}
	if drift := n.loops.drift(x.v); drift != 0 && sideOf(drift) != x.side || drift == 0 && !n.thorough {
		return
	}
	if l.enter >= 0 && n.holds(l.join, n.Scale(n.Sub(self, n.Argument(x.v, l.enter)), x.side.sign())) {
		return
	}
	if x.side == below {
		n.holds(l.join, self)
	}
}

// A tie says that a variable moves by stride whenever a counter moves by step.
type tie struct {
	counter linear.Var
	stride  form
	step    int64
}

// follow ties a variable that moves by the same amount in each iteration to the counter that the loop tests.
func (n *invariants) follow(v linear.Var, l loop) bool {
	stride := n.loops.stride(v, l)
	if l.enter < 0 || stride.IsZero() {
		return false
	}
	if !stride.Valid() { // It may be what a loop inside has made of it, as in a loop of strips.
		next := n.flat(n.Argument(v, l.back))
		for i := range next.Len() {
			inner := next.At(i).Var
			if n.Kind(inner) != logic.Joined || n.Home(inner) <= n.Home(v) {
				continue
			}
			n.explore(need{inner, below})
			if t, tied := n.ties[inner]; tied {
				start := n.Argument(t.counter, n.loops.loopAt(n.Info(inner).Join).enter)
				t.counter = start.Var()
				return t.counter != 0 && n.Home(t.counter) == n.Home(v) && n.tie(v, t, l)
			}
		}
		return false
	}
	for i := range min(n.problem.Parameters(l.join), 32) {
		counter := n.problem.Parameter(l.join, i).Word.Var()
		if counter == 0 || counter == v || n.Kind(counter) != logic.Joined || n.Info(counter).Width != 0 {
			continue
		}
		step, constant := n.loops.stride(counter, l).Int64()
		if constant && step != 0 && -1<<31 < step && step < 1<<31 && len(n.loops.limits(counter, l)) > 0 && n.tie(v, tie{counter, stride, step}, l) {
			return true
		}
	}
	return false
}

func (n *invariants) tie(v linear.Var, t tie, l loop) bool {
	if n.ties == nil {
		n.ties = map[linear.Var]tie{}
	}
	n.ties[v] = t
	moved, count := n.Sub(n.Term(v, 1), n.Argument(v, l.enter)), n.Sub(n.Term(t.counter, 1), n.Argument(t.counter, l.enter))
	if t.step < 0 {
		t.step, count = -t.step, n.Scale(count, -1)
	}
	if ratio, rest := n.Split(t.stride, t.step); rest.IsZero() && n.Define(v, n.Add(n.Argument(v, l.enter), 1, n.Multiply(ratio, n.flat(count)))) {
		return true
	}
	difference := n.Sub(n.Scale(moved, t.step), n.Multiply(t.stride, count))
	return n.holds(l.join, difference, n.Scale(difference, -1))
}

// exploreView shows that a view whose words are parameters side by side is valid, as a hint says. It reports whether v is one of those.
func (n *invariants) exploreView(v linear.Var, l loop) bool {
	at := n.problem.ParameterOf(v)
	for i := max(at-2, 0); i <= at+1 && i < n.problem.Parameters(l.join) && at >= 0; i++ {
		if !n.problem.IsPointer(l.join, i) {
			continue
		}
		x := n.problem.Parameter(l.join, i)
		cell := n.types.hint(x.Func, x.Value)
		if cell == nil {
			continue
		}
		first, words := i, int(cell.Size()/8)
		if cell.Kind() == op.Interface {
			first--
		}
		if first < 0 || at < first || at >= first+words || first+words > n.problem.Parameters(l.join) {
			continue
		}
		if !n.begins(x.Size.Var(), wholeView) {
			return true
		}
		word := func(k int) form { return n.problem.Parameter(l.join, first+k).Word }
		room, unit := n.Sub(x.Size, x.Position), n.problem.Layouts().Target(cell).Count
		var claims []form
		switch cell.Kind() {
		case op.Interface:
			claims = []form{n.Sub(x.Size, word(0)), n.Sub(word(0), x.Size)}
		case op.Ref, op.Opaque:
			claims = []form{x.Position, n.Add(room, -unit, x.NonNil)}
		default:
			claims = []form{x.Position, word(1), n.Sub(word(words-1), word(1)), n.Add(room, -unit, word(words-1))}
		}
		if n.problem.Program().Managed {
			claims = append(claims, n.Add(n.problem.ExtentOf(l.join, i), -x.Type.Layout.Size, x.Position).Plus(-1))
			claims = append(claims, n.Add(n.problem.ExtentOf(l.join, i), -x.Type.Layout.Size, x.Size))
		}
		return n.holds(l.join, claims...)
	}
	return false
}

// maxCompanions is how many of a join's integers are tried as the length of one of its pointers.
const maxCompanions = 6

// exploreSize seeks the number that tells how far a merged pointer reaches, or which type it has.
func (n *invariants) exploreSize(v linear.Var, l loop) {
	at := n.problem.ParameterOf(v)
	if at < 0 || l.back >= 0 && n.Info(n.top(n.problem.Parameter(l.join, at).Position)).Width != 0 {
		return
	}
	x := n.problem.Parameter(l.join, at)
	room, unit := n.Sub(x.Size, x.Position), n.types.units[place{x.Func, x.Value}]
	tried := 0
	for d := 1; d <= 64 && tried < maxCompanions; d++ {
		i := at + (d+1)/2*(d%2*2-1)
		if i < 0 || i >= n.problem.Parameters(l.join) || n.problem.IsPointer(l.join, i) {
			continue
		}
		word := n.problem.Parameter(l.join, i).Word
		tried++
		if x.Type.Layout.IsInterface() {
			if n.holds(l.join, n.Sub(x.Size, word), n.Sub(word, x.Size)) {
				return
			}
		} else if unit > 0 && n.isBounded(word.Var()) {
			if n.holds(l.join, n.Add(room, -unit, word)) {
				n.holds(l.join, word)
				return
			}
		}
	}
	if unit > 0 && n.isBounded(x.NonNil.Var()) {
		n.holds(l.join, n.Add(room, -unit, x.NonNil))
	}
}

// isBounded reports whether a test anywhere has bounded a variable from below, as a bounds check does a length.
func (n *invariants) isBounded(v linear.Var) bool {
	has := func(r role) bool {
		first, end := n.axiomsOf(v, r)
		return first < end
	}
	return v != 0 && (has(floor) || has(lower) || has(unequal))
}
