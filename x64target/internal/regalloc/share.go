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
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
)

// placeOwner returns the value whose place in the spill area v uses.
func (a *Allocator) placeOwner(v vreg) vreg {
	if owner := a.values[v].owner; owner != 0 {
		return owner
	}
	return v
}

// spillPartner returns the parameter in the spill area that a candidate's value flows into or comes from, or 0.
func (a *Allocator) spillPartner(c *candidate) vreg {
	for i, v := 0, a.values[c.v].flows; i < maxChain && v != 0; i, v = i+1, a.values[v].flows {
		val := &a.values[v]
		if val.defReg != asm.None || val.Value != a.values[c.v].Value {
			break
		}
		if val.owner != 0 {
			return v
		}
	}
	if a.values[c.arg].owner != 0 && c.reg == asm.None {
		return c.arg
	}
	return 0
}

// passInMemory gives a place to each of the current block's parameters that has no register.
func (a *Allocator) passInMemory() {
	stamp := int32(0)
	for i := range a.candidates {
		c := &a.candidates[i]
		val := &a.values[c.v]
		if c.param == 0 || val.reg != asm.None {
			continue
		}
		if stamp == 0 {
			stamp = a.newStamp()
			for k := a.blocks[a.current].live; k != 0; k = a.links[k].next {
				a.values[a.placeOwner(vreg(a.links[k].item))].mark = stamp
			}
		}
		owner := a.values[a.spillPartner(c)].owner
		if other := &a.values[owner]; owner != 0 && other.mark != stamp && !other.unlisted && !val.unlisted {
			other.shared = true
		} else {
			owner, val.home, val.anchor, a.spilled = c.v, true, a.current, append(a.spilled, c.v)
		}
		val.owner, a.values[owner].mark = owner, stamp
	}
}

func (a *Allocator) inMemory(v vreg) capsule.Holding {
	return capsule.Holding{Value: v, Place: capsule.Stack + capsule.Place(a.values[a.placeOwner(v)].offset)}
}

// appendShared lists the values in shared places at the start of a block. Such a place cannot be a home.
func (a *Allocator) appendShared(list []capsule.Holding, b blockID) []capsule.Holding {
	for k := a.blocks[b].live; k != 0 && len(a.spilled) > 0; k = a.links[k].next {
		if v := vreg(a.links[k].item); a.values[a.values[v].owner].shared {
			list = append(list, a.inMemory(v))
		}
	}
	return list
}
