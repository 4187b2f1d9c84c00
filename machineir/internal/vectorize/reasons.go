package vectorize

// The reasons for which a loop stays scalar. docs/vectorizer.md explains them.
const (
	holdsVectorLoop  = "it holds a vectorized loop"
	tooLarge         = "its body is too large"
	calls            = "it makes a call"
	copies           = "it copies or clears a block of memory"
	usesContext      = "it counts fuel or passes values to Go"
	wideSwitch       = "it has a switch with many cases"
	tangled          = "its control flow is irregular"
	innerStore       = "a loop inside it stores"
	storesView       = "it stores a slice, string or pointer"
	uncounted        = "its iterations cannot be counted"
	recurs           = "an iteration needs a value from the one before"
	floatOrder       = "a float sum or product must keep its order"
	scattered        = "it does not access consecutive elements"
	bothWays         = "it goes both up and down in memory"
	depends          = "an iteration needs what a nearby one stores"
	manyArrays       = "it needs too many tests for overlap"
	needsMaskedLoad  = "a conditional load needs a mask that the target lacks"
	needsMaskedStore = "a store to only some elements needs a mask that the target lacks"
	unsafeLoad       = "a load may be out of bounds in iterations that do not run"
	lateExit         = "it may leave after an inner loop whose length varies"
	tooShort         = "it has too few iterations"
	likelyShort      = "it is a search inside another loop, and likely to be short"
	unprofitable     = "vector code would be no faster"
	lacksOp          = "the target has no vector form of "
)
