package engine

// A program counter may point outside the static code, as into an emulator's RAM. Its
// iteration then loads an opcode that is dynamic, and would go on to
// ever more addresses. So that iteration is drafted again, as a jump to the generic
// tier. That tier then tries the complete jump table after each instruction, so the
// guest is interpreted only for as long as it stays outside.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// slower returns the next tier of a loop.
func (ls *loops) slower(inst *draft.Loop) *draft.Loop {
	j := &inst.Jumps
	if j.Slower == nil {
		j.Slower = &draft.Loop{
			Group: inst.Without(0),
			At:    inst.At, Loop: inst.Loop, Identity: inst.Identity + "+", Outer: inst.Outer, OuterNest: inst.OuterNest,
			Interprets: true, Jumps: draft.JumpTargets{Tier: j.Tier + 1, Faster: inst},
		}
		for i, k := range inst.Keys {
			if !k.IsTable() && (!k.IsCounter || j.Tier == draft.Complete) {
				j.Slower.Generalized |= 1 << i
			}
		}
		ls.register(j.Slower)
	}
	j.Slower.Entries = append(j.Slower.Entries, ls.path.Current)
	return j.Slower
}

// generic returns the last tier of a loop.
func (ls *loops) generic(inst *draft.Loop) *draft.Loop {
	for inst.Jumps.Tier != draft.Generic {
		inst = ls.slower(inst)
	}
	return inst
}

// interpret drafts the code of an iteration that lies outside the static code.
func (ls *loops) interpret(v *draft.Version) {
	ls.path.Pos, ls.path.Running = v.Loop.Where.Pos, false
	inst := ls.generic(v.Loop)
	ls.markForeign(inst)
	ls.iterate(inst, ls.path.Snapshot(v.Entry.At, nil), false)
}

// markForeign has a generic tier go back to the complete one after each iteration.
func (ls *loops) markForeign(inst *draft.Loop) {
	if inst.Jumps.Foreign {
		return
	}
	inst.Jumps.Foreign = true
	for _, v := range inst.Jumps.Latches {
		v.Invalidate()
	}
}

// nextTier returns the tier that an iteration of inst goes on in.
func (ls *loops) nextTier(inst *draft.Loop) *draft.Loop {
	j := &inst.Jumps
	if j.Tier != draft.Generic {
		return inst
	} else if !j.Foreign {
		j.Latches = append(j.Latches, ls.path.Current)
		return inst
	}
	j.Faster.Entries = append(j.Faster.Entries, ls.path.Current)
	return j.Faster
}

// noteLoad is told of a load with a dynamic result. If that is the fetch of an iteration
// outside the static code, it ends the path and has the iteration drafted again.
func (ls *loops) noteLoad(in *core.Instr, from *partial.Object) {
	path := ls.path
	counter, ok := ls.drafts.Source.Relevance.FetchedBy(path.Func, in)
	if !ok || from != nil && from.Kind == partial.ConstantData || from == nil && path.MarksOf(in.Args[0])&analysis.FromTable != 0 {
		return
	}
	iter, pc := path.Interpreter(), path.Regs[counter]
	switch {
	case iter == nil:
	case iter.Loop.Jumps.Tier == draft.Generic:
		path.Current.Fetches = true
		ls.markForeign(iter.Loop)
	case iter.Member != nil && !iter.Decoded && pc != nil && pc.Counter != 0:
		iter.Outside, path.Running = true, false
		path.Current.Invalidate()
		if iter.Body != nil {
			iter.Invalidate()
		} else {
			iter.Host.Invalidate()
		}
	}
}
