package core

import "slices"

// A node stands for one slot of a value, or for a cell of scratch. Node 0 points nowhere and stays so.
type node int32

type nodeState struct {
	points []location
	rules  int32 // 1 + the index of its latest constraint
}

type constraintKind uint8

// What a constraint demands for each location l that its node points to.
const (
	copyTo    constraintKind = iota // other points to l+offset
	loadTo                          // other points wherever the view at l+offset does
	storeFrom                       // the view at l+offset points wherever other does
)

type constraint struct {
	kind   constraintKind
	other  node
	offset int32
	next   int32
	elem   *Type // of the view that is loaded
}

type pointsTo struct {
	node node
	location
}

// The steps that inference may take on a whole program. Only a program in which
// about a thousand views may each point into as many objects runs out.
const (
	regionBudget         = 1 << 22
	regionBudgetPerValue = 64
)

const (
	smallSet     = 16 // the most locations that are searched one by one
	overflowCost = 4  // the steps that each further one counts for
)

func (r *regions) newNode() node {
	n := len(r.nodes)
	r.nodes = slices.Grow(r.nodes, 1)[:n+1]
	r.nodes[n] = nodeState{points: r.nodes[n].points[:0]}
	return node(n)
}

// pointingTo returns a new node that points to the start of an object.
func (r *regions) pointingTo(o object) node {
	n := r.newNode()
	r.point(n, location{object: o})
	return n
}

func (r *regions) point(n node, l location) {
	r.budget--
	state, fact := &r.nodes[n], pointsTo{n, l}
	if slices.Contains(state.points[:min(len(state.points), smallSet)], l) {
		return
	}
	if len(state.points) >= smallSet {
		if r.overflow[fact] {
			return
		}
		if r.overflow == nil {
			r.overflow = map[pointsTo]bool{}
		}
		r.overflow[fact], r.budget = true, r.budget-overflowCost
	}
	if state.points == nil {
		if len(r.spare) == 0 {
			r.spare = make([]location, min(8+len(r.nodes), 1024))
		}
		state.points, r.spare = r.spare[:0:1], r.spare[1:]
	}
	state.points, r.work = append(state.points, l), push(r.work, fact)
}

// constrain adds a constraint on n, and applies it to what n is already known to point to.
func (r *regions) constrain(n node, c constraint) {
	if n == 0 || c.other == 0 {
		return
	}
	r.budget--
	c.next = r.nodes[n].rules
	r.constraints = push(r.constraints, c)
	r.nodes[n].rules = int32(len(r.constraints))
	for _, l := range r.nodes[n].points {
		r.apply(c, l)
	}
}

func (r *regions) include(to, from node, offset int32) {
	r.constrain(from, constraint{kind: copyTo, other: to, offset: offset})
}

func (r *regions) apply(c constraint, l location) {
	l = l.plus(c.offset)
	switch {
	case r.budget < 0:
	case c.kind == copyTo, c.kind == loadTo && (l.object == constantData || l.object == heapMemory):
		r.point(c.other, l)
	case c.kind == loadTo && l.object.isScratch():
		r.include(c.other, r.cell(l), 0)
	case c.kind == loadTo:
		r.point(c.other, location{object: r.summary.behind(l, c.elem)})
	case l.object.isScratch():
		r.include(r.cell(l), c.other, 0)
	}
}

// cell returns the node of the view at a location in scratch.
func (r *regions) cell(l location) node {
	n, ok := r.cells[l]
	if !ok {
		if r.cells == nil {
			r.cells = map[location]node{}
		}
		n = r.newNode()
		r.cells[l] = n
	}
	return n
}

func (r *regions) solve() {
	for len(r.work) > 0 && r.budget >= 0 {
		fact := r.work[len(r.work)-1]
		r.work = r.work[:len(r.work)-1]
		for i := r.nodes[fact.node].rules; i != 0; i = r.constraints[i-1].next {
			r.apply(r.constraints[i-1], fact.location)
		}
	}
}
