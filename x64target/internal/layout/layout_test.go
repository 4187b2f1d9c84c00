package layout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/machineir"
)

// function returns one whose block i has an edge to each of succs[i].
func function(succs ...[]machineir.BlockID) *machineir.Func {
	f := &machineir.Func{Blocks: make([]machineir.Block, len(succs))}
	for b, targets := range succs {
		for _, to := range targets {
			f.Blocks[b].End.Edges = append(f.Blocks[b].End.Edges, machineir.Edge{To: to})
		}
	}
	return f
}

type ids = []machineir.BlockID

func TestOrder(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(f *machineir.Func)
		want   ids
	}{
		"the loop comes before its exit": {func(*machineir.Func) {}, ids{0, 1, 3, 4, 5, 6, 2}},
		"a cold arm goes last":           {func(f *machineir.Func) { f.Blocks[4].Cold = true }, ids{0, 1, 3, 5, 6, 2, 4}},
		"the likelier arm goes first":    {func(f *machineir.Func) { setCounts(f, 3, 40, 60) }, ids{0, 1, 3, 5, 4, 6, 2}},
		"a rare arm goes last":           {func(f *machineir.Func) { setCounts(f, 3, 99, 1) }, ids{0, 1, 3, 4, 6, 2, 5}},
		"a rare exit stays in line":      {func(f *machineir.Func) { setCounts(f, 1, 1, 99); f.Blocks[4].Cold = true }, ids{0, 1, 3, 5, 6, 2, 4}},
	} {
		f := function(ids{1}, ids{2, 3}, nil, ids{4, 5}, ids{6}, ids{6}, ids{1})
		c.adjust(f)
		var l Layout
		l.Plan(f)
		if !slices.Equal(l.Order, c.want) {
			t.Errorf("%s: got %v, want %v", name, l.Order, c.want)
		}
	}
}

func TestALoopTurnsAtASeam(t *testing.T) {
	var l Layout
	l.Plan(function(ids{1}, ids{2, 3}, ids{4}, ids{4}, ids{1, 5}, nil))
	if !slices.Equal(l.Placed, ids{0, 3, 4, 1, 2, 5}) {
		t.Errorf("a loop around a diamond is placed as %v", l.Placed)
	}
	l.Plan(function(ids{1}, ids{2, 3}, ids{3}, ids{1, 4}, nil))
	if !slices.Equal(l.Placed, l.Order) {
		t.Errorf("a loop with no split is placed as %v", l.Placed)
	}
}

func setCounts(f *machineir.Func, b int, first, second uint32) {
	f.Blocks[b].End.Edges[0].Count, f.Blocks[b].End.Edges[1].Count = first, second
}

func TestAnyGraphKeepsDominatorsFirstAndLoopsWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var l Layout
	for range 20000 {
		succs := make([]ids, 2+r.IntN(12))
		for b := range succs {
			for range r.IntN(4) {
				succs[b] = append(succs[b], machineir.BlockID(1+r.IntN(len(succs)-1)))
			}
		}
		f := function(succs...)
		f.Blocks[r.IntN(len(succs))].Cold = true
		l.Plan(f)
		if len(l.Order) != len(l.Flow.Order()) {
			t.Fatalf("%v: the order is %v", succs, l.Order)
		}
		for i, b := range l.Order[1:] {
			if l.Blocks[b].Index != int32(i+1) || l.Blocks[l.Flow.Idom(b)].Index > int32(i) {
				t.Fatalf("%v: b%d is misplaced in %v", succs, b, l.Order)
			}
		}
		for i, loop := range l.Loops {
			if slices.ContainsFunc(l.Order[loop.From:loop.To], func(b machineir.BlockID) bool { return !l.Flow.InLoop(int32(i), b) }) {
				t.Fatalf("%v: loop %d is broken up in %v", succs, i, l.Order)
			}
		}
	}
}
