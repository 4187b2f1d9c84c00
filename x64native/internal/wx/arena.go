package wx

// An arena packs images into chunks, each of which is one read-execute mapping. A chunk is
// never written to. To add an image, the arena builds a new chunk elsewhere, checks it, and
// has the kernel move it over the old one in one step. To add D after B has been released:
//
//	in use, read-execute    | A | B | C |     |
//	staged, read-write      | A | D | C |     |    A and C are copied, at the same offsets
//	staged, read-execute    | A | D | C |     |    D is hashed, and A and C are compared
//	in use, read-execute    | A | D | C |     |    after mremap
//
// A thread that is running A finds the same bytes at the same address throughout.
//
// Adding costs time in proportion to the chunk's size. So chunks are one page at
// first, and new ones get larger as the arena comes nearer to its limit of mappings.
//
// That takes three system calls, which is a tenth of the time to compile a small function. So while
// the arena has few chunks it does not pack: each image gets a new chunk, cut from writable pages
// that were mapped ahead, and only their protection has to change.

import (
	"bytes"
	"math/bits"
	"runtime"
	"sync"

	"github.com/residua/residua/x64image"
)

const (
	maxChunkShift = 6 // A chunk that is shared has at most 1<<6 pages.
	roomClasses   = 20
	maxUnpacked   = 1024          // chunks, which waste at most 4 MiB
	maxAhead      = 16 * pageSize // by then the system call costs less than zeroing its pages
)

// An Arena holds code for as long as it is reachable. It is safe for concurrent use.
type Arena struct {
	Limit int // of chunks

	mu     sync.Mutex
	chunks int
	// open lists the chunks that have room. Those of class c have a gap of at least 1<<c bytes.
	open [roomClasses][]*chunk
	next uintptr // where the next mapping is to be
	// fresh is what is left of the pages that were mapped ahead, and ahead is how many bytes those were.
	fresh []byte
	ahead int
}

// Code is an image in an arena. Its memory is released once it is unreachable.
type Code struct {
	Image   *x64image.Verified
	address uintptr
}

// Address returns the address of the entry.
func (c *Code) Address() uintptr { return c.address }

// A place is the position of an image in an arena.
type place struct {
	chunk  *chunk
	offset int
}

// Chunks returns the number of mappings in use.
func (a *Arena) Chunks() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.chunks
}

// Add maps an image. Its error is ErrBudget or an *Error, and leaves the other images as they were.
func (a *Arena) Add(image *x64image.Verified) (*Code, error) {
	if err := admit(image); err != nil {
		return nil, err
	}
	var at place
	err := insist(func() (err error) {
		at, err = a.addToOpenChunk(image)
		if at.chunk == nil && err == nil {
			at, err = a.addToNewChunk(image)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	code := &Code{image, addressOf(at.chunk.memory) + uintptr(at.offset)}
	runtime.AddCleanup(code, a.release, at)
	return code, nil
}

// packs reports whether the arena has enough chunks for sharing them to be worth the time.
func (a *Arena) packs() bool { return a.chunks >= min(a.Limit/16, maxUnpacked) }

// addToOpenChunk returns the zero place if no chunk has room, or the arena does not pack.
func (a *Arena) addToOpenChunk(image *x64image.Verified) (place, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	size := roundUp(image.Len(), codeAlignment)
	for class := bits.Len(uint(size - 1)); class < roomClasses && a.packs(); class++ {
		if open := a.open[class]; len(open) > 0 {
			c := open[len(open)-1]
			at := c.firstFit(size)
			if err := rebuild(c, image, at.start); err != nil {
				return place{}, err
			}
			c.insert(at)
			a.classify(c)
			return place{c, at.start}, nil
		}
	}
	return place{}, nil
}

// rebuild replaces a chunk's memory with a copy that also has an image at the given offset.
func rebuild(c *chunk, image *x64image.Verified, offset int) error {
	m := &Mapping{Image: image, size: len(c.memory), offset: offset}
	m.fill = func(memory []byte) {
		for _, e := range c.images {
			copy(e.in(memory), e.in(c.memory))
		}
	}
	if err := m.open(); err != nil {
		return err
	}
	for _, e := range c.images {
		if !bytes.Equal(e.in(m.memory), e.in(c.memory)) {
			return m.abandon(&Error{HashProtected, ErrHash})
		}
	}
	if err := moveOver(c.memory, m.memory); err != nil {
		return m.abandon(&Error{Protect, err})
	}
	return nil
}

// addToNewChunk does not hold the lock while it copies and hashes, since the image may be large.
func (a *Arena) addToNewChunk(image *x64image.Verified) (place, error) {
	m := &Mapping{Image: image}
	if err := a.reserve(m); err != nil {
		return place{}, err
	}
	err := m.open()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.chunks--
		return place{}, err
	}
	c := &chunk{memory: m.memory, images: []extent{{0, roundUp(image.Len(), codeAlignment)}}}
	a.classify(c)
	return place{c, 0}, nil
}

// reserve counts a chunk for a mapping, and gives the mapping its size and either its memory or an address to ask for.
func (a *Arena) reserve(m *Mapping) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.chunks >= a.Limit {
		return ErrBudget
	}
	m.size = max(pageSize<<min(8*a.chunks/a.Limit, maxChunkShift), roundUp(m.Image.Len(), pageSize))
	if len(a.fresh) == 0 && !a.packs() {
		a.ahead = min(2*a.ahead+pageSize, maxAhead)
		a.fresh, _ = allocate(a.advance(a.ahead), a.ahead) // If this fails, the mapping tries for itself, and reports why.
	}
	if m.size <= len(a.fresh) {
		m.memory, a.fresh = a.fresh[:m.size:m.size], a.fresh[m.size:]
	} else {
		m.hint = a.advance(m.size)
	}
	a.chunks++
	return nil
}

// advance returns the address for a new mapping.
func (a *Arena) advance(size int) uintptr {
	address := codeAddress(a.next, size)
	a.next = address + uintptr(size)
	return address
}

func (a *Arena) release(at place) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := at.chunk
	unused := c.remove(at.offset)
	if len(c.images) == 0 && Free(c.memory) == nil { // Otherwise the chunk stays counted, and is used again.
		a.unlist(c)
		a.chunks--
		return
	}
	if unused.start < unused.end {
		_ = discard(unused.in(c.memory)) // If it fails, the memory is only kept for longer.
	}
	a.classify(c)
}

// classify puts a chunk in the list for its largest gap. One that was made for a very large image takes no other.
func (a *Arena) classify(c *chunk) {
	a.unlist(c)
	if room := c.largestGap(); room > 0 && len(c.memory) <= pageSize<<maxChunkShift {
		c.class = bits.Len(uint(room)) - 1
		c.index = len(a.open[c.class])
		a.open[c.class] = append(a.open[c.class], c)
	}
}

func (a *Arena) unlist(c *chunk) {
	if c.class == 0 {
		return
	}
	open := a.open[c.class]
	last := len(open) - 1
	open[c.index], open[last].index = open[last], c.index
	open[last] = nil
	a.open[c.class], c.class = open[:last], 0
}
