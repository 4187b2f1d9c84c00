package partial

// A write through a dynamic view may change all borrowed memory, and those
// parts of scratch whose views have escaped. This file keeps track of them.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// Escape records that the views in n are about to lose their places.
func (sp *Space) Escape(m *Memory, n *Value) {
	sp.expose(m, n, func(c *Contents) *analysis.Span { return &c.Escaped })
}

// MarkStored records that the views in n are being written to scratch.
func (sp *Space) MarkStored(m *Memory, n *Value) {
	sp.expose(m, n, func(c *Contents) *analysis.Span { return &c.Stored })
}

func (sp *Space) expose(m *Memory, n *Value, which func(*Contents) *analysis.Span) {
	if !n.Type.HasViews() {
		return
	}
	n.EachLeaf(func(leaf *Value) {
		if obj := leaf.Object(); obj != nil && obj.Kind == Scratch {
			s := which(m.Edit(sp.Epoch, obj))
			*s = s.Hull(leaf.Place.Span)
		}
	})
}

// EscapeStored lets every view in memory escape, before residual code loads some.
func (sp *Space) EscapeStored(m *Memory) {
	for _, c := range m.Objects {
		if all := c.Escaped.Hull(c.Stored); all != c.Escaped {
			m.Edit(sp.Epoch, c.Object).Escaped = all
		}
	}
}

// Clobber forgets what a write through the dynamic view to, or through any view
// if it is nil, may change in objects other than its own.
func (sp *Space) Clobber(m *Memory, to *Value) {
	var own *Object
	if to != nil {
		own = to.Object()
	}
	for i := range m.Objects {
		c := m.Objects[i]
		reach := c.Escaped
		if c.Object == own || c.root == unknownPage && m.Top == nil || reach.Empty() || c.Object.Kind == Scratch && own != nil {
			continue
		}
		if to == nil || !sp.sparesFields(to, c.Object.Type) {
			sp.Forget(m, c.Object, reach)
			continue
		}
		for _, array := range sp.Pool.Layouts.Of(c.Object.Type).Arrays {
			sp.Forget(m, c.Object, analysis.Span{Lo: max(array.Lo, reach.Lo), Hi: min(array.Hi, reach.Hi)})
		}
	}
}

// sparesFields reports whether a write through a dynamic view can reach a record
// of type t only within its arrays: no element of a []int is a struct's pc field.
func (sp *Space) sparesFields(to *Value, t *core.Type) bool {
	if t.Kind() != op.Record {
		return false
	}
	for to.Form == Result && to.Def.Op == op.Field {
		to = to.Def.Args[0]
	}
	root := to.Type.Elem()
	element := to.Type.Kind() != op.Ref || root.Kind() == op.Array || to.Form == Result && to.Def.Op == op.Index
	return !sp.Pool.Layouts.Holds(root, t) && (element || !sp.Pool.Layouts.Holds(t, root))
}
