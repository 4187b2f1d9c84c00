package opt

// Bytes that are loaded one by one and shifted into a word become one load,
// and a load that is only extended becomes an extending load. Each old load must
// have no other use, or it would be repeated.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxWidenedSpan = 64 // instructions, from the first load to the word

// eachOperand calls visit with every list of operands in a block.
func eachOperand(f *mir.Func, block *mir.Block, visit func([]mir.Value)) {
	for _, v := range block.Code {
		visit(f.Instrs[v].Args)
	}
	visit(block.End.Args)
	for _, edge := range block.End.Edges {
		visit(edge.Args)
	}
}

func (o *optimizer) widenLoads() (changed bool) {
	f := o.F
	o.uses = ssa.Zeroed(o.uses, len(f.Instrs))
	for b := range f.Blocks {
		eachOperand(f, &f.Blocks[b], func(values []mir.Value) {
			for _, v := range values {
				o.uses[v]++
			}
		})
	}
	for b := range mir.BlockID(len(f.Blocks)) {
		// From last to first, so that a word is seen before its parts.
		code, reversed := f.Blocks[b].Code, o.scratch[:0]
		for i, v := range slices.Backward(code) {
			reversed = append(reversed, v)
			if w, ok := o.wordAt(code[:i+1]); ok {
				o.Block, f.Blocks[b].Code, changed = b, nil, true
				o.loadWord(w, v)
				slices.Reverse(f.Blocks[b].Code)
				reversed = append(reversed, f.Blocks[b].Code...)
			}
		}
		slices.Reverse(reversed)
		f.Blocks[b].Code, o.scratch = append(code[:0], reversed...), reversed
	}
	return changed
}

// A word is a value that one load can give.
type word struct {
	loads  [8]mir.Value // by their place in the word, from the lowest byte
	count  int
	load   mir.Op
	lowest mir.Value // the load with the lowest address
	swap   bool
}

// wordAt reports whether the last instruction of code is a word.
func (o *optimizer) wordAt(code []mir.Value) (w word, ok bool) {
	v := code[len(code)-1]
	switch in := o.Instr(v); {
	case !in.Type.IsInt() || o.uses[v] == 0:
		return w, false
	case in.Op == mir.Ext32S && o.Instr(in.Args[0]).Op == mir.Load && o.F.Type(in.Args[0]) == mir.I32 && o.uses[in.Args[0]] == 1:
		w.loads[0], w.count, w.load, w.lowest = in.Args[0], 1, mir.Load32S, in.Args[0]
	case in.Op != mir.Or && in.Op != mir.Add || !o.gatherBytes(&w, in.Args[0], 0) || !o.gatherBytes(&w, in.Args[1], 0) || !o.arrange(&w, in.Type):
		return w, false
	}
	// The loads must be near, with nothing written since.
	missing := w.count
	for _, v := range slices.Backward(code[max(0, len(code)-maxWidenedSpan):]) {
		if o.effectsOf(o.Instr(v))&^reads != 0 {
			break
		}
		if slices.Contains(w.loads[:], v) {
			if missing--; missing == 0 {
				return w, true
			}
		}
	}
	return w, false
}

func (o *optimizer) gatherBytes(w *word, v mir.Value, depth int) bool {
	only := func(v mir.Value) bool { return int(v) < len(o.uses) && o.uses[v] == 1 }
	if in := o.Instr(v); in.Op == mir.Or || in.Op == mir.Add {
		return only(v) && depth < len(w.loads) && o.gatherBytes(w, in.Args[0], depth+1) && o.gatherBytes(w, in.Args[1], depth+1)
	}
	var shift int64
	if x, by, ok := o.withConst(v, mir.Shl); ok && only(v) {
		v, shift = x, by
	}
	if x, _ := o.operands(v, mir.Ext32U); x != mir.NoValue && only(v) {
		v = x
	}
	if o.Instr(v).Op != mir.Load8U || !only(v) || shift&^56 != 0 || w.loads[shift/8] != mir.NoValue {
		return false
	}
	w.loads[shift/8] = v
	w.count++
	return true
}

// arrange reports whether the bytes are adjacent in memory, in one order or the other, and chooses the load of type t.
func (o *optimizer) arrange(w *word, t mir.Type) bool {
	if w.count&(w.count-1) != 0 || w.count > t.Size() || slices.Contains(w.loads[:w.count], mir.NoValue) {
		return false
	}
	first := o.Instr(w.loads[0])
	step := o.Instr(w.loads[1]).Imm - first.Imm
	for i, v := range w.loads[:w.count] {
		if in := o.Instr(v); in.Args[0] != first.Args[0] || in.Imm != first.Imm+int64(i)*step {
			return false
		}
	}
	if w.lowest, w.swap = w.loads[0], step < 0; w.swap {
		w.lowest = w.loads[w.count-1]
	}
	switch w.count {
	case t.Size():
		w.load = mir.Load
	case 4:
		w.load = mir.Load32U
	default:
		w.load = mir.Load16U
	}
	return facts.Magnitude(step) == 1
}

// loadWord emits a word, and makes v a copy of it.
func (o *optimizer) loadWord(w word, v mir.Value) {
	load := *o.Instr(w.lowest)
	load.Op, load.Type, o.Pos = w.load, o.F.Type(v), load.Pos
	result := o.Emit(load, load.Args...)
	if w.swap {
		result = o.OpImm(mir.ShrU, o.Op(mir.ByteSwap, result), int64(load.Type.Bits())-8*int64(w.count))
	}
	o.makeCopy(v, result)
	for _, old := range w.loads[:w.count] {
		o.uses[old] = 0
	}
}
