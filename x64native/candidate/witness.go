package candidate

import (
	"fmt"
	"slices"

	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// Witness shows that this process has profiled a suite, built its candidate, and
// seen every case agree with Machine IR. Only Qualify and Requalify make one.
type Witness struct {
	scheme  suite.Scheme
	frozen  Frozen
	records []Commitment
}

// Qualify profiles the given workloads on their cases, compiles them under the
// candidate policy, and checks every case of the suite in this process.
func Qualify(s suite.Suite, workloads ...uint8) (*Witness, error) {
	c, err := newCapsule(s)
	if err != nil {
		return nil, err
	}
	for _, workload := range slices.Compact(slices.Sorted(slices.Values(workloads))) {
		counts, err := c.cases.Profile(workload)
		if err != nil {
			return nil, err
		}
		image, selected, err := c.compile(workload, counts)
		if err != nil {
			return nil, err
		}
		c.images[workload], c.frozen.Selected = image, append(c.frozen.Selected, selected)
	}
	c.frozen.Capsule = c.frozen.Digest(c.scheme)
	w := &Witness{scheme: c.scheme, frozen: c.frozen, records: make([]Commitment, len(c.cases.List))}
	for i := range w.records {
		w.records[i], err = c.Check(uint32(i))
		if err != nil {
			return nil, fmt.Errorf("case %d: %w", i, err)
		}
	}
	w.frozen.Correctness = c.correctness(w.records)
	return w, nil
}

// Requalify qualifies a frozen candidate afresh, profile included, and requires the same result.
func Requalify(s suite.Suite, frozen Frozen) (*Witness, error) {
	var workloads []uint8
	for _, selected := range frozen.Selected {
		workloads = append(workloads, selected.Workload)
	}
	w, err := Qualify(s, workloads...)
	if err != nil {
		return nil, err
	}
	if err := record.Compare(frozen.Fields, w.frozen.Fields); err != nil {
		return nil, err
	}
	return w, nil
}

// Scheme returns the scheme of the suite.
func (w *Witness) Scheme() suite.Scheme { return w.scheme }

// Frozen returns the candidate as data, for children to rebuild it from.
func (w *Witness) Frozen() Frozen { return w.frozen.clone() }

// Records returns the commitment of every case, in order. The zero Witness has none.
func (w *Witness) Records() []Commitment { return slices.Clone(w.records) }
