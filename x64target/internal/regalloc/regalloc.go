// Package regalloc gives registers and places in the frame to a function's values.
//
// It visits each block once, in the order of the layout, and keeps track of which
// value each register holds. A block starts from the registers of its most
// important predecessor. When a register is needed and none is free, the value
// whose next use is furthest away is evicted, so a live range is split
// wherever that happens. Afterwards each edge gets the parallel move that takes
// its source's registers to its target's.
//
// Three things keep moves and memory traffic out of loops:
//
//   - At a loop's header the registers go to the values that the loop uses most,
//     constants included, and values that only pass through leave if room is short.
//   - A value prefers the register of the parameter, argument or two-address
//     result that it flows into, which coalesces most copies.
//   - Losing a register costs nothing by itself. A value is stored only if it is
//     loaded again somewhere, and then once, in the coldest block that dominates
//     those loads. Constants and frame addresses are rematerialized instead.
//
// The invariant is that a live value is in at most one register, and that if it
// is in none it can be rematerialized or is in its own place in the spill area.
//
// For example, with only two registers and x in RAX, y in RCX:
//
//	t = load [rsp]     x is needed later than y, so t takes RAX
//	u = t + y          t and y die, and u takes RAX
//	r = u + x          x is in no register, so it is read from the spill area
//
// Only that last read makes x a spilled value, and its store is inserted afterwards.
//
// Each part uses only those in the rows below it:
//
//	Allocator                      the order of the work
//	entryPlanner, instAllocator    the registers at the start of a block, and of one instruction
//	mover                          parallel moves, and those of edges
//	registerFile                   which value each register holds, and which to evict
//	spiller, useScanner            the spill area and the certificate; next uses and preferences
//	liveSets                       the values that are live into each block
//	function, cursor               the tables of values and blocks; the position and the code so far
package regalloc

import (
	"context"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

type (
	vreg    = lir.VReg
	blockID = machineir.BlockID
)

// Code is a function on real registers. Its slices are valid until the allocator's next run.
type Code struct {
	Insts  []asm.Inst
	Blocks []Block
	Edges  []Edge
	Frame  capsule.Frame // the caller's to keep
}

// Block locates a block's instructions, and the first of its edges.
type Block struct {
	lir.Span
	Edge int32
}

// Edge locates the moves of an edge.
type Edge struct {
	lir.Span
	Same  int32   // the block's first edge with the same target and arguments, which alone has the moves
	Needs asm.Set // the registers whose values it moves or passes on
}

// An Allocator allocates one function at a time and keeps its buffers between them.
type Allocator struct {
	AVX   bool // whether SSE forms have a separate destination
	Polls bool // whether the poll counter has its register
	// Context, if not nil, cancels the work. Func then returns nil.
	Context context.Context

	function
	cursor
	live    liveSets
	uses    useScanner
	spills  spiller
	regs    registerFile
	mover   mover
	entries entryPlanner
	insts   instAllocator
}

// Func allocates a function whose blocks are in the order of l.
func (a *Allocator) Func(f *lir.Func, l *layout.Layout) *Code {
	a.reset(f, l)
	a.live.find()
	a.uses.scan()
	for _, b := range l.Order {
		if a.canceled() {
			return nil
		}
		a.allocateBlock(b)
	}
	for _, b := range l.Order {
		if a.canceled() {
			return nil
		}
		a.mover.connect(b)
	}
	a.spills.placeSpills()
	a.spills.certify()
	return &a.code
}

func (a *Allocator) canceled() bool { return a.Context != nil && a.Context.Err() != nil }

// reset turns to a function, and gives each part those that it uses.
func (a *Allocator) reset(f *lir.Func, l *layout.Layout) {
	fn, at := &a.function, &a.cursor
	fn.reset(f, l, a.AVX)
	at.reset(f, l)
	a.live.function = fn
	a.uses.function, a.uses.live = fn, &a.live
	a.spills.function, a.spills.cursor, a.spills.live, a.spills.spilled = fn, at, &a.live, a.spills.spilled[:0]
	a.regs = registerFile{function: fn, cursor: at, spills: &a.spills, allocatable: [asm.NumClasses]asm.Set{generalRegs, vectorRegs}}
	if a.Polls {
		a.regs.allocatable[asm.General] &^= asm.PollCounter.Set()
	}
	a.mover.function, a.mover.cursor, a.mover.regs, a.mover.spills = fn, at, &a.regs, &a.spills
	a.entries = entryPlanner{fn, at, &a.live, &a.spills, &a.regs, a.entries.candidates}
	a.insts = instAllocator{fn, at, &a.live, &a.uses, &a.spills, &a.regs, &a.mover}
}

func (a *Allocator) allocateBlock(b blockID) {
	a.current, a.position, a.blockEnd = b, a.startOf(b), a.endOf(b)
	a.code.Blocks[b].From = int32(len(a.code.Insts))
	dense.Reserve(&a.holdings, 2*asm.NumRegs)
	a.entries.enter(b)
	code := a.f.Code(b)
	a.nextCall = -1
	for i := range code {
		if a.position > a.nextCall {
			a.findCall(code[i:])
		}
		a.insts.allocate(code[i:])
		a.position++
	}
	a.code.Blocks[b].To = int32(len(a.code.Insts))
	a.leave(b)
}

// findCall looks for the next call in the rest of a block, and frees the registers that are of no use before it.
func (a *Allocator) findCall(rest []lir.Inst) {
	a.nextCall = never
	for i := 0; i < len(rest) && a.blocks[a.current].calls; i++ {
		if rest[i].Op.Form().Is(asm.Calls) {
			a.nextCall = a.position + int32(i)
			break
		}
	}
	for regs := a.regs.used; regs != 0 && a.nextCall != never; regs &= regs - 1 {
		if v := a.regs.holder[regs.First()]; a.values[v].next > a.nextCall {
			a.regs.release(v)
		}
	}
}

// leave records the registers at the end of a block, and offers them to its successors.
func (a *Allocator) leave(b blockID) {
	score := a.layout.Weight(b) * float32(1+a.regs.used.Len())
	edges := a.edges(b)
	for i := range edges {
		e := &edges[i]
		for k, v := range e.Args {
			if a.needed(e, k) {
				a.uses.advance(v, a.position)
			}
		}
		to := &a.blocks[e.To]
		if a.blocks[b].calls {
			to.afterCall += a.layout.Weight(b) / float32(len(edges))
		}
		if score >= to.score && a.layout.Blocks[e.To].Index > a.layout.Blocks[b].Index {
			to.from, to.edge, to.score = b, int32(i), score
		}
	}
	from := int32(len(a.holdings))
	for rest := a.regs.used; rest != 0; rest &= rest - 1 {
		a.holdings = append(a.holdings, holding{v: a.regs.holder[rest.First()], reg: rest.First()})
	}
	a.blocks[b].exit = lir.Span{From: from, To: int32(len(a.holdings))}
	a.regs.resumed = b
}
