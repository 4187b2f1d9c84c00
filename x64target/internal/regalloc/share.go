package regalloc

// A parameter that arrives in the spill area shares a place with the parameter
// that it comes from or flows into, so that a variable which lives in memory is
// not copied on each edge. Blocks are entered dominators first, so the place is
// free for it exactly if no value that is live there has it.
//
// For example, let a loop's header have the parameter n in memory, and pass it to
// a join whose parameter m goes back to the header. If n is dead at the join, m
// takes its place, and neither edge copies anything.

import (
	"github.com/residua/residua/x64target/internal/asm"
)

// spillPartner returns the parameter in the spill area that a candidate's value flows into or comes from, or 0.
func (ep *entryPlanner) spillPartner(c *candidate) vreg {
	for i, v := 0, ep.values[c.v].flows; i < maxChain && v != 0; i, v = i+1, ep.values[v].flows {
		val := &ep.values[v]
		if val.defReg != asm.None || val.Value != ep.values[c.v].Value {
			break
		}
		if val.owner != 0 {
			return v
		}
	}
	if ep.values[c.arg].owner != 0 && c.reg == asm.None {
		return c.arg
	}
	return 0
}

// passInMemory gives a place to each of the current block's parameters that has no register.
func (ep *entryPlanner) passInMemory() {
	stamp := int32(0)
	for i := range ep.candidates {
		c := &ep.candidates[i]
		val := &ep.values[c.v]
		if c.param == 0 || val.reg != asm.None {
			continue
		}
		if stamp == 0 {
			stamp = ep.newStamp()
			for v := range ep.live.into(ep.current) {
				ep.values[ep.placeOwner(v)].mark = stamp
			}
		}
		owner := ep.values[ep.spillPartner(c)].owner
		if other := &ep.values[owner]; owner != 0 && other.mark != stamp && !other.unlisted && !val.unlisted {
			other.shared = true
		} else {
			owner, val.home, val.anchor, ep.spills.spilled = c.v, true, ep.current, append(ep.spills.spilled, c.v)
		}
		val.owner, ep.values[owner].mark = owner, stamp
	}
}
