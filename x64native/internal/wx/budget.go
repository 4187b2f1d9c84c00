package wx

import (
	"errors"
	"runtime"
	"sync"
	"time"
)

// ErrBudget is the refusal to map more near a limit of the process. At the kernel's limit
// on mappings even unmapping fails, and at either that or RLIMIT_AS the Go heap cannot grow.
var ErrBudget = errors.New("too many mappings, or too much address space, are in use")

// ProcessArena returns the arena for the code of this process. It may have a quarter of the kernel's limit on mappings.
var ProcessArena = sync.OnceValue(func() *Arena { return &Arena{Limit: maxMappings() / 4} })

// ProcessStacks returns the source of this process's stacks. They may have half of that limit, which leaves a quarter to everyone else.
var ProcessStacks = sync.OnceValue(func() *Stacks { return &Stacks{Limit: maxMappings() / 2} })

// insist calls try again while that gives ErrBudget, once the collector has had the chance to release what is no longer used.
func insist(try func() error) error {
	err := try()
	if err != ErrBudget {
		return err
	}
	runtime.GC()
	runtime.GC() // A pool keeps what is idle for one collection.
	for wait := 50 * time.Microsecond; err == ErrBudget && wait < 100*time.Millisecond; wait *= 2 {
		time.Sleep(wait) // Cleanups run on goroutines of their own.
		err = try()
	}
	return err
}
