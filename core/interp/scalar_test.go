package interp_test

import (
	"errors"
	"math"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

func edgeValues(k op.Kind) (values []uint64) {
	switch {
	case k == op.Bool:
		return []uint64{0, 1}
	case k.IsFloat():
		for _, x := range []float64{0, math.Copysign(0, -1), 1, -2.5, 300.7, 0x1p31, 0x1p63, -0x1p63, 1e30, math.Inf(-1), math.NaN()} {
			values = append(values, k.FloatBits(x))
		}
		return values
	}
	least, greatest := k.Limits()
	for _, n := range []int64{0, 1, -1, -7, 3, int64(k.Bits()), 65, int64(least), int64(greatest)} {
		values = append(values, k.Wrap(uint64(n)))
	}
	return values
}

func prepare(t testing.TB, p *core.Program, err error) *interp.Program {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	return interp.New(checked)
}

// TestScalarOps holds every faster opcode to op.Eval, with the last operand given at run time and as a constant.
func TestScalarOps(t *testing.T) {
	for o := range op.ScalarOps {
		for k := op.Bool; k.IsScalar(); k++ {
			for other := op.Bool; other.IsScalar(); other++ {
				info := o.Info()
				fits := other == k
				if info.Form == op.Shift {
					fits = other.IsInt()
				} else if info.Form == op.Cast {
					fits = info.To.Has(other) && (o != op.Bitcast || other.Bits() == k.Bits())
				}
				if fits && info.Kinds.Has(k) {
					testScalarOp(t, o, k, other)
				}
			}
		}
	}
}

func testScalarOp(t *testing.T, o op.Op, k, other op.Kind) {
	result, ys := core.Scalar(k), edgeValues(other)
	switch o.Info().Form {
	case op.Comparison, op.Predicate:
		result = core.Bool
	case op.Cast:
		result = core.Scalar(other)
	}
	arity := 1
	if form := o.Info().Form; form == op.Binary || form == op.Shift || form == op.Comparison {
		arity = 2
	}
	b := build.New()
	for i := range len(ys) + 1 {
		f := b.Func("", result)
		args := []build.Value{f.Param("x", core.Scalar(k)), f.Param("y", core.Scalar(other))}
		if i < len(ys) {
			args[1] = f.Const(core.Scalar(other), ys[i])
		}
		v := f.Emit(o, 0, result, args[:arity]...)
		if result == core.Bool && i%2 == 0 {
			v = f.Choose(v, func() build.Value { return f.Bool(true) }, func() build.Value { return f.Bool(false) })
		}
		f.Return(v)
	}
	src, err := b.Program()
	p, env, got := prepare(t, src, err), new(interp.Env), []uint64{0}
	for _, x := range edgeValues(k) {
		for i, y := range ys {
			want, fault := op.Eval(o, k, other, x, y)
			for _, fn := range []int{i, len(ys)} {
				err := p.Run(env, fn, []uint64{x, y}, got)
				bothNaN := result.Kind().IsFloat() && math.IsNaN(result.Kind().Float(want)) && math.IsNaN(result.Kind().Float(got[0]))
				if fault != op.NoFault && !errors.Is(err, fault) || fault == op.NoFault && (err != nil || got[0] != want && !bothNaN) {
					t.Fatalf("%v %v %v of %#x, %#x = %#x, %v; want %#x, %v", o, k, other, x, y, got[0], err, want, fault)
				}
			}
		}
	}
}
