package prover

// Most goals are a check and an axiom or two added up: cap-i-1 is len-i-1 plus cap-len. Finding that takes no solver.

import "github.com/residua/residua/machineir/internal/proof/logic"

// A chain is at most so long, and so many facts are tried for each link.
const maxLinks, maxTries = 3, 4

// chain derives goal >= 0 by cancelling one variable after another with the nearest facts, or returns 0.
func (x *index) chain(goal form, c context) fact {
	var buffer [maxLinks]logic.Part
	parts, found := x.links(goal, c, buffer[:0])
	if !found {
		return 0
	}
	if len(parts) == 1 && x.Shows(parts[0].Fact, logic.Claim{Form: goal}, c.at, c.given) {
		return parts[0].Fact
	}
	return x.Sum(goal, 1, parts...)
}

func (x *index) links(rest form, c context, parts []logic.Part) ([]logic.Part, bool) {
	if x.Least(rest).NonNegative() {
		return parts, true
	}
	if rest.Len() == 0 || rest.Len() > maxLinks+1-len(parts) || len(parts) == maxLinks {
		return nil, false
	}
	t := rest.At(0)
	for i := 1; i < rest.Len(); i++ {
		if u := rest.At(i); u.Coef < 0 && (t.Coef > 0 || x.Home(u.Var) >= x.Home(t.Var)) {
			t = u
		}
	}
	var buffer [2*maxTries + 2]fact
	s := role(sideOf(t.Coef))
	near := x.findAmongAxioms(x.findAmongAxioms(buffer[:0], t.Var, floor+s, c.at, maxTries), t.Var, lower+s, c.at, maxTries)
	for _, f := range near {
		claim := x.Claim(f).Form
		if k := claim.Coef(t.Var); k != 0 && t.Coef%k == 0 && t.Coef/k > 0 {
			if all, found := x.links(x.Add(rest, -t.Coef/k, claim), c, append(parts, logic.Part{Fact: f, Weight: t.Coef / k})); found {
				return all, true
			}
		}
	}
	return nil, false
}
