// Package directive reads the //residua: comments of a Go package, and attaches
// each to the syntax that it stands above.
//
// A directive that is lost changes what a program means: the body of a stub runs
// in place of its host function. So a comment that looks like an attempt at one is
// a mistake unless it is spelt right and attached, wherever in the package it is.
package directive

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// The verbs.
const (
	verbKey   = "key"
	verbHost  = "host"
	verbConst = "const"
)

// Key is a //residua:key directive.
type Key struct {
	Pos   token.Pos
	Paths []string // variables and their fields, such as "vm.sp"
}

// Mistake is a directive that is misspelt, or attached to nothing.
type Mistake struct {
	Pos token.Pos
	Msg string
}

// Set is the directives of a package.
type Set struct {
	Hosts    map[*ast.FuncDecl]bool
	Keys     map[ast.Stmt][]Key  // of loops, and of labels that gotos make loops of
	Consts   map[*ast.Ident]bool // the names of package-level variables and struct fields
	Embeds   map[*ast.Ident]bool // the variables under //go:embed
	Exposed  map[string]bool     // the names that //go:linkname or cgo's //export gives to other code
	Mistakes []Mistake           // in source order
}

// Read returns the directives of files that were parsed with their comments.
func Read(fset *token.FileSet, files []*ast.File) *Set {
	s := &Set{
		Hosts: map[*ast.FuncDecl]bool{}, Keys: map[ast.Stmt][]Key{},
		Consts: map[*ast.Ident]bool{}, Embeds: map[*ast.Ident]bool{}, Exposed: map[string]bool{},
	}
	for _, file := range files {
		s.readToolchain(file)
		r := &reader{set: s, file: fset.File(file.FileStart), pending: attempts(file)}
		r.attach(file)
	}
	slices.SortFunc(s.Mistakes, func(a, b Mistake) int { return cmp.Compare(a.Pos, b.Pos) })
	return s
}

// A reader attaches the directives of one file.
type reader struct {
	set     *Set
	file    *token.File
	pending []attempt // in source order
	globals map[ast.Node]bool
	fields  map[*ast.Field]bool // of structs
}

// attach gives each directive to the first node that begins after it, if that is on the next line.
func (r *reader) attach(file *ast.File) {
	r.globals, r.fields = map[ast.Node]bool{}, map[*ast.Field]bool{}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR && len(r.pending) > 0 {
			r.globals[decl] = true
			for _, spec := range decl.Specs {
				r.globals[spec] = true
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.CommentGroup:
			return false
		case *ast.StructType:
			for _, field := range n.Fields.List {
				r.fields[field] = true
			}
		}
		for len(r.pending) > 0 && r.pending[0].pos < n.Pos() {
			r.place(r.pending[0], n)
			r.pending = r.pending[1:]
		}
		return len(r.pending) > 0
	})
	for _, a := range r.pending {
		r.place(a, nil)
	}
}

// place attaches a directive to the node that follows it, which is nil at the end of the file.
func (r *reader) place(a attempt, next ast.Node) {
	if next != nil && r.line(next.Pos()) != r.line(a.group.End())+1 {
		next = nil
	}
	switch {
	case a.verb == verbKey && a.mayBeProse && keyed(next) == nil:
	case a.misspelt:
		r.mistake(a, "misspelt directive: write //residua:%s", a.verb)
	case a.verb == verbKey:
		r.placeKey(a, next)
	case a.verb != verbHost && a.verb != verbConst:
		r.mistake(a, "unknown directive //residua:%s: there are key, host and const", a.verb)
	case len(a.words) > 0:
		r.mistake(a, "//residua:%s takes no arguments", a.verb)
	case a.verb == verbHost:
		r.placeHost(a, next)
	default:
		r.placeConst(a, next)
	}
}

func (r *reader) placeKey(a attempt, next ast.Node) {
	loop := keyed(next)
	if loop == nil || len(a.words) == 0 {
		r.mistake(a, "//residua:key must name variables and stand on the line above a loop")
		return
	}
	r.set.Keys[loop] = append(r.set.Keys[loop], Key{a.pos, a.words})
}

// keyed returns the statement that takes the keys above n, or nil.
func keyed(n ast.Node) ast.Stmt {
	switch n := n.(type) {
	case *ast.ForStmt:
		return n
	case *ast.RangeStmt:
		return n
	case *ast.LabeledStmt:
		switch n.Stmt.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n.Stmt
		}
		return n
	}
	return nil
}

func (r *reader) placeHost(a attempt, next ast.Node) {
	decl, ok := next.(*ast.FuncDecl)
	switch {
	case !ok || decl.Doc != a.group:
		r.mistake(a, "//residua:host must stand on the line above a function declaration")
	case decl.Recv == nil && decl.Name.Name == "init":
		r.mistake(a, "func init cannot be a host function")
	default:
		r.set.Hosts[decl] = true
	}
}

func (r *reader) placeConst(a attempt, next ast.Node) {
	var names []*ast.Ident
	switch n := next.(type) {
	case *ast.GenDecl:
		if r.globals[n] && n.Doc == a.group {
			for _, spec := range n.Specs {
				names = append(names, spec.(*ast.ValueSpec).Names...)
			}
		}
	case *ast.ValueSpec:
		if r.globals[n] && n.Doc == a.group {
			names = n.Names
		}
	case *ast.Field:
		if r.fields[n] && n.Doc == a.group {
			names = fieldNames(n)
		}
	}
	if names == nil {
		r.mistake(a, "//residua:const must stand on the line above a package-level variable or a struct field")
	}
	for _, name := range names {
		r.set.Consts[name] = true
	}
}

// fieldNames returns the identifiers that define a field. An embedded field's is the name of its type.
func fieldNames(field *ast.Field) []*ast.Ident {
	if len(field.Names) > 0 {
		return field.Names
	}
	for e := field.Type; ; {
		switch t := e.(type) {
		case *ast.StarExpr:
			e = t.X
		case *ast.IndexExpr:
			e = t.X
		case *ast.IndexListExpr:
			e = t.X
		case *ast.SelectorExpr:
			e = t.Sel
		case *ast.Ident:
			return []*ast.Ident{t}
		default:
			return nil
		}
	}
}

// line returns the line of a position in the file itself, whatever //line comments say.
func (r *reader) line(pos token.Pos) int { return r.file.PositionFor(pos, false).Line }

func (r *reader) mistake(a attempt, format string, args ...any) {
	r.set.Mistakes = append(r.set.Mistakes, Mistake{a.pos, fmt.Sprintf(format, args...)})
}
