package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

func (fr *frame) execute(v machineir.Value) error {
	in := &fr.f.Instrs[v]
	switch in.Op {
	case machineir.MemZero, machineir.MemMove:
		return fr.blockOp(v, in)
	case machineir.Result:
		from := 0
		for _, t := range fr.callee.Results[:in.Imm] {
			from += width(t)
		}
		copy(fr.lanes(v), fr.returned[from:])
	case machineir.CtxStore:
		if in.Imm < 0 {
			fr.runner[in.Imm] = fr.pointer(in.Args[0])
			return nil
		}
		own := uint64(math.MaxUint64) >> (64 - fr.f.Type(in.Args[0]).Bits())
		word := &fr.context[in.Imm/8]
		*word = *word&^own | uint64(fr.word(in.Args[0]))&own
		fr.noteStore(address(fr.context)+in.Imm, in.Args[0])
	case machineir.Check:
		if !fr.holds(in.Cond, in.Args, 0) {
			if fr.p.Reports(in) {
				fr.transfer()[0], fr.transfer()[1] = uint64(fr.word(in.Args[0])), uint64(fr.word(in.Args[1]))
			}
			return fr.raise(in.Imm, in.Pos)
		}
	case machineir.Call:
		return fr.callFrom(in)
	case machineir.Exit:
		return fr.exitFrom(v, in)
	case machineir.Alloc:
		if !fr.env.Budget.Spend(fr.p.Types[in.Imm].Size()) {
			return fr.fail(op.BadSize, in.Pos)
		}
		fr.setPointer(v, fr.allocate(int(in.Imm)))
	case machineir.Poll:
		if fr.p.Managed {
			fr.yield()
		}
	case machineir.StackCheck, machineir.Prefetch:
	default:
		return fr.evaluate(v, in)
	}
	return nil
}

func (fr *frame) evaluate(v machineir.Value, in *machineir.Instr) error {
	switch {
	case in.Op.Is(machineir.Addresses):
		return fr.access(v, in)
	case in.Type == machineir.Ptr:
		fr.setPointer(v, fr.makePointer(in))
		return nil
	case fr.crossesLanes(in):
		return fr.packed(v, in)
	}
	return fr.eachLane(v, in)
}

func (fr *frame) eachLane(v machineir.Value, in *machineir.Instr) error {
	out := fr.lanes(v)
	for lane := range out {
		x, ok := fr.compute(in, lane)
		if !ok {
			return fmt.Errorf("%w: %s: %s", ErrUndefined, fr.f.Name, fr.f.InstrString(v))
		}
		out[lane] = in.Type.Wrap(x)
	}
	return nil
}

func (fr *frame) compute(in *machineir.Instr, lane int) (int64, bool) {
	switch in.Op.Info().Form {
	case machineir.Unary, machineir.Binary, machineir.Convert:
		x, y := in.Args[0], in.Args[len(in.Args)-1]
		if lane >= len(fr.lanes(x)) {
			return 0, true
		}
		return machineir.Fold(in.Op, in.Type, fr.f.Type(x), fr.lanes(x)[lane], fr.lanes(y)[lane])
	}
	either := func(yes, no int64) (int64, bool) {
		if fr.holds(in.Cond, in.Args, lane) {
			return yes, true
		}
		return no, true
	}
	switch in.Op {
	case machineir.Const:
		return in.Imm, true
	case machineir.Address:
		return fr.word(in.Args[0]), true
	case machineir.AddCarry, machineir.Carry, machineir.SubBorrow, machineir.Borrow, machineir.DivWide, machineir.RemWide:
		return machineir.FoldWide(in.Op, fr.word(in.Args[0]), fr.word(in.Args[1]), fr.word(in.Args[2]))
	case machineir.MulAdd:
		operand := func(i int) float64 { return math.Float64frombits(uint64(fr.lanes(in.Args[i])[lane])) }
		return int64(math.Float64bits(math.FMA(operand(0), operand(1), operand(2)))), true
	case machineir.Cmp:
		return either(1, 0)
	case machineir.Mask:
		return either(-1, 0)
	case machineir.Select:
		return either(fr.lanes(in.Args[2])[lane], fr.lanes(in.Args[3])[lane])
	case machineir.CtxLoad:
		if in.Imm < 0 {
			return fr.runner[in.Imm].at, true
		}
		return int64(fr.context[in.Imm/8]), true
	}
	return 0, false
}

func (fr *frame) callFrom(in *machineir.Instr) (err error) {
	fr.callee = fr.p.Funcs[in.Imm]
	fr.returned, err = fr.call(int(in.Imm), fr.gather(nil, in.Args))
	if raised, ok := err.(*Raised); ok && len(raised.Stack) < core.MaxTrapStack {
		raised.Stack = append(raised.Stack, in.Pos)
	}
	return err
}

func (fr *frame) exitFrom(v machineir.Value, in *machineir.Instr) error {
	call := fr.p.Exits[in.Imm]
	if call.Kind != machineir.HeapExit {
		return fr.exit(call)
	}
	fault, err := fr.serve(v, call)
	if fault != op.NoFault {
		return fr.fail(fault, in.Pos)
	}
	return err
}

func (m *machine) exit(call machineir.ExitCall) error {
	words := m.transfer()
	if call.Kind == machineir.MathExit {
		var x [3]float64
		for i := range op.Math(call.Index).Arity() {
			x[i] = math.Float64frombits(words[i])
		}
		words[0] = math.Float64bits(op.Math(call.Index).Eval(x[0], x[1], x[2]))
		return nil
	}
	if m.env.Exit == nil {
		return fmt.Errorf("%w: an exit that the environment does not serve", ErrUndefined)
	}
	m.env.Fuel = int64(m.context[abi.Fuel/8])
	err := m.env.Exit(call, words)
	m.context[abi.Fuel/8], m.received = uint64(m.env.Fuel), slices.Clone(words)
	m.forgetPointers(address(m.context), 8*int64(len(m.context)))
	return err
}
