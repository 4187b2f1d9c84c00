package simplify_test

import (
	"slices"
	"testing"

	mir "github.com/residua/residua/machineir"
)

// An operand emits an expression in the function in hand. A step emits one from another.
type (
	operand func() mir.Value
	step    func(mir.Value) mir.Value
)

// operands returns x, y and some constants.
func (c *trial) operands(constants ...int64) []operand {
	all := []operand{func() mir.Value { return c.x }, func() mir.Value { return c.y }}
	for _, k := range constants {
		all = append(all, func() mir.Value { return c.Const(c.typ, k) })
	}
	return all
}

func (c *trial) least() int64 { return c.typ.Wrap(1 << (c.typ.Bits() - 1)) }

// constants adds to a few those that only -full has time for.
func (c *trial) constants(few ...int64) []int64 {
	if *full {
		few = append(few, -2, 2, 3, 4, 7, 0xffff, int64(c.typ.Bits()), c.least(), ^c.least())
	}
	slices.Sort(few)
	return slices.Compact(few)
}

// binarySteps applies each op with each operand on its right, and with x, y or the first constant on its left.
func (c *trial) binarySteps(operands []operand, ops ...mir.Op) (steps []step) {
	for _, o := range ops {
		for i, other := range operands {
			steps = append(steps, func(v mir.Value) mir.Value { return c.Op(o, v, other()) })
			if i < 3 && (*full || o == mir.Add || o == mir.Sub || o == mir.Shl) {
				steps = append(steps, func(v mir.Value) mir.Value { return c.Op(o, other(), v) })
			}
		}
	}
	return steps
}

// unarySteps has the ops of one operand, and the conversions to the other integer type and back.
func (c *trial) unarySteps() (steps []step) {
	for _, o := range []mir.Op{mir.Neg, mir.Not, mir.ByteSwap, mir.Clz, mir.Ctz, mir.PopCount} {
		steps = append(steps, func(v mir.Value) mir.Value { return c.Op(o, v) })
	}
	for o := mir.Ext8S; o <= mir.Ext32U; o++ {
		if int(o.Info().Width) < c.typ.Size() {
			steps = append(steps, func(v mir.Value) mir.Value { return c.Op(o, v) })
		}
		steps = append(steps, func(v mir.Value) mir.Value {
			if c.typ == mir.I32 {
				return c.Convert(mir.Narrow, mir.I32, c.Convert(o, mir.I64, v))
			}
			return c.Convert(o, mir.I64, c.Convert(mir.Narrow, mir.I32, v))
		})
		if c.typ == mir.I64 {
			steps = append(steps, func(v mir.Value) mir.Value {
				if o >= mir.Ext32S {
					return c.Convert(o, mir.I64, c.Convert(mir.Narrow, mir.I32, c.Op(o, v)))
				}
				return c.Convert(mir.Ext32S, mir.I64, c.Convert(o, mir.I32, v))
			})
		}
	}
	return steps
}

func (c *trial) eachPair(steps []step) {
	for _, inner := range steps {
		for _, outer := range steps {
			c.try(func() mir.Value { return outer(inner(c.x)) })
		}
	}
}

func TestAlgebra(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		operands := c.operands(append([]int64{0}, c.constants(-1, 1, 4, 0xff, int64(c.typ.Bits()-1))...)...)
		c.eachPair(append(c.unarySteps(), c.binarySteps(operands, mir.Add, mir.Sub, mir.Mul, mir.DivS, mir.DivU, mir.RemS, mir.RemU,
			mir.And, mir.Or, mir.Xor, mir.AndNot, mir.Shl, mir.ShrU, mir.ShrS, mir.RotL, mir.RotR)...))
	})
}

// TestLongerPatterns has the rules that look at three instructions.
func TestLongerPatterns(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		width := int64(c.typ.Bits())
		parts := c.binarySteps(c.operands(1, width-2, width-1), mir.Add, mir.Shl, mir.ShrU, mir.ShrS)
		for _, o := range []mir.Op{mir.Sub, mir.And, mir.Or, mir.Xor} {
			for _, left := range parts {
				for _, right := range parts {
					c.try(func() mir.Value { return c.Op(o, left(c.x), right(c.x)) })
				}
			}
		}
		for _, inner := range c.unarySteps() {
			for _, outer := range c.unarySteps() {
				c.try(func() mir.Value { return outer(c.OpImm(mir.Add, inner(c.x), 0x7f)) })
			}
		}
		for o := mir.Shl; o <= mir.RotR; o++ {
			for mask := range 2 * width {
				c.try(func() mir.Value { return c.Op(o, c.x, c.OpImm(mir.And, c.y, mask)) })
			}
		}
	})
}

func TestPointers(t *testing.T) {
	eachType(t, []mir.Type{mir.I64}, func(c *trial) {
		offsets := append(c.operands(0, 1, -1, c.least()), func() mir.Value { return c.Op(mir.Neg, c.x) })
		for _, first := range offsets {
			for _, second := range offsets {
				c.try(func() mir.Value { return c.Address(c.Add(c.Add(c.Const(mir.Ptr, 0), first()), second())) })
			}
		}
	})
}

func TestFloats(t *testing.T) {
	eachType(t, floats, func(c *trial) {
		for _, o := range []mir.Op{mir.Add, mir.Sub, mir.Mul, mir.FDiv, mir.And, mir.Or, mir.Xor} {
			c.eachPair(c.binarySteps(c.operands(c.xs...), o))
		}
		c.eachChoice(mir.FEq, mir.FNotGe, c.operands(0))
	})
}

func TestChoices(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		c.eachChoice(mir.Eq, mir.ULe, c.operands(c.constants(0, 1)...))
		for inner := mir.Eq; inner <= mir.ULe; inner++ {
			c.try(func() mir.Value { return c.OpImm(mir.Xor, c.Cmp(inner, c.x, c.y), 1) })
			for outer := mir.Eq; outer <= mir.ULe; outer++ {
				for _, k := range c.constants(-1, 0, 1) {
					test := func(v mir.Value) mir.Value { return c.Cmp(outer, v, c.Const(c.F.Type(v), k)) }
					c.try(func() mir.Value { return test(c.Convert(mir.Ext32U, mir.I64, c.Cmp(inner, c.x, c.y))) })
					c.try(func() mir.Value { return test(c.Select(inner, c.x, c.y, c.Const(c.typ, -1), c.Const(c.typ, 1))) })
				}
			}
		}
	})
}

func (c *trial) eachChoice(first, last mir.Cond, operands []operand) {
	for cond := first; cond <= last; cond++ {
		for _, other := range operands {
			c.try(func() mir.Value { return c.Emit(mir.Instr{Op: mir.Mask, Type: c.typ, Cond: cond}, other(), c.x) })
			for _, yes := range operands {
				for _, no := range operands {
					c.try(func() mir.Value { return c.Select(cond, c.x, other(), yes(), no()) })
				}
			}
		}
	}
}

// TestDivision tries dividends of every width. A multiplier that is too large or too small first
// goes wrong next to the greatest multiple of the divisor, so those are the inputs.
func TestDivision(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		width := c.typ.Bits()
		var divisors []int64
		for d := range int64(choose(*full, 2000, 32)) {
			divisors = append(divisors, d+1, -d-1)
		}
		for n := uint(6); n < width; n += choose[uint](*full, 1, 5) {
			divisors = append(divisors, 1<<n-1, 1<<n, 1<<n+1, -1<<n-1, 3<<(n-1))
		}
		for _, d := range append(divisors, c.least()) {
			for n := uint(1); n <= width; n++ {
				mask := int64(1)<<n - 1
				c.xs = c.xs[:0]
				for _, top := range []uint64{uint64(mask), uint64(mask) >> 1} {
					multiple := int64(top - top%c.typ.Unsigned(max(d, -d)))
					for _, x := range []int64{multiple - 1, multiple, int64(top), -multiple, 1 - multiple, ^int64(top)} {
						c.xs = append(c.xs, c.typ.Wrap(x))
					}
				}
				for o := mir.DivS; o <= mir.RemU; o++ {
					c.try(func() mir.Value { return c.OpImm(o, c.OpImm(mir.And, c.x, mask), d) })
				}
			}
		}
	})
}

func (c *trial) check(cond mir.Cond, x, y mir.Value) {
	c.Emit(mir.Instr{Op: mir.Check, Cond: cond}, x, y)
}

// TestProofs asks each question about an expression of x, after each assumption about x and about the signs of x and y.
func TestProofs(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		steps := append(c.binarySteps(c.operands(c.constants(-1, 2)...)[1:], mir.Add, mir.Sub, mir.And, mir.ShrU, mir.RemS, mir.RemU),
			func(v mir.Value) mir.Value { return v },
			func(v mir.Value) mir.Value { return c.Select(mir.Lt, v, c.y, v, c.y) },
			func(v mir.Value) mir.Value { return c.Select(mir.ULt, v, c.y, c.y, v) })
		if !*full {
			c.xs = []int64{c.least(), -2, -1, 0, 1, 2, 3, ^c.least()}
			c.ys = c.xs
		}
		for assumed := mir.Eq; assumed <= mir.ULe; assumed++ {
			for signs := range 4 {
				for _, step := range steps {
					for _, bound := range c.operands(0) {
						c.try(func() mir.Value {
							for i, v := range []mir.Value{c.x, c.y} {
								if signs>>i&1 != 0 {
									c.check(mir.Ge, v, c.Const(c.typ, 0))
								}
							}
							c.check(assumed, c.x, c.y)
							return c.answers(step(c.x), bound())
						})
					}
				}
			}
		}
	})
}

// answers returns a number with one bit for each way to compare x with y. The other relations are their negations.
func (c *trial) answers(x, y mir.Value) mir.Value {
	bits := c.Cmp(mir.Eq, x, y)
	for _, cond := range []mir.Cond{mir.Lt, mir.Gt, mir.ULt, mir.UGt} {
		bits = c.Op(mir.Add, c.Op(mir.Add, bits, bits), c.Cmp(cond, x, y))
	}
	return bits
}

// TestInduction has loops from x that test their counter, or its next value, against y, and make one check of it.
func TestInduction(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		if !*full {
			c.xs = []int64{c.least(), c.least() + 2, -1, 0, 1, 4, ^c.least() - 2, ^c.least()}
			c.ys = c.xs
		}
		for stays := mir.Ne; stays <= mir.ULe; stays++ {
			for _, by := range c.constants(-2, -1, 1, 2) {
				for shape := range 4 {
					for _, checked := range []mir.Cond{mir.Lt, mir.Le, mir.Gt, mir.Ge, mir.ULt} {
						for _, bound := range c.operands()[choose(checked == mir.ULt, 1, 0):] {
							c.try(func() mir.Value { return c.loop(stays, by, shape&1 != 0, shape&2 != 0, checked, bound()) })
						}
					}
				}
			}
		}
	})
}

func (c *trial) loop(stays mir.Cond, by int64, testsNext, guarded bool, checked mir.Cond, bound mir.Value) mir.Value {
	if guarded {
		c.check(mir.Ge, c.x, c.Const(c.typ, 0))
		c.check(stays, c.x, c.y)
	}
	head, exit, stride := c.F.NewBlock(), c.F.NewBlock(), c.Const(c.typ, by)
	c.Jump(head, c.x)
	c.Block = head
	i := c.F.NewParam(head, c.typ)
	c.check(checked, i, bound)
	next := c.Op(mir.Add, i, stride)
	c.Branch(stays, choose(testsNext, next, i), c.y, c.Edge(head, next), c.Edge(exit))
	c.Block = exit
	return i
}

// TestBranches has two tests of x against constants in a row, and switches after one.
func TestBranches(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		c.ys = c.ys[:1]
		for first := mir.Eq; first <= mir.ULe; first++ {
			for _, a := range c.constants(-2, 0, 2) {
				for second := mir.Eq; second <= mir.ULe; second++ {
					for _, b := range c.constants(-2, 0, 1, 2) {
						c.try(func() mir.Value {
							return c.afterTest(first, a, func(k mir.Value, yes, no mir.Edge) { c.Branch(second, c.x, k, yes, no) }, b)
						})
					}
				}
				for _, cases := range [][]int64{{0}, {0, 1}, {-1, 0, 1, 2}, {0, 2}} {
					c.try(func() mir.Value {
						return c.afterTest(first, a, func(_ mir.Value, yes, no mir.Edge) {
							edges := append(slices.Repeat([]mir.Edge{yes}, len(cases)), no)
							c.End(mir.End{Kind: mir.Switch, Cases: cases, Edges: edges}, c.x)
						}, 0)
					})
				}
			}
		}
	})
}

// afterTest gives 1 if cond holds of x and a, and end, which is given the constant b, then takes its first edge.
func (c *trial) afterTest(cond mir.Cond, a int64, end func(b mir.Value, yes, no mir.Edge), b int64) mir.Value {
	passed, join := c.F.NewBlock(), c.F.NewBlock()
	zero, one, k := c.Const(c.typ, 0), c.Const(c.typ, 1), c.Const(c.typ, b)
	c.Branch(cond, c.x, c.Const(c.typ, a), c.Edge(passed), c.Edge(join, zero))
	c.Block = passed
	end(k, c.Edge(join, one), c.Edge(join, zero))
	c.Block = join
	return c.F.NewParam(join, c.typ)
}

// TestTwoParameters has loops whose second parameter may follow the first, keep its value, or always pass the latch's test.
func TestTwoParameters(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		steps := append(c.binarySteps(c.operands(1, 2)[2:], mir.Add, mir.Sub, mir.ShrS), func(v mir.Value) mir.Value { return v })
		for _, cond := range []mir.Cond{mir.Lt, mir.Ge, mir.ULt} {
			for _, stepI := range steps {
				for _, stepJ := range steps {
					for shape := range 4 {
						c.try(func() mir.Value {
							c.check(mir.Ge, c.x, c.Const(c.typ, 0))
							c.check(cond, c.x, c.y)
							head, exit := c.F.NewBlock(), c.F.NewBlock()
							c.Jump(head, c.x, c.Plus(c.x, int64(shape&1)))
							c.Block = head
							i, j := c.F.NewParam(head, c.typ), c.F.NewParam(head, c.typ)
							c.check(mir.ULt, i, c.y)
							next := stepI(i)
							c.Branch(cond, next, c.y, c.Edge(head, next, stepJ(choose(shape&2 != 0, i, j))), c.Edge(exit))
							c.Block = exit
							return j
						})
					}
				}
			}
		}
	})
}

// TestComparedResults compares the result of each op with a constant, where an earlier check may have fixed y.
func TestComparedResults(t *testing.T) {
	eachType(t, ints, func(c *trial) {
		for _, step := range c.binarySteps(c.operands(c.constants(-4, 1, 3, 4)...), mir.Sub, mir.Xor, mir.RemS, mir.DivS, mir.Shl) {
			for _, k := range c.constants(0, 1) {
				for _, known := range []mir.Cond{mir.Eq, mir.Ne} {
					c.try(func() mir.Value {
						c.check(known, c.y, c.Const(c.typ, 2))
						return c.answers(step(c.x), c.Const(c.typ, k))
					})
				}
			}
		}
	})
}
