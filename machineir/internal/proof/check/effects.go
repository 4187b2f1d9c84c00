package check

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/internal/proof/collector"
)

// effectsOf returns what an instruction may change.
func (c *ledger) effectsOf(f *mir.Func, in *mir.Instr) effects {
	switch {
	case in.Op == mir.CtxStore && in.Imm >= 0 && in.Imm != abi.Fuel:
		return transferChanges
	case in.Op == mir.Call && !c.funcs[in.Imm].writesViews:
		return transferChanges
	case in.Op == mir.Call:
		return allEffects
	case in.Op == mir.Exit:
		e := &c.p.Exits[in.Imm]
		if e.Kind == mir.MathExit || e.Kind == mir.HeapExit && (e.Service != mir.CopyService && e.Service != mir.ClearService || !c.p.Types[e.Index].HasPointers()) {
			return transferChanges
		}
		return allEffects
	case changesViews(f, in):
		return viewsChange
	}
	return 0
}

func (c *ledger) blockEffects(fn *function, b mir.BlockID) (all effects) {
	for _, v := range fn.f.Blocks[b].Code {
		if fn.role(v) != collector.Internal {
			all |= c.effectsOf(fn.f, &fn.f.Instrs[v])
		}
	}
	return all
}

func (c *ledger) findViewWriters() {
	if len(c.funcs) == 1 {
		return
	}
	var calls graph.Graph[int32]
	c.p.Calls(&calls)
	for _, component := range calls.Components() {
		writes := false
		for _, fn := range component.Nodes {
			for _, b := range c.funcs[fn].flow.Order() {
				writes = writes || c.blockEffects(c.funcs[fn], b)&viewsChange != 0
			}
			for _, callee := range calls.Succs(fn) {
				writes = writes || c.funcs[callee].writesViews
			}
		}
		for _, fn := range component.Nodes {
			c.funcs[fn].writesViews = writes
		}
	}
}

// loopEffects returns what each loop of the function may change.
func (c *ledger) loopEffects() []effects {
	loops := c.flow.Loops()
	all := make([]effects, len(loops))
	for _, b := range c.flow.Order() {
		if loop := c.flow.LoopOf(b); loop != graph.None {
			all[loop] |= c.blockEffects(c.function, b)
		}
	}
	for i, loop := range loops {
		if loop.Parent != graph.None {
			all[loop.Parent] |= all[i]
		}
	}
	return all
}
