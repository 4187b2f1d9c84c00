// Package syntax answers the questions about type-checked Go syntax that both
// the translation and the analysis of package-level variables ask. Its answers
// hold for generic code, and for code with type errors.
package syntax

import (
	"go/ast"
	"go/types"
)

// Callee returns the function, builtin, variable or type that a call names, or nil.
func Callee(info *types.Info, call *ast.CallExpr) types.Object {
	fun := ast.Unparen(call.Fun)
	if id := Name(Generic(info, fun)); id != nil {
		return info.Uses[id]
	}
	return nil
}

// Generic returns e without its type arguments, if it is an instance of a generic function or type.
func Generic(info *types.Info, e ast.Expr) ast.Expr {
	var base ast.Expr
	switch e := e.(type) {
	case *ast.IndexExpr:
		base = ast.Unparen(e.X)
	case *ast.IndexListExpr:
		base = ast.Unparen(e.X)
	}
	if _, ok := info.Instances[Name(base)]; ok {
		return base
	}
	return e
}

// Name returns the identifier that e is or ends in, or nil.
func Name(e ast.Expr) *ast.Ident {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	id, _ := e.(*ast.Ident)
	return id
}

// Variable returns the variable that e names, or nil. A field is no variable.
func Variable(info *types.Info, e ast.Expr) *types.Var {
	if id := Name(ast.Unparen(e)); id != nil {
		if v, ok := info.ObjectOf(id).(*types.Var); ok && (!v.IsField() || info.Defs[id] == v) {
			return v
		}
	}
	return nil
}

// IsGlobal reports whether v is a package-level variable.
func IsGlobal(v *types.Var) bool { return v.Kind() == types.PackageVar }

// Container returns the struct or array that e is a field or element of, or nil
// if e is not one, or is reached through a pointer or slice.
func Container(info *types.Info, e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if sel := info.Selections[e]; sel != nil && sel.Kind() == types.FieldVal && !sel.Indirect() {
			return e.X
		}
	case *ast.IndexExpr:
		if MayBeArray(info.TypeOf(e.X)) {
			return e.X
		}
	}
	return nil
}

// Outermost follows Container as far as it goes.
func Outermost(info *types.Info, e ast.Expr) ast.Expr {
	for outer := e; outer != nil; outer = Container(info, e) {
		e = outer
	}
	return ast.Unparen(e)
}

// MayBeArray reports whether t is an array, or a type parameter that admits one.
func MayBeArray(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return true
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if MayBeArray(embedded) {
				return true
			}
		}
	case *types.Union:
		for term := range t.Terms() {
			if MayBeArray(term.Type()) {
				return true
			}
		}
	}
	return false
}

// TakesAddress reports whether selecting a method takes the address of the operand or of a part of it.
func TakesAddress(sel *types.Selection) bool {
	fn, ok := sel.Obj().(*types.Func)
	if !ok || sel.Kind() != types.MethodVal || fn.Signature().Recv() == nil || !IsPointer(fn.Signature().Recv().Type()) {
		return false
	}
	t := sel.Recv()
	for _, i := range sel.Index()[:len(sel.Index())-1] {
		s, ok := t.Underlying().(*types.Struct)
		if !ok {
			return false
		}
		t = s.Field(i).Type()
	}
	return !IsPointer(t)
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// ImportPath returns the path of the package that e selects from, or "".
func ImportPath(info *types.Info, e ast.Expr) string {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		id, _ := sel.X.(*ast.Ident)
		if name, ok := info.Uses[id].(*types.PkgName); ok {
			return name.Imported().Path()
		}
	}
	return ""
}

// IsGeneric reports whether a function or its receiver has type parameters.
func IsGeneric(fn *types.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}

// Is reports whether the underlying type of t, which may be nil, is a T.
func Is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// IsPointer reports whether t is a pointer type.
func IsPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// Params returns a signature's receiver, if any, and parameters.
func Params(sig *types.Signature) []*types.Var {
	params := make([]*types.Var, 0, sig.Params().Len()+1)
	if sig.Recv() != nil {
		params = append(params, sig.Recv())
	}
	for p := range sig.Params().Variables() {
		params = append(params, p)
	}
	return params
}

// Refs memoizes, for each type, whether its values may refer to memory that can
// be written. Strings, errors and functions do not; a type that is unknown or nil may.
type Refs map[types.Type]bool

// In reports whether values of type t may refer to memory that can be written.
func (r Refs) In(t types.Type) bool {
	if t == nil {
		return true
	}
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic.Kind() == types.Invalid || basic.Kind() == types.UnsafePointer
	}
	holds, known := r[t]
	if known {
		return holds
	}
	r[t] = true // for an invalid type that contains itself
	switch u := t.Underlying().(type) {
	case *types.Array:
		holds = r.In(u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			holds = holds || r.In(f.Type())
		}
	case *types.Signature:
	case *types.Tuple:
		for v := range u.Variables() {
			holds = holds || r.In(v.Type())
		}
	default:
		holds = t != types.Universe.Lookup("error").Type()
	}
	r[t] = holds
	return holds
}
