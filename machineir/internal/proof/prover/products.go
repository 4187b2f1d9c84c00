package prover

import "github.com/residua/residua/machineir/internal/proof/linear"

// maxFactorBounds is how many bounds of one factor are multiplied by the other.
const maxFactorBounds = 6

// maxFactor is the greatest constant in such a bound. It becomes a coefficient.
const maxFactor = 1 << 32

// boundProduct multiplies the bounds of one factor by another whose sign is known.
func (s *search) boundProduct(x need, y form) {
	factor := s.prove(y)
	if factor == 0 {
		factor, x.side = s.prove(s.Scale(y, -1)), 1-x.side
	}
	if factor == 0 {
		return
	}
	if s.isOpen(x) {
		s.meet(x)
	}
	self := s.Term(x.v, x.side.sign())
	var bounds []form
	if least := s.Least(self); linear.Of(-maxFactor).AtMost(least) {
		bounds = append(bounds, self.Shifted(least.Neg()))
	}
	if x.side == below {
		bounds = append(bounds, self)
	}
	for _, f := range s.find(s.find(nil, x.v, floor+role(x.side), s.context), x.v, lower+role(x.side), s.context) {
		if flat := s.flat(s.Claim(f).Form); flat.Len() <= 3 && flat.Constant().AtMost(linear.Of(maxFactor)) && sideOf(flat.Coef(x.v)) == x.side && len(bounds) < maxFactorBounds {
			bounds = append(bounds, flat)
		}
	}
	for _, bound := range bounds {
		s.derive(s.Times(s.prove(bound), factor))
	}
}

// boundByRanges multiplies the ends of the ranges of two small factors. For x up to 7, (7-x)*(7-x) >= 0 bounds x*x from below.
func (s *search) boundByRanges(x, y form, on side) {
	small := linear.Between(-maxLight, maxLight)
	if !s.thorough || !s.Range(x).Within(small) || !s.Range(y).Within(small) {
		return
	}
	end := func(f form, sign int64) fact { return s.Sum(s.aboveLeast(s.Scale(f, sign)), 1) }
	for _, sign := range [2]int64{1, -1} {
		s.derive(s.Times(end(x, sign), end(y, sign*on.sign())))
	}
}
