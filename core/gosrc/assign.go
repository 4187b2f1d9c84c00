package gosrc

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

func (c *frame) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		targets := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			targets[i] = name
			if v := syntax.Variable(c.info, name); spec.Values == nil && v != nil {
				if c.at(name.Pos()); v.Type() == types.Typ[types.Invalid] {
					c.refuseUntyped(spec.Type)
				}
				if !c.bindsLate(v) {
					c.define(v, c.zero(c.fn.env.subst(v.Type())))
				}
			}
		}
		if spec.Values != nil {
			c.assign(targets, spec.Values)
		}
	}
}

// bindsLate reports whether a variable is known to be one closure, given to it by the statement after its declaration.
func (c *frame) bindsLate(v *types.Var) bool {
	return c.usage.Of(v)&usage.BoundLate != 0 && !c.usage.Of(v).Changes()
}

func (c *frame) assignStmt(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		c.assign(s.Lhs, s.Rhs)
		return
	}
	t, operator := c.typeOf(s.Lhs[0]), s.Tok-token.ADD_ASSIGN+token.ADD
	if isBasic(t, types.IsString) {
		c.refuse(s.TokPos, "string concatenation", hintString)
	}
	c.hoist(s.Lhs[0])
	c.hoist(s.Rhs[0])
	place := c.expr(s.Lhs[0])
	x := c.load(place)
	y := c.load(c.rightOperand(operator, s.Rhs[0]))
	c.at(s.TokPos)
	c.store(place, value(t, c.arithmetic(operator, t, x, y)))
}

func (c *frame) incDec(s *ast.IncDecStmt) {
	place, operator := c.full(s.X), token.ADD
	if s.Tok == token.DEC {
		operator = token.SUB
	}
	x, one := c.load(place), c.constant(s.X, place.typ, constant.MakeInt64(1))
	c.store(place, value(place.typ, c.arithmetic(operator, place.typ, x, one.v)))
}

func (c *frame) assign(targets, values []ast.Expr) {
	c.hoistAll(targets)
	c.hoistAll(values)
	if len(targets) == 1 {
		literal, ok := values[0].(*ast.FuncLit)
		if v := syntax.Variable(c.info, targets[0]); ok && v != nil && c.bindsLate(v) {
			c.define(v, c.funcLiteral(literal, v))
		} else {
			c.assignTo(targets[0], c.expr(values[0]))
		}
		return
	}
	if len(values) == 1 {
		results, ok := c.unpin(ast.Unparen(values[0]))
		if !ok {
			c.expr(values[0]) // A map, channel or type assertion, which it refuses.
		}
		c.assignAll(targets, results)
		return
	}
	earlier := writes{frame: c}
	for i, target := range targets {
		earlier.protectOperands(target)
		earlier.protect(values[i])
		earlier.add(target)
	}
	for i, target := range targets {
		c.assignTo(target, c.expr(values[i]))
	}
}

// assignAll assigns settled values to several targets.
func (c *frame) assignAll(targets []ast.Expr, values []operand) {
	earlier := writes{frame: c}
	for _, target := range targets {
		earlier.protectOperands(target)
		earlier.add(target)
	}
	for i, target := range targets {
		c.assignTo(target, values[i])
	}
}

// assignTo evaluates a hoisted target and assigns to it, or declares it.
func (c *frame) assignTo(target ast.Expr, x operand) {
	if id, ok := ast.Unparen(target).(*ast.Ident); ok {
		if v, declares := c.info.Defs[id].(*types.Var); id.Name == "_" {
			c.read(x)
			return
		} else if declares && c.usage.Of(v)&usage.Reused != 0 {
			c.store(c.vars[v], x)
			return
		} else if declares {
			c.define(v, x)
			return
		}
	}
	x = c.read(x)
	place := c.expr(target)
	c.store(place, c.assignable(x, place.typ))
}
