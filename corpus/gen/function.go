package gen

import (
	"fmt"
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// lifetime says how long the memory behind a value's views is sure to last.
type lifetime uint8

const (
	outer    lifetime = iota // arguments and constant data
	wholeRun                 // scratch of the function's first block
	inner                    // other scratch, which may not travel through parameters or memory
)

// maxCost bounds the estimated number of instructions that one call runs.
const maxCost = 20_000

// body is a function being generated.
type body struct {
	*generator
	f      *core.Func
	fn     int
	before int // it may call the functions from 1 up to this one
	block  core.BlockID
	pool   []core.Value
	life   []lifetime // by value
	size   int        // statements left
	weight int        // how often the point in hand may run
	cost   int
	loops  []loop
	root   core.Value // the first node on the heap

	witnesses []core.Value // results of hazards, which the function's own results show if they are still in the pool
}

func (g *generator) function(fn, size int, group []int) {
	sig := g.funcs[fn]
	f := &core.Func{Name: fmt.Sprintf("f%d", fn), Results: sig.results, InferEffects: true}
	g.p.Funcs[fn] = f
	b := &body{generator: g, f: f, fn: fn, before: fn, size: size, weight: 1}
	if fn == 0 {
		b.before = len(g.funcs)
	} else if group != nil {
		b.before = group[0]
	}
	b.enter(b.newBlock(sig.params, outer))
	for i := range sig.params {
		f.ParamNames = append(f.ParamNames, fmt.Sprintf("p%d", i))
	}
	if g.has(Memory) {
		b.scratch()
	}
	if g.has(Heap) {
		b.root = b.private(op.New, 0, core.RefTo(g.node))
	}
	for b.size > 0 {
		b.statement()
	}
	if group != nil {
		b.recurse(group)
	} else {
		b.leave()
	}
	g.funcs[fn].cost = b.cost
}

// position gives each instruction its own line, so that a trap's position tells which one raised it.
func (b *body) position() core.Pos {
	return b.p.Positions.Add(core.Position{File: "gen", Line: len(b.p.Positions) + 1, Func: b.f.Name})
}

func (b *body) newValue(t *core.Type, life lifetime) core.Value {
	if !t.HasViews() {
		life = outer
	}
	b.life = append(b.life, life)
	return b.f.NewValue(t)
}

func (b *body) newBlock(params []*core.Type, life lifetime) core.BlockID {
	id := b.f.NewBlock()
	for _, t := range params {
		b.f.Blocks[id].Params = append(b.f.Blocks[id].Params, b.newValue(t, life))
	}
	return id
}

func (b *body) enter(id core.BlockID) []core.Value {
	b.block, b.pool = id, append(b.pool, b.f.Blocks[id].Params...)
	return b.f.Blocks[id].Params
}

func (b *body) end(end core.End) {
	end.Pos = b.position()
	b.f.Blocks[b.block].End = end
}

// emitAll appends an instruction, whose results last as long as its operands and join the pool.
func (b *body) emitAll(o op.Op, imm uint64, results []*core.Type, args ...core.Value) []core.Value {
	life := outer
	for _, v := range args {
		life = max(life, b.life[v])
	}
	in := core.Instr{Op: o, Imm: imm, Args: slices.Clone(args), Pos: b.position()}
	for _, t := range results {
		in.Results = append(in.Results, b.newValue(t, life))
	}
	b.f.Blocks[b.block].Instrs = append(b.f.Blocks[b.block].Instrs, in)
	b.pool, b.cost = append(b.pool, in.Results...), b.cost+b.weight
	return in.Results
}

func (b *body) emit(o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	return b.emitAll(o, imm, []*core.Type{t}, args...)[0]
}

func (b *body) typeOf(v core.Value) *core.Type { return b.f.Types[v] }

func (b *body) constant(t *core.Type, bits uint64) core.Value {
	v := b.emit(op.Const, t.Kind().Wrap(bits), t)
	b.pool = b.pool[:len(b.pool)-1] // Constants would crowd out the values that depend on the arguments.
	return v
}

func (b *body) integer(n int) core.Value { return b.constant(core.I64, uint64(n)) }

func (b *body) binary(o op.Op, x, y core.Value) core.Value {
	if o.Info().Form == op.Comparison {
		return b.emit(o, 0, core.Bool, x, y)
	}
	return b.emit(o, 0, b.typeOf(x), x, y)
}

// find returns a member of the pool that passes the test, more likely a recent one.
func (b *body) find(ok func(v core.Value, t *core.Type) bool) (core.Value, bool) {
	var found core.Value
	seen := 0
	for _, v := range slices.Backward(b.pool) {
		if ok(v, b.typeOf(v)) {
			seen++
			if b.chance(seen) {
				found = v
			}
			if b.chance(4) {
				break
			}
		}
	}
	return found, seen > 0
}

// pick returns a value of a type that lasts at least as long as life, making one if need be.
func (b *body) pick(t *core.Type, life lifetime) core.Value {
	v, ok := b.find(func(v core.Value, u *core.Type) bool { return u.Equal(t) && b.life[v] <= life })
	switch k := t.Kind(); {
	case ok && (k.IsView() || !b.chance(6)):
		return v
	case k == op.Bool:
		return b.comparison()
	case k.IsScalar():
		if v, ok := b.find(func(_ core.Value, u *core.Type) bool { return u.Kind().IsScalar() }); ok && b.chance(3) {
			return b.emit(op.Convert, 0, t, v)
		}
		return b.constant(t, b.bits(k))
	case k.IsView() || b.chance(6):
		return b.emit(op.Zero, 0, t)
	case k == op.Sum:
		variant := b.IntN(t.NumFields())
		return b.emit(op.Inject, uint64(variant), t, b.pick(t.Field(variant).Type, life))
	}
	fields := make([]core.Value, t.NumFields())
	for i := range fields {
		fields[i] = b.pick(t.Field(i).Type, life)
	}
	return b.emit(op.Make, 0, t, fields...)
}

func (b *body) pickAll(types []*core.Type, life lifetime) []core.Value {
	values := make([]core.Value, len(types))
	for i, t := range types {
		values[i] = b.pick(t, life)
	}
	return values
}

func (b *body) pickIn(kinds op.Kinds) core.Value { return b.pick(core.Scalar(b.kindIn(kinds)), inner) }

// quiet returns v with each NaN in it replaced by one fixed NaN, so that its bits may be observed.
func (b *body) quiet(v core.Value) core.Value {
	switch t := b.typeOf(v); {
	case t.Kind().IsFloat():
		return b.emit(op.Select, 0, t, b.binary(op.Eq, v, v), v, b.constant(t, t.Kind().FloatBits(math.NaN())))
	case t.Kind().IsAggregate():
		fields := make([]core.Value, t.NumFields())
		for i := range fields {
			fields[i] = b.quiet(b.emit(op.Extract, uint64(i), t.Field(i).Type, v))
		}
		return b.emit(op.Make, 0, t, fields...)
	}
	return v
}

// digest folds the scalars among values into one integer, which keeps them all live until here.
func (b *body) digest(values []core.Value) core.Value {
	sum := b.integer(0)
	for _, v := range slices.Clone(values) {
		switch b.typeOf(v).Kind() {
		case op.F32:
			v = b.emit(op.Bitcast, 0, core.U32, b.quiet(v))
		case op.F64:
			v = b.emit(op.Bitcast, 0, core.I64, b.quiet(v))
		}
		if b.typeOf(v).Kind().IsScalar() {
			sum = b.binary(op.Add, b.binary(op.Mul, sum, b.integer(31)), b.emit(op.Convert, 0, core.I64, v))
		}
	}
	return sum
}

// observed returns values of the types, one of which depends on much of the pool from the given index on.
func (b *body) observed(types []*core.Type, from int, life lifetime) []core.Value {
	values := b.pickAll(types, life)
	if i := slices.IndexFunc(types, func(t *core.Type) bool { return t.Kind().IsInt() }); i >= 0 && !b.chance(4) {
		var sample []core.Value
		for range min(len(b.pool)-from, 6) {
			sample = append(sample, oneOf(b.generator, b.pool[from:]))
		}
		for _, v := range b.witnesses {
			if slices.Contains(b.pool[from:], v) {
				sample = append(sample, v)
			}
		}
		values[i] = b.emit(op.Convert, 0, types[i], b.digest(sample))
	}
	return values
}

func (b *body) leave() {
	b.end(core.End{Kind: core.Return, Args: b.observed(b.f.Results, 0, outer)})
}
