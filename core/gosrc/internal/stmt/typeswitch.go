package stmt

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// typeSwitch tests the types in their order.
func (tr *translator) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	tr.scope.RequireHeap("a type switch")
	tr.stmt(s.Init, "")
	var guard ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	case *ast.ExprStmt:
		guard = assign.X
	}
	x := tr.emit.Read(tr.order.Full(ast.Unparen(guard).(*ast.TypeAssertExpr).X))
	bodies, done := tr.clauseBlocks(s.Body)
	otherwise := done
	for i, clause := range s.Body.List {
		list := clause.(*ast.CaseClause).List
		if list == nil {
			otherwise = bodies[i]
		}
		for _, e := range list {
			tr.emit.At(e.Pos())
			next := tr.f.NewBlock()
			if t := tr.scope.TypeOf(e); syntax.IsNil(t) {
				tr.f.Branch(tr.f.IsNil(tr.emit.Load(x)), bodies[i], next)
			} else if heapop.CanHold(x.Type, t) {
				tr.f.Branch(heapop.Holds(tr.emit, x, t), bodies[i], next)
			}
			tr.f.Start(next)
		}
	}
	tr.f.Goto(otherwise)
	tr.targets = append(tr.targets, target{label: label, done: done})
	for i, clause := range s.Body.List {
		tr.f.Start(bodies[i])
		tr.emit.At(clause.Pos())
		if v, ok := tr.scope.Info.Implicits[clause].(*types.Var); ok {
			if t := tr.scope.Fn.Env.Subst(v.Type()); heapop.CanHold(x.Type, t) {
				tr.locals.Define(v, heapop.Held(tr.emit, x, t))
			} else {
				tr.locals.DefineZero(v)
			}
		}
		tr.stmts(clause.(*ast.CaseClause).Body)
		tr.f.Goto(done)
	}
	tr.f.Start(done)
}

// clauseBlocks returns a block for each clause of a statement, and one for what follows it.
func (tr *translator) clauseBlocks(body *ast.BlockStmt) (clauses []build.Block, done build.Block) {
	done = tr.f.NewBlock()
	for range body.List {
		clauses = append(clauses, tr.f.NewBlock())
	}
	return clauses, done
}
