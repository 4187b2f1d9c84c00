package marshal

import (
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A map, channel or interface that a program only carries about may be a record of
// opaque words, which any Go type of that size matches. A complex number is a pair of floats.

// IsOpaque reports whether t is a pointer that only Go can follow.
func IsOpaque(t *core.Type) bool { return t.Kind() == op.Ref && !t.Writable() && t.Elem() == core.Unit }

var (
	opaquePointer     = core.ViewOf(op.Ref, core.Unit, false)
	unsafePointerType = reflect.TypeFor[unsafe.Pointer]()
)

// standIn returns the struct that has the layout of g, if g may be used for the aggregate t and is no struct. Otherwise it returns g.
func standIn(t *core.Type, g reflect.Type) reflect.Type {
	switch g.Kind() {
	case reflect.Complex64:
		return reflect.TypeFor[struct{ real, imag float32 }]()
	case reflect.Complex128:
		return reflect.TypeFor[struct{ real, imag float64 }]()
	case reflect.Map, reflect.Chan, reflect.Func, reflect.Pointer, reflect.UnsafePointer, reflect.Interface:
		switch {
		case t.Kind() != op.Record || t.NumFields() == 0 || !IsOpaque(t.Field(0).Type):
		case g.Kind() == reflect.Interface:
			return reflect.TypeFor[struct{ typ, value unsafe.Pointer }]()
		default:
			return reflect.TypeFor[struct{ word unsafe.Pointer }]()
		}
	}
	return g
}
