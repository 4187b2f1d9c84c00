package opt

// The simplifier does in one walk of the dominator tree everything that needs
// only what is known at a point: folding and algebra (rewrite.go), value
// numbering (number.go), ranges and the facts that branches and checks give
// (interval.go, facts.go, induction.go), and load forwarding (memory.go).
//
// The walk sees a block after all its forward predecessors, so it knows which
// of them can still reach it. It leaves every constant once, in block 0, and
// leaves dead code and useless parameters for the sweep.

import (
	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

type simplifier struct {
	*optimizer
	g          *graph.Graph[mir.BlockID]
	values     []valueState
	blocks     []blockState
	code       []mir.Value // of the block in hand, so far
	consts     []mir.Value
	scopes     []scope
	signChecks []mir.Value // those that can only fail for a negative parameter
	// earlier is the call whose results stand for those of the call just dropped, and last the latest Call or Result kept.
	earlier, last mir.Value
	again         bool // whether another walk is sure to find more

	numbering
	knowledge
	memory
}

type valueState struct {
	facts.Interval
	bounded  bool      // whether the interval has been set
	measured bool      // whether it is an access that has an extent
	alias    mir.Value // what replaces it
	facts    int32     // the latest fact about it
	result   mir.Value // the next Result of a Call
	input    mir.Value // what a parameter gets on every forward edge, or an equal instruction; else NoValue
}

type blockState struct {
	entries int32       // the forward edges that can still be taken
	entry   ssa.EdgeRef // the latest of them
	cells   span        // what all of them know of memory
}

// simplify walks the function in hand once, and reports whether another walk would find more.
func (o *optimizer) simplify() (more bool) {
	s, f := &o.simplifier, o.F
	s.optimizer, s.g, s.again = o, o.Flow(), false
	s.values, s.blocks = ssa.Zeroed(s.values, len(f.Instrs)), ssa.Zeroed(s.blocks, len(f.Blocks))
	s.consts, s.scopes, o.threads = s.consts[:0], s.scopes[:0], o.threads[:0]
	s.resetNumbering()
	s.resetKnowledge()
	s.saved, s.signChecks, o.extents = s.saved[:0], s.signChecks[:0], o.extents[:0]
	folded := false
	for _, b := range s.g.Dominated(0) {
		if depth := int(s.g.Depth(b)); depth < len(s.scopes) {
			s.forget(s.scopes[depth])
			s.scopes = s.scopes[:depth]
		}
		s.scopes = append(s.scopes, s.mark())
		if s.enter(b) {
			folded = s.block(b) || folded
		} else {
			s.blocks[b].entries = -1
		}
	}
	f.Blocks[0].Code = f.List(append(s.consts, f.Blocks[0].Code...)...)
	if folded {
		o.Invalidate()
	}
	s.forget(s.scopes[0])
	s.dropSignChecks()
	return s.again
}

func (s *simplifier) resolve(v mir.Value) mir.Value {
	if alias := s.values[v].alias; alias != mir.NoValue {
		return alias
	}
	return v
}

func (s *simplifier) resolveAll(values []mir.Value) {
	for i, v := range values {
		values[i] = s.resolve(v)
	}
}

// enter works out what holds at the start of a block, and reports whether anything reaches it.
func (s *simplifier) enter(b mir.BlockID) bool {
	s.Block, s.code = b, s.code[:0]
	state, params := s.blocks[b], s.F.Blocks[b].Params
	entries := s.Entries(b)
	forward := len(entries)
	natural := true // whether it dominates the sources of its other entries
	for ; forward > 0 && s.g.Rank(entries[forward-1].From) >= s.g.Rank(b); forward-- {
		natural = natural && s.g.Dominates(b, entries[forward-1].From)
	}
	if up := s.g.Idom(b); b != 0 && (s.blocks[up].entries < 0 || natural && state.entries == 0) {
		return false
	}
	s.restoreMemory(state.cells, forward < len(entries), natural)
	if !natural {
		for _, p := range params {
			s.values[p].bounded = false
		}
		return true
	}
	if state.entries == 1 {
		s.assumeEdge(state.entry)
	}
	if forward < len(entries) {
		s.enterLoop(state, entries[forward:])
	} else if b != 0 {
		s.enterJoin(state)
	}
	return true
}

// enterJoin replaces the parameters that get the same on every edge, computing that afresh if each edge has its own copy.
func (s *simplifier) enterJoin(state blockState) {
	for i, p := range s.F.Blocks[s.Block].Params {
		input := s.values[p].input
		if state.entries == 1 {
			input = s.EdgeAt(state.entry).Args[i]
		} else if in := *s.Instr(input); input != mir.NoValue && !s.g.Dominates(in.Block, s.Block) {
			if s.Pos, input = in.Pos, mir.NoValue; in.Op.Is(mir.Pure) {
				input = s.build(in, in.Args...)
			}
		}
		s.values[p].alias = input
	}
}

// block simplifies a block, and reports whether it lost an edge.
func (s *simplifier) block(b mir.BlockID) bool {
	f := s.F
	for _, v := range f.Blocks[b].Code {
		in := &f.Instrs[v]
		s.resolveAll(in.Args)
		s.Pos = in.Pos
		if w := s.place(v); w != v {
			s.values[v].alias = w
		}
	}
	s.Pos = f.Blocks[b].End.Pos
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
func (s *simplifier) place(v mir.Value) mir.Value {
	in := s.Instr(v)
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
		return s.call(v)
	case in.Op == mir.Result:
		return s.result(v)
	case in.Op.Is(mir.Pure) || isDivision(in.Op):
		return s.compute(v)
	default:
		if !s.otherEffect(v) {
			return mir.NoValue
		}
	}
	return s.keep(v)
}

func (s *simplifier) keep(v mir.Value) mir.Value {
	s.code = append(s.code, v)
	return v
}

// compute places an instruction whose value depends on its operands alone.
func (s *simplifier) compute(v mir.Value) mir.Value {
	if w := s.rewrite(v); w != mir.NoValue {
		return w
	}
	t, r := s.F.Type(v), facts.Interval{}
	if t.IsInt() {
		if r = s.rangeOfResult(s.Instr(v)); r.Low == r.High {
			return s.constant(t, r.Low)
		}
	}
	if w := s.number(v); w != v {
		if t.IsInt() {
			s.narrow(w, r)
		}
		return w
	}
	s.values[v].Interval, s.values[v].bounded = r, t.IsInt()
	return s.keep(v)
}

// build adds an instruction before the one in hand, unless a value that is already there will do.
func (s *simplifier) build(in mir.Instr, args ...mir.Value) mir.Value {
	in.Block, in.Pos = s.Block, s.Pos
	v := s.F.New(in, args...)
	s.values = append(s.values, valueState{})
	w := s.place(v)
	if w != v && int(v) == len(s.F.Instrs)-1 {
		s.F.Instrs, s.values = s.F.Instrs[:v], s.values[:v]
	}
	return w
}

func (s *simplifier) op(o mir.Op, args ...mir.Value) mir.Value {
	return s.build(mir.Instr{Op: o, Type: s.F.Type(args[0])}, args...)
}

func (s *simplifier) opImm(o mir.Op, x mir.Value, y int64) mir.Value {
	return s.op(o, x, s.constant(s.F.Type(x), y))
}

func (s *simplifier) convert(o mir.Op, t mir.Type, x mir.Value) mir.Value {
	return s.build(mir.Instr{Op: o, Type: t}, x)
}

// become turns v into another op of the same type, with no more operands, and places that.
func (s *simplifier) become(v mir.Value, o mir.Op, args ...mir.Value) mir.Value {
	in := s.Instr(v)
	in.Op, in.Args = o, append(in.Args[:0], args...)
	if !o.Is(mir.HasCond) {
		in.Cond = 0
	}
	return s.compute(v)
}

func (s *simplifier) becomeImm(v mir.Value, o mir.Op, x mir.Value, y int64) mir.Value {
	return s.become(v, o, x, s.constant(s.F.Type(v), y))
}

func (s *simplifier) check(v mir.Value) mir.Value {
	args := s.Instr(v).Args
	if s.IsBounds(s.Instr(v)) {
		s.narrow(args[1], facts.Between(0, facts.Full(mir.I64).High))
		if base, offset := s.splitOffset(args[0], 0); base != mir.NoValue && offset != 0 && s.Instr(args[0]).Args[0] != base {
			if s.decide(relation{s.Instr(v).Cond, args[0], args[1]}) == holds {
				return mir.NoValue
			}
			args[0] = s.opImm(mir.Add, base, offset)
		}
	}
	r := relation{s.Instr(v).Cond, args[0], args[1]}
	if s.Program.Traps[s.Instr(v).Imm].Fault != op.Bounds {
		r = s.cheapRelation(r)
	}
	if s.decide(r) == holds {
		return mir.NoValue
	}
	s.Instr(v).Cond, args[0], args[1] = r.cond, r.x, r.y
	if r.cond == mir.ULt && s.Instr(r.x).Op == mir.Param && s.proves(r.x, r.y, -1) {
		s.signChecks = append(s.signChecks, v)
	}
	s.assume(r)
	s.observeStores()
	return s.keep(v)
}

// call drops a call of a pure function that an equal one dominates, which has returned.
func (s *simplifier) call(v mir.Value) mir.Value {
	s.earlier, s.last = mir.NoValue, v
	effects := s.funcs[s.Instr(v).Imm].effects
	if effects == 0 {
		if w := s.number(v); w != v {
			s.earlier = w
			return mir.NoValue
		}
	}
	s.clobber(effects)
	return s.keep(v)
}

// result relies on a call having all its Results, which the sweep sees to.
func (s *simplifier) result(v mir.Value) mir.Value {
	if s.earlier == mir.NoValue {
		s.values[s.last].result, s.last = v, v
		return s.keep(v)
	}
	w := s.values[s.earlier].result
	for s.Instr(w).Imm != s.Instr(v).Imm {
		w = s.values[w].result
	}
	return w
}
