package prover

import (
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// Measure implements check.Prover. It tries how far each counter is from what it is tested against.
func (p *Prover) Measure(header logic.JoinID, backEdge int) check.Measure {
	p.indexAxioms()
	l := p.loopAt(header)
	l.back, p.given = backEdge, logic.Given{}
	for i := range p.problem.Parameters(header) {
		v := p.problem.Parameter(header, i).Word.Var()
		if v == 0 || p.Kind(v) != logic.Joined {
			continue
		}
		var candidates []check.Measure
		for _, limit := range p.limits(v, l) {
			candidates = append(candidates, p.stripMeasures(limit, v)...)
			candidates = append(candidates, check.Measure{Form: p.flat(limit)}, check.Measure{Form: limit})
		}
		for _, e := range p.tests(v, l) {
			candidates = append(candidates, check.Measure{Form: p.Claim(e.fact).Form})
		}
		for _, m := range candidates {
			loss, constant := p.flat(p.Sub(m.Form, p.Before(m.Form, header, backEdge))).Int64()
			m.Step = loss
			if !constant {
				m.Step = 1
			}
			if p.measures(m, l) {
				return m
			}
		}
	}
	return check.Measure{}
}

// stripMeasures returns the distances to the two ends of which a loop's limit is the nearer. One is where a whole strip would end.
func (p *Prover) stripMeasures(limit form, counter linear.Var) (all []check.Measure) {
	width := p.widthOf(p.Term(counter, 1))
	for i := range limit.Len() {
		t := limit.At(i)
		end, signed := t.Var, true
		if info := p.Info(end); info.Kind == logic.Reading {
			end, signed = info.Def.Var(), info.Signed
		}
		if p.Kind(end) != logic.Choice {
			continue
		}
		for _, arm := range [2]form{p.Info(end).Def, p.Info(end).Else} {
			for _, signed := range [2]bool{signed, !signed} {
				distance := p.Sub(p.Read(arm, width, signed), p.Read(p.Term(counter, 1), width, signed))
				all = append(all, check.Measure{Form: p.Scale(distance, t.Coef), Width: width})
			}
		}
	}
	return all
}

func (p *Prover) measures(m check.Measure, l loop) bool {
	p.goal++
	p.budget = goalBudget
	for i := range p.Inputs(l.join) {
		var back bool
		p.at, back = p.Input(l.join, i)
		if back && i != l.back {
			continue
		}
		for _, claim := range p.problem.Claims(m, l.join, i, back) {
			if p.prove(claim) == 0 {
				return false
			}
		}
	}
	return true
}
