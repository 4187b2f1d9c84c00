package analysis

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Pointee is a field of the record behind a parameter.
type Pointee struct {
	Param int
	Atom
}

// Pointees returns the fields whose static values are passed to f and back with its arguments.
func (prog *Program) Pointees(f *Func) []Pointee {
	list, ok := prog.pointeeLists[f]
	if !ok {
		for i, v := range f.Params() {
			if t := f.Types[v]; t.Kind() == op.Ref {
				for _, a := range prog.Layouts.Of(t.Elem()).Atoms {
					list = append(list, Pointee{i, a})
				}
			}
		}
		prog.pointeeLists[f] = list
	}
	return list
}

// OnlyReads reports whether all that f does with a view is to take its length and read its elements.
func (prog *Program) OnlyReads(f *Func, v core.Value) bool {
	if only, ok := f.readOnly[v]; ok {
		return only
	} else if f.readOnly == nil {
		f.readOnly = map[core.Value]bool{}
	}
	f.readOnly[v] = false // for a recursion that passes it on
	only := true
	for _, b := range f.CFG.Order() {
		EachEndOperand(&f.Blocks[b].End, func(used core.Value) { only = only && used != v })
	}
	f.EachInstr(func(_ core.BlockID, in *core.Instr) {
		if !only || !slices.Contains(Operands(in), v) {
			return
		}
		switch in.Op {
		case op.Len, op.Load, op.LoadLE, op.LoadBE, op.Equal, op.Compare:
		case op.Index, op.Field:
			only = prog.OnlyReads(f, in.Results[0])
		case op.Copy:
			only = in.Args[0] != v
		case op.Call:
			callee := prog.Funcs[in.Imm]
			for i, arg := range in.Args {
				only = only && (arg != v || prog.OnlyReads(callee, callee.Params()[i]))
			}
		default:
			only = false
		}
	})
	f.readOnly[v] = only
	return only
}
