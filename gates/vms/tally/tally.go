// Package tally, for the gate's drivers and the copied VMs' own tests, adds up what a process's JITs have done.
package tally

import (
	"encoding/json"
	"fmt"
	"os"
)

// Counts adds up the reports of keyed loops. Guest instructions are counted only under RESIDUA=report.
type Counts struct {
	Compilations, Failures int
	// Native counts the guest instructions that compiled code carried out, and Other those that
	// it left to Go or that were stepped through. Neither includes those of the cold loop.
	Native, Other uint64
}

// Add adds d to c.
func (c *Counts) Add(d Counts) {
	*c = Counts{c.Compilations + d.Compilations, c.Failures + d.Failures, c.Native + d.Native, c.Other + d.Other}
}

// Loops has a function for each of the process's keyed loops. A file that the gate adds to
// a VM's copy fills it in, so that a driver of the untouched VM links none of Residua.
var Loops []func() Counts

// Now returns the counts so far.
func Now() (sum Counts) {
	for _, loop := range Loops {
		sum.Add(loop())
	}
	return sum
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
