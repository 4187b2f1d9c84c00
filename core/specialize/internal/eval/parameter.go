package eval

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// BindParameters gives the parameters their values, at the start of the residual function.
func (ev *Evaluator) BindParameters() {
	f := ev.path.Residual.Source
	if ev.path.Residual.Entry {
		ev.startEntry()
		return
	}
	for i, v := range f.Params() {
		n := ev.argument(ev.path.Residual.Params[i], partial.Slot{Index: int64(i)})
		if !n.Type.Equal(f.Types[v]) {
			n = ev.unpack(i, n, f.Types[v])
		}
		ev.path.Regs[v] = n
	}
	for i, p := range ev.prog.Pointees(f) {
		if n, ref := ev.path.Residual.FieldsIn[i], ev.path.Regs[f.Params()[p.Param]]; n != nil && !n.Dynamic() && ref.Form == partial.Argument {
			ev.mem.Set(ev.space.Epoch, ref.Place.Object, p.Offset, n)
		}
	}
}

// argument returns the value of a parameter, or part of one, with the given signature.
func (ev *Evaluator) argument(signature *partial.Value, s partial.Slot) *partial.Value {
	if signature.Compound() {
		return partial.Rebuild(signature, func(i int, part *partial.Value) *partial.Value { return ev.argument(part, ev.pool.PartOf(s, i)) })
	} else if !signature.Dynamic() {
		return signature
	}
	if first, ok := ev.path.Residual.Aliases[s]; ok && ev.path.Residual.IsParameter(first) {
		s = first
	}
	n := ev.path.Residual.Arguments[s]
	if n == nil {
		n = &partial.Value{Type: signature.Type, Form: partial.Argument, Bits: uint64(s.Index)}
		ev.path.Residual.Arguments[s] = n
		if n.Type.Kind().IsView() {
			n.Place = ev.space.Borrow(n.Type)
			n.Place.Object.Self = n
			ev.space.Regions = append(ev.space.Regions, n.Place.Object)
			n.Place.Object.Name = ev.path.Residual.Source.NameOf(ev.path.Residual.Source.Params()[s.Index])
			if signature.Place != nil {
				n.Place.Fixed = signature.Place.Fixed
			}
		}
	}
	return n
}

// unpack returns a view of type t on a copy of the elements that were passed by value.
func (ev *Evaluator) unpack(param int, elements *partial.Value, t *core.Type) *partial.Value {
	obj := ev.space.Promoted(param, elements.Type)
	ev.reset(ev.prog.Layouts.RefType(obj.Type), obj)
	ev.write(obj, 0, elements)
	return partial.WholeView(t, obj)
}

// StaticFields returns what is static of f's pointees, given its arguments.
func (ev *Evaluator) StaticFields(f *analysis.Func, args []*partial.Value) []*partial.Value {
	list := ev.prog.Pointees(f)
	fields := make([]*partial.Value, len(list))
	for i, p := range list {
		if ref := args[p.Param]; ref != nil && ref.Exact() && ev.nonNil(ref) && ref.Place.Object.Kind != partial.ConstantData {
			if n := ev.space.Known(ev.mem, ref.Place.Object, ref.Place.Lo+p.Offset, p.Type); n != nil && !partial.Portable(n).Dynamic() {
				fields[i] = partial.Portable(n)
			}
		}
	}
	return fields
}

// maxPromoted is the most words that are passed by value in place of a view: as many as there are registers.
const maxPromoted = 16

// Promote replaces each short view of scratch that f only reads, such as a guest
// call's arguments on the guest's stack, by an array of its elements. The
// scratch then need not exist, and what is static in it stays so in the callee.
func (ev *Evaluator) Promote(f *analysis.Func, args []*partial.Value) {
	for i, n := range args {
		if n.Form != partial.View || n.Type.Kind() == op.Ref || n.Place.Object.Kind != partial.Scratch || n.Type.Elem().HasViews() ||
			n.Place.Length*int64(n.Type.Elem().NumWords()) > maxPromoted || !n.Sized() ||
			!ev.prog.OnlyReads(f, f.Params()[i]) || f.AllEffects&(op.Writes|op.CallsHost|op.UsesHeap) != 0 && ev.reachesOtherwise(args, i) {
			continue
		}
		args[i] = ev.read(n.Place.Object, n.Place.Lo, core.ArrayOf(int(n.Place.Length), n.Type.Elem()), nil)
	}
}

// reachesOtherwise reports whether a callee might get at the memory of argument i by another way.
func (ev *Evaluator) reachesOtherwise(args []*partial.Value, i int) bool {
	obj := args[i].Place.Object
	at, present := ev.mem.Find(obj)
	found := !present || !ev.mem.Objects[at].Escaped.Empty() || !ev.mem.Objects[at].Stored.Empty()
	for j, other := range args {
		other.EachLeaf(func(n *partial.Value) { found = found || j != i && n.Object() == obj })
	}
	return found
}
