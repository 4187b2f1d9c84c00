package machineir

import "math/bits"

// TakesCarry reports whether the op is AddCarry, Carry, SubBorrow or Borrow.
func (o Op) TakesCarry() bool { return AddCarry <= o && o <= Borrow }

// GivesCarry reports whether the op is Carry or Borrow.
func (o Op) GivesCarry() bool { return o == Carry || o == Borrow }

// Subtracts reports whether the op is SubBorrow or Borrow.
func (o Op) Subtracts() bool { return o == SubBorrow || o == Borrow }

// FoldCarry computes an op that takes a carry, on constants.
func FoldCarry(o Op, x, y, c int64) int64 {
	compute := bits.Add64
	if o.Subtracts() {
		compute = bits.Sub64
	}
	word, carry := compute(uint64(x), uint64(y), min(uint64(c), 1))
	if o.GivesCarry() {
		return int64(carry)
	}
	return int64(word)
}
