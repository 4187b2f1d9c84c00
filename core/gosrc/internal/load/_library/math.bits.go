package bits

const UintSize = 64

func mulHigh(x, y uint64) uint64
func overflowIf(bad bool) bool

func LeadingZeros(x uint) int
func TrailingZeros(x uint) int
func OnesCount(x uint) int
func RotateLeft(x uint, k int) uint
func ReverseBytes(x uint) uint
func Len(x uint) int      { return 64 - LeadingZeros(x) }
func Reverse(x uint) uint { return uint(Reverse64(uint64(x))) }

func LeadingZeros8(x uint8) int
func TrailingZeros8(x uint8) int
func OnesCount8(x uint8) int
func RotateLeft8(x uint8, k int) uint8
func Len8(x uint8) int       { return 8 - LeadingZeros8(x) }
func Reverse8(x uint8) uint8 { return uint8(Reverse64(uint64(x)) >> 56) }

func LeadingZeros16(x uint16) int
func TrailingZeros16(x uint16) int
func OnesCount16(x uint16) int
func RotateLeft16(x uint16, k int) uint16
func ReverseBytes16(x uint16) uint16
func Len16(x uint16) int        { return 16 - LeadingZeros16(x) }
func Reverse16(x uint16) uint16 { return uint16(Reverse64(uint64(x)) >> 48) }

func LeadingZeros32(x uint32) int
func TrailingZeros32(x uint32) int
func OnesCount32(x uint32) int
func RotateLeft32(x uint32, k int) uint32
func ReverseBytes32(x uint32) uint32
func Len32(x uint32) int        { return 32 - LeadingZeros32(x) }
func Reverse32(x uint32) uint32 { return uint32(Reverse64(uint64(x)) >> 32) }

func LeadingZeros64(x uint64) int
func TrailingZeros64(x uint64) int
func OnesCount64(x uint64) int
func RotateLeft64(x uint64, k int) uint64
func ReverseBytes64(x uint64) uint64
func Len64(x uint64) int { return 64 - LeadingZeros64(x) }

func Reverse64(x uint64) uint64 {
	const ones, twos, fours = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = ReverseBytes64(x)
	x = x&fours<<4 | x>>4&fours
	x = x&twos<<2 | x>>2&twos
	return x&ones<<1 | x>>1&ones
}

func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	wide := uint64(x) + uint64(y) + uint64(carry)
	return uint32(wide), uint32(wide >> 32)
}

func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	wide := uint64(x) - uint64(y) - uint64(borrow)
	return uint32(wide), uint32(wide >> 63)
}

func Mul32(x, y uint32) (hi, lo uint32) {
	wide := uint64(x) * uint64(y)
	return uint32(wide >> 32), uint32(wide)
}

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	overflowIf(y != 0 && hi >= y)
	return uint32((uint64(hi)<<32 | uint64(lo)) / uint64(y)), Rem32(hi, lo, y)
}

func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

func Add64(x, y, carry uint64) (sum, carryOut uint64)
func Sub64(x, y, borrow uint64) (diff, borrowOut uint64)
func Div64(hi, lo, y uint64) (quo, rem uint64)
func Mul64(x, y uint64) (hi, lo uint64) { return mulHigh(x, y), x * y }

func Rem64(hi, lo, y uint64) uint64 {
	if hi >= y {
		hi %= y
	}
	_, rem := Div64(hi, lo, y)
	return rem
}

func asUints(x, y uint64) (uint, uint) { return uint(x), uint(y) }

func Add(x, y, carry uint) (sum, carryOut uint) {
	return asUints(Add64(uint64(x), uint64(y), uint64(carry)))
}
func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	return asUints(Sub64(uint64(x), uint64(y), uint64(borrow)))
}
func Mul(x, y uint) (hi, lo uint)        { return asUints(Mul64(uint64(x), uint64(y))) }
func Div(hi, lo, y uint) (quo, rem uint) { return asUints(Div64(uint64(hi), uint64(lo), uint64(y))) }
func Rem(hi, lo, y uint) uint            { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }
