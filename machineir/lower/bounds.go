package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// checkReslice checks the bounds of a Reslice from last to first, as Go does, and returns the capacity that it leaves from the start.
func (l *memoryLowerer) checkReslice(in *core.Instr, w window, low, high mir.Value) mir.Value {
	capacity := w.capacity
	forms := [3]core.BoundsForm{core.BoundsLow, core.BoundsHighCap, core.BoundsMaxCap}
	if l.values.kind(in.Args[0]) == op.String || l.slicesArray(in) {
		forms = [3]core.BoundsForm{core.BoundsLow, core.BoundsHighLen, core.BoundsMaxLen}
	}
	if len(in.Args) == 4 {
		limit := l.values.index64(in.Args[3])
		l.checkBounds(forms[2], l.values.kind(in.Args[3]), mir.ULe, limit, capacity)
		capacity, forms[0], forms[1] = limit, core.BoundsLowOfThree, core.BoundsHighOfThree
	}
	if high != capacity && (high != w.length || capacity != w.capacity) { // No view is longer than its capacity.
		l.checkBounds(forms[1], l.values.kind(in.Args[2]), mir.ULe, high, capacity)
	}
	l.checkBounds(forms[0], l.values.kind(in.Args[1]), mir.ULe, low, high)
	return capacity
}

// slicesArray reports whether a Reslice is of an array. In Core that is a View and then a Reslice, both at one position.
func (l *memoryLowerer) slicesArray(in *core.Instr) bool {
	at := l.values.list[in.Args[0]].arrayAt
	return at != 0 && l.tables.src.Positions.At(at) == l.tables.src.Positions.At(in.Pos)
}
