// Package conformance, only for Residua's own command and gates, is the suite of the 51 CoreVM0
// cases, whose code is the definitional interpreter as specialized to each workload.
package conformance

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/corevm0/definitional"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/suite"
)

// Suite is the conformance suite.
type Suite struct{}

// Scheme returns the conformance scheme.
func (Suite) Scheme() suite.Scheme { return suite.Conformance() }

// Manifest returns the hash of the cases.
func (Suite) Manifest() (seal.Hash, error) { return corevm0.Manifest(corevm0.Cases()), nil }

// Cases returns the cases. Each has an array and a number of repetitions, of which Bounds takes only the first.
func (Suite) Cases() (cases []suite.Case) {
	for _, c := range corevm0.Cases() {
		values, taken := []suite.Value{suite.F64Array(c.Array), suite.I64(c.Reps)}, 2
		if c.Workload == corevm0.WorkloadBounds {
			taken = 1
		}
		cases = append(cases, suite.Case{Workload: uint8(c.Workload), Class: uint8(c.Class), Args: values[:taken], Unused: values[taken:]})
	}
	return cases
}

// Workload specializes the definitional interpreter to branch_mix or to Bounds.
func (Suite) Workload(index uint8) (suite.Workload, error) {
	if corevm0.Workload(index) > corevm0.WorkloadBounds {
		return suite.Workload{}, fmt.Errorf("there is no workload %d", index)
	}
	s, err := definitional.Compile(corevm0.Workload(index).Program())
	if err != nil {
		return suite.Workload{}, err
	}
	return suite.Workload{Program: s.Residual.Program, Entry: definitional.Entry}, nil
}

//go:embed candidate.json
var frozen []byte

// Candidate returns the accepted candidate, for branch_mix, with its frozen profile and identities.
func Candidate() (*candidate.Frozen, error) {
	z := new(candidate.Frozen)
	return z, json.Unmarshal(frozen, z)
}

// Witness qualifies the accepted candidate afresh.
func Witness() (*candidate.Witness, error) {
	z, err := Candidate()
	if err != nil {
		return nil, err
	}
	return candidate.Requalify(Suite{}, *z)
}
