package opt

// The simplifier remembers a few cells of memory whose contents are in some
// value. They flow along forward edges, and a join keeps those that all its
// entries agree on. A load of a cell is that value; a store that another
// overwrites before anything could see it, a trap included, is dropped.

import (
	"encoding/binary"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

const maxCells = 16

type memory struct {
	cells []cell
	saved []cell // what blocks that are yet to be entered will start with
}

// A cell is a place, and a value whose low bytes it holds.
type cell struct {
	place
	value  mir.Value
	unseen mir.Value // the store that put it there, if that is in this block and nothing can have seen it
}

// A span is a run of memory.saved.
type span struct{ from, to int32 }

// mergeMemory returns the cells for a block to start with, given those from its earlier entries.
func (s *simplifier) mergeMemory(earlier span, first bool) span {
	if first {
		from := int32(len(s.saved))
		s.saved = append(s.saved, s.cells...)
		return span{from, int32(len(s.saved))}
	}
	kept := slices.DeleteFunc(s.saved[earlier.from:earlier.to], func(c cell) bool {
		return !slices.ContainsFunc(s.cells, func(d cell) bool { return c.place == d.place && c.value == d.value })
	})
	return span{earlier.from, earlier.from + int32(len(kept))}
}

// restoreMemory starts a block. What a loop's entry knows holds in later iterations if the loop does not write it.
func (s *simplifier) restoreMemory(from span, cyclic, natural bool) {
	s.cells = append(s.cells[:0], s.saved[from.from:from.to]...)
	s.observeStores()
	if !cyclic || len(s.cells) == 0 {
		return
	}
	const maxBlocks = 16
	if !natural || len(s.g.Loops()[s.g.LoopOf(s.Block)].Nodes) > maxBlocks {
		s.cells = s.cells[:0]
		return
	}
	s.clobber(s.effectsOfBlocks(s.g.Loops()[s.g.LoopOf(s.Block)].Nodes))
}

// observeStores notes that the stores so far may be seen.
func (s *simplifier) observeStores() {
	for i := range s.cells {
		s.cells[i].unseen = mir.NoValue
	}
}

func (s *simplifier) clobber(e effects) {
	s.observeStores()
	s.cells = slices.DeleteFunc(s.cells, func(c cell) bool { return e.mayWrite(c.place) })
}

// otherEffect takes any instruction that has no rule of its own, and reports whether it is needed.
func (s *simplifier) otherEffect(v mir.Value) bool {
	in := s.Instr(v)
	if (in.Op == mir.MemZero || in.Op == mir.MemMove) && s.isConst(in.Args[len(in.Args)-1], 0) {
		return false
	}
	s.clobber(s.effectsOf(in))
	return true
}

func (s *simplifier) remember(c cell) {
	if len(s.cells) == maxCells {
		s.cells = slices.Delete(s.cells, 0, maxCells/4)
	}
	s.cells = append(s.cells, c)
}

// splitOffset returns an I64 as a value plus a small constant, moving constants out of sums and scalings.
// The value is NoValue for a constant. In a program that calls the host, whose
// memory only addresses inside it keep alive, no constant is taken from an index.
func (s *simplifier) splitOffset(v mir.Value, depth int) (base mir.Value, offset int64) {
	in := s.Instr(v)
	o := in.Op
	if o == mir.Const && facts.Magnitude(in.Imm) < maxOffset/16 {
		return mir.NoValue, in.Imm
	}
	if depth == 4 || s.callsHost && depth > 0 || o != mir.Add && o != mir.Sub && o != mir.Shl && o != mir.Mul {
		return v, 0
	}
	left, right := in.Args[0], in.Args[1]
	if o == mir.Shl || o == mir.Mul {
		scale, ok := s.F.Const(right)
		if o == mir.Shl {
			scale = 1 << (scale & 63)
		}
		if ok && facts.Magnitude(scale) < 1<<16 {
			if x, c := s.splitOffset(left, depth+1); x != mir.NoValue && c != 0 && facts.Magnitude(c*scale) < maxOffset/16 {
				return s.op(o, x, right), c * scale
			}
		}
		return v, 0
	}
	x, c := s.splitOffset(left, depth+1)
	y, d := s.splitOffset(right, depth+1)
	if o == mir.Sub {
		d = -d
	}
	switch {
	case c == 0 && d == 0 || x == mir.NoValue && o == mir.Sub || facts.Magnitude(c+d) >= maxOffset/16:
		return v, 0
	case x == mir.NoValue:
		return y, c + d
	case y == mir.NoValue:
		return x, c + d
	}
	return s.op(o, x, y), c + d
}

// locate moves the constant part of an access's address into its Imm, and returns its place.
func (s *simplifier) locate(v mir.Value) place {
	if in := s.Instr(v); in.Op != mir.CtxLoad && in.Op != mir.CtxStore && facts.Magnitude(in.Imm) < maxOffset/2 {
		if base, offset := s.splitOffset(in.Args[0], 0); base != mir.NoValue {
			in = s.Instr(v)
			in.Args[0], in.Imm = base, in.Imm+offset
		}
	}
	at := s.placeOf(s.Instr(v))
	if slot, index := s.indexedSlot(at.base); slot >= 0 {
		r, _ := s.rangeOf(index).Plus(facts.Between(at.offset, at.offset+int64(at.size)), mir.I64)
		r = r.Intersect(facts.Between(0, s.F.Slots[slot].Size))
		s.values[v].measured = true
		s.extents = append(s.extents, field{slot: slot, offset: r.Low, size: r.High - r.Low})
	}
	return at
}

func (s *simplifier) load(v mir.Value) mir.Value {
	at := s.locate(v)
	in := s.Instr(v)
	if at.region == dataRegion {
		in.Memory = mir.Constant
	}
	if in.Op.Info().Width != 0 && in.Type.IsInt() {
		s.values[v].Interval, s.values[v].bounded = facts.Extension(in.Op), true
	}
	if in.Memory == mir.Constant {
		if w := s.foldLoad(in, at); w != mir.NoValue {
			return w
		}
		if w := s.number(v); w != v {
			return w
		}
		return s.keep(v)
	}
	for i := len(s.cells) - 1; i >= 0; i-- {
		c := &s.cells[i]
		if c.base == at.base && c.offset == at.offset && c.size >= at.size {
			if from := s.F.Type(c.value); from == in.Type && in.Op.Info().Width == 0 || !from.IsVector() && !in.Type.IsVector() {
				return reinterpret(s.F, c.value, in.Op, in.Type, s.convert)
			}
		}
		if c.unseen != mir.NoValue && c.mayOverlap(at) {
			c.unseen = mir.NoValue
		}
	}
	s.remember(cell{place: at, value: v})
	return s.keep(v)
}

// reinterpret returns what a load of type t gives from memory that holds the low bytes of v.
func reinterpret(f *mir.Func, v mir.Value, load mir.Op, t mir.Type, convert func(mir.Op, mir.Type, mir.Value) mir.Value) mir.Value {
	narrow := load.Info().Width != 0
	if f.Type(v) == t && !narrow {
		return v
	}
	if from := f.Type(v); from.IsFloat() {
		v = convert(mir.Bitcast, integerType(from), v)
	}
	if narrow {
		return convert(load-mir.Load8S+mir.Ext8S, t, v)
	}
	if f.Type(v).Size() > t.Size() {
		v = convert(mir.Narrow, mir.I32, v)
	}
	if t.IsFloat() {
		v = convert(mir.Bitcast, t, v)
	}
	return v
}

// integerType returns the integer type as wide as a scalar type.
func integerType(t mir.Type) mir.Type {
	if t.Size() == 4 {
		return mir.I32
	}
	return mir.I64
}

// foldLoad reads constant data at a known offset.
func (s *simplifier) foldLoad(in *mir.Instr, at place) mir.Value {
	data, end := &s.Program.Data, at.offset+int64(at.size)
	if s.Instr(at.base).Op != mir.DataAddr || in.Type.IsVector() || at.offset < 0 || end > int64(len(data.Bytes)) {
		return mir.NoValue
	}
	var word [8]byte
	copy(word[:], data.Bytes[at.offset:end])
	x := in.Op.Extend(int64(binary.LittleEndian.Uint64(word[:])))
	switch i, _ := slices.BinarySearch(data.Addresses, at.offset-7); {
	case i == len(data.Addresses) || data.Addresses[i] >= end:
		return s.constant(in.Type, x)
	case data.Addresses[i] == at.offset && at.size == 8 && in.Type == mir.I64:
		return s.opImm(mir.Add, at.base, x)
	}
	return mir.NoValue
}

func (s *simplifier) store(v mir.Value) {
	at := s.locate(v)
	in := s.Instr(v)
	stored := &in.Args[len(in.Args)-1]
	if width := in.Op.Info().Width; width != 0 && s.F.Type(*stored).IsInt() {
		*stored = s.lowBytes(*stored, width)
	}
	s.cells = slices.DeleteFunc(s.cells, func(c cell) bool {
		if c.unseen != mir.NoValue && c.base == at.base && c.offset == at.offset && c.size <= at.size {
			s.Instr(c.unseen).Op = mir.Nop
		}
		return c.mayOverlap(at)
	})
	if s.Instr(v).Op.Info().Width == 0 || !s.F.Type(*stored).IsVector() {
		s.remember(cell{at, *stored, v})
	}
}
