package eval

import (
	"bytes"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// maxCopy is the most words that a copy between static views moves one by one. Known words cost no code unless
// the memory is needed, so this only bounds the work of one instruction.
const maxCopy = 1024

// maxUnfoldedCopy is the most words that are loaded one by one to fill scratch from dynamic memory: as many as there are registers.
const maxUnfoldedCopy = 16

// maxConstantCopy is the most words of static data that stay known when they are copied to scratch:
// twice a 16-bit address space, which an emulator loads its guest into.
const maxConstantCopy = 1 << 17

func (ev *Evaluator) copy(t *core.Type, to, from *partial.Value) *partial.Value {
	elem := to.Type.Elem()
	if !to.Dynamic() && to.Length() == 0 || !from.Dynamic() && from.Length() == 0 {
		return partial.Scalar(t, 0)
	}
	at := to.Place
	if to.Form == partial.View {
		at = &partial.Place{Object: at.Object, Span: to.Extent()}
	}
	if to.Form != partial.View || from.Form != partial.View {
		ev.space.EscapeStored(ev.mem)
		n := ev.path.Emit(op.Copy, 0, t, true, to, from)
		ev.overwrite(to, at)
		return n
	}
	ev.mustBeWritable(at)
	count := min(to.Length(), from.Length())
	at.Hi = at.Lo + count*elem.Size()
	limit := int64(maxUnfoldedCopy)
	if from.Place.Object.Kind == partial.ConstantData {
		limit = maxConstantCopy
	} else if count*int64(elem.NumWords()) <= maxCopy && ev.allElementsKnown(from, count) {
		limit = maxCopy
	}
	if count*int64(max(elem.NumWords(), 1)) > limit {
		ev.space.EscapeStored(ev.mem)
		ev.path.Emit(op.Copy, 0, t, true, to, from)
		ev.space.Forget(ev.mem, at.Object, at.Span)
		return partial.Scalar(t, uint64(count))
	}
	values := make([]*partial.Value, count)
	for i := range count {
		values[i] = ev.read(from.Place.Object, from.Place.Lo+i*elem.Size(), elem, nil)
	}
	store := ev.write
	if from.Place.Object.Kind == partial.ConstantData {
		// One copy does for all the stores, should any be needed.
		ev.path.DraftWrite(op.Copy, t, to, from)
		store = ev.remember
	}
	for i, n := range values {
		store(at.Object, at.Lo+int64(i)*elem.Size(), n)
	}
	return partial.Scalar(t, uint64(count))
}

func (ev *Evaluator) allElementsKnown(n *partial.Value, count int64) bool {
	for i := range count {
		if !ev.allKnown(n.Place.Object, n.Place.Lo+i*n.Type.Elem().Size(), n.Type.Elem()) {
			return false
		}
	}
	return true
}

// staticBytes returns count bytes of a view that is not dynamic, from an index on, if they are all known.
func (ev *Evaluator) staticBytes(n *partial.Value, from, count int64) (data []byte, origin int32, ok bool) {
	if count == 0 {
		return nil, 0, true
	}
	obj, lo := n.Place.Object, n.Place.Lo+from
	if obj.Image >= 0 && ev.mem.Untouched(obj, analysis.Span{Lo: lo, Hi: lo + count}) {
		return ev.pool.Statics.Data[obj.Image].Bytes[lo : lo+count], ev.pool.Statics.OriginOf(obj.Image, lo), true
	} else if count > maxCopy {
		return nil, 0, false
	}
	for i := range count {
		b := ev.space.Known(ev.mem, obj, lo+i, core.U8)
		if b == nil || b.Dynamic() {
			return nil, 0, false
		}
		data, origin = append(data, byte(b.Bits)), max(origin, b.Origin)
	}
	return data, origin, true
}

// onBytes evaluates the ops that treat memory as bytes.
func (ev *Evaluator) onBytes(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	if in.Op == op.Equal || in.Op == op.Compare {
		return ev.compareBytes(in, t, args[0], args[1])
	}
	n, index, word := args[0], args[1], t
	if t == nil {
		word = args[2].Type
	}
	static, at := !n.Dynamic() && !index.Dynamic(), n.Place
	if static {
		if index.AsIndex() < 0 || index.AsIndex() > n.Length()-word.Size() {
			return ev.path.Trap(op.Bounds)
		}
		at = &partial.Place{Object: at.Object, Span: analysis.Span{Lo: at.Lo + index.AsIndex(), Hi: at.Lo + index.AsIndex() + word.Size()}}
	}
	if t == nil {
		ev.path.Emit(in.Op, 0, nil, true, args...)
		ev.overwrite(n, at)
		return nil
	}
	if static {
		if data, origin, ok := ev.staticBytes(n, index.AsIndex(), t.Size()); ok {
			if in.Op == op.LoadBE {
				data = slices.Clone(data)
				slices.Reverse(data)
			}
			return &partial.Value{Type: t, Bits: t.Kind().Wrap(partial.LittleEndian(data)), Origin: origin}
		}
	}
	loaded := ev.path.Emit(in.Op, 0, t, !static, args...)
	ev.noteTableLoad(in, loaded, args)
	return loaded
}

func (ev *Evaluator) compareBytes(in *core.Instr, t *core.Type, x, y *partial.Value) *partial.Value {
	o := in.Op
	if x.Dynamic() || y.Dynamic() {
		return ev.path.Pure(o, 0, t, x, y)
	}
	a, originA, okA := ev.staticBytes(x, 0, x.Length())
	b, originB, okB := ev.staticBytes(y, 0, y.Length())
	if !okA || !okB {
		return ev.path.Pure(o, 0, t, x, y)
	}
	ev.path.NoteDecision(originA, in.Args[0])
	ev.path.NoteDecision(originB, in.Args[1])
	if o == op.Equal {
		return ev.pool.Truth(bytes.Equal(a, b))
	}
	return partial.Scalar(t, uint64(bytes.Compare(a, b)))
}
