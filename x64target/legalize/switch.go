package legalize

import (
	"cmp"
	"math"
	"slices"

	"github.com/residua/residua/machineir"
)

const (
	maxChain     = 3 // this many cases are tested one after another
	minTable     = 8
	tableDensity = 4 // a table has at most this many entries for each case
)

type switchCase struct {
	key  int64
	edge machineir.Edge
}

// A switcher emits the search of one Switch.
type switcher struct {
	*legalizer
	x         value
	otherwise machineir.Edge
}

// lowerSwitch ends the current block with a binary search whose leaves are tables or short chains.
func (l *legalizer) lowerSwitch(end machineir.End) {
	cases := make([]switchCase, len(end.Cases))
	for i, key := range end.Cases {
		cases[i] = switchCase{key, end.Edges[i]}
	}
	slices.SortFunc(cases, func(x, y switchCase) int { return cmp.Compare(x.key, y.key) })
	s := switcher{l, end.Args[0], end.Edges[len(cases)]}
	s.search(cases)
}

// fallback returns a copy of the default edge.
func (s *switcher) fallback() machineir.Edge {
	e := s.Edge(s.otherwise.To, s.otherwise.Args...)
	e.Count = s.otherwise.Count
	return e
}

// onward returns an edge to a new block that is to search some cases.
func (s *switcher) onward(cases []switchCase) machineir.Edge {
	b := s.F.NewBlock()
	s.F.Blocks[b].Cold = s.F.Blocks[s.Block].Cold
	count := uint64(s.otherwise.Count)
	for _, c := range cases {
		count += uint64(c.edge.Count)
	}
	return machineir.Edge{To: b, Count: uint32(min(count, math.MaxUint32))}
}

func (s *switcher) key(c switchCase) value { return s.Const(s.F.Type(s.x), c.key) }

func (s *switcher) search(cases []switchCase) {
	switch n := len(cases); {
	case n == 0:
		s.End(machineir.End{Kind: machineir.Jump, Edges: []machineir.Edge{s.fallback()}})
	case n == 1:
		s.Branch(machineir.Eq, s.x, s.key(cases[0]), cases[0].edge, s.fallback())
	case n <= maxChain:
		slices.SortStableFunc(cases, func(x, y switchCase) int { return cmp.Compare(y.edge.Count, x.edge.Count) })
		rest := s.onward(cases[1:])
		s.Branch(machineir.Eq, s.x, s.key(cases[0]), cases[0].edge, rest)
		s.Block = rest.To
		s.search(cases[1:])
	case n >= minTable && gap(cases[0], cases[n-1]) < uint64(n)*tableDensity:
		s.table(cases)
	default:
		at := splitPoint(cases)
		low, high := s.onward(cases[:at]), s.onward(cases[at:])
		s.Branch(machineir.Lt, s.x, s.key(cases[at]), low, high)
		s.Block = low.To
		s.search(cases[:at])
		s.Block = high.To
		s.search(cases[at:])
	}
}

func gap(low, high switchCase) uint64 { return uint64(high.key - low.key) }

// splitPoint finds the widest gap in the middle half of the cases, which keeps dense runs whole.
func splitPoint(cases []switchCase) int {
	best := len(cases) / 2
	for i := len(cases) / 4; i <= 3*len(cases)/4; i++ {
		if gap(cases[i-1], cases[i]) > gap(cases[best-1], cases[best]) {
			best = i
		}
	}
	return best
}

func (s *switcher) table(cases []switchCase) {
	index, first := s.x, cases[0].key
	if 0 <= first && first < tableDensity {
		first = 0
	} else {
		index = s.OpImm(machineir.Sub, index, first)
	}
	edges := make([]machineir.Edge, cases[len(cases)-1].key-first+1)
	for _, c := range cases {
		edges[c.key-first] = c.edge
	}
	for i := range edges {
		if edges[i].To == 0 {
			edges[i] = s.Edge(s.otherwise.To, s.otherwise.Args...)
		}
	}
	inRange := s.onward(cases)
	s.Branch(machineir.ULt, index, s.Const(s.F.Type(index), int64(len(edges))), inRange, s.fallback())
	if s.Block = inRange.To; s.F.Type(index) == machineir.I32 {
		index = s.Convert(machineir.Ext32U, machineir.I64, index)
	}
	s.End(machineir.End{Kind: machineir.Table, Edges: edges}, index)
}
