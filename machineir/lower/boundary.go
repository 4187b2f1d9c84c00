package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// This file lowers the entry function and safe points. Words travel to and from Go in Core's canonical bits.

func (l *funcLowerer) entry(entries []int) {
	first := l.tables.src.Funcs[entries[0]]
	l.newFunc(first)
	l.tables.p.Funcs[0], l.isEntry, l.Pos = l.F, true, 0
	words := make([]core.Word, abi.EntryWords) // With several entries, only the selector tells which are pointers.
	if len(entries) == 1 {
		words = l.wordsOf(paramTypes(first)...)
	}
	for _, word := range words[:min(len(words), abi.EntryWords)] {
		v := l.F.NewParam(0, mir.I64)
		if word.Kind == op.Ref {
			l.F.Instrs[v].Type, l.F.Instrs[v].Shape = mir.Ptr, l.tables.shape(word)
		}
	}
	if len(entries) == 1 && !isCalled(l.tables.src, entries[0]) {
		l.body(entries[0], l.arguments(first))
		if l.err == nil {
			l.noteApart()
		}
		return
	}
	l.F.Name = "entry"
	blocks := l.dispatch(len(entries))
	for i, fn := range entries {
		l.Block = blocks[i]
		f := l.tables.src.Funcs[fn]
		l.finish(f.Results, l.call(fn, l.arguments(f)))
	}
}

// dispatch returns a block for each of n entries.
func (l *funcLowerer) dispatch(n int) []mir.BlockID {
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
		for callee := range f.Callees {
			if callee == fn {
				return true
			}
		}
	}
	return false
}

// arguments returns the words of an entry's parameters.
func (l *funcLowerer) arguments(f *core.Func) []mir.Value {
	words := l.wordsOf(paramTypes(f)...)
	args := make([]mir.Value, len(words))
	for i, word := range words {
		t := machineType(word.Kind)
		if i >= abi.EntryWords {
			args[i] = l.exits.receive(word, i-abi.EntryWords)
			continue
		}
		args[i] = l.F.Blocks[0].Params[i]
		if t == mir.Ptr && l.F.Type(args[i]) != t {
			args[i] = l.Emit(mir.Instr{Op: mir.ArgPtr, Type: t, Shape: l.tables.shape(word)}, args[i])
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
func (l *funcLowerer) finish(types []*core.Type, results []mir.Value) {
	if l.isEntry {
		l.exits.hold(results)
	}
	l.leave(types, results)
}

// leave returns from the function in hand with the words of its results.
func (l *funcLowerer) leave(types []*core.Type, results []mir.Value) {
	if !l.isEntry {
		l.End(mir.End{Kind: mir.Return}, results...)
		return
	}
	for i, word := range l.wordsOf(types...) {
		v := results[i]
		if l.opts.Canonical && word.Kind.IsFloat() {
			v = l.Select(mir.FEq, v, v, l.bitsOf(v), l.Const(l.bitsType(v), int64(word.Kind.CanonicalNaN())))
			v = l.widen(op.U32, v)
		} else {
			v = l.canonical(word.Kind, v)
		}
		l.contextStore(abi.Result(i), v)
	}
	for i := len(results); l.opts.Canonical && i < abi.ResultWords; i++ {
		l.contextStore(abi.Result(i), l.Const(mir.I64, 0))
	}
	l.End(mir.End{Kind: mir.Return})
}

func (l *funcLowerer) callHost(in *core.Instr) {
	host := &l.tables.src.Hosts[in.Imm]
	if host.Kind != core.Granted {
		callee := l.values.word(in.Args[0])
		l.check(mir.Ne, callee, l.zeroLike(callee), op.NilRef)
	}
	l.exits.send(in.Args)
	l.values.give(in, l.exits.exit(mir.ExitCall{Kind: mir.HostExit, Index: int(in.Imm)}, host.Results...)...)
}

// safePoint has the interpreter finish this one activation when the condition fails.
func (l *funcLowerer) safePoint(in *core.Instr, b core.BlockID, i int) {
	held, failed := l.F.NewBlock(), l.F.NewBlock()
	cond, x, y := l.condition(l.values.word(in.Args[0]))
	l.Branch(cond, x, y, l.Edge(held), l.Edge(failed))
	l.Block = failed
	l.deoptimize(in, b, i)
	l.Block = held
}

// deoptimize ends the block in hand with the exit of a safe point.
func (l *funcLowerer) deoptimize(in *core.Instr, b core.BlockID, i int) {
	if l.Block == 0 { // The entry is never cold.
		cold := l.F.NewBlock()
		l.Jump(cold)
		l.Block = cold
	}
	l.F.Blocks[l.Block].Cold = true
	l.exits.send(in.Args[1:])
	l.leave(l.f.Results, l.exits.exit(mir.ExitCall{Kind: mir.DeoptExit, Index: l.fn, Block: b, Instr: i}, l.f.Results...))
}
