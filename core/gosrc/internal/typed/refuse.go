package typed

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// Refuse rejects a construct of the function being translated.
func (sc *Scope) Refuse(pos token.Pos, construct, hint string) {
	refusal.Fail(sc.Blame(pos), refusal.Unsupported(construct, hint))
}

// RequireHeap refuses the construct at hand in a translation that has no heap, which is then tried again with one.
func (sc *Scope) RequireHeap(construct string) {
	if sc.Types.Mode == typemap.HeapFree {
		sc.Refuse(sc.Pos, construct, "it needs a heap")
	}
}

// RequireValid refuses the function's declaration if it has type errors. Given a
// list it notes them all, and returns whether translation may go on.
func (sc *Scope) RequireValid(refusals *refusal.List) bool {
	errs := sc.Fn.Src.ErrorsIn(sc.Fn.Decl)
	for _, e := range errs {
		refusals.Try(func() { refusal.Failf(sc.Fn.Src.Position(e.Pos), "%s", e.Msg) })
	}
	return len(errs) == 0
}

// foreignError refuses a selector that names something of another package which the loader lacks.
func (sc *Scope) foreignError(sel *ast.SelectorExpr) error {
	if path := syntax.ImportPath(sc.Info, sel); sc.Funcs.Loader.Import(path) == nil {
		return refusal.Unsupported(types.ExprString(sel), "package "+path+" is not among those built in; "+refusal.HintHost)
	}
	return refusal.Unsupported(types.ExprString(sel), "it is not among the package's built-in members; "+refusal.HintHost)
}

// RefuseUntyped refuses syntax that the type checker left without a type, naming the cause where it can.
func (sc *Scope) RefuseUntyped(n ast.Node) {
	s, seen := sc.Fn.Src, map[ast.Node]bool{}
	var search func(ast.Node)
	search = func(in ast.Node) {
		if seen[in] {
			return
		}
		seen[in] = true
		ast.Inspect(in, func(m ast.Node) bool {
			switch m := m.(type) {
			case *ast.SelectorExpr:
				if s.IsForeign(m) {
					refusal.Fail(s.Position(m.Pos()), sc.foreignError(m))
				}
			case *ast.Ident:
				switch obj := s.Info.Uses[m].(type) {
				case *types.Func:
					if decl := s.Funcs[obj.Origin()]; decl != nil {
						search(decl.Type)
					}
				case *types.Var:
					if !sc.locals[obj] && obj.Kind() == types.LocalVar {
						refusal.Raise(nil)
					}
					search(s.Declaration(obj))
				case *types.Const, *types.TypeName:
					search(s.Declaration(obj))
				}
			}
			return true
		})
		for _, e := range s.ErrorsIn(in) {
			if !e.Soft { // A soft error leaves the types in place.
				refusal.Failf(s.Position(e.Pos), "%s", e.Msg)
			}
		}
	}
	search(n)
	sc.Refuse(n.Pos(), "this expression", "its type depends on a declaration that is invalid or uses a package that is not built in")
}

// RequireAssignable refuses an implicit conversion that Core cannot make.
func (sc *Scope) RequireAssignable(from, to types.Type) {
	if from == to {
		return
	}
	sc.CoreType(to)
	if sc.Types.Mode == typemap.HeapFree && syntax.IsError(to) && !syntax.IsNil(from) && !syntax.IsError(from) {
		sc.Refuse(sc.Pos, "using "+sc.Funcs.TypeName(from)+" as an error", refusal.HintError)
	}
}

// RequireSignature refuses a function whose parameters or results have no Core type.
func (sc *Scope) RequireSignature() {
	for _, v := range sc.Fn.Variables() {
		sc.RequireVariable(v)
	}
}

// RequireVariable refuses a parameter or result that has no Core type.
func (sc *Scope) RequireVariable(v *types.Var) {
	if _, err := sc.Types.Of(sc.Fn.Env.Subst(v.Type())); err == typemap.ErrInvalidType {
		sc.RefuseUntyped(sc.Fn.Src.Declaration(v))
	} else if err != nil {
		refusal.Fail(sc.Blame(v.Pos()), err)
	}
}

// RequireBoundary refuses a function that Go calls, or that calls Go, if a value
// that crosses would lose its meaning. It reports whether all of them are small.
func (sc *Scope) RequireBoundary(what string) (small bool) {
	sc.RequireSignature()
	small = true
	for _, v := range sc.Fn.Variables() {
		t := sc.Fn.Env.Subst(v.Type())
		if inner := sc.findLocalType(t); inner != nil && !syntax.IsError(t) {
			hint := "mark the function to call with //residua:host, or pass a number to switch on"
			sc.Refuse(v.Pos(), "a "+sc.Funcs.TypeName(inner)+" in a parameter or result of "+what, hint)
		}
		if sc.CoreType(t).NumWords() > core.MaxLanes {
			sc.Refuse(v.Pos(), "passing a value as large as "+sc.Funcs.TypeName(t)+" to or from "+what, "pass a pointer to it")
		}
		small = small && !typemap.IsLarge(sc.CoreType(t))
	}
	return small
}

// findLocalType returns a type within t whose values mean something only inside
// the program, as they are numbers there: a function, or without the heap an error.
func (sc *Scope) findLocalType(t types.Type) types.Type {
	mode := sc.Types.Mode
	return syntax.Find(t, func(t types.Type) bool {
		return mode != typemap.Linked && syntax.Is[*types.Signature](t) || mode == typemap.HeapFree && syntax.IsError(t)
	})
}
