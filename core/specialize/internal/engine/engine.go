// Package engine drives one attempt at specializing: it follows the source's control
// flow, has package eval run each instruction, and ends each path at the version that
// the keys of package policy select.
//
// For the guest program "0: dec; 1: jnz 0; 2: halt" and the key pc, it drafts
//
//	version pc=0:  x1 = sub x0, 1        and goes on through pc=1
//	               branch x1 != 0, to pc=0, to pc=2
//	version pc=2:  return x1
//
// The second edge to pc=0 finds a version there, so the guest's loop becomes a residual one.
package engine

import (
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/policy"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// An attempt specializes under one set of assumptions.
type attempt struct {
	drafts   *draft.Program
	policy   *policy.Policy
	families *policy.Families
	walkers  []*walker // for each residual function
	callees  map[calleeKey]*draft.Func
}

// A calleeKey identifies a residual function.
type calleeKey struct {
	source   *analysis.Func
	identity string
}

// Run drafts the residual functions of the entries, given what is static of each
// parameter of each, and all that they call. The entries come first among them.
// If it returns a revision, the drafts are unfinished.
func Run(d *draft.Program, p *policy.Policy, entries []int, bound [][]*statics.Field) draft.Revision {
	a := &attempt{drafts: d, policy: p, families: policy.NewFamilies(p, d), callees: map[calleeKey]*draft.Func{}}
	for e, fn := range entries {
		a.add(d.NewEntry(d.Source.Funcs[fn], bound[e]))
	}
	for d.Revision == nil {
		u := d.NextWaiting()
		if u == nil {
			break
		}
		a.walkers[u.Index].drain()
	}
	return d.Revision
}

// add puts together the parts that draft a new residual function.
func (a *attempt) add(u *draft.Func) *draft.Func {
	d := a.drafts
	path := draft.NewPath(u)
	ev := eval.New(d, path, a.policy.KeepLoads)
	keys := policy.NewKeys(a.policy, d, path, ev)
	joins := &joins{
		drafts: d, policy: a.policy, path: path, keys: keys,
		versions: map[string]*draft.Version{}, scopes: map[string]int32{}, splits: map[[2]int32]int32{},
	}
	loops := &loops{drafts: d, policy: a.policy, path: path, keys: keys, joins: joins, instances: map[string]*draft.Loop{}}
	jumps := &jumps{drafts: d, policy: a.policy, path: path, eval: ev, keys: keys, loops: loops}
	calls := &calls{attempt: a, drafts: d, policy: a.policy, path: path, eval: ev, joins: joins, loops: loops, jumps: jumps}
	a.walkers = append(a.walkers, &walker{drafts: d, policy: a.policy, path: path, eval: ev, keys: keys, joins: joins, loops: loops, jumps: jumps, calls: calls})
	return u
}
