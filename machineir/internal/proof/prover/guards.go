package prover

import (
	"iter"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
)

// An edge is one of those that leave a block.
type edge struct {
	from  mir.BlockID
	index int32 // -1 for all of them
}

// A guard is a test of a base plus an offset against another value, which holds on an edge.
type guard struct {
	edge
	cond   mir.Cond
	other  mir.Value
	before int32 // 1 + the index of the one before it that has the same base
	offset int64
}

// A guardTable lists the tests and the edges of one function.
type guardTable struct {
	f         *mir.Func
	guards    []guard
	latest    []int32 // of each value, 1 + the index of its last guard
	positions []int32 // of each parameter in its block
	edges     []edge  // by the block that they enter
	starts    []int32
	flows     flows
}

// guards makes the table of each function when it is first wanted, and keeps their buffers.
type guards struct{ tables []*guardTable }

func (g *guards) reset() {
	for _, t := range g.tables {
		t.f = nil
	}
}

func (g *guards) of(problem check.Problem, fn int) *guardTable {
	for len(g.tables) <= fn {
		g.tables = append(g.tables, new(guardTable))
	}
	if t := g.tables[fn]; t.f == nil {
		t.build(problem.Program().Funcs[fn], problem.Flow(fn))
		t.flows.analyze(t, problem, fn)
	}
	return g.tables[fn]
}

// baseOf splits a value into another and a small constant.
func baseOf(f *mir.Func, v mir.Value) (base mir.Value, offset int64) {
	for range 4 {
		in := &f.Instrs[v]
		if in.Op != mir.Add && in.Op != mir.Sub {
			break
		}
		k, known := f.Const(in.Args[1])
		if !known || k != int64(int32(k)) {
			break
		}
		if in.Op == mir.Sub {
			k = -k
		}
		v, offset = in.Args[0], offset+k
	}
	return v, offset
}

func (t *guardTable) build(f *mir.Func, flow *graph.Graph[mir.BlockID]) {
	t.f, t.guards = f, t.guards[:0]
	t.latest, t.positions = covering(t.latest[:0], 0, len(f.Instrs)), covering(t.positions[:0], 0, len(f.Instrs))
	t.starts = covering(t.starts[:0], 0, len(f.Blocks)+2)
	for _, id := range flow.Order() {
		b := &f.Blocks[id]
		for i, v := range b.Params {
			t.positions[v] = int32(i)
		}
		for _, v := range b.Code {
			if in := &f.Instrs[v]; in.Op == mir.Check {
				t.add(edge{id, -1}, in.Cond, in.Args)
			}
		}
		if b.End.Kind == mir.Branch {
			t.add(edge{id, 0}, b.End.Cond, b.End.Args)
			t.add(edge{id, 1}, b.End.Cond.Not(), b.End.Args)
		}
		for _, e := range b.End.Edges {
			t.starts[e.To+2]++
		}
	}
	for i := 2; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	t.edges = covering(t.edges[:0], 0, int(t.starts[len(t.starts)-1]))
	for _, id := range flow.Order() {
		for i, e := range f.Blocks[id].End.Edges {
			t.edges[t.starts[e.To+1]] = edge{id, int32(i)}
			t.starts[e.To+1]++
		}
	}
}

func (t *guardTable) add(e edge, cond mir.Cond, args []mir.Value) {
	for i := 0; i < 2 && t.f.Type(args[0]).IsInt() && cond != mir.Ne; i++ {
		if base, offset := baseOf(t.f, args[i]); t.f.Instrs[base].Op != mir.Const && cond != mir.UGt && cond != mir.UGe {
			t.guards = append(t.guards, guard{e, cond, args[1-i], t.latest[base], offset})
			t.latest[base] = int32(len(t.guards))
		}
		cond = cond.Swap()
	}
}

// entering returns the edges that enter a block.
func (t *guardTable) entering(b mir.BlockID) []edge { return t.edges[t.starts[b]:t.starts[b+1]] }

// maxGuards is how many of the guards of a value are looked at.
const maxGuards = 24

// holding yields guards of a base that hold where an edge is taken.
func (t *guardTable) holding(base mir.Value, e edge, flow *graph.Graph[mir.BlockID]) iter.Seq[*guard] {
	return func(yield func(*guard) bool) {
		for i, n := t.latest[base], 0; i > 0 && n < maxGuards; i, n = t.guards[i-1].before, n+1 {
			if g := &t.guards[i-1]; t.holds(g, e, flow) && !yield(g) {
				return
			}
		}
	}
}

func (t *guardTable) holds(g *guard, e edge, flow *graph.Graph[mir.BlockID]) bool {
	if g.index < 0 {
		return flow.Dominates(g.from, e.from)
	}
	to := t.f.Blocks[g.from].End.Edges[g.index].To
	return g.edge == e || len(t.entering(to)) == 1 && flow.Dominates(to, e.from)
}
