// Package partial is the specializer's abstract domain: partially static values,
// the memory that holds them, and how two of either are generalized to one.
//
// A value is a tree whose leaves are static or dynamic. The guest value
// {tag: 1, bits: x} is an aggregate of a constant and a dynamic scalar, so a
// test of its tag folds away while its bits are computed at run time.
package partial

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Form is how much is known of a value.
type Form uint8

const (
	Constant  Form = iota // a scalar
	Zero                  // the zero of an aggregate or sum, or a nil view
	Aggregate             // fields, each a partial value
	Variant               // a sum whose constructor is known
	View                  // a known window on scratch or constant data
	InData                // an aggregate that lies in constant data

	// The remaining forms are dynamic.
	Argument // a parameter of the residual function, valid in all of it
	Result   // of a residual instruction, valid in the evaluation that drafted it
	Input    // what a slot holds on entry to a version, valid in one evaluation of it
	Hole     // some value: found only in merged states and signatures
)

// A Value is a partial value. What it says of the value never changes.
type Value struct {
	Type  *core.Type
	Bits  uint64   // of a constant; a variant's number
	Parts []*Value // fields; a payload; or, if known, every constant that a dynamic scalar may be
	Place *Place   // of a view, or of an aggregate in data; where a dynamic view is known to point
	Def   *Instr   // of a result
	In    *Source  // of an input

	Stamp   int32      // the evaluation that made a result or an input
	Origin  int32      // the address of the static datum that a constant came from, or 0
	Name    core.Value // 1 + its name in the residual function
	Form    Form
	Counter uint8 // 1 + the index of the program counter that a constant was computed from
	Live    bool
}

// A Place is where a view points: all that it can reach lies within the span.
type Place struct {
	Object *Object // nil if only Fixed is known
	analysis.Span
	Length int64          // of a static span, string or slice
	Exact  bool           // whether the view starts at Lo
	Fixed  *statics.Field // the static fields of what a ref points to
}

// Dynamic reports whether n is known only at run time.
func (n *Value) Dynamic() bool { return n.Form >= Argument }

// Object returns what a view is known to point into, or nil.
func (n *Value) Object() *Object {
	if n.Place == nil {
		return nil
	}
	return n.Place.Object
}

// Choices returns the constants that a scalar may be, or nil if it may be any.
func (n *Value) Choices() []*Value {
	switch {
	case n.Form == Constant:
		return []*Value{n}
	case n.Dynamic():
		return n.Parts
	}
	return nil
}

// Scalar returns the constant with the given bits.
func Scalar(t *core.Type, bits uint64) *Value { return &Value{Type: t, Bits: bits} }

// Integer returns a constant of type int.
func Integer(n int64) *Value { return Scalar(core.Int, uint64(n)) }

// ZeroOf returns the zero of t.
func ZeroOf(t *core.Type) *Value {
	if t.Kind().IsScalar() {
		return Scalar(t, 0)
	}
	return &Value{Type: t, Form: Zero}
}

// Holes returns a signature that says nothing of values of the given types.
func Holes(types []*core.Type) []*Value {
	nodes := make([]*Value, len(types))
	for i, t := range types {
		nodes[i] = &Value{Type: t, Form: Hole}
	}
	return nodes
}

// Rebuild returns an aggregate or variant with f applied to its parts, or n itself if none changes.
// The index that f is given is the one that part takes.
func Rebuild(n *Value, f func(i int, part *Value) *Value) *Value {
	var parts []*Value
	for i, old := range n.Parts {
		part := f(i+int(n.Bits), old)
		if part != old && parts == nil {
			parts = slices.Clone(n.Parts)
		}
		if parts != nil {
			parts[i] = part
		}
	}
	if parts == nil {
		return n
	}
	return &Value{Type: n.Type, Form: n.Form, Bits: n.Bits, Parts: parts}
}

// Compound reports whether n is made of parts.
func (n *Value) Compound() bool { return n.Form == Aggregate || n.Form == Variant }

// EachLeaf visits the parts of n that are not compound.
func (n *Value) EachLeaf(visit func(*Value)) {
	if !n.Compound() {
		visit(n)
		return
	}
	for _, part := range n.Parts {
		part.EachLeaf(visit)
	}
}

// Static reports whether nothing in n is dynamic.
func (n *Value) Static() bool {
	if n.Compound() {
		return !slices.ContainsFunc(n.Parts, func(part *Value) bool { return !part.Static() })
	}
	return !n.Dynamic()
}

// Same reports whether two values of one type are certainly equal. Floats compare by their bits.
func Same(a, b *Value) bool {
	switch {
	case a == b:
		return true
	case a.Form != b.Form || a.Dynamic() || a.Bits != b.Bits:
		return false
	case a.Form == View || a.Form == InData:
		return *a.Place == *b.Place
	}
	return slices.EqualFunc(a.Parts, b.Parts, Same)
}

// Portable returns what another residual function can know of n.
func Portable(n *Value) *Value {
	switch {
	case n.Compound():
		return Rebuild(n, func(_ int, part *Value) *Value { return Portable(part) })
	case n.Counter != 0:
		return Scalar(n.Type, n.Bits)
	case n.Dynamic() || n.Form == View && n.Place.Object.Kind != ConstantData:
		return &Value{Type: n.Type, Form: Hole}
	}
	return n
}

// Portables returns what another residual function can know of each value.
func Portables(nodes []*Value) []*Value {
	out := make([]*Value, len(nodes))
	for i, n := range nodes {
		out[i] = Portable(n)
	}
	return out
}

// LittleEndian returns the integer that up to eight bytes encode.
func LittleEndian(data []byte) (bits uint64) {
	for i, b := range data {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}
