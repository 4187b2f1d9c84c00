package opt

// What the simplifier knows of integers at a point is an interval for each, and
// facts that relate two. Both are about mathematical values: x+c is only taken
// for the sum once an interval shows that it does not wrap. A log undoes both
// when the walk leaves the blocks where they hold. Searches have a small fixed
// budget, so the walk stays linear.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxOffset   = 1 << 30 // of a constant that facts and addresses take in
	factsSeen   = 8       // of those about one value
	proofBudget = 24
)

type relation struct {
	cond mir.Cond
	x, y mir.Value
}

func (r relation) not() relation  { return relation{r.cond.Not(), r.x, r.y} }
func (r relation) swap() relation { return relation{r.cond.Swap(), r.y, r.x} }

// upward returns the relation with the lesser operand first, if it orders integers.
func (r relation) upward() relation {
	switch r.cond {
	case mir.Gt, mir.Ge, mir.UGt, mir.UGe:
		return r.swap()
	}
	return r
}

type answer int8

const (
	unknown answer = 0
	holds   answer = 1
	fails   answer = -1
)

// edge returns which edge of a branch is taken.
func (a answer) edge() int { return int(1-a) / 2 }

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
	facts.Interval
}

type knowledge struct {
	facts  []fact
	log    []narrowing
	budget int
}

type narrowing struct {
	value mir.Value
	was   facts.Interval
}

// A scope is a point to go back to.
type scope struct{ facts, log int }

func (k *knowledge) resetKnowledge() { k.facts, k.log = ssa.Zeroed(k.facts, 1), k.log[:0] }

func (k *knowledge) mark() scope { return scope{len(k.facts), len(k.log)} }

func (s *simplifier) forget(to scope) {
	for i := len(s.log) - 1; i >= to.log; i-- {
		s.values[s.log[i].value].Interval = s.log[i].was
	}
	for i := len(s.facts) - 1; i >= to.facts; i-- {
		s.values[s.facts[i].subject].facts = s.facts[i].earlier
	}
	s.facts, s.log = s.facts[:to.facts], s.log[:to.log]
}

func (s *simplifier) record(f fact) {
	f.earlier, s.values[f.subject].facts = s.values[f.subject].facts, int32(len(s.facts))
	s.facts = append(s.facts, f)
}

// factsAbout yields the latest facts about v.
func (s *simplifier) factsAbout(v mir.Value) func(yield func(*fact) bool) {
	return func(yield func(*fact) bool) {
		for i, n := s.values[v].facts, 0; i != 0 && n < factsSeen && yield(&s.facts[i]); n++ {
			i = s.facts[i].earlier
		}
	}
}

func (s *simplifier) ownRange(v mir.Value) facts.Interval {
	if state := &s.values[v]; state.bounded {
		return state.Interval
	}
	in := s.Instr(v)
	if in.Op == mir.Const {
		return facts.Point(in.Imm)
	}
	return facts.Full(in.Type)
}

// rangeOf bounds a scalar integer, using also what has been learned of its operand since it was computed.
func (s *simplifier) rangeOf(v mir.Value) facts.Interval {
	r := s.ownRange(v)
	if base, c, ok := s.step(v); ok {
		shifted, _ := s.ownRange(base).Plus(facts.Point(c), mir.I64)
		if shifted = r.Intersect(shifted); shifted.Low <= shifted.High {
			return shifted
		}
	}
	return r
}

// step returns an operand that v exceeds by exactly c, if it has one.
func (s *simplifier) step(v mir.Value) (base mir.Value, c int64, ok bool) {
	switch in := s.Instr(v); in.Op {
	case mir.Add:
		if c, ok = s.F.Const(in.Args[1]); ok && facts.Magnitude(c) < maxOffset {
			if _, ok = s.ownRange(in.Args[0]).Plus(facts.Point(c), in.Type); !ok {
				_, ok = s.ownRange(v).Plus(facts.Point(-c), in.Type)
			}
			return in.Args[0], c, ok
		}
	case mir.Ext32S, mir.Ext32U:
		return in.Args[0], 0, s.ownRange(in.Args[0]).Within(facts.Extension(in.Op))
	}
	return mir.NoValue, 0, false
}

// term returns the simplest value that v exceeds by a constant.
func (s *simplifier) term(v mir.Value) (base mir.Value, offset int64) {
	for range 3 {
		base, c, ok := s.step(v)
		if !ok {
			break
		}
		v, offset = base, offset+c
	}
	return v, offset
}

// narrow records that v is in r. A contradiction, which means that the code cannot run, is ignored.
func (s *simplifier) narrow(v mir.Value, r facts.Interval) {
	was := s.ownRange(v)
	if r = r.Intersect(was); r == was || r.Low > r.High {
		return
	}
	s.log = append(s.log, narrowing{v, was})
	s.values[v].Interval, s.values[v].bounded = r, true
	if base, c, ok := s.step(v); ok {
		if r, ok = s.rangeOf(v).Plus(facts.Point(-c), mir.I64); ok {
			s.narrow(base, r)
		}
	}
}

// edgeRelation returns the relation that holds along an edge of a branch.
func edgeRelation(end *mir.End, index int32) relation {
	return relation{end.Cond ^ mir.Cond(index), end.Args[0], end.Args[1]}
}

func (s *simplifier) assumeEdge(r ssa.EdgeRef) {
	switch end := &s.F.Blocks[r.From].End; {
	case end.Kind == mir.Branch:
		s.assume(edgeRelation(end, r.Index))
	case end.Kind == mir.Switch && int(r.Index) < len(end.Cases):
		s.narrow(end.Args[0], facts.Point(end.Cases[r.Index]))
	}
}

func (s *simplifier) assume(r relation) {
	if r = r.upward(); r.cond.IsFloat() {
		s.record(fact{kind: related, subject: r.x, other: r.y, cond: r.cond})
		return
	}
	x, y := s.rangeOf(r.x), s.rangeOf(r.y)
	if r.cond == mir.Ne || r.cond.IsUnsigned() && y.Low < 0 {
		if r.cond == mir.Ne && y.Low == y.High && x.Low < x.High && (x.Low == y.Low || x.High == y.Low) {
			if x.Low == y.Low {
				x.Low++
			} else {
				x.High--
			}
			s.narrow(r.x, x)
		} else {
			s.record(fact{kind: related, subject: r.x, other: r.y, cond: r.cond})
		}
		return
	}
	if r.cond.IsUnsigned() {
		if r.cond == mir.ULt {
			s.assumeIndex(r.x, r.y)
		}
		s.narrow(r.x, facts.Allowed(r.cond, y))
		r.cond, x.Low = r.cond.Signed(), max(x.Low, 0)
	} else {
		s.narrow(r.x, facts.Allowed(r.cond, y))
	}
	s.narrow(r.y, facts.Allowed(r.cond.Swap(), x))
	if x.Low == x.High || y.Low == y.High {
		return
	}
	switch r.cond {
	case mir.Lt:
		s.assumeAtMost(r.x, r.y, -1)
	case mir.Eq:
		s.assumeAtMost(r.y, r.x, 0)
		fallthrough
	default:
		s.assumeAtMost(r.x, r.y, 0)
	}
}

func (s *simplifier) assumeAtMost(x, y mir.Value, c int64) {
	x, offset := s.term(x)
	s.record(fact{kind: atMost, subject: x, other: y, Interval: facts.Interval{High: c - offset}})
}

// indexWindow returns an index as base+offset, and the offsets from base that are known to be below length.
func (s *simplifier) indexWindow(index, length mir.Value) (base mir.Value, offset int64, window facts.Interval, found bool) {
	if base, offset = s.Offset(index); facts.Magnitude(offset) >= maxOffset/4 {
		base, offset = index, 0
	}
	for f := range s.factsAbout(base) {
		if f.kind == indexes && f.other == length {
			return base, offset, f.Interval, true
		}
	}
	return base, offset, facts.Point(offset), false
}

func (s *simplifier) assumeIndex(index, length mir.Value) {
	if s.F.Type(index) == mir.I64 && s.Instr(index).Op != mir.Const {
		base, offset, window, _ := s.indexWindow(index, length)
		s.record(fact{kind: indexes, subject: base, other: length, Interval: window.Union(facts.Point(offset))})
	}
}

// decide says whether a relation of scalars holds here.
func (s *simplifier) decide(r relation) answer {
	r = r.upward()
	if x, ok := s.F.Const(r.x); ok {
		if y, ok := s.F.Const(r.y); ok {
			if r.cond.Holds(s.F.Type(r.x), x, y) {
				return holds
			}
			return fails
		}
	}
	switch {
	case s.known(r):
		return holds
	case s.known(r.not().upward()):
		return fails
	}
	return unknown
}

// known reports whether an upward relation can be shown.
func (s *simplifier) known(r relation) bool {
	for f := range s.factsAbout(r.x) {
		if f.kind == related && f.other == r.y && (f.cond == r.cond || f.cond == mir.ULt && r.cond == mir.ULe) {
			return true
		}
	}
	switch r.cond {
	case mir.Eq:
		return s.proves(r.x, r.y, 0) && s.proves(r.y, r.x, 0)
	case mir.Ne:
		return s.proves(r.x, r.y, -1) || s.proves(r.y, r.x, -1)
	case mir.Lt:
		return s.proves(r.x, r.y, -1)
	case mir.Le:
		return s.proves(r.x, r.y, 0)
	case mir.ULt, mir.ULe:
		if _, offset, window, found := s.indexWindow(r.x, r.y); found && window.Low <= offset && offset <= window.High {
			return true
		}
		x := s.rangeOf(r.x)
		if r.cond == mir.ULe && (r.x == r.y || x == facts.Interval{}) {
			return true
		}
		return x.Low >= 0 && (s.rangeOf(r.y).High < 0 || s.known(relation{r.cond.Signed(), r.x, r.y}))
	}
	return false
}

// proves reports whether x <= y+c can be shown.
func (s *simplifier) proves(x, y mir.Value, c int64) bool {
	s.budget = proofBudget
	return s.search(x, y, c, 3)
}

func (s *simplifier) search(x, y mir.Value, c int64, depth int) bool {
	if s.budget--; s.budget < 0 {
		return false
	}
	if bound, ok := facts.AddExact(s.rangeOf(y).Low, c); ok && s.rangeOf(x).High <= bound {
		return true
	}
	x, xOffset := s.term(x)
	y, yOffset := s.term(y)
	if c += yOffset - xOffset; x == y || depth == 0 {
		return x == y && c >= 0
	}
	for f := range s.factsAbout(x) {
		if f.kind == atMost && s.search(f.other, y, c-f.High, depth-1) {
			return true
		}
	}
	return s.searchDefinition(s.Instr(x), y, c, depth-1)
}

// searchDefinition shows that an instruction is at most y+c from the operands that it cannot exceed.
func (s *simplifier) searchDefinition(in *mir.Instr, y mir.Value, c int64, depth int) bool {
	natural := func(i int) bool { return s.rangeOf(in.Args[i]).Low >= 0 }
	below := func(i int, by int64) bool { return s.search(in.Args[i], y, c+by, depth) }
	switch in.Op {
	case mir.Sub:
		return natural(0) && natural(1) && below(0, min(s.rangeOf(in.Args[1]).Low, maxOffset))
	case mir.And:
		return natural(0) && below(0, 0) || natural(1) && below(1, 0)
	case mir.ShrU, mir.DivU:
		return natural(0) && below(0, 0)
	case mir.RemU, mir.RemS:
		return natural(1) && below(1, 1)
	case mir.Select:
		r := relation{in.Cond, in.Args[0], in.Args[1]}.upward()
		if (r.cond == mir.Lt || r.cond == mir.Le) && r.x == in.Args[2] && r.y == in.Args[3] {
			return below(2, 0) || below(3, 0)
		}
		return below(2, 0) && below(3, 0)
	}
	return false
}
