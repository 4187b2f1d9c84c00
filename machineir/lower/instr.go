package lower

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// instr lowers instruction i of block b.
func (l *funcLowerer) instr(in *core.Instr, b core.BlockID, i int) {
	if in.Op.IsScalar() || in.Op.IsWide() {
		l.values.give(in, l.scalars.instr(in))
		return
	}
	if in.Op.IsHeap() {
		l.heap.instr(in)
		return
	}
	switch in.Op {
	case op.Const:
		l.values.give(in, l.Const(machineType(l.values.kind(in.Results[0])), int64(in.Imm)))
	case op.Zero:
		l.values.give(in, l.values.zeros(l.values.resultType(in))...)
	case op.Select:
		cond, x, y := l.condition(l.values.word(in.Args[0]))
		words := l.values.flatten(in.Args[1:2])
		for i, word := range l.wordsOf(l.values.resultType(in)) {
			words[i] = l.hint(l.Select(cond, x, y, words[i], l.values.list[in.Args[2]].words[i]), word)
		}
		l.values.give(in, words...)
	case op.Make:
		l.values.give(in, l.values.flatten(in.Args)...)
	case op.Extract, op.Payload:
		first := l.f.Types[in.Args[0]].FirstWord(int(in.Imm))
		l.values.list[in.Results[0]].words = l.values.list[in.Args[0]].words[first:][:l.values.resultType(in).NumWords()]
	case op.Inject:
		words := l.values.zeros(l.values.resultType(in))
		words[0] = l.Const(mir.I64, int64(in.Imm))
		copy(words[l.values.resultType(in).FirstWord(int(in.Imm)):], l.values.list[in.Args[0]].words)
		l.values.give(in, words...)
	case op.Call:
		l.values.give(in, l.call(int(in.Imm), l.values.flatten(in.Args))...)
	case op.CallHost:
		l.callHost(in)
	case op.CallMath:
		l.values.give(in, l.maths.call(op.Math(in.Imm), l.values.flatten(in.Args)))
	case op.Fuel:
		left, cost := l.contextLoad(mir.I64, abi.Fuel), l.Const(mir.I64, int64(min(in.Imm, math.MaxInt64)))
		l.check(mir.Ge, left, cost, op.OutOfFuel)
		l.contextStore(abi.Fuel, l.Op(mir.Sub, left, cost))
	case op.SafePoint:
		if l.opts.Deoptimize {
			l.safePoint(in, b, i)
		}
	case op.LoadLE, op.LoadBE, op.StoreLE, op.StoreBE, op.Equal, op.Compare:
		l.bytes.instr(in)
	default:
		l.memory.instr(in)
	}
}

// call returns the words of the results, in the buffer of flatten.
func (l *funcLowerer) call(fn int, args []mir.Value) []mir.Value {
	l.Emit(mir.Instr{Op: mir.Call, Imm: l.tables.callee(fn)}, args...)
	l.values.flat = l.values.flat[:0]
	for i, word := range l.wordsOf(l.tables.src.Funcs[fn].Results...) {
		l.values.flat = append(l.values.flat, l.hint(l.Emit(mir.Instr{Op: mir.Result, Type: machineType(word.Kind), Imm: int64(i)}), word))
	}
	return l.values.flat
}

func (l *funcLowerer) end(end *core.End) {
	edges := l.F.NewEdges(len(end.Edges))
	for i, e := range end.Edges {
		edges[i] = l.Edge(l.blocks[e.To], l.values.flatten(e.Args)...)
		edges[i].Count = e.Count
	}
	switch end.Kind {
	case core.Jump:
		l.End(mir.End{Kind: mir.Jump, Edges: edges})
	case core.Branch:
		cond, x, y := l.condition(l.values.word(end.Args[0]))
		l.End(mir.End{Kind: mir.Branch, Cond: cond, Edges: edges}, x, y)
	case core.Switch, core.Case:
		on, cases := l.values.word(end.Args[0]), make([]int64, len(edges)-1)
		for i := range cases {
			cases[i] = int64(i)
			if end.Kind == core.Switch {
				cases[i] = l.F.Type(on).Wrap(int64(end.Cases[i]))
			}
		}
		l.End(mir.End{Kind: mir.Switch, Edges: edges, Cases: cases}, on)
	case core.Return:
		l.finish(l.f.Results, l.values.flatten(end.Args))
	case core.TailCall:
		if l.isEntry {
			l.Pos = 0 // The caller is gone from a trap's stack, as after any tail call.
			l.finish(l.f.Results, l.call(end.Callee, l.values.flatten(end.Args)))
		} else {
			l.End(mir.End{Kind: mir.TailCall, Imm: l.tables.callee(end.Callee)}, l.values.flatten(end.Args)...)
		}
	case core.Raise:
		trap := mir.Trap{Fault: end.Fault, Format: end.Format}
		for _, v := range end.Args {
			trap.Args = append(trap.Args, l.f.Types[v])
		}
		l.exits.hold(l.values.flatten(end.Args))
		l.exits.send(end.Args)
		l.End(mir.End{Kind: mir.Raise, Imm: l.tables.trap(trap)})
		l.F.Blocks[l.Block].Cold = true
	}
}
