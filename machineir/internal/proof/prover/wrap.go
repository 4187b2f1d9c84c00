package prover

// A sum that works out flat leaves a gap: a multiple of reading - definition for each reading that did not cancel.
// Each is a multiple of 2^width, so it is at least zero if it is above -2^width.

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A piece is weight times the difference between a variable and its definition, in one direction.
type piece struct {
	v      linear.Var
	sign   int64
	weight int64
	form   form
	width  uint
}

// pieces takes a gap apart.
func (p *Prover) pieces(gap form, all []piece) []piece {
	for range 32 {
		var t linear.Term
		for i := range gap.Len() {
			if u := gap.At(i); p.Kind(u.Var) == logic.Reading {
				t = u
			} else if p.Kind(u.Var) == logic.Joined && (t.Var == 0 || p.Kind(t.Var) == logic.Joined) && p.Info(u.Var).Width != 0 {
				t = u
			}
		}
		if t.Var == 0 {
			break
		}
		info, weight := p.Info(t.Var), max(t.Coef, -t.Coef)
		x := piece{t.Var, t.Coef / weight, weight, p.Scale(p.Sub(p.Term(t.Var, 1), info.Def), t.Coef/weight), uint(info.Width)}
		all, gap = append(all, x), p.Add(gap, -weight, x.form)
	}
	return all
}

// separate splits a gap into what is a multiple of 2^64, and the rest.
func (p *Prover) separate(gap form) (wide, narrow form) {
	for _, x := range p.pieces(gap, nil) {
		if x.width == 64 {
			wide = p.Add(wide, x.weight, x.form)
		}
	}
	return wide, p.Sub(gap, wide)
}

// exact appends facts whose sum is a gap. It tries ever dearer means, on each piece alone and on all that are left together.
// In a sum of pieces, variables that may be anything often cancel.
func (p *Prover) exact(gap form, parts []logic.Part) ([]logic.Part, bool) {
	var buffer, copied [6]piece
	left := p.pieces(gap, buffer[:0])
	all, first := append(copied[:0], left...), len(parts)
	for means := range 3 {
		if means == 2 {
			if part := p.together(left, means); part.Fact != 0 {
				return append(parts, part), true
			}
		}
		pieces := left
		left = left[:0]
		for _, x := range pieces {
			if f := p.unwrapped(x.form, x.width, means); f != 0 {
				parts = append(parts, logic.Part{Fact: f, Weight: x.weight})
			} else {
				left = append(left, x)
			}
		}
		if len(left) == 0 {
			return parts, true
		}
		if part := p.together(left, means); part.Fact != 0 {
			return append(parts, part), true
		}
		if len(left) < len(all) && means > 0 {
			if part := p.together(all, means); part.Fact != 0 {
				return append(parts[:first], part), true
			}
		}
	}
	return parts, false
}

// evident derives gap >= 0 if the ranges show it, or it has been derived before.
func (p *Prover) evident(gap form, width uint) fact {
	if f := p.memo[gap.Hash()]; f != 0 && p.Shows(f, logic.Claim{Form: gap}, p.at, p.given) && p.Claim(f).Form.Len() > 0 {
		return f
	}
	return p.cut(gap, width)
}

// cut derives gap >= 0 if some facts and the ranges show that it is above -2^width.
func (p *Prover) cut(gap form, width uint, parts ...logic.Part) fact {
	f := p.Round(p.Sum(gap.Shifted(linear.Power(width)).Plus(-1), 1, parts...), width)
	if f != 0 {
		p.memo[gap.Hash()] = f
	}
	return f
}

// maxWrapDepth is how many searches for the absence of wrapping may be under way at once.
const maxWrapDepth = 2

// unwrapped derives gap >= 0 for a multiple of 2^width: from ranges, from bounds, or by a search about all but one variable.
func (p *Prover) unwrapped(gap form, width uint, means int) fact {
	switch {
	case !gap.Valid():
		return 0
	case means == 0:
		return p.evident(gap, width)
	case means == 1:
		return p.bounded(gap, width)
	}
	key := p.attempting(gap, 4)
	if p.failed[key] == p.goal || p.wrapDepth == maxWrapDepth {
		return 0
	}
	p.failed[key] = p.goal
	p.wrapDepth++
	defer func() { p.wrapDepth-- }()
	for i := gap.Len() - 1; i >= 0; i-- {
		t := gap.At(i)
		if p.Kind(t.Var) != logic.Reading || t.Coef != 1 && t.Coef != -1 {
			continue
		}
		loose := p.Term(t.Var, t.Coef)
		least, parts := p.least(loose, nil)
		side := p.Sub(gap, loose).Shifted(least.Add(linear.Power(width)).Plus(-1))
		if p.isHopeless(side, 1) {
			continue
		}
		if f := p.cut(gap, width, append(parts, logic.Part{Fact: p.prove(side), Weight: 1})...); f != 0 {
			delete(p.failed, key)
			return f
		}
	}
	return 0
}

// together is unwrapped for the sum of several pieces.
func (p *Prover) together(pieces []piece, means int) logic.Part {
	if len(pieces) < 2 {
		return logic.Part{}
	}
	var gap form
	width, divisor := uint(64), int64(0)
	for _, x := range pieces {
		width, divisor = min(width, x.width), gcd2(divisor, x.weight)
	}
	for _, x := range pieces {
		gap = p.Add(gap, x.weight/divisor, x.form)
	}
	return logic.Part{Fact: p.unwrapped(gap, width, means), Weight: divisor}
}

// alignment returns n such that the terms of a flat form are multiples of 2^n, after looking at where its variables come from.
func (p *Prover) alignment(flat form) uint {
	for i := range flat.Len() {
		v := flat.At(i).Var
		if kind := p.Kind(v); kind != logic.Joined && kind != logic.Choice && p.Zeros(p.Term(v, 1)) == 0 {
			return 0
		}
	}
	for i := range flat.Len() {
		if !p.align(flat.At(i).Var) {
			return 0
		}
	}
	return min(p.Zeros(flat), 30)
}

const maxAligned = 24

// align shows that a variable is a multiple of as high a power of two as all that flows into it is. It reports whether that is above 1.
func (p *Prover) align(v linear.Var) bool {
	if kind := p.Kind(v); !p.variable(v).aligned && (kind == logic.Joined || kind == logic.Choice) {
		p.vars[v].aligned = true
		var buffer [maxAligned]linear.Var
		all, n := append(buffer[:0], v), uint(30)
		flows := func(f form) {
			f = p.flat(f)
			n = min(n, uint(bits.TrailingZeros64(uint64(f.Constant().Low()))))
			for i := 0; i < f.Len() && n > 0; i++ {
				t := f.At(i)
				if kind := p.Kind(t.Var); t.Coef%2 == 0 || kind != logic.Joined && kind != logic.Choice || len(all) == maxAligned {
					n = min(n, p.Zeros(p.Term(t.Var, t.Coef)))
				} else if !slices.Contains(all, t.Var) {
					all = append(all, t.Var)
				}
			}
		}
		for i := 0; i < len(all) && n > 0; i++ {
			info := p.Info(all[i])
			if info.Kind == logic.Choice {
				flows(info.Def)
				flows(info.Else)
			}
			for j := 0; info.Kind == logic.Joined && n > 0 && j < p.Inputs(info.Join); j++ {
				flows(p.Argument(all[i], p.Inputs(info.Join)-1-j))
			}
		}
		if n > 0 {
			p.Align(all, n)
		}
	}
	return p.Zeros(p.Term(v, 1)) > 0
}
