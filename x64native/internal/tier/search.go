package tier

import (
	"math/rand/v2"
	"sync/atomic"
)

// How many iterations Go runs one at a time, looking for a region, before it goes back to its own loop.
const (
	searchAfterExit   = 400
	searchAfterSample = 48
)

// A search remembers whether looking for a region from some place has been finding one. Iterations take
// about twice as long meanwhile, so a search that keeps failing is seldom tried. The nil search remembers nothing.
type search struct{ failures atomic.Int32 }

// After maxFailures failures in a row, one search in retryOdds is made.
const (
	maxFailures = 16
	retryOdds   = 32
)

func (s *search) isWorthTrying() bool {
	return s.failures.Load() < maxFailures || rand.Uint32()%retryOdds == 0
}

func (s *search) succeed() {
	if s != nil && s.failures.Load() != 0 {
		s.failures.Store(0)
	}
}

func (s *search) fail() {
	if s != nil && s.failures.Load() < maxFailures {
		s.failures.Add(1)
	}
}
