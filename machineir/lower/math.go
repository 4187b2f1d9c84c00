package lower

// This file spells out the commonest functions of Go's math package, so that they need no exit. Each rounds in the same
// steps as Go's code for amd64, and so gives the same bits, even where that code is not accurate. Where Go branches
// on a special case, this computes both answers and selects one, which lets a loop be vectorized.
//
// Integers and powers of two are made without conversions, which AVX2 lacks for 64-bit lanes. The floats from 2^52 to
// 2^53 are one apart, so the low bits of such a float are an integer:
//
//	bits(2^52 + 1026) << 52           is the float 2^(1026-1023), which is 8
//	float(bits(2^52) | 1026) - 2^52   is the float 1026

import (
	"math"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A MathSet is a set of the functions of Go's math package.
type MathSet uint64

// MathOf returns the set of the named functions.
func MathOf(names ...string) (s MathSet) {
	for _, name := range names {
		if m, ok := op.MathNamed(name); ok {
			s |= 1 << m
		}
	}
	return s
}

// Has reports whether m is in the set.
func (s MathSet) Has(m op.Math) bool { return s>>m&1 != 0 }

const (
	fractionBits = 52
	exponentBias = 1023
	signBit      = math.MinInt64
	integers     = 1 << fractionBits // the least float that has no fraction
)

// A mathLowerer emits calls of the math package.
type mathLowerer struct {
	*emitter
	exits *exitLowerer
}

// call emits a function, in line if the options allow.
func (l *mathLowerer) call(m op.Math, args []mir.Value) mir.Value {
	if l.opts.Math.Has(m) {
		switch m.String() {
		case "FMA":
			return l.fused(args[0], args[1], args[2])
		case "Hypot":
			return l.hypot(args[0], args[1])
		case "Log":
			return l.log(args[0])
		case "Log10":
			return l.times(l.log(args[0]), 1/math.Ln10)
		case "Log2":
			return l.log2(args[0])
		case "Exp":
			return l.exp(args[0])
		case "Sin":
			return l.circular(m, args[0], false)
		case "Cos":
			return l.circular(m, args[0], true)
		}
	}
	return l.exits.math(m, args...)
}

func (l *mathLowerer) number(f float64) mir.Value             { return l.floatConst(op.F64, f) }
func (l *mathLowerer) add(x, y mir.Value) mir.Value           { return l.Op(mir.Add, x, y) }
func (l *mathLowerer) sub(x, y mir.Value) mir.Value           { return l.Op(mir.Sub, x, y) }
func (l *mathLowerer) mul(x, y mir.Value) mir.Value           { return l.Op(mir.Mul, x, y) }
func (l *mathLowerer) fused(x, y, z mir.Value) mir.Value      { return l.Op(mir.MulAdd, x, y, z) }
func (l *mathLowerer) plus(x mir.Value, f float64) mir.Value  { return l.add(x, l.number(f)) }
func (l *mathLowerer) times(x mir.Value, f float64) mir.Value { return l.mul(x, l.number(f)) }
func (l *mathLowerer) abs(x mir.Value) mir.Value              { return l.OpImm(mir.And, x, ^signBit) }
func (l *mathLowerer) fromBits(x mir.Value) mir.Value         { return l.Convert(mir.Bitcast, mir.F64, x) }

// polynomial evaluates by Horner's rule, from the highest coefficient down, and rounds each product and each sum.
func (l *mathLowerer) polynomial(x mir.Value, coefficients ...float64) mir.Value {
	sum := l.number(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = l.plus(l.mul(sum, x), c)
	}
	return sum
}

// hypot is larger * sqrt(1 + (smaller/larger)^2). An infinite operand wins over a NaN.
func (l *mathLowerer) hypot(x, y mir.Value) mir.Value {
	x, y = l.abs(x), l.abs(y)
	larger, smaller := l.Op(mir.FMax, x, y), l.Op(mir.FMin, y, x)
	ratio := l.Op(mir.FDiv, smaller, larger)
	ordinary := l.mul(larger, l.Op(mir.Sqrt, l.plus(l.mul(ratio, ratio), 1)))

	// The ratio is a NaN if an operand is, or if both are zero or both infinite.
	zero, infinity := l.number(0), l.number(math.Inf(1))
	special := l.Select(mir.FEq, l.add(x, y), zero, zero, l.number(math.NaN()))
	special = l.Select(mir.FEq, x, infinity, infinity, special)
	special = l.Select(mir.FEq, y, infinity, infinity, special)
	return l.Select(mir.FGe, ratio, zero, ordinary, special)
}

// exponentField returns 2^52 plus the number that the sign and the exponent of x spell.
func (l *mathLowerer) exponentField(x mir.Value) mir.Value {
	return l.Op(mir.Or, l.fromBits(l.OpImm(mir.ShrU, l.bitsOf(x), fractionBits)), l.number(integers))
}

// log writes x as 2^k * (1+f), where 1+f is within a factor of sqrt(2) of 1, and
// approximates log(1+f) by an odd polynomial in f/(2+f). The method is that of fdlibm.
func (l *mathLowerer) log(x mir.Value) mir.Value {
	const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	fraction := l.Op(mir.Or, l.OpImm(mir.And, x, 1<<fractionBits-1), l.number(0.5))
	biased := l.exponentField(x)
	small := l.Select(mir.FLe, fraction, l.number(math.Sqrt2/2), l.number(1), l.number(0))
	k := l.sub(l.plus(biased, -(integers+exponentBias-1)), small)
	f := l.plus(l.Select(mir.FLe, fraction, l.number(math.Sqrt2/2), l.add(fraction, fraction), fraction), -1)

	s := l.Op(mir.FDiv, f, l.plus(f, 2))
	s2 := l.mul(s, s)
	s4 := l.mul(s2, s2)
	odd := l.mul(s2, l.polynomial(s4, 1.479819860511658591e-01, 1.818357216161805012e-01, 2.857142874366239149e-01, 6.666666666666735130e-01))
	even := l.mul(s4, l.polynomial(s4, 1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01))
	halfSquare := l.mul(l.times(f, 0.5), f)
	correction := l.add(l.mul(s, l.add(halfSquare, l.add(odd, even))), l.times(k, ln2Low))
	ordinary := l.sub(l.times(k, ln2High), l.sub(l.sub(halfSquare, correction), f))

	// An infinity or a NaN is its own logarithm, unless its sign is set.
	zero, infinity := l.number(0), l.number(math.Inf(1))
	special := l.Select(mir.FGe, biased, l.number(integers+1<<(63-fractionBits)), l.number(math.NaN()), x)
	special = l.Select(mir.FEq, x, zero, l.number(math.Inf(-1)), special)
	return l.Select(mir.FGt, l.Select(mir.FLt, x, infinity, x, zero), zero, ordinary, special)
}

// log2 adds the exponent of x to the logarithm of its fraction, which is from 1/2 up to 1. It is exact for a power of two.
func (l *mathLowerer) log2(x mir.Value) mir.Value {
	zero, half, leastNormal := l.number(0), l.number(0.5), l.number(0x1p-1022)
	scaled := l.Select(mir.FLt, x, leastNormal, l.times(x, integers), x)
	bias := l.Select(mir.FLt, x, leastNormal, l.number(integers+exponentBias-1+fractionBits), l.number(integers+exponentBias-1))
	exponent := l.sub(l.exponentField(scaled), bias)
	fraction := l.Op(mir.Or, l.OpImm(mir.And, scaled, 1<<fractionBits-1), half)

	// What is not positive and finite has no fraction, and a logarithm that no exponent changes.
	finite := l.Select(mir.FLt, x, l.number(math.Inf(1)), x, zero)
	proper := l.Select(mir.FGt, finite, zero, fraction, zero)
	inexact := l.add(l.times(l.log(l.Select(mir.FGt, finite, zero, fraction, x)), 1/math.Ln2), exponent)
	return l.Select(mir.FEq, proper, half, l.plus(exponent, -1), inexact)
}

// exp writes x as k*log(2) + 16r, takes e^r - 1 from its series, and squares that four times. The method is Shibata's.
func (l *mathLowerer) exp(x mir.Value) mir.Value {
	const ln2High, ln2Low = 0.69314718055966295651160180568695068359375, 0.28235290563031577122588448175013436025525412068e-12
	const rounder = 1.5 * integers
	// Beyond these bounds the result is zero or infinite, as it is at them.
	bounded := l.Op(mir.FMin, l.Op(mir.FMax, x, l.number(-1000)), l.number(710))
	k := l.plus(l.plus(l.times(bounded, math.Log2E), rounder), -rounder)
	r := l.times(l.fused(k, l.number(-ln2Low), l.fused(k, l.number(-ln2High), bounded)), 1./16)
	sum := l.number(1. / 40320)
	for _, factorial := range [...]float64{5040, 720, 120, 24, 6, 2, 1} {
		sum = l.fused(sum, r, l.number(1/factorial))
	}
	r = l.mul(r, sum)
	for range 3 {
		r = l.mul(r, l.plus(r, 2))
	}
	r = l.fused(r, l.plus(r, 2), l.number(1))

	// The first product is exact, so a subnormal result is rounded only once.
	normal := l.Op(mir.FMax, k, l.number(-1000))
	ordinary := l.mul(l.mul(r, l.powerOfTwo(normal)), l.powerOfTwo(l.sub(k, normal)))
	return l.Select(mir.FGe, x, x, ordinary, x)
}

// powerOfTwo takes a whole number from -1022 to 1024, for the last of which it gives infinity.
func (l *mathLowerer) powerOfTwo(k mir.Value) mir.Value {
	return l.fromBits(l.OpImm(mir.Shl, l.bitsOf(l.plus(k, integers+exponentBias)), fractionBits))
}

// circular emits a sine or a cosine. It takes the nearest multiple of pi/2 from the angle, and uses the
// polynomial that suits that quadrant. The method is that of Cephes. An angle that is too large for it is left to Go.
func (l *mathLowerer) circular(m op.Math, x mir.Value, cosine bool) mir.Value {
	const largest = 1 << 29
	near, far, join := l.F.NewBlock(), l.F.NewBlock(), l.F.NewBlock()
	l.F.Blocks[near].Cold, l.F.Blocks[far].Cold, l.F.Blocks[join].Cold = l.F.Blocks[l.Block].Cold, true, l.F.Blocks[l.Block].Cold
	angle := l.abs(x)
	l.Branch(mir.FLt, angle, l.number(largest), l.Edge(near), l.Edge(far))
	l.Block = far
	l.Jump(join, l.exits.math(m, x))

	l.Block = near
	octant := l.Convert(mir.FloatToInt, mir.I64, l.times(angle, 4/math.Pi))
	octant = l.OpImm(mir.And, l.OpImm(mir.Add, octant, 1), ^1)
	multiple, z := l.Convert(mir.IntToFloat, mir.F64, octant), angle
	for _, part := range [...]float64{7.85398125648498535156e-1, 3.77489470793079817668e-8, 2.69515142907905952645e-15} { // of pi/4
		z = l.sub(z, l.times(multiple, part))
	}
	zz := l.mul(z, z)
	sine := l.add(z, l.mul(l.mul(z, zz), l.polynomial(zz, 1.58962301576546568060e-10, -2.50507477628578072866e-8,
		2.75573136213857245213e-6, -1.98412698295895385996e-4, 8.33333333332211858878e-3, -1.66666666666666307295e-1)))
	shifted := l.add(l.sub(l.number(1), l.times(zz, 0.5)), l.mul(l.mul(zz, zz), l.polynomial(zz, -1.13585365213876817300e-11,
		2.08757008419747316778e-9, -2.75573141792967388112e-7, 2.48015872888517045348e-5, -1.38888888888730564116e-3, 4.16666666666665929218e-2)))

	// A cosine is the sine of an angle two octants on. Bit 1 of the octant chooses the polynomial, and bit 2 the sign.
	sign := l.OpImm(mir.And, x, signBit)
	if cosine {
		octant, sign = l.OpImm(mir.Add, octant, 2), l.number(0)
	}
	magnitude := l.Select(mir.FGt, l.fromBits(l.OpImm(mir.Shl, l.OpImm(mir.And, octant, 2), 61)), l.number(0), shifted, sine)
	sign = l.Op(mir.Xor, sign, l.fromBits(l.OpImm(mir.Shl, l.OpImm(mir.And, octant, 4), 61)))
	l.Jump(join, l.Op(mir.Xor, magnitude, sign))
	l.Block = join
	return l.F.NewParam(join, mir.F64)
}
