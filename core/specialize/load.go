package specialize

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

const (
	// maxSpread is the most lanes of an array that are followed one by one through a load, a store or a merge.
	maxSpread = 256
	// maxTableChoices is the longest static table whose entries count as the choices of a computed jump.
	maxTableChoices = 1024
)

// exact reports whether n is a view whose place in a known object is certain.
func (n *node) exact() bool { return n.object() != nil && n.at.exact }

func (u *unit) loadAt(in *core.Instr, t *core.Type, args []*node) *node {
	ref := args[0]
	offset, static := u.staticAddress(args)
	switch {
	case !u.running:
		return nil
	case static:
		if obj := ref.at.obj; obj.kind == constantData && !obj.code {
			obj.code = u.relevance.of(u.fn, in.Results[0])&opcode != 0
		}
		return u.read(ref.at.obj, offset, t, nil)
	case len(args) == 2:
		return u.loadElement(in, t, args)
	case ref.exact() && u.nonNil(ref) && ref.at.fixed == nil && u.allKnown(ref.at.obj, ref.at.lo, t):
		return u.read(ref.at.obj, ref.at.lo, t, nil)
	}
	n := u.loadDynamic(in, t, []*node{ref})
	if ref.exact() {
		n = u.read(ref.at.obj, ref.at.lo, t, n)
	}
	if ref.at != nil && ref.at.fixed != nil {
		n = u.overlay(n, ref.at.fixed)
	}
	return n
}

// loadElement loads from a dynamic view or at a dynamic index. The index is checked even if the element is known.
func (u *unit) loadElement(in *core.Instr, t *core.Type, args []*node) *node {
	if u.justStored(args) && !t.HasViews() {
		return u.lastStore.args[2]
	}
	at := elementAt(args[0], args[1])
	switch {
	case at == nil || !at.exact || u.policy == Strict:
		return u.loadDynamic(in, t, args)
	case u.allKnown(at.obj, at.lo, t):
		u.index(core.ViewOf(op.Ref, t, false), args[0], args[1])
		return u.read(at.obj, at.lo, t, nil)
	}
	return u.read(at.obj, at.lo, t, u.loadDynamic(in, t, args))
}

func (u *unit) loadDynamic(in *core.Instr, t *core.Type, args []*node) *node {
	from := args[0]
	if obj := from.object(); t.HasViews() && (obj == nil || obj.kind == scratch) {
		u.publish()
	}
	n := u.emit(op.Load, 0, t, len(args) == 2 || !u.nonNil(from), args...)
	if obj := from.object(); obj != nil && obj.kind != borrowed {
		u.concern(args)
		u.survey(in, n, args)
	}
	return n
}

// survey learns what it can from n, the result of a load from static data at a dynamic index.
func (u *unit) survey(in *core.Instr, n *node, args []*node) {
	table, offset := args[0], int64(0)
	if len(args) == 1 {
		for ; table.form == result && table.def.op == op.Field; table = table.def.args[0] {
			offset += table.def.args[0].typ.Elem().Offset(int(table.def.imm))
		}
		if table.form != result || table.def.op != op.Index {
			return
		}
		table = table.def.args[0]
	}
	if table.form != view {
		return
	}
	marks := u.relevance.of(u.fn, in.Results[0])
	if marks&opcode != 0 {
		u.current.fetches = true
		u.measure(table.length())
	} else if marks&steering != 0 && in.Op == op.Load && n.typ.Kind().IsInt() && table.at.obj.kind == constantData &&
		table.length() <= maxTableChoices && !table.at.obj.code && u.interpreter() != nil {
		u.spend(WorkUnits, int(table.length()))
		for i := range table.length() {
			n.parts = append(n.parts, u.initial(table.at.obj, table.at.lo+i*element(table.typ).Size()+offset, n.typ))
		}
		n.parts = distinct(n.parts)
	}
}

func (u *unit) allKnown(obj *object, offset int64, t *core.Type) bool {
	if isAtom(t) {
		return u.mem.cell(obj, offset) != unknownCell
	}
	for i := range t.NumFields() {
		if t.NumLanes() > maxSpread || !u.allKnown(obj, offset+t.Offset(i), t.Field(i).Type) {
			return false
		}
	}
	return true
}

// read returns the value in memory. What is unknown comes from loaded, a residual
// load of the whole, or if that is nil from loads at static addresses.
func (u *unit) read(obj *object, offset int64, t *core.Type, loaded *node) *node {
	if isAtom(t) {
		if n := u.known(&u.mem, obj, offset, t); n != nil {
			return u.refresh(n, cellSlot(obj, offset))
		} else if loaded == nil {
			loaded = u.reload(obj, offset, t)
		} else if t.Kind().IsView() {
			loaded.at = u.regionBehind(obj, offset, t)
		}
		u.mem.set(u.token, obj, offset, loaded)
		return loaded
	}
	switch {
	case u.mem.untouched(obj, span{offset, offset + t.Size()}) && (obj.image < 0 || obj.kind == constantData):
		return u.initial(obj, offset, t)
	case t.Kind() == op.Array && t.NumLanes() > maxSpread && loaded != nil:
		return loaded
	case t.Kind() == op.Array && t.NumLanes() > maxSpread:
		return u.reload(obj, offset, t)
	}
	u.spend(WorkUnits, t.NumFields())
	parts := make([]*node, t.NumFields())
	for i := range parts {
		var part *node
		if loaded != nil {
			part = u.extract(loaded, i)
		}
		parts[i] = u.read(obj, offset+t.Offset(i), t.Field(i).Type, part)
	}
	return &node{typ: t, form: aggregate, parts: parts}
}

// reload emits a load from scratch, or from behind a parameter that is not nil. It returns nil for other memory.
func (u *unit) reload(obj *object, offset int64, t *core.Type) *node {
	if obj.kind != borrowed {
		if t.HasViews() {
			u.publish()
		}
		return u.pure(op.Load, 0, t, refTo(u.refType(t), obj, offset))
	}
	atoms := u.layoutOf(obj.typ).atoms
	i := slices.IndexFunc(atoms, func(a atom) bool { return a.offset == offset })
	if obj.self == nil || i < 0 {
		return nil
	}
	ref := obj.self
	for _, step := range atoms[i].path {
		ref = u.pure(op.Field, uint64(step), core.ViewOf(op.Ref, ref.typ.Elem().Field(step).Type, false), ref)
	}
	return u.pure(op.Load, 0, t, ref)
}

// A viewCell is where a view lies in borrowed memory.
type viewCell struct {
	obj    *object
	offset int64
}

// regionBehind returns the place of a view that an entry loads from its caller's
// memory, if nothing can make that point elsewhere.
func (u *unit) regionBehind(obj *object, offset int64, t *core.Type) *place {
	if !u.steadyViews || obj.self == nil {
		return nil
	}
	cell := viewCell{obj, offset}
	if u.behind[cell] == nil {
		u.behind[cell] = u.borrow(t)
	}
	return u.behind[cell]
}
