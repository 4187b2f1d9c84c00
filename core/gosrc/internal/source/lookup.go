package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// LookUp returns the function that an entry names, if any, and its type arguments.
// A method needs no receiver if it is the only one of its name.
func (p *Package) LookUp(name string) (*types.Func, []types.Type) {
	if obj, ok := p.Types.Scope().Lookup(name).(*types.Func); ok {
		return obj, nil
	}
	var methods []*types.Func
	for obj := range p.Funcs {
		if obj.Name() == name && obj.Signature().Recv() != nil {
			methods = append(methods, obj)
		}
	}
	if len(methods) == 1 {
		return methods[0], nil
	}
	e, err := parser.ParseExpr(name)
	if err != nil {
		return nil, nil
	}
	sel, isMethod := e.(*ast.SelectorExpr)
	if isMethod {
		e = sel.X
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{}}
	if types.CheckExpr(p.Fset, p.Types, token.NoPos, e, info) != nil {
		return nil, nil
	}
	if !isMethod {
		id := syntax.Name(syntax.Generic(info, e))
		obj, _ := info.Uses[id].(*types.Func)
		return obj, slices.Collect(info.Instances[id].TypeArgs.Types())
	}
	if named := syntax.Named(info.TypeOf(e)); named != nil && info.Types[e].IsType() {
		for m := range named.Methods() {
			if m.Name() == sel.Sel.Name && p.Funcs[m.Origin()] != nil {
				return m, slices.Collect(named.TypeArgs().Types())
			}
		}
	}
	return nil, nil
}

// FuncNames lists the first few functions and methods, for a message.
func (p *Package) FuncNames() string {
	const most = 20
	var names []string
	for obj := range p.Funcs {
		if obj.Signature().Recv() == nil {
			names = append(names, obj.Name())
		} else if named := receiverOf(obj); named != nil {
			names = append(names, named.Obj().Name()+"."+obj.Name())
		}
	}
	slices.Sort(names)
	if len(names) > most {
		names = append(names[:most], "and more")
	} else if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// ExportedFuncs returns the names of the exported functions that are neither generic nor host functions.
func (p *Package) ExportedFuncs() (names []string) {
	for _, name := range p.Types.Scope().Names() {
		fn, ok := p.Types.Scope().Lookup(name).(*types.Func)
		if ok && fn.Exported() && !syntax.IsGeneric(fn) && !p.IsHost(p.Funcs[fn]) {
			names = append(names, name)
		}
	}
	return names
}
