package wx

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// ErrBudget is the refusal of a Budget that is used up.
var ErrBudget = errors.New("too many mappings are in use")

// A Budget keeps a process clear of the kernel's limit on mappings. At that
// limit even unmapping fails, and the Go heap cannot grow.
type Budget struct {
	Limit int64
	used  atomic.Int64
}

// Process returns the budget of this process. A mapping may also split a
// neighbor in two, and a quarter of the kernel's limit is left to everyone else.
var Process = sync.OnceValue(func() *Budget { return &Budget{Limit: int64(maxMappings()) * 3 / 8} })

// Used returns the number of mappings that are charged to the budget.
func (b *Budget) Used() int64 { return b.used.Load() }

// Own maps memory by calling create, and has the collector call the function that
// create returns once owner is unreachable. Before it refuses with ErrBudget it
// forces a collection, and gives the cleanups of dead owners time to run.
func Own[T any](b *Budget, owner *T, create func() (release func() error, err error)) error {
	if !b.reserve() && !b.reclaim() {
		return ErrBudget
	}
	release, err := create()
	if err != nil {
		b.used.Add(-1)
		return err
	}
	runtime.AddCleanup(owner, b.release, release)
	return nil
}

func (b *Budget) reserve() bool {
	if b.used.Add(1) <= b.Limit {
		return true
	}
	b.used.Add(-1)
	return false
}

func (b *Budget) reclaim() bool {
	runtime.GC()
	for wait := 50 * time.Microsecond; wait < 100*time.Millisecond; wait *= 2 {
		time.Sleep(wait)
		if b.reserve() {
			return true
		}
	}
	return false
}

// release leaves a mapping charged if it could not be unmapped.
func (b *Budget) release(unmap func() error) {
	if unmap() == nil {
		b.used.Add(-1)
	}
}
