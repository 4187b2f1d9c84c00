package engine

// A program counter that is dynamic is made static again by a switch over its values,
// which partial evaluation calls "the trick".
//
// If every value that it may have is known, the switch is exact. Otherwise the
// path goes to a dispatcher, and through up to three tiers of the loop, each an
// instance of its own so that the slower never widens the faster. The first tests
// the likely targets: the addresses that the loop has saved to memory, and zero on
// entry. The second has a version for every index of the code, and no other key.
// The last is the interpreter itself. If a guest's calls have saved 5 and 12, its
// return, pc = stack[sp], becomes
//
//	switch pc { case 5: ...; case 12: ...; default:     first tier
//		switch pc { case 0: ...; case 1: ...; default:  second tier
//			the interpreter } }

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
)

// maxEnumerated is the longest table of code that a dynamic index is turned into a switch over: one that a byte can index.
const maxEnumerated = 1 << 8

// A jumps makes dynamic program counters static again.
type jumps struct {
	drafts *draft.Program
	policy *policy.Policy
	path   *draft.Path
	eval   *eval.Evaluator
	keys   *policy.Keys
	loops  *loops
	buffer partial.KeyBuffer
}

// dispatch drafts the code of a dispatcher.
func (jr *jumps) dispatch(v *draft.Version) {
	inst := v.Loop
	targets := inst.LikelyTargets()
	if inst.Jumps.Tier == draft.Complete {
		targets = jr.allTargets(inst, &v.Entry)
	}
	jr.test(inst, jr.path.Snapshot(v.Entry.At, nil), targets, 0)
}

// allTargets returns a target for each value of the dynamic program counter that lies in static code.
func (jr *jumps) allTargets(inst *draft.Loop, st *draft.State) (targets [][]*partial.Value) {
	i := slices.IndexFunc(inst.Keys, func(k partial.Key) bool {
		n, _ := jr.keys.Locate(st, &k)
		return k.IsCounter && k.Type.Kind().IsInt() && (n == nil || n.Dynamic())
	})
	if i < 0 {
		return nil
	}
	t := inst.Keys[i].Type
	for _, r := range inst.Jumps.Table() {
		for pc := uint64(r.Base); pc < uint64(r.Base+r.Length) && t.Kind().Wrap(pc) == pc; pc++ {
			target := make([]*partial.Value, len(inst.Keys))
			target[i] = partial.Scalar(t, pc)
			targets = append(targets, target)
		}
	}
	return targets
}

// test drafts the tests of the keys from i on, which lead to one of the targets or else to the next tier.
// In a target, nil stands for any value.
func (jr *jumps) test(inst *draft.Loop, st *draft.State, targets [][]*partial.Value, i int) {
	switch {
	case len(targets) == 0:
		jr.loops.iterate(jr.loops.slower(inst), st, false)
		return
	case i == len(inst.Keys):
		jr.loops.iterate(inst, st, false)
		return
	}
	k := &inst.Keys[i]
	n, at := jr.keys.Locate(st, k)
	open := slices.ContainsFunc(targets, func(t []*partial.Value) bool { return t[i] == nil })
	switch {
	case !inst.IsKey(i) || n != nil && !n.Dynamic() || open && !k.IsCounter:
		jr.test(inst, st, targets, i+1)
		return
	case at.Object != nil:
		n = jr.loadKey(inst, st, k, at)
	}
	var values []*partial.Value
	var groups [][][]*partial.Value
	index := map[string]int{}
	for _, t := range targets {
		jr.buffer = jr.buffer[:0]
		jr.buffer.Value(t[i])
		if t[i] == nil || n == nil || !draft.Testable(t[i]) {
			continue
		}
		g, ok := index[string(jr.buffer)]
		if !ok {
			g, values, groups = len(values), append(values, t[i]), append(groups, nil)
			index[string(jr.buffer)] = g
		}
		groups[g] = append(groups[g], t)
	}
	for g, b := range jr.path.Discriminate(n, values) {
		jr.path.Out = b
		if g == len(values) {
			jr.test(inst, st, nil, 0)
		} else {
			jr.test(inst, jr.path.Assume(*st, at, values[g]), groups[g], i+1)
		}
	}
}

// loadKey returns the dynamic value of a key's cell, or nil if there is no way to it.
func (jr *jumps) loadKey(inst *draft.Loop, st *draft.State, k *partial.Key, at partial.Location) *partial.Value {
	if n := jr.path.Space.Known(&st.Mem, at.Object, at.Offset, k.Type); n != nil {
		return jr.path.Refresh(n, partial.CellSlot(at.Object, at.Offset))
	}
	if self := at.Object.Self; self != nil && self.Type.Kind() == op.Ref {
		if _, checked := st.Mem.Find(at.Object); !checked {
			arms := jr.path.Branch(core.Branch, jr.path.Pure(op.IsNil, 0, core.Bool, self), nil, 2)
			jr.path.Out = arms[0]
			jr.test(inst, st, nil, 0)
			jr.path.Out = arms[1]
		}
	}
	if k.Type.HasViews() {
		return nil
	}
	return jr.eval.Reload(at.Object, at.Offset, k.Type)
}

// enumerable reports whether an instruction takes code from a short static table, as an indirect call does.
func (jr *jumps) enumerable(in *core.Instr, table *partial.Value) bool {
	obj, iter := table.Place.Object, jr.path.Interpreter()
	return !jr.path.Enumerated && jr.drafts.Source.Relevance.SelectsCode(jr.path.Func, in) && obj.Kind == partial.ConstantData && !obj.Code &&
		table.Length() <= maxEnumerated && !jr.policy.Plain && (iter == nil || iter.Loop.Jumps.Tier == draft.Likely)
}

// enumerate turns a dynamic index into a table into a switch, and follows a path for each element.
func (jr *jumps) enumerate(in *core.Instr, table, index *partial.Value) {
	obj, t := table.Place.Object, jr.path.Func.Types[in.Results[0]]
	jr.path.Enumerated = true // once in an evaluation, so that switches do not multiply
	var cases []*partial.Value
	for i := uint64(0); i < uint64(table.Length()) && index.Type.Kind().Wrap(i) == i; i++ {
		cases = append(cases, partial.Scalar(index.Type, i))
	}
	resume := jr.path.After()
	for i, b := range slices.Backward(jr.path.SwitchOn(index, cases)) {
		offset := table.Place.Lo + int64(i)*partial.Element(table.Type).Size()
		switch {
		case i == len(cases):
			jr.path.Out = b
			jr.path.Trap(op.Bounds)
		case in.Op == op.Index:
			jr.path.ForkAt(resume, []*partial.Value{partial.RefTo(t, obj, offset)}, b)
		default:
			jr.path.ForkAt(resume, []*partial.Value{jr.path.Space.Initial(obj, offset, t)}, b)
		}
	}
}

// guardKeys follows a call that may have changed the key cells in borrowed or lasting memory,
// though it seldom does: a test of each keeps it static on the usual path.
func (jr *jumps) guardKeys(before partial.Memory, resume *analysis.Point) {
	for _, c := range before.Objects {
		for _, a := range c.Object.KeyCells {
			old := jr.path.Space.Known(&before, c.Object, a.Offset, a.Type)
			if old == nil || old.Form != partial.Constant || !a.Type.Kind().IsInt() || jr.path.Mem.Cell(c.Object, a.Offset) != partial.UnknownCell ||
				c.Object.Self == nil && !c.Object.Lasting() || jr.path.Interpreter() == nil {
				continue
			}
			arms := jr.path.SwitchOn(jr.eval.Reload(c.Object, a.Offset, a.Type), []*partial.Value{old})
			jr.path.ForkAt(resume, nil, arms[1])
			jr.path.Out = arms[0]
			jr.path.Mem.Set(jr.path.Space.Epoch, c.Object, a.Offset, old)
		}
	}
}
