package expr

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/panicmsg"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// builtin runs both passes over a call of a built-in function.
func (tr *Translator) builtin(e *ast.CallExpr, name string) []operand.Operand {
	var result build.Value
	switch name {
	case "panic":
		panicmsg.Raise(tr.emit, tr.order, tr, e)
		return nil
	case "clear":
		x := tr.order.Full(e.Args[0])
		tr.emit.At(e.Pos())
		tr.scope.CoreType(x.Type)
		tr.f.Clear(tr.emit.Load(x))
		return nil
	case "len", "cap":
		result = tr.length(e.Args[0], name == "cap")
	case "make":
		result = tr.makeSlice(e)
	case "new":
		result = tr.newVariable(e)
	case "copy":
		result = tr.copyCall(e)
	case "min", "max", "real", "imag", "complex":
		tr.order.HoistAll(e.Args)
		args := tr.order.Operands(e.Args)
		tr.emit.At(e.Pos())
		result = tr.numericBuiltin(name, args)
	case "append":
		tr.scope.Refuse(e.Pos(), "append", "it may need a heap; reslice a buffer that has the capacity, and assign by index")
	case "delete":
		tr.scope.Refuse(e.Pos(), "a map", refusal.HintMap)
	case "close":
		tr.scope.Refuse(e.Pos(), "a channel", refusal.HintThreads)
	case "recover":
		tr.scope.Refuse(e.Pos(), "recover", "a panic reaches the caller as a trap")
	case "print", "println":
		tr.scope.Refuse(e.Pos(), name, refusal.HintHost)
	default:
		tr.scope.Refuse(e.Pos(), "unsafe."+name, refusal.HintUnsafe)
	}
	return []operand.Operand{operand.Of(tr.scope.TypeOf(e), result)}
}

func (tr *Translator) length(e ast.Expr, capacity bool) build.Value {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && !capacity && tr.scope.Info.Types[call.Fun].IsType() {
		if t := tr.scope.TypeOf(call); syntax.Is[*types.Slice](t) && syntax.IsBasic(tr.scope.TypeOf(call.Args[0]), types.IsString) {
			e = call.Args[0]
			if !syntax.IsBytes(t) {
				text := tr.emit.Read(tr.order.Full(e))
				return tr.emit.Load(tr.CallLibrary("unicode/utf8", "RuneCountInString", text)[0])
			}
		}
	}
	tr.order.Hoist(e)
	x := tr.emit.Read(tr.Borrowed(e))
	tr.emit.At(e.Pos())
	t := tr.scope.CoreType(x.Type)
	switch {
	case t.Kind() == op.Ref:
		return tr.f.Int(int64(t.Elem().NumFields()))
	case t.Kind() == op.Array:
		return tr.f.Int(int64(t.NumFields()))
	case capacity:
		return tr.f.Cap(tr.emit.Load(x))
	}
	return tr.f.Len(tr.emit.Load(x))
}

func (tr *Translator) copyCall(e *ast.CallExpr) build.Value {
	list := e.Args
	if len(list) == 2 {
		from, _ := tr.scope.WithoutBytesConversion(list[1])
		list = []ast.Expr{list[0], from}
	}
	tr.order.HoistAll(list)
	args := tr.emit.LoadAll(tr.order.Operands(list))
	tr.emit.At(e.Pos())
	return tr.f.Copy(args[0], args[1])
}

// makeSlice evaluates a make whose capacity is known, in the function's frame.
func (tr *Translator) makeSlice(e *ast.CallExpr) build.Value {
	t := tr.scope.TypeOf(e)
	tr.emit.At(e.Pos())
	typ := tr.scope.CoreType(t)
	tr.order.HoistAll(e.Args[1:])
	sizes := tr.order.Operands(e.Args[1:])
	capacity := sizes[len(sizes)-1]
	tr.emit.At(e.Pos())
	if !capacity.Known || int64(capacity.Bits) < 0 {
		tr.scope.Refuse(e.Pos(), "make with a size that is not constant", "it needs a heap; use an array of constant size, or a slice that the caller passes in")
	}
	view := tr.f.View(typ, tr.emit.Allocate(types.NewArray(syntax.Elem(t), int64(capacity.Bits))).Value)
	if len(sizes) == 2 {
		return tr.f.Reslice(view, tr.f.Int(0), tr.emit.Load(sizes[0]))
	}
	return view
}

func (tr *Translator) newVariable(e *ast.CallExpr) build.Value {
	t := syntax.Elem(tr.scope.TypeOf(e))
	tr.emit.At(e.Pos())
	if tr.scope.Info.Types[e.Args[0]].IsType() {
		return tr.emit.Allocate(t).Value
	}
	return tr.emit.InNewMemory(tr.emit.Assignable(tr.order.Full(e.Args[0]), t))
}

func (tr *Translator) numericBuiltin(name string, args []operand.Operand) build.Value {
	result := tr.emit.Load(args[0])
	switch name {
	case "real":
		return tr.f.Extract(result, 0)
	case "imag":
		return tr.f.Extract(result, 1)
	case "complex":
		return tr.f.Make(nil, result, tr.emit.Load(args[1]))
	}
	choose, beats := op.Min, token.LSS
	if name == "max" {
		choose, beats = op.Max, token.GTR
	}
	for _, x := range args[1:] {
		if syntax.IsBasic(x.Type, types.IsString) {
			result = tr.f.Select(tr.comparer.Compare(beats, x, operand.Of(x.Type, result)), tr.emit.Load(x), result)
		} else {
			result = tr.f.Op(choose, result, tr.emit.Load(x))
		}
	}
	return result
}
