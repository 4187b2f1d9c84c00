package jit

import (
	linked "container/list"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
)

// Cache shares compilations, and their mapped code, among units of one [Identity].
// When it is full it forgets the one that was used longest ago, whose units go on
// working. It is safe for concurrent use. The zero Cache holds nothing.
type Cache struct {
	mu       sync.Mutex
	capacity int
	entries  map[key]*linked.Element
	programs map[seal.Hash]int // the number of entries that have been compiled from each
	recent   linked.List       // of *cacheEntry, the latest first
	stats    CacheStats
}

// CacheStats counts what a cache has done. A request that waits for another's compilation is a hit.
type CacheStats struct {
	Hits, Misses, Evictions uint64
	Len                     int
}

type cacheEntry struct {
	key  key
	done bool // whether it has succeeded while it was in the cache

	ready chan struct{} // closed when the rest is set
	artifact
	err      error
	personal bool // whether a failure may be due to the limits of the one who compiled it
}

// NewCache returns a cache of at most capacity compilations.
func NewCache(capacity int) *Cache {
	return &Cache{capacity: capacity, entries: map[key]*linked.Element{}, programs: map[seal.Hash]int{}}
}

// Stats returns the counts so far.
func (c *Cache) Stats() CacheStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Len = len(c.entries)
	return c.stats
}

// get calls create once for all who ask for a key. A failure is not kept.
// The limits are those that create observes. Their context also ends the wait for another caller.
func (c *Cache) get(limits core.Limits, key key, create func() (artifact, error)) (artifact, error) {
	for {
		element, mine := c.find(key)
		entry := element.Value.(*cacheEntry)
		if mine {
			defer c.settle(element)
			entry.artifact, entry.err = create()
			entry.personal = entry.err != nil && (limits.Err() != nil || limits.Size != 0)
			return entry.artifact, entry.err
		}
		select {
		case <-doneOf(limits.Context):
			return artifact{}, limits.Err()
		case <-entry.ready:
		}
		if !entry.personal {
			return entry.artifact, entry.err
		}
	}
}

// settle keeps or drops an entry whose compilation has ended, and wakes those who wait for it.
func (c *Cache) settle(element *linked.Element) {
	entry := element.Value.(*cacheEntry)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.entries[entry.key] != element:
	case entry.err != nil || entry.personal:
		c.remove(element)
	default:
		entry.done = true
		c.programs[entry.key.program]++
	}
	close(entry.ready)
}

// knows reports whether a program has been compiled, and so needs no checking.
func (c *Cache) knows(program seal.Hash) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.programs[program] > 0
}

// find returns the entry for a key, and whether it is new, and so the caller's to compile.
func (c *Cache) find(key key) (element *linked.Element, mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.stats.Hits++
		c.recent.MoveToFront(element)
		return element, false
	}
	c.stats.Misses++
	entry := &cacheEntry{key: key, ready: make(chan struct{}), personal: true} // It stays so if compiling panics.
	if c.capacity <= 0 {
		return &linked.Element{Value: entry}, true
	}
	if len(c.entries) == c.capacity {
		c.stats.Evictions++
		c.remove(c.recent.Back())
	}
	c.entries[key] = c.recent.PushFront(entry)
	return c.entries[key], true
}

func (c *Cache) remove(element *linked.Element) {
	entry := c.recent.Remove(element).(*cacheEntry)
	delete(c.entries, entry.key)
	if entry.done {
		c.programs[entry.key.program]--
		if c.programs[entry.key.program] == 0 {
			delete(c.programs, entry.key.program)
		}
	}
}
