package modeltest

// This file says what terms mean. An operation of Machine IR on one lane is computed by Machine IR's own Fold.

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/term"
)

// value is up to 64 bytes, and which of their bits are known.
type value struct{ bits, known [64]byte }

func (v value) matches(got []byte) bool {
	for i, b := range got {
		if (b^v.bits[i])&v.known[i] != 0 {
			return false
		}
	}
	return true
}

// get returns a lane as Type.Wrap gives it, and whether all of it is known.
func (v *value) get(lane ir.Type, i int) (int64, bool) {
	var word [8]byte
	known := byte(0xff)
	for j := range lane.Size() {
		word[j], known = v.bits[i*lane.Size()+j], known&v.known[i*lane.Size()+j]
	}
	return lane.Wrap(int64(binary.LittleEndian.Uint64(word[:]))), known == 0xff
}

func (v *value) set(lane ir.Type, i int, x int64) { v.setBits(lane, i, x, -1) }

func (v *value) setBits(lane ir.Type, i int, x, known int64) {
	for j := range lane.Size() {
		v.bits[i*lane.Size()+j], v.known[i*lane.Size()+j] = byte(x>>(8*j)), byte(known>>(8*j))
	}
}

// edge returns a random lane, with a liking for the values at which operations change their ways.
func edge(r *rand.Rand, lane ir.Type) int64 {
	if r.IntN(4) == 0 {
		return int64(r.Uint64())
	}
	if !lane.IsFloat() {
		return [...]int64{0, 1 << r.UintN(lane.Bits()), -1 << r.UintN(lane.Bits()), -1 << (lane.Bits() - 1)}[r.IntN(4)] + r.Int64N(3) - 1
	}
	x := [...]float64{0, math.Inf(1), math.NaN(), float64(r.IntN(8)) / 2, math.Ldexp(1, 30+r.IntN(35)), r.NormFloat64(), 1e-40, 5e-324}[r.IntN(8)]
	x = math.Copysign(x, r.NormFloat64())
	if lane == ir.F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

type evaluator struct {
	terms   term.Table
	symbols map[term.Term]value
}

func (e *evaluator) eval(x term.Term) (out value) {
	n := e.terms.Node(x)
	if x == term.Poison || n.Op == term.Symbol {
		return e.symbols[x]
	}
	l := lanes{Node: n, size: int(n.Size), sourceSize: e.terms.Size(n.A), a: e.eval(n.A), b: e.eval(n.B), c: e.eval(n.C)}
	lane := n.Lane
	if lane == ir.Void {
		lane = term.Int(min(l.size, 8))
	}
	if n.Op == ir.Shuffle || n.Op == ir.Const || n.Op == term.Padded {
		lane = ir.I8
	}
	for i := range l.size / lane.Size() {
		l.known = true
		result := l.compute(lane, i)
		switch nan := quietNaN(lane); {
		case !l.known:
		case computesNaN(n.Op) && lane.IsFloat() && ir.FNe.Holds(lane, lane.Wrap(result), lane.Wrap(result)):
			out.setBits(lane, i, nan, nan) // its sign and payload are the processor's choice
		default:
			out.set(lane, i, result)
		}
	}
	return out
}

func quietNaN(lane ir.Type) int64 {
	if lane == ir.F32 {
		return 0x7fc00000
	}
	return 0x7ff8 << 48
}

func computesNaN(op ir.Op) bool { return op != ir.Mask && op != ir.FMin && op != ir.FMax }

// lanes computes the lanes of one node.
type lanes struct {
	term.Node
	size, sourceSize int
	a, b, c          value
	known            bool // whether all that was read for this lane is known
}

func (l *lanes) read(v *value, lane ir.Type, i int) int64 {
	x, known := v.get(lane, i)
	l.known = l.known && known
	return x
}

func (l *lanes) compute(lane ir.Type, i int) int64 {
	count := l.size / lane.Size()
	a := func(i int) int64 { return l.read(&l.a, lane, i) }
	b := func(i int) int64 { return l.read(&l.b, lane, i) }
	switch l.Op {
	case ir.Const:
		return l.Imm >> (i % 8 * 8)
	case term.Low, term.Padded:
		return a(i)
	case term.High:
		return a(count + i)
	case term.Concat:
		return l.read([...]*value{&l.a, &l.b}[2*i/count], lane, i%(count/2))
	case term.Offset:
		return a(i) + l.Imm
	case term.Scale:
		return a(i) * l.Imm
	case term.Bit:
		return a(i) & 1
	case term.Either:
		return a(i) | b(i)
	case ir.DivWide, ir.RemWide:
		result, defined := ir.FoldWide(l.Op, a(i), b(i), l.read(&l.c, lane, i))
		l.known = l.known && defined
		return result
	case ir.MulAdd:
		float := func(bits int64) float64 { return math.Float64frombits(uint64(bits)) }
		return int64(math.Float64bits(math.FMA(float(a(i)), float(b(i)), float(l.read(&l.c, lane, i)))))
	case term.Choose:
		return l.read([...]*value{&l.c, &l.b}[l.read(&l.a, ir.I8, 0)&1], lane, i)
	case term.ZeroExt, term.SignExt, ir.Narrow, ir.IntToFloat, ir.FloatToInt, ir.FloatToFloat:
		return l.convert(ir.Type(l.Detail), i)
	case ir.Mask:
		if ir.Cond(l.Detail).Holds(lane, a(i), b(i)) {
			return -1
		}
		return 0
	case ir.Shl, ir.ShrU, ir.ShrS, ir.RotL, ir.RotR:
		return l.fold(lane, lane, a(i), l.read(&l.b, ir.I8, i*lane.Size())&int64(lane.Bits()-1))
	}
	switch l.Op.Info().Form {
	case ir.Unary:
		return l.fold(lane, lane, a(i), 0)
	case ir.Binary:
		return l.fold(lane, lane, a(i), b(i))
	}
	return l.acrossLanes(lane, i, count)
}

func (l *lanes) fold(to, from ir.Type, x, y int64) int64 {
	result, defined := ir.Fold(l.Op, to, from, x, y)
	l.known = l.known && defined
	return result
}

func (l *lanes) convert(from ir.Type, i int) int64 {
	if i >= l.sourceSize/from.Size() {
		return 0
	}
	x := l.read(&l.a, from, i)
	switch l.Op {
	case term.SignExt:
		return x
	case term.ZeroExt:
		return x & (1<<from.Bits() - 1)
	}
	return l.fold(l.Lane, from, x, x)
}

func (l *lanes) acrossLanes(lane ir.Type, i, count int) (result int64) {
	either := [...]*value{&l.a, &l.b}
	switch l.Op {
	case ir.Splat:
		return l.read(&l.a, lane, 0)
	case ir.Blend:
		return l.read([...]*value{&l.c, &l.b}[l.read(&l.a, lane, i)>>63&1], lane, i)
	case ir.Spread:
		return -(l.read(&l.a, ir.I64, 0) >> i & 1)
	case ir.Shuffle:
		return l.read(either[i/8%2], lane, i&^15+4*int(l.Imm>>(i/4%4*2)&3)+i%4)
	case ir.Zip:
		return l.read(either[i%2], lane, i/2)
	case ir.PackS:
		limit := int64(1) << (lane.Bits() - 1)
		return max(-limit, min(l.read(either[2*i/count], lane+1, i%(count/2)), limit-1))
	case ir.PackU:
		return max(0, min(l.read(either[2*i/count], lane+1, i%(count/2)), 0xff))
	case ir.MulLowS:
		return l.read(&l.a, ir.I32, 2*i) * l.read(&l.b, ir.I32, 2*i)
	case ir.MulLowU:
		return int64(uint32(l.read(&l.a, ir.I32, 2*i))) * int64(uint32(l.read(&l.b, ir.I32, 2*i)))
	case ir.Lookup:
		index := l.read(&l.b, lane, i)
		return l.read(&l.a, lane, i&^15+int(index&15)) &^ (index >> 7)
	case ir.Permute:
		return l.read(&l.a, lane, int(l.read(&l.b, lane, i))&(count-1))
	case ir.SumDiffs:
		for j := 8 * i; j < 8*i+8; j++ {
			d := l.read(&l.a, ir.I8, j)&0xff - l.read(&l.b, ir.I8, j)&0xff
			result += max(d, -d)
		}
	case ir.Signs:
		for j := range l.sourceSize / lane.Size() {
			result |= l.read(&l.a, lane, j) >> 63 & 1 << j
		}
		return result >> (uint(i) * lane.Bits())
	default:
		panic("modeltest: no meaning for " + l.Op.String())
	}
	return result
}
