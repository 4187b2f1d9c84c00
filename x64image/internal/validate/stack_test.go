package validate

import (
	"testing"
)

// The rest of this package is tested through x64image, on the fixtures in its testdata.
func TestStackNeed(t *testing.T) {
	call := func(from, to int32) callEdge { return callEdge{from: from, to: to} }
	tail := func(from, to int32) callEdge { return callEdge{from: from, to: to, tail: true} }
	checked := func(from, to int32) callEdge { return callEdge{from: from, to: to, guarded: true} }
	frames := []int64{0, 100, 1000, 10000}
	for _, c := range []struct {
		why   string
		edges []callEdge
		want  Stack
	}{
		{"the deeper of two calls", []callEdge{call(0, 1), call(0, 2), call(1, 2)}, Stack{true, 1100 + 3*8}},
		{"a tail call frees its frame", []callEdge{call(0, 2), tail(2, 1)}, Stack{true, 1000 + 2*8}},
		{"a call out of a cycle of tail calls", []callEdge{call(0, 1), tail(1, 2), tail(2, 1), call(2, 3)}, Stack{true, 11000 + 3*8}},
		{"a check on no cycle", []callEdge{checked(0, 1)}, Stack{true, 100 + 2*8}},
		{"a cycle with one check", []callEdge{call(0, 1), checked(1, 2), call(2, 1)}, Stack{false, 1100 + 3*8}},
		{"a large frame before the first check", []callEdge{call(0, 3), checked(1, 1), call(3, 1)}, Stack{false, 10100 + 3*8}},
	} {
		g := callGraph{frames: frames, edges: c.edges}
		got, unchecked := g.bound(false)
		if got != c.want || unchecked >= 0 {
			t.Errorf("%s: got %+v, want %+v", c.why, got, c.want)
		}
	}
}
