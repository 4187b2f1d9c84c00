package tier

import "sync/atomic"

// A search looks for a region from some place, by having Go run iterations one at a time, which takes about twice as long.
// One from a sample that runs out is twice as long the next time, since a region may begin at an outer loop that comes round seldom.
// One that fails must first be paid off, by letting so many chances pass that failures cost a few percent of the time.
type search struct{ doublings, debt atomic.Int32 }

// The iterations of a first search, and those that a passed chance pays off.
const (
	searchAfterExit   = 400
	searchAfterSample = 48
	repayment         = 48
	maxDoublings      = 11
)

// isDue reports whether to search at this chance.
func (s *search) isDue() bool { return s.debt.Load() <= 0 || s.debt.Add(-repayment) <= 0 }

// length returns the iterations of the next search from a sample.
func (s *search) length() int { return searchAfterSample << min(s.doublings.Load(), maxDoublings) }

// fail notes a search that has taken some iterations and found nothing. The nil search remembers nothing.
func (s *search) fail(taken int, ranOut bool) {
	if s == nil || taken == 0 {
		return
	}
	s.debt.Store(int32(taken))
	if ranOut && s.doublings.Load() < maxDoublings {
		s.doublings.Add(1)
	}
}
