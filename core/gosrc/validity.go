package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// The type checker knows only the library's packages, and leaves code that uses
// anything else without types. That is no error until the translation comes to
// such code, which a constant condition may prevent. Any other type error counts
// once the declaration that holds it is reached.

// requireValid refuses a reached declaration that has type errors. When refusals
// are being listed it notes them all, and returns whether translation may go on.
func (p *program) requireValid(s *source, decl ast.Node) bool {
	errs := s.errorsIn(decl)
	if len(errs) == 0 {
		return true
	}
	foreign := map[token.Pos]bool{}
	ast.Inspect(decl, func(n ast.Node) bool {
		if sel, ok := n.(*ast.SelectorExpr); ok && s.isForeign(sel) {
			foreign[sel.Sel.Pos()] = true
		}
		return true
	})
	valid := true
	for _, e := range errs {
		// A foreign name may hide the uses of a variable.
		if !foreign[e.Pos] && (len(foreign) == 0 || !strings.HasPrefix(e.Msg, "declared and not used")) {
			valid = false
			p.try(func() { failf(s.position(e.Pos), "%s", e.Msg) })
		}
	}
	return valid
}

// isForeign reports whether a selector names something of another package that the library lacks.
func (s *source) isForeign(sel *ast.SelectorExpr) bool {
	return s.importOf(sel) != nil && s.info.Uses[sel.Sel] == nil
}

func (s *source) importOf(sel *ast.SelectorExpr) *types.PkgName {
	id, _ := sel.X.(*ast.Ident)
	name, _ := s.info.Uses[id].(*types.PkgName)
	return name
}

func (s *source) foreignError(sel *ast.SelectorExpr) error {
	if path := s.importOf(sel).Imported().Path(); librarySource(path) == nil {
		return unsupported(types.ExprString(sel), "package "+path+" is not among those built in; "+hintHost)
	}
	return unsupported(types.ExprString(sel), "it is not among the package's built-in members; "+hintHost)
}

// refuseUntyped refuses syntax that the type checker left without a type, naming the cause where it can.
func (c *frame) refuseUntyped(n ast.Node) {
	s, seen := c.fn.src, map[ast.Node]bool{}
	var search func(ast.Node)
	search = func(in ast.Node) {
		if seen[in] {
			return
		}
		seen[in] = true
		ast.Inspect(in, func(m ast.Node) bool {
			switch m := m.(type) {
			case *ast.SelectorExpr:
				if s.isForeign(m) {
					fail(s.position(m.Pos()), s.foreignError(m))
				}
			case *ast.Ident:
				switch obj := s.info.Uses[m].(type) {
				case *types.Func:
					if decl := s.funcs[obj.Origin()]; decl != nil {
						search(decl.Type)
					}
				case *types.Var:
					if _, local := c.vars[obj]; !local && obj.Kind() == types.LocalVar {
						panic(bailout{})
					}
					search(s.declaration(obj))
				case *types.Const, *types.TypeName:
					search(s.declaration(obj))
				}
			}
			return true
		})
		for _, e := range s.errorsIn(in) {
			if !strings.HasPrefix(e.Msg, "declared and not used") {
				failf(s.position(e.Pos), "%s", e.Msg)
			}
		}
	}
	search(n)
	c.refuse(n.Pos(), "this expression", "its type depends on a declaration that is invalid or uses a package that is not built in")
}

// declaration returns the smallest syntax that declares obj with its type.
func (s *source) declaration(obj types.Object) ast.Node {
	if spec := s.specs[obj]; spec != nil {
		return spec
	}
	var found ast.Node = &ast.BadDecl{}
	for _, file := range s.files {
		ast.Inspect(file, func(n ast.Node) bool {
			if n == nil || obj.Pkg() != s.pkg || obj.Pos() < n.Pos() || obj.Pos() >= n.End() {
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
