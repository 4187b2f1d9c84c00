package translate

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/expr"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/stmt"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// A program is the translation of some entries and all that they reach.
type program struct {
	listed  map[*function.Func]bool // those whose signatures were refused
	session *session
	root    *typed.Scope
	b       *build.Builder
	segment *constdata.Segment
	tables  expr.Tables
	link    linkage

	names           map[string]int // how often each function name was wanted
	instances       map[*function.Func][]*instance
	all             []*instance // in the order declared
	translated      int         // how many of them have their bodies
	hosts           map[*function.Func]build.Host
	takesInterfaces bool         // whether Go can give it interface values
	givesInterfaces bool         // whether it can give Go any but errors
	computes        *computation // nil unless it computes package-level variables
}

// An instance is a function as one Core function. It takes the values that the
// function captures, then the parameters, then a ref for each large result. A
// large parameter is a ref to a copy that the callee may use as its own.
type instance struct {
	fn       *function.Func
	name     string
	known    []function.Closure // for each parameter, the function that it is known to be, if any
	f        *build.Func
	env      []build.Value
	args     []operand.Operand
	outs     []build.Value
	calledAt core.Position // the user's call that first led to it
}

func (s *session) newProgram(refusals *refusal.List) *program {
	p := &program{
		session: s, root: s.root, b: build.NewWithin(s.limits),
		listed: map[*function.Func]bool{}, names: map[string]int{}, instances: map[*function.Func][]*instance{}, hosts: map[*function.Func]build.Host{},
	}
	p.link = &heapFree{p, &funcValues{p: p}}
	if s.root.Types.Mode == typemap.Heap {
		p.link = newWithHeap(p)
	}
	p.b.OnLimit = refusal.Stop
	p.segment = constdata.NewSegment(p.b)
	p.tables = expr.Tables{
		Data: s.data, Errors: &errorvalue.Messages{Table: s.errors, Declare: p.newFunc}, Comparisons: &compare.Log{}, Refusals: refusals,
	}
	return p
}

func (p *program) uniqueName(name string) string {
	p.names[name]++
	if p.names[name] > 1 {
		return fmt.Sprintf("%s#%d", name, p.names[name])
	}
	return name
}

// newFunc declares a Core function, under a name that no other has.
func (p *program) newFunc(name string, results ...*core.Type) *build.Func {
	return p.b.Func(p.uniqueName(name), results...)
}

// add declares a function that nothing need call.
func (p *program) add(fn *function.Func) *instance {
	return p.instanceOf(fn, make([]function.Closure, len(fn.Params)), fn.Src.Position(fn.Node.Pos()))
}

// instanceOf returns the Core function for fn with some parameters known, declaring it if need be.
func (p *program) instanceOf(fn *function.Func, known []function.Closure, at core.Position) *instance {
	for _, in := range p.instances[fn] {
		if slices.Equal(in.known, known) {
			return in
		}
	}
	var names []string
	depth := 0
	for _, k := range known {
		if k.Fn != nil {
			names, depth = append(names, k.Fn.Name), max(depth, k.Fn.Depth)
		}
	}
	name := fn.Name
	if names != nil {
		name += "(" + strings.Join(names, ",") + ")"
	}
	if name != fn.Name || fn.Env != nil {
		p.root.Funcs.Expand(at)
	}
	if len(name) > maxNameLength || depth > core.MaxNesting {
		refusal.Fail(at, refusal.Unsupported("recursion that wraps its type or function argument at each level", "pass the same one down"))
	}
	return p.declare(p.uniqueName(name), fn, known, at)
}

const maxNameLength = 2000

func (p *program) declare(name string, fn *function.Func, known []function.Closure, at core.Position) *instance {
	sc := p.root.Enter(fn, at)
	p.listPastSignature(sc)
	sc.RequireSignature()
	small, large := splitResults(sc, fn.ResultTypes())
	in := &instance{fn: fn, name: name, known: known, calledAt: at, f: p.b.Func(name, small...)}
	if large == nil {
		in.f.NameResults(fn.ResultNames()...)
	}
	emit := p.newBody(sc, in.f).emit
	emit.At(fn.Node.Pos())
	for _, captured := range fn.Captures {
		in.env = append(in.env, addParams(in.f, captured.Var.Name(), captured.Types)...)
	}
	for i, v := range fn.Params {
		t := fn.ParamType(i)
		if known[i].Fn == nil {
			in.args = append(in.args, emit.Passed(t, addParam(in.f, v.Name(), sc.PassedType(t))))
		} else {
			env := addParams(in.f, v.Name(), sc.EnvTypes(known[i]))
			in.args = append(in.args, operand.Operand{Type: t, Mode: operand.KnownFunc, Code: known[i], Env: env})
		}
	}
	in.outs = addParams(in.f, "result", large)
	p.instances[fn], p.all = append(p.instances[fn], in), append(p.all, in)
	return in
}

// splitResults returns the Core types of the results that are returned, and of the refs that the others are stored through.
func splitResults(sc *typed.Scope, results []types.Type) (small, large []*core.Type) {
	for _, t := range sc.CoreTypes(results) {
		if typemap.IsLarge(t) {
			large = append(large, core.RefTo(t))
		} else {
			small = append(small, t)
		}
	}
	return small, large
}

// addParam leaves a parameter without a name if that is taken, as by a variable that a closure captures.
func addParam(f *build.Func, name string, t *core.Type) build.Value {
	if name != "_" && f.HasParam(name) {
		return f.Name(name, f.Param("", t))
	}
	return f.Param(name, t)
}

func addParams(f *build.Func, name string, list []*core.Type) []build.Value {
	params := make([]build.Value, len(list))
	for i, t := range list {
		params[i] = addParam(f, name, t)
	}
	return params
}

// hostOf returns the declaration of a host function.
func (p *program) hostOf(fn *function.Func) build.Host {
	if _, ok := p.hosts[fn]; !ok {
		sc := p.root.Enter(fn, core.Position{})
		sc.RequireBoundary("a host function")
		params := make([]*core.Type, len(fn.Params))
		for i := range params {
			params[i] = sc.CoreType(fn.ParamType(i))
		}
		if i := slices.IndexFunc(fn.ResultTypes(), sc.Types.Refs.In); i >= 0 {
			sc.Pos = fn.Sig.Results().At(i).Pos()
			sc.RequireHeap("a slice or pointer as a result of a host function")
		}
		p.hosts[fn] = p.b.Host(fn.Name, params, sc.CoreTypes(fn.ResultTypes())...)
		p.hosts[fn].Name(function.Names(fn.Params), fn.ResultNames())
		if sc.Types.Mode != typemap.HeapFree {
			p.hosts[fn].Keeps()
		}
		written := slices.DeleteFunc(fn.ParamTypes(), func(t types.Type) bool { return !sc.Types.Refs.In(t) })
		p.noteBoundary(append(written, fn.ResultTypes()...), fn.ParamTypes())
	}
	return p.hosts[fn]
}

// noteBoundary records the types of the values that Go gives the program, and is given.
func (p *program) noteBoundary(in, out []types.Type) {
	for _, t := range in {
		p.takesInterfaces = p.takesInterfaces || syntax.Find(t, types.IsInterface) != nil
	}
	for _, t := range out {
		p.givesInterfaces = p.givesInterfaces || syntax.Find(t, types.IsInterface) != nil && !types.Identical(t, syntax.ErrorType)
	}
}

// translate builds the bodies of all the functions that are reached.
func (p *program) translate() {
	p.translateEach(func(in *instance) { p.tables.Refusals.Try(func() { p.translateBody(in) }) })
}

// translateEach calls translate for each instance that has no body, until that and the linkage declare no more.
func (p *program) translateEach(translate func(*instance)) {
	for p.link.extend(); p.translated < len(p.all); p.link.extend() {
		for p.translated < len(p.all) {
			p.translated++
			translate(p.all[p.translated-1])
		}
	}
}

func (p *program) translateBody(in *instance) {
	b := p.newBody(p.root.Enter(in.fn, in.calledAt), in.f)
	b.outs = in.outs
	stmt.Body(b.emit, b, p.tables, slices.Clip(in.env), in.args)
}

// finish translates what is left and returns the checked program.
func (p *program) finish() *core.Program {
	p.translate()
	p.link.finish()
	p.tables.Comparisons.RequireIdentities(p.session.errors, p.session.data)
	prog, err := p.b.Program()
	if err, ok := errors.AsType[*core.CompileError](err); ok {
		refusal.Raise(p.blameCaller(err))
	}
	return prog
}

// blameCaller moves a refusal inside the library to the user's call.
func (p *program) blameCaller(err *core.CompileError) *core.CompileError {
	for fn, instances := range p.instances {
		if fn.Src.Library && fn.Name == err.Pos.Func {
			err.Pos = instances[0].calledAt
		}
	}
	return err
}
