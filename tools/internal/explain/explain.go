// Package explain shows what each stage made of a function, as text or as one
// self-contained HTML page. It is the work behind `residua explain`.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir/opt"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/codegen"
)

// Compilation is the record of one compilation that ended in a verified image.
type Compilation struct {
	Subject *subject.Subject
	Stages  jit.Stages
}

// Compile compiles and validates a subject for a target, which need not be this machine's. It maps nothing.
func Compile(s *subject.Subject, target x64target.Target) (*Compilation, error) {
	c := &Compilation{Subject: s}
	if _, err := s.Translate(jit.Interpret(), jit.TraceKeys(&c.Stages)); err != nil {
		return nil, err
	}
	residual, err := core.Check(c.Stages.Core)
	if err == nil {
		_, _, err = pipeline.Compile(residual, []int{residual.Program.Func(s.Entry)}, pipeline.Options{Target: target, Math: pipeline.HostMath(target), Stages: &c.Stages.Stages})
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// A Row is a line of a stage's text.
type Row struct {
	Text         string
	Heading      bool
	Owner        string          // of a line of machine code: the kind of fragment, and what it is for
	Places       []core.Position // where it comes from in the source, with the calls that it was inlined into
	Offset, Size int32           // of a line of machine code
	Value        string          // names the instruction of the final Machine IR that it shows or implements
}

// keys returns the guest position that places belong to, as in "pc=3", or "".
func keys(places []core.Position) string {
	var parts []string
	for _, place := range slices.Backward(places) {
		if place.Keys != "" {
			parts = append(parts, place.Keys)
		}
	}
	return strings.Join(parts, " ")
}

// Stage is one view of a compilation.
type Stage struct {
	Name, Title string
	rows        func(*Compilation) []Row
}

// Stages returns the views, in the order of the pipeline.
func Stages() []Stage {
	return []Stage{
		{"source", "Source", func(c *Compilation) []Row { return sourceRows(c.Subject.Files) }},
		{"core", "Core", func(c *Compilation) []Row { return coreRows(c.Subject.Program) }},
		{"report", "Specializer", (*Compilation).reportRows},
		{"guest", "Guest", (*Compilation).guestRows},
		{"residual", "Residual Core", func(c *Compilation) []Row { return coreRows(c.Stages.Core) }},
		{"lowered", "Machine IR, lowered", func(c *Compilation) []Row { return machineRows(c.Stages.Lowered, false) }},
		{"passes", "Machine IR after each pass", (*Compilation).passRows},
		{"loops", "Loops", (*Compilation).loopRows},
		{"checks", "Bounds checks", (*Compilation).checkRows},
		{"mir", "Machine IR", func(c *Compilation) []Row { return machineRows(c.Stages.Artifact.Final, true) }},
		{"proof", "Proof of safety", (*Compilation).proofRows},
		{"plan", "Plan", func(c *Compilation) []Row {
			return plainRows(codegen.Listing(c.Stages.Artifact.Final, c.Stages.Artifact.Set))
		}},
		{"code", "Machine code", func(c *Compilation) []Row { return codeRows(c.Stages.Artifact) }},
		{"times", "Time", (*Compilation).timeRows},
	}
}

// StageNamed returns the view with a name.
func StageNamed(name string) (Stage, bool) {
	stages := Stages()
	if i := slices.IndexFunc(stages, func(s Stage) bool { return s.Name == name }); i >= 0 {
		return stages[i], true
	}
	return Stage{}, false
}

// Text returns one view.
func (c *Compilation) Text(stage Stage) string { return text(stage.rows(c)) }

func text(rows []Row) string {
	var b strings.Builder
	for _, row := range rows {
		if row.Owner == "" {
			b.WriteString(row.Text + "\n")
			continue
		}
		if len(row.Places) > 0 {
			row.Owner += strings.TrimRight("  "+row.Places[0].String()+" "+keys(row.Places), " ")
		}
		fmt.Fprintf(&b, "%-76s ; %s\n", row.Text, row.Owner)
	}
	return b.String()
}

func plainRows(text string) (rows []Row) {
	for line := range strings.Lines(text) {
		rows = append(rows, Row{Text: strings.TrimRight(line, "\r\n")})
	}
	return rows
}

func (c *Compilation) reportRows() []Row {
	if c.Stages.Specialization == nil {
		return plainRows("No argument is static, so nothing was specialized.")
	}
	return plainRows(c.Stages.Specialization.String())
}

// placed returns a row that starts with the place that it is about, and ends with the calls and the guest position that led there.
func (c *Compilation) placed(pos core.Pos, text string) Row {
	places := c.Stages.Artifact.Final.Positions.AppendChain(nil, pos)
	if len(places) == 0 {
		return Row{Text: "-: " + text}
	}
	var context []string
	for _, call := range places[1:] {
		context = append(context, fmt.Sprint("inlined at ", call))
	}
	if guest := keys(places); guest != "" {
		context = append(context, "for "+guest)
	}
	if context != nil {
		text += " (" + strings.Join(context, ", ") + ")"
	}
	where := places[0].String()
	if places[0].Line == 0 && places[0].Func != "" {
		where = "in " + places[0].Func
	}
	return Row{Text: where + ": " + text, Places: places}
}

// passRows optimizes the lowered program again, to show it after each pass that changes it.
func (c *Compilation) passRows() (rows []Row) {
	p := c.Stages.Lowered.Clone()
	show := func(pass string) {
		rows = append(append(rows, Row{Text: "// after " + pass, Heading: true}), plainRows(p.String())...)
	}
	opt.Run(p, opt.Options{Features: c.Stages.Verified.Target().Features(), AfterPass: show}) // Only a context can stop it.
	return rows
}

func (c *Compilation) loopRows() (rows []Row) {
	for _, loop := range c.Stages.Report.Loops {
		rows = append(rows, c.placed(loop.Pos, strings.Join(loop.Notes, "; ")))
	}
	if rows == nil {
		return plainRows("There are no loops.")
	}
	return inSourceOrder(rows)
}

func (c *Compilation) checkRows() (rows []Row) {
	for _, check := range c.Stages.Report.Checks {
		rows = append(rows, c.placed(check.Pos, "a bounds check remains, "+check.Where()))
	}
	if rows == nil {
		return plainRows("No bounds check remains.")
	}
	return inSourceOrder(rows)
}

// inSourceOrder sorts rows by their places, outermost call first.
func inSourceOrder(rows []Row) []Row {
	slices.SortStableFunc(rows, func(a, b Row) int {
		for i := 1; i <= min(len(a.Places), len(b.Places)); i++ {
			x, y := a.Places[len(a.Places)-i], b.Places[len(b.Places)-i]
			if order := cmp.Or(compareKeys(x.Keys, y.Keys), cmp.Compare(x.File, y.File), x.Line-y.Line, x.Col-y.Col); order != 0 {
				return order
			}
		}
		return len(a.Places) - len(b.Places)
	})
	return rows
}

func (c *Compilation) timeRows() (rows []Row) {
	total := pipeline.Time{Stage: "total"}
	for _, t := range c.Stages.Times {
		total.Duration += t.Duration
	}
	for _, t := range append(slices.Clone(c.Stages.Times), total) {
		share := float64(t.Duration) / float64(max(total.Duration, 1))
		rows = append(rows, Row{Text: fmt.Sprintf("%-12s %10.1f µs %4.0f%%", t.Stage, t.Duration.Seconds()*1e6, 100*share)})
	}
	return rows
}
