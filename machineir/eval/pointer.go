package eval

// A pointer gets its region at its origin, and keeps it wherever it goes. In a frame the
// region lies beside the address; for memory and the context, machine.stored has it. A
// pointer that is read from anywhere else, because Go wrote it or code copied it as plain
// bytes, gets the region that the load's shape and the words after the pointer state.

import (
	"slices"

	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// A region is the bytes that a pointer may reach. The zero region is that of nil.
type region struct {
	from, size int64
	owner      int64 // the number of a slot, from 1 in the order of their making, or one of those below
}

const (
	ownedByGo = -iota
	constantData
	ownedByRunner
	unstated // Go's memory too, but of a size that the program does not give
)

type pointer struct {
	at int64
	region
}

type slot struct {
	words []uint64
	region
}

const pointerWords = 4

func (p pointer) words() [pointerWords]int64 { return [...]int64{p.at, p.from, p.size, p.owner} }

// width returns the number of words that a value takes in a frame.
func width(t machineir.Type) int {
	if t == machineir.Ptr {
		return pointerWords
	}
	return t.Lanes()
}

// pointer returns a value as a pointer. One of another type has no region.
func (fr *frame) pointer(v machineir.Value) pointer {
	w := fr.lanes(v)
	if fr.f.Type(v) != machineir.Ptr {
		return pointer{at: w[0]}
	}
	return pointer{w[0], region{w[1], w[2], w[3]}}
}

func (fr *frame) setPointer(v machineir.Value, p pointer) {
	w := p.words()
	copy(fr.lanes(v), w[:])
}

// makePointer computes an instruction that gives a pointer, other than a Load or a Result.
func (fr *frame) makePointer(in *machineir.Instr) pointer {
	switch in.Op {
	case machineir.SlotAddr:
		return pointer{fr.slots[in.Imm].from, fr.slots[in.Imm].region}
	case machineir.DataAddr:
		return pointer{fr.data().from, fr.data()}
	case machineir.PtrAdd:
		p := fr.pointer(in.Args[0])
		p.at += fr.word(in.Args[1])
		return p
	case machineir.Select:
		if fr.holds(in.Cond, in.Args, 0) {
			return fr.pointer(in.Args[2])
		}
		return fr.pointer(in.Args[3])
	case machineir.ArgPtr:
		i := slices.Index(fr.f.Blocks[0].Params, in.Args[0])
		p := fr.fromGo(in.Shape, fr.args[min(i, len(fr.args)):])
		fr.params[i] = p.region
		return p
	case machineir.CtxLoad:
		if in.Imm < 0 {
			return fr.runner[in.Imm]
		}
		if p, ok := fr.stored[address(fr.context)+in.Imm]; ok {
			return p
		}
		return fr.fromGo(in.Shape, fr.received[(in.Imm-abi.Transfer)/8:])
	}
	return pointer{}
}

func (m *machine) data() region {
	return region{address(m.env.Data), int64(len(m.p.Data.Bytes)), constantData}
}

// fromGo returns the pointer in the first of some words, whose others may count its elements. Missing words are zero.
func (m *machine) fromGo(id machineir.ShapeID, words []uint64) pointer {
	var view [3]uint64
	copy(view[:], words)
	at := int64(view[0])
	object, known := m.objects[at]
	if m.p.Managed {
		m.env.Roots.Hold(heap.Pointer(view[0]), 0)
	}
	switch {
	case at == 0:
		return pointer{}
	case id.Stated() == machineir.NoShape && known:
		return pointer{at, object}
	case id == machineir.NoShape:
		return pointer{at, region{from: at, owner: unstated}}
	}
	shape := m.p.Shapes[id-1]
	view[0] = 1
	return pointer{at, region{at, shape.Elem * int64(view[shape.Count]), ownedByGo}}
}

// loadPointer returns the pointer that v, a Load, reads at an address. The words that count its elements must be in the region too.
func (fr *frame) loadPointer(v machineir.Value, in *machineir.Instr, from pointer) (pointer, error) {
	if p, ok := fr.stored[from.at]; ok && p.at == read(memory(from.at, 8)) { // or else Go has written it since
		return p, nil
	}
	words := make([]uint64, 1, 3)
	if in.Shape != machineir.NoShape {
		words = words[:1+fr.p.Shapes[in.Shape-1].Count]
	}
	if err := fr.check(v, from, 8*int64(len(words))); err != nil {
		return pointer{}, err
	}
	for i := range words {
		words[i] = uint64(read(memory(from.at+8*int64(i), 8)))
	}
	return fr.fromGo(in.Shape, words), nil
}

// noteStore keeps the region of a value that has been written at an address, if it is a pointer.
func (fr *frame) noteStore(at int64, v machineir.Value) {
	if fr.f.Type(v) == machineir.Ptr {
		fr.stored[at] = fr.pointer(v)
	} else {
		delete(fr.stored, at&^7)
	}
}

// storedIn returns the pointers that the program has written to n bytes at an address, by their offset.
func (m *machine) storedIn(at, n int64) map[int64]pointer {
	found := map[int64]pointer{}
	if int64(len(m.stored)) < n/8 {
		for word, p := range m.stored {
			if at <= word && word < at+n {
				found[word-at] = p
			}
		}
		return found
	}
	for word := (at + 7) &^ 7; word < at+n; word += 8 {
		if p, ok := m.stored[word]; ok {
			found[word-at] = p
		}
	}
	return found
}

// movePointers follows a copy of n bytes.
func (m *machine) movePointers(to, from, n int64) {
	moved := m.storedIn(from, n)
	m.forgetPointers(to, n)
	for offset, p := range moved {
		m.stored[to+offset] = p
	}
}

func (m *machine) forgetPointers(at, n int64) {
	for offset := range m.storedIn(at, n) {
		delete(m.stored, at+offset)
	}
}
