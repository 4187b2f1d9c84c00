package gosrc

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// call runs both passes over a call that is no conversion, and returns its settled results.
func (c *frame) call(e *ast.CallExpr) []operand {
	switch callee := syntax.Callee(c.info, e).(type) {
	case *types.Builtin:
		return c.builtin(e, callee.Name())
	case *types.Func:
		if results, ok := c.specialCall(e, callee); ok {
			return results
		}
	}
	sig := c.typeOf(e.Fun).Underlying().(*types.Signature)
	sel, isMethod := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	isMethod = isMethod && c.isMethod(sel)
	switch {
	case isMethod:
		c.hoist(sel.X)
	case c.hasCall(e.Fun):
		c.pin(e.Fun, c.read(c.full(e.Fun)))
	default:
		c.hoist(e.Fun)
	}
	c.hoistAll(e.Args)
	var args []operand
	var callee operand
	if isMethod && c.lateMethod(sel) == nil {
		fn, receiver := c.selectMethod(sel)
		if fn == nil {
			return []operand{c.errorMessage(receiver)}
		}
		callee, args = operand{mode: knownFunc, code: closure{fn: fn}}, append(args, c.read(receiver))
	} else {
		callee = c.read(c.expr(e.Fun))
	}
	args = append(args, c.arguments(e, sig, callee.mode == knownFunc && c.onlyReads(callee.code.fn))...)
	c.at(e.Lparen)
	if callee.mode != knownFunc {
		return c.callNumbered(sig, c.load(callee), args)
	}
	return c.invoke(callee.code, callee.env, args)
}

func (c *frame) isMethod(e *ast.SelectorExpr) bool {
	sel := c.info.Selections[e]
	return sel != nil && sel.Kind() == types.MethodVal
}

// onlyReads reports whether fn is one of the library's that neither keep nor change the text they are given.
func (c *frame) onlyReads(fn *function) bool {
	if !fn.src.Library || fn.env != nil {
		return false
	}
	for v := range fn.sig.Results().Variables() {
		if !isBasic(v.Type(), types.IsNumeric|types.IsBoolean) {
			return false
		}
	}
	return !slices.ContainsFunc(fn.params, func(v *types.Var) bool { return c.refs.In(v.Type()) || is[*types.Signature](v.Type()) })
}

// arguments evaluates a call's hoisted arguments, packing those of a variadic parameter.
func (c *frame) arguments(e *ast.CallExpr, sig *types.Signature, borrow bool) []operand {
	if borrow && len(e.Args) == sig.Params().Len() {
		for _, arg := range e.Args {
			c.pin(ast.Unparen(arg), c.read(c.borrowed(arg)))
		}
	}
	args, fixed := c.operands(e.Args), sig.Params().Len()
	if sig.Variadic() && !e.Ellipsis.IsValid() {
		fixed--
		c.at(e.Lparen)
		args = append(args[:fixed], c.pack(sig.Params().At(fixed).Type(), args[fixed:]))
	}
	for i := range fixed {
		c.pos = e.Args[min(i, len(e.Args)-1)].Pos()
		args[i] = c.assignable(args[i], sig.Params().At(i).Type())
	}
	return args
}

func (c *frame) pack(t types.Type, elems []operand) operand {
	if len(elems) == 0 {
		return c.zero(t)
	}
	array := c.allocate(types.NewArray(elemOf(t), int64(len(elems))))
	for i, x := range elems {
		c.store(c.member(array, i), c.assignable(x, elemOf(t)))
	}
	return value(t, c.f.View(c.coreType(t), array.v))
}

// selectMethod returns the method that e selects, and the receiver to pass it.
// The Error method of an error has no function.
func (c *frame) selectMethod(e *ast.SelectorExpr) (*function, operand) {
	x := c.expr(e.X)
	c.at(e.Sel.Pos())
	method, path := c.lookUpMethod(x.typ, c.info.Selections[e].Obj())
	return c.receiver(method, c.follow(x, path))
}

// lookUpMethod finds a method again on the concrete type t, which may have been a type parameter.
// It also returns the embedded fields that lead to it.
func (c *frame) lookUpMethod(t types.Type, declared types.Object) (*types.Func, []int) {
	obj, path, _ := types.LookupFieldOrMethod(t, true, declared.Pkg(), declared.Name())
	method, ok := obj.(*types.Func)
	if !ok || unseen.MayShadow(t, declared.Name(), path) {
		c.refuse(c.pos, "the method "+declared.Name()+" of "+c.typeName(t), "it may come from a type of a package that is not built in; "+hintHost)
	}
	return method, path[:len(path)-1]
}

// lateMethod returns the method that e selects, if its operand is of a type parameter and is not itself
// the receiver. Go then follows pointers and embedded fields each time that the method is called.
func (c *frame) lateMethod(e *ast.SelectorExpr) *function {
	sel := c.info.Selections[e]
	if _, ok := types.Unalias(sel.Recv()).(*types.TypeParam); !ok {
		return nil
	}
	t := c.typeOf(e.X)
	c.pos = e.Sel.Pos()
	method, path := c.lookUpMethod(t, sel.Obj())
	owner := t
	for _, i := range path {
		if is[*types.Pointer](owner) {
			owner = elemOf(owner)
		}
		owner = memberOf(owner, i)
	}
	if types.IsInterface(owner) {
		return nil
	}
	if fn := c.method(method, owner); !types.Identical(fn.paramType(0), t) {
		return fn
	}
	return nil
}

func (c *frame) receiver(method *types.Func, x operand) (*function, operand) {
	if c.coreType(x.typ); isError(x.typ) {
		return nil, x
	}
	fn := c.method(method, x.typ)
	if !syntax.IsPointer(fn.paramType(0)) {
		x = c.indirect(x)
	} else if !syntax.IsPointer(x.typ) {
		x = value(fn.paramType(0), c.address(x))
	}
	return fn, x
}

// invoke calls a known function with arguments that have been read.
func (c *frame) invoke(code closure, env []build.Value, args []operand) []operand {
	fn := code.fn
	if code.bound != nil {
		receiver := c.passed(code.bound, env[0])
		receiver.fresh = false
		if !types.Identical(code.bound, fn.paramType(0)) {
			method, path := c.lookUpMethod(code.bound, fn.src.Info.Defs[fn.decl.(*ast.FuncDecl).Name])
			_, receiver = c.receiver(method, c.follow(receiver, path))
			receiver = c.read(receiver)
		}
		code.bound, env, args = nil, nil, append([]operand{receiver}, args...)
	}
	if len(env) > 0 || slices.ContainsFunc(args, func(x operand) bool { return len(x.env) > 0 }) {
		c.closureCalls++
	}
	switch {
	case fn.host:
		return c.results(fn, c.f.CallHost(c.hostOf(fn), c.loadAll(args)...))
	case fn.body == nil:
		return c.results(fn, c.intrinsic(fn, args))
	}
	c.usage.Survey(fn.src, fn.decl)
	if !fn.src.Library && (c.filling != nil && c.f == c.filler || c.usage.MustInline(c.usage.Func(fn.node), fn.sig)) && !c.isInside(fn) {
		return c.inline(fn, env, args)
	}
	return c.callInstance(code, env, args)
}

func (c *frame) loadAll(list []operand) []build.Value {
	values := make([]build.Value, len(list))
	for i, x := range list {
		values[i] = c.load(x)
	}
	return values
}

func (c *frame) results(fn *function, values []build.Value) []operand {
	results := make([]operand, len(values))
	for i, v := range values {
		results[i] = value(fn.resultType(i), v)
		if isLarge(c.coreType(results[i].typ)) {
			results[i] = c.spill(results[i])
		}
	}
	return results
}

func (c *frame) callInstance(code closure, env []build.Value, args []operand) []operand {
	fn := code.fn
	c.usage.Survey(fn.src, fn.decl)
	known, values := make([]closure, len(args)), slices.Clip(env)
	for i, arg := range args {
		changes := c.usage.Of(fn.params[i]).Changes()
		if arg.mode == knownFunc && !changes {
			known[i], values = arg.code, append(values, arg.env...)
		} else {
			arg.fixed = arg.fixed && !changes
			values = append(values, c.pass(arg))
		}
	}
	results := make([]types.Type, fn.sig.Results().Len())
	for i := range results {
		results[i] = fn.resultType(i)
	}
	return c.emitCall(c.instanceOf(fn, known, c.blame(c.pos)).f, values, results)
}

// pass returns the Core argument for x. A large one is copied, unless it is fresh or fixed.
func (c *frame) pass(x operand) build.Value {
	if isLarge(c.coreType(x.typ)) {
		return c.address(c.settle(x))
	}
	return c.load(x)
}

// emitCall adds a place for each large result to the arguments, and makes the call.
func (c *frame) emitCall(callee *build.Func, args []build.Value, resultTypes []types.Type) []operand {
	results := make([]operand, len(resultTypes))
	for i, t := range resultTypes {
		if results[i].typ = t; isLarge(c.coreType(t)) {
			results[i] = c.allocate(t)
			args = append(args, results[i].v)
		}
	}
	values := c.f.Call(callee, args...)
	for i := range results {
		if results[i].mode == isValue && len(values) > 0 {
			results[i].v, values = values[0], values[1:]
		}
	}
	return results
}

func (c *frame) hostOf(fn *function) build.Host {
	if _, ok := c.hosts[fn]; !ok {
		declaration := c.newFrame(fn, nil, c.calledAt)
		declaration.requireBoundary("a host function")
		params, results := make([]*core.Type, len(fn.params)), make([]*core.Type, fn.sig.Results().Len())
		for i := range params {
			params[i] = c.coreType(fn.paramType(i))
		}
		for i := range results {
			if results[i] = c.coreType(fn.resultType(i)); c.refs.In(fn.resultType(i)) {
				declaration.refuse(fn.sig.Results().At(i).Pos(), "a slice or pointer as a result of a host function", "pass one in for it to fill")
			}
		}
		c.hosts[fn] = c.b.Host(fn.name, params, results...)
		c.hosts[fn].Name(variableNames(fn.params), fn.resultNames())
	}
	return c.hosts[fn]
}
