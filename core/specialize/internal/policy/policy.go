// Package policy takes the specializer's decisions: which values are keys, which
// calls are unfolded, and how far loops are unrolled. Whatever it decides, the
// residual program computes the same.
package policy

import (
	"math"
	"slices"

	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/callstack"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A Rules lists the ways in which a policy departs from the default one, which is the zero value.
type Rules struct {
	// PureHelpers unfolds a call just if the callee has no effect and its control is static.
	PureHelpers bool
	// KeepSignatures gives each residual function its source's results and effect row, and keeps every call of it.
	KeepSignatures bool
	// KeepTailCalls leaves a residual function's tail calls as calls, and makes no loops of them.
	KeepTailCalls bool
	// KeepLoads keeps every load from a dynamic view.
	KeepLoads bool
	// FirstInFirstOut evaluates versions in the order in which they changed.
	FirstInFirstOut bool
}

// Strict returns the rules of the strict policy.
func Strict() Rules {
	return Rules{PureHelpers: true, KeepSignatures: true, KeepTailCalls: true, KeepLoads: true, FirstInFirstOut: true}
}

// A Policy is a policy's rules, with what earlier attempts have found out.
// Nothing in it changes more than a few times, so attempts are few.
type Policy struct {
	Rules
	ignoreKeys bool
	Plain      bool                      // whether to use no keys, and to unfold only small helpers
	masks      map[*analysis.Func]uint64 // keys of functions that have been generalized
	preserved  map[*analysis.Point]bool  // calls that may not be unfolded
	stack      callstack.Plan
}

// New returns the policy for a first attempt. If ignoreKeys is set, it takes no notice of directives.
func New(r Rules, ignoreKeys bool) *Policy {
	return &Policy{Rules: r, ignoreKeys: ignoreKeys, masks: map[*analysis.Func]uint64{}, preserved: map[*analysis.Point]bool{}}
}

// IgnoreDirectives has later attempts infer all keys.
func (s *Policy) IgnoreDirectives() { s.ignoreKeys = true }

// FallBack has later attempts use no keys, and unfold only small helpers.
func (s *Policy) FallBack() { s.Plain, s.ignoreKeys, s.stack.Tops = true, true, false }

// IsDirected reports whether a directive names the keys at a point.
func (s *Policy) IsDirected(at *analysis.Point) bool {
	return !s.ignoreKeys && len(at.Func.Blocks[at.Block].Keys) > 0
}

// How many versions a point may have in one scope before further paths share one. Each
// two-way branch can double them, and ordinary code may have three such in a row. In an
// interpreter the versions are the targets of one guest instruction, such as a switch on a byte.
const (
	maxSplits            = 8
	maxInterpreterSplits = 256
)

// SplitLimit returns how many versions the point of a state may have in one scope before further paths share one.
func (s *Policy) SplitLimit(st *draft.State) int32 {
	if s.IsDirected(st.At) {
		return math.MaxInt32
	} else if iter := st.Enclosing(); iter != nil && iter.Loop.Interprets {
		return maxInterpreterSplits
	}
	return maxSplits
}

// How many iterations a loop is unrolled to when static data does not decide its branches. A loop that
// indexes static data or scratch gains constants or registers in each, up to a word's bits or a small
// table. One that only counts saves just its test. One that counts its way through dynamic memory
// is better vectorized, once it fills a vector of four words.
const (
	tableTrips   = 64
	counterTrips = 16
	accessTrips  = 4
)

// TripsFor returns how many unproductive iterations a loop with the given keys may have.
func TripsFor(keys []partial.Key, info *analysis.LoopInfo) int {
	if slices.ContainsFunc(keys, func(k partial.Key) bool { return k.Marks&analysis.Relevant != 0 }) {
		return tableTrips
	} else if info.Accesses {
		return accessTrips
	}
	return counterTrips
}
