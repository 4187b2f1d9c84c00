package build

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Const returns the scalar of type t whose canonical bits are given.
func (f *Func) Const(t *core.Type, bits uint64) Value { return f.Emit(op.Const, bits, t) }

// Bool returns a constant bool.
func (f *Func) Bool(b bool) Value {
	if b {
		return f.Const(core.Bool, 1)
	}
	return f.Const(core.Bool, 0)
}

// Int returns a constant of type core.Int.
func (f *Func) Int(n int64) Value { return f.Const(core.Int, uint64(n)) }

// IntOf returns n as a constant of any numeric type, which it must fit.
func (f *Func) IntOf(t *core.Type, n int64) Value {
	switch {
	case !f.haveTypes(t):
		return Value{}
	case t.Kind().IsFloat():
		bits, _ := op.Eval(op.Convert, op.I64, t.Kind(), uint64(n), 0)
		return f.Const(t, bits)
	case t.Kind().IsInt():
		if bits, fault := op.Eval(op.ConvertChecked, op.I64, t.Kind(), uint64(n), 0); fault == op.NoFault {
			return f.Const(t, bits)
		}
	}
	return f.Errorf("the constant %d does not fit %v", n, t)
}

// Float returns a constant f64.
func (f *Func) Float(x float64) Value { return f.Const(core.F64, math.Float64bits(x)) }

// Float32 returns a constant f32.
func (f *Func) Float32(x float32) Value { return f.Const(core.F32, uint64(math.Float32bits(x))) }

// Zero returns the zero of any type.
func (f *Func) Zero(t *core.Type) Value {
	if t != nil && t.Kind().IsScalar() {
		return f.Const(t, 0)
	}
	return f.Emit(op.Zero, 0, t)
}

// Data adds an object of constant data, which the program keeps, and returns its
// index for Func.Data and for links. Objects are numbered from 0 as they are added.
func (b *Builder) Data(d core.Data) int {
	if d.Type == nil {
		b.fail(core.Position{}, "constant data has no type")
	}
	if b.open() && b.grow(core.Position{}, 1) {
		b.prog.Data = append(b.prog.Data, d)
	}
	return len(b.prog.Data) - 1
}

// SetLinks sets the links of an object, for data that refers to itself or to later objects.
func (b *Builder) SetLinks(index int, links []core.Link) {
	if index < 0 || index >= len(b.prog.Data) {
		b.fail(core.Position{}, "there is no constant data %d", index)
	}
	if b.open() {
		b.prog.Data[index].Links = links
	}
}

// stringData returns the index of the object that holds the bytes of s, adding it if need be.
func (b *Builder) stringData(s string) int {
	index, ok := b.strings[s]
	if !ok {
		index = b.Data(core.Data{Type: core.ArrayOf(len(s), core.U8), Bytes: []byte(s)})
		b.strings[s] = index
	}
	return index
}

// Data returns a view of type t on an object: a ref to it, or a span, string or slice of its elements.
func (f *Func) Data(index int, t *core.Type) Value { return f.Emit(op.Data, uint64(index), t) }

// String returns a constant string.
func (f *Func) String(s string) Value {
	if s == "" {
		return f.Zero(core.String)
	}
	return f.Data(f.b.stringData(s), core.String)
}

// Strings returns a read-only span of constant strings.
func (f *Func) Strings(list []string) Value {
	d := core.Data{Type: core.ArrayOf(len(list), core.String), Bytes: make([]byte, 16*len(list))}
	for i, s := range list {
		if s != "" {
			binary.LittleEndian.PutUint64(d.Bytes[16*i+8:], uint64(len(s)))
			d.Links = append(d.Links, core.Link{Offset: int64(16 * i), Target: f.b.stringData(s)})
		}
	}
	return f.Data(f.b.Data(d), core.SpanOf(core.String))
}

// Element is a Go type of fixed size that is also a Core scalar.
type Element interface {
	~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Table returns a read-only span of a constant copy of elems.
func Table[E Element](f *Func, elems []E) Value {
	elem := basicTypes[reflect.TypeFor[E]().Kind()]
	bytes, err := binary.Append(nil, binary.LittleEndian, elems)
	if err != nil {
		return f.Errorf("%v", err)
	}
	return f.Data(f.b.Data(core.Data{Type: core.ArrayOf(len(elems), elem), Bytes: bytes}), core.SpanOf(elem))
}

// Sentinel returns the number, from 1, that stands for an error value, adding it if need be.
func (b *Builder) Sentinel(name, message string) uint64 {
	s := core.Sentinel{Name: name, Message: message}
	if b.sentinels[s] == 0 && b.open() {
		b.prog.Errors = append(b.prog.Errors, s)
		b.sentinels[s] = len(b.prog.Errors)
	}
	return uint64(b.sentinels[s])
}

// Sentinel returns a constant of type core.Error, which reaches Go callers as an error with this message.
func (f *Func) Sentinel(name, message string) Value {
	return f.Const(core.Error, f.b.Sentinel(name, message))
}
