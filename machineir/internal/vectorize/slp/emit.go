package slp

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// An emitter writes the live packs of a graph. It walks the blocks in reverse postorder, so that it meets each pack before its uses.
type emitter struct {
	e         *ssa.Editor
	g         *graph
	extracted map[mir.Value]mir.Value // the latest extraction of each lane
	params    map[mir.BlockID][]nodeID
	moved     map[mir.Value]mir.Value // see moveEarly
}

func emit(e *ssa.Editor, g *graph, steers *steering) {
	m := emitter{e, g, map[mir.Value]mir.Value{}, map[mir.BlockID][]nodeID{}, map[mir.Value]mir.Value{}}
	for n := nodeID(1); n < g.end(); n++ {
		x := g.at(n)
		if !g.isLive(n) {
			continue
		}
		if e.Instr(x.last).Op == mir.Param {
			x.vector, m.params[x.block] = e.NewParam(x.block, typeOf(e.F, &x.bundle)), append(m.params[x.block], n)
		}
		for _, operand := range x.operands {
			m.moveEarly(g.at(operand), steers)
		}
	}
	for _, b := range e.Flow().Order() {
		m.code(b)
		m.end(b)
	}
}

// moveEarly marks the integers that a vector is built from, so that each moves to a vector register as soon as it is
// computed. Cold blocks take it back from there. That frees general registers, which are the scarcer.
func (m *emitter) moveEarly(x *node, steers *steering) {
	e := m.e
	for _, v := range x.lanes() {
		in := e.Instr(v)
		computed := in.Op != mir.Const && in.Op != mir.Param && in.Op != mir.Result && !m.isReplaced(v)
		if x.kind == built && computed && in.Type.IsInt() && !steers.marks[v] && e.LoopAt(in.Block) == e.LoopAt(x.block) {
			m.moved[v] = mir.NoValue
		}
	}
}

// move emits the move of a value that has just been computed, if it is marked for one.
func (m *emitter) move(v mir.Value) {
	if _, marked := m.moved[v]; marked {
		m.moved[v] = m.e.Convert(mir.Bitcast, m.e.F.Type(v)+(mir.F32-mir.I32), v)
	}
}

// isReplaced reports whether a value of the function as it was is to be computed only as a lane.
func (m *emitter) isReplaced(v mir.Value) bool {
	return int(v) < len(m.g.scalars) && m.g.scalars[v].pack != 0 && !m.g.scalars[v].kept
}

func (m *emitter) code(b mir.BlockID) {
	e, previous := m.e, mir.NoValue
	for v := range e.EachInstr(b) {
		m.move(previous)
		previous = v
		if x := m.g.at(m.g.scalars[v].pack); x.last == v {
			var args [4]mir.Value
			for i, operand := range x.operands {
				args[i] = m.vector(operand)
			}
			x.vector = writeOp(e, &x.bundle, args[:len(x.operands)])
		}
		if !m.isReplaced(v) {
			m.useScalars(e.Instr(v).Args)
		}
	}
	m.move(previous)
	block := &e.F.Blocks[b]
	block.Code = slices.DeleteFunc(block.Code, func(v mir.Value) bool { return m.isReplaced(v) && e.F.Type(v) == mir.Void })
}

// end gives the transfer of a block its operands. What only a rarer block needs is extracted on the edge to it.
func (m *emitter) end(b mir.BlockID) {
	e := m.e
	end := e.F.Blocks[b].End
	e.Block, e.Pos = b, end.Pos
	m.useScalars(end.Args)
	for i := range end.Edges {
		r, to := ssa.EdgeRef{From: b, Index: int32(i)}, end.Edges[i].To
		e.Block = b
		for _, n := range m.params[to] {
			x := m.vector(m.g.at(n).operands[slices.Index(e.Entries(to), r)])
			end.Edges[i].Args = e.Append(end.Edges[i].Args, x)
		}
		var needed []int
		for k, v := range end.Edges[i].Args {
			if m.isReplaced(v) && !m.isReplaced(e.F.Blocks[to].Params[k]) {
				needed = append(needed, k)
			}
		}
		if len(needed) > 0 && weight(e, to) < weight(e, b) {
			r = ssa.EdgeRef{From: e.SplitEdge(r)}
		}
		for _, k := range needed {
			m.useScalars(e.EdgeAt(r).Args[k : k+1])
		}
	}
}

// vector returns the value of a node, first emitting it unless it is a pack.
func (m *emitter) vector(n nodeID) mir.Value {
	e, x := m.e, m.g.at(n)
	switch {
	case x.vector != mir.NoValue:
	case x.kind == shuffled:
		x.vector = shuffle(e, m.vector(x.operands[0]), m.vector(x.operands[1]), func(i int) int { return int(m.g.scalars[x.values[i]].lane) })
	default:
		user := e.Block
		e.Block = x.block
		x.vector = build(e, &x.bundle, func(v mir.Value) mir.Value { return cmp.Or(m.moved[v], m.scalar(v)) })
		e.Block = user
	}
	return x.vector
}

func (m *emitter) useScalars(operands []mir.Value) {
	for i, v := range operands {
		operands[i] = m.scalar(v)
	}
}

// scalar returns what holds a value at the cursor.
func (m *emitter) scalar(v mir.Value) mir.Value {
	if m.e.F.Blocks[m.e.Block].Cold && m.moved[v] != mir.NoValue {
		return m.e.Convert(mir.Bitcast, m.e.F.Type(v), m.moved[v])
	}
	if !m.isReplaced(v) {
		return v
	}
	x, known := m.extracted[v]
	if !known || m.e.Instr(x).Block != m.e.Block {
		x = extract(m.e, m.g.at(m.g.scalars[v].pack).vector, int(m.g.scalars[v].lane))
		m.extracted[v] = x
	}
	return x
}
