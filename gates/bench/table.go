package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// errSkipped marks an error that leaves a cell empty, with a note, instead of
// failing the run.
var errSkipped = errors.New("skipped")

// A table times rows of work on several engines and prints each row as it is
// done: the time of the first column, then the others' speed-ups over it.
type table struct {
	config  *config
	columns []string
	rows    []row
	notes   []string
}

type row struct {
	name  string
	times []float64 // nanoseconds by column, NaN if skipped
}

// newTable prints a heading and the header for the engines that are selected,
// of which there must be one.
func newTable(c *config, title string, engines []string) *table {
	t := &table{config: c}
	for _, name := range engines {
		if c.engines.has(name) {
			t.columns = append(t.columns, name)
		}
	}
	fmt.Fprintf(c.out, "\n## %s\n\nRatios are speed-ups over %s: higher is faster.\n\n", title, t.columns[0])
	t.line("", t.columns)
	t.line("---", slices.Repeat([]string{"---:"}, len(t.columns)))
	return t
}

func (t *table) line(label string, cells []string) {
	fmt.Fprintf(t.config.out, "| %s | %s |\n", label, strings.Join(cells, " | "))
}

// measure adds a row, timing the task that prepare gives for each column.
func (t *table) measure(name string, prepare func(engine string) (task, error)) error {
	tasks := make([]task, len(t.columns))
	for i, engine := range t.columns {
		prepared, err := prepare(engine)
		if errors.Is(err, errSkipped) {
			if note := fmt.Sprintf("%s %v.", engine, err); !slices.Contains(t.notes, note) {
				t.notes = append(t.notes, note)
			}
			continue
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", name, engine, err)
		}
		if prepared.close != nil {
			defer prepared.close()
		}
		tasks[i] = prepared
	}
	times, err := fastest(tasks, t.config.rounds)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	t.add(row{name, times})
	return nil
}

func (t *table) add(r row) {
	t.rows = append(t.rows, r)
	t.ratios(r.name, r.times)
}

// ratios prints one line. Where the first column was skipped, times stand in
// for the ratios.
func (t *table) ratios(label string, times []float64) {
	cells := make([]string, len(times))
	for i, ns := range times {
		cells[i] = formatTime(ns)
		if i > 0 && !math.IsNaN(times[0]/ns) {
			cells[i] = fmt.Sprintf("%.2fx", times[0]/ns)
		}
	}
	t.line(label, cells)
}

// mean prints the geometric mean of the named rows, if all have been measured.
func (t *table) mean(label string, names []string) {
	means := slices.Repeat([]float64{1}, len(t.columns))
	for _, name := range names {
		at := slices.IndexFunc(t.rows, func(r row) bool { return r.name == name })
		if at < 0 {
			return
		}
		for i, ns := range t.rows[at].times {
			means[i] *= math.Pow(ns, 1/float64(len(names)))
		}
	}
	t.ratios("**geometric mean, "+label+"**", means)
}

// finish prints the mean of all rows and the notes on what was skipped.
func (t *table) finish() {
	var names []string
	for _, r := range t.rows {
		names = append(names, r.name)
	}
	if len(names) > 1 {
		t.mean(fmt.Sprint("all ", len(names)), names)
	}
	t.printNotes()
}

const heldOutMark = " (held out)"

func rowName(name string, heldOut bool) string {
	if heldOut {
		return name + heldOutMark
	}
	return name
}

// finishApart summarizes the rows that are tuned to, those that are held out, and all, and prints the notes.
func (t *table) finishApart() {
	isHeldOut := func(r row) bool { return strings.HasSuffix(r.name, heldOutMark) }
	tuned := slices.DeleteFunc(slices.Clone(t.rows), isHeldOut)
	held := slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !isHeldOut(r) })
	t.summarize(fmt.Sprint(len(tuned), " tuned to"), tuned)
	t.summarize(fmt.Sprint(len(held), " held out"), held)
	if len(tuned) > 0 && len(held) > 0 {
		t.summarize(fmt.Sprint("all ", len(t.rows)), t.rows)
	}
	t.printNotes()
}

// summarize prints the geometric mean, the median and the worst of each column's speed-ups.
func (t *table) summarize(label string, rows []row) {
	if len(rows) < 2 {
		return
	}
	mean := meanRow("**geometric mean, "+label+"**", rows)
	t.ratios(mean.name, mean.times)
	medians, worsts := make([]string, len(t.columns)), make([]string, len(t.columns))
	for i := 1; i < len(t.columns); i++ {
		if math.IsNaN(mean.times[0] / mean.times[i]) {
			continue
		}
		var ups []float64
		for _, r := range rows {
			ups = append(ups, r.times[0]/r.times[i])
		}
		slices.Sort(ups)
		medians[i], worsts[i] = fmt.Sprintf("%.2fx", (ups[(len(ups)-1)/2]+ups[len(ups)/2])/2), fmt.Sprintf("%.2fx", ups[0])
	}
	t.line("**median, "+label+"**", medians)
	t.line("**worst, "+label+"**", worsts)
}

func (t *table) printNotes() {
	for _, note := range t.notes {
		fmt.Fprintf(t.config.out, "\n%s\n", note)
	}
}

func formatTime(ns float64) string {
	switch {
	case math.IsNaN(ns):
		return "-"
	case ns < 1e3:
		return fmt.Sprintf("%.1f ns", ns)
	case ns < 1e6:
		return fmt.Sprintf("%.1f µs", ns/1e3)
	}
	return fmt.Sprintf("%.2f ms", ns/1e6)
}
