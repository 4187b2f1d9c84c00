package calls

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// The largest callees that are inlined, in instructions and blocks.
const (
	inlineAlways    = 12  // about the size of a call
	inlineSmall     = 60  // where the call is not cold: five calls' worth; half or twice as much is no faster on outside programs
	inlineRewarding = 200 // in a loop, or where an argument is a constant or a slot's address; three times as much is slower
	// A callee that starts with a switch, as that for a function value does, runs only one arm for each call from a loop.
	inlineDispatch = 2000
)

const (
	maxInlinedFrame   = 32 << 10 // what fits the first-level cache
	maxRecursiveFrame = 1 << 10  // so that a deep recursion needs little more stack than in Go
	maxInlineDepth    = 12       // each level copies the code once more
)

// InlineOptions says what to inline.
type InlineOptions struct {
	Graph  *Graph
	Func   int32 // the index of the open function
	Budget *ssa.Budget
}

// An Inliner keeps its buffers from one function to the next. The zero value is ready to use.
type Inliner struct {
	e      *ssa.Editor
	opts   InlineOptions
	frame  int64 // the bytes of the slots that the function has so far
	inLoop bool  // whether the block in hand is

	values    []mir.Value // by the callee's
	positions []inlinedPos
	site      int32 // counts the calls inlined
	args      []mir.Value
}

type inlinedPos struct {
	site int32
	pos  core.Pos
}

// Run inlines the calls that are worth it, and leaves the calls that this brings in.
func (s *Inliner) Run(e *ssa.Editor, opts InlineOptions) (changed bool) {
	f, caller := e.F, &opts.Graph.Funcs[opts.Func]
	s.e, s.opts, s.frame = e, opts, caller.Frame
	for _, b := range s.e.Flow().Order() {
		if e.Canceled() {
			break
		}
		s.inLoop = s.e.Flow().LoopOf(b) != graph.None
		// Calls are taken from last to first, so that each instruction moves to a new block only once.
		if end := &f.Blocks[b].End; end.Kind == mir.TailCall && s.worthInlining(b, end.Imm, end.Args) {
			s.splice(b, e.Program.Funcs[end.Imm], end.Imm, end.Args, 0, ssa.None)
			changed = true
		}
		for i := len(f.Blocks[b].Code) - 1; i >= 0; i-- {
			in := *s.e.Instr(f.Blocks[b].Code[i])
			if in.Op != mir.Call {
				continue
			}
			if g := s.bodyToInline(b, in.Imm, in.Args); g != nil {
				s.splice(b, g, in.Imm, in.Args, in.Pos, splitAtCall(s.e, b, i, len(g.Results)))
				changed = true
			}
		}
	}
	if changed {
		s.e.Invalidate()
	}
	return changed
}

// Unfold inlines the calls that the open function makes of itself, one level deep, if it is small and has no loop that
// would outweigh them. That is to recursion what unrolling is to a loop: the calls that only reach a base case go.
// The doubly recursive functions in Go's, Tengo's and wazero's tests run 1.8 times as fast.
func (s *Inliner) Unfold(e *ssa.Editor, opts InlineOptions) (changed bool) {
	f, self := e.F, &opts.Graph.Funcs[opts.Func]
	if self.Size > inlineSmall || self.Loops {
		return false
	}
	s.e, s.opts, s.frame = e, opts, self.Frame
	original := f.Clone()
	for _, b := range e.Flow().Order() {
		for i := len(f.Blocks[b].Code) - 1; i >= 0 && !f.Blocks[b].Cold; i-- {
			in := *e.Instr(f.Blocks[b].Code[i])
			if in.Op == mir.Call && in.Imm == int64(opts.Func) && s.hasRoomFor(self) && opts.Budget.Spend(self.Size) {
				s.splice(b, original, in.Imm, in.Args, in.Pos, splitAtCall(e, b, i, len(f.Results)))
				changed = true
			}
		}
	}
	return changed
}

// bodyToInline returns the callee, or else its shortcut, if that is worth inlining in a block.
func (s *Inliner) bodyToInline(b mir.BlockID, fn int64, args []mir.Value) *mir.Func {
	if s.worthInlining(b, fn, args) {
		return s.e.Program.Funcs[fn]
	}
	callee := &s.opts.Graph.Funcs[fn]
	if s.e.F.Blocks[b].Cold || callee.Recursive {
		return nil
	}
	if !callee.searched {
		callee.shortcut, callee.searched = shortcutOf(s.e.Program, fn), true
	}
	if callee.shortcut == nil || !s.opts.Budget.Spend(len(callee.shortcut.Instrs)) {
		return nil
	}
	return callee.shortcut
}

func (s *Inliner) worthInlining(b mir.BlockID, fn int64, args []mir.Value) bool {
	callee := &s.opts.Graph.Funcs[fn]
	limit := inlineSmall
	// A loop outweighs the call, unless there is a collector: then its polls make the caller push its roots.
	if s.inLoop && (!callee.Loops || s.e.Program.Managed) {
		limit = inlineRewarding
	}
	for _, v := range args {
		if k := s.e.F.ViewOf(v).Kind(); s.e.Instr(v).Op == mir.Const || k == mir.SlotView || k == mir.DataView {
			limit = inlineRewarding
		}
	}
	if s.inLoop && s.e.Program.Funcs[fn].Blocks[0].End.Kind == mir.Switch {
		limit = inlineDispatch
	}
	switch {
	case callee.Recursive || callee.depth >= maxInlineDepth || !s.hasRoomFor(callee):
		return false
	case callee.calls == 1:
		limit = callee.Size
	case s.e.F.Blocks[b].Cold:
		limit = inlineAlways
	}
	return callee.Size <= limit && s.opts.Budget.Spend(callee.Size)
}

// hasRoomFor reports whether the function in hand may take on a callee's slots. Those of calls
// that follow one another would share the stack, and a recursive function's are on it many times.
func (s *Inliner) hasRoomFor(callee *Func) bool {
	if s.opts.Graph.Funcs[s.opts.Func].Recursive {
		return callee.Frame == 0 || s.frame+callee.Frame <= maxRecursiveFrame
	}
	return callee.Frame == 0 || s.frame == 0 || s.frame+callee.Frame <= maxInlinedFrame
}

// splitAtCall removes the call at index i of a block, and returns a new block
// that holds what followed it and takes its results as parameters.
func splitAtCall(e *ssa.Editor, b mir.BlockID, i, results int) mir.BlockID {
	after := e.Split(b, i+1)
	block := &e.F.Blocks[after]
	block.Params, block.Code = e.F.List(block.Code[:results]...), block.Code[results:]
	for _, v := range block.Params {
		in := e.Instr(v)
		in.Op, in.Imm = mir.Param, 0
	}
	e.F.Blocks[b].Code = e.F.Blocks[b].Code[:i:i]
	return after
}

// splice ends block b with a jump to a copy of function fn, whose body is g.
// The copy returns to after, or from the function in hand if that is None.
func (s *Inliner) splice(b mir.BlockID, g *mir.Func, fn int64, args []mir.Value, at core.Pos, after mir.BlockID) {
	f := s.e.F
	firstBlock, firstSlot := mir.BlockID(len(f.Blocks)), int64(len(f.Slots))
	f.Slots, s.values = append(f.Slots, g.Slots...), ssa.Extended(s.values, len(g.Instrs))
	s.site++
	if len(g.Slots) > 0 {
		s.frame += s.opts.Graph.Funcs[fn].Frame
	}
	s.opts.Graph.Funcs[fn].calls--
	s.opts.Graph.Funcs[s.opts.Func].depth = max(s.opts.Graph.Funcs[s.opts.Func].depth, s.opts.Graph.Funcs[fn].depth+1)
	copyValues := func(values []mir.Value) []mir.Value {
		list := f.List(values...)
		for i, v := range values {
			in := g.Instrs[v]
			in.Block, in.Pos = in.Block+firstBlock, s.inlinedPos(in.Pos, at)
			switch in.View.Kind() {
			case mir.SlotView:
				in.View = mir.NewView(mir.SlotView, in.View.Index()+int(firstSlot))
			case mir.ParamView: // The simplifier will name the argument's.
				in.View = mir.Carried
			}
			switch in.Op {
			case mir.SlotAddr:
				in.Imm += firstSlot
			case mir.Call:
				s.opts.Graph.Funcs[in.Imm].calls++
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
		ssa.Renumber(f, &f.Blocks[copied], s.values)
		end := &f.Blocks[copied].End
		for i := range end.Edges {
			end.Edges[i].To += firstBlock
		}
		end.Pos = s.inlinedPos(end.Pos, at)
		if end.Kind == mir.TailCall {
			s.opts.Graph.Funcs[end.Imm].calls++
		}
		if after != ssa.None && (end.Kind == mir.Return || end.Kind == mir.TailCall) {
			s.e.Block, s.e.Pos = copied, at
			s.returnTo(after, *end)
		}
	}
	s.e.Block, s.e.Pos = b, at
	s.e.Jump(firstBlock, args...)
}

// returnTo ends the cursor's block with a jump that passes on what a return or a tail call would give.
func (s *Inliner) returnTo(after mir.BlockID, end mir.End) {
	results := end.Args
	if end.Kind == mir.TailCall {
		s.e.Emit(mir.Instr{Op: mir.Call, Imm: end.Imm}, end.Args...)
		results = s.args[:0]
		for i, t := range s.e.Program.Funcs[end.Imm].Results {
			hint := s.e.Instr(s.e.F.Blocks[after].Params[i]).Shape.Hint()
			results = append(results, s.e.Emit(mir.Instr{Op: mir.Result, Type: t, Imm: int64(i), Shape: hint}))
		}
		s.args = results
	}
	s.e.Jump(after, results...)
}

// inlinedPos returns the position that pos has in the call being inlined. Chains share their entries.
func (s *Inliner) inlinedPos(pos, call core.Pos) core.Pos {
	if call == 0 || pos == 0 {
		return max(pos, call)
	}
	s.positions = ssa.Extended(s.positions, int(pos)+1)
	if s.positions[pos].site != s.site {
		place := s.e.Program.Positions.At(pos)
		place.Caller = s.inlinedPos(place.Caller, call)
		s.positions[pos] = inlinedPos{s.site, s.e.Program.Positions.Add(place)}
	}
	return s.positions[pos].pos
}
