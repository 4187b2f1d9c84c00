package loop

import (
	"fmt"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxVersionedSize = 400 // a larger loop would take a tenth of the least budget
	guardSize        = 50  // about what comes with a faster copy of a loop
	codePerCheck     = 24  // a loop with more code than this for each check gains less than a twenty-fourth from losing them, and its guard takes registers
)

// ReserveCopies sets aside enough of the budget for a faster copy of each inner
// loop, nested ones first, and settles the loops for which there is none.
func ReserveCopies(e *ssa.Editor, budget *ssa.Budget) {
	loops := e.Loops()
	for _, nested := range [2]bool{true, false} {
		for i := range loops {
			if l := &loops[i]; l.Inner && l.Nested == nested && !l.Settled && !budget.Spend(min(l.Size(), maxVersionedSize)+guardSize) {
				e.Settle(l.Header)
				e.Note(l, "left as it is: the program has too many loops")
				l.Settled = true
			}
		}
	}
}

// Version gives counted inner loops a copy without the checks that a guard can make for all iterations at once.
// Where the guard fails the original runs, so a trap still comes in its own iteration. So
//
//	for i := range n { a[i] = 0 }
//
// runs without checks if n-1 < len(a).
func Version(e *ssa.Editor) (changed bool) {
	for l := range e.EachLoop() {
		// A search inside another loop tends to end before a guard would pay: guarding them costs Snappy and pdqsort a fifth.
		if !l.Inner || l.Settled || l.Nested && l.HasSideExit() {
			continue
		}
		counter, counted := l.Counter()
		if !counted || !l.IsPlain(counter) || l.Size() > maxVersionedSize {
			continue
		}
		checks, always := hoistableChecks(e, l, counter)
		if len(checks)*codePerCheck < l.Size() {
			continue
		}
		guard := l.Guard(counter)
		guard.Checks()
		fast := e.Clone(l.Blocks...)
		e.Jump(fast, l.Entry().Args...)
		retest(e, l, guard.Counter)
		for _, v := range checks {
			e.Instr(e.Copy(v)).Op = mir.Nop
		}
		for _, b := range l.Blocks {
			block := &e.F.Blocks[e.BlockCopy(b)]
			block.Code = slices.DeleteFunc(block.Code, func(v mir.Value) bool { return e.Instr(v).Op == mir.Nop })
		}
		e.Supersede(l.Header)
		if always { // so the original is about to trap, unless it leaves early
			for _, b := range l.Blocks {
				e.F.Blocks[b].Cold = true
			}
			e.F.Blocks[guard.Fallback].Cold = true
		}
		e.Note(l, fmt.Sprintf("versioned: %d of its checks hoisted", len(checks)))
		changed = true
	}
	return changed
}

// retest gives the copy of a loop another test at its latch.
func retest(e *ssa.Editor, l *ssa.Loop, c ssa.Counter) {
	end := &e.F.Blocks[e.BlockCopy(l.Back.From)].End
	end.Cond, end.Args[0], end.Args[1] = c.Cond, e.Copy(c.Value), c.Limit
	if l.Back.Index == 1 {
		end.Cond = c.Cond.Not()
	}
}

// hoistableChecks returns the checks that a guard covers, and whether every iteration makes them all.
func hoistableChecks(e *ssa.Editor, l *ssa.Loop, c ssa.Counter) (checks []mir.Value, always bool) {
	always = !l.HasSideExit()
	for _, b := range l.Blocks {
		for _, v := range e.F.Blocks[b].Code {
			if e.Instr(v).Op == mir.Check && l.Hoistable(v, c) {
				checks, always = append(checks, v), always && l.Always(b)
			}
		}
	}
	return checks, always
}
