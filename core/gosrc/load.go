package gosrc

import (
	"bytes"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// A source is a parsed and type-checked package. It does not change once loaded.
// Its type errors count only when code that holds them is reached.
type source struct {
	fset       *token.FileSet
	files      []*ast.File
	pkg        *types.Package
	info       *types.Info
	library    bool
	funcs      map[*types.Func]*ast.FuncDecl
	specs      map[types.Object]ast.Spec // of package-level variables, constants and types
	errs       []types.Error             // in source order
	directives []directive               // in source order
}

// load reads a package: the library's with the given import path, or else the user's.
func load(path string, files []File) *source {
	s := &source{
		fset: token.NewFileSet(), library: path != "",
		funcs: map[*types.Func]*ast.FuncDecl{}, specs: map[types.Object]ast.Spec{},
	}
	size := s.parse(files)
	s.info = &types.Info{
		Types:      make(map[ast.Expr]types.TypeAndValue, min(size/8+64, 1<<16)),
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       make(map[*ast.Ident]types.Object, min(size/16+32, 1<<16)),
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
	}
	config := types.Config{
		Importer: libraryImporter{}, Sizes: types.SizesFor("gc", "amd64"), DisableUnusedImportCheck: true,
	}
	if !s.library {
		path = s.files[0].Name.Name
	}
	s.pkg, s.errs = unseen.Check(config, path, s.fset, s.files, s.info)
	s.sortErrors()
	for _, file := range s.files {
		s.index(file)
	}
	return s
}

// parse returns the size of the files.
func (s *source) parse(files []File) (size int) {
	if len(files) == 0 {
		failf(core.Position{}, "there are no source files")
	}
	for _, file := range files {
		if size += len(file.Source); size > MaxSourceSize {
			fail(core.Position{File: file.Name}, overLimit("bytes of Go source", MaxSourceSize))
		}
		// A nil slice in an interface is not nil, so the parser never opens a file.
		syntax, err := parser.ParseFile(s.fset, file.Name, file.Source, parser.ParseComments|parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			at := list[0].Pos
			if bytes.Count(file.Source, []byte("\r")) > 2*bytes.Count(file.Source, []byte("\n")) {
				failf(core.Position{File: file.Name, Line: 1}, "lines end in a carriage return alone, which Go does not accept: save the file with LF or CRLF")
			}
			failf(core.Position{File: at.Filename, Line: at.Line, Col: at.Column}, "syntax error: %s", list[0].Msg)
		}
		s.limitNesting(syntax)
		s.files = append(s.files, syntax)
		if first := s.files[0].Name.Name; syntax.Name.Name != first {
			failf(s.position(syntax.Name.Pos()), "package %s differs from package %s of %s", syntax.Name.Name, first, files[0].Name)
		}
		s.readDirectives(syntax)
	}
	return size
}

func (s *source) limitNesting(file *ast.File) {
	depth := 0
	ast.Inspect(file, func(n ast.Node) bool {
		if n == nil {
			depth--
		} else if depth++; depth > MaxNesting {
			fail(s.position(n.Pos()), overLimit("levels of nesting", MaxNesting))
		}
		return true
	})
}

// sortErrors also refuses a name that is declared twice, as it is unclear which one is reached.
func (s *source) sortErrors() {
	s.errs = slices.DeleteFunc(s.errs, func(e types.Error) bool {
		return strings.HasPrefix(e.Msg, "\t") || strings.HasSuffix(e.Msg, "missing function body")
	})
	slices.SortStableFunc(s.errs, func(a, b types.Error) int { return int(a.Pos - b.Pos) })
	for _, e := range s.errs {
		name, redeclared := strings.CutSuffix(e.Msg, " redeclared in this block")
		if redeclared && s.pkg.Scope().Lookup(name) != nil || strings.HasPrefix(e.Msg, "method ") && strings.Contains(e.Msg, " already declared") {
			failf(s.position(e.Pos), "%s", e.Msg)
		}
	}
}

func (s *source) index(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if fn, ok := s.info.Defs[decl.Name].(*types.Func); ok {
				s.funcs[fn] = decl
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						s.specs[s.info.Defs[name]] = spec
					}
				case *ast.TypeSpec:
					s.specs[s.info.Defs[spec.Name]] = spec
				}
			}
		}
	}
}

func (s *source) position(pos token.Pos) core.Position {
	at := s.fset.Position(pos)
	return core.Position{File: at.Filename, Line: at.Line, Col: at.Column}
}

// errorsIn returns the type errors within a piece of syntax.
func (s *source) errorsIn(n ast.Node) []types.Error {
	from := sort.Search(len(s.errs), func(i int) bool { return s.errs[i].Pos >= n.Pos() })
	to := sort.Search(len(s.errs), func(i int) bool { return s.errs[i].Pos >= n.End() })
	return s.errs[from:max(from, to)]
}

// exportedFuncs returns the entries to compile when the caller names none.
func (s *source) exportedFuncs() []string {
	var names []string
	for _, name := range s.pkg.Scope().Names() {
		fn, ok := s.pkg.Scope().Lookup(name).(*types.Func)
		if ok && fn.Exported() && !isGeneric(fn) && !s.isHost(s.funcs[fn]) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		failf(s.position(s.files[0].Name.Pos()), "package %s exports no function: name an entry", s.pkg.Name())
	}
	return names
}

func isGeneric(fn *types.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}
