package stmt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

func (tr *translator) forStmt(s *ast.ForStmt, label string) {
	tr.stmt(s.Init, "")
	shared := tr.carryLoopVariables(s)
	// The post statement belongs to the next iteration's variables. That shows only if it takes their address.
	var repeated build.Var
	postFirst := s.Post != nil && slices.ContainsFunc(shared, func(v loopVariable) bool { return usage.Lends(tr.scope.Fn.Src, s.Post, v.obj) })
	if postFirst {
		repeated = tr.f.Var("", tr.f.Bool(false))
	}
	header, body, again, done := tr.f.NewBlock(), tr.f.NewBlock(), tr.f.NewBlock(), tr.f.NewBlock()
	tr.emit.At(s.Pos())
	tr.f.Start(header)
	tr.locals.AddKeys(s, header, s.Body.Lbrace)
	for _, v := range shared {
		tr.locals.Define(v.obj, v.carried)
	}
	if postFirst {
		tr.f.If(tr.f.Get(repeated), func() { tr.stmt(s.Post, "") })
		tr.f.Set(repeated, tr.f.Bool(true))
	}
	if s.Cond != nil {
		tr.exprs.Branch(s.Cond, body, done)
	}
	tr.f.Start(body)
	tr.targets = append(tr.targets, target{label, done, again})
	tr.stmts(s.Body.List)
	tr.emit.At(s.Pos())
	tr.f.Start(again)
	for _, v := range shared {
		tr.emit.Store(v.carried, tr.locals.Get(v.obj))
		tr.locals.Bind(v.obj, v.carried)
	}
	if !postFirst {
		tr.stmt(s.Post, "")
	}
	tr.f.Goto(header)
	tr.f.Start(done)
}

// A loopVariable is declared by a for clause and has its address taken, so each
// iteration has its own in memory. From one to the next it is carried in a temporary.
type loopVariable struct {
	obj     *types.Var
	carried operand.Operand
}

func (tr *translator) carryLoopVariables(s *ast.ForStmt) (shared []loopVariable) {
	init, ok := s.Init.(*ast.AssignStmt)
	if !ok || init.Tok != token.DEFINE || tr.scope.Fn.Src.SharesLoopVariables(s) {
		return nil
	}
	for _, target := range init.Lhs {
		obj := syntax.Variable(tr.scope.Info, target)
		first, declared := tr.locals.Lookup(obj)
		if !declared || !tr.scope.Usage.Of(obj).Shared() {
			continue
		}
		v := loopVariable{obj, tr.emit.Temporary(first.Type)}
		if tr.scope.Usage.Of(obj)&usage.Indexed != 0 || typemap.IsLarge(tr.scope.CoreType(first.Type)) {
			v.carried = operand.At(first.Type, tr.emit.Allocate(first.Type).Value)
		}
		tr.emit.Store(v.carried, first)
		tr.locals.Bind(obj, v.carried)
		shared = append(shared, v)
	}
	return shared
}
