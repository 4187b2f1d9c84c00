// Package linear has the arithmetic of the proof of safety: sums of variables with integer
// coefficients, in which nothing wraps unnoticed. It is trusted.
package linear

import (
	"math/bits"
	"slices"
)

// A Var names an integer. There is no variable 0.
type Var int32

// A Term is a multiple of a variable.
type Term struct {
	Var  Var
	Coef int64
}

// A Form is a constant plus terms. It cannot be changed. The zero Form is the number 0.
// A form that has grown too large has the constant Overflow.
type Form struct {
	terms []Term // in order of their variables, none with the coefficient 0
	k     Int
}

const maxTerms = 16

// Number returns a constant form.
func Number(k Int) Form { return Form{k: k} }

// Const returns a constant form.
func Const(k int64) Form { return Form{k: Of(k)} }

// Valid reports whether the form has not overflowed.
func (f Form) Valid() bool { return f.k.Valid() }

// Len returns the number of terms.
func (f Form) Len() int { return len(f.terms) }

// At returns a term.
func (f Form) At(i int) Term { return f.terms[i] }

// Constant returns the constant part.
func (f Form) Constant() Int { return f.k }

// Int64 returns the value of a form that is a small constant.
func (f Form) Int64() (int64, bool) {
	k, fits := f.k.Int64()
	return k, fits && len(f.terms) == 0
}

// IsZero reports whether the form is the number 0.
func (f Form) IsZero() bool { return len(f.terms) == 0 && f.k == Int{} }

// Var returns the variable that the form is, or 0 if it is anything else.
func (f Form) Var() Var {
	if len(f.terms) == 1 && f.terms[0].Coef == 1 && f.k == (Int{}) {
		return f.terms[0].Var
	}
	return 0
}

// Coef returns the coefficient of a variable.
func (f Form) Coef(v Var) int64 {
	for _, t := range f.terms {
		if t.Var == v {
			return t.Coef
		}
	}
	return 0
}

// Plus returns f+k.
func (f Form) Plus(k int64) Form { return Form{f.terms, f.k.Plus(k)} }

// Shifted returns f+k.
func (f Form) Shifted(k Int) Form { return Form{f.terms, f.k.Add(k)} }

// Variable returns f without its constant.
func (f Form) Variable() Form { return Form{terms: f.terms} }

// Parallel reports whether two valid forms differ by a constant.
func (f Form) Parallel(g Form) bool { return slices.Equal(f.terms, g.terms) && f.Valid() && g.Valid() }

// Equal reports whether two forms are valid and the same.
func (f Form) Equal(g Form) bool { return f.k == g.k && f.Parallel(g) }

// Hash returns a hash of the terms.
func (f Form) Hash() (h uint64) {
	for _, t := range f.terms {
		h = bits.RotateLeft64((h+uint64(t.Var))*0x9e3779b97f4a7c15+uint64(t.Coef), 29) * 0xbf58476d1ce4e5b9
	}
	return h
}

// An Arena holds the terms of forms. The zero Arena is ready for use.
// It never uses memory twice, since a form that the prover has kept would then change inside a fact.
type Arena struct{ chunk []Term }

const (
	minChunk = 256
	maxChunk = 16 << 10
)

// room returns an empty list that has room for n terms, of which keep takes what was used.
func (a *Arena) room(n int) []Term {
	if cap(a.chunk)-len(a.chunk) < n {
		a.chunk = make([]Term, 0, min(max(2*cap(a.chunk), minChunk), maxChunk))
	}
	return a.chunk[len(a.chunk):]
}

func (a *Arena) keep(terms []Term, k Int) Form {
	if len(terms) > maxTerms {
		return Number(Overflow())
	}
	a.chunk = a.chunk[:len(a.chunk)+len(terms)]
	return Form{slices.Clip(terms), k}
}

// Term returns c*v. It overflows if v names no variable.
func (a *Arena) Term(v Var, c int64) Form {
	switch {
	case c == 0:
		return Form{}
	case v <= 0:
		return Number(Overflow())
	}
	a.room(1)
	n := len(a.chunk)
	a.chunk = append(a.chunk, Term{v, c})
	return Form{terms: a.chunk[n : n+1 : n+1]}
}

// Add returns f + c*g.
func (a *Arena) Add(f Form, c int64, g Form) Form {
	k := f.k
	if g.k != (Int{}) {
		k = k.Add(g.k.Times(c))
	}
	switch {
	case len(g.terms) == 0 || c == 0:
		return Form{f.terms, k}
	case len(f.terms) == 0 && c == 1:
		return Form{g.terms, k}
	}
	terms, exact := a.merge(f.terms, c, g.terms, 0)
	if !exact {
		return Number(Overflow())
	}
	return a.keep(terms, k)
}

// Replace returns f with g in place of the variable of one of its terms.
func (a *Arena) Replace(f Form, t Term, g Form) Form {
	if len(f.terms) == 1 && f.terms[0] == t {
		return a.Add(Form{k: f.k}, t.Coef, g)
	}
	return a.Add(a.Add(f, -1, a.Term(t.Var, t.Coef)), t.Coef, g)
}

// Sub returns f-g.
func (a *Arena) Sub(f, g Form) Form { return a.Add(f, -1, g) }

// Scale returns c*f.
func (a *Arena) Scale(f Form, c int64) Form {
	if c == 1 {
		return f
	}
	return a.Add(Form{}, c, f)
}

// AddWrapped returns a form that is congruent to f + c*g modulo 2^width. Congruent forms give equal results.
func (a *Arena) AddWrapped(f Form, c int64, g Form, width uint) Form {
	if !f.Valid() || !g.Valid() {
		return Number(Overflow())
	}
	spare := 64 - width
	k := Of((f.k.Low() + c*g.k.Low()) << spare >> spare)
	if len(g.terms) == 0 && spare == 0 {
		return Form{f.terms, k}
	}
	terms, _ := a.merge(f.terms, c, g.terms, spare)
	return a.keep(terms, k)
}

// merge returns the terms of f + c*g, with each coefficient cut by so many bits, and whether none overflowed 64 bits.
func (a *Arena) merge(f []Term, c int64, g []Term, spare uint) (terms []Term, exact bool) {
	terms, exact = a.room(len(f)+len(g)), true
	for len(f)+len(g) > 0 {
		var t Term
		if len(f) > 0 && (len(g) == 0 || f[0].Var <= g[0].Var) {
			t, f = f[0], f[1:]
		}
		if len(g) > 0 && (t.Var == 0 || t.Var == g[0].Var) {
			if !small(c) || !small(g[0].Coef) || !small(t.Coef) {
				_, fits := Of(g[0].Coef).Times(c).Plus(t.Coef).Int64()
				exact = exact && fits
			}
			t, g = Term{g[0].Var, t.Coef + c*g[0].Coef}, g[1:]
		}
		if coef := t.Coef << spare >> spare; coef != 0 {
			terms = append(terms, Term{t.Var, coef})
		}
	}
	return terms, exact
}

func small(x int64) bool { return x == int64(int32(x)) }

// Split returns q and r with f = d*q + r, for a positive d. The terms of q are from those that d divides,
// and r has the others, and a constant from 0 to d-1. If the constant does not fit 64 bits, q is 0.
func (a *Arena) Split(f Form, d int64) (q, r Form) {
	k, fits := f.k.Int64()
	switch {
	case d == 1:
		return f, Form{}
	case !fits:
		return Form{}, f
	}
	whole := k / d
	if k%d < 0 {
		whole--
	}
	terms := a.room(len(f.terms))
	for _, t := range f.terms {
		if t.Coef%d == 0 {
			terms = append(terms, Term{t.Var, t.Coef / d})
		}
	}
	q = a.keep(terms, Of(whole))
	return q, a.Add(f, -d, q)
}
