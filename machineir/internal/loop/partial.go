package loop

// Partial unrolling. A tiny loop spends as much on its counter, its jump and its poll as on its work. So
//
//	do { body(i); i++ } while i < n
//
// gets a faster copy ahead of it, and itself runs what that leaves:
//
//	if n-3 < n && i < n-3 {
//		do { body(i); body(i+1); body(i+2); body(i+3); i += 4 } while i < n-3
//		if i >= n { return }
//	}
//	do { body(i); i++ } while i < n
//
// The first test shows that n-3 does not wrap. The copies keep their checks and side exits.

import (
	"fmt"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	partialCopies  = 4  // eight gain outside programs another 2%, for twice the code
	gatherCopies   = 8  // of a loop whose indices are loaded in pairs, where four gain half as much
	maxPartialSize = 24 // a larger body gains under 4%
	issuedPerCycle = 4
)

// An Unroller keeps its buffers from one function to the next. The zero value is ready to use.
type Unroller struct {
	e     *ssa.Editor
	ready []int32 // by value: 1 + the cycles that it waits after the start of an iteration, or 0 if it does not
}

// Run gives each tiny counted inner loop a copy that runs several iterations at a time.
func (u *Unroller) Run(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	u.e = e
	for l := range e.EachLoop() {
		// A search inside another loop tends to end soon.
		if !l.Inner || l.Settled || l.Size() > maxPartialSize || l.Nested && l.HasSideExit() {
			continue
		}
		c, counted := l.Counter()
		copies, index := partialCopies, indexLoad(e, l)
		if index != mir.NoValue {
			copies = gatherCopies
		}
		if counted && c.Cond != mir.Ne && u.waitsForIssue(l) && budget.Spend(copies*l.Size()) {
			unrollPartly(e, l, c, copies, index)
			e.Note(l, fmt.Sprintf("unrolled: %d iterations at a time", copies))
			changed = true
		}
	}
	return changed
}

// waitsForIssue reports whether the number of a loop's instructions sets its pace, and not
// a branch in its body, a call, or a chain that runs from one iteration to the next.
func (u *Unroller) waitsForIssue(l *ssa.Loop) bool {
	e := u.e
	u.ready = ssa.Extended(u.ready, len(e.F.Instrs))
	ready := func(values []mir.Value) (latest int32) {
		for _, v := range values {
			if !l.Invariant(v) {
				latest = max(latest, u.ready[v])
			}
		}
		return latest
	}
	for _, p := range e.F.Blocks[l.Header].Params {
		u.ready[p] = 1
		if affine, _ := l.Affine(p); affine {
			u.ready[p] = 0
		}
	}
	for _, b := range l.Blocks {
		if !l.Always(b) || b != l.Header && len(e.F.Blocks[b].Params) > 0 {
			return false
		}
		for _, v := range e.F.Blocks[b].Code {
			in := e.Instr(v)
			if in.Type.IsVector() || in.Op.Is(mir.Acts) && !in.Op.IsAccess() && in.Op != mir.Check {
				return false
			}
			u.ready[v] = ready(in.Args)
			if u.ready[v] > 0 {
				u.ready[v] += ssa.Latency(in)
			}
		}
	}
	return issuedPerCycle*int(ready(e.EdgeAt(l.Back).Args)-1) <= l.Size()
}

// unrollPartly takes what indexLoad returns for the loop.
func unrollPartly(e *ssa.Editor, l *ssa.Loop, c ssa.Counter, copies int, index mir.Value) {
	before := l.Preheader
	fallback := e.SplitEdge(ssa.EdgeRef{From: before})
	l.Preheader, e.Block, e.Pos = fallback, before, l.Pos
	near, first := e.Plus(c.Limit, -c.Stride*int64(copies-1)), e.Plus(l.First(c.Value), -c.Stride)
	for _, test := range [2][2]mir.Value{{near, c.Limit}, {first, near}} {
		next := e.NewBlockLike(before)
		e.Branch(c.Cond, test[0], test[1], e.Edge(next), e.Edge(fallback))
		e.Block = next
	}
	header := e.Clone(l.Blocks...)
	e.Jump(header, l.Entry().Args...)
	indices := []mir.Value{e.Copy(index)}
	for range copies - 1 {
		latch := e.BlockCopy(l.Back.From)
		next := e.Clone(l.Blocks...)
		ssa.JumpAlong(&e.F.Blocks[latch].End, int(l.Back.Index))
		e.F.Blocks[latch].End.Edges[0].To = next
		indices = append(indices, e.Copy(index))
	}
	latch := e.BlockCopy(l.Back.From)
	edges, value, after := e.F.Blocks[latch].End.Edges, e.Copy(c.Value), e.NewBlockLike(latch)
	back, exit := edges[l.Back.Index], edges[1-l.Back.Index]
	e.Block, exit.Count = after, 0
	e.Branch(c.Cond, value, c.Limit, e.Edge(l.Header, back.Args...), exit)
	e.Block = latch
	e.Branch(c.Cond, value, near, e.Edge(header, back.Args...), e.Edge(after))
	e.Supersede(l.Header)
	if index != mir.NoValue {
		pairLoads(e, indices)
	}
}
