package opt

// The loop transformations that copy code: rotation, unrolling and versioning.

import (
	"fmt"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxRotatedSize   = 24  // of the header
	maxRotatedBlocks = 128 // repair takes time for each block, and a large loop gains nothing
	maxUnrolledTrips = 32
	maxUnrolledSize  = 400
	minVectorTrips   = 8
	maxVersionedSize = 400
	guardSize        = 50 // about what comes with a faster copy of a loop
	codePerCheck     = 24 // a loop with more code than this for each check gains too little from losing them
)

// leaves reports whether a block ends with a branch of which one edge is an exit of the loop, to code that is not cold.
func (o *optimizer) leaves(l *ssa.Loop, b mir.BlockID) bool {
	end := &o.F.Blocks[b].End
	for _, edge := range end.Edges {
		if end.Kind == mir.Branch && !l.Contains(edge.To) && (l.Settled || !o.F.Blocks[edge.To].Cold) {
			return true
		}
	}
	return false
}

// rotateLoops moves the test at the top of a loop to its bottom, by giving the entry a copy of the header.
func (o *optimizer) rotateLoops() (changed bool) {
	loops := o.Loops()
	for i := range loops {
		l := &loops[i]
		if _, counted := l.Counter(); counted || !o.leaves(l, l.Header) || o.leaves(l, l.Back.From) && !o.testsInduction(l) {
			continue
		}
		if len(o.F.Blocks[l.Header].Code) <= maxRotatedSize && len(l.Blocks) <= maxRotatedBlocks {
			entry := o.Clone(l.Header)
			l.Entry().To, changed = entry, true
			for i, edge := range o.F.Blocks[entry].End.Edges {
				if l.Contains(edge.To) { // The new header needs a preheader.
					o.SplitEdge(ssa.EdgeRef{From: entry, Index: int32(i)})
				}
			}
		}
	}
	return changed
}

// testsInduction reports whether rotating a loop would make it a counted one.
func (o *optimizer) testsInduction(l *ssa.Loop) bool {
	args := o.F.Blocks[l.Header].End.Args
	for i, v := range args {
		if by, ok := l.Stride(v); ok && by != 0 && l.Invariant(args[1-i]) {
			return l.Header != l.Back.From
		}
	}
	return false
}

// unrollLoops replaces small inner loops that run a few times with that many copies of their bodies.
func (o *optimizer) unrollLoops() (changed bool) {
	loops := o.Loops()
	for i := range loops {
		l := &loops[i]
		if !l.Inner || l.Settled {
			continue
		}
		trips, ok := l.Trips(maxUnrolledTrips)
		if !ok || trips > 1 && (trips*l.Size() > maxUnrolledSize || o.suitsVectors(l, trips) || !o.spend((trips-1)*l.Size())) {
			continue
		}
		into := ssa.EdgeRef{From: l.Preheader}
		for range trips - 1 {
			header := o.Clone(l.Blocks...)
			o.EdgeAt(into).To, into = header, ssa.EdgeRef{From: o.BlockCopy(l.Back.From)}
			jumpAlong(&o.F.Blocks[into.From].End, int(l.Back.Index))
		}
		o.EdgeAt(into).To, changed = l.Header, true
		jumpAlong(l.LatchEnd(), int(1-l.Back.Index))
		o.Note(l, fmt.Sprintf("unrolled fully: %d iterations", trips))
	}
	return changed
}

// suitsVectors reports whether a loop is long enough for vectors and fills consecutive memory that is not a slot.
func (o *optimizer) suitsVectors(l *ssa.Loop, trips int) bool {
	if o.Options.Features.VectorBytes == 0 || trips < minVectorTrips {
		return false
	}
	for _, b := range l.Blocks {
		for _, v := range o.F.Blocks[b].Code {
			if in := o.Instr(v); in.Op.Info().Form == mir.Stores && o.regionOf(in.Args[0]) < 0 {
				if by, _ := l.Stride(in.Args[0]); by == int64(o.F.AccessSize(in)) {
					return true
				}
			}
		}
	}
	return false
}

// vectorizeLoops sets aside enough of the budget for a faster copy of each inner
// loop, nested ones first, and leaves alone the loops for which there is none.
func (o *optimizer) vectorizeLoops() bool {
	loops := o.Loops()
	for _, nested := range [2]bool{true, false} {
		for i := range loops {
			if l := &loops[i]; l.Inner && l.Nested == nested && !l.Settled && !o.spend(min(l.Size(), maxVersionedSize)+guardSize) {
				o.Settle(l.Header)
				o.Note(l, "left as it is: the program has too many loops")
				l.Settled = true
			}
		}
	}
	changed, untidy := o.vectorizer.Func(&o.Editor)
	o.stale = o.stale || untidy
	return changed
}

// versionLoops gives counted inner loops a copy without the checks that a guard can make for all iterations at once.
// Where the guard fails the original runs, so a trap still comes in its own iteration.
func (o *optimizer) versionLoops() (changed bool) {
	loops := o.Loops()
	for i := range loops {
		l := &loops[i]
		// A search inside another loop tends to end before a guard would pay.
		if !l.Inner || l.Settled || l.Nested && l.HasSideExit() {
			continue
		}
		counter, counted := l.Counter()
		if !counted || o.drains(l, counter) || l.Size() > maxVersionedSize {
			continue
		}
		checks, always := o.hoistableChecks(l)
		if len(checks)*codePerCheck < l.Size() {
			continue
		}
		// A loop inside another may be short, so its guard is also its only poll. Where it is very long the original runs.
		most, work, prepaid := int64(ssa.MaxRepeats), o.loopWork(l), l.Nested && !o.Evidence
		if prepaid {
			most = mostPrepaid(work) * counter.Stride * counter.Direction()
		}
		guard := l.Guard(counter, min(most, ssa.MaxRepeats))
		guard.Checks()
		fast := o.Clone(l.Blocks...)
		if prepaid {
			o.prepay(fast, guard.Repeats, work)
		}
		o.Jump(fast, l.Entry().Args...)
		for _, v := range checks {
			o.Instr(o.Copy(v)).Op = mir.Nop
		}
		for _, b := range l.Blocks {
			block := &o.F.Blocks[o.BlockCopy(b)]
			block.Code = slices.DeleteFunc(block.Code, func(v mir.Value) bool { return o.Instr(v).Op == mir.Nop })
		}
		o.Settle(l.Header)
		if always && !prepaid { // so the original is about to trap, unless it leaves early
			for _, b := range l.Blocks {
				o.F.Blocks[b].Cold = true
			}
			o.F.Blocks[guard.Fallback].Cold = true
		}
		o.Note(l, fmt.Sprintf("versioned: %d of its checks hoisted", len(checks)))
		changed = true
	}
	return changed
}

// drains reports whether a loop inside another takes several at a time from a count, down to a constant,
// as one that flushes a buffer of bits does. It tends to go round once or twice, so nothing is worth doing before it.
func (o *optimizer) drains(l *ssa.Loop, c ssa.Counter) bool {
	limit, known := o.F.Const(c.Limit)
	return l.Nested && c.Stride < -1 && known && limit > 0
}

// hoistableChecks returns the checks that a guard covers, and whether every iteration makes them all.
func (o *optimizer) hoistableChecks(l *ssa.Loop) (checks []mir.Value, always bool) {
	checks, always = o.scratch[:0], !l.HasSideExit()
	for _, b := range l.Blocks {
		for _, v := range o.F.Blocks[b].Code {
			if o.Instr(v).Op == mir.Check && l.Hoistable(v) {
				checks, always = append(checks, v), always && l.Always(b)
			}
		}
	}
	o.scratch = checks
	return checks, always
}
