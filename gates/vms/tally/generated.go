//go:build generated

package tally

import "github.com/residua/residua/x64native/generated"

// Now returns the counts so far.
func Now() (sum Counts) {
	for _, r := range generated.Reports() {
		sum.Add(Counts{r.Compilations, r.Failures, r.Fallbacks, r.Compiled - r.Delegated, r.Delegated + r.Stepped})
	}
	return sum
}
