package rewrite

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Pack adds a function that calls fn with the fields of the tuple behind its first parameter, and stores the
// results in the tuple behind its second. It returns its index. All the parameters and results must be storable.
func Pack(src *core.Program, fn int) (*core.Program, int) {
	p, callee := *src, src.Funcs[fn]
	f := &core.Func{Name: spareName(src, callee.Name), ParamNames: []string{"in", "out"}, InferEffects: true}
	p.Funcs = append(slices.Clip(p.Funcs), f)
	var params []*core.Type
	for _, v := range callee.Params() {
		params = append(params, callee.Types[v])
	}
	b := f.NewBlock()
	in, out := f.NewValue(core.ViewOf(op.Ref, core.TupleOf(params...), false)), f.NewValue(core.RefTo(core.TupleOf(callee.Results...)))
	f.Blocks[b].Params = []core.Value{in, out}

	call := core.Instr{Op: op.Call, Imm: uint64(fn)}
	for i, t := range params {
		field := emit(f, b, op.Field, core.ViewOf(op.Ref, t, false), uint64(i), in)
		call.Args = append(call.Args, emit(f, b, op.Load, t, 0, field))
	}
	for _, t := range callee.Results {
		call.Results = append(call.Results, f.NewValue(t))
	}
	f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, call)
	for i, v := range call.Results {
		field := emit(f, b, op.Field, core.RefTo(f.Types[v]), uint64(i), out)
		f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, core.Instr{Op: op.Store, Args: []core.Value{field, v}})
	}
	f.Blocks[b].End.Kind = core.Return
	return &p, len(p.Funcs) - 1
}

// spareName returns a name like the given one that no function has.
func spareName(p *core.Program, name string) string {
	for name += "'"; p.Func(name) >= 0; {
		name += "'"
	}
	return name
}
