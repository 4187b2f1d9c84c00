// Package expr translates Go's expressions. It is the second pass that package order describes.
// A Linker supplies what is declared outside the function being translated.
package expr

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/local"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/order"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

type Linker interface {
	// Call calls a known function, given what it captures and arguments that have been read.
	Call(fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand
	// CallValue calls a function value that is known only at run time.
	CallValue(sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand
	// CallMethod calls a method of the interface value x.
	CallMethod(x operand.Operand, method *types.Func, args []operand.Operand) []operand.Operand
	// FormatError returns an error as the verb v, s or w formats it, in a program that stands alone and uses the heap.
	FormatError(err operand.Operand, verb byte) build.Value
	// Compiles reports whether a function is in the subset, with all that it reaches.
	Compiles(fn *function.Func) bool
	// Global returns a package-level variable.
	Global(v *types.Var) operand.Operand
	// IsDeclaredError reports whether a package-level variable always holds an error of its own.
	IsDeclaredError(v *types.Var) bool
}

// Tables are what the expressions of all the functions of a program add to.
type Tables struct {
	Data        *constdata.Pool
	Errors      *errorvalue.Messages
	Comparisons *compare.Log
	Refusals    *refusal.List
	// Omitted holds the statements that trap instead of being translated, with the message.
	Omitted map[ast.Stmt]string
}

// A Translator emits the expressions of one function.
type Translator struct {
	scope    *typed.Scope
	f        *build.Func
	emit     *operand.Emitter
	locals   *local.Variables
	order    *order.Hoister
	comparer *compare.Comparer
	linker   Linker
	tables   Tables
}

// New returns a translator, and the hoister that runs the first pass for it.
func New(emit *operand.Emitter, locals *local.Variables, linker Linker, tables Tables) (*Translator, *order.Hoister) {
	tr := &Translator{
		scope: emit.Scope, f: emit.Func, emit: emit, locals: locals,
		comparer: compare.New(emit, tables.Comparisons), linker: linker, tables: tables,
	}
	tr.order = order.New(emit, tr)
	return tr, tr.order
}

// Expr is the second pass over an expression that has been hoisted.
func (tr *Translator) Expr(e ast.Expr) operand.Operand {
	if results, ok := tr.order.Take(e); ok {
		return results[0]
	}
	if tv := tr.scope.Info.Types[e]; tv.Value != nil {
		return tr.emit.Constant(e, tr.scope.TypeOf(e), tv.Value)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return tr.Expr(e.X)
	case *ast.Ident:
		return tr.ident(e)
	case *ast.SelectorExpr:
		return tr.selector(e)
	case *ast.IndexExpr:
		return tr.index(e)
	case *ast.IndexListExpr:
		return tr.Expr(e.X)
	case *ast.SliceExpr:
		return tr.slice(e)
	case *ast.StarExpr:
		tr.scope.TypeOf(e)
		p := tr.emit.Read(tr.Expr(e.X))
		tr.emit.At(e.Pos())
		return tr.emit.Deref(p)
	case *ast.UnaryExpr:
		return tr.unary(e)
	case *ast.BinaryExpr:
		return tr.binary(e)
	case *ast.CallExpr:
		return tr.conversion(e, false)
	case *ast.CompositeLit:
		return tr.composite(e, tr.scope.TypeOf(e))
	case *ast.FuncLit:
		return tr.locals.Close(e, nil)
	case *ast.TypeAssertExpr:
		return heapop.Assert(tr.emit, tr.asserted(e), tr.scope.TypeOf(e.Type))
	}
	tr.scope.RefuseUntyped(e)
	return operand.Operand{}
}

// asserted evaluates the operand of a type assertion.
func (tr *Translator) asserted(e *ast.TypeAssertExpr) operand.Operand {
	x := tr.emit.Read(tr.Expr(e.X))
	tr.emit.At(e.Lparen)
	tr.scope.RequireHeap("a type assertion")
	return x
}

// Values runs both passes over an expression that has several values: a call, or one that also says whether it succeeded.
func (tr *Translator) Values(e ast.Expr) []operand.Operand {
	switch e := ast.Unparen(e).(type) {
	case *ast.TypeAssertExpr:
		tr.order.Hoist(e.X)
		return heapop.TryAssert(tr.emit, tr.asserted(e), tr.scope.TypeOf(e.Type))
	case *ast.IndexExpr:
		return tr.emit.Lookup(tr.order.Full(e))
	case *ast.UnaryExpr:
		return heapop.Receive(tr.emit, tr.emit.Read(tr.order.Full(e.X)))
	}
	return tr.Call(ast.Unparen(e).(*ast.CallExpr))
}

func (tr *Translator) ident(id *ast.Ident) operand.Operand {
	switch obj := tr.scope.Info.Uses[id].(type) {
	case *types.Nil:
		return operand.Operand{Type: types.Typ[types.UntypedNil], Mode: operand.IsZero}
	case *types.Var:
		if !syntax.IsGlobal(obj) {
			return tr.locals.Get(obj)
		}
		tr.scope.TypeOf(id)
		tr.emit.At(id.Pos())
		return tr.linker.Global(obj)
	case *types.Func:
		fn := tr.scope.NamedFunc(id)
		return operand.Func(fn.Env.Subst(fn.Sig), fn)
	}
	tr.scope.RefuseUntyped(id)
	return operand.Operand{}
}

func (tr *Translator) selector(e *ast.SelectorExpr) operand.Operand {
	t, sel := tr.scope.TypeOf(e), tr.scope.Info.Selections[e]
	switch {
	case sel == nil:
		return tr.ident(e.Sel)
	case sel.Kind() == types.MethodVal:
		return tr.methodValue(e)
	case sel.Kind() == types.MethodExpr:
		return operand.Func(t, tr.scope.MethodExpr(e))
	}
	x, path := tr.order.FieldBase(e)
	tr.emit.At(e.Sel.Pos())
	return tr.emit.Follow(x, path)
}

func (tr *Translator) index(e *ast.IndexExpr) operand.Operand {
	if generic := syntax.Generic(tr.scope.Info, e); generic != e {
		return tr.Expr(generic)
	}
	tr.scope.TypeOf(e)
	x := tr.emit.Indirect(tr.Expr(e.X))
	if syntax.Is[*types.Map](x.Type) {
		x = tr.emit.Read(x)
		key := tr.emit.Read(tr.Expr(e.Index))
		tr.emit.At(e.Lbrack)
		return tr.emit.Entry(x, key)
	}
	if !syntax.Is[*types.Array](x.Type) {
		x = tr.emit.Read(x)
	} else if i, ok := tr.scope.ConstantInt(e.Index); ok && i < x.Type.Underlying().(*types.Array).Len() {
		tr.emit.At(e.Lbrack)
		return tr.emit.Member(x, int(i))
	} else if x.Mode == operand.AtIndex {
		x.Value, x.Mode = tr.emit.Address(x), operand.AtRef
	}
	i := tr.emit.Load(tr.Expr(e.Index))
	tr.emit.At(e.Lbrack)
	return tr.emit.Element(x, i)
}

func (tr *Translator) slice(e *ast.SliceExpr) operand.Operand {
	t := tr.scope.TypeOf(e)
	x := tr.emit.Indirect(tr.Expr(e.X))
	var view build.Value
	if syntax.Is[*types.Array](x.Type) {
		tr.emit.At(e.Lbrack)
		view = tr.emit.View(t, x)
	} else {
		view = tr.emit.Load(x)
	}
	if e.Low == nil && e.High == nil {
		return operand.Of(t, view)
	}
	args := []build.Value{view, tr.f.Int(0), {}}
	if e.Low != nil {
		args[1] = tr.emit.Load(tr.Expr(e.Low))
	}
	if e.High != nil {
		args[2] = tr.emit.Load(tr.Expr(e.High))
	} else {
		args[2] = tr.f.Len(view)
	}
	if e.Max != nil {
		args = append(args, tr.emit.Load(tr.Expr(e.Max)))
	}
	tr.emit.At(e.Lbrack)
	return operand.Of(t, tr.f.Op(op.Reslice, args...))
}

// composite evaluates a literal as a t.
func (tr *Translator) composite(e *ast.CompositeLit, t types.Type) operand.Operand {
	tr.emit.At(e.Pos())
	typ := tr.scope.CoreType(t)
	switch t.Underlying().(type) {
	case *types.Slice:
		return operand.Of(t, tr.f.View(typ, tr.emit.InNewMemory(tr.aggregate(e, tr.scope.BackingArray(e, t)))))
	case *types.Pointer: // &T is left out of an element of a []*T.
		return operand.Of(t, tr.emit.InNewMemory(tr.composite(e, syntax.Elem(t))))
	case *types.Map:
		m := operand.Of(t, heapop.Make(tr.emit, t, []operand.Operand{tr.emit.Scalar(types.Typ[types.Int], uint64(len(e.Elts)))}))
		for _, element := range e.Elts {
			pair := element.(*ast.KeyValueExpr)
			tr.order.Hoist(pair)
			entry := tr.emit.Entry(m, tr.emit.Read(tr.Expr(pair.Key)))
			tr.emit.Store(entry, tr.emit.Assignable(tr.Expr(pair.Value), entry.Type))
		}
		return m
	}
	return tr.aggregate(e, t)
}

// aggregate evaluates the literal of a struct or array of type t.
func (tr *Translator) aggregate(e *ast.CompositeLit, t types.Type) operand.Operand {
	typ := tr.scope.CoreType(t)
	plain := !tr.scope.Types.Refs.In(t) && (tr.scope.Types.Mode == typemap.HeapFree || !typ.HasPointers())
	switch {
	case len(e.Elts) == 0:
		return tr.emit.Zero(t)
	case (typemap.IsLarge(typ) || syntax.Is[*types.Array](t) && typ.NumWords() > 4) && plain && constdata.IsStatic(tr.scope, e):
		return operand.Data(t, tr.tables.Data.Aggregate(tr.scope, e, t))
	case typemap.IsLarge(typ):
		x := tr.emit.Allocate(t)
		for i, element := range tr.scope.Elements(e, t) {
			member := tr.emit.Read(tr.emit.Assignable(tr.Expr(element), syntax.Member(t, i)))
			tr.emit.Store(tr.emit.Member(x, i), member)
		}
		return x
	}
	members := make([]build.Value, typ.NumFields())
	for i, element := range tr.scope.Elements(e, t) {
		tr.emit.At(element.Pos())
		members[i] = tr.emit.Load(tr.emit.Assignable(tr.Expr(element), tr.scope.MemberType(t, i)))
	}
	for i := range members {
		if members[i] == (build.Value{}) {
			members[i] = tr.f.Zero(typ.Field(i).Type)
		}
	}
	return operand.Of(t, tr.f.Make(typ, members...))
}
