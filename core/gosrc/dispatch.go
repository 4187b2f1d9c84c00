package gosrc

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A function value that is not known at compile time, such as an element of a
// table of handlers, is a number: 0 for nil. Only functions that capture nothing
// have one. A call goes through the dispatcher for its signature, which switches
// over all the numbered functions of that signature.
type dispatcher struct {
	*frame
	sig     *types.Signature
	number  build.Value
	args    []operand
	choose  build.Block
	seen    int // how many numbered functions it has considered
	numbers []uint64
	arms    []build.Block
}

func (c *frame) numberOf(x operand) uint64 {
	fn := x.code.fn
	if x.code.bound != nil || len(fn.captures) > 0 {
		c.refuse(c.pos, "storing or returning a closure that captures variables", hintClosure)
	}
	if fn.number == 0 {
		c.numbered = append(c.numbered, fn)
		fn.number = uint64(len(c.numbered))
	}
	return fn.number
}

func resultTypes(sig *types.Signature) (list []types.Type) {
	for v := range sig.Results().Variables() {
		list = append(list, v.Type())
	}
	return list
}

func (c *frame) callNumbered(sig *types.Signature, number build.Value, args []operand) []operand {
	values := []build.Value{number}
	for _, arg := range args {
		values = append(values, c.pass(c.own(arg)))
	}
	c.trapIf(c.f.Eq(number, c.f.Zero(core.U64)), op.NilRef)
	return c.emitCall(c.dispatcherFor(sig).f, values, resultTypes(sig))
}

func (c *frame) dispatcherFor(sig *types.Signature) *dispatcher {
	if i := slices.IndexFunc(c.dispatchers, func(d *dispatcher) bool { return types.Identical(d.sig, sig) }); i >= 0 {
		return c.dispatchers[i]
	}
	var results, outs []*core.Type
	for _, t := range resultTypes(sig) {
		if isLarge(c.coreType(t)) {
			outs = append(outs, c.passedType(t))
		} else {
			results = append(results, c.coreType(t))
		}
	}
	f := c.b.Func(c.uniqueName("dispatch"), results...)
	d := &dispatcher{frame: c.newFrame(c.fn, f, c.calledAt), sig: sig, choose: f.NewBlock()}
	d.at(c.pos)
	d.number = f.Param("function", core.U64)
	for v := range sig.Params().Variables() {
		d.args = append(d.args, d.passed(v.Type(), f.Param(v.Name(), c.passedType(v.Type()))))
	}
	for _, t := range outs {
		d.outs = append(d.outs, f.Param("result", t))
	}
	f.Goto(d.choose)
	c.dispatchers = append(c.dispatchers, d)
	return d
}

// extendDispatchers adds an arm for each function that has been numbered since it last ran.
func (p *program) extendDispatchers() {
	for again := true; again; {
		again = false
		for _, d := range p.dispatchers {
			for ; d.seen < len(p.numbered); d.seen++ {
				if fn := p.numbered[d.seen]; fn.hasSignature(d.sig) {
					again = true
					d.numbers, d.arms = append(d.numbers, fn.number), append(d.arms, d.f.NewBlock())
					d.f.Start(d.arms[len(d.arms)-1])
					p.try(func() { d.leave(d.invoke(closure{fn: fn}, nil, slices.Clone(d.args))) })
				}
			}
		}
	}
}

func (fn *function) hasSignature(sig *types.Signature) bool {
	if len(fn.params) != sig.Params().Len() || fn.sig.Variadic() != sig.Variadic() {
		return false
	}
	for i := range fn.params {
		if !types.Identical(fn.paramType(i), sig.Params().At(i).Type()) {
			return false
		}
	}
	return types.Identical(fn.env.subst(fn.sig.Results()), sig.Results())
}

func (p *program) finishDispatchers() {
	for _, d := range p.dispatchers {
		none := d.f.NewBlock()
		d.f.Start(d.choose)
		d.f.BranchTable(d.number, d.numbers, d.arms, none)
		d.f.Start(none)
		d.f.Raise(op.NilRef, "")
	}
}
