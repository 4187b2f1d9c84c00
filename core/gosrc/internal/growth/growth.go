// Package growth refuses Go source whose constants or types grow out of all
// proportion to its length. It runs before go/types, which has no limits of its
// own and cannot be stopped while it works on one value:
//
//	const s1 = s0 + s0               // and so on to s31, a string of gigabytes
//	type T1 struct{ a, b T0 }        // and so on to T50, whose fields are visited one by one
//	x1 := pair(x0, x0)               // and so on to x50, whose type is spelt out to be hashed
//
// One pass over the syntax gives each expression an upper estimate of its size,
// from the estimates of the names in it. Package-level names are estimated when
// they are first needed, and local ones in order. Types are not needed for that,
// and the source need not be valid.
package growth

import (
	"go/ast"
	"go/token"

	"github.com/residua/residua/core"
)

// The limits. The packages of Go itself stay far below them.
const (
	maxText     = 1 << 29 // bytes of constant strings, at all their uses
	maxExponent = 1 << 20 // decimal, of a floating-point constant
	maxSpelling = 1 << 16 // terms in one type as it is written out
	maxTypeWork = 1 << 26 // terms in all types, at all their uses
	maxHeight   = 1 << 16 // levels of expressions, through the declarations that they name
	maxRepeated = 1 << 22 // terms that constant declarations repeat implicitly
)

// Excess is a place where the source goes past a limit.
type Excess struct {
	Pos token.Pos
	Err *core.LimitError
}

// Check returns the first excess in a package, or nil.
func Check(files []*ast.File) (excess *Excess) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Excess:
			excess = r
		default:
			panic(r)
		}
	}()
	e := &estimator{names: map[string]*binding{}, members: map[string]float32{}}
	e.checkPackage(files)
	return nil
}

type estimator struct {
	names    map[string]*binding // those in scope
	shadowed []shadow            // what the open scopes have replaced
	members  map[string]float32  // by how much selecting a field or method may multiply a type
	bodies   []function          // yet to be walked, while package-level names are estimated
	local    bool
	depth    int

	repeating                bool // whether the expression at hand is repeated implicitly
	text, typeWork, repeated float64
}

func require(within bool, at ast.Node, what string, limit int64) {
	if !within {
		panic(&Excess{at.Pos(), &core.LimitError{What: what, Limit: limit}})
	}
}

// An estimate bounds an expression, which may be a type or a value. Zero stands for anything small.
type estimate struct {
	text     float32 // bytes of a constant string, with the overhead of each piece
	exponent float32 // of a floating-point constant, up or down
	spelling terms   // of the type written out, where a declared type is only its name and arguments
	contents terms   // of the type with all that it holds by value, through declared types
	nesting  float32 // of declared types within contents
	height   int32
	isString bool // it is a string type
	generic  bool // it is a function whose results are spelling, once its type arguments are known
}

// terms is a number of terms that may depend on type arguments: terms[0], and terms[i] for each term of argument i.
// Any further arguments count as the last.
type terms [5]float32

func (t terms) plus(u terms, times float32) terms {
	for i := range t {
		t[i] += times * u[i]
	}
	return t
}

func (t terms) atLeast(u terms) terms {
	for i := range t {
		t[i] = max(t[i], u[i])
	}
	return t
}

// given returns t for some type arguments.
func (t terms) given(args []terms) terms {
	result := terms{t[0]}
	for i, arg := range args {
		result = result.plus(arg, t[parameter(i)])
	}
	return result
}

func parameter(i int) int { return min(i+1, len(terms{})-1) }

func (t terms) total() float64 { return float64(t[0] + t[1] + t[2] + t[3] + t[4]) }

// factor returns how often the most frequent type parameter occurs.
func (t terms) factor() float32 { return max(t[1], t[2], t[3], t[4]) }
