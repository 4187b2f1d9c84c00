package specialize

// A program counter that is dynamic is turned back into a static one by a switch.
//
// If every value that it may have is known, the switch is exact. Otherwise the
// path goes to a dispatcher, and through up to three tiers of the loop, each an
// instance of its own so that the slower never widens the faster. The first tests
// the likely targets: the addresses that the loop has saved to memory, and zero on
// entry. The second has a version for every index of the code, and no other key.
// The last is the interpreter itself.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

type tier uint8

const (
	guessing tier = iota
	complete
	generic
)

// The longest code that gets a complete jump table, without and with saved addresses to try first.
const (
	maxTable         = 1 << 13
	maxFallbackTable = 1 << 8
)

// jumpTargets is what an instance knows of where its computed jumps go.
type jumpTargets struct {
	tier           tier
	faster, slower *instance
	dispatchers    []*version
	saved          []savedAddress
	seen           map[string]bool
	addends        []uint64 // what is added to a saved address on its way to the header
	start          bool     // whether the loop is entered with a dynamic program counter
	bound          int64    // the length of the code
}

// A savedAddress is the keys of an iteration with one replaced by a value that went to memory.
type savedAddress struct {
	keys  []*node
	index int
}

func (j *jumpTargets) changed() {
	for _, v := range j.dispatchers {
		v.invalidate()
	}
}

// expect notes how the dynamic program counter n, which may be nil, arrives.
func (j *jumpTargets) expect(n *node, entering bool) {
	var addend uint64
	if n != nil && n.form == result && n.def.op == op.Add && n.def.args[1].form == constant {
		addend = n.def.args[1].bits
	}
	if entering && !j.start || !slices.Contains(j.addends, addend) {
		j.start = j.start || entering
		if !slices.Contains(j.addends, addend) {
			j.addends = append(j.addends, addend)
		}
		j.changed()
	}
}

// interpreter returns the iteration of the innermost interpreter's loop, or nil.
func (u *unit) interpreter() *version {
	iter := u.enclosing()
	for iter != nil && !iter.loop.interprets {
		iter = iter.parent
	}
	return iter
}

// trace makes the static program counters of the iteration that is starting recognizable wherever they go.
func (u *unit) trace(v *version, st *state) {
	for i := range v.loop.keys {
		k := &v.loop.keys[i]
		if n := v.trial.keys[i]; n != nil && n.form == constant && (k.lead || k.named && i == 0) {
			now, at := u.locate(st, k)
			// A key behind a ref is nowhere once paths with different refs have met.
			if now == nil || now.key == uint8(i+1) && now.origin == 0 {
				continue
			}
			traced := &node{typ: n.typ, bits: n.bits, key: uint8(i + 1)}
			if at.obj == nil {
				live := &u.fn.regs[st.at.live[at.index]]
				*live = u.with(*live, at.path, traced)
			} else if at.obj.kind != constantData {
				u.mem.set(u.token, at.obj, at.offset, traced)
			}
		}
	}
}

// save notes that n, a constant computed from a program counter, has been stored outside the key cells.
func (u *unit) save(n *node) {
	iter, index := u.interpreter(), int(n.key-1)
	if iter == nil || iter.trial == nil || index >= len(iter.trial.keys) || iter.trial.keys[index] == nil || iter.loop.jumps.tier != guessing {
		return
	}
	keys := make([]*node, len(iter.trial.keys))
	u.buffer = u.buffer[:0]
	for i, k := range iter.loop.keys {
		if i == index {
			keys[i] = scalar(k.typ, k.typ.Kind().Wrap(n.bits))
		} else if k.lead || k.typ.Kind().IsView() && k.marks&fromTable != 0 {
			keys[i] = iter.trial.keys[i]
		}
		u.buffer.value(keys[i])
	}
	if j := &iter.loop.jumps; !j.seen[string(u.buffer)] && iter.loop.keys[index].typ.Kind().IsInt() {
		if j.seen == nil {
			j.seen = map[string]bool{}
		}
		j.seen[string(u.buffer)] = true
		j.saved = append(j.saved, savedAddress{keys, index})
		j.changed()
	}
}

// measure notes that the generic interpreter reads its opcodes from so many elements.
func (u *unit) measure(length int64) {
	if iter := u.interpreter(); iter != nil && iter.loop.jumps.tier == generic {
		if j := &iter.loop.jumps.faster.jumps; length > j.bound {
			j.bound = length
			j.changed()
		}
	}
}

// chooseAmong switches on a key whose every value is known.
func (u *unit) chooseAmong(inst *instance, st *state, n *node, at location, entering bool) {
	for i, b := range u.switchOn(u.fresh(n, at), n.parts[:len(n.parts)-1]) {
		u.out = b
		u.iterate(inst, u.assume(*st, at, n.parts[i]), entering)
	}
}

// switchOn ends the current block with a switch, and returns a block for each constant and one for the rest.
func (u *unit) switchOn(n *node, constants []*node) []*block {
	cases := make([]uint64, len(constants))
	for i, c := range constants {
		cases[i] = c.bits
	}
	return u.branch(core.Switch, n, cases, len(cases)+1)
}

// dispatch drafts the code of a dispatcher.
func (u *unit) dispatch(v *version) {
	inst, j := v.loop, &v.loop.jumps
	var targets [][]*node
	switch {
	case j.tier == guessing:
		targets = inst.likelyTargets()
	case j.bound <= maxFallbackTable || j.bound <= maxTable && len(j.faster.jumps.saved) == 0:
		i := slices.IndexFunc(inst.keys, func(k key) bool {
			n, _ := u.locate(&v.entry, &k)
			return k.lead && k.typ.Kind().IsInt() && (n == nil || n.dynamic())
		})
		if i >= 0 {
			k := &inst.keys[i]
			for pc := uint64(0); pc < uint64(j.bound) && k.typ.Kind().Wrap(pc) == pc; pc++ {
				targets = append(targets, make([]*node, len(inst.keys)))
				targets[pc][i] = scalar(k.typ, pc)
			}
		}
	}
	u.test(inst, u.snapshot(v.entry.at, nil), targets, 0)
}

func (inst *instance) likelyTargets() (targets [][]*node) {
	for _, s := range inst.jumps.saved {
		for _, addend := range inst.jumps.addends {
			keys, pc := slices.Clone(s.keys), s.keys[s.index]
			keys[s.index] = scalar(pc.typ, pc.typ.Kind().Wrap(pc.bits+addend))
			targets = append(targets, keys)
		}
	}
	if inst.jumps.start {
		keys := make([]*node, len(inst.keys))
		for i, k := range inst.keys {
			if k.typ.Kind().IsInt() {
				keys[i] = zeroOf(k.typ)
			}
		}
		targets = append(targets, keys)
	}
	return targets
}

// test drafts the tests of the keys from i on, which lead to one of the targets or else to the next tier.
// In a target, nil stands for any value.
func (u *unit) test(inst *instance, st *state, targets [][]*node, i int) {
	switch {
	case len(targets) == 0:
		u.iterate(u.slower(inst), st, false)
		return
	case i == len(inst.keys):
		u.iterate(inst, st, false)
		return
	}
	k := &inst.keys[i]
	n, at := u.locate(st, k)
	open := slices.ContainsFunc(targets, func(t []*node) bool { return t[i] == nil })
	switch {
	case !inst.holds(i) || n != nil && !n.dynamic() || open && !k.lead:
		u.test(inst, st, targets, i+1)
		return
	case at.obj != nil:
		n = u.loadKey(inst, st, k, at)
	}
	var values []*node
	var groups [][][]*node
	index := map[string]int{}
	for _, t := range targets {
		u.buffer = u.buffer[:0]
		u.buffer.value(t[i])
		if t[i] == nil || n == nil || !testable(t[i]) {
			continue
		}
		g, ok := index[string(u.buffer)]
		if !ok {
			g, values, groups = len(values), append(values, t[i]), append(groups, nil)
			index[string(u.buffer)] = g
		}
		groups[g] = append(groups[g], t)
	}
	for g, b := range u.tell(n, values) {
		u.out = b
		if g == len(values) {
			u.test(inst, st, nil, 0)
		} else {
			u.test(inst, u.assume(*st, at, values[g]), groups[g], i+1)
		}
	}
}

func testable(n *node) bool {
	return n.typ.Kind().IsInt() || n.form == view && (n.typ.Kind() == op.Ref || n.at.length > 0)
}

// tell returns a block for when n has each of the values, and one for when it has none.
func (u *unit) tell(n *node, values []*node) (blocks []*block) {
	if len(values) > 0 && n.typ.Kind().IsInt() {
		return u.switchOn(n, values)
	}
	for _, v := range values {
		x, y, cond := n, v, u.truth(true)
		if t := n.typ; t.Kind() != op.Ref {
			// Only views of one size are indexed, so that the test cannot trap.
			cond = u.pure(op.Eq, 0, core.Bool, u.pure(op.Len, 0, core.Int, n), integer(v.at.length))
			if t.Kind() == op.Slice {
				room := u.pure(op.Eq, 0, core.Bool, u.pure(op.Cap, 0, core.Int, n), integer(v.capacity()))
				cond = u.pure(op.And, 0, core.Bool, cond, room)
			}
			ref := core.ViewOf(op.Ref, t.Elem(), false)
			x, y = u.pure(op.Index, 0, ref, u.pure(op.Select, 0, t, cond, n, v), integer(0)), refTo(ref, v.at.obj, v.at.lo)
		}
		arms := u.branch(core.Branch, u.pure(op.And, 0, core.Bool, cond, u.pure(op.Same, 0, core.Bool, x, y)), nil, 2)
		blocks, u.out = append(blocks, arms[0]), arms[1]
	}
	return append(blocks, u.out)
}

// loadKey returns the dynamic value of a key's cell, or nil if there is no way to it.
func (u *unit) loadKey(inst *instance, st *state, k *key, at location) *node {
	if n := u.known(&st.mem, at.obj, at.offset, k.typ); n != nil {
		return u.refresh(n, cellSlot(at.obj, at.offset))
	}
	if self := at.obj.self; self != nil && self.typ.Kind() == op.Ref {
		if _, checked := st.mem.find(at.obj); !checked {
			arms := u.branch(core.Branch, u.pure(op.IsNil, 0, core.Bool, self), nil, 2)
			u.out = arms[0]
			u.test(inst, st, nil, 0)
			u.out = arms[1]
		}
	}
	if k.typ.HasViews() {
		return nil
	}
	return u.reload(at.obj, at.offset, k.typ)
}

// slower returns the next tier of a loop.
func (u *unit) slower(inst *instance) *instance {
	j := &inst.jumps
	if j.slower == nil {
		j.slower = &instance{
			group: group{keys: inst.keys, mask: inst.mask, trips: inst.trips, directed: inst.directed, where: inst.where},
			at:    inst.at, loop: inst.loop, identity: inst.identity + "+", outer: inst.outer, outerTrial: inst.outerTrial,
			interprets: true, jumps: jumpTargets{tier: j.tier + 1, faster: inst},
		}
		for i, k := range inst.keys {
			if table := k.typ.Kind().IsView() && k.marks&fromTable != 0; !table && (!k.lead || j.tier == complete) {
				j.slower.mask |= 1 << i
			}
		}
		u.register(j.slower)
	}
	j.slower.entries = append(j.slower.entries, u.current)
	return j.slower
}

// enumerate turns a dynamic index into a short table of code, as in an indirect
// call, into a switch, and follows a path for each element. It reports whether it did.
func (u *unit) enumerate(in *core.Instr, t *core.Type, table, index *node) bool {
	obj, iter := table.at.obj, u.interpreter()
	if u.enumerated || !u.relevance.selectsCode(u.fn, in) || obj.kind != constantData || obj.code || table.length() > maxFallbackTable ||
		u.plan.plain || iter != nil && iter.loop.jumps.tier != guessing {
		return false
	}
	u.enumerated = true // once in an evaluation, so that switches do not multiply
	var cases []*node
	for i := uint64(0); i < uint64(table.length()) && index.typ.Kind().Wrap(i) == i; i++ {
		cases = append(cases, scalar(index.typ, i))
	}
	resume := u.resumeOf(u.fn, u.block, u.next-1)
	for i, b := range slices.Backward(u.switchOn(index, cases)) {
		offset := table.at.lo + int64(i)*element(table.typ).Size()
		switch {
		case i == len(cases):
			u.out = b
			u.trap(op.Bounds)
		case in.Op == op.Index:
			u.pending = append(u.pending, fork{u.snapshot(resume, []*node{refTo(t, obj, offset)}), b})
		default:
			u.pending = append(u.pending, fork{u.snapshot(resume, []*node{u.initial(obj, offset, t)}), b})
		}
	}
	return true
}

// recheck follows a call that may have changed the key cells in borrowed memory,
// though it seldom does: a test of each keeps it static on the usual path.
func (u *unit) recheck(before memory, resume *point) {
	for _, c := range before.objects {
		for _, a := range c.obj.keyCells {
			old := u.known(&before, c.obj, a.offset, a.typ)
			if old == nil || old.form != constant || !a.typ.Kind().IsInt() || u.mem.cell(c.obj, a.offset) != unknownCell ||
				c.obj.self == nil || u.interpreter() == nil {
				continue
			}
			arms := u.switchOn(u.reload(c.obj, a.offset, a.typ), []*node{old})
			u.pending = append(u.pending, fork{u.snapshot(resume, nil), arms[1]})
			u.out = arms[0]
			u.mem.set(u.token, c.obj, a.offset, old)
		}
	}
}
