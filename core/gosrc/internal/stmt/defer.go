package stmt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Only traces follow a partial body, and they leave every panic to Go. So there a deferred call is merely one that each later return makes.

// canPostpone reports whether a defer statement is passed on the way to exactly the
// returns that follow it, and its call has the same operands there as where it stands.
func (tr *translator) canPostpone(s *ast.DeferStmt) bool {
	body := tr.scope.Fn.Body
	for n := range ast.Preorder(body) {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			return false
		}
	}
	if !slices.Contains(body.List, ast.Stmt(s)) || slices.ContainsFunc(s.Call.Args, tr.mayChange) {
		return false
	}
	switch callee := ast.Unparen(s.Call.Fun).(type) {
	case *ast.FuncLit:
		return true
	case *ast.SelectorExpr:
		if sel := tr.scope.Info.Selections[callee]; sel != nil {
			method, ok := sel.Obj().(*types.Func)
			return ok && len(sel.Index()) == 1 && !tr.mayChange(callee.X) &&
				(types.IsInterface(sel.Recv()) || types.Identical(sel.Recv(), method.Signature().Recv().Type()))
		}
	}
	_, isDeclared := syntax.Callee(tr.scope.Info, s.Call).(*types.Func)
	return isDeclared
}

// mayChange reports whether e is anything but a constant, or a local variable that keeps its first value.
func (tr *translator) mayChange(e ast.Expr) bool {
	if tr.scope.Info.Types[e].Value != nil {
		return false
	}
	name, _ := ast.Unparen(e).(*ast.Ident)
	v, ok := tr.scope.Info.Uses[name].(*types.Var)
	return !ok || syntax.IsGlobal(v) || tr.scope.Usage.Of(v).Changes()
}

// leave makes the postponed calls, which may change the named results, and returns.
func (tr *translator) leave(results []operand.Operand) {
	if len(tr.postponed) == 0 {
		tr.caller.Return(results)
		return
	}
	for i := range results {
		results[i] = tr.emit.Settle(results[i])
	}
	for _, call := range slices.Backward(tr.postponed) {
		tr.exprs.Call(call)
	}
	for i := range results {
		if v := tr.scope.Fn.Sig.Results().At(i); tr.scope.Usage.Of(v).Shared() {
			results[i] = tr.locals.Get(v)
		}
	}
	tr.caller.Return(results)
}
