package partial

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Space is the objects that one residual function can name, with their initial contents.
type Space struct {
	Pool *Pool
	// Epoch says who may change pages and lists of objects in place. Whoever keeps
	// a copy of a [Memory] must advance it.
	Epoch   int32
	Regions []*Object // behind the function's parameters
	// SteadyViews says that no view in the caller's memory can change.
	SteadyViews bool

	name    string // of the source function
	entry   bool
	scratch map[site]*Object
	copies  map[int]*Object // of data that is written, and of promoted arguments by -1-parameter
	behind  map[viewCell]*Place
	merged  []Contents // a buffer
}

// NewSpace returns the space for a version of the named function. Only an entry has copies of static data.
func NewSpace(pool *Pool, name string, entry bool) *Space {
	return &Space{
		Pool: pool, Epoch: 1, name: name, entry: entry,
		scratch: map[site]*Object{}, copies: map[int]*Object{}, behind: map[viewCell]*Place{},
	}
}

// A site names the scratch of one instruction at one depth of unfolding.
type site struct {
	in    *core.Instr
	depth int32
}

// ScratchAt returns the object that an instruction allocates at a depth of unfolding, and whether it is new.
func (sp *Space) ScratchAt(in *core.Instr, depth int32, t *core.Type) (obj *Object, fresh bool) {
	obj = sp.scratch[site{in, depth}]
	if obj != nil {
		return obj, false
	}
	obj = sp.Pool.newObject(Scratch, t)
	obj.depth, sp.scratch[site{in, depth}] = depth, obj
	return obj, true
}

// Promoted returns the object that holds the elements which a parameter passes by value.
func (sp *Space) Promoted(param int, t *core.Type) *Object {
	if sp.copies[-1-param] == nil {
		sp.copies[-1-param] = sp.Pool.newObject(Scratch, t)
	}
	return sp.copies[-1-param]
}

// DataObject returns the object that stands for a datum: itself, or the entry's copy.
func (sp *Space) DataObject(data int) *Object {
	if !sp.Pool.Statics.IsCopied(data) {
		return sp.Pool.ConstantObject(data)
	} else if !sp.entry {
		budget.Abort(&statics.Error{Err: fmt.Errorf("%s reaches a static field that is also written; make the whole parameter static", sp.name)})
	}
	if sp.copies[data] == nil {
		obj := sp.Pool.newObject(Scratch, sp.Pool.Statics.Data[data].Type)
		obj.Image, sp.copies[data] = data, obj
	}
	return sp.copies[data]
}

// Borrow returns the place of a view of memory that comes from the caller.
func (sp *Space) Borrow(t *core.Type) *Place {
	region, reach := t.Elem(), analysis.Span{Lo: 0, Hi: t.Elem().Size()}
	if t.Kind() != op.Ref {
		region, reach = core.ArrayOf(borrowedWindow, region), analysis.Span{Lo: 0, Hi: math.MaxInt64}
	}
	return &Place{Object: sp.Pool.newObject(Borrowed, region), Span: reach, Exact: true}
}

// A viewCell is where a view lies in borrowed memory.
type viewCell struct {
	obj    *Object
	offset int64
}

// RegionBehind returns the place of a view that an entry loads from its caller's
// memory, if nothing can make that point elsewhere.
func (sp *Space) RegionBehind(obj *Object, offset int64, t *core.Type) *Place {
	if !sp.SteadyViews || obj.Self == nil {
		return nil
	}
	cell := viewCell{obj, offset}
	if sp.behind[cell] == nil {
		sp.behind[cell] = sp.Borrow(t)
	}
	return sp.behind[cell]
}

// IsFixed reports whether a field of the record behind a parameter is static, and so never read from there.
func (sp *Space) IsFixed(obj *Object, path []int) bool {
	if obj.Self == nil {
		return false
	}
	f := obj.Self.Place.Fixed
	for _, step := range path {
		f = sp.Pool.Statics.FixedField(f, step)
		if f != nil && f.Value != nil {
			return true
		}
	}
	return false
}

// Initial returns what an object starts with. For a copy of data, t must be an atom.
func (sp *Space) Initial(obj *Object, offset int64, t *core.Type) *Value {
	if obj.Image < 0 && t.Kind().IsScalar() {
		return sp.Pool.Shared(t, 0)
	} else if obj.Image < 0 || t.Size() == 0 {
		return ZeroOf(t)
	}
	d := &sp.Pool.Statics.Data[obj.Image]
	bytes := d.Bytes[offset:]
	switch k := t.Kind(); {
	case k.IsScalar():
		return &Value{Type: t, Bits: k.Wrap(LittleEndian(bytes[:t.Size()])), Origin: sp.Pool.Statics.OriginOf(obj.Image, offset)}
	case k == op.Interface || k == op.Opaque:
		return ZeroOf(t) // Constant data holds no other.
	case !k.IsView():
		return &Value{Type: t, Form: InData, Place: &Place{Object: obj, Span: analysis.Span{Lo: offset, Hi: offset + t.Size()}}}
	}
	i, found := slices.BinarySearchFunc(d.Links, offset, func(l core.Link, at int64) int { return cmp.Compare(l.Offset, at) })
	if !found {
		return ZeroOf(t)
	}
	n := RefTo(t, sp.DataObject(d.Links[i].Target), d.Links[i].Addend)
	if t.Kind() != op.Ref {
		n.Place.Length = int64(LittleEndian(bytes[8:16]))
		n.Place.Hi = n.Place.Lo + int64(LittleEndian(bytes[t.Size()-8:t.Size()]))*t.Elem().Size()
	}
	return n
}

// Part returns field i of an aggregate, or the payload of variant i of a sum, that is not dynamic.
func (sp *Space) Part(n *Value, i int) *Value {
	t := n.Type.Field(i).Type
	switch {
	case n.Form == Aggregate:
		return n.Parts[i]
	case n.Form == Variant && n.Bits == uint64(i):
		return n.Parts[0]
	case n.Form == InData:
		return sp.Initial(n.Place.Object, n.Place.Lo+n.Type.Offset(i), t)
	}
	return ZeroOf(t)
}

// Select returns the part of n that a path of field numbers selects, or nil if that lies within a dynamic value.
func (sp *Space) Select(n *Value, path []int) *Value {
	for _, step := range path {
		if n == nil || n.Dynamic() {
			return nil
		}
		n = sp.Part(n, step)
	}
	return n
}

// Project returns the part of n that a path selects, or nil if that lies within a dynamic value.
func (sp *Space) Project(n *Value, path int32) *Value {
	if path == 0 {
		return n
	}
	step := sp.Pool.steps[path-1]
	n = sp.Project(n, step.from)
	if n == nil || n.Dynamic() {
		return nil
	}
	return sp.Part(n, int(step.part))
}

// EachHole visits the holes of a signature with the parts of value that fill them.
func (sp *Space) EachHole(signature, value *Value, s Slot, visit func(s Slot, n *Value)) {
	if signature.Dynamic() {
		visit(s, value)
	} else if signature.Compound() {
		for i, part := range signature.Parts {
			i += int(signature.Bits)
			sp.EachHole(part, sp.Part(value, i), sp.Pool.PartOf(s, i), visit)
		}
	}
}
