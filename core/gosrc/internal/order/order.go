// Package order evaluates the parts of a statement in the order that the gc compiler does.
//
// Go leaves open when variables are read relative to the calls in a statement.
// gc settles it in two passes, and so do we:
//
//  1. From left to right, it runs each call (of most builtins too), slice
//     expression, && and ||, and keeps the result in a temporary. So it does with a
//     value without an address that is compared or put in an interface, a callee that holds a
//     call, and a method value whose receiver depends on a type parameter. We hoist
//     such an expression, and pin its result to its syntax.
//  2. It evaluates the rest, which now has no side effects but traps.
//
// So in s[vm.sp-1] += vm.pop(), the index is computed after the pop.
// An Evaluator emits the code of expressions.
package order

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/usage"
	"github.com/residua/residua/core/op"
)

type Evaluator interface {
	// Expr is the second pass over e. It starts by asking Take for a pinned result.
	Expr(e ast.Expr) operand.Operand
	// Call runs both passes over a call that is no conversion.
	Call(e *ast.CallExpr) []operand.Operand
}

// A Hoister runs the first pass within one function, and holds its results until the second takes them.
type Hoister struct {
	scope *typed.Scope
	emit  *operand.Emitter
	exprs Evaluator

	pinned       map[ast.Expr][]operand.Operand
	doubtful     map[ast.Expr]int // the closureCalls when gc may have read it
	closureCalls int              // how many calls so far may have run a closure with captures
}

// New returns a hoister that holds nothing.
func New(emit *operand.Emitter, exprs Evaluator) *Hoister {
	return &Hoister{scope: emit.Scope, emit: emit, exprs: exprs, pinned: map[ast.Expr][]operand.Operand{}, doubtful: map[ast.Expr]int{}}
}

// Hoist is the first pass over e.
func (h *Hoister) Hoist(e ast.Expr) {
	switch e.(type) {
	case nil, *ast.Ident, *ast.BasicLit, *ast.FuncLit:
		return
	}
	if tv := h.scope.Info.Types[e]; tv.Value != nil || tv.IsType() {
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		h.Hoist(e.X)
	case *ast.SelectorExpr:
		h.Hoist(e.X)
		if h.scope.IsMethod(e) && h.hasGenericReceiver(e) {
			h.Pin(e, h.exprs.Expr(e))
		}
	case *ast.StarExpr:
		h.Hoist(e.X)
	case *ast.UnaryExpr:
		h.Hoist(e.X)
		if e.Op == token.ARROW {
			h.Pin(e, h.exprs.Expr(e))
		}
	case *ast.TypeAssertExpr:
		h.Hoist(e.X)
		if !h.scope.CoreType(h.scope.TypeOf(e.Type)).IsPointerShaped() {
			h.Pin(e, h.exprs.Expr(e))
		}
	case *ast.IndexExpr:
		h.Hoist(e.X)
		h.Hoist(e.Index)
	case *ast.KeyValueExpr:
		h.Hoist(e.Key)
		h.Hoist(e.Value)
	case *ast.CompositeLit:
		h.hoistElements(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			h.Pin(e, h.exprs.Expr(e))
		} else {
			h.Hoist(e.X)
			h.Hoist(e.Y)
			h.hoistCompared(e)
		}
	case *ast.SliceExpr:
		h.hoistSlice(e)
	case *ast.CallExpr:
		if !h.scope.Info.Types[e.Fun].IsType() {
			h.Pin(e, h.exprs.Call(e)...)
			return
		}
		h.HoistAs(e.Args, func(int) types.Type { return h.scope.TypeOf(e) })
		if syntax.Is[*types.Slice](h.scope.TypeOf(e)) && syntax.IsBasic(h.scope.TypeOf(e.Args[0]), types.IsString) {
			h.Pin(e, h.exprs.Expr(e))
		}
	}
}

// HoistAll is the first pass over a list.
func (h *Hoister) HoistAll(list []ast.Expr) {
	for _, e := range list {
		h.Hoist(e)
	}
}

// hoistSlice computes each bound in its turn, unless it is a plain variable.
func (h *Hoister) hoistSlice(e *ast.SliceExpr) {
	h.Hoist(e.X)
	for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if _, plain := ast.Unparen(bound).(*ast.Ident); bound != nil && !plain {
			h.Pin(bound, h.emit.Settle(h.Full(bound)))
		}
	}
	h.Pin(e, h.exprs.Expr(e))
}

// hoistCompared copies the structs or arrays that e compares, unless gc compares them where they are.
func (h *Hoister) hoistCompared(e *ast.BinaryExpr) {
	if e.Op != token.EQL && e.Op != token.NEQ {
		return
	}
	x, y := h.scope.TypeOf(e.X), h.scope.TypeOf(e.Y)
	if !syntax.Is[*types.Struct](x) && !syntax.Is[*types.Array](x) {
		return
	}
	if types.IsInterface(y) {
		return
	}
	if types.Identical(x, y) {
		h.hoistUnaddressable(e.X)
	} else {
		h.Pin(e.X, h.emit.Settle(h.exprs.Expr(e.X))) // It is converted to the type of the other.
	}
	h.hoistUnaddressable(e.Y)
}

// hoistUnaddressable copies a hoisted operand whose address gc needs, if it has none or may be in registers.
func (h *Hoister) hoistUnaddressable(e ast.Expr) {
	root := syntax.Outermost(h.scope.Info, e)
	if _, pinned := h.pinned[root]; pinned {
		return
	}
	v := syntax.Variable(h.scope.Info, root)
	switch {
	case v == nil && h.isIndirect(root):
	case v == nil:
		h.Pin(e, h.emit.Settle(h.exprs.Expr(e)))
	case syntax.IsGlobal(v) || h.scope.Usage.Of(v)&usage.Addressed != 0 || !fitsRegisters(h.scope.CoreType(h.scope.TypeOf(root))):
	case h.scope.Usage.Of(v).Shared():
		h.doubtful[e] = h.closureCalls
	case root != ast.Unparen(e):
		h.Pin(e, h.emit.Settle(h.exprs.Expr(e)))
	}
}

// isIndirect reports whether e, which is no part of a struct or array operand, is reached through a pointer or slice.
func (h *Hoister) isIndirect(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.StarExpr, *ast.SelectorExpr:
		return true
	case *ast.IndexExpr:
		return !syntax.IsBasic(h.scope.TypeOf(e.X), types.IsString) && !syntax.Is[*types.Map](h.scope.TypeOf(e.X))
	}
	return false
}

// fitsRegisters is gc's test of whether a variable need not be in memory.
func fitsRegisters(t *core.Type) bool {
	const mostFields, mostBytes = 4, 32
	if t.Size() == 0 {
		return true
	}
	if t.Size() > mostBytes || t.NumFields() > mostFields || t.Kind() == op.Array && t.NumFields() > 1 {
		return false
	}
	for i := range t.NumFields() {
		if !fitsRegisters(t.Field(i).Type) {
			return false
		}
	}
	return true
}

// hasGenericReceiver reports whether the type that a method is selected from depends on a type parameter.
func (h *Hoister) hasGenericReceiver(e *ast.SelectorExpr) bool {
	if h.scope.Fn.Env == nil {
		return false
	}
	sel := h.scope.Info.Selections[e]
	t := sel.Recv()
	if len(sel.Index()) > 1 {
		t = sel.Obj().(*types.Func).Signature().Recv().Type()
	}
	return !types.Identical(t, h.scope.Fn.Env.Subst(t))
}

// NoteCall is told of each call, by the env of its callee and its arguments.
func (h *Hoister) NoteCall(env []build.Value, args []operand.Operand) {
	if len(env) > 0 || slices.ContainsFunc(args, func(x operand.Operand) bool { return len(x.Env) > 0 }) {
		h.closureCalls++
	}
}

// Pin gives the second pass the results of e.
func (h *Hoister) Pin(e ast.Expr, results ...operand.Operand) { h.pinned[e] = results }

// IsPinned reports whether e has been evaluated.
func (h *Hoister) IsPinned(e ast.Expr) bool {
	_, pinned := h.pinned[e]
	return pinned
}

// Take removes and returns what was pinned to e, if anything. It refuses a captured variable that
// gc reads before or after a later call of a closure, depending on whether it inlines the closure.
func (h *Hoister) Take(e ast.Expr) ([]operand.Operand, bool) {
	if calls, ok := h.doubtful[e]; ok && calls != h.closureCalls {
		h.scope.Refuse(e.Pos(), "using a captured variable in this way before a call of a closure in the same statement",
			"Go leaves open which comes first; make the call in a statement of its own")
	}
	results, ok := h.pinned[e]
	delete(h.pinned, e)
	return results, ok
}

// Full runs both passes over an expression that stands alone.
func (h *Hoister) Full(e ast.Expr) operand.Operand {
	h.Hoist(e)
	return h.exprs.Expr(e)
}

// Operands is the second pass over a list, which may be one call with several results.
func (h *Hoister) Operands(list []ast.Expr) []operand.Operand {
	if len(list) == 1 {
		if results, ok := h.Take(ast.Unparen(list[0])); ok {
			return results
		}
	}
	results := make([]operand.Operand, len(list))
	for i, e := range list {
		results[i] = h.emit.Read(h.exprs.Expr(e))
	}
	return results
}
