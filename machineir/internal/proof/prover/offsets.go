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
			if in := &f.Instrs[v]; in.Op == mir.Check || in.Op == mir.Select && in.Cond.IsUnsigned() && f.Instrs[in.Args[3]].Op == mir.Const {
				note(in.Cond, in.Args)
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
	for range 5 {
		if compared[v] != 0 {
			index := o.problem.Word(fn, v)
			if index.Len() == 0 {
				break
			}
			scale := word.Coef(index.At(0).Var) / index.At(0).Coef
			return o.Scale(o.Read(index, 64, compared[v] == comparedSigned), scale)
		}
		in := &f.Instrs[v]
		if in.Op != mir.Shl && in.Op != mir.Mul && in.Op != mir.Add && in.Op != mir.Sub {
			break
		}
		if inner := o.problem.Word(fn, in.Args[0]); !o.divides(inner, word) {
			break
		}
		v = in.Args[0]
	}
	return word
}

// divides reports whether a word is a multiple of another, modulo 2^64.
func (o *offsets) divides(x, word form) bool {
	return x.Len() > 0 && o.AddWrapped(word, -word.Coef(x.At(0).Var)/x.At(0).Coef, x, 64).IsZero()
}
