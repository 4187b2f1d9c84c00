package check

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A router takes a pointer to the part of its region that the prover names, and so gives it a type.
type router struct{ *pointers }

// A Purpose is why a pointer needs a route.
type Purpose uint8

// The purposes.
const (
	AsType  Purpose = iota // to be of a type
	ToRead                 // for a load of plain bytes, which may be anywhere in a region
	ToCell                 // for an access to a word of a cell
	ToWord                 // for a load of an integer, which may be a word of a cell
	ToBlock                // to point to some bytes' worth of whole elements
)

// A Use is what a pointer is wanted for.
type Use struct {
	Purpose Purpose
	Type    Type // for AsType
	Tag     form // the type word that goes with it, if Type is an interface's and that is known
	Sure    bool // for ToWord: whether its class says that it is one
	Bytes   form // for ToBlock
	// Merge is the value that the pointer flows into, if it does, and MergeFunc its function.
	Merge     mir.Value
	MergeFunc int
	Site      Site
	At        logic.Point
	Given     logic.Literal
}

// A Route leads from a pointer's region to a part of that. For p = &s[i].names[j] it is
// one step, to the member names of element i, in which the pointer is at element j.
type Route struct {
	Unbox int // 1 + the concrete type that an interface is first shown to hold
	Steps []Step
	Empty bool // whether the route ends in an empty region, which may have any type
	Box   int  // 1 + the concrete type as which it is then put in an interface
}

// A Step leads to a member of an element.
type Step struct {
	Index  form
	Member int
}

func (c *router) route(p Pointer, use Use) Route {
	use.Site, use.At, use.Given = c.site, c.at, c.given
	return c.prover.Route(p, use)
}

// boxed returns the type of the data word of a concrete type, and whether that may be nil.
func (c *router) boxed(concrete int) (cell *core.Type, nilable bool) {
	t := c.p.Source.Concretes[concrete].Type
	if t.IsPointerShaped() {
		return c.types.Of(t).Layout.Cell, true
	}
	return core.ViewOf(op.Ref, t, false), false
}

// isConcrete reports whether an index names a concrete type of the interface that has a handle.
func (c *router) isConcrete(concrete int, handle *layout.Layout) bool {
	src := c.p.Source
	return src != nil && 0 <= concrete && concrete < len(src.Concretes) && c.types.Target(src.Concretes[concrete].In).Layout == handle
}

// unboxed returns the region behind the data word of an interface that holds a concrete type.
func (c *router) unboxed(p Pointer, concrete int) Pointer {
	cell, nilable := c.boxed(concrete)
	target, count := c.types.Target(cell), linear.Const(1)
	if nilable {
		count = p.Region.nonNil
	}
	p.Region = &Region{
		Layout: target.Layout, Access: accessOf(cell), Size: c.theory.Scale(count, target.Count), Unit: target.Count,
		nonNil: p.Region.nonNil, initialized: logic.Everywhere(),
	}
	return p
}

// follow takes a pointer along a route, but for its end.
func (c *router) follow(p Pointer, r Route) Pointer {
	if r.Unbox != 0 && c.isConcrete(r.Unbox-1, p.Layout) {
		c.requireEqual(fault.Pointer, p.Size, c.typeWord(r.Unbox-1))
		p = c.unboxed(p, r.Unbox-1)
	}
	for _, step := range r.Steps {
		if step.Member < 0 || step.Member >= len(p.Layout.Members) || !c.theory.Scope(step.Index).Has(c.at) {
			c.refuse(fault.Proof, "a route has no such step")
		}
		member := p.Layout.Members[step.Member]
		c.requireElements(step.Index, p.Size, linear.Const(1))
		p.Offset = c.theory.Add(p.Offset, -p.Layout.Size, step.Index).Plus(-member.Offset)
		p.Region = &Region{
			Layout: member.Layout, Access: p.Access, Size: linear.Const(member.Count), InFrame: p.InFrame,
			nonNil: linear.Number(linear.Overflow()), initialized: p.initialized,
		}
	}
	return p
}

// element returns the element that a pointer is at, which must be so many bytes into it.
func (c *router) element(p Pointer, phase int64) form {
	index, rest := form{}, p.Offset.Plus(-phase)
	if p.Layout.Size > 0 {
		index, rest = c.theory.Split(rest, p.Layout.Size)
	}
	if !rest.IsZero() {
		c.forbid(fault.Pointer)
	}
	return index
}

func (c *router) requireInitialized(p Pointer) {
	if p.Layout != c.types.Byte && !p.initialized.Has(c.at) {
		c.forbid(fault.Pointer)
	}
}

// convert gives a pointer a type. It returns the element that it is then at, the size of its region, and a way to get the extent of that.
func (c *router) convert(p Pointer, use Use) (position, size form, extent func() form) {
	t, want, r := &c.theory, use.Type, c.route(p, use)
	whole := p
	rebased := func() form { return t.Sub(c.extentOf(whole.Region), whole.Offset) }
	switch {
	case r.Box != 0 && c.isConcrete(r.Box-1, want.Layout) && want.Phase == 0:
		cell, nilable := c.boxed(r.Box - 1)
		target, count := c.types.Target(cell), linear.Const(1)
		if nilable {
			count = c.nonNil(p)
		}
		c.requireInside(p)
		position, size, _ = c.convert(p, Use{Type: Type{Layout: target.Layout, Access: accessOf(cell)}})
		c.requireElements(position, size, t.Scale(count, target.Count))
		return form{}, c.typeWord(r.Box - 1), func() form { return linear.Const(1) }
	case r.Empty && want.Phase == 0:
		if c.p.Managed {
			c.require(fault.Stray, p.Offset)
		}
		return form{}, form{}, rebased
	}
	p = c.follow(p, r)
	extent = func() form { return c.extentOf(p.Region) }
	if len(r.Steps) > 0 && r.Unbox == 0 { // The rest of the whole object lies beyond the member.
		extent = func() form { return t.Add(rebased(), 1, p.Offset) }
	}
	if p.Access == ReadOnly && want.Access != ReadOnly {
		c.forbid(fault.ReadOnly)
	}
	if want.Layout == c.types.Byte && want.Access == ReadOnly {
		return p.Offset.Plus(-want.Phase), t.Scale(p.Size, p.Layout.Size), extent
	}
	if p.Layout != want.Layout {
		c.forbid(fault.Pointer)
		return form{}, form{}, extent
	}
	c.requireInitialized(p)
	return c.element(p, want.Phase), p.Size, extent
}

// typeOf returns the type of a pointer that merges some that are known, and perhaps others.
func (c *router) typeOf(v mir.Value, known []Pointer) Type {
	t := c.prover.Type(c.index, v, known)
	if t.Layout == nil || t.Layout.Size == 0 && t.Phase != 0 {
		c.refuse(fault.Proof, "v%d has no type", v)
	}
	return t
}

// offsetAt returns the offset of a pointer of a type that is at an element.
func (c *router) offsetAt(t Type, position form) form {
	return c.theory.Scale(position, t.Layout.Size).Plus(t.Phase)
}

// merged returns a pointer of a type, given its element and the size of its region.
func (c *router) merged(t Type, position, size, nonNil form, extent func() form) Pointer {
	p := c.newRegion(t.Layout, t.Access, size, nonNil)
	p.Offset = c.offsetAt(t, position)
	p.start, p.makeExtent = p.Offset, extent
	return p
}

func (c *router) selectPointer(v mir.Value, in *mir.Instr) Pointer {
	arms := []Pointer{c.pointer(in.Args[2]), c.pointer(in.Args[3])}
	t, l, fn := c.typeOf(v, arms), c.literal(in), c.function
	var position, size [2]form
	var extent [2]func() form
	for i, given := range [2]logic.Literal{l, -l} {
		c.given = given
		position[i], size[i], extent[i] = c.convert(arms[i], Use{Type: t, Tag: c.tagBeside(v, i), Merge: v, MergeFunc: c.index})
	}
	c.given = 0
	nonNil := c.choose(v, NonNil, l, c.nonNil(arms[0]), c.nonNil(arms[1]))
	return c.merged(t, c.choose(v, Position, l, position[0], position[1]), c.choose(v, Size, l, size[0], size[1]), nonNil, func() form {
		defer c.visit(fn)()
		return c.choose(v, Extent, l, extent[0](), extent[1]())
	})
}

// tagBeside returns what may be the type word that goes with an arm of a Select. It is only a hint.
func (c *router) tagBeside(v mir.Value, arm int) form {
	if before := &c.f.Instrs[v-1]; before.Op == mir.Select && before.Type == mir.I64 && c.values[v-1].at != 0 && c.values[v-1].at < c.at {
		return c.word(before.Args[2+arm])
	}
	return form{}
}

// makePointer computes a pointer that does not come from memory or the context.
func (c *router) makePointer(v mir.Value, in *mir.Instr) Pointer {
	switch in.Op {
	case mir.Const:
		return c.newRegion(c.types.Byte, Writable, form{}, form{})
	case mir.SlotAddr:
		return Pointer{Region: c.slot(in.Imm)}
	case mir.DataAddr:
		return Pointer{Region: c.dataRegion()}
	case mir.PtrAdd:
		p := c.pointer(in.Args[0])
		p.Offset = c.theory.Add(p.Offset, 1, c.offset(in.Args[1]))
		return p
	case mir.Select:
		return c.selectPointer(v, in)
	}
	c.refuse(fault.Pointer, "%v is not final Machine IR", in.Op)
	return Pointer{}
}

// requireValid requires that some words are a valid value of a type.
func (c *router) requireValid(cell *core.Type, v view) {
	t, target := &c.theory, c.types.Target(cell)
	c.requireInside(v.pointer)
	position, size, _ := c.convert(v.pointer, Use{Type: Type{Layout: target.Layout, Access: accessOf(cell)}, Tag: v.length})
	count := v.capacity
	switch cell.Kind() {
	case op.Interface:
		c.requireEqual(fault.Pointer, size, v.length)
		return
	case op.Ref, op.Opaque:
		count = c.nonNil(v.pointer)
	default:
		c.require(fault.Pointer, v.length)
		c.require(fault.Pointer, t.Sub(v.capacity, v.length))
	}
	c.requireElements(position, size, t.Scale(count, target.Count))
}
