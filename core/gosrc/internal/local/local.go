// Package local decides where each local variable lives, and what a function literal captures.
// Variables holds the local variables of one function.
package local

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

type Variables struct {
	scope    *typed.Scope
	f        *build.Func
	emit     *operand.Emitter
	refusals *refusal.List
	vars     map[*types.Var]operand.Operand
}

// New returns a function's variables before any is declared.
func New(emit *operand.Emitter, refusals *refusal.List) *Variables {
	return &Variables{emit.Scope, emit.Func, emit, refusals, map[*types.Var]operand.Operand{}}
}

// Bind makes v stand for an operand from here on.
func (l *Variables) Bind(v *types.Var, x operand.Operand) {
	l.scope.Accept(v)
	l.vars[v] = x
}

// Lookup returns a variable, if it has been declared.
func (l *Variables) Lookup(v *types.Var) (operand.Operand, bool) {
	x, ok := l.vars[v]
	return x, ok
}

// Get returns a variable. If its declaration was refused, it abandons the statement.
func (l *Variables) Get(v *types.Var) operand.Operand {
	x, ok := l.vars[v]
	if !ok && l.refusals.Any() {
		refusal.Raise(nil)
	} else if !ok {
		refusal.Fail(l.scope.Position(l.scope.Pos), refusal.ErrInternal)
	}
	return x
}

// Define declares a local variable with its first value.
func (l *Variables) Define(v *types.Var, first operand.Operand) {
	first = l.emit.Assignable(first, l.scope.Fn.Env.Subst(v.Type()))
	use := l.scope.Usage.Of(v)
	switch {
	case first.Mode == operand.KnownFunc && !use.Changes():
		l.vars[v] = first
	case use.Shared() || use&usage.Indexed != 0 || typemap.IsLarge(l.scope.CoreType(first.Type)):
		if !first.InMemory() || !first.Fresh && (!first.Fixed || use.Changes()) {
			first = l.emit.Spill(first)
		}
		l.vars[v] = operand.Operand{Type: first.Type, Mode: operand.AtRef, Value: l.f.Name(v.Name(), l.emit.Address(first)), Fixed: !use.Changes()}
	case use.Changes():
		l.vars[v] = operand.Operand{Type: first.Type, Mode: operand.InVariable, Variable: l.f.Var(v.Name(), l.emit.Load(first))}
	default:
		first = l.emit.Read(first)
		l.vars[v] = operand.Operand{Type: first.Type, Value: l.f.Name(v.Name(), l.emit.Load(first)), Known: first.Known, Bits: first.Bits}
	}
	l.scope.Accept(v)
}

// DefineZero declares a local variable without a value.
func (l *Variables) DefineZero(v *types.Var) {
	l.Define(v, l.emit.Zero(l.scope.Fn.Env.Subst(v.Type())))
}

// BindsLate reports whether a variable is known to be one closure, given to it by the statement after its declaration.
func (l *Variables) BindsLate(v *types.Var) bool {
	return l.scope.Usage.Of(v)&usage.BoundLate != 0 && !l.scope.Usage.Of(v).Changes()
}

// Close evaluates a function literal, which may call itself through the variable self.
func (l *Variables) Close(e *ast.FuncLit, self *types.Var) operand.Operand {
	t := l.scope.TypeOf(e)
	fn, _ := l.scope.Literal(e)
	closure := operand.Func(t, fn)
	for _, v := range l.scope.Usage.Func(e).Free {
		if v == self {
			fn.Captures = append(fn.Captures, function.Capture{Var: v, Self: true})
			continue
		}
		x := l.Get(v)
		captured := function.Capture{Var: v, ByRef: x.Mode == operand.AtRef, Fixed: x.Fixed, Known: x.Known, Bits: x.Bits}
		values := []build.Value{x.Value}
		if x.Mode == operand.KnownFunc {
			captured.Code, values, fn.Depth = x.Code, x.Env, max(fn.Depth, x.Code.Fn.Depth+1)
		}
		for _, value := range values {
			captured.Types = append(captured.Types, value.Type())
		}
		fn.Captures, closure.Env = append(fn.Captures, captured), append(closure.Env, values...)
	}
	return closure
}

// BindCaptures declares, inside a literal, the variables that Close put in its env.
func (l *Variables) BindCaptures(env []build.Value) {
	fn, rest := l.scope.Fn, env
	for _, captured := range fn.Captures {
		n := len(captured.Types)
		x := operand.Operand{Type: fn.Env.Subst(captured.Var.Type()), Fixed: captured.Fixed, Known: captured.Known, Bits: captured.Bits}
		switch {
		case captured.Self:
			x.Mode, x.Code, x.Env = operand.KnownFunc, function.Closure{Fn: fn}, env
		case captured.Code.Fn != nil:
			x.Mode, x.Code, x.Env = operand.KnownFunc, captured.Code, rest[:n:n]
		case captured.ByRef:
			x.Mode, x.Value = operand.AtRef, rest[0]
		default:
			x.Value = rest[0]
		}
		l.Bind(captured.Var, x)
		rest = rest[n:]
	}
}

// AddKeys gives a loop's header the keys that stand above it. Names mean what they do at scope.
func (l *Variables) AddKeys(loop ast.Stmt, header build.Block, scope token.Pos) {
	if l.scope.Types.Mode == typemap.Linked {
		return // The generator has dealt with them.
	}
	for _, d := range l.scope.Fn.Src.Directives.Keys[loop] {
		for _, word := range d.Paths {
			l.refusals.Try(func() { l.addKey(d.Pos, word, header, scope) })
		}
	}
}

func (l *Variables) addKey(pos token.Pos, word string, header build.Block, scope token.Pos) {
	names := strings.Split(word, ".")
	if slices.ContainsFunc(names, func(s string) bool { return !token.IsIdentifier(s) }) {
		refusal.Failf(l.scope.Position(pos), "the key %s is neither a variable nor a field of one", word)
	}
	pkg := l.scope.Fn.Src.Types
	_, obj := pkg.Scope().Innermost(scope).LookupParent(names[0], scope)
	v, _ := obj.(*types.Var)
	root, ok := l.vars[v]
	if !ok {
		refusal.Failf(l.scope.Position(pos), "the key %s is not a local variable of this loop", names[0])
	}
	var path []int
	t := root.Type
	for _, name := range names[1:] {
		field, steps, _ := types.LookupFieldOrMethod(t, true, pkg, name)
		if _, ok := field.(*types.Var); !ok {
			refusal.Failf(l.scope.Position(pos), "in the key %s, %s has no field %s", word, l.scope.Funcs.TypeName(t), name)
		}
		path, t = append(path, steps...), field.Type()
	}
	if root.Mode == operand.InVariable {
		l.f.Key(header, word, root.Variable, path...)
	} else if root.Mode != operand.KnownFunc {
		l.f.KeyCell(header, word, root.Value, path...)
	}
}
