package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// An openLoop is an inner loop whose code is being written.
type openLoop struct {
	head, after mir.BlockID
	// The loop's parameters are its Carried nodes and then the Last nodes that have
	// a mask, as a lane may have left in an earlier iteration. It leaves all Last nodes behind.
	params, results []slot
}

func (w *writer) segment(index int32) {
	p, v, s := w.plan, w.v, &w.plan.Segments[index]
	v.addresses = v.addresses[:0]
	// A test goes before the loads that rely on it, and after those that it needs.
	for _, c := range s.Tests {
		w.testCounter(c)
	}
	for i := range p.Overlaps {
		if o := &p.Overlaps[i]; p.Late(o) && max(p.Graph.At(o.Other.Node).Segment, 1) == index {
			w.testOverlap(o)
		}
	}
	v.segment(index)
	if s.Fails != expr.Never {
		w.testLanes(s.Fails)
	}
	if s.Level != 0 {
		for _, at := range w.innermost().results {
			if x := p.Graph.At(at.node()); int32(x.Imm) == index {
				v.written[at] = w.latest(x, at)
			}
		}
	}
	switch s.End {
	case plan.EntersLoop:
		w.openLoop(p.Segments[index+1].Level)
	case plan.MayLeave:
		w.leaveUnless(s.Stays)
	case plan.Repeats:
		l := *w.innermost()
		w.b.Jump(l.head, w.arguments(l.params, func(x *expr.Node) expr.ID { return x.Next })...)
		w.bind(l.results, l.after)
		w.nesting = w.nesting[:len(w.nesting)-1]
	}
}

func (w *writer) innermost() *openLoop { return &w.nesting[len(w.nesting)-1] }

// latest returns what a loop would leave behind in a slot if it ended now.
func (w *writer) latest(x *expr.Node, at slot) mir.Value {
	v, value, mask := w.v, x.Args[0], x.Args[1]
	switch {
	case mask == expr.None:
		return v.value(value, at.part())
	case value == expr.None:
		return w.b.Op(mir.Sub, v.written[at], v.value(mask, at.part()))
	}
	return w.b.blend(v.value(mask, at.part()), v.value(value, at.part()), v.written[at])
}

// leaveUnless goes to the end of the innermost open loop if no lane has a condition.
func (w *writer) leaveUnless(c expr.ID) {
	var cond mir.Cond
	var x, y mir.Value
	if w.plan.Graph.At(c).Packed {
		cond, x, y = mir.Ne, w.v.signs(c), w.b.Const(mir.I64, 0)
	} else {
		cond, x, y = w.v.relation(c)
	}
	l := w.innermost()
	w.b.test(cond, x, y, l.after, w.arguments(l.results, nil)...)
}

func (w *writer) openLoop(level int32) {
	b, p, l := w.b, w.plan, openLoop{}
	l.params = w.slots(func(x *expr.Node) bool { return x.Op == expr.Carried && x.Level() == level })
	l.results = w.slots(func(x *expr.Node) bool { return x.Op == expr.Last && p.Segments[x.Imm].Level == level })
	for _, at := range l.results {
		x := p.Graph.At(at.node())
		t := max(x.Type, mir.I32)
		if x.Packed {
			t = w.v.layout.typeOf(x.Type)
		}
		w.v.written[at] = b.Const(t, 0)
		if x.Args[1] != expr.None {
			l.params = append(l.params, at)
		}
	}
	l.after = b.blockFor(w.arguments(l.results, nil))
	w.nesting = append(w.nesting, l)
	if p.Loops[level].Skipped {
		w.leaveUnless(p.Loops[level].Entered)
	}
	first := w.arguments(l.params, func(x *expr.Node) expr.ID { return x.Args[0] })
	head := b.blockFor(first)
	b.Jump(head, first...)
	w.innermost().head = head
	w.bind(l.params, head)
}

// slots returns the parts of the live nodes that a function picks.
func (w *writer) slots(picks func(*expr.Node) bool) (slots []slot) {
	for n := range w.plan.Graph.Len() {
		x := w.plan.Graph.At(n)
		for part := range w.v.layout.Parts {
			if picks(x) && w.plan.Live(n) && (part == 0 || x.Varying) {
				slots = append(slots, slotOf(n, part))
			}
		}
	}
	return slots
}

// arguments returns what an edge passes for slots: the source of a Carried node, and a Last node as it stands.
func (w *writer) arguments(slots []slot, source func(*expr.Node) expr.ID) []mir.Value {
	args := make([]mir.Value, len(slots))
	for i, at := range slots {
		args[i] = w.v.written[at]
		if x := w.plan.Graph.At(at.node()); x.Op == expr.Carried {
			args[i] = w.v.value(source(x), at.part())
		}
	}
	return args
}

// bind goes on in a block whose parameters stand for slots.
func (w *writer) bind(slots []slot, block mir.BlockID) {
	for i, param := range w.b.enter(block) {
		w.v.written[slots[i]] = param
	}
}
