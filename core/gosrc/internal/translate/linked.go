package translate

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/golink"
	"github.com/residua/residua/core/gosrc/internal/intrinsic"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// A linked program is joined to the Go program that it came from by generated code. Its interfaces,
// function values and package-level variables are Go's own, and what it cannot translate it calls.
type linked struct {
	p        *program
	links    *golink.Table
	whole    *wholeProgram
	targets  *targets
	reported map[*function.Func]bool
	called   []Note
	hosts    []calledFunc // those that have yet to be given a partial body
}

// A calledFunc is a function that is called in Go, with the index of its host.
type calledFunc struct {
	fn   *function.Func
	host int
}

func (l *linked) Interface(sc *typed.Scope, t types.Type) *core.Type { return l.links.Reference(sc, t) }

func (l *linked) Concrete(sc *typed.Scope, t types.Type) build.Concrete {
	c := l.links.Concrete(sc, t)
	l.targets.addType(t)
	return c
}

func (l *linked) Convert(em *operand.Emitter, x operand.Operand, to types.Type) build.Value {
	l.Interface(em.Scope, x.Type)
	return em.Func.Assert(l.Interface(em.Scope, to), em.Load(x))
}

func (l *linked) Equal(em *operand.Emitter, x, y operand.Operand) build.Value {
	l.Interface(em.Scope, x.Type)
	return em.Func.EqualAny(em.Load(x), em.Load(y))
}

func (l *linked) InGo(em *operand.Emitter, o operand.GoOp, args ...operand.Operand) []operand.Operand {
	params := make([]types.Type, len(args))
	for i, x := range args {
		params[i] = types.Default(x.Type)
		if syntax.Is[*types.Map](x.Type) && i == 0 {
			params[i] = x.Type.Underlying()
		}
	}
	return em.Results(o.Results, em.Func.CallHost(l.links.Op(em.Scope, o, params), em.LoadAll(args)...))
}

func (l *linked) FuncValue(em *operand.Emitter, x operand.Operand) build.Value {
	fn := x.Code.Fn
	if fn.Obj == nil {
		em.Scope.Refuse(em.Scope.Pos, "a function literal that is kept, or is passed to Go", "only Go can make its value")
	}
	if x.Code.Bound != nil {
		return l.MethodValue(em, em.Passed(x.Code.Bound, x.Env[0]), fn.Obj, x.Type).Value
	}
	return em.Func.Extern(l.links.FuncValue(em.Scope, fn, x.Type))
}

func (l *linked) MethodValue(em *operand.Emitter, x operand.Operand, method *types.Func, t types.Type) operand.Operand {
	if !method.Exported() && method.Pkg() != l.p.root.Fn.Src.Types {
		em.Scope.Refuse(em.Scope.Pos, "the method "+method.Name()+" as a value", "generated code cannot name it")
	}
	return l.InGo(em, operand.GoOp{What: "method value", Code: "$r0 = $0." + method.Name(), Results: []types.Type{t}}, x)[0]
}

func (l *linked) variable(b *body, v *types.Var) operand.Operand {
	src := b.scope.Funcs.SourceOf(v)
	if src.Library {
		return b.constant(v)
	}
	return operand.At(v.Type(), b.f.Extern(l.links.Variable(b.scope, v, src.Directives.Consts[src.Name(v)])))
}

func (l *linked) call(b *body, fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	if values, ok := intrinsic.Atomic(b.emit, fn, args); ok {
		return b.emit.Results(fn.ResultTypes(), values)
	}
	fn = l.builtInTwin(fn)
	if fn.Src.Library && fn.Body == nil {
		return b.emit.Results(fn.ResultTypes(), intrinsic.Call(b.emit, fn, args))
	}
	reason := l.whole.whyCalled(fn)
	// Where Go cannot be asked to make the call, one partial body may still call another.
	if reason == nil || !l.goCanCall(fn, args) && l.whole.isTraced(fn) && l.whole.makePartial(b.scope.Fn, reason) {
		for i, x := range args {
			if x.Mode == operand.KnownFunc && x.Code.Fn.Obj != nil && x.Code.Bound == nil { // It needs no instance of its own.
				args[i] = operand.Of(x.Type, b.emit.Load(x))
			}
		}
		return b.callInstance(fn, env, args)
	}
	if fn.Obj == nil {
		b.scope.Refuse(b.scope.Pos, "this function literal", reason.Error())
	}
	host := l.links.Func(b.scope, fn)
	if !l.reported[fn] {
		l.reported[fn] = true
		l.hosts = append(l.hosts, calledFunc{fn, host.Index()})
		l.called = append(l.called, Note{Func: fn.Name, Pos: cmp.Or(reason.Pos, b.scope.Here()), Reason: refusal.Reason(reason)})
	}
	values := b.emit.LoadAll(args)
	if pointer, ok := intrinsic.AtomicPointer(b.emit, fn, values); ok { // Only Go can give the pointer its type, unless it is nil.
		isNil := func() build.Value { return b.f.Zero(b.scope.CoreType(fn.ResultTypes()[0])) }
		load := func() build.Value { return b.f.CallHost(host, values...)[0] }
		return b.emit.Results(fn.ResultTypes(), []build.Value{b.f.Choose(b.f.IsNil(pointer), isNil, load)})
	}
	return b.emit.Results(fn.ResultTypes(), b.f.CallHost(host, values...))
}

// goCanCall reports false for the call of a literal, of what another package does not export, and with a literal as an argument.
func (l *linked) goCanCall(fn *function.Func, args []operand.Operand) bool {
	isLiteral := func(x operand.Operand) bool { return x.Mode == operand.KnownFunc && x.Code.Fn.Obj == nil }
	return fn.Obj != nil && l.links.CanName(fn.Obj) && !slices.ContainsFunc(args, isLiteral)
}

// builtInTwin returns the built-in packages' form of a standard function, where that never panics and has intrinsics to gain.
func (l *linked) builtInTwin(fn *function.Func) *function.Func {
	if fn.Obj == nil || fn.Src.Library || fn.Sig.Recv() != nil {
		return fn
	}
	path, name := fn.Obj.Pkg().Path(), fn.Obj.Name()
	mayPanic := []string{"Div", "Rem", "EncodeRune", "AppendRune"}
	if path != "math" && path != "math/bits" && path != "unicode/utf8" || slices.Contains(mayPanic, strings.TrimRight(name, "2346")) {
		return fn
	}
	funcs := l.p.root.Funcs
	if twin, ok := funcs.Loader.Builtin(path).Types.Scope().Lookup(name).(*types.Func); ok && twin.Exported() {
		return funcs.Declared(twin, nil)
	}
	return fn
}

func (l *linked) callValue(b *body, sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand {
	host := l.links.Apply(b.scope, sig)
	l.targets.addSignature(sig)
	return b.emit.Results(syntax.Results(sig), b.f.CallHost(host, append([]build.Value{value}, b.emit.LoadAll(args)...)...))
}

func (l *linked) callMethod(b *body, x operand.Operand, method *types.Func, args []operand.Operand) []operand.Operand {
	host := l.links.Method(b.scope, x.Type, method)
	l.targets.addMethod(x.Type, method)
	values := b.emit.LoadAll(append([]operand.Operand{x}, args...))
	return b.emit.Results(syntax.Results(method.Signature()), b.f.CallHost(host, values...))
}

// addValue has traces follow fn where a function value is called.
func (l *linked) addValue(value *funcValue, fn *function.Func) {
	key := value.FuncValue
	if value.typeArgs != nil {
		key.Instance = l.links.Instance(l.p.root, value.function(l.p.root), value.sig)
		if key.Instance == "" {
			return
		}
	}
	l.whole.values[key] = l.p.byValue(fn)
}

func (l *linked) extend() {
	for ; len(l.hosts) > 0; l.hosts = l.hosts[1:] {
		if fn := l.whole.traced(l.p.root.Funcs, l.hosts[0].fn); fn != nil {
			l.whole.try(l.p, fn, func() { l.whole.bodies[l.hosts[0].host] = l.p.byValue(fn) })
		}
	}
	l.targets.eachNewValue(func(value *funcValue) {
		if fn := l.whole.traced(l.p.root.Funcs, value.function(l.p.root)); fn != nil {
			l.whole.try(l.p, fn, func() { l.addValue(value, fn) })
		}
	})
	l.targets.eachNewMethod(func(t types.Type, declared *types.Func) {
		fn := l.p.root.ConcreteMethod(t, declared)
		if fn == nil || !l.whole.isTraced(fn) || !l.links.CanSpell(t) {
			return
		}
		l.whole.try(l.p, fn, func() {
			name := l.links.Concrete(l.p.root, t).Name
			l.whole.methods[[2]string{name, declared.Name()}] = l.p.methodByValue(t, declared)
		})
	})
}

func (*linked) finish() {}
