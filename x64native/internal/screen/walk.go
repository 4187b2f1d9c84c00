package screen

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// A value is where something lies: in memory, or flattened to words. Scalars and views look the same in both.
type value struct {
	at        unsafe.Pointer
	flattened bool
}

func (v value) part(t *core.Type, i int) value {
	if v.flattened {
		return value{unsafe.Add(v.at, 8*t.FirstWord(i)), true}
	}
	return value{unsafe.Add(v.at, t.Offset(i)), false}
}

func (v value) word(i int) uint64 { return *(*uint64)(unsafe.Add(v.at, 8*i)) }

func (v value) bytes(n uint64) []byte { return unsafe.Slice((*byte)(v.at), n) }

// A run is count values in memory. Its address is no pointer, so that no argument escapes through it.
type run struct{ address, count uint64 }

// run returns the elements of the view of type t at v, up to its capacity if it may grow.
func (v value) run(t *core.Type, grown bool) run {
	switch {
	case v.word(0) == 0:
		return run{}
	case t.Kind() == op.Ref || !t.Kind().IsView():
		return run{v.word(0), 1}
	case t.Kind() == op.Slice && grown:
		return run{v.word(0), v.word(2)}
	}
	return run{v.word(0), v.word(1)}
}

func (r run) element(t *core.Type, i uint64) value { return valueAt(r.address + i*uint64(t.Size())) }

func valueAt(address uint64) value {
	word := uintptr(address)
	return value{at: *(*unsafe.Pointer)(unsafe.Pointer(&word))}
}

// A walker follows views from a list, so that a long chain needs no deep recursion.
type walker struct {
	work   []task
	seen   map[task]bool
	credit int // the tasks that may still be taken on without asking whether they have been seen

	screen *Screen // for a walk over dynamic memory
	found  extents
	sets   []extents
}

// A task is a run that is yet to be walked over as a place, or compared as a type with the one at other.
type task struct {
	run
	place *place
	typ   *core.Type
	other uint64
}

var walkers = sync.Pool{New: func() any { return &walker{seen: map[task]bool{}} }}

func (w *walker) release() {
	clear(w.found)
	clear(w.sets)
	w.screen, w.found, w.sets = nil, w.found[:0], w.sets[:0]
	walkers.Put(w)
}

// start prepares for a walk that is likely to need no more than the given number of tasks.
func (w *walker) start(tasks int) {
	w.work, w.credit = w.work[:0], tasks
	if len(w.seen) > 0 {
		clear(w.seen)
	}
}

func (w *walker) add(t task) {
	w.credit--
	if w.credit < 0 {
		if w.seen[t] {
			return
		}
		w.seen[t] = true
	}
	w.work = append(w.work, t)
}

func (w *walker) take() task {
	t := w.work[len(w.work)-1]
	w.work = w.work[:len(w.work)-1]
	return t
}

// walk visits the views, other than nil and empty ones, that v leads to and that a goal wants.
func (w *walker) walk(p *place, v value, g goal, visit func(view *place, r run)) {
	w.start(64)
	w.walkValue(p, v, g, visit)
	for len(w.work) > 0 {
		t := w.take()
		for i := range t.count {
			w.walkValue(t.place, t.element(t.place.typ, i), g, visit)
		}
	}
}

func (w *walker) walkValue(p *place, v value, g goal, visit func(*place, run)) {
	switch {
	case p == nil || p.leads&g == 0:
	case p.held != nil && g == dynamicMemory:
		w.walkHeld(p, v, visit)
	case p.typ.Kind().IsNilable():
		r := v.run(p.typ, p.class.grown)
		if r.count > 0 && p.wanted&g != 0 {
			visit(p, r)
		}
		if r.count > 0 && p.elem != nil && p.elem.leads&g != 0 {
			w.add(task{run: r, place: p.elem})
		}
	case p.typ.Kind() == op.Array:
		for i := range p.typ.NumFields() {
			w.walkValue(p.elem, v.part(p.typ, i), g, visit)
		}
	default:
		for i, part := range p.parts {
			w.walkValue(part, v.part(p.typ, i), g, visit)
		}
	}
}

// walkHeld goes on to what the interface value at v holds, if the program knows its type.
func (w *walker) walkHeld(p *place, v value, visit func(*place, run)) {
	iface := cmp.Or(w.screen.bindings.Types[p.typ.Name()], reflect.TypeFor[any]())
	dynamic := reflect.TypeOf(heap.Interface{Type: heap.Pointer(v.word(0))}.Any(iface))
	for i, held := range p.held {
		switch {
		case dynamic == nil || held.leads&dynamicMemory == 0 || w.screen.bindings.Types[w.screen.boxes[i]] != dynamic:
		case held.typ.IsPointerShaped():
			w.walkValue(held, value{at: unsafe.Add(v.at, 8)}, dynamicMemory, visit)
		default:
			w.add(task{run: run{v.word(1), 1}, place: held})
		}
	}
}

// isEmpty reports whether a value has only zeros and empty views.
func isEmpty(t *core.Type, v value) bool {
	switch k := t.Kind(); {
	case k.IsNilable():
		return v.run(t, false).count == 0
	case k == op.Sum && v.word(0) != 0:
		return false
	case k.IsScalar(), !v.flattened && withoutArrays(t).Kind().IsScalar():
		return bytes.Count(v.bytes(uint64(t.Size())), []byte{0}) == int(t.Size())
	}
	for i := range t.NumFields() {
		if !isEmpty(t.Field(i).Type, v.part(t, i)) {
			return false
		}
	}
	return true
}

// equal reports whether v and all that it reaches have the contents of a snapshot, which has
// the given number of views. Capacities do not count, nor do the opaque pointers that it has lost.
func (w *walker) equal(t *core.Type, v, snapshot value, views int) bool {
	w.start(views)
	same := w.equalValue(t, v, snapshot)
	for same && len(w.work) > 0 {
		next := w.take()
		same = w.equalRuns(next.typ, next.run, run{next.other, next.count})
	}
	return same
}

func (w *walker) equalValue(t *core.Type, a, b value) bool {
	switch k := t.Kind(); {
	case isLost(t):
		return true
	case k.IsView():
		x, y := a.run(t, false), b.run(t, false)
		if x.count != y.count || x.count == 0 {
			return x.count == y.count && (k == op.String || (x.address == 0) == (y.address == 0))
		}
		if !t.Elem().HasPointers() {
			return w.equalRuns(t.Elem(), x, y)
		}
		w.add(task{run: x, typ: t.Elem(), other: y.address})
		return true
	case k.IsScalar(), !a.flattened && withoutArrays(t).Kind().IsScalar():
		return bytes.Equal(a.bytes(uint64(t.Size())), b.bytes(uint64(t.Size())))
	}
	for i := range t.NumFields() {
		if !w.equalValue(t.Field(i).Type, a.part(t, i), b.part(t, i)) {
			return false
		}
	}
	return true
}

func (w *walker) equalRuns(t *core.Type, x, y run) bool {
	// Bytes that differ may only be padding.
	size := x.count * uint64(t.Size())
	if size == 0 || !t.HasPointers() && bytes.Equal(x.element(t, 0).bytes(size), y.element(t, 0).bytes(size)) {
		return true
	}
	for i := range x.count {
		if !w.equalValue(t, x.element(t, i), y.element(t, i)) {
			return false
		}
	}
	return true
}

// An extent is a range of the memory that a static value was copied from, or that holds its equal.
type extent struct {
	first  unsafe.Pointer // which keeps it from being reused
	end    uint64
	reach  uint64 // the greatest end up to here, in a sorted list
	digest uint64 // of its bytes, in an Exposure
	use    use
	inline bool // whether it is a static field itself, and so lies in the argument's struct
	path   string
}

func newExtent(p *place, r run, path string) extent {
	return extent{first: r.element(p.typ, 0).at, end: r.address + r.count*uint64(p.typ.Size()), use: p.all, path: path}
}

func (e *extent) start() uint64 { return uint64(uintptr(e.first)) }

type extents []extent

func (list extents) sort() {
	slices.SortFunc(list, func(a, b extent) int { return cmp.Compare(a.start(), b.start()) })
	var reach uint64
	for i := range list {
		reach = max(reach, list[i].end)
		list[i].reach = reach
	}
}

// conflict returns an extent of a sorted list that conflicts with a run of places, or nil.
func (list extents) conflict(p *place, r run) *extent {
	end := r.address + r.count*uint64(p.typ.Size())
	for i := sort.Search(len(list), func(i int) bool { return list[i].start() >= end }) - 1; i >= 0 && list[i].reach > r.address; i-- {
		if list[i].conflicts(p, r) {
			return &list[i]
		}
	}
	return nil
}

// conflicts tells the fields of a single record apart, as the extent may be an array in it that is only read.
func (e *extent) conflicts(p *place, r run) bool {
	switch {
	case p == nil || p.typ.Size() == 0 || r.address >= e.end || r.address+r.count*uint64(p.typ.Size()) <= e.start():
		return false
	case r.count > 1 || p.parts == nil:
		return e.use.conflicts(p.all)
	case e.use.conflicts(p.own) && !(e.inline && p.onPath):
		return true
	}
	for i, part := range p.parts {
		if e.conflicts(part, run{r.address + uint64(p.typ.Offset(i)), 1}) {
			return true
		}
	}
	return false
}
