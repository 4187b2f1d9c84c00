package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
	"github.com/residua/residua/core/op"
)

// Go leaves open when variables are read relative to the calls in a statement.
// The gc compiler settles it in two passes, and so do we:
//
//  1. From left to right, it runs each call (of most builtins too), slice
//     expression, && and ||, and keeps the result in a temporary. So it does with a
//     struct or array that is compared and has no address, a callee that holds a
//     call, and a method value whose receiver depends on a type parameter. We hoist
//     such an expression, and pin its result to its syntax.
//  2. It evaluates the rest, which now has no side effects but traps.
//
// So in s[vm.sp-1] += vm.pop(), the index is computed after the pop.

// hoist is the first pass over e.
func (c *frame) hoist(e ast.Expr) {
	switch e.(type) {
	case nil, *ast.Ident, *ast.BasicLit, *ast.FuncLit:
		return
	}
	if tv := c.info.Types[e]; tv.Value != nil || tv.IsType() {
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		c.hoist(e.X)
	case *ast.SelectorExpr:
		c.hoist(e.X)
		if c.isMethod(e) && c.hasGenericReceiver(e) {
			c.pin(e, c.methodValue(e))
		}
	case *ast.StarExpr:
		c.hoist(e.X)
	case *ast.UnaryExpr:
		c.hoist(e.X)
	case *ast.IndexExpr:
		c.hoist(e.X)
		c.hoist(e.Index)
	case *ast.KeyValueExpr:
		c.hoist(e.Value)
	case *ast.CompositeLit:
		c.hoistAll(e.Elts)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			c.pin(e, c.logical(e))
		} else {
			c.hoist(e.X)
			c.hoist(e.Y)
			c.hoistCompared(e)
		}
	case *ast.SliceExpr:
		c.hoistSlice(e)
	case *ast.CallExpr:
		if !c.info.Types[e.Fun].IsType() {
			c.pin(e, c.call(e)...)
		} else if c.hoistAll(e.Args); is[*types.Slice](c.typeOf(e)) && isBasic(c.typeOf(e.Args[0]), types.IsString) {
			c.pin(e, c.conversion(e, true))
		}
	}
}

func (c *frame) hoistAll(list []ast.Expr) {
	for _, e := range list {
		c.hoist(e)
	}
}

// hoistSlice computes each bound in its turn, unless it is a plain variable.
func (c *frame) hoistSlice(e *ast.SliceExpr) {
	c.hoist(e.X)
	for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if _, plain := ast.Unparen(bound).(*ast.Ident); bound != nil && !plain {
			c.pin(bound, c.settle(c.full(bound)))
		}
	}
	c.pin(e, c.slice(e))
}

// hoistCompared copies the structs or arrays that e compares, unless gc compares them where they are.
func (c *frame) hoistCompared(e *ast.BinaryExpr) {
	if e.Op != token.EQL && e.Op != token.NEQ {
		return
	}
	x, y := c.typeOf(e.X), c.typeOf(e.Y)
	if !is[*types.Struct](x) && !is[*types.Array](x) {
		return
	}
	if types.Identical(x, y) {
		c.hoistUnaddressable(e.X)
	} else {
		c.pin(e.X, c.settle(c.expr(e.X))) // It is converted to the type of the other.
	}
	c.hoistUnaddressable(e.Y)
}

// hoistUnaddressable copies a hoisted operand whose address gc needs, if it has none or may be in registers.
func (c *frame) hoistUnaddressable(e ast.Expr) {
	root := syntax.Outermost(c.info, e)
	if _, pinned := c.pinned[root]; pinned {
		return
	}
	v := syntax.Variable(c.info, root)
	switch {
	case v == nil && c.isIndirect(root):
	case v == nil:
		c.pin(e, c.settle(c.expr(e)))
	case syntax.IsGlobal(v) || c.usage.Of(v)&usage.Addressed != 0 || !fitsRegisters(c.coreType(c.typeOf(root))):
	case c.usage.Of(v).Shared():
		c.doubtful[e] = c.closureCalls
	case root != ast.Unparen(e):
		c.pin(e, c.settle(c.expr(e)))
	}
}

// isIndirect reports whether e, which is no part of a struct or array operand, is reached through a pointer or slice.
func (c *frame) isIndirect(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.StarExpr, *ast.SelectorExpr:
		return true
	case *ast.IndexExpr:
		return !isBasic(c.typeOf(e.X), types.IsString)
	}
	return false
}

// fitsRegisters is gc's test of whether a variable need not be in memory.
func fitsRegisters(t *core.Type) bool {
	const mostFields, mostBytes = 4, 32
	if t.Size() == 0 {
		return true
	}
	if t.Size() > mostBytes || t.NumFields() > mostFields || t.Kind() == op.Array && t.NumFields() > 1 {
		return false
	}
	for i := range t.NumFields() {
		if !fitsRegisters(t.Field(i).Type) {
			return false
		}
	}
	return true
}

// requireOrdered refuses a captured variable that gc reads before or after a later
// call of a closure, depending on whether it inlines the closure.
func (c *frame) requireOrdered(e ast.Expr) {
	if calls, ok := c.doubtful[e]; ok && calls != c.closureCalls {
		c.refuse(e.Pos(), "using a captured variable in this way before a call of a closure in the same statement",
			"Go leaves open which comes first; make the call in a statement of its own")
	}
}

// hasGenericReceiver reports whether the type that a method is selected from depends on a type parameter.
func (c *frame) hasGenericReceiver(e *ast.SelectorExpr) bool {
	if c.fn.env == nil {
		return false
	}
	sel := c.info.Selections[e]
	t := sel.Recv()
	if len(sel.Index()) > 1 {
		t = sel.Obj().(*types.Func).Signature().Recv().Type()
	}
	return !types.Identical(t, c.fn.env.subst(t))
}

func (c *frame) pin(e ast.Expr, results ...operand) { c.pinned[e] = results }

// unpin takes what was pinned to e.
func (c *frame) unpin(e ast.Expr) ([]operand, bool) {
	results, ok := c.pinned[e]
	if ok {
		delete(c.pinned, e)
	}
	return results, ok
}

// full runs both passes over an expression that stands alone.
func (c *frame) full(e ast.Expr) operand {
	c.hoist(e)
	return c.expr(e)
}

// operands is the second pass over a list, which may be one call with several results.
func (c *frame) operands(list []ast.Expr) []operand {
	if len(list) == 1 {
		if results, ok := c.unpin(ast.Unparen(list[0])); ok {
			return results
		}
	}
	results := make([]operand, len(list))
	for i, e := range list {
		results[i] = c.read(c.expr(e))
	}
	return results
}

// branch evaluates a condition and jumps on it.
func (c *frame) branch(cond ast.Expr, yes, no build.Block) {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			c.branch(e.X, no, yes)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			second := c.f.NewBlock()
			if e.Op == token.LAND {
				c.branch(e.X, second, no)
			} else {
				c.branch(e.X, yes, second)
			}
			c.f.Start(second)
			c.branch(e.Y, yes, no)
			return
		}
	case *ast.CallExpr:
		if id, ok := e.Fun.(*ast.Ident); ok && c.fn.src.Library && id.Name == "likely" {
			c.f.BranchLikely(c.load(c.full(e.Args[0])), yes, no)
			return
		}
	}
	c.try(func() { c.f.Branch(c.load(c.full(cond)), yes, no) })
}

// logical evaluates && or || for its value.
func (c *frame) logical(e *ast.BinaryExpr) operand {
	first := c.load(c.full(e.X))
	result := c.f.Var("", first)
	second, done := c.f.NewBlock(), c.f.NewBlock()
	if e.Op == token.LAND {
		c.f.Branch(first, second, done)
	} else {
		c.f.Branch(first, done, second)
	}
	c.f.Start(second)
	c.f.Set(result, c.load(c.full(e.Y)))
	c.f.Start(done)
	return value(c.typeOf(e), c.f.Get(result))
}
