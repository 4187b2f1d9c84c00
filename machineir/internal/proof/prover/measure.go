package prover

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A measurer finds what counts down in a loop that does not poll.
type measurer struct {
	*search
	loops loops
}

// Measure implements check.Prover. It tries how far each counter is from what it is tested against.
func (r *measurer) Measure(header logic.JoinID, backEdge int) check.Measure {
	for level := range efforts {
		r.begin(context{}, level)
		if m := r.find(header, backEdge); m.Step != 0 {
			return m
		}
	}
	return check.Measure{}
}

func (r *measurer) find(header logic.JoinID, backEdge int) check.Measure {
	l := r.loops.loopAt(header)
	l.back = backEdge
	for i := range r.problem.Parameters(header) {
		v := r.problem.Parameter(header, i).Word.Var()
		if v == 0 || r.Kind(v) != logic.Joined {
			continue
		}
		var candidates []check.Measure
		for _, limit := range r.loops.limits(v, l) {
			candidates = append(candidates, r.stripMeasures(limit, v)...)
			candidates = append(candidates, check.Measure{Form: r.flat(limit)}, check.Measure{Form: limit})
		}
		for _, test := range r.loops.tests(v, l) {
			claim := r.Claim(test)
			if claim.NonZero { // What is left to go, however the counter wraps.
				left := r.Scale(claim.Form, -r.loops.drift(v)*sideOf(r.flat(claim.Form).Coef(v)).sign())
				candidates = slices.Insert(candidates, 0, check.Measure{Form: r.Read(left, r.bitsOf(v), false)})
				continue
			}
			candidates = append(candidates, check.Measure{Form: claim.Form})
		}
		for _, m := range candidates {
			loss, constant := r.flat(r.Sub(m.Form, r.Before(m.Form, header, backEdge))).Int64()
			m.Step = loss
			if !constant {
				m.Step = 1
			}
			if r.measures(m, l) {
				return m
			}
		}
	}
	if never := (check.Measure{Step: 1}); r.measures(never, l) {
		return never
	}
	return check.Measure{}
}

// stripMeasures returns the distances to the two ends of which a loop's limit is the nearer. One is where a whole strip would end.
func (r *measurer) stripMeasures(limit form, counter linear.Var) (all []check.Measure) {
	width := r.bitsOf(counter)
	for i := range limit.Len() {
		t := limit.At(i)
		end, signed := t.Var, true
		if info := r.Info(end); info.Kind == logic.Reading {
			end, signed = info.Def.Var(), info.Signed
		}
		if r.Kind(end) != logic.Choice {
			continue
		}
		for _, arm := range [2]form{r.Info(end).Def, r.Info(end).Else} {
			for _, signed := range [2]bool{signed, !signed} {
				distance := r.Sub(r.Read(arm, width, signed), r.Read(r.Term(counter, 1), width, signed))
				all = append(all, check.Measure{Form: r.Scale(distance, t.Coef), Width: width})
			}
			if r.flat(limit).Len() > 2 || r.flat(limit).Coef(counter) != -t.Coef { // What is tested is such as i+m or 2*i.
				all = append(all, check.Measure{Form: r.Replace(limit, t, r.Read(arm, width, signed)).Variable(), Width: width})
			}
		}
	}
	return all
}

func (r *measurer) measures(m check.Measure, l loop) bool {
	r.begin(context{}, r.level)
	for i := range r.Inputs(l.join) {
		var back bool
		r.at, back = r.Input(l.join, i)
		if back && i != l.back {
			continue
		}
		for _, claim := range r.problem.Claims(m, l.join, i, back) {
			if r.atLeast(claim) == 0 {
				return false
			}
		}
	}
	return true
}
