package jit

import (
	lists "container/list"
	"sync"
)

// Cache shares compilations, and their mapped code, among units of one [Identity].
// When it is full it forgets the one that was used longest ago, whose units go on
// working. It is safe for concurrent use. The zero Cache holds nothing.
type Cache struct {
	mu       sync.Mutex
	capacity int
	entries  map[Identity]*lists.Element
	recent   lists.List // of *cacheEntry, the latest first
	stats    CacheStats
}

// CacheStats counts what a cache has done. A request that waits for another's compilation is a hit.
type CacheStats struct {
	Hits, Misses, Evictions uint64
	Len                     int
}

type cacheEntry struct {
	key Identity
	get func() (artifact, error)
}

// NewCache returns a cache of at most capacity compilations.
func NewCache(capacity int) *Cache {
	return &Cache{capacity: capacity, entries: map[Identity]*lists.Element{}}
}

// Stats returns the counts so far.
func (c *Cache) Stats() CacheStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Len = len(c.entries)
	return c.stats
}

// get calls create once for all who ask for a key. A failure is not kept.
func (c *Cache) get(key Identity, create func() (artifact, error)) (artifact, error) {
	element := c.find(key, create)
	a, err := element.Value.(*cacheEntry).get()
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.entries[key] == element {
			c.remove(element)
		}
	}
	return a, err
}

func (c *Cache) find(key Identity, create func() (artifact, error)) *lists.Element {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.stats.Hits++
		c.recent.MoveToFront(element)
		return element
	}
	c.stats.Misses++
	entry := &cacheEntry{key, sync.OnceValues(create)}
	if c.capacity <= 0 {
		return &lists.Element{Value: entry}
	}
	if len(c.entries) == c.capacity {
		c.stats.Evictions++
		c.remove(c.recent.Back())
	}
	c.entries[key] = c.recent.PushFront(entry)
	return c.entries[key]
}

func (c *Cache) remove(element *lists.Element) {
	delete(c.entries, c.recent.Remove(element).(*cacheEntry).key)
}
