package expr

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/intrinsic"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// Call runs both passes over a call that is no conversion, and returns its settled results.
func (tr *Translator) Call(e *ast.CallExpr) []operand.Operand {
	switch callee := syntax.Callee(tr.scope.Info, e).(type) {
	case *types.Builtin:
		return tr.builtin(e, callee)
	case *types.Func:
		if results, ok := tr.specialCall(e, callee); ok {
			return results
		}
	}
	sig := tr.scope.TypeOf(e.Fun).Underlying().(*types.Signature)
	sel, isMethod := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	isMethod = isMethod && tr.scope.IsMethod(sel)
	switch {
	case isMethod:
		tr.order.HoistReceiver(sel.X, e.Args)
	case tr.scope.HasCall(e.Fun):
		tr.order.Pin(e.Fun, tr.emit.Read(tr.order.Full(e.Fun)))
	default:
		tr.order.Hoist(e.Fun)
	}
	tr.order.HoistAs(e.Args, func(i int) types.Type {
		if last := sig.Params().Len() - 1; sig.Variadic() && i >= last && !e.Ellipsis.IsValid() {
			return syntax.Elem(sig.Params().At(last).Type())
		}
		return sig.Params().At(i).Type()
	})
	var args []operand.Operand
	var callee operand.Operand
	if isMethod && tr.scope.LateMethod(sel) == nil {
		fn, receiver := tr.selectMethod(sel)
		if fn == nil {
			receiver, args = tr.emit.Read(receiver), tr.arguments(e, sig, false)
			if tr.scope.Types.Mode != typemap.HeapFree {
				tr.emit.At(e.Lparen)
			}
			return tr.CallMethod(receiver, tr.scope.Info.Selections[sel].Obj(), args)
		}
		callee, args = operand.Func(sig, fn), append(args, tr.emit.Read(receiver))
	} else {
		callee = tr.emit.Read(tr.Expr(e.Fun))
	}
	args = append(args, tr.arguments(e, sig, callee.Mode == operand.KnownFunc && tr.onlyReads(callee.Code.Fn))...)
	tr.emit.At(e.Lparen)
	if callee.Mode != operand.KnownFunc {
		return tr.linker.CallValue(sig, tr.emit.Load(callee), args)
	}
	return tr.Invoke(callee.Code, callee.Env, args)
}

// Invoke calls a known function or method value with arguments that have been read.
func (tr *Translator) Invoke(code function.Closure, env []build.Value, args []operand.Operand) []operand.Operand {
	fn := code.Fn
	if code.Bound != nil {
		receiver := tr.emit.Passed(code.Bound, env[0])
		receiver.Fresh = false
		if code.Method != nil {
			return tr.linker.CallMethod(receiver, code.Method, args)
		}
		if !types.Identical(code.Bound, fn.ParamType(0)) {
			_, receiver = tr.findMethod(receiver, fn.Obj)
			receiver = tr.emit.Read(receiver)
		}
		env, args = nil, append([]operand.Operand{receiver}, args...)
	}
	tr.order.NoteCall(env, args)
	return tr.linker.Call(fn, env, args)
}

// CallMethod calls the method of x that has the name of declared.
func (tr *Translator) CallMethod(x operand.Operand, declared types.Object, args []operand.Operand) []operand.Operand {
	fn, receiver := tr.findMethod(x, declared)
	receiver = tr.emit.Read(receiver)
	if fn == nil {
		method, _ := tr.scope.LookUpMethod(receiver.Type, declared)
		return tr.linker.CallMethod(receiver, method, args)
	}
	return tr.linker.Call(fn, nil, append([]operand.Operand{receiver}, args...))
}

// CallLibrary calls a function of a built-in package on behalf of the translation itself.
func (tr *Translator) CallLibrary(path, name string, args ...operand.Operand) []operand.Operand {
	return tr.linker.Call(tr.scope.Funcs.Library(path, name), nil, args)
}

// onlyReads reports whether fn is one of the library's that neither keep nor change the text they are given.
func (tr *Translator) onlyReads(fn *function.Func) bool {
	if !fn.Src.Library || fn.Env != nil {
		return false
	}
	for v := range fn.Sig.Results().Variables() {
		if !syntax.IsBasic(v.Type(), types.IsNumeric|types.IsBoolean) {
			return false
		}
	}
	return !slices.ContainsFunc(fn.Params, func(v *types.Var) bool {
		return tr.scope.Types.Refs.In(v.Type()) || syntax.Is[*types.Signature](v.Type())
	})
}

// arguments evaluates a call's hoisted arguments, packing those of a variadic parameter.
func (tr *Translator) arguments(e *ast.CallExpr, sig *types.Signature, borrow bool) []operand.Operand {
	if borrow && len(e.Args) == sig.Params().Len() {
		for _, arg := range e.Args {
			tr.order.Pin(ast.Unparen(arg), tr.emit.Read(tr.Borrowed(arg)))
		}
	}
	args, fixed := tr.order.Operands(e.Args), sig.Params().Len()
	if sig.Variadic() && !e.Ellipsis.IsValid() {
		fixed--
		tr.emit.At(e.Lparen)
		args = append(args[:fixed], tr.pack(sig.Params().At(fixed).Type(), args[fixed:]))
	}
	for i := range fixed {
		tr.scope.Pos = e.Args[min(i, len(e.Args)-1)].Pos()
		args[i] = tr.emit.Assignable(args[i], sig.Params().At(i).Type())
	}
	return args
}

func (tr *Translator) pack(t types.Type, elems []operand.Operand) operand.Operand {
	if len(elems) == 0 {
		return tr.emit.Zero(t)
	}
	array := tr.emit.Allocate(types.NewArray(syntax.Elem(t), int64(len(elems))))
	for i, x := range elems {
		tr.emit.Store(tr.emit.Member(array, i), tr.emit.Assignable(x, syntax.Elem(t)))
	}
	return operand.Of(t, tr.f.View(tr.scope.CoreType(t), array.Value))
}

// selectMethod returns the method that e selects, and the receiver to pass it.
func (tr *Translator) selectMethod(e *ast.SelectorExpr) (*function.Func, operand.Operand) {
	x := tr.Expr(e.X)
	tr.emit.At(e.Sel.Pos())
	return tr.findMethod(x, tr.scope.Info.Selections[e].Obj())
}

// findMethod returns the method of x that has the name of declared, and the receiver to pass it.
// The method of an interface has no function.
func (tr *Translator) findMethod(x operand.Operand, declared types.Object) (*function.Func, operand.Operand) {
	method, path := tr.scope.LookUpMethod(x.Type, declared)
	x = tr.emit.Follow(x, path)
	tr.scope.CoreType(x.Type)
	if types.IsInterface(x.Type) {
		return nil, x
	}
	fn := tr.scope.Funcs.Method(method, x.Type)
	if !syntax.IsPointer(fn.ParamType(0)) {
		x = tr.emit.Indirect(x)
	} else if !syntax.IsPointer(x.Type) {
		x = operand.Of(fn.ParamType(0), tr.emit.Address(x))
	}
	return fn, x
}

// methodValue evaluates x.m without a call.
func (tr *Translator) methodValue(e *ast.SelectorExpr) operand.Operand {
	var x operand.Operand
	fn := tr.scope.LateMethod(e)
	if fn != nil {
		x = tr.Expr(e.X)
	} else {
		fn, x = tr.selectMethod(e)
	}
	if fn == nil {
		return tr.emit.Runtime.MethodValue(tr.emit, tr.emit.Read(x), tr.scope.Info.Selections[e].Obj().(*types.Func), tr.scope.TypeOf(e))
	}
	method := operand.Func(tr.scope.TypeOf(e), fn)
	method.Code.Bound, method.Env = x.Type, []build.Value{tr.emit.Pass(x)}
	if types.Identical(x.Type, fn.ParamType(0)) {
		method.Code.Bound = fn.ParamType(0) // Closures are told apart by ==.
	}
	return method
}

// Describe calls the Error or String method of x, unless that is outside the subset.
func (tr *Translator) Describe(method *types.Func, x operand.Operand) (text operand.Operand, ok bool) {
	if !syntax.IsPointer(x.Type) {
		return tr.describe(method, x)
	}
	x = tr.emit.Read(x)
	shown := orNil(tr.emit, x, method.Name(), func() build.Value {
		text, ok = tr.describe(method, x)
		if !ok {
			return tr.f.String("")
		}
		return tr.emit.Load(text)
	})
	if !ok {
		return x, false
	}
	return operand.Of(types.Typ[types.String], shown), true
}

func (tr *Translator) describe(method *types.Func, x operand.Operand) (text operand.Operand, ok bool) {
	fn, receiver := tr.findMethod(x, method)
	switch {
	case fn == nil && tr.scope.Types.Mode == typemap.HeapFree:
		return operand.Of(types.Typ[types.String], tr.tables.Errors.Text(tr.f, tr.scope.Position(tr.scope.Pos), tr.emit.Load(x))), true
	case fn == nil && tr.scope.Types.Mode == typemap.Heap && method.Name() == "Error":
		return operand.Of(types.Typ[types.String], tr.linker.FormatError(tr.emit.Assignable(x, syntax.ErrorType), 'v')), true
	case fn == nil:
		result := tr.f.Var("", tr.f.String("<nil>"))
		tr.f.If(tr.f.Not(tr.f.IsNil(tr.emit.Load(x))), func() { tr.f.Set(result, tr.emit.Load(tr.CallMethod(x, method, nil)[0])) })
		return operand.Of(types.Typ[types.String], tr.f.Get(result)), true
	}
	if !tr.linker.Compiles(fn) {
		return x, false
	}
	return tr.linker.Call(fn, nil, []operand.Operand{tr.emit.Read(receiver)})[0], true
}

// specialCall translates the library calls that depend on the syntax of their arguments.
func (tr *Translator) specialCall(e *ast.CallExpr, callee *types.Func) ([]operand.Operand, bool) {
	if callee.Pkg() == nil || !tr.scope.Funcs.SourceOf(callee).Library {
		return nil, false
	}
	numbered := tr.scope.Types.Mode == typemap.HeapFree // Errors are numbers.
	if message, ok := tr.scope.ErrorLiteral(e); ok && numbered {
		tr.tables.Errors.Table.MadeInFunction = true
		return []operand.Operand{operand.Of(syntax.ErrorType, tr.f.Const(core.Error, tr.tables.Errors.Table.Number(e, "", message)))}, true
	}
	_, name := tr.scope.LibraryName(e)
	if search, ok := strings.CutPrefix(name, "bytes."); ok && !tr.scope.Types.Refs.In(callee.Signature().Results()) && tr.convertsString(e.Args) {
		return tr.searchAsStrings(e, search), true
	}
	switch name {
	case "errors.Is":
		if !numbered {
			break
		}
		tr.order.HoistAll(e.Args)
		args := tr.order.Operands(e.Args)
		tr.emit.At(e.Lparen)
		tr.noteComparison(e.Args[0], e.Args[len(e.Args)-1])
		err, target := tr.emit.Assignable(args[0], syntax.ErrorType), tr.emit.Assignable(args[1], syntax.ErrorType)
		return []operand.Operand{operand.Of(tr.scope.TypeOf(e), errorvalue.Is(tr.f, tr.emit.Load(err), tr.emit.Load(target)))}, true
	case "unicode.table":
		t := tr.scope.TypeOf(e)
		table, _ := tr.scope.ConstantString(e.Args[0])
		return []operand.Operand{operand.Of(t, tr.emit.Data.UnicodeTable(tr.f, table, tr.scope.CoreType(t)))}, true
	case "fmt.Errorf", "fmt.Sprintf":
		return []operand.Operand{tr.format(e, name, name == "fmt.Errorf")}, true
	case "fmt.Sprint":
		tr.emit.At(e.Pos())
		intrinsic.Refuse(tr.scope, name)
	}
	return nil, false
}

func (tr *Translator) convertsString(args []ast.Expr) bool {
	return slices.ContainsFunc(args, func(e ast.Expr) bool {
		_, converts := tr.scope.WithoutBytesConversion(e)
		return converts
	})
}

// searchAsStrings calls the twin in package strings of a function of package bytes, so that []byte(s) needs no copy.
func (tr *Translator) searchAsStrings(e *ast.CallExpr, name string) []operand.Operand {
	list := slices.Clone(e.Args)
	for i, arg := range list {
		if s, converts := tr.scope.WithoutBytesConversion(arg); converts {
			list[i] = s
			tr.order.Pin(s, tr.emit.Read(tr.order.Full(s)))
		} else {
			tr.order.Hoist(arg)
		}
	}
	args := tr.order.Operands(list)
	tr.emit.At(e.Lparen)
	for i, arg := range args {
		if syntax.IsBytes(arg.Type) {
			args[i] = operand.Of(types.Typ[types.String], tr.f.View(core.String, tr.emit.Load(arg)))
		}
	}
	if name == "Equal" {
		name = "equal"
	}
	fn := tr.scope.Funcs.Library("strings", name)
	for i := range args {
		args[i] = tr.emit.Assignable(args[i], fn.ParamType(i))
	}
	return tr.linker.Call(fn, nil, args)
}
