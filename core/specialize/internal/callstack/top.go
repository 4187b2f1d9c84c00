package callstack

// The top is the guest frame whose counters were last read or written.
//
// It is known by its names. Within an evaluation a name is a value, which gives
// its index or is a ref to it. From one version to the next the names are slots, and
// a merge keeps those on which both paths agree. A write that may reach the array in
// any other way forgets the top. After
//
//	frames[depth+1].pc = 20; depth++
//
// the top is at the old depth plus 1 and has pc 20. On the edge to the next iteration
// it is named by the slot of depth plus 0, so frames[depth].pc there is 20.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// indexesFrames reports whether a view starts at the first frame of its object, and has frames as elements.
func indexesFrames(n *partial.Value) bool {
	return n.Exact() && n.Place.Object.Frames != nil && n.Place.Lo == n.Place.Object.Frames.Lo && partial.Element(n.Type).Equal(n.Place.Object.Frames.Elem)
}

// frameAt returns the frame that a ref, or a view and an index, leads into, with nothing known of it, and the offset there.
func frameAt(args []*partial.Value) (frame partial.TopFrame, offset int64, ok bool) {
	n := args[0]
	obj := n.Object()
	if obj == nil || obj.Frames == nil {
		return frame, 0, false
	}
	f := obj.Frames
	if (n.Place.Lo < f.Lo || n.Place.Hi > f.Hi) && (f.Others || n.Form == partial.View || obj.Kind == partial.Borrowed) {
		return frame, 0, false
	}
	if len(args) == 2 {
		base, delta := splitIndex(args[1])
		return partial.TopFrame{Object: obj, Base: base, Delta: delta}, 0, indexesFrames(n)
	} else if n.Form == partial.View {
		offset = (n.Place.Lo - f.Lo) % f.Stride
		return partial.TopFrame{Object: obj, Base: partial.Integer((n.Place.Lo - f.Lo) / f.Stride)}, offset, offset+n.Type.Elem().Size() <= f.Stride && n.Type.Elem().Kind() != op.Array
	}
	for ; !n.Type.Elem().Equal(f.Elem); n = n.Def.Args[0] {
		if n.Form != partial.Result || n.Def.Op != op.Field {
			return frame, 0, false
		}
		offset += n.Def.Args[0].Type.Elem().Offset(int(n.Def.Imm))
	}
	if n.Form == partial.Result && n.Def.Op == op.Index && indexesFrames(n.Def.Args[0]) {
		base, delta := splitIndex(n.Def.Args[1])
		return partial.TopFrame{Object: obj, Base: base, Delta: delta}, offset, true
	}
	return partial.TopFrame{Object: obj, Base: n}, offset, true
}

// splitIndex takes a constant addend off a 64-bit integer.
func splitIndex(n *partial.Value) (base *partial.Value, delta int64) {
	if n.Form == partial.Result && n.Def.Op == op.Add && n.Def.Args[1].Form == partial.Constant && n.Type.Size() == 8 {
		return n.Def.Args[0], int64(n.Def.Args[1].Bits)
	}
	return n, 0
}

// counterValue returns what the top can keep of a value.
func counterValue(n *partial.Value) *partial.Value {
	switch {
	case n == nil:
	case n.Form == partial.Constant:
		return partial.Scalar(n.Type, n.Bits)
	case n.Form == partial.View && n.Place.Object.Kind == partial.ConstantData:
		return n
	}
	return partial.UnknownCell
}

// storeInFrame evaluates a store when the top is followed.
func (tr *Tracker) storeInFrame(args []*partial.Value) {
	frame, offset, ok := frameAt(args[:len(args)-1])
	value, top := args[len(args)-1], tr.path.Mem.Top
	tr.eval.Store(args)
	if top != nil && tr.sparesCounters(args[:len(args)-1], top.Object.Frames) {
		tr.path.Mem.Top = top
		return
	} else if !ok || !tr.path.Running {
		return
	}
	next, moved := top.MoveTo(frame), false
	for i, a := range frame.Object.Frames.Cells {
		if a.Offset < offset || a.Offset >= offset+value.Type.Size() {
			continue
		}
		moved, next.Cells[i] = true, partial.UnknownCell
		if value.Type.Equal(frame.Object.Frames.Elem) {
			next.Cells[i] = counterValue(tr.space.Select(value, a.Path))
		} else if analysis.IsAtom(value.Type) {
			next.Cells[i] = counterValue(value)
		}
	}
	if moved && top != nil && !top.Is(&frame) {
		tr.noteReturnAddress(top)
	}
	if moved {
		tr.setTop(next)
	} else if top != nil && top.Object == frame.Object {
		tr.path.Mem.Top = top
	}
}

// sparesCounters reports whether a ref, or a view and an index, leads into an element of something other than frames.
func (tr *Tracker) sparesCounters(args []*partial.Value, f *analysis.FrameArray) bool {
	n := args[0]
	if len(args) == 2 {
		return !tr.prog.Layouts.Holds(partial.Element(n.Type), f.Elem)
	}
	for n.Form == partial.Result && n.Def.Op == op.Field {
		n = n.Def.Args[0]
	}
	return n.Form == partial.Result && n.Def.Op == op.Index && tr.sparesCounters(n.Def.Args, f)
}

func (tr *Tracker) setTop(top *partial.TopFrame) {
	tr.path.Mem.Edit(tr.space.Epoch, top.Object) // so that writes elsewhere are held against it
	tr.path.Mem.Top = top
}

// loadFromFrame evaluates a load through a ref when the top is followed.
func (tr *Tracker) loadFromFrame(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	frame, offset, ok := frameAt(args)
	if !ok || !analysis.IsAtom(t) {
		return tr.eval.Load(in, t, args)
	}
	i := slices.IndexFunc(frame.Object.Frames.Cells, func(a analysis.Atom) bool { return a.Offset == offset })
	if i < 0 {
		return tr.eval.Load(in, t, args)
	}
	if tr.plan.running == nil && frame.Base.Form == partial.Input && tr.path.Current.Loop != nil && tr.path.Current.Loop.Interprets {
		// This attempt has taken a frame that the guest had just left for the running one.
		style := partial.FrameStyle{Ref: frame.Base.Type.Kind() == op.Ref, Delta: frame.Delta}
		tr.drafts.Restart(func() { tr.plan.running = &style })
		return nil
	}
	top := tr.path.Mem.Top.MoveTo(frame)
	if partial.IsKnown(top.Cells[i]) {
		return top.Cells[i]
	}
	n := tr.eval.Load(in, t, args)
	if top.Cells[i] == nil && n.Dynamic() && tr.prog.Relevance.ReadsCounter(tr.path.Func, in) && tr.path.Mem.CounterTests < len(top.Cells) {
		tr.path.Mem.CounterTests++
		tr.testCounter(top, i, n)
	}
	top.Cells[i] = counterValue(n)
	tr.setTop(top)
	return n
}

// nameTop returns the top of a state as the next version will know it, or nil.
func (tr *Tracker) nameTop(st *draft.State) *partial.TopFrame {
	top := st.Mem.Top
	if top == nil {
		return nil
	}
	named := &partial.TopFrame{Object: top.Object, Cells: top.Cells}
	if top.Base != nil && top.Base.Form == partial.Constant {
		named.Base = top.Base
	}
	offer := func(n *partial.Value, s partial.Slot, marks analysis.Mark) {
		switch {
		case n == nil || n == partial.UnknownCell:
		case n.Type.Kind().IsInt() && marks&analysis.FrameIndex != 0:
			base, added := splitIndex(tr.path.Refresh(n, s))
			if delta, ok := top.Distance(base); ok {
				named.Slots = append(named.Slots, partial.FrameName{Slot: s, FrameStyle: partial.FrameStyle{Delta: delta - added}})
			}
		case n.Type.Kind() == op.Ref && n.Type.Elem().Equal(top.Object.Frames.Elem):
			if frame, _, ok := frameAt([]*partial.Value{tr.path.Refresh(n, s)}); ok && top.Is(&frame) {
				named.Slots = append(named.Slots, partial.FrameName{Slot: s, FrameStyle: partial.FrameStyle{Ref: true}})
			}
		}
	}
	offerAll := func(at *analysis.Point, values []*partial.Value, depth int32) {
		for i, n := range values {
			offer(n, partial.Slot{Depth: depth, Index: int64(i)}, tr.prog.Relevance.Of(at.Func, at.Live[i]))
		}
	}
	offerAll(st.At, st.Values, st.Depth())
	for f := st.Caller; f != nil; f = f.Caller {
		offerAll(f.At, f.Values, f.Depth)
	}
	for _, c := range st.Mem.Objects {
		for _, a := range tr.prog.Layouts.Of(c.Object.Type).Atoms {
			if a.Marks&analysis.FrameIndex != 0 || a.Type.Kind() == op.Ref {
				offer(tr.space.Known(&st.Mem, c.Object, a.Offset, a.Type), partial.CellSlot(c.Object, a.Offset), a.Marks)
			}
		}
	}
	return named
}

// runningFrame returns the top at the start of an iteration, or nil if it is not the frame that will run.
func (tr *Tracker) runningFrame(st *draft.State) *partial.TopFrame {
	top, usual := tr.nameTop(st), tr.plan.running
	if top == nil || !top.Static() ||
		!slices.ContainsFunc(top.Slots, func(name partial.FrameName) bool { return usual == nil || name.FrameStyle == *usual }) {
		return nil
	}
	return top
}
