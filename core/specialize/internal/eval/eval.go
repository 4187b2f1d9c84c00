// Package eval evaluates one instruction on partial values: it computes what is
// static, and drafts code for the rest. It follows no transfer and no call, and
// takes no decision on keys or unfolding.
//
// With code = [7, 9] and pc = 1 static, and x dynamic:
//
//	k = load code, pc    gives the constant 9, and drafts nothing
//	y = add x, k         drafts y = add x, 9
//	z = sub y, 2         drafts z = add x, 7; the first add is dropped unless y is needed
//	w = load code, 2     ends the path with a bounds trap
package eval

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// An Evaluator runs instructions on a path.
type Evaluator struct {
	path      *draft.Path
	mem       *partial.Memory // the path's
	space     *partial.Space
	pool      *partial.Pool
	prog      *analysis.Program
	meter     *budget.Meter
	drafts    *draft.Program
	keepLoads bool
}

// New returns the evaluator for a path of an attempt. If keepLoads is set, it answers no load from a dynamic view out of memory.
func New(d *draft.Program, path *draft.Path, keepLoads bool) *Evaluator {
	return &Evaluator{
		path: path, mem: &path.Mem, space: path.Space, pool: d.Pool, prog: d.Source, meter: d.Meter, drafts: d, keepLoads: keepLoads,
	}
}

// Instr evaluates an instruction that is neither a call nor opaque, and whose result is of type t.
// It returns nil if there is no result, or if the instruction traps.
func (ev *Evaluator) Instr(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	switch in.Op {
	case op.Select:
		return ev.selectOne(in, t, args[0], args[1], args[2])
	case op.Make:
		return &partial.Value{Type: t, Form: partial.Aggregate, Parts: slices.Clone(args)}
	case op.Inject:
		return &partial.Value{Type: t, Form: partial.Variant, Bits: in.Imm, Parts: slices.Clone(args)}
	case op.Extract, op.Payload:
		return ev.path.Extract(args[0], int(in.Imm))
	case op.CallMath:
		return ev.path.Pure(in.Op, in.Imm, t, args...)
	case op.Fuel, op.SafePoint:
		return ev.path.Emit(in.Op, in.Imm, nil, true, args...)
	case op.Prefetch:
		if !args[0].Dynamic() { // Scratch and constant data need not be in memory at all.
			return nil
		}
		return ev.path.Emit(in.Op, 0, nil, true, args...)
	}
	if in.Op.IsScalar() {
		return ev.compute(in, t, args)
	} else if in.Op.IsWide() {
		return ev.computeWide(in.Op, t, args)
	} else if in.Op.IsHeap() {
		return ev.onHeap(in, t, args)
	}
	return ev.access(in, t, args)
}

// Residualize keeps an opaque instruction, such as a host call, and defines its results as dynamic.
func (ev *Evaluator) Residualize(in *core.Instr, args []*partial.Value) {
	ev.path.Emit(in.Op, in.Imm, nil, true, args...)
	kept, types := ev.path.Last(), make([]*core.Type, len(in.Results))
	for i, v := range in.Results {
		types[i] = ev.path.Func.Types[v]
	}
	ev.EscapeArguments(args, true, types)
	for i, signature := range partial.Holes(types) {
		ev.path.Regs[in.Results[i]] = ev.path.Receive(kept, signature)
	}
}

// EscapeArguments accounts for what code that is not evaluated here may do with its arguments.
func (ev *Evaluator) EscapeArguments(args []*partial.Value, writes bool, results []*core.Type) {
	if !writes && !slices.ContainsFunc(results, (*core.Type).HasPointers) {
		return
	}
	if ev.prog.UsesHeap {
		ev.space.EscapeStored(ev.mem) // It may have been given their holder before.
	}
	for _, arg := range args {
		ev.space.Escape(ev.mem, arg)
		if t := arg.Type; t.HasViews() && (!t.Kind().IsView() || t.Elem().HasViews()) {
			ev.space.EscapeStored(ev.mem)
		}
	}
	if writes {
		ev.space.Clobber(ev.mem, nil)
	}
}
