package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

// writes orders an assignment to several targets as gc does. It runs as single
// assignments from left to right, after computing whatever an earlier one of them
// might change. The rest is computed late, so that if it traps, earlier targets
// have been written. That makes gc's rough idea of "might change" part of the result.
type writes struct {
	*frame
	variables map[*types.Var]bool
	memory    bool
	visible   bool // memory that may outlive a trap
}

func (w *writes) add(target ast.Expr) {
	outer := syntax.Outermost(w.info, target)
	if id, ok := outer.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	if v := syntax.Variable(w.info, outer); v == nil || w.usage.Of(v).Shared() {
		w.memory, w.visible = true, w.visible || v == nil
	} else if w.variables == nil {
		w.variables = map[*types.Var]bool{v: true}
	} else {
		w.variables[v] = true
	}
}

// protectOperands protects the indexes and pointers that a target is found by.
func (w *writes) protectOperands(target ast.Expr) {
	for {
		target = ast.Unparen(target)
		outer := syntax.Container(w.info, target)
		switch e := target.(type) {
		case *ast.IndexExpr:
			if outer == nil || !is[*types.Array](w.typeOf(e.X)) {
				outer = nil
				w.protect(e.X)
			}
			w.protect(e.Index)
		case *ast.StarExpr:
			w.protect(e.X)
		case *ast.SelectorExpr:
			if sel := w.info.Selections[e]; outer == nil && sel != nil {
				w.protectSelector(e, sel.Index())
			}
		}
		if target = outer; outer == nil {
			return
		}
	}
}

// protectSelector protects the last pointer on the way to a field, which may be an embedded one.
func (w *writes) protectSelector(e *ast.SelectorExpr, path []int) {
	last, t := 0, w.typeOf(e.X)
	for i, field := range path {
		if is[*types.Pointer](t) {
			last, t = i, elemOf(t)
		}
		t = memberOf(t, field)
	}
	if last == 0 {
		w.protect(e.X)
	} else if w.memory || w.affects(e.X) {
		pointer := w.settle(w.follow(w.expr(e.X), path[:last]))
		pointer.path = path[last:]
		w.pin(e.Sel, pointer)
	}
}

func (w *writes) protect(e ast.Expr) {
	if w.affects(e) {
		w.pin(e, w.settle(w.expr(e)))
	}
}

// affects reports whether gc computes e early.
func (w *writes) affects(e ast.Expr) bool {
	if !w.memory && w.variables == nil {
		return false
	}
	var surely, perhaps, traps bool
	ast.Inspect(e, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if _, pinned := w.pinned[e]; !ok || pinned || surely {
			return !ok && !surely
		}
		if tv := w.info.Types[e]; tv.Value != nil || tv.IsType() {
			return false
		}
		if v := syntax.Variable(w.info, e); v == nil {
			surely, traps = w.memory && w.readsMemory(e), traps || w.mayTrap(e)
		} else if surely = w.variables[v] || w.memory && (syntax.IsGlobal(v) || w.usage.Of(v)&usage.Addressed != 0); w.memory {
			// Whether gc keeps these in memory depends on what it inlines.
			perhaps = perhaps || w.usage.Of(v).Shared() || w.vars[v].mode == atRef && isLarge(w.coreType(w.vars[v].typ))
		}
		return true
	})
	if !surely && perhaps && traps && w.visible {
		w.refuse(e.Pos(), "a division or shift of a captured or large variable in an assignment to several places",
			"if it panics, Go leaves open what has been written; compute it in a statement of its own")
	}
	return surely || perhaps
}

func (w *writes) mayTrap(e ast.Expr) bool {
	b, ok := e.(*ast.BinaryExpr)
	if !ok || w.info.Types[b.Y].Value != nil || !isBasic(w.typeOf(b), types.IsInteger) {
		return false
	}
	return b.Op == token.QUO || b.Op == token.REM || (b.Op == token.SHL || b.Op == token.SHR) && !isBasic(w.typeOf(b.Y), types.IsUnsigned)
}

// readsMemory is gc's test of one node that is not a variable.
func (w *writes) readsMemory(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident, *ast.ParenExpr:
		return false
	case *ast.CallExpr: // a conversion
		return !isBasic(w.typeOf(e), types.IsNumeric|types.IsBoolean) && !types.Identical(w.typeOf(e).Underlying(), w.typeOf(e.Args[0]).Underlying())
	case *ast.SelectorExpr:
		return syntax.Container(w.info, e) == nil
	case *ast.UnaryExpr:
		return e.Op == token.NOT || e.Op == token.AND
	case *ast.BinaryExpr:
		return e.Op.Precedence() == token.EQL.Precedence()
	}
	return true
}
