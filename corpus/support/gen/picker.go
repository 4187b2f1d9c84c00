package gen

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A picker chooses operands at random from a writer's pool. It is all that a statement needs which holds no other statements.
type picker struct {
	*generator
	*writer
	witnesses []core.Value // results of hazards, which the function's own results show if they are still in the pool
}

// find returns a member of the pool that passes the test, more likely a recent one.
func (p *picker) find(ok func(v core.Value, t *core.Type) bool) (core.Value, bool) {
	var found core.Value
	seen := 0
	for _, v := range slices.Backward(p.pool) {
		if ok(v, p.typeOf(v)) {
			seen++
			if p.chance(seen) {
				found = v
			}
			if p.chance(4) {
				break
			}
		}
	}
	return found, seen > 0
}

// sequence finds a span or slice.
func (p *picker) sequence(writable bool) (core.Value, bool) {
	return p.find(func(_ core.Value, t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && (t.Writable() || !writable)
	})
}

// numbers finds a slice of numbers.
func (p *picker) numbers() (core.Value, bool) {
	return p.find(func(_ core.Value, t *core.Type) bool { return t.Kind() == op.Slice && op.Numbers.Has(t.Elem().Kind()) })
}

// pick returns a value of a type that lasts at least as long as life, making one if need be.
func (p *picker) pick(t *core.Type, life lifetime) core.Value {
	v, ok := p.find(func(v core.Value, u *core.Type) bool { return u.Equal(t) && p.life[v] <= life })
	switch k := t.Kind(); {
	case ok && (k.IsView() || !p.chance(6)):
		return v
	case k == op.Bool:
		return p.comparison()
	case k.IsScalar():
		if v, ok := p.find(func(_ core.Value, u *core.Type) bool { return u.Kind().IsScalar() }); ok && p.chance(3) {
			return p.emit(op.Convert, 0, t, v)
		}
		return p.constant(t, p.bits(k))
	case k.IsView() || p.chance(6):
		return p.emit(op.Zero, 0, t)
	case k == op.Sum:
		variant := p.IntN(t.NumFields())
		return p.emit(op.Inject, uint64(variant), t, p.pick(t.Field(variant).Type, life))
	}
	fields := make([]core.Value, t.NumFields())
	for i := range fields {
		fields[i] = p.pick(t.Field(i).Type, life)
	}
	return p.emit(op.Make, 0, t, fields...)
}

func (p *picker) pickAll(types []*core.Type, life lifetime) []core.Value {
	values := make([]core.Value, len(types))
	for i, t := range types {
		values[i] = p.pick(t, life)
	}
	return values
}

func (p *picker) pickIn(kinds op.Kinds) core.Value {
	return p.pick(core.Scalar(p.kindIn(kinds)), inner)
}

func (p *picker) comparison() core.Value {
	x := p.pickIn(op.Numbers)
	return p.binary(p.order(), x, p.pick(p.typeOf(x), inner))
}

// observed returns values of the types, one of which depends on much of the pool from the given index on.
func (p *picker) observed(types []*core.Type, from int, life lifetime) []core.Value {
	values := p.pickAll(types, life)
	if i := slices.IndexFunc(types, func(t *core.Type) bool { return t.Kind().IsInt() }); i >= 0 && !p.chance(4) {
		var sample []core.Value
		for range min(len(p.pool)-from, 6) {
			sample = append(sample, oneOf(p.generator, p.pool[from:]))
		}
		for _, v := range p.witnesses {
			if slices.Contains(p.pool[from:], v) {
				sample = append(sample, v)
			}
		}
		values[i] = p.emit(op.Convert, 0, types[i], p.digest(sample))
	}
	return values
}

// provided runs use only if cond holds. The code after it gets the digest of what use returns, or else 0.
func (p *picker) provided(cond core.Value, use func() []core.Value) {
	join, mark := p.newBlock([]*core.Type{core.I64}, outer), len(p.pool)
	p.unless(p.emit(op.Not, 0, core.Bool, cond), core.Edge{To: join, Args: []core.Value{p.integer(0)}})
	p.jump(join, p.digest(use()))
	p.pool = p.pool[:mark]
	p.witnesses = append(p.witnesses, p.enter(join)[0])
}
