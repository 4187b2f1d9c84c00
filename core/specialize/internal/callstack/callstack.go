// Package callstack is the part of the key policy for interpreters that keep their
// program counter in the top element of an array of guest frames.
//
// While the depth is static, the counters of all the frames in use are one key, which
// unfolds the guest's calls. The last frame in use is taken to be the one whose
// counter was last written. If main calls f at pc 4, and f starts at 20, the key goes
//
//	[3]  [4]  [20 5]  [21 5]  [5]
//
// and the return costs nothing. Under recursion that key has no end. The next attempt
// follows only the top, so the key goes 3, 4, 20, 21. The return then uncovers an
// unknown counter, which is tested against the 5 that the call left behind.
package callstack

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A Plan is what earlier attempts have found out about the guest's calls. Its zero value follows the whole stack.
type Plan struct {
	Tops      bool // whether to follow only the top
	triedTops bool
	running   *partial.FrameStyle // how the interpreter then gets at its running frame
}

// A Tracker follows the guest's frames through one residual function.
type Tracker struct {
	plan        *Plan
	path        *draft.Path
	eval        *eval.Evaluator
	space       *partial.Space
	prog        *analysis.Program
	drafts      *draft.Program
	resumptions resumptions
	buffer      partial.KeyBuffer
}

// NewTracker returns the tracker for a path of an attempt.
func NewTracker(plan *Plan, d *draft.Program, path *draft.Path, ev *eval.Evaluator) *Tracker {
	return &Tracker{plan: plan, path: path, eval: ev, space: path.Space, prog: d.Source, drafts: d, resumptions: resumptions{seen: map[string]bool{}}}
}

// maxGuestDepth is how deeply a guest's calls are unfolded. More is taken for recursion,
// which with two calls in a body has by then made a thousand copies of it.
const maxGuestDepth = 10

// StackKey returns the value of the key that stands for an object's guest frames, or nil if it is dynamic.
func (tr *Tracker) StackKey(st *draft.State, obj *partial.Object) *partial.Value {
	if tr.plan.Tops {
		return tr.runningFrame(st).Key()
	}
	return tr.guestStack(&st.Mem, obj)
}

// AppendStacks appends what is static of all guest frames in memory.
func (tr *Tracker) AppendStacks(b *partial.KeyBuffer, m *partial.Memory) {
	if m.Top != nil {
		for _, n := range m.Top.Cells {
			b.Value(n)
		}
	}
	for _, c := range m.Objects {
		if c.InUse > 0 && !tr.plan.Tops {
			b.Number(-int64(c.Object.ID))
			b.Value(tr.guestStack(m, c.Object))
		}
	}
}

// guestStack returns the counters of the frames in use, innermost first, as one
// value that is fit only to be a key. It is nil if one is dynamic, or there are too many.
func (tr *Tracker) guestStack(m *partial.Memory, obj *partial.Object) *partial.Value {
	at, present := m.Find(obj)
	if !present || m.Objects[at].InUse > maxGuestDepth {
		return nil
	}
	f, stack := obj.Frames, &partial.Value{Type: core.Unit, Form: partial.Aggregate}
	for i := m.Objects[at].InUse - 1; i >= 0; i-- {
		for _, a := range f.Cells {
			n := tr.space.Known(m, obj, f.Lo+i*f.Stride+a.Offset, a.Type)
			if n == nil || n.Dynamic() {
				return nil
			} else if i == m.Objects[at].InUse-1 && n.Form == partial.Constant {
				stack.Bits = n.Bits // which orders the work
			}
			stack.Parts = append(stack.Parts, n)
		}
	}
	tr.drafts.Meter.Spend(budget.WorkUnits, len(stack.Parts))
	return stack
}

// FollowsDepth reports whether a key must be dynamic because the depth of the guest's calls is:
// that itself, a stack pointer, or a ref to a frame.
func (tr *Tracker) FollowsDepth(st *draft.State, k *partial.Key) bool {
	if !tr.plan.Tops {
		return false
	} else if k.Type.Kind() != op.Ref {
		return k.Type.Kind().IsInt() && k.Marks&(analysis.FrameIndex|analysis.ScratchIndex) != 0 && k.Marks&(analysis.Fetch|analysis.FrameIndex) != analysis.Fetch
	}
	return slices.ContainsFunc(st.Mem.Objects, func(c partial.Contents) bool {
		return c.Object.Frames != nil && c.Object.Frames.Elem.Equal(k.Type.Elem())
	})
}

// Instr evaluates an instruction as the evaluator does, and keeps up the top if it is a load or a store.
func (tr *Tracker) Instr(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	if tr.plan.Tops && in.Op == op.Load && len(args) == 1 {
		return tr.loadFromFrame(in, t, args)
	} else if tr.plan.Tops && in.Op == op.Store {
		tr.storeInFrame(args)
		return nil
	}
	return tr.eval.Instr(in, t, args)
}

// OnEdge returns a state as the version that it goes to will know it.
func (tr *Tracker) OnEdge(to *draft.Version, st *draft.State) *draft.State {
	if !tr.plan.Tops {
		return st
	}
	named := *st
	named.Mem.CounterTests = 0
	if to.Member != nil && to.Loop.Interprets {
		named.Mem.Top = tr.runningFrame(st)
	} else {
		named.Mem.Top = tr.nameTop(st)
	}
	return &named
}

// Reconsider asks for another attempt if the guest frames are among the keys that a loop is
// about to generalize: first to follow only their top, and if that fails too, to do without.
func (tr *Tracker) Reconsider(keys []partial.Key, mask uint64) {
	plan := tr.plan
	for i, k := range keys {
		if k.IsStack && mask>>i&1 != 0 && (plan.Tops || !plan.triedTops) {
			tr.drafts.Restart(func() { plan.Tops, plan.triedTops = !plan.Tops, true })
		}
	}
}
