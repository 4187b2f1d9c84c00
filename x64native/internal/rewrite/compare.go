package rewrite

// Errors compare as numbers, which is right unless Go has marked one of them as possibly
// the same as an error with another number. So before
//
//	same = eq x, y
//
// comes the call of a function that the optimizer inlines, and that lets Go end the run:
//
//	if (x | y) & mark != 0 { host "compare errors"(x, y) }
//
// Comparisons with nil need nothing, nor do programs that get no error from Go.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// CompareErrors is the name of the host that is shown two errors before they are compared.
const CompareErrors = "compare errors"

// GuardComparisons returns the program with that host after its own, or the program itself if it needs none.
func GuardComparisons(src *core.Program, entries []int, mark uint64) *core.Program {
	if !receivesErrors(src, entries) {
		return src
	}
	p, guarded := src.Fork(), false
	for _, f := range p.Funcs {
		f.InferEffects = true
		g := comparisonGuard{f: f, callee: uint64(len(p.Funcs)), nils: nilErrors(f)}
		for b := range f.Blocks {
			guarded = g.block(&f.Blocks[b]) || guarded
		}
	}
	if !guarded {
		return src
	}
	p.Funcs = append(p.Funcs, comparisonCheck(len(p.Hosts), mark))
	p.Hosts = append(slices.Clip(p.Hosts), core.Host{Name: CompareErrors, Params: []*core.Type{core.Error, core.Error}})
	return p
}

func receivesErrors(p *core.Program, entries []int) bool {
	return slices.ContainsFunc(p.Hosts, func(h core.Host) bool { return slices.ContainsFunc(h.Results, HoldsError) }) ||
		slices.ContainsFunc(entries, func(fn int) bool {
			f := p.Funcs[fn]
			return slices.ContainsFunc(f.Params(), func(v core.Value) bool { return HoldsError(f.Types[v]) })
		})
}

// HoldsError reports whether a value of type t holds the number of an error, other than behind a view.
func HoldsError(t *core.Type) bool {
	if t.Kind() == op.Array {
		return HoldsError(t.Elem())
	}
	for i := range t.NumFields() {
		if HoldsError(t.Field(i).Type) {
			return true
		}
	}
	return t == core.Error
}

// nilErrors returns which values of f are the constant 0.
func nilErrors(f *core.Func) []bool {
	nils := make([]bool, len(f.Types))
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if in.Op == op.Zero || in.Op == op.Const && in.Imm == 0 {
				nils[in.Results[0]] = true
			}
		}
	}
	return nils
}

type comparisonGuard struct {
	f      *core.Func
	callee uint64
	nils   []bool
}

// block guards the comparisons of a block, those of a switch included, and reports whether it has any.
func (g *comparisonGuard) block(b *core.Block) bool {
	instrs := make([]core.Instr, 0, len(b.Instrs))
	check := func(pos core.Pos, x, y core.Value) {
		instrs = append(instrs, core.Instr{Op: op.Call, Pos: pos, Imm: g.callee, Args: []core.Value{x, y}})
	}
	for _, in := range b.Instrs {
		if in.Op == op.Eq || in.Op == op.Ne {
			if x, y := in.Args[0], in.Args[1]; (g.isError(x) || g.isError(y)) && !g.nils[x] && !g.nils[y] {
				check(in.Pos, x, y)
			}
		}
		instrs = append(instrs, in)
	}
	if end := &b.End; end.Kind == core.Switch && g.isError(end.Args[0]) {
		for _, number := range end.Cases {
			if number != 0 {
				v := g.f.NewValue(core.Error)
				instrs = append(instrs, core.Instr{Op: op.Const, Pos: end.Pos, Imm: number, Results: []core.Value{v}})
				check(end.Pos, end.Args[0], v)
			}
		}
	}
	changed := len(instrs) > len(b.Instrs)
	b.Instrs = instrs
	return changed
}

func (g *comparisonGuard) isError(v core.Value) bool { return g.f.Types[v] == core.Error }

// comparisonCheck returns the function that calls the host if either of two errors has the mark.
func comparisonCheck(host int, mark uint64) *core.Func {
	f := &core.Func{Name: CompareErrors, InferEffects: true}
	start, ask, done := f.NewBlock(), f.NewBlock(), f.NewBlock()
	pair := []core.Value{f.NewValue(core.Error), f.NewValue(core.Error)}
	f.Blocks[start].Params = pair
	marks := emit(f, start, op.And, core.U32, 0, emit(f, start, op.Or, core.U32, 0, pair...), emit(f, start, op.Const, core.U32, mark))
	marked := emit(f, start, op.Truth, core.Bool, 0, marks)
	f.Blocks[start].End = core.End{Kind: core.Branch, Args: []core.Value{marked}, Edges: []core.Edge{{To: ask}, {To: done}}}
	f.Blocks[ask].Instrs = []core.Instr{{Op: op.CallHost, Imm: uint64(host), Args: pair}}
	f.Blocks[ask].End = core.End{Kind: core.Jump, Edges: []core.Edge{{To: done}}}
	f.Blocks[done].End = core.End{Kind: core.Return}
	return f
}
