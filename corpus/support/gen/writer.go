package gen

import (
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

// A writer appends code to a function, and keeps the pool of values that dominate the point in hand. It makes no random choice.
type writer struct {
	f         *core.Func
	positions *core.Positions
	block     core.BlockID
	pool      []core.Value
	life      []lifetime // by value
	weight    int        // how often the point in hand may run
	cost      int
}

// position gives each instruction its own line, so that a trap's position tells which one raised it.
func (w *writer) position() core.Pos {
	return w.positions.Add(core.Position{File: "gen", Line: len(*w.positions) + 1, Func: w.f.Name})
}

func (w *writer) newValue(t *core.Type, life lifetime) core.Value {
	if !t.HasViews() {
		life = outer
	}
	w.life = append(w.life, life)
	return w.f.NewValue(t)
}

func (w *writer) newBlock(params []*core.Type, life lifetime) core.BlockID {
	id := w.f.NewBlock()
	for _, t := range params {
		w.f.Blocks[id].Params = append(w.f.Blocks[id].Params, w.newValue(t, life))
	}
	return id
}

func (w *writer) enter(id core.BlockID) []core.Value {
	w.block, w.pool = id, append(w.pool, w.f.Blocks[id].Params...)
	return w.f.Blocks[id].Params
}

func (w *writer) end(end core.End) {
	end.Pos = w.position()
	w.f.Blocks[w.block].End = end
}

func (w *writer) jump(to core.BlockID, args ...core.Value) {
	w.end(core.End{Kind: core.Jump, Edges: []core.Edge{{To: to, Args: args}}})
}

// unless ends the block with a branch that takes an edge if cond holds, and goes on where it does not.
func (w *writer) unless(cond core.Value, taken core.Edge) {
	next := w.newBlock(nil, outer)
	w.end(core.End{Kind: core.Branch, Args: []core.Value{cond}, Edges: []core.Edge{taken, {To: next}}})
	w.enter(next)
}

// emitAll appends an instruction, whose results last as long as its operands and join the pool.
func (w *writer) emitAll(o op.Op, imm uint64, results []*core.Type, args ...core.Value) []core.Value {
	life := outer
	for _, v := range args {
		life = max(life, w.life[v])
	}
	in := core.Instr{Op: o, Imm: imm, Args: slices.Clone(args), Pos: w.position()}
	for _, t := range results {
		in.Results = append(in.Results, w.newValue(t, life))
	}
	w.f.Blocks[w.block].Instrs = append(w.f.Blocks[w.block].Instrs, in)
	w.pool, w.cost = append(w.pool, in.Results...), w.cost+w.weight
	return in.Results
}

func (w *writer) emit(o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	return w.emitAll(o, imm, []*core.Type{t}, args...)[0]
}

// private is emit for a value that stays out of the pool.
func (w *writer) private(o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	v := w.emit(o, imm, t, args...)
	w.pool = w.pool[:len(w.pool)-1]
	return v
}

func (w *writer) typeOf(v core.Value) *core.Type { return w.f.Types[v] }

func (w *writer) constant(t *core.Type, bits uint64) core.Value {
	v := w.emit(op.Const, t.Kind().Wrap(bits), t)
	w.pool = w.pool[:len(w.pool)-1] // Constants would crowd out the values that depend on the arguments.
	return v
}

func (w *writer) integer(n int) core.Value { return w.constant(core.I64, uint64(n)) }

func (w *writer) binary(o op.Op, x, y core.Value) core.Value {
	if o.Info().Form == op.Comparison {
		return w.emit(o, 0, core.Bool, x, y)
	}
	return w.emit(o, 0, w.typeOf(x), x, y)
}

func (w *writer) with(o op.Op, x core.Value, c int) core.Value {
	return w.binary(o, x, w.constant(w.typeOf(x), uint64(c)))
}

func (w *writer) masked(x core.Value, mask uint64) core.Value {
	return w.binary(op.And, x, w.constant(w.typeOf(x), mask))
}

func (w *writer) length(view core.Value) core.Value {
	if t := w.typeOf(view); t.Kind() == op.Ref {
		return w.integer(t.Elem().NumFields())
	}
	return w.emit(op.Len, 0, core.I64, view)
}

// quiet returns v with each NaN in it replaced by one fixed NaN, so that its bits may be observed.
func (w *writer) quiet(v core.Value) core.Value {
	switch t := w.typeOf(v); {
	case t.Kind().IsFloat():
		return w.emit(op.Select, 0, t, w.binary(op.Eq, v, v), v, w.constant(t, t.Kind().FloatBits(math.NaN())))
	case t.Kind().IsAggregate():
		fields := make([]core.Value, t.NumFields())
		for i := range fields {
			fields[i] = w.quiet(w.emit(op.Extract, uint64(i), t.Field(i).Type, v))
		}
		return w.emit(op.Make, 0, t, fields...)
	}
	return v
}

// digest folds the scalars among values into one integer, which keeps them all live until here.
func (w *writer) digest(values []core.Value) core.Value {
	sum := w.integer(0)
	for _, v := range slices.Clone(values) {
		switch w.typeOf(v).Kind() {
		case op.F32:
			v = w.emit(op.Bitcast, 0, core.U32, w.quiet(v))
		case op.F64:
			v = w.emit(op.Bitcast, 0, core.I64, w.quiet(v))
		}
		if w.typeOf(v).Kind().IsScalar() {
			sum = w.binary(op.Add, w.binary(op.Mul, sum, w.integer(31)), w.emit(op.Convert, 0, core.I64, v))
		}
	}
	return sum
}

// repeating generates code that may run n times as often as the point in hand, if the cost allows.
func (w *writer) repeating(n int, generate func()) {
	if w.weight*n*20 <= maxCost {
		w.weight *= n
		generate()
		w.weight /= n
	}
}
