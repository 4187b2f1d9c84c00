package eval

// This file starts an entry: it puts the static values in place of, or over, what the caller passes.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// startEntry binds an entry's parameters, and makes the copies of the data that it writes.
func (ev *Evaluator) startEntry() {
	for data := range ev.pool.Statics.Data {
		if ev.pool.Statics.IsCopied(data) {
			ev.reset(ev.prog.Layouts.RefType(ev.pool.Statics.Data[data].Type), ev.space.DataObject(data))
		}
	}
	for data, d := range ev.pool.Statics.Data {
		if ev.pool.Statics.IsCopied(data) {
			ev.fillCopy(ev.space.DataObject(data), 0, d.Type)
		}
	}
	for i, v := range ev.path.Residual.Source.Params() {
		n := ev.overlay(ev.argument(ev.path.Residual.Params[i], partial.Slot{Index: int64(i)}), ev.path.Residual.Statics[i])
		ev.path.Regs[v] = n
		ev.assign(n, ev.path.Residual.Statics[i])
	}
}

func (ev *Evaluator) staticNode(v *statics.Value) *partial.Value {
	if v.Data >= 0 {
		return ev.read(ev.space.DataObject(v.Data), 0, v.Type, nil)
	}
	n := &partial.Value{Type: v.Type, Form: partial.Aggregate}
	if v.Variant >= 0 {
		n.Form, n.Bits = partial.Variant, uint64(v.Variant)
	}
	ev.meter.Spend(budget.PartialNodes, 1)
	for _, part := range v.Parts {
		n.Parts = append(n.Parts, ev.staticNode(part))
	}
	return n
}

// overlay returns a dynamic value with its static fields filled in.
func (ev *Evaluator) overlay(n *partial.Value, f *statics.Field) *partial.Value {
	switch {
	case f == nil:
		return n
	case f.Value != nil:
		return ev.staticNode(f.Value)
	case n.Type.Kind() == op.Ref:
		at := partial.Place{}
		if n.Place != nil {
			at = *n.Place
		}
		if n.Form != partial.Argument {
			n = ev.path.Pure(op.View, 0, n.Type, n)
		}
		at.Fixed, n.Place = f, &at
		return n
	}
	parts := make([]*partial.Value, len(f.Fields))
	for i := range parts {
		parts[i] = ev.overlay(ev.path.Extract(n, i), ev.pool.Statics.FixedField(f, i))
	}
	return &partial.Value{Type: n.Type, Form: partial.Aggregate, Parts: parts}
}

// fillCopy drafts the stores that make part of a copy equal to its data.
func (ev *Evaluator) fillCopy(obj *partial.Object, offset int64, t *core.Type) {
	switch {
	case analysis.IsAtom(t):
		n := ev.space.Initial(obj, offset, t)
		ev.space.MarkStored(ev.mem, n)
		ev.path.DraftStore(obj, offset, n)
	case t.Kind() == op.Array && !t.HasViews():
		slice := core.SliceOf(t.Elem())
		from := ev.convertView(slice, partial.RefTo(ev.prog.Layouts.RefType(t), ev.pool.ConstantObject(obj.Image), offset))
		ev.path.DraftWrite(op.Copy, core.Int, ev.convertView(slice, partial.RefTo(ev.prog.Layouts.RefType(t), obj, offset)), from)
	default:
		ev.meter.Spend(budget.WorkUnits, t.NumFields())
		for i := range t.NumFields() {
			ev.fillCopy(obj, offset+t.Offset(i), t.Field(i).Type)
		}
	}
}

// assign gives their static values to the fields, behind n, that the program writes.
func (ev *Evaluator) assign(n *partial.Value, f *statics.Field) {
	if !ev.pool.Statics.Assigns(f) {
		return
	}
	for n.Type.Kind() == op.Ref && n.Type.Elem().Kind() == op.Ref {
		n = ev.Load(nil, n.Type.Elem(), []*partial.Value{n})
	}
	for i, sub := range f.Fields {
		switch {
		case !ev.pool.Statics.Assigns(sub):
		case n.Type.Kind() != op.Ref:
			ev.assign(ev.path.Extract(n, i), sub)
		case sub.Value == nil:
			ev.assign(ev.field(core.ViewOf(op.Ref, sub.Type, n.Type.Writable()), n, i), sub)
		case sub.Type.Kind() == op.Array:
			slice, from := core.SliceOf(sub.Type.Elem()), partial.WholeView(ev.prog.Layouts.RefType(sub.Type), ev.space.DataObject(sub.Value.Data))
			ev.copy(core.Int, ev.convertView(slice, ev.field(from.Type, n, i)), ev.convertView(slice, from))
		default:
			ev.Store([]*partial.Value{ev.field(ev.prog.Layouts.RefType(sub.Type), n, i), ev.staticNode(sub.Value)})
		}
	}
}
