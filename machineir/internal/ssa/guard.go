package ssa

// A guard is a chain of tests before a counted loop. Where all hold, a faster
// form of the loop may run; where one fails, the loop runs as it was.
//
// The arithmetic stays exact because its terms are small: the loop repeats at
// most 2^40 times, and strides and offsets are at most 2^20. So if an affine
// index is within a length, which is below 2^63 wherever a check uses it, at
// both ends of its run, it has not wrapped and is within it all the way.

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
)

// maxRepeats is the most that a guard allows.
const maxRepeats = 1 << 40

// Guard emits the tests. The editor's cursor is always in an unfinished block where those so far hold.
type Guard struct {
	// Repeats is how often the back edge is taken, unless the loop traps or
	// takes a side exit: an I64 of at most 2^40, one less than the number of iterations.
	Repeats mir.Value
	// Counter is a test that ends the loop when its own does. It is an order, and its limit is no further than the counter
	// gets. That tells later passes, and the proof of safety, as much as the guard knows.
	Counter Counter
	// Fallback is where a test that fails goes. It has no parameters, and is now the loop's preheader.
	Fallback mir.BlockID

	l       *Loop
	own     Counter // the loop's
	exact   []mir.Value
	windows []window
}

// A window stands for checks of base+low to base+high against one length.
type window struct {
	base, length mir.Value
	low, high    int64
}

// Guard starts a guard of a loop that has a counter.
// The caller must end the cursor's block, and Commit.
func (l *Loop) Guard(c Counter) *Guard {
	e, before := l.e, l.Preheader
	g := &e.guard
	*g = Guard{l: l, own: c, Fallback: e.SplitEdge(EdgeRef{From: before}), exact: g.exact[:0], windows: g.windows[:0]}
	l.Preheader, e.Block, e.Pos = g.Fallback, before, l.Pos
	g.count(c)
	return g
}

// require adds the test that cond holds of x and y.
func (g *Guard) require(cond mir.Cond, x, y mir.Value) {
	e := g.l.e
	next := e.NewBlockLike(e.Block)
	e.Branch(cond, x, y, e.Edge(next), e.Edge(g.Fallback))
	e.Block = next
}

func (g *Guard) count(c Counter) {
	e, t := g.l.e, g.l.e.F.Type(c.Value)
	// The count is taken from the counter's value before its first step, which the way in has mostly tested.
	start, by := e.Plus(g.l.First(c.Value), -c.Stride), c.Stride*c.Direction()
	atMost, extend, greatest := mir.Le, mir.Ext32S, int64(1)<<(t.Bits()-1)-1
	if c.Cond.IsUnsigned() {
		atMost, extend, greatest = mir.ULe, mir.Ext32U, -1
	}
	if by > 1 || c.Inclusive() { // the counter must not wrap as it passes the limit
		if c.Stride > 0 {
			g.require(atMost, c.Limit, e.Const(t, greatest-by))
		} else {
			g.require(atMost, e.Const(t, greatest+1+by), c.Limit)
		}
	}
	g.require(c.ordered(), start, c.Limit)
	from, to := start, c.Limit
	if c.Stride < 0 {
		from, to = to, from
	}
	if t == mir.I32 {
		from, to = e.Convert(extend, mir.I64, from), e.Convert(extend, mir.I64, to)
	}
	n := e.Op(mir.Sub, to, from)
	if !c.Inclusive() {
		n = e.Plus(n, -1)
	}
	if t == mir.I64 {
		g.require(mir.ULt, n, e.Const(mir.I64, maxRepeats))
	}
	if by&(by-1) != 0 {
		n = e.OpImm(mir.DivU, n, by)
	} else if by > 1 {
		n = e.OpImm(mir.ShrU, n, int64(bits.TrailingZeros64(uint64(by))))
	}
	g.Repeats, g.Counter = n, c
	g.Counter.Cond = c.ordered()
	if by > 1 {
		g.Counter.Cond, g.Counter.Limit = atMost, e.Plus(g.l.At(c.Value, n), -c.Stride)
	}
	if by > 1 && c.Stride < 0 {
		g.Counter.Cond = atMost.Swap()
	}
}

// requireExact adds the tests that no I32 which an affine value extends wraps while the loop runs.
func (g *Guard) requireExact(v mir.Value) {
	l, e := g.l, g.l.e
	if _, extended := l.Affine(v); !extended || slices.Contains(g.exact, v) {
		return
	}
	g.exact = append(g.exact, v)
	in := *e.Instr(v)
	for _, arg := range in.Args {
		g.requireExact(arg)
	}
	if in.Op == mir.Ext32S || in.Op == mir.Ext32U {
		last := l.At(v, g.Repeats)
		g.require(mir.Eq, last, e.Convert(in.Op, mir.I64, last))
	}
}

// IsBounds reports whether an instruction checks an index or a slice bound against a length, which is not negative.
func (e *Editor) IsBounds(in *mir.Instr) bool {
	return in.Op == mir.Check && (in.Cond == mir.ULt || in.Cond == mir.ULe) &&
		e.Program.Traps[in.Imm].Fault == op.Bounds && e.F.Type(in.Args[0]) == mir.I64
}

// Hoistable reports whether Guard.Checks covers a Check of the loop: an invariant one, or a bounds check of an affine index.
// The proof of safety follows a stride that is a variable only from an index to an element, by an int that counts in ones.
func (l *Loop) Hoistable(check mir.Value, c Counter) bool {
	in := l.e.Instr(check)
	if !l.Invariant(in.Args[1]) {
		return false
	}
	steady, _ := l.Affine(in.Args[0])
	if _, constant := l.Stride(in.Args[0]); !constant {
		steady = steady && in.Cond == mir.ULt && c.Stride == c.Direction() && !c.Cond.IsUnsigned() && l.e.F.Type(c.Value) == mir.I64
	}
	return l.Invariant(in.Args[0]) || steady && l.e.IsBounds(in)
}

// Checks adds the tests under which no Hoistable check of the loop can fail, whether or not it is reached.
func (g *Guard) Checks() {
	l, e := g.l, g.l.e
	for _, b := range l.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			switch in := e.Instr(v); {
			case in.Op != mir.Check || !l.Hoistable(v, g.own):
			case in.Cond == mir.ULt && e.IsBounds(in):
				g.addWindow(in.Args[0], in.Args[1])
			default:
				g.requireAll(in.Cond, window{base: in.Args[0], length: in.Args[1]})
			}
		}
	}
	for _, w := range g.windows {
		g.requireAll(mir.ULt, w)
	}
}

func (g *Guard) addWindow(index, length mir.Value) {
	base, offset := g.l.e.Offset(index)
	if offset > affine.MaxStride || offset < -affine.MaxStride {
		base, offset = index, 0
	}
	for i := range g.windows {
		if w := &g.windows[i]; w.base == base && w.length == length {
			w.low, w.high = min(w.low, offset), max(w.high, offset)
			return
		}
	}
	g.windows = append(g.windows, window{base, length, offset, offset})
}

func (g *Guard) requireAll(cond mir.Cond, w window) {
	l, e := g.l, g.l.e
	g.requireExact(w.base)
	by, known := l.Stride(w.base)
	if !known {
		g.require(mir.ULe, l.Step(w.base), e.Const(mir.I64, affine.MaxStride))
	}
	least := l.First(w.base)
	greatest := least
	if !known || by != 0 {
		greatest = l.At(w.base, g.Repeats)
	}
	if known && by < 0 {
		least, greatest = greatest, least
	}
	g.require(cond, e.Plus(greatest, w.high), w.length)
	if least != greatest || w.low != w.high {
		g.require(cond, e.Plus(least, w.low), w.length)
	}
}
