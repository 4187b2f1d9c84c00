package marshal

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Camera copies values of storable types, and all that they reach, as constant
// data. The first object of a snapshot holds the value. What lay inside another
// object of the same value still does. Maps, channels and interfaces become nil.
type Camera struct {
	// Roomy says whether a slice of the given type keeps its spare capacity.
	Roomy func(*core.Type) bool
	// Label is noted with the memory of the snapshots that follow.
	Label string
	// Meter counts the objects of all the snapshots.
	Meter core.Meter

	extents []extent
}

// An extent is memory that became one object.
type extent struct {
	start, end uintptr
	label      string
}

// Overlaps calls visit with the labels of objects that were copied apart but share memory.
// Each such object is in at least one pair. The values must have been kept alive.
func (c *Camera) Overlaps(visit func(a, b string)) {
	slices.SortStableFunc(c.extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var last extent
	for _, e := range c.extents {
		if e.start < last.end {
			visit(last.label, e.label)
		}
		if e.end > last.end {
			last = e
		}
	}
}

// Words takes a snapshot of a value that is flattened to words.
func (c *Camera) Words(t *core.Type, words []uint64) ([]core.Data, error) {
	memory := make([]uint64, t.Size()/8+2)
	root := bytesAt(unsafe.Pointer(&memory[0]), 8*uintptr(len(memory)))
	for i, word := range t.AppendWords(nil) { // in order of offset, so each overwrites the excess of the last
		binary.LittleEndian.PutUint64(root[word.Offset:], words[i])
	}
	return c.Memory(t, unsafe.Pointer(&memory[0]))
}

// InMemory returns the address of a shallow copy of a Go value that has the layout of t, however large it is.
func InMemory(t *core.Type, value any) (unsafe.Pointer, error) {
	v := reflect.ValueOf(value)
	if !v.IsValid() {
		return nil, fmt.Errorf("cannot use nil as %v", t)
	}
	if bad := new(matcher).memory(t, v.Type()); bad != nil {
		return nil, bad
	}
	cell := reflect.New(v.Type())
	cell.Elem().Set(v)
	return cell.UnsafePointer(), nil
}

var errDataSize = &core.LimitError{What: "bytes of constant data in a program", Limit: core.MaxDataSize}

// Memory takes a snapshot of the value at an address.
func (c *Camera) Memory(t *core.Type, at unsafe.Pointer) ([]core.Data, error) {
	s := snapshot{Camera: c, index: map[region]int{}, texts: map[string]unsafe.Pointer{}}
	s.regions = append(s.regions, region{elem: t, at: at, count: 1, single: true})
	for i := 0; i < len(s.regions); i++ {
		if s.regions[i].size() > core.MaxDataSize {
			return nil, errDataSize
		}
		if err := s.explore(s.regions[i]); err != nil {
			return nil, err
		}
	}
	return s.objects()
}

// A region is the memory that one view shows.
type region struct {
	elem   *core.Type
	at     unsafe.Pointer // nil if it is empty
	count  int
	text   bool // whether it is a string's
	single bool // whether it is the target of a ref, and so no array
}

func (r region) start() uintptr { return uintptr(r.at) }
func (r region) size() uintptr  { return uintptr(r.count) * uintptr(r.elem.Size()) }

type snapshot struct {
	*Camera
	regions []region
	views   int
	index   map[region]int
	// texts has one address for each string. Where strings lie cannot be told by
	// the program, so it must not make a difference to the program's code.
	texts map[string]unsafe.Pointer
}

// target returns the view of type t at an offset in r, and the region that it shows.
func (s *snapshot) target(r region, t *core.Type, offset uintptr) (view, region) {
	v := viewAt(t, unsafe.Add(r.at, offset))
	if IsOpaque(t) || t.Kind() == op.String && v.length == 0 {
		v = view{}
	} else if t.Kind() == op.Slice && !s.Roomy(t) {
		v.capacity = v.length
	}
	to := region{elem: t.Elem(), count: int(v.capacity), single: t.Kind() == op.Ref, text: t.Kind() == op.String}
	if v.size(t) > 0 {
		to.at = v.pointer()
	}
	if to.text {
		text := unsafe.String((*byte)(to.at), to.count)
		if first, met := s.texts[text]; met {
			to.at = first
		}
		s.texts[text] = to.at
	}
	return v, to
}

// maxViews bounds the views in a snapshot's regions, which may overlap.
const maxViews = core.MaxDataSize / 8

// explore adds the regions that the views in r show.
func (s *snapshot) explore(r region) (err error) {
	eachView(r.elem, nil, 0, r.count, func(t *core.Type, _ reflect.Type, offset uintptr) {
		if err != nil {
			return
		}
		size := 0
		if v, to := s.target(r, t, offset); v.address != 0 && s.index[to] == 0 {
			s.index[to], s.regions = len(s.regions), append(s.regions, to)
			size = 1
		}
		s.views++
		err = s.Meter.Grow(size)
		if s.views > maxViews {
			err = errDataSize
		}
	})
	return err
}

// owners returns, for each region, the one that is to be its object: itself, or one that it lies inside.
func (s *snapshot) owners() []int {
	owners, order := make([]int, len(s.regions)), make([]int, len(s.regions))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		x, y := s.regions[a], s.regions[b]
		return cmp.Or(cmp.Compare(x.start(), y.start()), cmp.Compare(y.size(), x.size()))
	})
	outer, end := 0, uintptr(0)
	for _, i := range order {
		switch r := s.regions[i]; {
		case r.at == nil || r.text:
			owners[i] = i
		case r.start()+r.size() > end:
			owners[i], outer, end = i, i, r.start()+r.size()
		default:
			owners[i] = outer
		}
	}
	return owners
}

func (s *snapshot) objects() ([]core.Data, error) {
	owners, numbers := s.owners(), make([]int, len(s.regions))
	var objects []core.Data
	var total uintptr
	for i, r := range s.regions {
		if owners[i] != i {
			continue
		}
		total += r.size()
		if total > core.MaxDataSize {
			return nil, errDataSize
		}
		if i > 0 && r.at != nil && !r.text {
			s.extents = append(s.extents, extent{r.start(), r.start() + r.size(), s.Label})
		}
		t := r.elem
		if !r.single {
			t = core.ArrayOf(r.count, t)
		}
		numbers[i], objects = len(objects), append(objects, core.Data{Type: t, Bytes: r.scalars()})
	}
	for i, r := range s.regions {
		if owners[i] != i {
			continue
		}
		d := &objects[numbers[i]]
		eachView(r.elem, nil, 0, r.count, func(t *core.Type, _ reflect.Type, offset uintptr) {
			v, to := s.target(r, t, offset)
			words := [...]uint64{0, v.length, v.capacity}
			copy(d.Bytes[offset:], bytesAt(unsafe.Pointer(&words), uintptr(t.Size())))
			if v.address != 0 {
				owner := owners[s.index[to]]
				d.Links = append(d.Links, core.Link{Offset: int64(offset), Target: numbers[owner], Addend: int64(to.start() - s.regions[owner].start())})
			}
		})
	}
	return objects, nil
}

// scalars returns a copy of the region with zero for all padding.
func (r region) scalars() []byte {
	from := bytesAt(r.at, r.size())
	to := make([]byte, len(from))
	copyFields(to, from, r.elem, r.count)
	return to
}

func copyFields(to, from []byte, t *core.Type, count int) {
	switch size := int(t.Size()); {
	case t.Kind() == op.Array:
		copyFields(to, from, t.Elem(), count*t.NumFields())
	case t.Kind() == op.Interface:
	case !t.Kind().IsAggregate():
		copy(to[:count*size], from)
	default:
		for at := 0; at < count*size; at += size {
			for i := range t.NumFields() {
				copyFields(to[at+int(t.Offset(i)):], from[at+int(t.Offset(i)):], t.Field(i).Type, 1)
			}
		}
	}
}
