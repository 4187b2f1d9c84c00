package prover

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/check"
)

// flows follows values through the parameters of one function. It finds which integers are lengths, and which pointers stay in one region.
type flows struct {
	table   *guardTable
	lengths []bool
	roots   []mir.Value // of each pointer: the one value that it is at an offset from, which may be itself
	work    []mir.Value
}

// eachInput visits what each edge passes to a parameter.
func (x *flows) eachInput(v mir.Value, visit func(mir.Value)) {
	f := x.table.f
	for _, e := range x.table.entering(f.Instrs[v].Block) {
		visit(f.Blocks[e.from].End.Edges[e.index].Args[x.table.positions[v]])
	}
}

func (x *flows) analyze(table *guardTable, problem check.Problem, fn int) {
	x.table = table
	x.findLengths(problem.Program(), problem.Order(fn))
	x.findRoots(problem.Order(fn))
}

// findLengths marks the values that are used as the length or capacity of a view, and what flows into them.
func (x *flows) findLengths(p *mir.Program, order []mir.BlockID) {
	f := x.table.f
	x.lengths = covering(x.lengths[:0], 0, len(f.Instrs))
	mark := func(v mir.Value) {
		if !x.lengths[v] && f.Type(v) == mir.I64 {
			x.lengths[v], x.work = true, append(x.work, v)
		}
	}
	for _, b := range order {
		for _, v := range f.Blocks[b].Params {
			if f.Instrs[v].Shape == mir.LengthHint {
				mark(v)
			}
		}
		for i, v := range f.Blocks[b].Code {
			switch in := &f.Instrs[v]; {
			case in.Shape == mir.LengthHint:
				mark(v)
			case in.Op == mir.Check && in.Cond == mir.ULt && p.Traps[in.Imm].Fault == op.Bounds:
				base, _ := baseOf(f, in.Args[1])
				mark(base)
			case in.Op == mir.CtxStore && (in.Imm == abi.Word(1) || in.Imm == abi.Word(2)) && growsNext(p, f, f.Blocks[b].Code[i:]):
				mark(in.Args[0])
			}
		}
		if end := &f.Blocks[b].End; end.Kind == mir.Branch && end.Cond == mir.ULt && p.Managed { // A guard is a branch where a check would be.
			if base, _ := baseOf(f, end.Args[1]); x.isBesidePointer(base) {
				mark(base)
			}
		}
	}
	for len(x.work) > 0 {
		v := x.work[len(x.work)-1]
		x.work = x.work[:len(x.work)-1]
		if f.Instrs[v].Op == mir.Param {
			x.eachInput(v, func(input mir.Value) {
				if in := &f.Instrs[input]; in.Op == mir.Param && in.Block != 0 {
					mark(input)
				}
			})
		}
	}
}

// isBesidePointer reports whether a value is a parameter that comes just before or after a pointer.
func (x *flows) isBesidePointer(v mir.Value) bool {
	f := x.table.f
	if f.Instrs[v].Op != mir.Param || f.Instrs[v].Block == 0 {
		return false
	}
	params, i := f.Blocks[f.Instrs[v].Block].Params, int(x.table.positions[v])
	return slices.ContainsFunc(params[max(i-1, 0):min(i+2, len(params))], func(u mir.Value) bool { return f.Type(u) == mir.Ptr })
}

// growsNext reports whether the first exit in some code is for an append.
func growsNext(p *mir.Program, f *mir.Func, code []mir.Value) bool {
	for _, v := range code {
		if in := &f.Instrs[v]; in.Op == mir.Exit {
			return p.Exits[in.Imm].Kind == mir.HeapExit && p.Exits[in.Imm].Service == mir.GrowService
		}
	}
	return false
}

// maxRootRounds bounds the search for roots. It takes a round for each level of nested loops, and two more.
const maxRootRounds = 12

// findRoots supposes that a merged pointer has the root of its inputs, until two of those differ.
func (x *flows) findRoots(order []mir.BlockID) {
	f := x.table.f
	x.roots = covering(x.roots[:0], 0, len(f.Instrs))
	for _, b := range order {
		for _, list := range [2][]mir.Value{f.Blocks[b].Params, f.Blocks[b].Code} {
			for _, v := range list {
				if f.Type(v) == mir.Ptr {
					x.work = append(x.work, v)
				}
			}
		}
	}
	changed := true
	for round := 0; changed && round < maxRootRounds; round++ {
		changed = false
		for _, v := range x.work {
			if root := x.rootOf(v); root != x.roots[v] {
				x.roots[v], changed = root, true
			}
		}
	}
	if changed {
		clear(x.roots)
	}
	x.work = x.work[:0]
}

func (x *flows) rootOf(v mir.Value) (root mir.Value) {
	in := &x.table.f.Instrs[v]
	switch {
	case in.Op == mir.PtrAdd:
		return x.roots[in.Args[0]]
	case x.roots[v] == v || in.Op != mir.Param || in.Block == 0:
		return v
	}
	x.eachInput(v, func(input mir.Value) {
		if other := x.roots[input]; root == mir.NoValue {
			root = other
		} else if other != root && other != mir.NoValue {
			root = v
		}
	})
	return root
}
