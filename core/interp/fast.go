package interp

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core/support/heap"
)

// A frame points to the first register of an activation. The translator keeps every
// register below the function's reach, and enter makes sure that the stack is that long.
type frame struct{ p unsafe.Pointer }

func (f frame) at(r register) *uint64       { return (*uint64)(unsafe.Add(f.p, 8*int(r))) }
func (f frame) u(r register) uint64         { return *f.at(r) }
func (f frame) s(r register) int64          { return int64(*f.at(r)) }
func (f frame) f64(r register) float64      { return math.Float64frombits(*f.at(r)) }
func (f frame) f32(r register) float32      { return math.Float32frombits(uint32(*f.at(r))) }
func (f frame) set(r register, bits uint64) { *f.at(r) = bits }

func bits64(x float64) uint64 { return math.Float64bits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }

func bit(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// branch returns the target of a conditional jump.
func (in *instr) branch(holds bool) int32 {
	if holds {
		return in.e
	}
	return in.d
}

// sprint runs from pc up to an instruction that is rare, needs a call or cannot
// go on, and returns its address. It is one long switch that calls nothing, so
// that Go keeps its state in registers.
func (m *machine) sprint(pc int32) int32 {
	instrs, r := m.instrs, frame{unsafe.Pointer(&m.stack[m.base])}
	for {
		in := &instrs[pc]
		pc++
		switch in.code {
		case move:
			r.set(in.a, r.u(in.b))
		case constant:
			r.set(in.a, in.bits())
		case address:
			r.set(in.a, m.data+uint64(in.e))
		case choose:
			x, y := r.u(in.b), r.u(in.c)
			r.set(in.a, y^(x^y)&-r.u(in.d))

		case add:
			r.set(in.a, r.u(in.b)+r.u(in.c))
		case sub:
			r.set(in.a, r.u(in.b)-r.u(in.c))
		case mul:
			r.set(in.a, r.u(in.b)*r.u(in.c))
		case divSigned:
			if r.s(in.c) <= 0 {
				return pc - 1
			}
			r.set(in.a, uint64(r.s(in.b)/r.s(in.c)))
		case divUnsigned:
			if r.u(in.c) == 0 {
				return pc - 1
			}
			r.set(in.a, r.u(in.b)/r.u(in.c))
		case remSigned:
			if r.s(in.c) <= 0 {
				return pc - 1
			}
			r.set(in.a, uint64(r.s(in.b)%r.s(in.c)))
		case remUnsigned:
			if r.u(in.c) == 0 {
				return pc - 1
			}
			r.set(in.a, r.u(in.b)%r.u(in.c))
		case addChecked:
			x, y := r.s(in.b), r.s(in.c)
			if (x+y < x) != (y < 0) {
				return pc - 1
			}
			r.set(in.a, uint64(x+y))
		case subChecked:
			x, y := r.s(in.b), r.s(in.c)
			if (x-y > x) != (y < 0) {
				return pc - 1
			}
			r.set(in.a, uint64(x-y))
		case and:
			r.set(in.a, r.u(in.b)&r.u(in.c))
		case or:
			r.set(in.a, r.u(in.b)|r.u(in.c))
		case xor:
			r.set(in.a, r.u(in.b)^r.u(in.c))
		case shl:
			r.set(in.a, r.u(in.b)<<r.u(in.c))
		case shrSigned:
			r.set(in.a, uint64(r.s(in.b)>>r.u(in.c)))
		case shrUnsigned:
			r.set(in.a, r.u(in.b)>>r.u(in.c))
		case wrapSigned:
			r.set(in.a, uint64(r.s(in.b)<<(in.e&63)>>(in.e&63)))
		case wrapUnsigned:
			r.set(in.a, r.u(in.b)<<(in.e&63)>>(in.e&63))
		case minSigned:
			r.set(in.a, uint64(min(r.s(in.b), r.s(in.c))))
		case maxSigned:
			r.set(in.a, uint64(max(r.s(in.b), r.s(in.c))))

		case add64:
			r.set(in.a, bits64(r.f64(in.b)+r.f64(in.c)))
		case sub64:
			r.set(in.a, bits64(r.f64(in.b)-r.f64(in.c)))
		case mul64:
			r.set(in.a, bits64(r.f64(in.b)*r.f64(in.c)))
		case div64:
			r.set(in.a, bits64(r.f64(in.b)/r.f64(in.c)))
		case sqrt64:
			r.set(in.a, bits64(math.Sqrt(r.f64(in.b))))
		case add32:
			r.set(in.a, bits32(r.f32(in.b)+r.f32(in.c)))
		case sub32:
			r.set(in.a, bits32(r.f32(in.b)-r.f32(in.c)))
		case mul32:
			r.set(in.a, bits32(r.f32(in.b)*r.f32(in.c)))
		case div32:
			r.set(in.a, bits32(r.f32(in.b)/r.f32(in.c)))
		case widenFloat:
			r.set(in.a, bits64(float64(r.f32(in.b))))
		case intToFloat:
			r.set(in.a, bits64(float64(r.s(in.b))))
		case floatToInt:
			if !(math.Abs(r.f64(in.b)) < 0x1p63) {
				return pc - 1
			}
			r.set(in.a, uint64(int64(r.f64(in.b))))

		case eq:
			r.set(in.a, bit(r.u(in.b) == r.u(in.c)))
		case ne:
			r.set(in.a, bit(r.u(in.b) != r.u(in.c)))
		case ltSigned:
			r.set(in.a, bit(r.s(in.b) < r.s(in.c)))
		case leSigned:
			r.set(in.a, bit(r.s(in.b) <= r.s(in.c)))
		case ltUnsigned:
			r.set(in.a, bit(r.u(in.b) < r.u(in.c)))
		case leUnsigned:
			r.set(in.a, bit(r.u(in.b) <= r.u(in.c)))
		case eqFloat:
			r.set(in.a, bit(r.f64(in.b) == r.f64(in.c)))
		case neFloat:
			r.set(in.a, bit(r.f64(in.b) != r.f64(in.c)))
		case ltFloat:
			r.set(in.a, bit(r.f64(in.b) < r.f64(in.c)))
		case leFloat:
			r.set(in.a, bit(r.f64(in.b) <= r.f64(in.c)))
		case ifEq:
			pc = in.branch(r.u(in.b) == r.u(in.c))
		case ifNe:
			pc = in.branch(r.u(in.b) != r.u(in.c))
		case ifLtSigned:
			pc = in.branch(r.s(in.b) < r.s(in.c))
		case ifLeSigned:
			pc = in.branch(r.s(in.b) <= r.s(in.c))
		case ifLtUnsigned:
			pc = in.branch(r.u(in.b) < r.u(in.c))
		case ifLeUnsigned:
			pc = in.branch(r.u(in.b) <= r.u(in.c))
		case ifEqFloat:
			pc = in.branch(r.f64(in.b) == r.f64(in.c))
		case ifNeFloat:
			pc = in.branch(r.f64(in.b) != r.f64(in.c))
		case ifLtFloat:
			pc = in.branch(r.f64(in.b) < r.f64(in.c))
		case ifLeFloat:
			pc = in.branch(r.f64(in.b) <= r.f64(in.c))

		case field:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			r.set(in.a, r.u(in.b)+uint64(in.e))
		case load8:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint8](r.u(in.b) + uint64(in.e))))
		case load16:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint16](r.u(in.b) + uint64(in.e))))
		case load32:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint32](r.u(in.b) + uint64(in.e))))
		case load64:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			r.set(in.a, *cell[uint64](r.u(in.b) + uint64(in.e)))
		case store8:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			*cell[uint8](r.u(in.b) + uint64(in.e)) = uint8(r.u(in.a))
		case store16:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			*cell[uint16](r.u(in.b) + uint64(in.e)) = uint16(r.u(in.a))
		case store32:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			*cell[uint32](r.u(in.b) + uint64(in.e)) = uint32(r.u(in.a))
		case store64:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			*cell[uint64](r.u(in.b) + uint64(in.e)) = r.u(in.a)
		case storePointer:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			*cell[unsafe.Pointer](r.u(in.b) + uint64(in.e)) = heap.Pointer(r.u(in.a))
		case loadPointer:
			if r.u(in.b) == 0 {
				return pc - 1
			}
			address := cell[atomic.Uint64](r.u(in.b) + uint64(in.e)).Load()
			if address != 0 && !m.roots.Holds(address, r.u(in.c)*uint64(in.d)) {
				return pc - 1
			}
			r.set(in.a, address)

		case index:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			r.set(in.a, r.u(in.b)+r.u(in.c)*uint64(in.e))
		case loadAt8:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint8](r.u(in.b) + r.u(in.c))))
		case loadAt16:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint16](r.u(in.b) + r.u(in.c)*2)))
		case loadAt32:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			r.set(in.a, uint64(*cell[uint32](r.u(in.b) + r.u(in.c)*4)))
		case loadAt64:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			r.set(in.a, *cell[uint64](r.u(in.b) + r.u(in.c)*8))
		case storeAt8:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			*cell[uint8](r.u(in.b) + r.u(in.c)) = uint8(r.u(in.a))
		case storeAt16:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			*cell[uint16](r.u(in.b) + r.u(in.c)*2) = uint16(r.u(in.a))
		case storeAt32:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			*cell[uint32](r.u(in.b) + r.u(in.c)*4) = uint32(r.u(in.a))
		case storeAt64:
			if r.u(in.c) >= r.u(in.d) {
				return pc - 1
			}
			*cell[uint64](r.u(in.b) + r.u(in.c)*8) = r.u(in.a)

		case needAtMost:
			if r.u(in.b) > r.u(in.c) {
				return pc - 1
			}
		case needCount:
			if r.s(in.b) < 0 {
				return pc - 1
			}
		case needType:
			if r.u(in.b) != r.u(in.c) {
				return pc - 1
			}
		case fuel:
			if m.env.Fuel < int64(in.bits()) {
				return pc - 1
			}
			m.env.Fuel -= int64(in.bits())

		case ifTrue:
			pc = in.branch(r.u(in.b) != 0)
		case jump:
			pc = in.e
		case loop:
			m.work--
			if m.work < 0 {
				return pc - 1
			}
			pc = in.e
		case table:
			t := &m.tables[in.e]
			pc = t.otherwise
			if r.u(in.b)-t.low < uint64(len(t.targets)) {
				pc = t.targets[r.u(in.b)-t.low]
			}
		case call:
			m.base, r = m.base+int(in.d), frame{unsafe.Pointer(r.at(in.d))}
			r.set(returnWord, uint64(pc))
			pc = in.e
		case enter:
			f := &m.funcs[in.d]
			m.work--
			if m.work < 0 || f.scratch > 0 || m.base+f.reach > len(m.stack) {
				return pc - 1
			}
			for i, bits := range f.constants {
				r.set(f.firstConstant+register(i), bits)
			}
		case leave:
			pc = int32(r.u(returnWord))
			if pc != haltPC {
				size := instrs[pc-1].d
				m.base, r = m.base-int(size), frame{unsafe.Pointer(r.at(-size))}
			}
		default:
			return pc - 1
		}
	}
}
