package plan

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// A Filter is what a sparse plan vectorizes of its loop: only the test of whether an iteration has anything to do.
// An iteration is idle if it changes nothing but counters and goes on to the next; any other is busy.
type Filter struct {
	Busy     expr.ID // holds in every busy iteration, and perhaps in others
	Branches bool    // whether the scalar loop has a branch on it
	Watches  []Watch
}

// A Watch is a store of the loop that may change what the filter has loaded for later iterations.
type Watch struct {
	Store mir.Value
	Load  int // its index among the plan's loads
}

// FilterBlock is how many iterations a filter tests ahead of the scalar code: the bits of a word.
const FilterBlock = 64
