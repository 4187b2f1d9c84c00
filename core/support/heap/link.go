// Package heap, only for Residua's own engines and front ends, gives Core's heap operations their meaning in terms
// of Go's own: it binds a program's names to Go types and values, allocates, and works on interface values.
//
// It trusts that each Go type has the layout of the Core type that it is bound to.
package heap

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
)

// Bindings holds what the embedder has bound to the names in a program.
type Bindings struct {
	// Types is for interfaces, opaque types and concrete types. An interface without
	// one is laid out as any, and a concrete type gets a Go type of its own, with no methods.
	Types map[string]reflect.Type
	// Externs has an addressable value for each extern.
	Externs map[string]reflect.Value
}

// ErrUnbound is the cause of an error about a name that needs a binding.
var ErrUnbound = errors.New("is not bound")

// Fill writes the externs and type words of p into its loaded segment.
// The collector does not look there, so b must be kept alive for as long as the words are in use.
func (b Bindings) Fill(p *core.Program, s core.Segment, words []uint64) error {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
	for i, e := range p.Externs {
		v, ok := b.Externs[e.Name]
		if !ok {
			return fmt.Errorf("extern %s %w", e.Name, ErrUnbound)
		}
		copy(bytes[s.Externs[i]:], unsafe.Slice((*byte)(v.Addr().UnsafePointer()), e.Type.Size()))
	}
	names := make(map[unsafe.Pointer]string, len(p.Concretes))
	for i, c := range p.Concretes {
		word, err := b.typeWord(c)
		if err != nil {
			return err
		}
		// The specializer and the optimizer tell types apart by their names.
		if other, taken := names[word]; taken && other != c.Name {
			return fmt.Errorf("the types %s and %s are both bound to %v, and each needs a Go type of its own", other, c.Name, b.concrete(c))
		}
		names[word] = c.Name
		words[int(s.TypeWords/8)+i] = uint64(uintptr(word))
	}
	return nil
}

// typeWord returns the first word of an interface value that holds c. Go never frees what it points to.
func (b Bindings) typeWord(c core.Concrete) (unsafe.Pointer, error) {
	concrete, iface := b.concrete(c), b.GoType(c.In)
	switch {
	case concrete.Implements(iface):
		return TypeWord(concrete, iface), nil
	case b.Types[c.Name] == nil:
		return nil, fmt.Errorf("the type %s is put in Go's %v, and %w", c.Name, iface, ErrUnbound)
	}
	return nil, fmt.Errorf("the type %s is bound to %v, which does not implement %v", c.Name, concrete, iface)
}

// concrete returns the Go type that interface values hold for c.
func (b Bindings) concrete(c core.Concrete) reflect.Type {
	if t := b.Types[c.Name]; t != nil {
		return t
	}
	// The tag tells the type from every other one of its layout.
	tag := reflect.StructTag(fmt.Sprintf("residua:%q", c.Name))
	return reflect.StructOf([]reflect.StructField{{Name: "Value", Type: b.GoType(c.Type), Tag: tag}})
}
