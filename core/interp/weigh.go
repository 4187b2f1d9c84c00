package interp

import (
	"math"

	"github.com/residua/residua/core/op"
)

// bytesPerFuel is how much memory one unit of fuel copies, clears or compares under Env.WeighsWork.
const bytesPerFuel = 32

// weigh uses up fuel for work whose amount is known only at run time, and reports whether there was enough.
func (m *machine) weigh(units uint64) bool {
	if !m.env.WeighsWork {
		return true
	}
	if units > uint64(max(m.env.Fuel, 0)) {
		return false
	}
	m.env.Fuel -= int64(units)
	return true
}

// mathSteps returns the iterations that a function of package math makes, if there are many because of its first operand.
func mathSteps(f op.Math, first uint64) uint64 {
	if order := math.Abs(math.Float64frombits(first)); order > 1<<10 && f.HasOrder() {
		return uint64(min(order, 1<<62))
	}
	return 0
}
