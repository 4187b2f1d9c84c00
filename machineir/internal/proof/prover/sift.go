package prover

// Sifting finds which of many claims about joins hold with the help of each other. It supposes them all, drops those
// that some input does not keep, and starts again, until none is dropped. That is the algorithm of Houdini.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A candidate is a claim that may be an invariant.
type candidate struct {
	claimAt
	doubtful   bool // whether it is not worth any further guess
	dropped    bool
	hypothesis fact
	proofs     []fact // for each input
}

// candidate appends that a form may be at least zero at a join, unless that is listed, known or meaningless.
func (s *search) candidate(all []candidate, j logic.JoinID, f form, doubtful bool) []candidate {
	listed := func(c candidate) bool { return c.join == j && c.Form.Equal(f) }
	if !f.Valid() || slices.ContainsFunc(all[max(len(all)-maxWeb/8, 0):], listed) || !s.Speaks(f, j) || s.isKnownAt(j, f) {
		return all
	}
	return append(all, candidate{claimAt: claimAt{logic.Claim{Form: f}, j}, doubtful: doubtful, proofs: make([]fact, s.Inputs(j))})
}

// sift derives as many of some candidates as it can.
func (s *search) sift(all []candidate) {
	if len(all) == 0 || !s.mayInduct() {
		return
	}
	e := s.leave(0)
	for done := false; !done; {
		for i := range all {
			all[i].hypothesis = s.suppose(all[i].claimAt, false)
		}
		done = s.try(all)
		for _, c := range slices.Backward(all) {
			if done {
				s.settle(c.proofs)
			} else {
				s.settle(nil)
			}
		}
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.dropped })
	}
	s.comeBack(e, len(all) > 0)
}

// try proves each candidate at its inputs, and reports whether it has dropped none.
func (s *search) try(all []candidate) (kept bool) {
	// Most inputs only pass on what another candidate says, so one that is dropped takes those with it.
	rests := func(proof fact) bool {
		i, found := slices.BinarySearchFunc(all, proof, func(c candidate, f fact) int { return int(c.hypothesis - f) })
		return found && all[i].dropped
	}
	kept = true
	patience, local := s.patience, s.local
	for i := range all {
		c := &all[i]
		for input := 0; input < len(c.proofs) && !c.dropped; input++ {
			s.budget, s.patience, s.local = s.guess, patience, local || c.doubtful && !s.thorough
			c.proofs[input] = s.showInput(c.claimAt, input)
			c.dropped = c.proofs[input] == 0 || rests(c.proofs[input])
		}
		kept = kept && !c.dropped
	}
	s.local = local
	for again := !kept; again; {
		again = false
		for i := range all {
			if c := &all[i]; !c.dropped && slices.ContainsFunc(c.proofs, rests) {
				c.dropped, again = true, true
			}
		}
	}
	return kept
}
