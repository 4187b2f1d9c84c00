// Package screen refuses the calls in which a program could tell that a static value is a copy.
//
// Those are the calls in which
//
//   - a static field of an argument is neither empty nor equal to the static value, or a host changes it;
//   - an argument, an extern or the result of a host shares memory with a static value, and the program may write to that memory or compare pointers to it;
//   - the program gives Go a map, channel, function or interface, and the original changes.
//
// A copy has also lost its maps, channels and interfaces, and [New] tells where that could be seen.
// An analysis of the program decides which views a call has to look at. Mostly there are none, and no Screen.
package screen

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
)

// Screen checks the arguments of one entry. It is safe for concurrent use.
type Screen struct {
	fields   []*field
	params   []param  // those that may lead to a conflict
	results  []param  // likewise, under the names of their hosts
	externs  []param  // likewise
	boxes    []string // the names of the concrete types that a place may hold
	bindings heap.Bindings
	memory   // of the parameters that are static as a whole
	exposes  bool
	seed     maphash.Seed
	quick    bool
	probes   []probe
	words    int // of the arguments
}

// A memory is what static values were copied from.
type memory struct {
	originals extents // what may conflict with an argument, sorted
	exposed   extents // what Go may write to unseen
}

// A param is a parameter that is not static as a whole.
type param struct {
	name  string
	word  int
	place *place
}

func (p param) in(words []uint64) value { return value{unsafe.Pointer(&words[p.word]), true} }

// A field is a static value that callers have a place for.
type field struct {
	path  string
	place *place
	route
	pieces []piece
	memory
	shared  bool // whether the field itself may conflict with an argument
	watched bool // whether nothing but a host can change it
}

// A piece is a loaded Piece.
type piece struct {
	word  int
	typ   *core.Type
	data  []uint64
	views int
}

// holdsStatic reports whether the field at v equals its static value.
func (f *field) holdsStatic(w *walker, v value) bool {
	for _, p := range f.pieces {
		if !w.equal(p.typ, value{unsafe.Add(v.at, 8*p.word), v.flattened}, value{at: unsafe.Pointer(&p.data[0])}, p.views) {
			return false
		}
	}
	return true
}

// Refusal says why a static value does not fit a call or a program.
type Refusal struct {
	Path string
	Err  error
}

var (
	errDiffers = errors.New("the caller's field holds another value than the one that the unit was compiled for: leave it empty, or compile for that value")
	errChanged = errors.New("a host function has changed the caller's field, and the unit was compiled for the old value: pass it at run time")
)

// WithBindings returns the screen of a unit with these externs, and these Go types, by which it looks into interface values. s may be nil.
func (s *Screen) WithBindings(b heap.Bindings) *Screen {
	if s == nil {
		return nil
	}
	bound := *s
	bound.bindings = b
	return &bound
}

// Check returns nil if a call with these arguments may run.
func (s *Screen) Check(args []uint64) *Refusal {
	if s.quick && s.passesQuickly(args) {
		return nil
	}
	w := walkers.Get().(*walker)
	refusal := s.checkFields(w, args)
	if refusal == nil && len(s.params)+len(s.externs) > 0 {
		refusal = s.checkSharing(w, args)
	}
	w.release()
	return refusal
}

// checkFields also gathers the memory that the static fields stand for in this call: the caller's, or the original where that is empty.
func (s *Screen) checkFields(w *walker, args []uint64) *Refusal {
	for _, f := range s.fields {
		v, ok := f.locate(args)
		switch {
		case !ok:
			continue
		case isEmpty(f.place.typ, v):
			w.sets = append(w.sets, f.originals)
		case !f.holdsStatic(w, v):
			return &Refusal{f.path, errDiffers}
		case f.place.leads&staticMemory != 0:
			w.walk(f.place, v, staticMemory, func(view *place, r run) { w.found = append(w.found, newExtent(view.elem, r, f.path)) })
		}
		if f.shared {
			e := newExtent(f.place, run{uint64(uintptr(v.at)), 1}, f.path)
			e.inline = true
			w.found = append(w.found, e)
		}
	}
	return nil
}

func (s *Screen) checkSharing(w *walker, args []uint64) (refusal *Refusal) {
	w.found.sort()
	w.sets = append(w.sets, s.originals, w.found)
	for i := 0; i < len(s.params) && refusal == nil; i++ {
		refusal = s.findShared(w, s.params[i], s.params[i].in(args), "parameter")
	}
	for _, p := range s.externs { // What they point to may change between calls.
		if bound, ok := s.bindings.Externs[p.name]; ok && refusal == nil {
			refusal = s.findShared(w, p, value{at: bound.Addr().UnsafePointer()}, "extern")
		}
	}
	return refusal
}

// ChecksResults reports whether what a host returns may conflict with a static value.
func (s *Screen) ChecksResults(host string) bool {
	return slices.ContainsFunc(s.results, func(p param) bool { return p.name == host })
}

// CheckResults returns nil if a call may go on with these results of a host.
func (s *Screen) CheckResults(host string, results []uint64) (refusal *Refusal) {
	w := walkers.Get().(*walker)
	w.sets = append(w.sets, s.originals)
	for _, f := range s.fields {
		w.sets = append(w.sets, f.originals)
	}
	for _, p := range s.results {
		if p.name == host && refusal == nil {
			refusal = s.findShared(w, p, p.in(results), "a result of")
		}
	}
	w.release()
	return refusal
}

// findShared refuses a value that conflicts with one of the walker's sets.
func (s *Screen) findShared(w *walker, p param, v value, role string) (refusal *Refusal) {
	w.screen = s
	w.walk(p.place, v, dynamicMemory, func(view *place, r run) {
		for i := 0; i < len(w.sets) && refusal == nil; i++ {
			if e := w.sets[i].conflict(view.elem, r); e != nil {
				refusal = &Refusal{e.path, sharingError(role+" "+p.name, e.use|view.elem.all)}
			}
		}
	})
	return refusal
}

func sharingError(with string, u use) error {
	what := "compares pointers to it"
	if u&written != 0 {
		what = "may write to it"
	}
	return fmt.Errorf("it shares memory with %s, and the program %s, but works on a copy: pass both at run time, or keep them apart", with, what)
}

// Watches reports whether a host could change a static field during a call.
func (s *Screen) Watches() bool {
	return slices.ContainsFunc(s.fields, func(f *field) bool { return f.watched })
}

// Watch appends to an empty memo what Recheck needs.
func (s *Screen) Watch(memo, args []uint64) []uint64 {
	memo = append(memo, args...)
	for _, f := range s.fields {
		if f.watched {
			memo = f.appendState(memo)
		}
	}
	return memo
}

// appendState appends the bytes of the field in whole words, given a memo, which starts with the arguments.
func (f *field) appendState(memo []uint64) []uint64 {
	v, ok := f.locate(memo)
	size := uint64(f.place.typ.Size())
	for offset := uint64(0); offset < size; offset += 8 {
		var word uint64
		if ok {
			copy(value{at: unsafe.Pointer(&word)}.bytes(8), v.bytes(size)[offset:])
		}
		memo = append(memo, word)
	}
	return memo
}

// Recheck returns nil if a call may go on after a host function. It compares what lies behind
// a field only if the field itself has changed, or if the host was given the means to write there.
func (s *Screen) Recheck(memo *[]uint64, thorough bool) *Refusal {
	end, next := len(*memo), s.words
	for _, f := range s.fields {
		if !f.watched {
			continue
		}
		now := f.appendState(*memo)
		state := now[end:]
		changed := !slices.Equal(state, now[next:][:len(state)])
		*memo, next = now[:end], next+len(state)
		if v, ok := f.locate(now); changed || thorough && ok && !isEmpty(f.place.typ, v) {
			w := walkers.Get().(*walker)
			ok = ok && f.holdsStatic(w, v)
			w.release()
			if !ok {
				return &Refusal{f.path, errChanged}
			}
		}
	}
	return nil
}
