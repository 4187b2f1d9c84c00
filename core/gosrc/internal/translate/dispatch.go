package translate

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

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

func (b *body) CallNumbered(sig *types.Signature, number build.Value, args []operand.Operand) []operand.Operand {
	values := []build.Value{number}
	for _, arg := range args {
		values = append(values, b.emit.Pass(b.emit.Own(arg)))
	}
	b.emit.TrapIf(b.f.Eq(number, b.f.Zero(core.U64)), op.NilRef)
	return b.emitCall(b.program.dispatcherFor(b.scope, sig).body.f, values, syntax.Results(sig))
}

// dispatcherFor returns the dispatcher for a signature. Its code has the position of the first call.
func (p *program) dispatcherFor(caller *typed.Scope, sig *types.Signature) *dispatcher {
	if i := slices.IndexFunc(p.dispatchers, func(d *dispatcher) bool { return types.Identical(d.sig, sig) }); i >= 0 {
		return p.dispatchers[i]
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
	p.dispatchers = append(p.dispatchers, d)
	return d
}

// extendDispatchers adds an arm for each function that has been numbered since it last ran.
func (p *program) extendDispatchers() {
	funcs := p.root.Funcs
	for again := true; again; {
		again = false
		for _, d := range p.dispatchers {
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

func (p *program) finishDispatchers() {
	for _, d := range p.dispatchers {
		none := d.body.f.NewBlock()
		d.body.f.Start(d.choose)
		d.body.f.BranchTable(d.number, d.numbers, d.arms, none)
		d.body.f.Start(none)
		d.body.f.Raise(op.NilRef, "")
	}
}
