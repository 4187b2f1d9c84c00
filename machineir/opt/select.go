package opt

// If-conversion. A branch whose arms only compute, and meet again at once,
// becomes both arms and a Select for each value that they disagree on. That
// pays if the arms are cheaper than the mispredictions. A test of data from
// memory is taken to be hard to predict, and so is worth more work; a profile
// that shows a branch to be lopsided keeps it.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxSelectCost     = 5
	maxDataSelectCost = 14
	lopsided          = 32 // one edge is taken this many times as often as the other
	maxAbsorbed       = 64 // the longest join that is appended at once, in case the result is an arm in its turn
	maxTag            = 8  // a value that is compared with a greater constant is taken to have many
	maxPeriod         = 64
	unaffordable      = 1000
)

func (o *optimizer) convertBranches() (changed bool) {
	g, s := o.Flow(), &o.sweeper
	s.countEntries()
	o.findSteering()
	o.findCounters()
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
func (o *optimizer) worthSelecting(end *mir.End, cost int, stores bool, join mir.BlockID, yes, no []mir.Value) bool {
	if a, b := uint64(end.Edges[0].Count), uint64(end.Edges[1].Count); max(a, b) > lopsided*min(a, b) || o.periodic(end) {
		return false
	}
	for i, v := range yes {
		if v == no[i] {
			continue
		}
		cost += selectCost(o.F.Type(end.Args[0]), o.F.Type(v))
		if cost > maxDataSelectCost || o.steers(o.F.Blocks[join].Params[i]) || o.wrapsCounter(end, v) || o.wrapsCounter(end, no[i]) {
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
	if !o.worthSelecting(&end, o.armCost(yesArm, stores)+o.armCost(noArm, stores), stores, yes.To, yes.Args, no.Args) {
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
