package gosrc

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// assignable converts x to type t as an assignment does.
func (c *frame) assignable(x operand, t types.Type) operand {
	if x.typ == t {
		return x
	}
	c.coreType(t)
	if isError(t) && !isNil(x.typ) && !isError(x.typ) {
		c.refuse(c.pos, "using "+c.typeName(x.typ)+" as an error", "use a package-level errors.New, and return details as other results")
	}
	x.typ = t
	return x
}

// borrowed evaluates e for a use that is over before anything is written, so
// that a conversion between string and []byte need not copy.
func (c *frame) borrowed(e ast.Expr) operand {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && c.info.Types[call.Fun].IsType() && c.info.Types[call].Value == nil {
		if _, pinned := c.pinned[call]; !pinned {
			return c.conversion(call, true)
		}
	}
	return c.expr(e)
}

// withoutBytesConversion returns s for []byte(s), which ranging, len and copy may use in its place.
func (c *frame) withoutBytesConversion(e ast.Expr) (ast.Expr, bool) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && c.info.Types[call.Fun].IsType() {
		if isBytes(c.typeOf(call)) && isBasic(c.typeOf(call.Args[0]), types.IsString) {
			return call.Args[0], true
		}
	}
	return e, false
}

func isBytes(t types.Type) bool {
	return is[*types.Slice](t) && types.Identical(elemOf(t).Underlying(), types.Typ[types.Uint8])
}

// conversion evaluates T(x). With borrow set, string(bytes) may share the bytes.
func (c *frame) conversion(e *ast.CallExpr, borrow bool) operand {
	to, from := c.typeOf(e), c.typeOf(e.Args[0])
	if is[*types.Slice](to) && isBasic(from, types.IsString) {
		return c.sliceOfString(e, to)
	}
	x := c.read(c.expr(e.Args[0]))
	c.at(e.Pos())
	t := c.coreType(to)
	switch {
	case isBasic(to, types.IsString) && !isBasic(from, types.IsString):
		if !isBytes(from) || !borrow && !c.fn.src.Library {
			c.refuse(e.Pos(), "converting "+c.typeName(from)+" to a string that is kept", hintString)
		}
		return value(to, c.f.View(core.String, c.load(x)))
	case isBasic(to, types.IsComplex) && !isBasic(from, types.IsComplex): // A constant is converted to a type parameter.
		part := t.Field(0).Type
		return value(to, c.f.Make(t, c.convertNumber(part, c.load(x)), c.f.Zero(part)))
	case isBasic(from, types.IsComplex) && !isBasic(to, types.IsComplex): // So is this, and it has no imaginary part.
		return value(to, c.convertNumber(t, c.f.Extract(c.load(x), 0)))
	case isBasic(to, types.IsComplex):
		return value(to, c.resize(t, c.load(x)))
	case x.known && isBasic(from, types.IsInteger) && t.Kind().IsInt():
		return c.scalar(to, t.Kind().Wrap(x.bits))
	case isBasic(to, types.IsNumeric):
		return value(to, c.convertNumber(t, c.load(x)))
	case is[*types.Slice](from) && t.Kind() == op.Ref:
		return value(to, c.f.View(t, c.load(x)))
	case is[*types.Slice](from) && t.Kind() == op.Array && t.NumFields() == 0:
		return c.zero(to)
	case is[*types.Slice](from) && t.Kind() == op.Array:
		return memory(to, c.f.View(core.RefTo(t), c.load(x)))
	}
	return c.assignable(x, to)
}

func (c *frame) convertNumber(to *core.Type, v build.Value) build.Value {
	if v.Type().Kind() == to.Kind() {
		return v
	}
	return c.f.Convert(to, v)
}

// sliceOfString evaluates []byte(s), for a constant s.
func (c *frame) sliceOfString(e *ast.CallExpr, to types.Type) operand {
	s, ok := c.constantString(e.Args[0])
	if !ok || !isBytes(to) {
		c.refuse(e.Pos(), "converting a string to "+c.typeName(to), "it needs a heap; index or range over the string, or copy it into an array")
	}
	c.at(e.Pos())
	view := c.f.View(c.coreType(to), c.allocate(types.NewArray(elemOf(to), int64(len(s)))).v)
	c.f.Copy(view, c.f.String(s))
	return value(to, view)
}
