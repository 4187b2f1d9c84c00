package gosrc

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A closure is the code of a function value that is known at compile time.
//
// What it captures travels beside it as a list of values, its env, which a call
// passes as leading arguments. A function that is given a closure is translated
// anew for it. Nothing is allocated, so a closure with an env can be kept only
// where the translation can follow it: in parameters and unchanging variables.
type closure struct {
	fn    *function
	bound types.Type // of the operand of a method value, which is its env
}

// A capture is an outer variable that a literal uses: by value if it never
// changes, else by ref, and by its own env if it is a closure.
type capture struct {
	v     *types.Var
	as    operand // the variable, but for its values
	self  bool    // the variable is the literal itself
	types []*core.Type
}

func (c *frame) envTypes(code closure) (list []*core.Type) {
	if code.bound != nil {
		return []*core.Type{c.passedType(code.bound)}
	}
	for _, captured := range code.fn.captures {
		list = append(list, captured.types...)
	}
	return list
}

// funcLiteral evaluates a literal, which may call itself through the variable self.
func (c *frame) funcLiteral(e *ast.FuncLit, self *types.Var) operand {
	t, free := c.typeOf(e), c.usage.Func(e).Free
	var typeArgs []types.Type
	if c.fn.env != nil {
		typeArgs = c.fn.env.args
	}
	if fn := c.findFunction(e, typeArgs); fn != nil {
		return operand{typ: t, mode: knownFunc, code: closure{fn: fn}}
	}
	c.expand(c.blame(e.Pos()))
	c.closures++
	sig := c.info.TypeOf(e).Underlying().(*types.Signature)
	fn := &function{
		src: c.fn.src, name: fmt.Sprintf("%s.func%d", c.fn.name, c.closures), decl: c.fn.decl, node: e, body: e.Body,
		sig: sig, params: syntax.Params(sig), env: c.fn.env,
	}
	x := operand{typ: t, mode: knownFunc, code: closure{fn: fn}}
	for _, v := range free {
		captured := capture{v: v, self: v == self}
		if !captured.self {
			captured.as = c.local(v)
			values := captured.as.env
			if captured.as.mode != knownFunc {
				values = []build.Value{captured.as.v}
			} else {
				fn.depth = max(fn.depth, captured.as.code.fn.depth+1)
			}
			for _, value := range values {
				captured.types, x.env = append(captured.types, value.Type()), append(x.env, value)
			}
		}
		fn.captures = append(fn.captures, captured)
	}
	if len(free) == 0 {
		c.functions[e] = append(c.functions[e], fn)
	}
	return x
}

func (c *frame) bindCaptures(env []build.Value) {
	rest := env
	for _, captured := range c.fn.captures {
		x, n := captured.as, len(captured.types)
		switch {
		case captured.self:
			x = operand{typ: c.fn.env.subst(captured.v.Type()), mode: knownFunc, code: closure{fn: c.fn}, env: env}
		case x.mode == knownFunc:
			x.env = rest[:n:n]
		default:
			x.v = rest[0]
		}
		c.vars[captured.v], rest = x, rest[n:]
	}
}

// methodValue evaluates x.m without a call.
func (c *frame) methodValue(e *ast.SelectorExpr) operand {
	if fn := c.lateMethod(e); fn != nil {
		x := c.expr(e.X)
		return operand{typ: c.typeOf(e), mode: knownFunc, code: closure{fn, x.typ}, env: []build.Value{c.pass(x)}}
	}
	fn, receiver := c.selectMethod(e)
	if fn == nil {
		c.refuse(e.Pos(), "the Error method as a value", "call it")
	}
	return operand{typ: c.typeOf(e), mode: knownFunc, code: closure{fn, fn.paramType(0)}, env: []build.Value{c.pass(receiver)}}
}

// methodExpr evaluates T.m, which is the method as a function of its receiver.
func (c *frame) methodExpr(e *ast.SelectorExpr) operand {
	t, declared := c.typeOf(e.X), c.info.Selections[e].Obj()
	method, path := c.lookUpMethod(t, declared)
	if len(path) == 0 && !types.IsInterface(t) {
		if fn := c.method(method, t); types.Identical(fn.paramType(0), t) {
			return operand{typ: c.typeOf(e), mode: knownFunc, code: closure{fn: fn}}
		}
	}
	c.refuse(e.Pos(), "the method expression "+types.ExprString(e), "name the type that the method is declared on, or write a function literal")
	return operand{}
}
