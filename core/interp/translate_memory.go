package interp

import (
	"math/bits"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// memory translates the ops on views. v is the result, if there is one.
func (t *translator) memory(in *core.Instr, v core.Value) {
	switch args := in.Args; in.Op {
	case op.Data:
		t.emit(instr{code: address, a: t.reg(v), e: int32(t.segment.Offsets[in.Imm])})
		for word := register(1); word < t.width(v); word++ {
			t.set(t.reg(v)+word, uint64(t.src.Data[in.Imm].Type.NumFields()))
		}
		t.values[v].nonNil = true
	case op.Len:
		t.values[v].at = t.reg(args[0]) + 1
	case op.Cap:
		t.values[v].at = t.reg(args[0]) + 2
	case op.IsNil:
		t.emit(instr{code: eq, a: t.reg(v), b: t.reg(args[0]), c: t.literal(0, tempA)})
	case op.Same:
		t.emit(instr{code: eq, a: t.reg(v), b: t.reg(args[0]), c: t.reg(args[1])})
	case op.Apart:
		t.emit(instr{
			code: compareExtents, kind: t.kind(args[0]), other: t.kind(args[1]), a: t.reg(v), b: t.reg(args[0]), c: t.reg(args[1]),
			d: int32(t.f.Types[args[0]].Elem().Size()), e: int32(t.f.Types[args[1]].Elem().Size()),
		})
	case op.Index:
		t.emit(t.window(args[0]).element(index, t.reg(v), t.reg(args[1])))
		t.values[v].nonNil = true
	case op.Field:
		t.emit(instr{code: field, a: t.reg(v), b: t.reg(args[0]), e: int32(t.f.Types[args[0]].Elem().Offset(int(in.Imm)))})
		t.values[v].nonNil = true
	case op.Reslice:
		t.reslice(args, v)
	case op.View:
		t.view(args[0], v)
	case op.Load:
		t.access(load8, loadAt8, args, v)
	case op.Store:
		t.access(store8, storeAt8, args[:len(args)-1], args[len(args)-1])
	case op.Copy:
		to, from := t.window(args[0]), t.window(args[1])
		t.emit(instr{code: minSigned, a: t.reg(v), b: to.length, c: from.length})
		t.emit(t.withBarriers(instr{code: copyMemory, b: from.at, c: t.reg(v), d: to.at, e: to.size}, copyPointers, t.elemOf(args[0])))
	case op.Clear:
		t.emit(t.withBarriers(t.clear(args[0]), clearPointers, t.f.Types[args[0]].Elem()))
	case op.Equal, op.Compare:
		t.emit(instr{code: compareBytes, op: in.Op, a: t.reg(v), b: t.reg(args[0]), c: t.reg(args[1])})
	case op.LoadLE, op.LoadBE:
		t.bytes(loadBytes, in, v)
	default:
		t.bytes(storeBytes, in, args[2])
	}
}

// A window is the run of elements behind a span, string, slice or ref to an array.
type window struct {
	at, length, capacity register
	size                 int32 // of an element
}

func (t *translator) window(v core.Value) window {
	at, elem := t.reg(v), t.f.Types[v].Elem()
	if t.kind(v) != op.Ref {
		return window{at, at + 1, at + t.width(v) - 1, int32(elem.Size())}
	}
	t.needRef(v)
	n := t.literal(uint64(elem.NumFields()), tempLength)
	return window{at, n, n, int32(elem.Elem().Size())}
}

func (w window) element(code opcode, value, i register) instr {
	return instr{code: code, a: value, b: w.at, c: i, d: w.length, e: w.size}
}

func (t *translator) needRef(v core.Value) {
	if !t.values[v].nonNil {
		t.emit(instr{code: field, a: t.temps + tempB, b: t.reg(v)})
	}
}

// sized returns the member of a family of four opcodes that moves a word of kind k.
func sized(first opcode, k op.Kind) opcode {
	if !k.IsScalar() {
		k = op.I64
	}
	return first + opcode(bits.TrailingZeros(k.Bits()/8))
}

// access loads or stores v at a place, which is a ref, or a view and an index.
func (t *translator) access(direct, indexed opcode, place []core.Value, v core.Value) {
	at := t.reg(place[0])
	switch k := t.kind(v); {
	case len(place) == 2 && k.IsScalar():
		t.emit(t.window(place[0]).element(sized(indexed, k), t.reg(v), t.reg(place[1])))
		t.extend(direct, k, t.reg(v))
		return
	case len(place) == 2:
		at = t.temps + tempA
		t.emit(t.window(place[0]).element(index, at, t.reg(place[1])))
	case t.width(v) == 0:
		t.needRef(place[0])
	}
	t.transfer(direct, at, v)
}

// transfer loads or stores v at the address in a register.
func (t *translator) transfer(direct opcode, at register, v core.Value) {
	t.words = t.f.Types[v].AppendWords(t.words[:0])
	for i, word := range t.words {
		if word.Kind != op.Ref || !t.rooting {
			t.emit(instr{code: sized(direct, word.Kind), a: t.reg(v) + register(i), b: at, e: int32(word.Offset)})
			t.extend(direct, word.Kind, t.reg(v)+register(i))
		}
	}
	if t.rooting {
		t.transferPointers(direct, at, 0, t.f.Types[v], t.reg(v))
	}
}

// extend gives a signed integer that has been loaded its canonical bits.
func (t *translator) extend(direct opcode, k op.Kind, r register) {
	if direct == load8 && k.IsSigned() && k != op.I64 {
		t.wrap(k, r, r)
	}
}

func (t *translator) reslice(args []core.Value, v core.Value) {
	w, low, high, to := t.window(args[0]), t.reg(args[1]), t.reg(args[2]), t.reg(v)
	if len(args) == 4 {
		t.emit(instr{code: needAtMost, b: t.reg(args[3]), c: w.capacity})
		w.capacity = t.reg(args[3])
	}
	t.emit(instr{code: needAtMost, b: high, c: w.capacity})
	t.emit(instr{code: needAtMost, b: low, c: high})
	t.emit(instr{code: mul, a: to, b: low, c: t.literal(uint64(w.size), tempA)})
	t.emit(instr{code: add, a: to, b: to, c: w.at})
	t.emit(instr{code: sub, a: to + 1, b: high, c: low})
	if t.kind(v) == op.Slice {
		t.emit(instr{code: sub, a: to + 2, b: w.capacity, c: low})
	}
	if t.rooting {
		t.keepInside(v, w.at)
	}
}

func (t *translator) view(from, v core.Value) {
	if t.kind(v) == op.Ref && t.kind(from) != op.Ref {
		t.emit(instr{code: needAtMost, b: t.literal(uint64(t.f.Types[v].Elem().NumFields()), tempA), c: t.reg(from) + 1})
	}
	if t.width(v) <= t.width(from) {
		t.values[v].at = t.reg(from)
		return
	}
	w := t.window(from)
	for word, source := range []register{w.at, w.length, w.length}[:t.width(v)] {
		t.emit(instr{code: move, a: t.reg(v) + register(word), b: source})
	}
}

// withBarriers returns an instruction on a run of elements, or in its place the given one if the collector must hear of them.
func (t *translator) withBarriers(plain instr, code opcode, elem *core.Type) instr {
	if t.rooting && elem.HasPointers() {
		plain.code, plain.e = code, t.heapType(elem)
	}
	return plain
}

// elemOf returns the type of the elements in a view's window.
func (t *translator) elemOf(v core.Value) *core.Type {
	if t.kind(v) == op.Ref {
		return t.f.Types[v].Elem().Elem()
	}
	return t.f.Types[v].Elem()
}

// clear returns the instruction that zeroes a view's elements.
func (t *translator) clear(v core.Value) instr {
	n := t.reg(v) + 1
	if t.kind(v) == op.Ref {
		t.needRef(v)
		n = t.literal(1, tempA)
	}
	return instr{code: zeroMemory, b: t.reg(v), c: n, e: int32(t.f.Types[v].Elem().Size())}
}

// bytes loads or stores the integer v in a run of bytes.
func (t *translator) bytes(code opcode, in *core.Instr, v core.Value) {
	w, offset, at, end := t.window(in.Args[0]), t.reg(in.Args[1]), t.temps+tempA, t.temps+tempB
	t.emit(w.element(index, at, offset))
	t.emit(instr{code: add, a: end, b: offset, c: t.literal(uint64(t.kind(v).Bits()/8), tempB)})
	t.emit(instr{code: needAtMost, b: end, c: w.length})
	t.emit(instr{code: code, op: in.Op, kind: t.kind(v), a: t.reg(v), b: at})
}

func scratchWords(f *core.Func, in *core.Instr) int {
	return int(max(f.Types[in.Results[0]].Elem().Size()+7, 8) / 8)
}

// scratch translates the instruction whose memory starts at the given word of the frame's scratch.
func (t *translator) scratch(in *core.Instr, word int) {
	v := in.Results[0]
	t.values[v].nonNil = true
	if elem := t.f.Types[v].Elem(); t.rooting && elem.HasPointers() { // Its unused words still count towards the stack's limit.
		t.emit(instr{code: newScratch, a: t.reg(v), e: t.heapType(elem)})
		return
	}
	t.emit(instr{code: field, a: t.reg(v), b: t.out.scratchAt, e: int32(8 * word)})
	t.emit(t.clear(v))
}
