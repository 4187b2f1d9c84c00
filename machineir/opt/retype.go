package opt

// An interpreter keeps floats in integer cells, so its residual passes their bits
// from block to block. Parameters that edges connect form a web, and a web
// whose values mostly come from floats and go to floats becomes a web of floats.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

type web struct {
	parent mir.Value // NoValue for a web's representative
	saving int32     // the casts that retyping removes, less those that it adds
}

// webOf returns the representative of an integer block parameter's web, or NoValue for any other value.
func (o *optimizer) webOf(v mir.Value) mir.Value {
	if in := o.Instr(v); in.Op != mir.Param || in.Block == 0 || !in.Type.IsInt() {
		return mir.NoValue
	}
	for o.webs[v].parent != mir.NoValue {
		if above := o.webs[o.webs[v].parent].parent; above != mir.NoValue {
			o.webs[v].parent = above
		}
		v = o.webs[v].parent
	}
	return v
}

func (o *optimizer) retypeWebs() (changed bool) {
	f, order := o.F, o.Flow().Order()
	o.webs = ssa.Zeroed(o.webs, len(f.Instrs))
	for _, b := range order {
		o.weighWebs(&f.Blocks[b])
	}
	var retyped []mir.Value
	for _, b := range order[1:] {
		for _, p := range f.Blocks[b].Params {
			if w := o.webOf(p); w != mir.NoValue && o.webs[w].saving > 0 {
				retyped = append(retyped, p)
			}
		}
	}
	for _, p := range retyped {
		o.retypeParam(p)
	}
	return len(retyped) > 0
}

func (o *optimizer) weighWebs(block *mir.Block) {
	weigh := func(v mir.Value, saving int32) {
		if !block.Cold {
			o.webs[o.webOf(v)].saving += saving
		}
	}
	for _, v := range block.Code {
		for _, arg := range o.Instr(v).Args {
			if in := o.Instr(v); in.Op == mir.Bitcast {
				weigh(arg, 1)
			} else {
				weigh(arg, -1)
			}
		}
	}
	for _, arg := range block.End.Args {
		weigh(arg, -1)
	}
	for _, edge := range block.End.Edges {
		for i, arg := range edge.Args {
			param := o.F.Blocks[edge.To].Params[i]
			switch to, from := o.webOf(param), o.webOf(arg); {
			case to == from || o.Instr(arg).Op == mir.Const:
			case from != mir.NoValue:
				o.webs[to].saving, o.webs[from].parent = o.webs[to].saving+o.webs[from].saving, to
			case o.Instr(arg).Op == mir.Bitcast:
				weigh(param, 1)
			default:
				weigh(param, -1)
			}
		}
	}
}

// retypeParam replaces a parameter with a float, and casts on both sides of it, for the simplifier to cancel.
func (o *optimizer) retypeParam(p mir.Value) {
	f, b, t := o.F, o.Instr(p).Block, mir.F64
	if f.Type(p) == mir.I32 {
		t = mir.F32
	}
	i := slices.Index(f.Blocks[b].Params, p)
	for _, r := range o.Entries(b) {
		o.Block, o.Pos = r.From, f.Blocks[r.From].End.Pos
		o.EdgeAt(r).Args[i] = o.Convert(mir.Bitcast, t, o.EdgeAt(r).Args[i])
	}
	float := f.New(mir.Instr{Op: mir.Param, Type: t, Block: b})
	o.Instr(p).Op, o.Instr(p).Args = mir.Bitcast, f.List(float)
	f.Blocks[b].Params[i], f.Blocks[b].Code = float, slices.Insert(f.Blocks[b].Code, 0, p)
}
