package eval

import (
	"fmt"
	"slices"

	"github.com/residua/residua/machineir"
)

// crossesLanes reports whether an instruction is more than a scalar op done on each lane.
func (fr *frame) crossesLanes(in *machineir.Instr) bool {
	return in.Op.Is(machineir.Packed) && in.Op.Info().Form == machineir.Special || in.Op == machineir.Bitcast && in.Type.IsVector()
}

// bytes returns a value as it would lie in memory.
func (fr *frame) bytes(v machineir.Value) []byte {
	t := fr.f.Type(v)
	bytes := make([]byte, t.Size())
	for lane, x := range fr.lanes(v) {
		write(bytes[lane*t.Lane().Size():], x)
	}
	return bytes
}

func (fr *frame) packed(v machineir.Value, in *machineir.Instr) error {
	switch in.Op {
	case machineir.Blend:
		if err := fr.checkMask(v, in.Args[0]); err != nil {
			return err
		}
		for lane, set := range fr.lanes(in.Args[0]) {
			fr.lanes(v)[lane] = fr.lanes(in.Args[2+set])[lane]
		}
	case machineir.Bitcast, machineir.Shuffle:
		bytes, size := fr.bytes(in.Args[0]), in.Type.Lane().Size()
		if in.Op == machineir.Shuffle {
			bytes = shuffle(bytes, fr.bytes(in.Args[1]), in.Imm)
		}
		for lane := range fr.lanes(v) {
			fr.lanes(v)[lane] = in.Type.Wrap(read(bytes[lane*size:]))
		}
	default:
		operands := fr.gather(nil, in.Args)
		for lane := range fr.lanes(v) {
			fr.lanes(v)[lane] = in.Type.Wrap(fr.packedLane(in, operands, lane))
		}
	}
	return nil
}

func shuffle(x, y []byte, order int64) (out []byte) {
	for group := 0; group < len(x); group += 16 {
		for i, from := range [4][]byte{x, x, y, y} {
			at := group + 4*int(order>>(2*i)&3)
			out = append(out, from[at:at+4]...)
		}
	}
	return out
}

// packedLane computes one lane of a result from the lanes of all the operands.
func (fr *frame) packedLane(in *machineir.Instr, operands []int64, lane int) (result int64) {
	x, y := operands[:len(operands)/2], operands[len(operands)/2:]
	switch in.Op {
	case machineir.MulLowS:
		return int64(int32(x[lane])) * int64(int32(y[lane]))
	case machineir.MulLowU:
		return int64(uint32(x[lane])) * int64(uint32(y[lane]))
	case machineir.Iota:
		return int64(lane) * in.Imm
	case machineir.Pattern:
		size := in.Type.Lane().Size()
		return read([]byte(fr.p.Patterns[in.Imm][lane*size:][:size]))
	case machineir.Spread:
		return -(operands[0] >> lane & 1)
	case machineir.Lookup:
		return x[lane&^15+int(y[lane]&15)] &^ (y[lane] >> 7)
	case machineir.Permute:
		return x[int(y[lane])&(len(x)-1)]
	case machineir.Splat:
		return operands[0]
	case machineir.First:
		return read(fr.bytes(in.Args[0])[:fr.f.Type(in.Args[0]).Lane().Size()])
	case machineir.Half:
		return operands[int(in.Imm)*len(x)+lane]
	case machineir.Zip:
		return operands[lane%2*len(x)+lane/2]
	case machineir.PackS:
		limit := int64(1) << (in.Type.Bits() - 1)
		return max(-limit, min(operands[lane], limit-1))
	case machineir.PackU:
		return max(0, min(operands[lane], 0xff))
	case machineir.SumDiffs:
		for i := 8 * lane; i < 8*lane+8; i++ {
			d := x[i]&0xff - y[i]&0xff
			result += max(d, -d)
		}
	case machineir.Signs:
		for i, b := range operands {
			result |= b >> 63 & 1 << i
		}
	}
	return result
}

// checkMask returns an error if a lane of the mask that v uses is only partly set.
func (fr *frame) checkMask(v, mask machineir.Value) error {
	if slices.ContainsFunc(fr.lanes(mask), func(m int64) bool { return m != 0 && m != -1 }) {
		return fmt.Errorf("%w: %s: a lane of the mask is partly set: %s", ErrUndefined, fr.f.Name, fr.f.InstrString(v))
	}
	return nil
}
