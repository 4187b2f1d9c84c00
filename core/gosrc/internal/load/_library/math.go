package math

const (
	E       = 2.71828182845904523536028747135266249775724709369995957496696763
	Pi      = 3.14159265358979323846264338327950288419716939937510582097494459
	Phi     = 1.61803398874989484820458683436563811772030917980576286213544862
	Sqrt2   = 1.41421356237309504880168872420969807856967187537694807317667974
	SqrtE   = 1.64872127070012814684865078781416357165377610071014801157507931
	SqrtPi  = 1.77245385090551602729816748334114518279754945612238712821380779
	SqrtPhi = 1.27201964951406896425242246173749149171560804184009624861664038
	Ln2     = 0.693147180559945309417232121458176568075500134360255254120680009
	Ln10    = 2.30258509299404568401799145468436420760110148862877297603332790
	Log2E   = 1 / Ln2
	Log10E  = 1 / Ln10

	MaxFloat32             = 0x1.fffffep127
	SmallestNonzeroFloat32 = 0x1p-149
	MaxFloat64             = 0x1.fffffffffffffp1023
	SmallestNonzeroFloat64 = 0x1p-1074

	MinInt8, MaxInt8, MaxUint8    = -0x80, 0x7f, 0xff
	MinInt16, MaxInt16, MaxUint16 = -0x8000, 0x7fff, 0xffff
	MinInt32, MaxInt32, MaxUint32 = -0x8000_0000, 0x7fff_ffff, 0xffff_ffff
	MinInt64, MaxInt64, MaxUint64 = -1 << 63, 1<<63 - 1, 1<<64 - 1
	MinInt, MaxInt, MaxUint       = MinInt64, MaxInt64, MaxUint64
)

func Float64bits(f float64) uint64
func Float64frombits(b uint64) float64
func Float32bits(f float32) uint32
func Float32frombits(b uint32) float32

func Copysign(f, sign float64) float64
func FMA(x, y, z float64) float64
func jn(n, x float64) float64
func yn(n, x float64) float64
func lgamma(x float64) float64
func lgammaSign(x float64) float64
func Abs(x float64) float64
func Sqrt(x float64) float64
func Floor(x float64) float64
func Ceil(x float64) float64
func Trunc(x float64) float64
func RoundToEven(x float64) float64
func Acos(x float64) float64
func Acosh(x float64) float64
func Asin(x float64) float64
func Asinh(x float64) float64
func Atan(x float64) float64
func Atanh(x float64) float64
func Cbrt(x float64) float64
func Cos(x float64) float64
func Cosh(x float64) float64
func Erf(x float64) float64
func Erfc(x float64) float64
func Erfcinv(x float64) float64
func Erfinv(x float64) float64
func Exp(x float64) float64
func Exp2(x float64) float64
func Expm1(x float64) float64
func Gamma(x float64) float64
func J0(x float64) float64
func J1(x float64) float64
func Log(x float64) float64
func Log10(x float64) float64
func Log1p(x float64) float64
func Log2(x float64) float64
func Logb(x float64) float64
func Sin(x float64) float64
func Sinh(x float64) float64
func Tan(x float64) float64
func Tanh(x float64) float64
func Y0(x float64) float64
func Y1(x float64) float64
func Atan2(x, y float64) float64
func Hypot(x, y float64) float64
func Mod(x, y float64) float64
func Nextafter(x, y float64) float64
func Pow(x, y float64) float64
func Remainder(x, y float64) float64

func Jn(n int, x float64) float64         { return jn(float64(n), x) }
func Yn(n int, x float64) float64         { return yn(float64(n), x) }
func Lgamma(x float64) (float64, int)     { return lgamma(x), int(lgammaSign(x)) }
func Sincos(x float64) (sin, cos float64) { return Sin(x), Cos(x) }

func NaN() float64           { return Float64frombits(0x7ff8_0000_0000_0001) }
func IsNaN(f float64) bool   { return f != f }
func Signbit(x float64) bool { return int64(Float64bits(x)) < 0 }

func Inf(sign int) float64 {
	if sign < 0 {
		return Float64frombits(0xfff << 52)
	}
	return Float64frombits(0x7ff << 52)
}

func IsInf(f float64, sign int) bool {
	if sign == 0 {
		return Abs(f) > MaxFloat64
	}
	return f == Inf(sign)
}

// Unlike the builtins, Max and Min let an infinity beat a NaN.
func Max(x, y float64) float64 {
	m := max(x, y)
	if m == m {
		return m
	}
	if x > MaxFloat64 || y > MaxFloat64 {
		return Inf(1)
	}
	return NaN()
}

func Min(x, y float64) float64 {
	m := min(x, y)
	if m == m {
		return m
	}
	if x < -MaxFloat64 || y < -MaxFloat64 {
		return Inf(-1)
	}
	return NaN()
}

func Dim(x, y float64) float64 {
	if d := x - y; !(d <= 0) {
		return d
	}
	return 0
}

// Round adds the greatest number below one half, so that the sum cannot round up to the next integer.
func Round(x float64) float64 { return Trunc(x + Copysign(0x1.fffffffffffffp-2, x)) }

func Modf(f float64) (whole, fraction float64) {
	whole = Trunc(f)
	return whole, Copysign(f-whole, f)
}

func isOrdinary(f float64) bool { return f != 0 && Abs(f) <= MaxFloat64 }

func Frexp(f float64) (fraction float64, exp int) {
	if !isOrdinary(f) {
		return f, 0
	}
	if Abs(f) < 0x1p-1022 {
		f, exp = f*0x1p64, -64
	}
	b := Float64bits(f)
	return Float64frombits(b&^(0x7ff<<52) | 1022<<52), exp + int(b>>52&0x7ff) - 1022
}

func Ldexp(fraction float64, exp int) float64 {
	if !isOrdinary(fraction) {
		return fraction
	}
	fraction, own := Frexp(fraction)
	exp = min(max(exp+(own-1), -1100), 1100) + 1
	// The first product is exact, so there is one rounding.
	return fraction * powerOfTwo(exp/2) * powerOfTwo(exp-exp/2)
}

func powerOfTwo(n int) float64 { return Float64frombits(uint64(n+1023) << 52) }

func Ilogb(x float64) int {
	if x == 0 {
		return MinInt32
	}
	if !isOrdinary(x) {
		return MaxInt32
	}
	_, exp := Frexp(x)
	return exp - 1
}

// Pow10 rounds as Go's does: a multiple of 32 in the exponent, and then the rest.
func Pow10(n int) float64 {
	small := [32]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
		1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
	}
	large := [21]float64{
		1e-320, 1e-288, 1e-256, 1e-224, 1e-192, 1e-160, 1e-128, 1e-96, 1e-64, 1e-32,
		1, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288,
	}
	switch {
	case n > 308:
		return Inf(1)
	case n < -323:
		return 0
	case n < 0:
		return large[10+n/32] / small[-n%32]
	}
	return large[10+n/32] * small[n%32]
}
