package prover

// The eliminator decides a goal at one point. It takes the variable of the goal that got its value last, and subtracts
// an inequality that cancels it. Each inequality that can do so gives a new goal. It goes on with the one that looks simplest,
// until the ranges of the variables show one. In a vector loop, with n = min(m, len-k) as unsigned numbers:
//
//	cap - k - j - 8 >= 0    is the goal
//	cap - k - end   >= 0    by the invariant end - j - 8 >= 0
//	cap - k - n     >= 0    by the lemma of end = n & -8
//	cap - k - u(len-k) >= 0 by a lemma of the minimum
//	cap - len       >= 0    if u(len-k) <= len-k
//	0               >= 0    by an axiom
//
// The fourth step has a condition, as has a lemma with premises. Conditions are proved only for a path that has reached its end.

import (
	"slices"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A node is a goal that has come of its parent by a move: goal = scale*(parent+gain) + scale-1 - weight*move.
// The gain raises the parent's constant as far as changes nothing over the integers.
type node struct {
	goal                form
	move                move
	scale, weight, gain int64
	doubts              uint64 // a hash set of the moves on its path that have conditions
	parent              int32
	forgotten           logic.Point // the earliest home of a variable that its path has replaced by a constant
	priority            int16       // once it is known
	cost                int16       // of its path
	recency             int8        // how many facts on its path start after the parameters of their goal
	hopeful             bool        // whether its path takes it that nothing wraps
	expanded, dead      bool
}

// An action is a way to go on from a node.
type action uint8

const (
	expand     action = iota
	explore           // learn more of its parameters and products
	indirectly        // look at what has been computed from its variable
	splitCases
	splitPaths
)

// A task is an action that waits in the list of its priority.
type task struct {
	node, next int32
	action     action
}

// hope is the doubt of a hopeful node.
const hope = 1

// maxWeight bounds the factors in a path, so that their products fit.
const maxWeight = 1 << 40

type eliminator struct {
	*search
	mover  mover
	nodes  []node
	hashes []uint64
	tasks  []task
	first  [priorities]int32 // 1 + the index of the latest task of each priority
	least  int               // no task has a lower priority
	failed []source
	split  []linear.Var // those whose cases have been tried
	result fact
	lifter lifter
}

// The first node is the goal. The second is the same on the hope that nothing wraps, which spares telling readings from their definitions.
const hopeful = 1

// run derives goal >= 0, or returns 0.
func (e *eliminator) run(goal form) fact {
	root, plain := node{goal: goal, parent: -1, forgotten: logic.Everywhere().To}, e.unwrap(goal, nil)
	e.nodes, e.hashes, e.tasks, e.failed = append(e.nodes[:0], root, root), append(e.hashes[:0], goal.Hash(), plain.Hash()), e.tasks[:0], e.failed[:0]
	e.first, e.least, e.result, e.split, e.mover.index = [priorities]int32{}, priorities, 0, e.split[:0], e.index
	x := &e.nodes[hopeful]
	x.goal, x.parent, x.hopeful, x.doubts, x.dead = plain, 0, true, hope, hasRoom(goal) || !plain.Valid() || e.conditions > 1 || e.isOfTestedProduct(goal)
	if !x.dead {
		e.nodes[0].cost = hopeCost
		e.schedule(hopeful, expand)
		if e.Least(plain).NonNegative() {
			e.result = e.lift(hopeful, 0)
		}
	}
	e.schedule(0, expand)
	return e.resume()
}

// isOfTestedProduct reports whether a goal needs a bound on a reading that has a product, and has been tested as it is.
func (s *search) isOfTestedProduct(goal form) bool {
	v := s.top(goal)
	return goal.Coef(v) < 0 && s.Kind(v) == logic.Reading && s.isWild(s.Definition(v)) && s.isTestedAbove(v)
}

// resume performs tasks until the goal is derived, or else returns 0.
func (e *eliminator) resume() fact {
	kept := e.budget / 3 // for the goals that are left over
	for steps := e.steps; e.result == 0 && steps > 0 && e.budget > kept && !e.isSpent(); steps-- {
		t, found := e.nextTask()
		if !found {
			break
		}
		e.budget, e.fuel = e.budget-1, e.fuel-1
		e.perform(t)
	}
	return e.result
}

func (e *eliminator) schedule(n int32, a action) {
	x := &e.nodes[n]
	if x.priority == 0 {
		x.priority = int16(e.priority(x))
	}
	priority := int(x.priority) + actionCosts[a]
	if priority < priorities {
		e.tasks = append(e.tasks, task{n, e.first[priority], a})
		e.first[priority], e.least = int32(len(e.tasks)), min(e.least, priority)
	}
}

func (e *eliminator) nextTask() (t task, found bool) {
	for e.least < priorities {
		if e.first[e.least] == 0 {
			e.least++
			continue
		}
		t = e.tasks[e.first[e.least]-1]
		e.first[e.least] = t.next
		if e.isAlive(t.node) {
			return t, true
		}
	}
	return t, false
}

// isAlive reports whether a node has not been bettered, and no condition on its path has failed.
func (e *eliminator) isAlive(n int32) bool {
	if e.nodes[n].dead {
		return false
	}
	for ; n > hopeful && len(e.failed) > 0 && e.nodes[n].doubts != 0; n = e.nodes[n].parent {
		if slices.Contains(e.failed, e.nodes[n].move.source) {
			return false
		}
	}
	return true
}

func (e *eliminator) perform(t task) {
	goal := e.nodes[t.node].goal
	v := e.pivot(goal)
	if v == 0 {
		return
	}
	s := sideOf(goal.Coef(v))
	e.mover.unwraps = e.nodes[t.node].hopeful
	switch t.action {
	case expand:
		e.expand(t.node, v, s)
	case explore:
		e.explore(t.node, v, s)
	case indirectly:
		e.follow(t.node, v, e.mover.indirect(v, s, e.context))
		if top := e.top(goal); top != v && (e.record(v).uses != 0 || e.thorough || e.Kind(v) == logic.Joined) {
			e.follow(t.node, top, e.mover.plain(top, sideOf(goal.Coef(top)), e.context, e.assumed))
		}
	case splitPaths:
		top := e.top(e.flat(goal))
		e.finish(t.node, e.onTestedPaths(goal, need{top, sideOf(e.flat(goal).Coef(top))}))
		if e.result == 0 && e.conditions == 0 && (e.isElementAddress(top) || e.isMerged(top)) {
			e.finish(t.node, e.conjecture(logic.Claim{Form: goal}, e.Info(top).Join))
		}
	case splitCases:
		if v := e.splitter(goal); !slices.Contains(e.split, v) {
			e.split = append(e.split, v)
			e.finish(t.node, e.byCases(goal, v))
		}
	}
}

// pivot returns the variable to eliminate. A capacity or a size goes first, as a length is what the other variables will have been compared with.
// So does a lane, which its mask bounds.
func (x *index) pivot(goal form) linear.Var {
	for i := range goal.Len() {
		t := goal.At(i)
		_, _, part := x.problem.Origin(t.Var)
		first := t.Coef > 0 && (part == check.Capacity || part == check.Size && x.Kind(t.Var) != logic.Choice) || part == check.Lane
		if first && x.flat(goal).Coef(t.Var) == t.Coef {
			return t.Var
		}
	}
	return x.top(goal)
}

func (e *eliminator) expand(n int32, v linear.Var, s side) {
	goal := e.nodes[n].goal
	if n > 0 {
		e.finish(n, e.recalled(goal))
	}
	e.follow(n, v, e.mover.plain(v, s, e.context, e.assumed))
	if e.result != 0 || e.nodes[n].expanded {
		return
	}
	e.nodes[n].expanded = true
	if v := e.splitter(goal); v != 0 && !e.isExtreme(v, sideOf(e.flat(goal).Coef(v))) && e.conditions < 2 {
		e.schedule(n, splitCases)
	}
	if n <= hopeful && e.conditions <= 2 && !e.local {
		e.schedule(n, splitPaths)
	}
	e.schedule(n, indirectly)
	if kind := e.Kind(v); kind == logic.Joined || kind == logic.Reading && e.Kind(e.top(e.flat(goal))) == logic.Joined {
		e.schedule(n, explore)
	}
}

// explore learns more of the first variable of a node that allows it, and then expands the node again. If none does, it eliminates the
// other variables by the tests since the last one's join, which leads to goals that may be guessed at that join.
func (e *eliminator) explore(n int32, v linear.Var, s side) {
	goal := e.nodes[n].goal
	flat := e.flat(goal)
	for i := flat.Len() - 1; i >= 0; i-- {
		t := flat.At(i)
		if x := (need{t.Var, sideOf(t.Coef)}); e.Home(t.Var) == e.Home(v) && e.Kind(t.Var) == logic.Joined && e.isOpen(x) {
			e.meet(x)
			e.schedule(n, explore)
			e.revisit(x.v)
			return
		}
	}
	for i := range goal.Len() {
		if t := goal.At(i); t.Var != v && !e.local {
			e.follow(n, t.Var, e.mover.recent(t.Var, sideOf(t.Coef), e.context, e.Home(v)))
		}
	}
}

// revisit expands again the nodes of which more may be known, now that a parameter has been explored.
func (e *eliminator) revisit(v linear.Var) {
	for n := range int32(len(e.nodes)) {
		if x := &e.nodes[n]; x.expanded && e.Home(e.pivot(x.goal)) == e.Home(v) {
			e.schedule(n, expand)
		}
	}
}

// follow adds the nodes that come of one by some moves, each of which eliminates a variable.
func (e *eliminator) follow(n int32, v linear.Var, moves []move) {
	goal, first := e.nodes[n].goal, len(e.nodes)
	d := gcd(goal)
	gain := int64(0)
	if k, small := goal.Constant().Int64(); small && d > 1 {
		gain = d - 1 - (k%d+d)%d
	}
	for i := 0; i < len(moves) && e.result == 0; i++ {
		m := &moves[i]
		if e.isBarred(m) || e.usesOnPath(n, m.source) > e.reach/thoroughly {
			continue
		}
		e.fuel--
		e.add(n, m, gain, goal.Coef(v), m.form.Coef(v))
		for k := 0; k < m.form.Len(); k++ { // A part of the move may do, if another cancels the rest.
			if t := m.form.At(k); goal.Coef(t.Var)*t.Coef > 0 && goal.Coef(t.Var)*m.form.Coef(v) != t.Coef*goal.Coef(v) {
				e.add(n, m, gain, goal.Coef(t.Var), t.Coef)
			}
		}
	}
	for child := len(e.nodes) - 1; child >= first && e.result == 0; child-- { // The nearest facts come first.
		if !e.nodes[child].dead {
			e.schedule(int32(child), expand)
		}
	}
}

func (e *eliminator) usesOnPath(n int32, s source) (uses int) {
	for ; n > hopeful; n = e.nodes[n].parent {
		if e.nodes[n].move.source == s {
			uses++
		}
	}
	return uses
}

// add adds the node in which a move has cancelled a term, given its coefficients in the goal and in the move.
func (e *eliminator) add(n int32, m *move, gain, ours, theirs int64) {
	parent, common := &e.nodes[n], gcdOf(ours, theirs)
	x := node{move: *m, parent: n, gain: gain, scale: max(theirs, -theirs) / common, weight: max(ours, -ours) / common, doubts: parent.doubts, hopeful: parent.hopeful, forgotten: parent.forgotten, cost: parent.cost + moveCost, recency: parent.recency}
	if x.scale <= 0 || x.scale > maxWeight || x.weight <= 0 || e.result != 0 {
		return
	}
	x.goal = e.Add(e.Scale(parent.goal.Plus(gain), x.scale).Plus(x.scale-1), -x.weight, m.form)
	values := e.Range(x.goal)
	if !x.goal.Valid() || values.High.Valid() && !values.High.NonNegative() {
		return
	}
	if values.Low.NonNegative() { // The path has reached its end.
		x.dead = true
		e.nodes, e.hashes = append(e.nodes, x), append(e.hashes, 0)
		e.result = e.lift(int32(len(e.nodes)-1), 0)
		return
	}
	if m.kind == byRange && !e.thorough && fallsInDebt(parent.goal, x.goal) {
		return
	}
	x.cost += e.costOf(parent.goal, x.goal, m)
	if m.form.Len() == 1 && !hasRoom(parent.goal) {
		x.forgotten = min(x.forgotten, e.Home(m.form.At(0).Var))
	}
	if e.hasCondition(m) {
		x.doubts |= 2 << ((uint(m.v)*7 + uint(m.fact) + uint(m.index)*13) % 63)
		x.cost += conditionCost
	}
	if m.fact != 0 && e.From(m.fact) > e.Home(e.top(x.goal)) {
		x.recency++
	}
	hash := x.goal.Hash()
	if !e.isBettered(&x, hash) {
		e.nodes, e.hashes = append(e.nodes, x), append(e.hashes, hash)
	}
}

func (e *eliminator) hasCondition(m *move) bool {
	return m.opened.v != 0 || m.kind != byFact && m.kind != byRange && (m.kind != byLemma || len(e.problem.Lemmas(m.v)[m.index].If) > 0)
}

// isBettered reports whether some node has a goal that is no harder than a new one's, with no more doubts. It retires those that the new one betters.
func (e *eliminator) isBettered(x *node, hash uint64) bool {
	for i, h := range e.hashes {
		if old := &e.nodes[i]; h == hash && old.goal.Parallel(x.goal) {
			if old.doubts&^x.doubts == 0 && x.goal.Constant().AtMost(old.goal.Constant()) {
				return true
			}
			old.dead = old.dead || i > hopeful && x.doubts&^old.doubts == 0 && old.goal.Constant().AtMost(x.goal.Constant())
		}
	}
	return false
}

// finish derives the goal from a fact that shows a node's, if there is one.
func (e *eliminator) finish(n int32, f fact) {
	if f != 0 && e.result == 0 {
		e.result = e.lift(n, f)
	}
}
