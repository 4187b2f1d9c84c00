package ssa

// This file turns variables into values, one variable at a time. A walk back
// from the reads to the assignments finds the blocks that the variable is live
// into. Values then flow forward over just those, until nothing changes; a
// block whose entries disagree gets a parameter. The work is the size of the
// live range, and no parameter is made where the variable is dead.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
)

// Variables builds static single assignment for things that several blocks assign.
type Variables struct {
	e        *Editor
	vars     []variable
	events   []event
	states   []state // by block, for the variable in hand
	live     []int32 // the ranks of the blocks that it is live into
	arriving []arrival
}

type variable struct {
	t      mir.Type
	latest int32 // of its events
}

// An event is an assignment of value, or a read into target.
type event struct {
	earlier int32
	block   mir.BlockID
	value   mir.Value
	target  *mir.Value
}

type state struct {
	assignedFor, liveFor int32 // the variable that out, and in, are about
	in, out              mir.Value
	joins                bool // whether in is a new parameter
}

// An arrival is an argument for a new parameter.
type arrival struct {
	edge  EdgeRef
	value mir.Value
}

// Variables returns an empty set of variables.
func (e *Editor) Variables() *Variables {
	s := &e.variables
	s.e, s.vars, s.events = e, Zeroed(s.vars, 1), Zeroed(s.events, 1)
	return s
}

// New adds a variable and returns its number, which is positive.
func (s *Variables) New(t mir.Type) int32 {
	s.vars = append(s.vars, variable{t: t})
	return int32(len(s.vars) - 1)
}

func (s *Variables) add(x int32, ev event) {
	ev.earlier, s.vars[x].latest = s.vars[x].latest, int32(len(s.events))
	s.events = append(s.events, ev)
}

// Assign says that x holds v at the end of b. The latest call for a block counts.
func (s *Variables) Assign(x int32, b mir.BlockID, v mir.Value) { s.add(x, event{block: b, value: v}) }

// Read has Resolve set *target to what x holds at the start of b, which is zero where nothing assigned it.
func (s *Variables) Read(x int32, b mir.BlockID, target *mir.Value) {
	s.add(x, event{block: b, target: target})
}

// Resolve adds the parameters and serves the reads.
func (s *Variables) Resolve() {
	e := s.e
	s.states, s.arriving = Zeroed(s.states, len(e.F.Blocks)), s.arriving[:0]
	for x := int32(1); int(x) < len(s.vars); x++ {
		s.findLive(x)
		for s.propagate(x) {
		}
		s.finish(x)
	}
	// Only now may lists of arguments move: reads point into them.
	for _, a := range s.arriving {
		edge := e.EdgeAt(a.edge)
		edge.Args = e.Append(edge.Args, a.value)
	}
	clear(s.events)
}

func (s *Variables) findLive(x int32) {
	g := s.e.Flow()
	s.live = s.live[:0]
	enter := func(b mir.BlockID) {
		if st := &s.states[b]; st.liveFor != x {
			st.liveFor, st.in, st.joins = x, mir.NoValue, false
			s.live = append(s.live, g.Rank(b))
		}
	}
	for i := s.vars[x].latest; i != 0; i = s.events[i].earlier {
		if ev := &s.events[i]; ev.target != nil {
			enter(ev.block)
		} else if st := &s.states[ev.block]; st.assignedFor != x {
			st.assignedFor, st.out = x, ev.value
		}
	}
	for i := 0; i < len(s.live); i++ {
		for _, p := range g.Preds(g.Order()[s.live[i]]) {
			if s.states[p].assignedFor != x {
				enter(p)
			}
		}
	}
	slices.Sort(s.live)
}

func (s *Variables) out(x int32, b mir.BlockID) mir.Value {
	if st := &s.states[b]; st.assignedFor == x {
		return st.out
	}
	return s.states[b].in
}

// propagate makes one pass over the live range, and reports whether another is needed.
func (s *Variables) propagate(x int32) bool {
	e, g := s.e, s.e.Flow()
	changed, cyclic := false, false
	for _, rank := range s.live {
		b := g.Order()[rank]
		st := &s.states[b]
		if st.joins {
			continue
		}
		in := mir.NoValue
		for _, p := range g.Preds(b) {
			v := s.out(x, p)
			if g.Rank(p) >= rank {
				// What merely came round a cycle is about to be replaced too.
				cyclic = true
				if v == mir.NoValue || v == st.in && s.states[p].assignedFor != x {
					continue
				}
			}
			if in != mir.NoValue && in != v {
				in, st.joins = e.NewParam(b, s.vars[x].t), true
				break
			}
			in = v
		}
		if b == 0 {
			in = st.in
			if in == mir.NoValue {
				in = e.F.New(mir.Instr{Op: mir.Const, Type: s.vars[x].t})
				e.F.Blocks[0].Code = slices.Insert(e.F.Blocks[0].Code, 0, in)
			}
		}
		changed, st.in = changed || in != st.in, in
	}
	return changed && cyclic
}

func (s *Variables) finish(x int32) {
	for _, rank := range s.live {
		if b := s.e.Flow().Order()[rank]; s.states[b].joins {
			for _, r := range s.e.Entries(b) {
				s.arriving = append(s.arriving, arrival{r, s.out(x, r.From)})
			}
		}
	}
	for i := s.vars[x].latest; i != 0; i = s.events[i].earlier {
		if ev := &s.events[i]; ev.target != nil {
			*ev.target = s.states[ev.block].in
		}
	}
}
