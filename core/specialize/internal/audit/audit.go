// Package audit checks a finished residual program against what was assumed of its
// static values, so that correctness does not rest on how well refs were followed.
//
// A static field behind a parameter is read from its static value wherever the ref
// is known to be that parameter. The caller's memory may hold anything there, so the
// residual program must not get at the field by any other ref that could be the same.
// With vm.code static, vm.parent.code is such an access: vm.parent may be vm.
package audit

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// An Auditor checks a residual program against the assumptions that were made of static values.
type Auditor struct {
	P       *core.Program
	Source  *core.Checked
	Statics *statics.Set
	Layouts *analysis.Layouts
}

// CheckFields looks for an access that bypasses one of the static fields of the entries'
// parameters. If there is one, it returns the field's datum if that can be stored on entry, and otherwise an error.
func (a *Auditor) CheckFields(entries []int, bound [][]*statics.Field) ([]int, error) {
	for e, params := range bound {
		for i, f := range params {
			leaf, pos := a.bypassed(e, f, recordField{})
			if leaf == nil {
				continue
			} else if !leaf.Type.HasViews() && a.Source.MayWrite(entries[e], i) {
				return []int{leaf.Value.Data}, nil
			}
			return nil, &statics.Error{Path: leaf.Path, Err: fmt.Errorf(
				"%v reaches this field through a pointer that is not known until run time; "+
					"make the value a parameter of its own, or the whole parameter static", a.P.Positions.At(pos))}
		}
	}
	return nil, nil
}

// bypassed returns a static field in f that an entry may get at in its caller's memory, and where; or nil.
func (a *Auditor) bypassed(entry int, f *statics.Field, outer recordField) (*statics.Field, core.Pos) {
	if f == nil {
		return nil, 0
	}
	t := f.Type
	for t.Kind() == op.Ref {
		t, outer = t.Elem(), recordField{}
	}
	for i, sub := range f.Fields {
		if sub == nil || sub.Value == nil {
			if leaf, pos := a.bypassed(entry, sub, recordField{t, i}); leaf != nil {
				return leaf, pos
			}
		} else if sub.Behind && !a.Statics.IsAssigned(sub) {
			finder := finder{p: a.P, layouts: a.Layouts, recordField: recordField{t, i}, outer: outer, leading: map[*core.Type]bool{}}
			if pos, found := finder.find(entry); found {
				return sub, pos
			}
		}
	}
	return nil, 0
}

// SuspectWrites returns those of the included data that the program may write through
// views whose places were lost: the data of the types that it stores, or failing that all.
func (a *Auditor) SuspectWrites(included []int) []int {
	var stored []*core.Type
	for _, f := range a.P.Funcs {
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				switch in.Op {
				case op.Store:
					stored = append(stored, f.Types[in.Args[len(in.Args)-1]])
				case op.StoreLE, op.StoreBE, op.Copy, op.Clear:
					stored = append(stored, f.Types[in.Args[0]].Elem())
				}
			}
		}
	}
	assumed := slices.DeleteFunc(slices.Clone(included), func(data int) bool { return !a.Statics.AssumedConstant(data) })
	likely := slices.DeleteFunc(slices.Clone(assumed), func(data int) bool {
		return !slices.ContainsFunc(stored, func(t *core.Type) bool { return a.Layouts.Holds(a.Statics.Data[data].Type, t) })
	})
	if len(likely) > 0 {
		return likely
	}
	return assumed
}
