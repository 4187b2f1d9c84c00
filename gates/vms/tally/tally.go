// Package tally, for the gate's drivers and the copied VMs' own tests, adds up what a process's JITs have done.
package tally

import (
	"encoding/json"
	"fmt"
	"os"
)

// Counts adds up the reports of keyed loops. Guest instructions are counted only under RESIDUA=report.
type Counts struct {
	Compilations, Failures, Fallbacks int
	// Specialized counts the guest instructions that regions carried out, and Stepped those that the loop's step
	// function did, which is native code under eager and Go otherwise. Neither includes those of the cold loop.
	Specialized, Stepped uint64
}

// Add adds d to c.
func (c *Counts) Add(d Counts) {
	*c = Counts{c.Compilations + d.Compilations, c.Failures + d.Failures, c.Fallbacks + d.Fallbacks, c.Specialized + d.Specialized, c.Stepped + d.Stepped}
}

// Prefix starts the line that Print writes.
const Prefix = "tally: "

// Print writes the counts so far to standard error, in JSON after Prefix.
func Print() {
	fmt.Fprint(os.Stderr, "\n", Prefix)
	if err := json.NewEncoder(os.Stderr).Encode(Now()); err != nil {
		panic(err)
	}
}
