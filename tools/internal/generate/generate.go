// Package generate writes the files that give a Go package's functions a JIT. docs/generate.md is its manual.
//
// It works from source to source. One iteration of each keyed loop is outlined as a step
// function over a struct of variables (loop.go), and a kernel gets such a function too
// (kernel.go). The package is checked again with those, and they are translated to Core with
// all that they reach. A statement that cannot be translated moves to a function that is
// called (statements.go), and the translation is tried again.
package generate

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/support/whole"
	"github.com/residua/residua/x64native/generated"
)

// A Request names the entries of the package in a directory.
type Request struct {
	Dir     string
	Entries []string
	Tags    []string // build tags
}

// Output is what is generated for a request.
type Output struct {
	Files    map[string][]byte // by path
	Compiled []string          // the functions that have been translated
	Called   []Note            // the functions and statements that compiled code calls in Go
	InGo     []Note            // the entries and loops that are not compiled at all
}

// A Note gives the reason for what became of a function.
type Note struct {
	Func   string
	Pos    core.Position
	Reason string
}

type generator struct {
	*printer
	Request
	files   []*ast.File
	entries []*entry
	out     Output
}

// Run returns the files for a request, and writes nothing. A fault in the source is a *core.CompileError.
func Run(ctx context.Context, r Request) (*Output, error) {
	p, err := list(ctx, r.Dir, r.Tags)
	if err != nil {
		return nil, err
	}
	return p.generate(ctx, r)
}

func (p *program) generate(ctx context.Context, r Request) (*Output, error) {
	g := &generator{Request: r, out: Output{Files: map[string][]byte{}}}
	if err := g.load(p); err != nil {
		return nil, err
	}
	if err := g.outline(); err != nil {
		return nil, err
	}
	decls, result, err := g.translate(ctx)
	if err != nil {
		return nil, err
	}
	return &g.out, g.write(decls, result)
}

// load checks the package, with a declaration of each entry's copy.
func (g *generator) load(p *program) (err error) {
	g.files, err = p.parse(p.root)
	if err != nil {
		return err
	}
	for _, name := range g.Entries {
		_, decl := findDecl(g.files, name)
		if slices.ContainsFunc(g.entries, func(e *entry) bool { return e.decl == decl }) {
			continue
		}
		e, err := p.addEntry(g.files, name)
		if err != nil {
			return err
		}
		g.entries = append(g.entries, e)
	}
	pkg, err := p.check(p.root, g.files)
	if err != nil {
		return err
	}
	g.printer = newPrinter(p, pkg)
	return nil
}

func (g *generator) outline() error {
	directives, err := whole.Keys(g.pkg)
	if err != nil {
		return err
	}
	for _, e := range g.entries {
		e.sig = g.pkg.Info.Defs[e.decl.Name].(*types.Func).Signature()
		e.sum, err = generated.Sum(os.DirFS(g.root.Dir), e.base)
		if errors.Is(err, os.ErrNotExist) {
			return errorAt(g.fset.Position(e.decl.Pos()), "%s is in a file that imports \"C\"; move it to one that does not", e.name)
		} else if err != nil {
			return err
		}
		obstacles, err := e.outline(g.printer, directives)
		if err != nil {
			return err
		}
		for _, o := range obstacles {
			g.out.InGo = append(g.out.InGo, Note{e.name, g.position(o.pos), o.reason})
		}
		decls, _ := e.translated(g.printer)
		if _, err := g.checkWith(decls); err != nil {
			fault, ok := errors.AsType[*core.CompileError](err)
			if !ok {
				return err
			}
			e.loops, e.kernel = nil, ""
			g.out.InGo = append(g.out.InGo, Note{e.name, g.position(e.decl.Pos()), "its code cannot be moved to a function of its own: " + fault.Msg})
		}
	}
	return nil
}

func (g *generator) position(pos token.Pos) core.Position { return positionOf(g.fset.Position(pos)) }

// checkWith checks the package with one more file, of the given declarations.
func (g *generator) checkWith(decls string) (*whole.Package, error) {
	text, err := g.file(nativeFile, "", decls)
	if err != nil {
		return nil, err
	}
	g.texts[nativeFile] = text
	file, err := g.parseText(nativeFile, text)
	if err != nil {
		return nil, err
	}
	return g.check(g.root, append(slices.Clip(g.files), file))
}

// translate returns the declarations that have become Core, and their translation.
func (g *generator) translate(ctx context.Context) (decls string, result *whole.Result, err error) {
	request := whole.Request{Qualifier: g.qualifier, Choices: whole.Choices{Call: g.staysInGo, Twin: g.twinOf}}
	for _, e := range g.entries {
		d, funcs := e.translated(g.printer)
		decls, request.Entries = decls+d, append(request.Entries, funcs...)
	}
	for outlined := 0; ctx.Err() == nil; {
		request.Root, err = g.checkWith(decls)
		if err != nil {
			return "", nil, err
		}
		request.Imports = nil
		for _, pkg := range g.imports {
			request.Imports = append(request.Imports, g.checked[pkg.PkgPath])
		}
		result, err = whole.Translate(request)
		if err != nil || len(result.Refused) == 0 {
			return decls, result, err
		}
		var refused []ast.Stmt
		for _, r := range result.Refused {
			refused = append(refused, r.Stmt)
			g.out.Called = append(g.out.Called, Note{"a statement", g.position(r.Stmt.Pos()), r.Reason()})
		}
		if outlined > maxOutlined {
			return "", nil, fmt.Errorf("statements cannot be moved out of the way: %w", result.Refused[0].Err)
		}
		again := *g.printer
		again.pkg = request.Root
		decls = again.outlineStatements(request.Root.Files[len(g.files)], refused, &outlined)
		decls = ownLines.ReplaceAllString(decls, strings.TrimSpace(ownLine))
	}
	return "", nil, ctx.Err()
}

// maxOutlined ends the rounds if the call of an outlined statement is refused in its turn.
const maxOutlined = 200

// ownLines matches the //line comments in which a file names itself.
var ownLines = regexp.MustCompile(`(?m)^//line ` + regexp.QuoteMeta(nativeFile) + `:\d+$`)

// staysInGo picks the functions that are called although they could be translated: generated ones, and the originals of keyed loops.
func (g *generator) staysInGo(fn *types.Func) bool {
	return strings.HasSuffix(fn.Name(), suffix) || strings.HasPrefix(fn.Name(), outlinedPrefix) || g.twinOf(fn) != ""
}

// twinOf returns the name of an entry's twin, if fn is the original or the copy of one that has keyed loops.
func (g *generator) twinOf(fn *types.Func) string {
	for _, e := range g.entries {
		if e.loops != nil && (fn.Pos() == e.decl.Name.Pos() || fn.Pos() == e.copyPos) {
			return e.twinName()
		}
	}
	return ""
}
