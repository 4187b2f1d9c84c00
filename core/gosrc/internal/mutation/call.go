package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// readers holds, for some standard packages, the beginnings of the names of
// functions that write through none of their arguments and keep them only in their results.
var readers = map[string][]string{
	"bytes":           {"Clone", "Co", "Cut", "Equal", "Has", "Index", "Join", "LastIndex", "Repeat", "Trim"},
	"cmp":             {""},
	"encoding/binary": {"Uint", "Uvarint", "Varint"},
	"encoding/hex":    {"Dump", "EncodeToString"},
	"errors":          {"Is", "New"},
	"fmt":             {"Errorf", "Print", "Sprint"},
	"log":             {"Fatal", "Panic", "Print"},
	"math":            {""},
	"math/bits":       {""},
	"math/cmplx":      {""},
	"reflect":         {"DeepEqual"},
	"slices":          {"All", "Backward", "BinarySearch", "Clone", "Compare", "Contains", "Equal", "Index", "IsSorted", "Max", "Min", "Values"},
	"sort":            {"Search"},
	"strings":         {""},
	"unicode":         {"Is", "To"},
	"unicode/utf8":    {"Decode", "FullRune", "Rune", "Valid"},
}

func (a *Analysis) readsOnly(pkg *types.Package, name string) bool {
	return pkg != nil && pkg != a.pkg && slices.ContainsFunc(readers[pkg.Path()], func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isAbstract(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && syntax.Is[*types.Interface](recv.Type())
}

// targets returns the functions that a call of fn may run: for an abstract method, all of its name too.
func (a *Analysis) targets(fn *types.Func) []*types.Func {
	if isAbstract(fn) {
		return append(slices.Clip(a.methods[fn.Name()]), fn)
	}
	return []*types.Func{fn.Origin()}
}

func (a *Analysis) funcAsValue(fn *types.Func, pos token.Pos) {
	for _, target := range a.targets(fn) {
		if a.visible(target) {
			a.usedAsValue(target.Signature())
		} else if a.refs.In(target.Signature().Params()) && !a.readsOnly(target.Pkg(), target.Name()) {
			a.callsOut(pos, target.Signature())
		} else if a.refs.In(target.Signature().Results()) {
			a.flow([]node{dynamicArgs}, dynamicResults)
		}
	}
}

func (a *Analysis) usedAsValue(sig *types.Signature) {
	for _, p := range syntax.Params(sig) {
		if a.refs.In(p.Type()) {
			a.flow([]node{dynamicArgs}, p)
		}
	}
	for result := range sig.Results().Variables() {
		a.flow([]node{result}, dynamicResults)
	}
}

// results returns the nodes whose references a call's results may hold.
func (a *Analysis) results(call *ast.CallExpr) (nodes []node) {
	addResults := func(sig *types.Signature) {
		for result := range sig.Results().Variables() {
			nodes = append(nodes, result)
		}
	}
	callee := syntax.Callee(a.info, call)
	if literal, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
		if sig, ok := a.info.TypeOf(literal).(*types.Signature); ok {
			addResults(sig)
		}
		return nodes
	}
	if fn, ok := callee.(*types.Func); ok && fn.Pkg() == a.pkg {
		for _, target := range a.targets(fn) {
			addResults(target.Signature())
		}
		return nodes
	}
	if _, builtin := callee.(*types.Builtin); builtin || a.info.Types[call.Fun].IsType() {
		return a.nth(call.Args, 0).nodes
	}
	if _, named := callee.(*types.Func); !named && syntax.ImportPath(a.info, call.Fun) == "" {
		return []node{dynamicResults}
	}
	if id := syntax.Name(call.Fun); id == nil || id.Name != "Clone" {
		for _, arg := range call.Args {
			nodes = append(nodes, a.holders(arg)...)
		}
	}
	return nodes
}

func (w *walker) call(call *ast.CallExpr) {
	fun := syntax.Generic(w.info, ast.Unparen(call.Fun))
	w.called[fun], w.called[syntax.Name(fun)] = true, true
	args := make([]value, len(call.Args))
	if tuple, ok := w.nthType(call.Args).(*types.Tuple); ok {
		args = make([]value, tuple.Len())
	}
	for i := range args {
		args[i] = w.nth(call.Args, i)
	}
	if w.info.Types[call.Fun].IsType() && len(args) == 1 {
		w.give(args[0], w.info.TypeOf(call.Fun), nil)
		return
	}
	switch callee := syntax.Callee(w.info, call).(type) {
	case *types.Builtin:
		w.builtin(callee.Name(), args, call.Ellipsis.IsValid())
	case *types.Func:
		w.callDeclared(call, callee, args)
	default:
		w.callValue(call, fun, args)
	}
}

func (w *walker) nthType(args []ast.Expr) types.Type {
	if len(args) == 1 {
		return w.info.TypeOf(args[0])
	}
	return nil
}

func (w *walker) callDeclared(call *ast.CallExpr, callee *types.Func, args []value) {
	for _, fn := range w.targets(callee) {
		if !w.visible(fn) {
			w.callForeign(fn.Pkg(), fn.Name(), args)
			continue
		}
		params := slices.Collect(fn.Signature().Params().Variables())
		if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && w.info.Types[sel.X].IsType() {
			params = syntax.Params(fn.Signature())
		}
		w.pass(args, params, fn.Signature().Variadic() && !call.Ellipsis.IsValid(), nil)
	}
}

func (w *walker) callValue(call *ast.CallExpr, fun ast.Expr, args []value) {
	t := w.info.TypeOf(fun)
	if path := syntax.ImportPath(w.info, fun); path != "" || !syntax.Is[*types.Signature](t) {
		name := ""
		if path != "" {
			name = syntax.Name(fun).Name
		}
		w.callForeign(types.NewPackage(path, ""), name, args)
		return
	}
	var to node = dynamicArgs
	if _, literal := fun.(*ast.FuncLit); literal {
		to = nil
	}
	sig := t.Underlying().(*types.Signature)
	w.pass(args, slices.Collect(sig.Params().Variables()), sig.Variadic() && !call.Ellipsis.IsValid(), to)
}

// pass gives arguments to their parameters, or to a pool in their place.
func (w *walker) pass(args []value, params []*types.Var, packs bool, pool node) {
	for i, arg := range args {
		switch {
		case packs && i >= len(params)-1 && syntax.Is[*types.Slice](params[len(params)-1].Type()):
			w.putInMemory(arg, params[len(params)-1].Type().Underlying().(*types.Slice).Elem())
		case i >= len(params):
			w.escape(arg)
		case pool != nil:
			w.give(arg, params[i].Type(), pool)
		default:
			w.give(arg, params[i].Type(), params[i])
		}
	}
}

func (w *walker) callForeign(pkg *types.Package, name string, args []value) {
	if pkg != nil && pkg.Path() == "fmt" && strings.HasPrefix(name, "Fprint") && len(args) > 0 {
		w.escape(args[0])
		name, args = "Print", args[1:]
	}
	callsBack := name == "All" || name == "Backward" || name == "Values" ||
		slices.ContainsFunc(args, func(v value) bool { return syntax.Is[*types.Signature](v.typ) })
	for _, arg := range args {
		if !w.readsOnly(pkg, name) {
			w.escape(arg)
			continue
		}
		if elem := w.elemOf(arg); callsBack {
			w.flow(elem.nodes, dynamicArgs)
		} else if name == "Clone" {
			w.putInMemory(elem, elem.typ)
		}
		if pkg.Path() == "fmt" || pkg.Path() == "log" {
			w.format(arg)
		}
	}
}

// format passes a value and its parts to the methods that package fmt calls.
func (w *walker) format(v value) {
	for _, name := range []string{"Error", "Format", "GoString", "String"} {
		for _, fn := range w.methods[name] {
			if recv := fn.Signature().Recv(); recv != nil && w.refs.In(recv.Type()) {
				w.flow(w.reachable(v), recv)
			}
		}
	}
}

// elemOf returns the elements of a slice. Any other value stands for itself.
func (w *walker) elemOf(v value) value {
	if syntax.Is[*types.Slice](v.typ) {
		v.typ = v.typ.Underlying().(*types.Slice).Elem()
		if !w.refs.In(v.typ) {
			v.nodes = nil
		}
	}
	return v
}

func (w *walker) builtin(name string, args []value, spread bool) {
	switch {
	case len(args) == 0:
	case name == "append", name == "copy", name == "clear", name == "delete":
		w.write(args[0].nodes, w.elemOf(args[0]).typ, args[0].pos)
		for _, arg := range args[1:] {
			if spread || name == "copy" {
				arg = w.elemOf(arg)
			}
			w.putInMemory(arg, w.elemOf(args[0]).typ)
		}
	case name == "new":
		w.putInMemory(args[0], args[0].typ)
	case name == "panic", types.Unsafe.Scope().Lookup(name) != nil && !strings.HasSuffix(name, "of"):
		w.escape(args[0])
	}
}

// callsOut records that a function value with the given signature may be one that cannot be seen.
func (a *Analysis) callsOut(pos token.Pos, sig *types.Signature) {
	for p := range sig.Params().Variables() {
		if a.refs.In(p.Type()) {
			a.escape(value{[]node{dynamicArgs}, p.Type(), pos})
		}
	}
}
