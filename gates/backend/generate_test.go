package backend

import (
	"math"
	"math/rand/v2"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

const (
	memoryBytes = 4096 // behind the entry's first word
	slotBytes   = 1024
	maxIndex    = 63
	maxOffset   = 200
	maxBlockOp  = 300
	backEdges   = 60 // how many a run may take
)

var scalars = []mir.Type{mir.I64, mir.I64, mir.I64, mir.I32, mir.F64, mir.F32}

// A generator makes Machine IR that no optimizer would leave: any control-flow
// graph, many live values, and parameters that permute. Every program ends, and
// shows its values by storing them to the memory that its first word points to.
type generator struct {
	*rand.Rand
	mir.Cursor
	program *mir.Program
	index   int
	flow    graph.Graph[mir.BlockID]
	defined [][]mir.Value // by block
	scope   []mir.Value
	memory  mir.Value
	// clean holds the floats whose bits are the same on every engine, as those of a computed NaN are not.
	clean map[mir.Value]bool

	params, reach int // the most parameters of a block, and how far back operands are taken from
}

func generate(seed uint64) *mir.Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.program = &mir.Program{Traps: []mir.Trap{{Fault: op.Bounds}}, Transfer: 2}
	for i := range 1 + g.IntN(3) {
		f := mir.NewFunc("f", 64)
		f.NewParam(f.NewBlock(), mir.Ptr)
		for range g.IntN(abi.CallInts) {
			if i > 0 {
				f.NewParam(0, pick(g, scalars...))
			} else if len(f.Blocks[0].Params) < abi.EntryWords {
				f.NewParam(0, mir.I64)
			}
		}
		for n := g.IntN(5); i == 1 && n > 0; n-- {
			f.Results = append(f.Results, pick(g, scalars...))
		}
		if i > 1 {
			f.Results = g.program.Funcs[1].Results
		}
		g.program.Funcs = append(g.program.Funcs, f)
	}
	for g.index, g.F = range g.program.Funcs {
		g.function()
	}
	return g.program
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) function() {
	g.params, g.reach, g.clean = pick(g, 1, 4, 10, 40), pick(g, 3, 10, 40, 1000), map[mir.Value]bool{}
	blocks, length := pick(g, 1, 3, 8, 16, 40), pick(g, 2, 8, 30)
	g.skeleton(blocks)
	g.F.Flow(&g.flow)
	g.defined, g.memory = make([][]mir.Value, blocks), g.F.Blocks[0].Params[0]
	for _, g.Block = range g.flow.Order() {
		g.scope = nil
		for b := g.flow.Idom(g.Block); b != graph.None; b = g.flow.Idom(b) {
			g.scope = append(g.defined[b][:len(g.defined[b]):len(g.defined[b])], g.scope...)
		}
		inherited := len(g.scope)
		if params := g.F.Blocks[g.Block].Params; g.Block == 0 {
			g.scope = append(g.scope, params[1:]...)
			g.prologue()
		} else {
			g.scope = append(g.scope, params...)
		}
		for range g.IntN(length) {
			g.instruction()
		}
		g.end()
		g.defined[g.Block] = g.scope[inherited:]
	}
}

// skeleton makes the blocks and their edges. Only the first edge of a branch may go backwards.
func (g *generator) skeleton(n int) {
	for range n - 1 {
		b := g.F.NewBlock()
		g.F.Blocks[b].Cold = g.oneIn(10)
		for range g.IntN(g.params + 1) {
			g.F.NewParam(b, pick(g, scalars...))
		}
	}
	for b := range n - 1 {
		edge := func(to int) mir.Edge {
			return mir.Edge{To: mir.BlockID(to), Count: pick[uint32](g, 0, 0, 0, 0, 1, 100)}
		}
		later := func() mir.Edge { return edge(b + 1 + g.IntN(min(n-b-1, 4))) }
		end := mir.End{Kind: mir.Branch, Edges: []mir.Edge{later(), edge(b + 1)}}
		switch k := g.IntN(10); {
		case k < 2:
			end = mir.End{Kind: mir.Jump, Edges: end.Edges[1:]}
		case k < 5 && b > 0:
			end.Edges[0] = edge(b - g.IntN(min(b, 5)))
		case k < 6:
			for end.Kind = mir.Switch; !g.oneIn(8); {
				end.Edges = append(end.Edges, later())
			}
		}
		g.F.Blocks[b].End = end
	}
}

func (g *generator) prologue() {
	g.F.Slots = []mir.Slot{{Size: 12}, {Size: slotBytes}}
	g.Emit(mir.Instr{Op: mir.MemZero}, g.slot(), g.Const(mir.I64, slotBytes))
	if g.index == 0 {
		g.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(1)}, g.Const(mir.I64, backEdges))
	}
	for range g.IntN(min(g.reach, 150)) {
		g.load()
	}
}

func (g *generator) end() {
	end := g.F.Blocks[g.Block].End
	var args []mir.Value
	switch {
	case end.Kind == mir.Dead:
		g.leave()
		return
	case end.Kind == mir.Switch:
		args = []mir.Value{g.OpImm(mir.And, g.value(g.integerType()), pick[int64](g, 7, 15, -1))}
		key := pick[int64](g, -3, 0, 0, 9)
		for range end.Edges[1:] {
			end.Cases, key = append(end.Cases, key), key+pick[int64](g, 1, 1, 1, 1, 2, 100)
		}
	case end.Edges[0].To <= g.Block:
		left := g.OpImm(mir.Sub, g.Emit(mir.Instr{Op: mir.CtxLoad, Type: mir.I64, Imm: abi.Word(1)}), 1)
		g.Emit(mir.Instr{Op: mir.CtxStore, Imm: abi.Word(1)}, left)
		end.Cond, args = mir.Gt, []mir.Value{g.Op(mir.And, left, g.Const(mir.I64, math.MinInt64+3)), g.Const(mir.I64, 0)}
	case end.Kind == mir.Branch:
		end.Cond, args = g.relation()
	}
	for i, e := range end.Edges {
		if i > 0 && end.Edges[i-1].To == e.To && g.oneIn(2) {
			end.Edges[i].Args = g.F.List(end.Edges[i-1].Args...)
		} else {
			end.Edges[i].Args = g.arguments(g.F, g.F.Blocks[e.To].Params)
		}
	}
	g.End(end, args...)
}

func (g *generator) leave() {
	for range min(len(g.scope), g.reach, 120) {
		g.storeValue(pick(g, g.scope...))
	}
	if callee := g.index + 1; g.index > 0 && callee < len(g.program.Funcs) && g.oneIn(2) {
		g.End(mir.End{Kind: mir.TailCall, Imm: int64(callee)}, g.callArguments(callee)...)
		return
	}
	var results []mir.Value
	for _, t := range g.F.Results {
		results = append(results, g.value(t))
	}
	g.End(mir.End{Kind: mir.Return}, results...)
}

func (g *generator) arguments(f *mir.Func, params []mir.Value) (args []mir.Value) {
	for _, p := range params {
		args = append(args, g.value(f.Type(p)))
	}
	return args
}

func (g *generator) callArguments(callee int) []mir.Value {
	f := g.program.Funcs[callee]
	return append([]mir.Value{g.memory}, g.arguments(f, f.Blocks[0].Params[1:])...)
}

func (g *generator) integerType() mir.Type { return pick(g, mir.I64, mir.I32) }
func (g *generator) floatType() mir.Type   { return pick(g, mir.F64, mir.F32) }

func (g *generator) constant(t mir.Type) mir.Value {
	x := pick(g, 0, 0, 1, -1, 2, 3, 5, 8, 31, 127, -128, 128, 1<<31-1, -1<<31, 1<<32-1, math.MinInt64, g.Int64(), g.Int64N(1000))
	f := pick(g, 0, 1, -1.5, 0.5, 2.5, -0.25, 1e30, 1<<52+1, math.Inf(1), math.NaN(), math.Copysign(0, -1), g.NormFloat64()*100)
	switch t {
	case mir.F32:
		x = int64(math.Float32bits(float32(f)))
	case mir.F64:
		x = int64(math.Float64bits(f))
	}
	v := g.Const(t, x)
	g.clean[v] = true
	return v
}

// value returns something of type t that is in scope.
func (g *generator) value(t mir.Type) mir.Value {
	for tries := 0; tries < 12 && len(g.scope) > 0 && !g.oneIn(20); tries++ {
		if v := g.scope[len(g.scope)-1-g.IntN(min(len(g.scope), pick(g, 2, g.reach, g.reach)))]; g.F.Type(v) == t {
			return v
		}
	}
	return g.constant(t)
}

// exact returns v, or for a float that may be a computed NaN, a stand-in with the same bits everywhere.
func (g *generator) exact(v mir.Value) mir.Value {
	if t := g.F.Type(v); t.IsFloat() && !g.clean[v] {
		return g.Select(mir.FEq, v, v, v, g.constant(t))
	}
	return v
}

func (g *generator) relation() (mir.Cond, []mir.Value) {
	if g.oneIn(12) { // Only the distance between two addresses is the same in every run.
		p := g.Plus(g.memory, g.Int64N(3))
		if g.oneIn(2) {
			return mir.Cond(g.IntN(int(mir.FEq))), []mir.Value{p, g.Plus(g.memory, 1)}
		}
		return mir.Lt, []mir.Value{g.Op(mir.Sub, g.Address(p), g.Address(g.memory)), g.value(mir.I64)}
	}
	t := pick(g, scalars...)
	c, x, y := mir.Cond(g.IntN(int(mir.FEq))), g.value(t), g.value(t)
	if t.IsFloat() {
		c += mir.FEq
	} else if g.oneIn(4) {
		x, y = g.Op(mir.And, x, y), g.Const(t, 0)
	}
	return c, []mir.Value{x, y}
}
