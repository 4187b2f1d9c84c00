package analysis

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Point is a place in a function at which evaluation can stop and go on.
type Point struct {
	ID      int32
	Func    *Func
	Block   core.BlockID
	Next    int          // the instruction to run
	Live    []core.Value // first those that it defines: block parameters or a call's results
	Defined int
	Keys    []Variable // the relevant parts of live
}

// A Variable is a value of a function, or a field of one, that might serve as a key.
type Variable struct {
	Name  string
	Type  *core.Type
	Marks Mark
	Index int // among the live values of a point, or among parameters
	Path  []int
}

// prepare finds what is live into each block.
func (f *Func) prepare() {
	if f.prepared {
		return
	}
	f.prepared = true
	liveness := core.NewLiveness(f.Func, &f.CFG)
	define := func(home core.BlockID, values []core.Value) {
		for _, v := range values {
			if f.Fixed(v) {
				continue
			}
			for _, b := range liveness.Focus(v) {
				if b != home {
					f.Info[b].liveIn = append(f.Info[b].liveIn, v)
				}
			}
		}
	}
	for _, b := range f.CFG.Order() {
		define(b, f.Blocks[b].Params)
	}
	f.EachInstr(func(b core.BlockID, in *core.Instr) { define(b, in.Results) })
}

// EntryOf returns the point at the start of a block.
func (prog *Program) EntryOf(f *Func, b core.BlockID) *Point {
	info := &f.Info[b]
	if info.Entry == nil {
		f.prepare()
		info.Entry = prog.newPoint(f, b, 0, f.Blocks[b].Params, info.liveIn)
	}
	return info.Entry
}

// ResumeOf returns the point after instruction i of a block, which is a call, is opaque, selects code or reads a program counter.
func (prog *Program) ResumeOf(f *Func, b core.BlockID, i int) *Point {
	info, block := &f.Info[b], &f.Blocks[b]
	if info.resumes != nil {
		return info.resumes[i]
	}
	f.prepare()
	info.resumes = make([]*Point, len(block.Instrs))
	var live []core.Value // in order
	use := func(v core.Value) {
		if at, found := slices.BinarySearch(live, v); !found && !f.Fixed(v) {
			live = slices.Insert(live, at, v)
		}
	}
	EachEndOperand(&block.End, use)
	for _, e := range block.End.Edges {
		for _, v := range f.Info[e.To].liveIn {
			use(v)
		}
	}
	for j, in := range slices.Backward(block.Instrs) {
		for _, v := range in.Results {
			if at, found := slices.BinarySearch(live, v); found {
				live = slices.Delete(live, at, at+1)
			}
		}
		if in.Op == op.Call || Opaque(in.Op) || prog.Relevance.SelectsCode(f, &in) || prog.Relevance.ReadsCounter(f, &in) {
			info.resumes[j] = prog.newPoint(f, b, j+1, in.Results, live)
		}
		for _, v := range Operands(&in) {
			use(v)
		}
	}
	return info.resumes[i]
}

func (prog *Program) newPoint(f *Func, b core.BlockID, next int, defined, others []core.Value) *Point {
	prog.points++
	p := &Point{ID: prog.points, Func: f, Block: b, Next: next, Live: slices.Concat(defined, others), Defined: len(defined)}
	for i, v := range p.Live {
		p.Keys = prog.AppendVariables(p.Keys, f, i, v, Relevant)
	}
	return p
}

// AppendVariables appends the parts of v, the live value with the given index, that have one of the marks.
func (prog *Program) AppendVariables(list []Variable, f *Func, index int, v core.Value, marks Mark) []Variable {
	t, own := f.Types[v], prog.Relevance.Of(f, v)
	if own&marks != 0 && (t.Kind().IsScalar() || t.Kind().IsView() || own&Directed != 0 && own&boundary != 0) {
		return append(list, Variable{Name: cmp.Or(f.NameOf(v), "(unnamed)"), Type: t, Marks: own, Index: index})
	}
	for _, a := range prog.Layouts.Of(t).Atoms {
		if a.Marks&marks != 0 {
			list = append(list, Variable{Name: f.NameOf(v) + a.Name, Type: a.Type, Marks: a.Marks, Index: index, Path: a.Path})
		}
	}
	return list
}
