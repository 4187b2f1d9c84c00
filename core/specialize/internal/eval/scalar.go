package eval

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// compute evaluates a scalar op. It returns nil if that traps.
func (ev *Evaluator) compute(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	o, x, y := in.Op, args[0], args[len(args)-1]
	if x.Form == partial.Constant && y.Form == partial.Constant {
		if o.Info().Form == op.Comparison {
			ev.path.NoteDecision(x.Origin, in.Args[0])
			ev.path.NoteDecision(y.Origin, in.Args[1])
		}
		n, fault := ev.pool.Fold(o, t, x, y)
		if fault != op.NoFault {
			return ev.path.Trap(fault)
		}
		return n
	}
	k := x.Type.Kind()
	if len(args) == 2 && !k.IsFloat() {
		if x.Form == partial.Constant && o.Info().Commutes {
			x, y = y, x
		}
		if o == op.Sub && y.Form == partial.Constant {
			o, y = op.Add, ev.pool.Shared(y.Type, k.Wrap(-y.Bits))
		}
		if o == op.Add && y.Form == partial.Constant && x.Form == partial.Result && x.Def.Op == op.Add && x.Def.Args[1].Form == partial.Constant {
			x, y = x.Def.Args[0], ev.pool.Shared(y.Type, k.Wrap(y.Bits+x.Def.Args[1].Bits))
		}
		args[0], args[1] = x, y
		if n := identity(o, x, y); n != nil {
			return n
		}
	}
	n := ev.path.Emit(o, 0, t, mayTrap(o, k, y), args...)
	if x.Parts != nil && (len(args) == 1 || y.Form == partial.Constant) || x.Form == partial.Constant && y.Parts != nil {
		n.Parts = ev.foldChoices(o, t, x, y, len(args) == 1)
	}
	return n
}

// computeWide evaluates an op on three words. It returns nil if that traps.
func (ev *Evaluator) computeWide(o op.Op, t *core.Type, args []*partial.Value) *partial.Value {
	for _, x := range args {
		if x.Form != partial.Constant {
			return ev.path.Emit(o, 0, t, o.Faults(op.U64) != 0, args...)
		}
	}
	bits, fault := op.EvalWide(o, args[0].Bits, args[1].Bits, args[2].Bits)
	if fault != op.NoFault {
		return ev.path.Trap(fault)
	}
	if origin := max(args[0].Origin, args[1].Origin, args[2].Origin); origin != 0 {
		return &partial.Value{Type: t, Bits: bits, Origin: origin}
	}
	return ev.pool.Shared(t, bits)
}

// foldChoices returns the values of an op on a constant and a scalar whose choices are known.
func (ev *Evaluator) foldChoices(o op.Op, t *core.Type, x, y *partial.Value, unary bool) (choices []*partial.Value) {
	if !t.Kind().IsInt() {
		return nil
	}
	for _, a := range x.Choices() {
		b := []*partial.Value{a}
		if !unary {
			b = y.Choices()
		}
		for _, b := range b {
			if n, fault := ev.pool.Fold(o, t, a, b); fault == op.NoFault {
				choices = append(choices, n)
			}
		}
	}
	return partial.Distinct(choices)
}

// identity returns the result of an op on integers or bools if a constant y decides it, or else nil.
func identity(o op.Op, x, y *partial.Value) *partial.Value {
	if y.Form != partial.Constant {
		return nil
	}
	isTrue := y.Bits == 1 && y.Type.Kind() == op.Bool
	switch o {
	case op.Add, op.Or, op.Xor, op.Shl, op.Shr, op.ShlGo, op.ShrGo:
		if y.Bits == 0 {
			return x
		} else if isTrue && o == op.Or {
			return y
		}
	case op.Mul, op.And:
		if y.Bits == 0 {
			return y
		} else if isTrue || y.Bits == 1 && o == op.Mul {
			return x
		}
	}
	return nil
}

// mayTrap reports whether a scalar op on kind k, whose last operand is y, can raise a fault.
func mayTrap(o op.Op, k op.Kind, y *partial.Value) bool {
	switch {
	case o.Faults(k) == 0:
		return false
	case o == op.Div || o == op.Rem:
		return y.Form != partial.Constant || y.Bits == 0
	case o == op.ShlGo || o == op.ShrGo:
		return y.Type.Kind().IsSigned() && (y.Form != partial.Constant || int64(y.Bits) < 0)
	}
	return true
}

func (ev *Evaluator) selectOne(in *core.Instr, t *core.Type, cond, x, y *partial.Value) *partial.Value {
	if cond.Form == partial.Constant {
		ev.path.NoteDecision(cond.Origin, in.Args[0])
		if cond.Bits == 0 {
			return y
		}
		return x
	} else if partial.Same(x, y) {
		return x
	}
	ev.space.Escape(ev.mem, x)
	ev.space.Escape(ev.mem, y)
	n := ev.path.Pure(op.Select, 0, t, cond, x, y)
	if t.Kind().IsInt() && ev.path.MarksOf(in.Results[0])&analysis.Guiding != 0 {
		n.Parts = partial.MergeChoices(x.Choices(), y.Choices())
	}
	return n
}
