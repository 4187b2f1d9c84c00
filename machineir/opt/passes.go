package opt

import (
	"github.com/residua/residua/machineir/internal/calls"
	"github.com/residua/residua/machineir/internal/gc"
	"github.com/residua/residua/machineir/internal/ifconv"
	"github.com/residua/residua/machineir/internal/loop"
	"github.com/residua/residua/machineir/internal/peephole"
	"github.com/residua/residua/machineir/internal/poll"
	"github.com/residua/residua/machineir/internal/simplify"
	"github.com/residua/residua/machineir/internal/slots"
	"github.com/residua/residua/machineir/internal/sweep"
)

// A pass is a row of the table.
type pass struct {
	name  string
	needs form                 // what the function must be brought to first
	when  func(d *driver) bool // whether it may have something to do; nil for always
	run   func(d *driver) bool // reports whether it changed anything
	then  form                 // what a change calls for, which is put off until a pass needs it
	again int                  // how many more times to run it while it makes changes
	// bold marks a pass after which safety may be hard to prove. Options.KeepChecks leaves it out.
	bold bool
}

// A form says how far a function has been cleaned up.
type form uint8

const (
	asIs form = iota
	swept
	simplified // and swept
)

// A cleanup says how to simplify and sweep between the passes of a stage.
type cleanup struct {
	simplify simplify.Options
	sweep    sweep.Options
	tolerate sweep.Leftover // the most that is not worth another round
}

var (
	// While a function shrinks, its size decides what is inlined, so any change is worth another round.
	thorough = cleanup{simplify.Options{Threads: simplify.AllThreads}, sweep.Options{KeepLoopForm: true}, sweep.Clean}
	// The tests that the loop passes add are not worth copies of blocks.
	betweenLoopPasses = cleanup{simplify.Options{Threads: simplify.FlagThreads}, sweep.Options{KeepLoopForm: true}, sweep.Changes}
	// Ranges and the vectorizer understand a division better whole, so it is expanded last.
	late = cleanup{simplify.Options{ExpandDivisions: true}, sweep.Options{KeepLoopForm: true}, sweep.Folds}
	// No pass is left that would add preheaders and latches again.
	final = cleanup{}
)

// A stageID names a run of passes. Each takes one function, unless it says otherwise.
type stageID uint8

const (
	shrinking    stageID = iota // makes a function as small as it gets
	pruning                     // takes the program, once inlining is over
	transforming                // makes loops fast
	finishing                   // fits the code to the processor
	placing                     // adds polls
	packing                     // prepares the function for the back end
	linking                     // takes the program, and fits it to the calling convention
)

// table has every pass, in order, with the reason for its place.
var table = [...]struct {
	cleanup cleanup
	passes  []pass
}{
	shrinking: {thorough, []pass{
		// Early, since all else gains from seeing a callee's code.
		{name: "inline", when: hasCalls, run: inline, then: simplified},
		// Inlining and load forwarding show which objects never escape, and promotion takes them apart.
		{name: "localize objects", needs: simplified, when: hasAllocs, run: localizeObjects, then: simplified},
		// Inlining and folding leave slots with constant offsets only. What one slot held may be another's address.
		{name: "promote slots", needs: simplified, when: hasSlots, run: promoteSlots, then: simplified, again: 2},
		// Once the function is as small as it gets.
		{name: "unfold", needs: simplified, when: isRecursive, run: unfold, then: simplified},
		// Inlining would otherwise copy dead blocks and slots, level after level.
		{name: "compact", needs: simplified, when: isSparseCallee, run: compact},
	}},
	pruning: {passes: []pass{
		// First, so that the arguments of dead calls do not count below.
		{name: "drop functions", when: hasCalls, run: func(d *driver) bool { return d.graph.DropUncalled() }},
		// Before the loop passes, which gain from the constants.
		{name: "drop parameters", bold: true, when: hasCalls, run: func(d *driver) bool { return d.graph.DropParams() }},
	}},
	transforming: {betweenLoopPasses, []pass{
		// Before any pass looks for a loop's counter, or at its checks.
		{name: "split conditions", needs: simplified, when: hasLoops, run: func(d *driver) bool { return peephole.SplitConditions(&d.e) }, then: simplified},
		// Before Selects hide the webs.
		{name: "retype", needs: simplified, when: hasBitcasts, run: func(d *driver) bool { return d.retyper.Run(&d.e) }, then: simplified},
		// After the simplifier has drawn its facts from branches, and before loops are measured.
		{name: "select", needs: simplified, run: convertBranches(ifconv.Options{}), then: simplified},
		// Rotation would make a branch of a scan's first test.
		{name: "look ahead", bold: true, when: hasLoops, run: func(d *driver) bool { return loop.LookAhead(&d.e, &d.budget) }, then: simplified},
		// Every pass below wants the test at the latch.
		{name: "rotate", when: hasLoops, run: func(d *driver) bool { return loop.Rotate(&d.e) }, then: simplified},
		// Before hoisting and versioning, so that the loop around an unrolled one is the inner one for them.
		{name: "unroll", needs: simplified, when: hasLoops, run: func(d *driver) bool { return loop.Unroll(&d.e, &d.budget) }, then: simplified, again: 2},
		// An object may have been held only by one that has since been taken apart.
		{name: "localize objects", needs: simplified, when: hasAllocs, run: localizeObjects, then: simplified},
		// Unrolling makes indices constant.
		{name: "promote slots", needs: simplified, when: hasSlots, run: promoteSlots, then: simplified},
		// The analysis of loops takes only what is outside a loop for invariant.
		{name: "hoist", needs: simplified, when: hasLoops, run: hoist},
		// It keeps the original loop, checks and all, for the remainder; so it saves versioning a copy.
		{name: "vectorize", bold: true, when: hasLoops, run: vectorizeLoops, then: swept},
		// It takes the searches that are too short for the vectorizer, and leaves them with no counter to version by.
		{name: "skip matches", bold: true, when: canSkipMatches, run: func(d *driver) bool { return loop.SkipMatches(&d.e, &d.budget) }, then: simplified},
		// It takes the loops that the vectorizer left.
		{name: "version", bold: true, when: hasLoops, run: func(d *driver) bool { return loop.Version(&d.e) }, then: simplified},
		// Loads are free to move once the checks before them are gone, and so are parts of guards.
		{name: "hoist", when: hasChangedLoops, run: hoist},
		// It moves the first load out of the loop, which checks before it would forbid.
		{name: "carry stores", bold: true, when: hasLoops, run: func(d *driver) bool { return loop.CarryStores(&d.e, d.graph.Effects) }, then: simplified},
		// Addresses need no index once their checks are gone.
		{name: "reduce strength", bold: true, when: hasLoops, run: func(d *driver) bool { return loop.ReduceStrength(&d.e) }, then: simplified},
		// Bytes must have no checks between them, and the vectorizer would rather see them one by one.
		{name: "widen loads", when: hasWidenedLoads, run: func(d *driver) bool { return d.widener.Run(&d.e, d.graph.Effects) }, then: simplified},
	}},
	finishing: {late, []pass{
		// This stage's clean-up expands divisions, but only runs after a change. They must go even without one.
		{name: "simplify", when: hasDivisions, run: simplifyAnew},
		// The checks of arms that store were better left to the vectorizer and to versioning.
		{name: "select stores", needs: simplified, when: hasLoops, run: convertBranches(ifconv.Options{SharedEffects: true}), then: simplified},
		// Carrying and Selects have made the recurrences explicit, and no later pass needs the source's grouping.
		{name: "regroup", needs: simplified, run: func(d *driver) bool { return d.regrouper.Run(&d.e) }, then: swept},
		// Only now are a body's size and recurrences known. Regrouping across the copies would run out of registers.
		{name: "unroll partly", bold: true, needs: swept, when: hasLoops, run: func(d *driver) bool { return d.unroller.Run(&d.e, &d.budget) }, then: simplified},
		// The loop passes would rather see a copy whole. The simplifier drops the call where the size is known to be small.
		{name: "inline short copies", bold: true, when: hasCopiesInLoops, run: func(d *driver) bool { return peephole.InlineShortCopies(&d.e, &d.budget) }, then: simplified},
		// Unrolling has put checks side by side, and stores with none between them can be widened.
		{name: "merge checks", bold: true, needs: simplified, run: func(d *driver) bool { return peephole.MergeChecks(&d.e, &d.budget) }, then: swept},
		// For the same reasons as widening loads.
		{name: "widen stores", run: func(d *driver) bool { return peephole.WidenStores(&d.e) }, then: swept},
		// Stores have no checks left between them, and accesses that differ by a constant still have one base.
		{name: "pack wide", bold: true, needs: swept, run: func(d *driver) bool { return d.packer.Run(&d.e, 32) }, then: swept},
		// It takes what had too few lanes for the wider vectors, or did not pay on them.
		{name: "pack", bold: true, needs: swept, run: func(d *driver) bool { return d.packer.Run(&d.e, 16) }, then: swept},
		// The loop passes would rather see one exit.
		{name: "split exits", when: hasLoops, run: func(d *driver) bool { return peephole.SplitExits(&d.e) }, then: swept},
		// It hides ranges from the simplifier.
		{name: "merge tests", run: func(d *driver) bool { return peephole.MergeRangeTests(&d.e) }, then: swept},
		// Value numbering would undo it.
		{name: "fold addresses", run: func(d *driver) bool { return peephole.FoldAddresses(&d.e) }, then: swept},
		// Regrouping has shortened the chains, and no pass below looks for neighbors but among carries.
		{name: "schedule", needs: swept, run: func(d *driver) bool { return d.scheduler.Run(&d.e) }},
		// After all that orders a block's code. A sum that it has rewritten leaves a dead use of the carry in the way.
		{name: "join carries", needs: swept, when: hasCarries, run: func(d *driver) bool { return peephole.JoinCarries(&d.e) }, then: swept, again: 1},
	}},
	placing: {late, []pass{
		// The passes below treat cold loops differently.
		{name: "mark cold", needs: simplified, run: func(d *driver) bool { sweep.MarkCold(&d.e); return true }},
		// It only reads, for the report, before strips nest each loop one deeper.
		{name: "list checks", run: func(d *driver) bool { d.checks = appendChecks(d.checks, &d.e); return false }},
		// It counts the instructions that will run.
		{name: "polls", when: yields, run: func(d *driver) bool { d.polls.Run(d.fn, isRecursive(d)); return true }},
	}},
	packing: {final, []pass{
		// Placing polls leaves empty blocks, and a full sweep would find nothing else.
		{name: "tidy", run: func(d *driver) bool { d.sweeper.Tidy(&d.e, d.cleanup.sweep); return true }},
		// Last, as the back end sizes its tables by these numbers.
		{name: "compact", run: compact},
	}},
	linking: {passes: []pass{
		// After everything that moves code or adds a poll, and while every argument of a call is still an operand of it.
		{name: "log and root", when: isManaged, run: func(d *driver) bool { gc.Run(d.e.Program, d.opts.Omit); return true }},
		// After inlining, so that only the calls that remain pay for it.
		{name: "fit calls", when: hasCalls, run: func(d *driver) bool { calls.Fit(d.e.Program); return true }},
		// Last, as a stack check must be its function's first instruction.
		{name: "stack checks", when: hasCalls, run: checkStacks},
	}},
}

func hasCalls(d *driver) bool         { return len(d.graph.Funcs) > 1 }
func hasLoops(d *driver) bool         { return d.function().Loops }
func hasChangedLoops(d *driver) bool  { return d.function().Loops && d.function().Dirty }
func hasCopiesInLoops(d *driver) bool { return d.function().Loops && d.function().Copies }
func hasSlots(d *driver) bool         { return d.function().Slots }
func hasAllocs(d *driver) bool        { return d.function().Allocs }
func hasBitcasts(d *driver) bool      { return d.function().Bitcasts }
func hasCarries(d *driver) bool       { return d.function().Carries }
func hasDivisions(d *driver) bool     { return d.function().Divisions }
func hasWidenedLoads(d *driver) bool  { return d.function().WidenedLoads }
func isRecursive(d *driver) bool      { return d.function().Recursive }
func isManaged(d *driver) bool        { return d.e.Program.Managed }
func yields(d *driver) bool           { return !d.opts.Evidence }

func canSkipMatches(d *driver) bool { return hasLoops(d) && d.opts.Features.CountsZeros() }

func isSparseCallee(d *driver) bool {
	return d.fn != 0 && (len(d.e.F.Blocks) > 2*d.function().Size || len(d.e.F.Slots) > 0)
}

func localizeObjects(d *driver) bool { return slots.Localize(&d.e) }
func promoteSlots(d *driver) bool    { return d.promoter.Run(&d.e, d.extents) }
func hoist(d *driver) bool           { return d.hoister.Run(&d.e, d.graph.Effects) }

func inline(d *driver) bool {
	return d.inliner.Run(&d.e, calls.InlineOptions{Graph: &d.graph, Func: d.fn, Budget: &d.budget})
}

func unfold(d *driver) bool {
	return d.inliner.Unfold(&d.e, calls.InlineOptions{Graph: &d.graph, Func: d.fn, Budget: &d.budget})
}

func convertBranches(opts ifconv.Options) func(*driver) bool {
	return func(d *driver) bool { return d.converter.Run(&d.e, opts) }
}

func compact(d *driver) bool {
	d.compactor.Run(&d.e)
	return true
}

func simplifyAnew(d *driver) bool {
	d.e.Invalidate()
	d.function().Dirty = true
	d.bringTo(simplified)
	return true
}

func vectorizeLoops(d *driver) bool {
	loop.ReserveCopies(&d.e, &d.budget)
	changed, untidy := d.vectorizer.Func(&d.e, d.graph.Effects)
	d.function().Dirty = d.function().Dirty || untidy
	return changed
}

func checkStacks(d *driver) bool {
	for fn, f := range d.graph.Funcs {
		if f.Recursive {
			d.open(int32(fn))
			poll.CheckStack(&d.e, func(callee int64) bool { return d.graph.Funcs[callee].Component == f.Component })
		}
	}
	return true
}
