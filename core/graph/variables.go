package graph

// This file constructs static single assignment, after Cytron et al.:
//
//  1. A variable gets a candidate parameter at the iterated dominance frontier of
//     its assignments, as far as that lies below the variable's home.
//  2. One walk of the dominator tree binds the reads and finds the candidates' inputs.
//  3. A candidate whose inputs are all one value, or itself, becomes that value.
//  4. Only candidates that some use needs, directly or not, are kept.
//
// In
//
//	b0: x = 1; y = 2; z = 3; jump b1
//	b1: x = x + y; y = y; z = 4; branch b1, b2
//
// all three get a candidate at b1, which is in its own frontier. That of y has the
// inputs 2 and itself, and becomes 2. Nothing reads that of z. So b1 takes only x.
//
// No step visits a block for a variable that merely stays live through it.

import (
	"cmp"
	"slices"
)

// Def is what a variable holds: one of the caller's values, which are not
// negative, or a stand-in that [Variables] has made for a read or a parameter.
type Def int32

// What a variable may hold before its first assignment, besides a value.
const (
	// Undefined suits a variable that is assigned on every path to a read.
	Undefined Def = -1 - iota
	// OnEntry gives the variable a parameter of the root, without inputs, if a use needs one.
	OnEntry

	firstStandIn
)

// Param is a block parameter that a variable needs.
type Param[ID ~int32] struct {
	Def      Def
	Variable int32
	Block    ID
	Inputs   []Def // for each of the block's Preds

	next   int32 // 1 + the next parameter of the block
	needed bool
}

// Variables turns the mutable variables of a flow graph into values and block
// parameters. Describe them with New, Assign and Read; call Resolve; call Use for
// what is used; then Bind each of Params to a new value, and ask for each Value.
// No edge may lead to the root. The buffers are kept from one Reset to the next.
type Variables[ID ~int32] struct {
	g        *Graph[ID]
	vars     []variable[ID]
	blocks   []blockEvents
	events   []event[ID]
	standIns []standIn
	params   []Param[ID]
	inputs   []Def
	work     []int32
}

type variable[ID ~int32] struct {
	home   ID
	holds  Def
	read   bool
	latest int32 // 1 + its last assignment among the events
}

// blockEvents has 1 + the index of the first of each list.
type blockEvents struct {
	reads, writes, params int32
	frontier              int32 // among the events, whose blocks are the frontier
	placed                int32 // 1 + the last variable that got a parameter here
	assigned              int32 // 1 + the last variable that was seen to be assigned here
	entered               int32 // 1 + the last block whose edges to here were followed
}

// An event is a read or an assignment.
type event[ID ~int32] struct {
	block         ID
	variable      int32
	def           Def
	next, earlier int32 // of its block, and of its variable
}

type standIn struct {
	is    Def   // itself, until it is replaced
	param int32 // or None, for a read
}

// Reset starts with no variables on a graph, which must not change until Resolve has returned.
func (s *Variables[ID]) Reset(g *Graph[ID]) {
	s.g, s.blocks = g, zeroed(s.blocks, g.Len())
	s.vars, s.events, s.standIns, s.params = s.vars[:0], s.events[:0], s.standIns[:0], s.params[:0]
}

// New adds a variable and returns its number; the first is 0. Its home must dominate
// its reads. A home other than the root spares work, but the variable must be
// assigned on every path from there to a read.
func (s *Variables[ID]) New(home ID, initial Def) int32 {
	s.vars = append(s.vars, variable[ID]{home: home, holds: initial})
	return int32(len(s.vars) - 1)
}

// Assign says that x holds d at the end of b. The last call for a block counts.
func (s *Variables[ID]) Assign(x int32, b ID, d Def) {
	if s.g.Reachable(b) {
		s.events = append(s.events, event[ID]{block: b, variable: x, def: d, earlier: s.vars[x].latest})
		s.vars[x].latest = int32(len(s.events))
	}
}

// Read returns a stand-in for what x holds at the start of b. It may be assigned to other variables.
func (s *Variables[ID]) Read(x int32, b ID) Def {
	d := s.newStandIn(None)
	s.events = append(s.events, event[ID]{block: b, variable: x, def: d, next: s.blocks[b].reads})
	s.blocks[b].reads, s.vars[x].read = int32(len(s.events)), true
	return d
}

func (s *Variables[ID]) newStandIn(param int32) Def {
	d := firstStandIn - Def(len(s.standIns))
	s.standIns = append(s.standIns, standIn{d, param})
	return d
}

func (s *Variables[ID]) newParam(x int32, b ID) Def {
	d := s.newStandIn(int32(len(s.params)))
	s.params = append(s.params, Param[ID]{Def: d, Variable: x, Block: b, next: s.blocks[b].params})
	s.blocks[b].params = int32(len(s.params))
	return d
}

// Resolve finds out what each read gives. Unless admit is nil, it asks that before placing each
// candidate parameter at a block, and on a refusal stops with nothing resolved.
func (s *Variables[ID]) Resolve(admit func(ID) bool) {
	if len(s.standIns) == 0 {
		return
	}
	s.findFrontiers()
	for x := range s.vars {
		placed := !s.vars[x].read || s.place(int32(x), admit)
		if !placed {
			return
		}
	}
	total := 0
	for _, p := range s.params {
		total += len(s.g.Preds(p.Block))
	}
	s.inputs = sized(s.inputs, total)
	for i, rest := 0, s.inputs; i < len(s.params); i++ {
		n := len(s.g.Preds(s.params[i].Block))
		s.params[i].Inputs, rest = rest[:n:n], rest[n:]
	}
	s.walk()
	RemoveTrivial((*candidates[ID])(s), len(s.params))
}

func (s *Variables[ID]) findFrontiers() {
	for _, join := range s.g.Order() {
		preds := s.g.Preds(join)
		if len(preds) < 2 {
			continue
		}
		top := s.g.Idom(join)
		for _, b := range preds {
			for ; b != top; b = s.g.Idom(b) {
				first := &s.blocks[b].frontier
				if *first != 0 && s.events[*first-1].block == join {
					break
				}
				s.events = append(s.events, event[ID]{block: join, next: *first})
				*first = int32(len(s.events))
			}
		}
	}
}

// place lists x's assignments with their blocks, and gives it its candidates. It reports whether all were admitted.
func (s *Variables[ID]) place(x int32, admit func(ID) bool) bool {
	v, work := &s.vars[x], s.work[:0]
	if v.holds == OnEntry {
		v.holds = s.newParam(x, 0)
	}
	for i := v.latest; i != 0; i = s.events[i-1].earlier {
		ev := &s.events[i-1]
		if block := &s.blocks[ev.block]; block.assigned != x+1 {
			block.assigned, block.writes, ev.next = x+1, i, block.writes
			work = append(work, int32(ev.block))
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for i := s.blocks[b].frontier; i != 0; i = s.events[i-1].next {
			join := s.events[i-1].block
			if s.blocks[join].placed != x+1 && join != v.home && s.g.Dominates(v.home, join) {
				if admit != nil && !admit(join) {
					return false
				}
				s.blocks[join].placed, work = x+1, append(work, int32(join))
				s.newParam(x, join)
			}
		}
	}
	s.work = work
	return true
}

// walk goes down the dominator tree, keeping track of what each variable holds.
func (s *Variables[ID]) walk() {
	type binding struct {
		variable int32
		def      Def
	}
	var undo []binding
	marks := s.work[:0] // the length of undo on entry to each block on the path from the root
	assign := func(x int32, d Def) {
		undo = append(undo, binding{x, s.vars[x].holds})
		s.vars[x].holds = d
	}
	for _, b := range s.g.Dominated(0) {
		if depth := int(s.g.Depth(b)); depth < len(marks) {
			for _, old := range slices.Backward(undo[marks[depth]:]) {
				s.vars[old.variable].holds = old.def
			}
			undo, marks = undo[:marks[depth]], marks[:depth]
		}
		marks = append(marks, int32(len(undo)))
		block := &s.blocks[b]
		for i := block.params; i != 0; i = s.params[i-1].next {
			assign(s.params[i-1].Variable, s.params[i-1].Def)
		}
		for i := block.reads; i != 0; i = s.events[i-1].next {
			// A read stays itself only if the caller has used it outside its scope.
			ev := &s.events[i-1]
			s.Bind(ev.def, s.Value(s.vars[ev.variable].holds))
		}
		for i := block.writes; i != 0; i = s.events[i-1].next {
			assign(s.events[i-1].variable, s.events[i-1].def)
		}
		for _, to := range s.g.Succs(b) {
			s.pass(b, to)
		}
	}
	s.work = marks
}

// pass gives the candidates of a block their inputs on the edges from b.
func (s *Variables[ID]) pass(b, to ID) {
	block := &s.blocks[to]
	if block.params == 0 || block.entered == int32(b)+1 {
		return
	}
	block.entered = int32(b) + 1
	preds := s.g.Preds(to)
	first, _ := slices.BinarySearch(preds, b)
	for i := block.params; i != 0; i = s.params[i-1].next {
		p := &s.params[i-1]
		input := s.vars[p.Variable].holds
		if input == Undefined {
			input = p.Def // Nothing reads p after this edge.
		}
		for at := first; at < len(preds) && preds[at] == b; at++ {
			p.Inputs[at] = input
		}
	}
}

// Bind replaces a stand-in.
func (s *Variables[ID]) Bind(standIn, value Def) { s.standIns[firstStandIn-standIn].is = value }

// Value returns what d has been replaced by.
func (s *Variables[ID]) Value(d Def) Def {
	end := d
	for end <= firstStandIn && s.standIns[firstStandIn-end].is != end {
		end = s.standIns[firstStandIn-end].is
	}
	for d != end {
		is := &s.standIns[firstStandIn-d].is
		d, *is = *is, end
	}
	return end
}

// Use keeps the parameters that d depends on.
func (s *Variables[ID]) Use(d Def) {
	work := append(s.work[:0], int32(d))
	for len(work) > 0 {
		_, p := (*candidates[ID])(s).Find(Def(work[len(work)-1]))
		work = work[:len(work)-1]
		if p != None && !s.params[p].needed {
			s.params[p].needed = true
			for _, input := range s.params[p].Inputs {
				work = append(work, int32(input))
			}
		}
	}
	s.work = work
}

// Params returns the parameters that are kept, by variable and then in the order of their blocks.
// Use must not be called afterwards.
func (s *Variables[ID]) Params() []Param[ID] {
	s.params = slices.DeleteFunc(s.params, func(p Param[ID]) bool { return !p.needed })
	slices.SortFunc(s.params, func(a, b Param[ID]) int {
		return cmp.Or(cmp.Compare(a.Variable, b.Variable), cmp.Compare(s.g.Rank(a.Block), s.g.Rank(b.Block)))
	})
	return s.params
}

// candidates is Variables as RemoveTrivial sees it.
type candidates[ID ~int32] Variables[ID]

func (c *candidates[ID]) Inputs(param int32) []Def { return c.params[param].Inputs }
func (c *candidates[ID]) Same(a, b Def) bool       { return a == b }
func (c *candidates[ID]) Replace(param int32, by Def) {
	(*Variables[ID])(c).Bind(c.params[param].Def, by)
}

func (c *candidates[ID]) Find(d Def) (Def, int32) {
	d = (*Variables[ID])(c).Value(d)
	if d > firstStandIn {
		return d, None
	}
	return d, c.standIns[firstStandIn-d].param
}
