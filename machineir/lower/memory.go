package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// memory lowers the ops on views.
func (l *lowerer) memory(in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.Scratch:
		size := max(l.resultType(in).Elem().Size()+7, 8) &^ 7
		slot := l.Emit(mir.Instr{Op: mir.SlotAddr, Type: mir.Ptr, Imm: int64(len(l.F.Slots))})
		l.F.Slots = append(l.F.Slots, mir.Slot{Size: size, Of: l.resultType(in).Elem()})
		if elem := l.resultType(in).Elem(); l.Managed && elem.HasPointers() {
			l.F.Slots[len(l.F.Slots)-1].Type = 1 + l.typeIndex(elem)
		}
		l.Emit(mir.Instr{Op: mir.MemZero, Memory: contents(l.resultType(in).Elem())}, slot, l.Const(mir.I64, size))
		l.giveView(in, false, slot, mir.NoValue, mir.NoValue)
	case op.Data:
		at := l.Plus(l.Emit(mir.Instr{Op: mir.DataAddr, Type: mir.Ptr}), l.p.Data.Offsets[in.Imm])
		n := mir.NoValue
		if l.kind(in.Results[0]) != op.Ref {
			n = l.Const(mir.I64, int64(l.src.Data[in.Imm].Type.NumFields()))
		}
		l.giveView(in, true, at, n, n)
	case op.Len:
		l.give(in, l.values[args[0]].words[1])
	case op.Cap:
		l.give(in, l.values[args[0]].words[2])
	case op.IsNil:
		l.give(in, l.Cmp(mir.Eq, l.word(args[0]), l.zeroLike(l.word(args[0]))))
	case op.Same:
		l.give(in, l.Cmp(mir.Eq, l.word(args[0]), l.word(args[1])))
	case op.Apart:
		l.give(in, l.apart(args[0], args[1]))
	case op.Index:
		at, _ := l.place(args)
		l.giveView(in, l.values[args[0]].constant, at, mir.NoValue, mir.NoValue)
	case op.Field:
		at := l.Plus(l.pointee(args[0]), l.f.Types[args[0]].Elem().Offset(int(in.Imm)))
		l.giveView(in, l.values[args[0]].constant, at, mir.NoValue, mir.NoValue)
	case op.Reslice:
		l.reslice(in)
	case op.View:
		l.view(in)
	case op.Load:
		l.load(in)
	case op.Store:
		at, elem := l.place(args[:len(args)-1])
		l.storeValue(at, elem, l.values[args[len(args)-1]].words)
	case op.Copy:
		to, from := l.window(args[0]), l.window(args[1])
		n := l.Select(mir.Lt, to.length, from.length, to.length, from.length)
		if l.Managed && to.elem.HasPointers() {
			l.service(mir.CopyService, to.elem, []mir.Value{to.at, from.at, n})
		} else {
			l.Emit(mir.Instr{Op: mir.MemMove, Memory: contents(to.elem)}, to.at, from.at, l.scale(n, to.elem.Size()))
		}
		l.give(in, n)
	case op.Clear:
		l.clear(args[0])
	default:
		l.bytes(in)
	}
}

// giveView defines a view from as many of the three words as its type has. A ref must not be nil.
func (l *lowerer) giveView(in *core.Instr, constant bool, at, length, capacity mir.Value) {
	l.give(in, at, length, capacity)
	result := &l.values[in.Results[0]]
	result.nonNil, result.constant = true, constant
}

// A window is the run of elements behind a span, string, slice or ref to an array.
type window struct {
	at, length, capacity mir.Value
	elem                 *core.Type
}

func (l *lowerer) window(v core.Value) window {
	t, words := l.f.Types[v], l.values[v].words
	if t.Kind() != op.Ref {
		return window{words[0], words[1], words[len(words)-1], t.Elem()}
	}
	n := l.Const(mir.I64, int64(t.Elem().NumFields()))
	return window{l.pointee(v), n, n, t.Elem().Elem()}
}

// pointee returns the address in a ref, checked not to be nil.
func (l *lowerer) pointee(ref core.Value) mir.Value {
	if !l.values[ref].nonNil {
		l.check(mir.Ne, l.word(ref), l.Const(mir.Ptr, 0), op.NilRef)
	}
	return l.word(ref)
}

// place returns the checked address and the type of what a ref, or a view and an index, name.
func (l *lowerer) place(args []core.Value) (mir.Value, *core.Type) {
	if len(args) == 1 {
		return l.pointee(args[0]), l.f.Types[args[0]].Elem()
	}
	w, i := l.window(args[0]), l.index64(args[1])
	l.checkBounds(core.BoundsIndex, l.kind(args[1]), mir.ULt, i, w.length)
	return l.element(w, i), w.elem
}

// apart tests that two views share no byte. With sizes m and n they share one if the second starts
// from n-1 bytes before the first up to m-1 after it, and neither is empty.
func (l *lowerer) apart(x, y core.Value) mir.Value {
	m, n, zero := l.extent(x), l.extent(y), l.Const(mir.I64, 0)
	distance := l.Op(mir.Sub, l.Address(l.word(y)), l.Address(l.word(x)))
	starts := l.Select(mir.Eq, l.Select(mir.ULt, m, n, m, n), zero, zero, l.Plus(l.Add(m, n), -1))
	return l.Cmp(mir.UGe, l.Add(distance, l.Plus(n, -1)), starts)
}

// extent returns the bytes of all that a view can reach.
func (l *lowerer) extent(v core.Value) mir.Value {
	size := l.f.Types[v].Elem().Size()
	if l.kind(v) == op.Ref {
		return l.Const(mir.I64, size)
	}
	return l.scale(l.window(v).capacity, size)
}

// index64 extends an index, so that a negative one is above every length when read as unsigned.
func (l *lowerer) index64(v core.Value) mir.Value { return l.widen(l.kind(v), l.word(v)) }

func (l *lowerer) element(w window, i mir.Value) mir.Value {
	if n, ok := l.F.Const(i); ok {
		return l.Plus(w.at, n*w.elem.Size())
	}
	return l.Add(w.at, l.scale(i, w.elem.Size()))
}

func (l *lowerer) scale(n mir.Value, size int64) mir.Value {
	for shift := range int64(32) {
		if size == 1<<shift {
			if shift == 0 {
				return n
			}
			return l.OpImm(mir.Shl, n, shift)
		}
	}
	return l.OpImm(mir.Mul, n, size)
}

func (l *lowerer) reslice(in *core.Instr) {
	w, low, high := l.window(in.Args[0]), l.index64(in.Args[1]), l.index64(in.Args[2])
	w.capacity = l.checkReslice(in, w, low, high)
	start := low
	if n, known := l.F.Const(low); l.Managed && (!known || n != 0) { // A pointer past its object would keep the next one alive.
		start = l.Select(mir.Eq, low, w.capacity, l.zeroLike(low), low)
	}
	l.giveView(in, l.values[in.Args[0]].constant, l.element(w, start), l.Op(mir.Sub, high, low), l.Op(mir.Sub, w.capacity, low))
}

func (l *lowerer) view(in *core.Instr) {
	from, to := in.Args[0], l.resultType(in)
	if l.kind(from) == to.Kind() {
		l.values[in.Results[0]] = l.values[from]
		return
	}
	w := l.window(from)
	if to.Kind() == op.Ref {
		l.checkBounds(core.BoundsConvert, op.I64, mir.UGe, w.length, l.Const(mir.I64, int64(to.Elem().NumFields())))
	}
	l.giveView(in, l.values[from].constant, w.at, w.length, w.length)
	l.values[in.Results[0]].nonNil = to.Kind() == op.Ref && to.Elem().NumFields() > 0
	if l.kind(from) == op.Ref {
		l.values[in.Results[0]].arrayAt = in.Pos
	}
}

func (l *lowerer) load(in *core.Instr) {
	at, elem := l.place(in.Args)
	constant := l.values[in.Args[0]].constant
	l.give(in, l.loadValue(at, elem, constant)...)
	l.values[in.Results[0]].constant = constant
}

// loadValue returns the words of a value in memory, in the buffer of flatten.
func (l *lowerer) loadValue(at mir.Value, t *core.Type, constant bool) []mir.Value {
	l.flat = l.flat[:0]
	for _, word := range l.wordsOf(t) {
		l.flat = append(l.flat, l.Emit(mir.Instr{
			Op: loadOp(word.Kind), Type: machineType(word.Kind), Imm: word.Offset, Memory: class(word, constant), Shape: l.shape(word),
		}, at))
	}
	return l.flat
}

func (l *lowerer) storeValue(at mir.Value, t *core.Type, words []mir.Value) {
	for i, word := range l.wordsOf(t) {
		l.Emit(mir.Instr{Op: storeOp(word.Kind), Imm: word.Offset, Memory: class(word, false)}, at, words[i])
	}
}

// maxStoredWords is the size of the largest value with pointers that a managed program clears by storing to it.
const maxStoredWords = 16

// clearPointers clears memory with the barriers that the collector needs.
func (l *lowerer) clearPointers(v core.Value) {
	switch elem := l.f.Types[v].Elem(); {
	case l.kind(v) != op.Ref:
		w := l.window(v)
		l.service(mir.ClearService, elem, []mir.Value{w.at, w.length})
	case elem.Size() > 8*maxStoredWords:
		l.service(mir.ClearService, elem, []mir.Value{l.pointee(v), l.Const(mir.I64, 1)})
	default:
		l.storeValue(l.pointee(v), elem, l.zeros(elem))
	}
}

func (l *lowerer) clear(v core.Value) {
	elem := l.f.Types[v].Elem()
	if l.Managed && elem.HasPointers() {
		l.clearPointers(v)
		return
	}
	zero, size := mir.Instr{Op: mir.MemZero, Memory: contents(elem)}, elem.Size()
	if l.kind(v) == op.Ref {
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
