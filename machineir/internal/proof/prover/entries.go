package prover

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// entries finds where each of several entries begins.
type entries struct {
	program *mir.Program
	blocks  map[mir.BlockID]int // 1 + the entry
}

// Entry implements check.Prover.
func (x *entries) Entry(b mir.BlockID) int {
	if x.blocks == nil {
		x.blocks = map[mir.BlockID]int{}
		for e := range x.program.Entries {
			x.blocks[dispatch(x.program.Funcs[0], int64(e))] = e + 1
		}
	}
	return x.blocks[b] - 1
}

// dispatch returns the first block of the entry function that a selector leads to, and that does not go on by the selector.
func dispatch(f *mir.Func, selector int64) (b mir.BlockID) {
	var eval func(v mir.Value) (int64, bool)
	eval = func(v mir.Value) (int64, bool) {
		in := &f.Instrs[v]
		if in.Op == mir.Sub || in.Op == mir.Add {
			x, xKnown := eval(in.Args[0])
			y, yKnown := f.Const(in.Args[1])
			result, _ := mir.Fold(in.Op, in.Type, in.Type, x, y)
			return result, xKnown && yKnown
		}
		return selector, in.Op == mir.CtxLoad && in.Imm == abi.Selector
	}
	for range f.Blocks {
		end := &f.Blocks[b].End
		if end.Kind != mir.Branch && end.Kind != mir.Table {
			break
		}
		x, known := eval(end.Args[0])
		if end.Kind == mir.Branch && known {
			y, _ := f.Const(end.Args[1])
			if holds := end.Cond.Holds(mir.I64, x, y); holds {
				x = 0
			} else {
				x = 1
			}
		}
		if !known || x < 0 || x >= int64(len(end.Edges)) {
			break
		}
		b = end.Edges[x].To
	}
	return b
}
