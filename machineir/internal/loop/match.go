package loop

// A loop that finds how far two runs of bytes agree, as a compressor's does, ends after a few iterations
// and with a misprediction. Once one pair has agreed, it skips up to eight more with no branch on them:
//
//	for i < n && a[i] == b[i] {
//		i++
//		if i+8 < n { i += trailingZeros(word(a, i) ^ word(b, i)) / 8 }
//	}
//
// It skips only where the iterations would pass their checks, so it reads nothing outside the slices.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	wordBytes = 8
	skipSize  = 24 // about the instructions and blocks that skipping adds
)

// A match is such a loop.
type match struct {
	*ssa.Loop
	counter ssa.Counter
	loads   [2]mir.Value
	checks  []mir.Value
}

// SkipMatches makes those loops compare a word at a time.
func SkipMatches(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for l := range e.EachLoop() {
		if m, ok := findMatch(e, l); ok && budget.Spend(skipSize) {
			m.skip(e)
			e.Note(l, "compares a word at a time")
			changed = true
		}
	}
	return changed
}

func findMatch(e *ssa.Editor, l *ssa.Loop) (m match, ok bool) {
	header := &e.F.Blocks[l.Header]
	if l.Settled || len(l.Blocks) != 2 || header.End.Kind != mir.Branch {
		return m, false
	}
	stay := slices.IndexFunc(header.End.Edges, func(edge mir.Edge) bool { return edge.To == l.Back.From })
	if stay < 0 || facts.OnEdge(&header.End, int32(stay)).Cond != mir.Eq || l.Contains(header.End.Edges[1-stay].To) {
		return m, false
	}
	m = match{Loop: l, loads: [2]mir.Value(header.End.Args)}
	for _, v := range m.loads {
		if in := e.Instr(v); in.Op != mir.Load8U || l.Invariant(v) || !m.advancesBy(in.Args[0], 1) {
			return m, false
		}
	}
	for _, p := range header.Params {
		if _, constant := l.Stride(p); !constant {
			return m, false
		}
	}
	for _, v := range slices.Concat(header.Code, e.F.Blocks[l.Back.From].Code) {
		switch in := e.Instr(v); {
		case in.Op.Is(mir.Pure) || slices.Contains(m.loads[:], v):
		case e.IsBounds(in) && l.Invariant(in.Args[1]) && m.advancesBy(in.Args[0], 1):
			m.checks = append(m.checks, v)
		default:
			return m, false
		}
	}
	m.counter, ok = l.Counter()
	return m, ok && m.counter.Cond != mir.Ne
}

func (m *match) advancesBy(v mir.Value, want int64) bool {
	by, _ := m.Stride(v)
	_, extended := m.Affine(v)
	return by == want && !extended
}

// skip adds the skipping to the back edge.
func (m *match) skip(e *ssa.Editor) {
	c, plain := m.counter, *e.EdgeAt(m.Back)
	params := e.F.Blocks[m.Header].Params
	strides := make([]int64, len(params))
	for i, p := range params {
		strides[i], _ = m.Stride(p)
	}
	e.SplitEdge(m.Back)
	e.Pos = m.Pos
	require := func(cond mir.Cond, x, y mir.Value) {
		next := e.F.NewBlock()
		e.Branch(cond, x, y, e.Edge(next), e.Edge(m.Header, plain.Args...))
		e.Block = next
	}
	// Since this iteration has passed its tests, the difference cannot wrap.
	left := e.Op(mir.Sub, c.Limit, c.Value)
	if c.Stride < 0 {
		left = e.Op(mir.Sub, c.Value, c.Limit)
	}
	require(mir.UGt, left, e.Const(e.F.Type(left), wordBytes*c.Stride*c.Direction()))
	for _, v := range m.checks {
		in := *e.Instr(v)
		require(in.Cond, e.Plus(in.Args[0], wordBytes), in.Args[1])
	}
	var words [2]mir.Value
	for i, v := range m.loads {
		in := *e.Instr(v)
		in.Op, in.Type, in.Imm = mir.Load, mir.I64, in.Imm+1
		words[i] = e.Emit(in, in.Args...)
	}
	equal := e.OpImm(mir.ShrU, e.Op(mir.Ctz, e.Op(mir.Xor, words[0], words[1])), 3)
	args := slices.Clone(plain.Args)
	for i, v := range args {
		step := e.OpImm(mir.Mul, equal, strides[i])
		if e.F.Type(v) == mir.I32 {
			step = e.Convert(mir.Narrow, mir.I32, step)
		}
		args[i] = e.Add(v, step)
	}
	e.Jump(m.Header, args...)
}
