package explain

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/subject"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A page is the source, with two groups of views that link to it and to each other.
type page struct {
	Title string
	Facts []string
	Files []subject.File
	Start string // the row of source that it opens at
	// ChoosesStart says that it also chooses that row, unless its address says otherwise.
	ChoosesStart bool
	Below        []panel // the source
	Beside       []panel

	index  lineIndex
	places map[string]int // numbers each chain of places
}

type panel struct {
	Name, Title string
	Rows        []Row
	Drawings    []drawing
}

// A link holds what the page's script matches when something is chosen.
type link struct {
	Lines string // the rows of source, of which the first is chosen with it
	Keys  string // its guest positions, separated by |, of which the first is chosen with it
	Own   string // what it shares only with its counterparts in other views, the closest first
}

func newPage(title string, files []subject.File) *page {
	return &page{Title: title, Files: files, index: newLineIndex(files), places: map[string]int{}}
}

// HTML writes the views as one page that needs nothing else.
func (c *Compilation) HTML(w io.Writer) error {
	s, verified := c.Subject, c.Stages.Verified
	p := newPage(s.Entry, s.Files)
	p.Facts = []string{fmt.Sprintf("%d bytes for %v, validated", verified.Len(), verified.Target()), fmt.Sprintf("code hash %.12s", verified.CodeHash().String())}
	p.startAt(s.Program.Positions.At(s.Program.Funcs[s.Program.Func(s.Entry)].Pos))
	for _, stage := range Stages() {
		if stage.Name == "passes" { // It would make the page twenty times as large.
			continue
		}
		view := panel{Name: stage.Name, Title: stage.Title, Rows: stage.rows(c)}
		switch stage.Name {
		case "source":
		case "code":
			p.Beside = slices.Insert(p.Beside, 0, view)
		case "plan":
			p.Beside = append(p.Beside, view)
		default:
			p.Below = append(p.Below, view)
		}
	}
	flow := panel{Name: "flow", Title: "Control flow"}
	for _, f := range c.Stages.Artifact.Final.Funcs {
		flow.Drawings = append(flow.Drawings, draw(c.Stages.Artifact.Final, f))
	}
	p.Beside = append(p.Beside, flow)
	return p.write(w)
}

func (p *page) startAt(place core.Position) {
	if rows := p.index.rows([]core.Position{place}); rows != nil {
		p.Start = rows[0]
	}
}

func (p *page) write(w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"rowLink": p.rowLink, "boxLink": p.boxLink, "keys": keys, "source": sourceRows, "sourceName": p.sourceName,
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(pageScript) },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// sourceName names a row of source as a lineIndex does.
func (p *page) sourceName(row Row) string {
	at := row.Places[0]
	return fmt.Sprintf("%d:%d", slices.IndexFunc(p.Files, func(f subject.File) bool { return f.Name == at.File }), at.Line)
}

func (p *page) rowLink(row Row) link {
	l := link{Lines: strings.Join(p.index.rows(row.Places), " "), Keys: keys(row.Places), Own: row.Value}
	if l.Lines != "" {
		chain := fmt.Sprint(row.Places, l.Keys)
		if p.places[chain] == 0 {
			p.places[chain] = len(p.places) + 1
		}
		l.Own = strings.TrimSpace(fmt.Sprintf("%s p%d", l.Own, p.places[chain]))
	}
	return l
}

func (p *page) boxLink(b box) link {
	guests := []string{keys(b.Main)}
	for _, places := range b.Places {
		if guest := keys(places); guest != "" && !slices.Contains(guests, guest) {
			guests = append(guests, guest)
		}
	}
	lines := p.index.rows(slices.Concat(b.Main, slices.Concat(b.Places...)))
	return link{Lines: strings.Join(lines, " "), Keys: strings.Join(guests, "|")}
}
