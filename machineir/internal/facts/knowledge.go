package facts

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// MaxOffset bounds the constants that facts and addresses take in, so that sums of a few cannot overflow.
const MaxOffset = 1 << 30

// The limits of a search, which keep a walk of the function linear.
const (
	factsSeen   = 8 // of those about one value
	proofBudget = 24
)

// Knowledge is what holds of a function's integers, and of its pointers' addresses, at one point of a walk of its dominator tree:
// an interval for each, and facts that relate two. Both are about mathematical values: x+c is only
// taken for the sum once an interval shows that it does not wrap. A log undoes both when the walk
// leaves the blocks where they hold.
type Knowledge struct {
	e      *ssa.Editor
	f      *mir.Func // the one that e has open
	values []valueFacts
	facts  []fact
	log    []narrowing
	budget int // what is left for the search in hand
}

type valueFacts struct {
	Interval
	bounded bool  // whether the interval has been set
	facts   int32 // the latest fact about it
}

type factKind uint8

const (
	atMost  factKind = iota // the subject is at most other+high
	indexes                 // subject+low to subject+high, wrapping, are all at least 0 and below other
	related                 // cond holds of the subject and other
)

type fact struct {
	subject, other mir.Value
	earlier        int32
	kind           factKind
	cond           mir.Cond
	Interval
}

type narrowing struct {
	value mir.Value
	was   Interval
}

// A Scope is a point to go back to.
type Scope struct{ facts, log int }

// Reset forgets everything, and turns to the function that e has open.
func (k *Knowledge) Reset(e *ssa.Editor) {
	k.e, k.f = e, e.F
	k.values, k.facts, k.log = ssa.Zeroed(k.values, len(e.F.Instrs)), ssa.Zeroed(k.facts, 1), k.log[:0]
}

// Release lets go of the function.
func (k *Knowledge) Release() { k.f = nil }

// Resize follows the function after it has gained an instruction, or lost its last.
func (k *Knowledge) Resize() {
	n := len(k.f.Instrs)
	k.values = ssa.Extended(k.values, n)[:n]
}

// Define gives v the interval that it has wherever it is used. Forget does not undo that.
func (k *Knowledge) Define(v mir.Value, r Interval) {
	k.values[v].Interval, k.values[v].bounded = r, true
}

// Undefine takes back what Define said.
func (k *Knowledge) Undefine(v mir.Value) { k.values[v].bounded = false }

// Mark returns the present scope.
func (k *Knowledge) Mark() Scope { return Scope{len(k.facts), len(k.log)} }

// Forget undoes what has been assumed since a Mark.
func (k *Knowledge) Forget(to Scope) {
	for i := len(k.log) - 1; i >= to.log; i-- {
		k.values[k.log[i].value].Interval = k.log[i].was
	}
	for i := len(k.facts) - 1; i >= to.facts; i-- {
		k.values[k.facts[i].subject].facts = k.facts[i].earlier
	}
	k.facts, k.log = k.facts[:to.facts], k.log[:to.log]
}

func (k *Knowledge) record(f fact) {
	f.earlier, k.values[f.subject].facts = k.values[f.subject].facts, int32(len(k.facts))
	k.facts = append(k.facts, f)
}

// factsAbout yields the latest facts about v.
func (k *Knowledge) factsAbout(v mir.Value) func(yield func(*fact) bool) {
	return func(yield func(*fact) bool) {
		for i, n := k.values[v].facts, 0; i != 0 && n < factsSeen && yield(&k.facts[i]); n++ {
			i = k.facts[i].earlier
		}
	}
}

// OwnRange returns the interval that is recorded for v itself.
func (k *Knowledge) OwnRange(v mir.Value) Interval {
	if state := &k.values[v]; state.bounded {
		return state.Interval
	}
	in := k.f.Instr(v)
	if in.Op == mir.Const {
		return Point(in.Imm)
	}
	return Full(in.Type)
}

// RangeOf bounds a scalar integer, using also what has been learned of its operand since it was computed.
func (k *Knowledge) RangeOf(v mir.Value) Interval {
	r := k.OwnRange(v)
	if !mayStep(k.f.Instr(v).Op) {
		return r
	}
	if base, c, ok := k.step(v); ok {
		shifted, _ := k.OwnRange(base).Plus(Point(c), mir.I64)
		shifted = r.Intersect(shifted)
		if shifted.Low <= shifted.High {
			return shifted
		}
	}
	return r
}

// mayStep spares most values the call of step.
func mayStep(o mir.Op) bool { return o.IsAdd() || o == mir.Ext32S || o == mir.Ext32U }

// step returns an operand that v exceeds by exactly c, if it has one.
func (k *Knowledge) step(v mir.Value) (base mir.Value, c int64, ok bool) {
	switch in := k.f.Instr(v); in.Op {
	case mir.Add, mir.PtrAdd:
		c, ok = k.f.Const(in.Args[1])
		if ok && Magnitude(c) < MaxOffset {
			_, ok = k.OwnRange(in.Args[0]).Plus(Point(c), in.Type)
			if !ok {
				_, ok = k.OwnRange(v).Plus(Point(-c), in.Type)
			}
			return in.Args[0], c, ok
		}
	case mir.Ext32S, mir.Ext32U:
		return in.Args[0], 0, k.OwnRange(in.Args[0]).Within(Extension(in.Op))
	}
	return mir.NoValue, 0, false
}

// term returns the simplest value that v exceeds by a constant.
func (k *Knowledge) term(v mir.Value) (base mir.Value, offset int64) {
	for i := 0; i < 3 && mayStep(k.f.Instr(v).Op); i++ {
		base, c, ok := k.step(v)
		if !ok {
			break
		}
		v, offset = base, offset+c
	}
	return v, offset
}

// Narrow records that v is in r. A contradiction, which means that the code cannot run, is ignored.
func (k *Knowledge) Narrow(v mir.Value, r Interval) {
	was := k.OwnRange(v)
	r = r.Intersect(was)
	if r == was || r.Low > r.High {
		return
	}
	k.log = append(k.log, narrowing{v, was})
	k.values[v].Interval, k.values[v].bounded = r, true
	if base, c, ok := k.step(v); ok {
		r, ok = k.RangeOf(v).Plus(Point(-c), mir.I64)
		if ok {
			k.Narrow(base, r)
		}
	}
}

// AssumeEdge records what holds where an edge is taken.
func (k *Knowledge) AssumeEdge(r ssa.EdgeRef) {
	switch end := &k.f.Blocks[r.From].End; {
	case end.Kind == mir.Branch:
		k.Assume(OnEdge(end, r.Index))
	case end.Kind == mir.Switch && int(r.Index) < len(end.Cases):
		k.Narrow(end.Args[0], Point(end.Cases[r.Index]))
	}
}

// Assume records that a relation holds.
func (k *Knowledge) Assume(r Relation) {
	r = r.Upward()
	if r.Cond.IsFloat() {
		k.record(fact{kind: related, subject: r.X, other: r.Y, cond: r.Cond})
		return
	}
	x, y := k.RangeOf(r.X), k.RangeOf(r.Y)
	if r.Cond == mir.Ne || r.Cond.IsUnsigned() && y.Low < 0 {
		if r.Cond == mir.Ne && y.Low == y.High && x.Low < x.High && (x.Low == y.Low || x.High == y.Low) {
			if x.Low == y.Low {
				x.Low++
			} else {
				x.High--
			}
			k.Narrow(r.X, x)
		} else {
			k.record(fact{kind: related, subject: r.X, other: r.Y, cond: r.Cond})
		}
		return
	}
	if r.Cond.IsUnsigned() {
		if r.Cond == mir.ULt {
			k.assumeIndex(r.X, r.Y)
		}
		k.Narrow(r.X, Allowed(r.Cond, y))
		r.Cond, x.Low = r.Cond.Signed(), max(x.Low, 0)
	} else {
		k.Narrow(r.X, Allowed(r.Cond, y))
	}
	k.Narrow(r.Y, Allowed(r.Cond.Swap(), x))
	if x.Low == x.High || y.Low == y.High {
		return
	}
	switch r.Cond {
	case mir.Lt:
		k.AssumeAtMost(r.X, r.Y, -1)
	case mir.Eq:
		k.AssumeAtMost(r.Y, r.X, 0)
		fallthrough
	default:
		k.AssumeAtMost(r.X, r.Y, 0)
	}
}

// AssumeAtMost records that x <= y+c.
func (k *Knowledge) AssumeAtMost(x, y mir.Value, c int64) {
	x, offset := k.term(x)
	k.record(fact{kind: atMost, subject: x, other: y, Interval: Interval{High: c - offset}})
}

// indexWindow returns an index as base+offset, and the offsets from base that are known to be below length.
func (k *Knowledge) indexWindow(index, length mir.Value) (base mir.Value, offset int64, window Interval, found bool) {
	base, offset = k.e.Offset(index)
	if Magnitude(offset) >= MaxOffset/4 {
		base, offset = index, 0
	}
	for f := range k.factsAbout(base) {
		if f.kind == indexes && f.other == length {
			return base, offset, f.Interval, true
		}
	}
	return base, offset, Point(offset), false
}

func (k *Knowledge) assumeIndex(index, length mir.Value) {
	if k.f.Type(index) == mir.I64 && k.f.Instr(index).Op != mir.Const {
		base, offset, window, _ := k.indexWindow(index, length)
		k.record(fact{kind: indexes, subject: base, other: length, Interval: window.Union(Point(offset))})
	}
}
