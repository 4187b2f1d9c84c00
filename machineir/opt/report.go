package opt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir/internal/ssa"
)

// Report says what became of a program's loops and bounds checks. Its positions index the program's table.
type Report struct {
	Loops  []LoopReport  // in order of position
	Checks []CheckReport // the bounds checks that remain, in order of position; of the copies of one, that on the most frequent path
}

// LoopReport is about one loop of the source, or one inlined copy of it.
type LoopReport struct {
	Pos   core.Pos
	Notes []string // what was done to it, or why something was not
}

// CheckReport is about a bounds check that remains.
type CheckReport struct {
	Pos   core.Pos
	Depth int // how many loops it is in
	Path  Path
}

// A Path says how often the code around a check is expected to run.
type Path uint8

// The paths, of which the most frequent is first.
const (
	MainPath     Path = iota
	FallbackPath      // a loop that only runs the iterations that a vectorized or versioned copy leaves to it
	ColdPath
)

// Where says in what code the check lies.
func (c CheckReport) Where() string {
	return fmt.Sprint("at loop depth ", c.Depth, [...]string{"", ", only in the remainder or fallback loop", ", only in cold code"}[c.Path])
}

// Format returns the report as lines that start with positions.
func (r Report) Format(positions core.Positions) string {
	var b strings.Builder
	for _, l := range r.Loops {
		fmt.Fprintf(&b, "%v: loop: %s\n", positions.At(l.Pos), strings.Join(l.Notes, "; "))
	}
	for _, c := range r.Checks {
		fmt.Fprintf(&b, "%v: bounds check %s\n", positions.At(c.Pos), c.Where())
	}
	return b.String()
}

// appendChecks appends the bounds checks of the function that e has open.
func appendChecks(checks []CheckReport, e *ssa.Editor) []CheckReport {
	loops, g := e.Loops(), e.Flow()
	for _, b := range g.Order() {
		l, depth, path := g.LoopOf(b), 0, MainPath
		if l != graph.None {
			depth = int(g.Loops()[l].Depth)
		}
		if l != graph.None && loops[l].Superseded {
			path = FallbackPath
		} else if e.F.Blocks[b].Cold {
			path = ColdPath
		}
		for _, v := range e.F.Blocks[b].Code {
			if in := e.Instr(v); e.IsBounds(in) {
				checks = append(checks, CheckReport{in.Pos, depth, path})
			}
		}
	}
	return checks
}

func newReport(notes []ssa.Note, checks []CheckReport) Report {
	slices.SortFunc(checks, func(a, b CheckReport) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Path, b.Path), b.Depth-a.Depth)
	})
	slices.SortStableFunc(notes, func(a, b ssa.Note) int { return cmp.Compare(a.Pos, b.Pos) })
	r := Report{Checks: slices.Clone(slices.CompactFunc(checks, func(a, b CheckReport) bool { return a.Pos == b.Pos && a.Pos != 0 }))}
	texts := make([]string, 0, len(notes))
	for i, note := range notes {
		if i == 0 || notes[i-1].Pos != note.Pos {
			r.Loops, texts = append(r.Loops, LoopReport{Pos: note.Pos}), texts[len(texts):]
		}
		if !slices.Contains(texts, note.Text) {
			texts = append(texts, note.Text)
			r.Loops[len(r.Loops)-1].Notes = slices.Clip(texts)
		}
	}
	return r
}
