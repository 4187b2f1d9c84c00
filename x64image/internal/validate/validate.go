// Package validate shows that a decoded image computes its Machine IR.
//
// The proof is an induction over the blocks that a run passes through. Its
// hypothesis, at a label, is that the places named by the block's map and by the
// homes above it hold their values, that RSP is at the bottom of the frame, and that
// the code has done to memory and to Go exactly what the IR has. The certificate
// only proposes the hypothesis; a false one fails on some edge.
//
// Each value of a function gets one term, over symbols for its parameters, loads and
// results. In SSA a definition still holds wherever it dominates, so that term is
// good in every block that may use the value. A block's instructions then run once on
// the symbolic processor, beginning with nothing but the hypothesis. Whatever can be
// observed or can fault (a load, store, division, call, check, poll or branch) must be the
// IR's next, with the same terms. Each edge must arrive at its target's label with the
// target's hypothesis true. No fixpoint is needed, and no search.
//
// For example, let the map of b1 say that RAX holds its parameter i:
//
//	Machine IR        code          what RAX holds
//	b1(i):            b1:           i
//	  j = add i, 1    add rax, 1    i+1
//	  jump b1(j)      jmp b1
//
// The term of j is i+1. At the jump the hypothesis of b1, with j for i, wants that term in RAX, and finds it.
package validate

import (
	"context"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/decode"
	"github.com/residua/residua/x64image/internal/scratch"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// A Validator keeps its buffers from one image to the next.
type Validator struct {
	// Context, if not nil, cancels the work. Validate then panics with Canceled.
	Context context.Context

	image       *decode.Image
	facts       Facts
	work        int
	used        []bool // for each fragment that code must lead to, whether some does
	calls       callGraph
	checker     ir.Checker
	evaluator   evaluator
	certificate certificateChecker
	cpu         cpu.CPU

	// The function at hand.
	function
	index  int32
	spills spills
	stubs  []ReturnSite // they follow those of the blocks

	// The block at hand.
	fence int32 // the position of the last instruction that may have changed memory
	site  site
	queue []ir.Value
}

// Validate checks a decoded image. It panics with a *reject.Error if it finds a fault.
func (v *Validator) Validate(image *decode.Image) Facts {
	v.image, v.p, v.f, v.work, v.offset = image, image.Program, nil, 0, -1
	// One term stands for RSP throughout a function, which holds of a copy only if the frame stays where it is.
	v.facts = Facts{Slots: image.CopiesRSP, Sites: make([]ReturnSite, 0, image.Totals.Frontiers)}
	v.used = scratch.Zeroed(v.used, len(image.Fragments))
	v.calls.reset()
	v.cpu = cpu.CPU{Terms: &v.terms, World: (*world)(v), Reserved: 1<<x86.RSP | 1<<x86.R15}
	if image.Set.Envelope.Polls {
		v.cpu.Reserved |= 1 << x86.R14
	}
	v.flow, v.evaluator.function = &v.checker.Flow, &v.function
	v.certificate.function, v.certificate.spills, v.certificate.reserved = &v.function, &v.spills, v.cpu.Reserved
	if len(image.Set.Certificate.Funcs) != len(v.p.Funcs) {
		v.refuse(reject.Certificate, ir.NoValue, "it has %d frames for %d functions", len(image.Set.Certificate.Funcs), len(v.p.Funcs))
	}
	v.index = 0
	for i := range image.Fragments {
		if image.Fragments[i].Kind == capsule.Prologue {
			v.validateFunc(int32(i))
			v.index++
		}
	}
	v.f, v.offset = nil, -1
	if int(v.index) != len(v.p.Funcs) {
		v.refuse(reject.Layout, ir.NoValue, "the image has %d of %d functions", v.index, len(v.p.Funcs))
	}
	v.checkEnvelope()
	v.checkAllUsed()
	stack, unchecked := v.calls.bound(image.Set.Envelope.Saves)
	if unchecked >= 0 {
		v.f, v.block = v.p.Funcs[unchecked], 0
		v.refuse(reject.Stack, ir.NoValue, "the function can call itself without passing a stack check")
	}
	v.facts.Stack = stack
	return v.facts
}

// Release drops the references to what was validated.
func (v *Validator) Release() {
	v.Context, v.image, v.p, v.f, v.frame, v.facts = nil, nil, nil, nil, nil, Facts{}
}

// Canceled is what a validation panics with when its context is done.
type Canceled struct{}

func (v *Validator) poll() {
	if v.Context != nil && v.Context.Err() != nil {
		panic(Canceled{})
	}
}

// charge accounts for work that can be repeated on many edges.
func (v *Validator) charge(units int) {
	v.poll()
	v.work += units
	if v.work > capsule.MaxWork {
		v.refuse(reject.Limit, ir.NoValue, "the edges take more than %d units of work", capsule.MaxWork)
	}
}

// validateFunc validates the function that begins with a prologue.
func (v *Validator) validateFunc(prologue int32) {
	v.poll()
	v.f, v.block, v.offset = nil, 0, -1
	if int(v.index) >= len(v.p.Funcs) {
		v.refuse(reject.Layout, ir.NoValue, "the image has more functions than the program's %d", len(v.p.Funcs))
	}
	if err := v.checker.Func(v.p, int(v.index)); err != nil {
		v.refuse(reject.Program, ir.NoValue, "%v", err)
	}
	v.f, v.frame = v.p.Funcs[v.index], &v.image.Set.Certificate.Funcs[v.index]
	v.certificate.checkFrame()
	v.evaluator.evaluate()
	v.facts.Slots = v.facts.Slots || v.usesSlots
	v.certificate.checkMaps()
	v.certificate.checkHomes()
	end := v.findLabels(prologue)
	v.enter(prologue)
	v.stubs = v.stubs[:0]
	for i := prologue; i < end; i++ {
		if v.image.Fragments[i].Kind == capsule.Label {
			v.runBlock(i)
		}
	}
	v.facts.Sites = append(v.facts.Sites, v.stubs...)
}

// findLabels checks that each reachable block has one label and no other block
// has any. It returns the first fragment that is past the function.
func (v *Validator) findLabels(prologue int32) int32 {
	flow, labels := v.flow, 0
	for i := prologue + 1; ; i++ {
		switch f := &v.image.Fragments[i]; f.Kind {
		case capsule.Label:
			v.block, v.offset = f.Block, v.image.Ranges[i].Offset
			if f.Block < 0 || int(f.Block) >= len(v.blocks) || !flow.Reachable(f.Block) || v.blocks[f.Block].label != 0 {
				v.refuse(reject.Layout, ir.NoValue, "the label is a second one, or that of no reachable block")
			}
			v.blocks[f.Block].label = i
			labels++
		case capsule.Prologue, capsule.ReturnTerminal:
			if labels != len(flow.Order()) {
				v.refuse(reject.Layout, ir.NoValue, "%d of %d blocks have code", labels, len(flow.Order()))
			}
			return i
		}
	}
}

// checkEnvelope checks that the terminals do what the code between them relies on.
// The decoder has seen to it that a call of the trap terminal finds one.
func (v *Validator) checkEnvelope() {
	has := v.image.Set.Envelope
	switch words := len(v.p.Funcs[0].Blocks[0].Params); {
	case int(has.ArgWords) != words:
		v.refuse(reject.Envelope, ir.NoValue, "it takes %d words, and the entry has %d", has.ArgWords, words)
	case v.image.Floats && has.Saves && !has.Floats: // Without Saves the caller is Go, whose convention fixes the mode.
		v.refuse(reject.Envelope, ir.NoValue, "the code computes with floats, and MXCSR is not set")
	case v.image.Wide && !has.Wide:
		v.refuse(reject.Envelope, ir.NoValue, "the code uses wide vectors, and they are neither kept nor cleared")
	case has.Saves && (v.facts.Yields || v.facts.Exits):
		v.refuse(reject.Envelope, ir.NoValue, "it would restore the caller's R15, but the context may move while Go runs")
	case v.facts.Yields != has.Polls:
		v.refuse(reject.Envelope, ir.NoValue, "it loads a poll counter that nothing uses")
	}
}

// checkAllUsed leaves no code or data that the proof has not covered.
func (v *Validator) checkAllUsed() {
	const mustBeUsed = 1<<capsule.Transition | 1<<capsule.YieldStub | 1<<capsule.TrapExit | 1<<capsule.Table | 1<<capsule.Constant
	for i := range v.image.Fragments {
		if kind := v.image.Fragments[i].Kind; mustBeUsed>>kind&1 != 0 && !v.used[i] {
			v.offset = v.image.Ranges[i].Offset
			v.refuse(reject.Ownership, ir.NoValue, "nothing leads to this %v", kind)
		}
	}
}
