// Package lower, for tools that drive one stage of the compiler, turns checked Core into Machine IR.
//
// Each Core value becomes its words, each check that an op implies becomes a
// Check, and each op that no one machine operation computes is spelled out, so
// that the evaluator tests the expansion and the validator need not know it.
// Integers narrower than 32 bits are I32 values, kept extended by their signedness.
package lower

import (
	"math"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// Options adjusts lowering.
type Options struct {
	// Canonical makes results fit for evidence: every NaN is the canonical one, and unused result words are zero.
	Canonical bool
	// Deoptimize makes a safe point whose condition fails leave for the
	// interpreter; its operands must then name the whole state. Otherwise safe points are dropped.
	Deoptimize bool
	// Managed makes a program that keeps the collector informed of its pointers, as one must that uses the heap.
	Managed bool
	// ReportBounds gives each bounds check a trap that reports its form and its two numbers.
	ReportBounds bool
}

// Program lowers the given entries of a checked program and all that they reach. With several
// entries, the context's selector chooses one by its index in entries.
func Program(src *core.Program, entries []int, opts Options) *mir.Program {
	p, _ := ProgramWithin(core.Limits{Size: math.MaxInt}, src, entries, opts) // Nothing can stop it.
	return p
}

// ProgramWithin is Program under limits, whose size is that of the Machine IR.
func ProgramWithin(limits core.Limits, src *core.Program, entries []int, opts Options) (*mir.Program, error) {
	b := spareBuffers.Get().(*buffers)
	defer spareBuffers.Put(b)
	l := &lowerer{
		Options: opts, src: src, index: make([]int64, len(src.Funcs)), buffers: b, meter: core.Meter{Limits: limits},
		p: &mir.Program{Data: src.Segment(), Positions: slices.Clip(src.Positions), Funcs: make([]*mir.Func, 1, 4)},
	}
	l.p.Managed, l.holds = opts.Managed, opts.Managed && changesHeap(src)
	l.p.Source = src
	for _, fn := range entries {
		l.p.Entries = append(l.p.Entries, mir.Signature{Params: paramTypes(src.Funcs[fn]), Results: src.Funcs[fn].Results})
	}
	l.entry(entries)
	for i := 0; i < len(l.queue) && l.err == nil; i++ {
		l.function(l.queue[i])
	}
	if l.err != nil {
		return nil, l.err
	}
	return l.p, nil
}

// stopped meters what has been emitted since the last call, and reports whether a limit stops the lowering.
func (l *lowerer) stopped() bool {
	size := len(l.F.Instrs) + 2*len(l.F.Blocks)
	if err := l.meter.Grow(size - l.metered); err != nil {
		l.err = &core.CompileError{Pos: l.src.Positions.At(l.Pos), Msg: err.Error(), Err: err}
	}
	l.metered = size
	return l.err != nil
}

// buffers is the memory that is reused from one function and program to the next.
type buffers struct {
	flow   graph.Graph[core.BlockID]
	values []value
	blocks []mir.BlockID
	words  []core.Word
	flat   []mir.Value
}

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

type lowerer struct {
	Options
	src   *core.Program
	p     *mir.Program
	index []int64 // of each Core function in p.Funcs; 0 until something calls it
	queue []int

	meter   core.Meter
	metered int // the size of the function in hand that the meter knows of
	err     error

	compareBytes int64 // the index of that helper, or 0
	types        map[*core.Type]int
	holds        bool        // whether the pointers that the run gives to Go may have no other reference
	sent         []mir.Value // the pointers among the operands of the next exit, in a managed program
	hints        map[*core.Type]mir.ShapeID
	exits        map[mir.ExitCall]int64
	boundsTraps  map[core.BoundsCheck]int64
	faults       [32]int64 // 1 + the index of each fault's trap without a message

	// The rest is the state of the function in hand.
	mir.Cursor
	fn      int
	f       *core.Func
	isEntry bool // whether it is lowered straight into the entry, and so stores its results
	*buffers
}

// value is what is known of a Core value.
type value struct {
	words    []mir.Value
	nonNil   bool     // a ref that needs no check
	constant bool     // a view of constant data
	arrayAt  core.Pos // where it was made from a ref to an array, if it was
}

// callee returns the index that a Core function has, or will have, in the program.
func (l *lowerer) callee(fn int) int64 {
	if l.index[fn] == 0 {
		l.index[fn] = int64(len(l.p.Funcs))
		l.p.Funcs, l.queue = append(l.p.Funcs, nil), append(l.queue, fn)
	}
	return l.index[fn]
}

func (l *lowerer) newFunc(f *core.Func) {
	l.Cursor = mir.Cursor{F: mir.NewFunc(f.Name, 2*len(f.Types)+16), Pos: f.Pos}
	l.metered = 0
	l.F.Blocks = make([]mir.Block, 1, len(f.Blocks)+8)
}

func (l *lowerer) function(fn int) {
	f := l.src.Funcs[fn]
	l.newFunc(f)
	l.p.Funcs[l.index[fn]], l.isEntry = l.F, false
	for _, word := range l.wordsOf(f.Results...) {
		l.F.Results = append(l.F.Results, machineType(word.Kind))
	}
	for _, word := range l.wordsOf(paramTypes(f)...) {
		l.hint(l.F.NewParam(0, machineType(word.Kind)), word)
	}
	l.body(fn, l.F.Blocks[0].Params)
}

func paramTypes(f *core.Func) []*core.Type {
	types := make([]*core.Type, len(f.Params()))
	for i, v := range f.Params() {
		types[i] = f.Types[v]
	}
	return types
}

// body lowers a function's blocks, starting in the current block, given the words of its parameters.
func (l *lowerer) body(fn int, params []mir.Value) {
	l.fn, l.f = fn, l.src.Funcs[fn]
	l.values = append(l.values[:0], make([]value, len(l.f.Types))...)
	l.blocks = append(l.blocks[:0], make([]mir.BlockID, len(l.f.Blocks))...)
	l.f.Flow(&l.flow)
	l.blocks[0] = l.Block
	l.define(l.f.Params(), params)
	for _, b := range l.flow.Order()[1:] {
		l.blocks[b] = l.F.NewBlock()
		l.flat = l.flat[:0]
		for _, v := range l.f.Blocks[b].Params {
			for _, word := range l.wordsOf(l.f.Types[v]) {
				l.flat = append(l.flat, l.hint(l.F.New(mir.Instr{Op: mir.Param, Type: machineType(word.Kind), Block: l.blocks[b]}), word))
			}
		}
		l.F.Blocks[l.blocks[b]].Params = l.F.List(l.flat...)
		l.define(l.f.Blocks[b].Params, l.flat)
		if l.stopped() {
			return
		}
	}
	for _, b := range l.flow.Order() {
		block := &l.f.Blocks[b]
		l.Block = l.blocks[b]
		for i := range block.Instrs {
			l.Pos = block.Instrs[i].Pos
			l.instr(&block.Instrs[i], b, i)
			if l.stopped() {
				return
			}
		}
		l.Pos = block.End.Pos
		l.end(&block.End)
		if l.stopped() {
			return
		}
	}
}

// define hands out a copy of words to values, in order.
func (l *lowerer) define(values []core.Value, words []mir.Value) {
	rest := l.F.List(words...)
	for _, v := range values {
		n := l.f.Types[v].NumWords()
		l.values[v].words, rest = rest[:n:n], rest[n:]
	}
}

// wordsOf describes the words of the types, in a buffer that the next call reuses.
func (l *lowerer) wordsOf(types ...*core.Type) []core.Word {
	l.words = l.words[:0]
	for _, t := range types {
		l.words = t.AppendWords(l.words)
	}
	return l.words
}

// flatten returns the words of the values, in a buffer that the next call reuses.
func (l *lowerer) flatten(values []core.Value) []mir.Value {
	l.flat = l.flat[:0]
	for _, v := range values {
		l.flat = append(l.flat, l.values[v].words...)
	}
	return l.flat
}

// word returns the first word of a value: a scalar itself, or a view's address.
func (l *lowerer) word(v core.Value) mir.Value { return l.values[v].words[0] }

func (l *lowerer) kind(v core.Value) op.Kind { return l.f.Types[v].Kind() }

func machineType(k op.Kind) mir.Type {
	switch {
	case k == op.F32:
		return mir.F32
	case k == op.F64:
		return mir.F64
	case !k.IsScalar():
		return mir.Ptr
	case k.Bits() <= 32:
		return mir.I32
	}
	return mir.I64
}

// shape returns the shape of a word that comes from Go: NoShape, unless it is the address in a view.
func (l *lowerer) shape(word core.Word) mir.ShapeID {
	if word.Of == nil || !word.Of.Kind().IsView() {
		return mir.NoShape
	}
	return l.p.AddShape(mir.Shape{Elem: word.Of.Elem().Size(), Count: word.Of.NumWords() - 1})
}

// hint notes the type of a pointer that merges others, and returns it. It does nothing to any other word.
func (l *lowerer) hint(v mir.Value, word core.Word) mir.Value {
	if word.Of == nil {
		return v
	}
	if l.hints == nil {
		l.hints = map[*core.Type]mir.ShapeID{}
	}
	if _, known := l.hints[word.Of]; !known {
		l.hints[word.Of] = l.p.AddHint(word.Of)
	}
	l.F.Instrs[v].Shape = l.hints[word.Of]
	return v
}

// check goes on only if cond holds of x and y.
func (l *lowerer) check(cond mir.Cond, x, y mir.Value, fault op.Fault) {
	l.Emit(mir.Instr{Op: mir.Check, Cond: cond, Imm: l.trap(mir.Trap{Fault: fault})}, x, y)
}

func (l *lowerer) trap(t mir.Trap) int64 {
	plain := t.Format == "" && len(t.Args) == 0
	if plain && l.faults[t.Fault] != 0 {
		return l.faults[t.Fault] - 1
	}
	l.p.Traps = append(l.p.Traps, t)
	if plain {
		l.faults[t.Fault] = int64(len(l.p.Traps))
	}
	return int64(len(l.p.Traps) - 1)
}

// zeroLike returns the zero of the type of x.
func (l *lowerer) zeroLike(x mir.Value) mir.Value { return l.Const(l.F.Type(x), 0) }

// condition returns a relation that holds when the truth value v is 1.
func (l *lowerer) condition(v mir.Value) (cond mir.Cond, x, y mir.Value) {
	if in := &l.F.Instrs[v]; in.Op == mir.Cmp {
		return in.Cond, in.Args[0], in.Args[1]
	}
	return mir.Ne, v, l.zeroLike(v)
}
