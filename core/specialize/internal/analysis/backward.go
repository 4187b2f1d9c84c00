package analysis

// This file is the backward pass of the relevance analysis.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

func (r *Relevance) link(subject, from int32, address bool) {
	r.feeds = append(r.feeds, feed{from, r.first[subject], address})
	r.first[subject] = int32(len(r.feeds))
}

// want marks a value, and in time what feeds it, if it may be static.
func (r *Relevance) want(f *Func, v core.Value, m Mark) {
	if r.Of(f, v)&mayBeStatic != 0 {
		r.seeds = append(r.seeds, seed{f.base + int32(v), m})
	}
}

func (r *Relevance) backward(f *Func, in *core.Instr) {
	id := func(v core.Value) int32 { return f.base + int32(v) }
	feedAll := func(address bool) {
		for _, v := range in.Args {
			r.link(id(in.Results[0]), id(v), address)
		}
	}
	inTable := len(in.Args) > 0 && r.Of(f, in.Args[0])&FromTable != 0
	switch in.Op {
	case op.Make:
		for i, v := range in.Args {
			r.link(r.class(f.Types[in.Results[0]], i), id(v), false)
		}
	case op.Extract:
		r.link(id(in.Results[0]), r.class(f.Types[in.Args[0]], int(in.Imm)), false)
		feedAll(false)
	case op.Field:
		class := r.class(f.Types[in.Args[0]].Elem(), int(in.Imm))
		r.link(id(in.Results[0]), class, false)
		r.link(class, id(in.Results[0]), false)
		fallthrough
	case op.Index, op.Reslice, op.View:
		r.seedAccess(f, in.Args)
		if inTable || in.Op == op.Reslice {
			feedAll(false)
		}
	case op.Load, op.LoadLE, op.LoadBE:
		r.seedAccess(f, in.Args)
		if inTable || len(in.Args) == 1 {
			feedAll(inTable)
		}
	case op.Store, op.StoreLE, op.StoreBE:
		r.seedAccess(f, in.Args[:len(in.Args)-1])
		if len(in.Args) == 2 {
			r.link(id(in.Args[0]), id(in.Args[1]), false)
		}
	case op.Select, op.Inject, op.Payload, op.Len:
		feedAll(false)
	default:
		if in.Op.IsScalar() || in.Op.IsWide() {
			feedAll(false)
		}
	}
}

// seedAccess marks the operands of an access: a view and its indexes.
func (r *Relevance) seedAccess(f *Func, args []core.Value) {
	switch base := r.Of(f, args[0]); {
	case base&FromTable != 0:
		for _, v := range args {
			r.want(f, v, tableIndex)
		}
	case base&fromScratch != 0:
		for _, v := range args[1:] {
			r.want(f, v, ScratchIndex)
		}
	}
}

// A test is one way in which a subject is examined: which bits, and against what constant.
type test struct {
	bits, against uint64
	equal         bool // whether for equality
}

// isDispatch reports whether different tests of one datum tell opcodes apart: three do, or two for equality.
// Fewer are what a filter or a search does with its data.
func isDispatch(tests []test) bool {
	return len(tests) >= 3 || len(tests) == 2 && tests[0].equal && tests[1].equal
}

// seedControl marks what decides f's dispatches and ends its loops, and its directives.
func (r *Relevance) seedControl(f *Func, directives bool) {
	tests, operands := map[int32][]test{}, map[int32][]core.Value{}
	dispatch := func(v core.Value, equal bool, cases ...uint64) {
		if r.Of(f, v)&FromTable == 0 {
			return
		}
		whole, bits := unmask(f, v)
		subject := r.tested(f, whole)
		for _, c := range cases {
			if seen := tests[subject]; !isDispatch(seen) && !slices.Contains(seen, test{bits, c, equal}) {
				tests[subject] = append(seen, test{bits, c, equal})
			}
		}
		operands[subject] = append(operands[subject], v)
		if isDispatch(tests[subject]) {
			for _, operand := range operands[subject] {
				r.want(f, operand, Opcode)
			}
			operands[subject] = operands[subject][:0]
		}
	}
	f.EachInstr(func(_ core.BlockID, in *core.Instr) {
		if in.Op.Info().Form == op.Comparison || in.Op == op.Equal {
			if def := f.Defs[in.Args[1]]; def != nil && (def.Op == op.Const || def.Op == op.Data) {
				dispatch(in.Args[0], in.Op == op.Eq || in.Op == op.Ne || in.Op == op.Equal, def.Imm)
			}
		}
	})
	for _, b := range f.CFG.Order() {
		block, info := &f.Blocks[b], &f.Info[b]
		if info.Header || b == 0 && f.tailCalled {
			for _, v := range block.Params {
				r.marks[f.base+int32(v)] |= boundary
			}
		}
		if end := &block.End; len(end.Edges) > 1 {
			dispatch(end.Args[0], true, end.Cases...)
			if info.Exits || f.Recursive || end.Kind != core.Branch && info.Loop != graph.None {
				r.want(f, end.Args[0], Counter)
			}
		}
		if directives {
			for _, k := range block.Keys {
				r.seeds = append(r.seeds, seed{r.subjectOf(f, k), Directed})
			}
		}
	}
}

// unmask returns the value that v takes some bits of, and a number that stands for which.
func unmask(f *Func, v core.Value) (whole core.Value, bits uint64) {
	for def := f.Defs[v]; def != nil; def = f.Defs[v] {
		if (def.Op == op.And || def.Op == op.Shr || def.Op == op.ShrGo) && f.Fixed(def.Args[1]) {
			bits = bits*67 + f.Defs[def.Args[1]].Imm
		} else if def.Op != op.Convert {
			break
		}
		v = def.Args[0]
	}
	return v, bits
}

// tested returns the subject that a test of v counts for, so that repeated reads of one field count together.
func (r *Relevance) tested(f *Func, v core.Value) int32 {
	switch def := f.Defs[v]; {
	case def != nil && def.Op == op.Load:
		return r.target(f, def, len(def.Args))
	case def != nil && def.Op == op.Extract:
		return r.class(f.Types[def.Args[0]], int(def.Imm))
	}
	return f.base + int32(v)
}

// subjectOf returns the value or the field that a directive names.
func (r *Relevance) subjectOf(f *Func, k core.Key) int32 {
	subject, t := f.base+int32(k.Value), f.Types[k.Value]
	for _, step := range k.Path {
		for t.Kind() == op.Ref {
			t = t.Elem()
		}
		subject, t = r.class(t, step), t.Field(step).Type
	}
	return subject
}

// spread carries the seeds' marks back along the feeds.
func (r *Relevance) spread() {
	for len(r.seeds) > 0 {
		s := r.seeds[len(r.seeds)-1]
		r.seeds = r.seeds[:len(r.seeds)-1]
		m := s.marks &^ r.marks[s.subject]
		r.marks[s.subject] |= m
		if r.marks[s.subject]&boundary != 0 {
			m &^= Fetch // What a program counter is computed from is not itself one.
		}
		for i := r.first[s.subject]; i != 0 && m != 0; i = r.feeds[i-1].next {
			feed, passed := r.feeds[i-1], m
			if feed.address && m&Opcode != 0 {
				passed = m&^Opcode | Fetch
			}
			r.seeds = append(r.seeds, seed{feed.from, passed})
		}
	}
}

// IsLoad reports whether an op reads one value from memory.
func IsLoad(o op.Op) bool { return o == op.Load || o == op.LoadLE || o == op.LoadBE }

// isFetch reports whether an instruction reads an opcode from static data.
func (r *Relevance) isFetch(f *Func, in *core.Instr) bool {
	return IsLoad(in.Op) && r.Of(f, in.Results[0])&Opcode != 0 && r.Of(f, in.Args[0])&FromTable != 0
}

// FetchedBy returns the program counter that says where a load reads an opcode, in static data or elsewhere, if it does.
func (r *Relevance) FetchedBy(f *Func, in *core.Instr) (core.Value, bool) {
	if r.Of(f, in.Results[0])&Opcode == 0 {
		return 0, false
	} else if def := f.Defs[in.Args[0]]; len(in.Args) == 1 && def != nil && def.Op == op.Index {
		in = def
	}
	v := in.Args[len(in.Args)-1]
	for r.Of(f, v)&Fetch == 0 {
		def := f.Defs[v]
		if def == nil || !def.Op.IsScalar() || len(def.Args) == 2 && !f.Fixed(def.Args[1]) {
			return 0, false
		}
		v = def.Args[0]
	}
	return v, f.Types[v].Kind().IsInt()
}

// SelectsCode reports whether an instruction picks, from a static table, where opcodes will be read.
func (r *Relevance) SelectsCode(f *Func, in *core.Instr) bool {
	return (in.Op == op.Index || in.Op == op.Load) && len(in.Args) == 2 && r.Of(f, in.Results[0])&(Fetch|Opcode) == Fetch &&
		r.Of(f, in.Args[0])&FromTable != 0
}

// ReadsCounter reports whether an instruction loads, through a ref, something that says where opcodes will be read.
func (r *Relevance) ReadsCounter(f *Func, in *core.Instr) bool {
	return in.Op == op.Load && len(in.Args) == 1 && r.marks[r.target(f, in, 1)]&Fetch != 0
}

// seedFrameIndex marks an index that selects a record with a program counter.
func (r *Relevance) seedFrameIndex(f *Func, in *core.Instr) {
	if in.Op != op.Index {
		return
	}
	t := f.Types[in.Results[0]].Elem()
	for i := 0; t.Kind() == op.Record && i < t.NumFields(); i++ {
		if t.Field(i).Type.Kind().IsInt() && r.marks[r.class(t, i)]&Fetch != 0 {
			r.seeds = append(r.seeds, seed{f.base + int32(in.Args[1]), FrameIndex})
		}
	}
}

// summarize records what f and its loops do, given what is known of its callees. It reports whether that is news.
func (r *Relevance) summarize(f *Func) (changed bool) {
	f.EachInstr(func(b core.BlockID, in *core.Instr) {
		if r.isFetch(f, in) || in.Op == op.Call && !r.funcs[in.Imm].Recursive && r.funcs[in.Imm].body.Fetches {
			f.Around(b).Fetches = true
		}
		if in.Op == op.Index || in.Op == op.Load && len(in.Args) == 2 || in.Op == op.Store && len(in.Args) == 3 {
			f.Around(b).Accesses = true
		}
	})
	f.EachInstr(func(b core.BlockID, in *core.Instr) {
		var stores []int32
		if in.Op == op.Call {
			stores = r.funcs[in.Imm].body.stores
		} else if in.Op == op.Store && len(in.Args) == 2 && r.Of(f, in.Args[0])&Relevant != 0 {
			stores = []int32{r.target(f, in, 1)}
		}
		for _, class := range stores {
			// An interpreter's loop keeps its changes to itself: they are no keys of a loop around it.
			for loop := f.Info[b].Loop; ; loop = f.CFG.Loops()[loop].Parent {
				info := f.LoopInfo(loop)
				if !slices.Contains(info.stores, class) {
					info.stores, changed = append(info.stores, class), true
				}
				if info.Fetches || loop == graph.None {
					break
				}
			}
		}
	})
	return changed
}
