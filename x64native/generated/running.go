package generated

import "sync/atomic"

// maxRunning is how many calls of one entry may be in native code at once, nested or on other goroutines. Each
// holds a native stack while it calls Go, and a process can map only so many. Any further call runs in Go.
const maxRunning = 2048

// running counts those calls.
type running struct{ count atomic.Int32 }

func (r *running) hasRoom() bool { return r.count.Load() < maxRunning }

// enter counts a call, if there is room for it.
func (r *running) enter() bool {
	if !r.hasRoom() {
		return false
	}
	r.count.Add(1)
	return true
}

func (r *running) leave() { r.count.Add(-1) }
