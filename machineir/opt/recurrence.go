package opt

// An iteration can be no shorter than the chain from a parameter to its next
// value. Where that chain has two integer operations of one associative kind in
// a row, their other operands are combined first, off the chain.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxRecurrenceWork = 2000 // parameters times instructions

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
	_, v := l.Inputs(p)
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
