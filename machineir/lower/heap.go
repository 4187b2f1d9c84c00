package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// maxBatchedBytes is the size of the largest slice of a known capacity that is allocated as one object.
const maxBatchedBytes = 512

// heap lowers the ops that use the Go heap.
func (l *lowerer) heap(in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.New:
		l.giveView(in, false, l.allocate(l.resultType(in).Elem()), mir.NoValue, mir.NoValue)
	case op.Alloc:
		l.makeSlice(in)
	case op.Grow:
		l.grow(in)
	case op.Concat:
		l.concat(in)
	case op.Extern:
		at := l.Plus(l.dataAddr(), l.p.Data.Externs[in.Imm])
		l.give(in, l.loadValue(at, l.resultType(in), true)...)
	case op.Box:
		l.box(in)
	case op.Is:
		l.give(in, l.Cmp(mir.Eq, l.word(args[0]), l.typeWord(in.Imm)))
	case op.Unbox:
		l.unbox(in)
	case op.Assert:
		call := mir.ExitCall{Kind: mir.HeapExit, Service: mir.AssertService, Index: l.typeIndex(l.f.Types[args[0]]), Other: l.typeIndex(l.resultType(in))}
		l.send(args)
		l.give(in, l.exit(call, l.resultType(in))...)
	case op.EqualAny:
		l.equalAny(in)
	default:
		l.atomic(in)
	}
}

// typeIndex returns the index of a type in the program's table, which it adds if it is new.
func (l *lowerer) typeIndex(t *core.Type) int {
	i, known := l.types[t]
	if known {
		return i
	}
	i = slices.IndexFunc(l.p.Types, t.Equal)
	if i < 0 {
		i, l.p.Types = len(l.p.Types), append(l.p.Types, t)
	}
	if l.types == nil {
		l.types = map[*core.Type]int{}
	}
	l.types[t] = i
	return i
}

// service has Go do something to values of type t, given whole words, and returns the words of its results.
func (l *lowerer) service(s mir.Service, t *core.Type, operands []mir.Value, results ...*core.Type) []mir.Value {
	for i, v := range operands {
		l.sendWord(i, v)
	}
	return l.exit(mir.ExitCall{Kind: mir.HeapExit, Service: s, Index: l.typeIndex(t)}, results...)
}

// unsized is the type of a pointer that a service returns: it has no shape.
var unsized = core.OpaqueNamed("pointer")

func (l *lowerer) dataAddr() mir.Value { return l.Emit(mir.Instr{Op: mir.DataAddr, Type: mir.Ptr}) }

func (l *lowerer) allocate(t *core.Type) mir.Value {
	if t.Size() == 0 {
		return l.dataAddr() // Any valid address will do.
	}
	return l.Emit(mir.Instr{Op: mir.Alloc, Type: mir.Ptr, Imm: int64(l.typeIndex(t))})
}

func (l *lowerer) makeSlice(in *core.Instr) {
	elem, length, capacity := l.resultType(in).Elem(), l.index64(in.Args[0]), l.index64(in.Args[1])
	l.check(mir.ULe, length, capacity, op.BadSize)
	var at mir.Value
	if n, known := l.F.Const(capacity); known && uint64(n) <= maxBatchedBytes && n*elem.Size() <= maxBatchedBytes {
		at = l.allocate(core.ArrayOf(int(n), elem))
	} else {
		at = l.service(mir.MakeService, elem, []mir.Value{capacity}, unsized)[0]
	}
	l.giveView(in, false, at, length, capacity)
}

func (l *lowerer) grow(in *core.Instr) {
	w, count := l.window(in.Args[0]), l.index64(in.Args[1])
	move, done := l.F.NewBlock(), l.F.NewBlock()
	l.Branch(mir.ULe, count, l.Op(mir.Sub, w.capacity, w.length), l.Edge(done, w.at, w.capacity), l.Edge(move))
	l.Block, l.F.Blocks[move].Cold = move, true
	l.Jump(done, l.service(mir.GrowService, w.elem, []mir.Value{w.at, w.length, w.capacity, count}, unsized, core.I64)...)
	l.Block = done
	at, capacity := l.F.NewParam(done, mir.Ptr), l.F.NewParam(done, mir.I64)
	l.giveView(in, false, at, l.Op(mir.Add, w.length, count), capacity)
}

func (l *lowerer) concat(in *core.Instr) {
	parts, total := make([]window, len(in.Args)), l.Const(mir.I64, 0)
	for i, v := range in.Args {
		parts[i] = l.window(v)
		total = l.Op(mir.Add, total, parts[i].length)
	}
	start := l.service(mir.MakeService, core.U8, []mir.Value{total}, unsized)[0]
	at := start
	for _, part := range parts {
		l.Emit(mir.Instr{Op: mir.MemMove}, at, part.at, part.length)
		at = l.Add(at, part.length)
	}
	l.giveView(in, false, start, total, mir.NoValue)
}

func (l *lowerer) typeWord(concrete uint64) mir.Value {
	return l.Emit(mir.Instr{Op: mir.Load, Type: mir.I64, Imm: l.p.Data.TypeWords + 8*int64(concrete), Memory: mir.Constant}, l.dataAddr())
}

func (l *lowerer) box(in *core.Instr) {
	t, words := l.f.Types[in.Args[0]], l.values[in.Args[0]].words
	if t.IsPointerShaped() {
		l.give(in, l.typeWord(in.Imm), words[0])
		return
	}
	at := l.allocate(t)
	l.storeValue(at, t, words)
	l.give(in, l.typeWord(in.Imm), at)
}

func (l *lowerer) unbox(in *core.Instr) {
	t, words := l.resultType(in), l.values[in.Args[0]].words
	l.check(mir.Eq, words[0], l.typeWord(in.Imm), op.WrongType)
	if t.IsPointerShaped() {
		l.give(in, words[1])
	} else {
		l.give(in, l.loadValue(words[1], t, false)...)
	}
}

// equalAny leaves for Go only with two values of one type.
func (l *lowerer) equalAny(in *core.Instr) {
	x, y := l.values[in.Args[0]].words, l.values[in.Args[1]].words
	sameType, compare, done := l.F.NewBlock(), l.F.NewBlock(), l.F.NewBlock()
	l.Branch(mir.Eq, x[0], y[0], l.Edge(sameType), l.Edge(done, l.Const(mir.I32, 0)))
	l.Block = sameType
	l.Branch(mir.Eq, x[0], l.Const(mir.I64, 0), l.Edge(done, l.Const(mir.I32, 1)), l.Edge(compare))
	l.Block = compare
	l.Jump(done, l.service(mir.EqualService, l.f.Types[in.Args[0]], slices.Concat(x, y), core.Bool)...)
	l.Block = done
	l.give(in, l.F.NewParam(done, mir.I32))
}

func (l *lowerer) atomic(in *core.Instr) {
	at := l.pointee(in.Args[0])
	if in.Op == op.AtomicLoad {
		word := l.wordsOf(l.resultType(in))[0]
		l.give(in, l.Emit(mir.Instr{Op: mir.LoadAtomic, Type: machineType(word.Kind), Shape: l.shape(word)}, at))
		return
	}
	l.send(in.Args)
	var results []*core.Type
	if len(in.Results) > 0 {
		results = append(results, l.resultType(in))
	}
	service, elem := mir.StoreService+mir.Service(in.Op-op.AtomicStore), l.f.Types[in.Args[0]].Elem()
	l.give(in, l.exit(mir.ExitCall{Kind: mir.HeapExit, Service: service, Index: l.typeIndex(elem)}, results...)...)
}

// hold keeps alive the pointers among some words once the run is over, unless the caller's own references are enough.
func (l *lowerer) hold(words []mir.Value) {
	if !l.holds {
		return
	}
	for _, v := range words {
		if in := &l.F.Instrs[v]; in.Type == mir.Ptr && in.Op != mir.Const {
			l.service(mir.HoldService, unsized, []mir.Value{v})
		}
	}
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

// sendWord puts an operand of an exit or trap in word i of the transfer area.
func (l *lowerer) sendWord(i int, v mir.Value) {
	if i == 0 {
		l.sent = l.sent[:0]
	}
	if l.Managed && l.F.Type(v) == mir.Ptr {
		l.sent = append(l.sent, v)
	}
	l.contextStore(abi.Word(i), v)
}
