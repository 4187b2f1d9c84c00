package interp

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// While a function is translated, its jumps hold labels. resolve turns them into addresses.

func (t *translator) end(b core.BlockID) {
	switch end := &t.f.Blocks[b].End; end.Kind {
	case core.Jump:
		if t.edge(b, 0) {
			t.emit(instr{code: jump, e: int32(end.Edges[0].To)})
		}
	case core.Branch:
		t.branch(b, end.Args[0])
	case core.Switch, core.Case:
		t.multiway(b, end)
	case core.Raise:
		site := raiseSite{end: end}
		for _, v := range end.Args {
			site.types = append(site.types, t.f.Types[v])
		}
		t.emit(instr{code: raise, b: t.send(end.Args, 0), e: int32(len(t.raises))})
		t.raises = append(t.raises, site)
	default:
		t.assign(firstWord, end.Args)
		if t.out.scratch > 0 {
			t.emit(instr{code: release, b: t.out.scratchAt + 1})
		}
		if end.Kind == core.Return {
			t.emit(instr{code: leave})
		} else {
			t.emit(instr{code: jump, op: op.Call, e: int32(end.Callee)})
		}
	}
}

// edge emits the work of an edge, and reports whether a jump to its target must follow.
func (t *translator) edge(b core.BlockID, i int) (jumps bool) {
	end := &t.f.Blocks[b].End
	to := end.Edges[i].To
	if t.counters != nil && end.Kind != core.Jump {
		t.emit(instr{code: count, e: t.counters[t.fn][b] + int32(i)})
	}
	for j, v := range end.Edges[i].Args {
		t.plan(t.reg(t.f.Blocks[to].Params[j]), v)
	}
	t.moves.emit(&t.assembler, t.temps)
	if t.flow.Rank(to) <= t.flow.Rank(b) {
		t.emit(instr{code: loop, e: int32(to)})
		return false
	}
	return end.Kind != core.Jump || t.flow.Rank(to) != t.flow.Rank(b)+1
}

// label returns where an edge of a conditional transfer leads: to code of its own, unless it needs none.
func (t *translator) label(b core.BlockID, i int) int32 {
	start, to := t.pc(), int32(t.f.Blocks[b].End.Edges[i].To)
	if t.edge(b, i) {
		if t.pc() == start {
			return to
		}
		t.emit(instr{code: jump, e: to})
	}
	t.labels = append(t.labels, start)
	return int32(len(t.labels) - 1)
}

func (t *translator) branch(b core.BlockID, cond core.Value) {
	if last := &t.instrs[t.pc()-1]; t.isFresh(cond) && eq <= last.code && last.code < ifEq {
		last.code, t.fresh = last.code-eq+ifEq, -1
	} else {
		t.emit(instr{code: ifTrue, b: t.reg(cond)})
	}
	at := t.pc() - 1
	yes, no := t.label(b, 0), t.label(b, 1)
	t.instrs[at].e, t.instrs[at].d = yes, no
}

func (t *translator) multiway(b core.BlockID, end *core.End) {
	at := t.pc()
	t.emit(instr{code: table, b: t.reg(end.Args[0]), e: int32(len(t.tables))})
	labels := make([]int32, len(end.Edges))
	for i := range labels {
		labels[i] = t.label(b, i)
	}
	n := len(labels) - 1
	out := jumpTable{targets: labels[:n], otherwise: labels[n]}
	if end.Kind == core.Switch && n > 0 {
		signed := func(x, y uint64) int { return cmp.Compare(int64(x), int64(y)) }
		out.low = slices.MinFunc(end.Cases, signed)
		slot := func(c uint64) int { return int(c - out.low) }
		if spread := slices.MaxFunc(end.Cases, signed) - out.low; spread < uint64(8*n+32) {
			out.targets = slices.Repeat([]int32{out.otherwise}, int(spread)+1)
		} else {
			t.instrs[at].code, out.cases, out.targets = search, slices.Sorted(slices.Values(end.Cases)), make([]int32, n)
			slot = func(c uint64) int { i, _ := slices.BinarySearch(out.cases, c); return i }
		}
		for i, c := range end.Cases {
			out.targets[slot(c)] = labels[i]
		}
	}
	t.tables = append(t.tables, out)
}

func (t *translator) resolve(instrs []instr, tables []jumpTable) {
	for i := range instrs {
		switch in := &instrs[i]; {
		case ifEq <= in.code && in.code <= ifLeFloat, in.code == ifTrue:
			in.d, in.e = t.labels[in.d], t.labels[in.e]
		case in.code == loop, in.code == jump && in.op != op.Call:
			in.e = t.labels[in.e]
		}
	}
	for i := range tables {
		for j, label := range tables[i].targets {
			tables[i].targets[j] = t.labels[label]
		}
		tables[i].otherwise = t.labels[tables[i].otherwise]
	}
}
