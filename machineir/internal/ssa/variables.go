package ssa

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// Variables builds static single assignment, with [graph.Variables], for things that several blocks assign.
type Variables struct {
	e     *Editor
	vars  graph.Variables[mir.BlockID]
	types []mir.Type
	hints []mir.ShapeID
	reads []read
}

type read struct {
	def    graph.Def
	target *mir.Value
}

// Variables returns an empty set of variables. The edges must not change until it is resolved.
func (e *Editor) Variables() *Variables {
	s := &e.variables
	s.e, s.types, s.hints, s.reads = e, s.types[:0], s.hints[:0], s.reads[:0]
	s.vars.Reset(e.Flow())
	return s
}

// New adds a variable and returns its number, which is positive.
func (s *Variables) New(t mir.Type) int32 {
	s.types, s.hints = append(s.types, t), append(s.hints, mir.NoShape)
	return s.vars.New(0, graph.OnEntry) + 1
}

// NewLike is New for a variable that stands for a value. Its parameters get that value's hint for the prover of safety.
func (s *Variables) NewLike(v mir.Value) int32 {
	x := s.New(s.e.F.Type(v))
	s.hints[x-1] = s.e.Instr(v).Shape.Hint()
	return x
}

// Assign says that x holds v at the end of b. The latest call for a block counts.
func (s *Variables) Assign(x int32, b mir.BlockID, v mir.Value) { s.vars.Assign(x-1, b, graph.Def(v)) }

// Read has Resolve set *target to what x holds at the start of b, which is zero where nothing assigned it.
func (s *Variables) Read(x int32, b mir.BlockID, target *mir.Value) {
	s.reads = append(s.reads, read{s.vars.Read(x-1, b), target})
}

// Resolve adds the parameters and serves the reads.
func (s *Variables) Resolve() {
	e := s.e
	s.vars.Resolve(nil)
	for _, r := range s.reads {
		s.vars.Use(r.def)
	}
	params := s.vars.Params()
	for _, p := range params {
		v := s.define(p.Block, s.types[p.Variable])
		if p.Block != 0 {
			e.Instr(v).Shape = s.hints[p.Variable]
		}
		s.vars.Bind(p.Def, graph.Def(v))
	}
	for _, r := range s.reads {
		*r.target = mir.Value(s.vars.Value(r.def))
	}
	clear(s.reads)
	// Only now may lists of arguments move: reads point into them.
	for _, p := range params {
		for _, entry := range e.Entries(p.Block) {
			at, _ := slices.BinarySearch(e.Flow().Preds(p.Block), entry.From)
			edge := e.EdgeAt(entry)
			edge.Args = e.Append(edge.Args, mir.Value(s.vars.Value(p.Inputs[at])))
		}
	}
}

// define returns a new parameter of b, or for the entry block a zero.
func (s *Variables) define(b mir.BlockID, t mir.Type) mir.Value {
	if b != 0 {
		return s.e.NewParam(b, t)
	}
	f := s.e.F
	zero := f.New(mir.Instr{Op: mir.Const, Type: t})
	f.Blocks[0].Code = slices.Insert(f.Blocks[0].Code, 0, zero)
	return zero
}
