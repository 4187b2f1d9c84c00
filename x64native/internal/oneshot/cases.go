package oneshot

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Cases is an admitted suite, with the workloads that have been compiled so far.
type Cases struct {
	List     []suite.Case
	Manifest seal.Hash

	suite  suite.Suite
	images map[uint8]*Image
}

// Open checks that a suite has as many cases as its scheme says.
func Open(s suite.Suite) (*Cases, error) {
	list, limits := s.Cases(), s.Scheme().Limits()
	count, err := record.Count("the number of cases", len(list))
	if err != nil {
		return nil, err
	}
	if count == 0 || count > limits.Records {
		return nil, failure.LimitExceeded.With("%d cases, where a suite has 1 to %d", count, limits.Records)
	}
	if count != limits.CanonicalRecords {
		return nil, failure.EvidenceMismatch.With("%d cases, where the scheme has %d", count, limits.CanonicalRecords)
	}
	manifest, err := s.Manifest()
	return &Cases{List: list, Manifest: manifest, suite: s, images: map[uint8]*Image{}}, err
}

// Baseline returns a workload as the ordinary policy compiles it.
func (cs *Cases) Baseline(workload uint8) (*Image, error) {
	if cs.images[workload] == nil {
		w, err := cs.suite.Workload(workload)
		if err != nil {
			return nil, err
		}
		cs.images[workload], err = Compile(cs.suite.Scheme(), w)
		if err != nil {
			return nil, err
		}
	}
	return cs.images[workload], nil
}

// Case is one case with its input hash, which is always worked out from the arguments that will be passed.
type Case struct {
	suite.Case
	Input    seal.Hash
	Baseline *Image
}

// Case returns the case with an ordinal.
func (cs *Cases) Case(ordinal uint32) (c Case, err error) {
	if int64(ordinal) >= int64(len(cs.List)) {
		return c, failure.NonCanonicalInput.With("the suite has no case %d", ordinal)
	}
	c.Case = cs.List[ordinal]
	c.Input, err = cs.suite.Scheme().InputHash(ordinal, c.Case)
	if err != nil {
		return c, err
	}
	c.Baseline, err = cs.Baseline(c.Workload)
	if err != nil {
		return c, err
	}
	_, err = c.Baseline.admitArguments(c.Args)
	return c, err
}

// Run calls an image on a copy of the case's arguments, from the canonical MXCSR.
func (c Case) Run(image *Image) (Run, error) {
	args, err := suite.Copy(c.Args)
	if err != nil {
		return Run{}, err
	}
	return image.Run(args, CanonicalMXCSR)
}

// Evaluate runs the workload's unoptimized Machine IR on a copy of the case's arguments.
func (c Case) Evaluate() (suite.Observation, error) {
	return c.Baseline.evaluate(c.Baseline.lowered, c.Args, nil)
}

// Profile counts the edges that a workload's cases take in its optimized Machine IR.
func (cs *Cases) Profile(workload uint8) ([]uint64, error) {
	image, err := cs.Baseline(workload)
	if err != nil {
		return nil, err
	}
	profile := eval.NewProfile(image.optimized)
	for _, c := range cs.List {
		if c.Workload != workload {
			continue
		}
		if _, err := image.evaluate(image.optimized, c.Args, profile); err != nil {
			return nil, err
		}
	}
	return profile.Counts(), nil
}
