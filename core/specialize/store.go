package specialize

import (
	"slices"

	"github.com/residua/residua/core/op"
)

// maxCopy is the most lanes that a copy between static views moves one by one.
const maxCopy = 1024

func (u *unit) storeAt(args []*node) {
	to, value := args[0], args[len(args)-1]
	switch offset, static := u.staticAddress(args[:len(args)-1]); {
	case !u.running:
	case static:
		u.mustBeWritable(to.at)
		u.write(to.at.obj, offset, value)
	case len(args) == 3:
		u.storeDynamic(args, elementAt(to, args[1]))
	default:
		u.storeDynamic(args, to.at)
	}
}

// justStored reports whether the last thing that the path did was to store to the element that a view and an index name.
func (u *unit) justStored(args []*node) bool {
	if u.lastStore == nil || !same(u.lastStore.args[0], args[0]) {
		return false
	}
	a, b := u.lastStore.args[1], args[1]
	if !a.typ.Equal(b.typ) {
		return false
	}
	return same(a, b) || a.form == result && b.form == result && a.def.op == op.Add && b.def.op == op.Add &&
		slices.EqualFunc(a.def.args, b.def.args, same)
}

// storeDynamic emits a store whose address is computed at run time.
func (u *unit) storeDynamic(args []*node, at *place) {
	value, overwritten := args[len(args)-1], u.lastStore
	if len(args) == 2 || !u.justStored(args) {
		overwritten = nil
	}
	u.emit(op.Store, 0, nil, true, args...)
	if len(args) == 3 {
		u.lastStore = u.out.instrs[len(u.out.instrs)-1]
	}
	if overwritten != nil {
		overwritten.keep, u.lastStore.pos = false, overwritten.pos
	}
	u.escape(value)
	u.overwrite(args[0], at)
	if at != nil && at.obj != nil && at.exact {
		u.remember(at.obj, at.lo, value)
		return
	}
	if at != nil && at.obj != nil && at.obj.kind == scratch {
		u.concern(args[:len(args)-1])
	}
	value.eachLeaf(func(n *node) {
		if n.key != 0 {
			u.save(n)
		}
	})
}

// overwrite forgets what a residual write through a view may change. It lands within at, if that is known.
func (u *unit) overwrite(to *node, at *place) {
	if at != nil {
		u.mustBeWritable(at)
	}
	if at != nil && at.obj != nil {
		if _, present := u.mem.find(at.obj); present {
			u.forget(at.obj, at.span)
		}
	}
	if at == nil || at.obj == nil || at.obj.kind == borrowed {
		u.clobber(to)
	}
}

// remember records that memory holds a value.
func (u *unit) remember(obj *object, offset int64, n *node) {
	t := n.typ
	switch whole := (span{offset, offset + t.Size()}); {
	case isAtom(t):
		u.mem.set(u.token, obj, offset, n)
		if n.key != 0 && !slices.ContainsFunc(obj.keyCells, func(a atom) bool { return a.offset == offset && a.marks&(fetch|directed) != 0 }) {
			u.save(n)
		}
	case n.form == zero && obj.kind == scratch && obj.image < 0:
		u.mem.fill(u.token, obj, whole, nil)
	case n.dynamic() || n.form == zero && t.NumLanes() > maxSpread:
		u.forget(obj, whole)
	default:
		u.spend(WorkUnits, t.NumFields())
		for i := range t.NumFields() {
			u.remember(obj, offset+t.Offset(i), u.part(n, i))
		}
	}
}

// write stores to a static address in scratch.
func (u *unit) write(obj *object, offset int64, n *node) {
	t := n.typ
	if n.form == aggregate || n.dynamic() && !isAtom(t) && t.NumLanes() <= maxSpread {
		for i := range t.NumFields() {
			u.write(obj, offset+t.Offset(i), u.extract(n, i))
		}
		return
	}
	u.spend(WorkUnits, 1)
	u.deposit(n)
	u.remember(obj, offset, n)
	if n.form == zero && !isAtom(t) {
		u.draftWrite(op.Clear, nil, refTo(u.refType(t), obj, offset))
	} else {
		u.draftStore(obj, offset, n)
	}
}

// extent returns the bytes that the elements of a static view take, without its spare capacity.
func (n *node) extent() span {
	if n.typ.Kind() == op.Ref {
		return n.at.span
	}
	return span{n.at.lo, n.at.lo + n.at.length*n.typ.Elem().Size()}
}

func (u *unit) clear(n *node) {
	switch {
	case n.form == zero && n.typ.Kind() == op.Ref:
		u.trap(op.NilRef)
	case n.form == zero:
	case n.form == view:
		u.mustBeWritable(n.at)
		if obj := n.at.obj; obj.image < 0 {
			u.mem.fill(u.token, obj, n.extent(), nil)
		} else {
			u.forget(obj, n.extent())
		}
		u.draftWrite(op.Clear, nil, n)
	default:
		u.emit(op.Clear, 0, nil, true, n)
		u.overwrite(n, n.at)
	}
}
