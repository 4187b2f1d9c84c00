package jit

// A tiered unit goes round three states:
//
//	profiling   calls are interpreted, and their edges and arguments are noted
//	compiling   the same, while a goroutine builds code from what was seen
//	native      until so many calls have broken its speculation that it is invalidated
//
// The profile is never reset, so each round speculates on less than the last, and
// the last on nothing. A build that was begun before an invalidation is dropped.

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

	// The family's lock guards the rest.
	round    *round
	letdowns int // versions that were given up for their failures
}

// A round is one way from the interpreter to native code.
type round struct {
	calls, failures int
	done            chan struct{}      // made when compiling begins, and closed when it ends
	cancel          context.CancelFunc // set with done
	err             error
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
	if t != nil && t.round.cancel != nil {
		t.round.cancel()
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
	if r := t.round; r.done == nil && !f.closed {
		r.calls++
		if r.calls >= f.hot {
			ctx, cancel := context.WithCancel(context.Background())
			r.done, r.cancel = make(chan struct{}), cancel
			go t.promote(ctx, r, t.letdowns < maxSpeculations)
		}
	}
}

// failed counts a call that broke the speculation of some native code.
func (t *tiers) failed(u *Unit, e *machine.Entry) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if v := u.current.Load(); v == nil || v.entry.Machine != e || t.letdowns >= maxSpeculations {
		return
	}
	t.round.failures++
	if t.round.failures >= maxFailures {
		t.letdowns++
		u.invalidate()
	}
}

func (t *tiers) promote(ctx context.Context, r *round, speculate bool) {
	f := t.family
	versions, err := t.compile(core.Limits{Context: ctx, Size: f.limits.Size}, speculate)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.closed:
		r.err = ErrClosed
	case t.round != r:
	case err != nil:
		r.err = err
		f.counts.failed.Add(1)
	case versions != nil:
		f.countCompilation(versions[0])
		f.install(versions)
	}
	r.cancel()
	close(r.done)
}

func (t *tiers) compile(limits core.Limits, speculate bool) ([]*version, error) {
	f := t.family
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
	done := r.done
	u.mu.Unlock()
	if done == nil {
		return nil
	}
	select {
	case <-done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
