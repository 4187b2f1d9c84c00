package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// An exitLowerer emits exits to Go. Their operands and results travel in the transfer area, in Core's canonical bits.
type exitLowerer struct {
	*emitter
	values *valueMap
	holds  bool        // whether the pointers that the run gives to Go may have no other reference
	sent   []mir.Value // the pointers among the operands of the next exit, in a managed program
}

// extensions has the kinds that Go returns with other bits above them.
var extensions = map[op.Kind]mir.Op{op.Bool: mir.Ext8U, op.U8: mir.Ext8U, op.I8: mir.Ext8S, op.U16: mir.Ext16U, op.I16: mir.Ext16S}

// unsized is the type of a pointer that a service returns: it has no shape.
var unsized = core.OpaqueNamed("pointer")

// receive loads what Go has left in word i of the transfer area.
func (l *exitLowerer) receive(word core.Word, i int) mir.Value {
	v := l.contextLoad(machineType(word.Kind), abi.Word(i))
	l.F.Instrs[v].Shape = l.tables.shape(word)
	return v
}

// send puts values in the transfer area.
func (l *exitLowerer) send(values []core.Value) {
	next := 0
	l.sent = l.sent[:0]
	for _, v := range values {
		for i, word := range l.wordsOf(l.values.types[v]) {
			l.sendWord(next, l.canonical(word.Kind, l.values.list[v].words[i]))
			next++
		}
	}
}

// exit leaves for Go, and returns the words of the results that come back.
func (l *exitLowerer) exit(call mir.ExitCall, results ...*core.Type) []mir.Value {
	l.Emit(mir.Instr{Op: mir.Exit, Imm: l.tables.exit(call)}, l.sent...)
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

func (l *exitLowerer) math(m op.Math, args ...mir.Value) mir.Value {
	for i, v := range args {
		l.sendWord(i, v)
	}
	return l.exit(mir.ExitCall{Kind: mir.MathExit, Index: int(m)}, core.F64)[0]
}

// service has Go do something to values of type t, given whole words, and returns the words of its results.
func (l *exitLowerer) service(s mir.Service, t *core.Type, operands []mir.Value, results ...*core.Type) []mir.Value {
	for i, v := range operands {
		l.sendWord(i, v)
	}
	return l.exit(mir.ExitCall{Kind: mir.HeapExit, Service: s, Index: l.tables.typeIndex(t)}, results...)
}

// hold keeps alive the pointers among some words once the run is over, unless the caller's own references are enough.
func (l *exitLowerer) hold(words []mir.Value) {
	if !l.holds {
		return
	}
	for _, v := range words {
		if in := &l.F.Instrs[v]; in.Type == mir.Ptr && in.Op != mir.Const {
			l.service(mir.HoldService, unsized, []mir.Value{v})
		}
	}
}

// sendWord puts an operand of an exit or trap in word i of the transfer area.
func (l *exitLowerer) sendWord(i int, v mir.Value) {
	if i == 0 {
		l.sent = l.sent[:0]
	}
	if l.opts.Managed && l.F.Type(v) == mir.Ptr {
		l.sent = append(l.sent, v)
	}
	l.contextStore(abi.Word(i), v)
}

// changesHeap reports whether a program may make an object, or drop the last reference to one.
func changesHeap(p *core.Program) bool {
	for _, f := range p.Funcs {
		for b := range f.Blocks {
			for _, in := range f.Blocks[b].Instrs {
				switch in.Op {
				case op.New, op.Alloc, op.Grow, op.Concat, op.Box, op.CallHost, op.AtomicLoad:
					return true
				case op.Store, op.Copy, op.Clear:
					if f.Types[in.Args[0]].Elem().HasPointers() {
						return true
					}
				}
			}
		}
	}
	return false
}
