package importgraph

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/tools/internal/workspace"
)

// A Kind is a way to step outside safe Go.
type Kind string

// The kinds of use.
const (
	Unsafe     Kind = "unsafe"   // a name from package unsafe
	Assembly   Kind = "assembly" // a function in assembly, or a prebuilt object
	SystemCall Kind = "syscall"  // a call into syscall or x/sys, or the instruction
	Cgo        Kind = "cgo"      // an import of "C"
	Linkname   Kind = "linkname" // a go:linkname directive
)

// A Use is one place that steps outside safe Go.
type Use struct {
	Kind Kind   `json:"kind"`
	File string `json:"file"` // relative to the root
	Line int    `json:"line"`
	What string `json:"what"`
}

// scan returns what one file depends on, or nil if it is not source code.
func scan(w *workspace.Workspace, file string) (*Source, error) {
	extension := path.Ext(file)
	if extension == ".syso" {
		return &Source{Uses: []Use{{Assembly, file, 1, "object file"}}}, nil
	}
	if extension != ".go" && extension != ".s" {
		return nil, nil
	}
	text, err := os.ReadFile(w.Abs(file))
	if err != nil {
		return nil, err
	}
	if extension == ".s" {
		return scanAssembly(file, string(text)), nil
	}
	return scanGo(w, file, text)
}

func scanAssembly(file, text string) *Source {
	var s Source
	for i, line := range strings.Split(text, "\n") {
		code, _, _ := strings.Cut(line, "//")
		words := strings.Fields(strings.ReplaceAll(code, ";", " "))
		if len(words) > 1 && words[0] == "TEXT" {
			symbol, _, _ := strings.Cut(words[1], "(")
			s.Uses = append(s.Uses, Use{Assembly, file, i + 1, symbol})
		}
		if slices.Contains(words, "SYSCALL") {
			s.Uses = append(s.Uses, Use{SystemCall, file, i + 1, "SYSCALL"})
		}
	}
	return &s
}

func scanGo(w *workspace.Workspace, file string, text []byte) (*Source, error) {
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var s Source
	record := func(kind Kind, at ast.Node, what string) {
		s.Uses = append(s.Uses, Use{kind, file, positions.PositionFor(at.Pos(), false).Line, what})
	}
	for _, spec := range syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		s.addImport(w, imported)
		kind := kindOf(imported)
		if kind == "" {
			continue
		}
		found := references(syntax, cmp.Or(spec.Name, ast.NewIdent(path.Base(imported))).Name, kind == SystemCall)
		for _, selector := range found {
			record(kind, selector, path.Base(imported)+"."+selector.Sel.Name)
		}
		if len(found) == 0 { // a blank or dot import, say
			record(kind, spec, "import "+spec.Path.Value)
		}
	}
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if names, ok := strings.CutPrefix(comment.Text, "//go:linkname"); ok {
				record(Linkname, comment, strings.TrimSpace(names))
			}
		}
	}
	slices.SortStableFunc(s.Uses, func(a, b Use) int { return a.Line - b.Line })
	return &s, nil
}

func (s *Source) addImport(w *workspace.Workspace, imported string) {
	host, _, _ := strings.Cut(imported, "/")
	if name, ok := w.Local(imported); ok {
		s.Local = append(s.Local, name)
	} else if strings.Contains(host, ".") {
		s.ThirdParty = append(s.ThirdParty, imported)
	} else if imported != "C" {
		s.Standard = append(s.Standard, imported)
	}
}

func kindOf(imported string) Kind {
	switch imported {
	case "unsafe":
		return Unsafe
	case "syscall", "golang.org/x/sys/unix", "golang.org/x/sys/windows":
		return SystemCall
	case "C":
		return Cgo
	}
	return ""
}

// references finds the expressions pkg.Name, or only those that are called.
func references(syntax *ast.File, pkg string, callsOnly bool) (found []*ast.SelectorExpr) {
	for node := range ast.Preorder(syntax) {
		if callsOnly {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			node = call.Fun
		}
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Name == pkg {
				found = append(found, selector)
			}
		}
	}
	return found
}
