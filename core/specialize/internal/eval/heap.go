package eval

// An object that is allocated before any loop or join, as a machine is, exists at most
// once in an activation. It is taken as scratch, so that its fields can be keys, and
// the checker moves it back to the heap if it still escapes in the residual program.
// Any other allocation gives a dynamic view.
//
// An interface value is dynamic, but is seen through in the evaluation that boxed it:
//
//	i = box x, Int; b = is i, Int; y = unbox i, Int
//
// gives b = true and y = x, and the box is dropped unless something else needs it.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// maxLasting is the size of the largest object of the heap that is taken as scratch. It is the most
// that Go's compiler moves to the stack for the same reason.
const maxLasting = 64 << 10

// onHeap evaluates an op of the heap that changes no memory which exists already.
func (ev *Evaluator) onHeap(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	path := ev.path
	switch {
	case in.Op == op.New && path.Current == path.Residual.Root && t.Elem().Size() <= maxLasting:
		path.Allocations++
		return ev.allocate(in, t, -1-path.Allocations)
	case in.Op == op.Is && args[0].Form == partial.Zero:
		return ev.pool.Truth(false)
	case (in.Op == op.Is || in.Op == op.Unbox) && isBox(args[0]):
		box, types := args[0].Def, ev.prog.Source.Program.Concretes
		matches := types[box.Imm].Name == types[in.Imm].Name
		if in.Op == op.Is {
			return ev.pool.Truth(matches)
		} else if matches {
			return box.Args[0]
		}
	}
	// An allocation that nothing needs is dropped, unless its size can make it trap.
	keep := in.Op.Faults(op.I64) != 0 && in.Op != op.Box && in.Op != op.New
	n := path.Emit(in.Op, in.Imm, t, keep, args...)
	ev.EscapeArguments(args, false, []*core.Type{t})
	return n
}

func isBox(n *partial.Value) bool { return n.Form == partial.Result && n.Def.Op == op.Box }
