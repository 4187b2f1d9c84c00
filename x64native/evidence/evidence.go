// Package evidence, for programs that make evidence without child processes, runs code under the
// evidence profile and seals reproducible records that those exact bytes ran and agreed with their
// Machine IR.
//
// Only an Artifact can be run, and only Compile makes one: a verified image that
// a second compilation of its source gave again. Only a case of a suite, run by
// a Session, can be sealed. No failure is ever answered by trying another engine.
package evidence

import (
	"strconv"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/internal/oneshot"
	"github.com/residua/residua/x64native/suite"
)

// Artifact is a source-bound image. The zero Artifact cannot be run.
type Artifact struct{ image *oneshot.Image }

// Compile compiles a workload for the baseline target, validates the bytes, and replays the compilation.
func Compile(scheme suite.Scheme, w suite.Workload) (*Artifact, error) {
	image, err := oneshot.Compile(scheme, w)
	if err != nil {
		return nil, err
	}
	return &Artifact{image}, nil
}

// Identity returns the hashes that name the artifact.
func (a *Artifact) Identity() suite.Identity { return a.image.Identity() }

// MappingState is a state of the memory that holds the code.
type MappingState uint8

// MarshalJSON keeps a list of states a list of numbers, which would otherwise be written as bytes are.
func (s MappingState) MarshalJSON() ([]byte, error) {
	return strconv.AppendUint(nil, uint64(s), 10), nil
}

// The states. A run goes through them in order and ends Unmapped.
const (
	Unmapped MappingState = iota
	ReadWrite
	ReadExecute
)

// Outcome is what a run gave. It is no evidence, and cannot be sealed.
type Outcome struct {
	Results  []suite.Value // none after a trap; see suite.Scheme.Result
	Observed suite.Observation
}

// Run maps the code, calls it once in this process, and unmaps it. A trap is an outcome, not an error.
func (a *Artifact) Run(args ...suite.Value) (Outcome, error) {
	run, err := a.image.Run(args, oneshot.CallersMXCSR)
	return Outcome{run.Results, run.Observed}, err
}

// CompilerPolicy returns the version of the compiler's choices that new records name.
func CompilerPolicy() seal.Version { return oneshot.Policy() }
