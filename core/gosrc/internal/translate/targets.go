package translate

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/usage"
	"github.com/residua/residua/core/support/library"
)

// targets works out what the calls of interface methods and function values in a program may reach.
// It is told of those calls and of types as translation goes on, and yields each target once.
type targets struct {
	types      []types.Type
	typeNames  map[string]bool
	methods    []*calledMethod
	methodKeys map[string]bool
	reached    map[string]bool // by the names of a type and a method
	name       func(types.Type) string

	values     []*funcValue // those that no call has reached yet
	signatures []*types.Signature
	checked    int // how many of the signatures have been looked for
}

// A calledMethod is a method of an interface.
type calledMethod struct {
	iface  *types.Interface
	method *types.Func
	seen   int // how many of the types it has been looked for in
}

func newTargets(name func(types.Type) string) *targets {
	return &targets{typeNames: map[string]bool{}, methodKeys: map[string]bool{}, reached: map[string]bool{}, name: name}
}

// once reports whether key is new to a set, and adds it.
func once(set map[string]bool, key string) bool {
	known := set[key]
	set[key] = true
	return !known
}

func (ts *targets) addType(t types.Type) {
	if once(ts.typeNames, ts.name(t)) {
		ts.types = append(ts.types, t)
	}
}

// addPackage adds the types that a package declares and that have methods, with the pointers to them.
func (ts *targets) addPackage(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() {
			continue
		}
		named, ok := obj.Type().(*types.Named)
		if ok && named.TypeParams().Len() == 0 && !types.IsInterface(named) && (named.NumMethods() > 0 || syntax.Is[*types.Struct](named)) {
			ts.addType(named)
			ts.addType(types.NewPointer(named))
		}
	}
}

func (ts *targets) addMethod(iface types.Type, method *types.Func) {
	if once(ts.methodKeys, ts.name(iface)+" "+method.Id()) {
		ts.methods = append(ts.methods, &calledMethod{iface: iface.Underlying().(*types.Interface), method: method})
	}
}

// eachNewMethod yields the types that implement an interface, with a method of it that is called.
func (ts *targets) eachNewMethod(yield func(t types.Type, method *types.Func)) {
	for i := 0; i < len(ts.methods); i++ {
		for m := ts.methods[i]; m.seen < len(ts.types); m.seen++ {
			if t := ts.types[m.seen]; types.Implements(t, m.iface) && once(ts.reached, ts.name(t)+" "+m.method.Id()) {
				yield(t, m.method)
			}
		}
	}
}

func (ts *targets) addSignature(sig *types.Signature) {
	if !slices.ContainsFunc(ts.signatures, func(other *types.Signature) bool { return types.Identical(sig, other) }) {
		ts.signatures = append(ts.signatures, sig)
	}
}

// eachNewValue yields the function values that have the signature of a call.
func (ts *targets) eachNewValue(yield func(*funcValue)) {
	for ; ts.checked < len(ts.signatures); ts.checked++ {
		for _, value := range ts.values {
			if types.Identical(value.sig, ts.signatures[ts.checked]) {
				yield(value)
			}
		}
	}
}

// A funcValue is a declared function or a method that is used as a value, or a literal that captures nothing.
type funcValue struct {
	library.FuncValue
	sig      types.Type
	declared *types.Func
	literal  *ast.FuncLit
	outer    *function.Func // of the literal
	ordinal  int
}

func (v *funcValue) function(funcs *function.Table) *function.Func {
	if v.declared != nil {
		return funcs.Declared(v.declared, nil)
	}
	fn, _ := funcs.Literal(v.outer, v.literal, v.ordinal, false)
	return fn
}

// findFuncValues returns the function values of some packages that the run time can tell from all others.
func findFuncValues(packages []*source.Package) (values []*funcValue) {
	found, bound := map[*types.Func]bool{}, map[*types.Func]bool{}
	for _, pkg := range packages {
		uses := usage.New(pkg)
		for _, file := range pkg.Files {
			var literals []*funcValue
			onLine := map[library.FuncValue]int{}
			for _, decl := range file.Decls {
				outer, generic := enclosing(pkg, decl)
				callees := map[ast.Expr]bool{}
				ordinal := 0
				ast.Inspect(decl, func(n ast.Node) bool {
					switch e := n.(type) {
					case *ast.CallExpr:
						callees[ast.Unparen(e.Fun)] = true
					case *ast.FuncLit:
						at := pkg.Position(e.Pos())
						place := library.FuncValue{Package: pkg.Types.Path(), File: filepath.Base(at.File), Line: at.Line}
						onLine[place]++
						ordinal++
						uses.Survey(pkg, decl)
						if !generic && !callees[e] && len(uses.Func(e).Free) == 0 {
							literals = append(literals, &funcValue{FuncValue: place, sig: pkg.Info.TypeOf(e), literal: e, outer: outer, ordinal: ordinal})
						}
					case *ast.SelectorExpr:
						sel := pkg.Info.Selections[e]
						if method := boundMethod(sel); method != nil && !callees[e] && !bound[method] {
							bound[method] = true
							values = append(values, &funcValue{FuncValue: library.FuncValue{Symbol: symbol(method) + "-fm", Bound: true}, sig: sel.Type(), declared: method})
						}
						callees[e.Sel] = callees[e] || sel != nil && (sel.Kind() != types.MethodExpr || len(sel.Index()) > 1)
					case *ast.Ident:
						if fn, ok := pkg.Info.Uses[e].(*types.Func); ok && !callees[e] && !found[fn] && symbol(fn) != "" {
							found[fn] = true
							sig := fn.Signature()
							flat := types.NewSignatureType(nil, nil, nil, types.NewTuple(syntax.Params(sig)...), sig.Results(), sig.Variadic())
							values = append(values, &funcValue{FuncValue: library.FuncValue{Symbol: symbol(fn)}, sig: flat, declared: fn})
						}
					}
					return true
				})
			}
			values = append(values, slices.DeleteFunc(literals, func(v *funcValue) bool { return onLine[v.FuncValue] > 1 })...)
		}
	}
	return values
}

// boundMethod returns the method that is selected from a value, if its receiver is a pointer.
func boundMethod(sel *types.Selection) *types.Func {
	if sel == nil || sel.Kind() != types.MethodVal {
		return nil
	}
	if method := sel.Obj().(*types.Func); symbol(method) != "" && syntax.IsPointer(method.Signature().Recv().Type()) {
		return method
	}
	return nil
}

// enclosing returns a function that stands for a declaration, to name the literals in it, and whether it is generic.
func enclosing(pkg *source.Package, decl ast.Decl) (outer *function.Func, generic bool) {
	outer = &function.Func{Src: pkg, Name: "init", Decl: decl, Node: decl}
	if decl, ok := decl.(*ast.FuncDecl); ok {
		obj, ok := pkg.Info.Defs[decl.Name].(*types.Func)
		outer.Name, generic = decl.Name.Name, !ok || syntax.IsGeneric(obj)
	}
	return outer, generic
}

// symbol returns what runtime.FuncForPC calls a function, or "" if it is generic or an interface's.
func symbol(fn *types.Func) string {
	recv := fn.Signature().Recv()
	if fn.Pkg() == nil || syntax.IsGeneric(fn.Origin()) || recv != nil && types.IsInterface(recv.Type()) {
		return ""
	}
	path := fn.Pkg().Path()
	last := strings.LastIndexByte(path, '/') + 1
	prefix := path[:last] + strings.ReplaceAll(path[last:], ".", "%2e") + "."
	if fn.Pkg().Name() == "main" {
		prefix = "main."
	}
	switch {
	case recv == nil:
		return prefix + fn.Name()
	case syntax.IsPointer(recv.Type()):
		return prefix + "(*" + syntax.Named(recv.Type()).Obj().Name() + ")." + fn.Name()
	}
	return prefix + syntax.Named(recv.Type()).Obj().Name() + "." + fn.Name()
}
