package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"github.com/residua/residua/core/build"
)

// A directive is a comment of the form //residua:verb words.
type directive struct {
	pos   token.Pos
	verb  string
	words []string
}

func (s *source) readDirectives(file *ast.File) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			text, ok := strings.CutPrefix(strings.TrimLeft(comment.Text[2:], " \t"), "residua:")
			if !ok || text == "" || text[0] == ' ' || comment.Text[1] != '/' {
				continue
			}
			text, _, _ = strings.Cut(text, "//")
			if words := strings.Fields(strings.ReplaceAll(text, ",", " ")); len(words) > 0 {
				s.directives = append(s.directives, directive{comment.Pos(), words[0], words[1:]})
			}
		}
	}
}

func (s *source) directivesIn(from, to token.Pos) []directive {
	first := sort.Search(len(s.directives), func(i int) bool { return s.directives[i].pos >= from })
	end := sort.Search(len(s.directives), func(i int) bool { return s.directives[i].pos >= to })
	return s.directives[first:max(first, end)]
}

// isHost reports whether the embedder supplies a function.
func (s *source) isHost(decl *ast.FuncDecl) bool {
	if s.library || decl.Body == nil || decl.Doc == nil {
		return !s.library && decl.Body == nil
	}
	return slices.ContainsFunc(s.directivesIn(decl.Doc.Pos(), decl.Pos()), func(d directive) bool { return d.verb == "host" })
}

// keyedLoops finds the statement that each directive in a function stands above:
// a loop, or a label that gotos make a loop of.
func (s *source) keyedLoops(decl ast.Node) map[ast.Stmt][]directive {
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil {
		for _, d := range s.directivesIn(fn.Doc.Pos(), fn.Pos()) {
			if d.verb != "host" {
				s.refuseDirective(d)
			}
		}
	}
	pending := s.directivesIn(decl.Pos(), decl.End())
	if len(pending) == 0 {
		return nil
	}
	loops := map[ast.Stmt][]directive{}
	ast.Inspect(decl, func(n ast.Node) bool {
		stmt, ok := n.(ast.Stmt)
		for ok && len(pending) > 0 && pending[0].pos < stmt.Pos() {
			label, labelled := stmt.(*ast.LabeledStmt)
			if labelled && isLoop(label.Stmt) {
				stmt = label.Stmt
			}
			if d := pending[0]; d.verb != "key" || len(d.words) == 0 || !labelled && !isLoop(stmt) {
				s.refuseDirective(d)
			}
			loops[stmt], pending = append(loops[stmt], pending[0]), pending[1:]
		}
		return len(pending) > 0
	})
	if len(pending) > 0 {
		s.refuseDirective(pending[0])
	}
	return loops
}

func isLoop(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

func (s *source) refuseDirective(d directive) {
	switch d.verb {
	case "key":
		failf(s.position(d.pos), "//residua:key must name variables and stand on the line above a loop")
	case "host":
		failf(s.position(d.pos), "//residua:host must stand on the line above a function declaration")
	}
	failf(s.position(d.pos), "unknown directive //residua:%s: there are key and host", d.verb)
}

// addKeys gives a loop's header the keys that stand above it. Names mean what they do at scope.
func (c *frame) addKeys(loop ast.Stmt, header build.Block, scope token.Pos) {
	for _, d := range c.keyed[loop] {
		for _, word := range d.words {
			c.try(func() { c.addKey(d.pos, word, header, scope) })
		}
	}
}

func (c *frame) addKey(pos token.Pos, word string, header build.Block, scope token.Pos) {
	names := strings.Split(word, ".")
	if slices.ContainsFunc(names, func(s string) bool { return !token.IsIdentifier(s) }) {
		failf(c.position(pos), "the key %s is neither a variable nor a field of one", word)
	}
	pkg := c.fn.src.pkg
	_, obj := pkg.Scope().Innermost(scope).LookupParent(names[0], scope)
	v, _ := obj.(*types.Var)
	root, ok := c.vars[v]
	if !ok {
		failf(c.position(pos), "the key %s is not a local variable of this loop", names[0])
	}
	var path []int
	t := root.typ
	for _, name := range names[1:] {
		field, steps, _ := types.LookupFieldOrMethod(t, true, pkg, name)
		if _, ok := field.(*types.Var); !ok {
			failf(c.position(pos), "in the key %s, %s has no field %s", word, c.typeName(t), name)
		}
		path, t = append(path, steps...), field.Type()
	}
	if root.mode == inVariable {
		c.f.Key(header, word, root.variable, path...)
	} else if root.mode != knownFunc {
		c.f.KeyCell(header, word, root.v, path...)
	}
}
