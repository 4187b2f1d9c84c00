package order

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
	"github.com/residua/residua/core/op"
)

// HoistAs is the first pass over a list whose members are then assigned to the types that typeOf gives, which may be nil.
func (h *Hoister) HoistAs(list []ast.Expr, typeOf func(i int) types.Type) {
	for i, e := range list {
		h.Hoist(e)
		if h.scope.Types.Mode == typemap.HeapFree {
			continue
		}
		if to := typeOf(i); to != nil && types.IsInterface(to) {
			h.HoistBoxed(e)
		}
	}
}

// HoistBoxed follows the first pass over an operand that is put in an interface. Unless it is a string, a slice,
// or a word of two, four or eight bytes that is no pointer, gc needs its address for that.
func (h *Hoister) HoistBoxed(e ast.Expr) {
	if tv := h.scope.Info.Types[e]; tv.Value != nil || tv.IsNil() || syntax.Is[*types.Tuple](h.scope.TypeOf(e)) || types.IsInterface(h.scope.TypeOf(e)) {
		return
	}
	t, err := h.scope.Types.Of(h.scope.TypeOf(e))
	if err != nil {
		return // The second pass refuses it.
	}
	sole := t
	for sole.NumFields() == 1 {
		sole = sole.Field(0).Type
	}
	alignment := core.TupleOf(core.U8, t).Offset(1)
	isWord := !t.HasPointers() && t.Size() > 1 && t.Size() == alignment
	if !isWord && sole.Kind() != op.String && sole.Kind() != op.Slice {
		h.hoistUnaddressable(ast.Unparen(e))
	}
}

// HoistReceiver is the first pass over the operand of a method that is called. gc turns I(x).m() into
// I(x).(T).m(), for x of type T, so x is read as early as the operand of that assertion would be.
func (h *Hoister) HoistReceiver(e ast.Expr, args []ast.Expr) {
	h.Hoist(e)
	if h.mayBeDevirtualized(e) && slices.ContainsFunc(args, h.scope.HasCall) {
		h.scope.Refuse(e.Pos(), "calling a method of an interface variable that a closure assigns, with a call among the arguments",
			"Go leaves open whether the variable is read first; make that call in a statement of its own")
	}
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !h.scope.Info.Types[call.Fun].IsType() || !types.IsInterface(h.scope.TypeOf(call)) {
		return
	}
	if from := h.scope.TypeOf(call.Args[0]); !types.IsInterface(from) && !syntax.IsNil(from) && !h.scope.CoreType(from).IsPointerShaped() {
		h.Pin(call, h.exprs.Expr(call))
	}
}

// mayBeDevirtualized reports whether a receiver is a local interface variable that a call may change. gc reads that before
// the arguments if it can tell the type that it holds, which depends on what it inlines, and otherwise after them.
func (h *Hoister) mayBeDevirtualized(e ast.Expr) bool {
	e = ast.Unparen(e)
	if !types.IsInterface(h.scope.TypeOf(e)) {
		return false
	}
	if call, ok := e.(*ast.CallExpr); ok && h.scope.Info.Types[call.Fun].IsType() {
		return h.mayBeDevirtualized(call.Args[0])
	}
	v := syntax.Variable(h.scope.Info, e)
	return v != nil && h.scope.Usage.Of(v)&usage.Swapped != 0
}

// hoistElements is the first pass over the literal of a struct, array or slice.
func (h *Hoister) hoistElements(e *ast.CompositeLit) {
	if h.scope.Types.Mode == typemap.HeapFree {
		h.HoistAll(e.Elts)
		return
	}
	t := h.scope.TypeOf(e)
	if syntax.IsPointer(t) {
		t = syntax.Elem(t)
	}
	if syntax.Is[*types.Map](t) {
		h.Pin(e, h.exprs.Expr(e)) // Each entry is a statement of its own.
		return
	}
	for i, element := range h.scope.Elements(e, t) {
		h.HoistAs([]ast.Expr{element}, func(int) types.Type { return syntax.Member(t, i) })
	}
}
