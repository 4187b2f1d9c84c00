package collector

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// objects answers which object a pointer of one function belongs to.
type objects struct {
	program  *mir.Program
	function *mir.Func
	graph    *graph.Graph[mir.BlockID]
	inputs   map[mir.Value][]mir.Value // of each merge of pointers; those of one block are in the same order
	derived  []bool
	mortal   []bool // whether the base may be a pointer that is not static
	covered  map[[2]mir.Value]bool
	assumed  [][2]mir.Value
}

func newObjects(p *mir.Program, f *mir.Func, flow *graph.Graph[mir.BlockID]) objects {
	o := objects{
		program: p, function: f, graph: flow, inputs: map[mir.Value][]mir.Value{}, covered: map[[2]mir.Value]bool{},
		derived: make([]bool, len(f.Instrs)), mortal: make([]bool, len(f.Instrs)),
	}
	users := map[mir.Value][]mir.Value{}
	var offsets, origins []mir.Value
	for _, b := range flow.Order() {
		for _, values := range [][]mir.Value{f.Blocks[b].Params, f.Blocks[b].Code} {
			for _, v := range values {
				switch in := &f.Instrs[v]; {
				case in.Type != mir.Ptr || in.Op == mir.Param && b != 0:
				case in.Op == mir.PtrAdd:
					offsets, users[in.Args[0]] = append(offsets, v), append(users[in.Args[0]], v)
				case in.Op == mir.Select:
					o.inputs[v] = in.Args[2:]
					users[in.Args[2]] = append(users[in.Args[2]], v)
					users[in.Args[3]] = append(users[in.Args[3]], v)
				case !o.needsNoRoot(in):
					origins = append(origins, v)
				}
			}
		}
		for _, e := range f.Blocks[b].End.Edges {
			for i, param := range f.Blocks[e.To].Params {
				if f.Type(param) == mir.Ptr {
					o.inputs[param], users[e.Args[i]] = append(o.inputs[param], e.Args[i]), append(users[e.Args[i]], param)
				}
			}
		}
	}
	spread(o.derived, offsets, users)
	spread(o.mortal, origins, users)
	return o
}

// spread marks some values, and all that are made from them.
func spread(marks []bool, work []mir.Value, users map[mir.Value][]mir.Value) {
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !marks[v] {
			marks[v], work = true, append(work, users[v]...)
		}
	}
}

// needsNoRoot reports whether a pointer that is made from no other is static or internal.
func (o *objects) needsNoRoot(in *mir.Instr) bool {
	switch in.Op {
	case mir.Const, mir.SlotAddr, mir.DataAddr, mir.ArgPtr:
		return true
	case mir.Load:
		return in.Memory == mir.Constant
	case mir.Param:
		return o.function == o.program.Funcs[0]
	}
	return in.Op == mir.CtxLoad && in.Imm < 0 && in.Imm != abi.Fresh
}

func (o *objects) isDerived(v mir.Value) bool { return o.derived[v] }

// keepsAlive reports whether the object of v is static, or is that of root.
func (o *objects) keepsAlive(root, v mir.Value) bool {
	o.assumed = o.assumed[:0]
	if o.covers(root, v) {
		return true
	}
	for _, pair := range o.assumed {
		delete(o.covered, pair)
	}
	return false
}

// covers is keepsAlive by induction: around a loop it assumes what it is showing. With
//
//	b1(p, base): ... jump b1(p+8, base)    entered by    jump b1(q+16, q)
//
// base covers p, since q covers q+16, and base covers p+8 if it covered p.
func (o *objects) covers(root, v mir.Value) bool {
	f := o.function
	for v != root && f.Instrs[v].Op == mir.PtrAdd {
		v = f.Instrs[v].Args[0]
	}
	pair := [2]mir.Value{root, v}
	if v == root || !o.mortal[v] {
		return true
	}
	inputs := o.inputs[v]
	if inputs == nil || o.covered[pair] {
		return inputs != nil
	}
	o.covered[pair], o.assumed = true, append(o.assumed, pair)
	r, m := &f.Instrs[root], &f.Instrs[v]
	twins := r.Op == m.Op && (r.Op == mir.Param && r.Block == m.Block || r.Op == mir.Select && r.Cond == m.Cond && [2]mir.Value(r.Args) == [2]mir.Value(m.Args))
	if !twins && m.Op == mir.Param && (r.Block == m.Block || !o.graph.Dominates(r.Block, m.Block)) {
		return false
	}
	for i, input := range inputs {
		if twins {
			root = o.inputs[pair[0]][i]
		}
		if !o.covers(root, input) {
			return false
		}
	}
	return true
}
