package emit

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
)

// A layout says which lanes of a vector stand for which iterations, in the loop being written.
// Lanes are in the order of memory, so going down, the first lane is the last iteration.
type layout struct {
	plan.VectorLoop
	b    *builder
	down bool
	// In a masked tail, busy is the number of lanes in use, and masks has their masks by width. Elsewhere it is NoValue.
	busy  mir.Value
	masks [4]mir.Value
}

func (l *layout) masked() bool { return l.busy != mir.NoValue }

// typeOf returns the vector that holds one part. Where that would be under 16 bytes, it has lanes to spare.
func (l *layout) typeOf(lane mir.Type) mir.Type {
	return mir.VectorOf(lane, max(l.Lanes, 16/lane.Size()))
}

// firstLane returns the iteration of the first lane, counted from j, and what each further lane adds.
func (l *layout) firstLane() (first, each int64) {
	if l.down {
		return int64(l.Step() - 1), -1
	}
	return 0, 1
}

// used returns the mask of the lanes of a vector of type t that stand for an iteration.
func (l *layout) used(t mir.Type) mir.Value {
	b := l.b
	t = t.AsInt()
	if !l.masked() {
		return b.firstLanes(b.Const(t, int64(l.Lanes)))
	}
	mask := &l.masks[t.Lane()-mir.I8]
	if *mask == mir.NoValue {
		n := l.busy
		if t.Lane() != mir.I64 {
			n = b.Convert(mir.Narrow, mir.I32, n)
		}
		*mask = b.firstLanes(b.Convert(mir.Splat, t, n))
	}
	return *mask
}

// inUse clears the lanes of an integer vector that stand for no iteration.
func (l *layout) inUse(x mir.Value) mir.Value {
	if t := l.b.F.Type(x); t.Lanes() > l.Lanes || l.masked() {
		return l.b.Op(mir.And, l.used(t), x)
	}
	return x
}

// unpadded returns the mask of the I32 lanes of a vector that its records fill without their padding.
func (l *layout) unpadded(t mir.Type) mir.Value {
	return l.b.firstLanes(l.b.Const(t.As(mir.I32), int64(l.Lanes*t.Lane().Size()*3/16)))
}

// reverse returns the lanes in use of a vector in the opposite order.
func (l *layout) reverse(x mir.Value) mir.Value {
	size := l.b.F.Type(x).Lane().Size()
	used := l.Lanes * size
	if used > 16 && size >= 4 {
		return l.b.shuffle(x, mir.I32, func(i int) int { return i ^ (used-size)/4 })
	}
	x = l.b.shuffle(x, mir.I8, func(i int) int { return i ^ (min(used, 16) - size) })
	return l.b.shuffle(x, mir.I32, func(i int) int { return i ^ (used-16)/4 })
}

// firstRamp returns the first part of a Ramp in the vector iteration that starts at j.
func (l *layout) firstRamp(x *expr.Node, j mir.Value) mir.Value {
	b, t := l.b, l.typeOf(x.Type)
	first, each := l.firstLane()
	steps := b.Emit(mir.Instr{Op: mir.Iota, Type: t, Imm: t.Wrap(each * x.Imm)})
	if k, ok := b.F.Const(j); ok {
		return b.Plus(steps, (k+first)*x.Imm)
	}
	return b.Op(mir.Add, steps, b.Convert(mir.Splat, t, b.advanced(b.Const(t.Scalar(), first*x.Imm), x.Imm, j)))
}
