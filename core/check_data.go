package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/residua/residua/core/op"
)

// data checks that each constant is a value of its type. Above all, each view
// in it must lie within an object, on elements of the type that it claims.
func (c *checker) data() error {
	var size int64
	for i, d := range c.p.Data {
		if err := c.types.check(d.Type); err != nil {
			return fmt.Errorf("constant %d: %w", i, err)
		}
		size += d.Type.size
		if size > MaxDataSize {
			return errDataSize()
		}
		if d.Type.sums || int64(len(d.Bytes)) != d.Type.size {
			return fmt.Errorf("constant %d: %d bytes do not make a value of type %v", i, len(d.Bytes), d.Type)
		}
	}
	for i, d := range c.p.Data {
		w := dataChecker{c.p, d}
		err := w.value(d.Type, 0)
		if err == nil && len(w.Links) > 0 {
			err = fmt.Errorf("the link at byte %d is out of order or at no view", w.Links[0].Offset)
		}
		if err != nil {
			return fmt.Errorf("constant %d: %w", i, err)
		}
	}
	return nil
}

func errDataSize() error { return &LimitError{"bytes of constant data", MaxDataSize} }

// A dataChecker walks one object in order of offset, using up its links.
type dataChecker struct {
	p *Program
	Data
}

func (w *dataChecker) value(t *Type, offset int64) error {
	switch {
	case t.kind == op.Bool && w.Bytes[offset] > 1:
		return fmt.Errorf("the bool at byte %d is neither 0 nor 1", offset)
	case t.kind.IsView():
		if err := w.view(t, offset); err != nil {
			return fmt.Errorf("the view at byte %d %w", offset, err)
		}
		return nil
	case t.kind.IsNilable() && slices.Max(w.Bytes[offset:][:t.size]) != 0:
		return fmt.Errorf("the %v at byte %d is not nil", t, offset)
	case t.size == 0 || t.kind == op.Array && op.Numbers.Has(t.elem.kind):
		return nil
	}
	for i := range t.NumFields() {
		if err := w.value(t.Field(i).Type, offset+t.Offset(i)); err != nil {
			return err
		}
	}
	return nil
}

func (w *dataChecker) view(t *Type, offset int64) error {
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(w.Bytes[offset+8*int64(i):]) }
	length, capacity := word(min(1, t.words-1)), word(t.words-1)
	switch {
	case word(0) != 0:
		return errors.New("has an address that is not zero; only a link may set it")
	case length > capacity:
		return errors.New("is longer than its capacity")
	case len(w.Links) == 0 || w.Links[0].Offset != offset:
		if capacity != 0 {
			return errors.New("is nil but not empty")
		}
		return nil
	case t.kind == op.Ref:
		capacity = 1
	}
	link := w.Links[0]
	w.Links = w.Links[1:]
	if link.Target < 0 || link.Target >= len(w.p.Data) {
		return errors.New("is linked to no constant")
	}
	target := w.p.Data[link.Target].Type
	if link.Addend < 0 || link.Addend > target.size || capacity > MaxTypeSize || !target.holds(link.Addend, t.elem, int64(capacity)) {
		return fmt.Errorf("needs %d of %v at byte %d of %v", capacity, t.elem, link.Addend, target)
	}
	return nil
}

// holds reports whether n values of type elem lie at an offset in t.
func (t *Type) holds(offset int64, elem *Type, n int64) bool {
	size := n * elem.size
	if size == 0 {
		return true
	}
	for elem = elem.innermost(); offset+size <= t.size; {
		t = t.innermost()
		if t.Equal(elem) {
			return offset%t.size == 0
		}
		if len(t.fields) == 0 {
			break
		}
		offset %= t.size
		after, _ := slices.BinarySearch(t.offsets, offset+1)
		t, offset = t.fields[after-1].Type, offset-t.offsets[after-1]
	}
	return false
}

// innermost looks through arrays.
func (t *Type) innermost() *Type {
	for t.kind == op.Array {
		t = t.elem
	}
	return t
}
