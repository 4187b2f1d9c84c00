package gosrc

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// requireValid refuses a reached declaration that has type errors. When refusals
// are being listed it notes them all, and returns whether translation may go on.
func (p *program) requireValid(s *source.Package, decl ast.Node) bool {
	errs := s.ErrorsIn(decl)
	for _, e := range errs {
		p.try(func() { failf(s.Position(e.Pos), "%s", e.Msg) })
	}
	return len(errs) == 0
}

// foreignError refuses a selector that names something of another package which the loader lacks.
func (c *frame) foreignError(sel *ast.SelectorExpr) error {
	if path := syntax.ImportPath(c.info, sel); c.loader.Import(path) == nil {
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
				if s.IsForeign(m) {
					fail(s.Position(m.Pos()), c.foreignError(m))
				}
			case *ast.Ident:
				switch obj := s.Info.Uses[m].(type) {
				case *types.Func:
					if decl := s.Funcs[obj.Origin()]; decl != nil {
						search(decl.Type)
					}
				case *types.Var:
					if _, local := c.vars[obj]; !local && obj.Kind() == types.LocalVar {
						panic(bailout{})
					}
					search(s.Declaration(obj))
				case *types.Const, *types.TypeName:
					search(s.Declaration(obj))
				}
			}
			return true
		})
		for _, e := range s.ErrorsIn(in) {
			if !e.Soft { // A soft error leaves the types in place.
				failf(s.Position(e.Pos), "%s", e.Msg)
			}
		}
	}
	search(n)
	c.refuse(n.Pos(), "this expression", "its type depends on a declaration that is invalid or uses a package that is not built in")
}
