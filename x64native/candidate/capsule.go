// Package candidate, for programs that try out a compiler policy, qualifies a candidate policy of
// the compiler, profile-guided layout and tail duplication, on a suite.
//
// Candidate code never leaves this package: it runs only on the suite's own
// cases, and all that comes out is hashes and observations. Workloads that are
// not selected run their ordinary code, and a candidate that fails is never
// answered by running that instead.
package candidate

import (
	"slices"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/support/taildup"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/oneshot"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// policy returns the version of the candidate policy.
func policy() seal.Version { return seal.Version{1, 5, 0} }

// Capsule is a candidate that can run the cases of its suite, and nothing else.
// No runner accepts it, and it has no way to give up its image.
type Capsule struct {
	cases  *oneshot.Cases
	scheme suite.Scheme
	frozen Frozen
	images map[uint8]*oneshot.Image
}

// Rebuild returns the capsule that was frozen. Before a case first runs a
// workload's candidate, that is compiled again from its source and the frozen
// profile, and must have every frozen identity.
func Rebuild(s suite.Suite, frozen Frozen) (*Capsule, error) {
	c, err := newCapsule(s)
	if err != nil {
		return nil, err
	}
	c.frozen.Compiler, c.frozen.Selected, c.frozen.Correctness = frozen.Compiler, frozen.clone().Selected, frozen.Correctness
	c.frozen.Capsule = c.frozen.Digest(c.scheme)
	if err := record.Compare(frozen.Fields, c.frozen.Fields); err != nil {
		return nil, err
	}
	return c, nil
}

func (z Frozen) clone() Frozen {
	z.Selected = slices.Clone(z.Selected)
	for i := range z.Selected {
		z.Selected[i].Counts = slices.Clone(z.Selected[i].Counts)
	}
	return z
}

func newCapsule(s suite.Suite) (*Capsule, error) {
	cases, err := oneshot.Open(s)
	if err != nil {
		return nil, err
	}
	return &Capsule{cases, s.Scheme(), Frozen{Policy: policy(), Compiler: oneshot.Policy(), Manifest: cases.Manifest}, map[uint8]*oneshot.Image{}}, nil
}

// compile applies the candidate policy to a workload, and describes the result.
func (c *Capsule) compile(workload uint8, counts []uint64) (*oneshot.Image, Selected, error) {
	baseline, err := c.cases.Baseline(workload)
	if err != nil {
		return nil, Selected{}, err
	}
	return apply(baseline, Selected{Workload: workload, Counts: counts, Baseline: baseline.Identity()}, func(p *machineir.Program) { taildup.Run(p) })
}

// apply lays a workload out by the counts of s and duplicates its tails, or does without the copies if they are not proved safe.
// It returns s with the rest filled in.
func apply(baseline *oneshot.Image, s Selected, duplicate func(*machineir.Program)) (*oneshot.Image, Selected, error) {
	transform := func(p *machineir.Program) error {
		profile := eval.NewProfile(p)
		if !profile.SetCounts(s.Counts) {
			return failure.EvidenceMismatch.With("the profile of workload %d is of another program", s.Workload)
		}
		profile.Apply(p)
		duplicate(p)
		s.Profile = profile.Hash()
		return nil
	}
	image, err := baseline.Recompile(transform)
	if reject.IsUnproved(err) {
		duplicate = func(*machineir.Program) {}
		image, err = baseline.Recompile(transform)
	}
	if err != nil {
		return nil, Selected{}, err
	}
	s.Candidate = image.Identity()
	return image, s, nil
}

func (c *Capsule) selected(workload uint8) *Selected {
	if i := slices.IndexFunc(c.frozen.Selected, func(s Selected) bool { return s.Workload == workload }); i >= 0 {
		return &c.frozen.Selected[i]
	}
	return nil
}

// image returns the code that a case is to run.
func (c *Capsule) image(of oneshot.Case) (*oneshot.Image, error) {
	frozen := c.selected(of.Workload)
	if frozen == nil {
		return of.Baseline, nil
	}
	if c.images[of.Workload] == nil {
		image, rebuilt, err := c.compile(of.Workload, frozen.Counts)
		if err != nil {
			return nil, err
		}
		if err := record.Compare(frozen.Fields, rebuilt.Fields); err != nil {
			return nil, err
		}
		c.images[of.Workload] = image
	}
	return c.images[of.Workload], nil
}
