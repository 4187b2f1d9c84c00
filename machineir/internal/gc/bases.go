package gc

// The result of a PtrAdd may lie outside its object: a loop's address goes one past the end, and
// an element's may be computed before its index is checked. The collector must not see such a
// pointer, so what is rooted in its place is its base, the pointer that it was derived from.
//
// A merge (a block parameter or a Select) is its own base if all its inputs are. Otherwise it has
// their base, if they agree, and else a second merge is added for the bases:
//
//	jump b1(a)                        jump b1(a, a)
//	b1(p):                            b1(p, base):
//	  ... jump b1(p+8)                  ... jump b1(p+8, base)
//	  ... jump b1(b+8)                  ... jump b1(b+8, b)

import (
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

type bases struct {
	f       *mir.Func
	isEntry bool
	// origin has, for each pointer, the nearest value that is no PtrAdd.
	origin []mir.Value
	// derived has the base of each merge that is not its own. One that needs a second merge has itself.
	derived map[mir.Value]mir.Value
	inputs  map[mir.Value][]mir.Value
	// incoming has the edges into each block, in the order of its parameters' inputs.
	incoming [][]*mir.Edge
	// seconds has the second merges that have been added.
	seconds map[mir.Value]mir.Value
}

func findBases(f *mir.Func, flow *graph.Graph[mir.BlockID], isEntry bool) *bases {
	s := &bases{
		f: f, isEntry: isEntry, origin: make([]mir.Value, len(f.Instrs)), incoming: make([][]*mir.Edge, len(f.Blocks)),
		derived: map[mir.Value]mir.Value{}, inputs: map[mir.Value][]mir.Value{}, seconds: map[mir.Value]mir.Value{},
	}
	merges := s.listMerges(flow)
	for changed := true; changed; {
		changed = false
		for _, m := range merges {
			if _, known := s.derived[m]; !known && s.hasDerivedInput(m) {
				s.derived[m], changed = mir.NoValue, true
			}
		}
	}
	// Each base goes from none to one value, and from there to the merge itself.
	for changed := true; changed; {
		changed = false
		for _, m := range merges {
			if before, ok := s.derived[m]; ok && before != m {
				s.derived[m] = s.meet(m, before)
				changed = changed || s.derived[m] != before
			}
		}
	}
	return s
}

// listMerges fills in the origins, the inputs and the edges.
func (s *bases) listMerges(flow *graph.Graph[mir.BlockID]) (merges []mir.Value) {
	f := s.f
	for _, b := range flow.Order() {
		block := &f.Blocks[b]
		for _, v := range block.Params {
			s.origin[v] = v
			if b != 0 && f.Type(v) == mir.Ptr {
				merges = append(merges, v)
			}
		}
		for _, v := range block.Code {
			s.origin[v] = v
			switch in := &f.Instrs[v]; {
			case in.Op == mir.PtrAdd:
				s.origin[v] = s.origin[in.Args[0]]
			case in.Op == mir.Select && in.Type == mir.Ptr:
				merges, s.inputs[v] = append(merges, v), in.Args[2:]
			}
		}
		for i := range block.End.Edges {
			e := &block.End.Edges[i]
			s.incoming[e.To] = append(s.incoming[e.To], e)
			for j, param := range f.Blocks[e.To].Params {
				if f.Type(param) == mir.Ptr {
					s.inputs[param] = append(s.inputs[param], e.Args[j])
				}
			}
		}
	}
	return merges
}

func (s *bases) hasDerivedInput(m mir.Value) bool {
	for _, v := range s.inputs[m] {
		if _, derived := s.derived[v]; derived || s.origin[v] != v {
			return true
		}
	}
	return false
}

func (s *bases) meet(m, base mir.Value) mir.Value {
	for _, v := range s.inputs[m] {
		switch other := s.of(v); {
		case base == mir.NoValue:
			base = other
		case other != mir.NoValue && other != base:
			return m
		}
	}
	return base
}

// of returns what stands for the base of a pointer: the base, or a merge whose second merge is.
func (s *bases) of(v mir.Value) mir.Value {
	v = s.origin[v]
	if base, ok := s.derived[v]; ok {
		return base
	}
	return v
}

// toRoot returns what stands for the base of a value, or NoValue if that needs no root.
func (s *bases) toRoot(v mir.Value) mir.Value {
	if s.f.Type(v) != mir.Ptr {
		return mir.NoValue
	}
	v = s.of(v)
	switch in := &s.f.Instrs[v]; {
	case in.Op == mir.Const, in.Op == mir.SlotAddr, in.Op == mir.DataAddr, in.Op == mir.ArgPtr,
		in.Op == mir.Param && in.Block == 0 && s.isEntry, in.Op == mir.Load && in.Memory == mir.Constant,
		in.Op == mir.CtxLoad && in.Imm <= abi.Batch(0): // The only batches that have been loaded so far are Single ones.
		return mir.NoValue
	}
	return v
}

// value returns the base that v stands for, adding a second merge if need be. A second Select is not yet in any block's code.
func (s *bases) value(v mir.Value) mir.Value {
	if s.derived[v] != v {
		return v
	}
	if second, ok := s.seconds[v]; ok {
		return second
	}
	in := s.f.Instrs[v]
	if in.Op == mir.Select {
		in.Shape = mir.BaseHint
		second := s.f.New(in, in.Args...)
		s.seconds[v] = second
		for i, input := range s.inputs[v] {
			base := s.value(s.of(input))
			s.f.Instrs[second].Args[2+i] = base
		}
		return second
	}
	place := len(s.f.Blocks[in.Block].Params)
	second := s.f.NewParam(in.Block, mir.Ptr)
	s.f.Instrs[second].Shape = mir.BaseHint
	s.seconds[v] = second
	for _, e := range s.incoming[in.Block] {
		e.Args = append(e.Args, mir.NoValue)
	}
	for i, e := range s.incoming[in.Block] {
		base := s.value(s.of(s.inputs[v][i]))
		e.Args[place] = base
	}
	return second
}
