package gen

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// findValue searches a view for an equal element. Its loop may have two limits, whose tests are joined without a branch.
func findValue(p *picker) {
	view, ok := p.sequence(false)
	if !ok || !op.Ints.Has(p.typeOf(view).Elem().Kind()) {
		return
	}
	elem, end, other := p.typeOf(view).Elem(), p.length(view), p.pick(core.I64, inner)
	if p.risky() {
		end = p.with(op.Add, end, p.IntN(3))
	}
	wanted, form := p.pick(elem, inner), p.IntN(3)
	past := func(i core.Value) core.Value {
		switch form {
		case 0:
			return p.binary(op.Or, p.binary(op.Ge, i, end), p.binary(op.Eq, i, other))
		case 1:
			return p.emit(op.Not, 0, core.Bool, p.binary(op.And, p.binary(op.Ne, i, other), p.binary(op.Lt, i, end)))
		}
		return p.binary(op.Ge, i, end)
	}
	searches(p, p.integer(0), 1, past, func(i core.Value) core.Value {
		return p.binary(op.Eq, p.emit(op.Load, 0, elem, view, i), wanted)
	})
}
