// Package suite, for programs that make evidence, describes what is run for evidence: programs, and
// numbered cases of typed arguments for them. A parent and its children each build the same suite,
// so that nothing but a case's number need pass between them.
package suite

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/failure"
)

// Suite is a fixed list of cases. Its methods must give the same answers in every process.
type Suite interface {
	Scheme() Scheme
	// Manifest identifies the list of cases.
	Manifest() (seal.Hash, error)
	Cases() []Case
	// Workload builds a program. A child asks only for the one that its case needs.
	Workload(index uint8) (Workload, error)
}

// Workload is an entry function of a program, already specialized if it is to be.
type Workload struct {
	Program *core.Program
	Entry   string
}

// Case is one call of a workload. Its ordinal is its index in the suite.
type Case struct {
	Workload uint8
	Class    uint8 // free for the suite to label its cases with
	Args     []Value
	Unused   []Value // part of the case's identity, after Args, but not passed
}

// InputHash identifies a case by the contents of its arguments, never their addresses.
func (s Scheme) InputHash(ordinal uint32, c Case) (seal.Hash, error) {
	e := seal.NewStream(s.inputDomain)
	e.U8(c.Workload)
	e.U8(c.Class)
	e.U32(ordinal)
	w := encoder{Stream: e}
	w.values(c.Args)
	w.values(c.Unused)
	return e.Sum(), w.err
}

// Table is a suite that is held in memory, under the general scheme.
type Table struct {
	Workloads []Workload
	Calls     []Case
}

// Scheme returns the general scheme.
func (t *Table) Scheme() Scheme { return General(len(t.Calls)) }

// Cases returns the calls.
func (t *Table) Cases() []Case { return t.Calls }

// Workload returns one of the workloads.
func (t *Table) Workload(index uint8) (Workload, error) {
	if int(index) >= len(t.Workloads) {
		return Workload{}, failure.InvalidSourceBoundArtifact.With("the suite has no workload %d", index)
	}
	return t.Workloads[index], nil
}

// Manifest hashes the input hashes of the cases, in order.
func (t *Table) Manifest() (seal.Hash, error) {
	scheme := t.Scheme()
	e := seal.New(scheme.Domain("manifest"))
	e.Count(len(t.Calls))
	for i, c := range t.Calls {
		input, err := scheme.InputHash(uint32(i), c)
		if err != nil {
			return seal.Hash{}, err
		}
		e.Hash(input)
	}
	return e.Sum(), nil
}
