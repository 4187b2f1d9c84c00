package specialize

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
)

type blockID = core.BlockID

// An evaluator is the state of the path that a unit is following.
type evaluator struct {
	state
	fn      *function
	block   blockID
	next    int
	pos     core.Pos
	running bool
	// split says whether another path may reach the same points, so that this one must stop at joins.
	split bool

	current    *version
	first      bool // whether this is the first evaluation of current
	enumerated bool // whether this evaluation has switched over a table
	out        *block
	pending    []fork
	drafted    int32 // instructions, in this evaluation
	lastOrigin int32 // of the datum that last decided control
	billed     *link // the trials that the work since billedWork counts against
	billedWork int64
	lastStore  *instr  // to an element, if nothing with an effect or a read has followed it in out
	keyValues  []*node // a buffer
	passing    state   // a buffer, for a snapshot that may not be needed
	args       []*node // a buffer
}

// A fork is a path that waits for its turn within an evaluation.
type fork struct {
	state *state
	out   *block
}

// evaluate drafts the code of a version from its entry state.
func (u *unit) evaluate(v *version) {
	u.token++
	if v.code != nil {
		v.code.eachBlock((*block).discard)
	}
	u.current, u.first, u.lastOrigin, u.lastStore = v, v.code == nil && v.host == nil, 0, nil
	v.stamp, v.dirty, v.code, v.issues, v.passed = u.newID(), false, new(block), nil, v.passed[:0]
	v.fetches, u.enumerated, u.billed, u.drafted = false, false, nil, 0
	u.out, u.split = v.code, v.loop == nil && v != u.root
	if v == u.root {
		u.start()
	} else {
		u.resume(&v.entry, true)
	}
	u.begin(v, &v.entry)
	if v.dispatcher {
		u.pos, u.running = v.loop.where.pos, false
		u.dispatch(v)
	}
	for u.run(); len(u.pending) > 0; u.run() {
		f := u.pending[len(u.pending)-1]
		u.pending = u.pending[:len(u.pending)-1]
		u.out, u.split, u.lastOrigin, u.lastStore = f.out, true, 0, nil
		u.resume(f.state, false)
		if f.state.at.next == 0 {
			u.arrive(f.state.at.block, f.state)
		}
	}
}

// resume goes on from a snapshot, whose dynamic values may be left from another evaluation.
func (u *unit) resume(st *state, stale bool) {
	u.state, u.running = *st, true
	u.restore(st.at, st.values, st.depth(), stale)
}

func (u *unit) restore(at *point, values []*node, depth int32, stale bool) {
	u.fn, u.block, u.next = at.fn, at.block, at.next
	u.spend(WorkUnits, len(values))
	for i, n := range values {
		if stale && n != nil {
			n = u.refresh(n, slot{depth: depth, index: int64(i)})
		}
		at.fn.regs[at.live[i]] = n
	}
}

// capture returns the live values at a point. It takes the first of them from defined, if that is not nil.
func (u *unit) capture(at *point, defined []*node) []*node {
	values := make([]*node, len(at.live))
	for i := copy(values, defined); i < len(values); i++ {
		values[i] = at.fn.regs[at.live[i]]
	}
	return values
}

func (u *unit) snapshot(at *point, defined []*node) *state {
	u.token++
	st := u.state
	st.at, st.values = at, u.capture(at, defined)
	return &st
}

// operands returns the nodes of values, in a buffer that the next call reuses.
func (u *unit) operands(values []core.Value) []*node {
	u.args = u.args[:0]
	for _, v := range values {
		u.args = append(u.args, u.fn.regs[v])
	}
	return u.args
}

func (u *unit) define(values []core.Value, nodes []*node) {
	for i, v := range values {
		u.fn.regs[v] = nodes[i]
	}
}

// run follows the path until it ends.
func (u *unit) run() {
	defer u.settle()
	for u.running {
		u.spend(WorkUnits, 1)
		if u.trial != u.billed {
			u.settle()
		}
		block := &u.fn.Blocks[u.block]
		if u.next == len(block.Instrs) {
			u.pos = block.End.Pos
			u.transfer(&block.End)
			continue
		}
		in := &block.Instrs[u.next]
		u.next++
		if in.Op != op.Const && in.Op != op.Zero {
			u.pos = in.Pos
			u.step(in)
		}
	}
}

func (u *unit) transfer(end *core.End) {
	switch end.Kind {
	case core.Jump:
		u.follow(&end.Edges[0])
	case core.Return:
		u.leaveFunction(u.operands(end.Args))
	case core.TailCall:
		u.tailCall(u.funcs[end.Callee], slices.Clone(u.operands(end.Args)))
	case core.Raise:
		u.raise(end, slices.Clone(u.operands(end.Args)))
	default:
		u.choose(end, u.fn.regs[end.Args[0]])
	}
}

func (u *unit) raise(end *core.End, args []*node) {
	u.out.kind, u.out.source, u.out.args, u.out.pos = core.Raise, end, args, u.position()
	u.running, u.noisy = false, true
}

// trap ends the path with a fault that is certain.
func (u *unit) trap(fault op.Fault) *node {
	u.raise(&core.End{Fault: fault}, nil)
	return nil
}

// choose takes one edge of a branch, switch or case if it can, and otherwise all of them.
func (u *unit) choose(end *core.End, on *node) {
	if on.dynamic() {
		u.forkAll(end, on)
		return
	}
	u.decide(on.origin, end.Args[0])
	if it := u.iter; it != nil && it.trial != nil && (u.fn.blocks[u.block].exits || it.loop.loop == graph.None) {
		it.trial.tested = true
	}
	taken := int(on.bits)
	if end.Kind == core.Branch {
		taken = 1 - taken
	} else if end.Kind == core.Switch {
		taken = slices.Index(end.Cases, on.bits)
		if taken < 0 {
			taken = len(end.Cases)
		}
	}
	u.follow(&end.Edges[taken])
}

func (u *unit) forkAll(end *core.End, on *node) {
	if u.policy == Strict && u.caller != nil {
		u.preserve(u.caller.at)
	}
	if u.trial != nil {
		u.trial.forked = true
	}
	from := u.out
	arms := u.branch(end.Kind, on, end.Cases, len(end.Edges))
	for i, e := range slices.Backward(end.Edges) {
		u.pending = append(u.pending, fork{u.snapshot(u.entryOf(u.fn, e.To), u.operands(e.Args)), arms[i]})
		if e.Count != 0 {
			if from.counts == nil {
				from.counts = make([]uint32, len(arms))
			}
			from.counts[i] = e.Count
		}
	}
	u.running = false
}

// branch ends the current block with a dynamic choice among n new ones.
func (u *unit) branch(kind core.EndKind, on *node, cases []uint64, n int) []*block {
	u.noisy = true
	if u.first {
		u.spend(ControlSplits, 1)
	}
	u.spend(WorkUnits, n)
	u.charge()
	u.lastStore = nil
	b, arms := u.out, make([]block, n)
	b.kind, b.args, b.cases, b.pos, b.blocks = kind, []*node{on}, cases, u.position(), make([]*block, n)
	for i := range arms {
		b.blocks[i] = &arms[i]
	}
	return b.blocks
}

func (u *unit) follow(e *core.Edge) {
	u.define(u.fn.Blocks[e.To].Params, u.operands(e.Args))
	u.block, u.next = e.To, 0
	u.arrive(e.To, nil)
}

// arrive stops the path at the start of block b if others may come there too. There may be a snapshot already.
func (u *unit) arrive(b blockID, st *state) {
	info := &u.fn.blocks[b]
	if u.leave(u.fn, info, b) {
		u.split = true
	}
	// The paths through an interpreter's latch may as well meet at its header.
	if !info.cyclic && (!info.join || !u.split || info.latch && u.iter.loop.interprets) {
		return
	}
	u.running = false
	if st == nil && info.header && u.iter != nil && u.iter.loop.at == info.entry && u.mayRunOn() {
		values := append(u.passing.values[:0], u.operands(info.entry.live)...)
		u.passing = u.state
		u.passing.at, u.passing.values = info.entry, values
		u.repeat(&u.passing)
		return
	} else if st == nil {
		st = u.snapshot(u.entryOf(u.fn, b), nil)
	}
	st.iter, st.trial = u.iter, u.trial
	if info.header {
		u.enterLoop(st)
	} else {
		u.join(st)
	}
}
