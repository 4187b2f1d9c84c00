package ssa

// This file finds the affine values of a loop, by the rules of package affine, and emits their first values and their steps.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/affine"
)

const (
	maxAffineDepth = 12
	maxAffineTerms = 32 // First and Step emit an expression as a tree
)

type stride struct {
	affine.Stride
	loop  int32 // 1 + the index of the loop that this is about
	terms uint8
	// narrowed says that it comes of the low half of an I64 counter. Programs seldom extend that again, and it is hard to prove safe.
	narrowed bool
}

// Stride returns what an integer changes by in each iteration, if that is a constant: 0 for an invariant. Otherwise it is 0, false.
// If v is computed through an extension, this only holds under a guard.
func (l *Loop) Stride(v mir.Value) (int64, bool) {
	s := l.stride(v, 0)
	return s.By, s.Kind >= affine.Constant
}

// Affine reports whether an integer changes by the same amount in each iteration, and if so whether that needs a guard.
func (l *Loop) Affine(v mir.Value) (steady, extended bool) {
	s := l.stride(v, 0)
	return s.Kind != affine.Irregular, s.Extended
}

func (l *Loop) stride(v mir.Value, depth int) stride {
	e, in := l.e, l.e.Instr(v)
	switch {
	case in.Op == mir.Const:
		return stride{Stride: affine.Stride{Kind: affine.Literal, Value: in.Imm}}
	case l.Invariant(v) || in.Op == mir.DataAddr:
		return stride{Stride: affine.Stride{Kind: affine.Invariant}}
	case depth > maxAffineDepth || !in.Type.IsGeneral():
		return stride{}
	}
	e.strides = Extended(e.strides, int(v)+1)
	if e.strides[v].loop == l.index+1 {
		return e.strides[v]
	}
	s := l.findStride(v, depth+1)
	if s.terms >= maxAffineTerms {
		s = stride{}
	}
	s.loop, s.terms = l.index+1, s.terms+1
	e.strides[v] = s
	return s
}

func (l *Loop) findStride(v mir.Value, depth int) (s stride) {
	switch in := l.e.Instr(v); {
	case in.Op == mir.Param:
		by, step := l.increment(v)
		if step != mir.NoValue {
			s.Kind = affine.Symbolic
		} else if by != 0 {
			s.Stride = affine.Stepping(in.Type, by)
		}
	case affine.Passes(in.Op):
		var operands [2]stride
		for i, arg := range in.Args {
			operands[i] = l.stride(arg, depth)
			s.terms, s.narrowed = s.terms+operands[i].terms, s.narrowed || operands[i].narrowed || in.Op == mir.Narrow
		}
		s.Stride = affine.OfOp(in.Op, in.Type, l.e.F.Type(in.Args[0]), operands[0].Stride, operands[1].Stride)
		if s.narrowed && s.Extended {
			return stride{}
		}
	}
	return s
}

// increment returns what is added to an induction variable: a constant, or else an invariant.
// Both are zero for another parameter.
func (l *Loop) increment(param mir.Value) (by int64, step mir.Value) {
	if l.e.Instr(param).Block != l.Header {
		return 0, mir.NoValue
	}
	_, next := l.Inputs(param)
	if base, by := l.e.Offset(next); base == param {
		return by, mir.NoValue
	}
	if in := l.e.Instr(next); in.Op.IsAdd() {
		for i, arg := range in.Args {
			if arg == param && l.Invariant(in.Args[1-i]) {
				return 0, in.Args[1-i]
			}
		}
	}
	return 0, mir.NoValue
}

// First emits, at the cursor, what an affine value is in the first iteration.
func (l *Loop) First(v mir.Value) mir.Value {
	if l.Invariant(v) {
		return v
	}
	in := *l.e.Instr(v)
	if in.Op == mir.Param {
		first, _ := l.Inputs(v)
		return first
	}
	var args [2]mir.Value
	for i, arg := range in.Args {
		args[i] = l.First(arg)
	}
	return l.e.Emit(in, args[:len(in.Args)]...)
}

// Step emits, at the cursor, what an affine value changes by in each iteration.
func (l *Loop) Step(v mir.Value) mir.Value {
	e, in := l.e, *l.e.Instr(v)
	if by, ok := l.Stride(v); ok {
		return e.Const(in.Type.Offset(), by)
	}
	switch in.Op {
	case mir.Param:
		by, step := l.increment(v)
		if step == mir.NoValue {
			return e.Const(in.Type.Offset(), by)
		}
		return step
	case mir.Add, mir.Sub:
		return e.Op(in.Op, l.Step(in.Args[0]), l.Step(in.Args[1]))
	case mir.PtrAdd:
		return e.Op(mir.Add, l.Step(in.Args[0]), l.Step(in.Args[1]))
	case mir.Mul, mir.Shl:
		x, factor := in.Args[0], in.Args[1]
		if l.stride(factor, 0).Kind < affine.Invariant {
			x, factor = factor, x
		}
		return e.Op(in.Op, l.Step(x), l.First(factor))
	case mir.Address:
		return l.Step(in.Args[0])
	}
	return e.Emit(in, l.Step(in.Args[0]))
}

// At emits, at the cursor, what an affine value is after as many iterations as the I64 n says.
func (l *Loop) At(v, n mir.Value) mir.Value {
	e := l.e
	if e.F.Type(v) == mir.I32 {
		n = e.Convert(mir.Narrow, mir.I32, n)
	}
	if by, ok := l.Stride(v); ok && by == 0 {
		return l.First(v)
	} else if !ok || by != 1 {
		n = e.Op(mir.Mul, n, l.Step(v))
	}
	return e.Add(l.First(v), n)
}
