package eval

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

func (fr *frame) execute(v machineir.Value) error {
	in := &fr.f.Instrs[v]
	switch in.Op {
	case machineir.MemZero:
		clear(memory(fr.word(in.Args[0]), fr.word(in.Args[1])))
	case machineir.MemMove:
		n := fr.word(in.Args[2])
		copy(memory(fr.word(in.Args[0]), n), memory(fr.word(in.Args[1]), n))
	case machineir.CtxStore:
		own := uint64(math.MaxUint64) >> (64 - fr.f.Type(in.Args[0]).Bits())
		word := &fr.context[in.Imm/8]
		*word = *word&^own | uint64(fr.word(in.Args[0]))&own
	case machineir.Check:
		if !fr.holds(in.Cond, in.Args, 0) {
			return fr.raise(in.Imm, in.Pos)
		}
	case machineir.Call:
		return fr.callFrom(in)
	case machineir.Exit:
		return fr.exit(fr.p.Exits[in.Imm])
	case machineir.Poll, machineir.StackCheck:
	default:
		if fr.crossesLanes(in) {
			return fr.packed(v, in)
		}
		return fr.eachLane(v, in)
	}
	return nil
}

func (fr *frame) eachLane(v machineir.Value, in *machineir.Instr) error {
	if in.Op.Info().Form == machineir.Stores {
		for lane, x := range fr.lanes(in.Args[1]) {
			write(fr.element(in, fr.f.Type(in.Args[1]), lane), x)
		}
		return nil
	}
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

// read returns up to eight bytes as a zero-extended number.
func read(from []byte) int64 {
	var bytes [8]byte
	copy(bytes[:], from)
	return int64(binary.LittleEndian.Uint64(bytes[:]))
}

// write stores as many low bytes of x as there is room for.
func write(to []byte, x int64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], uint64(x))
	copy(to, bytes[:])
}

// element returns the memory of one lane of a load or store of type t.
func (fr *frame) element(in *machineir.Instr, t machineir.Type, lane int) []byte {
	size := int64(in.Op.Info().Width)
	if size == 0 {
		size = int64(t.Lane().Size())
	}
	at := fr.word(in.Args[0]) + in.Imm + int64(lane)*size
	if fr.env.Access != nil {
		fr.env.Access(uint64(at), int(size))
	}
	return memory(at, size)
}

func (fr *frame) compute(in *machineir.Instr, lane int) (int64, bool) {
	switch in.Op.Info().Form {
	case machineir.Unary, machineir.Binary, machineir.Convert:
		x, y := in.Args[0], in.Args[len(in.Args)-1]
		if lane >= len(fr.lanes(x)) {
			return 0, true
		}
		return machineir.Fold(in.Op, in.Type, fr.f.Type(x), fr.lanes(x)[lane], fr.lanes(y)[lane])
	case machineir.Loads:
		return in.Op.Extend(read(fr.element(in, in.Type, lane))), true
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
	case machineir.SlotAddr:
		return address(fr.slots[in.Imm]), true
	case machineir.DataAddr:
		return address(fr.env.Data), true
	case machineir.PtrAdd:
		return fr.word(in.Args[0]) + fr.word(in.Args[1]), true
	case machineir.ArgPtr, machineir.Address:
		return fr.word(in.Args[0]), true
	case machineir.Cmp:
		return either(1, 0)
	case machineir.Mask:
		return either(-1, 0)
	case machineir.Select:
		return either(fr.lanes(in.Args[2])[lane], fr.lanes(in.Args[3])[lane])
	case machineir.CtxLoad:
		return int64(fr.context[in.Imm/8]), true
	case machineir.Result:
		return fr.returned[in.Imm], true
	}
	return 0, false
}

func (fr *frame) callFrom(in *machineir.Instr) (err error) {
	fr.returned, err = fr.call(int(in.Imm), fr.gather(nil, in.Args))
	if raised, ok := err.(*Raised); ok && len(raised.Stack) < core.MaxTrapStack {
		raised.Stack = append(raised.Stack, in.Pos)
	}
	return err
}

func (m *machine) exit(call machineir.ExitCall) error {
	lanes := m.transfer()
	if call.Kind == machineir.MathExit {
		var x [3]float64
		for i := range op.Math(call.Index).Arity() {
			x[i] = math.Float64frombits(lanes[i])
		}
		lanes[0] = math.Float64bits(op.Math(call.Index).Eval(x[0], x[1], x[2]))
		return nil
	}
	if m.env.Exit == nil {
		return fmt.Errorf("%w: an exit that the environment does not serve", ErrUndefined)
	}
	m.env.Fuel = int64(m.context[abi.Fuel/8])
	err := m.env.Exit(call, lanes)
	m.context[abi.Fuel/8] = uint64(m.env.Fuel)
	return err
}
