package generate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/support/whole"
	"github.com/residua/residua/x64native/generated"
	"golang.org/x/tools/go/packages"
)

const (
	ownModules  = "github.com/residua/residua/"
	runtimePath = ownModules + "x64native/generated"
)

// translatedStandard lists the standard packages that are translated. The others' functions are called.
var translatedStandard = []string{"cmp", "encoding/binary", "slices", "sort"}

// A program is a package with its dependencies, as they are built for linux/amd64.
// Files are named by their package's path and their base name, so that no output depends on where they are.
type program struct {
	fset    *token.FileSet
	root    *packages.Package
	listed  map[string]*packages.Package // by path
	checked map[string]*whole.Package
	imports []*packages.Package // those that have been checked for translation, each after its own
	texts   map[string][]byte   // of the root's files, by name
}

func list(ctx context.Context, dir string, tags []string) (*program, error) {
	cgo := "CGO_ENABLED=0"
	if build.Default.CgoEnabled {
		cgo = "CGO_ENABLED=1"
	}
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: dir, BuildFlags: []string{"-tags=" + strings.Join(tags, ",")},
		Env:  append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "GOAMD64=v1", cgo),
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}, ".")
	if err != nil {
		return nil, err
	}
	if len(roots) != 1 || roots[0].Module == nil || len(roots[0].GoFiles) == 0 {
		return nil, fmt.Errorf("%s does not hold a package of a Go module", dir)
	}
	p := &program{
		fset: token.NewFileSet(), root: roots[0], listed: map[string]*packages.Package{}, checked: map[string]*whole.Package{},
		texts: map[string][]byte{},
	}
	for pkg := range packages.Postorder(roots) {
		p.listed[pkg.PkgPath] = pkg
	}
	return p, nil
}

func isTranslated(pkg *packages.Package) bool {
	return pkg.Module != nil && !strings.HasPrefix(pkg.Module.Path, ownModules) || slices.Contains(translatedStandard, pkg.PkgPath)
}

// parse reads a package's files. Of those that were generated, it reads only the plain copies of another
// package's entries, which are the same whether or not that package's library is stale.
func (p *program) parse(pkg *packages.Package) (files []*ast.File, err error) {
	names := pkg.CompiledGoFiles
	if len(names) == 0 { // The go command gives none if a generated file is broken.
		names = pkg.GoFiles
	}
	for i, name := range names {
		base := filepath.Base(name)
		if pkg != p.root && base == nativeFile {
			name, base = filepath.Join(filepath.Dir(name), fallbackFile), fallbackFile
		} else if strings.HasPrefix(base, generated.FilePrefix) && (pkg == p.root || base != fallbackFile) {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if filepath.Dir(name) != pkg.Dir { // cgo has written it in the cache, with the paths of its sources.
			base, text = fmt.Sprintf("_cgo%d.go", i), bytes.ReplaceAll(text, []byte("//line "+pkg.Dir+string(filepath.Separator)), []byte("//line "))
		}
		if pkg == p.root {
			p.texts[base] = text
		} else {
			base = path.Join(pkg.PkgPath, base)
		}
		file, err := p.parseText(base, text)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (p *program) parseText(name string, text []byte) (*ast.File, error) {
	file, err := parser.ParseFile(p.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, errorAt(list[0].Pos, "syntax error: %s", list[0].Msg)
	}
	return file, err
}

// check type-checks files as a package.
func (p *program) check(pkg *packages.Package, files []*ast.File) (*whole.Package, error) {
	result := &whole.Package{Fset: p.fset, Files: files}
	config := types.Config{Importer: importer{p, pkg}, Sizes: types.SizesFor("gc", "amd64"), IgnoreFuncBodies: true}
	if pkg.Module != nil && pkg.Module.GoVersion != "" {
		config.GoVersion = "go" + pkg.Module.GoVersion
	}
	if pkg == p.root || isTranslated(pkg) {
		config.IgnoreFuncBodies = false
		result.Info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
			Implicits: map[ast.Node]types.Object{}, FileVersions: map[*ast.File]string{},
		}
	}
	var err error
	result.Types, err = config.Check(pkg.PkgPath, p.fset, files, result.Info)
	if fault, ok := errors.AsType[types.Error](err); ok {
		err = errorAt(p.fset.Position(fault.Pos), "%s", fault.Msg)
	}
	return result, err
}

// An importer checks the packages that one imports, when they are first asked for.
type importer struct {
	*program
	from *packages.Package
}

func (im importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	pkg := im.from.Imports[path]
	if pkg == nil {
		pkg = im.listed[path]
	}
	if pkg == nil {
		return nil, errors.New("the go command does not list it")
	}
	if len(pkg.Errors) > 0 && len(pkg.GoFiles) == 0 {
		return nil, errors.New(pkg.Errors[0].Msg)
	}
	if im.checked[pkg.PkgPath] == nil {
		files, err := im.parse(pkg)
		if err != nil {
			return nil, err
		}
		checked, err := im.check(pkg, files)
		if err != nil {
			return nil, err
		}
		im.checked[pkg.PkgPath] = checked
		if checked.Info != nil {
			im.imports = append(im.imports, pkg)
		}
	}
	return im.checked[pkg.PkgPath].Types, nil
}

// text returns the source between two positions of a file of the root.
func (p *program) text(from, to token.Pos) string {
	file := p.fset.File(from)
	return string(p.texts[file.Name()][file.Offset(from):file.Offset(to)])
}

func positionOf(at token.Position) core.Position {
	return core.Position{File: at.Filename, Line: at.Line, Col: at.Column}
}

func errorAt(at token.Position, format string, args ...any) *core.CompileError {
	return &core.CompileError{Pos: positionOf(at), Msg: fmt.Sprintf(format, args...)}
}
