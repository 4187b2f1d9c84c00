package opt

// What the calls that inlining leaves have in common: a parameter that always
// gets one constant, or that nothing uses, is not passed, and a function that
// nothing calls is dropped.

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// function is what the optimizer knows of one.
type function struct {
	census
	component int
	recursive bool
	calls     int // how many instructions call it
	depth     int // how deeply calls have been inlined into it
	effects   effects
	unpolled  work // the work that a call of it adds to its caller's
	dirty     bool // whether it has changed since it was simplified
}

// eachCall calls visit with the callee and the arguments of every call and tail call in f.
func eachCall(f *mir.Func, visit func(callee *int64, args *[]mir.Value)) {
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			if in := &f.Instrs[v]; in.Op == mir.Call {
				visit(&in.Imm, &in.Args)
			}
		}
		if end := &f.Blocks[b].End; end.Kind == mir.TailCall {
			visit(&end.Imm, &end.Args)
		}
	}
}

// components returns the components of the call graph, callees first, and notes each function's.
func (o *optimizer) components() []graph.Component[int32] {
	o.funcs = ssa.Extended(o.funcs, len(o.Program.Funcs))
	if len(o.Program.Funcs) == 1 {
		o.entryOnly[0].Nodes = ssa.Zeroed(o.entryOnly[0].Nodes, 1)
		return o.entryOnly[:]
	}
	o.Program.Calls(&o.calls)
	components := o.calls.Components()
	for i, c := range components {
		for _, fn := range c.Nodes {
			o.funcs[fn].component, o.funcs[fn].recursive = i, c.Cyclic
		}
	}
	return components
}

func (o *optimizer) dropUncalled() (changed bool) {
	p := o.Program
	p.Calls(&o.calls)
	if len(o.calls.Order()) == len(p.Funcs) {
		return false
	}
	index := make([]int64, len(p.Funcs))
	for fn := 1; fn < len(index); fn++ {
		if index[fn] = index[fn-1]; o.calls.Reachable(int32(fn)) {
			index[fn]++
		}
	}
	called := func(fn int) bool { return o.calls.Reachable(int32(fn)) }
	p.Funcs, o.funcs = keepWhere(p.Funcs, called), keepWhere(o.funcs, called)
	for _, f := range p.Funcs {
		eachCall(f, func(callee *int64, _ *[]mir.Value) { *callee = index[*callee] })
	}
	return true
}

// An argument is what all calls pass for one parameter.
type argument struct {
	seen, varies bool
	constant     int64
	used         bool
}

func (a argument) needed() bool { return a.used && a.varies }

func (o *optimizer) dropParams() (changed bool) {
	p := o.Program
	arguments := make([][]argument, len(p.Funcs))
	for fn, f := range p.Funcs {
		arguments[fn] = make([]argument, len(f.Blocks[0].Params))
	}
	for fn, f := range p.Funcs {
		surveyArguments(f, int64(fn), arguments)
	}
	for fn, f := range p.Funcs {
		eachCall(f, func(callee *int64, args *[]mir.Value) {
			had := len(*args)
			*args = keepWhere(*args, func(i int) bool { return arguments[*callee][i].needed() })
			o.funcs[fn].dirty = o.funcs[fn].dirty || len(*args) < had
		})
		if fn == 0 {
			continue
		}
		entry := &f.Blocks[0]
		for i, v := range entry.Params {
			if a := arguments[fn][i]; !a.needed() {
				f.Instrs[v].Op, f.Instrs[v].Imm = mir.Const, a.constant
				entry.Code, o.funcs[fn].dirty, changed = slices.Insert(entry.Code, 0, v), true, true
			}
		}
		entry.Params = keepWhere(entry.Params, func(i int) bool { return arguments[fn][i].needed() })
	}
	return changed
}

// surveyArguments notes what f passes, and which parameters it uses other than to pass them on to itself.
func surveyArguments(f *mir.Func, fn int64, arguments [][]argument) {
	params := f.Blocks[0].Params
	passesOn := func(callee int64, i int, v mir.Value) bool { return callee == fn && params[i] == v }
	eachCall(f, func(callee *int64, args *[]mir.Value) {
		for i, v := range *args {
			if a := &arguments[*callee][i]; !passesOn(*callee, i, v) {
				c, ok := f.Const(v)
				if a.varies = a.varies || !ok || a.seen && a.constant != c; ok {
					a.seen, a.constant = true, c
				}
			}
		}
	})
	used := make([]bool, len(f.Instrs))
	use := func(values []mir.Value, isCall bool, callee int64) {
		for i, v := range values {
			used[v] = used[v] || !isCall || !passesOn(callee, i, v)
		}
	}
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Code {
			use(f.Instrs[v].Args, f.Instrs[v].Op == mir.Call, f.Instrs[v].Imm)
		}
		end := &f.Blocks[b].End
		use(end.Args, end.Kind == mir.TailCall, end.Imm)
		for _, edge := range end.Edges {
			use(edge.Args, false, 0)
		}
	}
	for i, v := range params {
		arguments[fn][i].used = used[v]
	}
}

// summarize works out the effects of a component's functions, which all get the same.
func (o *optimizer) summarize(members []int32) {
	var all effects
	for _, fn := range members {
		o.funcs[fn].effects = 0
	}
	for _, fn := range members {
		if o.open(fn); fn != 0 {
			all |= o.effectsOfBlocks(o.Flow().Order())
		}
	}
	for _, fn := range members {
		o.funcs[fn].effects = all
	}
}
