package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// builtin runs both passes over a call of a built-in function.
func (c *frame) builtin(e *ast.CallExpr, name string) []operand {
	var result build.Value
	switch name {
	case "panic":
		c.panicCall(e)
		return nil
	case "clear":
		x := c.full(e.Args[0])
		c.at(e.Pos())
		c.coreType(x.typ)
		c.f.Clear(c.load(x))
		return nil
	case "len", "cap":
		result = c.length(e.Args[0], name == "cap")
	case "make":
		result = c.makeSlice(e)
	case "new":
		result = c.newVariable(e)
	case "copy":
		result = c.copyCall(e)
	case "min", "max", "real", "imag", "complex":
		c.hoistAll(e.Args)
		args := c.operands(e.Args)
		c.at(e.Pos())
		result = c.numericBuiltin(name, args)
	case "append":
		c.refuse(e.Pos(), "append", "it may need a heap; reslice a buffer that has the capacity, and assign by index")
	case "delete":
		c.refuse(e.Pos(), "a map", hintMap)
	case "close":
		c.refuse(e.Pos(), "a channel", hintThreads)
	case "recover":
		c.refuse(e.Pos(), "recover", "a panic reaches the caller as a trap")
	case "print", "println":
		c.refuse(e.Pos(), name, hintHost)
	default:
		c.refuse(e.Pos(), "unsafe."+name, "compiled code has no raw pointers; use a slice or a typed pointer")
	}
	return []operand{value(c.typeOf(e), result)}
}

func (c *frame) length(e ast.Expr, capacity bool) build.Value {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && !capacity && c.info.Types[call.Fun].IsType() {
		if t := c.typeOf(call); is[*types.Slice](t) && isBasic(c.typeOf(call.Args[0]), types.IsString) {
			if e = call.Args[0]; !isBytes(t) {
				text := c.read(c.full(e))
				return c.load(c.invoke(closure{fn: c.libraryFunc("unicode/utf8", "RuneCountInString")}, nil, []operand{text})[0])
			}
		}
	}
	c.hoist(e)
	x := c.read(c.borrowed(e))
	c.at(e.Pos())
	t := c.coreType(x.typ)
	switch {
	case t.Kind() == op.Ref:
		return c.f.Int(int64(t.Elem().NumFields()))
	case t.Kind() == op.Array:
		return c.f.Int(int64(t.NumFields()))
	case capacity:
		return c.f.Cap(c.load(x))
	}
	return c.f.Len(c.load(x))
}

func (c *frame) copyCall(e *ast.CallExpr) build.Value {
	list := e.Args
	if len(list) == 2 {
		from, _ := c.withoutBytesConversion(list[1])
		list = []ast.Expr{list[0], from}
	}
	c.hoistAll(list)
	args := c.loadAll(c.operands(list))
	c.at(e.Pos())
	return c.f.Copy(args[0], args[1])
}

// makeSlice evaluates a make whose capacity is known, in the function's frame.
func (c *frame) makeSlice(e *ast.CallExpr) build.Value {
	t := c.typeOf(e)
	c.at(e.Pos())
	typ := c.coreType(t)
	c.hoistAll(e.Args[1:])
	sizes := c.operands(e.Args[1:])
	capacity := sizes[len(sizes)-1]
	if c.at(e.Pos()); !capacity.known || int64(capacity.bits) < 0 {
		c.refuse(e.Pos(), "make with a size that is not constant", hintBuffer)
	}
	view := c.f.View(typ, c.allocate(types.NewArray(elemOf(t), int64(capacity.bits))).v)
	if len(sizes) == 2 {
		return c.f.Reslice(view, c.f.Int(0), c.load(sizes[0]))
	}
	return view
}

func (c *frame) newVariable(e *ast.CallExpr) build.Value {
	t := elemOf(c.typeOf(e))
	if c.at(e.Pos()); c.info.Types[e.Args[0]].IsType() {
		return c.allocate(t).v
	}
	return c.inNewMemory(c.assignable(c.full(e.Args[0]), t))
}

func (c *frame) numericBuiltin(name string, args []operand) build.Value {
	result := c.load(args[0])
	switch name {
	case "real":
		return c.f.Extract(result, 0)
	case "imag":
		return c.f.Extract(result, 1)
	case "complex":
		return c.f.Make(nil, result, c.load(args[1]))
	}
	choose, beats := op.Min, token.LSS
	if name == "max" {
		choose, beats = op.Max, token.GTR
	}
	for _, x := range args[1:] {
		if isBasic(x.typ, types.IsString) {
			result = c.f.Select(c.compare(beats, x, value(x.typ, result)), c.load(x), result)
		} else {
			result = c.f.Op(choose, result, c.load(x))
		}
	}
	return result
}
