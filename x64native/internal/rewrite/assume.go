package rewrite

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Bound limits a scalar parameter, or the length of a view. Low and High are canonical bits, and both count.
// If they are equal the value has exactly those bits.
type Bound struct {
	Param     int
	Low, High uint64
}

// Assume adds a copy of function fn that first checks the bounds, and returns its
// index. The optimizer learns from the checks, and a value that is known exactly
// is replaced. If a check fails the copy raises miss as its message, before it has done anything.
func Assume(src *core.Program, fn int, bounds []Bound, miss string) (*core.Program, int) {
	p, f := *src, *src.Funcs[fn]
	p.Funcs = append(slices.Clip(p.Funcs), &f)
	f.Name = spareName(src, f.Name)
	f.Blocks, f.Types, f.InferEffects = slices.Clone(f.Blocks), slices.Clip(f.Types), true

	body, failed := f.NewBlock(), f.NewBlock()
	f.Blocks[body], f.Blocks[0] = f.Blocks[0], core.Block{}
	f.Blocks[failed].End = core.End{Kind: core.Raise, Fault: op.User, Format: miss, Pos: f.Pos}
	for _, v := range f.Blocks[body].Params {
		f.Blocks[0].Params = append(f.Blocks[0].Params, f.NewValue(f.Types[v]))
	}
	g := guard{f: &f, failed: failed}
	args := slices.Clone(f.Params())
	for _, bound := range bounds {
		args[bound.Param] = g.bound(args[bound.Param], bound)
	}
	f.Blocks[g.block].End = core.End{Kind: core.Jump, Pos: f.Pos, Edges: []core.Edge{{To: body, Args: args}}}
	return &p, len(p.Funcs) - 1
}

type guard struct {
	f             *core.Func
	block, failed core.BlockID
}

func (g *guard) emit(o op.Op, t *core.Type, args ...core.Value) core.Value {
	return emit(g.f, g.block, o, t, 0, args...)
}

// require goes on in a new block if v stands in the relation to a constant, which it returns.
func (g *guard) require(relation op.Op, v core.Value, bits uint64) core.Value {
	limit := emit(g.f, g.block, op.Const, g.f.Types[v], bits)
	holds, next := g.emit(relation, core.Bool, v, limit), g.f.NewBlock()
	g.f.Blocks[g.block].End = core.End{Kind: core.Branch, Pos: g.f.Pos, Args: []core.Value{holds}, Edges: []core.Edge{{To: next}, {To: g.failed}}}
	g.block = next
	return limit
}

// bound checks v, and returns what stands for it afterwards.
func (g *guard) bound(v core.Value, b Bound) core.Value {
	t, checked := g.f.Types[v], v
	if t.Kind().IsView() {
		checked = g.emit(op.Len, core.Int, v)
	}
	switch {
	case b.Low != b.High:
		g.require(op.Ge, checked, b.Low)
		g.require(op.Le, checked, b.High)
		return v
	case t.Kind().IsView():
		length := g.require(op.Eq, checked, b.Low)
		return g.emit(op.Reslice, t, v, g.emit(op.Const, core.Int), length)
	case t.Kind() == op.F32:
		checked = g.emit(op.Bitcast, core.U32, v)
	case t.Kind() == op.F64:
		checked = g.emit(op.Bitcast, core.U64, v)
	}
	g.require(op.Eq, checked, b.Low)
	return emit(g.f, g.block, op.Const, t, b.Low)
}
