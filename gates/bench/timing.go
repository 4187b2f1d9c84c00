package main

import (
	"math"
	"runtime"
	"time"
)

// batchTime is how long a batch of short operations lasts at least: far above
// the cost of reading the clock, and short enough to often escape preemption.
const batchTime = time.Millisecond

// A task is one operation, ready to be timed.
type task struct {
	// repeat performs the operation n times.
	repeat func(n int) error
	// timed, if set, stands in for repeat and tells how long that took.
	timed func(n int) (time.Duration, error)
	// reset, if set, must precede every operation. It is not timed, and such
	// operations are not batched.
	reset func()
	// close, if set, releases what the task holds.
	close func()
}

// looped returns a repeat function for an operation that is slow enough to hide
// an indirect call.
func looped(operation func() error) func(int) error {
	return func(n int) error {
		for range n {
			if err := operation(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (t task) time(n int) (time.Duration, error) {
	if t.timed != nil {
		return t.timed(n)
	}
	start := time.Now()
	err := t.repeat(n)
	return time.Since(start), err
}

// sample times one round, of at least batchTime, and returns the nanoseconds of
// one operation. It doubles *batch until a batch lasts that long. Operations
// that need a reset are instead timed singly, and the fastest counts.
func (t task) sample(batch *int) (float64, error) {
	best, spent := math.Inf(1), time.Duration(0)
	for {
		if t.reset != nil {
			t.reset()
		}
		elapsed, err := t.time(*batch)
		if err != nil {
			return 0, err
		}
		if t.reset != nil {
			best, spent = min(best, float64(elapsed)), spent+elapsed
			if spent >= batchTime {
				return best, nil
			}
		} else if elapsed >= batchTime {
			return float64(elapsed) / float64(*batch), nil
		} else {
			*batch *= 2
		}
	}
}

// fastest returns each task's least time for one operation, in nanoseconds. The
// tasks take turns, so that a disturbance falls on all alike. A task without an
// operation gets NaN.
func fastest(tasks []task, rounds int) ([]float64, error) {
	best := make([]float64, len(tasks))
	batch := make([]int, len(tasks))
	for i := range tasks {
		best[i], batch[i] = math.NaN(), 1
	}
	runtime.GC()
	for round := range rounds {
		for i, t := range tasks {
			if t.repeat == nil && t.timed == nil {
				continue
			}
			each, err := t.sample(&batch[i])
			if err != nil {
				return nil, err
			}
			if round == 0 || each < best[i] {
				best[i] = each
			}
		}
	}
	return best, nil
}
