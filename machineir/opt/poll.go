package opt

// Polls let a long run yield. Every cycle of blocks or of calls charges the work
// of the longest way round it to the poll counter, and so does each long block copy.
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
)

type pollPlacer struct {
	work    []work        // by block
	reach   []work        // by block: the most work from the function's start to the block's end, going round no loop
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

func (o *optimizer) pollAtStart(b mir.BlockID, w work) {
	o.Block, o.Pos = b, o.F.Blocks[b].End.Pos
	o.Emit(mir.Instr{Op: mir.Poll}, o.Const(mir.I64, min(max(w.units(), 1), 1<<30)))
	o.moveToFront(b, 2)
}

func (o *optimizer) placePolls() {
	s, fn := &o.polls, o.fn
	loops, g := o.Loops(), o.Flow()
	s.work, s.reach, s.short = ssa.Zeroed(s.work, g.Len()), ssa.Zeroed(s.reach, g.Len()), ssa.Zeroed(s.short, g.Len())
	for _, b := range g.Order() {
		if g.LoopOf(b) == graph.None {
			s.work[b] = o.blockWork(b, nil)
		}
	}
	for i := range loops {
		l := &loops[i]
		for _, b := range l.Blocks {
			if g.LoopOf(b) == g.LoopOf(l.Header) {
				s.work[b] = o.blockWork(b, l)
			}
		}
		o.weighShortLoop(l)
	}
	var longest work
	for _, b := range g.Order() {
		o.pollLongCopies(b)
		for _, from := range g.Preds(b) {
			if g.Rank(from) < g.Rank(b) {
				s.reach[b] = s.reach[b].max(s.reach[from])
			}
		}
		s.reach[b] = s.reach[b].plus(s.work[b])
		longest = longest.max(s.reach[b])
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
			o.pollLoop(l, s.reach[l.Back.From].minus(s.reach[l.Header]).plus(s.work[l.Header]))
		}
	}
	if o.funcs[fn].recursive || fn != 0 && longest.units() > shortWork {
		o.pollAtStart(0, longest)
	} else {
		o.funcs[fn].unpolled = longest
	}
	if s.prepaid = s.prepaid[:0]; len(loops) > 0 {
		o.Commit()
	}
}

// pollLongCopies puts a poll before each MemZero and MemMove of a block that may be long.
func (o *optimizer) pollLongCopies(b mir.BlockID) {
	for i := 0; i < len(o.F.Blocks[b].Code); i++ {
		in := *o.Instr(o.F.Blocks[b].Code[i])
		if in.Op != mir.MemZero && in.Op != mir.MemMove {
			continue
		}
		if _, short := o.shortCopy(&in); short {
			continue
		}
		rest := slices.Clone(o.F.Blocks[b].Code[i:])
		o.Block, o.Pos, o.F.Blocks[b].Code = b, in.Pos, o.F.Blocks[b].Code[:i]
		o.Emit(mir.Instr{Op: mir.Poll}, o.OpImm(mir.ShrU, in.Args[len(in.Args)-1], bytesPerShift))
		i = len(o.F.Blocks[b].Code)
		o.F.Blocks[b].Code = append(o.F.Blocks[b].Code, rest...)
	}
}

// mostPrepaid returns how many iterations of the given work one poll may pay for.
// Instructions take a short time at worst, so there may be many more of them than in a strip.
func mostPrepaid(w work) int64 {
	return max(min(maxPrepaidWork/w.instrs, shortWork*bytesPerUnit/max(w.bytes, 1)), 1)
}

// prepay emits a poll for the repeats of a loop, which then needs no other. Its first iteration counts as work of the loop around it.
func (o *optimizer) prepay(header mir.BlockID, repeats mir.Value, w work) {
	o.Emit(mir.Instr{Op: mir.Poll}, o.OpImm(mir.Shl, repeats, int64(bits.Len64(uint64(w.units()))-1)))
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
	var once work
	for _, b := range l.Blocks {
		once = once.plus(s.work[b])
		if whole := once.times(int64(trips)); whole.instrs > most || whole.units() > shortWork {
			return
		}
	}
	s.work[l.Header] = s.work[l.Header].plus(once.times(int64(trips - 1)))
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
		var longest work
		for _, from := range g.Preds(b) {
			if g.Rank(from) >= g.Rank(b) && !g.Dominates(b, from) {
				longest = longest.max(s.work[b].plus(s.reach[from].minus(s.reach[b]).max(s.work[from])))
			}
		}
		if longest.instrs > 0 {
			o.pollAtStart(b, longest)
		}
	}
}

func (o *optimizer) pollLoop(l *ssa.Loop, w work) {
	if l.Inner && !l.Settled && (w.instrs <= maxNestedStripBody || !l.Nested && w.instrs <= maxStripBody) && !l.HasSideExit() {
		if c, ok := l.Counter(); ok && !o.drains(l, c) {
			o.runInStrips(l, c, w.units())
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
	if l.Inner && !l.Settled && w.instrs <= maxDoubledBody && o.phase == finishing && o.spend(l.Size()) {
		o.double(l)
		at, w, note = o.BlockCopy(at), w.times(2), "polls in every other iteration"
	}
	o.pollAtStart(at, w)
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
