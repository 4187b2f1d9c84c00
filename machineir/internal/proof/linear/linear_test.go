package linear

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func power(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }

// edgeInt64 returns a small number, or one that is near a power of two or its negation, or any at all.
func edgeInt64(r *rand.Rand) int64 {
	switch near := r.Int64N(5) - 2; r.IntN(5) {
	case 0, 1:
		return near
	case 2:
		return (1-2*r.Int64N(2))<<[]uint{31, 32, 62, 63}[r.IntN(4)] + near
	case 3:
		return (1-2*r.Int64N(2))<<r.UintN(64) + near
	}
	return int64(r.Uint64())
}

// edgeInt returns a valid Int, often one at the limit of 64 bits or of validity.
func edgeInt(r *rand.Rand) Int {
	switch r.IntN(4) {
	case 0:
		return Of(edgeInt64(r))
	case 1:
		return Int{(1 - 2*r.Int64N(2)) * (1<<56 - 1 - r.Int64N(2)), uint64(edgeInt64(r))}
	}
	return Int{edgeInt64(r) >> 8 >> r.UintN(56), uint64(edgeInt64(r))}
}

// requireExact requires that a result is right, or has overflowed and is indeed large.
func requireExact(t *testing.T, what string, got Int, want *big.Int) {
	t.Helper()
	if got.Valid() && got.Big().Cmp(want) != 0 || !got.Valid() && want.CmpAbs(power(118)) < 0 {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestIntAgainstBig(t *testing.T) {
	r, overflows := rand.New(rand.NewPCG(1, 1)), 0
	for range 30000 {
		x, y, k, n := edgeInt(r), edgeInt(r), edgeInt64(r), r.UintN(65)
		a, b := x.Big(), y.Big()
		requireExact(t, "Add", x.Add(y), new(big.Int).Add(a, b))
		requireExact(t, "Neg", x.Neg(), new(big.Int).Neg(a))
		if y.Neg().Valid() {
			requireExact(t, "Sub", x.Sub(y), new(big.Int).Sub(a, b))
		}
		requireExact(t, "Plus", x.Plus(k), new(big.Int).Add(a, big.NewInt(k)))
		requireExact(t, "Times", x.Times(k), new(big.Int).Mul(a, big.NewInt(k)))
		requireExact(t, "Shift", x.Shift(n), new(big.Int).Rsh(a, n))
		requireExact(t, "Power", Power(n), power(n))
		low, fits := x.Int64()
		if x.AtMost(y) != (a.Cmp(b) <= 0) || x.NonNegative() != (a.Sign() >= 0) || fits != a.IsInt64() || fits && low != a.Int64() {
			t.Fatalf("a comparison or conversion of %v and %v is wrong", x, y)
		}
		if sum := x.Add(y); !sum.Valid() {
			overflows++
			for i, z := range []Int{sum.Neg(), sum.Times(k), sum.Shift(n), sum.Sub(y), y.Sub(sum), sum.Plus(k)} {
				if z.Valid() || z.NonNegative() || z.AtMost(x) || x.AtMost(z) {
					t.Fatalf("operation %d on the overflowed sum of %v and %v gives %v", i, x, y, z)
				}
			}
		}
	}
	if overflows < 500 {
		t.Errorf("only %d sums overflowed", overflows)
	}
}

func TestRangesHoldTheirNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	has := func(s Range, x int64) bool {
		return (!s.Low.Valid() || s.Low.AtMost(Of(x))) && (!s.High.Valid() || Of(x).AtMost(s.High))
	}
	around := func(x int64) Range {
		s, open := Between(x-r.Int64N(4), x+r.Int64N(4)), Open()
		return []Range{s, s, {s.Low, open.High}, {open.Low, s.High}}[r.IntN(4)]
	}
	for range 5000 {
		x, y, k := r.Int64N(9)-4, r.Int64N(9)-4, r.Int64N(7)-3
		a, b := around(x), around(y)
		if !has(a.Hull(b), x) || !has(a.Hull(b), y) || !has(a.Times(k), k*x) || a.Within(b) && !has(b, x) {
			t.Fatalf("%v, which holds %d, and %v, which holds %d, with the factor %d", a, x, b, y, k)
		}
	}
	if OfWidth(64, true) != Between(math.MinInt64, math.MaxInt64) || OfWidth(8, false) != Between(0, 255) {
		t.Error("the range of a width is wrong")
	}
}

// TestProductOfRanges requires the least and greatest product of two ends or, if some end is open or large, an open range.
func TestProductOfRanges(t *testing.T) {
	r, closed := rand.New(rand.NewPCG(4, 4)), 0
	end := func() Int {
		return []Int{Of(edgeInt64(r)), Of(edgeInt64(r)), Of(r.Int64N(9) - 4), edgeInt(r), Overflow()}[r.IntN(5)]
	}
	ends := func() Range {
		x, y := end(), end()
		if y.AtMost(x) {
			x, y = y, x
		}
		return Range{x, y}
	}
	for range 10000 {
		a, b := ends(), ends()
		got, all := a.Product(b), []*big.Int(nil)
		for _, x := range []Int{a.Low, a.High} {
			for _, y := range []Int{b.Low, b.High} {
				if _, fits := y.Int64(); fits && x.Valid() {
					all = append(all, new(big.Int).Mul(x.Big(), y.Big()))
				}
			}
		}
		slices.SortFunc(all, (*big.Int).Cmp)
		if got == Open() && (len(all) < 4 || all[0].CmpAbs(power(116)) > 0 || all[3].CmpAbs(power(116)) > 0) {
			continue
		}
		if len(all) < 4 || !got.Within(got) || got.Low.Big().Cmp(all[0]) != 0 || got.High.Big().Cmp(all[3]) != 0 {
			t.Fatalf("%v times %v is %v", a, b, got)
		}
		closed++
	}
	if closed < 1000 {
		t.Errorf("only %d products are closed", closed)
	}
}

// A dense form has the constant at 0, and the coefficient of each variable at its number.
type dense [5]big.Int

func denseOf(t *testing.T, f Form) *dense {
	t.Helper()
	d := new(dense)
	d[0].Set(f.k.Big())
	for i, term := range f.terms {
		if term.Coef == 0 || term.Var <= 0 || i > 0 && term.Var <= f.terms[i-1].Var {
			t.Fatalf("the terms %v are not canonical", f.terms)
		}
		d[term.Var].SetInt64(term.Coef)
	}
	return d
}

func (d *dense) add(c int64, e *dense) *dense {
	sum := new(dense)
	for i := range sum {
		sum[i].Add(&d[i], sum[i].Mul(big.NewInt(c), &e[i]))
	}
	return sum
}

// fits reports whether a form can hold d.
func (d *dense) fits() bool {
	for i := 1; i < len(d); i++ {
		if !d[i].IsInt64() {
			return false
		}
	}
	return d[0].CmpAbs(power(118)) < 0
}

func requireSame(t *testing.T, what string, got Form, want *dense) {
	t.Helper()
	for i, d := 0, denseOf(t, got); i < len(d); i++ {
		if d[i].Cmp(&want[i]) != 0 {
			t.Fatalf("%s: part %d is %v, want %v", what, i, &d[i], &want[i])
		}
	}
}

func edgeForm(r *rand.Rand, a *Arena) Form {
	f := Const(edgeInt64(r))
	if r.IntN(8) == 0 {
		f = Number(edgeInt(r))
	}
	for v := Var(1); v < 5; v++ {
		if r.IntN(2) == 0 {
			f = a.Add(f, 1, a.Term(v, edgeInt64(r)))
		}
	}
	return f
}

func TestFormAgainstBig(t *testing.T) {
	r, a := rand.New(rand.NewPCG(3, 3)), new(Arena)
	const rounds = 10000
	valid := 0
	for range rounds {
		f, g, c, width := edgeForm(r, a), edgeForm(r, a), edgeInt64(r), 1+r.UintN(64)
		x, y := denseOf(t, f), denseOf(t, g)
		want, scaled := x.add(c, y), new(dense).add(c, y)
		if sum := a.Add(f, c, g); sum.Valid() {
			requireSame(t, "Add", sum, want)
			valid++
		} else if want.fits() && scaled.fits() {
			t.Fatalf("%v + %d * %v overflows", f, c, g)
		}
		if product := a.Scale(g, c); product.Valid() || scaled.fits() {
			requireSame(t, "Scale", product, scaled)
		}
		for i := range want { // AddWrapped gives the signed residue of each part.
			want[i].Add(&want[i], power(width-1)).Mod(&want[i], power(width)).Sub(&want[i], power(width-1))
		}
		requireSame(t, "AddWrapped", a.AddWrapped(f, c, g, width), want)
		if f.Len() > 0 {
			term := f.At(r.IntN(f.Len()))
			term.Coef += r.Int64N(2) // A simultaneous substitution replaces only a part of a term.
			if got := a.Replace(f, term, g); got.Valid() {
				requireSame(t, "Replace", got, x.add(-1, denseOf(t, a.Term(term.Var, term.Coef))).add(term.Coef, y))
			}
		}
		if q, rest := a.Split(f, max(c, 1)); rest.Valid() {
			requireSame(t, "Split", f, denseOf(t, rest).add(max(c, 1), denseOf(t, q)))
			if _, fits := f.k.Int64(); fits && !(Range{rest.k, rest.k}).Within(Between(0, max(c, 1)-1)) {
				t.Fatalf("%v split by %d leaves %v", f, c, rest)
			}
		}
		requireSame(t, "an operand afterwards", f, x)
	}
	if valid < rounds/4 || valid > rounds*9/10 {
		t.Errorf("%d of %d sums are valid", valid, rounds)
	}
}

func TestOverflowSpreads(t *testing.T) {
	var a Arena
	x, long := a.Term(1, 1), Form{}
	for v := range Var(maxTerms + 1) {
		long = a.Add(long, 1, a.Term(v+1, 1))
	}
	for name, bad := range map[string]Form{"too many terms": long, "variable 0": a.Term(0, 1), "a constant": x.Shifted(Overflow())} {
		for i, f := range []Form{bad, a.Add(x, 0, bad), a.Sub(bad, bad), a.Scale(bad, 0), a.AddWrapped(x, 1, bad, 8), a.Replace(x, x.At(0), bad), a.Replace(bad, x.At(0), x)} {
			if f.Valid() || f.Equal(f) {
				t.Errorf("%s: operation %d gives %v", name, i, f)
			}
		}
	}
}
