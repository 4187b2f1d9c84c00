// Package global finds the values of package-level variables, which become constant data.
// What is no literal is computed by interpreting a program of its own while compiling.
package global

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/mutation"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// maxSteps bounds the operations that one variable's initializer, or all the init functions, may run.
const maxSteps = 1 << 30

// A Compiler makes the programs that compute variables. The first function of each ends by
// calling the program's first host with the address of a tuple, of type all: a word, and then the values.
type Compiler interface {
	// Initializer runs the initializer of v, whose declaration has the given scope.
	Initializer(declaration *typed.Scope, v *types.Var) (prog *core.Program, all *core.Type)
	// Inits runs the initializers of vars, and then init functions that write them.
	Inits(declaration *typed.Scope, vars []*types.Var, inits []*types.Func) (prog *core.Program, all *core.Type)
}

// A Phase says when the code that uses a variable runs.
type Phase uint8

// The phases.
const (
	AfterInit  Phase = iota // in the program that was asked for
	DuringInit              // in an initializer, or in a function that an init function calls and is not inlined
	InInit                  // in the first function of a program that Inits makes
)

// Variables holds the package-level variables of one compilation.
type Variables struct {
	limits   core.Limits
	fuel     int64 // what is left of maxSteps
	root     *source.Package
	pool     *constdata.Pool
	compiler Compiler

	mutations    *mutation.Analysis // made on first use
	values       map[*types.Var]*constdata.Object
	computing    map[*types.Var]bool
	initializing bool       // the init functions are being run
	alsoWanted   *types.Var // see runInits
}

// New returns the variables of a package, none of which is computed until it is used.
func New(limits core.Limits, root *source.Package, pool *constdata.Pool, compiler Compiler) *Variables {
	return &Variables{limits: limits, fuel: maxSteps, root: root, pool: pool, compiler: compiler, values: map[*types.Var]*constdata.Object{}, computing: map[*types.Var]bool{}}
}

// Value returns a variable for the construct at hand, or refuses one that may change.
func (g *Variables) Value(sc *typed.Scope, v *types.Var, phase Phase, refusals *refusal.List) *constdata.Object {
	sc.CoreType(v.Type())
	cause, changes := g.changes(sc, v)
	setByInit := changes && cause.InInit && v.Pkg() == g.root.Types
	switch {
	case changes && (!setByInit || phase != AfterInit || g.initializing):
		if setByInit && phase == InInit {
			g.alsoWanted = v
		}
		refuseChanging(sc, v, cause)
	case g.values[v] != nil:
	case changes:
		g.runInits(sc, v, refusals)
	case g.computing[v]:
		refusal.Failf(sc.Here(), "the initializer of %s depends on %[1]s", v.Name())
	default:
		g.computing[v] = true
		defer delete(g.computing, v)
		g.values[v] = g.initialValue(sc, v, refusals)
	}
	return g.values[v]
}

// IsDeclaredError reports whether a variable always holds an error of its own.
func (g *Variables) IsDeclaredError(sc *typed.Scope, v *types.Var) bool {
	declaration, value := sc.Initializer(v)
	_, ok := declaration.ErrorLiteral(value)
	return ok && g.KeepsValue(sc, v)
}

// KeepsValue reports whether a variable always holds its initial value.
func (g *Variables) KeepsValue(sc *typed.Scope, v *types.Var) bool {
	_, changes := g.changes(sc, v)
	return !changes
}

// OnlyInitRuns reports whether a position is in code that only init functions run.
func (g *Variables) OnlyInitRuns(pos token.Pos) bool { return g.analysis().InInit(pos) }

// changes returns why a package-level variable does not keep its initial value, if it does not.
func (g *Variables) changes(sc *typed.Scope, v *types.Var) (mutation.Cause, bool) {
	if t, err := sc.Types.Of(v.Type()); err == nil && t.Size() == 0 || sc.Fn.Src.Library {
		return mutation.Cause{}, false
	}
	return g.analysis().Changes(v)
}

func (g *Variables) analysis() *mutation.Analysis {
	if g.mutations == nil {
		g.mutations = mutation.Analyze(g.root)
	}
	return g.mutations
}

const hintConst = "mark it with //residua:const if it never changes"

func refuseChanging(sc *typed.Scope, v *types.Var, cause mutation.Cause) {
	what, hint := "may be written", "pass it in as a parameter; a table may be filled by its initializer or by func init"
	switch {
	case cause.InInit:
		hint = "another variable's initializer or a recursive helper of init uses it; do that work in init itself"
	case cause.Kind == mutation.Escaped:
		what, hint = "other code may get hold of", "pass it in as a parameter, give that code a copy, or "+hintConst
	case cause.Kind == mutation.Exported:
		what, hint = "other packages can change through the declaration", "pass it in as a parameter, or "+hintConst
	}
	sc.Refuse(sc.Pos, fmt.Sprintf("the package-level variable %s, which %s at %v,", v.Name(), what, sc.Funcs.Root.Position(cause.Pos)), hint)
}

// Declaration is sc.Initializer for a variable that is reached, whose declaration must be valid.
func Declaration(sc *typed.Scope, v *types.Var, refusals *refusal.List) (*typed.Scope, ast.Expr) {
	declaration, e := sc.Initializer(v)
	if !declaration.RequireValid(refusals) {
		refusal.Raise(nil)
	}
	src := declaration.Fn.Src
	if src.Directives.Embeds[src.Name(v)] {
		sc.Refuse(sc.Pos, "the embedded file "+v.Name(), "pass its contents in as a parameter")
	}
	sc.Usage.Survey(src, declaration.Fn.Decl)
	return declaration, e
}

func (g *Variables) initialValue(sc *typed.Scope, v *types.Var, refusals *refusal.List) *constdata.Object {
	declaration, e := Declaration(sc, v, refusals)
	if e != nil && !constdata.IsStatic(declaration, e) {
		prog, all := g.compiler.Initializer(declaration, v)
		return g.compute(declaration, prog, all)[0]
	}
	name := v.Name()
	if src := declaration.Fn.Src; src.Library {
		name = src.Types.Name() + "." + name
	}
	return g.pool.Variable(declaration, e, v.Type(), name)
}
