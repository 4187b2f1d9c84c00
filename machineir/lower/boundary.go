package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// This file is the boundary with Go, across which words travel in Core's
// canonical bits: the entry function, and exits.

func (l *lowerer) entry(entries []int) {
	first := l.src.Funcs[entries[0]]
	l.newFunc(first)
	l.p.Funcs[0], l.isEntry, l.Pos = l.F, true, 0
	words := make([]core.Word, abi.EntryWords) // With several entries, only the selector tells which are pointers.
	if len(entries) == 1 {
		words = l.wordsOf(paramTypes(first)...)
	}
	for _, word := range words[:min(len(words), abi.EntryWords)] {
		v := l.F.NewParam(0, mir.I64)
		if word.Kind == op.Ref {
			l.F.Instrs[v].Type, l.F.Instrs[v].Shape = mir.Ptr, l.shape(word)
		}
	}
	if len(entries) == 1 && !isCalled(l.src, entries[0]) {
		l.body(entries[0], l.arguments(first))
		return
	}
	l.F.Name = "entry"
	blocks := l.dispatch(len(entries))
	for i, fn := range entries {
		l.Block = blocks[i]
		f := l.src.Funcs[fn]
		l.finish(f.Results, l.call(fn, l.arguments(f)))
	}
}

// dispatch returns a block for each of n entries.
func (l *lowerer) dispatch(n int) []mir.BlockID {
	blocks := make([]mir.BlockID, n)
	if n == 1 {
		return blocks
	}
	end := mir.End{Kind: mir.Switch}
	for i := range blocks {
		blocks[i] = l.F.NewBlock()
		end.Edges, end.Cases = append(end.Edges, l.Edge(blocks[i])), append(end.Cases, int64(i))
	}
	end.Cases = end.Cases[:n-1]
	l.End(end, l.contextLoad(mir.I64, abi.Selector))
	return blocks
}

func isCalled(p *core.Program, fn int) bool {
	for _, f := range p.Funcs {
		for b := range f.Blocks {
			block := &f.Blocks[b]
			if block.End.Kind == core.TailCall && block.End.Callee == fn ||
				slices.ContainsFunc(block.Instrs, func(in core.Instr) bool { return in.Op == op.Call && in.Imm == uint64(fn) }) {
				return true
			}
		}
	}
	return false
}

// arguments returns the words of an entry's parameters.
func (l *lowerer) arguments(f *core.Func) []mir.Value {
	words := l.wordsOf(paramTypes(f)...)
	args := make([]mir.Value, len(words))
	for i, word := range words {
		t := machineType(word.Kind)
		if i >= abi.EntryWords {
			args[i] = l.receive(word, i-abi.EntryWords)
			continue
		}
		args[i] = l.F.Blocks[0].Params[i]
		if t == mir.Ptr && l.F.Type(args[i]) != t {
			args[i] = l.Emit(mir.Instr{Op: mir.ArgPtr, Type: t, Shape: l.shape(word)}, args[i])
		}
		if t.Size() == 4 {
			args[i] = l.Convert(mir.Narrow, mir.I32, args[i])
		}
		if t.IsFloat() {
			args[i] = l.Convert(mir.Bitcast, t, args[i])
		}
	}
	return args
}

// finish is leave for results that nothing else may keep alive.
func (l *lowerer) finish(types []*core.Type, results []mir.Value) {
	if l.isEntry {
		l.hold(results)
	}
	l.leave(types, results)
}

// leave returns from the function in hand with the words of its results.
func (l *lowerer) leave(types []*core.Type, results []mir.Value) {
	if !l.isEntry {
		l.End(mir.End{Kind: mir.Return}, results...)
		return
	}
	for i, word := range l.wordsOf(types...) {
		v := results[i]
		if l.Canonical && word.Kind.IsFloat() {
			v = l.Select(mir.FEq, v, v, l.bitsOf(v), l.Const(l.bitsType(v), int64(word.Kind.CanonicalNaN())))
			v = l.widen(op.U32, v)
		} else {
			v = l.canonical(word.Kind, v)
		}
		l.contextStore(abi.Result(i), v)
	}
	for i := len(results); l.Canonical && i < abi.ResultWords; i++ {
		l.contextStore(abi.Result(i), l.Const(mir.I64, 0))
	}
	l.End(mir.End{Kind: mir.Return})
}

// canonical returns a 64-bit value that holds the canonical bits of a word.
func (l *lowerer) canonical(k op.Kind, v mir.Value) mir.Value {
	switch k {
	case op.F64, op.Ref:
		return v
	case op.F32:
		v = l.bitsOf(v)
	}
	return l.widen(k, v)
}

func (l *lowerer) contextLoad(t mir.Type, offset int64) mir.Value {
	reserve(l.p, offset)
	return l.Emit(mir.Instr{Op: mir.CtxLoad, Type: t, Imm: offset})
}

// receive loads what Go has left in word i of the transfer area.
func (l *lowerer) receive(word core.Word, i int) mir.Value {
	v := l.contextLoad(machineType(word.Kind), abi.Word(i))
	l.F.Instrs[v].Shape = l.shape(word)
	return v
}

func (l *lowerer) contextStore(offset int64, v mir.Value) {
	reserve(l.p, offset)
	l.Emit(mir.Instr{Op: mir.CtxStore, Imm: offset}, v)
}

// reserve makes the transfer area reach the word at offset.
func reserve(p *mir.Program, offset int64) {
	p.Transfer = max(p.Transfer, int(offset-abi.Transfer)/8+1)
}

// send puts values in the transfer area.
func (l *lowerer) send(values []core.Value) {
	next := 0
	l.sent = l.sent[:0]
	for _, v := range values {
		for i, word := range l.wordsOf(l.f.Types[v]) {
			l.sendWord(next, l.canonical(word.Kind, l.values[v].words[i]))
			next++
		}
	}
}

// extensions has the kinds that Go returns with other bits above them.
var extensions = map[op.Kind]mir.Op{op.Bool: mir.Ext8U, op.U8: mir.Ext8U, op.I8: mir.Ext8S, op.U16: mir.Ext16U, op.I16: mir.Ext16S}

func (l *lowerer) callHost(in *core.Instr) {
	host := &l.src.Hosts[in.Imm]
	if host.Kind != core.Granted {
		callee := l.word(in.Args[0])
		l.check(mir.Ne, callee, l.zeroLike(callee), op.NilRef)
	}
	l.send(in.Args)
	l.give(in, l.exit(mir.ExitCall{Kind: mir.HostExit, Index: int(in.Imm)}, host.Results...)...)
}

// exit leaves for Go, and returns the words of the results that come back.
func (l *lowerer) exit(call mir.ExitCall, results ...*core.Type) []mir.Value {
	index, known := l.exits[call]
	if !known {
		if l.exits == nil {
			l.exits = map[mir.ExitCall]int64{}
		}
		index = int64(len(l.p.Exits))
		l.exits[call], l.p.Exits = index, append(l.p.Exits, call)
	}
	l.Emit(mir.Instr{Op: mir.Exit, Imm: index}, l.sent...)
	var words []mir.Value
	for i, word := range l.wordsOf(results...) {
		v := l.receive(word, i)
		if extend, narrow := extensions[word.Kind]; narrow && call.Kind != mir.DeoptExit {
			v = l.Convert(extend, mir.I32, v)
		}
		words = append(words, v)
	}
	return words
}

func (l *lowerer) math(m op.Math, args ...mir.Value) mir.Value {
	for i, v := range args {
		l.sendWord(i, v)
	}
	return l.exit(mir.ExitCall{Kind: mir.MathExit, Index: int(m)}, core.F64)[0]
}

// safePoint has the interpreter finish this one activation when the condition fails.
func (l *lowerer) safePoint(in *core.Instr, b core.BlockID, i int) {
	held, failed := l.F.NewBlock(), l.F.NewBlock()
	cond, x, y := l.condition(l.word(in.Args[0]))
	l.Branch(cond, x, y, l.Edge(held), l.Edge(failed))
	l.Block, l.F.Blocks[failed].Cold = failed, true
	l.send(in.Args[1:])
	l.leave(l.f.Results, l.exit(mir.ExitCall{Kind: mir.DeoptExit, Index: l.fn, Block: b, Instr: i}, l.f.Results...))
	l.Block = held
}
