package partial

// Merging gives the most specific generalization of two values, with ? for dynamic:
//
//	{tag: 1, bits: 7}  and  {tag: 1, bits: x}  give  {tag: 1, bits: ?}
//	&stack[0]          and  &stack[2]          give  ? within stack[0:3]
//	pc 4               and  pc 9               give  ? among {4, 9}

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
)

// MaxSpread is the most words of an array that are followed one by one through a load, a store or a merge.
// It takes in a register file or a small stack, and bounds what one instruction can cost.
const MaxSpread = 256

// maxChoices is the most constants that a merged program counter is known to be one of.
// Each that joins the set has the version evaluated again.
const maxChoices = 32

// A Merger widens an old state or value until it covers a new one. Each method
// returns the old one itself when that is wide enough already. Dynamic values
// all agree, whatever their identity: the writer finds that out afterwards. So a
// slot widens only a few times, which bounds how often a version is evaluated.
type Merger struct {
	Space *Space
	lost  []*Place // of views that have become dynamic with no place
}

func (m *Merger) value(a, b *Value) *Value {
	switch {
	case a == b:
		return a
	case a.Dynamic() || b.Dynamic():
	case a.Form == Aggregate:
		return Rebuild(a, func(i int, part *Value) *Value { return m.value(part, m.Space.Part(b, i)) })
	case b.Form == Aggregate:
		return m.spread(a, b)
	case a.Type.Kind() == op.Sum && a.Bits == b.Bits:
		return m.sum(a, b)
	case Same(a, b):
		return a
	case a.Type.Kind().IsAggregate() && a.Type.NumWords() <= MaxSpread:
		return m.spread(a, b)
	}
	return m.widen(a, b)
}

// spread merges field by field into a zero, or an aggregate in data.
func (m *Merger) spread(a, b *Value) *Value {
	parts, changed := make([]*Value, a.Type.NumFields()), false
	for i := range parts {
		old := m.Space.Part(a, i)
		parts[i] = m.value(old, m.Space.Part(b, i))
		changed = changed || parts[i] != old
	}
	if !changed {
		return a
	}
	m.Space.Pool.meter.Spend(budget.PartialNodes, 1)
	return &Value{Type: a.Type, Form: Aggregate, Parts: parts}
}

func (m *Merger) sum(a, b *Value) *Value {
	old := m.Space.Part(a, int(a.Bits))
	payload := m.value(old, m.Space.Part(b, int(a.Bits)))
	if payload == old {
		return a
	}
	return &Value{Type: a.Type, Form: Variant, Bits: a.Bits, Parts: []*Value{payload}}
}

// widen merges into one dynamic value.
func (m *Merger) widen(a, b *Value) *Value {
	var at *Place
	var choices []*Value
	if a.Type.Kind().IsView() {
		at = mergePlaces(a, b)
	} else if a.Counter != 0 || b.Counter != 0 || a.Dynamic() {
		choices = MergeChoices(a.Choices(), b.Choices())
	}
	if a.Type.HasViews() && (at == nil || at.Object == nil) {
		a.EachLeaf(m.lose)
		b.EachLeaf(m.lose)
	}
	if a.Form > Argument && at == a.Place && len(choices) == len(a.Parts) {
		return a
	}
	return &Value{Type: a.Type, Form: Hole, Place: at, Parts: choices}
}

func (m *Merger) lose(n *Value) {
	if obj := n.Object(); obj != nil && obj.Kind == Scratch {
		m.lost = append(m.lost, n.Place)
	}
}

// mergePlaces returns where a dynamic view points that is either a or b.
func mergePlaces(a, b *Value) *Place {
	p, q := a.Place, b.Place
	if a.Form == Zero {
		p = q
	} else if b.Form == Zero {
		q = p
	}
	if p == nil || q == nil || p.Object != q.Object {
		return nil
	}
	merged := Place{Object: p.Object, Span: analysis.Span{Lo: min(p.Lo, q.Lo), Hi: max(p.Hi, q.Hi)}}
	merged.Exact = p.Exact && q.Exact && p.Lo == q.Lo && (p.Object == nil || p.Object.Kind == Borrowed)
	if p.Fixed == q.Fixed {
		merged.Fixed = p.Fixed
	}
	switch {
	case a.Place != nil && merged == *a.Place:
		return a.Place
	case a.Dynamic() && merged.Span != p.Span && p.Object != nil:
		merged.Span, merged.Exact = merged.Hull(p.Object.whole()), false // rather than creep along the object
	}
	return &merged
}

// MergeChoices returns the union of two sets of constants, or nil for any value.
func MergeChoices(a, b []*Value) []*Value {
	if a == nil || b == nil {
		return nil
	}
	if all := Distinct(slices.Concat(a, b)); len(all) == len(a) || len(all) <= maxChoices {
		return all
	}
	return nil
}

// Distinct sorts constants and drops those that repeat.
func Distinct(constants []*Value) []*Value {
	slices.SortStableFunc(constants, func(a, b *Value) int { return cmp.Compare(a.Bits, b.Bits) })
	return slices.CompactFunc(constants, Same)
}

// Values merges lists in which nil is a value that is absent or unknown.
func (m *Merger) Values(a, b []*Value) (merged []*Value, changed bool) {
	m.Space.Pool.meter.Spend(budget.WorkUnits, len(a))
	merged = a
	for i, old := range a {
		var n *Value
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

func (m *Merger) cells(a, b Contents) *page {
	obj := a.Object
	return a.root.meet(b.root, obj.shift, 0, func(i int64, x, y *Value) *Value {
		m.Space.Pool.meter.Spend(budget.WorkUnits, 1)
		old := x
		if x == nil {
			old = m.Space.Initial(obj, i<<obj.granule, y.Type)
		} else if y == nil {
			y = m.Space.Initial(obj, i<<obj.granule, x.Type)
		}
		if !old.Type.Equal(y.Type) {
			return UnknownCell
		}
		merged := m.value(old, y)
		if merged != old {
			return merged
		}
		return x
	})
}

// Memory merges b into a, and reports whether a changed. It comes after the values of a state, whose lost views escape here.
func (m *Merger) Memory(a, b *Memory) (changed bool) {
	objects := m.Space.merged[:0]
	for _, c := range a.Objects {
		if i, ok := b.Find(c.Object); ok {
			other := b.Objects[i]
			objects = append(objects, Contents{c.Object, m.cells(c, other), c.Stored.Hull(other.Stored), c.Escaped.Hull(other.Escaped), max(c.InUse, other.InUse)})
		}
	}
	m.Space.merged = objects
	for _, at := range m.lost {
		if i, ok := (&Memory{Objects: objects}).Find(at.Object); ok {
			objects[i].Escaped = objects[i].Escaped.Hull(at.Span)
		}
	}
	if !slices.Equal(objects, a.Objects) {
		a.Objects, a.owner, changed = slices.Clone(objects), 0, true
	}
	if top := a.Top.meet(b.Top); top != a.Top {
		a.Top, changed = top, true
	}
	return changed
}
