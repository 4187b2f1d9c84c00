package translate

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/expr"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/global"
	"github.com/residua/residua/core/gosrc/internal/intrinsic"
	"github.com/residua/residua/core/gosrc/internal/local"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/order"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/stmt"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// A body is the code of a function, in a Core function of its own or in its caller's.
// It makes that code's calls and returns, as a stmt.Caller.
type body struct {
	program *program
	scope   *typed.Scope
	f       *build.Func
	emit    *operand.Emitter

	outs   []build.Value     // where its large results go
	caller *body             // the body that it is inlined into, if any
	exit   build.Block       // where an inlined return goes
	gives  []operand.Operand // the results of an inlined body
}

func (p *program) newBody(sc *typed.Scope, f *build.Func) *body {
	return &body{program: p, scope: sc, f: f, emit: &operand.Emitter{Scope: sc, Func: f, Data: p.segment, Runtime: p.link}}
}

// expressions returns a translator for expressions that are in no function's body.
func (b *body) expressions() (*expr.Translator, *order.Hoister) {
	return expr.New(b.emit, local.New(b.emit, nil), b, b.program.tables)
}

func (b *body) Call(fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	return b.program.link.call(b, fn, env, args)
}

func (b *body) CallValue(sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand {
	return b.program.link.callValue(b, sig, value, args)
}

func (b *body) CallMethod(x operand.Operand, method *types.Func, args []operand.Operand) []operand.Operand {
	return b.program.link.callMethod(b, x, method, args)
}

func (b *body) FormatError(err operand.Operand, verb byte) build.Value {
	return b.program.link.(*withHeap).formatError(b, err, verb)
}

func (b *body) Global(v *types.Var) operand.Operand { return b.program.link.variable(b, v) }

// callKnown calls a host or an intrinsic, or else inlines a function if it must and calls an instance if not.
func (b *body) callKnown(fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	switch {
	case fn.Host:
		return b.emit.Results(fn.ResultTypes(), b.f.CallHost(b.program.hostOf(fn), b.emit.LoadAll(args)...))
	case fn.Body == nil:
		return b.emit.Results(fn.ResultTypes(), intrinsic.Call(b.emit, fn, args))
	}
	uses := b.scope.Usage
	uses.Survey(fn.Src, fn.Decl)
	needsFrame := b.scope.Types.Mode == typemap.HeapFree && uses.MustInline(uses.Func(fn.Node), fn.Sig)
	if !fn.Src.Library && (b.phase() == global.InInit || needsFrame) && !b.isInside(fn) {
		return b.inline(fn, env, args)
	}
	return b.callInstance(fn, env, args)
}

func (b *body) callInstance(fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	b.scope.Usage.Survey(fn.Src, fn.Decl)
	known, values := make([]function.Closure, len(args)), slices.Clip(env)
	for i, arg := range args {
		changes := b.scope.Usage.Of(fn.Params[i]).Changes()
		if arg.Mode == operand.KnownFunc && !changes {
			known[i], values = arg.Code, append(values, arg.Env...)
		} else {
			arg.Fixed = arg.Fixed && !changes
			values = append(values, b.emit.Pass(arg))
		}
	}
	return b.emitCall(b.program.instanceOf(fn, known, b.scope.Blame(b.scope.Pos)).f, values, fn.ResultTypes())
}

// emitCall adds a place for each large result to the arguments, and makes the call.
func (b *body) emitCall(callee *build.Func, args []build.Value, resultTypes []types.Type) []operand.Operand {
	results := make([]operand.Operand, len(resultTypes))
	for i, t := range resultTypes {
		results[i].Type = t
		if typemap.IsLarge(b.scope.CoreType(t)) {
			results[i] = b.emit.Allocate(t)
			args = append(args, results[i].Value)
		}
	}
	values := b.f.Call(callee, args...)
	for i := range results {
		if results[i].Mode == operand.IsValue && len(values) > 0 {
			results[i].Value, values = values[0], values[1:]
		}
	}
	return results
}

// inline translates a call by translating the callee's body in its place.
func (b *body) inline(fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	b.scope.Funcs.Expand(b.scope.Here())
	inner := b.program.newBody(b.scope.Enter(fn, b.scope.Here()), b.f)
	inner.scope.RequireSignature()
	inner.caller, inner.exit = b, b.f.NewBlock()
	for _, t := range fn.ResultTypes() {
		inner.gives = append(inner.gives, b.emit.Temporary(t))
	}
	for i, arg := range args {
		args[i] = b.emit.Own(arg)
	}
	b.f.Inline(func() { stmt.Body(inner.emit, inner, b.program.tables, env, args) })
	b.f.Start(inner.exit)
	for i, result := range inner.gives {
		inner.gives[i] = b.emit.Settle(result)
	}
	return inner.gives
}

// isInside reports whether the code at hand is part of fn's own translation.
func (b *body) isInside(fn *function.Func) bool {
	return b != nil && (b.scope.Fn.Node == fn.Node || b.caller.isInside(fn))
}

// Return returns from the function.
func (b *body) Return(results []operand.Operand) {
	if b.caller != nil {
		for i, result := range results {
			if b.scope.Usage.Func(b.scope.Fn.Node).Returns == 1 {
				b.gives[i] = b.emit.Settle(result)
			} else {
				b.emit.Store(b.gives[i], result)
			}
		}
		b.f.Goto(b.exit)
		return
	}
	var values []build.Value
	outs := b.outs
	for _, result := range results {
		if typemap.IsLarge(b.scope.CoreType(result.Type)) {
			b.emit.Store(operand.At(result.Type, outs[0]), result)
			outs = outs[1:]
		} else {
			values = append(values, b.emit.Load(result))
		}
	}
	b.f.Return(values...)
}

// Compiles finds out by translating fn in a program of its own.
func (b *body) Compiles(fn *function.Func) bool {
	s := b.program.session
	if _, known := s.probed[fn]; !known {
		s.probed[fn] = false // for a method that panics with its own receiver
		s.probed[fn] = !fn.Host && refusal.Attempt(func() {
			p := s.newProgram(nil)
			p.add(fn)
			p.finish()
		}) == nil
	}
	return s.probed[fn]
}

// constant returns a package-level variable as constant data, or its place while init functions fill it.
func (b *body) constant(v *types.Var) operand.Operand {
	if b.phase() == global.InInit {
		if place, ok := b.program.computes.places[v]; ok {
			return place
		}
	}
	return operand.Data(v.Type(), b.program.session.globals.Value(b.scope, v, b.phase(), b.program.tables.Refusals))
}

func (b *body) IsDeclaredError(v *types.Var) bool {
	return b.program.session.globals.IsDeclaredError(b.scope, v)
}
