package runner

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// Nested reports whether a value of type t holds a view of memory that holds pointers.
func Nested(t *core.Type) bool {
	switch {
	case !t.HasViews():
		return false
	case t.Kind().IsView():
		return t.Elem().HasPointers()
	case t.Kind() == op.Array:
		return Nested(t.Elem())
	}
	for i := range t.NumFields() {
		if Nested(t.Field(i).Type) {
			return true
		}
	}
	return false
}

// isManaged reports whether the collector must hear of a program's pointers. Apart from using the heap, that is so if a host
//
//   - returns a pointer;
//   - could drop a pointer that the program has loaded from an argument, or store one in its scratch;
//   - could be given an empty view that points past its object.
func isManaged(c *core.Checked, entries []int) bool {
	if slices.ContainsFunc(entries, c.UsesHeap) {
		return true
	}
	if !slices.ContainsFunc(entries, func(fn int) bool { return c.Effects(fn)&op.CallsHost != 0 }) {
		return false
	}
	p := c.Program
	var passesViews, reslices bool
	for _, in := range rewrite.Instrs(p) {
		reslices = reslices || in.Op == op.Reslice
		if in.Op == op.CallHost {
			h := &p.Hosts[in.Imm]
			if slices.ContainsFunc(h.Results, (*core.Type).HasPointers) || slices.ContainsFunc(h.Params, Nested) {
				return true
			}
			passesViews = passesViews || slices.ContainsFunc(h.Params, (*core.Type).HasViews)
		}
	}
	return passesViews && reslices || slices.ContainsFunc(entries, func(fn int) bool {
		return slices.ContainsFunc(typesOf(p.Funcs[fn], p.Funcs[fn].Params()), Nested)
	})
}

// hidesErrors reports whether the number of an error may lie in memory that is no part of the run's words.
func hidesErrors(p *core.Program) bool {
	for f, in := range rewrite.Instrs(p) {
		switch in.Op {
		case op.Box:
			if rewrite.HoldsError(f.Types[in.Args[0]]) {
				return true
			}
		case op.Scratch, op.New, op.Alloc, op.Grow:
			if t := f.Types[in.Results[0]].Elem(); rewrite.HoldsError(t) && (in.Op != op.Scratch || t.HasPointers()) {
				return true
			}
		}
	}
	return false
}
