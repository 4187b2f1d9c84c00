package region

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// This file takes loads for constants, after a guard. Two sorts are worth it:
//
//   - Part of the guest program: what is in one of its constants, or in a field that is only ever read, such as a function's arity.
//   - An integer of the VM's own that has one value at each position, as a stack pointer has unless the guest recurses.
//     Every slot of the stack then has a constant index, and no two need a guard to be told apart.

// minSteady is how many runs must have loaded one value for it to be taken for part of the guest program.
const minSteady = 4

// A field names one of a record's.
type field struct {
	ref   *core.Type
	index uint64
}

// fixedFields returns the integer fields of which each load in a region has only ever given one value.
func fixedFields(f *flow) map[field]bool {
	fixed := map[field]bool{}
	var path []*trace.Op
	var visit func(s *trace.Segment)
	visit = func(s *trace.Segment) {
		before := len(path)
		for i := range s.Ops {
			o := &s.Ops[i]
			path = append(path, o)
			if o.Op != op.Load || !o.Type.Kind().IsInt() || path[o.Args[0]].Op != op.Field {
				continue
			}
			address := path[o.Args[0]]
			name := field{path[address.Args[0]].Type, address.Imm}
			if was, seen := fixed[name]; !seen || was && o.Steady == 0 {
				fixed[name] = o.Steady > 0
			}
		}
		for _, c := range s.Cases {
			visit(c)
		}
		path = path[:before]
	}
	for _, n := range f.nodes[1:] {
		visit(n.Tree)
	}
	return fixed
}

// speculate returns the constant that a load is guarded to give, or else the loaded value x.
func (m *memory) speculate(x, address *term, o *trace.Op) *term {
	g := guess{kind: oneValue, site: m.site}
	if o == nil || o.Op != op.Load || o.Steady == 0 || x.op != op.Load || x.kind().IsFloat() || m.site.op != o || m.hints.refuted[g] > 0 {
		return x
	}
	switch class := m.classes.of(address); {
	case address.op == op.Field && !address.guest:
		g = guess{kind: oneValue, field: field{address.args[0].typ, address.imm}}
		if !m.fixed[g.field] || m.hints.refuted[g] > 0 {
			return x
		}
	case o.Steady < minSteady:
		return x
	case isConstantAddress(address):
	case x.typ.HasPointers() || address.op != op.Field || class.stored:
		return x
	default:
		class.steady = true
	}
	value := m.constant(x.typ, o.Value)
	m.guardEqual(x, value, g)
	return value
}

// speculateLength is speculate for the length of a slice in one of the guest program's constants, such as a function's list of variables.
func (m *memory) speculateLength(x *term, o *trace.Op) *term {
	g := guess{kind: oneValue, site: m.site}
	if o.Steady < minSteady || x.op != op.Len || x.args[0].op != op.Load || m.hints.refuted[g] > 0 {
		return x
	}
	address := x.args[0].args[0]
	class := m.classes.of(address)
	if !isConstantAddress(address) || class.stored {
		return x
	}
	class.steady = true
	value := m.constant(x.typ, o.Value)
	m.guardEqual(x, value, g)
	return value
}

func isConstantAddress(address *term) bool {
	if address.op == op.Index {
		return address.args[0].isConstant() && address.args[1].isConstant()
	}
	return extent(address).isConstant()
}
