// Package spare, only for Residua's own modules, keeps the working memory of a stage from one compilation to the next.
//
// A sync.Pool alone is empty after two collections, and a process that compiles now and then would
// find it so every time. Growing the buffers anew takes as long as compiling a small function.
// So a [Pool] also holds one item for good, provided that it has only served small programs.
package spare

import (
	"sync"
	"sync/atomic"
)

// small is the size, in instructions, of the largest program whose items are held for good.
// Those of all stages then take at most about 3 MB.
const small = 4096

// A Pool holds idle items. The zero Pool is empty, and it is safe for concurrent use.
type Pool[T any] struct {
	held         atomic.Pointer[T]
	small, large sync.Pool
}

// Get returns an idle item, or else a zero one, for work on a program of the given size.
func (p *Pool[T]) Get(size int) *T {
	idle := &p.large
	if size <= small {
		if item := p.held.Swap(nil); item != nil {
			return item
		}
		idle = &p.small
	}
	if item, found := idle.Get().(*T); found {
		return item
	}
	return new(T)
}

// Put takes back an item, which must no longer refer to the program. The size is at least what Get was given.
func (p *Pool[T]) Put(item *T, size int) {
	if size > small {
		p.large.Put(item)
	} else if !p.held.CompareAndSwap(nil, item) {
		p.small.Put(item)
	}
}
