package specialize

// Under guest recursion the depth of an array of frames is dynamic. The state then
// follows one element, the top: the frame whose counters were last read or written.
// What is static in those counters takes the place of the stack as a key.
//
// The top is known by its names. Within an evaluation a name is a value, which gives
// its index or is a ref to it. From one version to the next the names are slots, and
// a merge keeps those on which both paths agree. A write that may reach the array in
// any other way forgets the top.

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A topFrame is what a state knows of one frame of an object. It never changes.
type topFrame struct {
	obj    *object
	cells  []*node // for each of obj.frames.cells: its static value, unknownCell if it is dynamic, or nil if that is not settled
	base   *node   // a ref to the frame, or its index less delta; nil if only slots name it
	delta  int64
	slots  []frameName // as they were on entry to the version
	likely []*topFrame // the saved frames that have passed its tests so far; nil before the first
}

// A frameName is a slot that holds a ref to the top, or its index less delta.
type frameName struct {
	slot
	frameStyle
}

// A frameStyle is a way to get at a frame: by a ref, or by an index plus delta.
type frameStyle struct {
	ref   bool
	delta int64
}

// spoil forgets the top if it may lie in a part of an object that changes.
func (m *memory) spoil(obj *object, s span) {
	if m.top != nil && m.top.obj == obj && s.lo < obj.frames.hi && obj.frames.lo < s.hi {
		m.top = nil
	}
}

// indexesFrames reports whether a view starts at the first frame of its object, and has frames as elements.
func indexesFrames(n *node) bool {
	return n.exact() && n.at.obj.frames != nil && n.at.lo == n.at.obj.frames.lo && element(n.typ).Equal(n.at.obj.frames.elem)
}

// frameAt returns the frame that a ref, or a view and an index, leads into, with nothing known of it, and the offset there.
func frameAt(args []*node) (frame topFrame, offset int64, ok bool) {
	n := args[0]
	obj := n.object()
	if obj == nil || obj.frames == nil {
		return frame, 0, false
	}
	f := obj.frames
	if (n.at.lo < f.lo || n.at.hi > f.hi) && (f.others || n.form == view || obj.kind == borrowed) {
		return frame, 0, false
	}
	if len(args) == 2 {
		base, delta := splitIndex(args[1])
		return topFrame{obj: obj, base: base, delta: delta}, 0, indexesFrames(n)
	} else if n.form == view {
		offset = (n.at.lo - f.lo) % f.stride
		return topFrame{obj: obj, base: integer((n.at.lo - f.lo) / f.stride)}, offset, offset+n.typ.Elem().Size() <= f.stride && n.typ.Elem().Kind() != op.Array
	}
	for ; !n.typ.Elem().Equal(f.elem); n = n.def.args[0] {
		if n.form != result || n.def.op != op.Field {
			return frame, 0, false
		}
		offset += n.def.args[0].typ.Elem().Offset(int(n.def.imm))
	}
	if n.form == result && n.def.op == op.Index && indexesFrames(n.def.args[0]) {
		base, delta := splitIndex(n.def.args[1])
		return topFrame{obj: obj, base: base, delta: delta}, offset, true
	}
	return topFrame{obj: obj, base: n}, offset, true
}

// splitIndex takes a constant addend off a 64-bit integer.
func splitIndex(n *node) (base *node, delta int64) {
	if n.form == result && n.def.op == op.Add && n.def.args[1].form == constant && n.typ.Size() == 8 {
		return n.def.args[0], int64(n.def.args[1].bits)
	}
	return n, 0
}

// distance returns what must be added to a value of this evaluation to give the top's index. For a ref to the top it is 0.
func (t *topFrame) distance(n *node) (int64, bool) {
	switch {
	case n == t.base:
		return t.delta, true
	case n.form == constant && t.base != nil && t.base.form == constant:
		return int64(t.base.bits - n.bits), true
	case n.form != input:
		return 0, false
	case t.base != nil && t.base.form == input && t.base.in.slot == n.in.slot:
		return t.delta, true
	}
	i := slices.IndexFunc(t.slots, func(name frameName) bool { return name.slot == n.in.slot })
	if i < 0 {
		return 0, false
	}
	return t.slots[i].delta, true
}

// is reports whether a frame that frameAt has found is certainly the top.
func (t *topFrame) is(frame *topFrame) bool {
	if t == nil || t.obj != frame.obj {
		return false
	}
	delta, ok := t.distance(frame.base)
	return ok && delta == frame.delta
}

// moveTo returns a copy of the top, or else the given frame as a new one.
func (t *topFrame) moveTo(frame topFrame) *topFrame {
	if t.is(&frame) {
		frame = *t
		frame.cells = slices.Clone(t.cells)
	} else {
		frame.cells = make([]*node, len(frame.obj.frames.cells))
	}
	return &frame
}

// counterValue returns what the top can keep of a value.
func counterValue(n *node) *node {
	switch {
	case n == nil:
	case n.form == constant:
		return scalar(n.typ, n.bits)
	case n.form == view && n.at.obj.kind == constantData:
		return n
	}
	return unknownCell
}

func isSettled(n *node) bool { return n != nil && n != unknownCell }

// static reports whether some counter is static, and none dynamic.
func (t *topFrame) static() bool {
	return slices.ContainsFunc(t.cells, isSettled) && !slices.Contains(t.cells, unknownCell)
}

// storeInFrame is storeAt for when the top is followed.
func (u *unit) storeInFrame(args []*node) {
	frame, offset, ok := frameAt(args[:len(args)-1])
	value, top := args[len(args)-1], u.mem.top
	if u.storeAt(args); top != nil && u.sparesCounters(args[:len(args)-1], top.obj.frames) {
		u.mem.top = top
		return
	} else if !ok || !u.running {
		return
	}
	next, moved := top.moveTo(frame), false
	for i, a := range frame.obj.frames.cells {
		if a.offset < offset || a.offset >= offset+value.typ.Size() {
			continue
		}
		moved, next.cells[i] = true, unknownCell
		if value.typ.Equal(frame.obj.frames.elem) {
			next.cells[i] = counterValue(u.variable([]*node{value}, &key{location: location{path: a.path}}))
		} else if isAtom(value.typ) {
			next.cells[i] = counterValue(value)
		}
	}
	if moved && top != nil && !top.is(&frame) {
		u.leaveBehind(top)
	}
	if moved {
		u.setTop(next)
	} else if top != nil && top.obj == frame.obj {
		u.mem.top = top
	}
}

// sparesCounters reports whether a ref, or a view and an index, leads into an element of something other than frames.
func (s *specializer) sparesCounters(args []*node, f *frameArray) bool {
	n := args[0]
	if len(args) == 2 {
		return !s.holds(element(n.typ), f.elem)
	}
	for n.form == result && n.def.op == op.Field {
		n = n.def.args[0]
	}
	return n.form == result && n.def.op == op.Index && s.sparesCounters(n.def.args, f)
}

func (u *unit) setTop(top *topFrame) {
	u.mem.edit(u.token, top.obj) // so that writes elsewhere are held against it
	u.mem.top = top
}

// loadFromFrame is loadAt for when the top is followed.
func (u *unit) loadFromFrame(in *core.Instr, t *core.Type, args []*node) *node {
	frame, offset, ok := frameAt(args)
	if !ok || len(args) != 1 || !isAtom(t) {
		return u.loadAt(in, t, args)
	}
	i := slices.IndexFunc(frame.obj.frames.cells, func(a atom) bool { return a.offset == offset })
	if i < 0 {
		return u.loadAt(in, t, args)
	}
	if u.plan.running == nil && frame.base.form == input && u.current.loop != nil && u.current.loop.interprets {
		// Until now the frame that a guest had just left was taken for the running one.
		u.plan.running = &frameStyle{frame.base.typ.Kind() == op.Ref, frame.delta}
		panic(restart{})
	}
	top := u.mem.top.moveTo(frame)
	if isSettled(top.cells[i]) {
		return top.cells[i]
	}
	n := u.loadAt(in, t, args)
	if top.cells[i] == nil && n.dynamic() && u.relevance.readsCounter(u.fn, in) && u.mem.tests < len(top.cells) {
		u.mem.tests++
		u.testCounter(top, i, n)
	}
	top.cells[i] = counterValue(n)
	u.setTop(top)
	return n
}

// nameTop returns the top of a state as the next version will know it, or nil.
func (u *unit) nameTop(st *state) *topFrame {
	top := st.mem.top
	if top == nil {
		return nil
	}
	named := &topFrame{obj: top.obj, cells: top.cells}
	if top.base != nil && top.base.form == constant {
		named.base = top.base
	}
	offer := func(n *node, s slot, marks mark) {
		switch {
		case n == nil || n == unknownCell:
		case n.typ.Kind().IsInt() && marks&frameIndex != 0:
			base, added := splitIndex(u.refresh(n, s))
			if delta, ok := top.distance(base); ok {
				named.slots = append(named.slots, frameName{s, frameStyle{delta: delta - added}})
			}
		case n.typ.Kind() == op.Ref && n.typ.Elem().Equal(top.obj.frames.elem):
			if frame, _, ok := frameAt([]*node{u.refresh(n, s)}); ok && top.is(&frame) {
				named.slots = append(named.slots, frameName{s, frameStyle{ref: true}})
			}
		}
	}
	offerAll := func(at *point, values []*node, depth int32) {
		for i, n := range values {
			offer(n, slot{depth: depth, index: int64(i)}, u.relevance.of(at.fn, at.live[i]))
		}
	}
	offerAll(st.at, st.values, st.depth())
	for f := st.caller; f != nil; f = f.caller {
		offerAll(f.at, f.values, f.depth)
	}
	for _, c := range st.mem.objects {
		for _, a := range u.layoutOf(c.obj.typ).atoms {
			if a.marks&frameIndex != 0 || a.typ.Kind() == op.Ref {
				offer(u.known(&st.mem, c.obj, a.offset, a.typ), cellSlot(c.obj, a.offset), a.marks)
			}
		}
	}
	return named
}

// runningFrame returns the top at the start of an iteration, or nil if it is not the frame that will run.
func (u *unit) runningFrame(st *state) *topFrame {
	top, usual := u.nameTop(st), u.plan.running
	if top == nil || !top.static() ||
		!slices.ContainsFunc(top.slots, func(name frameName) bool { return usual == nil || name.frameStyle == *usual }) {
		return nil
	}
	return top
}

// key returns the top, which may be nil, as one value that is fit only to be a key.
func (t *topFrame) key() *node {
	key := &node{typ: core.Unit, form: aggregate, bits: math.MaxInt64} // The bits order the work.
	if t == nil {
		return key
	}
	for _, n := range t.cells {
		if !isSettled(n) {
			n = unknownCell
		} else if n.form == constant {
			key.bits = n.bits
		}
		key.parts = append(key.parts, n)
	}
	return key
}

// meet returns what two tops, as versions know them, agree on. That is t itself if it says no more.
func (t *topFrame) meet(other *topFrame) *topFrame {
	if t == nil || other == nil || t.obj != other.obj {
		return nil
	}
	met := &topFrame{obj: t.obj, cells: slices.Clone(t.cells)}
	if t.base != nil && other.base != nil && t.base.bits == other.base.bits {
		met.base = t.base
	}
	met.slots = slices.DeleteFunc(slices.Clone(t.slots), func(name frameName) bool { return !slices.Contains(other.slots, name) })
	for i, n := range t.cells {
		if m := other.cells[i]; n != m && !(isSettled(n) && isSettled(m) && same(n, m)) {
			met.cells[i] = unknownCell
		}
	}
	if met.base == t.base && len(met.slots) == len(t.slots) && slices.Equal(met.cells, t.cells) {
		return t
	}
	return met
}

// reconsiderFrames starts again if a loop is about to give up its frames as a key:
// first to follow only their top, and if that fails too, to do without.
func (u *unit) reconsiderFrames(inst *instance, mask uint64) {
	for i, k := range inst.keys {
		if k.stack && mask>>i&1 != 0 && (u.plan.tops || !u.plan.triedTops) {
			u.plan.tops, u.plan.triedTops = !u.plan.tops, true
			panic(restart{})
		}
	}
}
