package ssa

import (
	"cmp"
	"iter"
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
)

// Loop is a natural loop with one way in and one way round.
type Loop struct {
	Header    mir.BlockID
	Preheader mir.BlockID // ends with the only jump into the loop
	Back      EdgeRef     // the only back edge; its source is the latch
	// Blocks holds the header, the loop's own blocks in reverse postorder, and then those of loops inside it.
	Blocks  []mir.BlockID
	Inner   bool // whether it holds no other loop
	Nested  bool // whether another holds it
	Settled bool // whether it is cold, or Editor.Settle has marked it
	// Superseded says that it only runs the iterations that a faster copy leaves to it.
	Superseded bool
	Pos        core.Pos // its name, if it has one (see NameLoops), or else the position of its test

	e     *Editor
	index int32
}

// Loops gives each loop a preheader and a single latch, and returns the loops, each before the one around it.
func (e *Editor) Loops() []Loop {
	if !e.hasLoops {
		if e.normalizeLoops() {
			e.Invalidate()
		}
		e.listLoops()
		e.hasLoops = true
	}
	e.strides = e.strides[:0]
	return e.loops
}

// LoopAt returns the innermost loop that holds a block, or nil. The snapshot must have its loops.
func (e *Editor) LoopAt(b mir.BlockID) *Loop {
	if i := e.flow.LoopOf(b); i >= 0 {
		return &e.loops[i]
	}
	return nil
}

// EachLoop yields what Loops returns. It stops early if the work is canceled.
func (e *Editor) EachLoop() iter.Seq[*Loop] {
	return func(yield func(*Loop) bool) {
		loops := e.Loops()
		for i := 0; i < len(loops) && !e.Canceled() && yield(&loops[i]); i++ {
		}
	}
}

func (e *Editor) normalizeLoops() (changed bool) {
	g := e.Flow()
	for _, l := range g.Loops() {
		var outer, back int
		for _, p := range g.Preds(l.Header) {
			switch {
			case g.Dominates(l.Header, p):
				back++
			case e.F.Blocks[p].End.Kind == mir.Jump:
				outer++
			default: // A branch is no preheader, even if it is the only way in.
				outer += 2
			}
		}
		if outer > 1 {
			e.gather(l.Header, false)
		}
		if back > 1 {
			e.gather(l.Header, true)
		}
		changed = changed || outer > 1 || back > 1
	}
	return changed
}

// gather leads a header's back edges, or its others, through one new block.
func (e *Editor) gather(header mir.BlockID, back bool) {
	count, last := 0, EdgeRef{}
	for _, r := range e.Entries(header) {
		if e.flow.Dominates(header, r.From) == back {
			count, last = count+1, r
		}
	}
	if count == 1 {
		e.F.Blocks[e.SplitEdge(last)].Cold = e.F.Blocks[header].Cold
		return
	}
	funnel := e.Funnel(header)
	for _, r := range e.Entries(header) {
		if e.flow.Dominates(header, r.From) == back {
			e.EdgeAt(r).To = funnel
		}
	}
}

func (e *Editor) listLoops() {
	e.loops = e.loops[:0]
	for i, found := range e.Flow().Loops() {
		entries, h := e.Entries(found.Header), &e.F.Blocks[found.Header]
		var mark mark
		if int(found.Header) < len(e.marks) {
			mark = e.marks[found.Header]
		}
		l := Loop{
			Header: found.Header, Preheader: entries[0].From, Back: entries[1], Blocks: found.Nodes, Inner: found.Inner, Nested: found.Depth > 1,
			Settled: h.Cold || mark != unmarked, Superseded: mark == superseded,
			Pos: h.End.Pos, e: e, index: int32(i),
		}
		if end := l.LatchEnd(); end.Kind == mir.Branch {
			l.Pos = end.Pos
		}
		l.Pos = cmp.Or(l.name(), l.Pos)
		e.loops = append(e.loops, l)
	}
}

// LatchEnd returns the transfer that holds the back edge.
func (l *Loop) LatchEnd() *mir.End { return &l.e.F.Blocks[l.Back.From].End }

// Entry returns the edge into the loop.
func (l *Loop) Entry() *mir.Edge { return l.e.EdgeAt(EdgeRef{From: l.Preheader}) }

// Contains reports whether b is in the loop. No block added since the snapshot is.
func (l *Loop) Contains(b mir.BlockID) bool {
	return int(b) < l.e.flow.Len() && l.e.flow.InLoop(l.index, b)
}

// Invariant reports whether v is defined outside the loop.
func (l *Loop) Invariant(v mir.Value) bool { return !l.Contains(l.e.Instr(v).Block) }

// Always reports whether every iteration that reaches the latch runs b.
func (l *Loop) Always(b mir.BlockID) bool { return l.e.flow.Dominates(b, l.Back.From) }

// Inputs returns what a parameter of the header gets on entry, and from the latch.
func (l *Loop) Inputs(param mir.Value) (first, next mir.Value) {
	i := slices.Index(l.e.F.Blocks[l.Header].Params, param)
	return l.Entry().Args[i], l.e.EdgeAt(l.Back).Args[i]
}

// Size returns the number of instructions and transfers.
func (l *Loop) Size() int {
	n := len(l.Blocks)
	for _, b := range l.Blocks {
		n += len(l.e.F.Blocks[b].Code)
	}
	return n
}

// HasSideExit reports whether a block other than the latch has an edge out of the loop, to code that is not cold.
func (l *Loop) HasSideExit() bool {
	for _, b := range l.Blocks {
		for _, edge := range l.e.F.Blocks[b].End.Edges {
			if b != l.Back.From && !l.Contains(edge.To) && !l.e.F.Blocks[edge.To].Cold {
				return true
			}
		}
	}
	return false
}

// Counter is the test at the latch of a counted loop, which goes round again
// while Cond holds of Value and Limit. Value changes by Stride an iteration.
// Cond is Lt, Le, ULt or ULe if that is positive, their mirror if it is negative, or Ne if it is 1 or -1.
type Counter struct {
	Cond         mir.Cond
	Value, Limit mir.Value
	Stride       int64
}

// Counter returns the loop's counter, if it has one. The loop may have other exits.
func (l *Loop) Counter() (Counter, bool) {
	end := l.LatchEnd()
	if end.Kind != mir.Branch || !l.e.F.Type(end.Args[0]).IsInt() || l.Contains(end.Edges[1-l.Back.Index].To) {
		return Counter{}, false
	}
	c := Counter{Cond: end.Cond, Value: end.Args[0], Limit: end.Args[1]}
	if l.Back.Index == 1 {
		c.Cond = c.Cond.Not()
	}
	if l.Invariant(c.Value) {
		c.Cond, c.Value, c.Limit = c.Cond.Swap(), c.Limit, c.Value
	}
	s := l.stride(c.Value, 0)
	c.Stride = s.By
	if s.Kind < affine.Constant || s.Extended || !l.Invariant(c.Limit) {
		return Counter{}, false
	}
	switch c.Cond {
	case mir.Lt, mir.Le, mir.ULt, mir.ULe:
		return c, c.Stride > 0
	case mir.Gt, mir.Ge, mir.UGt, mir.UGe:
		return c, c.Stride < 0
	}
	return c, c.Cond == mir.Ne && c.Stride*c.Stride == 1
}

// IsPlain reports whether a counter is a parameter of the loop plus a constant. The proof of safety seldom follows a guard on any other, such as i+m or 2*i.
func (l *Loop) IsPlain(c Counter) bool {
	base, _ := l.e.Offset(c.Value)
	return l.e.Instr(base).Op == mir.Param && l.e.Instr(base).Block == l.Header
}

// Inclusive reports whether the loop goes round when Value equals Limit.
func (c Counter) Inclusive() bool { return c.Cond.Holds(mir.I64, 0, 0) }

// ordered returns Cond or, if that is Ne, the order that means the same once the counter is known to start short of its limit.
func (c Counter) ordered() mir.Cond {
	switch {
	case c.Cond != mir.Ne:
		return c.Cond
	case c.Stride > 0:
		return mir.Lt
	}
	return mir.Gt
}

// Direction returns 1 if the counter rises and -1 if it falls.
func (c Counter) Direction() int64 { return c.Stride>>63 | 1 }

// Trips returns how often the header runs, unless a side exit is taken, if that is a constant of at most limit.
func (l *Loop) Trips(limit int) (int, bool) {
	c, ok := l.Counter()
	if !ok || !l.IsPlain(c) {
		return 0, false
	}
	base, offset := l.e.Offset(c.Value)
	first, _ := l.Inputs(base)
	from, fromKnown := l.e.F.Const(first)
	to, toKnown := l.e.F.Const(c.Limit)
	if !fromKnown || !toKnown {
		return 0, false
	}
	t := l.e.F.Type(base)
	from = t.Wrap(from + offset)
	if !c.Cond.Holds(t, from, to) {
		return 1, true
	}
	// The answer is one of two, unless the counter wraps round, which the test of its last value shows.
	distance := uint64(t.Wrap((to - from) * c.Direction()))
	repeats := distance / uint64(c.Stride*c.Direction())
	for n := repeats; n < uint64(limit) && n <= repeats+1; n++ {
		if !c.Cond.Holds(t, t.Wrap(from+int64(n)*c.Stride), to) {
			return int(n) + 1, true
		}
	}
	return 0, false
}

// AddParam gives the header a parameter that starts as first and goes on as next.
func (l *Loop) AddParam(first, next mir.Value) mir.Value {
	e := l.e
	entry, back := l.Entry(), e.EdgeAt(l.Back)
	entry.Args, back.Args = e.Append(entry.Args, first), e.Append(back.Args, next)
	return e.NewParam(l.Header, e.F.Type(first))
}
