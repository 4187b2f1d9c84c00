package driver

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/residua/residua/gates/vms/tally"
)

// Usage is what a driver's process holds after a collection, and what its JIT has done.
type Usage struct {
	Heap     uint64 // live bytes
	Resident uint64 // bytes, machine code included; 0 where the system does not tell
	tally.Counts
}

func measure(rest time.Duration) Usage {
	// Cleanups run after one collection, and what they release goes in the next.
	for _, pause := range []time.Duration{0, rest, 0, 0, 0, 0} {
		runtime.GC()
		time.Sleep(pause + 20*time.Millisecond)
	}
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return Usage{Heap: stats.HeapAlloc, Resident: resident(), Counts: tally.Now()}
}

func resident() uint64 {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0
	}
	var size, pages uint64
	if _, err := fmt.Sscan(string(statm), &size, &pages); err != nil {
		return 0
	}
	return pages * uint64(os.Getpagesize())
}
