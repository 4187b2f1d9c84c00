package eval

import (
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// Store evaluates a store through a ref, or to a view at an index.
func (ev *Evaluator) Store(args []*partial.Value) {
	to, value := args[0], args[len(args)-1]
	offset, static := ev.staticAddress(args[:len(args)-1])
	switch {
	case !ev.path.Running:
	case static:
		ev.mustBeWritable(to.Place)
		ev.write(to.Place.Object, offset, value)
	case len(args) == 3:
		ev.storeDynamic(args, partial.ElementAt(to, args[1]))
	default:
		ev.storeDynamic(args, to.Place)
	}
}

// justStored reports whether the last thing that the path did was to store to the element that a view and an index name.
func (ev *Evaluator) justStored(args []*partial.Value) bool {
	if ev.path.LastStore == nil || !partial.Same(ev.path.LastStore.Args[0], args[0]) {
		return false
	}
	a, b := ev.path.LastStore.Args[1], args[1]
	if !a.Type.Equal(b.Type) {
		return false
	}
	return partial.Same(a, b) || a.Form == partial.Result && b.Form == partial.Result && a.Def.Op == op.Add && b.Def.Op == op.Add &&
		slices.EqualFunc(a.Def.Args, b.Def.Args, partial.Same)
}

// storeDynamic emits a store whose address is computed at run time.
func (ev *Evaluator) storeDynamic(args []*partial.Value, at *partial.Place) {
	value, overwritten := args[len(args)-1], ev.path.LastStore
	if len(args) == 2 || !ev.justStored(args) {
		overwritten = nil
	}
	ev.path.Emit(op.Store, 0, nil, true, args...)
	if len(args) == 3 {
		ev.path.LastStore = ev.path.Last()
	}
	if overwritten != nil {
		overwritten.Keep, ev.path.LastStore.Pos = false, overwritten.Pos
	}
	ev.space.Escape(ev.mem, value)
	ev.overwrite(args[0], at)
	if at != nil && at.Object != nil && at.Exact {
		ev.remember(at.Object, at.Lo, value)
		return
	}
	if at != nil && at.Object != nil && at.Object.Kind == partial.Scratch {
		ev.path.NoteDynamicIndex(args[:len(args)-1])
	}
	value.EachLeaf(func(n *partial.Value) {
		if n.Counter != 0 {
			ev.path.NoteSavedAddress(n)
		}
	})
}

// overwrite forgets what a residual write through a view may change. It lands within at, if that is known.
func (ev *Evaluator) overwrite(to *partial.Value, at *partial.Place) {
	if at != nil {
		ev.mustBeWritable(at)
	}
	if at != nil && at.Object != nil {
		if _, present := ev.mem.Find(at.Object); present {
			ev.space.Forget(ev.mem, at.Object, at.Span)
		}
	}
	if at == nil || at.Object == nil || at.Object.Kind == partial.Borrowed {
		ev.space.Clobber(ev.mem, to)
	}
}

// mustBeWritable asks for another attempt if a write to a place would change static values that were taken to be constant.
func (ev *Evaluator) mustBeWritable(at *partial.Place) {
	set := ev.pool.Statics
	written := set.AppendAssumed(nil, at.Fixed)
	if at.Object != nil && at.Object.Kind == partial.ConstantData && set.AssumedConstant(at.Object.Image) {
		written = append(written, at.Object.Image)
	}
	if written != nil {
		ev.drafts.Restart(writeRevision(set, written))
	}
}

func writeRevision(set *statics.Set, written []int) draft.Revision {
	return func() { set.MarkWritten(written) }
}

// remember records that memory holds a value.
func (ev *Evaluator) remember(obj *partial.Object, offset int64, n *partial.Value) {
	t := n.Type
	switch whole := (analysis.Span{Lo: offset, Hi: offset + t.Size()}); {
	case analysis.IsAtom(t):
		ev.mem.Set(ev.space.Epoch, obj, offset, n)
		if n.Counter != 0 && !slices.ContainsFunc(obj.KeyCells, func(a analysis.Atom) bool {
			return a.Offset == offset && a.Marks&(analysis.Fetch|analysis.Directed) != 0
		}) {
			ev.path.NoteSavedAddress(n)
		}
	case n.Form == partial.Zero && obj.Kind == partial.Scratch && obj.Image < 0:
		ev.mem.ZeroFill(ev.space.Epoch, obj, whole)
	case n.Dynamic() || n.Form == partial.Zero && t.NumWords() > partial.MaxSpread:
		ev.space.Forget(ev.mem, obj, whole)
	default:
		ev.meter.Spend(budget.WorkUnits, t.NumFields())
		for i := range t.NumFields() {
			ev.remember(obj, offset+t.Offset(i), ev.space.Part(n, i))
		}
	}
}

// write stores to a static address in scratch.
func (ev *Evaluator) write(obj *partial.Object, offset int64, n *partial.Value) {
	t := n.Type
	if n.Form == partial.Aggregate || n.Dynamic() && !analysis.IsAtom(t) && t.NumWords() <= partial.MaxSpread {
		for i := range t.NumFields() {
			ev.write(obj, offset+t.Offset(i), ev.path.Extract(n, i))
		}
		return
	}
	ev.meter.Spend(budget.WorkUnits, 1)
	ev.space.MarkStored(ev.mem, n)
	ev.remember(obj, offset, n)
	if n.Form == partial.Zero && !analysis.IsAtom(t) {
		ev.path.DraftWrite(op.Clear, nil, partial.RefTo(ev.prog.Layouts.RefType(t), obj, offset))
	} else {
		ev.path.DraftStore(obj, offset, n)
	}
}

func (ev *Evaluator) clear(n *partial.Value) {
	switch {
	case n.Form == partial.Zero && n.Type.Kind() == op.Ref:
		ev.path.Trap(op.NilRef)
	case n.Form == partial.Zero:
	case n.Form == partial.View:
		ev.mustBeWritable(n.Place)
		if obj := n.Place.Object; obj.Image < 0 {
			ev.mem.ZeroFill(ev.space.Epoch, obj, n.Extent())
		} else {
			ev.space.Forget(ev.mem, obj, n.Extent())
		}
		ev.path.DraftWrite(op.Clear, nil, n)
	default:
		ev.path.Emit(op.Clear, 0, nil, true, n)
		ev.overwrite(n, n.Place)
	}
}
