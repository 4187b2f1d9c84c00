package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// compare applies a comparison operator to operands that have been read.
func (c *frame) compare(operator token.Token, x, y operand) build.Value {
	if isNil(x.typ) {
		x, y = y, x
	}
	switch {
	case !isNil(y.typ) && isBasic(x.typ, types.IsInteger|types.IsFloat|types.IsBoolean):
		return c.f.Op(operators[operator], c.load(x), c.load(c.assignable(y, x.typ)))
	case operator == token.EQL:
		return c.equal(x, y)
	case operator == token.NEQ:
		return c.f.Not(c.equal(x, y))
	}
	return c.f.Op(operators[operator], c.f.Compare(c.load(x), c.load(y)), c.f.Int(0))
}

// noteComparison records a comparison of errors whose result rests on the identity of neither nil nor a package-level error.
func (c *frame) noteComparison(x, y ast.Expr) {
	isFixed := func(e ast.Expr) bool {
		v := syntax.Variable(c.info, e)
		return v != nil && syntax.IsGlobal(v) && c.isErrorLiteral(v) || isNil(c.typeOf(e))
	}
	if isError(c.typeOf(x)) && !isFixed(x) && !isFixed(y) {
		c.comparesErrors = c.blame(c.pos)
	}
}

func (c *frame) equal(x, y operand) build.Value {
	if isNil(y.typ) {
		return c.equalsNil(x)
	}
	if types.IsInterface(y.typ) {
		x, y = y, x
	}
	y = c.assignable(y, x.typ)
	t := c.coreType(x.typ)
	switch {
	case t.Kind().IsScalar():
		return c.f.Eq(c.load(x), c.load(y))
	case t.Kind() == op.String:
		return c.f.Equal(c.load(x), c.load(y))
	case t.Kind() == op.Ref && t.Elem().Size() == 0:
		c.refuse(c.pos, "comparing pointers to values of size zero", "Go leaves the result open; give the type a field")
	case t.Kind() == op.Ref:
		c.comparesPointers = append(c.comparesPointers, pointerComparison{c.blame(c.pos), t.Elem()})
		return c.f.Same(c.load(x), c.load(y))
	case t.Kind() == op.Tuple:
		a, b := c.parts(c.load(x))
		p, q := c.parts(c.load(y))
		return c.f.And(c.f.Eq(a, p), c.f.Eq(b, q))
	case t.Kind() == op.Array && isLarge(t):
		return c.equalArrays(t, x, y)
	}
	all := c.f.Bool(true)
	for i := range t.NumFields() {
		if t.Field(i).Name != "_" {
			all = c.f.And(all, c.equalMembers(c.member(x, i), c.member(y, i)))
		}
	}
	return all
}

func (c *frame) equalMembers(x, y operand) build.Value {
	if isError(x.typ) {
		c.comparesErrors = c.blame(c.pos)
	}
	return c.equal(c.read(x), c.read(y))
}

func (c *frame) equalsNil(x operand) build.Value {
	switch t := c.coreType(x.typ); {
	case x.mode == knownFunc:
		return c.f.Bool(false)
	case t.Kind().IsView():
		return c.f.IsNil(c.load(x))
	default:
		return c.f.Eq(c.load(x), c.f.Zero(t))
	}
}

func (c *frame) equalArrays(t *core.Type, x, y operand) build.Value {
	x, y = memory(x.typ, c.address(x)), memory(y.typ, c.address(y))
	if t.Elem().Kind() == op.U8 {
		return c.f.Equal(c.f.View(core.String, x.v), c.f.View(core.String, y.v))
	}
	f := c.f
	next, end := f.Var("", f.Int(0)), f.Int(int64(t.NumFields()))
	header, body, step, done := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
	f.Start(header)
	i := f.Get(next)
	f.Branch(f.Lt(i, end), body, done)
	f.Start(body)
	f.Branch(c.equalMembers(c.element(x, i), c.element(y, i)), step, done)
	f.Start(step)
	f.Set(next, f.Add(i, f.Int(1)))
	f.Goto(header)
	f.Start(done)
	return f.Eq(i, end)
}
