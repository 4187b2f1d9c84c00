package draft

import (
	"fmt"
	"strings"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// Label labels an iteration with its keys' values, after those of the iterations around it, if labels are wanted.
// A value is nil if its key is not static.
func (d *Program) Label(v *Version, values []*partial.Value) {
	if !d.LabelKeys {
		return
	}
	var parts []string
	if outer := v.Loop.Outer; outer != nil && outer.Label != 0 {
		parts = append(parts, d.Labels[outer.Label-1])
	}
	for i, n := range values {
		if text := keyText(n); text != "" {
			parts = append(parts, v.Loop.Keys[i].Name+"="+text)
		}
	}
	if parts != nil {
		d.Labels = append(d.Labels, strings.Join(parts, " "))
		v.Label = int32(len(d.Labels))
	}
}

// keyText spells a scalar, or a view as its object and its offset in bytes. It returns "" for all else.
func keyText(n *partial.Value) string {
	if n == nil {
		return ""
	}
	switch kind := n.Type.Kind(); {
	case n.Form == partial.View && n.Object() != nil && n.Object().Name != "":
		return fmt.Sprintf("%s+%d", n.Object().Name, n.Place.Lo)
	case n.Form == partial.View && n.Object() != nil:
		return fmt.Sprintf("object%d+%d", n.Object().ID, n.Place.Lo)
	case n.Form != partial.Constant:
		return ""
	case kind == op.Bool:
		return fmt.Sprint(n.Bits != 0)
	case kind.IsFloat():
		return fmt.Sprint(kind.Float(n.Bits))
	case kind.IsSigned():
		return fmt.Sprint(int64(n.Bits))
	}
	return fmt.Sprint(n.Bits)
}
