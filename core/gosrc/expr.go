package gosrc

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// expr is the second pass over an expression that has been hoisted.
func (c *frame) expr(e ast.Expr) operand {
	if results, ok := c.unpin(e); ok {
		return results[0]
	}
	c.requireOrdered(e)
	if tv := c.info.Types[e]; tv.Value != nil {
		return c.constant(e, c.typeOf(e), tv.Value)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expr(e.X)
	case *ast.Ident:
		return c.ident(e)
	case *ast.SelectorExpr:
		return c.selector(e)
	case *ast.IndexExpr:
		return c.index(e)
	case *ast.IndexListExpr:
		return c.expr(e.X)
	case *ast.StarExpr:
		c.typeOf(e)
		p := c.read(c.expr(e.X))
		c.at(e.Pos())
		return c.deref(p)
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.BinaryExpr:
		return c.binary(e)
	case *ast.CallExpr:
		return c.conversion(e, false)
	case *ast.CompositeLit:
		return c.composite(e)
	case *ast.FuncLit:
		return c.funcLiteral(e, nil)
	case *ast.TypeAssertExpr:
		c.refuse(e.Pos(), "a type assertion", hintInterface)
	}
	c.refuseUntyped(e)
	return operand{}
}

// constantType refuses a constant that is not valid.
func (c *frame) constantType(e ast.Expr, t types.Type, v constant.Value) *core.Type {
	if v.Kind() == constant.Unknown || t.Underlying() == types.Typ[types.Invalid] {
		c.refuseUntyped(e)
	}
	return c.coreType(t)
}

func (c *frame) constant(e ast.Expr, t types.Type, v constant.Value) operand {
	typ := c.constantType(e, t, v)
	switch {
	case typ.Kind() == op.String:
		return value(t, c.f.String(constant.StringVal(v)))
	case typ.Kind() == op.Tuple:
		part := typ.Field(0).Type
		re, im := constantBits(part.Kind(), constant.Real(v)), constantBits(part.Kind(), constant.Imag(v))
		return value(t, c.f.Make(typ, c.f.Const(part, re), c.f.Const(part, im)))
	}
	return c.scalar(t, constantBits(typ.Kind(), v))
}

// constantBits returns the canonical bits of a constant as a scalar of kind k.
func constantBits(k op.Kind, v constant.Value) uint64 {
	switch {
	case k == op.Bool && constant.BoolVal(v):
		return 1
	case k == op.Bool:
		return 0
	case k == op.F32:
		f, _ := constant.Float32Val(constant.ToFloat(v))
		return uint64(math.Float32bits(f + 0)) // A constant has no negative zero.
	case k == op.F64:
		f, _ := constant.Float64Val(constant.ToFloat(v))
		return math.Float64bits(f + 0)
	}
	if n, exact := constant.Int64Val(constant.ToInt(v)); exact {
		return k.Wrap(uint64(n))
	}
	n, _ := constant.Uint64Val(constant.ToInt(v))
	return n
}

// constantInt returns the value of an integer constant, if e is one.
func (c *frame) constantInt(e ast.Expr) (int64, bool) {
	if v := c.info.Types[e].Value; v != nil && constant.ToInt(v).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

func (c *frame) constantString(e ast.Expr) (string, bool) {
	if v := c.info.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

func (c *frame) ident(id *ast.Ident) operand {
	switch obj := c.info.Uses[id].(type) {
	case *types.Nil:
		return operand{typ: types.Typ[types.UntypedNil], mode: isZero}
	case *types.Var:
		if !syntax.IsGlobal(obj) {
			return c.local(obj)
		}
		c.typeOf(id)
		c.at(id.Pos())
		return c.global(obj)
	case *types.Func:
		fn := c.declared(obj, c.fn.env.list(c.info.Instances[id].TypeArgs))
		return operand{typ: fn.env.subst(fn.sig), mode: knownFunc, code: closure{fn: fn}}
	}
	c.refuseUntyped(id)
	return operand{}
}

func (c *frame) selector(e *ast.SelectorExpr) operand {
	sel := c.info.Selections[e]
	if c.typeOf(e); sel == nil {
		return c.ident(e.Sel)
	}
	switch sel.Kind() {
	case types.MethodVal:
		return c.methodValue(e)
	case types.MethodExpr:
		return c.methodExpr(e)
	}
	if embedded, ok := c.unpin(e.Sel); ok { // See protectSelector.
		c.at(e.Sel.Pos())
		return c.follow(embedded[0], embedded[0].path)
	}
	x := c.expr(e.X)
	c.at(e.Sel.Pos())
	return c.follow(x, sel.Index())
}

// follow selects fields, looking through pointers.
func (c *frame) follow(x operand, path []int) operand {
	for _, i := range path {
		x = c.member(c.indirect(x), i)
	}
	return x
}

func (c *frame) index(e *ast.IndexExpr) operand {
	if generic := syntax.Generic(c.info, e); generic != e {
		return c.expr(generic)
	}
	c.typeOf(e)
	x := c.indirect(c.expr(e.X))
	if is[*types.Map](x.typ) {
		c.refuse(e.Pos(), "a map", hintMap)
	}
	if !is[*types.Array](x.typ) {
		x = c.read(x)
	} else if i, ok := c.constantInt(e.Index); ok && i < x.typ.Underlying().(*types.Array).Len() {
		c.at(e.Lbrack)
		return c.member(x, int(i))
	} else if x.mode == atIndex {
		x.v, x.mode = c.address(x), atRef
	}
	i := c.load(c.expr(e.Index))
	c.at(e.Lbrack)
	return c.element(x, i)
}

func (c *frame) slice(e *ast.SliceExpr) operand {
	t := c.typeOf(e)
	x := c.indirect(c.expr(e.X))
	var view build.Value
	if is[*types.Array](x.typ) {
		c.at(e.Lbrack)
		x.maybeNil = false // The view op checks.
		view = c.f.View(c.coreType(t), c.address(x))
	} else {
		view = c.load(x)
	}
	if e.Low == nil && e.High == nil {
		return value(t, view)
	}
	args := []build.Value{view, c.f.Int(0), {}}
	if e.Low != nil {
		args[1] = c.load(c.expr(e.Low))
	}
	if e.High != nil {
		args[2] = c.load(c.expr(e.High))
	} else {
		args[2] = c.f.Len(view)
	}
	if e.Max != nil {
		args = append(args, c.load(c.expr(e.Max)))
	}
	c.at(e.Lbrack)
	return value(t, c.f.Op(op.Reslice, args...))
}

func (c *frame) unary(e *ast.UnaryExpr) operand {
	if e.Op == token.ARROW {
		c.refuse(e.Pos(), "a channel", hintThreads)
	}
	t, x := c.typeOf(e), c.expr(e.X)
	if e.Op == token.AND {
		if _, literal := ast.Unparen(e.X).(*ast.CompositeLit); literal {
			return value(t, c.inNewMemory(x))
		}
		return value(t, c.address(x))
	}
	v := c.load(x)
	c.at(e.Pos())
	switch {
	case e.Op == token.ADD:
		return value(t, v)
	case isBasic(t, types.IsComplex):
		re, im := c.parts(v)
		return value(t, c.f.Make(nil, c.f.Neg(re), c.f.Neg(im)))
	case e.Op == token.SUB:
		return value(t, c.f.Neg(v))
	}
	return value(t, c.f.Not(v))
}

func (c *frame) binary(e *ast.BinaryExpr) operand {
	t := c.typeOf(e)
	if e.Op.Precedence() == token.EQL.Precedence() {
		x := c.read(c.borrowed(e.X))
		y := c.read(c.borrowed(e.Y))
		c.at(e.OpPos)
		c.noteComparison(e.X, e.Y)
		return value(t, c.compare(e.Op, x, y))
	}
	if isBasic(t, types.IsString) {
		c.refuse(e.OpPos, "string concatenation", hintString)
	}
	x := c.read(c.expr(e.X))
	y := c.rightOperand(e.Op, e.Y)
	c.at(e.OpPos)
	if x.known && y.known && isBasic(t, types.IsInteger) && e.Op != token.AND_NOT {
		if bits, fault := op.Eval(operators[e.Op], c.coreType(t).Kind(), c.coreType(y.typ).Kind(), x.bits, y.bits); fault == op.NoFault {
			return c.scalar(t, bits)
		}
	}
	return value(t, c.arithmetic(e.Op, t, c.load(x), c.load(y)))
}

// rightOperand gives a constant shift count, which may be untyped and huge, the type uint.
func (c *frame) rightOperand(operator token.Token, e ast.Expr) operand {
	if v := c.info.Types[e].Value; v != nil && (operator == token.SHL || operator == token.SHR) {
		return c.scalar(types.Typ[types.Uint], constantBits(op.U64, v))
	}
	return c.read(c.expr(e))
}

var operators = map[token.Token]op.Op{
	token.ADD: op.Add, token.SUB: op.Sub, token.MUL: op.Mul, token.QUO: op.Div, token.REM: op.Rem,
	token.AND: op.And, token.OR: op.Or, token.XOR: op.Xor, token.SHL: op.ShlGo, token.SHR: op.ShrGo,
	token.EQL: op.Eq, token.NEQ: op.Ne, token.LSS: op.Lt, token.LEQ: op.Le, token.GTR: op.Gt, token.GEQ: op.Ge,
}

func (c *frame) arithmetic(operator token.Token, t types.Type, x, y build.Value) build.Value {
	switch {
	case isBasic(t, types.IsComplex):
		return c.complexArithmetic(operator, x, y)
	case operator == token.AND_NOT:
		return c.f.And(x, c.f.Not(y))
	}
	return c.f.Emit(operators[operator], 0, c.coreType(t), x, y)
}
