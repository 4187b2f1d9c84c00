package specialize

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// An assembler builds the residual program from the units that its entries reach.
type assembler struct {
	*specializer
	p         *core.Program
	units     []*unit
	dataIndex map[int]int // of the data that is used, in p
	inlined   map[position]core.Pos
	nodes     int
}

func (s *specializer) assemble(entries []*unit) *assembler {
	a := &assembler{
		specializer: s, dataIndex: map[int]int{}, inlined: map[position]core.Pos{},
		p: &core.Program{Hosts: s.program.Hosts, Errors: s.program.Errors, Positions: slices.Clip(s.program.Positions)},
	}
	for _, u := range entries {
		a.funcIndex(u)
	}
	for i := 0; i < len(a.units); i++ {
		w := &writer{assembler: a, u: a.units[i], constants: map[constantKey]core.Value{}, addresses: map[address]core.Value{}}
		r := w.u.resolve()
		a.p.Funcs = append(a.p.Funcs, w.function())
		s.observe(r)
	}
	a.copyData()
	s.spend(ResidualNodes, max(a.nodes-int(s.usage[ResidualNodes]), 0))
	return a
}

func (a *assembler) funcIndex(u *unit) int {
	if u.number == 0 {
		a.units = append(a.units, u)
		u.number = len(a.units)
	}
	return u.number - 1
}

func (a *assembler) use(data int) uint64 {
	i, ok := a.dataIndex[data]
	if !ok {
		i, a.p.Data = len(a.p.Data), append(a.p.Data, a.data[data])
		a.dataIndex[data] = i
	}
	return uint64(i)
}

// copyData brings in what the data in use links to.
func (a *assembler) copyData() {
	for i := 0; i < len(a.p.Data); i++ {
		links := slices.Clone(a.p.Data[i].Links)
		for j := range links {
			links[j].Target = int(a.use(links[j].Target))
		}
		a.p.Data[i].Links = links
		a.spend(ResidualBytes, len(a.p.Data[i].Bytes))
	}
}

func (a *assembler) locate(at position) core.Pos {
	if at.chain == nil {
		return at.pos
	}
	pos, ok := a.inlined[at]
	if !ok {
		pos = a.p.Positions.Inlined(at.pos, a.locate(at.chain.position))
		a.inlined[at] = pos
	}
	return pos
}

// A writer writes one residual function. It joins the blocks of a chain of jumps as it goes.
type writer struct {
	*assembler
	u         *unit
	f         *core.Func
	todo      []*block
	instrs    []core.Instr // of the block in hand
	prologue  []core.Instr // constants and scratch, which go before the first block's
	pos       core.Pos
	constants map[constantKey]core.Value
	addresses map[address]core.Value // those computed in the block in hand
	pool      []core.Value
}

type constantKey struct {
	typ  *core.Type
	bits uint64
}

func (w *writer) function() *core.Func {
	u, source := w.u, w.u.source
	w.f = &core.Func{Name: source.Name, Pos: source.Pos, Effects: source.effects, InferEffects: w.policy != Strict}
	if !u.entry {
		w.f.Name = fmt.Sprintf("%s.%d", source.Name, u.number-1)
	}
	if w.f.InferEffects {
		w.f.Effects = 0
	}
	for _, signature := range u.results {
		u.eachHole(signature, signature, slot{}, func(_ slot, n *node) { w.f.Results = append(w.f.Results, n.typ) })
	}
	w.start(u.root.code, nil)
	u.eachParameter(u.params, func(s slot, _ *node) {
		name := source.name(source.Params()[s.index])
		if s.path != 0 && name != "" {
			name = fmt.Sprintf("%s_%d", name, len(w.f.ParamNames))
		}
		w.f.Blocks[0].Params = append(w.f.Blocks[0].Params, w.name(u.arguments[s]))
		w.f.ParamNames = append(w.f.ParamNames, name)
	})
	w.spend(DynamicParams, len(w.f.ParamNames))
	for i := 0; i < len(w.todo); i++ {
		w.block(w.todo[i])
	}
	w.f.Blocks[0].Instrs = append(w.prologue, w.f.Blocks[0].Instrs...)
	return w.f
}

// start returns the residual block that begins with b.
func (w *writer) start(b *block, phis []*node) blockID {
	if b.id == 0 {
		b.id = w.f.NewBlock() + 1
		w.f.Blocks[b.id-1].Params = w.list(len(phis))
		for i, phi := range phis {
			w.f.Blocks[b.id-1].Params[i] = w.name(phi)
		}
		w.spend(DynamicParams, len(phis))
		w.todo = append(w.todo, b)
	}
	return b.id - 1
}

func (w *writer) block(b *block) {
	id := b.id - 1
	w.instrs = w.instrs[:0]
	if len(w.addresses) > 0 {
		w.addresses = map[address]core.Value{}
	}
	for {
		for _, in := range b.instrs {
			if in.needed() {
				w.pos = w.locate(in.pos)
				w.instr(in)
			}
		}
		if b.edge == nil || len(b.edge.to.preds) > 1 {
			break
		}
		b = b.edge.to.code
	}
	w.pos = w.locate(b.pos)
	end := w.end(b)
	w.count(len(end.Args) + len(end.Edges) + 2*len(end.Cases))
	w.f.Blocks[id].Instrs, w.f.Blocks[id].End = slices.Clone(w.instrs), end
}

func (in *instr) needed() bool {
	return in.live || in.op == op.Scratch && len(in.into.reads) > 0
}

func (w *writer) end(b *block) core.End {
	end := core.End{Kind: b.kind, Pos: w.pos, Args: w.values(b.args), Cases: b.cases}
	switch b.kind {
	case core.Unfinished: // It follows a call that never returns.
		spin := w.f.NewBlock()
		end.Kind, end.Edges = core.Jump, []core.Edge{{To: spin}}
		w.f.Blocks[spin].End = core.End{Kind: core.Jump, Pos: w.pos, Edges: []core.Edge{{To: spin}}}
	case core.Jump:
		end.Edges = []core.Edge{w.edge(b.edge)}
	case core.TailCall:
		end.Callee, end.Args = w.funcIndex(b.call.callee), w.values(b.call.args)
	case core.Raise:
		end.Fault, end.Format = b.source.Fault, b.source.Format
	}
	for i, arm := range b.blocks {
		for arm.passes() && len(arm.edge.to.preds) == 1 {
			arm = arm.edge.to.code
		}
		var e core.Edge
		if arm.passes() && !arm.edge.computes() {
			e = w.edge(arm.edge)
		} else {
			e.To = w.start(arm, nil)
		}
		if b.counts != nil {
			e.Count = b.counts[i]
		}
		end.Edges = append(end.Edges, e)
	}
	return end
}

// passes reports whether a block does nothing but jump.
func (b *block) passes() bool {
	return b.edge != nil && !slices.ContainsFunc(b.instrs, (*instr).needed)
}

// computes reports whether an edge passes a value that takes instructions to build.
func (e *edge) computes() bool {
	return slices.ContainsFunc(e.to.phis, func(phi *node) bool {
		n := actual(phi.in.args[e.ordinal])
		return !n.dynamic() && n.form != constant
	})
}

func (w *writer) edge(e *edge) core.Edge {
	args := w.list(len(e.to.phis))
	for i, phi := range e.to.phis {
		args[i] = w.value(phi.in.args[e.ordinal])
	}
	w.spend(ResidualBytes, 4*len(args))
	return core.Edge{To: w.start(e.to.code, e.to.phis), Args: args}
}

func (w *writer) instr(in *instr) {
	if in.op == op.Scratch {
		w.allocate(in.into)
		return
	}
	out := core.Instr{Op: in.op, Imm: in.imm, Results: w.list(len(in.results))}
	if in.into != nil && in.op == op.Store {
		out.Imm, out.Args = 0, w.values([]*node{refTo(w.refType(in.args[0].typ), in.into, int64(in.imm)), in.args[0]})
	} else {
		out.Args = w.values(in.args)
	}
	if in.callee != nil {
		out.Imm = uint64(w.funcIndex(in.callee))
	}
	for i, n := range in.results {
		out.Results[i] = w.name(n)
	}
	w.add(&w.instrs, out)
}

func (w *writer) add(to *[]core.Instr, in core.Instr) {
	in.Pos = w.pos
	*to = append(*to, in)
	w.count(2 + len(in.Args) + len(in.Results))
}

// count accounts for an instruction or a transfer with so many 32-bit operands.
func (w *writer) count(words int) {
	w.nodes++
	w.spend(ResidualBytes, 4+4*words)
}

// emit adds an instruction that computes a static value, and returns its result.
func (w *writer) emit(to *[]core.Instr, o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	values := w.list(len(args) + 1)
	values[copy(values, args)] = w.f.NewValue(t)
	w.add(to, core.Instr{Op: o, Imm: imm, Args: values[:len(args):len(args)], Results: values[len(args):]})
	return values[len(args)]
}

func (w *writer) list(n int) []core.Value {
	if n == 0 {
		return nil
	} else if len(w.pool) < n {
		w.pool = make([]core.Value, n+min(len(w.f.Types)+32, 4096))
	}
	list := w.pool[:n:n]
	w.pool = w.pool[n:]
	return list
}

func (w *writer) values(nodes []*node) []core.Value {
	list := w.list(len(nodes))
	for i, n := range nodes {
		list[i] = w.value(n)
	}
	return list
}

// name returns the residual value of a dynamic node.
func (w *writer) name(n *node) core.Value {
	if n.value == 0 {
		n.value = w.f.NewValue(n.typ) + 1
	}
	return n.value - 1
}
