package heap

import (
	"reflect"
	"strconv"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A span is the layout of Core's span. Like a slice, it cannot be compared.
type span struct {
	_ [0]func()
	_ unsafe.Pointer
	_ int64
}

var leaves = [...]reflect.Type{
	op.Bool: reflect.TypeFor[bool](), op.F32: reflect.TypeFor[float32](), op.F64: reflect.TypeFor[float64](),
	op.I8: reflect.TypeFor[int8](), op.I16: reflect.TypeFor[int16](), op.I32: reflect.TypeFor[int32](), op.I64: reflect.TypeFor[int64](),
	op.U8: reflect.TypeFor[uint8](), op.U16: reflect.TypeFor[uint16](), op.U32: reflect.TypeFor[uint32](), op.U64: reflect.TypeFor[uint64](),
	op.Ref: reflect.TypeFor[unsafe.Pointer](), op.Span: reflect.TypeFor[span](), op.String: reflect.TypeFor[string](),
	op.Slice: reflect.TypeFor[[]struct{}](), op.Interface: reflect.TypeFor[any](), op.Opaque: reflect.TypeFor[unsafe.Pointer](),
}

// GoType returns a Go type that the collector and == treat as they must treat t, which holds no sum.
// It says nothing of what t's views point to.
func (b Bindings) GoType(t *core.Type) reflect.Type {
	switch k := t.Kind(); {
	case k == op.Array:
		return reflect.ArrayOf(t.NumFields(), b.GoType(t.Elem()))
	case k.IsAggregate():
		fields := make([]reflect.StructField, t.NumFields())
		for i := range fields {
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: b.GoType(t.Field(i).Type)}
		}
		return reflect.StructOf(fields)
	case k == op.Interface && t.Name() == core.GoError.Name():
		return reflect.TypeFor[error]()
	case (k == op.Interface || k == op.Opaque) && b.Types[t.Name()] != nil:
		return b.Types[t.Name()]
	}
	return leaves[t.Kind()]
}
