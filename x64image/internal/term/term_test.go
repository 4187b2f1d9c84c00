package term

import (
	"testing"

	ir "github.com/residua/residua/machineir"
)

func TestNormalForms(t *testing.T) {
	var tt Table
	tt.Reset(0)
	x, y, small := tt.Symbol(8, 1), tt.Symbol(8, 2), tt.Symbol(4, 3)
	c := func(n int64) Term { return tt.Const(8, n) }
	op := func(o ir.Op, x, y Term) Term { return tt.Binary(o, ir.I64, x, y) }
	float := func(o ir.Op, x, y Term) Term { return tt.Binary(o, ir.F64, x, y) }
	less := tt.Relate(ir.Lt, ir.I64, x, y)
	for _, test := range []struct {
		why   string
		a, b  Term
		equal bool
	}{
		{"an address in any order", op(ir.Add, op(ir.Shl, op(ir.Add, y, c(1)), c(3)), op(ir.Sub, x, c(2))), tt.Plus(tt.Sum(x, tt.Times(y, 8)), 6), true},
		{"a product by LEA", op(ir.Mul, c(5), x), tt.Sum(x, tt.Times(x, 4)), true},
		{"a count modulo the width", op(ir.ShrU, x, c(67)), tt.Shift(ir.ShrU, ir.I64, x, tt.Const(1, 3)), true},
		{"a rotation the other way", op(ir.RotL, x, c(1)), op(ir.RotR, x, c(63)), true},
		{"an extension undone", tt.Low(tt.Extend(true, small, 8), 4), small, true},
		{"a choice turned round", tt.Choose(less, x, y), tt.Choose(tt.Relate(ir.Le, ir.I64, y, x), y, x), true},
		{"a carry that cannot arise", tt.Choose(tt.Relate(ir.Ne, ir.I64, c(0), c(0)), x, y), tt.Choose(tt.Nonzero(c(0)), x, y), true},
		{"a repeated word", tt.Bytes([]byte("abababababababab")), tt.Repeat(16, ir.I16, 'b'<<8|'a'), true},

		{"a difference turned round", op(ir.Sub, x, y), op(ir.Sub, y, x), false},
		{"a float sum and an integer one", float(ir.Add, x, y), op(ir.Add, x, y), false},
		{"a float plus zero", float(ir.Add, x, c(0)), x, false},
		{"a float minimum turned round", float(ir.FMin, x, y), float(ir.FMin, y, x), false},
		{"two extensions", tt.Extend(true, small, 8), tt.Extend(false, small, 8), false},
		{"a sum that wraps at 32 bits", tt.Extend(false, tt.Plus(small, 1), 8), tt.Plus(tt.Extend(false, small, 8), 1), false},
		{"two lots of unknown bytes", tt.Pad(small, 8), tt.Pad(small, 8), false},
		{"less, and not at least, of floats", tt.Mask(tt.Relate(ir.FLt, ir.F64, x, y)), tt.Mask(tt.Relate(ir.FGe, ir.F64, x, y).Not()), false},
	} {
		if test.a == Poison || test.b == Poison || (test.a == test.b) != test.equal {
			t.Errorf("%s: got %s and %s", test.why, tt.String(test.a), tt.String(test.b))
		}
	}
	for i, unknown := range []Term{op(ir.Xor, Poison, Poison), op(ir.Mul, Poison, c(0)), op(ir.Add, x, small), tt.Low(small, 8), tt.Bit(Relation{})} {
		if unknown != Poison {
			t.Errorf("case %d knows %s", i, tt.String(unknown))
		}
	}
}

func TestTermsSurviveGrowth(t *testing.T) {
	var tt Table
	tt.Reset(0)
	x := tt.Symbol(8, 1)
	var made []Term
	for i := range int64(5000) {
		made = append(made, tt.Plus(x, i))
	}
	for i, want := range made {
		if base, offset := tt.Split(want); tt.Plus(x, int64(i)) != want || base != x || offset != int64(i) {
			t.Fatalf("x + %d is no longer %s", i, tt.String(want))
		}
	}
}
