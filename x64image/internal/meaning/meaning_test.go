package meaning

import (
	"math"
	"testing"

	ir "github.com/residua/residua/machineir"
)

func TestOpsAgreeWithTheCompiler(t *testing.T) {
	void := map[ir.Op]bool{
		ir.MemZero: true, ir.MemMove: true, ir.CtxStore: true, ir.StoreMasked: true,
		ir.Check: true, ir.Prefetch: true, ir.Call: true, ir.Exit: true, ir.Poll: true, ir.StackCheck: true,
	}
	for op := ir.Param; op <= ir.StoreMasked; op++ {
		info, in := op.Info(), ir.Instr{Op: op, Type: ir.I64}
		if void[op] || info.Form == ir.Stores {
			in.Type = ir.Void
		}
		for question, agree := range map[string]bool{
			"its form":              Form(op) == info.Form,
			"its width":             Width(op) == int(info.Width),
			"whether it has a sign": CopiesSign(op) == (info.Width != 0 && op.Is(ir.Signed)),
			"whether it commutes":   Commutes(op) == op.Is(ir.Commutes),
			"whether it acts":       Acts(&in) == op.Is(ir.Acts),
			"whether it is pure":    !Invariant(op) || op.Is(ir.Pure),
		} {
			if !agree {
				t.Errorf("%v: the compiler and the validator differ on %s", op, question)
			}
		}
	}
}

func TestRelationsAgreeWithTheCompiler(t *testing.T) {
	var samples []int64 // as integers, these have both signs
	for _, f := range []float64{-1, math.Copysign(0, -1), 0, 1, math.Inf(1), math.NaN()} {
		samples = append(samples, int64(math.Float64bits(f)))
	}
	for c := range ir.Cond(len(relations)) {
		if Swap(c) != c.Swap() || Not(c) != c.Not() {
			t.Errorf("%v: the validator swaps it to %v and negates it to %v, the compiler to %v and %v", c, Swap(c), Not(c), c.Swap(), c.Not())
		}
		r, operands := relations[c], ir.I64
		if r&float != 0 {
			operands = ir.F64
		}
		for _, x := range samples {
			for _, y := range samples {
				if got := r&outcome(r, x, y) != 0; got != c.Holds(operands, x, y) {
					t.Errorf("%v of %#x and %#x: only the validator says %v", c, x, y, got)
				}
			}
		}
	}
}

func outcome(r relation, x, y int64) relation {
	switch {
	case r&float != 0:
		return compare(math.Float64frombits(uint64(x)), math.Float64frombits(uint64(y)))
	case r&unsigned != 0:
		return compare(uint64(x), uint64(y))
	}
	return compare(x, y)
}

func compare[T int64 | uint64 | float64](x, y T) relation {
	switch {
	case x < y:
		return less
	case x == y:
		return equal
	case x > y:
		return greater
	}
	return unordered
}
