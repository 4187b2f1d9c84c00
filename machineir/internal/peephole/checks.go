package peephole

// A run of bounds checks against one length needs only those of its extremes. If one of those fails, the
// run is going to trap, and a cold copy finds out after which stores:
//
//	check 0 < n; store p, a              branch 3 < n -> b1, b2
//	check 1 < n; store p #1, b     =>    b1: store p, a; store p #1, b; store p #2, c; store p #3, d
//	check 2 < n; store p #2, c           b2 cold: check 0 < n; store p, a; ... store p #2, c; raise
//	check 3 < n; store p #3, d
//
// Indices that are not constant need a test of the lowest too, so that none between has wrapped.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	minSavedChecks    = 3
	codePerSavedCheck = 12  // a longer run is not worth its copy
	maxCheckedRun     = 192 // instructions, which keeps the pass linear
	maxWindows        = 4
)

// A window is the checks of one base, plus constants, against one length. Its base is NoValue for constant indices.
type window struct {
	base, length    mir.Value
	lowest, highest mir.Value
	checks          int
}

// A checkedRun is some code that starts and ends with a check of one of its windows.
type checkedRun struct {
	size    int
	windows [maxWindows]window
}

// MergeChecks replaces the checks of such runs with tests ahead of them.
func MergeChecks(e *ssa.Editor, budget *ssa.Budget) (changed bool) {
	for b := mir.BlockID(0); int(b) < len(e.F.Blocks); b++ {
		code, left := e.F.Blocks[b].Code, 0
		for _, v := range code {
			if e.Instr(v).Op == mir.Check {
				left++
			}
		}
		for i := 0; left > minSavedChecks && !e.F.Blocks[b].Cold; i++ {
			if e.Instr(code[i]).Op != mir.Check {
				continue
			}
			left--
			run := findRun(e, code[i:min(len(code), i+maxCheckedRun)])
			if run.size > 0 && budget.Spend(run.size) {
				guardRun(e, b, i, &run)
				changed, left = true, 0 // The rest is in a new block.
			}
		}
	}
	return changed
}

// indexOf takes apart the index of a bounds check. The reach orders checks by how great a length they need.
func indexOf(e *ssa.Editor, check mir.Value) (base mir.Value, reach int64, ok bool) {
	in := e.Instr(check)
	if !e.IsBounds(in) {
		return mir.NoValue, 0, false
	}
	base, offset := e.Offset(in.Args[0])
	if c, known := e.F.Const(base); known && offset == 0 && c >= 0 {
		base, offset = mir.NoValue, c
	}
	reach = 2 * offset
	if in.Cond == mir.ULt {
		reach++
	}
	return base, reach, facts.Magnitude(offset) < facts.MaxOffset
}

// windowOf returns the window that a check belongs to, or else an empty one, or nil.
func (r *checkedRun) windowOf(e *ssa.Editor, check mir.Value) *window {
	base, _, ok := indexOf(e, check)
	for i := 0; i < maxWindows && ok; i++ {
		if w := &r.windows[i]; w.checks == 0 || w.base == base && w.length == e.Instr(check).Args[1] {
			return w
		}
	}
	return nil
}

func (w *window) add(e *ssa.Editor, check mir.Value) {
	base, reach, _ := indexOf(e, check)
	if w.checks == 0 {
		*w = window{base: base, length: e.Instr(check).Args[1], lowest: check, highest: check}
	}
	if _, least, _ := indexOf(e, w.lowest); reach < least {
		w.lowest = check
	}
	if _, greatest, _ := indexOf(e, w.highest); reach > greatest {
		w.highest = check
	}
	w.checks++
}

// tests returns the checks that imply the others.
func (w *window) tests() []mir.Value {
	if w.base == mir.NoValue || w.lowest == w.highest {
		return []mir.Value{w.highest}
	}
	return []mir.Value{w.lowest, w.highest}
}

func (w *window) saved() int { return max(w.checks-len(w.tests()), 0) }

// findRun returns the longest start of some code that is worth a copy, or an empty run.
func findRun(e *ssa.Editor, code []mir.Value) (best checkedRun) {
	var run checkedRun
	saved := 0
	for i, v := range code {
		in := e.Instr(v)
		if in.Op.Is(mir.Acts) && in.Op != mir.Check && !in.Op.IsAccess() || i > (saved+minSavedChecks)*codePerSavedCheck {
			break
		}
		w := run.windowOf(e, v)
		if w == nil {
			continue
		}
		if base, _, _ := indexOf(e, v); w.checks == 0 && (slices.Contains(code[:i], base) || slices.Contains(code[:i], in.Args[1])) {
			continue
		}
		saved -= w.saved()
		w.add(e, v)
		saved += w.saved()
		if run.windows[0].saved() > 0 && w.saved() > 0 && saved >= minSavedChecks && i < saved*codePerSavedCheck {
			best, best.size = run, i+1
		}
	}
	return best
}

// guardRun takes the run that starts at position i of a block.
func guardRun(e *ssa.Editor, b mir.BlockID, i int, run *checkedRun) {
	fast := e.Split(b, i)
	rest := e.Split(fast, run.size)
	e.Block = fast
	e.Jump(rest)

	slow := e.Clone(fast)
	block := &e.F.Blocks[slow]
	last := *e.Instr(block.Code[run.size-1])
	e.Block, e.Pos, block.Code, block.Cold = slow, last.Pos, block.Code[:run.size-1], true
	e.Fail(e.Program, last)

	e.Block = b
	for _, w := range run.windows {
		for _, check := range w.tests() {
			if w.saved() > 0 {
				testAhead(e, check, slow)
			}
		}
	}
	e.Jump(fast)
	e.F.Blocks[fast].Code = slices.DeleteFunc(e.F.Blocks[fast].Code, func(v mir.Value) bool {
		w := run.windowOf(e, v)
		return w != nil && w.saved() > 0
	})
}

// testAhead ends the cursor's block with the test that a check makes, and goes on where that holds.
func testAhead(e *ssa.Editor, check mir.Value, failed mir.BlockID) {
	in, passed := *e.Instr(check), e.F.NewBlock()
	base, reach, _ := indexOf(e, check)
	e.Pos = in.Pos
	index := e.Const(mir.I64, reach>>1)
	if base != mir.NoValue {
		index = e.Plus(base, reach>>1)
	}
	e.Branch(in.Cond, index, in.Args[1], e.Edge(passed), e.Edge(failed))
	e.Block = passed
}
