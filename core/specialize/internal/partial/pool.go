package partial

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Pool holds what the partial values of all residual functions share.
type Pool struct {
	Statics    *statics.Set
	Layouts    *analysis.Layouts
	meter      *budget.Meter
	NumObjects int32
	recent     [509]*Value
	recentRefs [127]*Value
	bools      [2]*Value
	constants  []*Object // for each datum
	steps      []pathStep
	paths      map[pathStep]int32
}

// NewPool returns an empty pool.
func NewPool(data *statics.Set, layouts *analysis.Layouts, meter *budget.Meter) *Pool {
	return &Pool{
		Statics: data, Layouts: layouts, meter: meter, bools: [2]*Value{Scalar(core.Bool, 0), Scalar(core.Bool, 1)},
		constants: make([]*Object, len(data.Data)), paths: map[pathStep]int32{},
	}
}

// Shared is scalar for constants that recur, which it takes from a small cache.
func (pool *Pool) Shared(t *core.Type, bits uint64) *Value {
	entry := &pool.recent[(bits*16+uint64(t.Kind()))%uint64(len(pool.recent))]
	if n := *entry; n == nil || n.Bits != bits || n.Type != t {
		*entry = Scalar(t, bits)
	}
	return *entry
}

// SharedRef is RefTo for refs that recur, as those to a machine's fields do, which it takes from a small cache.
func (pool *Pool) SharedRef(t *core.Type, obj *Object, offset int64) *Value {
	entry := &pool.recentRefs[uint64(offset+17*int64(obj.ID)+t.Elem().Size())%uint64(len(pool.recentRefs))]
	if n := *entry; n == nil || n.Place.Object != obj || n.Place.Lo != offset || n.Type != t {
		*entry = RefTo(t, obj, offset)
	}
	return *entry
}

// Truth returns a constant bool.
func (pool *Pool) Truth(b bool) *Value {
	if b {
		return pool.bools[1]
	}
	return pool.bools[0]
}

func (pool *Pool) Fold(o op.Op, t *core.Type, x, y *Value) (*Value, op.Fault) {
	info, other := o.Info(), y.Type.Kind()
	if info.Form == op.Cast {
		other = t.Kind()
	}
	bits, fault := op.Eval(o, x.Type.Kind(), other, x.Bits, y.Bits)
	if info.Form == op.Comparison {
		return pool.bools[bits], fault
	}
	origin, key := max(x.Origin, y.Origin), max(x.Counter, y.Counter)
	if o != op.Add && o != op.Sub && o != op.Convert {
		key = 0
	}
	if origin == 0 && key == 0 {
		return pool.Shared(t, bits), fault
	}
	return &Value{Type: t, Bits: bits, Origin: origin, Counter: key}, fault
}

func (pool *Pool) newObject(kind ObjectKind, t *core.Type) *Object {
	l := pool.Layouts.Of(t)
	pool.NumObjects++
	obj := &Object{ID: pool.NumObjects, Kind: kind, Type: t, Image: -1, depth: -1, granule: l.Granule, KeyCells: l.KeyCells}
	if kind != ConstantData {
		obj.Frames = l.Frames
	}
	for t.Size()>>obj.granule > pageSize<<obj.shift {
		obj.shift += pageBits
	}
	return obj
}

// ConstantObject returns the object for a datum that is never written.
func (pool *Pool) ConstantObject(data int) *Object {
	if pool.constants[data] == nil {
		obj := pool.newObject(ConstantData, pool.Statics.Data[data].Type)
		obj.Image, pool.constants[data] = data, obj
	}
	return pool.constants[data]
}

// PartOf returns the slot of part i of what another holds.
func (pool *Pool) PartOf(whole Slot, i int) Slot {
	step := pathStep{whole.Path, int32(i)}
	whole.Path = pool.paths[step]
	if whole.Path == 0 {
		pool.steps = append(pool.steps, step)
		whole.Path = int32(len(pool.steps))
		pool.paths[step] = whole.Path
	}
	return whole
}
