package stmt

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// sendOperands evaluates the channel and the value of a send.
func (tr *translator) sendOperands(s *ast.SendStmt) []operand.Operand {
	list := []ast.Expr{s.Chan, s.Value}
	tr.order.HoistAll(list)
	args := tr.order.Operands(list)
	args[1] = tr.emit.Settle(tr.emit.Assignable(args[1], syntax.Elem(args[0].Type)))
	return args
}

// selectStmt has Go make the choice, in a function that returns the number of the clause and all that
// any clause receives. For select { case v := <-c: ...; default: ... } that function's body is
//
//	select { case $r1, $r2 = <-$0: $r0 = 0; default: $r0 = 1 }
func (tr *translator) selectStmt(s *ast.SelectStmt, label string) {
	o := heapop.ChannelOp("", types.Typ[types.Int])
	var args []operand.Operand
	var cases []string
	received := make([]int, len(s.Body.List)) // the first of each clause's results
	for i, clause := range s.Body.List {
		head, channel := "default", ast.Expr(nil)
		switch comm := clause.(*ast.CommClause).Comm.(type) {
		case *ast.SendStmt:
			head = fmt.Sprintf("case $%d <- $%d", len(args), len(args)+1)
			args = append(args, tr.sendOperands(comm)...)
		case *ast.ExprStmt:
			head, channel = fmt.Sprintf("case <-$%d", len(args)), ast.Unparen(comm.X).(*ast.UnaryExpr).X
		case *ast.AssignStmt:
			received[i], channel = len(o.Results), ast.Unparen(comm.Rhs[0]).(*ast.UnaryExpr).X
			head = fmt.Sprintf("case $r%d, $r%d = <-$%d", received[i], received[i]+1, len(args))
			o.Results = append(o.Results, syntax.Elem(tr.scope.TypeOf(channel)), types.Typ[types.Bool])
		}
		if channel != nil {
			args = append(args, tr.emit.Read(tr.order.Full(channel)))
		}
		cases = append(cases, fmt.Sprintf("%s: $r0 = %d", head, i))
	}
	o.Code = "select { " + strings.Join(cases, "; ") + " }"
	tr.emit.At(s.Pos())
	results := tr.emit.Runtime.InGo(tr.emit, o, args...)
	bodies, done := tr.clauseBlocks(s.Body)
	for i := 0; i < len(bodies)-1; i++ {
		next := tr.f.NewBlock()
		tr.f.Branch(tr.f.Eq(results[0].Value, tr.f.Int(int64(i))), bodies[i], next)
		tr.f.Start(next)
	}
	if len(bodies) == 0 {
		tr.f.Raise(op.User, "select returned")
	}
	tr.targets = append(tr.targets, target{label: label, done: done})
	// The last clause needs no test, so it comes first.
	for i, clause := range slices.Backward(s.Body.List) {
		tr.f.Start(bodies[i])
		if assign, ok := clause.(*ast.CommClause).Comm.(*ast.AssignStmt); ok {
			tr.order.HoistAll(assign.Lhs)
			tr.assignAll(assign.Lhs, results[received[i]:])
		}
		tr.stmts(clause.(*ast.CommClause).Body)
		tr.f.Goto(done)
	}
	tr.f.Start(done)
}
