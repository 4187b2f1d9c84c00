package core

import (
	"fmt"
	"strings"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// Effects returns the inferred effect row of a function, which includes those of its callees.
func (c *Checked) Effects(fn int) op.Effects { return c.effects[fn] }

// effectsOf returns what an instruction may do, going by its operands' types.
// Writes are left to region inference, and calls to inferEffects.
func (p *Program) effectsOf(f *Func, in *Instr) op.Effects {
	switch {
	case in.Op.IsHeap():
		return op.UsesHeap | in.Op.Faults(op.Invalid)
	case in.Op == op.CallHost && p.Hosts[in.Imm].Kind != Granted:
		return op.CallsHost | op.UsesHeap | op.NilRef.Effect()
	case in.Op == op.CallHost && p.Hosts[in.Imm].mayKeep():
		return op.CallsHost | op.UsesHeap
	case in.Op == op.CallHost:
		return op.CallsHost
	}
	var first op.Kind
	if len(in.Args) > 0 {
		first = f.Types[in.Args[0]].kind
	}
	effects := in.Op.Faults(first)
	if first != op.Ref {
		effects &^= op.NilRef.Effect()
	}
	switch {
	case in.Op == op.Load && len(in.Args) == 1, in.Op == op.Store && len(in.Args) == 2:
		return op.NilRef.Effect()
	case (in.Op == op.ShlGo || in.Op == op.ShrGo) && !f.Types[in.Args[1]].kind.IsSigned():
		return 0
	case in.Op == op.View && f.Types[in.Results[0]].kind == first:
		return 0
	case in.Op == op.View && f.Types[in.Results[0]].kind != op.Ref:
		return effects &^ op.Bounds.Effect()
	}
	return effects
}

// inferEffects completes each function's own row, callees first, and holds it to the declared one.
func (c *Checked) inferEffects(calls *graph.Graph[funcID], components []graph.Component[funcID]) error {
	for _, component := range components {
		var row op.Effects
		for _, fn := range component.Nodes {
			row |= c.effects[fn]
			for _, callee := range calls.Succs(fn) {
				row |= c.effects[callee] &^ op.Writes
			}
		}
		for _, fn := range component.Nodes {
			c.effects[fn] = row
			if c.summaries[fn].writes(anyParam) {
				c.effects[fn] |= op.Writes
			}
		}
	}
	for fn, f := range c.Program.Funcs {
		if extra := c.effects[fn] &^ f.Effects; extra != 0 && !f.InferEffects {
			return errorAt(c.Program.place(f, f.Pos), fmt.Errorf("%s has effects that it does not declare: %s", f.Name, effectsText(extra)))
		}
	}
	return nil
}

// effectName returns the name in Core text of one bit of a row, or "".
func effectName(bit op.Fault) string {
	switch {
	case bit.Effect() == op.UsesHeap:
		return "heap"
	case bit.Effect() == op.Writes:
		return "writes"
	case bit.Effect() == op.CallsHost:
		return "host"
	case bit.Valid():
		return bit.String()
	}
	return ""
}

const effectBits op.Fault = 32

func effectsText(row op.Effects) string {
	var names []string
	for bit := range effectBits {
		if row&bit.Effect() != 0 && effectName(bit) != "" {
			names = append(names, effectName(bit))
		}
	}
	return strings.Join(names, ", ")
}
