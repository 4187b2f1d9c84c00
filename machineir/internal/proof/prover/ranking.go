package prover

import (
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// The order in which the eliminator goes on from its goals. The costs were fitted to the outside programs of the benchmark,
// the regions of real VMs and generated loops, by the steps that their proofs take and by how many fail.

// A task's priority is the cost of its node's path, plus that of each variable which is left, plus that of its action.
const (
	moveCost      = 1
	conditionCost = 1
	termCost      = 3
	crampCost     = 8  // of using up the room for a wrap
	debtCost      = 16 // see fallsInDebt
	hopeCost      = 7  // of giving up the hope that nothing wraps
	priorities    = 96
)

var actionCosts = [...]int{explore: 4, indirectly: 5, splitCases: 5, splitPaths: 3}

// priority returns the cost of a node's path and of what is left. A goal that has room for a wrap only has to be rid of its large terms.
func (e *eliminator) priority(x *node) int {
	if !hasRoom(x.goal) {
		return int(x.cost) + termCost*min(x.goal.Len(), e.flat(x.goal).Len()+1)
	}
	priority, least := int(x.cost), x.goal.Constant().Shift(3).Neg()
	for i := range x.goal.Len() {
		if t := x.goal.At(i); !least.AtMost(e.Least(e.Term(t.Var, t.Coef))) {
			priority += termCost
		}
	}
	return priority
}

// hasRoom reports whether a goal only says that something does not wrap.
func hasRoom(goal form) bool { return linear.Of(1 << 29).AtMost(goal.Constant()) }

// costOfStraying returns the cost of a move that brings in a position, or a variable later than all of the goal's. Such a fact is mainly about that variable.
func (x *index) costOfStraying(goal, move form) int16 {
	latest := x.Home(x.top(goal))
	for i := range move.Len() {
		v := move.At(i).Var
		if goal.Coef(v) != 0 {
			continue
		}
		if _, _, part := x.problem.Origin(v); part == check.Position && move.At(i).Coef < 0 {
			return 3 * termCost
		} else if x.Home(v) > latest && part == check.Itself {
			return termCost
		}
	}
	return 0
}

// isOneSided reports whether all the coefficients of a form have one sign.
func isOneSided(f form) bool {
	for i := 1; i < f.Len(); i++ {
		if sideOf(f.At(i).Coef) != sideOf(f.At(0).Coef) {
			return false
		}
	}
	return true
}

// fallsInDebt reports whether a move has left a constant so far below zero that only an end of a range could make up for it.
func fallsInDebt(before, after form) bool {
	debt := linear.Of(-1 << 30)
	return after.Constant().AtMost(debt) && debt.AtMost(before.Constant())
}

// costOf returns what a move from one goal to another costs, beyond moveCost and its condition.
func (x *index) costOf(before, after form, m *move) int16 {
	cost := x.costOfStraying(before, m.form)
	if fallsInDebt(before, after) {
		cost += debtCost
	}
	switch {
	case hasRoom(before) && m.kind == byRange, hasRoom(after):
	case hasRoom(before):
		cost += crampCost
	case m.form.Len() == 1: // A constant bound forgets how the variable stands to the others.
		cost += termCost
	case isOneSided(after) && !isOneSided(before): // Only a constant bound can end it.
		cost += 2 * termCost
	case m.kind == byLemma && after.Len() <= before.Len() && x.Kind(m.v) == logic.Choice: // It goes down a tree of minima.
		cost -= moveCost
	}
	def := x.Definition(m.v).Var()
	if m.kind == byWrapping || m.kind == byDefinition && (x.IsOpaque(m.v) || def != 0 && x.isComputed(def)) { // What is known is mostly about the reading.
		cost += termCost
	}
	return cost
}
