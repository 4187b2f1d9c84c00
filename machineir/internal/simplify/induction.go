package simplify

// A loop's header is simplified before its body, so what holds of its parameters is found by induction
// over code that is yet to be simplified. In
//
//	b1(i): branch.lt i, n -> b2, b3
//	b2:    jump -> b1(i+1)
//
// entered with 0, each i that is incremented has passed i < n, so i+1 cannot wrap and i is never below 0.

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// These bound searches, so that the work for each loop is constant.
const (
	maxGuardDistance  = 12 // how many dominators of a latch are searched for a test that bounds an induction variable
	maxComparedParams = 8
	maxReachedParams  = 16
	maxLookAhead      = 8
)

// enterLoop replaces what the entries say of a header's parameters with what holds in every iteration.
// The loop's own code has not been simplified yet.
func (s *Simplifier) enterLoop(state blockState, back []ssa.EdgeRef) {
	for i, p := range s.f.Blocks[s.e.Block].Params {
		initial, first := s.facts.OwnRange(p), mir.NoValue
		s.facts.Undefine(p)
		if state.entries == 1 {
			first = s.e.EdgeAt(state.entry).Args[i]
		}
		unchanged := first != mir.NoValue
		for _, r := range back {
			next := s.resolve(s.e.EdgeAt(r).Args[i])
			unchanged = unchanged && (next == p || next == first)
		}
		if unchanged {
			s.values[p].alias = first
		} else if len(back) == 1 && s.f.Type(p).IsGeneral() {
			if first != mir.NoValue && s.followsEarlier(i, s.e.EdgeAt(state.entry).Args, s.e.EdgeAt(back[0]).Args) {
				s.found.Again = true
			} else if base, by := s.offsetAhead(s.e.EdgeAt(back[0]).Args[i]); base == p && by != 0 && facts.Magnitude(by) < facts.MaxOffset {
				s.boundInduction(induction{p, first, initial, by}, back[0])
			} else if first != mir.NoValue {
				s.assumeTested(p, first, s.e.EdgeAt(back[0]).Args[i], back[0])
			}
		}
	}
}

// assumeTested takes the latch's test of a parameter's next value to hold of the parameter, if it holds of the first value too.
func (s *Simplifier) assumeTested(p, first, next mir.Value, back ssa.EdgeRef) {
	end := &s.f.Blocks[back.From].End
	if end.Kind != mir.Branch {
		return
	}
	r := facts.OnEdge(end, back.Index)
	if r.Y == next {
		r = r.Swap()
	}
	limit := s.resolve(r.Y)
	if r.X == next && !s.g.Dominates(s.e.Block, s.f.Instr(limit).Block) && s.facts.Decide(facts.Relate(r.Cond, first, limit)) == facts.Holds {
		s.facts.Assume(facts.Relate(r.Cond, p, limit))
	}
}

// offsetAhead is Offset for code that is yet to be simplified: it also sees through
// differences, and through the parameters of blocks that have one entry.
func (s *Simplifier) offsetAhead(v mir.Value) (base mir.Value, offset int64) {
	t := s.f.Type(v)
	for range maxLookAhead {
		if x, c, ok := s.e.AddsConst(v); ok {
			v, offset = x, offset+c
		} else if x, c, ok := s.e.WithConst(v, mir.Sub); ok {
			v, offset = x, offset-c
		} else if in := s.f.Instr(v); in.Op == mir.Param && s.g.Rank(in.Block) > s.g.Rank(s.e.Block) && len(s.g.Preds(in.Block)) == 1 {
			v = s.e.EdgeAt(s.e.Entries(in.Block)[0]).Args[slices.Index(s.f.Blocks[in.Block].Params, v)]
		} else {
			break
		}
	}
	return s.resolve(v), t.Wrap(offset)
}

// followsEarlier replaces a header's parameter i if it stays a constant away from an earlier one.
func (s *Simplifier) followsEarlier(i int, first, next []mir.Value) bool {
	params := s.f.Blocks[s.e.Block].Params
	q, t := params[i], s.f.Type(params[i])
	split := func(v mir.Value) (mir.Value, int64) {
		if c, ok := s.f.Const(v); ok {
			return mir.NoValue, c
		}
		return s.offsetAhead(v)
	}
	qFirst, qOffset := split(first[i])
	for j, p := range params[:min(i, maxComparedParams)] {
		pFirst, pOffset := split(first[j])
		if pFirst != qFirst || s.f.Type(p) != t || s.values[p].alias != mir.NoValue || s.isDataWord(p) != s.isDataWord(q) {
			continue
		}
		distance := qOffset - pOffset
		pNext, pStep := split(next[j])
		qNext, qStep := split(next[i])
		if pNext == q {
			pNext, pStep = p, pStep+distance
		}
		if qNext == q {
			qNext, qStep = p, qStep+distance
		}
		if pNext == qNext && t.Wrap(qStep-pStep-distance) == 0 {
			s.e.Pos = s.f.Blocks[s.e.Block].End.Pos
			alias := s.opImm(t.Adder(), p, distance)
			s.values[q].alias = alias
			return true
		}
	}
	return false
}

// isDataWord reports whether a parameter is the pointer in an interface. The proof of safety gives that another type than a ref to the same object.
func (s *Simplifier) isDataWord(p mir.Value) bool {
	cell := s.e.Program.Hint(s.f.Instr(p))
	return cell != nil && cell.Kind() == op.Interface
}

// An induction is a parameter that a constant is added to in each iteration.
type induction struct {
	param   mir.Value
	first   mir.Value // NoValue if there are several entries
	initial facts.Interval
	by      int64
}

// boundInduction looks for a test that each iteration passes before it goes round.
func (s *Simplifier) boundInduction(v induction, edge ssa.EdgeRef) {
	b := edge.From
	for range maxGuardDistance {
		if end := &s.f.Blocks[edge.From].End; end.Kind == mir.Branch && !end.Cond.IsFloat() {
			if r := facts.OnEdge(end, edge.Index); s.boundBy(v, r) || s.boundBy(v, r.Swap()) {
				return
			}
		}
		for ; b != s.e.Block && len(s.e.Entries(b)) > 1; b = s.g.Idom(b) {
		}
		if b == s.e.Block {
			return
		}
		edge = s.e.Entries(b)[0]
		b = edge.From
	}
}

// boundBy uses a test of the variable, or of its next value, against a limit
// that it moves towards. If the test keeps it from wrapping, it never goes back past its first value.
func (s *Simplifier) boundBy(v induction, r facts.Relation) bool {
	base, offset := s.offsetAhead(r.X)
	if base != v.param || offset != 0 && offset != v.by {
		return false
	}
	t, limit := s.f.Type(v.param), s.resolve(r.Y)
	invariant := s.f.Instr(limit).Op == mir.Const || !s.g.Dominates(s.e.Block, s.f.Instr(limit).Block)
	limits, by := facts.Full(t), v.by
	if invariant {
		limits = s.facts.RangeOf(limit)
	}
	if (r.Cond == mir.ULt || r.Cond == mir.ULe) && limits.Low >= 0 {
		r.Cond = r.Cond.Signed()
	}
	// From here on the variable rises: one that falls is seen in the mirror.
	ordered := func(x, y mir.Value) (mir.Value, mir.Value) { return x, y }
	if v.by < 0 {
		r.Cond, limits, v.initial, by = r.Cond.Swap(), limits.Mirror(), v.initial.Mirror(), -by
		ordered = func(x, y mir.Value) (mir.Value, mir.Value) { return y, x }
	}
	if r.Cond != mir.Lt && r.Cond != mir.Le {
		return false
	}
	tested := min(facts.Allowed(r.Cond, limits).High, facts.Full(t).High)
	stepped := tested // the greatest value that the constant is added to
	if offset != 0 {
		stepped = max(tested, v.initial.High)
	}
	if stepped > facts.Full(t).High-by {
		return false
	}
	all := facts.Between(v.initial.Low, stepped)
	if offset == 0 {
		all.High = max(tested+by, v.initial.High)
	}
	if v.by < 0 {
		all = all.Mirror()
	}
	s.facts.Define(v.param, all)
	if v.first == mir.NoValue {
		return true
	}
	if s.f.Instr(v.first).Op != mir.Const {
		x, y := ordered(v.first, v.param)
		s.facts.AssumeAtMost(x, y, 0)
	}
	// What holds of the first value and of each next one holds of the variable.
	var slack int64
	if r.Cond == mir.Lt {
		slack = -1
	}
	if offset == 0 {
		slack += by
	}
	if x, y := ordered(v.first, limit); invariant && s.facts.Proves(x, y, slack) {
		x, y = ordered(v.param, limit)
		s.facts.AssumeAtMost(x, y, slack)
	}
	return true
}

// dropSignChecks runs after the walk, when every value has the range that it was
// computed with. A parameter is not negative if nothing that reaches it through
// parameters is. Such a range may rest on the very check, as a scanner's i+1
// does; but then by induction there is no first time that it fails.
func (s *Simplifier) dropSignChecks() {
	for _, check := range s.signChecks {
		reached := append(make([]mir.Value, 0, 2*maxReachedParams), s.f.Instr(check).Args[0])
		reach := func(v mir.Value) {
			if s.facts.OwnRange(v).Low < 0 && !slices.Contains(reached, v) {
				reached = append(reached, v)
			}
		}
		i := 0
		for ; i < len(reached) && i < maxReachedParams; i++ {
			in := s.f.Instr(reached[i])
			if in.Op != mir.Param || in.Block == 0 || len(s.e.Entries(in.Block)) > maxReachedParams {
				break
			}
			index := slices.Index(s.f.Blocks[in.Block].Params, reached[i])
			for _, r := range s.e.Entries(in.Block) {
				reach(s.e.EdgeAt(r).Args[index])
			}
		}
		if i == len(reached) {
			s.f.Instr(check).Op = mir.Nop
		}
	}
}
