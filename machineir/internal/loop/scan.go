package loop

// A scan that orders elements against a variable, as a partition's does, stops at random after one or
// two, and so is mispredicted about every time. Its first iterations are decided with no branch instead:
//
//	if i+3 < n {
//		i += a[i] >= p ? 0 : a[i+1] >= p ? 1 : a[i+2] >= p ? 2 : a[i+3] >= p ? 3 : 4
//	}
//	for i < n && a[i] < p { i++ }
//
// The loop then mostly stops at once. Nothing is read unless its iteration would pass its checks and bounds.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	lookAhead   = 4 // iterations, which a scan of random data all passes once in 16 times; six gain pdqsort nothing
	maxScanSize = 24
)

// A scan is a loop that stores nothing, and goes on while some bounds and one test of data hold.
type scan struct {
	*ssa.Loop
	e      *ssa.Editor
	bounds []facts.Relation // of a counter and a limit that it approaches
	checks []mir.Value
	test   facts.Relation
}

// LookAhead takes the scans inside other loops, before they are rotated.
func LookAhead(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for l := range e.EachLoop() {
		if !l.Inner || !l.Nested || l.Settled || l.Size() > maxScanSize {
			continue
		}
		s := scan{Loop: l, e: e}
		if s.analyze() && budget.Spend(lookAhead*l.Size()) {
			s.skip()
			e.Note(l, "looks ahead without branches")
			changed = true
		}
	}
	return changed
}

func (s *scan) analyze() bool {
	for _, b := range s.Blocks {
		block := &s.e.F.Blocks[b]
		if !s.Always(b) || slices.ContainsFunc(block.Params, func(p mir.Value) bool { return b != s.Header || !s.isRegular(p) }) {
			return false
		}
		for _, v := range block.Code {
			switch in := s.e.Instr(v); {
			case in.Op.Is(mir.Pure), in.Op.Info().Form == mir.Loads && s.isRegular(in.Args[0]):
			case s.e.IsBounds(in) && s.isRegular(in.Args[0]) && s.Invariant(in.Args[1]):
				s.checks = append(s.checks, v)
			default:
				return false
			}
		}
		if block.End.Kind != mir.Jump && (block.End.Kind != mir.Branch || !s.addExit(&block.End)) {
			return false
		}
	}
	return s.test.X != mir.NoValue
}

// isRegular reports whether a value changes by a constant in each iteration, which may be zero.
func (s *scan) isRegular(v mir.Value) bool {
	_, constant := s.Stride(v)
	_, extended := s.Affine(v)
	return constant && !extended
}

// addExit reports whether a branch leaves the loop by a bound, or by its only test of data.
func (s *scan) addExit(end *mir.End) bool {
	stay := slices.IndexFunc(end.Edges, func(edge mir.Edge) bool { return s.Contains(edge.To) })
	r := facts.OnEdge(end, int32(stay))
	if s.Contains(end.Edges[1-stay].To) || r.Cond <= mir.Ne || r.Cond == mir.FEq || r.Cond == mir.FNe {
		return false
	}
	for range 2 {
		by, _ := s.Stride(r.X)
		switch {
		case by != 0 && s.isRegular(r.X) && s.Invariant(r.Y) && s.e.F.Type(r.X).IsInt():
			s.bounds = append(s.bounds, r)
			return r.Cond.Holds(mir.I64, 1, 2) == (by > 0)
		case s.test.X == mir.NoValue && s.loadStride(r.X) != 0 && s.isVariable(r.Y):
			s.test = r
			return true
		}
		r = r.Swap()
	}
	return false
}

// loadStride returns how far a load of the loop moves in each iteration, or 0 for any other value.
func (s *scan) loadStride(v mir.Value) (by int64) {
	if in := s.e.Instr(v); in.Op.IsAccess() && !s.Invariant(v) {
		by, _ = s.Stride(in.Args[0])
	}
	return by
}

// isVariable reports whether a value is the same in each iteration, but no constant. Tests against those follow patterns.
func (s *scan) isVariable(v mir.Value) bool {
	if s.Invariant(v) {
		return s.e.Instr(v).Op != mir.Const
	}
	return s.e.Instr(v).Op.IsAccess() && s.loadStride(v) == 0
}

// at emits what a regular value, or a load from such an address, is in iteration n.
func (s *scan) at(v mir.Value, n int64) mir.Value {
	if in := *s.e.Instr(v); in.Op.IsAccess() && !s.Invariant(v) {
		return s.e.Emit(in, s.at(in.Args[0], n))
	}
	by, _ := s.Stride(v)
	return s.e.Plus(s.First(v), n*by)
}

// skip emits the look ahead in the preheader.
func (s *scan) skip() {
	e, before := s.e, s.Preheader
	start := slices.Clone(s.Entry().Args)
	join := e.Funnel(s.Header)
	e.Block, e.Pos = before, s.Pos
	var tests []facts.Relation
	for _, r := range s.bounds {
		by, _ := s.Stride(r.X)
		first := s.First(r.X)
		low, high := first, r.Y
		if by < 0 {
			low, high = high, low
		}
		room := e.Const(e.F.Type(first), (lookAhead-1)*max(by, -by))
		tests = append(tests, facts.Relate(r.Cond, first, r.Y), facts.Relate(mir.UGt, e.Op(mir.Sub, high, low), room))
	}
	for _, v := range s.checks {
		in := *e.Instr(v)
		tests = append(tests, facts.Relate(in.Cond, s.at(in.Args[0], 0), in.Args[1]), facts.Relate(in.Cond, s.at(in.Args[0], lookAhead-1), in.Args[1]))
	}
	blocks := []mir.BlockID{before}
	for range tests {
		blocks = append(blocks, e.F.NewBlock())
	}
	e.Block = blocks[len(tests)]
	skipped := e.Const(mir.I64, lookAhead)
	for n := int64(lookAhead - 1); n >= 0; n-- {
		skipped = e.Select(s.test.Cond, s.at(s.test.X, n), s.at(s.test.Y, 0), skipped, e.Const(mir.I64, n))
	}
	var args []mir.Value
	for _, p := range e.F.Blocks[s.Header].Params {
		args = append(args, s.At(p, skipped))
	}
	e.Jump(join, args...)
	for i, r := range tests { // Last, as the loop finds its first values on the preheader's edge.
		e.Block = blocks[i]
		e.Branch(r.Cond, r.X, r.Y, e.Edge(blocks[i+1]), e.Edge(join, start...))
	}
}
