package wx

import (
	"cmp"
	"slices"
)

const (
	pageSize      = 4096
	codeAlignment = 64
)

// A chunk is one mapping of an arena.
type chunk struct {
	memory []byte
	images []extent // in order
	// class and index give its position in Arena.open. The class is 0 if it is not there: no gap is so small.
	class, index int
}

// An extent is a range of offsets in a chunk.
type extent struct{ start, end int }

func (e extent) in(memory []byte) []byte { return memory[e.start:e.end] }

func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// gap returns the free space before image i, or after the last one.
func (c *chunk) gap(i int) extent {
	gap := extent{0, len(c.memory)}
	if i > 0 {
		gap.start = c.images[i-1].end
	}
	if i < len(c.images) {
		gap.end = c.images[i].start
	}
	return gap
}

func (c *chunk) largestGap() (size int) {
	for i := range len(c.images) + 1 {
		gap := c.gap(i)
		size = max(size, gap.end-gap.start)
	}
	return size
}

// firstFit returns the first free extent of a size, which is at most that of the largest gap.
func (c *chunk) firstFit(size int) extent {
	for i := 0; ; i++ {
		if gap := c.gap(i); gap.end-gap.start >= size {
			return extent{gap.start, gap.start + size}
		}
	}
}

// search returns the index of the first image that starts at or after an offset.
func (c *chunk) search(offset int) int {
	i, _ := slices.BinarySearchFunc(c.images, offset, func(e extent, offset int) int { return cmp.Compare(e.start, offset) })
	return i
}

func (c *chunk) insert(e extent) { c.images = slices.Insert(c.images, c.search(e.start), e) }

// remove forgets the image at an offset, and returns those of its pages that no other is in. There may be none.
func (c *chunk) remove(offset int) extent {
	i := c.search(offset)
	image := c.images[i]
	c.images = slices.Delete(c.images, i, i+1)
	gap := c.gap(i)
	return extent{
		max(roundUp(gap.start, pageSize), image.start&^(pageSize-1)),
		min(gap.end&^(pageSize-1), roundUp(image.end, pageSize)),
	}
}
