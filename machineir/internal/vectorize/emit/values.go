package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// values writes the code of nodes where they are first asked for, and remembers it.
type values struct {
	b         *builder
	plan      *plan.Plan
	layout    layout
	j         mir.Value   // the first iteration of the vector iteration in hand
	totals    []mir.Value // the accumulators of the reductions then
	written   []mir.Value // by slot
	addresses []address
}

// A slot is one part of a node.
type slot int

func slotOf(n expr.ID, part int) slot { return slot(int(n)*plan.MaxParts + part) }
func (s slot) node() expr.ID          { return expr.ID(s / plan.MaxParts) }
func (s slot) part() int              { return int(s % plan.MaxParts) }

// forget drops the code of all nodes in the loop and, if the layout is new, that of the vectors before it.
func (v *values) forget(newLayout bool) {
	for n := range v.plan.Graph.Len() {
		if x := v.plan.Graph.At(n); x.Segment > 0 || x.Packed && newLayout {
			clear(v.written[slotOf(n, 0):][:plan.MaxParts])
		}
	}
}

// segment writes the live nodes of a segment, one part after another.
func (v *values) segment(index int32) {
	for part := range v.layout.Parts {
		for n := range v.plan.Graph.Len() {
			x := v.plan.Graph.At(n)
			if x.Segment != index || !v.plan.Live(n) {
				continue
			}
			if inUser := x.Op == mir.Const && !x.Packed || x.Op == expr.Compare || v.widens(n); !inUser {
				v.value(n, part)
			}
		}
	}
}

// value returns one part of a node, writing its code here if it has none yet.
func (v *values) value(n expr.ID, part int) mir.Value {
	x := v.plan.Graph.At(n)
	switch {
	case x.Op == mir.Const && !x.Packed:
		return v.b.Const(max(x.Type, mir.I32), x.Imm)
	case x.Op == expr.Compare:
		return v.b.Cmp(v.relation(n))
	case !x.Varying:
		part = 0
	}
	at := slotOf(n, part)
	if v.written[at] == mir.NoValue {
		user := v.b.Pos
		v.b.Pos = x.Pos
		if x.Packed {
			v.written[at] = v.vector(n, part)
		} else {
			v.written[at] = v.scalar(x)
		}
		v.b.Pos = user
	}
	return v.written[at]
}

// relation returns a uniform condition as a relation of two scalars.
func (v *values) relation(c expr.ID) (mir.Cond, mir.Value, mir.Value) {
	if n := v.plan.Graph.At(c); n.Op == expr.Compare {
		return n.Cond, v.value(n.Args[0], 0), v.value(n.Args[1], 0)
	}
	return mir.Ne, v.value(c, 0), v.b.Const(mir.I32, 0)
}

// scalar writes a uniform node. A condition is 0 or 1.
func (v *values) scalar(x *expr.Node) mir.Value {
	b, arg := v.b, func(i int) mir.Value { return v.value(x.Args[i], 0) }
	switch {
	case x.Op == expr.Outside:
		return mir.Value(x.Imm)
	case x.Op == expr.Current:
		return b.advanced(b.Const(x.Type, 0), 1, v.j)
	case x.Op == expr.Step:
		b.untidy = true
		return b.Const(x.Type, int64(v.layout.Step()))
	case x.Op == mir.SlotAddr || x.Op == mir.DataAddr:
		return b.Emit(mir.Instr{Op: x.Op, Type: x.Type, Imm: x.Imm})
	case x.Op == expr.Choice:
		cond, left, right := v.relation(x.Args[0])
		return b.Select(cond, left, right, arg(1), arg(2))
	case x.Op == expr.Both:
		return b.Op(mir.And, arg(0), arg(1))
	case x.Op == expr.Either:
		return b.Op(mir.Or, arg(0), arg(1))
	case x.Args[1] != expr.None:
		return b.apply(x.Op, arg(0), arg(1))
	case x.Op == expr.Last:
		return arg(0)
	case x.Type == mir.Void:
		return b.OpImm(mir.Xor, arg(0), 1)
	case x.Op.Info().Form == mir.Loads:
		load := &v.plan.Loads[x.Imm]
		return b.Emit(mir.Instr{Op: x.Op, Type: x.Type, Imm: load.Offset, Memory: load.Memory, View: load.View, Shape: load.Shape}, arg(0))
	}
	return b.Convert(x.Op, x.Type, arg(0))
}

// vector writes one part of a packed node.
func (v *values) vector(n expr.ID, part int) mir.Value {
	b, l, x := v.b, &v.layout, v.plan.Graph.At(n)
	t, arg := l.typeOf(x.Type), func(i int) mir.Value { return v.value(x.Args[i], part) }
	switch {
	case x.Op == mir.Const:
		return b.Const(t, x.Imm)
	case x.Op == expr.Ramp:
		_, each := l.firstLane()
		return b.Plus(v.value(n, 0), each*int64(part*l.Lanes)*x.Imm)
	case x.Op == mir.Load || x.Op == mir.LoadMasked:
		return v.load(x, x.Op, t, part)
	case x.Op == expr.Minimum || x.Op == expr.Maximum:
		return b.apply(x.Op, arg(0), arg(1))
	case x.Op == mir.Spread:
		return b.Convert(x.Op, t, b.shifted(mir.ShrU, arg(0), part*l.Lanes))
	case x.Op == expr.Prefixes:
		return l.prefixes(mir.Op(x.Imm), arg(0))
	case x.Op == expr.Table:
		return b.lookup(v.plan.Graph.Entries(x), arg(0))
	case x.Op == expr.Chunks:
		return v.loadChunks(x, t, part)
	case x.Op == expr.Total:
		return v.totals[x.Imm]
	case x.Op == mir.PopCount:
		return b.popCount(arg(0))
	case x.Op == mir.ByteSwap:
		return b.byteSwap(arg(0))
	case x.Op.IsExtension() && v.widens(x.Args[0]) && t.Lanes() == l.Lanes:
		return v.load(v.plan.Graph.At(x.Args[0]), mir.Load8S+x.Op-mir.Ext8S, t, part)
	}
	args := make([]mir.Value, 0, len(x.Args))
	for i := 0; i < len(x.Args) && x.Args[i] != expr.None; i++ {
		args = append(args, arg(i))
	}
	return b.Emit(mir.Instr{Op: x.Op, Type: t, Cond: x.Cond, Imm: x.Imm}, args...)
}

// merged combines the parts of a node.
func (v *values) merged(o mir.Op, n expr.ID) mir.Value {
	x := v.value(n, 0)
	for part := 1; part < v.layout.Parts; part++ {
		x = v.b.apply(o, x, v.value(n, part))
	}
	return x
}

// signs returns a scalar with a bit for each byte of a mask that is set in any part.
func (v *values) signs(mask expr.ID) mir.Value {
	x := v.merged(mir.Or, mask)
	if v.layout.masked() {
		x = v.layout.inUse(x)
	}
	signs := v.b.Convert(mir.Signs, mir.I64, v.b.Cast(x, mir.I8))
	if bytes := v.layout.Lanes * v.plan.Graph.At(mask).Type.Size(); bytes < 16 {
		return v.b.OpImm(mir.And, signs, 1<<bytes-1)
	}
	return signs
}

// bits returns an I64 with a bit for each iteration in hand, which is set if its lane of a mask is.
func (v *values) bits(mask expr.ID) (bits mir.Value) {
	b, l := v.b, &v.layout
	for part := range l.Parts {
		signs := b.Convert(mir.Signs, mir.I64, l.inUse(v.value(mask, part)))
		if part == 0 {
			bits = signs
		} else {
			bits = b.Op(mir.Or, bits, b.shifted(mir.Shl, signs, part*l.Lanes))
		}
	}
	return bits
}
