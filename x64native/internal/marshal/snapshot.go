package marshal

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Snapshot copies a value of a storable type, and all that it reaches, as constant
// data. The first object holds the value. A slice keeps its spare capacity only if
// roomy says so of its type. What lay inside another object still does.
// Maps, channels and interfaces become nil.
func Snapshot(t *core.Type, lanes []uint64, roomy func(*core.Type) bool) ([]core.Data, error) {
	memory := make([]uint64, t.Size()/8+2)
	root := bytesAt(unsafe.Pointer(&memory[0]), 8*uintptr(len(memory)))
	for i, lane := range t.AppendLanes(nil) { // in order of offset, so each overwrites the excess of the last
		binary.LittleEndian.PutUint64(root[lane.Offset:], lanes[i])
	}
	s := snapshot{roomy: roomy, index: map[region]int{}}
	s.regions = append(s.regions, region{elem: t, at: unsafe.Pointer(&memory[0]), count: 1, single: true})
	for i := 0; i < len(s.regions); i++ {
		if err := s.explore(s.regions[i]); err != nil {
			return nil, err
		}
	}
	return s.objects(), nil
}

// A region is the memory that one view shows.
type region struct {
	elem   *core.Type
	at     unsafe.Pointer // nil if it is empty
	count  int
	single bool // whether it is the target of a ref, and so no array
}

func (r region) start() uintptr { return uintptr(r.at) }
func (r region) size() uintptr  { return uintptr(r.count) * uintptr(r.elem.Size()) }

type snapshot struct {
	roomy   func(*core.Type) bool
	regions []region
	index   map[region]int
}

// target returns the view of type t at an offset in r, and the region that it shows.
func (s *snapshot) target(r region, t *core.Type, offset uintptr) (view, region) {
	v := viewAt(t, unsafe.Add(r.at, offset))
	if isOpaque(t) {
		v = view{}
	} else if t.Kind() == op.Slice && !s.roomy(t) {
		v.capacity = v.length
	}
	to := region{elem: t.Elem(), count: int(v.capacity), single: t.Kind() == op.Ref}
	if v.size(t) > 0 {
		to.at = v.pointer()
	}
	return v, to
}

func (s *snapshot) explore(r region) error {
	if r.size() > core.MaxDataSize || len(s.regions) > core.MaxDataSize/8 {
		return &core.LimitError{What: "bytes of constant data in a program", Limit: core.MaxDataSize}
	}
	eachView(r.elem, nil, 0, r.count, func(t *core.Type, _ reflect.Type, offset uintptr) {
		if v, to := s.target(r, t, offset); v.address != 0 && s.index[to] == 0 {
			s.index[to], s.regions = len(s.regions), append(s.regions, to)
		}
	})
	return nil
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
	outer := order[0]
	for _, i := range order {
		r, o := s.regions[i], s.regions[outer]
		if r.at == nil || r.start()+r.size() > o.start()+o.size() {
			outer = i
		}
		owners[i] = outer
	}
	return owners
}

func (s *snapshot) objects() []core.Data {
	owners, numbers := s.owners(), make([]int, len(s.regions))
	var objects []core.Data
	for i, r := range s.regions {
		if owners[i] != i {
			continue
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
	return objects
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

// HoldsErrors reports whether the scope has numbered an error that the program does not declare.
func (s *Scope) HoldsErrors() bool { return s.kept != nil && len(s.kept.errors) > 0 }
