package opt

// An iteration can be no shorter than the chain from a parameter to its next
// value. Where that chain has two integer operations of one associative kind in
// a row, their other operands are combined first, off the chain. Where it only
// adds, under several conditions, the amount is chosen first and then added once.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxRecurrenceWork = 2000 // parameters times instructions
	maxChoiceDepth    = 5
)

// An association is an instruction that applies an associative and commutative operation to two values.
type association struct {
	op   mir.Op   // Select for a minimum or a maximum, and Nop for any other instruction
	cond mir.Cond // under which a Select gives x
	x, y mir.Value
}

func (o *optimizer) associationOf(v mir.Value) association {
	switch in := o.Instr(v); {
	case !in.Type.IsInt():
	case in.Op == mir.Add || in.Op == mir.Mul || in.Op == mir.And || in.Op == mir.Or || in.Op == mir.Xor:
		return association{op: in.Op, x: in.Args[0], y: in.Args[1]}
	case in.Op == mir.Select && in.Cond > mir.Ne:
		r := relation{in.Cond, in.Args[0], in.Args[1]}
		if r.x != in.Args[2] {
			r = r.swap()
		}
		if r.cond.Holds(mir.I64, 0, 0) { // Either will do when they are equal.
			r.cond = r.cond.Not().Swap()
		}
		if r.x == in.Args[2] && r.y == in.Args[3] {
			return association{mir.Select, r.cond, r.x, r.y}
		}
	}
	return association{}
}

func (o *optimizer) shortenRecurrences() (changed bool) {
	loops := o.Loops()
	o.depends = o.depends[:0]
	for i := range loops {
		l := &loops[i]
		block := &o.F.Blocks[l.Header]
		if len(l.Blocks) > 1 || l.Settled || len(block.Params)*len(block.Code) > maxRecurrenceWork {
			continue
		}
		for _, p := range block.Params {
			if affine, _ := l.Affine(p); !affine && o.F.Type(p).IsInt() {
				changed = o.shortenRecurrence(l, p) || changed
			}
		}
	}
	return changed
}

func (o *optimizer) shortenRecurrence(l *ssa.Loop, p mir.Value) (changed bool) {
	block := &o.F.Blocks[l.Header]
	o.depends = ssa.Extended(o.depends, len(o.F.Instrs))
	onChain := func(v mir.Value) bool { return int(v) < len(o.depends) && o.depends[v] == p }
	o.depends[p] = p
	for _, v := range block.Code {
		if slices.ContainsFunc(o.Instr(v).Args, onChain) {
			o.depends[v] = p
		}
	}
	// chained returns an instruction's association with the operand that is on the chain first, if only one is.
	chained := func(v mir.Value) (a association, ok bool) {
		if a = o.associationOf(v); onChain(a.y) {
			a.x, a.y = a.y, a.x
		}
		return a, a.op != mir.Nop && onChain(a.x) && !onChain(a.y)
	}
	first, v := l.Inputs(p)
	if o.isTruth(first, mir.NoValue, maxChoiceDepth) && o.isTruth(v, p, maxChoiceDepth) {
		return o.toggleDirectly(l, p)
	}
	if o.addsUnderConditions(v, p, onChain, maxChoiceDepth) > 1 {
		o.addOnce(l, v, p, onChain)
		return true
	}
	for {
		outer, ok := chained(v)
		if !ok {
			return changed
		}
		inner, ok := chained(outer.x)
		if !ok || inner.op != outer.op || inner.cond != outer.cond {
			v = outer.x
			continue
		}
		in := *o.Instr(v)
		in.Cond = outer.cond
		operands := []mir.Value{inner.y, outer.y, inner.y, outer.y}[:len(in.Args)]
		rest := o.F.New(in, operands...)
		block.Code = slices.Insert(block.Code, slices.Index(block.Code, v), rest)
		o.Instr(v).Cond, changed = outer.cond, true
		copy(in.Args, []mir.Value{inner.x, rest, inner.x, rest})
	}
}

// addsUnderConditions returns the most Selects in a row by which v is p plus some amount, if neither they nor it
// depend on p, and otherwise a negative number.
func (o *optimizer) addsUnderConditions(v, p mir.Value, onChain func(mir.Value) bool, depth int) int {
	switch in := o.Instr(v); {
	case v == p:
		return 0
	case depth == 0 || !onChain(v):
	case in.Op == mir.Add && !onChain(in.Args[1]):
		return o.addsUnderConditions(in.Args[0], p, onChain, depth-1)
	case in.Op == mir.Select && !slices.ContainsFunc(in.Args[:2], onChain):
		yes, no := o.addsUnderConditions(in.Args[2], p, onChain, depth-1), o.addsUnderConditions(in.Args[3], p, onChain, depth-1)
		if min(yes, no) >= 0 {
			return 1 + max(yes, no)
		}
	}
	return -1
}

// addOnce makes such a v the sum of p and its amount.
func (o *optimizer) addOnce(l *ssa.Loop, v, p mir.Value, onChain func(mir.Value) bool) {
	o.Block, o.Pos = l.Preheader, o.Instr(v).Pos
	zero, block := o.Const(o.F.Type(p), 0), &o.F.Blocks[l.Header]
	var amount func(x mir.Value) mir.Value
	amount = func(x mir.Value) mir.Value {
		if !onChain(x) {
			return x
		} else if x == p {
			return zero
		}
		in := *o.Instr(x)
		args := o.F.List(in.Args...)
		for i, arg := range args {
			args[i] = amount(arg)
		}
		if in.Op == mir.Add && args[0] == zero {
			return args[1]
		}
		part := o.F.New(in, args...)
		block.Code = slices.Insert(block.Code, slices.Index(block.Code, v), part)
		return part
	}
	sum := o.F.List(p, amount(v))
	in := o.Instr(v)
	in.Op, in.Cond, in.Args = mir.Add, 0, sum
}

// isTruth reports whether v is 0 or 1, given that p is.
func (o *optimizer) isTruth(v, p mir.Value, depth int) bool {
	if in := o.Instr(v); in.Op == mir.Select {
		return depth > 0 && o.isTruth(in.Args[2], p, depth-1) && o.isTruth(in.Args[3], p, depth-1)
	}
	return v == p || o.Instr(v).Op == mir.Cmp || o.isConst(v, 0) || o.isConst(v, 1)
}

// toggleDirectly negates a parameter that is 0 or 1 in one step, where a comparison with zero takes three.
func (o *optimizer) toggleDirectly(l *ssa.Loop, p mir.Value) (changed bool) {
	for _, v := range o.F.Blocks[l.Header].Code {
		if in := *o.Instr(v); in.Op == mir.Cmp && in.Cond == mir.Eq && in.Args[0] == p && o.isConst(in.Args[1], 0) && in.Type == o.F.Type(p) {
			o.Block, o.Pos = l.Preheader, in.Pos
			in.Op, in.Cond, in.Args[1] = mir.Xor, 0, o.Const(in.Type, 1)
			*o.Instr(v), changed = in, true
		}
	}
	return changed
}
