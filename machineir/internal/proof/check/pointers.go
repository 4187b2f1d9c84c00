package check

import (
	"cmp"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// pointers gives each pointer a region and an offset.
type pointers struct {
	*integers
	types     *layout.Table
	data      *Region
	typeWords []form
}

// MaxBytes bounds the size of a region. It is Go's own limit.
const MaxBytes = 1 << 48

// Access says what may be done to a region.
type Access uint8

// The kinds of access, from most to least.
const (
	Writable Access = iota
	// Constant is for constant data. Core lets a view of it have a writable type, and its checker shows that
	// no store then reaches it. So it may be stored, merged or passed as writable, though not stored through.
	Constant
	ReadOnly
)

// A Type is what a pointer that merges others is known to be: in a run of elements, Phase bytes into one.
type Type struct {
	Layout *layout.Layout
	Access Access
	Phase  int64
	// Like, if not NoValue, is an earlier pointer into the one region that all the inputs are in.
	Like mir.Value
}

// A Region is a run of elements that a pointer may reach.
type Region struct {
	Layout  *layout.Layout
	Access  Access
	Size    form
	InFrame bool  // whether it is a slot of this activation, or a part of one
	Unit    int64 // how many elements make one of the view that it came from, if any

	// The rest is only for a region that an instruction makes.
	root   *Region // the region that this one is known to be, if it comes of a merge
	start  form    // the offset of the pointer that the instruction gives
	nonNil form    // of that pointer
	// extent is a number of bytes from the start, none of which the collector would take for part of
	// another object. It is at least 1 for a pointer from Go, even if the region is empty.
	extent      form
	makeExtent  func() form
	initialized logic.Span // where a slot's pointers have been written
}

// A Pointer is an offset in bytes, modulo 2^64, from the start of a region.
type Pointer struct {
	*Region
	Offset form
	Value  mir.Value
}

func (c *ledger) pointer(v mir.Value) Pointer {
	if c.values[v].region == nil {
		c.refuse(fault.Pointer, "v%d has no region", v)
	}
	return Pointer{c.values[v].region, c.values[v].word, v}
}

func (c *ledger) setPointer(v mir.Value, p Pointer) {
	c.values[v].region, c.values[v].word = p.Region, p.Offset
}

// newRegion returns a pointer to the start of a region.
func (c *pointers) newRegion(l *layout.Layout, access Access, size, nonNil form) Pointer {
	return Pointer{Region: &Region{Layout: l, Access: access, Size: size, nonNil: nonNil, initialized: logic.Everywhere()}}
}

// Shares reports whether two regions are known to be the same.
func (r *Region) Shares(other *Region) bool { return r.identity() == other.identity() }

// identity returns the same for regions that are known to be the same.
func (r *Region) identity() *Region { return cmp.Or(r.root, r) }

// unknownPointer returns a pointer through which nothing can be reached.
func (c *pointers) unknownPointer() Pointer {
	return c.newRegion(c.types.Byte, ReadOnly, form{}, c.fresh(NonNil, linear.Between(0, 1)))
}

func (c *pointers) object(run layout.Run) Pointer {
	return c.newRegion(run.Layout, Writable, linear.Const(run.Count), linear.Const(1))
}

// nonNil returns a number that is 0 if a pointer is nil, and otherwise 1.
func (c *ledger) nonNil(p Pointer) form {
	if p.Offset.Equal(p.start) && p.Region.nonNil.Valid() {
		return p.Region.nonNil
	}
	x := &c.values[p.Value]
	if x.nonNil == 0 {
		x.nonNil = c.declare(logic.Info{Span: c.spanOf(p.Value), Range: linear.Between(0, 1)}, origin{fn: c.function, value: p.Value, part: NonNil}).Var()
	}
	return c.theory.Term(x.nonNil, 1)
}

// extentOf returns the extent of a region.
func (c *pointers) extentOf(r *Region) form {
	switch size, known := r.Size.Int64(); {
	case r.makeExtent != nil:
		build := r.makeExtent
		r.makeExtent = nil
		r.extent = build()
	case !r.extent.IsZero():
	case known || r.Layout.Size == 0:
		r.extent = linear.Const(max(size*r.Layout.Size, 1))
	default:
		r.extent = c.declare(logic.Info{Span: c.theory.Scope(r.Size), Range: linear.Between(1, MaxBytes)}, origin{part: Extent, region: r})
	}
	return r.extent
}

// requireInside requires that a pointer which the collector may see lies within its object.
func (c *pointers) requireInside(p Pointer) {
	if c.p.Managed && (!p.Offset.IsZero() || p.makeExtent != nil || !p.extent.IsZero()) {
		c.requireWithin(p.Offset, c.extentOf(p.Region).Plus(-1))
		c.goals[len(c.goals)-1].Rule = fault.Stray
	}
}

// offset returns a number that is congruent to a count of bytes.
func (c *pointers) offset(v mir.Value) form {
	word := c.word(v)
	if c.f.Instrs[v].Op != mir.Const {
		if chosen := c.prover.Offset(c.index, v); c.congruent(chosen, word, c.at) {
			return chosen
		}
	}
	return word
}

func (c *pointers) slot(i int64) *Region {
	if c.slots[i] == nil {
		s := c.f.Slots[i]
		run := layout.Run{Layout: c.types.Byte, Count: s.Size}
		if s.Of != nil && s.Of.HasPointers() && s.Of.Size() <= s.Size {
			run = c.types.Of(s.Of)
		}
		r := c.object(run).Region
		c.slots[i], r.InFrame = r, true
		if run.Layout != c.types.Byte {
			r.initialized = logic.Span{}
		}
	}
	return c.slots[i]
}

// dataRegion returns the constant data, as one struct of all its objects.
func (c *pointers) dataRegion() *Region {
	if c.data != nil {
		return c.data
	}
	segment := &c.p.Data
	l := &layout.Layout{Size: int64(len(segment.Bytes))}
	if src := c.p.Source; src != nil {
		for i, d := range src.Data {
			c.types.Place(l, segment.Offsets[i], d.Type)
		}
		for i, e := range src.Externs {
			c.types.Place(l, segment.Externs[i], e.Type)
		}
	}
	c.data = c.newRegion(l, Constant, linear.Const(1), linear.Const(1)).Region
	c.data.extent = linear.Const(l.Size + 1) // A loaded segment has a word to spare.
	return c.data
}

// typeWord returns the word that stands for a concrete type in its interface.
func (c *pointers) typeWord(concrete int) form {
	if c.typeWords == nil {
		c.typeWords = make([]form, len(c.p.Source.Concretes))
	}
	if c.typeWords[concrete].IsZero() {
		c.typeWords[concrete] = c.declare(logic.Info{Span: logic.Everywhere(), Range: linear.Between(1, math.MaxInt64)}, origin{value: mir.Value(concrete), part: TypeWord})
	}
	return c.typeWords[concrete]
}

// newObject returns what is taken from a batch. Only the end of its list is nil.
func (c *pointers) newObject(in *mir.Instr, batch int) Pointer {
	t := c.p.Types[c.p.Batches[batch].Type]
	if in.Op == mir.Load {
		return c.received(core.RefTo(t)).pointer
	}
	return c.object(c.types.Of(t))
}

// A view is the words of a view, an interface or an opaque value. One that it lacks is 0.
type view struct {
	pointer Pointer
	// length is the type word of an interface. A span or a string has it for its capacity too.
	length, capacity form
}

func accessOf(cell *core.Type) Access {
	if cell.Writable() {
		return Writable
	}
	return ReadOnly
}

// countRange returns how many elements a view of a run can have.
func countRange(target layout.Run) linear.Range {
	if target.Bytes() == 0 {
		return linear.Between(0, math.MaxInt64)
	}
	return linear.Between(0, MaxBytes/target.Bytes())
}

// received returns a valid value of a type, of which nothing else is known.
func (c *pointers) received(cell *core.Type) (v view) {
	target, nonNil := c.types.Target(cell), c.fresh(NonNil, linear.Between(0, 1))
	count := nonNil
	switch cell.Kind() {
	case op.Interface:
		v.length = c.fresh(Size, linear.OfWidth(64, true))
		count = v.length
	case op.Slice:
		v.capacity, v.length = c.fresh(Capacity, countRange(target)), c.fresh(Length, countRange(target))
		c.assert(logic.Claim{Form: c.theory.Sub(v.capacity, v.length)}, c.here())
		count = v.capacity
	case op.Span, op.String:
		v.length = c.fresh(Length, countRange(target))
		v.capacity, count = v.length, v.length
	}
	v.pointer = c.newRegion(target.Layout, accessOf(cell), c.theory.Scale(count, target.Count), nonNil)
	v.pointer.Unit = target.Count
	return v
}

// requireElements requires that a region of some size has so many elements from a position on.
func (c *pointers) requireElements(position, size, count form) {
	if limit := c.theory.Sub(size, count); position.Len() > 0 || !position.Constant().NonNegative() || !c.theory.Least(limit.Shifted(position.Constant().Neg())).NonNegative() {
		c.requireWithin(position, limit)
	}
}
