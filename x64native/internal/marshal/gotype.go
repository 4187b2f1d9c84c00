package marshal

import (
	"fmt"
	"go/token"
	"reflect"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

var goScalars = [...]any{
	op.Bool: false, op.I8: int8(0), op.I16: int16(0), op.I32: int32(0), op.I64: int64(0),
	op.U8: uint8(0), op.U16: uint16(0), op.U32: uint32(0), op.U64: uint64(0), op.F32: float32(0), op.F64: float64(0),
}

// GoType returns the Go type that a Core type has when the caller names none.
func GoType(t *core.Type) (reflect.Type, error) { return (&namer{realm: new(Realm)}).goType(t, false) }

// A namer makes Go types for Core types.
type namer struct {
	realm *Realm
	known []*Plan                  // a record gets the Go type that one of these has for it
	made  map[typeKey]reflect.Type // nil while a type is in the making
}

type typeKey struct {
	core     *core.Type
	inMemory bool
}

func (n *namer) goType(t *core.Type, inMemory bool) (reflect.Type, error) {
	switch k := t.Kind(); {
	case k.IsScalar():
		return scalarType(t, inMemory), nil
	case k == op.String, k == op.Span && inMemory && isText(t):
		return reflect.TypeFor[string](), nil
	case k == op.Span && inMemory:
		return nil, fmt.Errorf("no Go type has the layout that %v has in memory: declare a slice", t)
	case k == op.Interface, k == op.Opaque:
		if g := n.realm.Types.Lookup(t.Name()); g != nil {
			return g, nil
		}
		return nil, fmt.Errorf("%v has no Go type: bind it with jit.Type", t)
	case k == op.Sum:
		return anyType, nil
	case k == op.Tuple, k == op.Record:
		return n.structType(t, inMemory)
	}
	elem, err := n.goType(t.Elem(), inMemory || t.Kind() != op.Array)
	switch {
	case err != nil:
		return nil, err
	case t.Kind() == op.Array:
		return reflect.ArrayOf(t.NumFields(), elem), nil
	case t.Kind() == op.Ref:
		return reflect.PointerTo(elem), nil
	}
	return reflect.SliceOf(elem), nil
}

func scalarType(t *core.Type, inMemory bool) reflect.Type {
	switch {
	case IsError(t) && !inMemory:
		return errorType
	case t.Name() == core.Int.Name():
		return reflect.TypeFor[int]()
	case t.Name() == core.Uint.Name():
		return reflect.TypeFor[uint]()
	case t.Name() == core.Uintptr.Name():
		return reflect.TypeFor[uintptr]()
	}
	return reflect.TypeOf(goScalars[t.Kind()])
}

func (n *namer) structType(t *core.Type, inMemory bool) (reflect.Type, error) {
	for _, plan := range n.known {
		if g := plan.records[t]; g != nil && (!inMemory || n.realm.CheckLayout(t, g) == nil) {
			return g, nil
		}
	}
	key := typeKey{t, inMemory}
	if g, met := n.made[key]; met && g == nil {
		return nil, fmt.Errorf("%v refers to itself, so its Go type must be declared: use Bind", t)
	} else if met {
		return g, nil
	} else if n.made == nil {
		n.made = map[typeKey]reflect.Type{}
	}
	n.made[key] = nil
	fields, taken := make([]reflect.StructField, t.NumFields()), map[string]bool{}
	for i := range fields {
		f := t.Field(i)
		g, err := n.goType(f.Type, inMemory)
		if err != nil {
			return nil, err
		}
		fields[i] = reflect.StructField{Name: exportedName(f.Name, i, taken), Type: g}
		if f.Name != "" {
			fields[i].Tag = reflect.StructTag("json:" + strconv.Quote(f.Name))
		}
	}
	n.made[key] = reflect.StructOf(fields)
	return n.made[key], nil
}

// exportedName returns a name for field i that is not yet taken, and takes it.
func exportedName(name string, i int, taken map[string]bool) string {
	first, size := utf8.DecodeRuneInString(name)
	name = string(unicode.ToUpper(first)) + name[size:]
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		name = "F" + strconv.Itoa(i)
	}
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}
