package affine

import (
	"testing"

	mir "github.com/residua/residua/machineir"
)

// TestStridesAreTrue computes a few iterations of each op on affine operands, and compares the differences with its stride.
func TestStridesAreTrue(t *testing.T) {
	type operand struct {
		Stride
		first int64
	}
	operands := []operand{{Stride{Kind: Invariant}, 77}}
	for _, k := range []int64{0, 1, -3, 31, 63, MaxStride, 1 << 31, -1 << 40} {
		operands = append(operands, operand{Stride{Kind: Literal, Value: k}, k})
		if Small(k) {
			operands = append(operands, operand{Stride{Kind: Constant, By: k}, 1 << 24})
		}
	}
	constants := 0
	for _, c := range []struct {
		op       mir.Op
		to, from mir.Type
	}{
		{mir.Add, mir.I32, mir.I32}, {mir.Sub, mir.I64, mir.I64}, {mir.Neg, mir.I64, mir.I64}, {mir.Mul, mir.I32, mir.I32},
		{mir.Mul, mir.I64, mir.I64}, {mir.Shl, mir.I32, mir.I32}, {mir.Shl, mir.I64, mir.I64}, {mir.Narrow, mir.I32, mir.I64},
		{mir.Ext32S, mir.I64, mir.I32}, {mir.Ext32U, mir.I64, mir.I32}, {mir.Xor, mir.I64, mir.I64}, {mir.ShrU, mir.I64, mir.I64},
	} {
		for _, x := range operands {
			for _, y := range operands {
				s := OfOp(c.op, c.to, c.from, x.Stride, y.Stride)
				at := func(i int64) int64 {
					r, _ := mir.Fold(c.op, c.to, c.from, c.from.Wrap(x.first+i*x.By), c.from.Wrap(y.first+i*y.By))
					return r
				}
				for i := int64(1); i < 5 && s.Kind != Irregular; i++ {
					step := c.to.Wrap(at(i) - at(i-1))
					if step != c.to.Wrap(at(1)-at(0)) || s.Kind == Constant && step != s.By {
						t.Fatalf("%v of %+v and %+v changes by %d in iteration %d, but is said to be %+v", c.op, x, y, step, i, s)
					}
				}
				if s.Kind == Constant {
					constants++
				}
			}
		}
	}
	if constants < 1000 {
		t.Errorf("only %d strides are constant", constants)
	}
}
