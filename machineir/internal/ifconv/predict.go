package ifconv

// Guesses at how well a branch is predicted, and at what a Select in its place would hold up.

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// unpredictable reports whether a branch tests what is computed in a few steps from a load, or by bit operations as hashes are.
func unpredictable(e *ssa.Editor, end *mir.End) bool {
	if c, known := e.F.Const(end.Args[1]); known && c > maxTag && end.Cond <= mir.Ne {
		return false // a test for one value among many, such as a quotation mark, seldom holds
	}
	return derives(e, end.Args, 3, func(v mir.Value) bool {
		in := e.Instr(v)
		return in.Op.IsAccess() || in.Op == mir.Xor || in.Op == mir.And || in.Op == mir.ShrU
	})
}

// derives reports whether one of the values is computed in at most so many steps from one that is sought.
func derives(e *ssa.Editor, values []mir.Value, steps int, sought func(mir.Value) bool) bool {
	for _, v := range values {
		if sought(v) || steps > 0 && derives(e, e.Instr(v).Args, steps-1, sought) {
			return true
		}
	}
	return false
}

// findSwitchInputs marks what the operand of a switch in a loop is computed from, as an interpreter's pc is.
// The switch has to be predicted in any case, and a Select would only put off finding that it went wrong.
func (c *Converter) findSwitchInputs() {
	g, work := c.e.Flow(), c.work[:0]
	c.switchInputs = ssa.Zeroed(c.switchInputs, len(c.e.F.Instrs))
	for _, b := range g.Order() {
		if end := &c.e.F.Blocks[b].End; end.Kind == mir.Switch {
			work = append(work, end.Args[0])
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		in := c.e.Instr(v)
		work = work[:len(work)-1]
		if c.switchInputs[v] || g.LoopOf(in.Block) == graph.None {
			continue
		}
		c.switchInputs[v], work = true, append(work, in.Args...)
		if in.Op == mir.Param {
			i := slices.Index(c.e.F.Blocks[in.Block].Params, v)
			for _, r := range c.e.Entries(in.Block) {
				work = append(work, c.e.EdgeAt(r).Args[i])
			}
		}
	}
	c.work = work
}

func (c *Converter) feedsSwitch(v mir.Value) bool {
	return int(v) < len(c.switchInputs) && c.switchInputs[v]
}

// wrapsCounter reports whether a branch compares a loop's parameter with a bound, and v is that parameter
// but for a constant. Such a branch is periodic, and a Select would be on the way from each iteration to the next.
func wrapsCounter(e *ssa.Editor, end *mir.End, v mir.Value) bool {
	counter, _ := e.Offset(v)
	tested, _ := e.Offset(end.Args[0])
	if counter != tested {
		return false
	}
	l, bound := loopCarrying(e, counter), e.Instr(end.Args[1]).Block
	return l != graph.None && int(bound) < e.Flow().Len() && !e.Flow().InLoop(l, bound)
}

// findCounters marks the parameters of loops that every iteration advances by a constant.
func (c *Converter) findCounters() {
	g := c.e.Flow()
	c.counters = ssa.Zeroed(c.counters, len(c.e.F.Instrs))
	for _, l := range g.Loops() {
		if entries := c.e.Entries(l.Header); len(entries) == 2 {
			for i, p := range c.e.F.Blocks[l.Header].Params {
				base, by := c.e.Offset(c.e.EdgeAt(entries[1]).Args[i])
				c.counters[p] = base == p && by != 0
			}
		}
	}
}

// periodic reports whether a branch tests the low bits of a counter, in a pattern short enough to be learned.
func (c *Converter) periodic(end *mir.End) bool {
	tested := c.e.Instr(end.Args[0])
	if tested.Op != mir.And || c.e.Instr(end.Args[1]).Op != mir.Const {
		return false
	}
	counter, _ := c.e.Offset(tested.Args[0])
	mask, known := c.e.F.Const(tested.Args[1])
	return known && uint64(mask) < maxPeriod && int(counter) < len(c.counters) && c.counters[counter]
}

// tracksBest reports whether one edge leaves a loop's parameters as they are, and the test loads from where
// one of them says, as a search for the best element does. A new best is rare, and a Select would wait for each load.
func tracksBest(e *ssa.Editor, end *mir.End, kept, changed []mir.Value) (loads bool) {
	for i, v := range kept {
		if v == changed[i] {
			continue
		}
		if loopCarrying(e, v) == graph.None {
			return false
		}
		loadsFrom := func(load mir.Value) bool {
			return e.Instr(load).Op.IsAccess() && derives(e, e.Instr(load).Args, 3, func(x mir.Value) bool { return x == v })
		}
		loads = loads || derives(e, end.Args, 2, loadsFrom)
	}
	return loads
}

// loopCarrying returns the loop whose header has v as a parameter, or graph.None.
func loopCarrying(e *ssa.Editor, v mir.Value) int32 {
	if in, g := e.Instr(v), e.Flow(); in.Op == mir.Param {
		if l := g.LoopOf(in.Block); l != graph.None && g.Loops()[l].Header == in.Block {
			return l
		}
	}
	return graph.None
}
