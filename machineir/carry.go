package machineir

import "github.com/residua/residua/core/op"

// TakesCarry reports whether the op is AddCarry, Carry, SubBorrow or Borrow.
func (o Op) TakesCarry() bool { return AddCarry <= o && o <= Borrow }

// GivesCarry reports whether the op is Carry or Borrow.
func (o Op) GivesCarry() bool { return o == Carry || o == Borrow }

// Subtracts reports whether the op is SubBorrow or Borrow.
func (o Op) Subtracts() bool { return o == SubBorrow || o == Borrow }

// DividesWide reports whether the op is DivWide or RemWide, which rely on a check of their operands.
func (o Op) DividesWide() bool { return o == DivWide || o == RemWide }

// FoldWide computes an op that takes a carry or divides wide, on constants. It reports false for a division that is not defined.
func FoldWide(o Op, x, y, z int64) (int64, bool) {
	r, fault := op.EvalWide(op.AddCarry+op.Op(o-AddCarry), uint64(x), uint64(y), uint64(z))
	return int64(r), fault == op.NoFault
}
