package logic

import (
	"testing"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

func (t *Theory) free(values linear.Range) form {
	return t.Declare(Info{Span: Everywhere(), Range: values})
}

func TestProductsOfThree(t *testing.T) {
	var theory Theory
	theory.Reset(nil)
	times := theory.Multiply
	x, y, z := theory.free(linear.Between(-2, 3)), theory.free(linear.Between(1, 5)), theory.free(linear.Between(-7, 1))
	want := times(times(x, y), z)
	if want.Var() == 0 || theory.Range(want) != linear.Between(-105, 70) {
		t.Fatalf("the product is %v, in %v", want, theory.Range(want))
	}
	for _, order := range [][3]form{{x, y, z}, {x, z, y}, {y, x, z}, {y, z, x}, {z, x, y}, {z, y, x}} {
		a, b, c := order[0], order[1], order[2]
		if !times(times(a, b), c).Equal(want) || !times(a, times(b, c)).Equal(want) {
			t.Errorf("%v has another product", order)
		}
	}
	if times(times(x, y), y).Equal(want) || times(times(x, z), z).Equal(want) {
		t.Error("other factors have the same product")
	}
	if times(want, x).Valid() || times(x, want).Valid() || times(times(x, y), times(y, z)).Valid() {
		t.Error("four variables have a product")
	}
}

func TestWrappedProducts(t *testing.T) {
	var theory Theory
	theory.Reset(nil)
	x, y := theory.free(linear.Between(0, 999)), theory.free(linear.Between(0, 999))
	low := theory.Read(x.Plus(1), 8, false)
	for _, f := range []form{y, low, theory.Multiply(y, y)} {
		whole := f
		if f.Equal(low) {
			whole = x.Plus(1)
		}
		difference := theory.Sub(theory.Multiply(low, f), theory.Multiply(x.Plus(1), whole))
		if !theory.IsMultiple(difference, 8) || theory.IsMultiple(difference, 9) || theory.IsMultiple(theory.Add(difference, 1, f), 8) {
			t.Errorf("%v is %v at 8 bits, and %v at 9", difference, theory.Wrapped(difference, 8), theory.Wrapped(difference, 9))
		}
	}
	// In full it would have four factors.
	square := theory.Read(theory.Multiply(x, x), 8, false)
	if f := theory.Multiply(square, square); !theory.Wrapped(f, 8).Equal(f) {
		t.Errorf("%v has become %v", f, theory.Wrapped(f, 8))
	}
}

// TestNoCycleThroughProducts has a parameter that is always 0, and so is congruent to any product with itself.
func TestNoCycleThroughProducts(t *testing.T) {
	var theory Theory
	theory.Reset(func(linear.Var, int) form { return form{} })
	j := theory.Join(Span{header, end}, false)
	theory.AddInput(j, entry)
	theory.Seal()
	parameter := Info{Kind: Joined, Join: j, Span: Span{header, end}, Range: linear.Open()}
	x, v, y := theory.Declare(parameter), theory.Declare(parameter), theory.Declare(parameter)
	for _, def := range []form{theory.Multiply(x, v), theory.Multiply(v, y), theory.Read(theory.Multiply(x, v), 2, false)} {
		if theory.Define(v.Var(), def, 4) {
			t.Fatalf("the parameter is defined by %v", def)
		}
	}
	if !theory.Define(v.Var(), theory.Multiply(x, y), 4) {
		t.Error("a product of other parameters is refused")
	}
}

// TestRepeatedSquares does not end if each use of a definition is followed.
func TestRepeatedSquares(t *testing.T) {
	var theory Theory
	var x form
	theory.Reset(func(linear.Var, int) form { return x })
	x = theory.free(linear.OfWidth(32, true))
	for range 99 {
		x = theory.Read(theory.Multiply(x, x), 32, true)
	}
	j := theory.Join(Span{header, end}, false)
	v := theory.Declare(Info{Kind: Joined, Join: j, Span: Span{header, end}, Range: linear.Open()})
	theory.AddInput(j, entry)
	theory.Seal()
	if !theory.Wrapped(x, 32).Valid() || !theory.Define(v.Var(), x, 64) {
		t.Error("the last square is of no use")
	}
}
