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
	if end != 0 && (n == 0 || e.isAbsurd(end)) {
		return end
	}
	l := &e.lifter
	*l = lifter{parts: l.parts[:0], gaps: l.gaps[:0], scale: 1, spare: spareOf(e.Least(e.nodes[n].goal))}
	if end != 0 {
		l.parts, l.spare = append(l.parts, logic.Part{Fact: end, Weight: 1}), spareOf(e.nodes[n].goal.Constant().Sub(e.Claim(end).Form.Constant()))
	}
	for ; ; n = e.nodes[n].parent {
		x := &e.nodes[n]
		f, ok := e.justify(x.move.source)
		switch {
		case !ok:
			e.failed = append(e.failed, x.move.source)
			return 0
		case f != 0 && e.isAbsurd(f):
			return f
		case x.scale > maxWeight/l.scale:
			return 0
		}
		e.addMove(&x.move, f, l.scale*x.weight)
		l.spare -= l.scale * (x.scale*x.gain + x.scale - 1)
		l.scale *= x.scale
		if l.spare >= 0 && x.parent > 0 {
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
	if m.opened.v != 0 {
		e.open(e.inequality(m.source), m.opened, func(t linear.Term) { l.addGap(t.Var, -weight*t.Coef) })
	}
}

// round derives a goal from the sum so far, and starts a new sum with it.
func (e *eliminator) round(goal form) fact {
	l := &e.lifter
	if absurd, ok := e.closeGaps(); !ok || absurd != 0 {
		return absurd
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

// closeGaps adds the facts that show the sum of the gaps to be at least zero, and reports whether it has. It may find a contradiction instead.
func (e *eliminator) closeGaps() (absurd fact, ok bool) {
	l := &e.lifter
	l.gaps = slices.DeleteFunc(l.gaps, func(t linear.Term) bool { return t.Coef == 0 })
	known := len(l.parts)
	closes := func(gaps ...linear.Term) bool {
		f, weight := e.unwrapped(gaps)
		if f != 0 {
			l.parts = append(l.parts, logic.Part{Fact: f, Weight: weight})
		}
		if e.isAbsurd(f) {
			absurd = f
		}
		return f != 0
	}
	var buffers [2][8]linear.Term
	open, wild := buffers[0][:0], buffers[1][:0]
	for _, t := range l.gaps {
		if len(l.gaps) > 1 && e.mayWrapOften(t.Var) {
			wild = append(wild, t)
		} else if !closes(t) {
			open = append(open, t)
		}
	}
	if len(open)+len(wild) == 0 || closes(append(wild, open...)...) {
		return absurd, true
	}
	if len(wild) > 0 {
		n := len(open) + len(wild)
		for _, t := range wild {
			if !closes(t) {
				open = append(open, t)
			}
		}
		if len(open) == 0 || len(open) < n && closes(open...) {
			return absurd, true
		}
	}
	l.parts = l.parts[:known]
	ok = len(open) < len(l.gaps) && closes(l.gaps...)
	return absurd, ok
}

// mayWrapOften reports whether the ranges allow the definition of a variable to lie more than one wrap from it.
func (a *algebra) mayWrapOften(v linear.Var) bool {
	_, width := a.Bounds(v)
	most := linear.Power(width).Times(3).Shift(1)
	return !a.Range(a.gap(v)).Within(linear.Range{Low: most.Neg(), High: most})
}
