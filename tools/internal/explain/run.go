package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/generated"
)

// A Run is what a VM reported of one run, with the source that the reports name.
type Run struct {
	Reports []generated.Report
	Files   []subject.File // under the names that the reports give them
	Paths   []string       // from which those were read
}

// ReadRun reads a file that holds [generated.Reports] as JSON, as RESIDUA=save=FILE writes it, and the sources that it names from the directory of the VM's package.
func ReadRun(name, dir string) (*Run, error) {
	data, err := subject.ReadFile(name)
	if err != nil {
		return nil, err
	}
	r := new(Run)
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &r.Reports)
	if err == nil && slices.ContainsFunc(r.Reports, func(l generated.Report) bool { return l.Loop == "" }) {
		err = errors.New("a report names no loop")
	}
	if err != nil {
		return nil, &subject.InputError{What: name, Err: fmt.Errorf("expected what RESIDUA=save=FILE writes: %w", err)}
	}
	var named []string
	for _, s := range slices.Concat(r.spots()...) {
		if s.pos.File != "" && !slices.Contains(named, s.pos.File) {
			named = append(named, s.pos.File)
		}
	}
	for _, file := range named {
		if path, ok := locate(dir, file); ok {
			text, err := subject.ReadFile(path)
			if err != nil {
				return nil, err
			}
			r.Files, r.Paths = append(r.Files, subject.File{Name: file, Text: string(text)}), append(r.Paths, path)
		}
	}
	if named != nil && r.Files == nil {
		return nil, &subject.InputError{What: dir, Err: fmt.Errorf("it has none of the files that the reports name, such as %s", named[0])}
	}
	return r, nil
}

// locate finds a file below dir. One of the VM's own package is named alone, and any other after its package's import path.
func locate(dir, file string) (string, bool) {
	parts := strings.Split(file, "/")
	for i := range max(len(parts)-1, 1) {
		relative := filepath.Join(parts[i:]...)
		path := filepath.Join(dir, relative)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsLocal(relative) {
			return path, true
		}
	}
	return "", false
}

// A spot is a line of the VM at which one region loses time.
type spot struct {
	pos                 core.Position
	count               uint64
	what, guest, region string
}

// spots returns the exits, the calls to Go and the allocations of all regions, each with the most frequent first.
func (r *Run) spots() [][]spot {
	lists := make([][]spot, 3)
	for _, loop := range r.Reports {
		for _, region := range loop.Regions {
			for kind, list := range [...][]generated.Spot{region.Exits, region.Calls, region.Allocations} {
				for _, s := range list {
					lists[kind] = append(lists[kind], spot{s.Pos, s.Count, s.Detail, s.Guest, loop.Loop + ", " + region.Guest})
				}
			}
		}
	}
	for _, list := range lists {
		slices.SortStableFunc(list, func(a, b spot) int { return cmp.Compare(b.count, a.count) })
	}
	return lists
}

func (r *Run) panels() []panel {
	spots := r.spots()
	return []panel{
		{Name: "regions", Title: "Regions", Rows: append(hottestRows(spots), r.regionRows()...)},
		{Name: "exits", Title: "Exits", Rows: spotRows(spots[0], "No guard of these regions has failed.")},
		{Name: "calls", Title: "Calls to Go", Rows: spotRows(spots[1], "No call to Go was counted.")},
		{Name: "allocations", Title: "Allocations", Rows: spotRows(spots[2], "No allocation was counted.")},
	}
}

func spotRows(spots []spot, none string) (rows []Row) {
	for _, s := range spots {
		text := fmt.Sprintf("%11d  %v: %s\nmost at %s, in the region of %s", s.count, s.pos, s.what, s.guest, s.region)
		rows = append(rows, Row{Text: text, Places: []core.Position{s.pos}})
	}
	if rows == nil {
		return plainRows(none)
	}
	return rows
}

// summaryRow shows a spot among those of other kinds.
func summaryRow(kind int, pos core.Position, count uint64, what string) Row {
	text := fmt.Sprintf("%11d  %s at %v: %s", count, [...]string{"exit", "call to Go", "allocation"}[kind], pos, what)
	return Row{Text: text, Places: []core.Position{pos}}
}

// hottestRows lists the most frequent spot of each kind.
func hottestRows(spots [][]spot) (rows []Row) {
	for kind, list := range spots {
		if len(list) > 0 {
			rows = append(rows, summaryRow(kind, list[0].pos, list[0].count, list[0].what))
		}
	}
	if rows == nil {
		return nil
	}
	return slices.Insert(rows, 0, Row{Text: "The most frequent of each kind", Heading: true})
}

// spotsInSummary is how many spots of each kind are listed with their region.
const spotsInSummary = 3

func (r *Run) regionRows() (rows []Row) {
	for _, loop := range r.Reports {
		rows = append(rows, Row{Text: loop.Loop, Heading: true},
			Row{Text: fmt.Sprintf("compilations: %d, failed: %d; iterations in regions: %d, of which Go ran %d",
				loop.Compilations, loop.Failures, loop.Compiled, loop.Delegated)})
		if loop.Fallbacks > 0 {
			rows = append(rows, Row{Text: fmt.Sprintf("compilations that keep their checks, as their optimized code was not proved safe: %d", loop.Fallbacks)})
		}
		for _, reason := range loop.InGo {
			rows = append(rows, Row{Text: reason})
		}
		if loop.Compilations == 0 && loop.InGo == nil {
			rows = append(rows, Row{Text: "No guest ran for long enough to be compiled."})
		}
		if loop.Compiled == 0 && len(loop.Regions) > 0 {
			rows = append(rows, Row{Text: "Iterations, calls and allocations are counted only under RESIDUA=save=FILE or report."})
		}
		for _, region := range loop.Regions {
			rows = append(rows, Row{Text: "region at " + region.Guest, Heading: true},
				Row{Text: fmt.Sprintf("iterations: %d, guest positions: %d, guards: %d; %d bytes, compiled in %v",
					region.Iterations, region.Positions, region.Guards, region.Bytes, region.CompileTime.Round(10*time.Microsecond))})
			for kind, list := range [...][]generated.Spot{region.Exits, region.Calls, region.Allocations} {
				for _, s := range list[:min(len(list), spotsInSummary)] {
					rows = append(rows, summaryRow(kind, s.Pos, s.Count, s.Detail))
				}
			}
		}
	}
	if rows == nil {
		return plainRows("No keyed loop has run with its JIT. If one should have, RESIDUA=report says why not.")
	}
	return rows
}

// Text returns every view of the run.
func (r *Run) Text() string {
	var b strings.Builder
	for _, view := range r.panels() {
		for i, row := range view.Rows { // A row's further lines start after its count.
			view.Rows[i].Text = strings.ReplaceAll(row.Text, "\n", "\n"+strings.Repeat(" ", 13))
		}
		fmt.Fprintf(&b, "== %s ==\n%s\n", view.Title, text(view.Rows))
	}
	return b.String()
}

// HTML writes the run as one page, which opens at the line with the highest count.
func (r *Run) HTML(w io.Writer) error {
	var loops []string
	for _, loop := range r.Reports {
		loops = append(loops, loop.Loop)
	}
	p := newPage(cmp.Or(strings.Join(loops, ", "), "Run"), r.Files)
	p.Beside = r.panels()
	if spots := slices.Concat(r.spots()...); len(spots) > 0 {
		p.startAt(slices.MaxFunc(spots, func(a, b spot) int { return cmp.Compare(a.count, b.count) }).pos)
		p.ChoosesStart = true
	}
	return p.write(w)
}
