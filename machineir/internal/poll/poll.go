// Package poll places polls, which let a long run yield, and stack checks.
//
// Every cycle of blocks or of calls charges the work
// of the longest way round it to the poll counter, and so does each long block copy.
// There are two exceptions, so that tight code pays nothing per iteration:
//
//   - A loop or function whose whole work is known to be short charges nothing;
//     its work counts as that of the code around it.
//   - A small counted loop runs in strips, and charges each strip in advance.
package poll

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	shortWork          = 1 << 15 // the most work that goes without a poll, and that of a strip: a few microseconds
	searchWork         = 1 << 11 // that of a search's strip, which is charged in full however soon the search ends
	minSearchStrip     = 64      // iterations; the end of each strip is mispredicted
	dearWork           = 256     // a function of more work that can stop anyway polls for itself, which adds 1% to that work
	maxStripBody       = 40      // a poll in each iteration of a larger loop adds less than 5% to its instructions
	maxNestedStripBody = 12      // inside another loop, which may start the strips often; starting takes about as many instructions
)

// A Placer places the polls of one program, whose functions it must be given callees first.
type Placer struct {
	e        *ssa.Editor
	unpolled []work // by function: the work that a call of it adds to its caller's
	stops    []bool // by function: whether it may reach a safe point, so that its callers root their pointers
	work     []work // by block
	reach    []work // by block: the most work from the function's start to the block's end, going round no loop
	short    []bool // by header
}

// Reset turns to the program that e edits.
func (s *Placer) Reset(e *ssa.Editor) {
	s.e, s.unpolled, s.stops = e, ssa.Zeroed(s.unpolled, len(e.Program.Funcs)), ssa.Zeroed(s.stops, len(e.Program.Funcs))
}

func pollAtStart(e *ssa.Editor, b mir.BlockID, w work) {
	e.Block, e.Pos = b, e.F.Blocks[b].End.Pos
	e.Emit(mir.Instr{Op: mir.Poll}, e.Const(mir.I64, min(max(w.units(), 1), 1<<30)))
	e.MoveToFront(b, 2)
}

// Run places the polls of the open function, whose index is fn.
func (s *Placer) Run(fn int32, recursive bool) {
	loops, g := s.e.Loops(), s.e.Flow()
	s.work, s.reach, s.short = ssa.Zeroed(s.work, g.Len()), ssa.Zeroed(s.reach, g.Len()), ssa.Zeroed(s.short, g.Len())
	for _, b := range g.Order() {
		if g.LoopOf(b) == graph.None {
			s.work[b] = s.blockWork(b, nil)
		}
	}
	for i := range loops {
		l := &loops[i]
		for _, b := range l.Blocks {
			if g.LoopOf(b) == g.LoopOf(l.Header) {
				s.work[b] = s.blockWork(b, l)
			}
		}
		s.weighShortLoop(l)
	}
	var longest work
	for _, b := range g.Order() {
		s.pollLongCopies(b)
		for _, from := range g.Preds(b) {
			if g.Rank(from) < g.Rank(b) {
				s.reach[b] = s.reach[b].max(s.reach[from])
			}
		}
		s.reach[b] = s.reach[b].plus(s.work[b])
		longest = longest.max(s.reach[b])
	}
	if g.Irreducible() {
		s.pollIrreducible()
	}
	for i := range loops {
		if l := &loops[i]; s.short[l.Header] {
			s.e.Note(l, "too short to poll")
		} else {
			s.pollLoop(l, s.reach[l.Back.From].minus(s.reach[l.Header]).plus(s.work[l.Header]))
		}
	}
	// A caller is charged for its dearest path, though that may be the one that builds an error. With a
	// collector each needless yield empties the log, so a dear callee pays for itself where that is cheap.
	s.stops[fn] = s.e.Program.Managed && s.mayStop()
	if recursive || fn != 0 && (longest.units() > shortWork || longest.units() > dearWork && s.stops[fn]) {
		pollAtStart(s.e, 0, longest)
	} else {
		s.unpolled[fn] = longest
	}
	if len(loops) > 0 {
		s.e.Commit()
	}
}

// mayStop reports whether the open function allocates, exits or polls, or calls one that does.
func (s *Placer) mayStop() bool {
	return slices.ContainsFunc(s.e.F.Instrs, func(in mir.Instr) bool {
		return in.Op == mir.Alloc || in.Op == mir.Exit || in.Op == mir.Poll || in.Op == mir.Call && s.stops[in.Imm]
	})
}

// pollLongCopies puts a poll before each MemZero and MemMove of a block that may be long.
func (s *Placer) pollLongCopies(b mir.BlockID) {
	for i := 0; i < len(s.e.F.Blocks[b].Code); i++ {
		in := *s.e.Instr(s.e.F.Blocks[b].Code[i])
		if in.Op != mir.MemZero && in.Op != mir.MemMove {
			continue
		}
		if _, short := s.shortCopy(&in); short {
			continue
		}
		rest := slices.Clone(s.e.F.Blocks[b].Code[i:])
		s.e.Block, s.e.Pos, s.e.F.Blocks[b].Code = b, in.Pos, s.e.F.Blocks[b].Code[:i]
		s.e.Emit(mir.Instr{Op: mir.Poll}, s.e.OpImm(mir.ShrU, in.Args[len(in.Args)-1], bytesPerShift))
		i = len(s.e.F.Blocks[b].Code)
		s.e.F.Blocks[b].Code = append(s.e.F.Blocks[b].Code, rest...)
	}
}

// weighShortLoop adds the work of a loop's later iterations to its header, if the whole is short.
func (s *Placer) weighShortLoop(l *ssa.Loop) {
	trips, exact := l.Trips(shortWork)
	if !exact {
		return
	}
	var once work
	for _, b := range l.Blocks {
		once = once.plus(s.work[b])
		if whole := once.times(int64(trips)); whole.units() > shortWork {
			return
		}
	}
	s.work[l.Header] = s.work[l.Header].plus(once.times(int64(trips - 1)))
	s.short[l.Header] = true
}

// pollIrreducible polls where a cycle that is no natural loop closes.
func (s *Placer) pollIrreducible() {
	g := s.e.Flow()
	for _, b := range g.Order() {
		var longest work
		for _, from := range g.Preds(b) {
			if g.Rank(from) >= g.Rank(b) && !g.Dominates(b, from) {
				longest = longest.max(s.work[b].plus(s.reach[from].minus(s.reach[b]).max(s.work[from])))
			}
		}
		if longest.instrs > 0 {
			pollAtStart(s.e, b, longest)
		}
	}
}

// hotInstrs counts the instructions of an inner loop that are not cold.
func (s *Placer) hotInstrs(l *ssa.Loop) (n int64) {
	for i := 0; l.Inner && i < len(l.Blocks); i++ {
		if b := l.Blocks[i]; !s.e.F.Blocks[b].Cold {
			n += s.work[b].instrs
		}
	}
	return n
}

// leavesRarely reports whether each side exit of a loop needs two values to be equal. Other tests end a search
// after too few iterations for the start of a strip to pay.
func (s *Placer) leavesRarely(l *ssa.Loop) bool {
	for _, b := range l.Blocks {
		end := &s.e.F.Blocks[b].End
		for i, edge := range end.Edges {
			leaves := b != l.Back.From && !l.Contains(edge.To) && !s.e.F.Blocks[edge.To].Cold
			if leaves && (end.Kind != mir.Branch || facts.OnEdge(end, int32(i)).Cond != mir.Eq) {
				return false
			}
		}
	}
	return true
}

func (s *Placer) pollLoop(l *ssa.Loop, w work) {
	// Where there is a collector, a poll also tests for its request, and starting strips pays sooner.
	hot := min(w.instrs, s.hotInstrs(l))
	small := hot <= maxNestedStripBody || (!l.Nested || s.e.Program.Managed) && hot <= maxStripBody
	searches := l.HasSideExit()
	if l.Inner && !l.Settled && small && (!searches || hot <= maxNestedStripBody && w.units() <= searchWork/minSearchStrip && s.leavesRarely(l)) {
		if c, ok := l.Counter(); ok {
			runInStrips(s.e, l, c, w.units(), searches)
			s.e.Note(l, "polls once a strip")
			return
		}
	}
	// An iteration that leaves early counts as work of the code around the loop, so the poll can wait
	// for the latch, unless that is part of a loop inside.
	at, g := l.Header, s.e.Flow()
	if (l.Inner || l.Settled) && l.HasSideExit() && g.LoopOf(l.Back.From) == g.LoopOf(l.Header) {
		at = l.Back.From
	}
	pollAtStart(s.e, at, w)
	if !l.Settled {
		s.e.Note(l, "polls in each iteration")
	}
}
