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
	"context"
	"slices"
	"sync"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize"
	"github.com/residua/residua/machineir/lower"
)

// Options adjusts the optimizer.
type Options struct {
	// Context, if not nil, cancels the work. Run and Minimal then return its error, and the program must be discarded.
	Context  context.Context
	Features mir.Features
	// Evidence leaves out polls, so that the code never yields.
	Evidence bool
	// AfterPass, if not nil, is called after each pass that ran. The program is then well formed.
	AfterPass func(name string)
}

// Run optimizes a checked program in place, fits its calls to the calling convention, and places polls and stack checks.
// Every Call must be followed by all its Results, in order, as lowering leaves it.
func Run(p *mir.Program, opts Options) (Report, error) {
	o := start(p, opts)
	o.shrink()
	if err := o.err(); err != nil {
		return Report{}, err
	}
	return o.finish(latePasses)
}

// Minimal does only what a program needs in order to run: it fits calls, and places polls and stack checks.
func Minimal(p *mir.Program, opts Options) (Report, error) { return start(p, opts).finish(nil) }

// An optimizer holds every buffer that the passes use, from one program to the next.
type optimizer struct {
	ssa.Editor
	Options
	funcs     []function
	calls     graph.Graph[int32]
	entryOnly [1]graph.Component[int32]
	callsHost bool
	growth    int // what is left of the budget for new code
	checks    []CheckReport

	fn        int32 // the function in hand
	census    census
	stale     bool // whether it has changed since it was simplified
	unswept   bool
	measured  bool // whether extents is about it
	threading bool // whether the simplifier looks for jumps to thread
	phase     phase

	simplifier simplifier
	sweeper    sweeper
	promoter   promoter
	inliner    inliner
	vectorizer vectorize.Vectorizer
	polls      pollPlacer
	threads    []thread
	extents    []field // the parts of slots that accesses at varying offsets may touch
	uses       []int32
	steering   []bool // by value
	counters   []bool // by value
	webs       []web
	depends    []mir.Value // by value: the parameter that it was last found to depend on
	writes     writes

	scratch     []mir.Value
	slotIndex   []int64
	spareInstrs []mir.Instr
	spareBlocks []mir.Block
}

var optimizers = sync.Pool{New: func() any { return new(optimizer) }}

func start(p *mir.Program, opts Options) *optimizer {
	o := optimizers.Get().(*optimizer)
	o.sweeper.optimizer = o
	o.Options, o.Program, o.Editor.Features = opts, p, opts.Features
	o.funcs, o.checks, o.Notes = ssa.Zeroed(o.funcs, len(p.Funcs)), o.checks[:0], o.Notes[:0]
	return o
}

// open makes a function the one in hand.
func (o *optimizer) open(fn int32) {
	if o.F != o.Program.Funcs[fn] {
		o.Open(o.Program.Funcs[fn])
	}
	o.fn, o.census, o.stale, o.unswept, o.measured = fn, o.funcs[fn].census, o.funcs[fn].dirty, false, false
}

// apply runs passes on a function and leaves it clean.
func (o *optimizer) apply(fn int32, passes []pass) {
	o.open(fn)
	o.runPasses(passes)
	o.cleanUp(simplified)
	o.funcs[fn].census, o.funcs[fn].dirty = o.census, false
	if o.phase == shrinking && fn != 0 && (len(o.F.Blocks) > 2*o.census.size || len(o.F.Slots) > 0) {
		o.compact() // or inlining would copy its dead blocks and slots, level after level
	}
}

// shrink inlines and simplifies, and drops what that leaves unused.
func (o *optimizer) shrink() {
	p := o.Program
	o.phase = shrinking
	o.grantGrowth(inlineGrowth)
	o.callsHost = slices.ContainsFunc(p.Exits, func(e mir.ExitCall) bool { return e.Kind == mir.HostExit })
	for fn, f := range p.Funcs {
		o.funcs[fn].dirty, o.funcs[fn].effects = true, allEffects
		eachCall(f, func(callee *int64, _ *[]mir.Value) { o.funcs[*callee].calls++ })
	}
	for _, c := range o.components() {
		if o.err() != nil {
			return
		}
		o.prepareComponent(c)
	}
	if len(p.Funcs) > 1 && o.dropUncalled() {
		o.after("drop functions")
	}
	if len(p.Funcs) > 1 && o.dropParams() {
		o.after("drop parameters")
	}
}

func (o *optimizer) prepareComponent(c graph.Component[int32]) {
	for _, fn := range c.Nodes {
		o.apply(fn, earlyPasses)
	}
	if first := c.Nodes[0]; c.Cyclic && len(c.Nodes) == 1 { // Its calls of itself may all have become jumps.
		o.funcs[first].recursive = false
		eachCall(o.F, func(callee *int64, _ *[]mir.Value) {
			o.funcs[first].recursive = o.funcs[first].recursive || *callee == int64(first)
		})
	}
	o.summarize(c.Nodes)
	for _, fn := range c.Nodes {
		if o.funcs[fn].recursive {
			o.apply(fn, recursivePasses)
		}
	}
}

// finish takes each function, callees first, through the given passes to its final form.
func (o *optimizer) finish(passes []pass) (Report, error) {
	o.grantGrowth(loopGrowth)
	for _, c := range o.components() {
		for _, fn := range c.Nodes {
			if o.phase = transforming; passes != nil {
				o.borrowBuffers(o.Program.Funcs[fn])
			}
			o.apply(fn, passes)
			if err := o.err(); err != nil {
				return Report{}, err
			}
			o.markCold()
			o.listChecks()
			if !o.Evidence {
				o.placePolls()
			}
			if passes != nil {
				o.tidy()
				o.compact()
			}
		}
	}
	lower.FitCalls(o.Program)
	for fn := range int32(len(o.funcs)) {
		if o.funcs[fn].recursive {
			o.open(fn)
			o.placeStackCheck()
		}
	}
	o.after("finish")
	r := o.report()
	o.Options, o.Program, o.F = Options{}, nil, nil
	optimizers.Put(o)
	return r, nil
}

// err returns the context's error once the work is canceled.
func (o *optimizer) err() error {
	if o.Context == nil {
		return nil
	}
	return o.Context.Err()
}
