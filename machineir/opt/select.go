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

func (o *optimizer) convertBranch(b mir.BlockID) bool {
	f, s, end := o.F, &o.sweeper, o.F.Blocks[b].End
	yesArm, yes := o.arm(end.Edges[0])
	noArm, no := o.arm(end.Edges[1])
	if a, b := uint64(end.Edges[0].Count), uint64(end.Edges[1].Count); yes.To != no.To || max(a, b) > lopsided*min(a, b) {
		return false
	}
	shared := o.sharedEffects(yesArm, noArm)
	cost := o.armCost(yesArm, len(shared) > 0) + o.armCost(noArm, len(shared) > 0)
	for i, v := range yes.Args {
		if v != no.Args[i] {
			cost += selectCost(f.Type(end.Args[0]), f.Type(v))
			if o.wrapsCounter(&end, v) || o.wrapsCounter(&end, no.Args[i]) {
				return false
			}
		}
	}
	if cost > maxDataSelectCost || (cost > maxSelectCost || len(shared) > 0) && !o.erratic(end.Args[0], 0) && !o.erratic(end.Args[1], 0) {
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
	if s.entries[yes.To]--; s.entries[yes.To] == 1 && yes.To != b && o.Block == b {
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
	g := o.Flow()
	counter, _ := o.Offset(v)
	tested, _ := o.Offset(end.Args[0])
	in := o.Instr(counter)
	if counter != tested || in.Op != mir.Param {
		return false
	}
	l, bound := g.LoopOf(in.Block), o.Instr(end.Args[1]).Block
	return l != graph.None && g.Loops()[l].Header == in.Block && int(bound) < g.Len() && !g.InLoop(l, bound)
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

// erratic reports whether a value is computed in a few steps from a load, or from bit operations as hashes are.
func (o *optimizer) erratic(v mir.Value, depth int) bool {
	in := o.Instr(v)
	if in.Op.Info().Form == mir.Loads || in.Op == mir.Xor || in.Op == mir.And || in.Op == mir.ShrU {
		return true
	}
	return depth < 3 && slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return o.erratic(arg, depth+1) })
}
