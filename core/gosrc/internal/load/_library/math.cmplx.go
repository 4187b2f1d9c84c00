package cmplx

import "math"

func Abs(z complex128) float64     { return math.Hypot(real(z), imag(z)) }
func Phase(z complex128) float64   { return math.Atan2(imag(z), real(z)) }
func Conj(z complex128) complex128 { return complex(real(z), -imag(z)) }

func Polar(z complex128) (r, angle float64) { return Abs(z), Phase(z) }

func Rect(r, angle float64) complex128 { return complex(r*math.Cos(angle), r*math.Sin(angle)) }

func isInf(x float64) bool    { return math.IsInf(x, 0) }
func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// direction is 1 for an infinity and else 0, with the sign of x.
func direction(x float64) float64 {
	if isInf(x) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}

// divide is the / operator: Smith's method, and then C99's recovery of infinities and zeros.
func divide(top, bottom complex128) complex128 {
	a, b, c, d := real(top), imag(top), real(bottom), imag(bottom)
	var re, im float64
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		re, im = (a+b*ratio)/(c+ratio*d), (b-a*ratio)/(c+ratio*d)
	} else {
		ratio := c / d
		re, im = (a*ratio+b)/(d+ratio*c), (b*ratio-a)/(d+ratio*c)
	}
	scale := math.Inf(1)
	switch {
	case re == re || im == im:
		return complex(re, im)
	case bottom == 0 && (a == a || b == b):
		scale = math.Copysign(scale, c)
		return complex(scale*a, scale*b)
	case (isInf(a) || isInf(b)) && isFinite(c) && isFinite(d):
		a, b = direction(a), direction(b)
	case (isInf(c) || isInf(d)) && isFinite(a) && isFinite(b):
		c, d, scale = direction(c), direction(d), 0
	default:
		return complex(re, im)
	}
	return complex(scale*(a*c+b*d), scale*(b*c-a*d))
}
