package specialize

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxPromoted is the most lanes that are passed by value in place of a view.
const maxPromoted = 16

// promote replaces each short view of scratch that f only reads, such as a guest
// call's arguments on the guest's stack, by an array of its elements. The
// scratch then need not exist, and what is static in it stays so in the callee.
func (u *unit) promote(f *function, args []*node) {
	for i, n := range args {
		if n.form != view || n.typ.Kind() == op.Ref || n.at.obj.kind != scratch || n.typ.Elem().HasViews() ||
			n.at.length*int64(n.typ.Elem().NumLanes()) > maxPromoted || !n.sized() ||
			!u.onlyReads(f, f.Params()[i]) || f.effects&(op.Writes|op.CallsHost) != 0 && u.reachesOtherwise(args, i) {
			continue
		}
		args[i] = u.read(n.at.obj, n.at.lo, core.ArrayOf(int(n.at.length), n.typ.Elem()), nil)
	}
}

// reachesOtherwise reports whether a callee might get at the memory of argument i by another way.
func (u *unit) reachesOtherwise(args []*node, i int) bool {
	obj := args[i].at.obj
	at, present := u.mem.find(obj)
	found := !present || !u.mem.objects[at].escaped.empty() || !u.mem.objects[at].stored.empty()
	for j, other := range args {
		other.eachLeaf(func(n *node) { found = found || j != i && n.object() == obj })
	}
	return found
}

// onlyReads reports whether all that f does with a view is to take its length and read its elements.
func (s *specializer) onlyReads(f *function, v core.Value) bool {
	if only, ok := f.readOnly[v]; ok {
		return only
	} else if f.readOnly == nil {
		f.readOnly = map[core.Value]bool{}
	}
	f.readOnly[v] = false // for a recursion that passes it on
	only := true
	for _, b := range f.flow.Order() {
		eachEndOperand(&f.Blocks[b].End, func(used core.Value) { only = only && used != v })
	}
	f.eachInstr(func(_ blockID, in *core.Instr) {
		if !only || !slices.Contains(operands(in), v) {
			return
		}
		switch in.Op {
		case op.Len, op.Load, op.LoadLE, op.LoadBE, op.Equal, op.Compare:
		case op.Index, op.Field:
			only = s.onlyReads(f, in.Results[0])
		case op.Copy:
			only = in.Args[0] != v
		case op.Call:
			callee := s.funcs[in.Imm]
			for i, arg := range in.Args {
				only = only && (arg != v || s.onlyReads(callee, callee.Params()[i]))
			}
		default:
			only = false
		}
	})
	f.readOnly[v] = only
	return only
}
