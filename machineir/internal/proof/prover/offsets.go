package prover

import (
	mir "github.com/residua/residua/machineir"
)

// offsets chooses the number that stands for a count of bytes.
type offsets struct {
	*index
	compared [][]comparison // for each value of each function
}

type comparison uint8

const (
	comparedSigned comparison = 1 + iota
	comparedUnsigned
)

func (o *offsets) comparisons(fn int) []comparison {
	if o.compared[fn] != nil {
		return o.compared[fn]
	}
	f := o.program.Funcs[fn]
	all := make([]comparison, len(f.Instrs))
	note := func(cond mir.Cond, args []mir.Value) {
		how := comparedSigned
		if cond.IsUnsigned() {
			how = comparedUnsigned
		}
		all[args[0]], all[args[1]] = max(all[args[0]], how), max(all[args[1]], comparedSigned)
	}
	for _, b := range o.problem.Order(fn) {
		for _, v := range f.Blocks[b].Code {
			switch in := &f.Instrs[v]; {
			case in.Op == mir.Check, in.Op == mir.Select && in.Cond.IsUnsigned() && f.Instrs[in.Args[3]].Op == mir.Const:
				note(in.Cond, in.Args)
			case in.Op == mir.Select && in.Cond == mir.Eq && in.Args[0] == in.Args[3]: // It starts a slice, at 0 if that is empty.
				all[v] = comparedUnsigned
			}
		}
		if end := &f.Blocks[b].End; end.Kind == mir.Branch {
			note(end.Cond, end.Args)
		}
	}
	o.compared[fn] = all
	return all
}

// Offset implements check.Prover. If the offset is a multiple of a value that the code tests, it is that multiple of the number tested.
func (o *offsets) Offset(fn int, v mir.Value) form {
	f, compared, word := o.program.Funcs[fn], o.comparisons(fn), o.problem.Word(fn, v)
	if in := &f.Instrs[v]; word.Len() == 0 && in.Op == mir.Shl && compared[in.Args[0]] == comparedUnsigned {
		if n, known := f.Const(in.Args[1]); known && n < 32 { // A constant index may be so large that the offset wraps.
			return o.Scale(o.Read(o.problem.Word(fn, in.Args[0]), 64, false), 1<<n)
		}
	}
	for index, n := v, 0; n < maxScaling; index, n = f.Instrs[index].Args[0], n+1 {
		scale := multipleOf(f, v, index, 0)
		if tested := o.problem.Word(fn, index); scale != 0 && compared[index] != 0 && tested.Len() > 0 {
			return o.Scale(o.Read(tested, 64, compared[index] == comparedSigned), scale)
		}
		if op := f.Instrs[index].Op; op != mir.Shl && op != mir.Mul && op != mir.Add && op != mir.Sub {
			break
		}
	}
	return word
}

// maxScaling is how many instructions may make up the product of an index and a size.
const maxScaling = 5

// multipleOf returns the constant by which some shifts, products and sums multiply an index to give a value, or 0.
func multipleOf(f *mir.Func, v, index mir.Value, depth int) int64 {
	in := &f.Instrs[v]
	switch {
	case v == index:
		return 1
	case depth == maxScaling:
	case in.Op == mir.Shl || in.Op == mir.Mul:
		k, known := f.Const(in.Args[1])
		if in.Op == mir.Shl {
			k = 1 << (k & 63)
		}
		if known {
			return k * multipleOf(f, in.Args[0], index, depth+1)
		}
	case in.Op == mir.Add || in.Op == mir.Sub:
		x, y := multipleOf(f, in.Args[0], index, depth+1), multipleOf(f, in.Args[1], index, depth+1)
		if in.Op == mir.Sub {
			y = -y
		}
		if x != 0 && y != 0 {
			return x + y
		}
	}
	return 0
}
