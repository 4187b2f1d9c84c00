package screen

// Most screens have static fields that are scalars or runs of them, and a few views at fixed
// places to keep apart from the static values. They can pass a call in a few comparisons.

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxProbes limits the views that a quick check looks at, and the pointers on the way to each.
const maxProbes = 8

// A route leads from the arguments to a value.
type route struct {
	word    int
	offsets []int64 // what is added to each pointer on the way from that word
}

// locate returns where the value lies, unless there is a nil pointer on the way.
func (r *route) locate(args []uint64) (v value, ok bool) {
	v = value{unsafe.Pointer(&args[r.word]), true}
	for _, offset := range r.offsets {
		if v.word(0) == 0 {
			return v, false
		}
		v = valueAt(v.word(0) + uint64(offset))
	}
	return v, true
}

// toPart extends a route to a value of type t by one of its parts.
func (r route) toPart(t *core.Type, i int) route {
	if len(r.offsets) == 0 {
		return route{word: r.word + t.FirstWord(i)}
	}
	r.offsets = slices.Clone(r.offsets)
	r.offsets[len(r.offsets)-1] += t.Offset(i)
	return r
}

// toTarget extends a route to a ref by what that points to.
func (r route) toTarget() route { return route{r.word, append(slices.Clip(r.offsets), 0)} }

// A probe is a view in the arguments.
type probe struct {
	route
	countWord int // of the view, or 0 for a ref
	elemSize  uint64
}

// addProbes lists the wanted views that p leads to, and reports whether that could be done.
func (s *Screen) addProbes(p *place, r route) bool {
	if p == nil || p.leads&dynamicMemory == 0 {
		return true
	}
	if p.wanted&dynamicMemory != 0 {
		countWord := min(p.typ.NumWords()-1, 1)
		if p.class.grown {
			countWord = p.typ.NumWords() - 1
		}
		s.probes = append(s.probes, probe{r, countWord, uint64(p.elem.typ.Size())})
	}
	switch {
	case len(s.probes) > maxProbes || len(r.offsets) > maxProbes || p.held != nil:
		return false
	case p.typ.Kind() == op.Ref:
		return s.addProbes(p.elem, r.toTarget())
	case p.elem != nil:
		return p.elem.leads&dynamicMemory == 0
	}
	for i, part := range p.parts {
		if !s.addProbes(part, r.toPart(p.typ, i)) {
			return false
		}
	}
	return true
}

// planQuick decides whether the screen has a quick check.
func (s *Screen) planQuick() {
	s.quick = !slices.ContainsFunc(s.params, func(p param) bool { return !s.addProbes(p.place, route{word: p.word}) })
	for _, f := range s.fields {
		t := f.place.typ
		isRun := t.Kind().IsView() && t.Kind() != op.Ref && !t.Elem().HasPointers()
		s.quick = s.quick && !f.shared && (t.Kind().IsScalar() || isRun)
	}
}

// passesQuickly reports whether the call is sure to pass.
func (s *Screen) passesQuickly(args []uint64) bool {
	for _, f := range s.fields {
		v, ok := f.locate(args)
		if !ok {
			continue
		}
		t, want := f.place.typ, value{at: unsafe.Pointer(&f.pieces[0].data[0])}
		if t.Kind().IsScalar() {
			if got := v.bytes(uint64(t.Size())); !bytes.Equal(got, want.bytes(uint64(t.Size()))) && !isEmpty(t, v) {
				return false
			}
			continue
		}
		start, size := v.word(0), v.word(1)*uint64(t.Elem().Size())
		if v.word(1) == 0 {
			ok = s.avoids(args, f.originals)
		} else {
			end := start + v.run(t, f.place.class.grown).count*uint64(t.Elem().Size())
			ok = v.word(1) == want.word(1) && bytes.Equal(valueAt(start).bytes(size), valueAt(want.word(0)).bytes(size)) && s.avoidsRange(args, start, end)
		}
		if !ok {
			return false
		}
	}
	return s.avoids(args, s.originals)
}

// avoids reports whether no probe meets the range from the first extent to the last.
func (s *Screen) avoids(args []uint64, list extents) bool {
	return len(list) == 0 || s.avoidsRange(args, list[0].start(), list[len(list)-1].reach)
}

func (s *Screen) avoidsRange(args []uint64, start, end uint64) bool {
	for i := range s.probes {
		p := &s.probes[i]
		v, ok := p.locate(args)
		if !ok {
			continue
		}
		size := p.elemSize
		if p.countWord > 0 {
			size *= v.word(p.countWord)
		}
		if v.word(0) < end && v.word(0)+size > start {
			return false
		}
	}
	return true
}
