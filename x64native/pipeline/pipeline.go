// Package pipeline, for tools that look at the stages of the compiler, takes checked Core through
// every stage to a verified image.
//
// It maps nothing and runs nothing, so it works on every platform. Package jit
// is built on it; tools use it to look at the stages.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

// Options adjusts a compilation. The zero Options give optimized code for the baseline target.
type Options struct {
	Target x64target.Target
	// Evidence asks for the evidence profile: code that never yields, keeps the
	// System V registers, sets MXCSR and returns canonical results. It needs the baseline target.
	Evidence bool
	// Unoptimized leaves out every pass that the code does not need in order to run.
	Unoptimized bool
	// Hurried says that the code is wanted soon more than fast: a proof gets less time, and one that fails falls back on unoptimized code at once.
	Hurried bool
	// Unsealed saves the hashing of capsules and receipts that nothing will store or compare.
	Unsealed bool
	// Unchanged says that the artifact will be verified as it is. The validator may then run beside the proof.
	Unchanged bool
	// Deoptimize makes a safe point that fails leave for the interpreter. Its state must have been filled in.
	Deoptimize bool
	// Managed asks for code that roots its pointers even if it does not use the heap, so that a host function may drop them.
	Managed bool
	// Omit breaks a rule of the collector on purpose, for a test.
	Omit machineir.Omission
	// ReportBounds makes a bounds check that fails give its numbers, for core.Trap.Bounds.
	ReportBounds bool
	// Math names the math functions that need no exit. It must be a subset of [HostMath] where the code runs.
	Math lower.MathSet
	// Transform, if not nil, may change the optimized Machine IR before it is legalized. It is called again for each fallback.
	Transform func(*machineir.Program)
	// NoFallback makes it an error if the first form of the program is not proved safe.
	NoFallback bool
	// Limits bounds every stage.
	Limits core.Limits
	// Stages, if not nil, is given each stage's output and time, up to any error.
	Stages *Stages
}

// Stages records a compilation.
type Stages struct {
	Core      *core.Program      // what was lowered
	Lowered   *machineir.Program //
	Optimized *machineir.Program // before Options.Transform
	Report    opt.Report
	Artifact  Artifact
	Verified  *x64image.Verified
	Times     []Time
}

// Time is how long a stage took.
type Time struct {
	Stage    string
	Duration time.Duration
}

// Measure runs a stage, and adds its time to s unless s is nil.
func (s *Stages) Measure(stage string, run func()) {
	if s == nil {
		run()
		return
	}
	start := time.Now()
	run()
	s.Times = append(s.Times, Time{stage, time.Since(start)})
}

// Artifact is an executable image that is yet to be verified, with what it was made from.
type Artifact struct {
	Final *machineir.Program // legalized: what the image must be shown to compute
	Set   *capsule.Set
	Image *capsule.Image

	Proof safety.Proof // that Final is memory safe
	// Unproved, if not nil, says why the optimized program was not proved safe. Final is then a fallback that keeps its checks.
	Unproved error

	pending *x64image.Pending // if the validator has already accepted the image
}

// The errors of a request that makes no sense.
var (
	ErrEntries = errors.New("there must be at least one entry, and each must be a function of the program")
	ErrHeap    = errors.New("the program allocates or stores pointers in Go's memory, which the evidence profile rules out")
	ErrTarget  = errors.New("the target is unknown, or is not the baseline that the evidence profile needs")
)

// Compile is Generate followed by Verify.
func Compile(c *core.Checked, entries []int, o Options) (Artifact, *x64image.Verified, error) {
	o.Unchanged = true
	a, err := Generate(c, entries, o)
	if err != nil {
		return a, nil, err
	}
	verified, err := a.VerifyWithin(o.Limits, o.Stages)
	a.pending = nil // The caller may change the artifact, and verify it again.
	return a, verified, err
}

// Generate makes one image for the given functions of a program. With several,
// the context's selector chooses among them by their index in entries.
//
// It proves the final Machine IR memory safe. If that fails it compiles the function at fault again with its checks kept, and
// sets [Artifact.Unproved]. If need be it then does so for all, and at last leaves out the optimizer. Should that form not be proved either, the error is a [*reject.Error].
func Generate(c *core.Checked, entries []int, o Options) (a Artifact, err error) {
	if err := admit(c, entries, o); err != nil {
		return a, err
	}
	if o.Evidence {
		o.Math = 0 // Its bytes must not depend on the process that compiles them.
	}
	o.Managed = o.Managed || slices.ContainsFunc(entries, c.UsesHeap)
	for e, more := (effort{minimal: o.Unoptimized}), true; more; {
		err = a.attempt(c.Program, entries, o, e)
		unproved, failed := errors.AsType[*safety.Error](err)
		more = failed && !e.minimal && !o.NoFallback
		if more {
			e, a.Unproved = e.fallback(a.Final, unproved.Func, o.Hurried), cmp.Or(a.Unproved, err)
		}
	}
	return a, reject.Unproved(err)
}

func admit(c *core.Checked, entries []int, o Options) error {
	if !o.Target.Valid() || o.Evidence && o.Target != x64target.Baseline {
		return ErrTarget
	}
	if c == nil || len(entries) == 0 {
		return ErrEntries
	}
	for _, fn := range entries {
		if fn < 0 || fn >= len(c.Program.Funcs) {
			return ErrEntries
		}
		if err := c.CheckEntry(fn); err != nil {
			return err
		}
		if o.Evidence && c.UsesHeap(fn) {
			return ErrHeap
		}
	}
	return nil
}

// attempt makes the final Machine IR with some effort, and then its proof and its image.
func (a *Artifact) attempt(src *core.Program, entries []int, o Options, e effort) (err error) {
	a.Final, err = optimized(src, entries, o, e)
	if err != nil {
		return err
	}
	if o.Transform != nil {
		o.Transform(a.Final)
	}
	o.Stages.Measure("legalize", func() { legalize.Program(a.Final, o.Target) })

	// The prover, the back end and the validator only read the program, so the last two run beside the proof, unless each is to be timed.
	var set *capsule.Set
	var image *capsule.Image
	var pending *x64image.Pending
	var encodeErr error
	final := a.Final
	beside := o.Stages == nil && runtime.GOMAXPROCS(0) > 1
	encoded := func() {
		set, image, encodeErr = encode(final, o)
		if encodeErr == nil && beside && o.Unchanged {
			pending, _ = x64image.VerifyAhead(core.Limits{Context: o.Limits.Context, Size: math.MaxInt}, final, set, image) // Verify repeats a failure, and reports it.
		}
	}
	if beside {
		encoded = start(encoded)
	}
	o.Stages.Measure("prove", func() {
		a.Proof, err = safety.Prove(final, safety.Options{Context: o.Limits.Context, Evidence: o.Evidence, Hurried: o.Hurried, Patient: len(e.keepChecks) > 0})
	})
	if err == nil || beside {
		encoded()
	}
	if err := cmp.Or(o.Limits.Err(), err); err != nil {
		return err
	}
	a.Set, a.Image, a.pending = set, image, pending
	if o.Stages != nil {
		o.Stages.Artifact = *a
	}
	return encodeErr
}

// start runs work on another goroutine. The function that it returns waits for that, and passes on its panic.
func start(work func()) (wait func()) {
	done := make(chan error, 1)
	go func() {
		defer close(done)
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("%v\n\n%s", fault, debug.Stack())
			}
		}()
		work()
	}()
	// An idle processor takes the newest goroutine only after a sleep of some 50 µs, but any older one at once.
	go func() {}()
	return func() {
		if fault := <-done; fault != nil {
			panic(fault)
		}
	}
}

func encode(final *machineir.Program, o Options) (set *capsule.Set, image *capsule.Image, err error) {
	o.Stages.Measure("encode", func() {
		set, err = codegen.Compile(final, codegen.Options{Target: o.Target, Evidence: o.Evidence, Unsealed: o.Unsealed, Limits: o.Limits})
	})
	if err := cmp.Or(err, o.Limits.Err()); err != nil {
		return set, nil, err
	}
	o.Stages.Measure("compose", func() { image, err = compose.Executable(set) })
	return set, image, err
}

func optimized(src *core.Program, entries []int, o Options, e effort) (p *machineir.Program, err error) {
	s, optimize := o.Stages, opt.Run
	if e.minimal {
		optimize = opt.Minimal
	}
	s.Measure("lower", func() {
		p, err = lower.ProgramWithin(o.Limits, src, entries, lower.Options{Canonical: o.Evidence, Deoptimize: o.Deoptimize, ReportBounds: o.ReportBounds, Managed: o.Managed, Math: o.Math})
	})
	if err != nil {
		return nil, err
	}
	if s != nil {
		s.Core, s.Lowered = src, p.Clone()
	}
	var report opt.Report
	s.Measure("optimize", func() {
		report, err = optimize(p, opt.Options{Omit: o.Omit, Context: o.Limits.Context, Features: o.Target.Features(), Evidence: o.Evidence, KeepChecks: e.keepChecks, NameLoops: s != nil})
	})
	if err != nil {
		return nil, err
	}
	if s != nil {
		s.Optimized, s.Report = p.Clone(), report
	}
	return p, nil
}

// Verify decodes the image and shows that it computes the final Machine IR. s may be nil.
func (a Artifact) Verify(s *Stages) (*x64image.Verified, error) {
	return a.VerifyWithin(core.Limits{Size: math.MaxInt}, s)
}

// VerifyWithin is Verify under limits.
func (a Artifact) VerifyWithin(limits core.Limits, s *Stages) (verified *x64image.Verified, err error) {
	s.Measure("validate", func() {
		if a.pending != nil {
			verified, err = a.pending.Proved(a.Proof)
		} else {
			verified, err = x64image.VerifySafe(limits, a.Proof, a.Set, a.Image)
		}
	})
	if s != nil {
		s.Verified = verified
	}
	return verified, err
}
