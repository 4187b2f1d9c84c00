// Package refusal lists the reasons for which a loop stays scalar.
package refusal

// A Reason is a clause for the optimizer's report.
type Reason string

// The reasons. docs/vectorizer.md explains them.
const (
	None             Reason = ""
	HoldsVectorLoop  Reason = "it holds a vectorized loop"
	TooLarge         Reason = "its body is too large"
	Calls            Reason = "it makes a call"
	Copies           Reason = "it copies or clears a block of memory"
	UsesContext      Reason = "it counts fuel or passes values to Go"
	WideSwitch       Reason = "it has a switch with many cases"
	Irregular        Reason = "its control flow is irregular"
	InnerStore       Reason = "a loop inside it stores"
	StoresView       Reason = "it stores a slice, string or pointer"
	Uncounted        Reason = "its iterations cannot be counted"
	Recurrence       Reason = "an iteration needs a value from the one before"
	FloatOrder       Reason = "a float sum or product must keep its order"
	Scattered        Reason = "it does not access consecutive elements"
	BothWays         Reason = "it goes both up and down in memory"
	Dependence       Reason = "an iteration needs what a nearby one stores"
	ManyArrays       Reason = "it needs too many tests for overlap"
	NeedsMaskedLoad  Reason = "a conditional load needs a mask that the target lacks"
	NeedsMaskedStore Reason = "a store to only some elements needs a mask that the target lacks"
	UnsafeLoad       Reason = "a load may be out of bounds in iterations that do not run"
	LateExit         Reason = "it may leave after an inner loop whose length varies"
	TooShort         Reason = "it has too few iterations"
	LikelyShort      Reason = "it is a search inside another loop, and likely to be short"
	NeverIdle        Reason = "every iteration has work to do"
	Unprofitable     Reason = "vector code would be no faster"
)

// Lacks returns the reason for an operation that has no vector form.
func Lacks(operation string) Reason { return Reason("the target has no vector form of " + operation) }
