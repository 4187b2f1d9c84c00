package order

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// Protect orders an assignment to several hoisted targets as gc does; values is nil if they have been
// evaluated. It runs as single assignments from left to right, after computing whatever an earlier one
// of them might change. The rest is computed late, so that if it traps, earlier targets have been
// written. That makes gc's rough idea of "might change" part of the result.
//
// In i, s[i] = 1, i+2, both the index and i+2 are computed before i is written.
func (h *Hoister) Protect(targets, values []ast.Expr) {
	earlier := writes{order: h, scope: h.scope, variables: map[*types.Var]bool{}}
	for i, target := range targets {
		earlier.protectOperands(target)
		if values != nil {
			earlier.protect(values[i])
		}
		earlier.add(target)
	}
}

// HoistIndexes computes the indexes of a target that are more than variables, fields and elements, as gc does
// before the value. That shows only in which panic comes first, so it is left until the value may divide or shift.
func (h *Hoister) HoistIndexes(target, value ast.Expr) {
	w, divides := writes{order: h, scope: h.scope}, false
	ast.Inspect(value, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if _, literal := n.(*ast.FuncLit); !ok || literal || h.IsPinned(e) {
			return false
		}
		divides = divides || w.mayTrap(e)
		return !divides
	})
	if divides {
		h.hoistComputed(target)
	}
}

func (h *Hoister) hoistComputed(e ast.Expr) {
	if h.IsPinned(e) || h.scope.Info.Types[e].Value != nil {
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
	case *ast.ParenExpr:
		h.hoistComputed(e.X)
	case *ast.SelectorExpr:
		if !h.IsPinned(e.Sel) {
			h.hoistComputed(e.X)
		}
	case *ast.StarExpr:
		h.hoistComputed(e.X)
	case *ast.IndexExpr:
		h.hoistComputed(e.X)
		h.hoistComputed(e.Index)
	default:
		if hasIndex(e) {
			h.Pin(e, h.emit.Settle(h.exprs.Expr(e)))
		}
	}
}

func hasIndex(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.IndexExpr); ok {
			return true
		}
	}
	return false
}

// writes is what the earlier targets of an assignment may change.
type writes struct {
	order     *Hoister
	scope     *typed.Scope
	variables map[*types.Var]bool
	memory    bool
	visible   bool // memory that may outlive a trap
}

func (w *writes) add(target ast.Expr) {
	outer := syntax.Outermost(w.scope.Info, target)
	if id, ok := outer.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if v := syntax.Variable(w.scope.Info, outer); v == nil || w.scope.Usage.Of(v).Shared() {
		w.memory, w.visible = true, w.visible || v == nil
	} else {
		w.variables[v] = true
	}
}

// protectOperands protects the indexes and pointers that a target is found by.
func (w *writes) protectOperands(target ast.Expr) {
	for {
		target = ast.Unparen(target)
		outer := syntax.Container(w.scope.Info, target)
		switch e := target.(type) {
		case *ast.IndexExpr:
			if outer == nil || !syntax.Is[*types.Array](w.scope.TypeOf(e.X)) {
				outer = nil
				w.protect(e.X)
			}
			w.protect(e.Index)
		case *ast.StarExpr:
			w.protect(e.X)
		case *ast.SelectorExpr:
			if sel := w.scope.Info.Selections[e]; outer == nil && sel != nil {
				w.protectSelector(e)
			}
		}
		target = outer
		if outer == nil {
			return
		}
	}
}

// protectSelector protects the last pointer on the way to a field, which may be an embedded one.
func (w *writes) protectSelector(e *ast.SelectorExpr) {
	if embedded, _ := splitPath(w.scope, e); len(embedded) == 0 {
		w.protect(e.X)
	} else if w.memory || w.affects(e.X) {
		h := w.order
		h.Pin(e.Sel, h.emit.Settle(h.emit.Follow(h.exprs.Expr(e.X), embedded)))
	}
}

// splitPath divides the fields that e selects into those that lead to the last pointer, and the rest.
func splitPath(sc *typed.Scope, e *ast.SelectorExpr) (toPointer, rest []int) {
	path, last, t := sc.Info.Selections[e].Index(), 0, sc.TypeOf(e.X)
	for i, field := range path {
		if syntax.IsPointer(t) {
			last, t = i, syntax.Elem(t)
		}
		t = syntax.Member(t, field)
	}
	return path[:last], path[last:]
}

// FieldBase evaluates the operand that the selector of a field starts from, and returns the fields to follow.
// That is an embedded pointer if Protect has read one.
func (h *Hoister) FieldBase(e *ast.SelectorExpr) (operand.Operand, []int) {
	if pointer, ok := h.Take(e.Sel); ok {
		_, rest := splitPath(h.scope, e)
		return pointer[0], rest
	}
	return h.exprs.Expr(e.X), h.scope.Info.Selections[e].Index()
}

func (w *writes) protect(e ast.Expr) {
	if w.affects(e) {
		w.order.Pin(e, w.order.emit.Settle(w.order.exprs.Expr(e)))
	}
}

// affects reports whether gc computes e early.
func (w *writes) affects(e ast.Expr) bool {
	if !w.memory && len(w.variables) == 0 {
		return false
	}
	var surely, perhaps, traps bool
	ast.Inspect(e, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok || w.order.IsPinned(e) || surely {
			return !ok && !surely
		}
		if tv := w.scope.Info.Types[e]; tv.Value != nil || tv.IsType() {
			return false
		}
		v := syntax.Variable(w.scope.Info, e)
		if v == nil {
			surely, traps = w.memory && w.readsMemory(e), traps || w.mayTrap(e)
			return true
		}
		use := w.scope.Usage.Of(v)
		surely = w.variables[v] || w.memory && (syntax.IsGlobal(v) || use&usage.Addressed != 0)
		// Whether gc keeps these in memory depends on what it inlines.
		perhaps = perhaps || w.memory && (use.Shared() || w.isLarge(v))
		return true
	})
	if !surely && perhaps && traps && w.visible {
		w.scope.Refuse(e.Pos(), "a division or shift of a captured or large variable in an assignment to several places",
			"if it panics, Go leaves open what has been written; compute it in a statement of its own")
	}
	return surely || perhaps
}

func (w *writes) isLarge(v *types.Var) bool {
	t, err := w.scope.Types.Of(w.scope.Fn.Env.Subst(v.Type()))
	return err == nil && typemap.IsLarge(t)
}

func (w *writes) mayTrap(e ast.Expr) bool {
	b, ok := e.(*ast.BinaryExpr)
	if !ok || w.scope.Info.Types[b.Y].Value != nil || !syntax.IsBasic(w.scope.TypeOf(b), types.IsInteger) {
		return false
	}
	return b.Op == token.QUO || b.Op == token.REM || (b.Op == token.SHL || b.Op == token.SHR) && !syntax.IsBasic(w.scope.TypeOf(b.Y), types.IsUnsigned)
}

// readsMemory is gc's test of one node that is not a variable.
func (w *writes) readsMemory(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident, *ast.ParenExpr:
		return false
	case *ast.CallExpr: // a conversion
		return !syntax.IsBasic(w.scope.TypeOf(e), types.IsNumeric|types.IsBoolean) && !types.Identical(w.scope.TypeOf(e).Underlying(), w.scope.TypeOf(e.Args[0]).Underlying())
	case *ast.SelectorExpr:
		return syntax.Container(w.scope.Info, e) == nil
	case *ast.UnaryExpr:
		return e.Op == token.NOT || e.Op == token.AND
	case *ast.BinaryExpr:
		return e.Op.Precedence() == token.EQL.Precedence()
	}
	return true
}
