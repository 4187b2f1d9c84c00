package gosrc

import (
	"errors"
	"go/ast"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
)

// compute finds the values of package-level variables by interpreting a program
// of their own, whose code fill builds. The program ends by calling a host
// function, which copies the values out while their memory is still there.
func (c *frame) compute(vars []*types.Var, fill func(init *frame, places []operand)) []*object {
	p, name := c.newProgram(), vars[0].Name()
	p.filler = p.b.Func(p.uniqueName(name))
	init := p.newFrame(c.fn, p.filler, c.calledAt)
	init.at(c.pos)
	// The host is given a word before the values, as Core would take it to write through any view that it got.
	keep, members := p.b.Host("keep values", []*core.Type{core.RefTo(core.U64)}), []*core.Type{core.U64}
	for _, v := range vars {
		members = append(members, c.coreType(v.Type()))
	}
	all := core.TupleOf(members...)
	box, places := init.f.Scratch(all), make([]operand, len(vars))
	for i, v := range vars {
		places[i] = memory(v.Type(), init.f.Field(box, i+1))
	}
	fill(init, places)
	init.f.CallHost(keep, init.f.Field(box, 0))
	prog := p.finish()
	if len(prog.Hosts) > 1 {
		c.refuse(c.pos, "calling the host function "+prog.Hosts[1].Name+" to initialize "+name, "pass the value in as a parameter")
	}
	objects, err := c.run(prog, all)
	if errors.Is(err, op.OutOfFuel) {
		fail(c.blame(c.pos), overLimit("operations to initialize "+name, MaxInitSteps))
	} else if err != nil {
		failf(c.blame(c.pos), "initializing %s: %w", name, err)
	}
	return objects
}

// initialize builds the code of one initializer, which gives these variables their values.
func (c *frame) initialize(vars []*types.Var, places []operand) {
	declaration, e := c.declaration(vars[0])
	declaration.f = c.f
	declaration.at(e.Pos())
	declaration.hoist(e)
	values, spec := declaration.operands([]ast.Expr{e}), declaration.fn.decl.(*ast.ValueSpec)
	for _, x := range values {
		if x.mode == knownFunc {
			declaration.numberOf(x) // It refuses a closure, which could change what the other variables refer to.
		}
	}
	for i, v := range vars {
		declaration.store(places[i], declaration.assignable(values[min(indexIn(spec, v), len(values)-1)], v.Type()))
	}
}

// run returns copies of all but the first member of the tuple that a program hands to its host.
func (c *frame) run(prog *core.Program, all *core.Type) (objects []*object, err error) {
	checked, err := core.Check(prog)
	if err == nil {
		checked, err = core.Check(instrument.Meter(checked))
	}
	if err != nil {
		return nil, err
	}
	env := &interp.Env{Fuel: MaxInitSteps, Data: checked.Program.Segment().Load()}
	env.Host = func(_ int, args, _ []uint64) error {
		s := c.newSnapshot(env)
		for i := 1; i < all.NumFields(); i++ {
			objects = append(objects, s.copy(region{args[0] + uint64(all.Offset(i)), all.Field(i).Type, -1}))
		}
		return nil
	}
	err = interp.New(checked).Run(env, 0, nil, nil)
	return objects, err
}
