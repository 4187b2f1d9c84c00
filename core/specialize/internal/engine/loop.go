package engine

import (
	"math"
	"slices"

	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
	"github.com/residua/residua/core/support/graph"
)

// A loops finds the iteration for a path at a loop's header.
type loops struct {
	drafts    *draft.Program
	policy    *policy.Policy
	path      *draft.Path
	keys      *policy.Keys
	joins     *joins
	instances map[string]*draft.Loop
	keyValues []*partial.Value // a buffer
	buffer    partial.KeyBuffer
}

// enterLoop ends the path at a loop's header.
func (ls *loops) enterLoop(st *draft.State) {
	if from := st.Iter; from == nil || from.Loop.At != st.At {
		ls.iterate(ls.instanceFor(st), st, true)
	} else {
		ls.endIteration(from)
		ls.iterate(ls.nextTier(from.Loop), st, false)
	}
}

// endIteration generalizes all the keys of a loop if nothing static can end it.
func (ls *loops) endIteration(v *draft.Version) {
	if t, inst := v.Member, v.Loop; t != nil && !inst.Interprets && !t.Tested && !t.Productive && !inst.Abandoned {
		ls.generalize(inst, math.MaxUint64, draft.LostKey{})
	}
}

// maxRun is the most iterations that one evaluation runs through. It bounds the work that is
// repeated when a second path comes to one of them, and is longer than most basic blocks of a guest.
const maxRun = 48

// mayRunOn reports whether the path is the version's only one, and short.
func (ls *loops) mayRunOn() bool {
	return ls.path.Out == ls.path.Current.Code && len(ls.path.Current.Passed) < maxRun
}

// repeat takes the path round its loop, with transition compression: it goes on into the
// next iteration as part of the current version, which spares a straight run of guest code
// the cost of stopping. If a second path comes there, the first has to stop there too.
// The state is a buffer, and no snapshot yet.
func (ls *loops) repeat(st *draft.State) {
	host, inst := ls.path.Current, st.Iter.Loop
	ls.endIteration(st.Iter)
	if inst.Jumps.Tier == draft.Generic || !ls.allKeysStatic(inst, st) {
		ls.iterate(ls.nextTier(inst), ls.path.Snapshot(st.At, nil), false)
		return
	}
	v := ls.target(inst, st, false)
	switch {
	case v == nil:
	case v.Body != nil || v.Outside || v.Member == nil || v.Host != nil && v.Stamp == v.Host.Stamp && (!v.Host.Dirty || v.Host == host):
		ls.joins.goTo(v, ls.path.Snapshot(st.At, nil))
	default:
		ls.path.RunThrough(v)
		ls.begin(v, st)
	}
}

func (ls *loops) allKeysStatic(inst *draft.Loop, st *draft.State) bool {
	for i := range inst.Keys {
		if n, _ := ls.keys.Locate(st, &inst.Keys[i]); inst.IsKey(i) && (n == nil || n.Dynamic()) {
			return false
		}
	}
	return true
}

// begin starts an iteration from a state that has been resumed.
func (ls *loops) begin(v *draft.Version, st *draft.State) {
	if v.Member == nil {
		return
	} else if ls.path.First {
		v.Member.Group.Started++
	}
	ls.tagCounters(v, st)
}

// tagCounters makes the static program counters of the iteration that is starting recognizable wherever they go.
func (ls *loops) tagCounters(v *draft.Version, st *draft.State) {
	for i := range v.Loop.Keys {
		k := &v.Loop.Keys[i]
		if n := v.Member.Keys[i]; n != nil && n.Form == partial.Constant && (k.IsCounter || k.Named && i == 0) {
			now, at := ls.keys.Locate(st, k)
			// A key behind a ref is nowhere once paths with different refs have met.
			if now == nil || now.Counter == uint8(i+1) && now.Origin == 0 {
				continue
			}
			traced := &partial.Value{Type: n.Type, Bits: n.Bits, Counter: uint8(i + 1)}
			if at.Object == nil {
				live := &ls.path.Regs[st.At.Live[at.Index]]
				*live = ls.path.With(*live, at.Path, traced)
			} else if at.Object.Kind != partial.ConstantData {
				ls.path.Mem.Set(ls.path.Space.Epoch, at.Object, at.Offset, traced)
			}
		}
	}
}

func (ls *loops) instanceFor(st *draft.State) *draft.Loop {
	f := st.At.Func
	loop := f.Info[st.At.Block].Loop
	info := f.LoopInfo(loop)
	if ls.policy.IsDirected(st.At) {
		info = &analysis.LoopInfo{Fetches: true}
	}
	scope := ls.joins.scopeOf(st.Iter, st.Caller)
	b := ls.joins.startKey(scope, st.At)
	common := len(*b)
	ls.keys.AppendInvariants(b, st, info)
	if ls.instances[string(*b)] == nil && len(*b) > common {
		ls.joins.limit(b, common, -scope-1, st)
	}
	inst := ls.instances[string(*b)]
	if inst == nil {
		inst = &draft.Loop{At: st.At, Loop: loop, Identity: string(*b), Outer: st.Iter, OuterNest: st.Nest, Interprets: info.Fetches}
		ls.open(inst, st, info)
	}
	if n := len(inst.Entries); n == 0 || inst.Entries[n-1] != ls.path.Current {
		inst.Entries = append(inst.Entries, ls.path.Current)
	}
	return inst
}

func (ls *loops) open(inst *draft.Loop, st *draft.State, info *analysis.LoopInfo) {
	inst.Keys = ls.keys.ChooseKeys(st, info)
	inst.Directed = slices.ContainsFunc(inst.Keys, func(k partial.Key) bool { return k.Named })
	inst.Where = partial.Position{Pos: st.At.Func.PosOf(st.At.Block)}
	inst.Trips = policy.TripsFor(inst.Keys, info)
	ls.register(inst)
}

func (ls *loops) register(inst *draft.Loop) {
	ls.instances[inst.Identity] = inst
	ls.drafts.Groups = append(ls.drafts.Groups, &inst.Group)
}

// generalize abandons an instance for one without some of its keys.
func (ls *loops) generalize(inst *draft.Loop, mask uint64, why draft.LostKey) {
	ls.keys.Generalizing(inst, mask)
	next := &draft.Loop{
		Group: inst.Without(mask),
		At:    inst.At, Loop: inst.Loop, Identity: inst.Identity, Outer: inst.Outer, OuterNest: inst.OuterNest,
		Interprets: inst.Interprets, Lost: inst.Lost, Jumps: draft.JumpTargets{Tier: inst.Jumps.Tier, Faster: inst.Jumps.Faster},
	}
	next.Note(mask&^inst.Generalized, why)
	inst.Abandoned, inst.Members = true, nil
	if faster := inst.Jumps.Faster; faster != nil {
		faster.Jumps.Slower = next
	}
	ls.register(next)
	for _, v := range inst.Entries {
		v.Invalidate()
	}
}

// iterate ends the path with an edge to the iteration that its keys select.
func (ls *loops) iterate(inst *draft.Loop, st *draft.State, entering bool) {
	v := ls.target(inst, st, entering)
	if v != nil {
		ls.joins.goTo(v, st)
	}
}

// target returns the iteration that the keys select, or nil if it has ended the path in another way.
func (ls *loops) target(inst *draft.Loop, st *draft.State, entering bool) *draft.Version {
	if inst.Abandoned {
		// Either this version is abandoned too, or it is an entry and will be evaluated again.
		return nil
	}
	values := append(ls.keyValues[:0], make([]*partial.Value, len(inst.Keys))...)
	ls.keyValues = values
	var dynamic uint64
	dispatch := false
	for i := range inst.Keys {
		k := &inst.Keys[i]
		if !inst.IsKey(i) {
			continue
		}
		n, at := ls.keys.Locate(st, k)
		switch {
		case n != nil && !n.Dynamic():
			values[i] = n
		case n != nil && n.Parts != nil && (k.IsCounter || k.Named):
			ls.path.NoteJump(inst, k, n, at)
			ls.chooseAmong(inst, st, n, at, entering)
			return nil
		case k.IsCounter && inst.Jumps.Tier != draft.Generic:
			dispatch = true
			ls.path.NoteJump(inst, k, n, at)
			inst.Jumps.Expect(n, entering)
		case !k.Named && inst.Jumps.Tier == draft.Likely:
			dynamic |= 1 << i
		}
	}
	if dynamic != 0 && !dispatch {
		why := draft.LostKey{Values: make([]*partial.Value, len(values))}
		for i := range inst.Keys {
			why.Values[i] = ls.path.Fresh(ls.keys.Locate(st, &inst.Keys[i]))
		}
		if inst.Iterations.Count > 0 {
			ls.generalize(inst, dynamic, why)
			return nil
		}
		ls.keys.Generalizing(inst, dynamic)
		inst.Generalized |= dynamic
		inst.Note(dynamic, why)
	}
	return ls.iteration(inst, st, values, dispatch)
}

// chooseAmong switches on a key whose every value is known.
func (ls *loops) chooseAmong(inst *draft.Loop, st *draft.State, n *partial.Value, at partial.Location, entering bool) {
	for i, b := range ls.path.SwitchOn(ls.path.Fresh(n, at), n.Parts[:len(n.Parts)-1]) {
		ls.path.Out = b
		ls.iterate(inst, ls.path.Assume(*st, at, n.Parts[i]), entering)
	}
}

// iteration returns the version for the keys' values, or nil if the loop has had to be generalized.
func (ls *loops) iteration(inst *draft.Loop, st *draft.State, values []*partial.Value, dispatch bool) *draft.Version {
	ls.buffer = ls.buffer[:0]
	for _, n := range values {
		ls.buffer.Value(n)
	}
	v := inst.Iterations.Find(values, ls.buffer)
	if v == nil || !inst.Interprets {
		mask := inst.Review()
		if mask != 0 {
			ls.generalize(inst, mask, draft.LostKey{Grew: true})
			return nil
		}
	}
	if v != nil {
		return v
	}
	outside := *st
	outside.Iter = inst.Outer
	v = ls.path.Residual.NewVersion(&outside)
	v.Loop, v.Level, v.Dispatcher = inst, v.Level+1, dispatch
	v.Nest = inst.OuterNest
	ls.drafts.Label(v, values)
	inst.Iterations.Add(values, ls.buffer, v)
	if dispatch {
		v.Order = math.MaxInt64
		inst.Jumps.Dispatchers = append(inst.Jumps.Dispatchers, v)
	} else if i := slices.IndexFunc(values, func(n *partial.Value) bool { return n != nil }); i >= 0 {
		v.Order = int64(values[i].Bits)
		if values[i].Place != nil {
			v.Order = values[i].Place.Lo
		}
		ls.drafts.Meter.Spend(budget.PartialNodes, 1)
		v.Member = inst.Add(slices.Clone(values), ls.buffer)
		if inst.Loop == graph.None && st.Nest != nil && st.Nest != inst.OuterNest {
			// A handler is made productive by the dispatch that it tail-calls.
			v.Nest = &growth.Nest{Member: st.Nest.Member, Outer: inst.OuterNest}
		}
		v.Nest = &growth.Nest{Member: v.Member, Outer: v.Nest}
	}
	return v
}
