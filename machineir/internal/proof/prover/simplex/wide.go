package simplex

import "math/bits"

// A Wide is a signed integer of 128 bits. Its arithmetic wraps, which can only spoil a search.
type Wide struct {
	High int64
	Low  uint64
}

// Of returns x as a Wide.
func Of(x int64) Wide { return Wide{x >> 63, uint64(x)} }

// Add returns x+y.
func (x Wide) Add(y Wide) Wide {
	low, carry := bits.Add64(x.Low, y.Low, 0)
	return Wide{x.High + y.High + int64(carry), low}
}

// Sub returns x-y.
func (x Wide) Sub(y Wide) Wide {
	low, borrow := bits.Sub64(x.Low, y.Low, 0)
	return Wide{x.High - y.High - int64(borrow), low}
}

// Times returns x*k.
func (x Wide) Times(k int64) Wide {
	high, low := bits.Mul64(x.Low, uint64(k))
	return Wide{int64(high) + x.High*k - int64(x.Low)&(k>>63), low}
}

// Div returns x/d rounded down, and the remainder, for a positive d.
func (x Wide) Div(d int64) (q Wide, r int64) {
	if d == 1 {
		return x, 0
	}
	q.High, r = x.High/d, x.High%d
	if r < 0 {
		q.High, r = q.High-1, r+d
	}
	low, rest := bits.Div64(uint64(r), x.Low, uint64(d))
	return Wide{q.High, low}, int64(rest)
}

// Shl returns x*2^n, for n from 1 to 64.
func (x Wide) Shl(n uint) Wide { return Wide{x.High<<n | int64(x.Low>>(64-n)), x.Low << n} }

// Shr returns x/2^n rounded down, for n from 1 to 64.
func (x Wide) Shr(n uint) Wide { return Wide{x.High >> n, x.Low>>n | uint64(x.High)<<(64-n)} }

// Less reports whether x < y.
func (x Wide) Less(y Wide) bool { return x.High < y.High || x.High == y.High && x.Low < y.Low }

// Negative reports whether x < 0.
func (x Wide) Negative() bool { return x.High < 0 }

// GCD returns the greatest common divisor of x and y.
func GCD(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return max(x, -x)
}
