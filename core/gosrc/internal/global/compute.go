package global

import (
	"cmp"
	"errors"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
)

// runInits computes a variable that only init functions write. It runs just those
// that bear on it, so the others may do anything. When they turn out to read
// another such variable, it starts again with that one too.
func (g *Variables) runInits(sc *typed.Scope, v *types.Var, refusals *refusal.List) {
	g.initializing = true
	defer func() { g.initializing = false }()
	declaration, _ := Declaration(sc, v, refusals)
	for wanted := []*types.Var{v}; g.values[v] == nil; wanted = append(wanted, g.alsoWanted) {
		g.alsoWanted = nil
		err := refusal.Attempt(func() {
			inits, vars := g.initsFor(sc.Types, wanted)
			for _, v := range vars {
				Declaration(declaration, v, refusals)
			}
			prog, all := g.compiler.Inits(declaration, vars, inits)
			for i, o := range g.compute(declaration, prog, all) {
				g.values[vars[i]] = cmp.Or(g.values[vars[i]], o)
			}
		})
		if g.values[v] == nil && g.alsoWanted == nil {
			refusal.Raise(err)
		}
	}
}

// initsFor returns the init functions that write some variables, and all the variables that those write.
func (g *Variables) initsFor(coreTypes *typemap.Map, vars []*types.Var) ([]*types.Func, []*types.Var) {
	inits, chosen := g.root.InitFuncs(), map[*types.Func]bool{}
	writers, written := map[*types.Var][]*types.Func{}, map[*types.Func][]*types.Var{}
	for _, init := range inits {
		written[init] = g.analysis().WrittenBy(init)
		for _, v := range written[init] {
			writers[v] = append(writers[v], init)
		}
	}
	var all []*types.Var
	seen := map[*types.Var]bool{}
	for vars = slices.Clone(vars); len(vars) > 0; vars = vars[1:] {
		v := vars[0]
		if _, err := coreTypes.Of(v.Type()); err != nil || seen[v] {
			continue // If it has no Core type, its use is refused.
		}
		seen[v], all = true, append(all, v)
		for _, init := range writers[v] {
			if !chosen[init] {
				chosen[init], vars = true, append(vars, written[init]...)
			}
		}
	}
	return slices.DeleteFunc(inits, func(init *types.Func) bool { return !chosen[init] }), all
}

// compute interprets a Compiler's program, and copies the values out while their memory is still there.
func (g *Variables) compute(declaration *typed.Scope, prog *core.Program, all *core.Type) (objects []*constdata.Object) {
	name, at := declaration.Fn.Name, declaration.Here()
	for _, host := range prog.Hosts[1:] {
		if host.Kind == core.Granted {
			declaration.Refuse(declaration.Pos, "calling the host function "+host.Name+" to initialize "+name, "pass the value in as a parameter")
		}
	}
	if len(prog.Externs) > 0 || slices.ContainsFunc(prog.Concretes, func(c core.Concrete) bool { return c.In.Equal(core.GoError) }) {
		declaration.Refuse(declaration.Pos, "using errors to initialize "+name+" in a program that uses the heap", "pass the value in as a parameter")
	}
	err := g.interpret(prog, func(tuple uint64) {
		snapshot := g.pool.Snapshot(at)
		for i := 1; i < all.NumFields(); i++ {
			objects = append(objects, snapshot.Copy(tuple+uint64(all.Offset(i)), all.Field(i).Type))
		}
	})
	if errors.Is(err, op.OutOfFuel) {
		cause := refusal.OverLimit("operations to initialize "+name, maxSteps)
		refusal.Stop(&core.CompileError{Pos: at, Msg: cause.Error(), Err: cause})
	} else if err != nil {
		refusal.Failf(at, "initializing %s: %w", name, err)
	}
	return objects
}

// The operations that a program is charged for being prepared.
const (
	stepsPerInstruction = 64
	bytesPerStep        = 16
)

// maxAllocated is the bytes that one initializer may allocate.
const maxAllocated = 2 * core.MaxDataSize

func (g *Variables) interpret(prog *core.Program, host func(arg uint64)) error {
	checked, err := core.CheckWithin(g.limits, prog)
	if err == nil {
		checked, err = core.Check(instrument.MeterWork(checked))
	}
	if err != nil {
		return err
	}
	env := &interp.Env{Ctx: g.limits.Context, WeighsWork: true, Budget: heap.Limit(maxAllocated)}
	env.Fuel = g.fuel - stepsPerInstruction*int64(prog.Size()) - int64(len(checked.Program.Segment().Bytes))/bytesPerStep
	defer func() { g.fuel = env.Fuel }()
	env.Host = func(_ int, args, _ []uint64) error {
		host(args[0])
		return nil
	}
	return interp.New(checked).Run(env, 0, nil, nil)
}
