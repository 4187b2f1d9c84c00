package gosrc

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/syntax"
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
	return c.usage[v]&boundLate != 0 && !c.usage[v].changes()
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
	y := c.rightOperand(operator, s.Rhs[0])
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
		} else if declares {
			c.define(v, x)
			return
		}
	}
	x = c.read(x)
	place := c.expr(target)
	c.store(place, c.assignable(x, place.typ))
}

// writes orders an assignment to several targets as gc does. It runs as single
// assignments from left to right, after computing whatever an earlier one of them
// might change. The rest is computed late, so that if it traps, earlier targets
// have been written. That makes gc's rough idea of "might change" part of the result.
type writes struct {
	*frame
	variables map[*types.Var]bool
	memory    bool
}

func (w *writes) add(target ast.Expr) {
	outer := syntax.Outermost(w.info, target)
	if id, ok := outer.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if v := syntax.Variable(w.info, outer); v == nil || w.usage[v].shared() {
		w.memory = true
	} else if w.variables == nil {
		w.variables = map[*types.Var]bool{v: true}
	} else {
		w.variables[v] = true
	}
}

// protectOperands protects the indexes and pointers that a target is found by.
func (w *writes) protectOperands(target ast.Expr) {
	for {
		target = ast.Unparen(target)
		outer := syntax.Container(w.info, target)
		switch e := target.(type) {
		case *ast.IndexExpr:
			if outer == nil || !is[*types.Array](w.typeOf(e.X)) {
				outer = nil
				w.protect(e.X)
			}
			w.protect(e.Index)
		case *ast.StarExpr:
			w.protect(e.X)
		case *ast.SelectorExpr:
			if sel := w.info.Selections[e]; outer == nil && sel != nil {
				w.protectSelector(e, sel.Index())
			}
		}
		if target = outer; outer == nil {
			return
		}
	}
}

// protectSelector protects the last pointer on the way to a field, which may be an embedded one.
func (w *writes) protectSelector(e *ast.SelectorExpr, path []int) {
	last, t := 0, w.typeOf(e.X)
	for i, field := range path {
		if is[*types.Pointer](t) {
			last, t = i, elemOf(t)
		}
		t = memberOf(t, field)
	}
	if last == 0 {
		w.protect(e.X)
	} else if w.memory || w.affects(e.X) {
		pointer := w.settle(w.follow(w.expr(e.X), path[:last]))
		pointer.path = path[last:]
		w.pin(e.Sel, pointer)
	}
}

func (w *writes) protect(e ast.Expr) {
	if w.affects(e) {
		w.pin(e, w.settle(w.expr(e)))
	}
}

func (w *writes) affects(e ast.Expr) (affected bool) {
	if !w.memory && w.variables == nil {
		return false
	}
	ast.Inspect(e, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if _, pinned := w.pinned[e]; !ok || pinned || affected {
			return !ok && !affected
		}
		if tv := w.info.Types[e]; tv.Value != nil || tv.IsType() {
			return false
		}
		v := syntax.Variable(w.info, e)
		affected = w.variables[v] || w.memory && w.readsMemory(e, v)
		return true
	})
	return affected
}

// readsMemory is gc's test of one node, which is the variable v if that is not nil.
func (w *writes) readsMemory(e ast.Expr, v *types.Var) bool {
	if v != nil {
		return syntax.IsGlobal(v) || w.usage[v].shared()
	}
	switch e := e.(type) {
	case *ast.Ident, *ast.ParenExpr:
		return false
	case *ast.CallExpr: // a conversion
		return !isBasic(w.typeOf(e), types.IsNumeric|types.IsBoolean) && !types.Identical(w.typeOf(e).Underlying(), w.typeOf(e.Args[0]).Underlying())
	case *ast.SelectorExpr:
		return syntax.Container(w.info, e) == nil
	case *ast.UnaryExpr:
		return e.Op == token.NOT || e.Op == token.AND
	case *ast.BinaryExpr:
		return e.Op.Precedence() == token.EQL.Precedence()
	}
	return true
}
