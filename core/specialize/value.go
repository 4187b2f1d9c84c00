package specialize

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
)

// Value is a static value. One whose type may be in memory is made by Scalar or
// Constant; Aggregate and Variant make those that hold sums. Validate checks it.
type Value struct {
	typ     *core.Type
	objects []core.Data // of a constant, which is the first of them
	parts   []Value     // or else the fields, or the one payload
	variant int
}

// Constant returns the value that objects[0] holds. The other objects are what
// its views point to, and links name them by their index in objects. Behind a
// span, string or slice lies an array. The objects must not change afterwards.
func Constant(objects ...core.Data) Value {
	if len(objects) == 0 {
		return Value{}
	}
	return Value{typ: objects[0].Type, objects: objects}
}

// Scalar returns the value of the scalar type t that has the given bits.
func Scalar(t *core.Type, bits uint64) Value {
	return Constant(core.Data{Type: t, Bytes: binary.LittleEndian.AppendUint64(nil, bits)[:min(t.Size(), 8)]})
}

// Elements returns the span, string or slice of type t whose elements lie in
// memory, in their layout. They must hold no views.
func Elements(t *core.Type, memory []byte) Value {
	if t.Kind() == op.Ref || !t.Kind().IsView() || t.Elem().Size() == 0 {
		return Value{}
	}
	n := len(memory) / int(t.Elem().Size())
	header := make([]byte, 8, t.Size())
	for int64(len(header)) < t.Size() {
		header = binary.LittleEndian.AppendUint64(header, uint64(n))
	}
	return Constant(
		core.Data{Type: t, Bytes: header, Links: []core.Link{{Target: 1}}},
		core.Data{Type: core.ArrayOf(n, t.Elem()), Bytes: memory},
	)
}

// Aggregate returns the tuple, record or array of type t with the given fields.
func Aggregate(t *core.Type, fields ...Value) Value {
	return Value{typ: t, parts: fields, variant: -1}
}

// Variant returns variant number i of the sum type t.
func Variant(t *core.Type, i int, payload Value) Value {
	return Value{typ: t, parts: []Value{payload}, variant: i}
}

// Type returns the value's type, which is nil for the zero Value.
func (v Value) Type() *core.Type { return v.typ }

// Hash returns the identity of a valid value, as it was put together.
func (v Value) Hash() seal.Hash {
	e := seal.New("residua:specialize:value:v1")
	v.encode(e)
	return e.Sum()
}

func (v Value) encode(e *seal.Encoder) {
	e.Count(len(v.objects))
	for _, d := range v.objects {
		e.Text(d.Type.String())
		e.Bytes(d.Bytes)
		e.Count(len(d.Links))
		for _, link := range d.Links {
			e.Int(link.Offset)
			e.Int(int64(link.Target))
			e.Int(link.Addend)
		}
	}
	e.Int(int64(v.variant))
	e.Count(len(v.parts))
	for _, part := range v.parts {
		part.encode(e)
	}
}

// check reports why v is no value of type want. It leaves constants to the checker.
func (v Value) check(want *core.Type, constant func([]core.Data) error) error {
	switch {
	case v.typ == nil:
		return errors.New("there is no value")
	case !v.typ.Equal(want):
		return fmt.Errorf("the value is of type %v, not %v", v.typ, want)
	case v.objects != nil:
		return constant(v.objects)
	case want.Kind() == op.Sum && 0 <= v.variant && v.variant < want.NumFields():
		return v.parts[0].check(want.Field(v.variant).Type, constant)
	case !want.Kind().IsAggregate() || v.variant != -1 || len(v.parts) != want.NumFields():
		return fmt.Errorf("the value does not have the parts of a %v", want)
	}
	for i, part := range v.parts {
		if err := part.check(want.Field(i).Type, constant); err != nil {
			return err
		}
	}
	return nil
}
