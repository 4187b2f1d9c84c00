// Package instrument, for programs that drive the interpreter or the stages themselves, adds to a Core program
// what running it under control needs: fuel ops, and the state of safe points. Each pass returns a new program,
// which shares with its input what it does not change.
package instrument

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// Meter makes a program use one unit of fuel for each call of a function, and one
// each time it reaches the header of a loop, so that any limit on fuel ends any run.
// Since fuel ops are part of the program, every engine counts alike.
func Meter(checked *core.Checked) *core.Program {
	p := checked.Program.Fork()
	var flow graph.Graph[core.BlockID]
	for _, f := range p.Funcs {
		f.Flow(&flow)
		f.Effects |= op.OutOfFuel.Effect()
		for _, b := range flow.Order() {
			closesCycle := func(pred core.BlockID) bool { return flow.Rank(pred) >= flow.Rank(b) }
			if block := &f.Blocks[b]; b == 0 || slices.ContainsFunc(flow.Preds(b), closesCycle) {
				block.Instrs = append([]core.Instr{{Op: op.Fuel, Imm: 1, Pos: startOf(f, b)}}, block.Instrs...)
			}
		}
	}
	return p
}

func startOf(f *core.Func, b core.BlockID) core.Pos {
	switch block := &f.Blocks[b]; {
	case b == 0:
		return f.Pos
	case len(block.Instrs) > 0:
		return block.Instrs[0].Pos
	default:
		return block.End.Pos
	}
}

// SafePoints makes the state operands of each safe point exactly the values that
// are needed after it, which is what the interpreter must have to resume there.
func SafePoints(checked *core.Checked) *core.Program {
	p := checked.Program.Fork()
	var flow graph.Graph[core.BlockID]
	for _, f := range p.Funcs {
		points := emptySafePoints(f)
		if points == nil {
			continue
		}
		f.Flow(&flow)
		live := core.NewLiveness(f, &flow)
		for v := range core.Value(len(f.Types)) {
			for _, b := range live.Focus(v) {
				from, to := live.Span(b)
				first, _ := slices.BinarySearch(points[b], from)
				for _, i := range points[b][first:] {
					if i >= to {
						break
					}
					f.Blocks[b].Instrs[i].Args = append(f.Blocks[b].Instrs[i].Args, v)
				}
			}
		}
	}
	return p
}

// emptySafePoints drops the state of f's safe points, and returns those of each block, or nil if there are none.
func emptySafePoints(f *core.Func) (points [][]int) {
	for b := range f.Blocks {
		block := &f.Blocks[b]
		for i, in := range block.Instrs {
			if in.Op != op.SafePoint {
				continue
			}
			if points == nil {
				points = make([][]int, len(f.Blocks))
			}
			if points[b] == nil {
				block.Instrs = slices.Clone(block.Instrs)
			}
			block.Instrs[i].Args, points[b] = in.Args[:1:1], append(points[b], i)
		}
	}
	return points
}
