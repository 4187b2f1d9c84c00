// Package vectorize runs several iterations of a loop at once.
//
// It leaves the body of the loop alone. Ahead of it go guards and vector loops
// that perform a prefix of the iterations: those in which nothing leaves the
// loop and no check fails. The scalar loop then takes over, so it is at once the
// remainder, the fallback and the only code that traps. A vector iteration
// stores last, so until then it may bail out and leave its work to the scalar loop.
//
// A loop goes through four steps, each a package. Any of the first three may
// refuse it, and only the last changes the function.
//
//	analyze   reads the loop, and gives a plan: one iteration as branch-free expressions
//	pack      rewrites the plan's expressions on the narrowest vector lanes
//	cost      reads the plan, and gives a schedule: the vector loops that pay
//	emit      reads both, and writes the guards and the vector loops
//
// A loop that is refused goes through them again for its filter: the test of which
// iterations have work to do, which a copy of the scalar body then does.
//
// Packages plan, expr and refusal hold the data that passes between them.
package vectorize

import (
	"strconv"

	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/analyze"
	"github.com/residua/residua/machineir/internal/vectorize/cost"
	"github.com/residua/residua/machineir/internal/vectorize/emit"
	"github.com/residua/residua/machineir/internal/vectorize/pack"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A Vectorizer keeps its buffers from one function to the next. The zero value is ready to use.
type Vectorizer struct {
	analyzer analyze.Analyzer
	outcomes []outcome // by loop
}

type outcome struct {
	step   int  // the iterations that run at once, or 0
	sparse bool // whether only their filter does
	reason refusal.Reason
}

// Func vectorizes the loops of the editor's function, notes what became of each,
// and reports whether any changed. The caller must then Commit. The new code is
// as good as it gets unless it is untidy: it then holds constants to fold or to hoist.
func (v *Vectorizer) Func(e *ssa.Editor, callees []alias.Effects) (changed, untidy bool) {
	loops := e.Loops()
	if e.Features.VectorBytes == 0 || len(loops) == 0 {
		return false, false
	}
	nest := e.Flow().Loops()
	v.analyzer.Open(e, loops, callees)
	defer v.analyzer.Close()
	v.outcomes = ssa.Zeroed(v.outcomes, len(loops))
	for i := range loops {
		o := &v.outcomes[i]
		if o.reason == refusal.None && !loops[i].Settled && !e.Canceled() {
			p, schedule, reason := v.prepare(&loops[i])
			o.reason = reason
			if reason == refusal.None {
				changed, untidy = true, emit.Loop(e, p, schedule) || untidy
				for _, l := range p.Loops {
					v.outcomes[l.Index] = outcome{step: schedule.Main.Step(), sparse: p.Sparse}
				}
			}
		}
		if parent := nest[i].Parent; parent != graph.None && (o.step > 0 || o.reason == refusal.HoldsVectorLoop) {
			v.outcomes[parent].reason = refusal.HoldsVectorLoop
		}
	}
	for i, o := range v.outcomes {
		switch step := strconv.Itoa(o.step) + " iterations at once"; {
		case o.sparse: // The scalar loop may yet run most iterations.
			e.Note(&loops[i], "vectorized: the filter of "+step)
		case o.step > 0:
			e.Supersede(loops[i].Header)
			e.Note(&loops[i], "vectorized: "+step)
		case o.reason != refusal.None:
			e.Note(&loops[i], "not vectorized: "+string(o.reason))
		}
	}
	return changed, untidy
}

// prepare plans a whole loop or else its filter. The reason that it gives is the whole loop's.
//
// The whole loop does the work of both sides of each branch. If that leaves little gain, a filter is the better bet.
func (v *Vectorizer) prepare(l *ssa.Loop) (*plan.Plan, plan.Schedule, refusal.Reason) {
	p, schedule, reason := v.whole(l)
	if reason == refusal.TooShort || reason == refusal.None && !(schedule.Marginal && l.Inner && len(l.Blocks) > 1) {
		return p, schedule, reason
	}
	p, schedule, sparseReason := complete(v.analyzer.Sparse(l))
	switch {
	case sparseReason == refusal.None:
		return p, schedule, sparseReason
	case reason == refusal.None:
		return v.whole(l)
	}
	return nil, schedule, reason
}

// whole plans a whole loop. Records of two words are paired if that gives vectors more lanes, and each lane costs less.
func (v *Vectorizer) whole(l *ssa.Loop) (*plan.Plan, plan.Schedule, refusal.Reason) {
	p, plain, reason := complete(v.analyzer.Loop(l, false))
	if reason != refusal.None || !p.HasPairs {
		return p, plain, reason
	}
	p, paired, reason := complete(v.analyzer.Loop(l, true))
	if reason == refusal.None && paired.Main.Lanes > plain.Main.Lanes && paired.Cost*plain.Main.Lanes < plain.Cost*paired.Main.Lanes {
		return p, paired, reason
	}
	return complete(v.analyzer.Loop(l, false))
}

// complete takes a plan through the other steps that may refuse it.
func complete(p *plan.Plan, reason refusal.Reason) (*plan.Plan, plan.Schedule, refusal.Reason) {
	if reason == refusal.None {
		reason = pack.Plan(p)
	}
	if reason != refusal.None {
		return nil, plan.Schedule{}, reason
	}
	schedule, reason := cost.Schedule(p)
	return p, schedule, reason
}
