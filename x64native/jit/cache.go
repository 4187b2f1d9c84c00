package jit

import (
	linked "container/list"
	"sync"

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
	get  func() (artifact, error)
	done bool // whether get has succeeded while the entry was in the cache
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
func (c *Cache) get(key key, create func() (artifact, error)) (artifact, error) {
	element, made := c.find(key, create)
	entry := element.Value.(*cacheEntry)
	a, err := entry.get()
	if !made {
		return a, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.entries[key] != element:
	case err != nil:
		c.remove(element)
	default:
		entry.done = true
		c.programs[key.program]++
	}
	return a, err
}

// knows reports whether a program has been compiled, and so needs no checking.
func (c *Cache) knows(program seal.Hash) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.programs[program] > 0
}

func (c *Cache) find(key key, create func() (artifact, error)) (element *linked.Element, made bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.stats.Hits++
		c.recent.MoveToFront(element)
		return element, false
	}
	c.stats.Misses++
	entry := &cacheEntry{key: key, get: sync.OnceValues(create)}
	if c.capacity <= 0 {
		return &linked.Element{Value: entry}, false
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
		if c.programs[entry.key.program]--; c.programs[entry.key.program] == 0 {
			delete(c.programs, entry.key.program)
		}
	}
}
