package suite

import (
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Value is a typed argument or result. One that holds views borrows the memory
// behind them and keeps it alive; there is no way to make one from an address.
// The zero Value has no type, and nothing accepts it.
type Value struct {
	t     *core.Type
	words []uint64
	owner any
}

// Unit returns the empty tuple.
func Unit() Value { return Value{t: core.Unit} }

// Bool returns a truth value.
func Bool(b bool) Value {
	if b {
		return Value{t: core.Bool, words: []uint64{1}}
	}
	return Value{t: core.Bool, words: []uint64{0}}
}

// I64 returns an integer.
func I64(n int64) Value { return Value{t: core.I64, words: []uint64{uint64(n)}} }

// F64Bits returns the float that has exactly these bits.
func F64Bits(bits uint64) Value { return Value{t: core.F64, words: []uint64{bits}} }

// F64Array returns a read-only span that borrows the elements, which must not change during a run.
func F64Array(elements []float64) Value {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(elements)))
	return Value{core.SpanOf(core.F64), []uint64{uint64(address), uint64(len(elements))}, elements}
}

// Plain returns the value of a type without views that has these words, which a run checks to be canonical.
func Plain(t *core.Type, words ...uint64) Value {
	if t.HasViews() || len(words) != t.NumWords() {
		return Value{}
	}
	return Value{t: t, words: slices.Clone(words)}
}

// Type returns the value's type, or nil for the zero Value.
func (v Value) Type() *core.Type { return v.t }

// Words returns a copy of the value's words. Addresses in it are valid while the value is kept alive.
func (v Value) Words() []uint64 { return slices.Clone(v.words) }

// F64s returns the slice that F64Array borrowed, or nil for any other value.
func (v Value) F64s() []float64 {
	elements, _ := v.owner.([]float64)
	return elements
}

// EachPart visits the scalars and views that make up a value of type t, with
// their words. The number of a sum's variant is visited as an i64.
func EachPart(t *core.Type, words []uint64, visit func(t *core.Type, words []uint64)) {
	switch k := t.Kind(); {
	case k.IsScalar() || k.IsView():
		visit(t, words[:t.NumWords()])
		return
	case k == op.Sum:
		visit(core.I64, words[:1])
	case t.NumWords() == 0:
		return
	}
	for i := range t.NumFields() {
		EachPart(t.Field(i).Type, words[t.FirstWord(i):], visit)
	}
}
