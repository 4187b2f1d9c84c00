package expr

import (
	"go/ast"
	"go/types"
	"unicode/utf8"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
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
	case types.IsInterface(to) || syntax.IsNil(from):
	case syntax.IsUnsafePointer(to) != syntax.IsUnsafePointer(from):
		if syntax.IsBasic(to, types.IsInteger) || syntax.IsBasic(from, types.IsInteger) {
			return tr.convertAddress(e, x, to)
		}
		return heapop.Convert(tr.emit, x, to)
	case syntax.IsBasic(to, types.IsString) && syntax.IsBytes(from) && (borrow || tr.scope.Fn.Src.Library):
		return operand.Of(to, tr.f.View(core.String, tr.emit.Load(x)))
	case syntax.IsBasic(to, types.IsString) && !syntax.IsBasic(from, types.IsString):
		return tr.convertText(x, to)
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

// convertText makes a string of bytes, runes or an integer, or makes bytes or runes of a string.
func (tr *Translator) convertText(x operand.Operand, to types.Type) operand.Operand {
	tr.scope.RequireHeap("converting " + tr.scope.Funcs.TypeName(x.Type) + " to " + tr.scope.Funcs.TypeName(to))
	switch {
	case syntax.IsBytes(x.Type):
		return operand.Of(to, tr.f.Concat(tr.emit.Load(x)))
	case syntax.IsBytes(to):
		return heapop.Bytes(tr.emit, x, to)
	case tr.scope.Types.Mode == typemap.Linked && !syntax.IsBasic(x.Type, types.IsInteger):
		return heapop.Convert(tr.emit, x, to)
	case syntax.Is[*types.Slice](to):
		return tr.emit.Assignable(tr.CallLibrary("unicode/utf8", "runesOf", x)[0], to)
	case syntax.Is[*types.Slice](x.Type):
		return tr.emit.Assignable(tr.CallLibrary("unicode/utf8", "stringOf", x)[0], to)
	}
	// As a uint64, an integer that is no rune is too large.
	code := tr.f.Min(tr.convertNumber(core.U64, tr.emit.Load(x)), tr.f.Const(core.U64, utf8.MaxRune+1))
	r := operand.Of(types.Typ[types.Rune], tr.f.Convert(core.I32, code))
	if tr.scope.Types.Mode == typemap.Linked {
		return heapop.Convert(tr.emit, r, to)
	}
	return tr.emit.Assignable(tr.CallLibrary("unicode/utf8", "stringOfRune", r)[0], to)
}

// sliceOfString evaluates []byte(s) or []rune(s). The bytes of a constant need no heap.
func (tr *Translator) sliceOfString(e *ast.CallExpr, to types.Type) operand.Operand {
	s, ok := tr.scope.ConstantString(e.Args[0])
	if !ok || !syntax.IsBytes(to) {
		x := tr.emit.Read(tr.Expr(e.Args[0]))
		tr.emit.At(e.Pos())
		return tr.convertText(x, to)
	}
	tr.emit.At(e.Pos())
	view := tr.f.View(tr.scope.CoreType(to), tr.emit.Allocate(types.NewArray(syntax.Elem(to), int64(len(s)))).Value)
	tr.f.Copy(view, tr.f.String(s))
	return operand.Of(to, view)
}
