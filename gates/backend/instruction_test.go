package backend

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

func (g *generator) keep(v mir.Value) { g.scope = append(g.scope, v) }

func (g *generator) instruction() {
	pick(g, g.integer, g.integer, g.integer, g.integer, g.sum, g.float, g.float, g.convert, g.compare,
		g.load, g.load, g.store, g.modify, g.rare)()
}

// operand is a value, a constant, or a load that may be folded.
func (g *generator) operand(t mir.Type) mir.Value {
	switch g.IntN(8) {
	case 0:
		return g.constant(t)
	case 1:
		return g.Emit(mir.Instr{Op: mir.Load, Type: t, Imm: g.Int64N(maxOffset)}, g.address())
	case 2:
		if t == mir.I32 {
			return g.Convert(mir.Narrow, t, g.value(mir.I64))
		}
	}
	return g.value(t)
}

func (g *generator) integer() {
	t := g.integerType()
	x, y := g.operand(t), g.operand(t)
	switch g.IntN(13) {
	case 6:
		g.wideDivision()
	case 4:
		g.carries()
	case 5:
		g.pair(pick(g, mir.MulHighU, mir.MulHighU, mir.MulHighS), mir.Mul, x, y)
	case 0:
		g.keep(g.Op(pick(g, mir.Neg, mir.Not, mir.Clz, mir.Ctz, mir.PopCount, mir.ByteSwap), x))
	case 1:
		g.pair(pick(g, mir.DivS, mir.DivU), pick(g, mir.RemS, mir.RemU), x, g.OpImm(mir.Or, g.OpImm(mir.And, y, -3), 1))
	case 2, 3:
		g.keep(g.Op(pick(g, mir.Shl, mir.ShrU, mir.ShrS, mir.RotL, mir.RotR, mir.MulHighS, mir.MulHighU), x, y))
	default:
		g.keep(g.Op(pick(g, mir.Add, mir.Add, mir.Sub, mir.Mul, mir.And, mir.Or, mir.Xor, mir.AndNot), x, y))
	}
}

// pair applies one or both of two ops to the same operands, in either order.
func (g *generator) pair(first, second mir.Op, args ...mir.Value) {
	if g.oneIn(3) {
		first, second = second, first
	}
	g.keep(g.Op(first, args...))
	if !g.oneIn(4) {
		g.keep(g.Op(second, args...))
	}
}

// wideDivision divides two words by one, which may be the same as the lower, and prefetches at what need be no address.
func (g *generator) wideDivision() {
	y := g.OpImm(mir.Or, g.operand(mir.I64), 1)
	high := g.Op(mir.RemU, g.operand(mir.I64), y)
	g.pair(mir.DivWide, mir.RemWide, high, pick(g, high, y, g.operand(mir.I64), g.operand(mir.I64)), y)
	if g.oneIn(2) {
		g.Emit(mir.Instr{Op: mir.Prefetch}, g.Op(mir.Add, g.value(mir.I64), g.operand(mir.I64)))
	}
}

// carries makes a chain of carries or borrows, with gaps and with results that nothing uses.
func (g *generator) carries() {
	zero := g.Const(mir.I64, 0)
	c := pick(g, zero, zero, g.value(mir.I64))
	for range 1 + g.IntN(4) {
		ops := pick(g, [2]mir.Op{mir.AddCarry, mir.Carry}, [2]mir.Op{mir.SubBorrow, mir.Borrow})
		x, y := g.operand(mir.I64), pick(g, zero, g.operand(mir.I64), g.operand(mir.I64))
		if !g.oneIn(5) {
			g.keep(g.Op(ops[0], x, y, c))
		}
		c = g.Op(ops[1], x, y, c)
		if g.oneIn(4) {
			g.keep(c)
		}
	}
	if g.oneIn(40) {
		g.Emit(mir.Instr{Op: mir.Check, Cond: pick(g, mir.Eq, mir.Ne)}, c, zero)
	}
	g.keep(g.Op(pick(g, mir.Add, mir.Sub, mir.Xor), g.value(mir.I64), c))
}

// sum makes what LEA might compute.
func (g *generator) sum() {
	t := g.integerType()
	term := func() mir.Value {
		v := g.value(t)
		for g.oneIn(2) {
			v = g.OpImm(pick(g, mir.Add, mir.Sub, mir.Shl), v, pick[int64](g, 1, 2, 3, 4, 1<<28, -1<<31))
		}
		return v
	}
	g.keep(g.Op(mir.Add, term(), term()))
	if g.oneIn(2) {
		g.keep(g.Op(pick(g, mir.Add, mir.Sub), g.scope[len(g.scope)-1], g.constant(t)))
	}
}

func (g *generator) float() {
	t := g.floatType()
	x, y := g.operand(t), g.operand(t)
	switch g.IntN(5) {
	case 0:
		g.keep(g.Op(pick(g, mir.Sqrt, mir.Floor, mir.Ceil, mir.Trunc, mir.Nearest), x))
	case 1:
		g.keep(g.Op(pick(g, mir.And, mir.Or, mir.Xor, mir.AndNot), g.exact(x), g.exact(y)))
	default:
		g.keep(g.Op(pick(g, mir.Add, mir.Sub, mir.Mul, mir.FDiv, mir.FMin, mir.FMax), x, y))
	}
}

func (g *generator) convert() {
	whole, real := g.integerType(), g.floatType()
	c := pick(g, []struct {
		op       mir.Op
		to, from mir.Type
	}{
		{pick(g, mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U), whole, g.integerType()},
		{pick(g, mir.Ext32S, mir.Ext32U), mir.I64, whole}, {mir.Narrow, mir.I32, mir.I64},
		{mir.IntToFloat, real, whole}, {mir.FloatToInt, whole, real}, {mir.FloatToFloat, real, mir.F32 + mir.F64 - real},
		{mir.Bitcast, real, real - mir.F32 + mir.I32}, {mir.Bitcast, real - mir.F32 + mir.I32, real},
	}...)
	x := g.operand(c.from)
	if c.op == mir.Bitcast {
		x = g.exact(x)
	}
	g.keep(g.Convert(c.op, c.to, x))
}

func (g *generator) compare() {
	c, args := g.relation()
	if g.oneIn(4) && g.F.Type(args[0]) != mir.Ptr {
		args[g.IntN(2)] = g.operand(g.F.Type(args[0]))
	}
	switch n := g.IntN(4); {
	case n == 0:
		g.keep(g.Cmp(c, args[0], args[1]))
	case n == 1 && g.F.Type(args[0]) != mir.Ptr:
		g.keep(g.Emit(mir.Instr{Op: mir.Mask, Type: g.F.Type(args[0]), Cond: c}, args...))
	default:
		for more := true; more; more = g.oneIn(2) {
			t := pick(g, scalars...)
			g.keep(g.Select(pick(g, c, c.Not(), c.Swap()), args[0], args[1], g.value(t), g.value(t)))
		}
	}
}

func (g *generator) slot() mir.Value {
	return g.Emit(mir.Instr{Op: mir.SlotAddr, Type: mir.Ptr, Imm: 1})
}

// address returns one that is at least maxOffset+maxBlockOp bytes from the end of its memory.
func (g *generator) address() mir.Value {
	base := g.memory
	if g.oneIn(4) {
		base = g.slot()
	}
	if g.oneIn(2) {
		return base
	}
	index := g.OpImm(mir.And, g.value(g.integerType()), maxIndex)
	if g.F.Type(index) == mir.I32 {
		index = g.Convert(mir.Ext32U, mir.I64, index)
	}
	if g.oneIn(3) {
		index = g.OpImm(mir.Add, index, 1)
	}
	if g.oneIn(2) {
		index = g.OpImm(mir.Shl, index, g.Int64N(4))
	}
	if g.oneIn(4) { // counted from further on
		return g.Add(g.Plus(base, 8*(maxIndex+1)), g.Op(mir.Neg, index))
	}
	return g.Add(base, index)
}

func (g *generator) load() {
	in := mir.Instr{Op: mir.Load, Type: pick(g, scalars...), Imm: g.Int64N(maxOffset)}
	if in.Type.IsInt() && g.oneIn(2) {
		in.Op = mir.Load8S + mir.Op(g.IntN(2+in.Type.Size()/2))
	}
	address := g.address()
	if g.oneIn(20) {
		in.Imm, address = in.Imm+1<<40, g.Plus(address, -1<<40)
	}
	v := g.Emit(in, address)
	g.clean[v] = true
	g.keep(v)
}

func (g *generator) store() {
	if t := g.integerType(); g.oneIn(2) {
		g.Emit(mir.Instr{Op: mir.Store8 + mir.Op(g.IntN(1+t.Size()/4)), Imm: g.Int64N(maxOffset)}, g.address(), g.operand(t))
	} else {
		g.storeValue(g.value(pick(g, scalars...)))
	}
}

// storeValue puts v where little else is likely to overwrite it.
func (g *generator) storeValue(v mir.Value) {
	g.Emit(mir.Instr{Op: mir.Store, Imm: 8 * g.Int64N(memoryBytes/8)}, g.memory, g.exact(v))
}

func (g *generator) modify() {
	t, address, offset := g.integerType(), g.address(), g.Int64N(maxOffset)
	x, y := g.Emit(mir.Instr{Op: mir.Load, Type: t, Imm: offset}, address), g.operand(t)
	if g.oneIn(4) {
		g.store()
	}
	if g.oneIn(3) {
		x, y = y, x
	}
	g.Emit(mir.Instr{Op: mir.Store, Imm: offset}, address, g.Op(pick(g, mir.Add, mir.Sub, mir.And, mir.Or, mir.Xor), x, y))
}

func (g *generator) rare() {
	size := g.Const(mir.I64, g.Int64N(pick[int64](g, 20, maxBlockOp)))
	if g.oneIn(2) {
		size = g.OpImm(mir.And, g.value(mir.I64), pick[int64](g, 15, 255))
	}
	switch callee := g.index + 1; g.IntN(7) {
	case 0:
		g.Emit(mir.Instr{Op: mir.MemZero}, g.address(), size)
	case 1:
		g.Emit(mir.Instr{Op: mir.MemMove}, g.address(), g.address(), size)
	case 2:
		g.Emit(mir.Instr{Op: mir.Poll}, size)
	case 3:
		g.Emit(mir.Instr{Op: mir.Check, Cond: mir.Ne}, g.operand(mir.I64), g.Const(mir.I64, pick[int64](g, 77, 77, 77, 1)))
	case 4:
		g.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(0)}, g.exact(g.value(mir.F64)))
		g.keep(g.Emit(mir.Instr{Op: mir.CtxLoad, Type: pick(g, scalars...), Imm: abi.Word(0)}))
	default:
		if callee < len(g.program.Funcs) {
			g.Emit(mir.Instr{Op: mir.Call, Imm: int64(callee)}, g.callArguments(callee)...)
			for i, t := range g.program.Funcs[callee].Results {
				g.keep(g.Emit(mir.Instr{Op: mir.Result, Type: t, Imm: int64(i)}))
			}
		}
	}
}
