package prover

// Whether a sum wraps is mostly a matter of constant bounds. They are found apart from the search, on the
// variables as they really are, and each once for a point.

import (
	"math/bits"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

const (
	// A bound is tight if it leaves so many bits of a word spare. Any count of elements does.
	spareBits     = 6
	maxBoundDepth = 24
)

// A bound is the best fact of the form sign*v + k >= 0 that has been found for a point.
type bound struct {
	fact  fact
	at    logic.Point
	given logic.Given
	stamp int // how many facts had been derived by then
	busy  bool
}

// least returns the least value of a form, with its variables at their bounds, and appends the facts that state those.
func (p *Prover) least(f form, parts []logic.Part) (linear.Int, []logic.Part) {
	least := f.Constant()
	for i := f.Len() - 1; i >= 0 && least.Valid(); i-- {
		t := f.At(i)
		weight := max(t.Coef, -t.Coef)
		if b := p.boundOf(t.Var, t.Coef/weight); b != 0 {
			least, parts = least.Sub(p.Claim(b).Form.Constant().Times(weight)), append(parts, logic.Part{Fact: b, Weight: weight})
		} else {
			least = least.Add(p.Least(p.Term(t.Var, t.Coef)))
		}
	}
	return least, parts
}

// bounded derives gap >= 0, for a multiple of 2^width, from the bounds of its variables.
func (p *Prover) bounded(gap form, width uint) fact {
	var buffer [6]logic.Part
	_, parts := p.least(gap, buffer[:0])
	return p.cut(gap, width, parts...)
}

// boundOf returns a fact that bounds sign*v from below better than its range does, or 0.
func (p *Prover) boundOf(v linear.Var, sign int64) fact {
	self, side := p.Term(v, sign), (1-sign)/2
	floor := p.Least(self)
	if floor.NonNegative() || sign < 0 && linear.Of(-1<<28).AtMost(floor) || sign < 0 && linear.Of(-1<<50).AtMost(floor) && linear.Of(1<<32).AtMost(floor.Neg()) {
		return 0
	}
	b := &p.variable(v).bounds[side]
	if !p.Holds(b.fact, p.at, p.given) {
		b.fact = 0
	} else {
		floor = p.Claim(b.fact).Form.Constant().Neg()
	}
	tight := func() bool {
		return floor.NonNegative() || sign < 0 && linear.Of(-1<<(p.widthOf(p.Term(v, 1))-spareBits)).AtMost(floor)
	}
	if b.busy || tight() || b.at == p.at && b.given == p.given && b.stamp == len(p.derived) || p.boundDepth > maxBoundDepth || p.spent() {
		return b.fact
	}
	b.busy = true
	p.boundDepth++
	p.fuel--
	// improve takes the fact that scale*self is at least what is left of a form.
	improve := func(f fact, scale int64) {
		if f == 0 || tight() {
			return
		}
		var buffer [6]logic.Part
		least, parts := p.least(p.Sub(p.Scale(self, scale), p.Claim(f).Form), buffer[:0])
		if k, fits := least.Int64(); fits && scale > 1 {
			least = linear.Of(k / scale)
		} else if scale > 1 {
			least = least.Shift(uint(bits.Len64(uint64(scale)) - 1))
		}
		if least.Valid() && !least.AtMost(floor) {
			if g := p.Sum(self.Shifted(least.Neg()), scale, append(parts, logic.Part{Fact: f, Weight: 1})...); g != 0 {
				floor, p.vars[v].bounds[side].fact = least, g
			}
		}
	}
	p.boundByFacts(v, sign, false, improve)
	info := p.Info(v)
	if info.Kind == logic.Reading && !tight() {
		improve(p.bounded(p.Scale(p.Sub(p.Term(v, 1), info.Def), sign), uint(info.Width)), 1)
	}
	if !tight() {
		p.boundByFacts(v, sign, true, improve)
	}
	if info.Kind == logic.Choice && !tight() {
		improve(p.boundByArms(v, sign, info.Test), 1)
	}
	if info.Kind == logic.Joined && !tight() {
		p.vars[v].bounds[side].busy = false
		before := len(p.derived)
		p.explore(v, sign)
		p.vars[v].bounds[side].busy = true
		if len(p.derived) > before {
			p.boundByFacts(v, sign, false, improve)
			p.boundByFacts(v, sign, true, improve)
		}
	}
	p.boundDepth--
	b = &p.vars[v].bounds[side]
	b.at, b.given, b.stamp, b.busy = p.at, p.given, len(p.derived), false
	return b.fact
}

// boundByFacts offers the facts that have sign*v in them or, with congruent, that have a variable which differs from v only by wrapping.
func (p *Prover) boundByFacts(v linear.Var, sign int64, congruent bool, improve func(f fact, scale int64)) {
	self := p.Term(v, sign)
	flat := p.flat(self)
	x := p.top(flat, 0)
	if x == 0 {
		return
	}
	p.addLemmas(x)
	visit := func(e *entry) bool {
		claim := p.Claim(e.fact).Form
		if c := claim.Coef(v) * sign; !congruent && c > 0 {
			improve(e.fact, c)
		}
		for i := 0; congruent && claim.Coef(v) == 0 && i < claim.Len(); i++ {
			t := claim.At(i)
			other := p.Term(t.Var, t.Coef)
			if t.Coef != 1 && t.Coef != -1 || p.flat(other).Coef(x) != flat.Coef(x) {
				continue
			}
			gap := p.Sub(p.Sub(self, flat), p.Sub(other, p.flat(other)))
			width := uint(64)
			for _, piece := range p.pieces(gap, nil) {
				width = min(width, piece.width)
			}
			improve(p.sum(e.fact, p.bounded(gap, width)), 1)
		}
		return true
	}
	direction := role(0)
	if flat.Coef(x) < 0 {
		direction = 1
	}
	p.each(x, floor+direction, visit)
	p.each(x, lower+direction, visit)
	if x != v && !congruent {
		p.each(v, lower+role((1-sign)/2), visit)
	}
}

// boundByArms bounds a Choice by the worse of the bounds of its arms.
func (p *Prover) boundByArms(v linear.Var, sign int64, test logic.Literal) fact {
	var facts [2]fact
	self, given := p.Term(v, sign), p.given
	worst := linear.Power(64)
	for i, l := range [2]logic.Literal{test, -test} {
		arm := p.Arm(v, l)[(1-sign)/2]
		if arm == 0 || p.given[1] == 0 && !p.assume(l) {
			p.given = given
			return 0
		}
		least, parts := p.least(p.Sub(self, p.Claim(arm).Form), nil)
		p.given = given
		facts[i] = p.Sum(self.Shifted(least.Neg()), 1, append(parts, logic.Part{Fact: arm, Weight: 1})...)
		if facts[i] == 0 {
			return 0
		}
		if least.AtMost(worst) {
			worst = least
		}
	}
	return p.Cases(logic.Claim{Form: self.Shifted(worst.Neg())}, test, facts[0], facts[1])
}
