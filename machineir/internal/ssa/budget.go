package ssa

// A Budget is how many instructions the passes that copy code may still add.
type Budget int

// Spend takes size from the budget, and reports whether there was enough.
func (b *Budget) Spend(size int) bool {
	if Budget(size) > *b {
		return false
	}
	*b -= Budget(size)
	return true
}
