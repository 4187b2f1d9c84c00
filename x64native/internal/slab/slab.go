// Package slab hands out room from large arrays that are used again and again.
//
// Tracing and the making of regions run beside the guest. What they allocate, the guest pays for in collections.
package slab

// A Slab hands out room for values of one type. The zero Slab is empty.
type Slab[T any] struct {
	arrays [][]T
	used   int // how many of the arrays have been begun
	free   []T
}

// minLength is the least length of an array.
const minLength = 256

// Room returns an empty slice with the capacity n.
func (s *Slab[T]) Room(n int) []T {
	for len(s.free) < n {
		if s.used == len(s.arrays) {
			s.arrays = append(s.arrays, make([]T, max(4*n, minLength)))
		}
		s.free = s.arrays[s.used]
		s.used++
	}
	room := s.free[:0:n]
	s.free = s.free[n:]
	return room
}

// Put returns a pointer to a copy of x.
func (s *Slab[T]) Put(x T) *T { return &append(s.Room(1), x)[0] }

// Clone returns a copy of a list, with room for some more elements.
func (s *Slab[T]) Clone(list []T, more int) []T { return append(s.Room(len(list)+more), list...) }

// Of returns a list of the given elements.
func (s *Slab[T]) Of(list ...T) []T { return s.Clone(list, 0) }

// Reset takes back all the room that has been handed out.
func (s *Slab[T]) Reset() { s.used, s.free = 0, nil }
