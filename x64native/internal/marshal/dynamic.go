package marshal

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Variant is a value of a sum type.
type Variant struct {
	Index   int    // the variant's number; an argument needs it only if it has no Name
	Name    string // the variant's name
	Payload any    // an argument may leave out a payload of type unit
}

// Encode fills words, which are as many as t has, from a Go value of any
// fitting type. The value keeps alive all that they point to.
func (r *Realm) Encode(s *Scope, value any, t *core.Type, words []uint64) error {
	k := t.Kind()
	if k == op.Interface {
		cell, err := r.InInterface(t, value)
		copy(words, unsafe.Slice((*uint64)(cell.Addr().UnsafePointer()), 2))
		return err
	}
	switch v := value.(type) {
	case nil:
		if len(words) > 0 && !IsError(t) && (!k.IsNilable() || k == op.String) {
			return fmt.Errorf("cannot use nil as %v", t)
		}
		clear(words)
		return nil
	case error:
		if IsError(t) {
			words[0] = r.number(s, v)
			return nil
		}
	case Variant:
		if k == op.Sum {
			return r.encodeVariant(s, v, t, words)
		}
	case []any:
		if k.IsAggregate() {
			return r.encodeParts(s, v, t, words)
		}
	}
	v := reflect.ValueOf(value)
	if from := kindOf(v.Type()); k.IsScalar() && from.IsScalar() {
		bits, exact := Convert(from, k, scalarBits(v, from))
		if !exact && (from != op.F64 || k != op.F32 || !printsAs(k.Float(bits), v.Float())) {
			return fmt.Errorf("cannot use %v (%T) as %v", value, value, t)
		}
		words[0] = bits
		return nil
	}
	plan, err := r.planFor(t, v.Type())
	if err != nil {
		return err
	}
	if plan.records != nil {
		s.open().plans = append(s.open().plans, plan)
	}
	cell := reflect.New(v.Type())
	cell.Elem().Set(v)
	return plan.Read(s, cell.UnsafePointer(), words)
}

func (r *Realm) encodeVariant(s *Scope, v Variant, t *core.Type, words []uint64) error {
	for i := range t.NumFields() {
		if f := t.Field(i); v.Name == "" && v.Index == i || v.Name != "" && v.Name == f.Name {
			clear(words)
			words[0] = uint64(i)
			return r.Encode(s, v.Payload, f.Type, words[t.FirstWord(i):][:f.Type.NumWords()])
		}
	}
	if v.Name != "" {
		return fmt.Errorf("%v has no variant %q", t, v.Name)
	}
	return fmt.Errorf("%v has no variant %d", t, v.Index)
}

func (r *Realm) encodeParts(s *Scope, parts []any, t *core.Type, words []uint64) error {
	if len(parts) != t.NumFields() {
		return fmt.Errorf("%v has %d parts, not %d", t, t.NumFields(), len(parts))
	}
	for i, part := range parts {
		f := t.Field(i).Type
		if err := r.Encode(s, part, f, words[t.FirstWord(i):][:f.NumWords()]); err != nil {
			return fmt.Errorf("in part %d, %w", i, err)
		}
	}
	return nil
}

// printsAs reports whether a float32 is written as the given number is, so that none of the digits that a user typed are lost.
func printsAs(narrow, typed float64) bool {
	return strconv.FormatFloat(narrow, 'e', -1, 32) == strconv.FormatFloat(typed, 'e', -1, 64)
}

// scalarBits returns the canonical bits of a Go scalar of kind k.
func scalarBits(v reflect.Value, k op.Kind) uint64 {
	switch {
	case k == op.Bool && v.Bool():
		return 1
	case k == op.Bool:
		return 0
	case k == op.F32: // Float would quiet a signaling NaN.
		return uint64(math.Float32bits(v.Convert(reflect.TypeFor[float32]()).Interface().(float32)))
	case k == op.F64:
		return math.Float64bits(v.Float())
	case k.IsSigned():
		return uint64(v.Int())
	}
	return v.Uint()
}

// Convert returns a scalar as one of another kind, and whether that holds it exactly. A NaN counts as held by either float.
func Convert(from, to op.Kind, bits uint64) (uint64, bool) {
	if from == to || from == op.Bool || to == op.Bool {
		return bits, from == to
	}
	there, fits := convert(from, to, bits)
	back, returns := convert(to, from, there)
	same, _ := op.Eval(op.Eq, from, from, bits, back)
	number, _ := op.Eval(op.Eq, from, from, bits, bits)
	return there, fits && returns && same == number
}

func convert(from, to op.Kind, bits uint64) (uint64, bool) {
	o := op.ConvertChecked
	if to.IsFloat() {
		o = op.Convert
	}
	bits, fault := op.Eval(o, from, to, bits, 0)
	return bits, fault == op.NoFault
}

// Decode returns a Go value for words of type t. A record has the Go type
// that it had in a value encoded in the same scope, if any, and else that of GoType.
func (r *Realm) Decode(s *Scope, t *core.Type, words []uint64) (any, error) {
	if t.Kind() == op.Sum {
		i := int(words[0])
		payload, err := r.Decode(s, t.Field(i).Type, words[t.FirstWord(i):])
		return Variant{i, t.Field(i).Name, payload}, err
	}
	g, err := r.GoType(s, t)
	if err != nil {
		return nil, err
	}
	plan, err := r.planFor(t, g)
	if err != nil {
		return nil, err
	}
	cell := reflect.New(g)
	err = plan.Write(s, cell.UnsafePointer(), words)
	return cell.Elem().Interface(), err
}

// GoType returns the type that Decode would give a value of type t.
func (r *Realm) GoType(s *Scope, t *core.Type) (reflect.Type, error) {
	n := namer{realm: r}
	if s.kept != nil {
		n.known = s.kept.plans
	}
	return n.goType(t, false)
}

func (r *Realm) planFor(t *core.Type, g reflect.Type) (*Plan, error) {
	if plan, ok := r.plans.Load(typePair{t, g}); ok {
		return plan.(*Plan), nil
	}
	plan, bad := r.Match(Part{Core: t, Go: g})
	if bad != nil {
		return nil, bad
	}
	r.plans.Store(typePair{t, g}, plan)
	return plan, nil
}
