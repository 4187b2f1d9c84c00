package opt_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// A generator makes random programs that favour what the optimizer reasons about:
// counted loops near the limits of their types, affine indices, repeated tests and recursion.
// Every function takes an array of words with its length, and three integers. Its variables are fields of a slot.
type generator struct {
	*rand.Rand
	mir.Cursor
	p              *mir.Program
	fn             int
	array, length  mir.Value
	frame          mir.Value
	counters       []int64 // the variables of the loops around the cursor
	exits, repeats []mir.BlockID
	budget         int
}

const (
	freeVariables = 5
	variables     = 10
	localWords    = 4
)

var edgeValues = []int64{
	math.MaxInt64, math.MaxInt64 - 1, math.MaxInt64 - 5, math.MinInt64, math.MinInt64 + 3,
	math.MaxInt32, math.MaxInt32 - 2, math.MinInt32, math.MinInt32 + 2, math.MaxUint32, 1 << 32, 255, 256, 1000003,
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func number(r *rand.Rand) int64 {
	if r.IntN(7) == 0 {
		return pick(r, edgeValues...)
	}
	return r.Int64N(14) - 3
}

func generate(r *rand.Rand) *mir.Program {
	g := &generator{Rand: r, p: &mir.Program{Traps: []mir.Trap{{Fault: op.Bounds}, {Fault: op.User}}}}
	g.p.Data.Bytes = make([]byte, 32)
	for i := range g.p.Data.Bytes {
		g.p.Data.Bytes[i] = byte(r.Uint32())
	}
	g.p.Funcs = make([]*mir.Func, 1+r.IntN(3))
	for g.fn = range g.p.Funcs {
		g.function()
	}
	return g.p
}

func (g *generator) function() {
	f := mir.NewFunc(fmt.Sprint("f", g.fn), 64)
	g.p.Funcs[g.fn], f.Slots, g.budget = f, []mir.Slot{{Size: 8 * variables}, {Size: 8 * localWords}, {Size: 16}}, 3+g.IntN(20)
	g.Cursor = mir.Cursor{F: f, Block: f.NewBlock()}
	g.array, g.length = f.NewParam(0, mir.Ptr), f.NewParam(0, mir.I64)
	if g.fn == 0 {
		f.Instrs[g.array].Shape = g.p.AddShape(mir.Shape{Elem: 8, Count: 1})
	}
	g.frame = g.slot(0)
	for i, slot := range f.Slots {
		g.Emit(mir.Instr{Op: mir.MemZero}, g.slot(int64(i)), g.Const(mir.I64, slot.Size))
	}
	g.setView(g.array, g.length)
	for i := range int64(3) {
		g.set(i, f.NewParam(0, mir.I64))
	}
	if g.fn > 0 {
		f.Results = []mir.Type{mir.I64}
	}
	g.statements(8)
	sum := g.get(0)
	for i := range int64(freeVariables - 1) {
		sum = g.Op(mir.Add, g.OpImm(mir.Mul, sum, 31), g.get(i+1))
	}
	g.leave(sum)
}

func (g *generator) leave(v mir.Value) {
	if g.fn > 0 {
		g.End(mir.End{Kind: mir.Return}, v)
		return
	}
	g.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Result0}, v)
	g.End(mir.End{Kind: mir.Return})
}

func (g *generator) slot(i int64) mir.Value {
	return g.Emit(mir.Instr{Op: mir.SlotAddr, Type: mir.Ptr, Imm: i})
}

func (g *generator) get(i int64) mir.Value {
	return g.Emit(mir.Instr{Op: mir.Load, Type: mir.I64, Imm: 8 * i}, g.frame)
}

func (g *generator) set(i int64, v mir.Value) {
	g.Emit(mir.Instr{Op: mir.Store, Imm: 8 * i}, g.frame, v)
}

// view loads the one variable that holds a view.
func (g *generator) view() (at, length mir.Value) {
	slot := g.slot(2)
	return g.Emit(mir.Instr{Op: mir.Load, Type: mir.Ptr, Memory: mir.ViewWord}, slot),
		g.Emit(mir.Instr{Op: mir.Load, Type: mir.I64, Memory: mir.ViewWord, Imm: 8}, slot)
}

func (g *generator) setView(at, length mir.Value) {
	slot := g.slot(2)
	g.Emit(mir.Instr{Op: mir.Store, Memory: mir.ViewWord}, slot, at)
	g.Emit(mir.Instr{Op: mir.Store, Memory: mir.ViewWord, Imm: 8}, slot, length)
}

// changeView drops the view's first element, or makes it the local array under some condition.
func (g *generator) changeView() {
	at, length := g.view()
	if g.IntN(2) == 0 {
		g.check(mir.ULe, g.Const(mir.I64, 1), length, 0)
		g.setView(g.Plus(at, 8), g.Plus(length, -1))
		return
	}
	cond, x, y := g.relation()
	if g.IntN(3) == 0 {
		cond, x, y = mir.Eq, at, g.array
	}
	g.setView(g.Select(cond, x, y, g.slot(1), at), g.Select(cond, x, y, g.Const(mir.I64, localWords), length))
}

func (g *generator) newPos() {
	g.Pos = g.p.Positions.Add(core.Position{Line: len(g.p.Positions) + 1})
}

func (g *generator) check(cond mir.Cond, x, y mir.Value, trap int64) {
	g.newPos()
	g.Emit(mir.Instr{Op: mir.Check, Cond: cond, Imm: trap}, x, y)
}

func (g *generator) as(t mir.Type, v mir.Value) mir.Value {
	switch g.F.Type(v) {
	case t:
		return v
	case mir.I64:
		return g.Convert(mir.Narrow, t, v)
	}
	return g.Convert(pick(g.Rand, mir.Ext32S, mir.Ext32U), t, v)
}

func (g *generator) atom(t mir.Type) mir.Value {
	switch n := g.IntN(8); {
	case n < 2:
		return g.Const(t, number(g.Rand))
	case n == 2:
		return g.as(t, g.length)
	case n < 5 && len(g.counters) > 0:
		return g.as(t, g.get(pick(g.Rand, g.counters...)))
	}
	return g.as(t, g.get(g.Int64N(freeVariables)))
}

// address returns that of a checked element of the array, or now and then of a local or a constant one.
func (g *generator) address(writable bool) mir.Value {
	index := g.atom(mir.I64)
	if len(g.counters) > 0 && g.IntN(4) > 0 {
		index = g.get(g.counters[len(g.counters)-1])
	}
	switch g.IntN(8) {
	case 0, 1:
		index = g.OpImm(mir.Add, index, g.Int64N(5)-1)
	case 2:
		index = g.Op(pick(g.Rand, mir.Add, mir.Sub, mir.Mul), g.atom(mir.I64), index)
	case 3:
		index = g.OpImm(mir.And, index, 3)
	case 4:
		index = g.as(mir.I64, g.OpImm(mir.Add, g.as(mir.I32, index), 1))
	}
	base, length := g.array, g.length
	if g.IntN(6) == 0 {
		base, length = g.view()
	}
	if g.IntN(8) == 0 {
		base, length = g.slot(1), g.Const(mir.I64, localWords)
		if g.IntN(4) == 0 { // Only the check bounds the index.
			g.check(mir.ULt, index, length, 0)
		} else if g.IntN(2) == 0 { // an array among the variables
			base, length = g.Plus(g.frame, 8*(freeVariables-2)), g.Const(mir.I64, 2)
			index = g.OpImm(mir.And, index, 1)
		} else {
			index = g.OpImm(mir.And, index, 3)
			if !writable && g.IntN(2) == 0 {
				base = g.Emit(mir.Instr{Op: mir.DataAddr, Type: mir.Ptr})
			}
		}
	}
	g.check(mir.ULt, index, length, 0)
	return g.Add(base, g.OpImm(mir.Shl, index, 3))
}

func (g *generator) expression(t mir.Type, depth int) mir.Value {
	if depth == 0 {
		return g.atom(t)
	}
	x := g.expression(t, g.IntN(depth))
	switch g.IntN(13) {
	case 8:
		return g.bytes(t)
	case 0, 1:
		return g.Emit(mir.Instr{Op: pick(g.Rand, mir.Load, mir.Load, mir.Load8U, mir.Load16S), Type: t}, g.address(false))
	case 2:
		return g.as(t, g.expression(mir.I32+mir.I64-t, depth-1))
	case 3:
		return g.Convert(pick(g.Rand, mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U), t, x)
	case 4:
		return g.Op(pick(g.Rand, mir.Neg, mir.Not, mir.PopCount), x)
	case 5:
		cond, a, b := g.relation()
		if g.IntN(2) == 0 {
			return g.as(t, g.Cmp(cond, a, b))
		}
		return g.Select(cond, a, b, g.as(t, pick(g.Rand, a, x)), g.as(t, pick(g.Rand, b, g.atom(t))))
	case 6:
		y := g.atom(t)
		g.check(mir.UGt, g.OpImm(mir.Add, y, 1), g.Const(t, 1), 1)
		return g.Op(pick(g.Rand, mir.DivS, mir.DivU, mir.RemS, mir.RemU), x, y)
	case 7: // A float that is not a NaN, as bits.
		f := g.Convert(mir.Bitcast, mir.F64, g.OpImm(mir.And, g.as(mir.I64, x), math.MaxInt64>>1))
		return g.as(t, g.Convert(mir.Bitcast, mir.I64, g.OpImm(pick(g.Rand, mir.Add, mir.Mul, mir.FDiv), f, int64(math.Float64bits(2)))))
	}
	return g.Op(pick(g.Rand, mir.Add, mir.Add, mir.Sub, mir.Sub, mir.Mul, mir.And, mir.Or, mir.Xor, mir.Shl, mir.ShrU, mir.ShrS), x, g.expression(t, g.IntN(depth)))
}

func (g *generator) relation() (mir.Cond, mir.Value, mir.Value) {
	t := pick(g.Rand, mir.I64, mir.I64, mir.I32)
	return mir.Cond(g.IntN(int(mir.ULe) + 1)), g.expression(t, g.IntN(2)), g.atom(t)
}

// leaveIf goes to a block if a random relation holds, and otherwise on in a new one.
func (g *generator) leaveIf(to mir.BlockID) {
	cond, x, y := g.relation()
	next := g.F.NewBlock()
	g.Branch(cond, x, y, g.Edge(to), g.Edge(next))
	g.Block = next
}

func (g *generator) statements(most int) {
	for n := 1 + g.IntN(most); n > 0 && g.budget > 0; n-- {
		g.budget--
		g.statement()
	}
}

func (g *generator) statement() {
	switch n := g.IntN(17); {
	case n == 16:
		g.changeView()
	case n < 3:
		g.choice()
	case n < 7 && freeVariables+len(g.counters) < variables-2:
		g.loop()
	case n == 7 && len(g.exits) > 0:
		g.leaveIf(pick(g.Rand, pick(g.Rand, g.exits...), g.repeats[len(g.repeats)-1]))
	case n == 8 && len(g.p.Funcs) > 1:
		g.call()
	case n == 9:
		g.storeEither()
	case n < 13:
		v := g.expression(mir.I64, 2)
		g.Emit(mir.Instr{Op: pick(g.Rand, mir.Store, mir.Store, mir.Store8, mir.Store32)}, g.address(true), v)
	default:
		x := g.Int64N(freeVariables)
		v := g.expression(mir.I64, 3)
		g.set(x, pick(g.Rand, v, g.Op(mir.Add, g.get(x), v), g.Const(mir.I64, number(g.Rand))))
	}
}

// storeEither stores one of two values to the same element, in the arms of a branch.
func (g *generator) storeEither() {
	arms, join := [2]mir.BlockID{g.F.NewBlock(), g.F.NewBlock()}, g.F.NewBlock()
	cond, x, y := g.relation()
	index := g.atom(mir.I64)
	g.Branch(cond, x, y, g.Edge(arms[0]), g.Edge(arms[1]))
	for _, g.Block = range arms {
		g.check(mir.ULt, index, g.length, 0)
		g.Emit(mir.Instr{Op: mir.Store}, g.Add(g.array, g.OpImm(mir.Shl, index, 3)), g.atom(mir.I64))
		g.set(g.Int64N(freeVariables), g.atom(mir.I64))
		g.Jump(join)
	}
	g.Block = join
}

// bytes joins adjacent bytes of an element, in one order or the other.
func (g *generator) bytes(t mir.Type) mir.Value {
	address, n, reverse := g.address(false), pick[int64](g.Rand, 2, 2, 3, 4, int64(t.Size())), g.IntN(2) == 0
	word := g.Const(t, 0)
	for i := range n {
		b := g.as(t, g.Emit(mir.Instr{Op: mir.Load8U, Type: mir.I32, Imm: i}, address))
		if reverse {
			i = n - 1 - i
		}
		word = g.Op(mir.Or, word, g.OpImm(mir.Shl, b, 8*i))
	}
	return word
}

func (g *generator) choice() {
	join, edges := g.F.NewBlock(), make([]mir.Edge, 2+g.IntN(5)/4*2)
	for i := range edges {
		edges[i].To = g.F.NewBlock()
	}
	if cond, x, y := g.relation(); len(edges) == 2 {
		g.Branch(cond, x, y, edges[0], edges[1])
	} else {
		g.End(mir.End{Kind: mir.Switch, Cases: []int64{0, 1, 3}, Edges: edges}, x)
	}
	for _, edge := range edges {
		g.Block = edge.To
		if g.IntN(3) > 0 {
			g.statements(2)
		}
		g.newPos()
		if g.IntN(30) == 0 {
			g.End(mir.End{Kind: mir.Raise, Imm: g.Int64N(2)})
		} else {
			g.Jump(join)
		}
	}
	g.Block = join
}

func (g *generator) loop() {
	counter, t := int64(freeVariables+len(g.counters)), pick(g.Rand, mir.I64, mir.I64, mir.I64, mir.I32)
	first, limit := pick(g.Rand, g.Const(t, g.Int64N(3)), g.atom(t)), pick(g.Rand, g.as(t, g.length), g.Const(t, g.Int64N(9)), g.atom(t))
	cond, by := pick(g.Rand, mir.Lt, mir.Lt, mir.Lt, mir.Le, mir.ULt, mir.ULe, mir.Ne), pick[int64](g.Rand, 1, 1, 1, 2, 3)
	if g.IntN(8) == 0 {
		limit = g.OpImm(mir.Add, first, g.Int64N(8))
	}
	if g.IntN(4) == 0 {
		first, limit, cond, by = g.OpImm(mir.Add, limit, -1), first, cond.Swap(), -by
	}
	g.set(counter, g.as(mir.I64, first))
	test, body, step, exit := g.F.NewBlock(), g.F.NewBlock(), g.F.NewBlock(), g.F.NewBlock()
	if g.IntN(12) == 0 {
		g.leaveIf(step) // a second way in
	}
	g.Jump(pick(g.Rand, test, test, test, body))
	g.Block = test
	g.Branch(cond, g.OpImm(mir.Add, g.as(t, g.get(counter)), pick(g.Rand, 0, 0, 0, 0, by, 4)), limit, g.Edge(body), g.Edge(exit))
	g.Block, g.counters, g.exits, g.repeats = body, append(g.counters, counter), append(g.exits, exit), append(g.repeats, step)
	g.budget++
	g.statements(3)
	if g.IntN(8) == 0 { // The counter is also advanced in some iterations only.
		g.leaveIf(step)
		g.set(counter, g.OpImm(mir.Add, g.get(counter), pick[int64](g.Rand, 1, 1, -2)))
	}
	g.Jump(step)
	g.Block = step
	g.set(counter, g.as(mir.I64, g.OpImm(mir.Add, g.as(t, g.get(counter)), by)))
	g.Jump(test)
	depth := len(g.counters) - 1
	g.Block, g.counters, g.exits, g.repeats = exit, g.counters[:depth], g.exits[:depth], g.repeats[:depth]
}

// call passes a first variable that has shrunk, so that most recursions end.
func (g *generator) call() {
	callee, calls, after := 1+g.Int64N(int64(len(g.p.Funcs)-1)), g.F.NewBlock(), g.F.NewBlock()
	left := g.OpImm(mir.Add, g.get(0), -1-g.Int64N(2))
	g.Branch(mir.ULt, left, g.Const(mir.I64, 6), g.Edge(calls), g.Edge(after))
	g.Block = calls
	args := []mir.Value{g.array, g.length, left, g.atom(mir.I64), pick(g.Rand, g.get(2), g.Const(mir.I64, 3))}
	if g.IntN(5) == 0 {
		args[0], args[1] = g.slot(1), g.Const(mir.I64, localWords)
	} else if g.fn > 0 && g.IntN(3) == 0 {
		g.End(mir.End{Kind: mir.TailCall, Imm: callee}, args...)
		g.Block = after
		return
	}
	g.newPos()
	g.Emit(mir.Instr{Op: mir.Call, Imm: callee}, args...)
	g.set(1+g.Int64N(freeVariables-1), g.Emit(mir.Instr{Op: mir.Result, Type: mir.I64}))
	g.Jump(after)
	g.Block = after
}
