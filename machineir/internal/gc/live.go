package gc

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// A safePoint is an instruction during which the collector may run.
type safePoint struct {
	live []mir.Value // the bases to root
	args []mir.Value // for a call, those of its arguments, which the callee roots
}

// findSafePoints returns the safe points of a function. stops says which functions have any.
func findSafePoints(f *mir.Func, flow *graph.Graph[mir.BlockID], s *bases, stops []bool) map[mir.Value]safePoint {
	points := map[mir.Value]safePoint{}
	liveOut := findLiveOut(f, flow, s)
	live := valueSet{index: make([]int32, len(f.Instrs))}
	use := func(values []mir.Value) {
		for _, v := range values {
			live.add(s.toRoot(v))
		}
	}
	for _, b := range flow.Order() {
		block := &f.Blocks[b]
		live.members = live.members[:0]
		for _, v := range liveOut[b] {
			live.add(v)
		}
		eachEndOperand(block, use)
		for _, v := range slices.Backward(block.Code) {
			live.remove(v)
			switch in := &f.Instrs[v]; {
			case in.Op == mir.Exit:
				use(in.Args)
				points[v] = safePoint{live: slices.Clone(live.members)}
			case in.Op == mir.Alloc, in.Op == mir.Poll:
				points[v] = safePoint{live: slices.Clone(live.members)}
			case in.Op == mir.Call && stops[in.Imm]:
				point := safePoint{live: slices.Clone(live.members)}
				for _, arg := range in.Args {
					if base := s.toRoot(arg); base != mir.NoValue && !live.has(base) && !slices.Contains(point.args, base) {
						point.args = append(point.args, base)
					}
				}
				points[v] = point
			}
			use(f.Instrs[v].Args)
		}
	}
	for _, b := range flow.Order() { // in order, so that new values are numbered alike on every run
		for _, v := range f.Blocks[b].Code {
			point := points[v]
			for _, list := range [][]mir.Value{point.live, point.args} {
				for i, base := range list {
					list[i] = s.value(base)
				}
			}
		}
	}
	return points
}

func eachEndOperand(block *mir.Block, visit func([]mir.Value)) {
	visit(block.End.Args)
	for _, e := range block.End.Edges {
		visit(e.Args)
	}
}

// findLiveOut returns the bases that are live at the end of each block. From each use it walks back to the definition.
func findLiveOut(f *mir.Func, flow *graph.Graph[mir.BlockID], s *bases) [][]mir.Value {
	type use struct {
		base  mir.Value
		block mir.BlockID
	}
	var uses []use
	for _, b := range flow.Order() {
		note := func(values []mir.Value) {
			for _, v := range values {
				if base := s.toRoot(v); base != mir.NoValue && f.Instrs[base].Block != b {
					uses = append(uses, use{base, b})
				}
			}
		}
		for _, v := range f.Blocks[b].Code {
			note(f.Instrs[v].Args)
		}
		eachEndOperand(&f.Blocks[b], note)
	}
	slices.SortFunc(uses, func(x, y use) int { return cmp.Compare(x.base, y.base) })
	liveOut, lastIn := make([][]mir.Value, len(f.Blocks)), make([]mir.Value, len(f.Blocks))
	var work []mir.BlockID
	for _, u := range uses {
		for work = append(work, u.block); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if lastIn[b] == u.base || b == f.Instrs[u.base].Block {
				continue
			}
			lastIn[b] = u.base
			for _, from := range flow.Preds(b) {
				if out := liveOut[from]; len(out) == 0 || out[len(out)-1] != u.base {
					liveOut[from], work = append(out, u.base), append(work, from)
				}
			}
		}
	}
	return liveOut
}

// A valueSet is a sparse set. It never holds NoValue.
type valueSet struct {
	members []mir.Value
	index   []int32
}

func (s *valueSet) has(v mir.Value) bool {
	return int(s.index[v]) < len(s.members) && s.members[s.index[v]] == v
}

func (s *valueSet) add(v mir.Value) {
	if v != mir.NoValue && !s.has(v) {
		s.index[v], s.members = int32(len(s.members)), append(s.members, v)
	}
}

func (s *valueSet) remove(v mir.Value) {
	if s.has(v) {
		last := s.members[len(s.members)-1]
		s.members[s.index[v]], s.index[last] = last, s.index[v]
		s.members = s.members[:len(s.members)-1]
	}
}
