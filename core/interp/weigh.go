package interp

import (
	"math"

	"github.com/residua/residua/core/op"
)

// fuelPerWork is what a unit of work, such as moving 64 bytes, uses under Env.WeighsWork.
const fuelPerWork = 2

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
