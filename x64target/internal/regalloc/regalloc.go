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
package regalloc

import (
	"context"
	"math"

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

// typicalHoldings is about how many registers are in use at the start and at the end of a block, in all.
const typicalHoldings = 12

// never is the position of a use that does not come.
const never = math.MaxInt32

// value is what the allocator knows of a virtual register. Positions number the
// instructions in the order of the layout, with one more after each block for its edges.
type value struct {
	lir.Value
	reg  asm.Reg
	hint asm.Reg
	// unlisted values are left out of the live sets, and lose their register
	// when a block ends unless a loop keeps them.
	unlisted bool
	global   bool // whether another block uses it
	block    blockID
	flows    vreg  // the value that it would best share a register with
	next     int32 // the position of its next use
	previous int32
	kept     int32 // the position at which the last loop that chose to keep it ends
	mark     int32
	link     int32   // its list in liveness.links
	weight   float32 // how much the loop being entered uses it

	spill
	cell
}

// A holding is a value in a register, or a parameter in the spill area.
type holding struct {
	v     vreg
	reg   asm.Reg
	param int32 // 1 + its index, if it is a parameter of the block being entered
}

type block struct {
	live        int32    // its list in liveness.links: the values live at its start, parameters aside
	liveCount   int32    // how many walks have passed it
	entry, exit lir.Span // of holdings
	occupied    asm.Set  // at its start
	mark        int32
	calls       bool
	afterCall   float32 // how often it is entered from a block that calls

	// The edge whose registers it starts from.
	from  blockID
	edge  int32
	score float32
}

// An Allocator allocates one function at a time and keeps its buffers between them.
type Allocator struct {
	AVX   bool // whether SSE forms have a separate destination
	Polls bool // whether the poll counter has its register
	// Context, if not nil, cancels the work. Func then returns nil.
	Context context.Context

	f        *lir.Func
	layout   *layout.Layout
	code     Code
	values   []value
	blocks   []block
	loops    []loop
	holdings []holding
	stamp    int32

	liveness
	registers
	mover
	spiller
	candidates []candidate

	current   blockID
	resumed   blockID // the block at whose end the registers are, between blocks
	position  int32
	blockEnd  int32
	nextCall  int32 // the position of the block's next call, or never
	site      int32
	flagsLive bool
}

// Func allocates a function whose blocks are in the order of l.
func (a *Allocator) Func(f *lir.Func, l *layout.Layout) *Code {
	a.reset(f, l)
	a.findLiveSets()
	a.scanUses()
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
		a.connect(b)
	}
	a.placeSpills()
	a.certify()
	return &a.code
}

func (a *Allocator) canceled() bool { return a.Context != nil && a.Context.Err() != nil }

func (a *Allocator) reset(f *lir.Func, l *layout.Layout) {
	a.f, a.layout, a.stamp = f, l, 0
	dense.Empty(&a.code.Insts, len(f.Insts)*5/4)
	dense.Empty(&a.code.Edges, 2*len(l.Order))
	dense.Empty(&a.holdings, typicalHoldings*len(l.Order))
	a.spilled = a.spilled[:0]
	a.code.Blocks = dense.Zeroed(a.code.Blocks, len(l.Blocks))
	a.blocks, a.loops = dense.Zeroed(a.blocks, len(l.Blocks)), dense.Zeroed(a.loops, len(l.Loops))
	a.values = dense.Zeroed(a.values, len(f.Values))
	for i, described := range f.Values {
		if described.Size == 0 {
			continue
		}
		v := &a.values[i]
		v.Value, v.next, v.unlisted = described, never, described.Remat != 0
		if i < len(f.IR.Instrs) {
			v.block = f.IR.Instrs[i].Block
		}
	}
	a.resetRegisters()
}

// newStamp returns a number that no mark has yet.
func (a *Allocator) newStamp() int32 {
	a.stamp++
	return a.stamp
}

func (a *Allocator) startOf(b blockID) int32 { return a.f.Blocks[b].From + a.layout.Blocks[b].Index }
func (a *Allocator) endOf(b blockID) int32   { return a.f.Blocks[b].To + a.layout.Blocks[b].Index }

func (a *Allocator) edges(b blockID) []machineir.Edge { return a.f.IR.Blocks[b].End.Edges }

// needed reports whether the parameter that argument i of an edge goes to is used.
func (a *Allocator) needed(e *machineir.Edge, i int) bool {
	return a.values[a.f.IR.Blocks[e.To].Params[i]].Size != 0
}

func (a *Allocator) allocateBlock(b blockID) {
	a.current, a.position, a.blockEnd = b, a.startOf(b), a.endOf(b)
	a.code.Blocks[b].From = int32(len(a.code.Insts))
	dense.Reserve(&a.holdings, 2*asm.NumRegs)
	a.enter(b)
	code := a.f.Code(b)
	a.nextCall = -1
	for i := range code {
		if a.position > a.nextCall {
			a.findCall(code[i:])
		}
		a.allocate(code[i:])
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
	for regs := a.used; regs != 0 && a.nextCall != never; regs &= regs - 1 {
		if v := a.holder[regs.First()]; a.values[v].next > a.nextCall {
			a.release(v)
		}
	}
}

// leave records the registers at the end of a block, and offers them to its successors.
func (a *Allocator) leave(b blockID) {
	score := a.layout.Weight(b) * float32(1+a.used.Len())
	edges := a.edges(b)
	for i := range edges {
		e := &edges[i]
		for k, v := range e.Args {
			if a.needed(e, k) {
				a.advance(v)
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
	for rest := a.used; rest != 0; rest &= rest - 1 {
		a.holdings = append(a.holdings, holding{v: a.holder[rest.First()], reg: rest.First()})
	}
	a.blocks[b].exit = lir.Span{From: from, To: int32(len(a.holdings))}
	a.resumed = b
}

func (a *Allocator) held(s lir.Span) []holding { return a.holdings[s.From:s.To] }

// resume puts the registers as they were at the end of a block.
func (a *Allocator) resume(b blockID) {
	if a.resumed == b {
		return
	}
	a.releaseAll()
	a.resumed = b
	for _, h := range a.held(a.blocks[b].exit) {
		a.assign(h.v, h.reg)
	}
}

func (a *Allocator) emit(in asm.Inst) {
	in.Site = a.site
	dense.Reserve(&a.code.Insts, 1)
	a.code.Insts = append(a.code.Insts, in)
}
