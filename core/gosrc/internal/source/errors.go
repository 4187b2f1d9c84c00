package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A loader may know only some of the imported packages. The type checker then
// leaves code that uses anything else, a foreign name, without types. That is no
// error until the translation comes to such code, which a constant condition may
// prevent. Errors are told apart by where they are, as their wording is not stable.

// primaryErrors returns the type errors in source order, without the remarks that
// continue another error, which [types.Config] marks with a tab, and without the
// complaint that a generic intrinsic or host function has no body.
func (p *Package) primaryErrors() []types.Error {
	bodiless := map[token.Pos]bool{}
	for fn, decl := range p.Funcs {
		if decl.Body == nil && fn.Name() != "init" {
			bodiless[decl.Name.Pos()] = true
		}
	}
	errs := slices.DeleteFunc(slices.Clone(p.Errors), func(e types.Error) bool {
		return strings.HasPrefix(e.Msg, "\t") || e.Soft && bodiless[e.Pos]
	})
	slices.SortStableFunc(errs, func(a, b types.Error) int { return cmp.Compare(a.Pos, b.Pos) })
	return errs
}

// Faults returns what keeps all of a package from being compiled, whatever is reached: mistakes
// in directives, and names that are declared twice, as it is unclear which one is meant.
func (p *Package) Faults() (faults []*core.CompileError) {
	add := func(pos token.Pos, msg string) {
		faults = append(faults, &core.CompileError{Pos: p.Position(pos), Msg: msg})
	}
	type member struct {
		owner *types.TypeName // nil for the package
		name  string
	}
	first := map[member]token.Pos{}
	declare := func(owner *types.TypeName, name *ast.Ident) {
		if other, ok := first[member{owner, name.Name}]; ok && name.Name != "_" {
			add(name.Pos(), fmt.Sprintf("%s redeclared: it is also declared at %v", name.Name, p.Position(other)))
		}
		first[member{owner, name.Name}] = name.Pos()
	}
	for _, file := range p.Files {
		for _, name := range DeclaredNames(file) {
			declare(nil, name)
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				if named := receiverOf(p.Info.Defs[decl.Name]); named != nil {
					declare(named.Obj(), decl.Name)
				}
			}
		}
	}
	for _, m := range p.Directives.Mistakes {
		add(m.Pos, m.Msg)
	}
	return faults
}

// DeclaredNames returns the names that a file adds to its package's scope.
func DeclaredNames(file *ast.File) (names []*ast.Ident) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil && decl.Name.Name != "init" {
				names = append(names, decl.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				names = append(names, SpecNames(spec)...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// receiverOf returns the type that obj is a method of, or nil.
func receiverOf(obj types.Object) *types.Named {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		return syntax.Named(fn.Signature().Recv().Type())
	}
	return nil
}

// ErrorsIn returns the type errors within a piece of syntax that are not the effect of a foreign name.
func (p *Package) ErrorsIn(n ast.Node) []types.Error {
	from := sort.Search(len(p.Errors), func(i int) bool { return p.Errors[i].Pos >= n.Pos() })
	to := sort.Search(len(p.Errors), func(i int) bool { return p.Errors[i].Pos >= n.End() })
	if from >= to {
		return nil
	}
	foreign, locals := map[token.Pos]bool{}, map[token.Pos]bool{}
	ast.Inspect(n, func(n ast.Node) bool {
		if sel, ok := n.(*ast.SelectorExpr); ok && p.IsForeign(sel) {
			foreign[sel.Sel.Pos()] = true
		}
		for _, name := range p.declaredLocals(n) {
			locals[name.Pos()] = true
		}
		return true
	})
	return slices.DeleteFunc(slices.Clone(p.Errors[from:to]), func(e types.Error) bool {
		// A soft error at the name of a new variable says that it is unused, and a foreign name may hide its uses.
		return foreign[e.Pos] || len(foreign) > 0 && e.Soft && locals[e.Pos]
	})
}

// declaredLocals returns the variables that n declares, leaving out any that a range clause has no value for.
func (p *Package) declaredLocals(n ast.Node) (names []*ast.Ident) {
	var targets []ast.Expr
	switch n := n.(type) {
	case *ast.ValueSpec:
		return n.Names
	case *ast.AssignStmt:
		targets = n.Lhs
	case *ast.RangeStmt:
		targets = slices.DeleteFunc([]ast.Expr{n.Key, n.Value}, func(e ast.Expr) bool {
			return e == nil || p.Info.TypeOf(e) == types.Typ[types.Invalid]
		})
	}
	for _, target := range targets {
		name, _ := target.(*ast.Ident)
		if _, defines := p.Info.Defs[name]; defines {
			names = append(names, name)
		}
	}
	return names
}

// IsForeign reports whether a selector names something of another package that the loader lacks.
func (p *Package) IsForeign(sel *ast.SelectorExpr) bool {
	return syntax.ImportPath(p.Info, sel) != "" && p.Info.Uses[sel.Sel] == nil
}
