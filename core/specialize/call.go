package specialize

// A call is either unfolded, which continues the path in the callee, or goes to a
// residual function that is shared by all calls with the same keys.

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

const (
	maxDepth = 256 // of unfolded calls

	// The sizes up to which a helper is unfolded, whatever it is given, and when some scalar is static.
	smallHelper  = 48
	mediumHelper = 256
	// smallBody is the residual size up to which a recursive call with static keys is unfolded at every site.
	smallBody = 64
)

// A family is the versions of one source function.
type family struct {
	group
	trials map[string]*trial
	units  map[string]*unit
	steers bool // whether a key leads through static data
}

func (u *unit) call(f *function, args []*node) {
	resume := u.resumeOf(u.fn, u.block, u.next-1)
	permitted := u.depth() < maxDepth && (u.policy != Strict || f.effects == 0 && !u.plan.preserved[resume])
	if !f.recursive && permitted && u.worthUnfolding(f, args) {
		u.unfold(f, args, resume, u.trial)
		return
	}
	args = slices.Clone(args)
	member := u.memberFor(f, args)
	if f.recursive && permitted && !runsGuestFunction(f, args) && u.unfoldsRecursion(member, resume) {
		u.charge()
		u.unfold(f, args, resume, &link{member, u.trial})
		return
	}
	if member != nil && f.recursive {
		member.shared = true
	}
	before := u.snapshot(resume, make([]*node, resume.defined))
	results, ok := u.invoke(f, member, args, false)
	u.running = ok
	if ok {
		u.restore(resume, before.values, 0, false)
		u.define(resume.live[:resume.defined], results)
		u.recheck(before.mem, resume)
	}
}

func (u *unit) worthUnfolding(f *function, args []*node) bool {
	if f.size <= smallHelper && !f.hasLoops || u.policy == Strict {
		return true
	} else if u.plan.plain || f.size >= maxUnfoldedSize {
		return false
	}
	static, tracked, dynamic := false, false, false
	for _, arg := range args {
		arg.eachLeaf(func(n *node) {
			obj := n.object()
			static, dynamic = static || !n.dynamic(), dynamic || n.dynamic() || obj != nil && obj.kind != constantData
			tracked = tracked || obj != nil && (obj.kind != borrowed || len(obj.keyCells) > 0) || n.at != nil && n.at.fixed != nil
		})
	}
	if !dynamic && f.hasLoops {
		return false // Its version runs once for all the calls with these arguments.
	}
	return tracked || f.size <= smallHelper || static && f.size <= mediumHelper
}

// runsGuestFunction reports whether f is an interpreter that keeps its state to itself.
// Each guest function then becomes one residual function, which the optimizer may inline.
func runsGuestFunction(f *function, args []*node) bool {
	return slices.ContainsFunc(f.loops, func(l loopInfo) bool { return l.fetches }) &&
		!slices.ContainsFunc(args, func(n *node) bool { return n.form == view && n.typ.Kind() == op.Ref && n.at.obj.kind == scratch })
}

// unfoldsRecursion reports whether to unfold a recursive call, as of a tree
// walker on a child. That happens at the first site, and at others while it is small.
func (u *unit) unfoldsRecursion(member *trial, resume *point) bool {
	if member == nil || member.shared || u.plan.plain {
		return false
	}
	site, inCaller := uint64(resume.id), true
	for l := u.trial; l != nil; l = l.outer {
		if l.trial == member {
			return false
		} else if inCaller {
			site, inCaller = site*1099511628211^l.hash, !l.call
		}
	}
	if n := len(member.sites); n == 0 {
		member.sites = map[uint64]bool{}
	} else if !member.sites[site] && member.size > n*smallBody {
		return false
	}
	member.sites[site] = true
	return true
}

func (u *unit) unfold(f *function, args []*node, resume *point, trial *link) {
	if u.first {
		u.spend(HelperUnfolds, 1)
	}
	values := u.capture(resume, nil)
	clear(values[:resume.defined])
	at := u.position()
	c := u.chains[at]
	if c == nil {
		c = &chain{position: at}
		u.chains[at] = c
	}
	u.caller = &frame{
		at: resume, values: values, caller: u.caller, iter: u.iter, trial: u.trial, inner: trial, chain: c,
		stamp: u.current.stamp, depth: u.depth(), level: u.level(),
	}
	f.prepare()
	u.fn, u.block, u.next, u.iter, u.trial, u.lastOrigin = f, 0, 0, nil, trial, 0
	u.define(f.Params(), args)
}

func (u *unit) leaveFunction(results []*node) {
	f := u.caller
	if f == nil {
		u.finish(slices.Clone(results))
		return
	}
	left := u.iter != nil
	meets := u.fn.manyExits || left || u.enumerated
	u.mem.release(u.depth())
	u.caller, u.iter, u.trial, u.split = f.caller, f.iter, f.trial, u.split || left
	u.restore(f.at, f.values, f.depth, f.stamp != u.current.stamp)
	u.define(f.at.live[:f.at.defined], results)
	if meets && u.split {
		u.running = false
		u.join(u.snapshot(f.at, nil))
	}
}

// tailCall replaces the current frame, so that a cycle of tail calls becomes a loop.
func (u *unit) tailCall(f *function, args []*node) {
	u.running = false
	if u.policy == Strict && u.caller == nil {
		u.invoke(f, u.memberFor(f, args), args, true)
		return
	}
	u.mem.release(u.depth())
	st := u.snapshot(u.entryOf(f, 0), args)
	for st.iter != nil && st.iter.loop.outer != nil {
		st.iter = st.iter.loop.outer
	}
	if st.iter != nil && st.iter.loop.at == st.at {
		u.enterLoop(st)
		return
	}
	outside := *st
	outside.iter, outside.trial = nil, u.root.trials
	if u.caller != nil {
		outside.trial = u.caller.inner
	}
	st.iter = nil
	u.iterate(u.instanceFor(&outside), st, true)
}

func (u *unit) familyOf(f *function) *family {
	if fam := u.families[f]; fam != nil {
		return fam
	}
	fam := &family{trials: map[string]*trial{}, units: map[string]*unit{}}
	fam.mask, fam.trips, fam.where = u.plan.masks[f], tableTrips, position{pos: f.Pos}
	for i, v := range f.Params() {
		fam.keys = u.appendKeys(fam.keys, f, i, v, steering)
	}
	for i, p := range u.pointees(f) {
		if p.marks&steering != 0 {
			name := f.name(f.Params()[p.param]) + p.name
			fam.keys = append(fam.keys, key{name: name, typ: p.typ, marks: p.marks, location: location{index: -1 - i}})
		}
	}
	fam.steers = len(fam.keys) > 0
	for i, v := range f.Params() {
		if !f.recursive {
			fam.keys = append(fam.keys, key{name: f.name(v), typ: f.Types[v], location: location{index: i}})
		} else if !fam.steers {
			fam.keys = u.appendKeys(fam.keys, f, i, v, counter)
		}
	}
	fam.keys = fam.keys[:min(len(fam.keys), maxKeys)]
	if u.plan.plain {
		fam.mask = math.MaxUint64
	}
	u.families[f], u.groups = fam, append(u.groups, &fam.group)
	return fam
}

// memberFor returns the trial for the keys of a call, or nil if none is static.
func (u *unit) memberFor(f *function, args []*node) *trial {
	fam, fields := u.familyOf(f), u.staticFields(f, args)
	values, static := make([]*node, len(fam.keys)), false
	u.buffer = u.buffer[:0]
	for i := range fam.keys {
		if k := &fam.keys[i]; fam.holds(i) && k.index < 0 {
			values[i] = fields[-1-k.index]
		} else if fam.holds(i) {
			if n := u.variable(args, k); n != nil {
				values[i] = portable(n)
			}
		}
		u.buffer.value(values[i])
		static = static || values[i] != nil && !values[i].dynamic()
	}
	if !static {
		return nil
	}
	for l := u.trial; l != nil && !fam.steers; l = l.outer {
		if l.group == &fam.group && l.forked && !l.earned {
			u.giveUp(f, math.MaxUint64) // The recursion is not under static control.
		}
	}
	member := fam.trials[string(u.buffer)]
	if member == nil {
		if f.recursive && fam.overgrown() || len(fam.members) > freeTrips && fam.overgrown() {
			if mask := fam.culprits(); mask != 0 {
				u.giveUp(f, mask)
			}
			fam.pardons++
		}
		member = fam.add(values, u.buffer)
		member.call, fam.trials[string(u.buffer)] = true, member
		fam.started++
	}
	return member
}

// invoke emits a call of a residual function. It returns the results, or false if none come back.
func (u *unit) invoke(f *function, member *trial, args []*node, tail bool) (results []*node, ok bool) {
	fields := u.staticFields(f, args)
	u.promote(f, args)
	callee := u.unitFor(f, member, args, fields)
	if !callee.active {
		callee.drain()
		u.token++
	}
	callee.callers = append(callee.callers, u.current)
	if callee.returns && !callee.noisy && !callee.active && u.policy != Strict &&
		!slices.ContainsFunc(callee.results, func(n *node) bool { return !n.static() }) {
		return callee.results, true
	}
	u.emit(op.Call, 0, nil, true, args...)
	in := u.out.instrs[len(u.out.instrs)-1]
	in.callee = callee
	if tail {
		u.out.instrs = u.out.instrs[:len(u.out.instrs)-1]
		u.out.kind, u.out.call, u.out.pos = core.TailCall, in, in.pos
	}
	if tail || !callee.returns {
		return nil, false
	}
	u.handOver(args, f.effects&(op.Writes|op.CallsHost) != 0, f.Results)
	for i, p := range u.pointees(f) {
		if ref := args[p.param]; i < len(callee.fieldsOut) && ref.exact() && ref.at.obj.kind != constantData {
			if n := callee.fieldsOut[i]; n != nil && !n.dynamic() {
				u.mem.set(u.token, ref.at.obj, ref.at.lo+p.offset, n)
			}
		}
	}
	for _, signature := range callee.results {
		results = append(results, u.receive(in, signature))
	}
	return results, true
}

// receive returns the value of a call's result that has the given signature.
func (u *unit) receive(call *instr, signature *node) *node {
	if signature.compound() {
		return rebuild(signature, func(_ int, part *node) *node { return u.receive(call, part) })
	} else if !signature.dynamic() {
		return signature
	}
	n := &node{typ: signature.typ, form: result, def: call, stamp: u.current.stamp}
	call.results = append(call.results, n)
	return n
}

// handOver accounts for what code that is not evaluated here may do with its arguments.
func (u *unit) handOver(args []*node, writes bool, results []*core.Type) {
	if !writes && !slices.ContainsFunc(results, (*core.Type).HasViews) {
		return
	}
	for _, arg := range args {
		u.escape(arg)
		if t := arg.typ; t.HasViews() && (!t.Kind().IsView() || t.Elem().HasViews()) {
			u.publish()
		}
	}
	if writes {
		u.clobber(nil)
	}
}

func (u *unit) callHost(in *core.Instr, args []*node) {
	types := u.program.Hosts[in.Imm].Results
	u.emit(op.CallHost, in.Imm, nil, true, args...)
	call, before := u.out.instrs[len(u.out.instrs)-1], u.mem
	u.token++
	u.handOver(args, true, types)
	for i, signature := range holes(types) {
		u.fn.regs[in.Results[i]] = u.receive(call, signature)
	}
	u.recheck(before, u.resumeOf(u.fn, u.block, u.next-1))
}

// unitFor returns the residual function for a call, with its signature widened to cover it.
func (u *unit) unitFor(f *function, member *trial, args, fields []*node) *unit {
	signature, aliases := portables(args), map[slot]slot{}
	holders := map[*node]slot{}
	var b keyBuffer
	if member != nil {
		for _, n := range member.keys {
			b.value(n)
		}
	}
	b.number(-1)
	for i, arg := range args {
		if !arg.typ.Equal(f.Types[f.Params()[i]]) {
			b.number(int64(i))
			b.number(int64(arg.typ.NumFields()))
		} else if arg.at != nil && arg.at.fixed != nil {
			signature[i].at = &place{fixed: arg.at.fixed}
			b.number(int64(i))
			b.number(int64(-1 - arg.at.fixed.id))
		}
		u.eachHole(signature[i], arg, slot{index: int64(i)}, func(s slot, n *node) {
			if first, ok := holders[n]; !ok {
				holders[n] = s
			} else if n.at == nil || n.at.fixed == nil {
				aliases[s] = first
				for _, number := range []int64{-1 - s.index, int64(s.path), first.index, int64(first.path)} {
					b.number(number)
				}
			}
		})
	}
	fam := u.familyOf(f)
	callee := fam.units[string(b)]
	if callee == nil {
		u.spend(PartialNodes, len(args))
		callee = u.newUnit(f)
		callee.params, callee.fieldsIn, callee.aliases = signature, fields, aliases
		if member != nil {
			callee.root.trials = &link{trial: member}
		}
		fam.units[string(b)] = callee
		if u.policy == Strict {
			callee.returns, callee.results = true, holes(f.Results)
		}
		return callee
	}
	m := merger{unit: u}
	var a, c bool
	callee.params, a = m.values(callee.params, signature)
	callee.fieldsIn, c = m.values(callee.fieldsIn, fields)
	if a || c {
		callee.root.invalidate()
	}
	return callee
}
