// Package constdata makes constant data, from literals or from the interpreter's memory, and adds it to programs.
// An Object is constant data that any program of the compilation can take in.
package constdata

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/op"
)

type Object struct {
	Type  *core.Type
	bytes []byte
	links []link
}

type link struct {
	offset int64
	target *Object
}

// A Pool makes the objects of one compilation, within the limit on their size.
type Pool struct {
	meter  core.Meter
	errors *errorvalue.Table
	size   int64
	copied map[*core.Type]bool // the types in what was copied view by view; see KeepsAddresses
}

// NewPool returns a pool whose errors are numbered by a table.
func NewPool(limits core.Limits, errors *errorvalue.Table) *Pool {
	return &Pool{meter: core.Meter{Limits: limits}, errors: errors, copied: map[*core.Type]bool{}}
}

func (p *Pool) newObject(t *core.Type, at core.Position) *Object {
	if err := p.meter.Grow(1); err != nil {
		refusal.Stop(&core.CompileError{Pos: at, Msg: err.Error(), Err: err})
	}
	p.size += t.Size()
	if p.size > core.MaxDataSize {
		refusal.Fail(at, refusal.OverLimit("bytes of constant data", core.MaxDataSize))
	}
	return &Object{Type: t, bytes: make([]byte, t.Size())}
}

func (o *Object) put(offset, size int64, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(o.bytes[offset:offset+size], word[:])
}

func (o *Object) get(offset, size int64) uint64 {
	var word [8]byte
	copy(word[:], o.bytes[offset:offset+size])
	return binary.LittleEndian.Uint64(word[:])
}

// putView writes a view of type t on the whole of target.
func (o *Object) putView(offset int64, t *core.Type, target *Object) {
	o.links = append(o.links, link{offset, target})
	for word := int64(8); word < t.Size(); word += 8 {
		o.put(offset+word, 8, uint64(target.Type.NumFields()))
	}
}

// Bits returns the value of an object of a scalar type.
func (o *Object) Bits() uint64 { return o.Type.Kind().Wrap(o.get(0, o.Type.Size())) }

// A Segment is the constant data of one program.
type Segment struct {
	b       *build.Builder
	indexes map[*Object]int
}

// NewSegment returns a segment that adds data to b.
func NewSegment(b *build.Builder) *Segment { return &Segment{b: b, indexes: map[*Object]int{}} }

// index adds an object to the program, with all that it links to.
func (s *Segment) index(root *Object) int {
	var added []*Object
	add := func(o *Object) int {
		if _, ok := s.indexes[o]; !ok {
			s.indexes[o], added = s.b.Data(core.Data{Type: o.Type, Bytes: o.bytes}), append(added, o)
		}
		return s.indexes[o]
	}
	add(root)
	for i := 0; i < len(added); i++ {
		var links []core.Link
		for _, l := range added[i].links {
			links = append(links, core.Link{Offset: l.offset, Target: add(l.target)})
		}
		slices.SortFunc(links, func(a, b core.Link) int { return cmp.Compare(a.Offset, b.Offset) })
		s.b.SetLinks(s.indexes[added[i]], links)
	}
	return s.indexes[root]
}

// Address returns a ref to an object.
func (s *Segment) Address(f *build.Func, o *Object) build.Value {
	return f.Data(s.index(o), core.RefTo(o.Type))
}

// Load reads a whole object, without a load where it is simple enough.
func (s *Segment) Load(f *build.Func, o *Object) build.Value {
	switch k := o.Type.Kind(); {
	case k.IsScalar():
		return f.Const(o.Type, o.Bits())
	case o.Type.Size() == 0:
		return f.Zero(o.Type)
	case k.IsView() && len(o.links) == 1 && (k != op.Slice || o.get(8, 8) == o.get(16, 8)):
		return f.Data(s.index(o.links[0].target), o.Type)
	}
	return f.Load(s.Address(f, o))
}
