package cost

import (
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

const (
	gatherCost   = 3  // of turning a mask into bits, and adding those to a word
	dispatchCost = 6  // of finding the next busy iteration
	mispredicted = 60 // the instructions that could issue while a mispredicted branch is undone, as one is at the end of each block
	// branchyAllowance stands in for the formula where the scalar loop branches. The branches
	// that it mispredicts in a block, if an eighth of them go the other way, cost more than all dispatching.
	branchyAllowance = plan.FilterBlock * 7 / 8
	// leastAllowance keeps from making code that only the sparsest data would stay in.
	leastAllowance = plan.FilterBlock / 8
)

// sparse returns the schedule of a sparse plan.
func sparse(p *plan.Plan, w workload, most int64) (plan.Schedule, refusal.Reason) {
	main := widest(p, w, min(most, plan.FilterBlock))
	filter := (w.cost + gatherCost) * plan.FilterBlock / main.Lanes
	allowance := (plan.FilterBlock*p.ScalarCost - filter - mispredicted) / (p.ScalarCost + dispatchCost)
	if p.Filter.Branches && filter < plan.FilterBlock*p.ScalarCost {
		allowance = branchyAllowance
	}
	if allowance < leastAllowance {
		return plan.Schedule{}, refusal.Unprofitable
	}
	return plan.Schedule{Main: main, Fewest: max(main.Step(), plan.FilterBlock/2), Allowance: allowance}, refusal.None
}
