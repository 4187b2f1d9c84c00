// Package golink writes the Go that joins a translated program to the packages that it came from:
// the text of its types, externs and host functions, as the root package can spell them.
package golink

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/typetext"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/library"
)

// A Type is a Go type with its name in Core.
type Type struct{ Name, Source string }

// Links is the Go source that a program needs, valid at the level of the root package.
type Links struct {
	Types   []Type   // for interfaces, opaque types and concrete types, in the order of their names
	Externs []string // for each extern, an expression that has its value
	Hosts   []string // for each host function that is granted, a function value
	Methods []string // a function that takes each method that is called, without which Go's linker may leave it out
}

// A Table declares the hosts and externs of one program, and keeps their source. In that
// source an import path stands between guillemets, until Links knows what it is called.
type Table struct {
	b           *build.Builder
	root        *types.Package
	packages    map[string]*types.Package
	types       map[string]string
	hosts       map[string]build.Host // by their source, or what stands for it
	names       typetext.Names
	externs     map[string]build.Extern
	externNames map[string]string // by their source, as externs are
	links       Links

	Roles        map[int]library.Role
	ConstExterns []int
}

// New returns the table of an empty program.
func New(b *build.Builder, root *types.Package) *Table {
	return &Table{
		b: b, root: root, packages: map[string]*types.Package{}, types: map[string]string{}, hosts: map[string]build.Host{},
		names: typetext.Names{}, externs: map[string]build.Extern{}, externNames: map[string]string{}, Roles: map[int]library.Role{},
	}
}

var importPath = regexp.MustCompile(`«[^»]*»`)

// Links returns the source, in which qualifier names the imported packages.
func (tb *Table) Links(qualifier types.Qualifier) Links {
	finish := func(text string) string {
		return importPath.ReplaceAllStringFunc(text, func(path string) string { return qualifier(tb.packages[path]) })
	}
	var links Links
	for _, name := range slices.Sorted(maps.Keys(tb.types)) {
		links.Types = append(links.Types, Type{name, finish(tb.types[name])})
	}
	for _, text := range tb.links.Externs {
		links.Externs = append(links.Externs, finish(text))
	}
	for _, text := range tb.links.Hosts {
		links.Hosts = append(links.Hosts, finish(text))
	}
	for _, text := range tb.links.Methods {
		links.Methods = append(links.Methods, finish(text))
	}
	return links
}

// CanName reports whether the root package can refer to a predeclared or package-level object, a field or a method.
func (tb *Table) CanName(obj types.Object) bool {
	pkg := obj.Pkg()
	if obj.Parent() == types.Universe {
		return tb.root.Scope().Lookup(obj.Name()) == nil
	}
	if _, isType := obj.(*types.TypeName); isType && obj.Parent() != pkg.Scope() {
		return false
	}
	if pkg == nil || pkg == tb.root {
		return true
	}
	if obj.Parent() == nil { // A field or method needs no import.
		return obj.Exported()
	}
	path := "/" + pkg.Path() + "/"
	if i := strings.LastIndex(path, "/internal/"); i == 0 || i > 0 && !strings.HasPrefix("/"+tb.root.Path()+"/", path[:i+1]) {
		return false
	}
	return obj.Exported() && pkg.Name() != "main" && !strings.HasPrefix(path, "/vendor/")
}

func (tb *Table) qualified(pkg *types.Package) string {
	marker := "«" + pkg.Path() + "»"
	tb.packages[marker] = pkg
	return marker + "."
}

// name returns the text of an object, or refuses it.
func (tb *Table) name(sc *typed.Scope, obj types.Object) string {
	if !tb.CanName(obj) {
		name := "the predeclared " + obj.Name()
		if obj.Pkg() != nil {
			name = obj.Pkg().Name() + "." + obj.Name()
		}
		sc.Refuse(sc.Pos, "using "+name+" here", "generated code in package "+tb.root.Name()+" cannot name it")
	}
	if obj.Pkg() == nil || obj.Pkg() == tb.root || obj.Parent() == nil {
		return obj.Name()
	}
	return tb.qualified(obj.Pkg()) + obj.Name()
}

func (tb *Table) spell(sc *typed.Scope, t types.Type) string {
	return typetext.Of(t, func(obj types.Object) string { return tb.name(sc, obj) })
}

// CanSpell reports whether the root package can write a type.
func (tb *Table) CanSpell(t types.Type) bool {
	can := true
	typetext.Of(t, func(obj types.Object) string {
		can = can && tb.CanName(obj)
		return ""
	})
	return can
}

// Concrete binds the name of a type that interface values hold.
func (tb *Table) Concrete(sc *typed.Scope, t types.Type) build.Concrete {
	if sc.CoreType(t).NumWords() > core.MaxLanes {
		sc.Refuse(sc.Pos, "a very large value in an interface", "hold a pointer to it")
	}
	name := sc.Types.Name(t)
	if tb.types[name] == "" {
		tb.types[name] = tb.spell(sc, t)
	}
	return build.Concrete{Name: name, Type: sc.CoreType(t)}
}

// Reference binds the name of an interface or opaque type.
func (tb *Table) Reference(sc *typed.Scope, t types.Type) *core.Type {
	mapped := sc.CoreType(t)
	if tb.types[mapped.Name()] == "" {
		tb.types[mapped.Name()] = tb.spell(sc, typemap.Representative(t))
	}
	return mapped
}

// extern returns the extern whose value is an expression, and whether it is new.
func (tb *Table) extern(name, source string, t *core.Type) (e build.Extern, made bool) {
	if e, ok := tb.externs[source]; ok {
		return e, false
	}
	tb.externNames[source] = tb.names.Unique(name)
	tb.externs[source] = tb.b.Extern(tb.externNames[source], t)
	tb.links.Externs = append(tb.links.Externs, source)
	return tb.externs[source], true
}

// Variable returns the extern that points to a package-level variable.
func (tb *Table) Variable(sc *typed.Scope, v *types.Var, isConst bool) build.Extern {
	e, made := tb.extern(v.Pkg().Name()+"."+v.Name(), "&"+tb.name(sc, v), core.RefTo(sc.CoreType(v.Type())))
	if made && isConst {
		tb.ConstExterns = append(tb.ConstExterns, len(tb.links.Externs)-1)
	}
	return e
}

// function returns the text of a declared function, or of a method as a function of its receiver.
func (tb *Table) function(sc *typed.Scope, fn *function.Func) string {
	name := tb.name(sc, fn.Obj)
	if fn.Sig.Recv() != nil {
		return "(" + tb.spell(sc, fn.ParamType(0)) + ")." + name
	}
	var args []string
	for _, t := range fn.Env.Args() {
		args = append(args, tb.spell(sc, t))
	}
	if args != nil {
		name += "[" + strings.Join(args, ", ") + "]"
	}
	return name
}

// FuncValue returns the extern that is a declared function, of type t.
func (tb *Table) FuncValue(sc *typed.Scope, fn *function.Func, t types.Type) build.Extern {
	e, _ := tb.extern(fn.Name, tb.function(sc, fn), sc.CoreType(t))
	return e
}

// Instance returns the name of the extern that is an instance of a generic function, or "" if the root package cannot write that.
func (tb *Table) Instance(sc *typed.Scope, fn *function.Func, t types.Type) string {
	if !tb.CanName(fn.Obj) || slices.ContainsFunc(fn.Env.Args(), func(arg types.Type) bool { return !tb.CanSpell(arg) }) {
		return ""
	}
	tb.FuncValue(sc, fn, t)
	return tb.externNames[tb.function(sc, fn)]
}

// host returns the host function that key stands for. If it is new, declare makes it and source is its text.
func (tb *Table) host(sc *typed.Scope, key, source string, params, results []types.Type, declare func(params, results []*core.Type) build.Host) build.Host {
	if h, ok := tb.hosts[key]; ok {
		return h
	}
	for _, t := range slices.Concat(params, results) {
		if k := sc.CoreType(t).Kind(); (k == op.Interface || k == op.Opaque) && tb.CanSpell(typemap.Representative(t)) {
			tb.Reference(sc, t)
		}
	}
	tb.hosts[key] = declare(sc.CoreTypes(params), sc.CoreTypes(results))
	tb.links.Hosts = append(tb.links.Hosts, source)
	return tb.hosts[key]
}

func (tb *Table) granted(sc *typed.Scope, name, source string, role library.Role, params, results []types.Type) build.Host {
	return tb.host(sc, source, source, params, results, func(params, results []*core.Type) build.Host {
		if role != "" {
			tb.Roles[len(tb.links.Hosts)] = role
		}
		return tb.b.Host(tb.names.Unique(name), params, results...).Keeps()
	})
}

// Func returns the host that is a declared function.
func (tb *Table) Func(sc *typed.Scope, fn *function.Func) build.Host {
	source, params, results := tb.function(sc, fn), fn.ParamTypes(), fn.ResultTypes()
	if fn.Sig.Variadic() { // A host takes the slice.
		call := source + "(" + placeholders("$", len(params)) + "...)"
		if len(results) > 0 {
			call = placeholders("$r", len(results)) + " = " + call
		}
		source = tb.literal(sc, operand.GoOp{Code: call, Results: results}, params)
	}
	return tb.granted(sc, fn.Name, source, roleOf(fn), params, results)
}

func placeholders(prefix string, n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return strings.Join(names, ", ")
}

// Op returns the host that carries out an operation on arguments of the given types.
func (tb *Table) Op(sc *typed.Scope, o operand.GoOp, params []types.Type) build.Host {
	name := cmp.Or(string(o.Role), o.What)
	if o.Role == library.Pure {
		name = o.What
	}
	for _, call := range builtinCall.FindAllStringSubmatch(o.Code, -1) {
		if builtin := types.Universe.Lookup(call[1]); builtin != nil {
			tb.name(sc, builtin) // The root may have given the name another meaning.
		}
	}
	return tb.granted(sc, name, tb.literal(sc, o, params), o.Role, params, o.Results)
}

var (
	placeholder = regexp.MustCompile(`\$(unsafe\.|[rt]?[0-9]+)`)
	builtinCall = regexp.MustCompile(`(?:^| )([a-z]+)\(`)
)

// literal returns the function literal for an operation.
func (tb *Table) literal(sc *typed.Scope, o operand.GoOp, params []types.Type) string {
	list := func(prefix string, ts []types.Type) string {
		texts := make([]string, len(ts))
		for i, t := range ts {
			texts[i] = fmt.Sprintf("_%s%d %s", prefix, i, tb.spell(sc, t))
		}
		return "(" + strings.Join(texts, ", ") + ")"
	}
	code := placeholder.ReplaceAllStringFunc(o.Code, func(p string) string {
		switch p[1] {
		case 'u':
			return tb.qualified(types.Unsafe)
		case 't':
			i, _ := strconv.Atoi(p[2:]) // The pattern admits only digits.
			return tb.spell(sc, o.Types[i])
		}
		return "_" + p[1:]
	})
	if len(o.Results) == 0 {
		return "func" + list("", params) + " { " + code + " }"
	}
	return "func" + list("", params) + " " + list("r", o.Results) + " { " + code + "; return }"
}

// Method returns the host that calls a method of an interface.
func (tb *Table) Method(sc *typed.Scope, iface types.Type, method *types.Func) build.Host {
	mapped, sig := tb.Reference(sc, iface), method.Signature()
	return tb.host(sc, "method "+mapped.Name()+"."+method.Id(), "", syntax.Types(sig.Params()), syntax.Results(sig), func(params, results []*core.Type) build.Host {
		tb.links.Methods = append(tb.links.Methods, tb.methodUse(sc, iface, method))
		return tb.b.GoMethod(mapped, method.Name(), params, results...)
	})
}

// methodUse returns an expression that makes the linker keep a method of an interface. The linker goes by the
// name and the signature alone, so a method of the root's own can stand for one that another package does not export.
func (tb *Table) methodUse(sc *typed.Scope, iface types.Type, method *types.Func) string {
	text := tb.spell(sc, typemap.Representative(iface))
	if !tb.CanName(method) {
		text = "interface{ " + method.Name() + strings.TrimPrefix(tb.spell(sc, method.Signature()), "func") + " }"
	}
	return "func(_0 " + text + ") interface{} { return _0." + method.Name() + " }"
}

// Apply returns the host that calls a function value.
func (tb *Table) Apply(sc *typed.Scope, sig *types.Signature) build.Host {
	mapped := tb.Reference(sc, sig)
	return tb.host(sc, "apply "+mapped.Name(), "", syntax.Types(sig.Params()), syntax.Results(sig), func(params, results []*core.Type) build.Host {
		return tb.b.Apply(mapped, params, results...)
	})
}

// roleOf finds the standard functions from numbers and strings to numbers and strings that do not panic.
func roleOf(fn *function.Func) library.Role {
	switch fn.Obj.FullName() {
	case "reflect.TypeOf":
		return library.TypeOf
	case "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat":
		return library.Format
	case "strings.Join":
		return library.Join
	}
	pure := []string{"math", "math/bits", "math/cmplx", "strconv", "strings", "unicode", "unicode/utf8", "unicode/utf16"}
	mayPanic := []string{"Div", "Rem", "Repeat", "FormatComplex"}
	if !slices.Contains(pure, fn.Obj.Pkg().Path()) || slices.Contains(mayPanic, strings.TrimRight(fn.Obj.Name(), "2346")) ||
		slices.ContainsFunc(fn.Variables(), func(v *types.Var) bool { return !syntax.Is[*types.Basic](v.Type()) }) {
		return ""
	}
	return library.Pure
}
