package translate

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

// A dispatcher is a Core function that calls one of several others, by a subject that it takes before their arguments.
type dispatcher struct {
	body    *body
	subject build.Value
	args    []operand.Operand
	seen    int // how many candidates it has considered
}

// newDispatcher starts a dispatcher. Its code has the position of the first call.
func (p *program) newDispatcher(caller *typed.Scope, name, subjectName string, subject *core.Type, sig *types.Signature) *dispatcher {
	small, large := splitResults(caller, syntax.Results(sig))
	f := p.newFunc(name, small...)
	d := &dispatcher{body: p.newBody(caller.Enter(caller.Fn, caller.CalledAt), f)}
	d.body.emit.At(caller.Pos)
	d.subject = f.Param(subjectName, subject)
	for v := range sig.Params().Variables() {
		d.args = append(d.args, d.body.emit.Passed(v.Type(), addParam(f, v.Name(), caller.PassedType(v.Type()))))
	}
	d.body.outs = addParams(f, "result", large)
	return d
}

// passAll returns the Core arguments of a dispatcher.
func (b *body) passAll(subject build.Value, args []operand.Operand) []build.Value {
	values := []build.Value{subject}
	for _, arg := range args {
		values = append(values, b.emit.Pass(b.emit.Own(arg)))
	}
	return values
}

// funcValues makes the calls of function values that are not known at compile time, such as
// the elements of a table of handlers. Such a value is a number: 0 for nil. Where there is a heap,
// an interface value beside the number holds what the function captures. A call goes through
// the dispatcher for its signature, which switches over all the numbered functions of that signature.
type funcValues struct {
	p        *program
	switches []*valueSwitch
}

type valueSwitch struct {
	*dispatcher
	sig     *types.Signature
	choose  build.Block
	numbers []uint64
	arms    []build.Block
}

// numberIn returns the number in a function value.
func numberIn(f *build.Func, value build.Value) build.Value {
	if value.Type().Kind() == op.Record {
		return f.Extract(value, 0)
	}
	return value
}

// envOf returns the type in which a function value holds values of the given types.
func envOf(number uint64, list []*core.Type) build.Concrete {
	return build.Concrete{Name: fmt.Sprint("closure ", number), Type: core.TupleOf(list...)}
}

func (fv *funcValues) call(b *body, sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand {
	values := b.passAll(value, args)
	b.emit.TrapIf(b.f.Eq(numberIn(b.f, value), b.f.Zero(core.U64)), op.NilRef)
	i := slices.IndexFunc(fv.switches, func(s *valueSwitch) bool { return types.Identical(s.sig, sig) })
	if i < 0 {
		d := fv.p.newDispatcher(b.scope, "dispatch", "function", b.scope.CoreType(sig), sig)
		s := &valueSwitch{dispatcher: d, sig: sig, choose: d.body.f.NewBlock()}
		d.body.f.Goto(s.choose)
		i, fv.switches = len(fv.switches), append(fv.switches, s)
	}
	return b.emitCall(fv.switches[i].body.f, values, syntax.Results(sig))
}

// extend adds an arm for each function that has been numbered since it last ran, and reports whether there was any.
func (fv *funcValues) extend() (added bool) {
	funcs := fv.p.root.Funcs
	for _, s := range fv.switches {
		for ; s.seen < len(funcs.Numbered()); s.seen++ {
			if code := funcs.Numbered()[s.seen]; code.HasSignature(s.sig) {
				added = true
				arm := s.body.f.NewBlock()
				s.numbers, s.arms = append(s.numbers, funcs.Number(code)), append(s.arms, arm)
				s.body.f.Start(arm)
				fv.p.tables.Refusals.Try(func() { s.callArm(code) })
			}
		}
	}
	return added
}

func (s *valueSwitch) callArm(code function.Closure) {
	b, env := s.body, []build.Value(nil)
	if list := b.scope.EnvTypes(code); len(list) > 0 {
		captured := b.f.Unbox(b.f.Extract(s.subject, 1), envOf(b.scope.Funcs.Number(code), list))
		for i := range list {
			env = append(env, b.f.Extract(captured, i))
		}
	}
	exprs, _ := b.expressions()
	b.Return(exprs.Invoke(code, env, slices.Clone(s.args)))
}

func (fv *funcValues) finish() {
	for _, s := range fv.switches {
		f := s.body.f
		none := f.NewBlock()
		f.Start(s.choose)
		f.BranchTable(numberIn(f, s.subject), s.numbers, s.arms, none)
		f.Start(none)
		f.Raise(op.NilRef, "")
	}
}
