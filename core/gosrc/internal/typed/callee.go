package typed

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/unseen"
)

// HasCall reports whether evaluating e makes a call, in which case even the length of an array is no constant.
func (sc *Scope) HasCall(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !sc.Info.Types[call.Fun].IsType() {
			found = found || sc.Info.Types[call].Value == nil
			return false
		}
		_, literal := n.(*ast.FuncLit)
		return !found && !literal
	})
	return found
}

// LibraryName returns a name such as "errors.New" if e calls a library function.
func (sc *Scope) LibraryName(e ast.Expr) (*ast.CallExpr, string) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if fn, ok := syntax.Callee(sc.Info, call).(*types.Func); ok && fn.Pkg() != nil && sc.Funcs.SourceOf(fn).Library {
			return call, fn.Pkg().Name() + "." + fn.Name()
		}
	}
	return nil, ""
}

// ErrorLiteral returns the message of an error that e makes from a constant.
func (sc *Scope) ErrorLiteral(e ast.Expr) (message string, ok bool) {
	call, name := sc.LibraryName(e)
	if name != "errors.New" && name != "fmt.Errorf" || len(call.Args) != 1 {
		return "", false
	}
	message, ok = sc.ConstantString(call.Args[0])
	return message, ok && (name == "errors.New" || !strings.Contains(message, "%"))
}

// IsMethod reports whether e selects a method of a value.
func (sc *Scope) IsMethod(e *ast.SelectorExpr) bool {
	sel := sc.Info.Selections[e]
	return sel != nil && sel.Kind() == types.MethodVal
}

// LookUpMethod finds a method again on the concrete type t, which may have been a type parameter.
// It also returns the embedded fields that lead to it.
func (sc *Scope) LookUpMethod(t types.Type, declared types.Object) (*types.Func, []int) {
	obj, path, _ := types.LookupFieldOrMethod(t, true, declared.Pkg(), declared.Name())
	method, ok := obj.(*types.Func)
	if !ok || unseen.MayShadow(t, declared.Name(), path) {
		sc.Refuse(sc.Pos, "the method "+declared.Name()+" of "+sc.Funcs.TypeName(t), "it may come from a type of a package that is not built in; "+refusal.HintHost)
	}
	return method, path[:len(path)-1]
}

// LateMethod returns the method that e selects, if its operand is of a type parameter and is not itself
// the receiver. Go then follows pointers and embedded fields each time that the method is called.
func (sc *Scope) LateMethod(e *ast.SelectorExpr) *function.Func {
	sel := sc.Info.Selections[e]
	if _, ok := types.Unalias(sel.Recv()).(*types.TypeParam); !ok {
		return nil
	}
	t := sc.TypeOf(e.X)
	sc.Pos = e.Sel.Pos()
	if fn := sc.ConcreteMethod(t, sel.Obj()); fn != nil && !types.Identical(fn.ParamType(0), t) {
		return fn
	}
	return nil
}

// ConcreteMethod returns the method of t that has the name of declared, or nil if it is an interface's.
func (sc *Scope) ConcreteMethod(t types.Type, declared types.Object) *function.Func {
	method, path := sc.LookUpMethod(t, declared)
	for _, i := range path {
		if syntax.IsPointer(t) {
			t = syntax.Elem(t)
		}
		t = syntax.Member(t, i)
	}
	if types.IsInterface(t) {
		return nil
	}
	return sc.Funcs.Method(method, t)
}

// NamedFunc returns the function, or the instance of one, that an identifier names.
func (sc *Scope) NamedFunc(id *ast.Ident) *function.Func {
	return sc.Funcs.Declared(sc.Info.Uses[id].(*types.Func), sc.Fn.Env.List(sc.Info.Instances[id].TypeArgs))
}

// MethodExpr returns T.m, which is the method as a function of its receiver.
func (sc *Scope) MethodExpr(e *ast.SelectorExpr) *function.Func {
	t, declared := sc.TypeOf(e.X), sc.Info.Selections[e].Obj()
	method, path := sc.LookUpMethod(t, declared)
	if len(path) == 0 && !types.IsInterface(t) {
		if fn := sc.Funcs.Method(method, t); types.Identical(fn.ParamType(0), t) {
			return fn
		}
	}
	sc.Refuse(e.Pos(), "the method expression "+types.ExprString(e), "name the type that the method is declared on, or write a function literal")
	return nil
}

// Literal returns the function of a literal, and whether it is new and so lacks its captures.
func (sc *Scope) Literal(e *ast.FuncLit) (fn *function.Func, made bool) {
	fn, made = sc.Funcs.Literal(sc.Fn, e, sc.literals+1, len(sc.Usage.Func(e).Free) > 0)
	if made {
		sc.Funcs.Expand(sc.Blame(e.Pos()))
		sc.literals++
	}
	return fn, made
}

// Number returns the number of a function where nothing is kept beside it, so it must capture nothing.
func (sc *Scope) Number(code function.Closure) uint64 {
	if code.Bound != nil || len(code.Fn.Captures) > 0 {
		sc.Refuse(sc.Pos, "a closure that captures variables in a package-level variable", "make it in the function that uses it")
	}
	return sc.Funcs.Number(code)
}

// StringMethod returns the Error or String method that package fmt would call on a t, or nil.
func (sc *Scope) StringMethod(t types.Type) *types.Func {
	for _, name := range []string{"Error", "String"} {
		obj, path, _ := types.LookupFieldOrMethod(t, false, nil, name)
		if fn, ok := obj.(*types.Func); ok && len(path) == 1 {
			if sig := fn.Signature(); sig.Params().Len() == 0 && sig.Results().Len() == 1 && sig.Results().At(0).Type() == types.Typ[types.String] {
				return fn
			}
		}
	}
	return nil
}
