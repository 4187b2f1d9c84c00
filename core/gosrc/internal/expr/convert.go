package expr

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// Borrowed evaluates e for a use that is over before anything is written, so
// that a conversion between string and []byte need not copy.
func (tr *Translator) Borrowed(e ast.Expr) operand.Operand {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && tr.scope.Info.Types[call.Fun].IsType() && tr.scope.Info.Types[call].Value == nil {
		if !tr.order.IsPinned(call) {
			return tr.conversion(call, true)
		}
	}
	return tr.Expr(e)
}

// conversion evaluates T(x). With borrow set, string(bytes) may share the bytes.
func (tr *Translator) conversion(e *ast.CallExpr, borrow bool) operand.Operand {
	to, from := tr.scope.TypeOf(e), tr.scope.TypeOf(e.Args[0])
	if syntax.Is[*types.Slice](to) && syntax.IsBasic(from, types.IsString) {
		return tr.sliceOfString(e, to)
	}
	x := tr.emit.Read(tr.Expr(e.Args[0]))
	tr.emit.At(e.Pos())
	t := tr.scope.CoreType(to)
	switch {
	case syntax.IsBasic(to, types.IsString) && !syntax.IsBasic(from, types.IsString):
		if !syntax.IsBytes(from) || !borrow && !tr.scope.Fn.Src.Library {
			tr.scope.Refuse(e.Pos(), "converting "+tr.scope.Funcs.TypeName(from)+" to a string that is kept", refusal.HintString)
		}
		return operand.Of(to, tr.f.View(core.String, tr.emit.Load(x)))
	case syntax.IsBasic(to, types.IsComplex) && !syntax.IsBasic(from, types.IsComplex): // A constant is converted to a type parameter.
		part := t.Field(0).Type
		return operand.Of(to, tr.f.Make(t, tr.convertNumber(part, tr.emit.Load(x)), tr.f.Zero(part)))
	case syntax.IsBasic(from, types.IsComplex) && !syntax.IsBasic(to, types.IsComplex): // So is this, and it has no imaginary part.
		return operand.Of(to, tr.convertNumber(t, tr.f.Extract(tr.emit.Load(x), 0)))
	case syntax.IsBasic(to, types.IsComplex):
		return operand.Of(to, tr.resize(t, tr.emit.Load(x)))
	case x.Known && syntax.IsBasic(from, types.IsInteger) && t.Kind().IsInt():
		return tr.emit.Scalar(to, t.Kind().Wrap(x.Bits))
	case syntax.IsBasic(to, types.IsNumeric):
		return operand.Of(to, tr.convertNumber(t, tr.emit.Load(x)))
	case syntax.Is[*types.Slice](from) && t.Kind() == op.Ref:
		return operand.Of(to, tr.f.View(t, tr.emit.Load(x)))
	case syntax.Is[*types.Slice](from) && t.Kind() == op.Array && t.NumFields() == 0:
		return tr.emit.Zero(to)
	case syntax.Is[*types.Slice](from) && t.Kind() == op.Array:
		return operand.At(to, tr.f.View(core.RefTo(t), tr.emit.Load(x)))
	}
	return tr.emit.Assignable(x, to)
}

func (tr *Translator) convertNumber(to *core.Type, v build.Value) build.Value {
	if v.Type().Kind() == to.Kind() {
		return v
	}
	return tr.f.Convert(to, v)
}

// resize converts both parts of a complex number.
func (tr *Translator) resize(to *core.Type, z build.Value) build.Value {
	if to.Equal(z.Type()) || to.NumFields() != 2 {
		return z
	}
	re, im := compare.Parts(tr.f, z)
	return tr.f.Make(to, tr.f.Convert(to.Field(0).Type, re), tr.f.Convert(to.Field(0).Type, im))
}

// sliceOfString evaluates []byte(s), for a constant s.
func (tr *Translator) sliceOfString(e *ast.CallExpr, to types.Type) operand.Operand {
	s, ok := tr.scope.ConstantString(e.Args[0])
	if !ok || !syntax.IsBytes(to) {
		tr.scope.Refuse(e.Pos(), "converting a string to "+tr.scope.Funcs.TypeName(to), "it needs a heap; index or range over the string, or copy it into an array")
	}
	tr.emit.At(e.Pos())
	view := tr.f.View(tr.scope.CoreType(to), tr.emit.Allocate(types.NewArray(syntax.Elem(to), int64(len(s)))).Value)
	tr.f.Copy(view, tr.f.String(s))
	return operand.Of(to, view)
}
