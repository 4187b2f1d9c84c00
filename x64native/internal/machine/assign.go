package machine

import (
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir/abi"
)

func roundUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// A part is a piece of a Go value that takes one register.
type part struct {
	context int32 // its word
	offset  int32 // in the value
	float   bool
}

// extraParts is the place of a leading context or state, and of a trailing error. The result words are free during an exit.
var extraParts = []part{{context: abi.Result0}, {context: abi.Result1, offset: 8}}

// An assigner places the parameters of a function, and then its results.
type assigner struct {
	*placement
	results  bool
	word     int // the next of the transfer area
	offset   int // the next on the stack
	spill    int // the bytes in which the callee may save its register parameters
	mismatch bool

	// Of the value in hand.
	checked bool
	words   []core.Word
	parts   []part
}

// value places a Go value that has the layout of a type of the program. If that is nil, it takes a word for each part.
func (a *assigner) value(g reflect.Type, t *core.Type) {
	a.words, a.parts, a.checked = nil, nil, t != nil
	if a.checked {
		a.words, a.mismatch = t.AppendWords(nil), a.mismatch || !t.Storable()
	}
	a.split(g, 0)
	a.mismatch = a.mismatch || len(a.words) > 0
	a.assign(g, a.parts)
}

// split appends the parts of a Go value at an offset, and uses up the program's words for them.
func (a *assigner) split(g reflect.Type, offset uintptr) {
	switch g.Kind() {
	case reflect.Struct:
		for field := range g.Fields() {
			a.split(field.Type, offset+field.Offset)
		}
	case reflect.Array:
		for i := 0; i < g.Len() && g.Size() > 0 && !a.mismatch; i++ {
			a.split(g.Elem(), offset+uintptr(i)*g.Elem().Size())
		}
	case reflect.Complex64, reflect.Complex128:
		a.take(offset, g.Size()/2, true)
		a.take(offset+g.Size()/2, g.Size()/2, true)
	case reflect.String, reflect.Interface:
		a.take(offset, 8, false)
		a.take(offset+8, 8, false)
	case reflect.Slice:
		lacksCapacity := len(a.words) > 0 && a.words[0].Of != nil && a.words[0].Of.NumWords() == 2
		a.take(offset, 8, false)
		a.take(offset+8, 8, false)
		switch {
		case !lacksCapacity:
			a.take(offset+16, 8, false)
		case a.results:
			a.parts = append(a.parts, part{ctxUnused, int32(offset + 16), false})
		default:
			a.parts = append(a.parts, part{int32(abi.Word(a.word - 1)), int32(offset + 16), false})
		}
	default:
		a.take(offset, g.Size(), g.Kind() == reflect.Float32 || g.Kind() == reflect.Float64)
	}
}

// take makes the next word a part, which must be of its size and class.
func (a *assigner) take(offset, size uintptr, float bool) {
	a.parts = append(a.parts, part{int32(abi.Word(a.word)), int32(offset), float})
	a.word++
	switch {
	case !a.checked:
	case len(a.words) == 0:
		a.mismatch = true
	default:
		kind, wordSize := a.words[0].Kind, uintptr(8)
		if kind != op.Ref {
			wordSize = uintptr(kind.Bits() / 8)
		}
		a.words, a.mismatch = a.words[1:], a.mismatch || wordSize != size || kind.IsFloat() != float
	}
}

func (a *assigner) assign(g reflect.Type, parts []part) {
	if g.Size() > 0 && !hasLongArray(g) && a.inRegisters(parts) {
		return
	}
	a.offset = roundUp(a.offset, g.Align())
	for _, p := range parts {
		a.stack = append(a.stack, move{p.context, int32(a.offset) + p.offset})
	}
	a.offset += int(g.Size())
}

// inRegisters places all of some parts in registers, if there are enough.
func (a *assigner) inRegisters(parts []part) bool {
	p := *a.placement
	for _, next := range parts {
		switch {
		case next.float && p.numFloats < floatRegisters:
			p.floats[p.numFloats] = next.context
			p.numFloats++
		case !next.float && p.numInts < intRegisters:
			p.ints[p.numInts] = next.context
			p.numInts++
		default:
			return false
		}
	}
	*a.placement = p
	if !a.results && len(parts) > 0 {
		a.spill += roundUp(int(parts[len(parts)-1].offset), 8) + 16 // with room for padding and a last field of no size
	}
	return true
}

// hasLongArray reports whether a type holds an array of several elements, which keeps it out of registers.
func hasLongArray(g reflect.Type) bool {
	switch {
	case g.Size() == 0:
		return false
	case g.Kind() == reflect.Array:
		return g.Len() > 1 || hasLongArray(g.Elem())
	case g.Kind() == reflect.Struct:
		for field := range g.Fields() {
			if hasLongArray(field.Type) {
				return true
			}
		}
	}
	return false
}
