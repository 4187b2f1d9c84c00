package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A valueMap gives the words of each Core value of the function in hand.
type valueMap struct {
	*emitter
	types []*core.Type
	list  []value
	flat  []mir.Value // a buffer
}

// value is what is known of a Core value.
type value struct {
	words    []mir.Value
	zero     bool     // a constant without a set bit
	nonNil   bool     // a ref that needs no check
	constant bool     // a view of constant data
	arrayAt  core.Pos // where it was made from a ref to an array, if it was
}

// reset turns to a function, none of whose values is defined yet.
func (m *valueMap) reset(f *core.Func) {
	m.types, m.list = f.Types, append(m.list[:0], make([]value, len(f.Types))...)
}

// give defines the one result of an instruction.
func (m *valueMap) give(in *core.Instr, words ...mir.Value) { m.define(in.Results, words) }

func (m *valueMap) resultType(in *core.Instr) *core.Type { return m.types[in.Results[0]] }

// zeros returns the words of a type's zero, in the buffer of flatten.
func (m *valueMap) zeros(t *core.Type) []mir.Value {
	var zero [mir.Ptr + 1]mir.Value
	m.flat = m.flat[:0]
	for _, word := range m.wordsOf(t) {
		t := machineType(word.Kind)
		if zero[t] == mir.NoValue {
			zero[t] = m.Const(t, 0)
		}
		m.flat = append(m.flat, zero[t])
	}
	return m.flat
}

// define hands out a copy of words to values, in order.
func (m *valueMap) define(values []core.Value, words []mir.Value) {
	rest := m.F.List(words...)
	for _, v := range values {
		n := m.types[v].NumWords()
		m.list[v].words, rest = rest[:n:n], rest[n:]
	}
}

// flatten returns the words of the values, in a buffer that the next call reuses.
func (m *valueMap) flatten(values []core.Value) []mir.Value {
	m.flat = m.flat[:0]
	for _, v := range values {
		m.flat = append(m.flat, m.list[v].words...)
	}
	return m.flat
}

// word returns the first word of a value: a scalar itself, or a view's address.
func (m *valueMap) word(v core.Value) mir.Value { return m.list[v].words[0] }

func (m *valueMap) kind(v core.Value) op.Kind { return m.types[v].Kind() }

// giveView defines a view from as many of the three words as its type has. A ref must not be nil.
func (m *valueMap) giveView(in *core.Instr, constant bool, at, length, capacity mir.Value) {
	m.give(in, at, length, capacity)
	result := &m.list[in.Results[0]]
	result.nonNil, result.constant = true, constant
}

// index64 extends an index, so that a negative one is above every length when read as unsigned.
func (m *valueMap) index64(v core.Value) mir.Value { return m.widen(m.kind(v), m.word(v)) }
