// Package rewrite holds the changes that the JIT makes to Core. Each returns a
// new program, which shares with its input what it does not change, and in which
// the input's functions, hosts and data keep their indexes.
package rewrite

import (
	"iter"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Instrs yields every instruction of a program with its function.
func Instrs(p *core.Program) iter.Seq2[*core.Func, *core.Instr] {
	return func(yield func(*core.Func, *core.Instr) bool) {
		for _, f := range p.Funcs {
			for b := range f.Blocks {
				for i := range f.Blocks[b].Instrs {
					if !yield(f, &f.Blocks[b].Instrs[i]) {
						return
					}
				}
			}
		}
	}
}

// emit appends an instruction with one result to a block that the caller owns.
func emit(f *core.Func, b core.BlockID, o op.Op, t *core.Type, imm uint64, args ...core.Value) core.Value {
	v := f.NewValue(t)
	f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, core.Instr{Op: o, Pos: f.Pos, Imm: imm, Args: args, Results: []core.Value{v}})
	return v
}

// eachPos visits every position that a program's code refers to, in a fixed order.
func eachPos(p *core.Program, visit func(*core.Pos)) {
	for _, f := range p.Funcs {
		visit(&f.Pos)
		for b := range f.Blocks {
			for i := range f.Blocks[b].Instrs {
				visit(&f.Blocks[b].Instrs[i].Pos)
			}
			visit(&f.Blocks[b].End.Pos)
		}
	}
}

// Anonymize gives each function, instruction and transfer a position of its own,
// whose line is its number. Programs that differ only in their positions become
// the same, and so can share code; Places then tells each what a number stands for.
func Anonymize(p *core.Program) *core.Program {
	p = p.Fork()
	for _, f := range p.Funcs {
		for b := range f.Blocks {
			f.Blocks[b].Instrs = slices.Clone(f.Blocks[b].Instrs)
		}
	}
	p.Positions = make(core.Positions, 0, len(p.Positions))
	eachPos(p, func(pos *core.Pos) { *pos = p.Positions.Add(core.Position{Line: len(p.Positions) + 1}) })
	return p
}

// Places returns the position in p of each line of Anonymize(p). Line 0 is no position.
func Places(p *core.Program) []core.Pos {
	places := []core.Pos{0}
	eachPos(p, func(pos *core.Pos) { places = append(places, *pos) })
	return places
}
