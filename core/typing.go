package core

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core/op"
)

// This file holds the one typing rule of each op and transfer. The checker, the
// parser and the builder all apply them.

// Infer applies the typing rule of an instruction of f, whose operands must be
// values of f, and appends the types of its results. It ignores in.Results.
//
// given is the stated type of the result, or nil. It is needed where the operands
// leave the type open, as for a constant or a cast, and must otherwise agree with them.
func (p *Program) Infer(results []*Type, f *Func, in *Instr, given *Type) ([]*Type, error) {
	r := rule{p: p, types: f.Types, args: in.Args, imm: in.Imm, given: given}
	first := len(results)
	switch {
	case !in.Op.Valid():
		return results, errors.New("unknown operation")
	case in.Imm != 0 && !in.Op.Info().HasImm:
		r.fail("takes no immediate")
	case in.Op == op.Call:
		results = append(results, r.call(in.Imm)...)
	case in.Op == op.CallHost:
		results = append(results, r.callHost()...)
	default:
		if t := r.result(in.Op); t != nil {
			results = append(results, t)
		}
	}
	if given != nil && r.err == nil && len(results) == first+1 {
		if !given.Equal(results[first]) {
			r.fail("gives %v, not %v", results[first], given)
		}
		results[first] = given
	}
	if r.err != nil {
		return results[:first], fmt.Errorf("%v %w", in.Op, r.err)
	}
	return results, nil
}

// A rule types one instruction. It keeps the first failure and runs on, with
// Unit for whatever is missing, so that each rule reads as a list of demands.
type rule struct {
	p     *Program
	types []*Type
	args  []Value
	imm   uint64
	given *Type
	err   error
}

func (r *rule) fail(format string, args ...any) *Type {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	return Unit
}

func (r *rule) count(n int) {
	if len(r.args) != n {
		r.fail("takes %s, not %d", plural(n, "operand"), len(r.args))
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (r *rule) arg(i int) *Type {
	if i >= len(r.args) {
		return r.fail("has too few operands")
	}
	return r.types[r.args[i]]
}

// need demands that operand i be what is described, which ok says that it is.
func (r *rule) need(ok bool, i int, what string) bool {
	if !ok {
		r.fail("needs %s as operand %d, not %v", what, i+1, r.arg(i))
	}
	return ok
}

func (r *rule) is(i int, want *Type) {
	if !r.arg(i).Equal(want) {
		r.need(false, i, want.String())
	}
}

func (r *rule) integer(i int) { r.need(r.arg(i).kind.IsInt(), i, "an integer") }

// stated returns the given type, which the op cannot do without.
func (r *rule) stated() *Type {
	if r.given == nil {
		return r.fail("needs the type of its result")
	}
	return r.given
}

// gives returns the stated type, which ok says that the op can give.
func (r *rule) gives(ok bool) *Type {
	if !ok {
		r.fail("cannot give %v", r.stated())
	}
	return r.stated()
}

// member returns the type of the field, element or variant that the immediate names.
func (r *rule) member(t *Type) *Type {
	if r.imm >= uint64(t.NumFields()) {
		return r.fail("finds no member %d in %v", r.imm, t)
	}
	return t.Field(int(r.imm)).Type
}

// result returns the type of an op's one result, or nil if it has none.
func (r *rule) result(o op.Op) *Type {
	if o.IsScalar() {
		return r.scalar(o)
	}
	if o.IsHeap() {
		return r.heap(o)
	}
	if o.IsWide() {
		r.count(3)
		for i := range r.args {
			r.is(i, U64)
		}
		return U64
	}
	switch o {
	case op.Const:
		r.count(0)
		t := r.gives(r.stated().kind.IsScalar())
		if !isCanonical(t.kind, r.imm) {
			r.fail("%#x does not fit %v", r.imm, t)
		}
		return t
	case op.Zero:
		r.count(0)
		return r.stated()
	case op.Select:
		r.count(3)
		r.is(0, Bool)
		r.is(2, r.arg(1))
		return r.arg(1)
	case op.Make:
		return r.aggregate()
	case op.Extract:
		r.count(1)
		r.need(r.arg(0).kind.IsAggregate(), 0, "a tuple, record or array")
		return r.member(r.arg(0))
	case op.Inject:
		r.count(1)
		r.is(0, r.member(r.gives(r.stated().kind == op.Sum)))
		return r.stated()
	case op.Payload:
		r.count(1)
		r.need(r.arg(0).kind == op.Sum, 0, "a sum")
		return r.member(r.arg(0))
	case op.CallMath:
		if m := op.Math(r.imm); uint64(m) == r.imm && m.Valid() {
			r.count(m.Arity())
		} else {
			r.fail("has no function %d", r.imm)
		}
		for i := range r.args {
			r.is(i, F64)
		}
		return F64
	case op.Fuel:
		r.count(0)
		return nil
	case op.SafePoint:
		r.is(0, Bool)
		return nil
	}
	return r.memory(o)
}

func isCanonical(k op.Kind, bits uint64) bool {
	return k.Wrap(bits) == bits && (k != op.Bool || bits <= 1)
}

func (r *rule) scalar(o op.Op) *Type {
	info, x := o.Info(), r.arg(0)
	if !info.Kinds.Has(x.kind) {
		return r.fail("is not defined on %v", x)
	}
	switch info.Form {
	case op.Binary, op.Comparison:
		r.count(2)
		if !x.Equal(r.arg(1)) {
			r.fail("needs operands of one type, not %v and %v", x, r.arg(1))
		}
	case op.Shift:
		r.count(2)
		r.integer(1)
	default:
		r.count(1)
	}
	switch info.Form {
	case op.Comparison, op.Predicate:
		return Bool
	case op.Cast:
		to := r.stated()
		if !info.To.Has(to.kind) || o == op.Bitcast && to.size != x.size {
			r.fail("cannot turn %v into %v", x, to)
		}
		return to
	}
	return x
}

func (r *rule) aggregate() *Type {
	if r.given == nil {
		fields := make([]*Type, len(r.args))
		for i := range fields {
			fields[i] = r.arg(i)
		}
		return TupleOf(fields...)
	}
	t := r.gives(r.given.kind.IsAggregate())
	r.count(t.NumFields())
	for i := range min(len(r.args), t.NumFields()) {
		r.is(i, t.Field(i).Type)
	}
	return t
}

// pass demands that the operands be the n arguments of the named callee.
func (r *rule) pass(callee string, n int, param func(int) *Type) {
	if len(r.args) != n {
		r.fail("passes %s to %s, which takes %d", plural(len(r.args), "argument"), callee, n)
		return
	}
	for i := range n {
		if !r.arg(i).Equal(param(i)) {
			r.fail("passes %v as argument %d of %s, which takes %v", r.arg(i), i+1, callee, param(i))
		}
	}
}

func (r *rule) call(index uint64) []*Type {
	if index >= uint64(len(r.p.Funcs)) {
		r.fail("names no function")
		return nil
	}
	callee := r.p.Funcs[index]
	r.pass(callee.Name, len(callee.Params()), func(i int) *Type { return callee.Types[callee.Params()[i]] })
	return callee.Results
}

func (r *rule) callHost() []*Type {
	if r.imm >= uint64(len(r.p.Hosts)) {
		r.fail("names no host function")
		return nil
	}
	host := &r.p.Hosts[r.imm]
	r.pass(host.Name, len(host.Params), func(i int) *Type { return host.Params[i] })
	return host.Results
}
