package opt

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxGuardDistance  = 12 // how many dominators of a latch are searched for a test that bounds an induction variable
	maxComparedParams = 8
	maxReachedParams  = 16
	maxLookAhead      = 8
)

// enterLoop replaces what the entries say of a header's parameters with what holds in every iteration.
// The loop's own code has not been simplified yet.
func (s *simplifier) enterLoop(state blockState, back []ssa.EdgeRef) {
	for i, p := range s.F.Blocks[s.Block].Params {
		initial, first := s.ownRange(p), mir.NoValue
		s.values[p].bounded = false
		if state.entries == 1 {
			first = s.EdgeAt(state.entry).Args[i]
		}
		unchanged := first != mir.NoValue
		for _, r := range back {
			next := s.resolve(s.EdgeAt(r).Args[i])
			unchanged = unchanged && (next == p || next == first)
		}
		if unchanged {
			s.values[p].alias = first
		} else if len(back) == 1 && s.F.Type(p).IsInt() {
			if first != mir.NoValue && s.followsEarlier(i, s.EdgeAt(state.entry).Args, s.EdgeAt(back[0]).Args) {
				s.again = true
			} else if base, by := s.offsetAhead(s.EdgeAt(back[0]).Args[i]); base == p && by != 0 && facts.Magnitude(by) < maxOffset {
				s.boundInduction(induction{p, first, initial, by}, back[0])
			} else if first != mir.NoValue {
				s.assumeTested(p, first, s.EdgeAt(back[0]).Args[i], back[0])
			}
		}
	}
}

// assumeTested takes the latch's test of a parameter's next value to hold of the parameter, if it holds of the first value too.
func (s *simplifier) assumeTested(p, first, next mir.Value, back ssa.EdgeRef) {
	end := &s.F.Blocks[back.From].End
	if end.Kind != mir.Branch {
		return
	}
	r := edgeRelation(end, back.Index)
	if r.y == next {
		r = r.swap()
	}
	limit := s.resolve(r.y)
	if r.x == next && !s.g.Dominates(s.Block, s.Instr(limit).Block) && s.decide(relation{r.cond, first, limit}) == holds {
		s.assume(relation{r.cond, p, limit})
	}
}

// offsetAhead is Offset for code that is yet to be simplified: it also sees through
// differences, and through the parameters of blocks that have one entry.
func (s *simplifier) offsetAhead(v mir.Value) (base mir.Value, offset int64) {
	t := s.F.Type(v)
	for range maxLookAhead {
		if x, c, ok := s.withConst(v, mir.Add); ok {
			v, offset = x, offset+c
		} else if x, c, ok := s.withConst(v, mir.Sub); ok {
			v, offset = x, offset-c
		} else if in := s.Instr(v); in.Op == mir.Param && s.g.Rank(in.Block) > s.g.Rank(s.Block) && len(s.g.Preds(in.Block)) == 1 {
			v = s.EdgeAt(s.Entries(in.Block)[0]).Args[slices.Index(s.F.Blocks[in.Block].Params, v)]
		} else {
			break
		}
	}
	return s.resolve(v), t.Wrap(offset)
}

// followsEarlier replaces a header's parameter i if it stays a constant away from an earlier one.
func (s *simplifier) followsEarlier(i int, first, next []mir.Value) bool {
	params := s.F.Blocks[s.Block].Params
	q, t := params[i], s.F.Type(params[i])
	split := func(v mir.Value) (mir.Value, int64) {
		if c, ok := s.F.Const(v); ok {
			return mir.NoValue, c
		}
		return s.offsetAhead(v)
	}
	qFirst, qOffset := split(first[i])
	for j, p := range params[:min(i, maxComparedParams)] {
		pFirst, pOffset := split(first[j])
		if pFirst != qFirst || s.F.Type(p) != t || s.values[p].alias != mir.NoValue {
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
			s.Pos = s.F.Blocks[s.Block].End.Pos
			alias := s.opImm(mir.Add, p, distance)
			s.values[q].alias = alias
			return true
		}
	}
	return false
}

// An induction is a parameter that a constant is added to in each iteration.
type induction struct {
	param   mir.Value
	first   mir.Value // NoValue if there are several entries
	initial facts.Interval
	by      int64
}

// boundInduction looks for a test that each iteration passes before it goes round.
func (s *simplifier) boundInduction(v induction, edge ssa.EdgeRef) {
	b := edge.From
	for range maxGuardDistance {
		if end := &s.F.Blocks[edge.From].End; end.Kind == mir.Branch && !end.Cond.IsFloat() {
			if r := edgeRelation(end, edge.Index); s.boundBy(v, r) || s.boundBy(v, r.swap()) {
				return
			}
		}
		for ; b != s.Block && len(s.Entries(b)) > 1; b = s.g.Idom(b) {
		}
		if b == s.Block {
			return
		}
		edge = s.Entries(b)[0]
		b = edge.From
	}
}

// boundBy uses a test of the variable, or of its next value, against a limit
// that it moves towards. If the test keeps it from wrapping, it never goes back past its first value.
func (s *simplifier) boundBy(v induction, r relation) bool {
	base, offset := s.offsetAhead(r.x)
	if base != v.param || offset != 0 && offset != v.by {
		return false
	}
	t, limit := s.F.Type(v.param), s.resolve(r.y)
	invariant := s.Instr(limit).Op == mir.Const || !s.g.Dominates(s.Block, s.Instr(limit).Block)
	limits, by := facts.Full(t), v.by
	if invariant {
		limits = s.rangeOf(limit)
	}
	if (r.cond == mir.ULt || r.cond == mir.ULe) && limits.Low >= 0 {
		r.cond = r.cond.Signed()
	}
	// From here on the variable rises: one that falls is seen in the mirror.
	ordered := func(x, y mir.Value) (mir.Value, mir.Value) { return x, y }
	if v.by < 0 {
		r.cond, limits, v.initial, by = r.cond.Swap(), limits.Mirror(), v.initial.Mirror(), -by
		ordered = func(x, y mir.Value) (mir.Value, mir.Value) { return y, x }
	}
	if r.cond != mir.Lt && r.cond != mir.Le {
		return false
	}
	tested := min(facts.Allowed(r.cond, limits).High, facts.Full(t).High)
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
	s.values[v.param].Interval, s.values[v.param].bounded = all, true
	if v.first == mir.NoValue {
		return true
	}
	if s.Instr(v.first).Op != mir.Const {
		x, y := ordered(v.first, v.param)
		s.assumeAtMost(x, y, 0)
	}
	// What holds of the first value and of each next one holds of the variable.
	var slack int64
	if r.cond == mir.Lt {
		slack = -1
	}
	if offset == 0 {
		slack += by
	}
	if x, y := ordered(v.first, limit); invariant && s.proves(x, y, slack) {
		x, y = ordered(v.param, limit)
		s.assumeAtMost(x, y, slack)
	}
	return true
}

// dropSignChecks runs after the walk, when every value has the range that it was
// computed with. A parameter is not negative if nothing that reaches it through
// parameters is. Such a range may rest on the very check, as a scanner's i+1
// does; but then by induction there is no first time that it fails.
func (s *simplifier) dropSignChecks() {
	for _, check := range s.signChecks {
		reached := append(s.scratch[:0], s.Instr(check).Args[0])
		reach := func(v mir.Value) {
			if s.ownRange(v).Low < 0 && !slices.Contains(reached, v) {
				reached = append(reached, v)
			}
		}
		i := 0
		for ; i < len(reached) && i < maxReachedParams; i++ {
			in := s.Instr(reached[i])
			if in.Op != mir.Param || in.Block == 0 || len(s.Entries(in.Block)) > maxReachedParams {
				break
			}
			index := slices.Index(s.F.Blocks[in.Block].Params, reached[i])
			for _, r := range s.Entries(in.Block) {
				reach(s.EdgeAt(r).Args[index])
			}
		}
		if s.scratch = reached; i == len(reached) {
			s.Instr(check).Op = mir.Nop
		}
	}
}
