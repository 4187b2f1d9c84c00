// Package specialize, for users who set budgets, read reports or specialize without package jit, compiles a
// program together with some of its inputs. Given an interpreter and a guest program, it leaves the guest
// program's own code.
//
// [Validate] checks a [Request], and [Validated.Run] gives the residual program,
// which is ordinary Core, with a [Report].
//
// # How it works
//
// The specializer is an online, polyvariant partial evaluator. It runs the program
// on partial values, computing what is static and drafting instructions for the rest.
// Where paths may meet it stops at a version: a point of the program, for one scope of
// unfolded calls and iterations and for the static values of the keys there. A
// version's entry state widens to cover every path that reaches it, and the
// version is evaluated again until none changes. Then the drafts are written out.
// An attempt that finds an assumption wrong returns a revision, and another is made.
//
// Each internal package imports only those above it:
//
//	budget     what has been spent; cancellation
//	statics    the static values, and which of them are written
//	analysis   control flow, liveness, layouts and binding times, found beforehand
//	partial    partial values and memory, and how they merge
//	growth     termination: when a key must be generalized
//	draft      the graph of versions, and the path that drafts code into it
//	eval       one instruction on partial values
//	callstack  keys for program counters that lie in an array of guest frames
//	policy     which values are keys and which calls are unfolded; the strict rules
//	engine     control flow: joins, loops, computed jumps and calls
//	residual   from drafts to Core
//	audit      the finished program against what was assumed of static values
package specialize

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/audit"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/engine"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
	"github.com/residua/residua/core/specialize/internal/residual"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// Result is a residual program with the story of how it came about.
type Result struct {
	// Residual starts with the request's entries, in order and under their names.
	// They take the parameters that are not static. Hosts, errors, externs and concrete
	// types keep their indexes, and safe points lose their state operands.
	Residual *core.Checked
	Report   Report
	request  *Validated
}

// Hashes identifies a specialization.
type Hashes struct{ Policy, Request, Residual seal.Hash }

// Hashes returns the identities of the policy, the request and the residual program.
func (r *Result) Hashes() Hashes {
	return Hashes{r.request.request.Policy.Hash(), r.request.Hash(), r.Residual.Program.Hash()}
}

// Run specializes. If that takes more than the budget, the error is a *BudgetError.
func (v *Validated) Run() (*Result, error) {
	r := v.newRun()
	for {
		var revise draft.Revision
		err := budget.Guard(func() (err error) {
			revise, err = r.attempt()
			return err
		})
		if err != nil {
			revise, err = r.diagnose(err)
		}
		if revise == nil {
			return r.result, err
		}
		revise()
	}
}

// A specialization is one run of a request. It makes attempts until one needs no revision.
type specialization struct {
	valid    *Validated
	source   *analysis.Program
	pool     *partial.Pool
	meter    *budget.Meter
	strategy *policy.Policy
	rationed bool
	overrun  *BudgetError   // that first made it fall back
	drafts   *draft.Program // of the last attempt
	result   *Result
}

func (v *Validated) newRun() *specialization {
	request := &v.request
	r := &specialization{
		valid: v, source: analysis.Analyze(v.source, v.entries, v.bound, !request.IgnoreKeys), meter: budget.NewMeter(request.Context, v.budget),
		strategy: policy.New(request.Policy.rules(), request.IgnoreKeys), rationed: request.Budget == nil && request.Policy == Default,
	}
	data := statics.NewSet(v.data, len(v.source.Program.Data), v.leaves)
	r.pool = partial.NewPool(data, r.source.Layouts, r.meter)
	if request.Plain {
		r.strategy.FallBack()
	}
	r.ration()
	return r
}

func (r *specialization) ration() {
	if r.rationed && !r.strategy.Plain {
		r.meter.Ration(r.source.Values, int(r.pool.Statics.Size))
	}
}

// attempt sets the result, or returns what must change first.
func (r *specialization) attempt() (draft.Revision, error) {
	v, data := r.valid, r.pool.Statics
	r.meter.NextAttempt()
	r.drafts = draft.NewProgram(r.source, r.pool, r.meter, r.strategy.FirstInFirstOut)
	r.drafts.LabelKeys = v.request.LabelKeys
	revise := engine.Run(r.drafts, r.strategy, v.entries, v.bound)
	if revise != nil {
		return revise, nil
	}
	out := residual.Write(r.drafts, len(v.entries), r.strategy.KeepSignatures)
	checker := audit.Auditor{P: out.Program, Source: v.source, Statics: data, Layouts: r.source.Layouts}
	written, err := checker.CheckFields(v.entries, v.bound)
	if err != nil {
		return nil, err
	} else if written != nil {
		return func() { data.MarkWritten(written) }, nil
	}
	check := core.CheckWithin
	if r.source.UsesHeap {
		check = core.CheckEscaping
	}
	checked, err := check(core.Limits{Context: v.request.Context, Size: math.MaxInt}, out.Program) // The budget bounds its size.
	if errors.Is(err, core.ErrConstantWrite) {
		written = checker.SuspectWrites(out.Data)
	}
	if len(written) > 0 {
		return func() { data.MarkWritten(written) }, nil
	} else if ctx := v.request.Context; ctx != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("specialize: in the residual program: %w", err)
	}
	report := newReport(out)
	report.Policy, report.Usage, report.Plain = v.request.Policy, r.meter.Most(), r.strategy.Plain
	report.Overrun = r.overrun
	r.result = &Result{Residual: checked, Report: report, request: v}
	return nil, nil
}

// diagnose returns the revision that may get past an attempt's error, or else that error as the user is to see it.
func (r *specialization) diagnose(err error) (draft.Revision, error) {
	if refused, ok := errors.AsType[*statics.Error](err); ok {
		return nil, &RequestError{Path: refused.Path, Err: refused.Err}
	}
	_, tooLarge := errors.AsType[*core.LimitError](err)
	named := false
	if spent, ok := errors.AsType[*budget.Exhausted](err); ok {
		var overrun *BudgetError
		overrun, named = r.blame(spent)
		err, tooLarge, r.overrun = overrun, true, cmp.Or(r.overrun, overrun)
	}
	if !tooLarge || !r.rationed || r.strategy.Plain {
		return nil, err
	}
	return func() {
		if named {
			r.strategy.IgnoreDirectives()
		} else {
			r.strategy.FallBack()
		}
		r.meter.Reset()
		r.ration()
	}, nil
}

// blame finds the key that used up the budget, and reports whether a directive names it.
func (r *specialization) blame(spent *budget.Exhausted) (err *BudgetError, named bool) {
	err = &BudgetError{Dimension: spent.Dimension, Limit: spent.Limit}
	g := growth.Largest(r.drafts.Groups)
	if g == nil {
		return err, false
	}
	k := g.MostVaried()
	if k == nil {
		return err, false
	}
	err.Variable, err.Pos, err.Versions = k.Name, r.valid.source.Program.Positions.At(g.Where.Pos), len(g.Members)
	return err, k.Named
}
