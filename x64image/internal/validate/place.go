package validate

// This file says what it means for a place to hold a value.

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// put records that a place holds x.
func (v *Validator) put(p capsule.Place, x term.Term) {
	switch {
	case p >= capsule.Stack:
		v.spills.write(int32(p-capsule.Stack), v.terms.Size(x), x)
	case p >= capsule.Vector:
		v.cpu.Vector[p-capsule.Vector] = x
	default:
		v.cpu.General[p] = x
	}
}

// plainlyHolds is the quick answer for most entries of a map: a general register has the value's very term.
// No value that is checked is Poison.
func (v *Validator) plainlyHolds(p capsule.Place, x ir.Value) bool {
	return p < capsule.Vector && v.cpu.General[p] == v.values[x].term
}

// expect requires that a place hold the value x, if control is to go on to what is named.
func (v *Validator) expect(p capsule.Place, x ir.Value, where destination) {
	t, want := &v.terms, v.term(x)
	var got term.Term
	switch size := t.Size(want); {
	case p >= capsule.Stack:
		got = v.readSpill(int32(p-capsule.Stack), size)
	case p >= capsule.Vector:
		got = t.Fit(v.cpu.Vector[p-capsule.Vector], size)
	default:
		got, want = v.cpu.Get(x86.Reg(p), 8), t.Extend(false, want, 8)
	}
	if got != want || want == term.Poison {
		v.refuse(reject.Value, x, "%v, %v should hold %s, and holds %s", where, p, t.String(want), t.String(got))
	}
}
