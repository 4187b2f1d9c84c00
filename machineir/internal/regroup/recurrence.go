package regroup

// Two kinds of recurrence need more than the order of readiness. In an unrolled checksum,
//
//	a1 = a + x; a2 = a1 + y; a3 = a2 + z      and the next a is a3
//	b1 = b + a1; b2 = b1 + a2; b3 = b2 + a3   and the next b is b3
//
// a1 and a2 have other uses, so they stay, but the next a becomes a + (x + y + z). Nothing but its own
// next value depends on b, which is therefore added last. Each then takes one cycle an iteration, not three.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	minBypassed = 3 // a shorter chain of additions gains no more than the extra ones cost
	issueWidth  = 6 // a loop of more instructions than this for each addition does not wait for the chain
)

// chainTo returns the other operands of the like operations that lead from a parameter to v, or nil if none do.
func (r *Regrouper) chainTo(v, param mir.Value) []mir.Value {
	o, b := associationOf(r.e, v), r.e.Instr(v).Block
	r.leaves = r.leaves[:0]
	for o.op != mir.Nop && r.continues(o, v, b) && len(r.leaves) < maxLeaves {
		a := associationOf(r.e, v)
		if a.y == param || a.x != param && !r.continues(o, a.x, b) {
			a.x, a.y = a.y, a.x
		}
		v, r.leaves = a.x, append(r.leaves, a.y)
		if v == param {
			return r.leaves
		}
	}
	return nil
}

// bypassSums gives each running sum of loaded values its next value in one addition.
func (r *Regrouper) bypassSums(l *ssa.Loop) (changed bool) {
	e := r.e
	for i, p := range e.F.Blocks[l.Header].Params {
		next := e.EdgeAt(l.Back).Args[i]
		terms := r.chainTo(next, p)
		if e.Instr(next).Op != mir.Add || len(terms) < minBypassed || l.Size() > issueWidth*len(terms) ||
			slices.ContainsFunc(terms, func(v mir.Value) bool { return !r.isLoaded(v) }) {
			continue
		}
		for v := range e.EachInstr(e.Instr(next).Block) {
			if v == next {
				sum := terms[len(terms)-1]
				for _, term := range slices.Backward(terms[:len(terms)-1]) {
					sum = e.Op(mir.Add, sum, term)
				}
				operation{op: mir.Add}.apply(e, next, p, sum)
			}
		}
		changed = true
	}
	return changed
}

func (r *Regrouper) isLoaded(v mir.Value) bool {
	in := r.e.Instr(v)
	if in.Op.IsExtension() {
		in = r.e.Instr(in.Args[0])
	}
	return in.Op.IsAccess()
}

// accumulates reports whether a parameter's only use is to be combined into its next value.
func (r *Regrouper) accumulates(param, next mir.Value) bool {
	return r.values[param].uses == associationOf(r.e, next).usesPerOperand() && r.chainTo(next, param) != nil
}
