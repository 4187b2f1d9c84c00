// Package function identifies the functions that are translated: declarations,
// instances of generic ones, and literals with what they capture. It emits no code.
package function

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// maxExpansions bounds the generic instances, closures and inlined calls of one compilation.
const maxExpansions = 20000

// A Func is a declared function or a literal, with concrete types. The initializer
// of a package-level variable is one too, without a body.
type Func struct {
	Src      *source.Package
	Obj      *types.Func // nil unless it is declared
	Name     string
	Decl     ast.Node // the package-level declaration that it is, or is in
	Node     ast.Node // its own syntax
	Body     *ast.BlockStmt
	Sig      *types.Signature // as declared
	Params   []*types.Var     // the receiver, if any, comes first
	Env      *TypeEnv
	Captures []Capture
	Depth    int // of closures captured by closures
	Host     bool
}

// ParamType returns the concrete type of a parameter.
func (fn *Func) ParamType(i int) types.Type { return fn.Env.Subst(fn.Params[i].Type()) }

// ParamTypes returns the concrete types of the parameters.
func (fn *Func) ParamTypes() []types.Type {
	params := make([]types.Type, len(fn.Params))
	for i := range params {
		params[i] = fn.ParamType(i)
	}
	return params
}

// ResultTypes returns the concrete types of the results.
func (fn *Func) ResultTypes() []types.Type {
	results := syntax.Results(fn.Sig)
	for i, t := range results {
		results[i] = fn.Env.Subst(t)
	}
	return results
}

// Variables returns the parameters and then the results.
func (fn *Func) Variables() []*types.Var {
	return slices.AppendSeq(slices.Clone(fn.Params), fn.Sig.Results().Variables())
}

// ResultNames returns the names of the results, or nil if they have none.
func (fn *Func) ResultNames() []string {
	if results := fn.Sig.Results(); results.Len() > 0 && results.At(0).Name() != "" {
		return Names(slices.Collect(results.Variables()))
	}
	return nil
}

// Names returns the names of variables.
func Names(variables []*types.Var) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name())
	}
	return names
}

// A Closure is the code of a function value that is known at compile time.
//
// What it captures travels beside it as a list of values, its env, which a call
// passes as leading arguments. A function that is given a closure is translated
// anew for it. Nothing is allocated for as long as the translation can follow
// the closure, which is through parameters and unchanging variables.
type Closure struct {
	Fn    *Func
	Bound types.Type // of the operand of a method value, which is its env

	Method *types.Func // in place of Fn, if that operand is an interface
}

// HasSignature reports whether the closure is of a concrete function type.
func (c Closure) HasSignature(sig *types.Signature) bool {
	if c.Method != nil {
		return types.Identical(c.Method.Type(), sig)
	}
	fn, params := c.Fn, c.Fn.ParamTypes()
	if c.Bound != nil {
		params = params[1:]
	}
	return fn.Sig.Variadic() == sig.Variadic() && slices.EqualFunc(params, syntax.Types(sig.Params()), types.Identical) &&
		slices.EqualFunc(fn.ResultTypes(), syntax.Results(sig), types.Identical)
}

// A Capture is an outer variable that a literal uses: by value if it never
// changes, else by ref, and by its own env if it is a closure.
type Capture struct {
	Var   *types.Var
	Types []*core.Type // of its part of the env
	Self  bool         // it is the literal itself
	Code  Closure      // the function that it is known to be, if any
	ByRef bool
	Fixed bool // the memory behind the ref never changes
	Known bool // it is the scalar Bits
	Bits  uint64
}

// A Table holds the functions of one compilation.
type Table struct {
	Root   *source.Package
	Loader source.Loader

	context    *types.Context
	declared   map[*types.Func][]*Func
	literals   map[*ast.FuncLit][]*Func           // those that capture nothing
	absent     map[*types.Package]*source.Package // empty ones, for the packages whose source is not at hand
	numbers    map[Closure]uint64
	numbered   []Closure // those used as run-time values, from 1
	expansions int
}

// NewTable returns an empty table.
func NewTable(loader source.Loader) *Table {
	return &Table{
		Root: loader.Root(), Loader: loader, context: types.NewContext(), numbers: map[Closure]uint64{},
		declared: map[*types.Func][]*Func{}, literals: map[*ast.FuncLit][]*Func{}, absent: map[*types.Package]*source.Package{},
	}
}

// SourceOf returns the package that declares obj.
func (tb *Table) SourceOf(obj types.Object) *source.Package {
	pkg := obj.Pkg()
	if pkg == tb.Root.Types {
		return tb.Root
	}
	if src := cmp.Or(tb.absent[pkg], tb.Loader.Import(pkg.Path())); src != nil && src.Types == pkg {
		return src
	}
	if src := tb.Loader.Builtin(pkg.Path()); src != nil && src.Types == pkg {
		return src
	}
	tb.absent[pkg] = source.New(source.Checked{Fset: tb.Root.Fset, Types: pkg, Info: &types.Info{}})
	return tb.absent[pkg]
}

// Library returns a function of the library that the translation itself calls.
func (tb *Table) Library(path, name string) *Func {
	return tb.Declared(tb.Loader.Builtin(path).Types.Scope().Lookup(name).(*types.Func), nil)
}

// Declared returns a declared function, or its instance for the type arguments of itself or its receiver.
func (tb *Table) Declared(obj *types.Func, args []types.Type) *Func {
	obj = obj.Origin()
	if fn := find(tb.declared[obj], args); fn != nil {
		return fn
	}
	src, sig := tb.SourceOf(obj), obj.Signature()
	fn := &Func{Src: src, Obj: obj, Sig: sig, Params: syntax.Params(sig), Host: true}
	if decl := src.Funcs[obj]; decl != nil {
		fn.Decl, fn.Node, fn.Body, fn.Host = decl, decl, decl.Body, src.IsHost(decl)
	}
	suffix := ""
	if len(args) > 0 {
		fn.Env = &TypeEnv{params: sig.TypeParams(), args: args, context: tb.context, concrete: map[types.Type]types.Type{}}
		names := make([]string, len(args))
		for i, t := range args {
			names[i] = tb.TypeName(t)
		}
		suffix = "[" + strings.Join(names, ",") + "]"
	}
	fn.Name = obj.Name() + suffix
	if sig.Recv() != nil {
		if named := syntax.Named(sig.Recv().Type()); named != nil {
			fn.Name = named.Obj().Name() + suffix + "." + obj.Name()
		}
		if fn.Env != nil {
			fn.Env.params = sig.RecvTypeParams()
		}
	}
	if src != tb.Root {
		fn.Name = src.Types.Name() + "." + fn.Name
	}
	tb.declared[obj] = append(tb.declared[obj], fn)
	return fn
}

// find returns the instance for some type arguments, or nil.
func find(instances []*Func, args []types.Type) *Func {
	for _, fn := range instances {
		if fn.Env == nil || slices.EqualFunc(fn.Env.args, args, types.Identical) {
			return fn
		}
	}
	return nil
}

// Literal returns the function of a literal within outer. Unless it captures nothing, each evaluation
// makes a new one, to which the caller adds the captures. It reports whether it made one.
func (tb *Table) Literal(outer *Func, e *ast.FuncLit, ordinal int, captures bool) (fn *Func, made bool) {
	if fn := find(tb.literals[e], outer.Env.Args()); fn != nil {
		return fn, false
	}
	sig := outer.Src.Info.TypeOf(e).Underlying().(*types.Signature)
	fn = &Func{
		Src: outer.Src, Name: fmt.Sprintf("%s.func%d", outer.Name, ordinal), Decl: outer.Decl, Node: e, Body: e.Body,
		Sig: sig, Params: syntax.Params(sig), Env: outer.Env,
	}
	if !captures {
		tb.literals[e] = append(tb.literals[e], fn)
	}
	return fn, true
}

// Method returns a method that was looked up on a concrete type.
func (tb *Table) Method(obj *types.Func, receiver types.Type) *Func {
	return tb.Declared(obj, slices.Collect(syntax.Named(receiver).TypeArgs().Types()))
}

// Number returns the number of a function as a run-time value. Zero is nil.
func (tb *Table) Number(code Closure) uint64 {
	if tb.numbers[code] == 0 {
		tb.numbered = append(tb.numbered, code)
		tb.numbers[code] = uint64(len(tb.numbered))
	}
	return tb.numbers[code]
}

// Numbered returns the functions that have been given numbers, in their order.
func (tb *Table) Numbered() []Closure { return tb.numbered }

// TypeName spells a type as the root package would.
func (tb *Table) TypeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == tb.Root.Types {
			return ""
		}
		return p.Name()
	})
}

// Expand counts one more copy of some function's code.
func (tb *Table) Expand(at core.Position) {
	tb.expansions++
	if tb.expansions > maxExpansions {
		refusal.Fail(at, refusal.OverLimit("generic instances, closures and inlined calls", maxExpansions))
	}
}

// Bodies returns the names of the package's functions whose bodies the compilation has used.
func (tb *Table) Bodies() (names []string) {
	for obj, decl := range tb.Root.Funcs {
		for _, fn := range tb.declared[obj] {
			if !fn.Host {
				generic, _, _ := strings.Cut(fn.Name, "[")
				names = append(names, fn.Name)
				if decl.Recv == nil {
					names = append(names, generic)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
