package constdata

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

// IsStatic reports whether an expression can be laid out without running any code.
func IsStatic(sc *typed.Scope, e ast.Expr) bool {
	if tv := sc.Info.Types[e]; tv.Value != nil || tv.IsNil() {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.KeyValueExpr:
		return IsStatic(sc, e.Value)
	case *ast.CompositeLit:
		return !slices.ContainsFunc(e.Elts, func(e ast.Expr) bool { return !IsStatic(sc, e) })
	case *ast.UnaryExpr:
		_, literal := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && literal && IsStatic(sc, e.X)
	case *ast.FuncLit:
		return len(sc.Usage.Func(e).Free) == 0
	case *ast.CallExpr:
		_, isError := sc.ErrorLiteral(e)
		return isError && sc.Fn.Body == nil
	case *ast.SelectorExpr:
		if sc.IsMethod(e) {
			return false
		}
	}
	_, isFunc := sc.Info.Uses[syntax.Name(ast.Unparen(e))].(*types.Func)
	return isFunc
}

// Variable lays out a variable of type t whose initializer is static, or nil. An error in it gets the given name.
func (p *Pool) Variable(sc *typed.Scope, e ast.Expr, t types.Type, name string) *Object {
	l := &layout{p, sc, name}
	o := l.newObject(t)
	if e != nil {
		l.write(o, 0, e, t)
	}
	return o
}

// Aggregate lays out a static literal as the struct or array type t.
func (p *Pool) Aggregate(sc *typed.Scope, e *ast.CompositeLit, t types.Type) *Object {
	return (&layout{pool: p, scope: sc}).aggregate(e, t)
}

// A layout writes one static expression into objects.
type layout struct {
	pool  *Pool
	scope *typed.Scope
	name  string // of the errors that it makes
}

func (l *layout) newObject(t types.Type) *Object {
	return l.pool.newObject(l.scope.CoreType(t), l.scope.Here())
}

func (l *layout) aggregate(e *ast.CompositeLit, t types.Type) *Object {
	o := l.newObject(t)
	l.writeElements(o, 0, e, t)
	return o
}

// write lays out a static expression as a t.
func (l *layout) write(o *Object, offset int64, e ast.Expr, t types.Type) {
	l.scope.Pos = e.Pos()
	typ := l.scope.CoreType(t)
	l.scope.RequireAssignable(l.scope.TypeOf(e), t)
	if typ.Kind() == op.Interface && !l.scope.Info.Types[e].IsNil() {
		refusal.Fail(l.scope.Here(), errInterface)
	}
	if typ.Kind() == op.Opaque && !l.scope.Info.Types[e].IsNil() {
		l.scope.Refuse(e.Pos(), "a map", refusal.HintMap)
	}
	if v := l.scope.Info.Types[e].Value; v != nil {
		l.scope.ConstantType(e, t, v)
		l.writeConstant(o, offset, typ, v)
		return
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		l.write(o, offset, e.X, t)
	case *ast.CompositeLit:
		if !typ.Kind().IsView() {
			l.writeElements(o, offset, e, t)
		} else {
			o.putView(offset, typ, l.pointee(e, t))
		}
	case *ast.CallExpr:
		message, _ := l.scope.ErrorLiteral(e)
		o.put(offset, typ.Size(), l.pool.errors.Number(e, l.name, message))
	default:
		if !l.scope.Info.Types[e].IsNil() {
			o.put(offset, core.U64.Size(), l.scope.Number(function.Closure{Fn: l.function(e)}))
		}
	}
}

// function returns what a static expression of a function type stands for.
func (l *layout) function(e ast.Expr) *function.Func {
	if literal, ok := e.(*ast.FuncLit); ok {
		fn, _ := l.scope.Literal(literal)
		return fn
	}
	if sel, ok := e.(*ast.SelectorExpr); ok && l.scope.Info.Selections[sel] != nil {
		return l.scope.MethodExpr(sel)
	}
	return l.scope.NamedFunc(syntax.Name(e))
}

// pointee lays out what a literal of a slice or pointer type refers to.
func (l *layout) pointee(e *ast.CompositeLit, t types.Type) *Object {
	if syntax.Is[*types.Slice](t) {
		return l.aggregate(e, l.scope.BackingArray(e, t))
	}
	if !syntax.Is[*types.Slice](syntax.Elem(t)) {
		return l.aggregate(e, syntax.Elem(t))
	}
	target := l.newObject(syntax.Elem(t))
	target.putView(0, target.Type, l.pointee(e, syntax.Elem(t)))
	return target
}

func (l *layout) writeElements(o *Object, offset int64, e *ast.CompositeLit, t types.Type) {
	typ := l.scope.CoreType(t)
	for i, element := range l.scope.Elements(e, t) {
		l.write(o, offset+typ.Offset(i), element, l.scope.MemberType(t, i))
	}
}

func (l *layout) writeConstant(o *Object, offset int64, t *core.Type, v constant.Value) {
	switch t.Kind() {
	case op.String:
		if s := constant.StringVal(v); s != "" {
			text := l.pool.newObject(core.ArrayOf(len(s), core.U8), l.scope.Here())
			copy(text.bytes, s)
			o.putView(offset, t, text)
		}
	case op.Tuple:
		l.writeConstant(o, offset, t.Field(0).Type, constant.Real(v))
		l.writeConstant(o, offset+t.Offset(1), t.Field(1).Type, constant.Imag(v))
	default:
		o.put(offset, t.Size(), typemap.Bits(t.Kind(), v))
	}
}
