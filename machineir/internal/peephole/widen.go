package peephole

// Bytes that are loaded one by one and shifted into a word become one load,
// and a load that is only extended becomes an extending load. Each old load must
// have no other use, or it would be repeated.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxWidenedSpan = 64 // instructions, from the first load to the word

// A Widener keeps its buffers from one function to the next. The zero value is ready to use.
type Widener struct {
	e        *ssa.Editor
	uses     []int32 // by value
	reversed []mir.Value
}

// Run widens loads, given the effects of each function.
func (p *Widener) Run(e *ssa.Editor, callees []alias.Effects) (changed bool) {
	f := e.F
	p.e, p.uses = e, ssa.Zeroed(p.uses, len(f.Instrs))
	for b := range f.Blocks {
		ssa.EachOperand(f, &f.Blocks[b], func(values []mir.Value) {
			for _, v := range values {
				p.uses[v]++
			}
		})
	}
	for b := range mir.BlockID(len(f.Blocks)) {
		// From last to first, so that a word is seen before its parts.
		code, reversed := f.Blocks[b].Code, p.reversed[:0]
		for i, v := range slices.Backward(code) {
			reversed = append(reversed, v)
			if w, ok := p.wordAt(code[:i+1], callees); ok {
				p.e.Block, f.Blocks[b].Code, changed = b, nil, true
				p.loadWord(w, v)
				slices.Reverse(f.Blocks[b].Code)
				reversed = append(reversed, f.Blocks[b].Code...)
			}
		}
		slices.Reverse(reversed)
		f.Blocks[b].Code, p.reversed = append(code[:0], reversed...), reversed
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
func (p *Widener) wordAt(code []mir.Value, callees []alias.Effects) (w word, ok bool) {
	v := code[len(code)-1]
	switch in := p.e.Instr(v); {
	case !in.Type.IsInt() || p.uses[v] == 0:
		return w, false
	case in.Op == mir.Ext32S && p.e.Instr(in.Args[0]).Op == mir.Load && p.e.F.Type(in.Args[0]) == mir.I32 && p.uses[in.Args[0]] == 1:
		w.loads[0], w.count, w.load, w.lowest = in.Args[0], 1, mir.Load32S, in.Args[0]
	case in.Op != mir.Or && in.Op != mir.Add || !p.gatherBytes(&w, in.Args[0], 0) || !p.gatherBytes(&w, in.Args[1], 0) || !arrange(p.e, &w, in.Type):
		return w, false
	}
	// The loads must be near, with nothing written since.
	missing := w.count
	for _, v := range slices.Backward(code[max(0, len(code)-maxWidenedSpan):]) {
		if alias.EffectsOf(p.e, callees, p.e.Instr(v))&^alias.Reads != 0 {
			break
		}
		if slices.Contains(w.loads[:], v) {
			missing--
			if missing == 0 {
				return w, true
			}
		}
	}
	return w, false
}

func (p *Widener) gatherBytes(w *word, v mir.Value, depth int) bool {
	only := func(v mir.Value) bool { return int(v) < len(p.uses) && p.uses[v] == 1 }
	if in := p.e.Instr(v); in.Op == mir.Or || in.Op == mir.Add {
		return only(v) && depth < len(w.loads) && p.gatherBytes(w, in.Args[0], depth+1) && p.gatherBytes(w, in.Args[1], depth+1)
	}
	var shift int64
	if x, by, ok := p.e.WithConst(v, mir.Shl); ok && only(v) {
		v, shift = x, by
	}
	if x, _ := p.e.Operands(v, mir.Ext32U); x != mir.NoValue && only(v) {
		v = x
	}
	if p.e.Instr(v).Op != mir.Load8U || !only(v) || shift&^56 != 0 || w.loads[shift/8] != mir.NoValue {
		return false
	}
	w.loads[shift/8] = v
	w.count++
	return true
}

// arrange reports whether the bytes are adjacent in memory, in one order or the other, and chooses the load of type t.
func arrange(e *ssa.Editor, w *word, t mir.Type) bool {
	if w.count&(w.count-1) != 0 || w.count > t.Size() || slices.Contains(w.loads[:w.count], mir.NoValue) {
		return false
	}
	first := e.Instr(w.loads[0])
	step := e.Instr(w.loads[1]).Imm - first.Imm
	for i, v := range w.loads[:w.count] {
		if in := e.Instr(v); in.Args[0] != first.Args[0] || in.Imm != first.Imm+int64(i)*step {
			return false
		}
	}
	w.lowest, w.swap = w.loads[0], step < 0
	if w.swap {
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
func (p *Widener) loadWord(w word, v mir.Value) {
	load := *p.e.Instr(w.lowest)
	load.Op, load.Type, p.e.Pos = w.load, p.e.F.Type(v), load.Pos
	result := p.e.Emit(load, load.Args...)
	if w.swap {
		result = p.e.OpImm(mir.ShrU, p.e.Op(mir.ByteSwap, result), int64(load.Type.Bits())-8*int64(w.count))
	}
	p.e.MakeCopy(v, result)
	for _, old := range w.loads[:w.count] {
		p.uses[old] = 0
	}
}
