package regroup

// This file estimates when values are ready. The processor runs ahead on all that does not depend on the
// previous iteration, so counters, invariants and what is loaded by them count as early. What a loop carries
// from one iteration to the next starts late, and so does a function's argument.

import (
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// Times are in cycles.
const (
	carried    = 256 // when a carried value is ready: later than any early one
	generation = 8   // how much sooner a parameter is ready that only takes over the value of another
)

// readyHere returns when a value is ready for the block in hand.
func (r *Regrouper) readyHere(v mir.Value) int32 {
	if b := r.e.Instr(v).Block; b != r.block {
		g := r.e.Flow()
		if l := g.LoopOf(r.block); l != graph.None && !g.InLoop(l, b) {
			return 0
		}
	}
	return r.values[v].ready
}

// time sets when an instruction's value is ready.
func (r *Regrouper) time(v mir.Value) {
	in, start := r.e.Instr(v), int32(0)
	if in.Op == mir.Result {
		start = carried
	}
	for _, arg := range in.Args {
		start = max(start, r.readyHere(arg))
	}
	r.values[v].ready = start + ssa.Latency(in)
}

func (r *Regrouper) timeParams(l *ssa.Loop) {
	params, next := r.e.F.Blocks[l.Header].Params, r.e.EdgeAt(l.Back).Args
	for i, p := range params {
		if affine, _ := l.Affine(p); affine || isLoadedAhead(r.e, l, next[i]) {
			continue
		}
		r.values[p].ready = carried
		if r.accumulates(p, next[i]) {
			r.values[p].ready += 4 * generation
		}
		for from := slices.Index(params, next[i]); from >= 0 && r.values[p].ready > carried-4*generation; from = slices.Index(params, next[from]) {
			r.values[p].ready -= generation
		}
	}
}

// isLoadedAhead reports whether v is loaded from an address that only counters and invariants decide.
func isLoadedAhead(e *ssa.Editor, l *ssa.Loop, v mir.Value) (ahead bool) {
	if in := e.Instr(v); in.Op.Info().Form == mir.Loads {
		ahead, _ = l.Affine(in.Args[0])
	}
	return ahead
}

// timeJoin times the parameters of the block in hand, unless it is a loop's header.
func (r *Regrouper) timeJoin() {
	g, params := r.e.Flow(), r.e.F.Blocks[r.block].Params
	if l := g.LoopOf(r.block); len(params) == 0 || l != graph.None && g.Loops()[l].Header == r.block {
		return
	}
	for i, p := range params {
		if r.block == 0 && r.e.F.Type(p) != mir.Ptr {
			r.values[p].ready = carried
		}
		for _, entry := range r.e.Entries(r.block) {
			r.values[p].ready = max(r.values[p].ready, r.readyHere(r.e.EdgeAt(entry).Args[i]))
		}
	}
}
