package regalloc

// A variable that a loop keeps in the spill area gets its next value on the back edge. If that value has been spilled
// too, the edge would copy it from one place to the other. So it is stored in the variable's own place as soon as it is
// computed, provided that the old value has been read for the last time:
//
//	mov rax, [n]                 mov rax, [n]
//	add rax, rcx                 add rax, rcx
//	mov [next], rax       →      mov [n], rax
//	...                          ...
//	mov rdx, [next]
//	mov [n], rdx
//
// The two values then share a place, as parameters may.

import "slices"

// maxCarried bounds the parameters that are searched for each value, which keeps allocation linear.
const maxCarried = 64

// storeAhead stores a value that has just been defined, if the current block passes it back to a parameter whose place is free.
func (ia *instAllocator) storeAhead(v vreg) {
	val := &ia.values[v]
	owner := ia.values[val.flows].owner
	if owner == 0 || val.unlisted || ia.values[owner].unlisted || !ia.passesBack(v) || !ia.isVacant(owner) {
		return
	}
	val.owner, ia.values[owner].shared = owner, true
	ia.emit(ia.spills.store(owner, val.reg))
}

// passesBack reports whether the current block gives v to the parameter that it flows into, and is small enough to search.
func (ia *instAllocator) passesBack(v vreg) (passes bool) {
	param, edges, blocks := ia.values[v].flows, ia.edges(ia.current), ia.f.IR.Blocks
	if len(edges) > 2 || len(blocks[ia.current].Params) > maxCarried {
		return false
	}
	for _, e := range edges {
		if len(e.Args) > maxCarried {
			return false
		}
		i := slices.Index(blocks[e.To].Params, param)
		passes = passes || i >= 0 && e.Args[i] == v
	}
	return passes
}

// isVacant reports whether no value in a place is needed later in the current block, or after it.
func (ia *instAllocator) isVacant(owner vreg) bool {
	isThere := func(v vreg) bool { return ia.values[v].owner == owner }
	isAwaited := func(v vreg) bool { return isThere(v) && ia.values[v].next <= ia.blockEnd }
	if ia.live.anyInto(ia.current, isAwaited) || slices.ContainsFunc(ia.f.IR.Blocks[ia.current].Params, isAwaited) {
		return false
	}
	for _, e := range ia.edges(ia.current) {
		if ia.live.anyInto(e.To, isThere) || slices.ContainsFunc(e.Args, isThere) {
			return false
		}
	}
	return true
}
