package lower

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// give defines the one result of an instruction.
func (l *lowerer) give(in *core.Instr, words ...mir.Value) { l.define(in.Results, words) }

func (l *lowerer) resultType(in *core.Instr) *core.Type { return l.f.Types[in.Results[0]] }

// instr lowers instruction i of block b.
func (l *lowerer) instr(in *core.Instr, b core.BlockID, i int) {
	if in.Op.IsScalar() {
		l.give(in, l.scalar(in))
		return
	}
	if in.Op.IsHeap() {
		l.heap(in)
		return
	}
	switch in.Op {
	case op.Const:
		l.give(in, l.Const(machineType(l.kind(in.Results[0])), int64(in.Imm)))
	case op.Zero:
		l.give(in, l.zeros(l.resultType(in))...)
	case op.Select:
		cond, x, y := l.condition(l.word(in.Args[0]))
		words := l.flatten(in.Args[1:2])
		for i, word := range l.wordsOf(l.resultType(in)) {
			words[i] = l.hint(l.Select(cond, x, y, words[i], l.values[in.Args[2]].words[i]), word)
		}
		l.give(in, words...)
	case op.Make:
		l.give(in, l.flatten(in.Args)...)
	case op.Extract, op.Payload:
		first := l.f.Types[in.Args[0]].FirstWord(int(in.Imm))
		l.values[in.Results[0]].words = l.values[in.Args[0]].words[first:][:l.resultType(in).NumWords()]
	case op.Inject:
		words := l.zeros(l.resultType(in))
		words[0] = l.Const(mir.I64, int64(in.Imm))
		copy(words[l.resultType(in).FirstWord(int(in.Imm)):], l.values[in.Args[0]].words)
		l.give(in, words...)
	case op.Call:
		l.give(in, l.call(int(in.Imm), l.flatten(in.Args))...)
	case op.CallHost:
		l.callHost(in)
	case op.CallMath:
		l.give(in, l.math(op.Math(in.Imm), l.flatten(in.Args)...))
	case op.Fuel:
		left, cost := l.contextLoad(mir.I64, abi.Fuel), l.Const(mir.I64, int64(min(in.Imm, math.MaxInt64)))
		l.check(mir.Ge, left, cost, op.OutOfFuel)
		l.contextStore(abi.Fuel, l.Op(mir.Sub, left, cost))
	case op.SafePoint:
		if l.Deoptimize {
			l.safePoint(in, b, i)
		}
	default:
		l.memory(in)
	}
}

// zeros returns the words of a type's zero, in the buffer of flatten.
func (l *lowerer) zeros(t *core.Type) []mir.Value {
	var zero [mir.Ptr + 1]mir.Value
	l.flat = l.flat[:0]
	for _, word := range l.wordsOf(t) {
		t := machineType(word.Kind)
		if zero[t] == mir.NoValue {
			zero[t] = l.Const(t, 0)
		}
		l.flat = append(l.flat, zero[t])
	}
	return l.flat
}

// call returns the words of the results, in the buffer of flatten.
func (l *lowerer) call(fn int, args []mir.Value) []mir.Value {
	l.Emit(mir.Instr{Op: mir.Call, Imm: l.callee(fn)}, args...)
	l.flat = l.flat[:0]
	for i, word := range l.wordsOf(l.src.Funcs[fn].Results...) {
		l.flat = append(l.flat, l.hint(l.Emit(mir.Instr{Op: mir.Result, Type: machineType(word.Kind), Imm: int64(i)}), word))
	}
	return l.flat
}

func (l *lowerer) end(end *core.End) {
	edges := l.F.NewEdges(len(end.Edges))
	for i, e := range end.Edges {
		edges[i] = l.Edge(l.blocks[e.To], l.flatten(e.Args)...)
		edges[i].Count = e.Count
	}
	switch end.Kind {
	case core.Jump:
		l.End(mir.End{Kind: mir.Jump, Edges: edges})
	case core.Branch:
		cond, x, y := l.condition(l.word(end.Args[0]))
		l.End(mir.End{Kind: mir.Branch, Cond: cond, Edges: edges}, x, y)
	case core.Switch, core.Case:
		on, cases := l.word(end.Args[0]), make([]int64, len(edges)-1)
		for i := range cases {
			cases[i] = int64(i)
			if end.Kind == core.Switch {
				cases[i] = l.F.Type(on).Wrap(int64(end.Cases[i]))
			}
		}
		l.End(mir.End{Kind: mir.Switch, Edges: edges, Cases: cases}, on)
	case core.Return:
		l.finish(l.f.Results, l.flatten(end.Args))
	case core.TailCall:
		if l.isEntry {
			l.Pos = 0 // The caller is gone from a trap's stack, as after any tail call.
			l.finish(l.f.Results, l.call(end.Callee, l.flatten(end.Args)))
		} else {
			l.End(mir.End{Kind: mir.TailCall, Imm: l.callee(end.Callee)}, l.flatten(end.Args)...)
		}
	case core.Raise:
		trap := mir.Trap{Fault: end.Fault, Format: end.Format}
		for _, v := range end.Args {
			trap.Args = append(trap.Args, l.f.Types[v])
		}
		l.hold(l.flatten(end.Args))
		l.send(end.Args)
		l.End(mir.End{Kind: mir.Raise, Imm: l.trap(trap)})
		l.F.Blocks[l.Block].Cold = true
	}
}
