package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/usage"
	"github.com/residua/residua/core/support/library"
)

// A funcValue is a declared function, an instance of a generic one or a method that is used as a value, or a literal whose captures are plain to read.
type funcValue struct {
	library.FuncValue
	sig      types.Type
	declared *types.Func
	typeArgs []types.Type // of an instance
	literal  *ast.FuncLit
	outer    *function.Func // of the literal
	ordinal  int
	captured *types.Var // by the literal, or nil
}

func (v *funcValue) function(root *typed.Scope) *function.Func {
	if v.declared != nil {
		return root.Funcs.Declared(v.declared, v.typeArgs)
	}
	fn, _ := root.Funcs.Literal(v.outer, v.literal, v.ordinal, v.captured != nil)
	if v.captured != nil {
		fn.Captures = []function.Capture{{Var: v.captured, Types: []*core.Type{root.CoreType(v.captured.Type())}}}
	}
	return fn
}

// plainCapture returns the one variable that a literal captures, if Go is sure to keep a copy of it right after the address of the code:
//
//	func withTwo(f func(a, b int) int) func([]int) int { return func(args []int) int { return f(args[0], args[1]) } }
//
// It is so for a parameter that never changes, unless Go finds all its uses to be dead. The order of several is the compiler's to choose.
func plainCapture(pkg *source.Package, uses *usage.Analysis, e *ast.FuncLit) *types.Var {
	free := uses.Func(e).Free
	if len(free) != 1 || free[0].Kind() != types.ParamVar && free[0].Kind() != types.RecvVar || uses.Of(free[0]).Changes() {
		return nil
	}
	if t := free[0].Type(); !syntax.IsPointer(t) && !syntax.Is[*types.Signature](t) {
		return nil
	}
	for _, s := range e.Body.List {
		if surelyUses(pkg.Info, s, free[0]) {
			return free[0]
		}
		if _, goesOn := s.(*ast.AssignStmt); !goesOn {
			break
		}
	}
	return nil
}

// surelyUses reports whether a statement uses a variable outside its blocks, its conditional operands and its constants.
func surelyUses(info *types.Info, s ast.Stmt, v *types.Var) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt, *ast.ForStmt, *ast.RangeStmt:
			return false
		case *ast.IfStmt:
			found = found || n.Init != nil && surelyUses(info, n.Init, v)
			return false
		case *ast.BinaryExpr:
			return n.Op != token.LAND && n.Op != token.LOR && info.Types[n].Value == nil
		case *ast.Ident:
			found = found || info.Uses[n] == types.Object(v)
		case ast.Expr:
			return info.Types[n].Value == nil
		}
		return true
	})
	return found
}

// findFuncValues returns the function values of some packages that the run time can tell from all others.
func findFuncValues(packages []*source.Package) (values []*funcValue) {
	found, bound := map[*types.Func]bool{}, map[*types.Func]bool{}
	// Where Go inlines a function, it names the literals in it for the caller's package. So the package does not tell two apart.
	atPlace := map[library.FuncValue]int{}
	placeOf := func(v library.FuncValue) library.FuncValue {
		return library.FuncValue{File: v.File, Outer: v.Outer, Line: v.Line}
	}
	for _, pkg := range packages {
		uses := usage.New(pkg)
		for _, file := range pkg.Files {
			for _, decl := range file.Decls {
				outer, generic := enclosing(pkg, decl)
				callees := map[ast.Expr]bool{}
				ordinal := 0
				ast.Inspect(decl, func(n ast.Node) bool {
					switch e := n.(type) {
					case *ast.CallExpr:
						callees[ast.Unparen(e.Fun)] = true
					case *ast.IndexExpr:
						callees[ast.Unparen(e.X)] = callees[e]
					case *ast.IndexListExpr:
						callees[ast.Unparen(e.X)] = callees[e]
					case *ast.FuncLit:
						at := pkg.Position(e.Pos())
						place := library.FuncValue{Package: pkg.Types.Path(), File: filepath.Base(at.File), Outer: outer.Name, Line: at.Line}
						atPlace[placeOf(place)]++
						ordinal++
						uses.Survey(pkg, decl)
						captured := plainCapture(pkg, uses, e)
						if !generic && !callees[e] && (captured != nil || len(uses.Func(e).Free) == 0) {
							place.Bound = captured != nil
							values = append(values, &funcValue{FuncValue: place, sig: pkg.Info.TypeOf(e), literal: e, outer: outer, ordinal: ordinal, captured: captured})
						}
					case *ast.SelectorExpr:
						sel := pkg.Info.Selections[e]
						if method := boundMethod(sel); method != nil && !callees[e] && !bound[method] {
							bound[method] = true
							values = append(values, &funcValue{FuncValue: library.FuncValue{Symbol: symbol(method) + "-fm", Bound: true}, sig: sel.Type(), declared: method})
						}
						callees[e.Sel] = callees[e] || sel != nil && (sel.Kind() != types.MethodExpr || len(sel.Index()) > 1)
					case *ast.Ident:
						fn, ok := pkg.Info.Uses[e].(*types.Func)
						if !ok || callees[e] {
							break
						}
						if in, ok := pkg.Info.Instances[e]; ok && !generic {
							values = append(values, &funcValue{sig: in.Type, declared: fn, typeArgs: slices.Collect(in.TypeArgs.Types())})
						}
						if !found[fn] && symbol(fn) != "" {
							found[fn] = true
							sig := fn.Signature()
							flat := types.NewSignatureType(nil, nil, nil, types.NewTuple(syntax.Params(sig)...), sig.Results(), sig.Variadic())
							values = append(values, &funcValue{FuncValue: library.FuncValue{Symbol: symbol(fn)}, sig: flat, declared: fn})
						}
					}
					return true
				})
			}
		}
	}
	return slices.DeleteFunc(values, func(v *funcValue) bool { return atPlace[placeOf(v.FuncValue)] > 1 })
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
