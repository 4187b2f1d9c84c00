package jit

// A tiered unit goes round three states:
//
//	profiling   calls are interpreted, and their edges and arguments are noted
//	compiling   the same, while a goroutine builds code from what was seen
//	native      until so many calls have broken its speculation that it is invalidated
//
// The profile is never reset, so each round speculates on less than the last, and
// the last on nothing. A build that was begun before an invalidation is dropped.
// Package recompile does the counting and runs the compilations.

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/recompile"
	"github.com/residua/residua/x64native/internal/rewrite"
)

const (
	// DefaultHotCalls is the number of calls after which a tiered unit is compiled.
	DefaultHotCalls = 64

	maxFailures     = 16 // calls that may break the speculation of one version
	maxSpeculations = 3  // versions that speculate
	minEvidence     = 16 // runs of a block, or calls of an entry, that are worth speculating on
)

// Tiered starts a unit on the interpreter, and compiles it in the background after
// the given number of calls, or [DefaultHotCalls] for 0. The code is laid out by what
// those calls did, and speculates that later ones do the same. If they keep proving
// it wrong, the unit goes back to the interpreter and is compiled again.
func Tiered(calls int) Option {
	return option(func(c *config) { c.hot = cmp.Or(calls, DefaultHotCalls) })
}

type tiers struct {
	family  *family
	profile *interp.Profile

	seenMu sync.Mutex
	seen   []observed // by entry

	queue recompile.Queue // It counts the versions that were given up for their failures.
	round *round          // guarded by the family's lock
}

// A round is one way from the interpreter to native code.
type round struct {
	calls, failures recompile.Counter
	job             recompile.Job
}

// observed is what all the calls of an entry had in common.
type observed struct {
	calls  int
	first  []uint64
	varied []bool // by word
}

func newTiers(f *family) *tiers {
	return &tiers{family: f, profile: f.residual.generic.NewProfile(), seen: make([]observed, len(f.units)), round: new(round)}
}

func (t *tiers) restart() {
	t.stop()
	t.round = new(round)
}

// stop cancels the compilation of this round, if it has begun. t may be nil.
func (t *tiers) stop() {
	if t != nil {
		t.round.job.Cancel()
	}
}

// observe notes the arguments of an interpreted call, and returns the profile that it adds to. t may be nil.
func (t *tiers) observe(u *Unit, args []uint64) *interp.Profile {
	if t == nil {
		return nil
	}
	t.seenMu.Lock()
	defer t.seenMu.Unlock()
	o := &t.seen[u.index]
	o.calls++
	if o.calls == 1 {
		o.first, o.varied = append([]uint64{}, args...), make([]bool, len(args))
	}
	for i, word := range args {
		o.varied[i] = o.varied[i] || word != o.first[i]
	}
	return t.profile
}

// called counts an interpreted call that has ended.
func (t *tiers) called() {
	f := t.family
	f.mu.Lock()
	defer f.mu.Unlock()
	r := t.round
	if _, hot := r.calls.Add(int64(f.hot)); hot && !r.job.Begun() && !f.closed {
		install := func(versions []*version, err error) error { return t.install(r, versions, err) }
		recompile.Work[[]*version]{Compile: t.compile, Install: install, InBackground: true}.Request(&t.queue, &r.job)
	}
}

// failed counts a call that broke the speculation of some native code.
func (t *tiers) failed(u *Unit, e *machine.Entry) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if v := u.current.Load(); v == nil || v.entry.Machine != e || t.queue.Exhausted(maxSpeculations) {
		return
	}
	if _, hot := t.round.failures.Add(maxFailures); hot {
		t.queue.CountVersion()
		u.invalidate()
	}
}

// install publishes the code of a round, unless another has begun.
func (t *tiers) install(r *round, versions []*version, err error) error {
	f := t.family
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.closed:
		return ErrClosed
	case t.round != r:
		return nil
	case err != nil:
		f.counts.failed.Add(1)
	case versions != nil:
		f.countCompilation(versions[0])
		f.install(versions)
	}
	return err
}

func (t *tiers) compile(ctx context.Context) ([]*version, error) {
	f := t.family
	limits, speculate := core.Limits{Context: ctx, Size: f.limits.Size}, !t.queue.Exhausted(maxSpeculations)
	counted := rewrite.Count(f.residual.checked.Program, t.profile.Count)
	p, g := counted, make(guards, len(f.units))
	if speculate {
		p, g = rewrite.Speculate(p, minEvidence), t.guards()
	}
	key := f.key.native(f.target, g)
	key.profile, key.options = encodeProfile(counted), key.options+" speculates="+strconv.FormatBool(speculate)
	create := func() (a artifact, err error) {
		a.build, err = newBuild(f.residual, p, g, &f.config, limits, nil)
		return a, err
	}
	a, err := cmp.Or(f.cache, new(Cache)).get(limits, key, create)
	if err == nil {
		_, err = a.build.Validate(limits.Context)
	}
	if err != nil {
		return nil, err
	}
	return f.link(a.build, g, &key)
}

// guards adds to the caller's assumptions that each integer or bool argument which has never varied will not.
func (t *tiers) guards() guards {
	t.seenMu.Lock()
	defer t.seenMu.Unlock()
	g := slices.Clone(t.family.guards)
	for i, u := range t.family.units {
		o, word := &t.seen[i], 0
		for param, p := range u.params.values {
			if k := p.Type.Kind(); o.calls >= minEvidence && (k.IsInt() || k == op.Bool) && !o.varied[word] {
				g[i].bounds = append(slices.Clip(g[i].bounds), rewrite.Bound{Param: param, Low: o.first[word], High: o.first[word]})
			}
			word += p.Type.NumWords()
		}
	}
	return g
}

// Wait waits for the background compilation of a [Tiered] unit, if one has begun, and
// returns its error or that of the context. After a failure the unit stays on the interpreter.
// For a compilation that [Unit.Close] stopped, the error is [ErrClosed].
func (u *Unit) Wait(ctx context.Context) error {
	if u.tiers == nil {
		return nil
	}
	u.mu.Lock()
	r := u.tiers.round
	u.mu.Unlock()
	return r.job.Wait(ctx)
}
