// Package simplify does, in one walk of the dominator tree, everything that needs only what is known
// at a point: folding and algebra (rewrite.go, choice.go, divide.go), value numbering (number.go),
// removing the tests that ranges and earlier tests decide (induction.go, transfer.go), and load
// forwarding (memory.go). Each feeds the others, which is why they share a walk. In
//
//	store p, 3; i = load p; check.ult i, 8; x = mul y, i; z = mul y, 3
//
// the load is 3, so the check goes, and z is then the same value as x.
//
// The walk sees a block after all its forward predecessors, so it knows which
// of them can still reach it. It leaves every constant once, in block 0, and
// leaves dead code and useless parameters for the sweep.
package simplify

import (
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/slots"
	"github.com/residua/residua/machineir/internal/ssa"
	"github.com/residua/residua/machineir/internal/thread"
)

// Options says what the simplifier may assume and do.
type Options struct {
	Callees []alias.Effects // by function
	Threads Threading
	// ExpandDivisions turns division by a constant into multiplication, which hides its range from later passes.
	ExpandDivisions bool
	// KeepIndices takes no constant out of an index. A program that calls the host and has no roots needs that,
	// as only an address inside the host's memory keeps it alive.
	KeepIndices bool
	// KeepChecks keeps each check that has an operand which is not a constant.
	KeepChecks bool
}

// Result is what a walk found. Its lists hold until the next.
type Result struct {
	Again   bool // whether another walk is sure to find more
	Threads []thread.Thread
	Extents []slots.Extent
}

// A Simplifier keeps its buffers from one function to the next. The zero value is ready to use.
type Simplifier struct {
	e      *ssa.Editor
	f      *mir.Func // the one that e has open
	g      *graph.Graph[mir.BlockID]
	opts   Options
	found  Result
	facts  facts.Knowledge
	table  valueTable
	memory memory

	values     []valueState
	blocks     []blockState
	code       []mir.Value // of the block in hand, so far
	met        int32       // counts the blocks and instructions so far
	consts     []mir.Value
	scopes     []facts.Scope // of the dominators of the block in hand
	signChecks []mir.Value   // those that can only fail for a negative parameter
}

type valueState struct {
	alias mir.Value // what replaces it
	order int32     // when the walk met it; 0 for a constant
	input mir.Value // what a parameter gets on every forward edge, or an equal instruction; else NoValue
}

type blockState struct {
	entries int32       // the forward edges that can still be taken
	entry   ssa.EdgeRef // the latest of them
	memory  snapshot    // what all of them know of it
}

// Run walks the function once.
func (s *Simplifier) Run(e *ssa.Editor, opts Options) Result {
	f := e.F
	s.e, s.f, s.g, s.opts, s.met = e, f, e.Flow(), opts, 0
	defer s.release()
	s.found = Result{Threads: s.found.Threads[:0], Extents: s.found.Extents[:0]}
	s.values, s.blocks = ssa.Zeroed(s.values, len(f.Instrs)), ssa.Zeroed(s.blocks, len(f.Blocks))
	s.consts, s.scopes, s.signChecks = s.consts[:0], s.scopes[:0], s.signChecks[:0]
	s.memory.all, s.memory.saved = s.memory.all[:0], s.memory.saved[:0]
	s.table.reset(f)
	s.facts.Reset(e)
	folded := false
	for _, b := range s.g.Dominated(0) {
		if e.Canceled() {
			return Result{}
		}
		if depth := int(s.g.Depth(b)); depth < len(s.scopes) {
			s.facts.Forget(s.scopes[depth])
			s.scopes = s.scopes[:depth]
		}
		s.scopes = append(s.scopes, s.facts.Mark())
		if s.enter(b) {
			folded = s.block(b) || folded
		} else {
			s.blocks[b].entries = -1
		}
	}
	f.Blocks[0].Code = f.List(append(s.consts, f.Blocks[0].Code...)...)
	if folded {
		e.Invalidate()
	}
	s.facts.Forget(s.scopes[0])
	s.dropSignChecks()
	return s.found
}

// release lets go of the function, which an idle Simplifier would keep alive.
func (s *Simplifier) release() {
	s.f, s.table.f = nil, nil
	s.facts.Release()
}

func (s *Simplifier) resolve(v mir.Value) mir.Value {
	if alias := s.values[v].alias; alias != mir.NoValue {
		return alias
	}
	return v
}

func (s *Simplifier) resolveAll(values []mir.Value) {
	for i, v := range values {
		values[i] = s.resolve(v)
	}
}

// enter works out what holds at the start of a block, and reports whether anything reaches it.
func (s *Simplifier) enter(b mir.BlockID) bool {
	s.e.Block, s.code = b, s.code[:0]
	state, params := s.blocks[b], s.f.Blocks[b].Params
	s.met++
	for _, p := range params {
		s.values[p].order = s.met
	}
	entries := s.e.Entries(b)
	forward := len(entries)
	natural := true // whether it dominates the sources of its other entries
	for ; forward > 0 && s.g.Rank(entries[forward-1].From) >= s.g.Rank(b); forward-- {
		natural = natural && s.g.Dominates(b, entries[forward-1].From)
	}
	if up := s.g.Idom(b); b != 0 && (s.blocks[up].entries < 0 || natural && state.entries == 0) {
		return false
	}
	s.restoreMemory(state.memory, forward < len(entries), natural)
	if !natural {
		for _, p := range params {
			s.facts.Undefine(p)
		}
		return true
	}
	if state.entries == 1 {
		s.facts.AssumeEdge(state.entry)
	}
	if forward < len(entries) {
		s.enterLoop(state, entries[forward:])
	} else if b != 0 {
		s.enterJoin(state)
	}
	return true
}

// enterJoin replaces the parameters that get the same on every edge, computing that afresh if each edge has its own copy.
func (s *Simplifier) enterJoin(state blockState) {
	for i, p := range s.f.Blocks[s.e.Block].Params {
		input := s.values[p].input
		if state.entries == 1 {
			input = s.e.EdgeAt(state.entry).Args[i]
		} else if in := *s.f.Instr(input); input != mir.NoValue && !s.g.Dominates(in.Block, s.e.Block) {
			s.e.Pos, input = in.Pos, mir.NoValue
			if in.Op.Is(mir.Pure) && s.f.Instr(p).Shape != mir.LengthHint && isTransparent(&in) { // A length stays beside its pointer.
				input = s.build(in, in.Args...)
			}
		}
		s.values[p].alias = input
	}
}

// isTransparent reports whether the proof of safety can tell that two copies of an instruction are equal, or has no need to.
// What a test on each edge says of its own x&7 would be lost on one that is computed after the join.
func isTransparent(in *mir.Instr) bool {
	switch in.Op {
	case mir.Add, mir.Sub, mir.Neg, mir.Not, mir.Mul, mir.Shl, mir.Narrow, mir.Cmp, mir.Select:
		return true
	}
	return !in.Type.IsInt() || in.Op.IsExtension()
}

// block simplifies a block, and reports whether it lost an edge.
func (s *Simplifier) block(b mir.BlockID) bool {
	f := s.f
	for i, v := range f.Blocks[b].Code {
		in := &f.Instrs[v]
		if isViewLoad(in) {
			s.keepViewWhole(f.Blocks[b].Code[i:])
		}
		s.resolveAll(in.Args)
		s.e.Pos = in.Pos
		if w := s.place(v); w != v {
			s.values[v].alias = w
		}
	}
	s.e.Pos = f.Blocks[b].End.Pos
	folded := s.end(&f.Blocks[b].End)
	if block := &f.Blocks[b]; len(s.code) <= cap(block.Code) {
		block.Code = append(block.Code[:0], s.code...)
	} else {
		block.Code = f.List(s.code...)
	}
	for i := range f.Blocks[b].End.Edges {
		s.leave(ssa.EdgeRef{From: b, Index: int32(i)})
	}
	return folded
}

// place simplifies an instruction whose operands are resolved, and returns what
// stands for it: itself, now in the block's code, another value, or NoValue.
func (s *Simplifier) place(v mir.Value) mir.Value {
	in := s.f.Instr(v)
	switch form := in.Op.Info().Form; {
	case in.Op == mir.Const:
		return s.placeConst(v)
	case form == mir.Loads || in.Op == mir.CtxLoad:
		return s.load(v)
	case form == mir.Stores || in.Op == mir.CtxStore:
		s.store(v)
	case in.Op == mir.Check:
		return s.check(v)
	case in.Op == mir.Call:
		s.memory.clobber(s.opts.Callees[in.Imm])
	case in.Op == mir.Result:
	case in.Op.Is(mir.Pure) || in.Op.IsDivision() || in.Op.DividesWide():
		return s.compute(v)
	default:
		if !s.otherEffect(v) {
			return mir.NoValue
		}
	}
	return s.keep(v)
}

func (s *Simplifier) keep(v mir.Value) mir.Value {
	s.met++
	s.code, s.values[v].order = append(s.code, v), s.met
	return v
}

func (s *Simplifier) check(v mir.Value) mir.Value {
	args := s.f.Instr(v).Args
	if s.opts.KeepChecks && (s.f.Instr(args[0]).Op != mir.Const || s.f.Instr(args[1]).Op != mir.Const) {
		s.memory.observeStores()
		return s.keep(v)
	}
	if s.e.IsBounds(s.f.Instr(v)) {
		s.facts.Narrow(args[1], facts.Between(0, facts.Full(mir.I64).High))
		if base, offset := s.splitOffset(args[0], 0); base != mir.NoValue && offset != 0 && s.f.Instr(args[0]).Args[0] != base {
			if s.facts.Decide(facts.Relate(s.f.Instr(v).Cond, args[0], args[1])) == facts.Holds {
				return mir.NoValue
			}
			args[0] = s.opImm(mir.Add, base, offset)
		}
	}
	r := facts.Relate(s.f.Instr(v).Cond, args[0], args[1])
	// The proof of safety looks for a test of the very index or divisor.
	fault := s.e.Program.Traps[s.f.Instr(v).Imm].Fault
	if fault != op.Bounds && fault != op.DivideByZero {
		r = s.cheapRelation(r)
	}
	switch answer := s.facts.Decide(r); {
	case answer == facts.Holds:
		return mir.NoValue
	case answer == facts.Fails && fault == op.WrongType: // It is then plain that the code after it, which takes the value for another type, never runs.
		r = facts.Relate(mir.Ne, s.constant(mir.I64, 0), s.constant(mir.I64, 0))
	}
	s.f.Instr(v).Cond, args[0], args[1] = r.Cond, r.X, r.Y
	if r.Cond == mir.ULt && s.f.Instr(r.X).Op == mir.Param && s.facts.Proves(r.X, r.Y, -1) {
		s.signChecks = append(s.signChecks, v)
	}
	s.facts.Assume(r)
	s.memory.observeStores()
	return s.keep(v)
}
