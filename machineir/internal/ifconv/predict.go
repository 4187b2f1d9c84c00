package ifconv

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxDataSteps allows for an extension and two operations between a load and the test of what it gave.
const maxDataSteps = 3

// testsData reports whether one of the values is computed in at most so many steps from a load. A branch on it is taken to be hard to predict.
func testsData(e *ssa.Editor, values []mir.Value, steps int) bool {
	for _, v := range values {
		if in := e.Instr(v); in.Op.IsAccess() || steps > 0 && testsData(e, in.Args, steps-1) {
			return true
		}
	}
	return false
}
