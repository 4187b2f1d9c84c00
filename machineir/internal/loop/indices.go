package loop

// A loop that gathers, as sum += x[at[i]] does, waits for its loads, and half of those fetch indices. The
// gather instruction is slower still. So in an unrolled copy, one load fetches the indices of two iterations:
//
//	j = load p #0; check j < n; ...            w = load p #0; j = narrow w; check j < n; ...
//	k = load p #4; check k < n; ...     =>     k = narrow (shrs w, 32); check k < n; ...

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// indexLoad returns a load of consecutive 32-bit indices that can be done an iteration early, or NoValue.
//
// That takes a loop of one block that stores nothing, and whose every check is of such an index, so that the
// loop's test alone keeps the load in bounds.
func indexLoad(e *ssa.Editor, l *ssa.Loop) mir.Value {
	if len(l.Blocks) > 1 {
		return mir.NoValue
	}
	index := mir.NoValue
	for _, v := range e.F.Blocks[l.Header].Code {
		switch in := e.Instr(v); {
		case !in.Op.Is(mir.Acts):
		case !e.IsBounds(in) || !l.Invariant(in.Args[1]) || index != mir.NoValue && in.Args[0] != index:
			return mir.NoValue
		default:
			index = in.Args[0]
		}
	}
	if o := e.Instr(index).Op; o != mir.Ext32S && o != mir.Ext32U {
		return mir.NoValue
	}
	load := e.Instr(index).Args[0]
	in := e.Instr(load)
	if in.Op != mir.Load || in.Type != mir.I32 || in.Memory != mir.Plain || l.Invariant(load) {
		return mir.NoValue
	}
	by, _ := l.Stride(in.Args[0])
	_, extended := l.Affine(in.Args[0])
	if by != 4 || extended {
		return mir.NoValue
	}
	return load
}

// pairLoads makes one load of each two of a list, which holds what an index load has become in each copy of its loop.
func pairLoads(e *ssa.Editor, loads []mir.Value) {
	for pair := range slices.Chunk(loads, 2) {
		wide, word := *e.Instr(pair[0]), mir.NoValue
		wide.Type = mir.I64
		for i, load := range pair {
			for v := range e.EachInstr(e.Instr(load).Block) {
				if v == load && i == 0 {
					word = e.Emit(wide, wide.Args...)
				} else if v == load {
					word = e.OpImm(mir.ShrS, word, 32)
				}
			}
			in := e.Instr(load)
			*in = mir.Instr{Op: mir.Narrow, Type: mir.I32, Block: in.Block, Pos: in.Pos, Args: e.F.List(word)}
		}
	}
}
