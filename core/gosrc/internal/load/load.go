// Package load is the loader that needs no Go installation. It picks a package's
// files as go build does, parses and type-checks them, and resolves their imports
// to a small library that stands in for Go's own.
package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/growth"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// File is a file of a package.
type File struct {
	Name   string
	Source []byte
}

// packages is a user's package with the library.
type packages struct{ root *source.Package }

func (p packages) Root() *source.Package             { return p.root }
func (packages) Import(path string) *source.Package  { return library(path) }
func (packages) Builtin(path string) *source.Package { return library(path) }

// Files loads the package that go build would make of some files.
func Files(limits core.Limits, files []File) (source.Loader, *core.CompileError) {
	files, language, err := pick(files)
	if err != nil {
		return nil, err
	}
	if err := limitLength(limits, files); err != nil {
		return nil, err
	}
	return interruptibly(limits.Context, func(poll func()) (source.Loader, *core.CompileError) { return load(files, language, poll) })
}

// load calls poll now and then, which may end the goroutine.
func load(files []File, language string, poll func()) (source.Loader, *core.CompileError) {
	parsed, err := parseAll(inBuildOrder(files), poll)
	if err != nil {
		return nil, err
	}
	if excess := growth.Check(parsed.Files); excess != nil {
		return nil, stopped(source.Position(parsed.Fset.Position(excess.Pos)), excess.Err)
	}
	poll()
	return packages{check(parsed.Files[0].Name.Name, parsed, language, pollingSizes{sizes(), poll})}, nil
}

// inBuildOrder returns files in the order that go build gives them to the compiler,
// which is the order of initialization: by name, and those that use cgo last.
func inBuildOrder(files []File) []File {
	if len(files) == 1 {
		return files
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(filepath.Base(a.Name), filepath.Base(b.Name)) })
	var plain, cgo []File
	for _, file := range files {
		head, _ := parser.ParseFile(token.NewFileSet(), "", file.Source, parser.ImportsOnly) // Errors are reported later.
		if slices.ContainsFunc(head.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
			cgo = append(cgo, file)
		} else {
			plain = append(plain, file)
		}
	}
	return append(plain, cgo...)
}

func parseAll(files []File, poll func()) (source.Checked, *core.CompileError) {
	parsed := source.Checked{Fset: token.NewFileSet()}
	var name string
	for _, file := range files {
		poll()
		syntax, err := parse(parsed.Fset, file)
		if err != nil {
			return parsed, err
		}
		if err := limitNesting(parsed.Fset, syntax); err != nil {
			return parsed, err
		}
		name = cmp.Or(name, syntax.Name.Name)
		if syntax.Name.Name != name {
			at := source.Position(parsed.Fset.Position(syntax.Name.Pos()))
			return parsed, refusal(at, "package %s differs from package %s of %s", syntax.Name.Name, name, files[0].Name)
		}
		parsed.Files = append(parsed.Files, syntax)
	}
	return parsed, nil
}

// parse returns a file's syntax, which after an error is what could be made out.
func parse(fset *token.FileSet, file File) (*ast.File, *core.CompileError) {
	// A nil slice in an interface is not nil, so the parser never opens a file.
	syntax, err := parser.ParseFile(fset, file.Name, file.Source, parser.ParseComments|parser.SkipObjectResolution)
	list, failed := errors.AsType[scanner.ErrorList](err)
	switch {
	case !failed:
		return syntax, nil
	case bytes.Count(file.Source, []byte("\r")) > 2*bytes.Count(file.Source, []byte("\n")):
		return syntax, refusal(core.Position{File: file.Name, Line: 1}, "lines end in a carriage return alone, which Go does not accept: save the file with LF or CRLF")
	}
	return syntax, refusal(source.Position(list[0].Pos), "syntax error: %s", list[0].Msg)
}

// check type-checks parsed files. The language version is empty for the newest.
func check(path string, c source.Checked, language string, sizes types.Sizes) *source.Package {
	size := c.Fset.Base()
	c.Info = &types.Info{
		Implicits:    map[ast.Node]types.Object{},
		Types:        make(map[ast.Expr]types.TypeAndValue, min(size/8+64, 1<<16)),
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         make(map[*ast.Ident]types.Object, min(size/16+32, 1<<16)),
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Instances:    map[*ast.Ident]types.Instance{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{
		Importer: libraryImporter{}, Sizes: sizes, DisableUnusedImportCheck: true,
	}
	c.Types, c.Errors = unseen.Check(config, path, c.Fset, c.Files, c.Info)
	for _, file := range c.Files {
		c.Info.FileVersions[file] = cmp.Or(c.Info.FileVersions[file], language)
	}
	return source.New(c)
}

func sizes() types.Sizes { return types.SizesFor("gc", "amd64") }

func refusal(at core.Position, format string, args ...any) *core.CompileError {
	return &core.CompileError{Pos: at, Msg: fmt.Sprintf(format, args...)}
}

func stopped(at core.Position, cause error) *core.CompileError {
	return &core.CompileError{Pos: at, Msg: cause.Error(), Err: cause}
}
