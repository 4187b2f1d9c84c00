package differential

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
)

// Row is one application of a scalar op, with what it must give.
type Row struct {
	Op          op.Op
	Kind, Other op.Kind // as op.Eval takes them
	X, Y        uint64
	Want        uint64 // any NaN stands for every NaN, unless the op only moves bits
	Fault       op.Fault
}

func (r Row) String() string {
	return fmt.Sprintf("%v %v/%v %#x %#x", r.Op, r.Kind, r.Other, r.X, r.Y)
}

func (r Row) operands() []op.Kind {
	switch r.Op.Info().Form {
	case op.Unary, op.Predicate, op.Cast:
		return []op.Kind{r.Kind}
	}
	return []op.Kind{r.Kind, r.Other}
}

func (r Row) result() op.Kind {
	switch r.Op.Info().Form {
	case op.Comparison, op.Predicate:
		return op.Bool
	case op.Cast:
		return r.Other
	}
	return r.Kind
}

// EdgeRows applies a scalar op to edge values of every kind that it takes, at most limit times for each kind of operands and result.
func EdgeRows(o op.Op, limit int) (rows []Row) {
	rng, info := rand.New(rand.NewPCG(uint64(o), 0)), o.Info()
	for k := op.Bool; k <= op.F64; k++ {
		for other := op.Bool; other <= op.F64 && info.Kinds.Has(k); other++ {
			fits, seconds := other == k, gen.Edges(other)
			switch info.Form {
			case op.Shift:
				fits = other == k || other == op.I64 || other == op.U8
			case op.Cast:
				fits = info.To.Has(other) && (o != op.Bitcast || k.Bits() == other.Bits())
			}
			if !fits {
				continue
			}
			var all []Row
			for _, x := range gen.Edges(k) {
				for _, y := range seconds {
					r := Row{Op: o, Kind: k, Other: other, X: x, Y: y}
					r.Want, r.Fault = op.Eval(o, k, other, x, y)
					all = append(all, r)
					if len(r.operands()) == 1 {
						break
					}
				}
			}
			rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			rows = append(rows, all[:min(limit, len(all))]...)
		}
	}
	return rows
}

// variant is a way to compute rows: an op and its kinds, with some operands fixed as constants.
type variant struct {
	Row
	constant int // a bit for each operand
}

func (r Row) variant(constant int) variant {
	v := variant{Row{Op: r.Op, Kind: r.Kind, Other: r.Other}, constant}
	if constant&1 != 0 {
		v.X = r.X
	}
	if constant&2 != 0 {
		v.Y = r.Y
	}
	return v
}

// CheckRows runs every row on every engine, with each mix of constant and run-time operands.
// All the rows go into one program, which chooses among them by its first argument.
func CheckRows(rows []Row, compile func(*core.Program) ([]Engine, error)) error {
	f := &core.Func{Name: "rows", Results: []*core.Type{core.U64}, InferEffects: true, ParamNames: []string{"which", "x", "y"}}
	params := []core.Value{f.NewValue(core.U64), f.NewValue(core.U64), f.NewValue(core.U64)}
	f.NewBlock()
	choose := core.End{Kind: core.Switch, Args: params[:1]}
	numbers := map[variant]uint64{}
	for _, r := range rows {
		for constant := range 1 << len(r.operands()) {
			v := r.variant(constant)
			if _, made := numbers[v]; !made {
				numbers[v] = uint64(len(numbers))
				choose.Cases, choose.Edges = append(choose.Cases, numbers[v]), append(choose.Edges, core.Edge{To: v.block(f, params[1:])})
			}
		}
	}
	choose.Cases = choose.Cases[:len(choose.Cases)-1]
	f.Blocks[0] = core.Block{Params: params, End: choose}
	p := &core.Program{Funcs: []*core.Func{f}}
	engines, err := compile(p)
	if err != nil {
		return err
	}
	for _, r := range rows {
		for constant := range 1 << len(r.operands()) {
			test := gen.Case{Program: p, Args: []gen.Arg{{Bits: numbers[r.variant(constant)]}, {Bits: r.X}, {Bits: r.Y}}}
			for _, e := range engines {
				if err := r.check(observe(test, e)); err != nil {
					return fmt.Errorf("%v with constant operands %02b: %s: %w", r, constant, e.Name, err)
				}
			}
		}
	}
	return nil
}

func (r Row) check(got outcome, err error) error {
	if err != nil {
		return err
	}
	want := outcome{Fault: r.Fault}
	if r.Fault == op.NoFault {
		want.Results = []uint64{r.Want}
	}
	k, movesBits := r.result(), r.Op == op.Bitcast || r.Op == op.Neg || r.Op == op.Abs || r.Op == op.CopySign
	if r.Fault == op.NoFault && got.Fault == op.NoFault && k.IsFloat() && !movesBits &&
		math.IsNaN(k.Float(r.Want)) && math.IsNaN(k.Float(got.Results[0])) {
		return nil
	}
	return got.differs(want)
}

// block adds the block that computes a variant, taking and giving canonical bits.
func (v variant) block(f *core.Func, params []core.Value) core.BlockID {
	b := f.NewBlock()
	emit := func(o op.Op, k op.Kind, imm uint64, args ...core.Value) core.Value {
		result := f.NewValue(core.Scalar(k))
		f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, core.Instr{Op: o, Imm: imm, Args: args, Results: []core.Value{result}})
		return result
	}
	asBits := map[op.Kind]op.Kind{op.F32: op.U32, op.F64: op.U64}
	var args []core.Value
	for i, k := range v.operands() {
		switch {
		case v.constant>>i&1 != 0:
			args = append(args, emit(op.Const, k, []uint64{v.X, v.Y}[i]))
		case k.IsFloat():
			args = append(args, emit(op.Bitcast, k, 0, emit(op.Convert, asBits[k], 0, params[i])))
		case k == op.Bool:
			args = append(args, emit(op.Truth, k, 0, params[i]))
		default:
			args = append(args, emit(op.Convert, k, 0, params[i]))
		}
	}
	result := emit(v.Op, v.result(), 0, args...)
	if v.result().IsFloat() {
		result = emit(op.Bitcast, asBits[v.result()], 0, result)
	}
	result = emit(op.Convert, op.U64, 0, result)
	f.Blocks[b].End = core.End{Kind: core.Return, Args: []core.Value{result}}
	return b
}
