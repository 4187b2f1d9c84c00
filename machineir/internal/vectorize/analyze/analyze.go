// Package analyze decides whether iterations of a loop may run together, and
// gives a plan for that or a reason why not. It never changes the function.
//
// Each of its types uses only those above it:
//
//	path        the conditions under which the block in hand runs, and which loads they make safe
//	limiter     turns exits and checks into a count of iterations, guards, and tests in the loop
//	accesses    collects loads and stores
//	flattener   walks the blocks, and gives each value its expression
//
// Reductions and dependences are then found in the plan, without the blocks. A sparse
// plan is made in the same way, from only the blocks that decide whether an iteration is idle.
package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/vectorize/cost"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// The limits on a loop. The first three bound the work spent on it.
const (
	maxBlocks = 64                     // each parameter and store walks them all
	maxInstrs = 2000                   // which admits the rounds of BLAKE2s, 1,400 instructions that run 3.5 times as fast on eight messages at once
	maxCases  = 12                     // every lane pays for every case of a switch, where scalar code pays for one
	maxParams = 32                     // the bits of expr.Node.Params
	maxStores = 16                     // once fields are joined; each pair of them may need a test for overlap
	maxFields = maxStores * plan.Chunk // that are stored
)

// shortSearch is the most iterations of a loop that may end early and would leave too few for vector
// code after its scalar prologue. The ten bytes of a varint are such a loop.
const shortSearch = 16

// A function holds what is fixed for all loops of one function.
type function struct {
	f       *mir.Func
	flow    *graph.Graph[mir.BlockID]
	loops   []ssa.Loop
	target  plan.Target
	editor  *ssa.Editor // only to be read
	callees []alias.Effects
}

func (fn *function) effects(in *mir.Instr) alias.Effects {
	return alias.EffectsOf(fn.editor, fn.callees, in)
}
func (fn *function) regionOf(in *mir.Instr) alias.Region {
	return alias.RegionOf(fn.editor.Program, fn.f, in)
}

// An Analyzer keeps its buffers from one loop to the next. The zero value is ready to be opened.
type Analyzer struct {
	fn        function
	graph     expr.Graph
	plan      plan.Plan
	path      path
	limiter   limiter
	accesses  accesses
	flattener flattener
	escapes   escapes
}

// Open starts work on a function. Its graph and loops must stay as they are now while code is added to it.
func (a *Analyzer) Open(e *ssa.Editor, loops []ssa.Loop, callees []alias.Effects) {
	f := e.F
	a.fn, a.escapes = function{f, e.Flow(), loops, plan.Target(e.Features.VectorBytes), e, callees}, a.escapes[:0]
	a.path.g, a.path.plan = &a.graph, &a.plan
	a.limiter.g, a.limiter.plan, a.limiter.path = &a.graph, &a.plan, &a.path
	a.accesses.g, a.accesses.plan, a.accesses.path, a.accesses.limiter = &a.graph, &a.plan, &a.path, &a.limiter
	a.accesses.fn = &a.fn
	w := &a.flattener
	*w = flattener{
		fn: &a.fn, g: &a.graph, plan: &a.plan, path: &a.path, limiter: &a.limiter, accesses: &a.accesses, escapes: &a.escapes,
		nodeOf: ssa.Zeroed(w.nodeOf, len(f.Instrs)), blocks: ssa.Zeroed(w.blocks, len(f.Blocks)),
		levels: w.levels, cells: w.cells, divergent: w.divergent,
	}
}

// Close lets go of the function.
func (a *Analyzer) Close() {
	a.fn, a.plan.Source = function{}, nil
	clear(a.flattener.cells[:cap(a.flattener.cells)])
	a.graph.Reset(nil)
}

// Loop returns the plan for a loop, which is valid until the next call, or else a reason.
// With pairs, it interleaves records of two words, and otherwise it takes them as lanes.
func (a *Analyzer) Loop(l *ssa.Loop, pairs bool) (*plan.Plan, refusal.Reason) {
	g, p := &a.graph, &a.plan
	a.accesses.pairs = pairs
	scalarCost, reason := screen(&a.fn, l)
	if reason != refusal.None {
		return nil, reason
	}
	a.flatten(l, false)
	if g.Refused() {
		return nil, g.Reason()
	}
	p.ScalarCost = scalarCost
	for _, r := range p.Reductions {
		findReduction(&a.limiter, r, a.flattener.use(r.Next))
	}
	if g.Refused() {
		return nil, g.Reason()
	}
	a.flattener.maskStores()
	a.accesses.joinFields()
	separateAccesses(a.fn.f, p)
	a.limiter.clamp()
	if g.Refused() {
		return nil, g.Reason()
	}
	a.escapes.find(&a.fn) // while the function is unchanged, for the loops after this one
	return p, refusal.None
}

// flatten fills in the plan, starting afresh whenever a guess proves wrong: that a parameter of
// an inner loop is uniform, that the loop needs no scalar prologue, or that no counter has to be aligned.
func (a *Analyzer) flatten(l *ssa.Loop, sparse bool) {
	g, p, w := &a.graph, &a.plan, &a.flattener
	w.divergent, a.limiter.aligns, a.limiter.couldAlign = w.divergent[:0], false, false
	for prologue, again := false, true; again; {
		*p = plan.Plan{
			Graph: g, Source: l, Target: a.fn.target, Prologue: prologue, MaxStep: math.MaxUint16 + 1,
			Segments: p.Segments[:0], Loops: p.Loops[:0], Params: p.Params[:0], Loads: p.Loads[:0], Stores: p.Stores[:0],
			Overlaps: p.Overlaps[:0], Guards: p.Guards[:0], Aligned: p.Aligned[:0], LiveOut: p.LiveOut[:0], Uses: p.Uses,
			Sparse: sparse, Filter: plan.Filter{Watches: p.Filter.Watches[:0]},
		}
		g.Reset(a.fn.f)
		a.path.reset(a.fn.flow.LoopOf(l.Header))
		a.limiter.bounds, a.accesses.sites, a.accesses.reloads = a.limiter.bounds[:0], a.accesses.sites[:0], false
		a.limiter.assumed, a.limiter.peels, a.limiter.reachesLength = a.limiter.assumed[:0], false, false
		known := len(w.divergent)
		w.run()
		again = len(w.divergent) > known
		switch {
		case g.Refused() && a.limiter.couldAlign && !a.limiter.aligns:
			a.limiter.aligns, prologue, again = true, false, true
		case g.Refused() || sparse:
		case p.MayEnd && g.At(p.Count).Range.Within(facts.Between(0, shortSearch)):
			g.Refuse(refusal.TooShort)
		case p.MayEnd && l.Nested && len(p.Stores) == 0 && !slices.ContainsFunc(p.Params, func(r plan.Param) bool { return !r.Counts }):
			// Such searches cost pdqsort and Snappy a few percent, while the PNG filters gain a third from loops that sum until a limit.
			g.Refuse(refusal.LikelyShort)
		case !prologue && (p.MayEnd || a.accesses.reloads || a.limiter.peels || rereads(a.fn.f, p)):
			prologue, again = true, true
		}
	}
}

// screen refuses the loops that can be told at a glance, and returns the cost of an iteration of any other.
func screen(fn *function, l *ssa.Loop) (total int, reason refusal.Reason) {
	if len(l.Blocks) > maxBlocks || len(fn.f.Blocks[l.Header].Params) > maxParams {
		return 0, refusal.TooLarge
	}
	for _, b := range l.Blocks {
		block := &fn.f.Blocks[b]
		if total+len(block.Code) >= maxInstrs {
			return 0, cmp.Or(reason, refusal.TooLarge)
		}
		total++
		if block.End.Kind == mir.Table || len(block.End.Cases) > maxCases {
			reason = cmp.Or(reason, refusal.WideSwitch)
		}
		for _, x := range block.Code {
			in := &fn.f.Instrs[x]
			if in.Op == mir.Call || in.Op == mir.Exit {
				return 0, refusal.Calls // which explains more than the passing of its arguments
			}
			reason = cmp.Or(reason, screenInstr(in, fn.flow.LoopOf(b) != fn.flow.LoopOf(l.Header)))
			total += cost.Scalar(in.Op)
		}
	}
	return total, reason
}

func screenInstr(in *mir.Instr, inner bool) refusal.Reason {
	switch form := in.Op.Info().Form; {
	case in.Op == mir.Prefetch:
	case in.Op.DividesWide() || in.Op == mir.MulAdd:
		return refusal.Lacks(in.Op.String())
	case in.Type.IsVector() || in.Op.Is(mir.Packed):
		return refusal.HoldsVectorLoop
	case form == mir.Stores && inner:
		return refusal.InnerStore
	case form == mir.Stores && in.Memory != mir.Plain:
		return refusal.StoresView
	case in.Op == mir.MemZero || in.Op == mir.MemMove:
		return refusal.Copies
	case form == mir.Special && !in.Op.Is(mir.Pure) && in.Op != mir.Check:
		return refusal.UsesContext
	}
	return refusal.None
}
