package loop

// An iteration can be no shorter than the chain from a parameter to its next
// value. Where that chain has two integer operations of one associative kind in
// a row, their other operands are combined first, off the chain.
// So p = (p + a) + b becomes p = p + (a + b).

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxRecurrenceWork bounds parameters times instructions, as each parameter takes a walk of the block.
const maxRecurrenceWork = 2000

// A Shortener keeps its buffer from one function to the next. The zero value is ready to use.
type Shortener struct {
	e       *ssa.Editor
	depends []mir.Value // by value: the parameter that it was last found to depend on
}

// An association is an instruction that applies an associative and commutative operation to two values.
type association struct {
	op   mir.Op   // Select for a minimum or a maximum, and Nop for any other instruction
	cond mir.Cond // under which a Select gives x
	x, y mir.Value
}

func associationOf(e *ssa.Editor, v mir.Value) association {
	switch in := e.Instr(v); {
	case !in.Type.IsInt():
	case in.Op == mir.Add || in.Op == mir.Mul || in.Op == mir.And || in.Op == mir.Or || in.Op == mir.Xor:
		return association{op: in.Op, x: in.Args[0], y: in.Args[1]}
	case in.Op == mir.Select && in.Cond > mir.Ne:
		r := facts.Relate(in.Cond, in.Args[0], in.Args[1])
		if r.X != in.Args[2] {
			r = r.Swap()
		}
		if r.Cond.Holds(mir.I64, 0, 0) { // Either will do when they are equal.
			r.Cond = r.Cond.Not().Swap()
		}
		if r.X == in.Args[2] && r.Y == in.Args[3] {
			return association{mir.Select, r.Cond, r.X, r.Y}
		}
	}
	return association{}
}

// Run shortens the recurrences of loops that have one block.
func (s *Shortener) Run(e *ssa.Editor) (changed bool) {
	s.e, s.depends = e, s.depends[:0]
	for l := range e.EachLoop() {
		block := &s.e.F.Blocks[l.Header]
		if len(l.Blocks) > 1 || l.Settled || len(block.Params)*len(block.Code) > maxRecurrenceWork {
			continue
		}
		for _, p := range block.Params {
			if affine, _ := l.Affine(p); !affine && s.e.F.Type(p).IsInt() {
				changed = s.shortenRecurrence(l, p) || changed
			}
		}
	}
	return changed
}

func (s *Shortener) shortenRecurrence(l *ssa.Loop, p mir.Value) (changed bool) {
	block := &s.e.F.Blocks[l.Header]
	s.depends = ssa.Extended(s.depends, len(s.e.F.Instrs))
	onChain := func(v mir.Value) bool { return int(v) < len(s.depends) && s.depends[v] == p }
	s.depends[p] = p
	for _, v := range block.Code {
		if slices.ContainsFunc(s.e.Instr(v).Args, onChain) {
			s.depends[v] = p
		}
	}
	// chained returns an instruction's association with the operand that is on the chain first, if only one is.
	chained := func(v mir.Value) (a association, ok bool) {
		a = associationOf(s.e, v)
		if onChain(a.y) {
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
		in := *s.e.Instr(v)
		in.Cond = outer.cond
		operands := []mir.Value{inner.y, outer.y, inner.y, outer.y}[:len(in.Args)]
		rest := s.e.F.New(in, operands...)
		block.Code = slices.Insert(block.Code, slices.Index(block.Code, v), rest)
		s.e.Instr(v).Cond, changed = outer.cond, true
		copy(in.Args, []mir.Value{inner.x, rest, inner.x, rest})
	}
}
