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

//go:embed page.html
var pageText string

type page struct {
	*Compilation
	Source   []Row
	Left     []panel // beside the source
	Right    []panel
	Drawings []drawing
}

type panel struct {
	Stage
	Rows []Row
}

// HTML writes every view as one page that needs nothing else.
func (c *Compilation) HTML(w io.Writer) error {
	p := page{Compilation: c, Source: c.sourceRows()}
	for _, name := range []string{"residual", "core", "report", "loops", "checks", "lowered", "mir", "times"} {
		stage, _ := StageNamed(name)
		p.Left = append(p.Left, panel{stage, stage.rows(c)})
	}
	for _, name := range []string{"code", "plan"} {
		stage, _ := StageNamed(name)
		p.Right = append(p.Right, panel{stage, stage.rows(c)})
	}
	for _, f := range c.Stages.Artifact.Final.Funcs {
		p.Drawings = append(p.Drawings, draw(c.Stages.Artifact.Final, f))
	}
	t, err := template.New("page").Funcs(template.FuncMap{"lines": c.lines}).Parse(pageText)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// lines names the source lines among places, each as the number of its file and its own.
func (c *Compilation) lines(places []core.Position) string {
	var names []string
	for _, place := range places {
		file := slices.IndexFunc(c.Subject.Files, func(f subject.File) bool { return f.Name == place.File })
		if name := fmt.Sprintf("%d:%d", file, place.Line); file >= 0 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}
