package constdata

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// A Snapshot copies values out of the interpreter's memory.
type Snapshot struct {
	pool   *Pool
	at     core.Position // to blame for their size
	copies map[region]*Object
}

// A region is count elements, or with a negative count a single value.
type region struct {
	address uint64
	elem    *core.Type
	count   int
}

// Snapshot returns a snapshot for use while an interpreter is stopped in a call of its host, which keeps its memory alive.
func (p *Pool) Snapshot(at core.Position) *Snapshot {
	return &Snapshot{pool: p, at: at, copies: map[region]*Object{}}
}

// Copy returns the t at an address, with all that it refers to.
func (s *Snapshot) Copy(address uint64, t *core.Type) *Object { return s.copy(region{address, t, -1}) }

func (s *Snapshot) copy(r region) *Object {
	if s.copies[r] == nil {
		t := r.elem
		if r.count >= 0 {
			t = core.ArrayOf(r.count, t)
		}
		o := s.pool.newObject(t, s.at)
		s.copies[r] = o
		if t.Size() > 0 {
			copy(o.bytes, unsafe.Slice((*byte)(heap.Pointer(r.address)), len(o.bytes)))
			s.relink(o, 0, t)
		}
	}
	return s.copies[r]
}

// relink replaces the addresses in a part of an object by links to copies.
func (s *Snapshot) relink(o *Object, offset int64, t *core.Type) {
	if !t.HasPointers() {
		return
	}
	if t.Kind() == op.Interface && o.get(offset, 8) != 0 {
		refusal.Fail(s.at, errInterface)
	}
	for i := range t.NumFields() {
		s.relink(o, offset+t.Offset(i), t.Field(i).Type)
	}
	if address := o.get(offset, 8); t.Kind().IsView() && address != 0 {
		target := region{address, t.Elem(), -1}
		if t.Kind() != op.Ref {
			target.count = int(o.get(offset+t.Size()-8, 8))
		}
		if t.Kind() != op.String {
			s.pool.noteCopied(t.Elem())
		}
		o.put(offset, 8, 0)
		copied := s.copy(target)
		o.links = append(o.links, link{offset, copied})
	}
}

// noteCopied records that pointers to a t, or to a part of one, may no longer compare as in Go.
func (p *Pool) noteCopied(t *core.Type) {
	if p.copied[t] {
		return
	}
	p.copied[t] = true
	if t.Kind() == op.Array {
		p.noteCopied(t.Elem())
		return
	}
	for i := range t.NumFields() {
		p.noteCopied(t.Field(i).Type)
	}
}

// KeepsAddresses reports whether pointers to a t compare as in Go. A snapshot copies
// the target of each view by itself, so two views of one array may end up apart.
func (p *Pool) KeepsAddresses(t *core.Type) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(p.copied)), t.Equal)
}

var errInterface = refusal.Unsupported("an interface value or a closure within a package-level variable",
	"make it in the function that uses it, or pass it in as a parameter")
