package prover

import (
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// invariants seeks the usual invariants of a parameter, when the solver first needs it.
type invariants struct {
	*search
	marks    marks
	counters counters
	views    views
}

func (n *invariants) reset(s *search, types *typer) {
	n.search, n.marks = s, marks{s, n.marks.all[:0]}
	n.counters, n.views = counters{s, &n.marks, loops{s.index}, nil}, views{s, &n.marks, types}
}

func (n *invariants) isOpen(x need) bool { return !n.marks.isDone(x.v, stage(x.side)) && n.mayInduct() }

// withDefinitions replaces each pointer's position that a counter determines. After the first effort it does so for offsets in bytes too.
func (n *invariants) withDefinitions(position form) form {
	for i := position.Len() - 1; i >= 0; i-- {
		t := position.At(i)
		_, _, part := n.problem.Origin(t.Var)
		isOffset := n.level > 0 && part == check.Itself && (t.Coef == 1 || t.Coef == -1)
		if n.Kind(t.Var) != logic.Joined || part != check.Position && !isOffset {
			continue
		}
		if (n.level > 0 || !n.views.hasLength(t.Var)) && n.counters.follow(t.Var) && n.bitsOf(t.Var) == 64 {
			return n.withDefinitions(n.Replace(position, t, n.Definition(t.Var)))
		}
	}
	return position
}

// followTwins defines the other parameters of a position's loop that are multiples of one, as a check may be of those.
func (n *invariants) followTwins(position form) {
	v := n.top(n.flat(position))
	if n.level == 0 || n.Kind(v) != logic.Joined {
		return
	}
	l := n.counters.loops.loopAt(n.Info(v).Join)
	for i := 0; i < min(n.problem.Parameters(l.join), maxClocks) && l.back >= 0; i++ {
		if u := n.problem.Parameter(l.join, i).Word.Var(); u != v && n.Kind(u) == logic.Joined && !n.counters.loops.stride(u, l).Valid() {
			n.counters.follow(u)
		}
	}
}

// followLanes defines by its loop's counter each lane of a vector that goes round, and that some facts are about.
func (n *invariants) followLanes(facts []fact) {
	for _, f := range facts {
		for claim, i := n.flat(n.Claim(f).Form), 0; i < claim.Len(); i++ {
			if v := claim.At(i).Var; n.Kind(v) == logic.Joined && n.problem.ParameterOf(v) < 0 {
				n.counters.follow(v)
			}
		}
	}
}

// explore seeks the invariants that bound a parameter on one side.
func (n *invariants) explore(x need) {
	switch fn, _, part := n.problem.Origin(x.v); {
	case !n.isOpen(x):
		return
	case fn < 0: // It is a ghost.
	case part != check.Itself:
		n.views.explore(x, part)
	case n.views.exploreHinted(x.v):
	default:
		if n.counters.explore(x) {
			return
		}
		n.views.exploreLength(x)
	}
	n.marks.begin(x.v, stage(x.side))
}

// marks notes which stages of the search for each variable's invariants have begun.
type marks struct {
	search *search
	all    [][len(efforts) * int(stages)]fact // not 0 once a stage has begun, and then any hypothesis that it rests on
}

// A stage is a part of that search. The first two are all of it, for each side.
type stage uint8

const (
	upstream stage = 2 + iota // the parameters that flow into it
	outerLimits
	ownLimits
	ownTie
	ownBelow
	ownAbove
	wholeView
	surveyed
	stages
)

// settled marks a stage that rests on no hypothesis.
const settled fact = -1

// withEffort returns where a stage has its mark. A greater effort does each stage again.
func (m *marks) withEffort(s stage) stage {
	return s + stages*stage(m.search.level)
}

func (m *marks) isDone(v linear.Var, s stage) bool {
	s = m.withEffort(s)
	return int(v) < len(m.all) && (m.all[v][s] == settled || m.search.Alive(m.all[v][s]))
}

// begin reports whether a stage is still to be done, and notes that it no longer is.
func (m *marks) begin(v linear.Var, s stage) bool {
	if m.isDone(v, s) {
		return false
	}
	s, m.all = m.withEffort(s), covering(m.all, int(v), m.search.Vars())
	m.all[v][s] = settled
	if open := m.search.pending; len(open) > 0 {
		m.all[v][s] = open[len(open)-1].fact
	}
	return true
}
