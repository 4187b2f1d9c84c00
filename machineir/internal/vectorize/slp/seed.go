package slp

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// shapeDepth is how many operands deep two values are compared, to tell whether they are computed alike. It reaches the load in s += x[i]*w.
const shapeDepth = 3

// A seeder finds the bundles that packing starts from.
type seeder struct {
	e          *ssa.Editor
	bytes      int
	candidates []candidate
	seeds      []bundle
}

// A candidate is a store or a parameter. Those of one class may share a seed, in the order of their offsets.
type candidate struct {
	class  uint64
	offset int64
	value  mir.Value
}

// find returns the seeds for vectors of so many bytes: stores first, as they fix the order of the lanes.
func (s *seeder) find(e *ssa.Editor, bytes int) []bundle {
	s.e, s.bytes, s.seeds = e, bytes, s.seeds[:0]
	loops := e.Loops()
	for _, b := range e.Flow().Order() {
		if l := e.LoopAt(b); !e.F.Blocks[b].Cold && (l == nil || !l.Superseded) {
			s.findStores(e.F.Blocks[b].Code)
		}
	}
	for i := range loops {
		if l := &loops[i]; !l.Superseded && !e.F.Blocks[l.Header].Cold {
			s.findParams(l)
		}
	}
	return s.seeds
}

// findStores looks between the instructions that no store may pass.
func (s *seeder) findStores(code []mir.Value) {
	f := s.e.F
	for _, v := range code {
		switch in := &f.Instrs[v]; {
		case in.Op.Info().Form == mir.Stores:
			if t := f.Type(in.Args[1]); in.Memory == mir.Plain && isLane(t) {
				class := uint64(in.Args[0])<<16 | uint64(in.Op)<<8 | uint64(t)
				s.candidates = append(s.candidates, candidate{class, in.Imm, v})
			}
		case in.Op.Is(mir.Acts) && len(s.candidates) > 0:
			s.group()
		}
	}
	s.group()
}

// findParams takes the parameters of a loop that are not counters, and whose next values are computed alike.
func (s *seeder) findParams(l *ssa.Loop) {
	f := s.e.F
	for i, param := range f.Blocks[l.Header].Params {
		next := s.e.EdgeAt(l.Back).Args[i]
		base, _ := s.e.Offset(next)
		if isLane(f.Type(param)) && f.Instrs[next].Op.Is(mir.Pure) && base != param && !l.Invariant(next) {
			class, offset := shapeOf(f, next, shapeDepth)
			s.candidates = append(s.candidates, candidate{class<<8 | uint64(f.Type(param)), offset, param})
		}
	}
	s.group()
}

// shapeOf hashes the ops that compute a value, whatever the order of their operands, and sums the offsets of the loads among them.
func shapeOf(f *mir.Func, v mir.Value, depth int) (hash uint64, offsets int64) {
	in := &f.Instrs[v]
	switch {
	case in.Op.Info().Form == mir.Loads:
		offsets = in.Imm
	case depth > 0:
		for _, arg := range in.Args {
			h, o := shapeOf(f, arg, depth-1)
			hash, offsets = hash+h, offsets+o
		}
	}
	return (hash ^ hash>>29 ^ uint64(in.Op)) * 0x9e3779b97f4a7c15, offsets
}

// group makes seeds of the candidates, first of those that are most alike, and forgets the rest.
func (s *seeder) group() {
	candidates := s.candidates
	s.candidates = candidates[:0]
	if len(candidates) < 2 {
		return
	}
	slices.SortFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(x.class, y.class), cmp.Compare(x.offset, y.offset), cmp.Compare(x.value, y.value))
	})
	s.takeRuns(s.takeRuns(candidates, true), false)
}

// takeRuns makes a seed of each run of sorted candidates that fills a vector, and returns the others.
// If it is choosy, the stores of a run must store values of one shape.
func (s *seeder) takeRuns(candidates []candidate, choosy bool) (rest []candidate) {
	rest, start := candidates[:0], 0
	for _, c := range candidates {
		if len(rest) > start && !s.follows(c, rest[len(rest)-1], choosy) {
			start = len(rest)
		}
		rest = append(rest, c)
		if (len(rest)-start)*laneOf(s.e.F, c.value).Size() == s.bytes {
			var seed bundle
			for _, taken := range rest[start:] {
				seed.add(taken.value)
			}
			s.seeds, rest = append(s.seeds, seed), rest[:start]
		}
	}
	return rest
}

// follows reports whether a candidate may take the lane after another.
func (s *seeder) follows(c, before candidate, choosy bool) bool {
	f, in := s.e.F, s.e.Instr(c.value)
	if c.class != before.class || in.Op == mir.Param {
		return c.class == before.class
	}
	adjacent := c.offset == before.offset+int64(f.AccessSize(in))
	if !adjacent || !choosy {
		return adjacent
	}
	x, _ := shapeOf(f, in.Args[1], shapeDepth)
	y, _ := shapeOf(f, f.Instrs[before.value].Args[1], shapeDepth)
	return x == y
}
