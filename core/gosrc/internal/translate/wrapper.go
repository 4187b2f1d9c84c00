package translate

import (
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// wrap defines a Core function that takes and returns everything by value, and calls the function of sc.
func (p *program) wrap(sc *typed.Scope, name string) {
	fn := sc.Fn
	b, args := p.byValueBody(sc, name, fn.ParamTypes(), function.Names(fn.Params), fn.ResultTypes())
	b.f.NameResults(fn.ResultNames()...)
	b.f.Return(b.emit.LoadAll(b.callInstance(fn, nil, args))...)
}

// byValueBody starts such a function, and returns its parameters. names may be nil.
func (p *program) byValueBody(sc *typed.Scope, name string, params []types.Type, names []string, results []types.Type) (*body, []operand.Operand) {
	b := p.newBody(sc, p.b.Func(name, sc.CoreTypes(results)...))
	b.emit.At(sc.Pos)
	names = append(names, make([]string, len(params))...)
	args := make([]operand.Operand, len(params))
	for i, t := range params {
		args[i] = operand.Of(t, b.f.Param(names[i], sc.CoreType(t)))
	}
	return b, args
}

// byValue returns the name of a Core function that is fn, and takes and returns everything by value.
func (p *program) byValue(fn *function.Func) string {
	sc := p.root.Enter(fn, core.Position{})
	if sc.RequireBoundary("a function value") {
		return p.add(fn).name
	}
	if len(fn.Captures) > 0 {
		sc.Refuse(sc.Pos, "a large parameter or result of a closure", "pass a pointer to it")
	}
	name := p.uniqueName(fn.Name)
	p.wrap(sc, name)
	return name
}

// methodByValue is byValue for the method of a t that has the name of declared, which may be promoted or need a pointer to be followed.
func (p *program) methodByValue(t types.Type, declared *types.Func) string {
	fn := p.root.ConcreteMethod(t, declared)
	if types.Identical(fn.ParamType(0), t) {
		return p.byValue(fn)
	}
	name := p.uniqueName("(" + p.root.Funcs.TypeName(t) + ")." + declared.Name())
	b, args := p.byValueBody(p.root.Enter(fn, core.Position{}), name, append([]types.Type{t}, fn.ParamTypes()[1:]...), nil, fn.ResultTypes())
	exprs, _ := b.expressions()
	b.f.Return(b.emit.LoadAll(exprs.CallMethod(args[0], declared, args[1:]))...)
	return name
}
