package core

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core/op"
)

var endNames = [...]string{
	Unfinished: "unfinished", Jump: "jump", Branch: "branch", Switch: "switch",
	Case: "case", Return: "return", TailCall: "tailcall", Raise: "raise",
}

// String returns the transfer's name in Core text.
func (k EndKind) String() string {
	if int(k) >= len(endNames) {
		k = Unfinished
	}
	return endNames[k]
}

// CheckEnd applies the typing rule of a transfer of f, whose operands must be
// values of f. It counts the edges but does not look at what they pass.
func (p *Program) CheckEnd(f *Func, end *End) error {
	r := rule{p: p, types: f.Types, args: end.Args}
	if edges := r.transfer(f, end); len(end.Edges) != edges {
		r.fail("needs %s, not %d", plural(edges, "target"), len(end.Edges))
	}
	if r.err != nil {
		return fmt.Errorf("%v %w", end.Kind, r.err)
	}
	return nil
}

// transfer returns how many edges the transfer must have.
func (r *rule) transfer(f *Func, end *End) int {
	switch end.Kind {
	case Jump:
		r.count(0)
		return 1
	case Branch:
		r.count(1)
		r.is(0, Bool)
		return 2
	case Switch:
		r.count(1)
		r.integer(0)
		r.cases(end.Cases)
		return len(end.Cases) + 1
	case Case:
		r.count(1)
		r.need(r.arg(0).kind == op.Sum, 0, "a sum")
		return r.arg(0).NumFields()
	case Return:
		r.returns(f, len(r.args), r.arg)
	case TailCall:
		results := r.call(uint64(end.Callee))
		r.returns(f, len(results), func(i int) *Type { return results[i] })
	case Raise:
		if !end.Fault.Valid() || end.Fault == op.StackOverflow {
			r.fail("cannot raise fault %d", uint8(end.Fault))
		}
		for i := range r.args {
			r.need(r.arg(i).kind.IsScalar() || r.arg(i).kind == op.String, i, "a scalar or string")
		}
	default:
		r.fail("block: it must end in a jump, return or other transfer")
	}
	return 0
}

func (r *rule) returns(f *Func, n int, result func(int) *Type) {
	if n != len(f.Results) {
		r.fail("gives %s, but %s returns %d", plural(n, "result"), f.Name, len(f.Results))
		return
	}
	for i, want := range f.Results {
		if !result(i).Equal(want) {
			r.fail("gives %v as result %d, but %s returns %v", result(i), i+1, f.Name, want)
		}
	}
}

func (r *rule) cases(cases []uint64) {
	if !slices.IsSorted(cases) {
		cases = slices.Sorted(slices.Values(cases))
	}
	t := r.arg(0)
	for i, c := range cases {
		if !isCanonical(t.kind, c) {
			r.fail("has the case %d, which does not fit %v", int64(c), t)
		} else if i > 0 && c == cases[i-1] {
			r.fail("has the case %s twice", scalarText(t.kind, c))
		}
	}
}
