package recompile

import (
	"sync/atomic"
	"time"
)

// A Counter counts events, such as calls or failed guards, towards a threshold. It is safe for concurrent use.
type Counter struct {
	n     atomic.Int64
	since atomic.Int64 // when the first of them happened, in nanoseconds from epoch
}

var epoch = time.Now()

// Add counts an event. At the threshold it reports the mean time between the events, and starts again from zero.
func (c *Counter) Add(threshold int64) (interval time.Duration, hot bool) {
	n := c.n.Add(1)
	if n == 1 {
		c.since.Store(int64(time.Since(epoch)))
	}
	if n < threshold {
		return 0, false
	}
	c.n.Store(0)
	return (time.Since(epoch) - time.Duration(c.since.Load())) / time.Duration(n), true
}
