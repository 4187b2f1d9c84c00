package trace

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxUnrolled is the most elements that a trace copies or clears, which it does one by one.
const maxUnrolled = 16

// memory writes the operations on views. It remembers what fields hold, so
// that a key stays a constant when the iteration loads it again.
type memory struct {
	*writer
	checked bool   // whether promises are tested instead of trusted
	stable  []bool // of each loop variable, whether the loop never assigns it
	fields  []rememberedField
}

type rememberedField struct {
	parent  Ref
	record  *core.Type
	field   int
	address value
	content value
	full    bool
}

// inherit passes on the promise of a view to one that is derived from it.
func inherit(to, from value) value {
	to.promise, to.whole, to.code = from.promise, from.whole, from.code
	return to
}

// derive computes the address of a field or an element.
func (m *memory) derive(o Op, args ...value) value {
	address := m.compute(o, args...)
	if address.ref == constant {
		address.derivation = &derivation{o, slices.Clone(args)}
	}
	return address
}

// access emits a load or store.
func (m *memory) access(o Op, address value, stored ...value) value {
	switch d := address.derivation; {
	case d == nil:
	case d.args == nil:
		o.Variable = true
	default:
		address = m.emit(d.op, d.args...)
	}
	return m.emit(o, append([]value{address}, stored...)...)
}

func (m *memory) field(parent value, i int) value {
	parent = m.current(parent)
	record := parent.typ.Elem()
	for _, f := range m.fields {
		if f.parent == parent.ref && f.field == i && f.record == record {
			return f.address
		}
	}
	address := inherit(m.derive(Op{Op: op.Field, Type: m.refInto(parent, record.Field(i).Type), Imm: uint64(i)}, parent), parent)
	if slices.Contains(m.source.ConstFields[record.Name()], i) && !(record.Field(i).Type.Kind() == op.Array && m.isInState(parent)) {
		address.promise, address.whole = record.Name()+"."+record.Field(i).Name, true
		if record.Field(i).Type.Kind() == op.Array {
			address = inherit(m.decide(address), address)
		}
	}
	if parent.ref != constant {
		m.fields = append(m.fields, rememberedField{parent: parent.ref, record: record, field: i, address: address})
	}
	return address
}

// isInState reports whether an address lies in the loop's own variables. Other runs put theirs there too, so it identifies nothing.
func (m *memory) isInState(address value) bool {
	ref := address.ref
	for ref > 0 && (m.ops[ref].Op == op.Field || m.ops[ref].Op == op.Index) {
		ref = m.ops[ref].Args[0]
	}
	return ref == 0
}

func (m *memory) refInto(view value, elem *core.Type) *core.Type {
	if view.typ.Writable() {
		return m.source.RefTo(elem)
	}
	return m.source.readOnlyRefTo(elem)
}

func (m *memory) index(view, i value) value {
	view, i = m.current(view), m.convert(i, core.I64)
	elem := view.typ.Elem()
	if view.typ.Kind() == op.Ref {
		elem = elem.Elem()
	}
	if view.code {
		i = m.decide(i)
	}
	address := m.derive(Op{Op: op.Index, Type: m.refInto(view, elem)}, view, i)
	if address.ref == constant {
		address.promise = view.promise
		if view.typ.Kind() == op.String {
			address.promise = immutable
		}
	}
	return address
}

// immutable is the promise of memory that Go itself never changes.
const immutable = "a string"

// leafAddress returns the address of one leaf of what a ref points to.
func (m *memory) leafAddress(address value, leaf Leaf) value {
	for _, step := range leaf.Path {
		if address.typ.Elem().Kind() == op.Array {
			address = m.index(address, m.integer(uint64(step)))
		} else {
			address = m.field(address, step)
		}
	}
	return address
}

// leaves returns the leaves of a type that a trace can hold.
func (m *memory) leaves(t *core.Type) []Leaf {
	leaves := m.source.Leaves(t)
	if len(leaves) > maxLeaves || !t.Storable() {
		m.refuse("it copies a large value")
	}
	return leaves
}

func (m *memory) load(address value) []value {
	leaves := m.leaves(address.typ.Elem())
	if len(leaves) == 0 && m.holds(m.isNil(address)) {
		panic(stop{failed: true})
	}
	values := m.room.leaves.Room(len(leaves))
	for _, leaf := range leaves {
		values = append(values, m.loadLeaf(m.leafAddress(address, leaf), leaf.Type))
	}
	return values
}

func (m *memory) remembered(address value) *rememberedField {
	for i := range m.fields {
		if f := &m.fields[i]; address.ref != constant && f.address.ref == address.ref {
			return f
		}
	}
	return nil
}

func (m *memory) loadLeaf(address value, t *core.Type) value {
	f := m.remembered(address)
	if f != nil && f.full {
		return f.content
	}
	var x value
	switch {
	case address.promise != "" && m.isConstant(address):
		x = m.constant(t, Read(t, address.Pointer))
		if m.checked && address.promise != immutable {
			m.emit(Op{Op: Promise, Value: x.Words, Name: address.promise}, m.emit(Op{Op: op.Load, Type: t, Name: address.promise}, address))
		}
	case address.whole && t.Kind() != op.Interface:
		x = m.decide(m.emit(Op{Op: op.Load, Type: t, Name: address.promise}, address))
	default:
		x = m.access(Op{Op: op.Load, Type: t, Stable: f != nil && f.parent == 0 && m.stable[f.field]}, address)
	}
	if address.whole && t.Kind() == op.Slice {
		x.promise = address.promise
	}
	if f != nil {
		f.content, f.full = x, true
	}
	return x
}

func (m *memory) store(address value, values []value) {
	leaves := m.leaves(address.typ.Elem())
	if len(leaves) == 0 {
		m.load(address)
	}
	for i, leaf := range leaves {
		m.storeLeaf(m.leafAddress(address, leaf), values[i])
	}
}

func (m *memory) storeLeaf(address, x value) {
	m.access(Op{Op: op.Store}, address, x)
	stored := m.remembered(address)
	if d := address.derivation; d != nil && d.op.Op != op.Field || address.ref != constant && m.ops[address.ref].Op == op.Index {
		return // An element or a variable is no field.
	}
	for i := range m.fields {
		f := &m.fields[i]
		if f.full && (stored == nil || m.mayBeOne(f, stored)) {
			f.full = false
		}
	}
	if stored != nil {
		stored.content, stored.full = x, true
	}
}

// mayBeOne reports whether two fields may be the same memory.
func (m *memory) mayBeOne(f, g *rememberedField) bool {
	isWhole := func(parent Ref) bool { return m.ops[parent].Op == State || m.ops[parent].Op == op.New }
	return f.record.Offset(f.field) == g.record.Offset(g.field) && f.record.Field(f.field).Name == g.record.Field(g.field).Name &&
		(f.parent == g.parent || !isWhole(f.parent) || !isWhole(g.parent))
}

// length returns the length of a sequence, or the capacity of a slice.
func (m *memory) length(o op.Op, view value) value {
	if view.ref != constant {
		f := &m.facts[view.ref]
		if o == op.Len && f.length > 0 {
			return m.integer(f.length - 1)
		} else if o == op.Cap && f.capacity > 0 {
			return m.integer(f.capacity - 1)
		}
	}
	return m.compute(Op{Op: o, Type: core.I64}, view)
}

// sized notes those of a sequence's length and capacity that are constants.
func (m *memory) sized(view value, length, capacity bool) value {
	if view.ref != constant && length {
		m.facts[view.ref].length = view.Bits + 1
	}
	if view.ref != constant && capacity {
		m.facts[view.ref].capacity = view.Cap + 1
	}
	return view
}

// reslice takes two bounds, or three for a slice.
func (m *memory) reslice(view value, bounds ...value) value {
	view = m.current(view)
	args := []value{view}
	for _, bound := range bounds {
		args = append(args, m.convert(bound, core.I64))
	}
	if view.typ.Kind() == op.Slice && len(bounds) == 2 {
		args = append(args, m.length(op.Cap, view))
	}
	low, limit := m.isConstant(args[1]), m.isConstant(args[len(args)-1])
	result := m.sized(m.compute(Op{Op: op.Reslice, Type: view.typ}, args...), low && m.isConstant(args[2]), low && limit)
	if result.ref == constant {
		return inherit(result, view)
	}
	return result
}

// view changes the kind of a view. A span only ever stands for a sequence that is read, so it keeps that one's type.
func (m *memory) view(x value, to *core.Type) value {
	from := x.typ.Kind()
	switch {
	case x.typ.Equal(to), to.Kind() == op.Span && from != op.Ref:
		return x
	case from != op.Ref || !x.typ.Writable() || to.Kind() != op.Slice && to.Kind() != op.Span:
		m.refuse("it converts " + x.typ.String() + " to " + to.String())
	}
	slice := m.compute(Op{Op: op.View, Type: m.source.sliceOf(to.Elem())}, x)
	if slice.ref == constant {
		slice.promise = x.promise
	}
	return m.sized(slice, true, true)
}

func (m *memory) alloc(t *core.Type, length, capacity value) value {
	length, capacity = m.convert(length, core.I64), m.convert(capacity, core.I64)
	if !m.holds(m.test(op.Le, capacity, m.integer(uint64(maxDryBytes/max(t.Elem().Size(), 1))))) {
		m.refuse("it makes a large slice")
	}
	return m.sized(m.emit(Op{Op: op.Alloc, Type: t}, length, capacity), m.isConstant(length), m.isConstant(capacity))
}

func (m *memory) grow(slice, count value) value {
	length, capacity := m.length(op.Len, slice), m.length(op.Cap, slice)
	count = m.convert(count, core.I64)
	if !m.holds(m.test(op.Le, m.convert(count, core.U64), m.constant(core.U64, Words{Bits: maxDryBytes}))) {
		m.refuse("it appends many elements")
	}
	if !m.isConstant(capacity) || capacity.Bits > maxUnrolled {
		return m.emit(Op{Op: op.Grow, Type: slice.typ}, slice, count)
	}
	// A small slice whose capacity is known may stay virtual, even if it moves.
	grown := m.binary(op.Add, length, count)
	if m.holds(m.test(op.Le, grown, capacity)) {
		return m.reslice(slice, m.integer(0), grown, capacity)
	}
	if !m.holds(m.test(op.Le, grown, m.integer(maxUnrolled))) {
		return m.emit(Op{Op: op.Grow, Type: slice.typ}, slice, count)
	}
	length, grown = m.decide(length), m.decide(grown)
	allocator := m.source.allocator(slice.typ.Elem())
	room := allocator.Grow(allocator.Make(int(length.Bits), int(capacity.Bits)), int(grown.Bits-length.Bits)).Cap
	moved := m.alloc(slice.typ, grown, m.integer(uint64(room)))
	m.copy(moved, slice)
	return moved
}

// count decides a small number of elements.
func (m *memory) count(n value) uint64 {
	if !m.holds(m.test(op.Le, n, m.integer(maxUnrolled))) {
		m.refuse("it copies or clears many elements")
	}
	return m.decide(n).Bits
}

func (m *memory) copy(to, from value) value {
	elems := make([][]value, m.count(m.binary(op.Min, m.length(op.Len, to), m.length(op.Len, from))))
	for i := range elems {
		elems[i] = m.load(m.index(from, m.integer(uint64(i))))
	}
	for i, elem := range elems {
		m.store(m.index(to, m.integer(uint64(i))), elem)
	}
	return m.integer(uint64(len(elems)))
}

func (m *memory) zero(t *core.Type) []value {
	leaves := m.leaves(t)
	values := make([]value, len(leaves))
	for i, leaf := range leaves {
		values[i] = m.constant(leaf.Type, Words{})
	}
	return values
}

func (m *memory) clear(view value) {
	if view.typ.Kind() == op.Ref {
		m.store(view, m.zero(view.typ.Elem()))
		return
	}
	for i := range m.count(m.length(op.Len, view)) {
		m.store(m.index(view, m.integer(i)), m.zero(view.typ.Elem()))
	}
}

// eachByte visits the address of each byte of an integer of type t in a run of bytes, with the place of its bits.
func (m *memory) eachByte(o op.Op, t *core.Type, bytes, offset value, visit func(address, shift value)) {
	for i := range uint64(t.Size()) {
		place := i
		if o == op.LoadBE || o == op.StoreBE {
			place = uint64(t.Size()) - 1 - i
		}
		visit(m.index(bytes, m.binary(op.Add, m.convert(offset, core.I64), m.integer(i))), m.integer(8*place))
	}
}

func (m *memory) loadBytes(o op.Op, t *core.Type, bytes, offset value) value {
	sum := m.constant(t, Words{})
	m.eachByte(o, t, bytes, offset, func(address, shift value) {
		sum = m.binary(op.Or, sum, m.binary(op.Shl, m.convert(m.load(address)[0], t), shift))
	})
	return sum
}

func (m *memory) storeBytes(o op.Op, bytes, offset, x value) {
	m.eachByte(o, x.typ, bytes, offset, func(address, shift value) {
		m.storeLeaf(address, m.convert(m.binary(op.Shr, x, shift), core.U8))
	})
}
