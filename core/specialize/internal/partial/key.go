package partial

import (
	"encoding/binary"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// A Key is a variable, part of one, or a cell, whose static value tells versions apart.
type Key struct {
	Name      string
	Type      *core.Type
	Marks     analysis.Mark
	Named     bool // whether a directive names it
	IsCounter bool // whether it says where in the guest program the loop is
	IsStack   bool // whether it is the frames of its object
	Location
}

// A Location is part of a live value or, if Object is set, a cell.
type Location struct {
	Index  int // among a point's live values; -1 for nowhere
	Path   []int
	Object *Object
	Offset int64
}

// KeyOf returns the key for a variable.
func KeyOf(v analysis.Variable) Key {
	return Key{Name: v.Name, Type: v.Type, Marks: v.Marks, Location: Location{Index: v.Index, Path: v.Path}}
}

// IsTable reports whether the key is a view of static data, such as the code that a loop runs.
func (k *Key) IsTable() bool { return k.Type.Kind().IsView() && k.Marks&analysis.FromTable != 0 }

// A KeyBuffer builds the identity of a version, a scope or a residual function.
type KeyBuffer []byte

// Number appends an integer.
func (b *KeyBuffer) Number(n int64) { *b = binary.AppendVarint(*b, n) }

// Value appends what is static in n, which may be nil for an unknown value.
func (b *KeyBuffer) Value(n *Value) {
	if n == nil || n.Dynamic() {
		*b = append(*b, byte(Hole))
		return
	}
	*b = append(*b, byte(n.Form))
	b.Number(int64(n.Bits))
	if n.Place != nil {
		b.Number(int64(n.Place.Object.ID))
		b.Number(n.Place.Lo)
		b.Number(n.Place.Hi)
		b.Number(n.Place.Length)
	}
	for _, part := range n.Parts {
		b.Value(part)
	}
}
