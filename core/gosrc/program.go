package gosrc

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

// A program is the translation of some entries and all that they reach.
type program struct {
	*session
	b         *build.Builder
	names     map[string]int // how often each function name was wanted
	instances map[*function][]*instance
	queue     []*instance // those whose bodies are yet to be translated
	hosts     map[*function]build.Host
	data      map[*object]int
	refusals  *[]*core.CompileError // not nil while they are being listed

	filler  *build.Func            // the entry of a program that computes package-level variables
	filling map[*types.Var]operand // those that init functions write, as its locals

	dispatchers []*dispatcher
	errorText   *build.Func // gives the message of errorNumber
	errorNumber build.Value

	comparesErrors   core.Position // where it does, if it does
	comparesPointers []pointerComparison
}

type pointerComparison struct {
	at   core.Position
	elem *core.Type
}

// An instance is a function as one Core function. It takes the values that the
// function captures, then the parameters, then a ref for each large result. A
// large parameter is a ref to a copy that the callee may use as its own.
type instance struct {
	fn       *function
	known    []closure // for each parameter, the function that it is known to be, if any
	f        *build.Func
	params   []build.Value
	calledAt core.Position // the user's call that first led to it
}

func (s *session) newProgram() *program {
	return &program{
		session: s, b: build.New(), names: map[string]int{}, instances: map[*function][]*instance{},
		hosts: map[*function]build.Host{}, data: map[*object]int{},
	}
}

func (p *program) uniqueName(name string) string {
	if p.names[name]++; p.names[name] > 1 {
		return fmt.Sprintf("%s#%d", name, p.names[name])
	}
	return name
}

// instanceOf returns the Core function for fn with some parameters known, declaring it if need be.
func (p *program) instanceOf(fn *function, known []closure, at core.Position) *instance {
	for _, in := range p.instances[fn] {
		if slices.Equal(in.known, known) {
			return in
		}
	}
	var names []string
	depth := 0
	for _, k := range known {
		if k.fn != nil {
			names, depth = append(names, k.fn.name), max(depth, k.fn.depth)
		}
	}
	name := fn.name
	if names != nil {
		name += "(" + strings.Join(names, ",") + ")"
	}
	if name != fn.name || fn.env != nil {
		p.expand(at)
	}
	if len(name) > maxNameLength || depth > core.MaxNesting {
		fail(at, unsupported("recursion that wraps its type or function argument at each level", "pass the same one down"))
	}
	return p.declare(p.uniqueName(name), fn, known, at)
}

const maxNameLength = 2000

func (p *program) declare(name string, fn *function, known []closure, at core.Position) *instance {
	c := p.newFrame(fn, nil, at)
	c.requireSignature()
	var results, outs []*core.Type
	for i := range fn.sig.Results().Len() {
		if t := c.coreType(fn.resultType(i)); isLarge(t) {
			outs = append(outs, core.RefTo(t))
		} else {
			results = append(results, t)
		}
	}
	in := &instance{fn: fn, known: known, calledAt: at, f: p.b.Func(name, results...)}
	if outs == nil {
		in.f.NameResults(fn.resultNames()...)
	}
	c.f = in.f
	c.at(fn.node.Pos())
	add := func(name string, list ...*core.Type) {
		for _, t := range list {
			in.params = append(in.params, in.f.Param(name, t))
		}
	}
	for _, captured := range fn.captures {
		add(captured.v.Name(), captured.types...)
	}
	for i, v := range fn.params {
		if known[i].fn != nil {
			add(v.Name(), c.envTypes(known[i])...)
		} else {
			add(v.Name(), c.passedType(fn.paramType(i)))
		}
	}
	add("result", outs...)
	p.instances[fn], p.queue = append(p.instances[fn], in), append(p.queue, in)
	return in
}

// translate builds the bodies of all the functions that are reached.
func (p *program) translate() {
	for len(p.queue) > 0 {
		in := p.queue[0]
		p.queue = p.queue[1:]
		p.try(func() { p.newFrame(in.fn, in.f, in.calledAt).translate(in) })
		if len(p.queue) == 0 {
			p.extendDispatchers()
		}
	}
}

// finish translates what is left and returns the checked program.
func (p *program) finish() *core.Program {
	p.extendDispatchers()
	p.translate()
	p.finishDispatchers()
	p.finishErrors()
	p.requireIdentities()
	prog, err := p.b.Program()
	if refusal, ok := errors.AsType[*core.CompileError](err); ok {
		panic(bailout{p.blameCaller(refusal)})
	}
	return prog
}

// blameCaller moves a refusal inside the library to the user's call.
func (p *program) blameCaller(refusal *core.CompileError) *core.CompileError {
	for fn, instances := range p.instances {
		if fn.src.Library && fn.name == refusal.Pos.Func {
			refusal.Pos = instances[0].calledAt
		}
	}
	return refusal
}

// requireSignature refuses a function whose parameters or results have no Core type.
func (c *frame) requireSignature() {
	for _, list := range [][]*types.Var{c.fn.params, slices.Collect(c.fn.sig.Results().Variables())} {
		for _, v := range list {
			if _, err := c.types.of(c.fn.env.subst(v.Type())); err == errInvalidType {
				c.refuseUntyped(c.fn.src.Declaration(v))
			} else if err != nil {
				fail(c.blame(v.Pos()), err)
			}
		}
	}
}
