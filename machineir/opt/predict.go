package opt

// Guesses at how well a branch is predicted, and at what a Select in its place would hold up.

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// erratic reports whether a branch tests what is computed in a few steps from a load, or by bit operations as hashes are.
func (o *optimizer) erratic(end *mir.End) bool {
	if c, known := o.F.Const(end.Args[1]); known && c > maxTag && end.Cond <= mir.Ne {
		return false // a test for one value among many, such as a quotation mark, seldom holds
	}
	return o.derives(end.Args, 3, func(v mir.Value) bool {
		in := o.Instr(v)
		return isAccess(in) || in.Op == mir.Xor || in.Op == mir.And || in.Op == mir.ShrU
	})
}

// derives reports whether one of the values is computed in at most so many steps from one that is sought.
func (o *optimizer) derives(values []mir.Value, steps int, sought func(mir.Value) bool) bool {
	for _, v := range values {
		if sought(v) || steps > 0 && o.derives(o.Instr(v).Args, steps-1, sought) {
			return true
		}
	}
	return false
}

// findSteering marks what the operand of a switch in a loop is computed from, as an interpreter's pc is.
// The switch has to be predicted in any case, and a Select would only put off finding that it went wrong.
func (o *optimizer) findSteering() {
	o.steering = o.steering[:0]
	if !o.census.switches || !o.census.loops {
		return
	}
	g, work := o.Flow(), o.scratch[:0]
	o.steering = ssa.Zeroed(o.steering, len(o.F.Instrs))
	for _, b := range g.Order() {
		if end := &o.F.Blocks[b].End; end.Kind == mir.Switch {
			work = append(work, end.Args[0])
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		in := o.Instr(v)
		if work = work[:len(work)-1]; o.steering[v] || g.LoopOf(in.Block) == graph.None {
			continue
		}
		if o.steering[v], work = true, append(work, in.Args...); in.Op == mir.Param {
			i := slices.Index(o.F.Blocks[in.Block].Params, v)
			for _, r := range o.Entries(in.Block) {
				work = append(work, o.EdgeAt(r).Args[i])
			}
		}
	}
	o.scratch = work
}

func (o *optimizer) steers(v mir.Value) bool { return int(v) < len(o.steering) && o.steering[v] }

// wrapsCounter reports whether a branch compares a loop's parameter with a bound, and v is that parameter
// but for a constant. Such a branch is periodic, and a Select would be on the way from each iteration to the next.
func (o *optimizer) wrapsCounter(end *mir.End, v mir.Value) bool {
	counter, _ := o.Offset(v)
	tested, _ := o.Offset(end.Args[0])
	if counter != tested {
		return false
	}
	l, bound := o.loopCarrying(counter), o.Instr(end.Args[1]).Block
	return l != graph.None && int(bound) < o.Flow().Len() && !o.Flow().InLoop(l, bound)
}

// findCounters marks the parameters of loops that every iteration advances by a constant.
func (o *optimizer) findCounters() {
	g := o.Flow()
	o.counters = ssa.Zeroed(o.counters, len(o.F.Instrs))
	for _, l := range g.Loops() {
		if entries := o.Entries(l.Header); len(entries) == 2 {
			for i, p := range o.F.Blocks[l.Header].Params {
				base, by := o.Offset(o.EdgeAt(entries[1]).Args[i])
				o.counters[p] = base == p && by != 0
			}
		}
	}
}

// periodic reports whether a branch tests the low bits of a counter, in a pattern short enough to be learned.
func (o *optimizer) periodic(end *mir.End) bool {
	tested := o.Instr(end.Args[0])
	if tested.Op != mir.And || o.Instr(end.Args[1]).Op != mir.Const {
		return false
	}
	counter, _ := o.Offset(tested.Args[0])
	mask, known := o.F.Const(tested.Args[1])
	return known && uint64(mask) < maxPeriod && int(counter) < len(o.counters) && o.counters[counter]
}

// keepsRecord reports whether one edge leaves a loop's parameters as they are, and the test loads from where
// one of them says, as a search for the best element does. Records are rare, and a Select would wait for each load.
func (o *optimizer) keepsRecord(end *mir.End, kept, changed []mir.Value) (loads bool) {
	for i, v := range kept {
		if v == changed[i] {
			continue
		}
		if o.loopCarrying(v) == graph.None {
			return false
		}
		loadsFrom := func(load mir.Value) bool {
			return isAccess(o.Instr(load)) && o.derives(o.Instr(load).Args, 3, func(x mir.Value) bool { return x == v })
		}
		loads = loads || o.derives(end.Args, 2, loadsFrom)
	}
	return loads
}

// loopCarrying returns the loop whose header has v as a parameter, or graph.None.
func (o *optimizer) loopCarrying(v mir.Value) int32 {
	if in, g := o.Instr(v), o.Flow(); in.Op == mir.Param {
		if l := g.LoopOf(in.Block); l != graph.None && g.Loops()[l].Header == in.Block {
			return l
		}
	}
	return graph.None
}
