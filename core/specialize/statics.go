package specialize

// Static values join the program's constant data. One that the program turns out
// to write is instead copied into scratch on entry, and is known there until it changes.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func (s *specializer) constantObject(data int) *object {
	if s.constants[data] == nil {
		obj := s.newObject(constantData, s.data[data].Type)
		obj.image, s.constants[data] = data, obj
	}
	return s.constants[data]
}

// dataObject returns the object that stands for a datum: itself, or the entry's copy.
func (u *unit) dataObject(data int) *object {
	if !u.plan.copied[data] {
		return u.constantObject(data)
	} else if !u.entry {
		panic(failure{&RequestError{Err: fmt.Errorf("%s reaches a static field that is also written; make the whole parameter static", u.source.Name)}})
	}
	if u.copies[data] == nil {
		obj := u.newObject(scratch, u.data[data].Type)
		obj.image, u.copies[data] = data, obj
	}
	return u.copies[data]
}

func (s *specializer) originOf(obj *object, offset int64) int32 {
	return s.origins[obj.image] + int32(offset)
}

// initial returns what an object starts with. For a copy of data, t must be an atom.
func (u *unit) initial(obj *object, offset int64, t *core.Type) *node {
	if obj.image < 0 || t.Size() == 0 {
		return zeroOf(t)
	}
	d := &u.data[obj.image]
	bytes := d.Bytes[offset:]
	switch k := t.Kind(); {
	case k.IsScalar():
		return &node{typ: t, bits: k.Wrap(littleEndian(bytes[:t.Size()])), origin: u.originOf(obj, offset)}
	case !k.IsView():
		return &node{typ: t, form: blob, at: &place{obj: obj, span: span{offset, offset + t.Size()}}}
	}
	i, found := slices.BinarySearchFunc(d.Links, offset, func(l core.Link, at int64) int { return cmp.Compare(l.Offset, at) })
	if !found {
		return zeroOf(t)
	}
	n := refTo(t, u.dataObject(d.Links[i].Target), d.Links[i].Addend)
	if t.Kind() != op.Ref {
		n.at.length = int64(littleEndian(bytes[8:16]))
		n.at.hi = n.at.lo + int64(littleEndian(bytes[t.Size()-8:t.Size()]))*t.Elem().Size()
	}
	return n
}

func (u *unit) staticNode(v *staticValue) *node {
	if v.data >= 0 {
		return u.read(u.dataObject(v.data), 0, v.typ, nil)
	}
	n := &node{typ: v.typ, form: aggregate}
	if v.variant >= 0 {
		n.form, n.bits = variant, uint64(v.variant)
	}
	u.spend(PartialNodes, 1)
	for _, part := range v.parts {
		n.parts = append(n.parts, u.staticNode(part))
	}
	return n
}

// fixedField returns what is static of field i, given what is static of the whole.
func (s *specializer) fixedField(whole *field, i int) *field {
	if whole == nil || s.plan.assigned[whole.fields[i]] {
		return nil
	}
	return whole.fields[i]
}

// isFixed reports whether a field of the record behind a parameter is static, and so never read from there.
func (s *specializer) isFixed(obj *object, path []int) bool {
	if obj.self == nil {
		return false
	}
	f := obj.self.at.fixed
	for _, step := range path {
		f = s.fixedField(f, step)
		if f != nil && f.value != nil {
			return true
		}
	}
	return false
}

// overlay returns a dynamic value with its static fields filled in.
func (u *unit) overlay(n *node, f *field) *node {
	switch {
	case f == nil:
		return n
	case f.value != nil:
		return u.staticNode(f.value)
	case n.typ.Kind() == op.Ref:
		at := place{}
		if n.at != nil {
			at = *n.at
		}
		if n.form != argument {
			n = u.pure(op.View, 0, n.typ, n)
		}
		at.fixed, n.at = f, &at
		return n
	}
	parts := make([]*node, len(f.fields))
	for i := range parts {
		parts[i] = u.overlay(u.extract(n, i), u.fixedField(f, i))
	}
	return &node{typ: n.typ, form: aggregate, parts: parts}
}

// startEntry binds an entry's parameters, and makes the copies of the data that it writes.
func (u *unit) startEntry() {
	for data := range u.data {
		if u.plan.copied[data] {
			u.reset(u.refType(u.data[data].Type), u.dataObject(data))
		}
	}
	for data, d := range u.data {
		if u.plan.copied[data] {
			u.fillCopy(u.dataObject(data), 0, d.Type)
		}
	}
	for i, v := range u.source.Params() {
		n := u.overlay(u.argument(u.params[i], slot{index: int64(i)}), u.statics[i])
		u.source.regs[v] = n
		u.assign(n, u.statics[i])
	}
}

// fillCopy drafts the stores that make part of a copy equal to its data.
func (u *unit) fillCopy(obj *object, offset int64, t *core.Type) {
	switch {
	case isAtom(t):
		n := u.initial(obj, offset, t)
		u.deposit(n)
		u.draftStore(obj, offset, n)
	case t.Kind() == op.Array && !t.HasViews():
		slice := core.SliceOf(t.Elem())
		from := u.convertView(slice, refTo(u.refType(t), u.constantObject(obj.image), offset))
		u.draftWrite(op.Copy, core.Int, u.convertView(slice, refTo(u.refType(t), obj, offset)), from)
	default:
		u.spend(WorkUnits, t.NumFields())
		for i := range t.NumFields() {
			u.fillCopy(obj, offset+t.Offset(i), t.Field(i).Type)
		}
	}
}

// assigns reports whether f or a field of it is stored on entry.
func (s *specializer) assigns(f *field) bool {
	return f != nil && (s.plan.assigned[f] || slices.ContainsFunc(f.fields, s.assigns))
}

// assign gives their static values to the fields, behind n, that the program writes.
func (u *unit) assign(n *node, f *field) {
	if !u.assigns(f) {
		return
	}
	for n.typ.Kind() == op.Ref && n.typ.Elem().Kind() == op.Ref {
		n = u.loadAt(nil, n.typ.Elem(), []*node{n})
	}
	for i, sub := range f.fields {
		switch {
		case !u.assigns(sub):
		case n.typ.Kind() != op.Ref:
			u.assign(u.extract(n, i), sub)
		case sub.value == nil:
			u.assign(u.field(core.ViewOf(op.Ref, sub.typ, n.typ.Writable()), n, i), sub)
		case sub.typ.Kind() == op.Array:
			slice, from := core.SliceOf(sub.typ.Elem()), wholeView(u.refType(sub.typ), u.dataObject(sub.value.data))
			u.copy(core.Int, u.convertView(slice, u.field(from.typ, n, i)), u.convertView(slice, from))
		default:
			u.storeAt([]*node{u.field(u.refType(sub.typ), n, i), u.staticNode(sub.value)})
		}
	}
}

// mustBeWritable starts again, with a plan to copy them, if a write to a place would change static values.
func (u *unit) mustBeWritable(at *place) {
	changed := at.obj != nil && at.obj.kind == constantData && u.written(at.obj.image)
	var visit func(f *field)
	visit = func(f *field) {
		if f != nil && f.value != nil {
			changed = u.written(f.value.data) || changed
		} else if f != nil {
			for _, sub := range f.fields {
				visit(sub)
			}
		}
	}
	visit(at.fixed)
	if changed {
		panic(restart{})
	}
}

// written plans for a datum to be written, and reports whether that is news.
func (s *specializer) written(data int) bool {
	if leaf := s.leaves[data]; leaf != nil && leaf.behind && !leaf.typ.HasViews() {
		news := !s.plan.assigned[leaf]
		s.plan.assigned[leaf] = true
		return news
	} else if s.plan.copied[data] || data < len(s.program.Data) {
		return false
	}
	holders := make([][]int, len(s.data))
	for i, d := range s.data {
		for _, link := range d.Links {
			holders[link.Target] = append(holders[link.Target], i)
		}
	}
	// Whatever points to a copy must be one too.
	for work := []int{data}; len(work) > 0; work = work[1:] {
		if !s.plan.copied[work[0]] {
			s.plan.copied[work[0]], work = true, append(work, holders[work[0]]...)
		}
	}
	return true
}

// suspectWrites plans to copy static data that the residual program may write through
// views whose places were lost: first data of the types that it stores, then all.
func (a *assembler) suspectWrites() (changed bool) {
	var stored []*core.Type
	for _, f := range a.p.Funcs {
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				switch in.Op {
				case op.Store:
					stored = append(stored, f.Types[in.Args[len(in.Args)-1]])
				case op.StoreLE, op.StoreBE, op.Copy, op.Clear:
					stored = append(stored, f.Types[in.Args[0]].Elem())
				}
			}
		}
	}
	for _, all := range []bool{false, true} {
		for data, d := range a.data {
			_, used := a.dataIndex[data]
			if used && (all || slices.ContainsFunc(stored, func(t *core.Type) bool { return a.holds(d.Type, t) })) {
				changed = a.written(data) || changed
			}
		}
		if changed {
			break
		}
	}
	return changed
}

// seedStatics tells the relevance analysis what is static in a value, which is the given subject.
func (r *relevance) seedStatics(subject int32, f *field) {
	if f == nil {
		return
	} else if f.value != nil && f.typ.Kind().IsScalar() {
		r.add(subject, mayBeStatic)
	} else if f.value != nil {
		r.add(subject, mayBeStatic|fromTable)
	}
	t := f.typ
	for t.Kind() == op.Ref {
		t = t.Elem()
	}
	for i, sub := range f.fields {
		r.seedStatics(r.class(t, i), sub)
	}
}
