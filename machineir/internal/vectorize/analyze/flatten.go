package analyze

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// Flattening is if-conversion. It visits the blocks of one iteration in order and
// gives each value a node. A branch inside the loop becomes a condition on each
// block after it, and a parameter where paths join becomes a choice:
//
//	b1: branch x < 0 -> b2, b3(x)
//	b2: jump b3(-x)                  b2 is reached if x < 0
//	b3(y):                           y = Choice(x < 0, -x, x)
//
// An edge out of the loop is like a check: the vector code only performs iterations that do not take it.

// A flattener walks the blocks of a loop.
type flattener struct {
	fn       *function
	g        *expr.Graph
	plan     *plan.Plan
	path     *path
	limiter  *limiter
	accesses *accesses
	escapes  *escapes

	nodeOf    []expr.ID // by value
	blocks    []block   // by block
	levels    []level   // by level
	cells     []cell
	stamp     int32       // tells one walk of the blocks from the next
	divergent []mir.Value // the parameters of inner loops that proved not to be uniform or affine
	inHand    mir.BlockID // the block that is being flattened, or else the header
}

// A block is what flattening knows of a block.
type block struct {
	reached expr.ID       // whether an iteration of the block's own loop gets here; for a header, whether that of the loop around it does
	stored  plan.StoreSet // the stores that may have come before
	level   int32         // of the header of an inner loop
	stamp   int32
	gated   expr.ID // the result of the walk with that stamp
	busy    bool    // whether a sparse plan leaves it to scalar code
}

func (w *flattener) run() {
	w.g.Pos, w.inHand = w.plan.Source.Pos, w.plan.Source.Header
	w.levels = append(w.levels[:0], level{header: w.plan.Source.Header})
	following := w.findCounters()
	if w.g.Refused() {
		return
	}
	w.findCells()
	w.body(0)
	w.confirmCounters(following)
	w.limiter.flush()
	switch g, p := w.g, w.plan; {
	case p.Count == expr.None:
		g.Refuse(refusal.Uncounted)
	case w.limiter.aligns && (p.Prologue || p.Direction < 0):
		g.Refuse(refusal.Scattered)
	case g.At(p.Trips).Op == mir.Const && p.Count != p.Trips: // Such a loop is hardly meant to fail a check on its way.
		w.limiter.require(g.Relate(mir.UGe, p.Count, p.Trips))
		p.Count = p.Trips
	}
}

// body flattens the blocks of the current loop, whose header's parameters have their nodes.
func (w *flattener) body(stored plan.StoreSet) {
	f, flow, level, loop := w.fn.f, w.fn.flow, w.path.level(), w.path.loop().Index
	var buffer [maxBlocks]mir.BlockID
	order := buffer[:0]
	for _, b := range flow.Loops()[loop].Nodes {
		if w.lift(b) == b && !w.isBusy(b) {
			order = append(order, b)
		}
	}
	slices.SortFunc(order, func(a, b mir.BlockID) int { return int(flow.Rank(a) - flow.Rank(b)) })
	for _, b := range order {
		if w.g.Refused() {
			return
		}
		w.path.reached[level], w.blocks[b].stored, w.inHand = expr.Always, stored, b
		if b != w.levels[level].header {
			w.arrive(b)
		}
		if flow.LoopOf(b) != loop {
			w.innerLoop(b)
			continue
		}
		for _, x := range f.Blocks[b].Code {
			w.g.Pos = f.Instrs[x].Pos
			w.nodeOf[x] = w.instr(&f.Instrs[x])
		}
		w.g.Pos = f.Blocks[b].End.Pos
		w.leave(b)
	}
}

// lift returns a block of the current loop, or the header of the loop directly inside it that holds the block.
func (w *flattener) lift(b mir.BlockID) mir.BlockID {
	for loop := w.fn.flow.LoopOf(b); loop != w.path.loop().Index && loop != graph.None; {
		l := &w.fn.flow.Loops()[loop]
		b, loop = l.Header, l.Parent
	}
	return b
}

// arrive works out when a block is reached, and the values of its parameters then.
func (w *flattener) arrive(b mir.BlockID) {
	flow := w.fn.flow
	for _, from := range flow.Preds(b) {
		if flow.Rank(from) < flow.Rank(b) {
			w.blocks[b].stored |= w.blocks[w.lift(from)].stored
		} else if !flow.Dominates(b, from) {
			w.g.Refuse(refusal.Irregular)
			return
		}
	}
	top, level := w.lift(flow.Idom(b)), w.path.level()
	reached := w.reaches(top, flow.Rank(b), func(to mir.BlockID) bool { return to == b })
	if top != w.levels[level].header {
		reached = w.g.And(w.blocks[top].reached, reached)
	}
	w.blocks[b].reached, w.path.reached[level] = reached, reached
	for i, param := range w.fn.f.Blocks[b].Params {
		w.nodeOf[param] = w.passed(top, b, i)
	}
}

// leave deals with the edges that leave the current loop from a block.
func (w *flattener) leave(b mir.BlockID) {
	for i, e := range w.fn.f.Blocks[b].End.Edges {
		switch {
		case w.g.Refused():
		case !w.fn.flow.InLoop(w.plan.Loops[0].Index, e.To):
			w.exit(b, w.g.Not(w.taken(b, i)), w.fn.f.Blocks[e.To].End.Kind == mir.Raise)
		case !w.fn.flow.InLoop(w.path.loop().Index, e.To):
			w.innerExit(b, i)
		case w.isBusy(e.To):
			w.path.bailUnless(w.g.Not(w.taken(b, i)))
		}
	}
}

// exit deals with a block that leaves the vectorized loop unless a condition holds.
func (w *flattener) exit(b mir.BlockID, stays expr.ID, traps bool) {
	if b == w.plan.Source.Back.From && w.canFinish(stays) {
		w.finish(stays)
		return
	}
	before := w.path.here().Fails
	w.limiter.require(stays)
	if w.path.here().Fails != before && !traps {
		w.plan.MayEnd = true
	}
}

// use returns the node of a value, as the current loop sees it.
func (w *flattener) use(x mir.Value) expr.ID {
	if w.plan.Source.Invariant(x) {
		return w.outside(x)
	}
	return w.outOf(w.nodeOf[x])
}

// outside returns the node of a value from before the vector loops.
func (w *flattener) outside(x mir.Value) expr.ID {
	in := &w.fn.f.Instrs[x]
	switch {
	case in.Type.IsVector():
		return w.g.Refuse(refusal.HoldsVectorLoop)
	case in.Op == mir.Const:
		return w.g.Const(in.Type, in.Imm)
	}
	return w.g.Intern(expr.Key{Op: expr.Outside, Type: in.Type, Imm: int64(x)})
}

// instr returns the node of an instruction in the loop.
func (w *flattener) instr(in *mir.Instr) expr.ID {
	if in.Op == mir.Prefetch { // The processor foresees accesses to consecutive elements.
		return expr.None
	}
	g, l, t := w.g, w.limiter, in.Type
	var x [4]expr.ID
	for i, arg := range in.Args {
		x[i] = w.use(arg)
	}
	if g.Refused() {
		return expr.None
	}
	switch in.Op {
	case mir.Const, mir.SlotAddr, mir.DataAddr:
		return g.Intern(expr.Key{Op: in.Op, Type: t, Imm: in.Imm})
	case mir.PtrAdd:
		return g.Binary(in.Op, x[0], x[1])
	case mir.Address:
		return g.Address(x[0])
	case mir.Neg:
		return g.Binary(mir.Sub, g.Const(t, 0), x[0])
	case mir.Not:
		return g.BinaryImm(mir.Xor, x[0], -1)
	case mir.RotL, mir.RotR:
		left, right := x[1], g.Binary(mir.Sub, g.Const(t, 0), x[1])
		if in.Op == mir.RotR {
			left, right = right, left
		}
		if g.At(left).Op == mir.Const {
			return g.Make(mir.RotL, t, x[0], g.BinaryImm(mir.And, left, int64(t.Bits()-1)))
		}
		return g.Binary(mir.Or, g.Binary(mir.Shl, x[0], left), g.Binary(mir.ShrU, x[0], right))
	case mir.DivS, mir.DivU, mir.RemS, mir.RemU:
		return l.divide(in.Op, x[0], x[1])
	case mir.AddCarry, mir.Carry, mir.SubBorrow, mir.Borrow:
		return g.WithCarry(in.Op, x[0], x[1], x[2])
	case mir.Cmp:
		return g.Choose(l.relate(in.Cond, x[0], x[1]), g.Const(t, 1), g.Const(t, 0))
	case mir.Mask:
		return g.Choose(l.relate(in.Cond, x[0], x[1]), g.Const(t, -1), g.Const(t, 0))
	case mir.Select:
		if low := w.reslice(in); low != expr.None {
			return low
		}
		return g.Choose(l.relate(in.Cond, x[0], x[1]), x[2], x[3])
	case mir.Check:
		l.require(l.relate(in.Cond, x[0], x[1]))
		return expr.None
	}
	switch m, b := w.accesses, &w.blocks[in.Block]; in.Op.Info().Form {
	case mir.Loads:
		if entry := w.lookup(in); entry != expr.None {
			return entry
		}
		if c := w.cellAt(in); c != nil {
			return w.loadCell(c, in, w.access(in, x[0]))
		}
		return m.load(in, w.access(in, x[0]), b.stored)
	case mir.Stores:
		a := w.access(in, x[0])
		if c := w.cellAt(in); c != nil && c.store == in {
			c.holds = x[1]
		} else if a.Stride == 0 {
			g.Refuse(refusal.Scattered)
		}
		b.stored |= m.store(in.Block, a, x[1])
		return expr.None
	case mir.Convert:
		return l.convert(in.Op, t, x[0])
	case mir.Binary:
		return l.binary(in.Op, x[0], x[1])
	}
	return g.Make(in.Op, t, x[0])
}
