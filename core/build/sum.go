package build

import "github.com/residua/residua/core"

// PartialSums is how many partial sums a [Sum] keeps.
const PartialSums = 32

// A Sum adds floats in a fixed order that vectorizes, and gives the same bits on every engine and target.
//
// It keeps [PartialSums] partial sums, which start at +0. Term i is added to partial sum i mod 32.
// For the total, partial sum k+16 is added to partial sum k for each k below 16, then k+8 to k for
// each k below 8, and so on until one is left.
type Sum struct{ partials Value }

// Sum starts a sum of floats of type t. It starts afresh whenever this point is passed again.
func (f *Func) Sum(t *core.Type) Sum {
	if t == nil || !t.Kind().IsFloat() {
		return Sum{f.Errorf("a sum needs a float type, and has %v", t)}
	}
	return Sum{f.Scratch(core.ArrayOf(PartialSums, t))}
}

// AddTerm adds x to a sum as its term number i, which may be of any integer type. Numbers may be left out or repeated.
// The loop around it vectorizes if i is a counter that rises by one from a multiple of 32.
func (f *Func) AddTerm(s Sum, i, x Value) {
	if f.owns(s.partials, i, x) && !i.Type().Kind().IsInt() {
		f.Errorf("the number of a term needs an integer type, and has %v", i.Type())
	}
	partial := f.Index(s.partials, f.And(i, f.IntOf(i.Type(), PartialSums-1)))
	f.Store(partial, f.Add(f.Load(partial), x))
}

// Total returns the total of the terms so far.
func (f *Func) Total(s Sum) Value {
	var partials [PartialSums]Value
	for k := range partials {
		partials[k] = f.LoadAt(s.partials, f.Int(int64(k)))
	}
	for half := PartialSums / 2; half > 0; half /= 2 {
		for k := range half {
			partials[k] = f.Add(partials[k], partials[k+half])
		}
	}
	return partials[0]
}
