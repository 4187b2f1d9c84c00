package prover

// A path of the eliminator becomes a derivation from its end to its start. Its moves are added up, and the sum is rounded
// wherever the path has gained by that. Where a move took a reading for its definition, the gap between the two is left over.
// A gap is a multiple of 2^width, so it is at least zero if it is above -2^width, which is a much easier goal.
// Where that fails for one gap it may hold for the sum of several: u(p+j) - u(p) - j is small however often p wraps.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A lifter holds that scale*goal, less its parts and gaps, is at least spare. The goal is that of the node in hand.
type lifter struct {
	parts        []logic.Part
	gaps         []linear.Term
	scale, spare int64
}

// maxSpare is the most by which a goal is derived stronger than it was asked for. That serves the accesses beside its own.
const maxSpare = 1 << 20

func spareOf(x linear.Int) int64 {
	if x.AtMost(linear.Of(maxSpare)) {
		return x.Low()
	}
	return maxSpare
}

func (l *lifter) addGap(v linear.Var, coef int64) {
	if i := slices.IndexFunc(l.gaps, func(t linear.Term) bool { return t.Var == v }); i >= 0 {
		l.gaps[i].Coef += coef
	} else {
		l.gaps = append(l.gaps, linear.Term{Var: v, Coef: coef})
	}
}

// lift derives the first goal from that of a node, which a fact shows or else the ranges of its variables. It returns 0 if a condition fails.
func (e *eliminator) lift(n int32, end fact) fact {
	if end != 0 && (n == 0 || e.isAbsurd(end) || e.nodes[n].goal.Equal(e.nodes[0].goal)) {
		return end
	}
	l := &e.lifter
	*l = lifter{parts: l.parts[:0], gaps: l.gaps[:0], scale: 1, spare: spareOf(e.Least(e.nodes[n].goal))}
	if end != 0 {
		l.parts, l.spare = append(l.parts, logic.Part{Fact: end, Weight: 1}), spareOf(e.nodes[n].goal.Constant().Sub(e.Claim(end).Form.Constant()))
	}
	for ; ; n = e.nodes[n].parent {
		x := &e.nodes[n]
		if n == hopeful {
			e.unwrap(e.nodes[0].goal, func(t linear.Term) { l.addGap(t.Var, l.scale*t.Coef) })
			return e.round(e.nodes[0].goal)
		}
		f, ok := e.justify(x.move.source)
		switch {
		case !ok:
			e.failed = append(e.failed, x.move.source)
			return 0
		case x.scale > maxWeight/l.scale:
			return 0
		}
		e.addMove(&x.move, f, l.scale*x.weight)
		l.spare -= l.scale * (x.scale*x.gain + x.scale - 1)
		l.scale *= x.scale
		if l.spare >= 0 && x.parent > 0 || x.parent == hopeful && gcd(e.nodes[hopeful].goal) == 1 {
			continue
		}
		f = e.round(e.nodes[x.parent].goal)
		if f == 0 || x.parent == 0 || e.isAbsurd(f) {
			return f
		}
	}
}

// addMove adds a move that has been justified, by a fact if it takes one.
func (e *eliminator) addMove(m *move, f fact, weight int64) {
	l := &e.lifter
	if f != 0 {
		l.parts = append(l.parts, logic.Part{Fact: f, Weight: weight})
	}
	if m.kind == byDefinition {
		l.addGap(m.v, weight*m.side.sign())
	}
	e.eachGap(m, func(t linear.Term) { l.addGap(t.Var, -weight*t.Coef) })
}

// round derives a goal from the sum so far, and starts a new sum with it.
func (e *eliminator) round(goal form) fact {
	l := &e.lifter
	if !e.closeGaps() {
		return 0
	}
	if i := slices.IndexFunc(l.parts, func(p logic.Part) bool { return e.isAbsurd(p.Fact) }); i >= 0 {
		return l.parts[i].Fact
	}
	for i := 0; i < len(l.parts) && e.explains && e.nesting == 1; i++ {
		e.reasons = append(e.reasons, l.parts[i].Fact)
	}
	lowest, d := e.lowestTerms(goal)
	rest, scale := e.Add(goal, -d, lowest).Constant().Low(), l.scale*d
	spare := max(l.spare-l.scale*rest+scale-1, 0) / scale
	f := e.Sum(lowest.Plus(-spare), scale, l.parts...)
	if d > 1 {
		f = e.restate(goal.Plus(-d*spare-rest), f, d)
	}
	*l = lifter{parts: append(l.parts[:0], logic.Part{Fact: f, Weight: 1}), gaps: l.gaps[:0], scale: 1, spare: d*spare + rest}
	return f
}

// closeGaps adds the facts that show the sum of the gaps to be at least zero, and reports whether it has.
// It takes apart those that have no variable in common.
func (e *eliminator) closeGaps() bool {
	l := &e.lifter
	l.gaps = slices.DeleteFunc(l.gaps, func(t linear.Term) bool { return t.Coef == 0 })
	rest, wild := l.gaps, 0
	for i, t := range rest {
		if len(rest) > 1 && e.mayWrapOften(t.Var) {
			rest[wild], rest[i] = t, rest[wild]
			wild++
		}
	}
	if wild > 1 && e.closes(rest[:wild]...) {
		rest = rest[wild:]
	}
	var buffer [8]linear.Term
	open, groups := buffer[:0], 0
	for len(rest) > 0 {
		n := 1
		for i := 0; i < n; i++ {
			for k := n; k < len(rest); k++ {
				if e.areKin(rest[i].Var, rest[k].Var) {
					rest[n], rest[k] = rest[k], rest[n]
					n++
				}
			}
		}
		if !e.closeKin(rest[:n]) {
			open, groups = append(open, rest[:n]...), groups+1
		}
		rest = rest[n:]
	}
	return groups == 0 || groups > 1 && e.closes(open...) // The variables of two groups may be close to each other.
}

// closes adds a fact that shows the sum of some gaps to be at least zero, and reports whether it has.
func (e *eliminator) closes(gaps ...linear.Term) bool {
	f, weight := e.unwrapped(gaps)
	if f != 0 {
		e.lifter.parts = append(e.lifter.parts, logic.Part{Fact: f, Weight: weight})
	}
	return f != 0
}

// areKin reports whether the gaps of two variables have a variable in common.
func (a *algebra) areKin(u, v linear.Var) bool {
	x, y := a.Definition(u), a.Definition(v)
	for i := range x.Len() {
		if y.Coef(x.At(i).Var) != 0 {
			return true
		}
	}
	return x.Coef(v) != 0 || y.Coef(u) != 0
}

// closeKin is closeGaps for some that have. One gap alone is the easiest to show and serves later goals, but one that wraps often seldom holds alone.
func (e *eliminator) closeKin(gaps []linear.Term) bool {
	l := &e.lifter
	known := len(l.parts)
	wild := len(gaps) > 1 && slices.ContainsFunc(gaps, func(t linear.Term) bool { return e.mayWrapOften(t.Var) })
	if wild && e.closes(gaps...) {
		return true
	}
	var buffer [8]linear.Term
	open := buffer[:0]
	for _, t := range gaps {
		if !e.closes(t) {
			open = append(open, t)
		}
	}
	if len(open) == 0 || len(open) > 1 && len(open) < len(gaps) && e.closes(open...) {
		return true
	}
	l.parts = l.parts[:known]
	return !wild && len(gaps) > 1 && e.closes(gaps...)
}

// mayWrapOften reports whether the ranges allow the definition of a variable to lie more than one wrap from it.
func (a *algebra) mayWrapOften(v linear.Var) bool {
	_, width := a.Bounds(v)
	most := linear.Power(width).Times(3).Shift(1)
	return !a.Range(a.gap(v)).Within(linear.Range{Low: most.Neg(), High: most})
}
