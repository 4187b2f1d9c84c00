// Package logic is the kernel of the proof of safety: integer variables, facts about them, and
// the few rules that make a fact from others. It knows nothing of Machine IR, and it is trusted.
//
// The checker holds a [Theory], in which it declares variables and states what the program makes true.
// The prover gets only the [Rules], so it can come by a fact in no other way than by deriving it.
//
// All arithmetic is on the integers. A machine word is a form modulo 2^32 or 2^64, and the number
// that a word stands for is a variable of its own, a reading, which is congruent to that form.
// So after "if i < n" with i and n signed, and for t the reading of i+1:
//
//	n - i - 1 >= 0             stated by the checker
//	t - i - 1 + 2^64-1 >= 0    by Sum, from that and the ranges of t and n
//	t - i - 1 >= 0             by Round, as t - i - 1 is a multiple of 2^64
//
// which says that i+1 has not wrapped.
package logic

import (
	"math/bits"

	"github.com/residua/residua/machineir/internal/proof/linear"
)

type (
	form = linear.Form
	// A Point is a place in the program. Points are numbered so that those which one dominates follow it without a gap.
	Point int32
)

// A Span is the points that From dominates, which end before To.
type Span struct{ From, To Point }

// Everywhere is the span of all points.
func Everywhere() Span { return Span{0, 1<<31 - 1} }

// Has reports whether a point is in the span.
func (s Span) Has(p Point) bool { return s.From <= p && p < s.To }

// Meet returns the points that are in both spans.
func (s Span) Meet(t Span) Span { return Span{max(s.From, t.From), min(s.To, t.To)} }

// Kind says how a variable gets its value.
type Kind uint8

// The kinds of variable.
const (
	Free    Kind = iota // by an instruction, of which only its range and the checker's lemmas tell
	Reading             // it is the number in its range that is congruent to Def modulo 2^Width
	Product             // it is Def times Else, each of them a variable
	Choice              // it is Def if Test holds, and otherwise Else
	Joined              // it is a parameter of Join
)

// Info describes a variable.
type Info struct {
	Kind   Kind
	Width  uint8 // if not 0, the variable is congruent to Def modulo 2^Width
	Signed bool  // of a Reading
	Opaque bool  // whether it is a Reading of fewer than 64 bits that comes of a word of no known size, and so stands for itself in other readings
	Ghost  bool  // whether the prover has added it
	Zeros  uint8 // the variable is a multiple of 2^Zeros
	Test   Literal
	Join   JoinID
	Span   Span // where it has a value
	linear.Range
	Def, Else form
}

// Rules holds the variables and facts of one program, and derives facts.
type Rules struct {
	*Arithmetic
	vars       []Info
	known      map[uint64]linear.Var // readings and products, by a hash of their definition
	ghosts     map[linear.Var][]form // what each input passes
	facts      []fact
	conditions []condition
	joins      []join
	pending    []hypothesis
	sealed     bool // whether every join has all its inputs
	// argument may ask the prover for a range, so any rule may be used while it runs.
	argument func(v linear.Var, input int) form
}

// Arithmetic is the part of an arena that makes forms.
type Arithmetic struct{ arena linear.Arena }

// Add returns f + c*g.
func (a *Arithmetic) Add(f form, c int64, g form) form { return a.arena.Add(f, c, g) }

// Sub returns f-g.
func (a *Arithmetic) Sub(f, g form) form { return a.arena.Add(f, -1, g) }

// Scale returns c*f.
func (a *Arithmetic) Scale(f form, c int64) form { return a.arena.Scale(f, c) }

// Term returns c*v.
func (a *Arithmetic) Term(v linear.Var, c int64) form { return a.arena.Term(v, c) }

// Replace returns f with another form in place of the variable of one of its terms.
func (a *Arithmetic) Replace(f form, t linear.Term, by form) form {
	return a.arena.Replace(f, t, by)
}

// Split is that of [linear.Arena].
func (a *Arithmetic) Split(f form, d int64) (q, r form) { return a.arena.Split(f, d) }

// AddWrapped is that of [linear.Arena].
func (a *Arithmetic) AddWrapped(f form, c int64, g form, width uint) form {
	return a.arena.AddWrapped(f, c, g, width)
}

// A Theory is the rules, and the right to state what they start from.
type Theory struct{ Rules }

// Reset empties the theory. argument gives what an input of its join passes to a Joined variable.
func (t *Theory) Reset(argument func(v linear.Var, input int) form) {
	if t.known == nil {
		t.Arithmetic, t.known, t.ghosts = new(Arithmetic), map[uint64]linear.Var{}, map[linear.Var][]form{}
	}
	clear(t.known)
	clear(t.ghosts)
	t.vars, t.facts, t.conditions = append(t.vars[:0], Info{}), append(t.facts[:0], fact{dead: true}), append(t.conditions[:0], condition{})
	t.joins, t.pending, t.argument, t.sealed = t.joins[:0], t.pending[:0], argument, false
}

// Declare adds a variable that is Free, a Choice or Joined.
func (t *Theory) Declare(info Info) form { return t.declare(info) }

func (r *Rules) declare(info Info) form {
	r.vars = append(r.vars, info)
	return r.Term(linear.Var(len(r.vars)-1), 1)
}

// Vars returns a number above every variable.
func (r *Rules) Vars() int { return len(r.vars) }

// Info describes a variable.
func (r *Rules) Info(v linear.Var) Info { return r.vars[v] }

// Kind returns the kind of a variable.
func (r *Rules) Kind(v linear.Var) Kind { return r.vars[v].Kind }

// IsOpaque returns the Opaque of a variable.
func (r *Rules) IsOpaque(v linear.Var) bool { return r.vars[v].Opaque }

// Bounds returns the range of a variable, and the width to which it is congruent to its definition, or 0.
func (r *Rules) Bounds(v linear.Var) (linear.Range, uint) {
	return r.vars[v].Range, uint(r.vars[v].Width)
}

// Definition returns the Def of a variable.
func (r *Rules) Definition(v linear.Var) form { return r.vars[v].Def }

// TestOf returns the test of a Choice, or 0.
func (r *Rules) TestOf(v linear.Var) Literal { return r.vars[v].Test }

// ZerosOf returns n such that a variable is a multiple of 2^n.
func (r *Rules) ZerosOf(v linear.Var) uint { return uint(r.vars[v].Zeros) }

// Home returns the point at which a variable gets its value.
func (r *Rules) Home(v linear.Var) Point { return r.vars[v].Span.From }

// Least returns the least value that the ranges of its variables allow a form.
func (r *Rules) Least(f form) linear.Int {
	least := f.Constant()
	for i := range f.Len() {
		t := f.At(i)
		end := r.vars[t.Var].Low
		if t.Coef < 0 {
			end = r.vars[t.Var].High
		}
		if end != (linear.Int{}) {
			least = least.Add(end.Times(t.Coef))
		}
	}
	return least
}

// Range returns the values that the ranges of its variables allow a form.
func (r *Rules) Range(f form) linear.Range {
	all := linear.Range{Low: f.Constant(), High: f.Constant()}
	for i := range f.Len() {
		part := r.vars[f.At(i).Var].Times(f.At(i).Coef)
		all = linear.Range{Low: all.Low.Add(part.Low), High: all.High.Add(part.High)}
	}
	return all
}

// Scope returns the span in which all the variables of a form have values.
func (r *Rules) Scope(f form) Span {
	s := Everywhere()
	for i := range f.Len() {
		s = s.Meet(r.vars[f.At(i).Var].Span)
	}
	return s
}

// opaqueBits is more than any sum of a few lengths takes.
const opaqueBits = 56

// Read returns the number that the low bits of a word stand for. That is the word itself if it cannot wrap.
func (r *Rules) Read(word form, width uint, signed bool) form {
	if width < 1 || width > 64 {
		return linear.Number(linear.Overflow())
	}
	all := linear.OfWidth(width, signed)
	if v := word.Var(); v != 0 && r.vars[v].Within(all) {
		return word
	}
	if word.Len() == 0 && all.Low.AtMost(word.Constant()) && word.Constant().AtMost(all.High) {
		return word
	}
	word = r.expand(word, width, Reading)
	if !word.Valid() {
		return word
	}
	values := r.Range(word)
	if values.Within(all) {
		return word
	}
	if above := word.Shifted(linear.Power(width)); !signed && r.Range(above).Within(all) {
		return above
	}
	return r.intern(Info{Kind: Reading, Width: uint8(width), Signed: signed, Opaque: width < 64 && !values.Within(linear.OfWidth(opaqueBits, true)), Range: all, Def: word})
}

// intern returns the one variable that has a definition.
func (r *Rules) intern(info Info) form {
	hash := info.Def.Hash() + uint64(info.Def.Constant().Low())*0x2545f4914f6cdd1d + 3*info.Else.Hash() + uint64(info.Low.Low()>>7+info.High.Low())
	if v := r.known[hash]; v != 0 {
		old := &r.vars[v]
		if old.Kind == info.Kind && old.Width == info.Width && old.Signed == info.Signed && old.Def.Equal(info.Def) && old.Else.Equal(info.Else) {
			return r.Term(v, 1)
		}
	}
	r.known[hash], info.Span = linear.Var(len(r.vars)), r.Scope(info.Def).Meet(r.Scope(info.Else))
	return r.declare(info)
}

// Wrapped returns a form that is congruent to f modulo 2^width, with the variables replaced that have a definition to that width, in products too.
func (r *Rules) Wrapped(f form, width uint) form { return r.expand(f, width, Joined) }

// maxExpansions bounds how many variables are replaced for one form. Definitions share their variables,
// so after n squarings there are 2^n to replace.
const maxExpansions = 256

// expand is Wrapped for the variables of kinds up to last.
func (r *Rules) expand(f form, width uint, last Kind) form {
	left := maxExpansions
	return r.expandSome(f, width, last, &left)
}

// expandSome is expand for so many variables. The rest stand for themselves.
func (r *Rules) expandSome(f form, width uint, last Kind, left *int) form {
	result := r.AddWrapped(f, 0, form{}, width)
	for i := 0; i < f.Len() && *left > 0; i++ {
		t := f.At(i)
		if info := &r.vars[t.Var]; uint(info.Width) >= width && (last == Joined || info.Kind == Reading && !info.Opaque) {
			*left--
			result = r.AddWrapped(result, t.Coef, r.Sub(r.expandSome(info.Def, width, last, left), r.Term(t.Var, 1)), width)
		} else if info.Kind == Product && last == Joined {
			*left--
			x, y := info.Def, info.Else
			if product := r.Multiply(r.expandSome(x, width, last, left), r.expandSome(y, width, last, left)); product.Valid() {
				result = r.AddWrapped(result, t.Coef, r.Sub(product, r.Term(t.Var, 1)), width)
			}
		}
	}
	return result
}

const maxProducts = 6

// Multiply returns f*g. It overflows if that takes many products, or one of more than three variables.
func (r *Rules) Multiply(f, g form) form {
	a, aFits := f.Constant().Int64()
	b, bFits := g.Constant().Int64()
	if !aFits || !bFits || f.Len()*g.Len() > maxProducts {
		return linear.Number(linear.Overflow())
	}
	result := r.Add(r.Scale(f, b), a, g.Variable())
	for i := range f.Len() {
		for j := range g.Len() {
			result = r.Add(result, f.At(i).Coef, r.Scale(r.product(f.At(i).Var, g.At(j).Var), g.At(j).Coef))
		}
	}
	return result
}

// product returns x*y. Of three factors, the two that were declared first are multiplied first.
func (r *Rules) product(x, y linear.Var) form {
	if r.vars[y].Kind == Product {
		x, y = y, x
	}
	if r.vars[x].Kind != Product {
		x, y = min(x, y), max(x, y)
	} else if a, b := r.vars[x].Def.Var(), r.vars[x].Else.Var(); r.vars[a].Kind == Product || r.vars[y].Kind == Product {
		return linear.Number(linear.Overflow())
	} else if y < b {
		x, y = r.product(a, y).Var(), b
	}
	return r.intern(Info{Kind: Product, Range: r.vars[x].Range.Product(r.vars[y].Range), Def: r.Term(x, 1), Else: r.Term(y, 1)})
}

// Zeros returns n, up to 64, such that the terms of a form are multiples of 2^n.
func (r *Rules) Zeros(f form) uint {
	n := 64
	for i := range f.Len() {
		n = min(n, bits.TrailingZeros64(uint64(f.At(i).Coef))+int(r.vars[f.At(i).Var].Zeros))
	}
	return uint(n)
}

// IsMultiple reports whether the definitions show that f is a multiple of 2^n, for n from 1 to 64.
func (r *Rules) IsMultiple(f form, n uint) bool {
	f = r.Wrapped(f, n)
	return f.Valid() && f.Constant().Low() == 0 && r.Zeros(f) >= n
}
