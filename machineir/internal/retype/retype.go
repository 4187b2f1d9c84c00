// Package retype makes floats of the integers that only carry the bits of floats.
//
// An interpreter keeps floats in integer cells, so its residual passes their bits
// from block to block. Parameters that edges connect form a web, and a web
// whose values mostly come from floats and go to floats becomes a web of floats.
// CoreVM0's branch_mix, which would otherwise move its sum between register files twice an iteration, gets 2.5 times as fast.
package retype

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A Retyper keeps its buffer from one function to the next. The zero value is ready to use.
type Retyper struct {
	e    *ssa.Editor
	webs []web // by value: a union-find forest
}

type web struct {
	parent mir.Value // NoValue for a web's representative
	saving int32     // the casts that retyping removes, less those that it adds
}

// webOf returns the representative of an integer block parameter's web, or NoValue for any other value.
func (t *Retyper) webOf(v mir.Value) mir.Value {
	if in := t.e.Instr(v); in.Op != mir.Param || in.Block == 0 || !in.Type.IsInt() {
		return mir.NoValue
	}
	for t.webs[v].parent != mir.NoValue {
		if above := t.webs[t.webs[v].parent].parent; above != mir.NoValue {
			t.webs[v].parent = above
		}
		v = t.webs[v].parent
	}
	return v
}

// Run retypes the webs for which that saves casts.
func (t *Retyper) Run(e *ssa.Editor) (changed bool) {
	f, order := e.F, e.Flow().Order()
	t.e, t.webs = e, ssa.Zeroed(t.webs, len(f.Instrs))
	for _, b := range order {
		t.weighWebs(&f.Blocks[b])
	}
	var retyped []mir.Value
	for _, b := range order[1:] {
		for _, p := range f.Blocks[b].Params {
			if w := t.webOf(p); w != mir.NoValue && t.webs[w].saving > 0 {
				retyped = append(retyped, p)
			}
		}
	}
	for _, p := range retyped {
		retypeParam(t.e, p)
	}
	return len(retyped) > 0
}

func (t *Retyper) weighWebs(block *mir.Block) {
	weigh := func(v mir.Value, saving int32) {
		if !block.Cold {
			t.webs[t.webOf(v)].saving += saving
		}
	}
	for _, v := range block.Code {
		for _, arg := range t.e.Instr(v).Args {
			if in := t.e.Instr(v); in.Op == mir.Bitcast {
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
			param := t.e.F.Blocks[edge.To].Params[i]
			switch to, from := t.webOf(param), t.webOf(arg); {
			case to == from || t.e.Instr(arg).Op == mir.Const:
			case from != mir.NoValue:
				t.webs[to].saving, t.webs[from].parent = t.webs[to].saving+t.webs[from].saving, to
			case t.e.Instr(arg).Op == mir.Bitcast:
				weigh(param, 1)
			default:
				weigh(param, -1)
			}
		}
	}
}

// retypeParam replaces a parameter with a float, and casts on both sides of it, for the simplifier to cancel.
func retypeParam(e *ssa.Editor, p mir.Value) {
	f, b, t := e.F, e.Instr(p).Block, mir.F64
	if f.Type(p) == mir.I32 {
		t = mir.F32
	}
	i := slices.Index(f.Blocks[b].Params, p)
	for _, r := range e.Entries(b) {
		e.Block, e.Pos = r.From, f.Blocks[r.From].End.Pos
		e.EdgeAt(r).Args[i] = e.Convert(mir.Bitcast, t, e.EdgeAt(r).Args[i])
	}
	float := f.New(mir.Instr{Op: mir.Param, Type: t, Block: b})
	e.Instr(p).Op, e.Instr(p).Args = mir.Bitcast, f.List(float)
	f.Blocks[b].Params[i], f.Blocks[b].Code = float, slices.Insert(f.Blocks[b].Code, 0, p)
}
