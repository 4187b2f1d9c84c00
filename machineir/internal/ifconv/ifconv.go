// Package ifconv replaces branches with Selects. A branch whose arms only compute, and meet
// again at once, becomes both arms and a Select for each value that they disagree on:
//
//	branch.lt x, y -> b1, b2(x)             d = sub y, x
//	b1: d = sub y, x; jump -> b2(d)    =>   jump -> b2(select.lt x, y, d, x)
//
// That pays if the arms are cheaper than the mispredictions. A test of data from
// memory is taken to be hard to predict, and so is worth more work; a profile
// that shows a branch to be lopsided keeps it.
package ifconv

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

// Costs are in simple instructions.
const (
	maxSelectCost     = 5  // about what a compare, a taken branch and its arm take to issue, so it pays even if the branch is predicted
	maxDataSelectCost = 14 // a misprediction wastes about 60 issue slots, so this pays if one branch in four is mispredicted
	lopsided          = 32 // an edge that is taken this many times as often as the other costs two slots in mispredictions
	maxAbsorbed       = 64 // the longest join that is appended at once, in case the result is an arm in its turn; it keeps the copying linear
	unaffordable      = 1000
)

// Options adjusts if-conversion.
type Options struct {
	// SharedEffects also takes two arms that make the same checks and store to the same place.
	SharedEffects bool
}

// A Converter keeps its buffers from one function to the next. The zero value is ready to use.
type Converter struct {
	e      *ssa.Editor
	merger ssa.Merger
}

// Run converts the branches for which that pays, inner ones first.
func (c *Converter) Run(e *ssa.Editor, opts Options) (changed bool) {
	g := e.Flow()
	c.e = e
	c.merger.Reset(e)
	for _, b := range slices.Backward(g.Order()) {
		for c.e.F.Blocks[b].End.Kind == mir.Branch && !c.e.F.Blocks[b].Cold && c.convertBranch(b, opts) {
			changed = true
		}
	}
	return changed
}

// arm returns the block that only an edge enters and that just jumps on, or None, and the edge that goes on from there.
func (c *Converter) arm(edge mir.Edge) (mir.BlockID, mir.Edge) {
	if block := &c.e.F.Blocks[edge.To]; c.merger.Entries[edge.To] == 1 && block.End.Kind == mir.Jump && len(block.Params) == 0 {
		return edge.To, block.End.Edges[0]
	}
	return ssa.None, edge
}

// worthSelecting weighs a branch whose arms cost so much, and pass on the given values.
func (c *Converter) worthSelecting(end *mir.End, cost int, stores bool, yes, no []mir.Value) bool {
	if a, b := uint64(end.Edges[0].Count), uint64(end.Edges[1].Count); max(a, b) > lopsided*min(a, b) {
		return false
	}
	for i, v := range yes {
		if v != no[i] {
			if wrapsCounter(c.e, end, v) || wrapsCounter(c.e, end, no[i]) {
				return false
			}
			cost += selectCost(c.e.F.Type(end.Args[0]), c.e.F.Type(v))
		}
	}
	return cost <= maxSelectCost && !stores || cost <= maxDataSelectCost && testsData(c.e, end.Args, maxDataSteps)
}

func (c *Converter) convertBranch(b mir.BlockID, opts Options) bool {
	f, end := c.e.F, c.e.F.Blocks[b].End
	yesArm, yes := c.arm(end.Edges[0])
	noArm, no := c.arm(end.Edges[1])
	if yes.To != no.To {
		return false
	}
	var shared [][2]mir.Value
	if opts.SharedEffects {
		shared = sharedEffects(c.e, yesArm, noArm)
	}
	stores := len(shared) > 0
	if !c.worthSelecting(&end, armCost(c.e, yesArm, stores)+armCost(c.e, noArm, stores), stores, yes.Args, no.Args) {
		return false
	}
	c.e.Block, c.e.Pos = b, end.Pos
	for _, arm := range [2]mir.BlockID{yesArm, noArm} {
		if arm != ssa.None {
			f.Blocks[arm].Code = slices.DeleteFunc(f.Blocks[arm].Code, func(v mir.Value) bool { return c.e.Instr(v).Op.Is(mir.Acts) })
			c.merger.MoveCode(arm, b)
			f.Blocks[arm] = mir.Block{}
		}
	}
	for _, pair := range shared {
		emitShared(c.e, facts.OnEdge(&end, 0), pair)
	}
	c.merger.Entries = ssa.Extended(c.merger.Entries, len(f.Blocks))
	for i, v := range yes.Args {
		if v != no.Args[i] {
			yes.Args[i] = c.e.Select(end.Cond, end.Args[0], end.Args[1], v, no.Args[i])
		}
	}
	c.e.Jump(yes.To, yes.Args...)
	c.merger.Entries[yes.To]--
	if c.merger.Entries[yes.To] == 1 && yes.To != b && c.e.Block == b && len(f.Blocks[yes.To].Code) <= maxAbsorbed {
		for i, p := range f.Blocks[yes.To].Params {
			c.e.MakeCopy(p, yes.Args[i])
			c.e.Instr(p).Block, f.Blocks[b].Code = b, append(f.Blocks[b].Code, p)
		}
		f.Blocks[yes.To].Params = nil
		c.merger.Absorb(b)
	}
	return true
}

// armCost leaves out the arm's effects if the other arm shares them.
func armCost(e *ssa.Editor, b mir.BlockID, shared bool) (cost int) {
	if b == ssa.None {
		return 0
	}
	for _, v := range e.F.Blocks[b].Code {
		switch in := e.Instr(v); {
		case shared && in.Op.Is(mir.Acts):
		case in.Op.IsDivision() && e.DividesSafely(in):
			cost += 5
		case !in.Op.Is(mir.Pure) || in.Op == mir.FDiv || in.Op == mir.Sqrt || e.F.Blocks[b].Cold || cost > maxDataSelectCost:
			return unaffordable
		case in.Op == mir.Const || in.Op == ssa.CopyOp(in.Type) && e.IsConst(in.Args[1], 0):
		case in.Op == mir.Select:
			cost += selectCost(e.F.Type(in.Args[0]), in.Type)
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
	case chosen.IsGeneral():
		return 1
	case compared == chosen:
		return 2
	}
	return 4
}
