package machineir

// A pointer belongs to one region of memory, which it gets at its origin and keeps through
// PtrAdd, Select, edges, calls and memory. It may stray outside that region, but an access
// through it may not. The origins are
//
//   - SlotAddr, whose region is the slot, and DataAddr, whose region is the constant data;
//   - a parameter of the entry, ArgPtr, and a Load or CtxLoad of a pointer that Go wrote,
//     whose Shape gives the size of the region;
//   - Alloc, whose region is the new object;
//   - nil, whose region is empty.
//
// No integer becomes a pointer. For func(a []int64, i int) { a[i] = 0 } that is
//
//	shape 8 cap
//	b0(v1: ptr(0), v2: i64, v3: i64, v4: i64):
//		check.ult v4, v2 #0
//		v6: i64 = shl v4, v5
//		v7: ptr = ptradd v1, v6
//		store v7, v8 @param0
//
// where the store must lie in the 8*v3 bytes at v1.

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core"
)

// A Shape gives the size of the region behind a pointer that comes from Go.
type Shape struct {
	Elem int64 // the bytes of an element
	// Count says which word after the pointer holds the number of elements:
	// 1 for a length, 2 for a capacity, and 0 if there is one element. Nil has none.
	Count int
}

// A ShapeID is 1 + an index into Program.Shapes.
type ShapeID uint16

// NoShape is for a pointer that is no origin, or the size of whose region is not stated.
const NoShape ShapeID = 0

// AddShape returns the ID of a shape, which it adds if it is new. It returns NoShape if the table is full.
func (p *Program) AddShape(s Shape) ShapeID {
	if i := slices.Index(p.Shapes, s); i >= 0 {
		return ShapeID(i + 1)
	}
	if len(p.Shapes) == int(firstHint-1) {
		return NoShape
	}
	p.Shapes = append(p.Shapes, s)
	return ShapeID(len(p.Shapes))
}

// The IDs from firstHint up are no shapes, but hints: indices into Program.Hints.
const firstHint ShapeID = 1 << 15

// Stated returns the ID, or NoShape if it is a hint.
func (id ShapeID) Stated() ShapeID {
	if id >= firstHint {
		return NoShape
	}
	return id
}

// Hint returns the ID if it is a hint, and otherwise NoShape.
func (id ShapeID) Hint() ShapeID { return id - id.Stated() }

// Two hints name no type.
const (
	LengthHint ShapeID = 1<<16 - 2 // of a parameter or Result that is the length or capacity of a view
	BaseHint   ShapeID = 1<<16 - 1 // of a parameter or Select that is only there to be rooted
)

// AddHint returns what to put in the Shape of a parameter, Select or Result that is the pointer in a value of type t.
// That spares the prover of safety a guess. It returns NoShape if the table is full.
func (p *Program) AddHint(t *core.Type) ShapeID {
	if len(p.Hints) == int(LengthHint-firstHint) {
		return NoShape
	}
	p.Hints = append(p.Hints, t)
	return firstHint + ShapeID(len(p.Hints)-1)
}

// Hint returns the type that an instruction's hint names, or nil.
func (p *Program) Hint(in *Instr) *core.Type {
	if in.Shape < firstHint || int(in.Shape-firstHint) >= len(p.Hints) {
		return nil
	}
	return p.Hints[in.Shape-firstHint]
}

// A View names the region that an access must lie in. It holds a kind and an index.
type View uint16

// ViewKind is the kind of region that a View names.
type ViewKind uint8

// The kinds of view.
const (
	// CarriedView is whichever region the pointer brings with it, as one does that was loaded, returned or merged.
	CarriedView ViewKind = iota
	SlotView             // a slot of this activation
	ParamView            // the region of a parameter of this activation, which is none of its slots
	DataView             // the constant data
)

// Carried is the view of kind CarriedView. It is true of every access.
const Carried View = 0

const viewKindBits = 2

// NewView returns the view of a slot or parameter, or with index 0 of the data. It returns Carried if the index is too large to name.
func NewView(kind ViewKind, index int) View {
	if kind == CarriedView || uint(index) >= 1<<(16-viewKindBits) {
		return Carried
	}
	return View(index)<<viewKindBits | View(kind)
}

// Kind returns the kind of region.
func (w View) Kind() ViewKind { return ViewKind(w & (1<<viewKindBits - 1)) }

// Index returns which slot or parameter it is.
func (w View) Index() int { return int(w >> viewKindBits) }

var viewNames = [...]string{CarriedView: "carried", SlotView: "slot", ParamView: "param", DataView: "data"}

func (w View) String() string {
	if k := w.Kind(); k == SlotView || k == ParamView {
		return fmt.Sprint(viewNames[k], w.Index())
	}
	return viewNames[w.Kind()]
}

// maxViewSteps keeps the time to name all views linear.
const maxViewSteps = 8

// Origin returns what a pointer is derived from by a few PtrAdds. That is itself a PtrAdd only if there are more.
func (f *Func) Origin(p Value) Value {
	for i := 0; i < maxViewSteps && f.Instrs[p].Op == PtrAdd; i++ {
		p = f.Instrs[p].Args[0]
	}
	return p
}

// ViewOf returns the view of a pointer that is a few PtrAdds from a slot, a parameter or the data. For any other value it returns Carried.
func (f *Func) ViewOf(p Value) View {
	p = f.Origin(p)
	switch in := &f.Instrs[p]; {
	case in.Op == SlotAddr:
		return NewView(SlotView, int(in.Imm))
	case in.Op == DataAddr:
		return NewView(DataView, 0)
	case in.Op == ArgPtr:
		return NewView(ParamView, slices.Index(f.Blocks[0].Params, in.Args[0]))
	case in.Op == Param && in.Block == 0 && in.Type == Ptr:
		return NewView(ParamView, slices.Index(f.Blocks[0].Params, p))
	}
	return Carried
}

// RenumberViews follows a change of the function's slots or parameters. For each view of the kind,
// index returns its new index, or -1 if it is gone.
func (f *Func) RenumberViews(kind ViewKind, index func(old int) int) {
	for v := range f.Instrs {
		if in := &f.Instrs[v]; in.View.Kind() == kind {
			in.View = NewView(kind, index(in.View.Index()))
		}
	}
}

// wellNamed checks the view and the shape of a well-typed instruction or parameter.
func (c *Checker) wellNamed(in *Instr) bool {
	if in.Shape.Stated() != NoShape {
		origin := in.Op == Load || in.Op == LoadAtomic || in.Op == CtxLoad || in.Op == ArgPtr || in.Op == Param && in.Block == 0 && c.f == c.p.Funcs[0]
		if !origin || in.Type != Ptr || int(in.Shape) > len(c.p.Shapes) {
			return false
		}
	}
	if in.View == Carried {
		return true
	}
	count := [...]int{SlotView: len(c.f.Slots), ParamView: len(c.f.Blocks[0].Params), DataView: 1}[in.View.Kind()]
	if !in.Op.Is(Addresses) || in.View.Index() >= count {
		return false
	}
	derived := c.f.ViewOf(in.Args[0])
	return derived == Carried || derived == in.View
}
