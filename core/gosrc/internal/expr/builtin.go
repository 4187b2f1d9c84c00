package expr

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/panicmsg"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

// builtin runs both passes over a call of a built-in function.
func (tr *Translator) builtin(e *ast.CallExpr, builtin *types.Builtin) []operand.Operand {
	var result build.Value
	name := builtin.Name()
	evaluate := func() []operand.Operand {
		tr.order.HoistAs(e.Args, func(i int) types.Type {
			if name != "append" || i == 0 || e.Ellipsis.IsValid() {
				return nil
			}
			return syntax.Elem(tr.scope.TypeOf(e))
		})
		args := tr.order.Operands(e.Args)
		tr.emit.At(e.Pos())
		return args
	}
	if name == "len" || name == "cap" || name == "clear" {
		if t := tr.scope.TypeOf(e.Args[0]); syntax.Is[*types.Map](t) || syntax.Is[*types.Chan](t) {
			name = "in Go"
		}
	}
	switch name {
	case "panic":
		if tr.scope.Types.Mode == typemap.Linked && !tr.scope.Fn.Src.Library {
			heapop.Panic(tr.emit, evaluate()[0])
		} else {
			panicmsg.Raise(tr.emit, tr.order, tr, e)
		}
		return nil
	case "clear":
		tr.f.Clear(tr.emit.Load(evaluate()[0]))
		return nil
	case "len", "cap":
		result = tr.length(e.Args[0], name == "cap")
	case "make":
		result = tr.make(e)
	case "new":
		result = tr.newVariable(e)
	case "copy":
		result = tr.copyCall(e)
	case "min", "max", "real", "imag", "complex":
		result = tr.numericBuiltin(name, evaluate())
	case "append":
		tr.scope.Pos = e.Pos()
		tr.scope.RequireHeap("append")
		args := evaluate()
		result = heapop.Append(tr.emit, args[0], args[1:], e.Ellipsis.IsValid())
	case "delete":
		args := evaluate()
		tr.emit.Delete(tr.emit.Entry(args[0], args[1]))
		return nil
	case "recover":
		if tr.scope.Types.Mode == typemap.Linked { // Go defers only its own functions, so no panic has called this one.
			return []operand.Operand{tr.emit.Zero(tr.scope.TypeOf(e))}
		}
		tr.scope.Refuse(e.Pos(), "recover", "a panic reaches the caller as a trap")
	case "Offsetof":
		tr.scope.Refuse(e.Pos(), "unsafe.Offsetof in generic code", refusal.HintUnsafe)
	default:
		var results []types.Type
		if !tr.scope.Info.Types[e].IsVoid() {
			results = append(results, tr.scope.TypeOf(e))
		}
		return heapop.Builtin(tr.emit, builtin, evaluate(), results)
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

const maxFrameElements = 1024

// make evaluates make. A slice whose capacity is known starts in the function's frame.
func (tr *Translator) make(e *ast.CallExpr) build.Value {
	t := tr.scope.TypeOf(e)
	tr.emit.At(e.Pos())
	typ := tr.scope.CoreType(t)
	tr.order.HoistAll(e.Args[1:])
	sizes := tr.order.Operands(e.Args[1:])
	tr.emit.At(e.Pos())
	if !syntax.Is[*types.Slice](t) {
		return heapop.Make(tr.emit, t, sizes)
	}
	capacity := sizes[len(sizes)-1]
	// Where there is a heap, a bad length must trap as a size and not as a bound.
	small := capacity.Bits <= maxFrameElements && sizes[0].Known && sizes[0].Bits <= capacity.Bits
	if !capacity.Known || int64(capacity.Bits) < 0 || !small && tr.scope.Types.Mode != typemap.HeapFree {
		tr.scope.RequireHeap("make with a size that is not constant")
		return heapop.MakeSlice(tr.emit, typ.Elem(), tr.emit.Load(sizes[0]), tr.emit.Load(capacity))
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
