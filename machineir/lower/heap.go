package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A heapLowerer lowers the ops that use the Go heap.
type heapLowerer struct {
	*emitter
	values *valueMap
	exits  *exitLowerer
	memory memoryLowerer
}

// maxBatchedBytes is the size of the largest slice of a known capacity that is allocated as one object.
const maxBatchedBytes = 512

func (l *heapLowerer) instr(in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.New:
		l.values.giveView(in, false, l.allocate(l.values.resultType(in).Elem()), mir.NoValue, mir.NoValue)
	case op.Alloc:
		l.makeSlice(in)
	case op.Grow:
		l.grow(in)
	case op.Concat:
		l.concat(in)
	case op.Extern:
		at := l.Plus(l.dataAddr(), l.tables.p.Data.Externs[in.Imm])
		l.values.give(in, l.memory.loadValue(at, l.values.resultType(in), true)...)
	case op.Box:
		l.box(in)
	case op.Is:
		l.values.give(in, l.Cmp(mir.Eq, l.values.word(args[0]), l.typeWord(in.Imm)))
	case op.Unbox:
		l.unbox(in)
	case op.Assert:
		call := mir.ExitCall{Kind: mir.HeapExit, Service: mir.AssertService, Index: l.tables.typeIndex(l.values.types[args[0]]), Other: l.tables.typeIndex(l.values.resultType(in))}
		l.exits.send(args)
		l.values.give(in, l.exits.exit(call, l.values.resultType(in))...)
	case op.EqualAny:
		l.equalAny(in)
	default:
		l.atomic(in)
	}
}

func (l *heapLowerer) allocate(t *core.Type) mir.Value {
	if t.Size() == 0 {
		return l.dataAddr() // Any valid address will do.
	}
	return l.Emit(mir.Instr{Op: mir.Alloc, Type: mir.Ptr, Imm: int64(l.tables.typeIndex(t))})
}

func (l *heapLowerer) makeSlice(in *core.Instr) {
	elem, length, capacity := l.values.resultType(in).Elem(), l.values.index64(in.Args[0]), l.values.index64(in.Args[1])
	l.check(mir.ULe, length, capacity, op.BadSize)
	var at mir.Value
	if n, known := l.F.Const(capacity); known && uint64(n) <= maxBatchedBytes && n*elem.Size() <= maxBatchedBytes {
		at = l.allocate(core.ArrayOf(int(n), elem))
	} else {
		at = l.exits.service(mir.MakeService, elem, []mir.Value{capacity}, unsized)[0]
	}
	l.values.giveView(in, false, at, length, capacity)
}

func (l *heapLowerer) grow(in *core.Instr) {
	w, count := l.memory.window(in.Args[0]), l.values.index64(in.Args[1])
	move, done := l.F.NewBlock(), l.F.NewBlock()
	length := l.Op(mir.Add, w.length, count)
	if n, known := l.F.Const(count); !known || n < 0 { // If neither is negative, the sum has not wrapped as an unsigned number.
		natural := l.F.NewBlock()
		l.Branch(mir.Ge, count, l.Const(mir.I64, 0), l.Edge(natural), l.Edge(move))
		l.Block = natural
	}
	l.Branch(mir.ULe, length, w.capacity, l.Edge(done, w.at, w.capacity), l.Edge(move))
	l.Block, l.F.Blocks[move].Cold = move, true
	l.Jump(done, l.exits.service(mir.GrowService, w.elem, []mir.Value{w.at, w.length, w.capacity, count}, unsized, core.I64)...)
	l.Block = done
	at, capacity := l.F.NewParam(done, mir.Ptr), l.F.NewParam(done, mir.I64)
	words := l.wordsOf(l.values.resultType(in))
	l.values.giveView(in, false, l.hint(at, words[0]), length, l.hint(capacity, words[2]))
}

func (l *heapLowerer) concat(in *core.Instr) {
	parts, total := make([]window, len(in.Args)), l.Const(mir.I64, 0)
	for i, v := range in.Args {
		parts[i] = l.memory.window(v)
		total = l.Op(mir.Add, total, parts[i].length)
	}
	start := l.exits.service(mir.MakeService, core.U8, []mir.Value{total}, unsized)[0]
	at := start
	for _, part := range parts {
		l.Emit(mir.Instr{Op: mir.MemMove}, at, part.at, part.length)
		at = l.Add(at, part.length)
	}
	l.values.giveView(in, false, start, total, mir.NoValue)
}

func (l *heapLowerer) typeWord(concrete uint64) mir.Value {
	return l.Emit(mir.Instr{Op: mir.Load, Type: mir.I64, Imm: l.tables.p.Data.TypeWords + 8*int64(concrete), Memory: mir.Constant}, l.dataAddr())
}

func (l *heapLowerer) box(in *core.Instr) {
	t, words := l.values.types[in.Args[0]], l.values.list[in.Args[0]].words
	if t.IsPointerShaped() {
		l.values.give(in, l.typeWord(in.Imm), words[0])
		return
	}
	at := l.allocate(t)
	l.memory.storeValue(at, t, words)
	l.values.give(in, l.typeWord(in.Imm), at)
}

func (l *heapLowerer) unbox(in *core.Instr) {
	t, words := l.values.resultType(in), l.values.list[in.Args[0]].words
	l.check(mir.Eq, words[0], l.typeWord(in.Imm), op.WrongType)
	if t.IsPointerShaped() {
		l.values.give(in, words[1])
	} else {
		l.values.give(in, l.memory.loadValue(words[1], t, false)...)
	}
}

// equalAny leaves for Go only with two values of one type.
func (l *heapLowerer) equalAny(in *core.Instr) {
	x, y := l.values.list[in.Args[0]].words, l.values.list[in.Args[1]].words
	sameType, compare, done := l.F.NewBlock(), l.F.NewBlock(), l.F.NewBlock()
	l.Branch(mir.Eq, x[0], y[0], l.Edge(sameType), l.Edge(done, l.Const(mir.I32, 0)))
	l.Block = sameType
	l.Branch(mir.Eq, x[0], l.Const(mir.I64, 0), l.Edge(done, l.Const(mir.I32, 1)), l.Edge(compare))
	l.Block = compare
	l.Jump(done, l.exits.service(mir.EqualService, l.values.types[in.Args[0]], slices.Concat(x, y), core.Bool)...)
	l.Block = done
	l.values.give(in, l.F.NewParam(done, mir.I32))
}

func (l *heapLowerer) atomic(in *core.Instr) {
	at := l.memory.pointee(in.Args[0])
	if in.Op == op.AtomicLoad {
		word := l.wordsOf(l.values.resultType(in))[0]
		l.values.give(in, l.Emit(mir.Instr{Op: mir.LoadAtomic, Type: machineType(word.Kind), Shape: l.tables.shape(word)}, at))
		return
	}
	l.exits.send(in.Args)
	var results []*core.Type
	if len(in.Results) > 0 {
		results = append(results, l.values.resultType(in))
	}
	service, elem := mir.StoreService+mir.Service(in.Op-op.AtomicStore), l.values.types[in.Args[0]].Elem()
	l.values.give(in, l.exits.exit(mir.ExitCall{Kind: mir.HeapExit, Service: service, Index: l.tables.typeIndex(elem)}, results...)...)
}
