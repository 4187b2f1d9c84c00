package gosrc

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/unseen"
	"github.com/residua/residua/core/op"
)

// maxValueLanes is the size past which a struct or array stays in memory.
const maxValueLanes = 32

// A typeMap gives each concrete Go type its Core type.
//
// Go types with identical underlying types get equal Core types, so converting
// between them is free. A record behind a view is only declared when met and is
// defined afterwards, which lets structs refer to each other.
type typeMap struct {
	known     map[types.Type]*core.Type
	records   map[string][]*record // by their field names
	undefined []*record
	opaques   [3]*core.Type // by size in words
	depth     int
}

type record struct {
	fields           *types.Struct
	typ              *core.Type
	define           func(...core.Field)
	started, defined bool
}

// OpaqueRecord is the name of the record type that stands for a struct field of
// a map, channel or interface type. Compiled code never looks into one.
const OpaqueRecord = "opaque"

// of returns the Core type of t, or why it has none.
func (m *typeMap) of(t types.Type) (*core.Type, error) {
	if known := m.known[t]; known != nil {
		return known, nil
	}
	result, err := m.convert(t, true)
	for len(m.undefined) > 0 {
		r := m.undefined[0]
		m.undefined = m.undefined[1:]
		if e := m.complete(r); err == nil {
			err = e
		}
	}
	if err != nil {
		return nil, err
	}
	if result.Size() > core.MaxTypeSize {
		return nil, overLimit("bytes in a type", core.MaxTypeSize)
	}
	m.known[t] = result
	return result, nil
}

// convert maps a type. With sized set, a record is defined as well as declared.
func (m *typeMap) convert(t types.Type, sized bool) (*core.Type, error) {
	if m.depth++; m.depth > core.MaxNesting {
		m.depth--
		return nil, overLimit("levels of types within a type", core.MaxNesting)
	}
	defer func() { m.depth-- }()
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basicType(u)
	case *types.Pointer:
		return m.view(op.Ref, u.Elem())
	case *types.Slice:
		return m.view(op.Slice, u.Elem())
	case *types.Array:
		elem, err := m.convert(u.Elem(), true)
		if err != nil {
			return nil, err
		}
		if u.Len() < 0 {
			return nil, errInvalidType
		}
		if u.Len() > core.MaxTypeSize {
			return nil, overLimit("elements in an array", core.MaxTypeSize)
		}
		return core.ArrayOf(int(u.Len()), elem), nil
	case *types.Struct:
		r := m.record(t, u)
		if sized {
			return r.typ, m.complete(r)
		}
		return r.typ, nil
	case *types.Signature:
		return core.U64, nil // a function's number; see dispatch.go
	case *types.Map:
		return nil, unsupported("a map", hintMap)
	case *types.Chan:
		return nil, unsupported("a channel", hintThreads)
	}
	if unseen.Is(t) {
		return nil, errInvalidType
	}
	if isError(t) {
		return core.Error, nil
	}
	return nil, unsupported("the interface type "+types.TypeString(t, (*types.Package).Name), hintInterface)
}

var errInvalidType = unsupported("this type", "it is invalid, or comes from a package that is not built in")

func basicType(t *types.Basic) (*core.Type, error) {
	switch t.Kind() {
	case types.Invalid, types.UntypedNil:
		return nil, errInvalidType
	case types.UnsafePointer:
		return nil, unsupported("unsafe.Pointer", "compiled code has no raw pointers; use a slice or a typed pointer")
	case types.Complex64:
		return core.TupleOf(core.F32, core.F32), nil
	case types.Complex128, types.UntypedComplex:
		return core.TupleOf(core.F64, core.F64), nil
	}
	return [...]*core.Type{
		types.Bool: core.Bool, types.String: core.String, types.Float32: core.F32, types.Float64: core.F64,
		types.Int: core.Int, types.Int8: core.I8, types.Int16: core.I16, types.Int32: core.I32, types.Int64: core.I64,
		types.Uint: core.Uint, types.Uint8: core.U8, types.Uint16: core.U16, types.Uint32: core.U32, types.Uint64: core.U64,
		types.Uintptr: core.Uintptr, types.UntypedBool: core.Bool, types.UntypedInt: core.Int, types.UntypedRune: core.I32,
		types.UntypedFloat: core.F64, types.UntypedString: core.String,
	}[t.Kind()], nil
}

func (m *typeMap) view(kind op.Kind, of types.Type) (*core.Type, error) {
	elem, err := m.convert(of, false)
	if err != nil {
		return nil, err
	}
	return core.ViewOf(kind, elem, true), nil
}

func (m *typeMap) record(t types.Type, fields *types.Struct) *record {
	var names strings.Builder
	for f := range fields.Fields() {
		names.WriteString(f.Name() + " ")
	}
	for _, r := range m.records[names.String()] {
		if types.IdenticalIgnoreTags(r.fields, fields) {
			return r
		}
	}
	name := "struct"
	if named, ok := types.Unalias(t).(*types.Named); ok {
		name = named.Obj().Name()
	}
	r := &record{fields: fields}
	r.typ, r.define = core.DeclareRecord(name)
	m.records[names.String()], m.undefined = append(m.records[names.String()], r), append(m.undefined, r)
	return r
}

// complete defines a record. A field without a Core type becomes opaque, so that only using it is refused.
func (m *typeMap) complete(r *record) error {
	if r.defined {
		return nil
	}
	if r.started {
		return unsupported(fmt.Sprintf("an array of %s inside %[1]s", r.typ.Name()), "use a slice of it, or an array of pointers")
	}
	r.started = true
	fields := make([]core.Field, r.fields.NumFields())
	for i := range fields {
		f := r.fields.Field(i)
		t, err := m.convert(f.Type(), true)
		if _, limit := err.(*core.LimitError); limit {
			r.started = false
			return err
		} else if err != nil {
			t = m.opaque(f.Type())
		}
		fields[i] = core.Field{Name: f.Name(), Type: t}
	}
	r.define(fields...)
	r.defined = true
	return nil
}

// opaque returns a record of refs, so that Core lets no code copy it into the caller's memory.
func (m *typeMap) opaque(t types.Type) *core.Type {
	words := 2
	switch t.Underlying().(type) {
	case *types.Map, *types.Chan, *types.Pointer:
		words = 1
	}
	if m.opaques[words] == nil {
		word := core.Field{Type: core.ViewOf(op.Ref, core.Unit, false)}
		m.opaques[words] = core.RecordOf(OpaqueRecord, []core.Field{word, word}[:words]...)
	}
	return m.opaques[words]
}

func (m *typeMap) isOpaque(t *core.Type) bool { return t == m.opaques[1] || t == m.opaques[2] }

var errorType = types.Universe.Lookup("error").Type()

func isError(t types.Type) bool { return types.Identical(t.Underlying(), errorType.Underlying()) }

// is reports whether t's underlying type is a T.
func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// isBasic reports whether t is a basic type with one of the given properties.
func isBasic(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func isNil(t types.Type) bool { return t == types.Typ[types.UntypedNil] }

// elemOf returns the element type of an array, slice, pointer or string.
func elemOf(t types.Type) types.Type {
	if u, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return u.Elem()
	}
	return types.Typ[types.Byte]
}

// memberOf returns the type of a struct's field or an array's element.
func memberOf(t types.Type, i int) types.Type {
	if s, ok := t.Underlying().(*types.Struct); ok {
		return s.Field(i).Type()
	}
	return elemOf(t)
}
