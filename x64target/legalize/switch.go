package legalize

import (
	"cmp"
	"math"
	"slices"

	"github.com/residua/residua/machineir"
)

const (
	maxChain     = 3 // this many cases are tested one after another
	minSet       = 3
	setBits      = 64
	minTable     = 8
	tableDensity = 4 // a table has at most this many entries for each key
)

// A switchCase is a run of keys that all take one edge.
type switchCase struct {
	key, last int64
	edge      machineir.Edge
}

func sameEdge(x, y machineir.Edge) bool { return x.To == y.To && slices.Equal(x.Args, y.Args) }

func addCounts(x, y uint32) uint32 { return x + min(y, math.MaxUint32-x) }

// A switcher emits the search of one Switch.
type switcher struct {
	*legalizer
	x         value
	otherwise machineir.Edge
}

// lowerSwitch ends the current block with a binary search whose leaves are tables, sets of bits or short chains.
//
// For example, the keys 0 to 9 and 1000, 2000 and 3000, each with its own edge, are too sparse
// for one table. They are split at the widest gap near the middle, until each part is either
// dense enough for a table or short enough for a chain of comparisons. The keys 9, 10, 13 and 32,
// if all take one edge, become a test of one bit of a constant.
func (l *legalizer) lowerSwitch(end machineir.End) {
	cases := make([]switchCase, len(end.Cases))
	for i, key := range end.Cases {
		cases[i] = switchCase{key, key, end.Edges[i]}
	}
	slices.SortFunc(cases, func(x, y switchCase) int { return cmp.Compare(x.key, y.key) })
	s := switcher{l, end.Args[0], end.Edges[len(cases)]}
	s.search(joinRuns(cases))
}

// joinRuns makes one of neighbouring cases that take the same edge.
func joinRuns(cases []switchCase) []switchCase {
	runs := cases[:0]
	for _, c := range cases {
		if n := len(runs) - 1; n >= 0 && runs[n].last+1 == c.key && sameEdge(runs[n].edge, c.edge) {
			runs[n].last, runs[n].edge.Count = c.last, addCounts(runs[n].edge.Count, c.edge.Count)
		} else {
			runs = append(runs, c)
		}
	}
	return runs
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
	return machineir.Edge{To: b, Count: addCounts(s.otherwise.Count, totalCount(cases))}
}

func totalCount(cases []switchCase) (count uint32) {
	for _, c := range cases {
		count = addCounts(count, c.edge.Count)
	}
	return count
}

func (s *switcher) constant(c int64) value { return s.Const(s.F.Type(s.x), c) }

func (s *switcher) search(cases []switchCase) {
	switch n := len(cases); {
	case n == 0:
		s.End(machineir.End{Kind: machineir.Jump, Edges: []machineir.Edge{s.fallback()}})
	case n >= minSet && span(cases) < setBits && !slices.ContainsFunc(cases, func(c switchCase) bool { return !sameEdge(c.edge, cases[0].edge) }):
		s.set(cases)
	case n <= maxChain:
		slices.SortStableFunc(cases, func(x, y switchCase) int { return cmp.Compare(y.edge.Count, x.edge.Count) })
		s.chain(cases)
	case n >= minTable && span(cases) < countKeys(cases)*tableDensity:
		s.table(cases)
	default:
		at := splitPoint(cases)
		low, high := s.onward(cases[:at]), s.onward(cases[at:])
		s.Branch(machineir.Lt, s.x, s.constant(cases[at].key), low, high)
		s.Block = low.To
		s.search(cases[:at])
		s.Block = high.To
		s.search(cases[at:])
	}
}

// chain tests the cases one after another.
func (s *switcher) chain(cases []switchCase) {
	for ; len(cases) > 1; cases = cases[1:] {
		rest := s.onward(cases[1:])
		s.test(cases[0], rest)
		s.Block = rest.To
	}
	s.test(cases[0], s.fallback())
}

func (s *switcher) test(c switchCase, otherwise machineir.Edge) {
	if c.key == c.last {
		s.Branch(machineir.Eq, s.x, s.constant(c.key), c.edge, otherwise)
	} else {
		s.Branch(machineir.ULe, s.OpImm(machineir.Sub, s.x, c.key), s.constant(c.last-c.key), c.edge, otherwise)
	}
}

// span returns the distance from the first key to the last.
func span(cases []switchCase) uint64 { return uint64(cases[len(cases)-1].last - cases[0].key) }

func countKeys(cases []switchCase) (keys uint64) {
	for _, c := range cases {
		keys += uint64(c.last-c.key) + 1
	}
	return keys
}

// splitPoint finds the widest gap in the middle half of the cases, which keeps dense runs whole.
func splitPoint(cases []switchCase) int {
	gap := func(i int) uint64 { return uint64(cases[i].key - cases[i-1].last) }
	best := len(cases) / 2
	for i := len(cases) / 4; i <= 3*len(cases)/4; i++ {
		if gap(i) > gap(best) {
			best = i
		}
	}
	return best
}

// index goes on in a block that only the keys from first to the cases' last reach, and returns the key less first as an I64.
func (s *switcher) index(cases []switchCase, first int64) value {
	index := s.x
	if first != 0 {
		index = s.OpImm(machineir.Sub, index, first)
	}
	inRange := s.onward(cases)
	s.Branch(machineir.ULt, index, s.constant(cases[len(cases)-1].last-first+1), inRange, s.fallback())
	s.Block = inRange.To
	if s.F.Type(index) == machineir.I32 {
		index = s.Convert(machineir.Ext32U, machineir.I64, index)
	}
	return index
}

// set looks the key up in the bits of a constant, for cases that all take one edge.
func (s *switcher) set(cases []switchCase) {
	first, members := cases[0].key, int64(0)
	if first > 0 && cases[len(cases)-1].last < setBits {
		first = 0
	}
	for _, c := range cases {
		members |= (2<<(c.last-c.key) - 1) << (c.key - first)
	}
	index, member := s.index(cases, first), cases[0].edge
	member.Count = totalCount(cases)
	bit := s.OpImm(machineir.And, s.Op(machineir.ShrU, s.Const(machineir.I64, members), index), 1)
	s.Branch(machineir.Ne, bit, s.Const(machineir.I64, 0), member, s.fallback())
}

func (s *switcher) table(cases []switchCase) {
	first := cases[0].key
	if 0 <= first && first < tableDensity {
		first = 0
	}
	edges := make([]machineir.Edge, cases[len(cases)-1].last-first+1)
	for _, c := range cases {
		edges[c.key-first] = c.edge
		for i := c.key - first + 1; i <= c.last-first; i++ {
			edges[i] = s.Edge(c.edge.To, c.edge.Args...)
		}
	}
	for i := range edges {
		if edges[i].To == 0 {
			edges[i] = s.Edge(s.otherwise.To, s.otherwise.Args...)
		}
	}
	s.End(machineir.End{Kind: machineir.Table, Edges: edges}, s.index(cases, first))
}
