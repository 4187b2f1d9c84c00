// Package poll places polls, which let a long run yield, and stack checks.
//
// Work is counted in instructions, and every cycle
// of blocks or of calls charges the longest way round it to the poll counter.
// There are three exceptions, so that tight code pays nothing per iteration:
//
//   - A loop or function whose whole work is known to be short charges nothing;
//     its work counts as that of the code around it.
//   - A small counted loop runs in strips, and charges each strip in advance.
//   - The guard of a versioned loop inside another charges for all of it.
//
// Any other small loop is doubled, and pays once in two iterations.
package poll

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	shortWork          = 1 << 15 // the most work that goes without a poll, and that of a strip
	maxStripBody       = 40      // a poll in each iteration of a larger loop is lost in the noise
	maxBoundedWork     = 512     // of a loop that counts as running to its bound, though it may end much sooner
	maxNestedStripBody = 12      // inside another loop, which may have to start the strips often
	maxDoubledBody     = 14      // a loop this small is copied so that two iterations share a poll
	exitWork           = 32
	bytesPerShift      = 4 // a block copy of 16 bytes is one unit
)

// MaxPrepaidWork is the most work that one poll before a loop may charge for.
const MaxPrepaidWork = 1 << 20

// A Placer places the polls of one program, whose functions it must be given callees first.
type Placer struct {
	e        *ssa.Editor
	unpolled []int64       // by function: the work that a call of it adds to its caller's
	work     []int64       // by block
	reach    []int64       // by block: the most work from the function's start to the block's end, going round no loop
	short    []bool        // by header
	prepaid  []mir.BlockID // headers, in order
}

// Reset turns to the program that e edits.
func (s *Placer) Reset(e *ssa.Editor) {
	s.e, s.unpolled, s.prepaid = e, ssa.Zeroed(s.unpolled, len(e.Program.Funcs)), s.prepaid[:0]
}

func pollAtStart(e *ssa.Editor, b mir.BlockID, work int64) {
	e.Block, e.Pos = b, e.F.Blocks[b].End.Pos
	e.Emit(mir.Instr{Op: mir.Poll}, e.Const(mir.I64, min(max(work, 1), 1<<30)))
	e.MoveToFront(b, 2)
}

// Run places the polls of the open function, whose index is fn. Doubling loops takes from the budget.
func (s *Placer) Run(fn int32, recursive bool, budget *ssa.Budget) {
	loops, g := s.e.Loops(), s.e.Flow()
	s.work, s.reach, s.short = ssa.Zeroed(s.work, g.Len()), ssa.Zeroed(s.reach, g.Len()), ssa.Zeroed(s.short, g.Len())
	for _, b := range g.Order() {
		s.work[b] = s.blockWork(b, fn != 0 || g.LoopOf(b) != graph.None || g.Irreducible())
	}
	for i := range loops {
		s.weighShortLoop(&loops[i])
	}
	var longest int64
	for _, b := range g.Order() {
		for _, from := range g.Preds(b) {
			if g.Rank(from) < g.Rank(b) {
				s.reach[b] = max(s.reach[b], s.reach[from])
			}
		}
		s.reach[b] += s.work[b]
		longest = max(longest, s.reach[b])
	}
	if g.Irreducible() {
		s.pollIrreducible()
	}
	for i := range loops {
		if l := &loops[i]; s.short[l.Header] {
			s.e.Note(l, "too short to poll")
		} else if _, prepaid := slices.BinarySearch(s.prepaid, l.Header); prepaid {
			s.e.Note(l, "polls once")
		} else {
			s.pollLoop(l, s.reach[l.Back.From]-s.reach[l.Header]+s.work[l.Header], budget)
		}
	}
	if recursive || fn != 0 && longest > shortWork {
		pollAtStart(s.e, 0, longest)
	} else {
		s.unpolled[fn] = longest
	}
	s.prepaid = s.prepaid[:0]
	if len(loops) > 0 {
		s.e.Commit()
	}
}

// blockWork estimates a block's work. If the block may run repeatedly, it has copies of unknown size charge for themselves.
func (s *Placer) blockWork(b mir.BlockID, repeats bool) int64 {
	work, code := int64(1), s.e.F.Blocks[b].Code
	s.e.F.Blocks[b].Code = code[:0:0]
	rebuilt := 0 // how much of code has been moved to the block's new list
	for i, v := range code {
		switch in := *s.e.Instr(v); in.Op {
		case mir.Const:
		case mir.Call:
			work += 4 + s.unpolled[in.Imm]
		case mir.Exit:
			work += exitWork
		case mir.DivS, mir.DivU, mir.RemS, mir.RemU, mir.FDiv, mir.Sqrt:
			work += 8
		case mir.MemZero, mir.MemMove:
			size := in.Args[len(in.Args)-1]
			if n, ok := s.e.F.Const(size); ok {
				work += 1 + min(n>>bytesPerShift, shortWork)
			} else if repeats {
				s.e.F.Blocks[b].Code, rebuilt = append(s.e.F.Blocks[b].Code, code[rebuilt:i]...), i
				s.e.Block, s.e.Pos = b, in.Pos
				s.e.Emit(mir.Instr{Op: mir.Poll}, s.e.OpImm(mir.ShrU, size, bytesPerShift))
			}
		default:
			work++
		}
	}
	block := &s.e.F.Blocks[b]
	if len(block.Code) > 0 {
		code = append(block.Code, code[rebuilt:]...)
	}
	block.Code = code
	if block.End.Kind == mir.TailCall {
		work += s.unpolled[block.End.Imm]
	}
	return work
}

// LoopWork estimates the work of one iteration.
func (s *Placer) LoopWork(l *ssa.Loop) (work int64) {
	for _, b := range l.Blocks {
		work += s.blockWork(b, false)
	}
	return work
}

// Prepay emits a poll for the repeats of a loop, which then needs no other. Its first iteration counts as work of the loop around it.
func (s *Placer) Prepay(header mir.BlockID, repeats mir.Value, work int64) {
	s.e.Emit(mir.Instr{Op: mir.Poll}, s.e.OpImm(mir.Shl, repeats, int64(bits.Len64(uint64(work))-1)))
	s.prepaid = append(s.prepaid, header)
}

// weighShortLoop adds the work of a loop's later iterations to its header, if the whole is short.
func (s *Placer) weighShortLoop(l *ssa.Loop) {
	trips, exact := l.Trips(shortWork)
	most := int64(shortWork)
	if !exact {
		trips, most = mostTrips(s.e, l), maxBoundedWork
		if trips == 0 {
			return
		}
	}
	var work int64
	for _, b := range l.Blocks {
		work += s.work[b]
		if work*int64(trips) > most {
			return
		}
	}
	s.work[l.Header] += work * int64(trips-1)
	s.short[l.Header] = true
}

// mostTrips returns a bound on an inner loop's iterations, from a check of an index that moves in a small array, or 0.
func mostTrips(e *ssa.Editor, l *ssa.Loop) int {
	for _, b := range l.Blocks {
		if !l.Inner || !l.Always(b) {
			break
		}
		for _, v := range e.F.Blocks[b].Code {
			if in := e.Instr(v); e.IsBounds(in) {
				length, known := e.F.Const(in.Args[1])
				by, _ := l.Stride(in.Args[0])
				if _, extended := l.Affine(in.Args[0]); known && by != 0 && !extended && uint64(length) < maxBoundedWork {
					return int(uint64(length)/facts.Magnitude(by)) + 2
				}
			}
		}
	}
	return 0
}

// pollIrreducible polls where a cycle that is no natural loop closes.
func (s *Placer) pollIrreducible() {
	g := s.e.Flow()
	for _, b := range g.Order() {
		work := int64(-1)
		for _, from := range g.Preds(b) {
			if g.Rank(from) >= g.Rank(b) && !g.Dominates(b, from) {
				work = max(work, s.work[b]+max(s.reach[from]-s.reach[b], s.work[from]))
			}
		}
		if work >= 0 {
			pollAtStart(s.e, b, work)
		}
	}
}

func (s *Placer) pollLoop(l *ssa.Loop, work int64, budget *ssa.Budget) {
	if l.Inner && !l.Settled && (work <= maxNestedStripBody || !l.Nested && work <= maxStripBody) && !l.HasSideExit() {
		if c, ok := l.Counter(); ok && !l.Drains(c) {
			runInStrips(s.e, l, c, work)
			s.e.Note(l, "polls once a strip")
			return
		}
	}
	// An iteration that leaves early counts as work of the code around the loop, so the poll can wait
	// for the latch, unless that is part of a loop inside, which may have been doubled.
	at, g := l.Header, s.e.Flow()
	if (l.Inner || l.Settled) && l.HasSideExit() && g.LoopOf(l.Back.From) == g.LoopOf(l.Header) {
		at = l.Back.From
	}
	note := "polls in each iteration"
	if l.Inner && !l.Settled && work <= maxDoubledBody && budget.Spend(l.Size()) {
		double(s.e, l)
		at, work, note = s.e.BlockCopy(at), 2*work, "polls in every other iteration"
	}
	pollAtStart(s.e, at, work)
	if !l.Settled {
		s.e.Note(l, note)
	}
}

// double makes a loop's iterations take turns between its body and a copy, exits and all.
func double(e *ssa.Editor, l *ssa.Loop) {
	second := e.Clone(l.Blocks...)
	e.EdgeAt(l.Back).To = second
	e.EdgeAt(ssa.EdgeRef{From: e.BlockCopy(l.Back.From), Index: l.Back.Index}).To = l.Header
}
