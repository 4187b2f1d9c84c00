package opt

// Polls let a long run yield. Work is counted in instructions, and every cycle
// of blocks or of calls charges the longest way round it to the poll counter.
// There are three exceptions, so that tight code pays nothing per iteration:
//
//   - A loop or function whose whole work is known to be short charges nothing;
//     its work counts as that of the code around it.
//   - A small counted loop runs in strips, and charges each strip in advance.
//   - The guard of a versioned loop inside another charges for all of it.
//
// Any other small loop is doubled, and pays once in two iterations.

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/core/graph"
	"github.com/residua/residua/core/op"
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
	maxPrepaidWork     = 1 << 20
	exitWork           = 32
	bytesPerShift      = 4 // a block copy of 16 bytes is one unit
)

type pollPlacer struct {
	work    []int64       // by block
	reach   []int64       // by block: the most work from the function's start to the block's end, going round no loop
	short   []bool        // by header
	prepaid []mir.BlockID // headers, in order
}

// placeStackCheck guards a function that may be called again while a call that it made is running.
func (o *optimizer) placeStackCheck() {
	p := o.Program
	for b := range o.F.Blocks {
		for _, v := range o.F.Blocks[b].Code {
			if in := o.Instr(v); in.Op == mir.Call && o.funcs[in.Imm].component == o.funcs[o.fn].component {
				trap := slices.IndexFunc(p.Traps, func(t mir.Trap) bool { return t.Fault == op.StackOverflow })
				if trap < 0 {
					trap, p.Traps = len(p.Traps), append(p.Traps, mir.Trap{Fault: op.StackOverflow})
				}
				o.Block, o.Pos = 0, in.Pos
				o.Emit(mir.Instr{Op: mir.StackCheck, Imm: int64(trap)})
				o.moveToFront(0, 1)
				return
			}
		}
	}
}

// moveToFront makes the last n instructions of a block its first.
func (o *optimizer) moveToFront(b mir.BlockID, n int) {
	code := o.F.Blocks[b].Code
	var last [2]mir.Value
	copy(last[:], code[len(code)-n:])
	copy(code[n:], code)
	copy(code, last[:n])
}

func (o *optimizer) pollAtStart(b mir.BlockID, work int64) {
	o.Block, o.Pos = b, o.F.Blocks[b].End.Pos
	o.Emit(mir.Instr{Op: mir.Poll}, o.Const(mir.I64, min(max(work, 1), 1<<30)))
	o.moveToFront(b, 2)
}

func (o *optimizer) placePolls() {
	s, fn := &o.polls, o.fn
	loops, g := o.Loops(), o.Flow()
	s.work, s.reach, s.short = ssa.Zeroed(s.work, g.Len()), ssa.Zeroed(s.reach, g.Len()), ssa.Zeroed(s.short, g.Len())
	for _, b := range g.Order() {
		s.work[b] = o.blockWork(b, fn != 0 || g.LoopOf(b) != graph.None || g.Irreducible())
	}
	for i := range loops {
		o.weighShortLoop(&loops[i])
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
		o.pollIrreducible()
	}
	for i := range loops {
		if l := &loops[i]; s.short[l.Header] {
			o.Note(l, "too short to poll")
		} else if _, prepaid := slices.BinarySearch(s.prepaid, l.Header); prepaid {
			o.Note(l, "polls once")
		} else {
			o.pollLoop(l, s.reach[l.Back.From]-s.reach[l.Header]+s.work[l.Header])
		}
	}
	if o.funcs[fn].recursive || fn != 0 && longest > shortWork {
		o.pollAtStart(0, longest)
	} else {
		o.funcs[fn].unpolled = longest
	}
	if s.prepaid = s.prepaid[:0]; len(loops) > 0 {
		o.Commit()
	}
}

// blockWork estimates a block's work. If the block may run repeatedly, it has copies of unknown size charge for themselves.
func (o *optimizer) blockWork(b mir.BlockID, repeats bool) int64 {
	work, code := int64(1), o.F.Blocks[b].Code
	o.F.Blocks[b].Code = code[:0:0]
	rebuilt := 0 // how much of code has been moved to the block's new list
	for i, v := range code {
		switch in := *o.Instr(v); in.Op {
		case mir.Const:
		case mir.Call:
			work += 4 + o.funcs[in.Imm].unpolled
		case mir.Exit:
			work += exitWork
		case mir.DivS, mir.DivU, mir.RemS, mir.RemU, mir.FDiv, mir.Sqrt:
			work += 8
		case mir.MemZero, mir.MemMove:
			size := in.Args[len(in.Args)-1]
			if n, ok := o.F.Const(size); ok {
				work += 1 + min(n>>bytesPerShift, shortWork)
			} else if repeats {
				o.F.Blocks[b].Code, rebuilt = append(o.F.Blocks[b].Code, code[rebuilt:i]...), i
				o.Block, o.Pos = b, in.Pos
				o.Emit(mir.Instr{Op: mir.Poll}, o.OpImm(mir.ShrU, size, bytesPerShift))
			}
		default:
			work++
		}
	}
	block := &o.F.Blocks[b]
	if len(block.Code) > 0 {
		code = append(block.Code, code[rebuilt:]...)
	}
	if block.Code = code; block.End.Kind == mir.TailCall {
		work += o.funcs[block.End.Imm].unpolled
	}
	return work
}

func (o *optimizer) loopWork(l *ssa.Loop) (work int64) {
	for _, b := range l.Blocks {
		work += o.blockWork(b, false)
	}
	return work
}

// prepay emits a poll for the repeats of a loop, which then needs no other. Its first iteration counts as work of the loop around it.
func (o *optimizer) prepay(header mir.BlockID, repeats mir.Value, work int64) {
	o.Emit(mir.Instr{Op: mir.Poll}, o.OpImm(mir.Shl, repeats, int64(bits.Len64(uint64(work))-1)))
	o.polls.prepaid = append(o.polls.prepaid, header)
}

// weighShortLoop adds the work of a loop's later iterations to its header, if the whole is short.
func (o *optimizer) weighShortLoop(l *ssa.Loop) {
	s := &o.polls
	trips, exact := l.Trips(shortWork)
	most := int64(shortWork)
	if !exact {
		if trips, most = o.mostTrips(l), maxBoundedWork; trips == 0 {
			return
		}
	}
	var work int64
	for _, b := range l.Blocks {
		if work += s.work[b]; work*int64(trips) > most {
			return
		}
	}
	s.work[l.Header] += work * int64(trips-1)
	s.short[l.Header] = true
}

// mostTrips returns a bound on an inner loop's iterations, from a check of an index that moves in a small array, or 0.
func (o *optimizer) mostTrips(l *ssa.Loop) int {
	for _, b := range l.Blocks {
		if !l.Inner || !l.Always(b) {
			break
		}
		for _, v := range o.F.Blocks[b].Code {
			if in := o.Instr(v); o.IsBounds(in) {
				length, known := o.F.Const(in.Args[1])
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
func (o *optimizer) pollIrreducible() {
	s, g := &o.polls, o.Flow()
	for _, b := range g.Order() {
		work := int64(-1)
		for _, from := range g.Preds(b) {
			if g.Rank(from) >= g.Rank(b) && !g.Dominates(b, from) {
				work = max(work, s.work[b]+max(s.reach[from]-s.reach[b], s.work[from]))
			}
		}
		if work >= 0 {
			o.pollAtStart(b, work)
		}
	}
}

func (o *optimizer) pollLoop(l *ssa.Loop, work int64) {
	if l.Inner && !l.Settled && (work <= maxNestedStripBody || !l.Nested && work <= maxStripBody) && !l.HasSideExit() {
		if c, ok := l.Counter(); ok && !o.drains(l, c) {
			o.runInStrips(l, c, work)
			o.Note(l, "polls once a strip")
			return
		}
	}
	// An iteration that leaves early counts as work of the code around the loop, so the poll can wait
	// for the latch, unless that is part of a loop inside, which may have been doubled.
	at, g := l.Header, o.Flow()
	if (l.Inner || l.Settled) && l.HasSideExit() && g.LoopOf(l.Back.From) == g.LoopOf(l.Header) {
		at = l.Back.From
	}
	note := "polls in each iteration"
	if l.Inner && !l.Settled && work <= maxDoubledBody && o.phase == finishing && o.spend(l.Size()) {
		o.double(l)
		at, work, note = o.BlockCopy(at), 2*work, "polls in every other iteration"
	}
	o.pollAtStart(at, work)
	if !l.Settled {
		o.Note(l, note)
	}
}

// double makes a loop's iterations take turns between its body and a copy, exits and all.
func (o *optimizer) double(l *ssa.Loop) {
	second := o.Clone(l.Blocks...)
	o.EdgeAt(l.Back).To = second
	o.EdgeAt(ssa.EdgeRef{From: o.BlockCopy(l.Back.From), Index: l.Back.Index}).To = l.Header
}
