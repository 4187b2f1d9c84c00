// Package specialize compiles a program together with some of its inputs. Given
// an interpreter and a guest program, it leaves the guest program's own code.
//
// [Validate] checks a [Request], and [Validated.Run] gives the residual program,
// which is ordinary Core, with a [Report].
//
// # How it works
//
// The specializer is online and polyvariant. It runs the program on partial
// values, computing what is static and drafting instructions for the rest. Where
// paths may meet it stops at a version: a point of the program, for one scope of
// unfolded calls and iterations and for the static values of the keys there. A
// version's entry state widens to cover every path that reaches it, and the
// version is evaluated again until none changes. Then the drafts are written out.
//
//	node, cells, memory, meet           partial values, memory, and how they merge
//	function, relevance, backward, key  what is worked out beforehand; choosing keys
//	eval, step, view, load, store       evaluating a path
//	version, loop, growth, dispatch     versions, loops, their allowances, and computed jumps
//	frames, top, returns                program counters that lie in an array of frames
//	call, unit, promote                 unfolding, and residual functions
//	resolve, write, materialize         from drafts to Core
//	statics, stray                      static values, and keeping the caller's copy of a static field unread
package specialize

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
)

// Result is a residual program with the story of how it came about.
type Result struct {
	// Residual starts with the request's entries, in order and under their names.
	// They take the parameters that are not static. Hosts and errors keep their
	// indexes, and safe points lose their state operands.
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

// A plan holds what earlier attempts found out. Nothing in it changes more than twice, so attempts are few.
type plan struct {
	copied    map[int]bool         // static data that is written
	assigned  map[*field]bool      // static fields, behind a ref, that are written
	masks     map[*function]uint64 // keys of functions that have been given up
	preserved map[*point]bool      // calls that the strict policy may not unfold
	tops      bool                 // whether to follow the top of an array of frames, not all that are in use
	triedTops bool
	running   *frameStyle // how an interpreter then gets at its running frame
	plain     bool        // whether to infer no keys, and to unfold only small helpers
}

// An attempt ends early by a panic with one of these.
type (
	restart struct{} // the plan has changed
	failure struct{ error }
)

// A specializer serves one run of a request.
type specializer struct {
	*Validated
	program    *core.Program
	policy     Policy
	ignoreKeys bool
	funcs      []*function
	relevance  *relevance
	plan       plan
	usage      Budget // the work of all attempts, and the rest of this one
	limits     Budget
	rewarded   []uint64 // a bit for each byte of data
	peak       Budget   // of earlier attempts

	untilPoll    int
	ids          int32
	token        int32 // who may change pages and object lists in place
	recent       [509]*node
	bools        [2]*node
	constants    []*object
	origins      []int32 // of each datum's first byte
	layouts      map[*core.Type]*layout
	refTypes     map[*core.Type]*core.Type
	pointeeLists map[*function][]pointee
	steps        []pathStep
	paths        map[pathStep]int32
	buffer       keyBuffer
	objects      []contents // a buffer

	attempt
}

// attempt is the part of a specializer that a restart throws away.
type attempt struct {
	waiting        []*unit // with versions to evaluate
	families       map[*function]*family
	groups         []*group
	records        map[*point]record
	chains         map[position]*chain
	objectNames    map[*object]string
	findings       findings
	directedAstray bool // whether a key that the user named used up the budget
}

func (s *specializer) newID() int32 {
	s.ids++
	return s.ids
}

// Run specializes. If that takes more than the budget, the error is a *BudgetError.
func (v *Validated) Run() (*Result, error) {
	s := v.newSpecializer()
	for {
		result, err := s.try()
		_, exhausted := errors.AsType[*BudgetError](err)
		_, tooLarge := errors.AsType[*core.LimitError](err)
		switch {
		case (exhausted || tooLarge) && s.rationed() && !s.plan.plain && !s.directedAstray:
			s.plan.plain, s.plan.tops, s.limits, s.usage, s.peak = true, false, s.budget, Budget{}, Budget{}
		case result != nil || err != nil:
			return result, err
		}
	}
}

func (v *Validated) newSpecializer() *specializer {
	s := &specializer{
		Validated: v, program: v.source.Program, policy: v.request.Policy, ignoreKeys: v.request.IgnoreKeys,
		plan:  plan{copied: map[int]bool{}, assigned: map[*field]bool{}, masks: map[*function]uint64{}, preserved: map[*point]bool{}},
		bools: [2]*node{scalar(core.Bool, 0), scalar(core.Bool, 1)}, constants: make([]*object, len(v.data)),
		layouts: map[*core.Type]*layout{}, refTypes: map[*core.Type]*core.Type{},
		pointeeLists: map[*function][]pointee{}, paths: map[pathStep]int32{},
	}
	origin := int32(1)
	for _, d := range v.data {
		s.origins, origin = append(s.origins, origin), origin+int32(len(d.Bytes))
	}
	var order []*function
	s.funcs, order = reachable(v.source, v.entries)
	s.relevance = newRelevance(s.funcs, order)
	s.limits, s.rewarded = s.budget, make([]uint64, origin/64+1)
	if s.rationed() {
		s.limits[WorkUnits] = min(baseWork+sourceWork*int64(len(s.relevance.marks))+int64(origin), s.budget[WorkUnits])
	}
	for e, fn := range v.entries {
		for i, param := range s.funcs[fn].Params() {
			s.relevance.seedStatics(s.funcs[fn].base+int32(param), v.bound[e][i])
		}
	}
	s.relevance.run(order, !s.ignoreKeys)
	return s
}

// try makes one attempt. It returns neither a result nor an error if it has changed the plan.
func (s *specializer) try() (result *Result, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil, restart:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	s.attempt = attempt{
		families: map[*function]*family{}, records: map[*point]record{},
		chains: map[position]*chain{}, objectNames: map[*object]string{},
	}
	s.peak, s.usage = s.most(), Budget{WorkUnits: s.usage[WorkUnits]}
	var entries []*unit
	for e, fn := range s.entries {
		entries = append(entries, s.newEntry(s.funcs[fn], s.bound[e]))
	}
	for i := 0; i < len(s.waiting); i++ {
		s.waiting[i].listed = false
		s.waiting[i].drain()
	}
	a := s.assemble(entries)
	for e, params := range s.bound {
		for i, f := range params {
			a.guardFields(e, i, f, recordField{})
		}
	}
	residual, err := core.Check(a.p)
	switch {
	case errors.Is(err, core.ErrConstantWrite) && a.suspectWrites():
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("specialize: in the residual program: %w", err)
	}
	return &Result{Residual: residual, Report: s.report(a.p), request: s.Validated}, nil
}

func (s *specializer) newEntry(f *function, statics []*field) *unit {
	u := s.newUnit(f)
	u.entry, u.statics, u.returns, u.results = true, statics, true, holes(f.Results)
	u.steadyViews = f.effects&op.CallsHost == 0 && s.source.CheckEntry(f.index) == nil
	for i, v := range f.Params() {
		signature := &node{typ: f.Types[v], form: hole}
		if statics[i] != nil && statics[i].value != nil {
			signature = zeroOf(f.Types[v]) // It stands in until the entry starts.
		}
		u.params = append(u.params, signature)
	}
	return u
}

// giveUp starts again without some keys of a function.
func (s *specializer) giveUp(f *function, mask uint64) {
	s.plan.masks[f] |= mask
	panic(restart{})
}

// preserve starts again without unfolding the call before a point.
func (s *specializer) preserve(resume *point) {
	s.plan.preserved[resume] = true
	panic(restart{})
}
