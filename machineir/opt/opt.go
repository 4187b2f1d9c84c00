// Package opt, for tools that drive one stage of the compiler, optimizes Machine IR, and places its polls and
// stack checks.
//
// Every transformation keeps the program's results, writes and traps exactly:
// floats are strict, a trap happens after the same writes, nothing is stored
// where the source would not store, and no load is repeated or invented, but
// for elements within a slice that a copy, a search or vector code reads at once.
//
// It relies on one thing that the IR's checker cannot see: where a check of
// ULt or ULe raises a bounds fault, its second operand is not negative.
//
// The passes are in the packages under machineir/internal. This one has their
// table (passes.go) and the driver that follows it (driver.go).
package opt

import (
	"context"

	"github.com/residua/residua/core/support/spare"
	mir "github.com/residua/residua/machineir"
)

// Options adjusts the optimizer.
type Options struct {
	// Context, if not nil, cancels the work. Run and Minimal then return its error, and the program must be discarded.
	Context  context.Context
	Features mir.Features
	// Evidence leaves out polls, so that the code never yields.
	Evidence bool
	// KeepChecks names functions whose optimized form was not proved safe. They, and all that they call, keep every check that is not
	// decided by constants, and do without the passes that rest on an analysis of indexes. The name of the first function so means all.
	KeepChecks []string
	// NameLoops keeps loops apart in the report even where they share a position or have none. It does not change the code.
	NameLoops bool
	// Omit breaks a rule of the collector on purpose. It is for tests that show that the rule matters.
	Omit mir.Omission
	// AfterPass, if not nil, is called after each pass that changed the program, which is then well formed.
	AfterPass func(name string)
}

// Run optimizes a checked program in place, fits its calls to the calling convention, and places polls and stack checks.
// Every Call must be followed by all its Results, in order, as lowering leaves it.
func Run(p *mir.Program, opts Options) (Report, error) { return drive(p, opts, (*driver).optimize) }

// Minimal does only what a program needs in order to run: it fits calls, and places polls and stack checks.
func Minimal(p *mir.Program, opts Options) (Report, error) { return drive(p, opts, (*driver).minimal) }

// drivers keeps the passes' buffers from one program to the next.
var drivers spare.Pool[driver]

func drive(p *mir.Program, opts Options, schedule func(*driver)) (Report, error) {
	size := p.Size()
	d := drivers.Get(size)
	d.reset(p, opts)
	schedule(d)
	if d.e.Canceled() {
		return Report{}, opts.Context.Err() // The driver is dropped, as it may be in the middle of a change.
	}
	r := newReport(d.e.Notes, d.checks)
	d.e.F = nil
	d.reset(&d.none, Options{})
	drivers.Put(d, max(size, p.Size()))
	return r, nil
}
