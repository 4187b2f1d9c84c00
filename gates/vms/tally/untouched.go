//go:build !generated

package tally

// Now returns zeros. A driver without the tag generated links none of Residua, so that its start is the untouched VM's.
func Now() Counts { return Counts{} }
