package emit

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// A builder writes idioms of Machine IR. It knows nothing of the plan.
type builder struct {
	mir.Cursor
	program *mir.Program
	untidy  bool // whether it has left constants to fold or to hoist
}

// blockFor returns a new block whose parameters have the types of the values.
func (b *builder) blockFor(values []mir.Value) mir.BlockID {
	block, params := b.F.NewBlock(), b.F.List(values...)
	for i, x := range values {
		params[i] = b.F.New(mir.Instr{Op: mir.Param, Type: b.F.Type(x), Block: block})
	}
	b.F.Blocks[block].Params = params
	return block
}

// enter goes on in a block, and returns its parameters.
func (b *builder) enter(block mir.BlockID) []mir.Value {
	b.Block = block
	return b.F.Blocks[block].Params
}

// test goes on in a new block if a relation holds, and otherwise to another block.
func (b *builder) test(cond mir.Cond, x, y mir.Value, otherwise mir.BlockID, args ...mir.Value) {
	next := b.F.NewBlock()
	b.Branch(cond, x, y, b.Edge(next), b.Edge(otherwise, args...))
	b.Block = next
}

func (b *builder) times(x mir.Value, k int64) mir.Value {
	if j, ok := b.F.Const(x); ok {
		return b.Const(b.F.Type(x), j*k)
	}
	switch shift, ok := expr.Log2(k); {
	case k == 1:
		return x
	case ok:
		return b.OpImm(mir.Shl, x, shift)
	}
	return b.OpImm(mir.Mul, x, k)
}

func (b *builder) shifted(o mir.Op, x mir.Value, by int) mir.Value {
	if by == 0 {
		return x
	}
	return b.OpImm(o, x, int64(by))
}

// advanced returns start + stride*j, in the type of start.
func (b *builder) advanced(start mir.Value, stride int64, j mir.Value) mir.Value {
	if stride == 0 {
		return start
	}
	if b.F.Type(start) == mir.I32 {
		j = b.Convert(mir.Narrow, mir.I32, j)
	}
	if k, ok := b.F.Const(start); ok && stride > 0 && b.F.Type(start) != mir.Ptr {
		return b.Plus(b.times(j, stride), k)
	}
	return b.moved(start, b.times(j, expr.Abs(stride)), stride < 0)
}

// moved returns an integer or a pointer plus or, if down, minus a distance.
func (b *builder) moved(x, distance mir.Value, down bool) mir.Value {
	switch {
	case !down:
		return b.Add(x, distance)
	case b.F.Type(x) == mir.Ptr:
		return b.Add(x, b.Op(mir.Neg, distance))
	}
	return b.Op(mir.Sub, x, distance)
}

// apply writes a Binary op, a Minimum or a Maximum, on scalars or on vectors.
func (b *builder) apply(o mir.Op, x, y mir.Value) mir.Value {
	negate := func(x mir.Value) mir.Value { return b.OpImm(mir.Xor, x, expr.SignBit(b.F.Type(x))) }
	switch {
	case o == expr.Minimum:
		return b.Op(mir.Or, b.Op(mir.FMin, x, y), b.Op(mir.FMin, y, x))
	case o == expr.Maximum:
		return negate(b.apply(expr.Minimum, negate(x), negate(y)))
	case expr.IsMinMax(o) && !b.F.Type(x).IsVector():
		return b.Select(o.Order(), x, y, x, y)
	}
	return b.Op(o, x, y)
}

func (b *builder) blend(mask, x, y mir.Value) mir.Value {
	return b.Emit(mir.Instr{Op: mir.Blend, Type: b.F.Type(x)}, mask, x, y)
}

// firstLanes returns the mask that has as many lanes set as each lane of n says.
func (b *builder) firstLanes(n mir.Value) mir.Value {
	t := b.F.Type(n)
	b.untidy = b.untidy || b.F.Instrs[n].Op == mir.Const
	return b.Emit(mir.Instr{Op: mir.Mask, Type: t, Cond: mir.Gt}, n, b.Emit(mir.Instr{Op: mir.Iota, Type: t, Imm: 1}))
}

// pattern returns the constant of type t whose lanes are what a function gives.
func (b *builder) pattern(t mir.Type, of func(i int) int) mir.Value {
	return b.Pattern(b.program, t, func(i int) int64 { return int64(of(i)) })
}

// shuffle fills each lane of x, taken as I8 within every 16 bytes or as I32 across all, from the one that a function names.
func (b *builder) shuffle(x mir.Value, lane mir.Type, from func(i int) int) mir.Value {
	t, o := b.F.Type(x), mir.Lookup
	if lane == mir.I32 {
		if t.Size() == 16 {
			return x // it only serves to move data between groups of 16 bytes
		}
		o = mir.Permute
	}
	return b.Cast(b.Op(o, b.Cast(x, lane), b.pattern(t.As(lane), func(i int) int { return from(i%16) & 15 })), t.Lane())
}

// pad spreads records of size bytes over the lanes of x: each group of 16 bytes takes 12, and then each record moves within its group.
func (b *builder) pad(x mir.Value, size, lane int) mir.Value {
	x = b.shuffle(x, mir.I32, func(i int) int { return i/4*3 + i%4 })
	return b.shuffle(x, mir.I8, func(i int) int { return i/lane*size + i%lane })
}

// unpad undoes pad.
func (b *builder) unpad(x mir.Value, size, lane int) mir.Value {
	x = b.shuffle(x, mir.I8, func(i int) int { return i/size*lane + i%size })
	return b.shuffle(x, mir.I32, func(i int) int { return i/3*4 + i%3 })
}

func (b *builder) byteSwap(x mir.Value) mir.Value {
	return b.shuffle(x, mir.I8, func(i int) int { return i ^ (b.F.Type(x).Lane().Size() - 1) })
}

// popCount looks up each half of each byte in a table, and sums the bytes of each lane.
func (b *builder) popCount(x mir.Value) mir.Value {
	t := b.F.Type(x)
	table := b.pattern(t.As(mir.I8), func(i int) int { return bits.OnesCount(uint(i % 16)) })
	count := func(x mir.Value) mir.Value { return b.Op(mir.Lookup, table, b.OpImm(mir.And, b.Cast(x, mir.I8), 15)) }
	counts := b.Op(mir.Add, count(x), count(b.OpImm(mir.ShrU, b.Cast(x, mir.I16), 4)))
	switch t.Lane() {
	case mir.I8:
		return counts
	case mir.I64:
		return b.sumBytes(counts)
	}
	return b.OpImm(mir.ShrU, b.OpImm(mir.Mul, b.Cast(counts, t.Lane()), 0x01010101), int64(t.Bits()-8))
}

// sumBytes returns the sums of the unsigned bytes of a vector, in groups of eight.
func (b *builder) sumBytes(x mir.Value) mir.Value {
	t := b.F.Type(x)
	return b.Emit(mir.Instr{Op: mir.SumDiffs, Type: t.As(mir.I64)}, b.Cast(x, mir.I8), b.Const(t.As(mir.I8), 0))
}

// reduce combines the lanes in the first bytes of a vector by halving it, and returns the scalar.
func (b *builder) reduce(o mir.Op, x mir.Value, bytes int) mir.Value {
	lane := b.F.Type(x).Lane()
	for half := bytes / 2; half >= lane.Size(); half /= 2 {
		var upper mir.Value
		switch {
		case half >= 16:
			narrow := mir.VectorOf(lane, half/lane.Size())
			upper = b.Emit(mir.Instr{Op: mir.Half, Type: narrow, Imm: 1}, x)
			x = b.Emit(mir.Instr{Op: mir.Half, Type: narrow}, x)
		case half >= 4:
			upper = b.Emit(mir.Instr{Op: mir.Shuffle, Type: b.F.Type(x), Imm: int64(half/4) | int64(half/4+1)<<2}, x, x)
		default:
			upper = b.Cast(b.OpImm(mir.ShrU, b.Cast(x, mir.I32), int64(8*half)), lane)
		}
		x = b.apply(o, x, upper)
	}
	return b.Convert(mir.First, lane.Scalar(), x)
}
