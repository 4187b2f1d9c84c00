package specialize

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/op"
)

// maxChoices is the most constants that a merged program counter is known to be one of.
const maxChoices = 32

// A merger widens an old state or value until it covers a new one. Each method
// returns the old one itself when that is wide enough already. Dynamic values
// all agree, whatever their identity: resolve finds that out afterwards. So a
// slot widens only a few times, which bounds how often a version is evaluated.
type merger struct {
	*unit
	lost []*place // of views that have become dynamic with no place
}

func (m *merger) value(a, b *node) *node {
	switch {
	case a == b:
		return a
	case a.dynamic() || b.dynamic():
	case a.form == aggregate:
		return rebuild(a, func(i int, part *node) *node { return m.value(part, m.part(b, i)) })
	case b.form == aggregate:
		return m.spread(a, b)
	case a.typ.Kind() == op.Sum && a.bits == b.bits:
		return m.sum(a, b)
	case same(a, b):
		return a
	case a.typ.Kind().IsAggregate() && a.typ.NumLanes() <= maxSpread:
		return m.spread(a, b)
	}
	return m.widen(a, b)
}

// spread merges field by field into a zero or a blob.
func (m *merger) spread(a, b *node) *node {
	parts, changed := make([]*node, a.typ.NumFields()), false
	for i := range parts {
		old := m.part(a, i)
		parts[i] = m.value(old, m.part(b, i))
		changed = changed || parts[i] != old
	}
	if !changed {
		return a
	}
	m.spend(PartialNodes, 1)
	return &node{typ: a.typ, form: aggregate, parts: parts}
}

func (m *merger) sum(a, b *node) *node {
	old := m.part(a, int(a.bits))
	payload := m.value(old, m.part(b, int(a.bits)))
	if payload == old {
		return a
	}
	return &node{typ: a.typ, form: variant, bits: a.bits, parts: []*node{payload}}
}

// widen merges into one dynamic value.
func (m *merger) widen(a, b *node) *node {
	var at *place
	var choices []*node
	if a.typ.Kind().IsView() {
		at = mergePlaces(a, b)
	} else if a.key != 0 || b.key != 0 || a.dynamic() {
		choices = mergeChoices(a.choices(), b.choices())
	}
	if a.typ.HasViews() && (at == nil || at.obj == nil) {
		a.eachLeaf(m.lose)
		b.eachLeaf(m.lose)
	}
	if a.form > argument && at == a.at && len(choices) == len(a.parts) {
		return a
	}
	return &node{typ: a.typ, form: hole, at: at, parts: choices}
}

func (m *merger) lose(n *node) {
	if obj := n.object(); obj != nil && obj.kind == scratch {
		m.lost = append(m.lost, n.at)
	}
}

// mergePlaces returns where a dynamic view points that is either a or b.
func mergePlaces(a, b *node) *place {
	p, q := a.at, b.at
	if a.form == zero {
		p = q
	} else if b.form == zero {
		q = p
	}
	if p == nil || q == nil || p.obj != q.obj {
		return nil
	}
	merged := place{obj: p.obj, span: span{min(p.lo, q.lo), max(p.hi, q.hi)}}
	merged.exact = p.exact && q.exact && p.lo == q.lo && (p.obj == nil || p.obj.kind == borrowed)
	if p.fixed == q.fixed {
		merged.fixed = p.fixed
	}
	switch {
	case a.at != nil && merged == *a.at:
		return a.at
	case a.dynamic() && merged.span != p.span && p.obj != nil:
		merged.span, merged.exact = merged.hull(p.obj.whole()), false // rather than creep along the object
	}
	return &merged
}

func mergeChoices(a, b []*node) []*node {
	if a == nil || b == nil {
		return nil
	}
	if all := distinct(slices.Concat(a, b)); len(all) == len(a) || len(all) <= maxChoices {
		return all
	}
	return nil
}

// distinct sorts constants and drops those that repeat.
func distinct(constants []*node) []*node {
	slices.SortStableFunc(constants, func(a, b *node) int { return cmp.Compare(a.bits, b.bits) })
	return slices.CompactFunc(constants, same)
}

// values merges lists in which nil is a value that is absent or unknown.
func (m *merger) values(a, b []*node) (merged []*node, changed bool) {
	m.spend(WorkUnits, len(a))
	merged = a
	for i, old := range a {
		var n *node
		if old != nil && b[i] != nil {
			n = m.value(old, b[i])
		}
		if n != old {
			if !changed {
				merged, changed = slices.Clone(a), true
			}
			merged[i] = n
		}
	}
	return merged, changed
}

func (m *merger) frames(a, b *frame) *frame {
	if a == b {
		return a
	}
	caller := m.frames(a.caller, b.caller)
	values, changed := m.values(a.values, b.values)
	if !changed && caller == a.caller {
		return a
	}
	merged := *a
	merged.caller, merged.values, merged.stamp = caller, values, 0
	return &merged
}

func (m *merger) cells(a, b contents) *page {
	obj := a.obj
	return a.root.meet(b.root, obj.shift, 0, func(i int64, x, y *node) *node {
		m.spend(WorkUnits, 1)
		old := x
		if x == nil {
			old = m.initial(obj, i<<obj.granule, y.typ)
		} else if y == nil {
			y = m.initial(obj, i<<obj.granule, x.typ)
		}
		if !old.typ.Equal(y.typ) {
			return unknownCell
		}
		if merged := m.value(old, y); merged != old {
			return merged
		}
		return x
	})
}

// state merges b into a, and reports whether a changed.
func (m *merger) state(a, b *state) bool {
	values, changed := m.values(a.values, b.values)
	caller := m.frames(a.caller, b.caller)
	objects := m.objects[:0]
	for _, c := range a.mem.objects {
		if i, ok := b.mem.find(c.obj); ok {
			other := b.mem.objects[i]
			objects = append(objects, contents{c.obj, m.cells(c, other), c.stored.hull(other.stored), c.escaped.hull(other.escaped), max(c.inUse, other.inUse)})
		}
	}
	m.objects = objects
	for _, at := range m.lost {
		if i, ok := (&memory{objects: objects}).find(at.obj); ok {
			objects[i].escaped = objects[i].escaped.hull(at.span)
		}
	}
	if !slices.Equal(objects, a.mem.objects) {
		a.mem.objects, a.mem.owner, changed = slices.Clone(objects), 0, true
	}
	if top := a.mem.top.meet(b.mem.top); top != a.mem.top {
		a.mem.top, changed = top, true
	}
	changed = changed || caller != a.caller
	a.values, a.caller = values, caller
	return changed
}
