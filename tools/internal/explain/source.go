package explain

import (
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/subject"
)

// sourceRows lists files. The place of a row is where it is, whatever //line directives say.
func sourceRows(files []subject.File) (rows []Row) {
	for _, f := range files {
		rows = append(rows, Row{Text: f.Name, Heading: true})
		for i, row := range plainRows(strings.TrimPrefix(f.Text, "\uFEFF")) {
			rows = append(rows, Row{Text: fmt.Sprintf("%5d   %s", i+1, row.Text), Places: []core.Position{{File: f.Name, Line: i + 1}}})
		}
	}
	return rows
}

// A line is a line of a file, as positions name it.
type line struct {
	file   string
	number int
}

// A lineIndex finds the rows of source that a position may mean. Each is named by the number of its file and its own, as in "0:12".
type lineIndex map[line][]string

func newLineIndex(files []subject.File) lineIndex {
	index := lineIndex{}
	for i, f := range files {
		add := func(named line, actual int) {
			if name := fmt.Sprintf("%d:%d", i, actual); !slices.Contains(index[named], name) {
				index[named] = append(index[named], name)
			}
		}
		if filepath.Ext(f.Name) == ".go" {
			eachToken(f, add)
			continue
		}
		for n := range strings.Count(f.Text, "\n") + 1 {
			add(line{f.Name, n + 1}, n+1)
		}
	}
	return index
}

// eachToken visits, for each token of a Go file, the line that //line directives give it and the one that it is on.
func eachToken(f subject.File, visit func(named line, actual int)) {
	file := token.NewFileSet().AddFile(f.Name, -1, len(f.Text))
	var s scanner.Scanner
	s.Init(file, []byte(f.Text), nil, 0)
	for pos, tok, _ := s.Scan(); tok != token.EOF; pos, tok, _ = s.Scan() {
		named := file.Position(pos)
		visit(line{named.Filename, named.Line}, file.PositionFor(pos, false).Line)
	}
}

// rows names the rows that places lie on, innermost first.
func (index lineIndex) rows(places []core.Position) (names []string) {
	for _, place := range places {
		for _, name := range index[line{place.File, place.Line}] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
