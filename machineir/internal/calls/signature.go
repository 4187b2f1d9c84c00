package calls

// What the calls that inlining leaves have in common: a parameter that always
// gets one constant, or that nothing uses, is not passed, and a function that
// nothing calls is dropped.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// DropUncalled drops the functions that the entry cannot reach, and renumbers the others.
func (g *Graph) DropUncalled() (changed bool) {
	p := g.p
	p.Calls(&g.edges)
	if len(g.edges.Order()) == len(p.Funcs) {
		return false
	}
	index := make([]int64, len(p.Funcs))
	for fn := 1; fn < len(index); fn++ {
		index[fn] = index[fn-1]
		if g.edges.Reachable(int32(fn)) {
			index[fn]++
		}
	}
	called := func(fn int) bool { return g.edges.Reachable(int32(fn)) }
	p.Funcs, g.Funcs, g.Effects = ssa.KeepWhere(p.Funcs, called), ssa.KeepWhere(g.Funcs, called), ssa.KeepWhere(g.Effects, called)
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

// DropParams drops the parameters that are not needed, and marks the functions that change as dirty.
func (g *Graph) DropParams() (changed bool) {
	p := g.p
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
			*args = ssa.KeepWhere(*args, func(i int) bool { return arguments[*callee][i].needed() })
			g.Funcs[fn].Dirty = g.Funcs[fn].Dirty || len(*args) < had
		})
		if fn == 0 {
			continue
		}
		entry := &f.Blocks[0]
		for i, v := range entry.Params {
			if a := arguments[fn][i]; !a.needed() {
				f.Instrs[v].Op, f.Instrs[v].Imm = mir.Const, a.constant
				entry.Code, g.Funcs[fn].Dirty, changed = slices.Insert(entry.Code, 0, v), true, true
			}
		}
		keepParams(f, func(i int) bool { return arguments[fn][i].needed() })
	}
	return changed
}

// keepParams filters a function's parameters, and renumbers the views that name them.
func keepParams(f *mir.Func, keep func(i int) bool) {
	entry := &f.Blocks[0]
	old := slices.Clone(entry.Params)
	entry.Params = ssa.KeepWhere(entry.Params, keep)
	if len(entry.Params) == len(old) {
		return
	}
	f.RenumberViews(mir.ParamView, func(i int) int { return slices.Index(entry.Params, old[i]) })
}

// surveyArguments notes what f passes, and which parameters it uses other than to pass them on to itself.
func surveyArguments(f *mir.Func, fn int64, arguments [][]argument) {
	params := f.Blocks[0].Params
	passesOn := func(callee int64, i int, v mir.Value) bool { return callee == fn && params[i] == v }
	eachCall(f, func(callee *int64, args *[]mir.Value) {
		for i, v := range *args {
			if a := &arguments[*callee][i]; !passesOn(*callee, i, v) {
				c, ok := f.Const(v)
				a.varies = a.varies || !ok || a.seen && a.constant != c
				if ok {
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
