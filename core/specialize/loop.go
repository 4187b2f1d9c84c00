package specialize

import (
	"math"
	"slices"

	"github.com/residua/residua/core/graph"
)

// An instance is a loop in one scope. It has one version of its header, an
// iteration, for each combination of its keys' static values. The functions that
// a frame reaches by tail calls are loops of that frame.
type instance struct {
	group
	at         *point
	loop       int32 // graph.None for a function that is tail-called
	identity   string
	outer      *version
	outerTrial *link
	iterations iterations
	entries    []*version // those that lead into it from outside
	interprets bool
	abandoned  bool
	observed   bool       // for the report
	given      []demotion // why keys were given up
	jumps      jumpTargets
}

// A demotion is a key that was given up.
type demotion struct {
	name   string
	grew   bool    // whether for taking too many values, not for being dynamic
	values []*node // of all the keys, when some were dynamic
	index  int
}

// How many iterations a loop is unrolled to when static data does not decide its branches.
const (
	tableTrips   = 64 // if it indexes static data or scratch
	counterTrips = 16
	accessTrips  = 4 // if it only counts its way through dynamic memory: that is for the vectorizer
)

// A record counts the instances of a source loop, so that one which never unrolls stops being tried.
type record struct {
	tried, failed int
	dynamic       []int // the live values that were keys in one, and became dynamic
}

// leave takes st out of the loops that do not hold the block that it has reached.
func (st *state) leave(f *function, info *blockInfo, b blockID) (left bool) {
	for st.iter != nil {
		inst := st.iter.loop
		if inst.loop == info.loop || inst.loop == graph.None || f.flow.InLoop(inst.loop, b) {
			break
		}
		st.iter, st.trial, left = inst.outer, inst.outerTrial, true
	}
	return left
}

// enterLoop ends the path at a loop's header.
func (u *unit) enterLoop(st *state) {
	if from := st.iter; from == nil || from.loop.at != st.at {
		u.iterate(u.instanceFor(st), st, true)
	} else {
		u.endIteration(from)
		u.iterate(from.loop, st, false)
	}
}

// endIteration gives up all the keys of a loop if nothing static can end it.
func (u *unit) endIteration(v *version) {
	if t, inst := v.trial, v.loop; t != nil && !inst.interprets && !t.tested && !t.earned && !inst.abandoned {
		u.generalize(inst, math.MaxUint64, demotion{})
	}
}

// maxRun is the most iterations that one evaluation runs through.
const maxRun = 48

// mayRunOn reports whether the path is the version's only one, and short.
func (u *unit) mayRunOn() bool { return u.out == u.current.code && len(u.current.passed) < maxRun }

// repeat takes the path round its loop. It goes on into the next iteration as part
// of the current version, which spares a straight run of guest code the cost of
// stopping, until a second path comes there; the first then has to stop there too.
// The state is a buffer, and no snapshot yet.
func (u *unit) repeat(st *state) {
	host, inst := u.current, st.iter.loop
	u.endIteration(st.iter)
	if !u.allKeysStatic(inst, st) {
		u.iterate(inst, u.snapshot(st.at, nil), false)
		return
	}
	switch v := u.target(inst, st, false); {
	case v == nil:
	case v.body != nil || v.trial == nil || v.host != nil && v.stamp == v.host.stamp && (!v.host.dirty || v.host == host):
		u.jump(v, u.snapshot(st.at, nil))
	default:
		u.settle()
		u.first, host.passed = v.host == nil, append(host.passed, v)
		v.host, v.stamp = host, host.stamp
		u.iter, u.trial, u.running, u.split, u.lastOrigin = v, v.trials, true, false, 0
		u.begin(v, st)
	}
}

func (u *unit) allKeysStatic(inst *instance, st *state) bool {
	for i := range inst.keys {
		if n, _ := u.locate(st, &inst.keys[i]); inst.holds(i) && (n == nil || n.dynamic()) {
			return false
		}
	}
	return true
}

// begin starts an iteration from a state that has been resumed.
func (u *unit) begin(v *version, st *state) {
	if v.trial == nil {
		return
	} else if u.first {
		v.trial.group.started++
	}
	u.trace(v, st)
}

func (u *unit) instanceFor(st *state) *instance {
	f := st.at.fn
	loop := f.blocks[st.at.block].loop
	info := f.loopInfo(loop)
	if len(f.Blocks[st.at.block].Keys) > 0 && !u.ignoreKeys {
		info = &loopInfo{fetches: true}
	}
	scope := u.scopeOf(st.iter, st.caller)
	b := u.startKey(scope, st.at)
	common := len(*b)
	for i := range st.at.keys {
		if k := &st.at.keys[i]; k.index >= st.at.defined {
			b.value(u.variable(st.values, k))
		}
	}
	if loop != graph.None {
		u.appendCells(b, &st.mem, info.changes)
	}
	if u.instances[string(*b)] == nil && len(*b) > common && u.crowded(-scope-1, st) {
		*b = (*b)[:common]
	}
	inst := u.instances[string(*b)]
	if inst == nil {
		inst = &instance{at: st.at, loop: loop, identity: string(*b), outer: st.iter, outerTrial: st.trial, interprets: info.fetches}
		u.open(inst, st, info)
	}
	if n := len(inst.entries); n == 0 || inst.entries[n-1] != u.current {
		inst.entries = append(inst.entries, u.current)
	}
	return inst
}

func (u *unit) open(inst *instance, st *state, info *loopInfo) {
	inst.keys, inst.trips = u.chooseKeys(st, info), counterTrips
	inst.directed = slices.ContainsFunc(inst.keys, func(k key) bool { return k.named })
	inst.where = position{pos: st.at.fn.position(st.at.block)}
	if slices.ContainsFunc(inst.keys, func(k key) bool { return k.marks&relevant != 0 }) {
		inst.trips = tableTrips
	} else if info.accesses {
		inst.trips = accessTrips
	}
	r := u.records[st.at]
	r.tried++
	if !inst.interprets && r.failed > 8 && r.failed > r.tried/2 {
		inst.mask, r.tried = math.MaxUint64, r.tried-1
	}
	for i, k := range inst.keys {
		if !inst.interprets && k.marks&relevant == 0 && slices.Contains(r.dynamic, k.index) {
			inst.mask |= 1 << i
		}
	}
	u.records[st.at] = r
	u.register(inst)
}

func (u *unit) register(inst *instance) {
	u.instances[inst.identity] = inst
	u.groups = append(u.groups, &inst.group)
}

// generalize abandons an instance for one without some of its keys.
func (u *unit) generalize(inst *instance, mask uint64, why demotion) {
	u.reconsiderFrames(inst, mask)
	next := &instance{
		group: group{keys: inst.keys, mask: inst.mask | mask, trips: inst.trips, directed: inst.directed, where: inst.where},
		at:    inst.at, loop: inst.loop, identity: inst.identity, outer: inst.outer, outerTrial: inst.outerTrial,
		interprets: inst.interprets, given: inst.given, jumps: jumpTargets{tier: inst.jumps.tier, faster: inst.jumps.faster},
	}
	next.note(mask&^inst.mask, why)
	inst.abandoned, inst.members = true, nil
	if faster := inst.jumps.faster; faster != nil {
		faster.jumps.slower = next
	}
	u.register(next)
	for _, v := range inst.entries {
		v.invalidate()
	}
	r := u.records[inst.at]
	for i, k := range inst.keys {
		if why.values != nil && mask>>i&1 != 0 && k.obj == nil && !slices.Contains(r.dynamic, k.index) {
			r.dynamic = append(r.dynamic, k.index)
		}
	}
	if why.values == nil {
		r.failed++
	}
	u.records[inst.at] = r
}

// note records, for the report, why the keys in a mask were given up.
func (inst *instance) note(mask uint64, why demotion) {
	for i, k := range inst.keys {
		if mask>>i&1 != 0 && (why.grew || why.values != nil && inst.interprets) {
			why.name, why.index = k.name, i
			inst.given = append(slices.Clip(inst.given), why)
		}
	}
}

// iterate ends the path with an edge to the iteration that its keys select.
func (u *unit) iterate(inst *instance, st *state, entering bool) {
	if v := u.target(inst, st, entering); v != nil {
		u.jump(v, st)
	}
}

// target returns the iteration that the keys select, or nil if it has ended the path in another way.
func (u *unit) target(inst *instance, st *state, entering bool) *version {
	if inst.abandoned {
		// Either this version is abandoned too, or it is an entry and will be evaluated again.
		return nil
	}
	values := append(u.keyValues[:0], make([]*node, len(inst.keys))...)
	u.keyValues = values
	var dynamic uint64
	dispatch := false
	for i := range inst.keys {
		k := &inst.keys[i]
		if !inst.holds(i) {
			continue
		}
		n, at := u.locate(st, k)
		switch {
		case n != nil && !n.dynamic():
			values[i] = n
		case n != nil && n.parts != nil && (k.lead || k.named):
			u.noteJump(inst, k, n, at)
			u.chooseAmong(inst, st, n, at, entering)
			return nil
		case k.lead && inst.jumps.tier != generic:
			dispatch = true
			u.noteJump(inst, k, n, at)
			inst.jumps.expect(n, entering)
		case !k.named && inst.jumps.tier == guessing:
			dynamic |= 1 << i
		}
	}
	if dynamic != 0 && !dispatch {
		why := demotion{values: make([]*node, len(values))}
		for i := range inst.keys {
			why.values[i] = u.fresh(u.locate(st, &inst.keys[i]))
		}
		if inst.iterations.count > 0 {
			u.generalize(inst, dynamic, why)
			return nil
		}
		u.reconsiderFrames(inst, dynamic)
		inst.mask |= dynamic
		inst.note(dynamic, why)
	}
	return u.iteration(inst, st, values, dispatch)
}

// iteration returns the version for the keys' values, or nil if the loop has had to be generalized.
func (u *unit) iteration(inst *instance, st *state, values []*node, dispatch bool) *version {
	u.buffer = u.buffer[:0]
	for _, n := range values {
		u.buffer.value(n)
	}
	v := inst.iterations.find(values, u.buffer)
	if (v == nil || !inst.interprets) && inst.overgrown() {
		if mask := inst.culprits(); mask != 0 {
			u.generalize(inst, mask, demotion{grew: true})
			return nil
		}
		inst.pardons++
	}
	if v != nil {
		return v
	}
	outside := *st
	outside.iter = inst.outer
	v = u.newVersion(&outside)
	v.loop, v.level, v.dispatcher = inst, v.level+1, dispatch
	v.trials = inst.outerTrial
	inst.iterations.add(values, u.buffer, v)
	if dispatch {
		v.order = math.MaxInt64
		inst.jumps.dispatchers = append(inst.jumps.dispatchers, v)
	} else if i := slices.IndexFunc(values, func(n *node) bool { return n != nil }); i >= 0 {
		v.order = int64(values[i].bits)
		if values[i].at != nil {
			v.order = values[i].at.lo
		}
		u.spend(PartialNodes, 1)
		v.trial = inst.add(slices.Clone(values), u.buffer)
		if inst.loop == graph.None && st.trial != nil && st.trial != inst.outerTrial {
			// A handler earns by the dispatch that it tail-calls.
			v.trials = &link{st.trial.trial, inst.outerTrial}
		}
		v.trials = &link{v.trial, v.trials}
	}
	return v
}
