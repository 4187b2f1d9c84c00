package typemap

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typetext"
	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// A Mode says how much of Go a translation takes, and so what its types become.
type Mode uint8

// The modes.
const (
	// HeapFree uses no heap. An error or a function is a number, and there are no other interfaces.
	HeapFree Mode = iota
	// Heap uses Go's heap and interfaces. A function is a number, with an interface value that holds what it captures.
	Heap
	// Linked is for generated code, which can reach all of Go. A function is Go's own.
	Linked
)

// Name returns a name that only the types identical to t have. The embedder binds Go's types to
// these names, so there the root package's own types are not qualified.
func (m *Map) Name(t types.Type) string {
	return typetext.Of(t, func(obj types.Object) string {
		if _, isType := obj.(*types.TypeName); !isType || obj.Pkg() == nil {
			return obj.Name()
		}
		if m.names[obj] == "" {
			name := obj.Pkg().Name() + "." + obj.Name()
			if m.Mode == Heap && obj.Pkg() == m.root && types.Universe.Lookup(obj.Name()) == nil {
				name = obj.Name()
			}
			m.names[obj] = m.namesakes.Unique(name)
		}
		return m.names[obj]
	})
}

// Representative returns the type that gives an interface, map, channel or function type its
// name in Core. Go converts between the types of one representative without changing a bit.
func Representative(t types.Type) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		if u.NumMethods() > 0 {
			return t // The table of methods in its values is that of the defined type.
		}
	case *types.Chan:
		return types.NewChan(types.SendRecv, u.Elem())
	}
	return t.Underlying()
}

// reference maps a type whose values are references to Go's heap that Core cannot follow, or returns nil.
func (m *Map) reference(t types.Type) *core.Type {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		if _, open := types.Unalias(t).(*types.TypeParam); open || unseen.Is(t) {
			return nil
		}
		if u.NumMethods() == 0 {
			return core.InterfaceNamed("any")
		}
		return core.InterfaceNamed(m.Name(t))
	case *types.Signature:
		if m.Mode == Heap {
			return m.funcValue
		}
	case *types.Map, *types.Chan:
	default:
		if !syntax.IsUnsafePointer(t) {
			return nil
		}
	}
	return core.OpaqueNamed(m.Name(Representative(t)))
}

// standIn returns a type with the layout of a field's type t, which has no Core type as it leads to one that is too large or endless.
func (m *Map) standIn(t types.Type) *core.Type {
	word := core.OpaqueNamed("unsafe.Pointer")
	var layout *core.Type
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		layout = core.TupleOf(word)
	case *types.Slice:
		layout = core.TupleOf(word, core.Int, core.Int)
	case *types.Array:
		layout = core.ArrayOf(int(min(u.Len(), core.MaxTypeSize)), m.standIn(u.Elem()))
	default:
		return m.opaque(t)
	}
	m.standIns[layout] = true
	return layout
}

// ConstFields returns, by the name of each record, the fields that isConst holds for in every struct that it stands for.
func (m *Map) ConstFields(isConst func(*types.Var) bool) map[string][]int {
	found := map[string][]int{}
	for _, namesakes := range m.records {
		for _, r := range namesakes {
			for i := range r.fields.NumFields() {
				if !slices.ContainsFunc(r.structs, func(s *types.Struct) bool { return !isConst(s.Field(i)) }) {
					found[r.Type.Name()] = append(found[r.Type.Name()], i)
				}
			}
		}
	}
	return found
}
