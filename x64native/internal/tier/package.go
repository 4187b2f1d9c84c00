package tier

import (
	"sync"
	"sync/atomic"

	"github.com/residua/residua/x64native/internal/trace"
)

// A Package is the library that the entries of one generated package share.
type Package struct {
	open func() (*trace.Source, error)
	mu   sync.Mutex // guards the source, and every profile
	// building says that a compilation holds the lock, so that a recording would have to wait.
	building atomic.Bool
}

// NewPackage returns a package whose library open reads, when it is first needed. If that fails, its entries stay in Go.
func NewPackage(open func() (*trace.Source, error)) *Package {
	return &Package{open: sync.OnceValues(open)}
}

// Use gives f the source to itself.
func (p *Package) Use(f func(*trace.Source) error) error {
	source, err := p.open()
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return f(source)
}
