// Package safety, for tools that drive one stage of the compiler, proves that final Machine IR is memory safe.
//
// An untrusted prover searches for the proof, and a small trusted checker accepts it step by step.
// docs/validation.md says what is proved, and what that rests on.
package safety

import (
	"context"
	"slices"
	"sync"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/collector"
	"github.com/residua/residua/machineir/internal/proof/fault"
	"github.com/residua/residua/machineir/internal/proof/logic"
	"github.com/residua/residua/machineir/internal/proof/prover"
)

type (
	// Error says what was not shown to be safe, and where. errors.Is matches it with its Rule.
	Error = fault.Error
	// A Rule is a kind of safety.
	Rule = fault.Rule
)

// The rules.
const (
	Bounds   = fault.Bounds
	ReadOnly = fault.ReadOnly
	Pointer  = fault.Pointer
	Table    = fault.Table
	Divisor  = fault.Divisor
	Poll     = fault.Poll
	Log      = fault.Log
	Root     = fault.Root
	Stray    = fault.Stray
	Runner   = fault.Runner
)

// Options adjusts a proof.
type Options struct {
	// Context, if not nil, cancels the work.
	Context context.Context
	// Evidence requires that the program has no poll. Otherwise every long cycle must have one.
	Evidence bool
	// Explain asks for Proof.Steps.
	Explain bool
	// Hurried gives the search a smaller budget.
	Hurried bool
	// Patient lets the prover work twice as long on an optimized program, as suits one that has fallen back once.
	Patient bool
}

// A Proof sums up a program that has been proved safe.
type Proof struct {
	Accesses int // the loads and stores, apart from those of the collector's log and roots
	Work     int // the steps of the search, which are the same on every machine
	Steps    []Step

	program *mir.Program
}

// Program returns the program that was proved, or nil if p does not come from a [Prove] that succeeded.
func (p Proof) Program() *mir.Program { return p.program }

// A Step is something that had to be shown of an instruction, with the facts that show it.
// What follows from the ranges of types alone has no step, or no facts.
type Step struct {
	Func  int
	Block mir.BlockID
	Value mir.Value // NoValue for the end of the block
	Goal  string
	Facts []string
}

type session struct {
	checker check.Checker
	prover  prover.Prover
}

var sessions = sync.Pool{New: func() any { return new(session) }}

// maxAttempts bounds how often the prover may correct its guesses at the types of pointers.
const maxAttempts = 12

// Prove proves a well-formed, legalized program safe. The proof holds for as long as the program is not changed.
// The error is an [*Error], or that of the context.
func Prove(p *mir.Program, o Options) (proof Proof, err error) {
	s := sessions.Get().(*session)
	s.prover.Hurried, s.prover.Patient = o.Hurried, o.Patient
	if o.Explain {
		s.prover.Proved = func(problem check.Problem, g *check.Goal, reasons []logic.Fact) {
			step := Step{Func: g.Func, Block: g.Block, Value: g.Value, Goal: problem.Describe(g)}
			for _, f := range reasons {
				if text := problem.Text(problem.Rules().Claim(f).Form) + " >= 0"; !slices.Contains(step.Facts, text) {
					step.Facts = append(step.Facts, text)
				}
			}
			proof.Steps = append(proof.Steps, step)
		}
	}
	for range maxAttempts {
		proof.Steps = nil
		proof.Accesses, err = s.checker.Program(o.Context, p, !o.Evidence, &s.prover)
		if err == nil || !s.prover.Corrected(err) {
			break
		}
	}
	proof.Work = s.prover.Work()
	s.checker.Release()
	s.prover.Release()
	sessions.Put(s)
	if err == nil {
		proof.program = p
	}
	return proof, err
}

// CheckHeap checks that a well-formed, legalized program logs its pointer stores and roots its pointers, if it is managed.
// That needs no prover, and is a part of what Prove does. The error is an [*Error].
func CheckHeap(p *mir.Program) (err error) {
	if !p.Managed {
		return nil
	}
	defer fault.Catch(&err)
	var flow graph.Graph[mir.BlockID]
	c := collector.New(p)
	for _, f := range p.Funcs {
		f.Flow(&flow)
		c.Func(f, &flow)
	}
	return nil
}
