package core

import (
	"slices"

	"github.com/residua/residua/core/op"
)

// A scratchID names the scratch instruction that defines a value.
type scratchID struct {
	f     *Func
	value Value
}

// CheckEscaping is CheckWithin for a front end whose variables may outlive their scope. It changes p:
// where Check would refuse a view for outliving its scratch, that scratch instruction becomes new.
//
// In
//
//	a: *int = scratch
//	b: **int = scratch
//	store b, a
//	return b
//
// the first round moves b to the heap, and the second a, which is then stored there.
func CheckEscaping(limits Limits, p *Program) (*Checked, error) {
	for {
		escaping := map[scratchID]bool{}
		checked, err := check(limits, p, escaping)
		if len(escaping) == 0 {
			return checked, err
		}
		for _, f := range p.Funcs {
			for b := range f.Blocks {
				for i := range f.Blocks[b].Instrs {
					in := &f.Blocks[b].Instrs[i]
					if in.Op == op.Scratch && escaping[scratchID{f, in.Results[0]}] {
						in.Op = op.New
					}
				}
			}
		}
	}
}

// moveToHeap notes that a scratch object escapes, and reports whether that is allowed.
func (r *regions) moveToHeap(o object) bool {
	if r.escaping == nil {
		return false
	}
	r.escaping[scratchID{r.f, r.scratch[^o].value}] = true
	return true
}

// exposesWrites reports whether the holder of a view can write through it, or through one that it leads to.
func (t *Type) exposesWrites() bool {
	if t.writable || !t.elem.HasViews() {
		return t.writable
	}
	views := []*Type{t}
	for i := 0; i < len(views) && !views[i].writable; i++ {
		for _, s := range views[i].elem.appendSlots(nil, 0) {
			if !slices.ContainsFunc(views, s.view.Equal) {
				views = append(views, s.view)
			}
		}
	}
	return slices.ContainsFunc(views, (*Type).Writable)
}
