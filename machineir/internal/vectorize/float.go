package vectorize

import mir "github.com/residua/residua/machineir"

// Go's min and max of floats reach the vectorizer as several ops. They are put
// together again here, as they are associative and so can be reductions.

func signBit(t mir.Type) int64 { return t.Wrap(1 << (t.Bits() - 1)) }

// floatBinary returns a Binary op of two floats.
func (v *Vectorizer) floatBinary(o mir.Op, x, y id) id {
	a, b := v.at(x).key, v.at(y).key
	switch {
	case o == mir.Or && a.op == mir.FMin && b.op == mir.FMin && a.args[0] == b.args[1] && a.args[1] == b.args[0]:
		return v.make(minimum, a.typ, a.args[0], a.args[1])
	case o == mir.Xor && a.op == minimum && v.is(y, signBit(a.typ)):
		if p, q := v.negation(a.args[0]), v.negation(a.args[1]); v.at(p).params|v.at(q).params != 0 {
			return v.make(maximum, a.typ, p, q)
		}
	}
	return v.make(o, a.typ, x, y)
}

func (v *Vectorizer) negation(n id) id {
	x := v.at(n).key
	if x.op == mir.Xor && v.is(x.args[1], signBit(x.typ)) {
		return x.args[0]
	}
	return v.make(mir.Xor, x.typ, n, v.constant(x.typ, signBit(x.typ)))
}

// apply writes a Binary op, a minimum or a maximum, on scalars or on vectors.
func (v *Vectorizer) apply(o mir.Op, x, y mir.Value) mir.Value {
	negate := func(x mir.Value) mir.Value { return v.OpImm(mir.Xor, x, signBit(v.f.Type(x))) }
	switch {
	case o == minimum:
		return v.Op(mir.Or, v.Op(mir.FMin, x, y), v.Op(mir.FMin, y, x))
	case o == maximum:
		return negate(v.apply(minimum, negate(x), negate(y)))
	case isExtreme(o) && !v.f.Type(x).IsVector():
		return v.Select(o.Order(), x, y, x, y)
	}
	return v.Op(o, x, y)
}
