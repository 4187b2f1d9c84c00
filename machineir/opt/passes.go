package opt

// A pass changes the function in hand, and reports whether it did.
type pass struct {
	name string
	when func(o *optimizer) bool // whether it may have something to do; nil for always
	run  func(o *optimizer) bool
	// then is what must follow a change. Simplifying can be put off until a pass needs it.
	then cleanup
	// needs is what must come before it.
	needs cleanup
	// again is how many more times to run it while it makes changes.
	again int
}

type cleanup uint8

const (
	nothing cleanup = iota
	swept
	simplified // and swept
)

// A phase is how far the optimizer has got with a function.
type phase uint8

const (
	shrinking phase = iota
	transforming
	finishing // the loop passes are over
)

func hasLoops(o *optimizer) bool    { return o.census.loops }
func hasSlots(o *optimizer) bool    { return o.census.slots }
func hasCalls(o *optimizer) bool    { return len(o.funcs) > 1 }
func isRecursive(o *optimizer) bool { return o.funcs[o.fn].recursive }

// earlyPasses make a function as small as it gets. They run callees first, so that callers inline by true sizes.
var earlyPasses = []pass{
	{name: "inline", when: hasCalls, run: func(o *optimizer) bool { return o.inlineCalls(false) }, then: simplified},
	{name: "tail calls", when: isRecursive, run: (*optimizer).loopTailCalls, then: simplified},
	// Inlining and folding leave slots with constant offsets only. What one slot held may be another's address.
	{name: "promote slots", needs: simplified, when: hasSlots, run: (*optimizer).promoteSlots, then: simplified, again: 2},
}

// recursivePasses run once the effects of a component are known, so that the equal pure calls that they expose are merged.
var recursivePasses = []pass{
	{name: "inline recursion", needs: simplified, run: func(o *optimizer) bool { return o.inlineCalls(true) }, then: simplified},
	// Inlining may have closed a cycle of tail calls.
	{name: "tail calls", run: (*optimizer).loopTailCalls, then: simplified},
}

// latePasses make a function fast. They run on what is left after inlining.
var latePasses = []pass{
	// Before Selects hide the webs.
	{name: "retype", needs: simplified, when: func(o *optimizer) bool { return o.census.bitcasts }, run: (*optimizer).retypeWebs, then: simplified},
	// After the simplifier has drawn its facts from branches, and before loops are measured.
	{name: "select", needs: simplified, run: (*optimizer).convertBranches, then: simplified},
	// So that rotation passes on indices, and not also the addresses made from them.
	{name: "sink addresses", when: hasLoops, run: (*optimizer).sinkAddresses},
	// Every pass below wants the test at the latch.
	{name: "rotate", when: hasLoops, run: (*optimizer).rotateLoops, then: simplified},
	// Before hoisting and versioning, so that the loop around an unrolled one is the inner one for them.
	{name: "unroll", needs: simplified, when: hasLoops, run: (*optimizer).unrollLoops, then: simplified, again: 2},
	// Unrolling makes indices constant.
	{name: "promote slots", needs: simplified, when: hasSlots, run: (*optimizer).promoteSlots, then: simplified},
	// The analysis of loops takes only what is outside a loop for invariant.
	{name: "hoist", needs: simplified, when: hasLoops, run: (*optimizer).hoistInvariants},
	// It keeps the original loop, checks and all, for the remainder; so it saves versioning a copy.
	{name: "vectorize", when: hasLoops, run: (*optimizer).vectorizeLoops, then: swept},
	{name: "version", when: hasLoops, run: (*optimizer).versionLoops, then: simplified},
	// Loads are free to move once the checks before them are gone, and so are parts of guards.
	{name: "hoist", when: func(o *optimizer) bool { return o.census.loops && o.stale }, run: (*optimizer).hoistInvariants},
	// It moves the first load out of the loop, which checks before it would forbid.
	{name: "carry stores", when: hasLoops, run: (*optimizer).carryStores, then: simplified},
	// Addresses need no index once their checks are gone.
	{name: "reduce strength", when: hasLoops, run: (*optimizer).reduceStrength, then: simplified},
	// Bytes must have no checks between them, and the vectorizer would rather see them one by one.
	{name: "widen loads", when: func(o *optimizer) bool { return o.census.widenedLoads }, run: (*optimizer).widenLoads, then: simplified},
	// Divisions by constants are expanded last, as ranges and the vectorizer understand them better whole.
	{name: "divide", run: (*optimizer).startFinishing, then: simplified},
	// Now it also takes arms that store, whose checks were better left to the vectorizer and to versioning.
	{name: "select", needs: simplified, when: hasLoops, run: (*optimizer).convertBranches, then: simplified},
	// Carrying and Selects have made the recurrences explicit.
	{name: "shorten recurrences", needs: simplified, when: hasLoops, run: (*optimizer).shortenRecurrences, then: swept},
	// It hides ranges from the simplifier.
	{name: "merge tests", run: (*optimizer).mergeRangeTests, then: swept},
	// Value numbering would undo it.
	{name: "sink addresses", run: (*optimizer).sinkAddresses, then: swept},
}

const (
	maxSimplifyRounds = 4
	baseGrowth        = 4000    // what even the smallest program may grow by
	maxGrowth         = 150_000 // and the largest
	inlineGrowth      = 2       // times the program's size
	loopGrowth        = 6
)

func (o *optimizer) runPasses(passes []pass) {
	for i := range passes {
		if o.err() != nil {
			return
		}
		p := &passes[i]
		for range 1 + p.again {
			if o.cleanUp(p.needs); p.when != nil && !p.when(o) || !p.run(o) {
				break
			}
			if p.then != nothing {
				o.Commit()
				o.stale, o.unswept = o.stale || p.then == simplified, true
			}
			o.after(p.name)
		}
	}
}

// cleanUp brings the function in hand to at least a given state. While it is
// shrinking, any change is worth another round; after that, only a likely fold is.
func (o *optimizer) cleanUp(to cleanup) {
	for round := 1; to == simplified && o.stale; round++ {
		o.threading = o.phase != finishing
		likely := o.simplify()
		possible := o.applyThreads()
		left := o.sweep()
		likely, possible = likely || left == folds, possible || left != clean
		o.stale = round < maxSimplifyRounds && (likely && o.phase != finishing || possible && o.phase == shrinking)
		o.unswept, o.measured = false, true
		o.after("simplify")
	}
	if to != nothing && o.unswept {
		o.unswept = false
		o.sweep()
		o.after("sweep")
	}
}

// startFinishing reports whether the simplifier has divisions to expand.
func (o *optimizer) startFinishing() bool {
	o.phase = finishing
	return o.census.divisions
}

func (o *optimizer) after(pass string) {
	if o.AfterPass != nil {
		o.AfterPass(pass)
	}
}

// grantGrowth sets the budget for new code. Inlining has one, and the loop passes another.
func (o *optimizer) grantGrowth(factor int) {
	o.growth = baseGrowth
	for _, f := range o.Program.Funcs {
		o.growth = min(o.growth+factor*len(f.Instrs), maxGrowth)
	}
}

// spend takes from the budget for new code, and reports whether there was enough.
func (o *optimizer) spend(size int) bool {
	if size > o.growth {
		return false
	}
	o.growth -= size
	return true
}
