package prover

import (
	"iter"

	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A use says that a variable is computed from another, though not linearly, and has a part in some axiom.
type use struct {
	user   linear.Var
	before int32 // 1 + the index of the use before it of the same variable
}

// So many uses of a variable are looked at, and so many operations are followed back from an axiom.
const maxUses, maxUseDepth = 64, 24

// usersOf yields the users of a variable that have a value at a point, latest first.
func (x *index) usersOf(v linear.Var, at logic.Point) iter.Seq[linear.Var] {
	if !x.hasUses {
		x.hasUses = true
		for _, f := range x.order {
			x.noteUses(x.Claim(f).Form, 0, 0)
		}
	}
	for _, f := range x.premises {
		x.noteUses(x.Claim(f).Form, 0, 0)
	}
	x.premises = nil
	return func(yield func(linear.Var) bool) {
		for i, n := x.record(v).uses, 0; i > 0 && n < maxUses*x.reach; i, n = x.uses[i-1].before, n+1 {
			if user := x.uses[i-1].user; x.Scope(x.Term(user, 1)).Has(at) && !yield(user) {
				return
			}
		}
	}
}

// noteUses notes that the variables of a form have a user, unless that is 0, and follows each back to what it is computed from.
func (x *index) noteUses(f form, user linear.Var, depth int) {
	f = x.flat(f)
	for i := range f.Len() {
		v := f.At(i).Var
		if r := x.record(v); user != 0 && user != v && (r.uses == 0 || x.uses[r.uses-1].user != user) {
			x.uses = append(x.uses, use{user, r.uses})
			r.uses = int32(len(x.uses))
		}
		if x.record(v).followed || depth == maxUseDepth {
			continue
		}
		x.records[v].followed = true
		if x.records[v].decided != (logic.Span{}) { // Its tests have been listed as facts.
			x.noteUses(x.records[v].chosen, 0, depth+1)
			continue
		}
		if x.Kind(v) == logic.Reading {
			x.noteUses(x.Definition(v), user, depth+1)
			continue
		}
		if x.Kind(v) == logic.Choice {
			info := x.Info(v)
			x.noteUses(info.Def, v, depth+1)
			x.noteUses(info.Else, v, depth+1)
			if test := x.Meant(info.Test).Form; x.demanded(v) == 0 || !x.isOfAddresses(x.flat(test)) {
				x.noteUses(test, v, depth+1)
			}
			continue
		}
		for _, l := range x.problem.Lemmas(v) {
			x.noteUses(l.Then, v, depth+1)
		}
	}
}
