package opt

// If-conversion. A branch whose arms only compute, and meet again at once,
// becomes both arms and a Select for each value that they disagree on. That
// pays if the arms are cheaper than the mispredictions. A test of data from
// memory is taken to be hard to predict, and so is worth more work; a profile
// that shows a branch to be lopsided keeps it.

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxSelectCost     = 5
	maxDataSelectCost = 14
	lopsided          = 32 // one edge is taken this many times as often as the other
	maxAbsorbed       = 64 // the longest join that is appended at once, in case the result is an arm in its turn
	unaffordable      = 1000
)

func (o *optimizer) convertBranches() (changed bool) {
	g, s := o.Flow(), &o.sweeper
	s.countEntries()
	for _, b := range slices.Backward(g.Order()) {
		for o.F.Blocks[b].End.Kind == mir.Branch && !o.F.Blocks[b].Cold && o.convertBranch(b) {
			changed = true
		}
	}
	return changed
}

// arm returns the block that only an edge enters and that just jumps on, or None, and the edge that goes on from there.
func (o *optimizer) arm(edge mir.Edge) (mir.BlockID, mir.Edge) {
	if block := &o.F.Blocks[edge.To]; o.sweeper.entries[edge.To] == 1 && block.End.Kind == mir.Jump && len(block.Params) == 0 {
		return edge.To, block.End.Edges[0]
	}
	return ssa.None, edge
}

// worthSelecting weighs a branch whose arms cost so much, and pass on the given values.
func (o *optimizer) worthSelecting(end *mir.End, cost int, stores bool, yes, no []mir.Value) bool {
	if a, b := uint64(end.Edges[0].Count), uint64(end.Edges[1].Count); max(a, b) > lopsided*min(a, b) {
		return false
	}
	for i, v := range yes {
		if v == no[i] {
			continue
		}
		cost += selectCost(o.F.Type(end.Args[0]), o.F.Type(v))
		if cost > maxDataSelectCost || o.wrapsCounter(end, v) || o.wrapsCounter(end, no[i]) {
			return false
		}
	}
	if o.keepsRecord(end, yes, no) || o.keepsRecord(end, no, yes) {
		return false
	}
	return cost <= maxSelectCost && !stores || cost <= maxDataSelectCost && o.erratic(end)
}

func (o *optimizer) convertBranch(b mir.BlockID) bool {
	f, s, end := o.F, &o.sweeper, o.F.Blocks[b].End
	yesArm, yes := o.arm(end.Edges[0])
	noArm, no := o.arm(end.Edges[1])
	if yes.To != no.To {
		return false
	}
	shared := o.sharedEffects(yesArm, noArm)
	stores := len(shared) > 0
	if !o.worthSelecting(&end, o.armCost(yesArm, stores)+o.armCost(noArm, stores), stores, yes.Args, no.Args) {
		return false
	}
	o.Block, o.Pos = b, end.Pos
	for _, arm := range [2]mir.BlockID{yesArm, noArm} {
		if arm != ssa.None {
			f.Blocks[arm].Code = slices.DeleteFunc(f.Blocks[arm].Code, func(v mir.Value) bool { return o.Instr(v).Op.Is(mir.Acts) })
			s.moveCode(arm, b)
			f.Blocks[arm] = mir.Block{}
		}
	}
	for _, pair := range shared {
		o.emitShared(edgeRelation(&end, 0), pair)
	}
	for i, v := range yes.Args {
		if v != no.Args[i] {
			yes.Args[i] = o.Select(end.Cond, end.Args[0], end.Args[1], v, no.Args[i])
		}
	}
	o.Jump(yes.To, yes.Args...)
	if s.entries[yes.To]--; s.entries[yes.To] == 1 && yes.To != b && o.Block == b && len(f.Blocks[yes.To].Code) <= maxAbsorbed {
		for i, p := range f.Blocks[yes.To].Params {
			o.makeCopy(p, yes.Args[i])
			o.Instr(p).Block, f.Blocks[b].Code = b, append(f.Blocks[b].Code, p)
		}
		f.Blocks[yes.To].Params = nil
		s.absorb(b)
	}
	return true
}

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

// armCost leaves out the arm's effects if the other arm shares them.
func (o *optimizer) armCost(b mir.BlockID, shared bool) (cost int) {
	if b == ssa.None {
		return 0
	}
	for _, v := range o.F.Blocks[b].Code {
		switch in := o.Instr(v); {
		case shared && in.Op.Is(mir.Acts):
		case isDivision(in.Op) && o.dividesSafely(in):
			cost += 5
		case !in.Op.Is(mir.Pure) || in.Op == mir.FDiv || in.Op == mir.Sqrt || o.F.Blocks[b].Cold || cost > maxDataSelectCost:
			return unaffordable
		case in.Op == mir.Const || in.Op == mir.Or && o.isConst(in.Args[1], 0):
		case in.Op == mir.Select:
			cost += selectCost(o.F.Type(in.Args[0]), in.Type)
		case in.Op == mir.Mul || in.Op == mir.MulHighS || in.Op == mir.MulHighU:
			cost += 2
		default:
			cost++
		}
	}
	return cost
}

func selectCost(compared, chosen mir.Type) int {
	switch {
	case chosen.IsVector():
		return unaffordable
	case chosen.IsInt():
		return 1
	case compared == chosen:
		return 2
	}
	return 4
}

// erratic reports whether a branch tests what is computed in a few steps from a load, or by bit operations as hashes are.
func (o *optimizer) erratic(end *mir.End) bool {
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
