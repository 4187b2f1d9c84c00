package trace

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Some loops count their iterations in a variable of their own, in order to do a chore now and then:
//
//	if count == 0 { if stop.Load() { return }; count = 100 } else { count-- }
//
// A decision on that would fork the trace of every guest position, to no purpose. So the tracer follows
// both arms, and if they do nothing else that matters, it stores select(count == 0, 100, count-1).

// maxArmBlocks is the number of blocks that an arm is followed for.
const maxArmBlocks = 6

// selectCounter follows both arms of such a branch, and returns the edge by which they meet. It returns nil for any other branch.
func (t *tracer) selectCounter(f *core.Func, frame [][]value, branch *core.End) *core.Edge {
	cond := frame[branch.Args[0]][0]
	if t.isConstant(cond) || !t.ops[cond.ref].Op.IsScalar() {
		return nil
	}
	i := slices.IndexFunc(t.fields, func(field rememberedField) bool {
		return field.parent == 0 && field.full && field.content.typ.Kind().IsInt() && slices.Contains(t.ops[cond.ref].Args, field.content.ref)
	})
	if i < 0 {
		return nil
	}
	// In a loop, an arm may compute anew a value that the other needs, so each has a copy of the frame.
	counter, copied := t.fields[i].address, slices.Clone(frame)
	yes, join := t.arm(f, copied, &branch.Edges[0], counter)
	if join == nil {
		return nil
	}
	copy(copied, frame)
	no, other := t.arm(f, copied, &branch.Edges[1], counter)
	if other == nil || other.To != join.To {
		return nil
	}
	copy(frame, copied)
	t.storeLeaf(counter, t.compute(Op{Op: op.Select, Type: yes.typ}, cond, yes, no))
	return join
}

// arm follows an edge up to the jump after a store to the counter, and returns the value and the jump. It
// gives up, and returns nil, at anything that could panic or have an effect if the run were to go the other way.
func (t *tracer) arm(f *core.Func, frame [][]value, edge *core.Edge, counter value) (stored value, join *core.Edge) {
	for range maxArmBlocks {
		if len(edge.Args) > 0 {
			break
		}
		block := &f.Blocks[edge.To]
		for i := range block.Instrs {
			in := &block.Instrs[i]
			args := t.operands(frame, in.Args)
			switch {
			case in.Op == op.Store && len(args) == 2 && args[0][0].ref == counter.ref && stored.typ == nil:
				stored = args[1][0]
			case stored.typ != nil || !t.isHarmless(in, args, counter):
				return value{}, nil
			default:
				frame[in.Results[0]] = t.instr(f, in, args)[0]
			}
		}
		switch end := &block.End; {
		case end.Kind == core.Jump && stored.typ != nil && len(end.Edges[0].Args) == 0:
			return stored, &end.Edges[0]
		case stored.typ == nil && (end.Kind == core.Jump || end.Kind == core.Branch && t.isConstant(frame[end.Args[0]][0])):
			edge = t.choose(end, t.operands(frame, end.Args))
		default:
			return value{}, nil
		}
	}
	return value{}, nil
}

// isHarmless reports whether an instruction only computes with the counter, or reads a flag.
func (t *tracer) isHarmless(in *core.Instr, args [][]value, counter value) bool {
	switch in.Op {
	case op.Const, op.Extern:
		return true
	case op.Field:
		return args[0][0].ref == 0 || t.isConstant(args[0][0]) && args[0][0].Pointer != nil
	case op.AtomicLoad:
		return t.isConstant(args[0][0]) && args[0][0].Pointer != nil
	case op.Load:
		return len(args) == 1 && args[0][0].ref == counter.ref
	}
	return in.Op.IsScalar() && in.Op.Faults(args[0][0].typ.Kind()) == 0
}
