package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A memoryLowerer lowers the ops on views.
type memoryLowerer struct {
	*emitter
	values *valueMap
	exits  *exitLowerer
}

func (l *memoryLowerer) instr(in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.Scratch:
		size := max(l.values.resultType(in).Elem().Size()+7, 8) &^ 7
		slot := l.Emit(mir.Instr{Op: mir.SlotAddr, Type: mir.Ptr, Imm: int64(len(l.F.Slots))})
		l.F.Slots = append(l.F.Slots, mir.Slot{Size: size, Of: l.values.resultType(in).Elem()})
		if elem := l.values.resultType(in).Elem(); l.opts.Managed && elem.HasPointers() {
			l.F.Slots[len(l.F.Slots)-1].Type = 1 + l.tables.typeIndex(elem)
		}
		l.Emit(mir.Instr{Op: mir.MemZero, Memory: contents(l.values.resultType(in).Elem())}, slot, l.Const(mir.I64, size))
		l.values.giveView(in, false, slot, mir.NoValue, mir.NoValue)
	case op.Data:
		at := l.Plus(l.dataAddr(), l.tables.p.Data.Offsets[in.Imm])
		n := mir.NoValue
		if l.values.kind(in.Results[0]) != op.Ref {
			n = l.Const(mir.I64, int64(l.tables.src.Data[in.Imm].Type.NumFields()))
		}
		l.values.giveView(in, true, at, n, n)
	case op.Len:
		l.values.give(in, l.values.list[args[0]].words[1])
	case op.Cap:
		l.values.give(in, l.values.list[args[0]].words[2])
	case op.IsNil:
		l.values.give(in, l.Cmp(mir.Eq, l.values.word(args[0]), l.zeroLike(l.values.word(args[0]))))
	case op.Same:
		l.values.give(in, l.Cmp(mir.Eq, l.values.word(args[0]), l.values.word(args[1])))
	case op.Apart:
		l.values.give(in, l.apart(args[0], args[1]))
	case op.Prefetch:
		w := l.window(args[0])
		l.Emit(mir.Instr{Op: mir.Prefetch}, l.Add(l.Address(w.at), l.scale(l.values.index64(args[1]), w.elem.Size())))
	case op.Index:
		at, _ := l.place(args)
		l.values.giveView(in, l.values.list[args[0]].constant, at, mir.NoValue, mir.NoValue)
	case op.Field:
		at := l.Plus(l.pointee(args[0]), l.values.types[args[0]].Elem().Offset(int(in.Imm)))
		l.values.giveView(in, l.values.list[args[0]].constant, at, mir.NoValue, mir.NoValue)
	case op.Reslice:
		l.reslice(in)
	case op.View:
		l.view(in)
	case op.Load:
		l.load(in)
	case op.Store:
		at, elem := l.place(args[:len(args)-1])
		l.storeValue(at, elem, l.values.list[args[len(args)-1]].words)
	case op.Copy:
		to, from := l.window(args[0]), l.window(args[1])
		n := l.Select(mir.Lt, to.length, from.length, to.length, from.length)
		if l.opts.Managed && to.elem.HasPointers() {
			l.exits.service(mir.CopyService, to.elem, []mir.Value{to.at, from.at, n})
		} else {
			l.Emit(mir.Instr{Op: mir.MemMove, Memory: contents(to.elem)}, to.at, from.at, l.scale(n, to.elem.Size()))
		}
		l.values.give(in, n)
	case op.Clear:
		l.clear(args[0])
	}
}

// A window is the run of elements behind a span, string, slice or ref to an array.
type window struct {
	at, length, capacity mir.Value
	elem                 *core.Type
}

func (l *memoryLowerer) window(v core.Value) window {
	t, words := l.values.types[v], l.values.list[v].words
	if t.Kind() != op.Ref {
		return window{words[0], words[1], words[len(words)-1], t.Elem()}
	}
	n := l.Const(mir.I64, int64(t.Elem().NumFields()))
	return window{l.pointee(v), n, n, t.Elem().Elem()}
}

// pointee returns the address in a ref, checked not to be nil.
func (l *memoryLowerer) pointee(ref core.Value) mir.Value {
	if !l.values.list[ref].nonNil {
		l.check(mir.Ne, l.values.word(ref), l.Const(mir.Ptr, 0), op.NilRef)
	}
	return l.values.word(ref)
}

// place returns the checked address and the type of what a ref, or a view and an index, name.
func (l *memoryLowerer) place(args []core.Value) (mir.Value, *core.Type) {
	if len(args) == 1 {
		return l.pointee(args[0]), l.values.types[args[0]].Elem()
	}
	w, i := l.window(args[0]), l.values.index64(args[1])
	l.checkBounds(core.BoundsIndex, l.values.kind(args[1]), mir.ULt, i, w.length)
	return l.element(w, i), w.elem
}

// apart tests that two views share no byte. With sizes m and n they share one if the second starts
// from n-1 bytes before the first up to m-1 after it, and neither is empty.
func (l *memoryLowerer) apart(x, y core.Value) mir.Value {
	m, n, zero := l.extent(x), l.extent(y), l.Const(mir.I64, 0)
	distance := l.Op(mir.Sub, l.Address(l.values.word(y)), l.Address(l.values.word(x)))
	starts := l.Select(mir.Eq, l.Select(mir.ULt, m, n, m, n), zero, zero, l.Plus(l.Add(m, n), -1))
	return l.Cmp(mir.UGe, l.Add(distance, l.Plus(n, -1)), starts)
}

// extent returns the bytes of all that a view can reach.
func (l *memoryLowerer) extent(v core.Value) mir.Value {
	size := l.values.types[v].Elem().Size()
	if l.values.kind(v) == op.Ref {
		return l.Const(mir.I64, size)
	}
	return l.scale(l.window(v).capacity, size)
}

func (l *memoryLowerer) element(w window, i mir.Value) mir.Value {
	if n, ok := l.F.Const(i); ok {
		return l.Plus(w.at, n*w.elem.Size())
	}
	return l.Add(w.at, l.scale(i, w.elem.Size()))
}

func (l *memoryLowerer) reslice(in *core.Instr) {
	w, low, high := l.window(in.Args[0]), l.values.index64(in.Args[1]), l.values.index64(in.Args[2])
	w.capacity = l.checkReslice(in, w, low, high)
	if n, known := l.F.Const(low); known && n == 0 {
		l.values.giveView(in, l.values.list[in.Args[0]].constant, w.at, high, w.capacity)
		return
	}
	start := low
	if l.opts.Managed { // A pointer past its object would keep the next one alive.
		start = l.Select(mir.Eq, low, w.capacity, l.zeroLike(low), low)
	}
	l.values.giveView(in, l.values.list[in.Args[0]].constant, l.element(w, start), l.Op(mir.Sub, high, low), l.Op(mir.Sub, w.capacity, low))
}

func (l *memoryLowerer) view(in *core.Instr) {
	from, to := in.Args[0], l.values.resultType(in)
	if l.values.kind(from) == to.Kind() {
		l.values.list[in.Results[0]] = l.values.list[from]
		return
	}
	w := l.window(from)
	if to.Kind() == op.Ref {
		l.checkBounds(core.BoundsConvert, op.I64, mir.UGe, w.length, l.Const(mir.I64, int64(to.Elem().NumFields())))
	}
	l.values.giveView(in, l.values.list[from].constant, w.at, w.length, w.length)
	l.values.list[in.Results[0]].nonNil = to.Kind() == op.Ref && to.Elem().NumFields() > 0
	if l.values.kind(from) == op.Ref {
		l.values.list[in.Results[0]].arrayAt = in.Pos
	}
}

func (l *memoryLowerer) load(in *core.Instr) {
	at, elem := l.place(in.Args)
	constant := l.values.list[in.Args[0]].constant
	l.values.give(in, l.loadValue(at, elem, constant)...)
	l.values.list[in.Results[0]].constant = constant
}

// loadValue returns the words of a value in memory, in the buffer of flatten.
func (l *memoryLowerer) loadValue(at mir.Value, t *core.Type, constant bool) []mir.Value {
	l.values.flat = l.values.flat[:0]
	for _, word := range l.wordsOf(t) {
		l.values.flat = append(l.values.flat, l.Emit(mir.Instr{
			Op: loadOp(word.Kind), Type: machineType(word.Kind), Imm: word.Offset, Memory: class(word, constant), Shape: l.tables.shape(word),
		}, at))
	}
	return l.values.flat
}

func (l *memoryLowerer) storeValue(at mir.Value, t *core.Type, words []mir.Value) {
	for i, word := range l.wordsOf(t) {
		l.Emit(mir.Instr{Op: storeOp(word.Kind), Imm: word.Offset, Memory: class(word, false)}, at, words[i])
	}
}

// maxStoredWords is the size of the largest value with pointers that a managed program clears by storing to it.
const maxStoredWords = 16

// clearPointers clears memory with the barriers that the collector needs.
func (l *memoryLowerer) clearPointers(v core.Value) {
	switch elem := l.values.types[v].Elem(); {
	case l.values.kind(v) != op.Ref:
		w := l.window(v)
		l.exits.service(mir.ClearService, elem, []mir.Value{w.at, w.length})
	case elem.Size() > 8*maxStoredWords:
		l.exits.service(mir.ClearService, elem, []mir.Value{l.pointee(v), l.Const(mir.I64, 1)})
	default:
		l.storeValue(l.pointee(v), elem, l.values.zeros(elem))
	}
}

func (l *memoryLowerer) clear(v core.Value) {
	elem := l.values.types[v].Elem()
	if l.opts.Managed && elem.HasPointers() {
		l.clearPointers(v)
		return
	}
	zero, size := mir.Instr{Op: mir.MemZero, Memory: contents(elem)}, elem.Size()
	if l.values.kind(v) == op.Ref {
		l.Emit(zero, l.pointee(v), l.Const(mir.I64, size))
		return
	}
	w := l.window(v)
	l.Emit(zero, w.at, l.scale(w.length, size))
}

// contents returns the class of a block operation on values of a type.
func contents(t *core.Type) mir.Memory {
	if t.HasPointers() {
		return mir.Pointers
	}
	return mir.Plain
}

func class(word core.Word, constant bool) mir.Memory {
	switch {
	case constant:
		return mir.Constant
	case word.InView:
		return mir.ViewWord
	}
	return mir.Plain
}

func loadOp(k op.Kind) mir.Op {
	switch k {
	case op.Bool, op.U8:
		return mir.Load8U
	case op.I8:
		return mir.Load8S
	case op.U16:
		return mir.Load16U
	case op.I16:
		return mir.Load16S
	}
	return mir.Load
}

func storeOp(k op.Kind) mir.Op {
	switch k.Bits() {
	case 8:
		return mir.Store8
	case 16:
		return mir.Store16
	}
	return mir.Store
}
