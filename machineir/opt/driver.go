package opt

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/calls"
	"github.com/residua/residua/machineir/internal/ifconv"
	"github.com/residua/residua/machineir/internal/loop"
	"github.com/residua/residua/machineir/internal/peephole"
	"github.com/residua/residua/machineir/internal/poll"
	"github.com/residua/residua/machineir/internal/regroup"
	"github.com/residua/residua/machineir/internal/retype"
	"github.com/residua/residua/machineir/internal/simplify"
	"github.com/residua/residua/machineir/internal/slots"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/sweep"
	"github.com/residua/residua/machineir/internal/thread"
	"github.com/residua/residua/machineir/internal/vectorize"
	"github.com/residua/residua/machineir/internal/vectorize/slp"
)

const (
	maxSimplifyRounds = 4       // it keeps the time linear; a round finds far less than the one before
	baseGrowth        = 4000    // what even the smallest program may grow by: ten of the largest loops that are copied
	maxGrowth         = 150_000 // and the largest, which bounds the time that growth adds to about a second
	inlineGrowth      = 2       // times the program's size
	loopGrowth        = 6       // a vector loop, its tail, a scalar copy and their guards
)

// A driver runs the table of passes on a program. No pass sees it: the table hands each what it needs.
type driver struct {
	opts      Options
	e         ssa.Editor
	graph     calls.Graph
	budget    ssa.Budget
	callsHost bool            // and has no roots to keep the host's memory alive
	careful   map[string]bool // the functions that keep their checks
	checks    []CheckReport
	none      mir.Program // what an idle driver has, so that it keeps no program alive

	fn      int32          // the open function
	cleanup *cleanup       // of the stage that it is in
	unswept bool           // whether it has changed since it was swept
	extents []slots.Extent // from its latest simplification

	// The passes that keep buffers.
	simplifier simplify.Simplifier
	sweeper    sweep.Sweeper
	compactor  sweep.Compactor
	inliner    calls.Inliner
	promoter   slots.Promoter
	retyper    retype.Retyper
	converter  ifconv.Converter
	unroller   loop.Unroller
	hoister    loop.Hoister
	regrouper  regroup.Regrouper
	scheduler  regroup.Scheduler
	vectorizer vectorize.Vectorizer
	packer     slp.Packer
	widener    peephole.Widener
	polls      poll.Placer
}

func (d *driver) reset(p *mir.Program, opts Options) {
	d.opts, d.budget, d.checks = opts, 0, d.checks[:0]
	d.e.Program, d.e.Features, d.e.Context, d.e.Notes = p, opts.Features, opts.Context, d.e.Notes[:0]
	d.callsHost = !p.Managed && slices.ContainsFunc(p.Exits, func(e mir.ExitCall) bool { return e.Kind == mir.HostExit })
	d.careful = withCallees(p, opts.KeepChecks)
	d.graph.Reset(p)
	d.polls.Reset(&d.e)
}

// withCallees returns the names of some functions and of all that they call.
func withCallees(p *mir.Program, names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	var callGraph graph.Graph[int32]
	p.Calls(&callGraph)
	all := map[string]bool{}
	for _, c := range slices.Backward(callGraph.Components()) {
		if !slices.ContainsFunc(c.Nodes, func(fn int32) bool { return all[p.Funcs[fn].Name] || slices.Contains(names, p.Funcs[fn].Name) }) {
			continue
		}
		for _, fn := range c.Nodes {
			all[p.Funcs[fn].Name] = true
			for _, callee := range callGraph.Succs(fn) {
				all[p.Funcs[callee].Name] = true
			}
		}
	}
	return all
}

// isCareful reports whether what a stage takes, the open function or the whole program, keeps any checks.
func (d *driver) isCareful(s stageID) bool {
	if s == pruning {
		return len(d.careful) > 0
	}
	return d.careful[d.e.F.Name]
}

// optimize runs every stage. Functions go callees first, so that a caller knows their true sizes, effects and work.
func (d *driver) optimize() {
	for fn := range d.graph.Funcs {
		d.graph.Funcs[fn].Dirty = true
	}
	d.grant(inlineGrowth)
	for _, c := range d.graph.Components() {
		for _, fn := range c.Nodes {
			d.runOn(fn, shrinking)
		}
		if d.e.Canceled() {
			return
		}
		d.graph.Summarize(&d.e, c.Nodes)
	}
	d.run(pruning)
	d.grant(loopGrowth)
	for _, c := range d.graph.Components() {
		for _, fn := range c.Nodes {
			d.compactor.MakeRoom(d.e.Program.Funcs[fn])
			if d.opts.NameLoops {
				ssa.NameLoops(&d.e.Program.Positions, d.e.Program.Funcs[fn])
			}
			d.runOn(fn, transforming, finishing, placing, packing)
		}
	}
	d.run(linking)
}

// minimal runs the stages that a program cannot do without. It has no budget, so it copies no code.
func (d *driver) minimal() {
	d.e.Program.AsLowered = true
	for _, c := range d.graph.Components() {
		for _, fn := range c.Nodes {
			d.runOn(fn, placing)
		}
	}
	d.run(linking)
}

// grant sets the budget for new code to a multiple of the program's size.
func (d *driver) grant(factor int) {
	d.budget = baseGrowth
	for _, f := range d.e.Program.Funcs {
		d.budget = min(d.budget+ssa.Budget(factor*len(f.Instrs)), maxGrowth)
	}
}

func (d *driver) open(fn int32) {
	if f := d.e.Program.Funcs[fn]; d.e.F != f {
		d.e.Open(f)
	}
	d.fn, d.unswept, d.extents = fn, false, nil
}

// function returns what is known of the open function.
func (d *driver) function() *calls.Func { return &d.graph.Funcs[d.fn] }

// runOn takes one function through some stages.
func (d *driver) runOn(fn int32, stages ...stageID) {
	d.open(fn)
	for _, s := range stages {
		d.run(s)
	}
}

// run runs the passes of a stage, each with the clean-up that it needs.
func (d *driver) run(s stageID) {
	d.cleanup = &table[s].cleanup
	for i := range table[s].passes {
		p := &table[s].passes[i]
		if p.bold && d.isCareful(s) {
			continue
		}
		for range 1 + p.again {
			d.bringTo(p.needs)
			if d.e.Canceled() || p.when != nil && !p.when(d) || !p.run(d) {
				break
			}
			d.changed(p)
		}
	}
}

// changed notes what a pass's change has left to be cleaned up.
func (d *driver) changed(p *pass) {
	if p.then != asIs {
		d.e.Commit()
		d.unswept = true
	}
	if p.then == simplified {
		d.function().Dirty = true
	}
	d.after(p.name)
}

// bringTo cleans up the open function until it is at least in a given form.
func (d *driver) bringTo(f form) {
	for round := 1; f == simplified && d.function().Dirty; round++ {
		left := d.simplify()
		if d.e.Canceled() {
			return
		}
		left = max(left, d.sweep())
		d.function().Dirty = round < maxSimplifyRounds && left > d.cleanup.tolerate
		d.after("simplify")
	}
	if f != asIs && d.unswept && !d.e.Canceled() {
		d.sweep()
		d.after("sweep")
	}
}

// simplify walks the open function once and threads its jumps. It returns what another round may find.
func (d *driver) simplify() sweep.Leftover {
	opts := d.cleanup.simplify
	careful := d.careful[d.e.F.Name]
	opts.Callees, opts.KeepIndices, opts.KeepChecks = d.graph.Effects, d.callsHost || careful, careful
	found := d.simplifier.Run(&d.e, opts)
	d.extents = found.Extents
	threaded := thread.Apply(&d.e, found.Threads, &d.budget)
	switch {
	case found.Again:
		return sweep.Folds
	case threaded:
		return sweep.Changes
	}
	return sweep.Clean
}

func (d *driver) sweep() (left sweep.Leftover) {
	d.function().Census, left = d.sweeper.Run(&d.e, d.cleanup.sweep)
	d.unswept = false
	return left
}

func (d *driver) after(pass string) {
	if d.opts.AfterPass != nil && !d.e.Canceled() {
		d.opts.AfterPass(pass)
	}
}
