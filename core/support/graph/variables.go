package graph

// This file constructs static single assignment for variables whose reads and assignments are all known beforehand:
//
//  1. A [Placer] gives each variable its candidate parameters, as far as they lie below the variable's home.
//  2. The definitions that it finds bind the reads, and are the candidates' inputs.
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

	needed bool
}

// Variables turns the mutable variables of a flow graph into values and block
// parameters. Describe them with New, Assign and Read; call Resolve; call Use for
// what is used; then Bind each of Params to a new value, and ask for each Value.
// No edge may lead to the root. The buffers are kept from one Reset to the next.
type Variables[ID ~int32] struct {
	g        *Graph[ID]
	vars     []variable[ID]
	placer   Placer[ID]
	events   []event[ID]
	standIns []standIn
	params   []Param[ID]
	inputs   []Def
	work     []int32
}

type variable[ID ~int32] struct {
	home          ID
	initial       Def
	reads, writes int32 // 1 + the last of each among the events
}

// An event is a read or an assignment.
type event[ID ~int32] struct {
	block   ID
	def     Def
	earlier int32 // 1 + the one before it in its list
}

type standIn struct {
	is    Def   // itself, until it is replaced
	param int32 // or None, for a read
}

// Reset starts with no variables on a graph, which must not change until Resolve has returned.
func (s *Variables[ID]) Reset(g *Graph[ID]) {
	s.g, s.inputs = g, s.inputs[:0]
	s.vars, s.events, s.standIns, s.params = s.vars[:0], s.events[:0], s.standIns[:0], s.params[:0]
}

// New adds a variable and returns its number; the first is 0. Its home must dominate
// its reads. A home other than the root spares work, but the variable must be
// assigned on every path from there to a read.
func (s *Variables[ID]) New(home ID, initial Def) int32 {
	s.vars = append(s.vars, variable[ID]{home: home, initial: initial})
	return int32(len(s.vars) - 1)
}

// Assign says that x holds d at the end of b. The last call for a block counts.
func (s *Variables[ID]) Assign(x int32, b ID, d Def) {
	if s.g.Reachable(b) {
		s.events = append(s.events, event[ID]{b, d, s.vars[x].writes})
		s.vars[x].writes = int32(len(s.events))
	}
}

// Read returns a stand-in for what x holds at the start of b. It may be assigned to other variables.
func (s *Variables[ID]) Read(x int32, b ID) Def {
	d := s.newStandIn(None)
	if s.g.Reachable(b) {
		s.events = append(s.events, event[ID]{b, d, s.vars[x].reads})
		s.vars[x].reads = int32(len(s.events))
	}
	return d
}

func (s *Variables[ID]) newStandIn(param int32) Def {
	d := firstStandIn - Def(len(s.standIns))
	s.standIns = append(s.standIns, standIn{d, param})
	return d
}

func (s *Variables[ID]) newParam(x int32, b ID) Def {
	d := s.newStandIn(int32(len(s.params)))
	s.params = append(s.params, Param[ID]{Def: d, Variable: x, Block: b})
	return d
}

// Resolve finds out what each read gives. Unless admit is nil, it asks that before placing each
// candidate parameter at a block, and on a refusal stops, leaving no result of any use.
func (s *Variables[ID]) Resolve(admit func(ID) bool) {
	if len(s.standIns) == 0 {
		return
	}
	s.placer.Reset(s.g)
	for x := range s.vars {
		admitted := s.vars[x].reads == 0 || s.resolve(int32(x), admit)
		if !admitted {
			return
		}
	}
	RemoveTrivial((*candidates[ID])(s), len(s.params))
}

// resolve gives x its candidates and their inputs, and binds its reads. It reports whether all were admitted.
func (s *Variables[ID]) resolve(x int32, admit func(ID) bool) bool {
	v, first := s.vars[x], len(s.params)
	if v.initial == OnEntry {
		v.initial = s.newParam(x, 0)
	}
	for i := v.writes; i != 0; i = s.events[i-1].earlier {
		s.placer.Assign(s.events[i-1].block, s.events[i-1].def)
	}
	reaching, admitted := s.placer.Place(v.home, v.initial, func(join ID) (Def, bool) {
		return s.newParam(x, join), admit == nil || admit(join)
	})
	if !admitted {
		return false
	}
	for i := first; i < len(s.params); i++ {
		p, start := &s.params[i], len(s.inputs)
		for _, b := range s.g.Preds(p.Block) {
			input := reaching.AtEnd(b)
			if input == Undefined {
				input = p.Def // Nothing reads p after this edge.
			}
			s.inputs = append(s.inputs, input)
		}
		p.Inputs = slices.Clip(s.inputs[start:])
	}
	for i := v.reads; i != 0; i = s.events[i-1].earlier {
		// A read stays itself only if the caller has used it outside its scope.
		read := s.events[i-1]
		s.Bind(read.def, s.Value(reaching.AtStart(read.block)))
	}
	return true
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
