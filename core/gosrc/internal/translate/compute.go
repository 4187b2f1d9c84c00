package translate

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/global"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// A computation is the first function of a program that computes package-level variables.
type computation struct {
	f         *build.Func
	places    map[*types.Var]operand.Operand // the variables, in its frame
	runsInits bool
}

// phase says when the code of b runs.
func (b *body) phase() global.Phase {
	switch c := b.program.computes; {
	case c == nil:
		return global.AfterInit
	case c.runsInits && c.f == b.f:
		return global.InInit
	}
	return global.DuringInit
}

// Initializer implements global.Compiler.
func (s *session) Initializer(declaration *typed.Scope, v *types.Var) (*core.Program, *core.Type) {
	vars := []*types.Var{v}
	return s.compute(declaration, vars, func(b *body) { b.initialize(vars) })
}

// Inits implements global.Compiler. Every call is inlined, so that the variables can be local to one function.
func (s *session) Inits(declaration *typed.Scope, vars []*types.Var, inits []*types.Func) (*core.Program, *core.Type) {
	return s.compute(declaration, vars, func(b *body) {
		b.program.computes.runsInits = true
		for _, initializer := range s.root.Info.InitOrder {
			wanted := slices.DeleteFunc(slices.Clone(initializer.Lhs), func(v *types.Var) bool { return b.program.computes.places[v].Type == nil })
			if len(wanted) > 0 {
				b.initialize(wanted)
			}
		}
		for _, init := range inits {
			b.inline(s.root.Funcs.Declared(init, nil), nil, nil)
		}
	})
}

// compute makes a program in which fill gives the variables their values.
func (s *session) compute(declaration *typed.Scope, vars []*types.Var, fill func(*body)) (*core.Program, *core.Type) {
	p := s.newProgram(nil)
	f := p.newFunc(vars[0].Name())
	p.computes = &computation{f: f, places: map[*types.Var]operand.Operand{}}
	b := p.newBody(declaration.Enter(declaration.Fn, declaration.CalledAt), f)
	b.emit.At(declaration.Pos)
	// The host is given a word before the values, as Core would take it to write through any view that it got.
	keep, members := p.b.Host("keep values", []*core.Type{core.RefTo(core.U64)}), []*core.Type{core.U64}
	for _, v := range vars {
		members = append(members, declaration.CoreType(v.Type()))
	}
	all := core.TupleOf(members...)
	tuple := f.Scratch(all)
	for i, v := range vars {
		p.computes.places[v] = operand.At(v.Type(), f.Field(tuple, i+1))
	}
	fill(b)
	f.CallHost(keep, f.Field(tuple, 0))
	return p.finish(), all
}

// initialize builds the code of one initializer, which gives these variables their values.
func (b *body) initialize(vars []*types.Var) {
	sc, e := global.Declaration(b.scope, vars[0], nil)
	declaration := b.program.newBody(sc, b.f)
	emit := declaration.emit
	_, hoister := declaration.expressions()
	emit.At(e.Pos())
	hoister.Hoist(e)
	values := hoister.Operands([]ast.Expr{e})
	for _, x := range values {
		if x.Mode == operand.KnownFunc {
			sc.Number(x.Code) // It refuses a closure, which could change what the other variables refer to.
		} else if len(values) > 1 && sc.Types.Mode == typemap.Heap && syntax.Find(x.Type, mayHideReferences) != nil {
			sc.Refuse(e.Pos(), "a closure that captures variables, or an interface, among the values of one initializer", "give each variable its own")
		}
	}
	for _, v := range vars {
		i := slices.Index(sc.Fn.Decl.(*ast.ValueSpec).Names, sc.Fn.Src.Name(v))
		emit.Store(b.program.computes.places[v], emit.Assignable(values[min(i, len(values)-1)], v.Type()))
	}
}

func mayHideReferences(t types.Type) bool {
	return syntax.Is[*types.Signature](t) || types.IsInterface(t) && !syntax.IsError(t)
}
