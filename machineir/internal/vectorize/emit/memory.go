package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// An address is one that the segment in hand has computed: at is the base, moved by j strides.
type address struct {
	stride          int64
	base, moved, at mir.Value
}

// address returns where a part of an access starts, as a value and a constant to add.
func (v *values) address(a *plan.Access, part int) (mir.Value, int64) {
	base := v.value(a.Base, 0)
	if a.Stride == 0 {
		return base, a.Offset
	}
	first, each := v.layout.firstLane()
	lowest := first + each*int64(part*v.layout.Lanes) // the iteration of the lane that comes first in memory
	if v.plan.Reversed(a) {
		lowest += each * int64(v.layout.Lanes-1)
	}
	offset, moved := a.Offset+lowest*a.Stride, mir.NoValue
	for _, known := range v.addresses {
		if known.stride == a.Stride && known.base == base {
			return known.at, offset
		} else if known.stride == a.Stride {
			moved = known.moved
		}
	}
	if moved == mir.NoValue {
		moved = v.b.times(v.j, expr.Abs(a.Stride))
	}
	at := v.b.moved(base, moved, a.Stride < 0)
	v.addresses = append(v.addresses, address{a.Stride, base, moved, at})
	return at, offset
}

// partial returns the scalar ops, and the type, that move the first 2, 4 or 8 bytes of a vector.
func partial(bytes int) (load, store mir.Op, lane mir.Type) {
	switch bytes {
	case 2:
		return mir.Load16U, mir.Store16, mir.I16
	case 4:
		return mir.Load, mir.Store, mir.F32
	}
	return mir.Load, mir.Store, mir.F64
}

// ordered turns a vector from the order of the lanes to that of an access, or back.
func (v *values) ordered(a *plan.Access, x mir.Value) mir.Value {
	if v.plan.Reversed(a) {
		return v.layout.reverse(x)
	}
	return x
}

// widens reports whether a node is a packed load that is only extended, and one instruction can do both.
func (v *values) widens(n expr.ID) bool {
	p, x := v.plan, v.plan.Graph.At(n)
	if x.Op != mir.Load || !x.Packed || p.Uses[n] > 1 || p.Target == plan.SSE2 || v.layout.masked() {
		return false
	}
	for user := range p.Graph.Users(n) {
		if a := &p.Loads[x.Imm]; p.Live(user) && p.Graph.At(user).Op.IsExtension() {
			return !p.Reversed(a) && a.Fields == 0
		}
	}
	return false
}

// load writes a load as an op, which may widen it to the type t.
func (v *values) load(x *expr.Node, o mir.Op, t mir.Type, part int) mir.Value {
	b, l, a := v.b, &v.layout, &v.plan.Loads[x.Imm]
	at, offset := v.address(a, part)
	in := mir.Instr{Op: o, Type: t, Imm: offset, Memory: a.Memory, View: a.View}
	switch {
	case o == mir.LoadMasked:
		return v.ordered(a, b.Emit(in, at, l.inUse(v.ordered(a, v.value(x.Args[1], part)))))
	case l.masked():
		in.Op = mir.LoadMasked
		return b.Emit(in, at, l.used(t))
	case a.Padded():
		in.Op, in.Type = mir.LoadMasked, t.As(mir.I32)
		return b.Cast(b.pad(b.Emit(in, at, l.unpadded(t)), int(a.Size), a.Lane()), t.Lane())
	case t.Lanes() == l.Lanes:
		return v.ordered(a, b.Emit(in, at))
	}
	o, _, lane := partial(l.Lanes * t.Lane().Size())
	in.Op, in.Type = o, lane.Scalar()
	return v.ordered(a, b.Cast(b.Convert(mir.Splat, t.As(lane), b.Emit(in, at)), t.Lane()))
}

func (v *values) store(s *plan.Access) {
	if s.Stride == 0 {
		v.storeCounter(s)
		return
	}
	for part := range v.layout.Parts {
		if s.Interleaved() {
			v.storeChunks(s, part)
		} else {
			v.storeLanes(s, part)
		}
	}
}

// storeCounter stores what the last of the iterations in hand leaves in a counter.
func (v *values) storeCounter(s *plan.Access) {
	b, l := v.b, &v.layout
	last := b.Plus(v.j, int64(l.Step()-1))
	if l.masked() {
		last = b.Plus(b.Op(mir.Add, v.j, l.busy), -1)
	}
	start, stride, _ := v.plan.Graph.Parts(s.Node)
	b.Emit(mir.Instr{Op: mir.Store, Imm: s.Offset, View: s.View}, v.value(s.Base, 0), b.advanced(v.value(start, 0), stride, last))
}

func (v *values) storeLanes(s *plan.Access, part int) {
	b, l := v.b, &v.layout
	at, offset := v.address(s, part)
	in, x := mir.Instr{Op: mir.StoreMasked, Imm: offset, View: s.View}, v.ordered(s, v.value(s.Node, part))
	t, mask := b.F.Type(x), mir.NoValue
	if s.Mask != expr.Always {
		mask = v.ordered(s, v.value(s.Mask, part))
	}
	switch bytes := l.Lanes * s.Lane(); {
	case s.Padded():
		b.Emit(in, at, b.Cast(b.unpad(x, int(s.Size), s.Lane()), mir.I32), l.unpadded(t))
	case s.HasGaps():
		var pattern int64
		for i := range s.Size {
			pattern |= int64(s.Fields>>i&1) * 0xff << (8 * i)
		}
		fields, lane := b.Const(t, pattern), expr.IntLane(int(s.FieldSize))
		if mask != mir.NoValue {
			fields = b.Op(mir.And, mask, fields)
		}
		b.Emit(in, at, b.Cast(x, lane), b.Cast(l.inUse(fields), lane))
	case mask != mir.NoValue:
		b.Emit(in, at, x, l.inUse(mask))
	case l.masked():
		b.Emit(in, at, x, l.used(t))
	case bytes >= 16:
		in.Op = mir.Store
		b.Emit(in, at, x)
	default:
		_, o, lane := partial(bytes)
		in.Op = o
		b.Emit(in, at, b.Convert(mir.First, lane.Scalar(), b.Cast(x, lane)))
	}
}
