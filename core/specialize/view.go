package specialize

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// access evaluates an op on views. It returns nil if there is no result, or if the op traps.
func (u *unit) access(in *core.Instr, t *core.Type, args []*node) *node {
	if len(args) == 2 && args[0].form == view && args[1].dynamic() && u.enumerate(in, t, args[0], args[1]) {
		return nil
	}
	if (in.Op == op.Load || in.Op == op.Index) && len(args) == 2 && args[0].form == view {
		u.lookUp(in, args[0].at.obj, args[1])
	}
	switch in.Op {
	case op.Scratch:
		return u.allocate(in, t)
	case op.Data:
		return wholeView(t, u.dataObject(int(in.Imm)))
	case op.Len, op.Cap, op.IsNil, op.Same:
		return u.inspect(in.Op, t, args)
	case op.Index:
		return u.index(t, args[0], args[1])
	case op.Field:
		return u.field(t, args[0], int(in.Imm))
	case op.Reslice:
		return u.reslice(args)
	case op.View:
		return u.convertView(t, args[0])
	case op.Load:
		if u.plan.tops {
			return u.loadFromFrame(in, t, args)
		}
		return u.loadAt(in, t, args)
	case op.Store:
		if u.plan.tops {
			u.storeInFrame(args)
		} else {
			u.storeAt(args)
		}
	case op.Clear:
		u.clear(args[0])
	case op.Copy:
		return u.copy(t, args[0], args[1])
	default:
		return u.onBytes(in, t, args)
	}
	return nil
}

func wholeView(t *core.Type, obj *object) *node {
	n := &node{typ: t, form: view, at: &place{obj: obj, span: obj.whole(), exact: true}}
	if t.Kind() != op.Ref {
		n.at.length = int64(obj.typ.NumFields())
	}
	return n
}

// element returns the type of what an index into a view selects.
func element(t *core.Type) *core.Type {
	if t.Kind() == op.Ref {
		return t.Elem().Elem()
	}
	return t.Elem()
}

// sized reports whether n is a static view whose place tells its capacity.
func (n *node) sized() bool { return n.form == view && element(n.typ).Size() > 0 }

// length returns the number of elements of a sequence or an array behind a ref, that is not dynamic.
func (n *node) length() int64 {
	switch {
	case n.typ.Kind() == op.Ref:
		return int64(n.typ.Elem().NumFields())
	case n.form == zero:
		return 0
	}
	return n.at.length
}

func (n *node) capacity() int64 { return (n.at.hi - n.at.lo) / element(n.typ).Size() }

// asIndex returns an integer constant's true value, or -1 if that is no index.
func (n *node) asIndex() int64 { return max(int64(n.bits), -1) }

func (u *unit) inspect(o op.Op, t *core.Type, args []*node) *node {
	x, y := args[0], args[len(args)-1]
	switch {
	case o == op.IsNil && u.nonNil(x):
		return u.truth(false)
	case x.dynamic() || y.dynamic():
	case o == op.IsNil:
		return u.truth(x.form == zero)
	case o == op.Len || o == op.Cap && x.form == zero:
		return u.shared(t, uint64(x.length()))
	case o == op.Cap && x.sized():
		return scalar(t, uint64(x.capacity()))
	case o == op.Same && (x.form == zero || y.form == zero):
		return u.truth(x.form == y.form)
	case o == op.Same && x.typ.Elem().Size() > 0:
		return u.truth(x.at.obj == y.at.obj && x.at.lo == y.at.lo)
	}
	return u.pure(o, 0, t, args...)
}

// nonNil reports whether a view is known not to be nil.
func (u *unit) nonNil(n *node) bool {
	if n.form == argument && n.object() != nil {
		_, used := u.mem.find(n.at.obj)
		return used && n.typ.Kind() == op.Ref
	}
	return n.form == view || n.form == result && (n.def.op == op.Index || n.def.op == op.Field)
}

// within returns the place of a view that points somewhere inside n.
func within(n *node) *place {
	if n.object() == nil {
		return nil
	}
	return &place{obj: n.at.obj, span: n.at.span}
}

// elementAt returns the place of element i of a view.
func elementAt(n, i *node) *place {
	at := within(n)
	if size := element(n.typ).Size(); at != nil && n.form == view {
		at.hi = at.lo + n.length()*size
	} else if at != nil && n.at.exact && i.form == constant && 0 <= i.asIndex() && i.asIndex() < min((at.hi-at.lo)/max(size, 1), math.MaxInt32) {
		at.lo += i.asIndex() * size
		at.hi, at.exact = at.lo+size, true
	}
	return at
}

// staticAddress returns the offset that a ref, or a view and an index, names in
// its object, if that is static. If the access is sure to trap, it ends the path.
func (u *unit) staticAddress(args []*node) (offset int64, static bool) {
	switch n, i := args[0], args[len(args)-1]; {
	case n.form == zero && n.typ.Kind() == op.Ref:
		u.trap(op.NilRef)
	case n.form == zero:
		u.trap(op.Bounds)
	case n.dynamic() || i.dynamic():
	case len(args) == 1:
		return n.at.lo, true
	case i.asIndex() < 0 || i.asIndex() >= n.length():
		u.trap(op.Bounds)
	default:
		return n.at.lo + i.asIndex()*element(n.typ).Size(), true
	}
	return 0, false
}

func (u *unit) index(t *core.Type, n, i *node) *node {
	if offset, static := u.staticAddress([]*node{n, i}); static {
		return refTo(t, n.at.obj, offset)
	} else if !u.running {
		return nil
	}
	ref := u.emit(op.Index, 0, t, true, n, i)
	ref.at = elementAt(n, i)
	return ref
}

func (u *unit) field(t *core.Type, n *node, i int) *node {
	offset := n.typ.Elem().Offset(i)
	switch n.form {
	case zero:
		return u.trap(op.NilRef)
	case view:
		return refTo(t, n.at.obj, n.at.lo+offset)
	}
	ref := u.emit(op.Field, uint64(i), t, !u.nonNil(n), n)
	if n.at == nil {
		return ref
	}
	at := *n.at
	if at.exact {
		at.span = span{at.lo + offset, at.lo + offset + t.Elem().Size()}
	}
	if n.form == argument && at.obj != nil && !u.nonNil(n) {
		u.mem.edit(u.token, at.obj)
	}
	at.fixed = u.fixedField(at.fixed, i)
	if at.fixed != nil && at.fixed.value != nil {
		return wholeView(t, u.dataObject(at.fixed.value.data))
	}
	ref.at = &at
	return ref
}

func (u *unit) reslice(args []*node) *node {
	n, static := args[0], true
	for _, bound := range args[1:] {
		static = static && bound.form == constant
	}
	if !static || !n.sized() {
		r := u.emit(op.Reslice, 0, n.typ, true, args...)
		r.at = within(n)
		return r
	}
	low, high, limit := args[1].asIndex(), args[2].asIndex(), n.capacity()
	if len(args) == 4 {
		limit = args[3].asIndex()
	}
	if low < 0 || low > high || high > limit || limit > n.capacity() {
		return u.trap(op.Bounds)
	} else if n.typ.Kind() != op.Slice {
		limit = high
	}
	size := n.typ.Elem().Size()
	at := &place{obj: n.at.obj, span: span{n.at.lo + low*size, n.at.lo + limit*size}, length: high - low, exact: true}
	return &node{typ: n.typ, form: view, at: at}
}

func (u *unit) convertView(t *core.Type, n *node) *node {
	sameKind := t.Kind() == n.typ.Kind()
	switch {
	case n.form == zero && (sameKind || t.Kind() != op.Ref && n.typ.Kind() != op.Ref):
		return zeroOf(t)
	case n.form == view && sameKind:
		return &node{typ: t, form: view, at: n.at}
	case n.form != view:
		r := u.emit(op.View, 0, t, !sameKind && (t.Kind() == op.Ref || n.typ.Kind() == op.Ref), n)
		r.at = n.at
		return r
	case t.Kind() != op.Ref:
		at := &place{obj: n.at.obj, span: span{n.at.lo, n.at.lo + n.length()*t.Elem().Size()}, length: n.length(), exact: true}
		return &node{typ: t, form: view, at: at}
	case n.length() < int64(t.Elem().NumFields()):
		return u.trap(op.Bounds)
	}
	return refTo(t, n.at.obj, n.at.lo)
}

// A site names the scratch of one instruction at one depth of unfolding.
type site struct {
	in    *core.Instr
	depth int32
}

func (u *unit) allocate(in *core.Instr, t *core.Type) *node {
	obj := u.scratch[site{in, u.depth()}]
	if obj == nil {
		obj = u.newObject(scratch, t.Elem())
		obj.depth, u.scratch[site{in, u.depth()}] = u.depth(), obj
		u.objectNames[obj] = u.fn.name(in.Results[0])
		if marks := u.relevance.of(u.fn, in.Results[0]); marks&relevant != 0 && isAtom(t.Elem()) {
			obj.keyCells = []atom{{typ: t.Elem(), class: u.relevance.class(t.Elem(), -1), marks: marks}}
		}
	}
	return u.reset(t, obj)
}

// reset gives scratch its initial contents, and returns the ref to it.
func (u *unit) reset(t *core.Type, obj *object) *node {
	u.mem.spoil(obj, obj.whole())
	*u.mem.edit(u.token, obj) = contents{obj: obj}
	ref := wholeView(t, obj)
	u.draftWrite(op.Scratch, nil, ref)
	return ref
}

// refType returns the writable ref to t.
func (s *specializer) refType(t *core.Type) *core.Type {
	ref := s.refTypes[t]
	if ref == nil {
		ref = core.RefTo(t)
		s.refTypes[t] = ref
	}
	return ref
}
