package directive

import (
	"go/ast"
	"go/token"
	"strings"
)

// readToolchain reads the directives of the Go toolchain that give a variable a value which the source does not show.
func (s *Set) readToolchain(file *ast.File) {
	var embeds []token.Pos
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !strings.HasPrefix(comment.Text, "//go:") && !strings.HasPrefix(comment.Text, "//export ") {
				continue
			}
			switch words := strings.Fields(comment.Text); {
			case len(words) < 2:
			case words[0] == "//go:embed":
				embeds = append(embeds, comment.Pos())
			case words[0] == "//go:linkname", words[0] == "//export":
				s.Exposed[words[1]] = true
			}
		}
	}
	// A //go:embed belongs to the next variable, even across blank lines.
	for _, decl := range file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.VAR {
			continue
		}
		for _, spec := range decl.Specs {
			for len(embeds) > 0 && embeds[0] < spec.Pos() {
				s.Embeds[spec.(*ast.ValueSpec).Names[0]] = true
				embeds = embeds[1:]
			}
		}
	}
}
