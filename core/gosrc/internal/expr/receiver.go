package expr

// Package fmt recovers from the panic of a String or Error method whose receiver is a nil pointer, and shows <nil>.
// Core cannot recover, so this file tells from the first statement of a method what it does with nil:
//
//	func (p *T) String() string { return "T " + p.name }                 // panics before it has any effect
//	func (p *T) String() string { if p == nil { return "none" }; ... }   // copes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A receiver is the pointer receiver of a method that has a body.
type receiver struct {
	info *types.Info
	v    *types.Var
}

// onNil reports whether a method, called on a nil pointer, panics before it has any effect. The answer may be unknown.
func onNil(fn *function.Func) (panics, known bool) {
	if !syntax.IsPointer(fn.ParamType(0)) {
		return true, true
	} else if fn.Body == nil {
		return false, false
	}
	r := receiver{fn.Src.Info, fn.Params[0]}
	if !r.occursIn(fn.Body) {
		return false, true
	}
	var first []ast.Expr
	switch s := fn.Body.List[0].(type) {
	case *ast.IfStmt:
		if s.Init == nil && r.holdsForNil(s.Cond) {
			return false, !r.occursIn(s.Body) && slices.ContainsFunc(s.Body.List, isReturn)
		} else if s.Init == nil {
			first = []ast.Expr{s.Cond}
		}
	case *ast.SwitchStmt:
		if s.Init == nil {
			first = []ast.Expr{s.Tag}
		}
	case *ast.ReturnStmt:
		first = s.Results
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			first = s.Rhs
		}
	}
	panics = r.isDereferencedFirst(first...)
	return panics, panics
}

func isReturn(s ast.Stmt) bool {
	_, ok := s.(*ast.ReturnStmt)
	return ok
}

func (r receiver) is(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && r.info.Uses[name] == r.v
}

func (r receiver) occursIn(root ast.Node) bool {
	for n := range ast.Preorder(root) {
		if name, ok := n.(*ast.Ident); ok && r.is(name) {
			return true
		}
	}
	return false
}

// holdsForNil reports whether a condition is p == nil, or starts with p == nil ||.
func (r receiver) holdsForNil(cond ast.Expr) bool {
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	return ok && (e.Op == token.LOR && r.holdsForNil(e.X) || e.Op == token.EQL && r.is(e.X) && r.info.Types[e.Y].IsNil())
}

// isDereferencedFirst reports whether evaluating a list always dereferences the receiver, and does so before any call or receive.
func (r receiver) isDereferencedFirst(list ...ast.Expr) bool {
	found := false
	for _, e := range list {
		if e != nil && !r.scan(e, &found) {
			return false
		}
	}
	return found
}

// scan sets found if e dereferences the receiver. It returns false if e may have an effect first, as calls may precede all loads.
func (r receiver) scan(e ast.Expr, found *bool) bool {
	if r.info.Types[e].Value != nil {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.StarExpr:
		*found = *found || r.is(e.X)
		return r.scan(e.X, found)
	case *ast.SelectorExpr:
		selection := r.info.Selections[e]
		*found = *found || r.is(e.X) && selection != nil && selection.Kind() == types.FieldVal
		return r.scan(e.X, found)
	case *ast.IndexExpr:
		return r.scan(e.X, found) && r.scan(e.Index, found)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && r.scan(e.X, found)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return r.scan(e.X, found) && r.scan(e.Y, new(bool))
		}
		return r.scan(e.X, found) && r.scan(e.Y, found)
	case *ast.CallExpr: // It is never made if its own operands panic.
		*found = true
		return r.isDereferencedFirst(append([]ast.Expr{e.Fun}, e.Args...)...)
	}
	return false
}
