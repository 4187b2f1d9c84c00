// Package typemap gives concrete Go types their Core types, and constants their bits.
// maxValueWords is the size past which a struct or array stays in memory.
package typemap

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typetext"
	"github.com/residua/residua/core/gosrc/internal/unseen"
	"github.com/residua/residua/core/op"
)

const maxValueWords = 32

// IsLarge reports whether values of type t stay in memory, and are passed by reference to a copy.
func IsLarge(t *core.Type) bool { return t.NumWords() > maxValueWords || t.NumFields() > maxValueWords }

// A Map gives each concrete Go type its Core type.
//
// Go types with identical underlying types get equal Core types, so converting
// between them is free. A record behind a view is only declared when met and is
// defined afterwards, which lets structs refer to each other.
type Map struct {
	Mode Mode
	Refs syntax.Refs

	root      *types.Package
	funcValue *core.Type
	known     map[types.Type]*core.Type
	records   map[string][]*record // by their field names
	undefined []*record
	opaques   [3]*core.Type // by size in words
	standIns  map[*core.Type]bool
	depth     int
	names     map[types.Object]string // of defined types
	namesakes typetext.Names
}

type record struct {
	fields           *types.Struct
	structs          []*types.Struct // all that it stands for
	Type             *core.Type
	define           func(...core.Field)
	started, defined bool
}

// OpaqueRecord is the name of the record type that stands for a struct field of
// a map, channel or interface type. Compiled code never looks into one.
const OpaqueRecord = "opaque"

// New returns an empty map.
func New(mode Mode, root *types.Package) *Map {
	return &Map{
		funcValue: core.RecordOf("func", core.Field{Name: "number", Type: core.U64}, core.Field{Name: "captured", Type: core.InterfaceNamed("closure values")}),
		Mode:      mode, root: root, Refs: syntax.Refs{}, known: map[types.Type]*core.Type{}, records: map[string][]*record{},
		standIns: map[*core.Type]bool{}, names: map[types.Object]string{}, namesakes: typetext.Names{},
	}
}

// Of returns the Core type of t, or why it has none.
func (m *Map) Of(t types.Type) (*core.Type, error) {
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
		return nil, refusal.OverLimit("bytes in a type", core.MaxTypeSize)
	}
	m.known[t] = result
	return result, nil
}

// convert maps a type. With sized set, a record is defined as well as declared.
func (m *Map) convert(t types.Type, sized bool) (*core.Type, error) {
	m.depth++
	if m.depth > core.MaxNesting {
		m.depth--
		return nil, refusal.OverLimit("levels of types within a type", core.MaxNesting)
	}
	defer func() { m.depth-- }()
	if m.Mode != HeapFree {
		if reference := m.reference(t); reference != nil {
			return reference, nil
		}
	}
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
			return nil, ErrInvalidType
		}
		if u.Len() > core.MaxTypeSize {
			return nil, refusal.OverLimit("elements in an array", core.MaxTypeSize)
		}
		return core.ArrayOf(int(u.Len()), elem), nil
	case *types.Struct:
		r := m.record(t, u)
		if sized {
			return r.Type, m.complete(r)
		}
		return r.Type, nil
	case *types.Signature:
		return core.U64, nil // a function's number
	case *types.Map:
		return nil, refusal.Unsupported("a map", refusal.HintMap)
	case *types.Chan:
		return nil, refusal.Unsupported("a channel", refusal.HintThreads)
	}
	if unseen.Is(t) {
		return nil, ErrInvalidType
	}
	if syntax.IsError(t) {
		return core.Error, nil
	}
	return nil, refusal.Unsupported("the interface type "+types.TypeString(t, (*types.Package).Name), refusal.HintInterface)
}

// ErrInvalidType says that a type is invalid or unseen.
var ErrInvalidType = refusal.Unsupported("this type", "it is invalid, or comes from a package that is not built in")

func basicType(t *types.Basic) (*core.Type, error) {
	switch t.Kind() {
	case types.Invalid, types.UntypedNil:
		return nil, ErrInvalidType
	case types.UnsafePointer:
		return nil, refusal.Unsupported("unsafe.Pointer", refusal.HintUnsafe)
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

func (m *Map) view(kind op.Kind, of types.Type) (*core.Type, error) {
	elem, err := m.convert(of, false)
	if err != nil {
		return nil, err
	}
	return core.ViewOf(kind, elem, true), nil
}

func (m *Map) record(t types.Type, fields *types.Struct) *record {
	var names strings.Builder
	for f := range fields.Fields() {
		names.WriteString(f.Name() + " ")
	}
	for _, r := range m.records[names.String()] {
		if types.IdenticalIgnoreTags(r.fields, fields) {
			if !slices.Contains(r.structs, fields) {
				r.structs = append(r.structs, fields)
			}
			return r
		}
	}
	name := "struct"
	if named, ok := types.Unalias(t).(*types.Named); ok {
		name = named.Obj().Name()
	}
	if m.Mode == Linked {
		name = m.namesakes.Unique(name)
	}
	r := &record{fields: fields, structs: []*types.Struct{fields}}
	r.Type, r.define = core.DeclareRecord(name)
	m.records[names.String()], m.undefined = append(m.records[names.String()], r), append(m.undefined, r)
	return r
}

// complete defines a record. A field without a Core type becomes opaque, so that only using it is refused.
func (m *Map) complete(r *record) error {
	if r.defined {
		return nil
	}
	if r.started {
		return refusal.Unsupported(fmt.Sprintf("an array of %s inside %[1]s", r.Type.Name()), "use a slice of it, or an array of pointers")
	}
	r.started = true
	fields := make([]core.Field, r.fields.NumFields())
	for i := range fields {
		f := r.fields.Field(i)
		t, err := m.convert(f.Type(), true)
		if err != nil && m.Mode == Linked {
			t = m.standIn(f.Type())
		} else if _, limit := err.(*core.LimitError); limit {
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
func (m *Map) opaque(t types.Type) *core.Type {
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

// IsOpaque reports whether t stands for a field that has no Core type.
func (m *Map) IsOpaque(t *core.Type) bool {
	return t == m.opaques[1] || t == m.opaques[2] || m.standIns[t]
}

// Bits returns the canonical bits of a constant as a scalar of kind k.
func Bits(k op.Kind, v constant.Value) uint64 {
	switch {
	case k == op.Bool && constant.BoolVal(v):
		return 1
	case k == op.Bool:
		return 0
	case k == op.F32:
		f, _ := constant.Float32Val(constant.ToFloat(v))
		return uint64(math.Float32bits(f + 0)) // A constant has no negative zero.
	case k == op.F64:
		f, _ := constant.Float64Val(constant.ToFloat(v))
		return math.Float64bits(f + 0)
	}
	if n, exact := constant.Int64Val(constant.ToInt(v)); exact {
		return k.Wrap(uint64(n))
	}
	n, _ := constant.Uint64Val(constant.ToInt(v))
	return n
}
