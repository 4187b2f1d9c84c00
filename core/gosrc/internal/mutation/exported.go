package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Another package can write to whatever the exported declarations let it reach:
//
//	var Strict bool                               // the variable itself
//	func Settings() *Config { return &config }    // a result
//	func Get(out **Config)  { *out = &config }    // what is stored through a parameter
//	func With(f func(*Config)) { f(&config) }     // an argument of its own function
//
// It cannot follow an unexported field. But it can pass the struct back in, so
// what such a field may hold is treated as stored in that field.

// markExported marks all that other packages can reach. Nothing imports package main, but C can call it.
func (a *Analysis) markExported(src *source.Package) {
	storing := reach(a.from, a.stores)
	isOpen := func(name *ast.Ident) bool {
		return name.IsExported() && a.pkg.Name() != "main" || src.Directives.Exposed[name.Name]
	}
	for _, file := range src.Files {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if fn, ok := a.info.Defs[decl.Name].(*types.Func); ok && isOpen(decl.Name) {
					a.exposeFunc(fn, storing)
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					for _, name := range source.SpecNames(spec) {
						if v, ok := a.info.Defs[name].(*types.Var); ok && isOpen(name) && !isDeclaredError(src, v) {
							a.exposeVariable(v)
						}
					}
				}
			}
		}
	}
}

// isDeclaredError reports whether v is an error with a value of its own, which by convention nobody assigns to.
func isDeclaredError(src *source.Package, v *types.Var) bool {
	values := src.Specs[v].(*ast.ValueSpec).Values
	isNil := func(e ast.Expr) bool { return src.Info.Types[e].IsNil() }
	return types.Identical(v.Type(), types.Universe.Lookup("error").Type()) && len(values) > 0 && !slices.ContainsFunc(values, isNil)
}

func (a *Analysis) exposeVariable(v *types.Var) {
	e := a.newExposure(v.Pos())
	if a.promised[v] {
		e.functions(v.Type())
		return
	}
	a.mark([]node{addressOf{v}}, e.cause)
	e.value(v, v.Type())
}

// exposeFunc exposes a function's results, and what it stores through the parameters that are in storing.
func (a *Analysis) exposeFunc(fn *types.Func, storing map[node]bool) {
	e := a.newExposure(fn.Pos())
	for result := range fn.Signature().Results().Variables() {
		e.value(result, result.Type())
	}
	for _, param := range syntax.Params(fn.Signature()) {
		if storing[param] {
			e.value(nil, param.Type())
		} else {
			e.functions(param.Type())
		}
	}
}

// An exposure is what one declaration hands to other packages.
type exposure struct {
	*Analysis
	cause Cause
}

// A sighting is a type whose values other packages get from a holder. With no
// holder, they get only what is stored in its parts, or only its functions.
type sighting struct {
	holder        node
	typ           types.Type
	onlyFunctions bool
}

func (a *Analysis) newExposure(pos token.Pos) exposure {
	return exposure{a, Cause{Pos: pos, Kind: Exported}}
}

// isNew reports whether this is the first time that something is exposed.
func (e exposure) isNew(s sighting) bool {
	seen := e.sighted[s]
	e.sighted[s] = true
	return !seen
}

// value exposes a value of type t whose references come from holder, which may be nil.
func (e exposure) value(holder node, t types.Type) {
	if !e.isNew(sighting{holder: holder, typ: t}) {
		return
	}
	var held []node
	if holder != nil {
		held = []node{holder}
	}
	for _, t := range underlyingTypes(t) {
		switch t := t.(type) {
		case *types.Signature:
			e.functions(t)
		case *types.Struct:
			e.fields(held, t)
		case *types.Array:
			e.value(holder, t.Elem())
			e.stored(t.Elem())
		case interface{ Elem() types.Type }:
			e.mark(held, e.cause)
			e.stored(t.Elem())
		default:
			if e.refs.In(t) {
				e.mark(held, e.cause)
			}
		}
	}
}

// stored exposes the elements or pointees of type t.
func (e exposure) stored(t types.Type) {
	if syntax.Is[*types.Struct](t) {
		e.value(nil, t)
	} else {
		e.value(elements, t)
	}
}

func (e exposure) fields(held []node, s *types.Struct) {
	for i := range s.NumFields() {
		f, stored := s.Field(i), e.field(s, i)
		if e.refs.In(f.Type()) {
			e.flow(held, stored)
		}
		if isVisible(f) {
			e.value(stored, f.Type())
		}
	}
}

// functions exposes what passes through the function values that a t may hold, in either direction.
func (e exposure) functions(t types.Type) {
	if !e.isNew(sighting{typ: t, onlyFunctions: true}) {
		return
	}
	for _, t := range underlyingTypes(t) {
		switch t := t.(type) {
		case *types.Signature:
			for param := range t.Params().Variables() {
				e.value(dynamicArgs, param.Type())
			}
			for result := range t.Results().Variables() {
				e.value(dynamicResults, result.Type())
			}
		case *types.Struct:
			for f := range t.Fields() {
				if isVisible(f) {
					e.functions(f.Type())
				}
			}
		case interface{ Elem() types.Type }:
			e.functions(t.Elem())
		}
	}
}

// isVisible reports whether another package can select a field, or some fields within it.
func isVisible(f *types.Var) bool { return f.Exported() || f.Embedded() }

// underlyingTypes returns the underlying type of t or, for a type parameter, those that its constraint lists.
// An interface gives none: what goes into one has escaped already.
func underlyingTypes(t types.Type) (list []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			list = append(list, underlyingTypes(embedded)...)
		}
	case *types.Union:
		for term := range t.Terms() {
			list = append(list, underlyingTypes(term.Type())...)
		}
	default:
		list = append(list, t)
	}
	return list
}
