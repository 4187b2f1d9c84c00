// Package analysis works out what the specializer needs to know of a program before
// it starts: control flow, liveness, the layout of types, and which values are likely
// to be static and worth specializing on. It knows nothing of partial values.
package analysis

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Program is a source program with all that is worked out before specializing it.
type Program struct {
	Source       *core.Checked
	Funcs        []*Func // indexed as in the source; nil for one that no entry reaches
	Values       int     // of all those functions
	UsesHeap     bool    // whether it has heap ops, or stores pointers outside scratch
	Relevance    *Relevance
	Layouts      *Layouts
	pointeeLists map[*Func][]Pointee
	points       int32
}

// Analyze studies what the entries reach, given what is static of each parameter
// of each. It heeds the source's key directives if directives is set.
func Analyze(source *core.Checked, entries []int, bound [][]*statics.Field, directives bool) *Program {
	funcs, order := Reachable(source, entries)
	r := newRelevance(funcs, order)
	prog := &Program{
		Source: source, Funcs: funcs, Values: len(r.marks), Relevance: r, pointeeLists: map[*Func][]Pointee{},
		Layouts: &Layouts{relevance: r, known: map[*core.Type]*Layout{}, refTypes: map[*core.Type]*core.Type{}},
	}
	for e, params := range bound {
		f := funcs[entries[e]]
		prog.UsesHeap = prog.UsesHeap || source.UsesHeap(f.Index)
		for i, static := range params {
			r.seedStatics(f.base+int32(f.Params()[i]), static)
		}
	}
	r.run(order, directives)
	return prog
}

// Opaque reports whether the specializer has no model of an op. It then keeps the
// instruction, takes its results to be dynamic, lets its operands escape, and forgets
// all memory that has escaped. That is right for host calls, for atomics, and for any new op.
func Opaque(o op.Op) bool {
	switch o {
	case op.Const, op.Zero, op.Select, op.Make, op.Extract, op.Inject, op.Payload,
		op.Scratch, op.Data, op.Len, op.Cap, op.IsNil, op.Same, op.Index, op.Field, op.Reslice, op.View,
		op.Load, op.Store, op.LoadLE, op.LoadBE, op.StoreLE, op.StoreBE, op.Copy, op.Clear, op.Equal, op.Compare,
		op.Call, op.CallMath, op.Fuel, op.SafePoint, op.Prefetch,
		op.New, op.Alloc, op.Grow, op.Concat, op.Extern, op.Box, op.Is, op.Unbox, op.Assert, op.EqualAny:
		return false
	}
	return !o.IsScalar() && !o.IsWide()
}
