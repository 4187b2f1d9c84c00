package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// checkBounds goes on only if cond holds of the bound x, which came from a value of kind k, and the limit y.
func (l *lowerer) checkBounds(form core.BoundsForm, k op.Kind, cond mir.Cond, x, y mir.Value) {
	if !l.ReportBounds {
		l.check(cond, x, y, op.Bounds)
		return
	}
	check := core.BoundsCheck{Form: form, Signed: k.IsSigned()}
	trap, known := l.boundsTraps[check]
	if !known {
		if l.boundsTraps == nil {
			l.boundsTraps = map[core.BoundsCheck]int64{}
		}
		trap = int64(len(l.p.Traps))
		l.boundsTraps[check], l.p.Traps = trap, append(l.p.Traps, mir.Trap{Fault: op.Bounds, Bounds: check})
		reserve(l.p, abi.Word(1))
	}
	l.Emit(mir.Instr{Op: mir.Check, Cond: cond, Imm: trap}, x, y)
}

// checkReslice checks the bounds of a Reslice from last to first, as Go does, and returns the capacity that it leaves from the start.
func (l *lowerer) checkReslice(in *core.Instr, w window, low, high mir.Value) mir.Value {
	capacity := w.capacity
	forms := [3]core.BoundsForm{core.BoundsLow, core.BoundsHighCap, core.BoundsMaxCap}
	if l.kind(in.Args[0]) == op.String || l.slicesArray(in) {
		forms = [3]core.BoundsForm{core.BoundsLow, core.BoundsHighLen, core.BoundsMaxLen}
	}
	if len(in.Args) == 4 {
		limit := l.index64(in.Args[3])
		l.checkBounds(forms[2], l.kind(in.Args[3]), mir.ULe, limit, capacity)
		capacity, forms[0], forms[1] = limit, core.BoundsLowOfThree, core.BoundsHighOfThree
	}
	if high != w.length || capacity != w.capacity { // No view is longer than its capacity.
		l.checkBounds(forms[1], l.kind(in.Args[2]), mir.ULe, high, capacity)
	}
	l.checkBounds(forms[0], l.kind(in.Args[1]), mir.ULe, low, high)
	return capacity
}

// slicesArray reports whether a Reslice is of an array. In Core that is a View and then a Reslice, both at one position.
func (l *lowerer) slicesArray(in *core.Instr) bool {
	at := l.values[in.Args[0]].arrayAt
	return at != 0 && l.src.Positions.At(at) == l.src.Positions.At(in.Pos)
}
