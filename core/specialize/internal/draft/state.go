package draft

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/support/graph"
)

// A State is all that is known at a point of one path.
type State struct {
	At     *analysis.Point  // where a snapshot was taken
	Values []*partial.Value // of At.Live
	Caller *Frame           // nil unless the function is being unfolded
	Mem    partial.Memory
	Iter   *Version // the iteration of the innermost loop in this function, or nil
	Nest   *growth.Nest
}

// A Frame is the state of a function that is waiting for an unfolded call.
type Frame struct {
	At     *analysis.Point
	Values []*partial.Value // of At.Live; nil for the results
	Caller *Frame
	Iter   *Version
	Nest   *growth.Nest
	Inner  *growth.Nest   // the members that the callee starts in
	chain  *partial.Chain // the calls that the callee's positions are inlined into
	Stamp  int32          // the evaluation that its dynamic values belong to
	Depth  int32
	level  int32
	Scope  int32 // the identity of the call, once it is needed
}

// Depth returns the number of frames below the function.
func (st *State) Depth() int32 {
	if st.Caller == nil {
		return 0
	}
	return st.Caller.Depth + 1
}

// level grows with the nesting of calls and loops, and is even.
func (st *State) level() int32 {
	switch {
	case st.Iter != nil:
		return st.Iter.Level + 1
	case st.Caller != nil:
		return st.Caller.level + 2
	}
	return 0
}

// Enclosing returns the iteration of the innermost loop, in whichever frame.
func (st *State) Enclosing() *Version {
	iter := st.Iter
	for f := st.Caller; iter == nil && f != nil; f = f.Caller {
		iter = f.Iter
	}
	return iter
}

// Leave takes st out of the loops that do not hold the block that it has reached.
func (st *State) Leave(f *analysis.Func, info *analysis.BlockInfo, b core.BlockID) (left bool) {
	for st.Iter != nil {
		inst := st.Iter.Loop
		if inst.Loop == info.Loop || inst.Loop == graph.None || f.CFG.InLoop(inst.Loop, b) {
			break
		}
		st.Iter, st.Nest, left = inst.Outer, inst.OuterNest, true
	}
	return left
}

// merge widens st to cover another state at the same point, and reports whether it changed.
func (st *State) merge(sp *partial.Space, other *State) bool {
	m := partial.Merger{Space: sp}
	values, changed := m.Values(st.Values, other.Values)
	caller := mergeFrames(&m, st.Caller, other.Caller)
	changed = m.Memory(&st.Mem, &other.Mem) || changed || caller != st.Caller
	st.Values, st.Caller = values, caller
	return changed
}

func mergeFrames(m *partial.Merger, a, b *Frame) *Frame {
	if a == b {
		return a
	}
	caller := mergeFrames(m, a.Caller, b.Caller)
	values, changed := m.Values(a.Values, b.Values)
	if !changed && caller == a.Caller {
		return a
	}
	merged := *a
	merged.Caller, merged.Values, merged.Stamp = caller, values, 0
	return &merged
}
