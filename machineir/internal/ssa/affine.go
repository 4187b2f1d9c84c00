package ssa

// An integer or a pointer is affine in a loop if it changes by the same amount, modulo its
// width, in every iteration. Sums, differences, and products with invariants of
// induction variables are. So is the extension of an affine I32, provided that
// it does not wrap while the loop runs, which a guard tests.
//
//	i = 0, 1, 2...   has the constant stride 1
//	x + 8*(n-i)      has the constant stride -8
//	x + w*i          has the symbolic stride w

import mir "github.com/residua/residua/machineir"

const (
	maxStride      = 1 << 20 // of a constant stride, in magnitude
	maxAffineDepth = 12
	maxAffineTerms = 32 // First and Step emit an expression as a tree
)

type strideKind uint8

const (
	irregular strideKind = iota
	symbolic             // invariant, but not a small constant
	constant
)

type stride struct {
	loop     int32 // 1 + the index of the loop that this is about
	kind     strideKind
	extended bool // whether it relies on an I32 not wrapping
	terms    uint8
	by       int64
}

// SmallStride reports whether a constant stride is followed. Larger ones are no indices, and soon wrap.
func SmallStride(by int64) bool { return -maxStride <= by && by <= maxStride }

// SumStride returns the stride of an Add or a Sub of type t whose operands have strides x and y, and whether it is small.
func SumStride(o mir.Op, t mir.Type, x, y int64) (by int64, small bool) {
	if o == mir.Sub {
		y = -y
	}
	return t.Wrap(x + y), SmallStride(t.Wrap(x + y))
}

// ProductStride is like SumStride, for the product of an integer that has stride x and a constant.
func ProductStride(t mir.Type, x, factor int64) (by int64, small bool) {
	return t.Wrap(x * factor), SmallStride(t.Wrap(x * factor))
}

// Factor returns what a Mul or a Shl of type t by the constant c multiplies by.
func Factor(o mir.Op, t mir.Type, c int64) int64 {
	if o == mir.Shl {
		return 1 << (uint(c) & (t.Bits() - 1))
	}
	return c
}

// Stride returns what an integer changes by in each iteration, if that is a constant: 0 for an invariant. Otherwise it is 0, false.
// If v is computed through an extension, this only holds under a guard.
func (l *Loop) Stride(v mir.Value) (int64, bool) {
	s := l.stride(v, 0)
	return s.by, s.kind == constant
}

// Affine reports whether an integer changes by the same amount in each iteration, and if so whether that needs a guard.
func (l *Loop) Affine(v mir.Value) (affine, extended bool) {
	s := l.stride(v, 0)
	return s.kind != irregular, s.extended
}

func (l *Loop) stride(v mir.Value, depth int) stride {
	e := l.e
	if o := e.Instr(v).Op; l.Invariant(v) || o == mir.Const || o == mir.DataAddr {
		return stride{kind: constant}
	}
	if depth > maxAffineDepth || !e.F.Type(v).IsGeneral() {
		return stride{}
	}
	e.strides = Extended(e.strides, int(v)+1)
	if e.strides[v].loop == l.index+1 {
		return e.strides[v]
	}
	s := l.findStride(v, depth+1)
	s.by, s.terms = e.F.Type(v).Wrap(s.by), s.terms+1
	if s.kind != constant || !SmallStride(s.by) {
		s.kind, s.by = min(s.kind, symbolic), 0
	}
	if s.terms > maxAffineTerms {
		s = stride{}
	}
	s.loop = l.index + 1
	e.strides[v] = s
	return s
}

func (l *Loop) findStride(v mir.Value, depth int) stride {
	f, in := l.e.F, l.e.Instr(v)
	switch in.Op {
	case mir.Param:
		if by, step := l.increment(v); step != mir.NoValue {
			return stride{kind: symbolic}
		} else if by != 0 {
			return stride{kind: constant, by: by}
		}
	case mir.Add, mir.PtrAdd, mir.Sub:
		x, y := l.stride(in.Args[0], depth), l.stride(in.Args[1], depth)
		by, _ := SumStride(in.Op, in.Type, x.by, y.by)
		return stride{kind: min(x.kind, y.kind), extended: x.extended || y.extended, terms: x.terms + y.terms, by: by}
	case mir.Mul, mir.Shl:
		x, factor := l.factors(in)
		if factor == mir.NoValue {
			break
		}
		s := l.stride(x, depth)
		if c, ok := f.Const(factor); ok {
			s.by, _ = ProductStride(in.Type, s.by, Factor(in.Op, in.Type, c))
		} else {
			s.kind = min(s.kind, symbolic)
		}
		return s
	case mir.Neg:
		s := l.stride(in.Args[0], depth)
		s.by = -s.by
		return s
	case mir.Narrow:
		return l.stride(in.Args[0], depth)
	case mir.Ext32S, mir.Ext32U:
		if s := l.stride(in.Args[0], depth); s.kind == constant && f.Type(in.Args[0]) == mir.I32 {
			s.extended = true
			return s
		}
	}
	return stride{}
}

// factors returns the varying and the invariant operand of a product or a shift, or NoValue for the latter.
func (l *Loop) factors(in *mir.Instr) (x, factor mir.Value) {
	switch x, y := in.Args[0], in.Args[1]; {
	case l.Invariant(y) || l.e.Instr(y).Op == mir.Const:
		return x, y
	case in.Op == mir.Mul && l.Invariant(x):
		return y, x
	}
	return mir.NoValue, mir.NoValue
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
		x, factor := l.factors(&in)
		return e.Op(in.Op, l.Step(x), l.First(factor))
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
