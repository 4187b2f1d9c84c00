package interp

import (
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// heap translates the ops that use the Go heap. v is the result, if there is one.
func (t *translator) heap(in *core.Instr, v core.Value) {
	switch args, to := in.Args, t.reg(v); in.Op {
	case op.New:
		t.emit(instr{code: newObject, a: to, e: t.heapType(t.f.Types[v].Elem())})
		t.values[v].nonNil = true
	case op.Alloc:
		t.emit(instr{code: newSlice, a: to, b: t.reg(args[0]), c: t.reg(args[1]), e: t.heapType(t.f.Types[v].Elem())})
	case op.Grow:
		t.emit(instr{code: growSlice, a: to, b: t.reg(args[0]), c: t.reg(args[1]), e: t.heapType(t.f.Types[v].Elem())})
	case op.Concat:
		parts := t.send(nil, 2*len(args))
		for i, part := range args {
			t.emit(instr{code: move, a: parts + register(2*i), b: t.reg(part)})
			t.emit(instr{code: move, a: parts + register(2*i+1), b: t.reg(part) + 1})
		}
		t.emit(instr{code: concatenate, a: to, b: parts, c: int32(len(args))})
	case op.Extern:
		t.emit(instr{code: address, a: t.temps + tempA, e: int32(t.segment.Externs[in.Imm])})
		t.transfer(load8, t.temps+tempA, v)
	case op.Box, op.Is, op.Unbox:
		t.concrete(in, v)
	case op.Assert:
		t.types = append(t.types, heapType{Type: t.f.Types[v], from: t.f.Types[args[0]]})
		t.emit(instr{code: assert, a: to, b: t.reg(args[0]), e: int32(len(t.types) - 1)})
	case op.EqualAny:
		t.emit(instr{code: equalAny, a: to, b: t.reg(args[0]), c: t.reg(args[1]), e: t.heapType(t.f.Types[args[0]])})
	default:
		t.atomic(in, v)
	}
}

// heapType returns the index of a type in the code's table.
func (t *translator) heapType(typ *core.Type) int32 {
	i, known := t.typeIndexes[typ]
	if !known {
		i = int32(len(t.types))
		t.typeIndexes[typ] = i
		t.types = append(t.types, heapType{Type: typ, allocator: sync.OnceValue(func() *heap.Allocator { return heap.NewAllocator(typ) })})
	}
	return i
}

// concrete translates the ops that name a concrete type.
func (t *translator) concrete(in *core.Instr, v core.Value) {
	typ, x, to, word := t.src.Concretes[in.Imm].Type, t.reg(in.Args[0]), t.reg(v), t.temps+tempA
	if in.Op == op.Box {
		word = to
	}
	t.emit(instr{code: address, a: word, e: int32(t.segment.TypeWords) + 8*int32(in.Imm)})
	t.emit(instr{code: load64, a: word, b: word})
	switch {
	case in.Op == op.Is:
		t.emit(instr{code: eq, a: to, b: x, c: word})
	case in.Op == op.Box && typ.IsPointerShaped():
		t.emit(instr{code: move, a: to + 1, b: x})
	case in.Op == op.Box:
		t.emit(instr{code: newObject, a: to + 1, e: t.heapType(typ)})
		t.transfer(store8, to+1, in.Args[0])
	case typ.IsPointerShaped():
		t.emit(instr{code: needType, b: x, c: word})
		t.emit(instr{code: holdPointer, a: to, b: x + 1, d: targetSize(pointerIn(typ))})
	default:
		t.emit(instr{code: needType, b: x, c: word})
		t.transfer(load8, x+1, v)
	}
}

// pointerIn returns the type of the only word of a pointer-shaped type.
func pointerIn(typ *core.Type) *core.Type {
	for i := range typ.NumFields() {
		if field := typ.Field(i).Type; field.HasPointers() {
			return pointerIn(field)
		}
	}
	return typ
}

// targetSize returns the size of an element of a view, or 0 for a pointer that the program does not follow.
func targetSize(typ *core.Type) int32 {
	if !typ.Kind().IsView() {
		return 0
	}
	return int32(typ.Elem().Size())
}

func (t *translator) atomic(in *core.Instr, v core.Value) {
	at, typ := t.reg(in.Args[0]), t.f.Types[in.Args[0]].Elem()
	if typ.HasPointers() {
		t.transfer(load8, at, v)
		return
	}
	to := t.temps + tempA
	if len(in.Results) > 0 {
		to = t.reg(v)
	}
	last := len(in.Args) - 1
	t.emit(instr{code: atomicOp, op: in.Op, kind: typ.Kind(), a: to, b: at, c: t.reg(in.Args[min(1, last)]), d: t.reg(in.Args[last])})
}

// transferPointers loads or stores the pointers of the value in the registers from r on. Its other words have been moved.
func (t *translator) transferPointers(direct opcode, at register, offset int64, typ *core.Type, r register) {
	if !typ.HasPointers() {
		return
	}
	if !typ.Kind().IsNilable() {
		for i := range typ.NumFields() {
			t.transferPointers(direct, at, offset+typ.Offset(i), typ.Field(i).Type, r+register(typ.FirstWord(i)))
		}
		return
	}
	in := instr{code: storePointer, a: r, b: at, e: int32(offset)}
	if typ.Kind() == op.Interface {
		in.a, in.e = r+1, in.e+8
	}
	if direct == load8 {
		in.code, in.c, in.d = loadPointer, r+register(typ.NumWords()-1), targetSize(typ)
		if typ.Kind() == op.Ref || in.d == 0 {
			in.c = t.literal(1, tempB)
		}
	}
	t.emit(in)
}

// keepInside undoes the advance of a resliced view that has no capacity left, which may have taken it past its object.
func (t *translator) keepInside(v core.Value, original register) {
	hasRoom := t.temps + tempB
	t.emit(instr{code: ne, a: hasRoom, b: t.reg(v) + t.width(v) - 1, c: t.literal(0, tempA)})
	t.emit(instr{code: choose, a: t.reg(v), b: t.reg(v), c: original, d: hasRoom})
}
