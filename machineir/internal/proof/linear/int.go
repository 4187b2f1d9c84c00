package linear

import (
	"math/big"
	"math/bits"
)

// An Int is an integer of magnitude below 2^120, or else Overflow. Every operation on Overflow gives Overflow.
type Int struct {
	high int64
	low  uint64
}

const overflowed = -1 << 63

// Overflow stands for a number that is too large.
func Overflow() Int { return Int{high: overflowed} }

// Of returns x as an Int.
func Of(x int64) Int { return Int{x >> 63, uint64(x)} }

// Unsigned returns x as an Int.
func Unsigned(x uint64) Int { return Int{0, x} }

// Power returns 2^n, for n up to 64.
func Power(n uint) Int { return Int{int64(n >> 6), 1 << n} }

// Valid reports whether x is a number.
func (x Int) Valid() bool { return -1<<56 < x.high && x.high < 1<<56 }

// Add returns x+y.
func (x Int) Add(y Int) Int {
	if !x.Valid() || !y.Valid() {
		return Overflow()
	}
	low, carry := bits.Add64(x.low, y.low, 0)
	return Int{x.high + y.high + int64(carry), low}
}

// Plus returns x+k.
func (x Int) Plus(k int64) Int { return x.Add(Of(k)) }

// Neg returns -x.
func (x Int) Neg() Int {
	if !x.Valid() {
		return Overflow()
	}
	low, borrow := bits.Sub64(0, x.low, 0)
	return Int{-x.high - int64(borrow), low}
}

// Sub returns x-y.
func (x Int) Sub(y Int) Int { return x.Add(y.Neg()) }

// Times returns x*k.
func (x Int) Times(k int64) Int {
	switch {
	case k == 1 || !x.Valid():
		return x
	case k == -1:
		return x.Neg()
	}
	negative, factor := x.high < 0 != (k < 0), uint64(k)
	if k < 0 {
		factor = -factor
	}
	if x.high < 0 {
		x = x.Neg()
	}
	carry, low := bits.Mul64(x.low, factor)
	lost, high := bits.Mul64(uint64(x.high), factor)
	if lost != 0 || (high|carry)>>55 != 0 {
		return Overflow()
	}
	if negative {
		return Int{int64(high + carry), low}.Neg()
	}
	return Int{int64(high + carry), low}
}

// Shift returns x/2^n, rounded down, for n up to 64.
func (x Int) Shift(n uint) Int {
	if !x.Valid() {
		return x
	}
	return Int{x.high >> n, x.low>>n | uint64(x.high)<<(64-n)}
}

// AtMost reports whether both are numbers and x <= y.
func (x Int) AtMost(y Int) bool {
	return x.Valid() && y.Valid() && (x.high < y.high || x.high == y.high && x.low <= y.low)
}

// NonNegative reports whether x is a number, and at least zero.
func (x Int) NonNegative() bool { return uint64(x.high) < 1<<56 }

// Low returns x modulo 2^64.
func (x Int) Low() int64 { return int64(x.low) }

// Words returns the two halves of x.
func (x Int) Words() (high int64, low uint64) { return x.high, x.low }

// Int64 returns x, if it fits.
func (x Int) Int64() (int64, bool) { return x.Low(), x.high == x.Low()>>63 }

// Big returns x, which must be a number, as a big integer.
func (x Int) Big() *big.Int {
	n := big.NewInt(x.high)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(x.low))
}

func (x Int) String() string {
	if !x.Valid() {
		return "overflow"
	}
	return x.Big().String()
}

// A Range holds the integers from Low to High. An end that is Overflow is open.
type Range struct{ Low, High Int }

// Open returns the range of all integers.
func Open() Range { return Range{Overflow(), Overflow()} }

// Between returns a range with small ends.
func Between(low, high int64) Range { return Range{Of(low), Of(high)} }

// OfWidth returns the numbers that so many bits hold.
func OfWidth(bits uint, signed bool) Range {
	if signed {
		return Range{Power(bits - 1).Neg(), Power(bits - 1).Plus(-1)}
	}
	return Range{High: Power(bits).Plus(-1)}
}

// Within reports whether r is closed, and lies in s.
func (r Range) Within(s Range) bool { return s.Low.AtMost(r.Low) && r.High.AtMost(s.High) }

// Hull returns the least range that holds both.
func (r Range) Hull(s Range) Range {
	if r.Low.Valid() && !r.Low.AtMost(s.Low) {
		r.Low = s.Low
	}
	if r.High.Valid() && !s.High.AtMost(r.High) {
		r.High = s.High
	}
	return r
}

// Times returns the range of k times a number in r.
func (r Range) Times(k int64) Range {
	if k < 0 {
		return Range{r.High.Times(k), r.Low.Times(k)}
	}
	return Range{r.Low.Times(k), r.High.Times(k)}
}

// Product returns the range of a number in r times one in s. It is open unless the ends of s fit 64 bits.
func (r Range) Product(s Range) Range {
	low, lowFits := s.Low.Int64()
	high, highFits := s.High.Int64()
	a, b := r.Times(low), r.Times(high)
	if !lowFits || !highFits || !a.Low.Add(a.High).Add(b.Low).Add(b.High).Valid() {
		return Open()
	}
	return a.Hull(b)
}
