package op_test

import (
	"fmt"
	"math"
	"math/big"
	"runtime"
	"testing"

	"github.com/residua/residua/core/op"
)

func ExampleEval() {
	sum, _ := op.Eval(op.AddSat, op.U8, op.U8, 200, 100)
	_, fault := op.Eval(op.AddChecked, op.U8, op.U8, 200, 100)
	fmt.Println(sum, fault)
	// Output: 255 integer overflow
}

func value(k op.Kind, x uint64) *big.Int {
	if k.IsSigned() {
		return big.NewInt(int64(x))
	}
	return new(big.Int).SetUint64(x)
}

func edges(k op.Kind) (xs []uint64) {
	least, greatest := k.Limits()
	for _, x := range []uint64{0, 3, least, greatest, greatest / 2, 1 << (k.Bits() / 2)} {
		xs = append(xs, k.Wrap(x-1), k.Wrap(x), k.Wrap(x+1), k.Wrap(-x))
	}
	return xs
}

func TestCheckedAndSaturatingMatchBigIntegers(t *testing.T) {
	rows := []struct {
		checked, sat, test op.Op
		exact              func(z, x, y *big.Int) *big.Int
	}{
		{op.AddChecked, op.AddSat, op.AddOverflows, (*big.Int).Add},
		{op.SubChecked, op.SubSat, op.SubOverflows, (*big.Int).Sub},
		{op.MulChecked, op.MulSat, op.MulOverflows, (*big.Int).Mul},
	}
	for k := op.I8; k <= op.U64; k++ {
		least, greatest := k.Limits()
		for _, x := range edges(k) {
			for _, y := range edges(k) {
				for _, row := range rows {
					want, wantFault := row.exact(new(big.Int), value(k, x), value(k, y)), op.NoFault
					if want.Cmp(value(k, least)) < 0 {
						want, wantFault = value(k, least), op.Overflow
					} else if want.Cmp(value(k, greatest)) > 0 {
						want, wantFault = value(k, greatest), op.Overflow
					}
					got, _ := op.Eval(row.sat, k, k, x, y)
					_, fault := op.Eval(row.checked, k, k, x, y)
					overflows, _ := op.Eval(row.test, k, k, x, y)
					if value(k, got).Cmp(want) != 0 || fault != wantFault || (overflows != 0) != (wantFault != op.NoFault) {
						t.Fatalf("%v %v %#x %#x = %#x, %v; want %v, %v", row.sat, k, x, y, got, fault, want, wantFault)
					}
				}
				high, _ := op.Eval(op.MulHigh, k, k, x, y)
				want := new(big.Int).Mul(value(k, x), value(k, y))
				if value(k, high).Cmp(want.Rsh(want, k.Bits())) != 0 {
					t.Fatalf("mul.high %v %#x %#x = %#x, want %v", k, x, y, high, want)
				}
			}
		}
	}
}

func TestConvertMatchesGo(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Go's out-of-range conversions differ by processor")
	}
	for _, size := range []float64{0, 0.5, 1, 200, 7e4, 0x1p31, 3e9, 5e9, 0x1p63, 1e19, 0x1p64, 1e30, math.Inf(1), math.NaN()} {
		for _, f := range []float64{size, -size} {
			for k, want := range map[op.Kind]uint64{
				op.I8: uint64(int8(f)), op.I16: uint64(int16(f)), op.I32: uint64(int32(f)), op.I64: uint64(int64(f)),
				op.U8: uint64(uint8(f)), op.U16: uint64(uint16(f)), op.U32: uint64(uint32(f)), op.U64: uint64(f),
			} {
				if got, _ := op.Eval(op.Convert, op.F64, k, math.Float64bits(f), 0); got != want {
					t.Errorf("%v(%g) = %#x, want %#x", k, f, got, want)
				}
			}
		}
	}
}

func TestEveryOpHasItsOwnName(t *testing.T) {
	for o := op.Op(1); o.Valid(); o++ {
		if o.String() == "" || op.Named(o.String()) != o || (o.IsScalar() || o.IsWide()) == (o.Info().Form == op.Structural) {
			t.Errorf("op %d has a bad row: %+v", o, o.Info())
		}
	}
}
