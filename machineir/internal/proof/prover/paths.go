package prover

// A goal may hold at a block for a different reason on each edge to it, as where both arms of a branch check the same index.

import (
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// So many blocks above a point are looked through for tests on their edges, and so many searches at such blocks may wait for each other.
const maxJoinsAbove, maxTestedMerges = 64, 6

// onTestedPaths derives a goal at a block above the point in hand, on whose edges a variable of the goal is tested.
// For any block but the nearest, one of those must plainly show the goal.
func (s *search) onTestedPaths(goal form, x need) (f fact) {
	if s.merging >= maxTestedMerges {
		return 0
	}
	s.merging++
	for i, tries, limit := 0, maxMerges, s.at+1; i < maxJoinsAbove && tries > 0 && f == 0; i++ {
		j, span := s.joins.before(s.at, limit)
		if span.From <= s.Home(x.v) {
			break
		}
		limit = span.From
		if s.isTestedOnEdge(j, x) && (i == 0 || s.thorough || s.isPlainAtSomeInput(goal, j)) {
			f, tries = s.inductOnce(false, claimAt{logic.Claim{Form: goal}, j}), tries-1
		}
	}
	s.merging--
	return f
}

// isPlainAtSomeInput reports whether a goal needs no invariant at one of the first inputs of a join.
func (s *search) isPlainAtSomeInput(goal form, j logic.JoinID) (plain bool) {
	here, local := s.context, s.local
	s.local = true
	for i := 0; i < min(s.Inputs(j), 2) && !plain; i++ {
		s.at, _ = s.Input(j, i)
		held := max(s.budget-leastDetour/2, 0)
		s.budget -= held
		plain = s.atLeast(goal) != 0
		s.budget += held
	}
	s.context, s.local = here, local
	return plain
}

// isTestedOnEdge reports whether a variable has a bound on some input of a join that it lacks at the join.
func (s *search) isTestedOnEdge(j logic.JoinID, x need) bool {
	return s.isTestedOnWay(j, x, maxMerges)
}

// isTestedOnWay is isTestedOnEdge. A thorough search looks at so many joins on the way to each input too.
func (s *search) isTestedOnWay(j logic.JoinID, x need, depth int) bool {
	span, _ := s.JoinSpan(j)
	if length := s.lengthOf(x.v); x.side == below && length != 0 && s.isTestedOnWay(j, need{length, below}, depth) {
		return true
	}
	for i := range min(s.Inputs(j), maxCarriers) {
		at, back := s.Input(j, i)
		for _, r := range [...]role{floor + role(x.side), lower + role(x.side), unequal} {
			var buffer [2]fact
			if nearest := s.findAmongAxioms(buffer[:0], x.v, r, at, 1); !back && len(nearest) > 0 && !s.Holds(nearest[0], span.From, s.given) {
				return true
			}
		}
		if earlier, from := s.joins.before(at, at+1); s.thorough && !back && s.Inputs(j) == 2 && from.From > s.Home(x.v) && !from.Has(span.From) && depth > 0 && s.isTestedOnWay(earlier, x, depth-1) {
			return true
		}
	}
	return false
}

// onEveryPath derives a goal at a block that dominates the point in hand, where a different test may show it on each edge.
// It tries so many of the nearest that start after a point.
func (s *search) onEveryPath(goal form, after logic.Point, tries int) (f fact) {
	if s.merging >= tries {
		return 0
	}
	s.merging++
	for i, at, limit := 0, s.at, s.at+1; i < tries && f == 0; i++ {
		j, span := s.joins.before(at, limit)
		if span.From <= after || !s.Scope(goal).Has(span.From) {
			break
		}
		limit = span.From
		f = s.inductOnce(false, claimAt{logic.Claim{Form: goal}, j})
	}
	s.merging--
	return f
}
