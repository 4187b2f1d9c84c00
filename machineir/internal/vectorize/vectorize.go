// Package vectorize runs several iterations of a loop at once.
//
// It leaves the body of the loop alone. Ahead of it go guards and vector loops
// that perform a prefix of the iterations: those in which nothing leaves the
// loop and no check fails. The scalar loop then takes over, so it is at once the
// remainder, the fallback and the only code that traps.
//
// A loop goes through four steps, on one graph of nodes:
//
//   - flatten turns one iteration into expressions without branches, and notes
//     its accesses and what must hold for it to run to its end;
//   - reductions and overlaps show that iterations may run together;
//   - pack chooses the narrowest lanes for each expression;
//   - emit writes the guards and the vector loops.
//
// A vector iteration stores last. Until then it may give up at any point, and
// the scalar loop does its work again.
package vectorize

import (
	"strconv"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// The limits on a loop, which bound the work spent on it.
const (
	maxBlocks = 64
	maxInstrs = 600
	maxParams = 32
	maxStores = 16
	maxCases  = 12
	maxNodes  = 8000
)

// A Vectorizer keeps its buffers from one function to the next. The zero value is ready to use.
type Vectorizer struct {
	e          *ssa.Editor
	f          *mir.Func
	flow       *graph.Graph[mir.BlockID]
	bytes      int // of a vector register
	loops      []ssa.Loop
	outcomes   []outcome // by loop
	leastDepth []int32   // by value: the depth of the outermost loop that it is used outside of, or 0
	nodeOf     []id      // by value
	blocks     []block   // by block
	stamp      int32     // tells one walk of the blocks from the next
	unsteady   []mir.Value

	plan
	emitter
}

// A plan is all that is known of the loop in hand.
type plan struct {
	source *ssa.Loop
	loop   int32
	header mir.BlockID
	reason string

	nodes      []node
	segments   []segment
	inner      []innerLoop
	level      int32 // the index in inner of the loop being flattened; 0 is the loop itself
	params     []recurrence
	loads      []access
	stores     []access
	storeSites []storeSite
	indices    []index
	guards     []guard
	count      id    // how many iterations are known to run to their end
	direction  int64 // 1 if the first access goes up in memory, -1 if down, 0 if there are none
	maxStep    int64 // the most iterations that may run at once
	hoists     bool  // whether the guards load or divide
	relied     int   // how many of them must have held by then
	trips      id    // the limit that the latch sets
	exposed    bool  // whether a telling exit has been passed in this segment
	passedExit bool  // and whether one has in an earlier segment
	tied       bool  // whether a condition that has been passed ties data to other integers
	speculates bool  // whether a load is done in lanes that fail a condition on data
	reloads    bool  // whether the guards repeat a load that the scalar loop must have done
	scalarCost int
	mayEnd     bool        // whether the data decide when the loop ends, other than by a trap
	endsSoon   bool        // and whether that is likely to be after a few iterations
	resumes    bool        // whether the scalar loop calls on the vector loops again and again
	warmsUp    bool        // whether the vector loops are entered from the latch of the scalar one
	finishes   id          // the latch's test, if the vector loops may perform the last iteration too
	liveOut    []mir.Value // the values that they then have to supply
}

type outcome struct {
	lanes  int
	reason string
}

// Func vectorizes the loops of the editor's function, notes what became of each,
// and reports whether any changed. The caller must then Commit. The new code is
// as good as it gets unless it is untidy: it then holds constants to fold or to hoist.
func (v *Vectorizer) Func(e *ssa.Editor) (changed, untidy bool) {
	loops := e.Loops()
	if e.Features.VectorBytes == 0 || len(loops) == 0 {
		return false, false
	}
	v.untidy = false
	v.e, v.f, v.flow, v.loops, v.bytes = e, e.F, e.Flow(), loops, e.Features.VectorBytes
	v.nodeOf, v.blocks = ssa.Zeroed(v.nodeOf, len(v.f.Instrs)), ssa.Zeroed(v.blocks, len(v.f.Blocks))
	v.outcomes, v.leastDepth, v.stamp = ssa.Zeroed(v.outcomes, len(loops)), v.leastDepth[:0], 0
	for i := range loops {
		o := &v.outcomes[i]
		if o.reason == "" && !loops[i].Settled {
			o.lanes = v.try(&loops[i])
			o.reason = v.reason
		}
		if parent := v.flow.Loops()[i].Parent; parent != graph.None && (o.lanes > 0 || o.reason == holdsVectorLoop) {
			v.outcomes[parent].reason = holdsVectorLoop
		}
		if o.lanes > 0 {
			changed = true
			for _, l := range v.inner {
				v.outcomes[l.loop] = *o
			}
		}
	}
	for i, o := range v.outcomes {
		if o.lanes > 0 {
			e.Settle(loops[i].Header)
			e.Note(&loops[i], "vectorized: "+strconv.Itoa(o.lanes)+" iterations at once")
		} else if o.reason != "" {
			e.Note(&loops[i], "not vectorized: "+o.reason)
		}
	}
	v.e, v.f, v.F, v.flow, v.source, v.loops = nil, nil, nil, nil, nil, nil
	return changed, v.untidy
}

// try vectorizes a loop and returns its lanes, or sets the reason and returns 0.
func (v *Vectorizer) try(loop *ssa.Loop) int {
	v.unsteady = v.unsteady[:0]
	warmsUp := false
	for guesses := -1; guesses < len(v.unsteady); {
		guesses = len(v.unsteady)
		v.start(loop)
		if v.screen(); v.reason != "" {
			return 0
		}
		v.warmsUp = warmsUp
		switch v.flatten(); {
		case v.reason != "":
		case v.endsSoon && v.flow.Loops()[v.loop].Depth > 1:
			v.refuse(likelyShort)
		case !warmsUp && (v.mayEnd || v.reloads || v.rereads()):
			warmsUp, guesses = true, -1
		}
	}
	for _, step := range [...]func(*Vectorizer){(*Vectorizer).findReductions, (*Vectorizer).orderAccesses, (*Vectorizer).pack, (*Vectorizer).chooseStages} {
		if v.reason != "" {
			return 0
		}
		step(v)
	}
	if v.reason != "" {
		return 0
	}
	v.emit()
	return v.stages[0].step()
}

func (v *Vectorizer) start(l *ssa.Loop) {
	v.plan = plan{
		source: l, loop: v.flow.LoopOf(l.Header), header: l.Header, liveOut: v.liveOut[:0], maxStep: 1 << 16,
		nodes: v.nodes[:0], segments: v.segments[:0], inner: v.inner[:0], params: v.params[:0],
		loads: v.loads[:0], stores: v.stores[:0], storeSites: v.storeSites[:0], guards: v.guards[:0], indices: v.indices[:0],
	}
}

// refuse keeps the loop scalar. It returns a node that stands in for the one that could not be made.
func (v *Vectorizer) refuse(reason string) id {
	if v.reason == "" {
		v.reason = reason
	}
	return none
}

// screen refuses the loops that can be told at a glance.
func (v *Vectorizer) screen() {
	l := &v.flow.Loops()[v.loop]
	if len(l.Nodes) > maxBlocks || len(v.f.Blocks[l.Header].Params) > maxParams {
		v.refuse(tooLarge)
		return
	}
	for _, b := range l.Nodes {
		block := &v.f.Blocks[b]
		if v.scalarCost += len(block.Code) + 1; v.scalarCost > maxInstrs {
			v.refuse(tooLarge)
			return
		}
		if block.End.Kind == mir.Table || len(block.End.Cases) > maxCases {
			v.refuse(wideSwitch)
		}
		for _, x := range block.Code {
			in := &v.f.Instrs[x]
			switch form := in.Op.Info().Form; {
			case in.Type.IsVector() || in.Op.Is(mir.Packed):
				v.refuse(holdsVectorLoop)
			case in.Op == mir.Call || in.Op == mir.Exit:
				v.reason = calls // which explains more than the passing of its arguments
			case form == mir.Stores && v.flow.LoopOf(b) != v.loop:
				v.refuse(innerStore)
			case form == mir.Stores && in.Memory == mir.ViewWord:
				v.refuse(storesView)
			case in.Op == mir.MemZero || in.Op == mir.MemMove:
				v.refuse(copies)
			case form == mir.Special && !in.Op.Is(mir.Pure) && in.Op != mir.Check:
				v.refuse(usesContext)
			case in.Op == mir.FDiv || in.Op == mir.Sqrt || mir.DivS <= in.Op && in.Op <= mir.RemU:
				v.scalarCost += slowOp - 1
			case in.Op == mir.Const:
				v.scalarCost--
			}
		}
	}
}
