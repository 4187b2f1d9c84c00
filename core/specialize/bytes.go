package specialize

import (
	"bytes"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxUnfoldedCopy is the most lanes that are loaded one by one to fill scratch from dynamic memory.
const maxUnfoldedCopy = 16

func (u *unit) copy(t *core.Type, to, from *node) *node {
	elem := to.typ.Elem()
	if !to.dynamic() && to.length() == 0 || !from.dynamic() && from.length() == 0 {
		return scalar(t, 0)
	}
	at := to.at
	if to.form == view {
		at = &place{obj: at.obj, span: to.extent()}
	}
	if to.form != view || from.form != view {
		u.publish()
		n := u.emit(op.Copy, 0, t, true, to, from)
		u.overwrite(to, at)
		return n
	}
	u.mustBeWritable(at)
	count := min(to.length(), from.length())
	at.hi = at.lo + count*elem.Size()
	limit := int64(maxUnfoldedCopy)
	if from.at.obj.kind == constantData {
		limit = maxConstantCopy
	} else if count*int64(elem.NumLanes()) <= maxCopy && u.allElementsKnown(from, count) {
		limit = maxCopy
	}
	if count*int64(max(elem.NumLanes(), 1)) > limit {
		u.publish()
		u.emit(op.Copy, 0, t, true, to, from)
		u.forget(at.obj, at.span)
		return scalar(t, uint64(count))
	}
	values := make([]*node, count)
	for i := range count {
		values[i] = u.read(from.at.obj, from.at.lo+i*elem.Size(), elem, nil)
	}
	store := u.write
	if from.at.obj.kind == constantData {
		// One copy does for all the stores, should any be needed.
		u.draftWrite(op.Copy, t, to, from)
		store = u.remember
	}
	for i, n := range values {
		store(at.obj, at.lo+int64(i)*elem.Size(), n)
	}
	return scalar(t, uint64(count))
}

// maxConstantCopy is the most lanes of static data that stay known when they are copied to scratch.
const maxConstantCopy = 1 << 17

func (u *unit) allElementsKnown(n *node, count int64) bool {
	for i := range count {
		if !u.allKnown(n.at.obj, n.at.lo+i*n.typ.Elem().Size(), n.typ.Elem()) {
			return false
		}
	}
	return true
}

// staticBytes returns count bytes of a view that is not dynamic, from an index on, if they are all known.
func (u *unit) staticBytes(n *node, from, count int64) (data []byte, origin int32, ok bool) {
	if count == 0 {
		return nil, 0, true
	}
	obj, lo := n.at.obj, n.at.lo+from
	if obj.image >= 0 && u.mem.untouched(obj, span{lo, lo + count}) {
		return u.data[obj.image].Bytes[lo : lo+count], u.originOf(obj, lo), true
	} else if count > maxCopy {
		return nil, 0, false
	}
	for i := range count {
		b := u.known(&u.mem, obj, lo+i, core.U8)
		if b == nil || b.dynamic() {
			return nil, 0, false
		}
		data, origin = append(data, byte(b.bits)), max(origin, b.origin)
	}
	return data, origin, true
}

// onBytes evaluates the ops that treat memory as bytes.
func (u *unit) onBytes(in *core.Instr, t *core.Type, args []*node) *node {
	if in.Op == op.Equal || in.Op == op.Compare {
		return u.compareBytes(in, t, args[0], args[1])
	}
	n, index, word := args[0], args[1], t
	if t == nil {
		word = args[2].typ
	}
	static, at := !n.dynamic() && !index.dynamic(), n.at
	if static {
		if index.asIndex() < 0 || index.asIndex() > n.length()-word.Size() {
			return u.trap(op.Bounds)
		}
		at = &place{obj: at.obj, span: span{at.lo + index.asIndex(), at.lo + index.asIndex() + word.Size()}}
	}
	if t == nil {
		u.emit(in.Op, 0, nil, true, args...)
		u.overwrite(n, at)
		return nil
	}
	if static {
		if data, origin, ok := u.staticBytes(n, index.asIndex(), t.Size()); ok {
			if in.Op == op.LoadBE {
				data = slices.Clone(data)
				slices.Reverse(data)
			}
			return &node{typ: t, bits: t.Kind().Wrap(littleEndian(data)), origin: origin}
		}
	}
	loaded := u.emit(in.Op, 0, t, !static, args...)
	u.survey(in, loaded, args)
	return loaded
}

func littleEndian(data []byte) (bits uint64) {
	for i, b := range data {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

func (u *unit) compareBytes(in *core.Instr, t *core.Type, x, y *node) *node {
	o := in.Op
	if x.dynamic() || y.dynamic() {
		return u.pure(o, 0, t, x, y)
	}
	a, originA, okA := u.staticBytes(x, 0, x.length())
	b, originB, okB := u.staticBytes(y, 0, y.length())
	if !okA || !okB {
		return u.pure(o, 0, t, x, y)
	}
	u.decide(originA, in.Args[0])
	u.decide(originB, in.Args[1])
	if o == op.Equal {
		return u.truth(bytes.Equal(a, b))
	}
	return scalar(t, uint64(bytes.Compare(a, b)))
}
