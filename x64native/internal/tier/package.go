package tier

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/residua/residua/x64native/internal/trace"
)

// A Package is the library that the entries of one generated package share. It is read when it is needed, and
// kept only while a loop has a use for it: in a process with a small heap, marking it would double the collector's work.
type Package struct {
	open   func() (*trace.Source, error)
	mu     sync.Mutex // guards the source, and every profile
	source weak.Pointer[trace.Source]
	// building says that a compilation holds the lock, so that a recording would have to wait.
	building atomic.Bool
}

// NewPackage returns a package whose library open reads. If that fails, its entries stay in Go.
func NewPackage(open func() (*trace.Source, error)) *Package { return &Package{open: open} }

// Use gives f the source to itself.
func (p *Package) Use(f func(*trace.Source) error) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	source := p.source.Value()
	if source == nil {
		source, err = p.open()
		if err != nil {
			return err
		}
		p.source = weak.Make(source)
	}
	return f(source)
}
