package gc

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// A rewriter rebuilds the blocks of a function. A slow path splits a block, and the cursor goes on in the second part.
type rewriter struct {
	mir.Cursor
	program *mir.Program
	flow    *graph.Graph[mir.BlockID]
	points  map[mir.Value]safePoint
	log     logger
	roots   rooter
}

func newRewriter(p *mir.Program, f *mir.Func, flow *graph.Graph[mir.BlockID], points map[mir.Value]safePoint, omit mir.Omission) *rewriter {
	r := &rewriter{Cursor: mir.Cursor{F: f}, program: p, flow: flow, points: points}
	r.log = logger{at: &r.Cursor, omit: omit == mir.OmitLog}
	r.roots = rooter{at: &r.Cursor, log: &r.log, heap: &p.Heap, omit: omit == mir.OmitRoots}
	r.roots.pin(flow, points)
	return r
}

func (r *rewriter) run(s *bases) {
	atEnd := make([]*rootWords, len(r.F.Blocks))
	for _, b := range r.flow.Order() {
		r.roots.enter(r.flow.Preds(b), atEnd)
		block := r.F.Blocks[b]
		r.Block, r.Pos, r.F.Blocks[b].Code = b, block.End.Pos, nil
		r.rewrite(block.Params, block.Code, s.seconds)
		r.Pos = block.End.Pos
		r.log.end()
		r.F.Blocks[r.Block].End = block.End
		atEnd[b] = new(r.roots.held)
	}
}

func (r *rewriter) rewrite(params, code []mir.Value, seconds map[mir.Value]mir.Value) {
	r.roots.defined(params...)
	for len(code) > 0 {
		v, n := code[0], 1
		for n < len(code) && r.F.Instrs[code[n]].Op == mir.Result {
			n++
		}
		r.Pos = r.F.Instrs[v].Pos
		r.instr(v, code[1:n])
		r.roots.defined(code[:n]...)
		if second, ok := seconds[v]; ok {
			r.place(second)
			r.roots.defined(second)
		}
		code = code[n:]
	}
}

// place appends instructions that exist already.
func (r *rewriter) place(values ...mir.Value) {
	for _, v := range values {
		r.F.Instrs[v].Block = r.Block
	}
	r.F.Blocks[r.Block].Code = append(r.F.Blocks[r.Block].Code, values...)
}

// instr rewrites an instruction, and the Results that follow it if it is a call.
func (r *rewriter) instr(v mir.Value, results []mir.Value) {
	in := r.F.Instrs[v]
	point, isSafePoint := r.points[v]
	switch {
	case in.Op == mir.Store && r.F.Type(in.Args[1]) == mir.Ptr:
		r.log.record(in.Args[0], in.Imm, in.Args[1])
	case in.Op == mir.Check && r.program.Traps[in.Imm].Bounds.Form != core.NoBounds:
		r.log.end() // The back end makes a branch of it, and a run stays within one block.
	case in.Op == mir.Check:
		r.log.commit()
	case isSafePoint, in.Op == mir.Call, in.Op == mir.MemMove, in.Op == mir.MemZero:
		r.log.end()
	}
	switch {
	case !isSafePoint:
		r.place(v)
		r.place(results...)
	case in.Op == mir.Alloc:
		r.alloc(v, point.live)
	case in.Op == mir.Poll:
		r.place(v)
		r.pauseIf(mir.Ne, contextLoad(&r.Cursor, mir.I64, abi.Pending), r.Const(mir.I64, 0), point.live)
	case in.Op == mir.Exit:
		pushed := r.roots.root(point.live)
		r.F.Instrs[v].Args = nil
		r.place(v)
		r.roots.pop(pushed)
	default:
		r.call(v, results, point)
	}
}

// call keeps what is live on the root stack, since the callee has the use of the root words.
func (r *rewriter) call(v mir.Value, results []mir.Value, point safePoint) {
	if len(point.live) > 0 {
		top := r.roots.push(point.live)
		r.pauseIf(mir.UGt, top, contextLoad(&r.Cursor, mir.Ptr, abi.RootLimit), point.args)
	}
	r.place(v)
	r.place(results...)
	r.roots.pop(len(point.live))
	r.roots.held = rootWords{}
}

// alloc takes an object from its batch. The value becomes a parameter of the block in which the two paths meet.
func (r *rewriter) alloc(v mir.Value, live []mir.Value) {
	batch := addBatch(r.program, mir.Batch{Type: int(r.F.Instrs[v].Imm)})
	next := contextLoad(&r.Cursor, mir.Ptr, abi.Batch(batch))
	object := r.Emit(mir.Instr{Op: mir.Load, Type: mir.Ptr}, next)
	contextStore(&r.Cursor, abi.Batch(batch), r.Plus(next, 8))
	join := r.beginSlowPath(mir.Eq, object, r.Const(mir.Ptr, 0), object)
	r.request(abi.Refill+int64(batch), live)
	r.Jump(join, contextLoad(&r.Cursor, mir.Ptr, abi.Fresh))
	r.Block, r.F.Blocks[join].Params = join, r.F.List(v)
	r.F.Instrs[v] = mir.Instr{Op: mir.Param, Type: mir.Ptr, Block: join}
}

func (r *rewriter) pauseIf(cond mir.Cond, x, y mir.Value, live []mir.Value) {
	join := r.beginSlowPath(cond, x, y)
	r.request(abi.Pause, live)
	r.Jump(join)
	r.Block = join
}

// beginSlowPath moves the cursor to a cold block that runs if cond holds. It returns the block that the fast path goes to with args.
func (r *rewriter) beginSlowPath(cond mir.Cond, x, y mir.Value, args ...mir.Value) mir.BlockID {
	slow, join := r.F.NewBlock(), r.F.NewBlock()
	r.F.Blocks[slow].Cold, r.F.Blocks[join].Cold = true, r.F.Blocks[r.Block].Cold
	r.Branch(cond, x, y, r.Edge(slow), r.Edge(join, args...))
	r.Block = slow
	return join
}

// request emits the safe point of a slow path.
func (r *rewriter) request(request int64, live []mir.Value) {
	before := r.roots.held
	pushed := r.roots.root(live)
	contextStore(&r.Cursor, abi.Request, r.Const(mir.I64, request))
	r.Emit(mir.Instr{Op: mir.Poll}, r.Const(mir.I64, abi.RequestCost))
	r.roots.pop(pushed)
	r.roots.held.meet(&before)
}

func contextLoad(at *mir.Cursor, t mir.Type, offset int64) mir.Value {
	return at.Emit(mir.Instr{Op: mir.CtxLoad, Type: t, Imm: offset})
}

func contextStore(at *mir.Cursor, offset int64, v mir.Value) {
	at.Emit(mir.Instr{Op: mir.CtxStore, Imm: offset}, v)
}
