package build

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/link"
)

var basicTypes = map[reflect.Kind]*core.Type{
	reflect.Bool: core.Bool, reflect.String: core.String, reflect.Float32: core.F32, reflect.Float64: core.F64,
	reflect.Int: core.Int, reflect.Int8: core.I8, reflect.Int16: core.I16, reflect.Int32: core.I32, reflect.Int64: core.I64,
	reflect.Uint: core.Uint, reflect.Uint8: core.U8, reflect.Uint16: core.U16, reflect.Uint32: core.U32, reflect.Uint64: core.U64,
	reflect.Uintptr: core.Uintptr, reflect.Complex64: core.TupleOf(core.F32, core.F32), reflect.Complex128: core.TupleOf(core.F64, core.F64),
}

// TypeFor is [Builder.TypeOf] for a type that the Go compiler knows.
func TypeFor[T any](b *Builder) *core.Type { return b.TypeOf(reflect.TypeFor[T]()) }

// TypeOf returns the Core type with the layout of a Go type. Pointers and slices become writable views, and a struct
// becomes a record with the same names, which is the same record each time. An interface keeps its name without its package, and a
// map, channel or function is opaque. After an error the type is core.Unit.
func (b *Builder) TypeOf(t reflect.Type) *core.Type {
	if t == nil {
		b.fail(core.Position{}, "the Go type is nil")
	}
	if !b.open() {
		return core.Unit
	}
	m := typeMapper{b: b, made: map[reflect.Type]*core.Type{}}
	made := m.convert(t, 0)
	m.records.Finish()
	if b.err != nil {
		return core.Unit
	}
	return b.records.Adopt(made)
}

// A typeMapper converts one Go type.
type typeMapper struct {
	b       *Builder
	made    map[reflect.Type]*core.Type
	records link.Definer
}

// convert takes the depth within the nearest struct, since only a record can refer to itself.
func (m *typeMapper) convert(t reflect.Type, depth int) *core.Type {
	if known := cmp.Or(basicTypes[t.Kind()], m.made[t]); known != nil {
		return known
	}
	if depth > core.MaxNesting {
		m.b.fail(core.Position{}, "%v refers to itself other than through a struct, or has more than %d levels", t, core.MaxNesting)
		return core.Unit
	}
	var made *core.Type
	switch t.Kind() {
	case reflect.Pointer:
		made = core.RefTo(m.convert(t.Elem(), depth+1))
	case reflect.Slice:
		made = core.SliceOf(m.convert(t.Elem(), depth+1))
	case reflect.Array:
		made = core.ArrayOf(t.Len(), m.records.Complete(m.convert(t.Elem(), depth+1)))
	case reflect.Struct:
		made = m.records.Declare(cmp.Or(t.Name(), "struct"), func() (fields []core.Field) {
			for f := range t.Fields() {
				fields = append(fields, core.Field{Name: f.Name, Type: m.records.Complete(m.convert(f.Type, 0))})
			}
			return fields
		})
	case reflect.Interface:
		made = core.Any
		if t.NumMethod() > 0 {
			made = core.InterfaceNamed(cmp.Or(t.Name(), t.String()))
		}
	default:
		made = core.OpaqueNamed(strings.ReplaceAll(t.String(), "interface {}", "any"))
	}
	m.made[t] = made
	return made
}
