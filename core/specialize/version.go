package specialize

import (
	"cmp"
	"container/heap"

	"github.com/residua/residua/core"
)

// A state is all that is known at a point of one path.
type state struct {
	at     *point  // where a snapshot was taken
	values []*node // of at.live
	caller *frame  // nil unless the function is being unfolded
	mem    memory
	iter   *version // the iteration of the innermost loop in this function, or nil
	trial  *link
}

// A frame is the state of a function that is waiting for an unfolded call.
type frame struct {
	at     *point
	values []*node // of at.live; nil for the results
	caller *frame
	iter   *version
	trial  *link
	inner  *link  // the trials of the callee
	chain  *chain // the calls that the callee's positions are inlined into
	stamp  int32  // the evaluation that its dynamic values belong to
	depth  int32
	level  int32
	scope  int32 // the identity of the call, once it is needed
}

// depth returns the number of frames below the function.
func (st *state) depth() int32 {
	if st.caller == nil {
		return 0
	}
	return st.caller.depth + 1
}

// level grows with the nesting of calls and loops, and is even.
func (st *state) level() int32 {
	switch {
	case st.iter != nil:
		return st.iter.level + 1
	case st.caller != nil:
		return st.caller.level + 2
	}
	return 0
}

// enclosing returns the iteration of the innermost loop, in whichever frame.
func (st *state) enclosing() *version {
	iter := st.iter
	for f := st.caller; iter == nil && f != nil; f = f.caller {
		iter = f.iter
	}
	return iter
}

// A version is a point specialized to a scope and to the static values of its
// keys. Its code is a tree of blocks, drafted anew whenever its entry state widens.
type version struct {
	id, level int32 // deeper versions go first, so that a loop settles before what follows it
	order     int64 // then those that come earlier in the source or the guest program
	parent    *version
	loop      *instance // if it is an iteration
	trial     *trial
	trials    *link
	host      *version // the last one that ran through it
	stamp     int32    // of its last evaluation, or of the host's
	// A dispatcher stands for the iterations whose program counter is dynamic.
	dispatcher    bool
	dirty, queued bool
	*body
}

// A body is the part of a version that it has once a path has stopped there.
type body struct {
	unit     *unit
	entry    state
	code     *block
	passed   []*version // the iterations that it runs through
	issues   []issue
	fetches  bool  // whether it reads an opcode at run time
	incoming *edge // every edge ever drafted to it, newest first
	drafted  int32 // the most instructions of any evaluation

	// For writing the residual function.
	seen  bool
	preds []*edge
	phis  []*node
}

// A block is a run of drafted instructions.
type block struct {
	instrs []*instr
	kind   core.EndKind
	pos    position
	source *core.End // of a Raise
	args   []*node
	cases  []uint64
	blocks []*block // the targets of a branch, in the same version
	counts []uint32
	edge   *edge  // of a jump to a version
	call   *instr // of a tail call
	id     core.BlockID
}

// An edge leads from one evaluation of a version to another version.
type edge struct {
	from, to *version
	stamp    int32
	ordinal  int32 // among the final edges to its target
	pos      core.Pos
	state    state
	next     *edge
}

// discard lets go of what an outdated block holds: its edge stays listed with its target.
func (b *block) discard() {
	if b.edge != nil {
		b.edge.state = state{}
	}
}

// abandoned reports whether v lies in a loop that has been generalized since.
func (v *version) abandoned() bool {
	for ; v != nil; v = v.parent {
		if v.loop != nil && v.loop.abandoned {
			return true
		}
	}
	return false
}

// wanted reports whether current code still leads to v.
func (v *version) wanted() bool {
	for v.incoming != nil && (v.incoming.stamp != v.incoming.from.stamp || v.incoming.from.abandoned()) {
		v.incoming = v.incoming.next
	}
	return v == v.unit.root || v.incoming != nil && !v.abandoned()
}

// invalidate has v evaluated again.
func (v *version) invalidate() {
	v.dirty = true
	if u := v.unit; !v.queued {
		v.queued = true
		u.ticket++
		heap.Push(&u.queue, queued{v, u.ticket})
		if !u.listed {
			u.listed, u.waiting = true, append(u.waiting, u)
		}
	}
}

type queued struct {
	*version
	ticket int
}

// A queue holds the versions that wait to be evaluated.
type queue []queued

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)   { *q = append(*q, x.(queued)) }

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.unit.policy == Strict {
		return a.ticket < b.ticket
	}
	return cmp.Or(cmp.Compare(b.level, a.level), cmp.Compare(a.order, b.order), cmp.Compare(a.id, b.id)) < 0
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last.version
}

// drain evaluates u's versions until none has changed.
func (u *unit) drain() {
	u.active = true
	for len(u.queue) > 0 {
		v := heap.Pop(&u.queue).(*version)
		v.queued = false
		if v.wanted() {
			u.evaluate(v)
		}
	}
	u.active = false
}

func (u *unit) newVersion(st *state) *version {
	u.spend(Variants, 1)
	return &version{id: u.newID(), level: st.level(), parent: st.enclosing(), trials: st.trial, dirty: true}
}

// jump ends the current block with an edge to v.
func (u *unit) jump(v *version, st *state) {
	if u.plan.tops {
		named := *st
		if named.mem.tests = 0; v.trial != nil && v.loop.interprets {
			named.mem.top = u.runningFrame(st)
		} else {
			named.mem.top = u.nameTop(st)
		}
		st = &named
	}
	first := v.body == nil
	if first {
		v.body = &body{unit: u, entry: *st}
	}
	v.incoming = &edge{from: u.current, to: v, stamp: u.current.stamp, pos: u.pos, state: *st, next: v.incoming}
	u.out.kind, u.out.edge, u.out.pos = core.Jump, v.incoming, u.position()
	if !first {
		if m := (merger{unit: u}); m.state(&v.entry, st) || v.dirty {
			v.invalidate()
		}
		return
	}
	v.entry.trial = v.trials
	if v.loop != nil {
		v.entry.iter = v
	}
	if v.host != nil && v.stamp == v.host.stamp {
		v.host.invalidate()
	}
	v.invalidate()
}

// scopeOf returns the identity of the calls and the iterations that lead to a function's state.
func (u *unit) scopeOf(iter *version, f *frame) int32 {
	switch {
	case iter != nil:
		return iter.id
	case f == nil:
		return 0
	case f.scope == 0:
		b := u.startKey(u.scopeOf(f.iter, f.caller), f.at)
		for i := range f.at.keys {
			b.value(u.variable(f.values, &f.at.keys[i]))
		}
		f.scope = u.scopes[string(*b)]
		if f.scope == 0 {
			f.scope = u.newID()
			u.scopes[string(*b)] = f.scope
		}
	}
	return f.scope
}

func (u *unit) startKey(scope int32, at *point) *keyBuffer {
	u.buffer = u.buffer[:0]
	u.buffer.number(int64(scope))
	u.buffer.number(int64(at.id))
	return &u.buffer
}

// How many versions a point may have in one scope before further paths share one.
const (
	maxSplits            = 8
	maxInterpreterSplits = 256
)

// crowded counts one more version of a point, and reports whether there are too many.
func (u *unit) crowded(scope int32, st *state) bool {
	site, limit := [2]int32{scope, st.at.id}, int32(maxSplits)
	if iter := st.enclosing(); iter != nil && iter.loop.interprets {
		limit = maxInterpreterSplits
	}
	u.splits[site]++
	return u.splits[site] > limit && (u.ignoreKeys || len(st.at.fn.Blocks[st.at.block].Keys) == 0)
}

// join ends the path at a point where others may meet it. Paths stay apart while a relevant value differs.
func (u *unit) join(st *state) {
	scope := u.scopeOf(st.iter, st.caller)
	b := u.startKey(scope, st.at)
	common := len(*b)
	for i := range st.at.keys {
		b.value(u.variable(st.values, &st.at.keys[i]))
	}
	u.appendCells(b, &st.mem, nil)
	v := u.versions[string(*b)]
	if v == nil && len(*b) > common && u.crowded(scope, st) {
		*b = (*b)[:common]
		v = u.versions[string(*b)]
	}
	if v == nil {
		v = u.newVersion(st)
		v.order = int64(st.at.fn.flow.Rank(st.at.block))<<32 | int64(st.at.next)
		u.versions[string(*b)] = v
	}
	u.jump(v, st)
}

// appendCells appends the static key cells in memory, but for those that skip picks.
func (u *unit) appendCells(b *keyBuffer, m *memory, skip func(*atom) bool) {
	if m.top != nil && skip == nil {
		for _, n := range m.top.cells {
			b.value(n)
		}
	}
	for _, c := range m.objects {
		if c.inUse > 0 && skip == nil && !u.plan.tops {
			b.value(u.guestStack(m, c.obj))
		}
		for i := range c.obj.keyCells {
			a := &c.obj.keyCells[i]
			if n := u.known(m, c.obj, a.offset, a.typ); n != nil && !n.dynamic() && (skip == nil || !skip(a)) {
				b.number(int64(c.obj.id))
				b.number(a.offset)
				b.value(n)
			}
		}
	}
}
