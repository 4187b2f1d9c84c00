package eval

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/residua/residua/machineir"
)

// A Violation is a way in which an access is not allowed.
type Violation string

// The violations.
const (
	OutOfRegion    Violation = "is outside its pointer's region"
	WrongView      Violation = "is in another region than the one that it names"
	DeadSlot       Violation = "is in a slot of a function that has returned"
	WritesConstant Violation = "writes constant data"
)

// An AccessError reports an access, or one lane of it, that was stopped before it touched memory. It wraps ErrUndefined.
type AccessError struct {
	Violation    Violation
	Func, Instr  string
	Offset, Size int64 // of the bytes, within the pointer's region
	RegionSize   int64
}

func (e *AccessError) Error() string {
	return fmt.Sprintf("%v: %s: %s: an access to %d bytes at offset %d of %d %s", ErrUndefined, e.Func, e.Instr, e.Size, e.Offset, e.RegionSize, e.Violation)
}

// Unwrap returns ErrUndefined.
func (e *AccessError) Unwrap() error { return ErrUndefined }

func (fr *frame) violation(what Violation, v machineir.Value, p pointer, n int64) error {
	return &AccessError{what, fr.f.Name, fr.f.InstrString(v), p.at - p.from, n, p.size}
}

// check returns an error unless v may read n bytes through a pointer.
func (fr *frame) check(v machineir.Value, p pointer, n int64) error {
	switch offset := p.at - p.from; {
	case p.owner == unstated:
		fr.env.Unbounded++
	case offset < 0 || n < 0 || offset > p.size || n > p.size-offset:
		return fr.violation(OutOfRegion, v, p, n)
	case p.owner > 0:
		_, live := slices.BinarySearchFunc(fr.scratch, p.owner, func(s slot, owner int64) int { return cmp.Compare(s.owner, owner) })
		if !live {
			return fr.violation(DeadSlot, v, p, n)
		}
	}
	return nil
}

// reach returns the n bytes at the pointer that the view of v is about, if v may read them or, if it writes, write them.
func (fr *frame) reach(v machineir.Value, p pointer, n int64, writes bool) ([]byte, error) {
	named := p.region
	switch view := fr.f.Instrs[v].View; view.Kind() {
	case machineir.SlotView:
		named = fr.slots[view.Index()].region
	case machineir.ParamView:
		named = fr.params[view.Index()]
	case machineir.DataView:
		named = fr.data()
	}
	if err := fr.check(v, p, n); err != nil {
		return nil, err
	}
	switch data := fr.data(); {
	case named != p.region:
		return nil, fr.violation(WrongView, v, p, n)
	case writes && uint64(p.at-data.from) < uint64(data.size):
		return nil, fr.violation(WritesConstant, v, p, n)
	}
	return memory(p.at, n), nil
}

// access does a load or a store, one lane after another. A lane that a mask turns off touches nothing, and loads zero.
func (fr *frame) access(v machineir.Value, in *machineir.Instr) error {
	value, stores := v, in.Type == machineir.Void
	if stores {
		value = in.Args[1]
	}
	var mask []int64
	if in.Op.Is(machineir.Packed) {
		if err := fr.checkMask(v, in.Args[len(in.Args)-1]); err != nil {
			return err
		}
		mask = fr.lanes(in.Args[len(in.Args)-1])
	}
	t, lanes, base := fr.f.Type(value), fr.lanes(value), fr.pointer(in.Args[0])
	size := cmp.Or(int64(in.Op.Info().Width), int64(t.Lane().Size()))
	for lane := range t.Lanes() {
		if mask != nil && mask[lane] == 0 {
			if !stores {
				lanes[lane] = 0
			}
			continue
		}
		p := pointer{base.at + in.Imm + int64(lane)*size, base.region}
		bytes, err := fr.reach(v, p, size, stores)
		if err != nil {
			return err
		}
		if fr.env.Access != nil {
			fr.env.Access(uint64(p.at), int(size))
		}
		switch {
		case stores && t == machineir.Ptr && fr.p.Managed && (p.owner == ownedByGo || p.owner == unstated):
			*(*unsafe.Pointer)(p.unsafe()) = fr.pointer(value).unsafe() // with the collector's barrier
			fr.noteStore(p.at, value)
		case stores:
			write(bytes, lanes[lane])
			fr.noteStore(p.at, value)
		case t == machineir.Ptr:
			p, err = fr.loadPointer(v, in, p)
			fr.setPointer(v, p)
			return err
		default:
			lanes[lane] = t.Wrap(in.Op.Extend(read(bytes)))
		}
	}
	return nil
}

// blockOp does a MemZero or a MemMove. One of no bytes may have any pointers.
func (fr *frame) blockOp(v machineir.Value, in *machineir.Instr) error {
	to, n := fr.pointer(in.Args[0]), fr.word(in.Args[len(in.Args)-1])
	if n == 0 {
		return nil
	}
	bytes, err := fr.reach(v, to, n, true)
	if err != nil {
		return err
	}
	if in.Op == machineir.MemZero {
		clear(bytes)
		fr.forgetPointers(to.at, n)
		return nil
	}
	from := fr.pointer(in.Args[1])
	if err := fr.check(v, from, n); err != nil {
		return err
	}
	copy(bytes, memory(from.at, n))
	fr.movePointers(to.at, from.at, n)
	return nil
}

func address(words []uint64) int64 { return int64(uintptr(unsafe.Pointer(&words[0]))) }

// memory returns the n bytes at an address.
func memory(at, n int64) []byte { return unsafe.Slice(*(**byte)(unsafe.Pointer(&at)), n) }

// read returns up to eight bytes as a zero-extended number.
func read(from []byte) int64 {
	var bytes [8]byte
	copy(bytes[:], from)
	return int64(binary.LittleEndian.Uint64(bytes[:]))
}

// write stores as many low bytes of x as there is room for.
func write(to []byte, x int64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], uint64(x))
	copy(to, bytes[:])
}
