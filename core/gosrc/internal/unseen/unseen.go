// Package unseen keeps the type checker from guessing about a type whose
// declaration is not at hand, because it is in a package that was not loaded.
//
// go/types gives such a type the invalid type and carries on. Most code that
// depends on one is then left without types, and is refused if it is reached.
// In two cases go/types gives an answer instead, which may be wrong:
//
//	type outer struct { time.Duration; mid }
//	type mid struct{ inner }      // inner has a method Hours
//
//	outer{}.Hours()               // it finds inner's method, though Duration has a shallower one
//	unsafe.Sizeof(outer{})        // it takes the size of Duration to be a word
//
// Check leaves both without types too, with everything that depends on them.
package unseen

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Check type-checks a package and returns its errors. It sets config's Error.
func Check(config types.Config, path string, fset *token.FileSet, files []*ast.File, info *types.Info) (*types.Package, []types.Error) {
	var errs []types.Error
	config.Error = func(err error) { errs = append(errs, err.(types.Error)) }
	pkg, _ := config.Check(path, fset, files, info) // The errors are in errs.
	if len(errs) == 0 {
		return pkg, nil
	}
	// A guess is withdrawn by checking again with a blank in place of its name, which finds nothing.
	hidden := map[*ast.Ident]string{}
	for names := guesses(info); len(names) > 0; names = guesses(info) {
		for _, id := range names {
			hidden[id], id.Name = id.Name, "_"
		}
		errs = nil
		clear(info.Types)
		clear(info.Defs)
		clear(info.Uses)
		clear(info.Selections)
		clear(info.Instances)
		clear(info.Implicits)
		pkg, _ = config.Check(path, fset, files, info)
	}
	for id, name := range hidden {
		id.Name = name
	}
	excused := excusedErrors(files, info)
	return pkg, slices.DeleteFunc(errs, func(e types.Error) bool { return excused[e.Pos] })
}

// guesses returns the selectors that an unseen type may shadow, and the functions of package unsafe that measure one.
func guesses(info *types.Info) (names []*ast.Ident) {
	for e, sel := range info.Selections {
		if MayShadow(sel.Recv(), e.Sel.Name, sel.Index()) {
			names = append(names, e.Sel)
		}
	}
	for e, tv := range info.Types {
		call, ok := e.(*ast.CallExpr)
		if !ok || tv.Value == nil {
			continue
		}
		callee, ok := syntax.Callee(info, call).(*types.Builtin)
		if !ok || callee.Pkg() != types.Unsafe {
			continue
		}
		measured := info.TypeOf(call.Args[0])
		if field, ok := ast.Unparen(call.Args[0]).(*ast.SelectorExpr); ok && callee.Name() == "Offsetof" {
			measured = pointee(info.TypeOf(field.X))
		}
		if measured == nil || IsPartOf(measured) {
			names = append(names, syntax.Name(ast.Unparen(call.Fun)))
		}
	}
	return names
}

// excusedErrors returns the places where go/types reports what may be no error: a selector that
// an unseen type may supply, and a call whose arguments may be the results of an unseen function.
func excusedErrors(files []*ast.File, info *types.Info) map[token.Pos]bool {
	found := map[token.Pos]bool{}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			switch e := n.(type) {
			case *ast.SelectorExpr:
				if t := info.TypeOf(e.X); t != nil && info.Selections[e] == nil && e.Sel.IsExported() && maySupply(t) {
					found[e.Sel.Pos()] = true
				}
			case *ast.CallExpr:
				if len(e.Args) == 1 && info.TypeOf(e.Args[0]) == nil {
					found[e.Rparen] = true
				}
			}
		}
	}
	return found
}

// maySupply reports whether t may have more fields or methods than are known.
func maySupply(t types.Type) bool {
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		t = param.Constraint()
	}
	return Is(t) || embedsUnseen(t, math.MaxInt)
}

// MayShadow reports whether an unseen type embedded in t may have a field or
// method of the given name at a shallower depth than the one that path leads to.
// At the same depth the selector would be ambiguous, and the package would not build.
func MayShadow(t types.Type, name string, path []int) bool {
	return token.IsExported(name) && embedsUnseen(t, len(path)-2)
}

// Implements reports whether a concrete type has the methods of an interface, and whether that is known.
// go/types takes a struct that embeds an unseen type to implement every interface.
func Implements(t types.Type, iface *types.Interface) (implements, known bool) {
	known = true
	for m := range iface.Methods() {
		found, path, _ := types.LookupFieldOrMethod(t, false, m.Pkg(), m.Name())
		method, isMethod := found.(*types.Func)
		switch {
		case m.Exported() && (found == nil && maySupply(t) || embedsUnseen(t, len(path)-1)):
			known = false
		case !isMethod || !types.Identical(method.Type(), m.Type()):
			return false, true
		case IsWrittenIn(m.Type()):
			known = false
		}
	}
	return known, known
}

// IsWrittenIn reports whether t, written out up to the names of defined types, has an unseen type in it.
// go/types takes any two of those for the same, so it cannot tell which types are identical to t.
func IsWrittenIn(t types.Type) bool {
	var parts []types.Type
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid
	case *types.Named:
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = append(parts, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	case *types.Signature:
		parts = append(syntax.Types(t.Params()), syntax.Results(t)...)
	case *types.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Type())
		}
	case *types.Interface:
		for m := range t.Methods() {
			parts = append(parts, m.Type())
		}
	}
	return slices.ContainsFunc(parts, IsWrittenIn)
}

// IsPartOf reports whether an unseen type is part of t, other than through a reference.
func IsPartOf(t types.Type) bool { return holdsUnseen(t, map[types.Type]bool{}) }

// embedsUnseen reports whether an unseen type is embedded in t through at most depth fields.
func embedsUnseen(t types.Type, depth int) bool {
	visited := map[*types.Struct]bool{}
	for level := []types.Type{t}; depth > 0 && len(level) > 0; depth-- {
		var next []types.Type
		for _, outer := range level {
			fields, ok := pointee(outer).Underlying().(*types.Struct)
			if !ok || visited[fields] {
				continue
			}
			visited[fields] = true
			for f := range fields.Fields() {
				if f.Embedded() {
					next = append(next, f.Type())
				}
			}
		}
		if slices.ContainsFunc(next, func(t types.Type) bool { return Is(pointee(t)) }) {
			return true
		}
		level = next
	}
	return false
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// Is reports whether t is an unseen type, is defined as one, or is an interface that embeds one.
func Is(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Basic, *types.Interface:
		return IsPartOf(t)
	}
	return false
}

func holdsUnseen(t types.Type, visited map[types.Type]bool) bool {
	if visited[t] {
		return false
	}
	visited[t] = true
	switch u := t.Underlying().(type) {
	case *types.Array:
		return u.Len() < 0 || holdsUnseen(u.Elem(), visited)
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(u.EmbeddedTypes()), func(t types.Type) bool { return holdsUnseen(t, visited) })
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return holdsUnseen(f.Type(), visited) })
	}
	return t.Underlying() == types.Typ[types.Invalid]
}
