package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// Where an iteration takes a few fields of a small record, such as the bytes of
// a pixel, the record is loaded or stored as one integer lane, and shifts take
// it apart or put it together. Records of three or six bytes are spread over
// lanes of four or eight on the way in, and squeezed on the way out.

// lane returns the bytes of the lane that holds what an access touches.
func (a *access) lane() int { return 1 << bits.Len64(uint64(a.size-1)) }

func (a *access) isField() bool { return a.stride > a.size }

// fitsLane reports whether records of a size can be lanes.
func (v *Vectorizer) fitsLane(size int64) bool {
	return size == 2 || size == 4 || size == 8 || (size == 3 || size == 6) && v.bytes > 16
}

// holds reports whether a field lies in the record that an access covers.
func (a *access) holds(field *access) bool {
	return a.base == field.base && a.stride == field.stride && a.offset <= field.offset && field.offset+field.size <= a.offset+a.stride
}

// bytesOf returns a bit for each byte of a record that a field takes.
func (a *access) bytesOf(field *access) uint8 {
	return (1<<field.size - 1) << (field.offset - a.offset)
}

func recordType(a *access) mir.Type { return intLane(a.lane()).Scalar() }

// loadField returns the node of a load of a field. A record starts at the first of its fields that is loaded.
func (v *Vectorizer) loadField(in *mir.Instr, field access) id {
	if field.mask != always || v.level != 0 {
		return v.refuse(scattered)
	}
	i := 0
	for i < len(v.loads) && !v.loads[i].holds(&field) {
		i++
	}
	if i == len(v.loads) {
		whole, o := field, mir.Load
		if whole.size = field.stride; whole.size == 2 {
			o = mir.Load16U
		}
		if whole.fields = 1; v.addLoad(o, recordType(&whole), whole, false) == none {
			return none
		}
	}
	record := &v.loads[i]
	record.stored, record.fields = record.stored|field.stored, record.fields|record.bytesOf(&field)
	x := v.binaryImm(mir.ShrU, record.node, 8*(field.offset-record.offset))
	if in.Type.Size() < v.at(x).typ.Size() {
		x = v.convert(mir.Narrow, mir.I32, x)
	}
	switch {
	case in.Type.IsFloat():
		return v.convert(mir.Bitcast, in.Type, x)
	case int64(in.Type.Size()) > field.size:
		return v.convert(extension(int(field.size), in.Op.Is(mir.Signed)), in.Type, x)
	}
	return x
}

// joinFields turns the stores of a record's fields into one store, in the place of that of the first field.
func (v *Vectorizer) joinFields() {
	for {
		var first *access
		for i := range v.stores {
			if s := &v.stores[i]; s.isField() && s.stored != 0 && (first == nil || s.offset < first.offset) {
				first = s
			}
		}
		if first == nil {
			return
		}
		record := *first
		record.size, record.stored = record.stride, 0
		t := recordType(&record)
		record.node = v.constant(t, 0)
		for i := range v.stores {
			if s := &v.stores[i]; s.stored != 0 && s.isField() && record.holds(s) {
				if s.mask != record.mask || record.fields&record.bytesOf(s) != 0 || s.size != first.size || (s.offset-first.offset)%s.size != 0 {
					v.refuse(scattered)
				}
				record.node = v.binary(mir.Or, v.binaryImm(mir.Shl, v.fieldBits(s, t), 8*(s.offset-record.offset)), record.node)
				record.fields, record.stored, s.stored = record.fields|record.bytesOf(s), record.stored|s.stored, 0
			}
		}
		if record.fieldSize = first.size; record.hasGaps() && !v.masks(first.size) {
			v.refuse(needsMaskedStore)
		}
		if int(record.size) != record.lane() && (record.hasGaps() || record.mask != always) {
			v.refuse(scattered)
		}
		*first = record
	}
}

// hasGaps reports whether an access is to only some of the bytes of a record.
func (a *access) hasGaps() bool { return a.fields != 0 && a.fields != 1<<a.size-1 }

// fieldBits returns what a store writes, zero-extended to the type t.
func (v *Vectorizer) fieldBits(store *access, t mir.Type) id {
	x := store.node
	if from := v.at(x).typ; from.IsFloat() {
		x = v.convert(mir.Bitcast, from.AsInt(), x)
	}
	return v.convert(extension(int(store.size), false), t, x)
}

// spareLastRecord leaves the last iteration to the scalar loop if a load takes
// bytes beyond the last field. They are in bounds only if a further record is.
func (v *Vectorizer) spareLastRecord() {
	for _, a := range v.loads {
		if a.fields != 0 && a.fields>>(a.size-1) == 0 {
			v.count = v.binaryImm(mir.Sub, v.binaryImm(mir.MaxU, v.count, 1), 1)
			return
		}
	}
}

// nibbles returns the constant of type t whose lanes are what a function gives.
func (v *Vectorizer) nibbles(t mir.Type, of func(i int) int) mir.Value {
	var imm int64
	for i := range min(t.Lanes(), 16) {
		imm |= int64(of(i)&15) << (4 * i)
	}
	return v.Emit(mir.Instr{Op: mir.Nibbles, Type: t, Imm: imm})
}

// rearrange fills each lane of x, taken as I8 within every 16 bytes or as I32 across all, from the one that a function names.
func (v *Vectorizer) rearrange(x mir.Value, lane mir.Type, from func(i int) int) mir.Value {
	t, o := v.f.Type(x), mir.Lookup
	if lane == mir.I32 {
		if o = mir.Permute; t.Size() == 16 {
			return x // it only serves to move data between groups of 16 bytes
		}
	}
	return v.Cast(v.Op(o, v.Cast(x, lane), v.nibbles(t.As(lane), from)), t.Lane())
}

// threeQuarters returns the mask of the I32 lanes of a vector that its records fill when they are squeezed.
func (v *Vectorizer) threeQuarters(t mir.Type) mir.Value {
	return v.firstLanes(v.Const(t.As(mir.I32), int64(v.stage.lanes*t.Lane().Size()*3/16)))
}

func (v *Vectorizer) spread(x mir.Value, a *access) mir.Value {
	x = v.rearrange(x, mir.I32, func(i int) int { return i/4*3 + i%4 })
	return v.rearrange(x, mir.I8, func(i int) int { return i/a.lane()*int(a.size) + i%a.lane() })
}

func (v *Vectorizer) squeeze(x mir.Value, a *access) mir.Value {
	x = v.rearrange(x, mir.I8, func(i int) int { return i/int(a.size)*a.lane() + i%int(a.size) })
	return v.rearrange(x, mir.I32, func(i int) int { return i/3*4 + i%3 })
}

// reverse returns the lanes in use of a vector in the opposite order.
func (v *Vectorizer) reverse(x mir.Value) mir.Value {
	size := v.f.Type(x).Lane().Size()
	used := v.stage.lanes * size
	if used > 16 && size >= 4 {
		return v.rearrange(x, mir.I32, func(i int) int { return i ^ (used-size)/4 })
	}
	x = v.rearrange(x, mir.I8, func(i int) int { return i ^ (min(used, 16) - size) })
	return v.rearrange(x, mir.I32, func(i int) int { return i ^ (used-16)/4 })
}

// emitLookups writes a ByteSwap or a PopCount.
func (v *Vectorizer) emitLookups(o mir.Op, x mir.Value) mir.Value {
	t := v.f.Type(x)
	if o == mir.ByteSwap {
		return v.rearrange(x, mir.I8, func(i int) int { return i ^ (t.Lane().Size() - 1) })
	}
	table := v.nibbles(t.As(mir.I8), func(i int) int { return bits.OnesCount(uint(i)) })
	count := func(x mir.Value) mir.Value { return v.Op(mir.Lookup, table, v.OpImm(mir.And, v.Cast(x, mir.I8), 15)) }
	counts := v.Op(mir.Add, count(x), count(v.OpImm(mir.ShrU, v.Cast(x, mir.I16), 4)))
	switch t.Lane() {
	case mir.I8:
		return counts
	case mir.I64:
		return v.sumBytes(counts)
	}
	return v.OpImm(mir.ShrU, v.OpImm(mir.Mul, v.Cast(counts, t.Lane()), 0x01010101), int64(t.Bits()-8))
}
