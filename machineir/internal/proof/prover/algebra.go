package prover

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A side is an end of a variable's range, or the facts that bound it there.
type side uint8

const (
	below side = iota
	above
)

// sideOf returns the side on which a form that has a coefficient for a variable bounds it.
func sideOf(coef int64) side {
	if coef < 0 {
		return above
	}
	return below
}

// sign returns the coefficient of a variable in a bound on a side.
func (s side) sign() int64 { return 1 - 2*int64(s) }

// An algebra is the rules, with what can be worked out from forms and definitions alone.
type algebra struct {
	*logic.Rules
	notes []note
}

// A note is what the algebra has worked out for one variable.
type note struct {
	definition    form // of a reading, flat
	hasDefinition bool
	unsigned      bool
	plain         form // of a reading that is taken not to wrap, what it then is; otherwise the variable itself
	word          form // what it is congruent to, once that has been asked
	aligned       bool // whether its alignment has been sought
}

func (a *algebra) reset(r *logic.Rules) { a.Rules, a.notes = r, a.notes[:0] }

func (a *algebra) note(v linear.Var) *note {
	a.notes = covering(a.notes, int(v), a.Vars())
	return &a.notes[v]
}

// definition returns what a reading is if nothing wraps.
func (a *algebra) definition(v linear.Var) form {
	if !a.note(v).hasDefinition {
		info := a.Info(v)
		def := a.flat(info.Def)
		plain := a.Term(v, 1)
		if info.Width == 64 || info.Width == 32 && !a.mayWrapOften(v) {
			plain = a.unwrap(info.Def, nil)
		}
		n := &a.notes[v]
		n.definition, n.hasDefinition, n.unsigned, n.plain = def, true, !info.Signed, plain
	}
	return a.notes[v].definition
}

// wordOf returns a variable wrapped to 64 bits, by the definitions that there were when it was first asked.
func (a *algebra) wordOf(v linear.Var) form {
	if a.note(v).word.IsZero() {
		word := a.Wrapped(a.Term(v, 1), 64)
		a.note(v).word = word
	}
	return a.notes[v].word
}

func (a *algebra) isUnsigned(reading linear.Var) bool {
	a.definition(reading)
	return a.notes[reading].unsigned
}

// flat returns a form with each reading replaced by its definition, unless it is opaque.
func (a *algebra) flat(f form) form {
	result := f
	for i := range f.Len() {
		if t := f.At(i); a.Kind(t.Var) == logic.Reading && !a.IsOpaque(t.Var) {
			result = a.Replace(result, t, a.definition(t.Var))
		}
	}
	return result
}

// unwrap is flat for the readings that are likely not to wrap. It tells of each term that it replaces.
func (a *algebra) unwrap(f form, replaced func(linear.Term)) form {
	result := f
	for i := range f.Len() {
		t := f.At(i)
		if a.Kind(t.Var) != logic.Reading {
			continue
		}
		a.definition(t.Var)
		plain := a.notes[t.Var].plain
		if plain.Var() == t.Var {
			continue
		}
		result = a.Replace(result, t, plain)
		if replaced != nil {
			replaced(t)
			a.unwrap(a.Scale(a.Definition(t.Var), t.Coef), replaced)
		}
	}
	return result
}

// unread is flat for readings of 64 bits alone, so the result is congruent to f modulo 2^64.
func (a *algebra) unread(f form) form {
	result := f
	for i := range f.Len() {
		t := f.At(i)
		if _, width := a.Bounds(t.Var); width == 64 && a.Kind(t.Var) == logic.Reading {
			result = a.Replace(result, t, a.unread(a.Definition(t.Var)))
		}
	}
	return result
}

// top returns the variable of a form that got its value last, or 0.
func (a *algebra) top(f form) (top linear.Var) {
	home := logic.Point(-1)
	for i := range f.Len() {
		if v := f.At(i).Var; a.Home(v) >= home {
			top, home = v, a.Home(v)
		}
	}
	return top
}

// isWild reports whether a form has a product, and so may wrap any number of times.
func (a *algebra) isWild(f form) bool {
	for i := range f.Len() {
		if a.Kind(f.At(i).Var) == logic.Product {
			return true
		}
	}
	return false
}

// gcd returns the greatest common divisor of a form's coefficients, or 1.
func gcd(f form) (d int64) {
	for i := 0; i < f.Len() && d != 1; i++ {
		d = gcdOf(f.At(i).Coef, d)
	}
	return max(d, 1)
}

func gcdOf(x, y int64) int64 {
	for y != 0 && y != 1 && y != -1 {
		x, y = y, x%y
	}
	if y != 0 {
		return 1
	}
	return max(x, -x)
}

// lowestTerms returns a form that is at least zero just when f is, and what f was divided by.
func (a *algebra) lowestTerms(f form) (form, int64) {
	d := gcd(f)
	if q, r := a.Split(f, d); r.Len() == 0 {
		return q, d
	}
	return f, 1
}

// isHopeless reports whether the ranges of its variables keep a form below zero.
func (a *algebra) isHopeless(f form) bool { return a.Range(f).High.AtMost(linear.Of(-1)) }

// isAbsurd reports whether a fact is a contradiction on its face.
func (a *algebra) isAbsurd(f fact) bool {
	c := a.Claim(f)
	return f != 0 && c.Form.Len() == 0 && !c.NonZero && !c.Form.Constant().NonNegative()
}

// contradiction returns -1 >= 0 from a fact that the ranges of its variables refute, or else 0.
func (a *algebra) contradiction(f fact) fact {
	if a.Claim(f).NonZero {
		f = a.Strict(a.Sum(form{}, 1), f)
	}
	return a.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1})
}

// restate derives goal >= 0 from a multiple of one fact, which may be a contradiction.
func (a *algebra) restate(goal form, f fact, weight int64) fact {
	switch {
	case f == 0 || weight == 1 && a.Claim(f).Form.Equal(goal):
		return f
	case a.isAbsurd(f):
		return a.Sum(goal, 0, logic.Part{Fact: f, Weight: 1})
	}
	return a.Sum(goal, 1, logic.Part{Fact: f, Weight: weight})
}

// sum derives goal >= 0 from some weighted facts, of which one may be a contradiction. It returns 0 if any is missing.
func (a *algebra) sum(goal form, parts ...logic.Part) fact {
	if i := slices.IndexFunc(parts, func(p logic.Part) bool { return a.isAbsurd(p.Fact) }); i >= 0 {
		return parts[i].Fact
	}
	return a.Sum(goal, 1, parts...)
}

// aboveLeast returns how far a form is above the least that the ranges of its variables allow.
func (a *algebra) aboveLeast(f form) form { return f.Shifted(a.Least(f).Neg()) }

// withinWrap returns a form that is at least zero if a gap is above -2^width. For a gap that is a multiple of 2^width, rounding that shows gap >= 0.
func withinWrap(gap form, width uint) form { return gap.Shifted(linear.Power(width)).Plus(-1) }

// roundGap derives that such a gap is at least zero, from a fact that keeps it above -2^width.
func (a *algebra) roundGap(gap form, width uint, f fact) fact {
	return a.Round(a.Sum(withinWrap(gap, width), 1, logic.Part{Fact: f, Weight: 1}), width)
}

// Alignments are sought up to 2^maxAlignment, for up to maxAligned variables that flow into each other.
const maxAlignment, maxAligned = 30, 24

// alignment returns n such that each variable of a flat form is even and its terms are multiples of 2^n, or else 0.
func (a *algebra) alignment(flat form) uint {
	for i := range flat.Len() {
		if v := flat.At(i).Var; !a.merges(v) && a.ZerosOf(v) == 0 {
			return 0
		}
	}
	for i := range flat.Len() {
		if !a.align(flat.At(i).Var) {
			return 0
		}
	}
	return min(a.Zeros(flat), maxAlignment)
}

func (a *algebra) merges(v linear.Var) bool {
	return a.Kind(v) == logic.Joined || a.Kind(v) == logic.Choice
}

// align shows that a variable is a multiple of as high a power of two as all that flows into it is. It reports whether that is above 1.
func (a *algebra) align(v linear.Var) bool {
	if a.note(v).aligned || !a.merges(v) {
		return a.ZerosOf(v) > 0
	}
	a.notes[v].aligned = true
	var buffer [maxAligned]linear.Var
	all, n := append(buffer[:0], v), uint(maxAlignment)
	flows := func(f form) {
		f = a.flat(f)
		n = min(n, uint(bits.TrailingZeros64(uint64(f.Constant().Low()))))
		for i := 0; i < f.Len() && n > 0; i++ {
			t := f.At(i)
			if t.Coef%2 == 0 || !a.merges(t.Var) || len(all) == maxAligned || a.notes[min(int(t.Var), len(a.notes)-1)].aligned && t.Var != v {
				n = min(n, a.ZerosOf(t.Var)+uint(bits.TrailingZeros64(uint64(t.Coef))))
			} else if !slices.Contains(all, t.Var) {
				all = append(all, t.Var)
			}
		}
	}
	for i := 0; i < len(all) && n > 0; i++ {
		info := a.Info(all[i])
		if info.Kind == logic.Choice {
			flows(info.Def)
			flows(info.Else)
		}
		for j := 0; info.Kind == logic.Joined && n > 0 && j < a.Inputs(info.Join); j++ {
			flows(a.Argument(all[i], a.Inputs(info.Join)-1-j))
		}
	}
	if n > 0 {
		a.Align(slices.Clone(all), n)
	}
	return a.ZerosOf(v) > 0
}
