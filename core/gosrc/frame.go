package gosrc

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// A frame translates one body of a function, into its own Core function or into its caller's.
type frame struct {
	*program
	fn       *function
	f        *build.Func
	info     *types.Info
	pos      token.Pos     // of the construct at hand
	calledAt core.Position // see instance

	vars     map[*types.Var]operand
	pinned   map[ast.Expr][]operand // see order.go
	doubtful map[ast.Expr]int       // the closureCalls when gc may have read it
	labels   map[string]build.Block
	targets  []target    // the enclosing loops and switches
	next     build.Block // the clause that a fallthrough enters
	closures int         // how many literals it has had

	closureCalls int // how many calls it has made that may run a closure with captures

	outs   []build.Value // where its large results go
	caller *frame        // the frame that it is inlined into, if any
	exit   build.Block   // where an inlined return goes
	gives  []operand     // the results of an inlined body
}

func (p *program) newFrame(fn *function, f *build.Func, calledAt core.Position) *frame {
	return &frame{
		program: p, fn: fn, f: f, info: fn.src.Info, pos: fn.node.Pos(), calledAt: calledAt,
		vars: map[*types.Var]operand{}, pinned: map[ast.Expr][]operand{}, doubtful: map[ast.Expr]int{},
	}
}

func (c *frame) position(pos token.Pos) core.Position {
	at := c.fn.src.Position(pos)
	at.Func = c.fn.name
	return at
}

// at gives the code that follows a position.
func (c *frame) at(pos token.Pos) {
	c.pos = pos
	c.f.At(c.position(pos))
}

// typeOf returns the concrete type of an expression.
func (c *frame) typeOf(e ast.Expr) types.Type {
	t := c.info.TypeOf(e)
	if t == nil || t.Underlying() == types.Typ[types.Invalid] {
		c.refuseUntyped(e)
	}
	if isBasic(t, types.IsUntyped) && isBasic(t, types.IsNumeric) && t != types.Typ[types.UntypedRune] {
		return c.countType(e)
	}
	return c.fn.env.subst(t)
}

// countType returns the type of a number that the type checker leaves untyped, as it does
// in a shift count such as 1<<k>>k. gc makes each constant in it a uint, or an int if it is negative.
func (c *frame) countType(e ast.Expr) types.Type {
	v := c.info.Types[e].Value
	if v != nil && constant.Sign(v) < 0 {
		return types.Typ[types.Int]
	}
	if v == nil {
		switch e := e.(type) {
		case *ast.ParenExpr:
			return c.countType(e.X)
		case *ast.UnaryExpr:
			return c.countType(e.X)
		case *ast.BinaryExpr:
			return c.countType(e.X)
		}
	}
	return types.Typ[types.Uint]
}

// coreType refuses a type that has no Core type, at the construct at hand.
func (c *frame) coreType(t types.Type) *core.Type {
	result, err := c.types.of(t)
	if err != nil {
		fail(c.blame(c.pos), err)
	}
	return result
}

func isLarge(t *core.Type) bool { return t.NumLanes() > maxValueLanes || t.NumFields() > maxValueLanes }

// passedType returns the type of the Core parameter that passes a t.
func (c *frame) passedType(t types.Type) *core.Type {
	if result := c.coreType(t); !isLarge(result) {
		return result
	}
	return core.RefTo(c.coreType(t))
}

// passed returns the operand that such a parameter holds.
func (c *frame) passed(t types.Type, v build.Value) operand {
	if isLarge(c.coreType(t)) {
		return operand{typ: t, mode: atRef, v: v, fresh: true}
	}
	return value(t, v)
}

// translate builds an instance's body.
func (c *frame) translate(in *instance) {
	rest := in.params
	take := func(n int) (taken []build.Value) {
		taken, rest = rest[:n:n], rest[n:]
		return taken
	}
	env := take(len(c.envTypes(closure{fn: c.fn})))
	args := make([]operand, len(c.fn.params))
	for i, known := range in.known {
		if known.fn != nil {
			args[i] = operand{typ: c.fn.paramType(i), mode: knownFunc, code: known, env: take(len(c.envTypes(known)))}
		} else {
			args[i] = c.passed(c.fn.paramType(i), take(1)[0])
		}
	}
	c.outs = rest
	c.body(env, args)
}

// body translates the function, given what it captures and its arguments.
func (c *frame) body(env []build.Value, args []operand) {
	if _, literal := c.fn.node.(*ast.FuncLit); !literal && !c.requireValid(c.fn.src, c.fn.decl) {
		return
	}
	c.usage.Survey(c.fn.src, c.fn.decl)
	c.at(c.fn.node.Pos())
	c.bindCaptures(env)
	for i, v := range c.fn.params {
		c.define(v, args[i])
	}
	for v := range c.fn.sig.Results().Variables() {
		if v.Name() != "" {
			c.usage.Add(v, usage.Assigned)
			c.define(v, c.zero(c.fn.env.subst(v.Type())))
		}
	}
	c.stmts(c.fn.body.List)
	if c.fn.sig.Results().Len() == 0 {
		c.at(c.fn.body.Rbrace)
		c.leave(nil)
	}
}

func (c *frame) returnStmt(s *ast.ReturnStmt) {
	results := make([]operand, c.fn.sig.Results().Len())
	if len(s.Results) == 0 {
		for i := range results {
			results[i] = c.local(c.fn.sig.Results().At(i))
		}
	} else {
		c.hoistAll(s.Results)
		results = c.operands(s.Results)
	}
	c.at(s.Pos())
	for i, result := range results {
		results[i] = c.assignable(result, c.fn.resultType(i))
	}
	if len(s.Results) > 0 {
		c.assignSharedResults(results)
	}
	c.leave(results)
}

// assignSharedResults sets the named results that a pointer or closure may show after the return.
func (c *frame) assignSharedResults(results []operand) {
	for i := range results {
		if v := c.fn.sig.Results().At(i); c.usage.Of(v).Shared() {
			for j := range results {
				results[j] = c.settle(results[j])
			}
			c.store(c.local(v), results[i])
		}
	}
}

// leave returns from the function.
func (c *frame) leave(results []operand) {
	if c.caller != nil {
		for i, result := range results {
			if c.usage.Func(c.fn.node).Returns == 1 {
				c.gives[i] = c.settle(result)
			} else {
				c.store(c.gives[i], result)
			}
		}
		c.f.Goto(c.exit)
		return
	}
	var values []build.Value
	outs := c.outs
	for _, result := range results {
		if isLarge(c.coreType(result.typ)) {
			c.store(memory(result.typ, outs[0]), result)
			outs = outs[1:]
		} else {
			values = append(values, c.load(result))
		}
	}
	c.f.Return(values...)
}

// inline translates a call by translating the callee's body in its place.
func (c *frame) inline(fn *function, env []build.Value, args []operand) []operand {
	c.expand(c.blame(c.pos))
	inner := c.newFrame(fn, c.f, c.blame(c.pos))
	inner.requireSignature()
	inner.caller, inner.exit, inner.gives = c, c.f.NewBlock(), make([]operand, fn.sig.Results().Len())
	for i := range inner.gives {
		inner.gives[i] = c.temporary(fn.resultType(i))
	}
	for i, arg := range args {
		args[i] = c.own(arg)
	}
	c.f.Inline(func() { inner.body(env, args) })
	c.f.Start(inner.exit)
	for i, result := range inner.gives {
		inner.gives[i] = c.settle(result)
	}
	return inner.gives
}

// isInside reports whether the code at hand is part of fn's own translation.
func (c *frame) isInside(fn *function) bool {
	return c != nil && (c.fn.node == fn.node || c.caller.isInside(fn))
}

// define declares a local variable with its first value.
func (c *frame) define(v *types.Var, first operand) {
	first = c.assignable(first, c.fn.env.subst(v.Type()))
	use := c.usage.Of(v)
	switch {
	case first.mode == knownFunc && !use.Changes():
		c.vars[v] = first
	case use.Shared() || use&usage.Indexed != 0 || isLarge(c.coreType(first.typ)):
		if !first.inMemory() || !first.fresh && (!first.fixed || use.Changes()) {
			first = c.spill(first)
		}
		c.vars[v] = operand{typ: first.typ, mode: atRef, v: c.f.Name(v.Name(), c.address(first)), fixed: !use.Changes()}
	case use.Changes():
		c.vars[v] = operand{typ: first.typ, mode: inVariable, variable: c.f.Var(v.Name(), c.load(first))}
	default:
		first = c.read(first)
		c.vars[v] = operand{typ: first.typ, v: c.f.Name(v.Name(), c.load(first)), known: first.known, bits: first.bits}
	}
}

// local returns a local variable.
func (c *frame) local(v *types.Var) operand {
	x, ok := c.vars[v]
	if !ok && c.refusals != nil && len(*c.refusals) > 0 {
		panic(bailout{})
	} else if !ok {
		fail(c.position(c.pos), ErrInternal)
	}
	return x
}
