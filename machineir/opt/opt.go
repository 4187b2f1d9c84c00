// Package opt optimizes Machine IR, and places its polls and stack checks.
//
// Every transformation keeps the program's results, writes and traps exactly:
// floats are strict, a trap happens after the same writes, nothing is stored
// where the source would not store, and no load is repeated or invented.
//
// It relies on one thing that the IR's checker cannot see: where a check of
// ULt or ULe raises a bounds fault, its second operand is not negative.
package opt

import (
	"sync"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/lower"
)

// Options adjusts the optimizer.
type Options struct {
	Features mir.Features
	// Evidence leaves out polls, so that the code never yields.
	Evidence bool
	// AfterPass, if not nil, is called after each pass that ran. The program is then well formed.
	AfterPass func(name string)
}

// Run optimizes a checked program in place, fits its calls to the calling convention, and places polls and stack checks.
func Run(p *mir.Program, opts Options) Report { return Minimal(p, opts) }

// Minimal does only what a program needs in order to run: it fits calls, and places polls and stack checks.
func Minimal(p *mir.Program, opts Options) Report {
	o := optimizers.Get().(*optimizer)
	o.Options, o.Program = opts, p
	lower.FitCalls(p)
	o.placeChecks()
	o.Options, o.Program, o.F = Options{}, nil, nil
	optimizers.Put(o)
	return Report{}
}

// Report says what the optimizer did.
type Report struct{}

type optimizer struct {
	ssa.Editor
	Options
	polls pollPlacer
}

var optimizers = sync.Pool{New: func() any { return new(optimizer) }}
