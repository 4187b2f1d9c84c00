package eval

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// access evaluates an op on views. It returns nil if there is no result, or if the op traps.
func (ev *Evaluator) access(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	if (in.Op == op.Load || in.Op == op.Index) && len(args) == 2 && args[0].Form == partial.View {
		ev.path.NoteLookup(in, args[0].Place.Object, args[1])
	}
	switch in.Op {
	case op.Scratch:
		return ev.allocate(in, t, ev.path.Depth())
	case op.Data:
		return partial.WholeView(t, ev.space.DataObject(int(in.Imm)))
	case op.Len, op.Cap, op.IsNil, op.Same:
		return ev.inspect(in.Op, t, args)
	case op.Index:
		return ev.index(t, args[0], args[1])
	case op.Field:
		return ev.field(t, args[0], int(in.Imm))
	case op.Reslice:
		return ev.reslice(args)
	case op.View:
		return ev.convertView(t, args[0])
	case op.Load:
		return ev.Load(in, t, args)
	case op.Store:
		ev.Store(args)
	case op.Clear:
		ev.clear(args[0])
	case op.Copy:
		return ev.copy(t, args[0], args[1])
	default:
		return ev.onBytes(in, t, args)
	}
	return nil
}

func (ev *Evaluator) inspect(o op.Op, t *core.Type, args []*partial.Value) *partial.Value {
	x, y := args[0], args[len(args)-1]
	switch {
	case o == op.IsNil && ev.nonNil(x):
		return ev.pool.Truth(false)
	case x.Dynamic() || y.Dynamic():
	case o == op.IsNil:
		return ev.pool.Truth(x.Form == partial.Zero)
	case o == op.Len || o == op.Cap && x.Form == partial.Zero:
		return ev.pool.Shared(t, uint64(x.Length()))
	case o == op.Cap && x.Sized():
		return partial.Scalar(t, uint64(x.Capacity()))
	case o == op.Same && (x.Form == partial.Zero || y.Form == partial.Zero):
		return ev.pool.Truth(x.Form == y.Form)
	case o == op.Same && x.Type.Elem().Size() > 0:
		return ev.pool.Truth(x.Place.Object == y.Place.Object && x.Place.Lo == y.Place.Lo)
	}
	return ev.path.Pure(o, 0, t, args...)
}

// nonNil reports whether a view is known not to be nil.
func (ev *Evaluator) nonNil(n *partial.Value) bool {
	if n.Form == partial.Argument && n.Object() != nil {
		_, used := ev.mem.Find(n.Place.Object)
		return used && n.Type.Kind() == op.Ref
	}
	return n.Form == partial.View || n.Form == partial.Result && (n.Def.Op == op.Index || n.Def.Op == op.Field || n.Def.Op == op.New || n.Def.Op == op.Box)
}

// staticAddress returns the offset that a ref, or a view and an index, names in
// its object, if that is static. If the access is sure to trap, it ends the path.
func (ev *Evaluator) staticAddress(args []*partial.Value) (offset int64, static bool) {
	switch n, i := args[0], args[len(args)-1]; {
	case n.Form == partial.Zero && n.Type.Kind() == op.Ref:
		ev.path.Trap(op.NilRef)
	case n.Form == partial.Zero:
		ev.path.Trap(op.Bounds)
	case n.Dynamic() || i.Dynamic():
	case len(args) == 1:
		return n.Place.Lo, true
	case i.AsIndex() < 0 || i.AsIndex() >= n.Length():
		ev.path.Trap(op.Bounds)
	default:
		return n.Place.Lo + i.AsIndex()*partial.Element(n.Type).Size(), true
	}
	return 0, false
}

func (ev *Evaluator) index(t *core.Type, n, i *partial.Value) *partial.Value {
	offset, static := ev.staticAddress([]*partial.Value{n, i})
	if static {
		return ev.pool.SharedRef(t, n.Place.Object, offset)
	} else if !ev.path.Running {
		return nil
	}
	ref := ev.path.Emit(op.Index, 0, t, true, n, i)
	ref.Place = partial.ElementAt(n, i)
	return ref
}

func (ev *Evaluator) field(t *core.Type, n *partial.Value, i int) *partial.Value {
	offset := n.Type.Elem().Offset(i)
	switch n.Form {
	case partial.Zero:
		return ev.path.Trap(op.NilRef)
	case partial.View:
		return ev.pool.SharedRef(t, n.Place.Object, n.Place.Lo+offset)
	}
	ref := ev.path.Emit(op.Field, uint64(i), t, !ev.nonNil(n), n)
	if n.Place == nil {
		return ref
	}
	at := *n.Place
	if at.Exact {
		at.Span = analysis.Span{Lo: at.Lo + offset, Hi: at.Lo + offset + t.Elem().Size()}
	}
	if n.Form == partial.Argument && at.Object != nil && !ev.nonNil(n) {
		ev.mem.Edit(ev.space.Epoch, at.Object)
	}
	at.Fixed = ev.pool.Statics.FixedField(at.Fixed, i)
	if at.Fixed != nil && at.Fixed.Value != nil {
		return partial.WholeView(t, ev.space.DataObject(at.Fixed.Value.Data))
	}
	ref.Place = &at
	return ref
}

func (ev *Evaluator) reslice(args []*partial.Value) *partial.Value {
	n, static := args[0], true
	for _, bound := range args[1:] {
		static = static && bound.Form == partial.Constant
	}
	if !static || !n.Sized() {
		r := ev.path.Emit(op.Reslice, 0, n.Type, true, args...)
		r.Place = partial.Within(n)
		return r
	}
	low, high, limit := args[1].AsIndex(), args[2].AsIndex(), n.Capacity()
	if len(args) == 4 {
		limit = args[3].AsIndex()
	}
	if low < 0 || low > high || high > limit || limit > n.Capacity() {
		return ev.path.Trap(op.Bounds)
	} else if n.Type.Kind() != op.Slice {
		limit = high
	}
	size := n.Type.Elem().Size()
	at := &partial.Place{Object: n.Place.Object, Span: analysis.Span{Lo: n.Place.Lo + low*size, Hi: n.Place.Lo + limit*size}, Length: high - low, Exact: true}
	return &partial.Value{Type: n.Type, Form: partial.View, Place: at}
}

func (ev *Evaluator) convertView(t *core.Type, n *partial.Value) *partial.Value {
	sameKind := t.Kind() == n.Type.Kind()
	switch {
	case n.Form == partial.Zero && (sameKind || t.Kind() != op.Ref && n.Type.Kind() != op.Ref):
		return partial.ZeroOf(t)
	case n.Form == partial.View && sameKind:
		return &partial.Value{Type: t, Form: partial.View, Place: n.Place}
	case n.Form != partial.View:
		r := ev.path.Emit(op.View, 0, t, !sameKind && (t.Kind() == op.Ref || n.Type.Kind() == op.Ref), n)
		r.Place = n.Place
		return r
	case t.Kind() != op.Ref:
		at := &partial.Place{Object: n.Place.Object, Span: analysis.Span{Lo: n.Place.Lo, Hi: n.Place.Lo + n.Length()*t.Elem().Size()}, Length: n.Length(), Exact: true}
		return &partial.Value{Type: t, Form: partial.View, Place: at}
	case n.Length() < int64(t.Elem().NumFields()):
		return ev.path.Trap(op.Bounds)
	}
	return partial.RefTo(t, n.Place.Object, n.Place.Lo)
}

// allocate returns a ref to scratch that belongs to the frame at a depth, or outlasts all frames if that is negative.
func (ev *Evaluator) allocate(in *core.Instr, t *core.Type, depth int32) *partial.Value {
	obj, fresh := ev.space.ScratchAt(in, depth, t.Elem())
	if fresh {
		obj.Name = ev.path.Func.NameOf(in.Results[0])
		if cell := ev.prog.Relevance.ScratchCell(ev.path.Func, in); cell != nil {
			obj.KeyCells = cell
		}
	}
	return ev.reset(t, obj)
}

// reset gives scratch its initial contents, and returns the ref to it.
func (ev *Evaluator) reset(t *core.Type, obj *partial.Object) *partial.Value {
	ev.mem.Reinitialize(ev.space.Epoch, obj)
	ref := partial.WholeView(t, obj)
	ev.path.DraftWrite(op.Scratch, nil, ref)
	return ref
}
