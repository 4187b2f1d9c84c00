package translate

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

// A heapFree program stands alone, and has numbers for its errors and function values.
type heapFree struct {
	p           *program
	dispatchers []*dispatcher
}

func (*heapFree) Interface(sc *typed.Scope, _ types.Type) *core.Type {
	sc.RequireHeap("an interface")
	return nil
}

func (*heapFree) Concrete(sc *typed.Scope, _ types.Type) build.Concrete {
	sc.RequireHeap("an interface")
	return build.Concrete{}
}

func (*heapFree) InGo(em *operand.Emitter, o operand.GoOp, _ ...operand.Operand) []operand.Operand {
	em.Scope.Refuse(em.Scope.Pos, o.What, o.Hint)
	return nil
}

func (*heapFree) FuncValue(em *operand.Emitter, x operand.Operand) build.Value {
	return em.Func.Const(core.U64, em.Scope.Number(x.Code))
}

func (*heapFree) MethodValue(em *operand.Emitter, x operand.Operand, _ *types.Func, _ types.Type) operand.Operand {
	em.Scope.RequireHeap("the Error method as a value")
	return x
}

func (*heapFree) variable(b *body, v *types.Var) operand.Operand { return b.constant(v) }

func (*heapFree) call(b *body, fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	return b.callKnown(fn, env, args)
}

// callMethod calls the only method that there is, an error's.
func (h *heapFree) callMethod(b *body, x operand.Operand, _ *types.Func, _ []operand.Operand) []operand.Operand {
	err := b.emit.Load(x)
	errorvalue.RequireMessage(b.f, err)
	return []operand.Operand{operand.Of(types.Typ[types.String], h.p.tables.Errors.Text(b.f, b.scope.Position(b.scope.Pos), err))}
}

// A function value that is not known at compile time, such as an element of a
// table of handlers, is a number: 0 for nil. Only functions that capture nothing
// have one. A call goes through the dispatcher for its signature, which switches
// over all the numbered functions of that signature.
type dispatcher struct {
	body    *body
	sig     *types.Signature
	number  build.Value
	args    []operand.Operand
	choose  build.Block
	seen    int // how many numbered functions it has considered
	numbers []uint64
	arms    []build.Block
}

func (h *heapFree) callValue(b *body, sig *types.Signature, number build.Value, args []operand.Operand) []operand.Operand {
	values := []build.Value{number}
	for _, arg := range args {
		values = append(values, b.emit.Pass(b.emit.Own(arg)))
	}
	b.emit.TrapIf(b.f.Eq(number, b.f.Zero(core.U64)), op.NilRef)
	return b.emitCall(h.dispatcherFor(b.scope, sig).body.f, values, syntax.Results(sig))
}

// dispatcherFor returns the dispatcher for a signature. Its code has the position of the first call.
func (h *heapFree) dispatcherFor(caller *typed.Scope, sig *types.Signature) *dispatcher {
	p := h.p
	if i := slices.IndexFunc(h.dispatchers, func(d *dispatcher) bool { return types.Identical(d.sig, sig) }); i >= 0 {
		return h.dispatchers[i]
	}
	small, large := splitResults(caller, syntax.Results(sig))
	f := p.newFunc("dispatch", small...)
	d := &dispatcher{body: p.newBody(caller.Enter(caller.Fn, caller.CalledAt), f), sig: sig, choose: f.NewBlock()}
	d.body.emit.At(caller.Pos)
	d.number = f.Param("function", core.U64)
	for v := range sig.Params().Variables() {
		d.args = append(d.args, d.body.emit.Passed(v.Type(), f.Param(v.Name(), caller.PassedType(v.Type()))))
	}
	d.body.outs = addParams(f, "result", large)
	f.Goto(d.choose)
	h.dispatchers = append(h.dispatchers, d)
	return d
}

// extend adds an arm for each function that has been numbered since it last ran.
func (h *heapFree) extend() {
	p, funcs := h.p, h.p.root.Funcs
	for again := true; again; {
		again = false
		for _, d := range h.dispatchers {
			for ; d.seen < len(funcs.Numbered()); d.seen++ {
				if fn := funcs.Numbered()[d.seen]; fn.HasSignature(d.sig) {
					again = true
					arm := d.body.f.NewBlock()
					d.numbers, d.arms = append(d.numbers, funcs.Number(fn)), append(d.arms, arm)
					d.body.f.Start(arm)
					p.tables.Refusals.Try(func() { d.body.Return(d.body.Call(fn, nil, slices.Clone(d.args))) })
				}
			}
		}
	}
}

func (h *heapFree) finish() {
	for _, d := range h.dispatchers {
		none := d.body.f.NewBlock()
		d.body.f.Start(d.choose)
		d.body.f.BranchTable(d.number, d.numbers, d.arms, none)
		d.body.f.Start(none)
		d.body.f.Raise(op.NilRef, "")
	}
	h.p.tables.Errors.Finish(h.p.b, h.p.root)
}
