package stmt

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

func (tr *translator) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		targets := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			targets[i] = name
			if v := syntax.Variable(tr.scope.Info, name); spec.Values == nil && v != nil {
				tr.emit.At(name.Pos())
				if v.Type() == types.Typ[types.Invalid] {
					tr.scope.RefuseUntyped(spec.Type)
				}
				if !tr.locals.BindsLate(v) {
					tr.locals.DefineZero(v)
				}
			}
		}
		if spec.Values != nil {
			tr.assign(targets, spec.Values)
		}
	}
}

func (tr *translator) assignStmt(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		tr.assign(s.Lhs, s.Rhs)
		return
	}
	t, operator := tr.scope.TypeOf(s.Lhs[0]), s.Tok-token.ADD_ASSIGN+token.ADD
	tr.order.Hoist(s.Lhs[0])
	tr.order.Hoist(s.Rhs[0])
	place := tr.exprs.Expr(s.Lhs[0])
	x := tr.emit.Load(place)
	if syntax.IsBasic(t, types.IsString) {
		tr.emit.Store(place, operand.Of(t, tr.exprs.Concat([]build.Value{x}, s.Rhs[0])))
		return
	}
	y := tr.emit.Load(tr.exprs.RightOperand(operator, s.Rhs[0]))
	tr.emit.At(s.TokPos)
	tr.emit.Store(place, operand.Of(t, tr.exprs.Arithmetic(operator, t, x, y)))
}

func (tr *translator) incDec(s *ast.IncDecStmt) {
	place, operator := tr.order.Full(s.X), token.ADD
	if s.Tok == token.DEC {
		operator = token.SUB
	}
	x, one := tr.emit.Load(place), tr.emit.Constant(s.X, place.Type, constant.MakeInt64(1))
	tr.emit.Store(place, operand.Of(place.Type, tr.exprs.Arithmetic(operator, place.Type, x, one.Value)))
}

func (tr *translator) assign(targets, values []ast.Expr) {
	tr.order.HoistAll(targets)
	if len(targets) > len(values) {
		tr.assignAll(targets, tr.exprs.Values(values[0]))
		return
	}
	tr.order.HoistAs(values, func(i int) types.Type {
		if !wants(targets[i]) || tr.scope.Info.TypeOf(targets[i]) == nil {
			return nil
		}
		return tr.scope.Fn.Env.Subst(tr.scope.Info.TypeOf(targets[i]))
	})
	if len(targets) == 1 {
		literal, ok := values[0].(*ast.FuncLit)
		if v := syntax.Variable(tr.scope.Info, targets[0]); ok && v != nil && tr.locals.BindsLate(v) {
			tr.locals.Define(v, tr.locals.Close(literal, v))
		} else {
			tr.order.HoistIndexes(targets[0], values[0])
			tr.assignTo(targets[0], tr.exprs.Expr(values[0]))
		}
		return
	}
	tr.order.Protect(targets, values)
	for i, target := range targets {
		tr.order.HoistIndexes(target, values[i])
		tr.assignTo(target, tr.exprs.Expr(values[i]))
	}
}

// assignAll assigns settled values to several targets.
func (tr *translator) assignAll(targets []ast.Expr, values []operand.Operand) {
	tr.order.Protect(targets, nil)
	for i, target := range targets {
		tr.assignTo(target, values[i])
	}
}

// assignTo evaluates a hoisted target and assigns to it, or declares it.
func (tr *translator) assignTo(target ast.Expr, x operand.Operand) {
	if id, ok := ast.Unparen(target).(*ast.Ident); ok {
		v, declares := tr.scope.Info.Defs[id].(*types.Var)
		switch {
		case id.Name == "_":
			tr.emit.Read(x)
			return
		case declares && tr.scope.Usage.Of(v)&usage.Reused != 0:
			tr.emit.Store(tr.locals.Get(v), x)
			return
		case declares:
			tr.locals.Define(v, x)
			return
		}
	}
	x = tr.emit.Read(x)
	place := tr.exprs.Expr(target)
	tr.emit.Store(place, tr.emit.Assignable(x, place.Type))
}
