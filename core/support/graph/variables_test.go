package graph_test

import (
	"slices"
	"testing"

	"github.com/residua/residua/core/support/graph"
)

// This is the example at the head of variables.go, with one more variable that nothing assigns.
func TestVariables(t *testing.T) {
	var g graph.Graph[int32]
	g.Reset(3)
	g.AddEdge(0, 1)
	g.AddEdge(1, 1)
	g.AddEdge(1, 1)
	g.AddEdge(1, 2)
	g.Finish()
	var s graph.Variables[int32]
	s.Reset(&g)
	x, y, z, w := s.New(0, graph.Undefined), s.New(0, graph.Undefined), s.New(0, graph.Undefined), s.New(0, graph.OnEntry)
	s.Assign(x, 0, 1)
	s.Assign(y, 0, 2)
	s.Assign(z, 0, 3)
	readX, readY, readW := s.Read(x, 1), s.Read(y, 1), s.Read(w, 2)
	s.Read(z, 1)
	s.Assign(x, 1, 99)
	s.Assign(x, 1, 5)
	s.Assign(y, 1, readY)
	s.Assign(z, 1, 4)
	s.Resolve(nil)
	for _, d := range []graph.Def{readX, readY, readW} {
		s.Use(d)
	}
	params := s.Params()
	if len(params) != 2 || params[0].Variable != x || params[0].Block != 1 || !slices.Equal(params[0].Inputs, []graph.Def{1, 5, 5}) || params[1].Block != 0 {
		t.Fatalf("the parameters are %+v", params)
	}
	s.Bind(params[0].Def, 6)
	s.Bind(params[1].Def, 7)
	if got := []graph.Def{s.Value(readX), s.Value(readY), s.Value(readW)}; !slices.Equal(got, []graph.Def{6, 2, 7}) {
		t.Errorf("the reads give %v", got)
	}
}
