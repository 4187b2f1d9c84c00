package tier

import "sync/atomic"

// A search has Go's copy of the loop test each position for a region, which makes it a quarter slower. One that
// runs out is twice as long the next time, since a region may begin at an outer loop that comes round seldom.
// It must first be paid off, by letting chances pass, and the more so the more often it has failed.
type search struct{ failures, debt atomic.Int32 }

const (
	shortestSearch = 1 << 10 // iterations
	maxDoublings   = 7
	maxFailures    = 10
)

// begin returns the iterations of a search at this chance, or 0 if there is to be none.
func (s *search) begin() int {
	if s.debt.Load() > 0 && s.debt.Add(-1) >= 0 {
		return 0
	}
	failures := s.failures.Load()
	length := shortestSearch << min(failures, maxDoublings)
	s.debt.Store(int32(length / samplePeriod << (failures / 2) / 2)) // in advance, since the loop may end first
	return length
}

func (s *search) succeed() {
	if s.debt.Load() != 0 {
		s.debt.Store(0)
	}
}

func (s *search) fail() {
	if s.failures.Load() < maxFailures {
		s.failures.Add(1)
	}
}

// A Visit is one run of a loop, which counts its iterations down. Once that count is below zero, Go calls
// Find if the visit IsDue. Otherwise a search is going on, and Go calls it where the loop MayEnter a region.
type Visit struct {
	until   int
	samples int  // in guest functions that have been declined
	later   bool // whether the run is past its first position
	entry   *Entry
	search  *search
	ran     *code // as a leaf, if Run is yet to deal with its exit
	exit    int
}

// IsDue reports whether Find must be called, whatever the position.
func (v *Visit) IsDue(count int) bool { return count < v.until }

// searchWith starts a search, if this chance is not to pass, and returns the count to go on with.
func (v *Visit) searchWith(s *search) (count int, started bool) {
	length := s.begin()
	if length == 0 {
		return countdown(), false
	}
	v.search, v.until = s, -length
	return -1, true
}
