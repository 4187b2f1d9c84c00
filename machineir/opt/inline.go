package opt

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// The largest callees that are inlined, in instructions and blocks.
const (
	inlineAlways    = 12  // about the size of a call
	inlineSmall     = 60  // where the call is not cold
	inlineRewarding = 200 // in a loop, or where an argument is a constant or a slot's address
	inlineRecursive = 70  // into its own component
)

const (
	maxInlinedFrame   = 32 << 10
	maxRecursiveFrame = 1 << 10
	maxInlineDepth    = 12 // each level copies the code once more
)

type inliner struct {
	values    []mir.Value // by the callee's
	positions []inlinedPos
	site      int32 // counts the calls inlined
	args      []mir.Value
	inLoop    bool // whether the block in hand is
}

type inlinedPos struct {
	site int32
	pos  core.Pos
}

// inlineCalls inlines the calls in the function in hand that are worth it: those to
// other components, or else those within its own. It leaves the calls that this brings in.
func (o *optimizer) inlineCalls(recursive bool) (changed bool) {
	f := o.F
	var self *mir.Func // the function as it was, for calls of itself
	callee := func(fn int64) *mir.Func {
		if g := o.Program.Funcs[fn]; g != f {
			return g
		}
		return self
	}
	if o.funcs[o.fn].census = o.census; recursive && o.census.size <= inlineRecursive && !o.census.loops {
		self = f.Clone()
	}
	for _, b := range o.Flow().Order() {
		o.inliner.inLoop = o.Flow().LoopOf(b) != graph.None
		// Calls are taken from last to first, so that each instruction moves to a new block only once.
		if end := &f.Blocks[b].End; end.Kind == mir.TailCall && end.Imm != int64(o.fn) && o.worthInlining(b, end.Imm, end.Args, recursive) {
			o.splice(b, callee(end.Imm), end.Imm, end.Args, 0, ssa.None)
			changed = true
		}
		for i := len(f.Blocks[b].Code) - 1; i >= 0; i-- {
			if in := *o.Instr(f.Blocks[b].Code[i]); in.Op == mir.Call && o.worthInlining(b, in.Imm, in.Args, recursive) {
				g := callee(in.Imm)
				o.splice(b, g, in.Imm, in.Args, in.Pos, o.splitAtCall(b, i, len(g.Results)))
				changed = true
			}
		}
	}
	if changed {
		o.Invalidate()
	}
	return changed
}

func (o *optimizer) worthInlining(b mir.BlockID, fn int64, args []mir.Value, recursive bool) bool {
	callee, caller := &o.funcs[fn], &o.funcs[o.fn]
	if (callee.component == caller.component) != recursive {
		return false
	}
	limit, onlyCall := inlineSmall, callee.calls == 1 && !callee.recursive
	if !callee.loops && o.inliner.inLoop {
		limit = inlineRewarding
	}
	for _, v := range args {
		if r := o.regionOf(v); o.Instr(v).Op == mir.Const || r >= 0 || r == dataRegion {
			limit = inlineRewarding
		}
	}
	switch {
	case callee.depth >= maxInlineDepth || !o.hasRoomFor(callee):
		return false
	case recursive:
		if limit = inlineRecursive; o.F.Blocks[b].Cold || callee.loops { // A loop outweighs the call.
			return false
		}
	case callee.recursive:
		return false
	case onlyCall:
		limit = callee.size
	case o.F.Blocks[b].Cold:
		limit = inlineAlways
	}
	return callee.size <= limit && o.spend(callee.size)
}

// hasRoomFor reports whether the function in hand may take on a callee's slots. Those of calls
// that follow one another would share the stack, and a recursive function's are on it many times.
func (o *optimizer) hasRoomFor(callee *function) bool {
	if o.funcs[o.fn].recursive {
		return callee.frame == 0 || o.census.frame+callee.frame <= maxRecursiveFrame
	}
	return callee.frame == 0 || o.census.frame == 0 || o.census.frame+callee.frame <= maxInlinedFrame
}

// splitAtCall removes the call at index i of a block, and returns a new block
// that holds what followed it and takes its results as parameters.
func (o *optimizer) splitAtCall(b mir.BlockID, i, results int) mir.BlockID {
	f, after := o.F, o.NewBlockLike(b)
	rest := f.Blocks[b].Code[i+1:]
	for _, v := range rest {
		o.Instr(v).Block = after
	}
	params := f.List(rest[:results]...)
	for _, v := range params {
		in := o.Instr(v)
		in.Op, in.Imm = mir.Param, 0
	}
	f.Blocks[after].Params, f.Blocks[after].Code, f.Blocks[after].End = params, rest[results:], f.Blocks[b].End
	f.Blocks[b].Code = f.Blocks[b].Code[:i:i]
	return after
}

// splice ends block b with a jump to a copy of function fn, whose body is g.
// The copy returns to after, or from the function in hand if that is None.
func (o *optimizer) splice(b mir.BlockID, g *mir.Func, fn int64, args []mir.Value, at core.Pos, after mir.BlockID) {
	f, s := o.F, &o.inliner
	firstBlock, firstSlot := mir.BlockID(len(f.Blocks)), int64(len(f.Slots))
	f.Slots, s.values = append(f.Slots, g.Slots...), ssa.Extended(s.values, len(g.Instrs))
	s.site++
	o.census.frame += o.funcs[fn].frame
	o.funcs[fn].calls--
	o.funcs[o.fn].depth = max(o.funcs[o.fn].depth, o.funcs[fn].depth+1)
	copyValues := func(values []mir.Value) []mir.Value {
		list := f.List(values...)
		for i, v := range values {
			in := g.Instrs[v]
			in.Block, in.Pos = in.Block+firstBlock, o.inlinedPos(in.Pos, at)
			switch in.Op {
			case mir.SlotAddr:
				in.Imm += firstSlot
			case mir.Call:
				o.funcs[in.Imm].calls++
			}
			list[i] = f.New(in, in.Args...)
			s.values[v] = list[i]
		}
		return list
	}
	for i := range g.Blocks {
		from := &g.Blocks[i]
		f.Blocks = append(f.Blocks, mir.Block{
			Params: copyValues(from.Params), Code: copyValues(from.Code), End: f.CloneEnd(from.End), Cold: from.Cold || f.Blocks[b].Cold,
		})
	}
	for copied := firstBlock; int(copied) < len(f.Blocks); copied++ {
		renumber(f, &f.Blocks[copied], s.values)
		end := &f.Blocks[copied].End
		for i := range end.Edges {
			end.Edges[i].To += firstBlock
		}
		if end.Pos = o.inlinedPos(end.Pos, at); end.Kind == mir.TailCall {
			o.funcs[end.Imm].calls++
		}
		if after != ssa.None && (end.Kind == mir.Return || end.Kind == mir.TailCall) {
			o.Block, o.Pos = copied, at
			o.returnTo(after, *end)
		}
	}
	o.Block, o.Pos = b, at
	o.Jump(firstBlock, args...)
}

// renumber replaces every operand in a block with its entry in values.
func renumber(f *mir.Func, block *mir.Block, values []mir.Value) {
	eachOperand(f, block, func(list []mir.Value) { replaceAll(list, values) })
}

func replaceAll(list, values []mir.Value) {
	for i, v := range list {
		list[i] = values[v]
	}
}

// returnTo ends the cursor's block with a jump that passes on what a return or a tail call would give.
func (o *optimizer) returnTo(after mir.BlockID, end mir.End) {
	results := end.Args
	if end.Kind == mir.TailCall {
		o.Emit(mir.Instr{Op: mir.Call, Imm: end.Imm}, end.Args...)
		results = o.inliner.args[:0]
		for i, t := range o.Program.Funcs[end.Imm].Results {
			results = append(results, o.Emit(mir.Instr{Op: mir.Result, Type: t, Imm: int64(i)}))
		}
		o.inliner.args = results
	}
	o.Jump(after, results...)
}

// inlinedPos returns the position that pos has in the call being inlined. Chains share their entries.
func (o *optimizer) inlinedPos(pos, call core.Pos) core.Pos {
	if call == 0 || pos == 0 {
		return max(pos, call)
	}
	s := &o.inliner
	if s.positions = ssa.Extended(s.positions, int(pos)+1); s.positions[pos].site != s.site {
		place := o.Program.Positions.At(pos)
		place.Caller = o.inlinedPos(place.Caller, call)
		s.positions[pos] = inlinedPos{s.site, o.Program.Positions.Add(place)}
	}
	return s.positions[pos].pos
}

// loopTailCalls turns the function's tail calls of itself into jumps to its start.
func (o *optimizer) loopTailCalls() (changed bool) {
	f, start := o.F, ssa.None
	for b := 0; b < len(f.Blocks); b++ {
		if end := &f.Blocks[b].End; end.Kind != mir.TailCall || end.Imm != int64(o.fn) {
			continue
		}
		if start == ssa.None {
			start = o.displaceEntry()
			if b == 0 {
				continue // Its code is now in the last block.
			}
		}
		o.Block, o.Pos = mir.BlockID(b), f.Blocks[b].End.Pos
		o.Jump(start, f.Blocks[b].End.Args...)
		o.funcs[o.fn].calls--
	}
	return start != ssa.None
}

// displaceEntry moves block 0 to a new block, which edges may enter.
func (o *optimizer) displaceEntry() mir.BlockID {
	f := o.F
	moved := o.Funnel(0)
	f.Blocks[0], f.Blocks[moved] = f.Blocks[moved], f.Blocks[0]
	f.Blocks[0].End.Edges[0].To = moved
	for _, b := range [2]mir.BlockID{0, moved} {
		for _, list := range [2][]mir.Value{f.Blocks[b].Params, f.Blocks[b].Code} {
			for _, v := range list {
				o.Instr(v).Block = b
			}
		}
	}
	o.Invalidate()
	return moved
}
