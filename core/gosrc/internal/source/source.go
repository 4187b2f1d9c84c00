// Package source describes a parsed and type-checked Go package to the
// translator, whichever loader it came from.
package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/directive"
)

// A Loader supplies the packages of one compilation.
type Loader interface {
	// Root returns the package that holds the entries.
	Root() *Package
	// Import returns the package with an import path, or nil if its source is not at hand.
	Import(path string) *Package
	// Builtin returns the built-in package that stands in for a standard one, or nil.
	Builtin(path string) *Package
}

// Checked is what a loader has made of a package's files.
type Checked struct {
	Fset    *token.FileSet
	Files   []*ast.File // with their comments, in the order of initialization, which their positions follow
	Types   *types.Package
	Info    *types.Info   // with Types, Defs, Uses, Selections, Instances and FileVersions
	Errors  []types.Error // as the type checker reported them
	Library bool          // it stands in for a standard package: a function without a body is an intrinsic
}

// Package is a checked package with its indexes. It does not change once it is made.
// Its type errors count only when code that holds them is reached.
type Package struct {
	Checked
	Funcs      map[*types.Func]*ast.FuncDecl
	Specs      map[types.Object]ast.Spec // of package-level variables, constants and types
	Directives *directive.Set
}

// New indexes a package.
func New(checked Checked) *Package {
	p := &Package{
		Checked: checked, Funcs: map[*types.Func]*ast.FuncDecl{}, Specs: map[types.Object]ast.Spec{},
		Directives: directive.Read(checked.Fset, checked.Files),
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			p.index(decl)
		}
	}
	p.Errors = p.primaryErrors()
	return p
}

func (p *Package) index(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if fn, ok := p.Info.Defs[decl.Name].(*types.Func); ok {
			p.Funcs[fn] = decl
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			for _, name := range SpecNames(spec) {
				p.Specs[p.Info.Defs[name]] = spec
			}
		}
	}
}

// SpecNames returns the variables, constants or type that a spec declares.
func SpecNames(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		return spec.Names
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	}
	return nil
}

// Position returns a position as Core has them.
func (p *Package) Position(pos token.Pos) core.Position { return Position(p.Fset.Position(pos)) }

// Position converts a position.
func Position(at token.Position) core.Position {
	return core.Position{File: at.Filename, Line: at.Line, Col: at.Column}
}

// IsHost reports whether the embedder supplies a function.
func (p *Package) IsHost(decl *ast.FuncDecl) bool {
	return !p.Library && (decl.Body == nil || p.Directives.Hosts[decl])
}

// Name returns the identifier that declares a package-level variable, or nil.
func (p *Package) Name(v *types.Var) *ast.Ident {
	for _, name := range SpecNames(p.Specs[v]) {
		if name.Pos() == v.Pos() {
			return name
		}
	}
	return nil
}

// Declaration returns the smallest syntax that declares obj with its type.
func (p *Package) Declaration(obj types.Object) ast.Node {
	if spec := p.Specs[obj]; spec != nil {
		return spec
	}
	var found ast.Node = &ast.BadDecl{}
	for _, file := range p.Files {
		ast.Inspect(file, func(n ast.Node) bool {
			if n == nil || obj.Pkg() != p.Types || obj.Pos() < n.Pos() || obj.Pos() >= n.End() {
				return false
			}
			if field, ok := n.(*ast.Field); ok {
				found = field
			}
			return true
		})
	}
	return found
}

// InitFuncs returns the init functions in the order that they run.
func (p *Package) InitFuncs() (inits []*types.Func) {
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv == nil && decl.Name.Name == "init" {
				inits = append(inits, p.Info.Defs[decl.Name].(*types.Func))
			}
		}
	}
	return inits
}

// SharesLoopVariables reports whether all the iterations of a loop use the same
// variables, as they do in a file whose language version is before Go 1.22.
func (p *Package) SharesLoopVariables(loop ast.Stmt) bool {
	for _, file := range p.Files {
		if file.FileStart <= loop.Pos() && loop.Pos() < file.FileEnd {
			v := p.Info.FileVersions[file]
			return version.IsValid(v) && version.Compare(v, "go1.22") < 0
		}
	}
	return false
}
