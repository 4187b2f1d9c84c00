package op

import "math"

// Math names a function of Go's math package that a program may call without a
// grant. Its bits may depend on the processor, so no stage ever folds one.
// Hashes hold these numbers: the table only grows at its end.
type Math uint8

var maths = [...]struct {
	name  string
	unary func(float64) float64
	// One of these stands in for unary; an integer operand is passed as an exact f64.
	binary  func(x, y float64) float64
	ternary func(x, y, z float64) float64
}{
	{name: "Acos", unary: math.Acos},
	{name: "Acosh", unary: math.Acosh},
	{name: "Asin", unary: math.Asin},
	{name: "Asinh", unary: math.Asinh},
	{name: "Atan", unary: math.Atan},
	{name: "Atanh", unary: math.Atanh},
	{name: "Cbrt", unary: math.Cbrt},
	{name: "Cos", unary: math.Cos},
	{name: "Cosh", unary: math.Cosh},
	{name: "Erf", unary: math.Erf},
	{name: "Erfc", unary: math.Erfc},
	{name: "Erfcinv", unary: math.Erfcinv},
	{name: "Erfinv", unary: math.Erfinv},
	{name: "Exp", unary: math.Exp},
	{name: "Exp2", unary: math.Exp2},
	{name: "Expm1", unary: math.Expm1},
	{name: "Gamma", unary: math.Gamma},
	{name: "J0", unary: math.J0},
	{name: "J1", unary: math.J1},
	{name: "Log", unary: math.Log},
	{name: "Log10", unary: math.Log10},
	{name: "Log1p", unary: math.Log1p},
	{name: "Log2", unary: math.Log2},
	{name: "Logb", unary: math.Logb},
	{name: "Sin", unary: math.Sin},
	{name: "Sinh", unary: math.Sinh},
	{name: "Tan", unary: math.Tan},
	{name: "Tanh", unary: math.Tanh},
	{name: "Y0", unary: math.Y0},
	{name: "Y1", unary: math.Y1},
	{name: "Atan2", binary: math.Atan2},
	{name: "Hypot", binary: math.Hypot},
	{name: "Mod", binary: mod},
	{name: "Nextafter", binary: math.Nextafter},
	{name: "Pow", binary: math.Pow},
	{name: "Remainder", binary: math.Remainder},
	{name: "FMA", ternary: math.FMA},
	{name: "Jn", binary: func(n, x float64) float64 { return math.Jn(int(n), x) }},
	{name: "Yn", binary: func(n, x float64) float64 { return math.Yn(int(n), x) }},
	{name: "Lgamma", unary: func(x float64) float64 { v, _ := math.Lgamma(x); return v }},
	{name: "LgammaSign", unary: func(x float64) float64 { _, sign := math.Lgamma(x); return float64(sign) }},
}

// MathNamed returns the function with the given name in Go's math package.
func MathNamed(name string) (Math, bool) {
	for m := range maths {
		if maths[m].name == name {
			return Math(m), true
		}
	}
	return 0, false
}

// Valid reports whether m is in the table.
func (m Math) Valid() bool { return int(m) < len(maths) }

func (m Math) String() string { return maths[m].name }

// Arity is the number of operands.
func (m Math) Arity() int {
	switch f := &maths[m]; {
	case f.unary != nil:
		return 1
	case f.binary != nil:
		return 2
	}
	return 3
}

// Func returns the function, which takes Arity float64s and gives one.
func (m Math) Func() any {
	return [...]any{maths[m].unary, maths[m].binary, maths[m].ternary}[m.Arity()-1]
}

// Eval calls the function, ignoring operands beyond its arity.
func (m Math) Eval(x, y, z float64) float64 {
	switch f := &maths[m]; {
	case f.unary != nil:
		return f.unary(x)
	case f.binary != nil:
		return f.binary(x, y)
	default:
		return f.ternary(x, y, z)
	}
}

// HasOrder reports whether the first operand is the order of a Bessel function, which takes that many steps.
func (m Math) HasOrder() bool { return m.String() == "Jn" || m.String() == "Yn" }
