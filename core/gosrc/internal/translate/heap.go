package translate

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/compare"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/global"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/unseen"
	"github.com/residua/residua/core/op"
)

// A withHeap program stands alone but uses Go's heap. It knows every type that it puts in an
// interface or tests one for. So a call of a method, a conversion between interfaces and a comparison
// are each a function that tests for those types in turn, and leaves any other, which came from Go, to Go.
type withHeap struct {
	p        *program
	values   *funcValues
	types    []types.Type
	known    map[string]bool // the names of the types
	switches []*typeSwitch
	byName   map[string]*typeSwitch
	errors   map[*types.Var]build.Extern
	declared []core.Sentinel

	formatter *goFormatter // nil until it is needed
}

// A typeSwitch is a dispatcher whose subject is an interface value.
type typeSwitch struct {
	*dispatcher
	x        operand.Operand // the subject
	wants    func(t types.Type) bool
	arm      func(s *typeSwitch, t types.Type)
	fallback func(s *typeSwitch)
}

func newWithHeap(p *program) *withHeap {
	p.b.LetScratchEscape()
	return &withHeap{p: p, values: &funcValues{p: p}, known: map[string]bool{}, byName: map[string]*typeSwitch{}, errors: map[*types.Var]build.Extern{}}
}

func (*withHeap) Interface(sc *typed.Scope, t types.Type) *core.Type { return sc.CoreType(t) }

func (h *withHeap) Concrete(sc *typed.Scope, t types.Type) build.Concrete {
	c := build.Concrete{Name: sc.Types.Name(t), Type: sc.CoreType(t)}
	if unseen.IsWrittenIn(t) {
		sc.Refuse(sc.Pos, "this type in an interface", hintUnseen)
	}
	if once(h.known, c.Name) {
		h.types = append(h.types, t)
	}
	return c
}

func (*withHeap) InGo(em *operand.Emitter, o operand.GoOp, _ ...operand.Operand) []operand.Operand {
	em.Scope.Refuse(em.Scope.Pos, o.What, o.Hint)
	return nil
}

func (*withHeap) FuncValue(em *operand.Emitter, x operand.Operand) build.Value {
	f, t, number := em.Func, em.Scope.CoreType(x.Type), em.Scope.Funcs.Number(x.Code)
	env := f.Zero(t.Field(1).Type)
	if len(x.Env) > 0 {
		concrete := envOf(number, em.Scope.EnvTypes(x.Code))
		env = f.Box(env.Type(), concrete, f.Make(concrete.Type, x.Env...))
	}
	return f.Make(t, f.Const(core.U64, number), env)
}

func (h *withHeap) MethodValue(em *operand.Emitter, x operand.Operand, method *types.Func, t types.Type) operand.Operand {
	em.TrapIf(em.Func.IsNil(em.Load(x)), op.NilRef)
	method, _ = em.Scope.LookUpMethod(x.Type, method)
	bound := operand.Operand{Type: t, Code: function.Closure{Bound: x.Type, Method: method}, Env: []build.Value{em.Load(x)}}
	return operand.Of(t, h.FuncValue(em, bound))
}

// switchOn returns the function of the given name over values of the interface type iface, which is proto if it is new.
func (h *withHeap) switchOn(sc *typed.Scope, name string, iface types.Type, sig *types.Signature, proto typeSwitch) *build.Func {
	if h.byName[name] == nil {
		proto.dispatcher = h.p.newDispatcher(sc, name, "x", sc.CoreType(iface), sig)
		proto.x = operand.Of(iface, proto.subject)
		h.byName[name], h.switches = &proto, append(h.switches, &proto)
	}
	return h.byName[name].body.f
}

func signature(result types.Type, params ...types.Type) *types.Signature {
	tuple := func(list ...types.Type) *types.Tuple {
		vars := make([]*types.Var, len(list))
		for i, t := range list {
			vars[i] = types.NewParam(token.NoPos, nil, "", t)
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, tuple(params...), tuple(result), false)
}

const hintUnseen = "it depends on a type of a package that is not built in; do it in a function marked //residua:host"

func (h *withHeap) Convert(em *operand.Emitter, x operand.Operand, to types.Type) build.Value {
	sc, iface := em.Scope, em.Scope.CoreType(to)
	name := sc.Types.Name(x.Type) + " to " + sc.Types.Name(to)
	return em.Func.Call(h.switchOn(sc, name, x.Type, signature(to), typeSwitch{
		arm: func(s *typeSwitch, t types.Type) {
			em, wanted := s.body.emit, to.Underlying().(*types.Interface)
			implements, known := unseen.Implements(t, wanted)
			isUpcast := types.Implements(s.x.Type, wanted)
			if !known && !isUpcast {
				em.Scope.Refuse(em.Scope.Pos, "testing the methods of "+sc.Types.Name(t), hintUnseen)
			}
			if implements || isUpcast {
				em.Func.Return(em.Load(em.Assignable(heapop.Held(em, s.x, t), to)))
			} else {
				em.Func.Return(em.Func.Zero(iface))
			}
		},
		fallback: func(s *typeSwitch) { h.convertForeign(s, to) },
	}), em.Load(x))[0]
}

// convertForeign ends a conversion, for a value of none of the program's types.
//
// An assertion in Core lets Go's values into both interfaces, and then the embedder must bind all
// their types. That is spared if the only values from Go are the declared errors. They have no
// method but Error, and an empty interface holds them inside a type of the program's own.
func (h *withHeap) convertForeign(s *typeSwitch, to types.Type) {
	f, iface := s.body.f, s.body.scope.CoreType(to)
	holder := build.Concrete{Name: "declared error", Type: core.TupleOf(core.GoError)}
	switch {
	case h.p.takesInterfaces || h.p.givesInterfaces:
		f.Return(f.Assert(iface, s.subject))
		return
	case len(h.declared) == 0 || !types.AssignableTo(syntax.ErrorType, s.x.Type) || !types.AssignableTo(syntax.ErrorType, to):
	case s.subject.Type().Equal(core.Any):
		f.If(f.Is(s.subject, holder), func() { f.Return(f.Assert(iface, f.Extract(f.Unbox(s.subject, holder), 0))) })
	case iface.Equal(core.Any):
		f.If(f.Not(f.IsNil(s.subject)), func() { f.Return(f.Box(iface, holder, f.Make(holder.Type, f.Assert(core.GoError, s.subject)))) })
	default:
		f.Return(f.Assert(iface, s.subject))
		return
	}
	f.Return(f.Zero(iface))
}

// Equal traps where Go's == would panic, which the stand-in for a type that is not bound cannot show.
func (h *withHeap) Equal(em *operand.Emitter, x, y operand.Operand) build.Value {
	return em.Func.Call(h.switchOn(em.Scope, "equal "+em.Scope.Types.Name(x.Type), x.Type, signature(types.Typ[types.Bool], x.Type), typeSwitch{
		wants: func(t types.Type) bool { return !types.Comparable(t) || unseen.IsPartOf(t) || hasInterface(t) },
		arm: func(s *typeSwitch, t types.Type) {
			em, other := s.body.emit, s.args[0]
			switch {
			case !types.Comparable(t):
				em.TrapIf(heapop.Holds(em, other, t), op.WrongType)
			case unseen.IsPartOf(t):
				em.Scope.Refuse(em.Scope.Pos, "comparing interface values that may hold a "+em.Scope.Types.Name(t), hintUnseen)
			default: // The interfaces within it need this test too.
				em.Func.Return(compare.New(em, h.p.tables.Comparisons).Compare(token.EQL, other, heapop.Held(em, s.x, t)))
			}
		},
		fallback: func(s *typeSwitch) { s.body.f.Return(s.body.f.EqualAny(s.subject, s.args[0].Value)) },
	}), em.Load(x), em.Load(y))[0]
}

// hasInterface reports whether an interface value is part of t, other than through a reference.
func hasInterface(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return hasInterface(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return hasInterface(f.Type()) })
	}
	return types.IsInterface(t)
}

func (h *withHeap) callMethod(b *body, x operand.Operand, method *types.Func, args []operand.Operand) []operand.Operand {
	sig := method.Signature()
	f := h.switchOn(b.scope, b.scope.Types.Name(x.Type)+"."+method.Name(), x.Type, sig, typeSwitch{
		arm: func(s *typeSwitch, t types.Type) {
			exprs, _ := s.body.expressions()
			s.body.Return(exprs.CallMethod(heapop.Held(s.body.emit, s.x, t), method, slices.Clone(s.args)))
		},
		fallback: func(s *typeSwitch) {
			b, results := s.body, syntax.Results(sig)
			host := h.p.b.GoMethod(s.subject.Type(), method.Name(), b.scope.CoreTypes(syntax.Types(sig.Params())), b.scope.CoreTypes(results)...)
			b.Return(b.emit.Results(results, b.f.CallHost(host, append([]build.Value{s.subject}, b.emit.LoadAll(s.args)...)...)))
		},
	})
	return b.emitCall(f, b.passAll(b.emit.Load(x), args), syntax.Results(sig))
}

func (h *withHeap) callValue(b *body, sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand {
	return h.values.call(b, sig, value, args)
}

func (*withHeap) call(b *body, fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	if fn.Src.Library && fn.Body == nil { // The library may have a form of it that needs the heap.
		if twin, ok := fn.Src.Types.Scope().Lookup("heap" + fn.Obj.Name()).(*types.Func); ok {
			fn = b.scope.Funcs.Declared(twin, nil)
		}
	}
	return b.callKnown(fn, env, args)
}

// variable gives a declared error as an extern. An interface value cannot be constant data, so one
// that is another variable, or a literal without identity, is evaluated wherever it is used.
func (h *withHeap) variable(b *body, v *types.Var) operand.Operand {
	if !types.IsInterface(v.Type()) || !h.p.session.globals.KeepsValue(b.scope, v) {
		return b.constant(v)
	}
	sc, e := global.Declaration(b.scope, v, h.p.tables.Refusals)
	if message, ok := sc.ErrorLiteral(e); ok {
		return b.emit.Assignable(operand.Of(syntax.ErrorType, b.f.Extern(h.declaredError(sc, v, message))), v.Type())
	}
	if e == nil || syntax.Variable(sc.Info, e) == nil && (sc.Types.Refs.In(sc.TypeOf(e)) || !constdata.IsStatic(sc, e)) {
		return b.constant(v)
	}
	declaration := h.p.newBody(sc, b.f)
	_, hoister := declaration.expressions()
	defer b.emit.At(b.scope.Pos)
	return declaration.emit.Read(declaration.emit.Assignable(hoister.Full(e), v.Type()))
}

func (h *withHeap) declaredError(declaration *typed.Scope, v *types.Var, message string) build.Extern {
	if _, ok := h.errors[v]; !ok {
		name := v.Name()
		if src := declaration.Fn.Src; src.Library {
			name = src.Types.Name() + "." + name
		}
		h.errors[v], h.declared = h.p.b.Extern(name, core.GoError), append(h.declared, core.Sentinel{Name: name, Message: message})
	}
	return h.errors[v]
}

func (h *withHeap) extend() {
	for again := true; again; {
		again = h.values.extend()
		for i := 0; i < len(h.switches); i++ {
			for s := h.switches[i]; s.seen < len(h.types); s.seen++ {
				if t := h.types[s.seen]; heapop.CanHold(s.x.Type, t) && (s.wants == nil || s.wants(t)) {
					again = true
					s.body.f.If(heapop.Holds(s.body.emit, s.x, t), func() { h.p.tables.Refusals.Try(func() { s.arm(s, t) }) })
				}
			}
		}
	}
}

func (h *withHeap) finish() {
	h.values.finish()
	for _, s := range h.switches {
		s.fallback(s)
	}
	// A declared error that the embedder does not bind gets a stand-in. If Go could
	// hand the real one in, the two would differ, so then it must be bound.
	if !h.p.takesInterfaces {
		for _, e := range h.declared {
			h.p.b.Sentinel(e.Name, e.Message)
		}
	}
}
