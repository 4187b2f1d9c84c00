package engine

// A call is either unfolded, which continues the path in the callee, or goes to a
// residual function that is shared by all calls with the same keys. The signature of
// that function is the generalization of its calls and of its returns: if they are
// f({1, x}) and f({1, y}), and it always returns {2, z}, it takes one word and returns one.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
)

// A calls takes a path through calls and returns.
type calls struct {
	attempt *attempt
	drafts  *draft.Program
	policy  *policy.Policy
	path    *draft.Path
	eval    *eval.Evaluator
	joins   *joins
	loops   *loops
	jumps   *jumps
}

func (ln *calls) call(f *analysis.Func, args []*partial.Value) {
	resume := ln.path.After()
	permitted := ln.policy.MayUnfold(f, resume, ln.path.Depth())
	if !f.Recursive && permitted && ln.policy.WorthUnfolding(f, args) {
		ln.path.Unfold(f, args, resume, ln.path.Nest)
		return
	}
	args = slices.Clone(args)
	member := ln.memberOf(f, args)
	unfolds := f.Recursive && permitted && !policy.RunsGuestFunction(f, args) && ln.policy.UnfoldsRecursion(member, resume, ln.path.Nest)
	if unfolds {
		ln.path.ChargeInstr()
		ln.path.Unfold(f, args, resume, &growth.Nest{Member: member, Outer: ln.path.Nest})
		return
	}
	if member != nil && f.Recursive {
		member.Shared = true
	}
	before := ln.path.Snapshot(resume, make([]*partial.Value, resume.Defined))
	results, ok := ln.invoke(f, member, args, false)
	ln.path.Running = ok
	if ok {
		ln.path.Restore(resume, before.Values, 0, false)
		ln.path.Define(resume.Live[:resume.Defined], results)
		ln.jumps.guardKeys(before.Mem, resume)
	}
}

// memberOf returns the member for the keys of a call, or nil if none is static.
func (ln *calls) memberOf(f *analysis.Func, args []*partial.Value) *growth.Member {
	return ln.attempt.families.MemberFor(f, ln.path, args, ln.eval.StaticFields(f, args))
}

func (ln *calls) leaveFunction(results []*partial.Value) {
	f := ln.path.Caller
	if f == nil {
		ln.finish(slices.Clone(results))
		return
	}
	left := ln.path.Iter != nil
	meets := ln.path.Func.ManyExits || left || ln.path.Enumerated
	ln.path.Mem.Release(ln.path.Depth())
	ln.path.Caller, ln.path.Iter, ln.path.Nest, ln.path.Split = f.Caller, f.Iter, f.Nest, ln.path.Split || left
	ln.path.Restore(f.At, f.Values, f.Depth, f.Stamp != ln.path.Current.Stamp)
	ln.path.Define(f.At.Live[:f.At.Defined], results)
	if meets && ln.path.Split {
		ln.path.Running = false
		ln.joins.join(ln.path.Snapshot(f.At, nil))
	}
}

// finish ends the path with a return from the residual function, and widens its signature to match.
func (ln *calls) finish(values []*partial.Value) {
	ln.path.Out.Kind, ln.path.Out.Args, ln.path.Out.Pos, ln.path.Running = core.Return, values, ln.path.Position(), false
	if ln.path.Residual.Entry || ln.policy.KeepSignatures {
		return
	}
	refs := make([]*partial.Value, len(ln.path.Residual.Params))
	for i := range refs {
		refs[i] = ln.path.Residual.Arguments[partial.Slot{Index: int64(i)}]
	}
	results, fields := partial.Portables(values), ln.eval.StaticFields(ln.path.Residual.Source, refs)
	if ln.path.Residual.Returns {
		m := partial.Merger{Space: ln.path.Space}
		var a, b bool
		results, a = m.Values(ln.path.Residual.Results, results)
		fields, b = m.Values(ln.path.Residual.FieldsOut, fields)
		if !a && !b {
			return
		}
	}
	ln.path.Residual.Returns, ln.path.Residual.Results, ln.path.Residual.FieldsOut = true, results, fields
	callers := ln.path.Residual.Callers
	ln.path.Residual.Callers = nil
	for _, v := range callers {
		v.Invalidate()
	}
}

// tailCall replaces the current frame, so that a cycle of tail calls becomes a loop.
func (ln *calls) tailCall(f *analysis.Func, args []*partial.Value) {
	ln.path.Running = false
	if ln.policy.KeepTailCalls && ln.path.Caller == nil {
		ln.invoke(f, ln.memberOf(f, args), args, true)
		return
	}
	ln.path.Mem.Release(ln.path.Depth())
	st := ln.path.Snapshot(ln.drafts.Source.EntryOf(f, 0), args)
	for st.Iter != nil && st.Iter.Loop.Outer != nil {
		st.Iter = st.Iter.Loop.Outer
	}
	if st.Iter != nil && st.Iter.Loop.At == st.At {
		ln.loops.enterLoop(st)
		return
	}
	outside := *st
	outside.Iter, outside.Nest = nil, ln.path.Residual.Root.Nest
	if ln.path.Caller != nil {
		outside.Nest = ln.path.Caller.Inner
	}
	st.Iter = nil
	ln.loops.iterate(ln.loops.instanceFor(&outside), st, true)
}

// invoke emits a call of a residual function. It returns the results, or false if none come back.
func (ln *calls) invoke(f *analysis.Func, member *growth.Member, args []*partial.Value, tail bool) (results []*partial.Value, ok bool) {
	fields := ln.eval.StaticFields(f, args)
	ln.eval.Promote(f, args)
	callee := ln.unitFor(f, member, args, fields)
	w := ln.attempt.walkers[callee.Index]
	if !w.active {
		w.drain()
	}
	callee.Callers = append(callee.Callers, ln.path.Current)
	if callee.Returns && !callee.HasEffects && !w.active && !ln.policy.KeepSignatures &&
		!slices.ContainsFunc(callee.Results, func(n *partial.Value) bool { return !n.Static() }) {
		return callee.Results, true
	}
	ln.path.Emit(op.Call, 0, nil, true, args...)
	in := ln.path.Last()
	in.Callee = callee.Index + 1
	if tail {
		ln.path.Out.Instrs = ln.path.Out.Instrs[:len(ln.path.Out.Instrs)-1]
		ln.path.Out.Kind, ln.path.Out.Call, ln.path.Out.Pos = core.TailCall, in, in.Pos
	}
	if tail || !callee.Returns {
		return nil, false
	}
	ln.eval.EscapeArguments(args, f.AllEffects&(op.Writes|op.CallsHost|op.UsesHeap) != 0, f.Results)
	for i, p := range ln.drafts.Source.Pointees(f) {
		if ref := args[p.Param]; i < len(callee.FieldsOut) && ref.Exact() && ref.Place.Object.Kind != partial.ConstantData {
			if n := callee.FieldsOut[i]; n != nil && !n.Dynamic() {
				ln.path.Mem.Set(ln.path.Space.Epoch, ref.Place.Object, ref.Place.Lo+p.Offset, n)
			}
		}
	}
	for _, signature := range callee.Results {
		results = append(results, ln.path.Receive(in, signature))
	}
	return results, true
}

// unitFor returns the residual function for a call, with its signature widened to cover it.
func (ln *calls) unitFor(f *analysis.Func, member *growth.Member, args, fields []*partial.Value) *draft.Func {
	signature, aliases := partial.Portables(args), map[partial.Slot]partial.Slot{}
	holders := map[*partial.Value]partial.Slot{}
	var b partial.KeyBuffer
	if member != nil {
		for _, n := range member.Keys {
			b.Value(n)
		}
	}
	b.Number(-1)
	for i, arg := range args {
		if !arg.Type.Equal(f.Types[f.Params()[i]]) {
			b.Number(int64(i))
			b.Number(int64(arg.Type.NumFields()))
		} else if arg.Place != nil && arg.Place.Fixed != nil {
			signature[i].Place = &partial.Place{Fixed: arg.Place.Fixed}
			b.Number(int64(i))
			b.Number(int64(-1 - arg.Place.Fixed.ID))
		}
		ln.path.Space.EachHole(signature[i], arg, partial.Slot{Index: int64(i)}, func(s partial.Slot, n *partial.Value) {
			if first, ok := holders[n]; !ok {
				holders[n] = s
			} else if n.Place == nil || n.Place.Fixed == nil {
				aliases[s] = first
				for _, number := range []int64{-1 - s.Index, int64(s.Path), first.Index, int64(first.Path)} {
					b.Number(number)
				}
			}
		})
	}
	id := calleeKey{f, string(b)}
	callee := ln.attempt.callees[id]
	if callee == nil {
		ln.drafts.Meter.Spend(budget.PartialNodes, len(args))
		callee = ln.attempt.add(ln.drafts.NewFunc(f, false))
		callee.Params, callee.FieldsIn, callee.Aliases = signature, fields, aliases
		if member != nil {
			callee.Root.Nest = &growth.Nest{Member: member}
		}
		ln.attempt.callees[id] = callee
		if ln.policy.KeepSignatures {
			callee.Returns, callee.Results = true, partial.Holes(f.Results)
		}
		return callee
	}
	m := partial.Merger{Space: ln.path.Space}
	var a, c bool
	callee.Params, a = m.Values(callee.Params, signature)
	callee.FieldsIn, c = m.Values(callee.FieldsIn, fields)
	if a || c {
		callee.Root.Invalidate()
	}
	return callee
}
