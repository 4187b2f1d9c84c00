package graph

// This file places block parameters, after Cytron et al., for one variable at a time. A variable
// needs one at the iterated dominance frontier of its definitions. What it holds anywhere is then the
// nearest definition above in the dominator tree. A subtree is a range of preorder numbers, so a search finds that. In
//
//	b0: x = 1; branch b1, b2
//	b1: x = 2; jump b2
//	b2: jump b3
//	b3: use x
//
// b2 is in the frontier of b1, and gets a parameter p. In preorder x holds 1 from the
// end of b0, 2 from the end of b1, and p from the start of b2, which covers b3.
//
// No step visits a block for a variable that merely stays live through it.

import (
	"math"
	"slices"
)

// A Placer finds where variables need block parameters, and which definition reaches each block.
// Describe a variable with Assign and Param, and finish it with Place. A caller may so add variables as it learns of them.
// No edge may lead to the root. The buffers are kept from one Reset to the next.
type Placer[ID ~int32] struct {
	g         *Graph[ID]
	blocks    []placerBlock
	frontiers []frontierLink[ID]
	changes   []change // of all variables

	// The rest is of the variable in hand.
	variable int32 // counted from 1
	scopes   []scope
	order    []uint64 // for each scope, where it starts and its index
	open     []scope
	work     []ID
}

type placerBlock struct {
	frontier         int32 // 1 + the first link of its list
	placed, assigned int32 // the last variable with a parameter here, and with an assignment
}

type frontierLink[ID ~int32] struct {
	join ID
	next int32
}

// A point is the start of a block, or the next number for its end. Points are in preorder of the dominator tree.
type point = int32

// A scope is a definition, with the first point beyond those that it dominates.
type scope struct {
	def Def
	end point
}

// A change says what a variable holds from a point up to the next change.
type change struct {
	from point
	def  Def
}

// Reset starts with no variables on a graph, which must not change while they are used.
func (p *Placer[ID]) Reset(g *Graph[ID]) {
	p.g, p.blocks, p.frontiers, p.changes = g, zeroed(p.blocks, g.Len()), p.frontiers[:0], p.changes[:0]
	p.variable = 0
	p.startVariable()
	for _, join := range g.Order() {
		preds := g.Preds(join)
		if len(preds) < 2 {
			continue
		}
		top := g.Idom(join)
		for _, b := range preds {
			for ; b != top; b = g.Idom(b) {
				first := &p.blocks[b].frontier
				if *first != 0 && p.frontiers[*first-1].join == join {
					break
				}
				p.frontiers = append(p.frontiers, frontierLink[ID]{join, *first})
				*first = int32(len(p.frontiers))
			}
		}
	}
}

func (p *Placer[ID]) startVariable() {
	p.variable, p.scopes, p.order, p.work = p.variable+1, p.scopes[:0], p.order[:0], p.work[:0]
}

// Assign says that the variable holds d at the end of a reachable block. The first call for a block counts.
func (p *Placer[ID]) Assign(b ID, d Def) {
	if p.blocks[b].assigned != p.variable {
		p.blocks[b].assigned = p.variable
		p.define(b, 1, d)
	}
}

// Param gives the variable the parameter d at a reachable block, which suits one that the edges to there assign.
func (p *Placer[ID]) Param(b ID, d Def) {
	p.blocks[b].placed = p.variable
	p.define(b, 0, d)
}

func (p *Placer[ID]) define(b ID, atEnd point, d Def) {
	dom := p.g.dominators()
	p.order = append(p.order, uint64(2*dom.first[b]+atEnd)<<32|uint64(len(p.scopes)))
	p.scopes, p.work = append(p.scopes, scope{d, 2 * (dom.first[b] + dom.size[b])}), append(p.work, b)
}

// Place finishes a variable that holds initial until it is defined. It calls newParam for each further block
// below home where the variable needs a parameter. If that reports false, so does Place, and the Placer must be reset.
func (p *Placer[ID]) Place(home ID, initial Def, newParam func(ID) (Def, bool)) (Reaching[ID], bool) {
	for len(p.work) > 0 {
		b := p.work[len(p.work)-1]
		p.work = p.work[:len(p.work)-1]
		for i := p.blocks[b].frontier; i != 0; i = p.frontiers[i-1].next {
			join := p.frontiers[i-1].join
			if p.blocks[join].placed != p.variable && join != home && p.g.Dominates(home, join) {
				d, ok := newParam(join)
				if !ok {
					return Reaching[ID]{}, false
				}
				p.Param(join, d)
			}
		}
	}
	changes := p.flatten(initial)
	p.startVariable()
	return Reaching[ID]{p.g.dominators().first, changes}, true
}

// flatten turns the nested scopes of the variable into a list of changes.
func (p *Placer[ID]) flatten(initial Def) []change {
	slices.Sort(p.order)
	if need := 2*len(p.order) + 1; cap(p.changes)-len(p.changes) < need {
		p.changes = make([]change, 0, max(need, min(2*cap(p.changes), 1<<16))) // Earlier variables keep the old array.
	}
	changes, open := append(p.changes, change{0, initial}), append(p.open[:0], scope{initial, math.MaxInt32})
	closeUpTo := func(at point) {
		for top := len(open) - 1; open[top].end <= at; top-- {
			changes, open = append(changes, change{open[top].end, open[top-1].def}), open[:top]
		}
	}
	for _, key := range p.order {
		from, s := point(key>>32), p.scopes[uint32(key)]
		closeUpTo(from)
		changes, open = append(changes, change{from, s.def}), append(open, s)
	}
	closeUpTo(math.MaxInt32 - 1)
	own := changes[len(p.changes):]
	p.changes, p.open = changes, open
	return own
}

// Reaching tells which definition of one variable reaches each reachable block. It is valid until its Placer is reset.
type Reaching[ID ~int32] struct {
	preorder []int32
	changes  []change
}

// AtStart returns what the variable holds at the start of b, which may be a parameter of b.
func (r *Reaching[ID]) AtStart(b ID) Def { return heldAt(r.changes, 2*r.preorder[b]) }

// AtEnd returns what the variable holds at the end of b.
func (r *Reaching[ID]) AtEnd(b ID) Def { return heldAt(r.changes, 2*r.preorder[b]+1) }

// heldAt returns the definition of the last change that is not after a point.
func heldAt(changes []change, at point) Def {
	for len(changes) > 1 {
		if half := len(changes) / 2; changes[half].from <= at {
			changes = changes[half:]
		} else {
			changes = changes[:half]
		}
	}
	return changes[0].def
}
