package regalloc

import (
	"math"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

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
	link     int32   // its list in liveSets.links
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
	live        int32    // its list in liveSets.links: the values live at its start, parameters aside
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

// A function holds the tables that every part reads.
type function struct {
	f        *lir.Func
	layout   *layout.Layout
	avx      bool
	values   []value
	blocks   []block
	loops    []loop
	holdings []holding
	stamp    int32
}

func (fn *function) reset(f *lir.Func, l *layout.Layout, avx bool) {
	fn.f, fn.layout, fn.avx, fn.stamp = f, l, avx, 0
	dense.Empty(&fn.holdings, typicalHoldings*len(l.Order))
	fn.blocks, fn.loops = dense.Zeroed(fn.blocks, len(l.Blocks)), dense.Zeroed(fn.loops, len(l.Loops))
	fn.values = dense.Zeroed(fn.values, len(f.Values))
	for i, described := range f.Values {
		if described.Size == 0 {
			continue
		}
		v := &fn.values[i]
		v.Value, v.next, v.unlisted = described, never, described.Remat != 0
		if i < len(f.IR.Instrs) {
			v.block = f.IR.Instrs[i].Block
		}
	}
}

// newStamp returns a number that no mark has yet.
func (fn *function) newStamp() int32 {
	fn.stamp++
	return fn.stamp
}

func (fn *function) startOf(b blockID) int32 { return fn.f.Blocks[b].From + fn.layout.Blocks[b].Index }

func (fn *function) endOf(b blockID) int32 { return fn.f.Blocks[b].To + fn.layout.Blocks[b].Index }

func (fn *function) edges(b blockID) []machineir.Edge { return fn.f.IR.Blocks[b].End.Edges }

// needed reports whether the parameter that argument i of an edge goes to is used.
func (fn *function) needed(e *machineir.Edge, i int) bool {
	return fn.values[fn.f.IR.Blocks[e.To].Params[i]].Size != 0
}

func (fn *function) held(s lir.Span) []holding { return fn.holdings[s.From:s.To] }

func (fn *function) isParam(v vreg) bool {
	return int(v) < len(fn.f.IR.Instrs) && fn.f.IR.Instrs[v].Op == machineir.Param
}

// reaches reports whether v may be named at the start of b. A constant that selection added has no name.
func (fn *function) reaches(v vreg, b blockID) bool {
	if int(v) >= len(fn.f.IR.Instrs) {
		return false
	}
	val := &fn.values[v]
	return val.Remat != 0 || val.block != b && fn.layout.Flow.Dominates(val.block, b)
}

// preferred returns the register that v would best be in, or None.
func (fn *function) preferred(v vreg) asm.Reg {
	for i := 0; i < maxChain && v != 0; i++ {
		val := &fn.values[v]
		if val.hint != asm.None {
			return val.hint
		}
		v = val.flows
	}
	return asm.None
}

// placeOwner returns the value whose place in the spill area v uses.
func (fn *function) placeOwner(v vreg) vreg {
	if owner := fn.values[v].owner; owner != 0 {
		return owner
	}
	return v
}

// A cursor is the place that allocation has come to, and the code so far.
type cursor struct {
	code      Code
	current   blockID
	position  int32
	blockEnd  int32
	nextCall  int32 // the position of the block's next call, or never
	site      int32
	flagsLive bool
}

func (c *cursor) reset(f *lir.Func, l *layout.Layout) {
	dense.Empty(&c.code.Insts, len(f.Insts)*5/4)
	dense.Empty(&c.code.Edges, 2*len(l.Order))
	c.code.Blocks = dense.Zeroed(c.code.Blocks, len(l.Blocks))
}

func (c *cursor) emit(in asm.Inst) {
	in.Site = c.site
	dense.Reserve(&c.code.Insts, 1)
	c.code.Insts = append(c.code.Insts, in)
}
