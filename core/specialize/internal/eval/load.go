package eval

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// maxTableChoices is the longest static table whose entries count as the choices of a computed jump.
// Each load from it reads them all.
const maxTableChoices = 1024

// Load evaluates a load through a ref, or from a view at an index.
func (ev *Evaluator) Load(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	ref := args[0]
	offset, static := ev.staticAddress(args)
	switch {
	case !ev.path.Running:
		return nil
	case static:
		if obj := ref.Place.Object; obj.Kind == partial.ConstantData && !obj.Code {
			obj.Code = ev.path.MarksOf(in.Results[0])&analysis.Opcode != 0
		}
		return ev.read(ref.Place.Object, offset, t, nil)
	case len(args) == 2:
		return ev.loadElement(in, t, args)
	case ref.Exact() && ev.nonNil(ref) && ref.Place.Fixed == nil && ev.allKnown(ref.Place.Object, ref.Place.Lo, t):
		return ev.read(ref.Place.Object, ref.Place.Lo, t, nil)
	}
	n := ev.loadDynamic(in, t, []*partial.Value{ref})
	if ref.Exact() {
		n = ev.read(ref.Place.Object, ref.Place.Lo, t, n)
	}
	if ref.Place != nil && ref.Place.Fixed != nil {
		n = ev.overlay(n, ref.Place.Fixed)
	}
	return n
}

// loadElement loads from a dynamic view or at a dynamic index. The index is checked even if the element is known.
func (ev *Evaluator) loadElement(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	if ev.justStored(args) && !t.HasViews() {
		return ev.path.LastStore.Args[2]
	}
	at := partial.ElementAt(args[0], args[1])
	switch {
	case at == nil || !at.Exact || ev.keepLoads:
		return ev.loadDynamic(in, t, args)
	case ev.allKnown(at.Object, at.Lo, t):
		ev.index(core.ViewOf(op.Ref, t, false), args[0], args[1])
		return ev.read(at.Object, at.Lo, t, nil)
	}
	return ev.read(at.Object, at.Lo, t, ev.loadDynamic(in, t, args))
}

func (ev *Evaluator) loadDynamic(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	from := args[0]
	if obj := from.Object(); t.HasViews() && (obj == nil || obj.Kind == partial.Scratch) {
		ev.space.EscapeStored(ev.mem)
	}
	n := ev.path.Emit(op.Load, 0, t, len(args) == 2 || !ev.nonNil(from), args...)
	if obj := from.Object(); obj != nil && obj.Kind != partial.Borrowed {
		ev.path.NoteDynamicIndex(args)
		ev.noteTableLoad(in, n, args)
	}
	return n
}

// noteTableLoad learns what it can from n, the result of a load from static data at a dynamic index.
func (ev *Evaluator) noteTableLoad(in *core.Instr, n *partial.Value, args []*partial.Value) {
	table, index, offset := args[0], args[len(args)-1], int64(0)
	if len(args) == 1 {
		for ; table.Form == partial.Result && table.Def.Op == op.Field; table = table.Def.Args[0] {
			offset += table.Def.Args[0].Type.Elem().Offset(int(table.Def.Imm))
		}
		if table.Form != partial.Result || table.Def.Op != op.Index {
			return
		}
		table, index = table.Def.Args[0], table.Def.Args[1]
	}
	if table.Form != partial.View {
		return
	}
	marks := ev.path.MarksOf(in.Results[0])
	if marks&analysis.Opcode != 0 {
		ev.path.NoteFetch(index, table.Length())
	} else if marks&analysis.Guiding != 0 && in.Op == op.Load && n.Type.Kind().IsInt() && table.Place.Object.Kind == partial.ConstantData &&
		table.Length() <= maxTableChoices && !table.Place.Object.Code && ev.path.Interpreter() != nil {
		ev.meter.Spend(budget.WorkUnits, int(table.Length()))
		for i := range table.Length() {
			n.Parts = append(n.Parts, ev.space.Initial(table.Place.Object, table.Place.Lo+i*partial.Element(table.Type).Size()+offset, n.Type))
		}
		n.Parts = partial.Distinct(n.Parts)
	}
}

func (ev *Evaluator) allKnown(obj *partial.Object, offset int64, t *core.Type) bool {
	if analysis.IsAtom(t) {
		return ev.mem.Cell(obj, offset) != partial.UnknownCell
	}
	for i := range t.NumFields() {
		if t.NumWords() > partial.MaxSpread || !ev.allKnown(obj, offset+t.Offset(i), t.Field(i).Type) {
			return false
		}
	}
	return true
}

// read returns the value in memory. What is unknown comes from loaded, a residual
// load of the whole, or if that is nil from loads at static addresses.
func (ev *Evaluator) read(obj *partial.Object, offset int64, t *core.Type, loaded *partial.Value) *partial.Value {
	if analysis.IsAtom(t) {
		if n := ev.space.Known(ev.mem, obj, offset, t); n != nil {
			return ev.path.Refresh(n, partial.CellSlot(obj, offset))
		} else if loaded == nil {
			loaded = ev.Reload(obj, offset, t)
		} else if t.Kind().IsView() {
			loaded.Place = ev.space.RegionBehind(obj, offset, t)
		}
		ev.mem.Set(ev.space.Epoch, obj, offset, loaded)
		return loaded
	}
	switch {
	case ev.mem.Untouched(obj, analysis.Span{Lo: offset, Hi: offset + t.Size()}) && (obj.Image < 0 || obj.Kind == partial.ConstantData):
		return ev.space.Initial(obj, offset, t)
	case t.Kind() == op.Array && t.NumWords() > partial.MaxSpread && loaded != nil:
		return loaded
	case t.Kind() == op.Array && t.NumWords() > partial.MaxSpread:
		return ev.Reload(obj, offset, t)
	}
	ev.meter.Spend(budget.WorkUnits, t.NumFields())
	parts := make([]*partial.Value, t.NumFields())
	for i := range parts {
		var part *partial.Value
		if loaded != nil {
			part = ev.path.Extract(loaded, i)
		}
		parts[i] = ev.read(obj, offset+t.Offset(i), t.Field(i).Type, part)
	}
	return &partial.Value{Type: t, Form: partial.Aggregate, Parts: parts}
}

// Reload emits a load from scratch, or from behind a parameter that is not nil. It returns nil for other memory.
func (ev *Evaluator) Reload(obj *partial.Object, offset int64, t *core.Type) *partial.Value {
	if obj.Kind != partial.Borrowed {
		if t.HasViews() {
			ev.space.EscapeStored(ev.mem)
		}
		return ev.path.Pure(op.Load, 0, t, partial.RefTo(ev.prog.Layouts.RefType(t), obj, offset))
	}
	atoms := ev.prog.Layouts.Of(obj.Type).Atoms
	i := slices.IndexFunc(atoms, func(a analysis.Atom) bool { return a.Offset == offset })
	if obj.Self == nil || i < 0 {
		return nil
	}
	ref := obj.Self
	for _, step := range atoms[i].Path {
		ref = ev.path.Pure(op.Field, uint64(step), core.ViewOf(op.Ref, ref.Type.Elem().Field(step).Type, false), ref)
	}
	return ev.path.Pure(op.Load, 0, t, ref)
}
