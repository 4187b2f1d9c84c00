package partial

// This file is what a state knows of the top of an array of guest frames. Package callstack keeps it up.

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
)

// A TopFrame is what a state knows of one frame of an object. It never changes.
type TopFrame struct {
	Object *Object
	Cells  []*Value // for each of Object.Frames.Cells: its static value, UnknownCell if it is dynamic, or nil if that is not settled
	Base   *Value   // a ref to the frame, or its index less delta; nil if only slots name it
	Delta  int64
	Slots  []FrameName // as they were on entry to the version
	Likely []*TopFrame // the saved frames that have passed its tests so far; nil before the first
}

// A FrameName is a slot that holds a ref to the top, or its index less delta.
type FrameName struct {
	Slot
	FrameStyle
}

// A FrameStyle is a way to get at a frame: by a ref, or by an index plus delta.
type FrameStyle struct {
	Ref   bool
	Delta int64
}

// forgetTopIn forgets the top if it may lie in a part of an object that changes.
func (m *Memory) forgetTopIn(obj *Object, s analysis.Span) {
	if m.Top != nil && m.Top.Object == obj && s.Lo < obj.Frames.Hi && obj.Frames.Lo < s.Hi {
		m.Top = nil
	}
}

// Distance returns what must be added to a value of this evaluation to give the top's index. For a ref to the top it is 0.
func (t *TopFrame) Distance(n *Value) (int64, bool) {
	switch {
	case n == t.Base:
		return t.Delta, true
	case n.Form == Constant && t.Base != nil && t.Base.Form == Constant:
		return int64(t.Base.Bits - n.Bits), true
	case n.Form != Input:
		return 0, false
	case t.Base != nil && t.Base.Form == Input && t.Base.In.Slot == n.In.Slot:
		return t.Delta, true
	}
	i := slices.IndexFunc(t.Slots, func(name FrameName) bool { return name.Slot == n.In.Slot })
	if i < 0 {
		return 0, false
	}
	return t.Slots[i].Delta, true
}

// Is reports whether a frame is certainly the top.
func (t *TopFrame) Is(frame *TopFrame) bool {
	if t == nil || t.Object != frame.Object {
		return false
	}
	delta, ok := t.Distance(frame.Base)
	return ok && delta == frame.Delta
}

// MoveTo returns a copy of the top, or else the given frame as a new one.
func (t *TopFrame) MoveTo(frame TopFrame) *TopFrame {
	if t.Is(&frame) {
		frame = *t
		frame.Cells = slices.Clone(t.Cells)
	} else {
		frame.Cells = make([]*Value, len(frame.Object.Frames.Cells))
	}
	return &frame
}

// IsKnown reports whether a counter of the top is static.
func IsKnown(n *Value) bool { return n != nil && n != UnknownCell }

// Static reports whether some counter is static, and none dynamic.
func (t *TopFrame) Static() bool {
	return slices.ContainsFunc(t.Cells, IsKnown) && !slices.Contains(t.Cells, UnknownCell)
}

// Key returns the top, which may be nil, as one value that is fit only to be a key.
func (t *TopFrame) Key() *Value {
	key := &Value{Type: core.Unit, Form: Aggregate, Bits: math.MaxInt64} // The bits order the work.
	if t == nil {
		return key
	}
	for _, n := range t.Cells {
		if !IsKnown(n) {
			n = UnknownCell
		} else if n.Form == Constant {
			key.Bits = n.Bits
		}
		key.Parts = append(key.Parts, n)
	}
	return key
}

// meet returns what two tops, as versions know them, agree on. That is t itself if it says no more.
func (t *TopFrame) meet(other *TopFrame) *TopFrame {
	if t == nil || other == nil || t.Object != other.Object {
		return nil
	}
	met := &TopFrame{Object: t.Object, Cells: slices.Clone(t.Cells)}
	if t.Base != nil && other.Base != nil && t.Base.Bits == other.Base.Bits {
		met.Base = t.Base
	}
	met.Slots = slices.DeleteFunc(slices.Clone(t.Slots), func(name FrameName) bool { return !slices.Contains(other.Slots, name) })
	for i, n := range t.Cells {
		if m := other.Cells[i]; n != m && !(IsKnown(n) && IsKnown(m) && Same(n, m)) {
			met.Cells[i] = UnknownCell
		}
	}
	if met.Base == t.Base && len(met.Slots) == len(t.Slots) && slices.Equal(met.Cells, t.Cells) {
		return t
	}
	return met
}
