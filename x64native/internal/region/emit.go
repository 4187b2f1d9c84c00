package region

import (
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/trace"
)

// An emitter writes a schedule as Core. A term is computed at its place only if the code that
// goes on needs it. One that only an exit needs is computed there, unless it reads memory.
type emitter struct {
	Options
	*coreWriter
	source *trace.Source
	region *Region

	needs    []need // by term
	incoming map[*block][]*jump
	blocks   map[*block]core.BlockID
	exits    map[*checkpoint]core.BlockID
	values   []core.Value // by term, plus one, while it is in scope
	results  map[*term][]core.Value
	defined  []*term
	cold     bool
	node     *trace.Node
	caches   caches
}

type need uint8

const (
	unneeded need = iota
	neededByExit
	needed
)

func emit(r *trace.Recorder, s *schedule, o Options) *Region {
	e := &emitter{
		Options: o, coreWriter: newCoreWriter(r.Source), source: r.Source, region: new(Region),
		needs: make([]need, s.count+1), values: make([]core.Value, s.count+1), results: map[*term][]core.Value{},
		incoming: map[*block][]*jump{}, blocks: map[*block]core.BlockID{}, exits: map[*checkpoint]core.BlockID{},
	}
	e.findNeeds(s.entry)
	e.declareBlocks(s.entry)
	e.makeCaches(s.entry)
	e.block(s.entry)
	if o.Count {
		e.region.Counts = make([]uint64, len(e.region.Sites))
		e.externs[countsName] = reflect.ValueOf(&e.region.Counts).Elem()
	}
	e.region.Program, e.region.Hosts = e.program, e.hosts
	e.region.Bindings = heap.Bindings{Types: r.Source.Bindings.Types, Externs: e.externs}
	return e.region
}

func (b *block) each(visit func(*block)) {
	visit(b)
	for _, child := range b.children {
		child.each(visit)
	}
}

// findNeeds marks the terms that effects, guards and edges need.
func (e *emitter) findNeeds(entry *block) {
	type paramPlace struct {
		block *block
		index int
	}
	params := map[*term]paramPlace{}
	entry.each(func(b *block) {
		for i := range b.edges {
			e.incoming[b.edges[i].to] = append(e.incoming[b.edges[i].to], &b.edges[i])
		}
		for i, p := range b.params {
			params[p] = paramPlace{b, i}
		}
	})
	var mark func(t *term, n need)
	mark = func(t *term, n need) {
		if t == nil {
			return
		}
		if t.pinned || t.op == op.Load || t.op == op.AtomicLoad || t.searches() {
			n = needed
		}
		if e.needs[t.id] >= n {
			return
		}
		e.needs[t.id] = n
		for _, arg := range t.args {
			mark(arg, n)
		}
		if t.op == param {
			for _, j := range e.incoming[params[t].block] {
				mark(j.args[params[t].index], needed)
			}
		}
	}
	var markBlock func(b *block, n need)
	markBlock = func(b *block, n need) {
		for _, in := range b.instrs {
			switch {
			case in.kind == marking && in.checkpoint.used:
				markBlock(in.checkpoint.exit, neededByExit)
			case in.kind == computing && (in.x.op == step || in.x.op == op.CallHost && in.x.pinned):
				mark(in.x, n)
			case in.kind == computing && n == neededByExit:
				// What an exit makes is no reason to compute its operands earlier.
				e.needs[in.x.id] = needed
				for _, arg := range in.x.args {
					mark(arg, n)
				}
			case in.kind == guarding:
				in.x.eachConjunct(func(part *term) { mark(part, n) })
			case in.kind != computing:
				mark(in.x, n)
				mark(in.y, n)
			}
		}
		mark(b.cond, n)
		mark(b.result, n)
	}
	entry.each(func(b *block) { markBlock(b, needed) })
	mark(entry.params[0], needed)
}

func (e *emitter) declareBlocks(entry *block) {
	entry.each(func(b *block) {
		id := e.f.NewBlock()
		for _, p := range b.params {
			if e.needs[p.id] != unneeded {
				e.f.Blocks[id].Params = append(e.f.Blocks[id].Params, e.f.NewValue(p.typ))
			}
		}
		e.blocks[b] = id
	})
}

func (e *emitter) define(t *term, v core.Value) core.Value {
	if e.values[t.id] == 0 {
		e.values[t.id], e.defined = v+1, append(e.defined, t)
	}
	return v
}

// scoped runs f, and then forgets the terms that it computed.
func (e *emitter) scoped(f func()) {
	before := len(e.defined)
	f()
	for _, t := range e.defined[before:] {
		e.values[t.id] = 0
	}
	e.defined = e.defined[:before]
}

// block writes a block and those below it.
func (e *emitter) block(b *block) {
	e.scoped(func() {
		e.at = e.blocks[b]
		params := e.f.Blocks[e.at].Params
		for _, p := range b.params {
			if e.needs[p.id] != unneeded {
				e.define(p, params[0])
				params = params[1:]
			}
		}
		e.instrs(b)
		e.transfer(b)
		for _, child := range b.children {
			e.block(child)
		}
	})
}

func (e *emitter) instrs(b *block) {
	for _, in := range b.instrs {
		e.place(in.pos)
		switch in.kind {
		case computing:
			if e.needs[in.x.id] == needed && e.values[in.x.id] == 0 {
				e.define(in.x, e.compute(in.x))
			}
		case storing:
			e.add(op.Store, 0, nil, e.value(in.x), e.value(in.y))
		case guarding:
			e.guard(in)
		case marking:
			if in.checkpoint.used {
				e.exit(in.checkpoint)
			}
		case counting:
			e.node = in.site.At
			e.count(*in.site)
		}
	}
}

func (e *emitter) transfer(b *block) {
	var edges []core.Edge
	for _, j := range b.edges {
		edge := core.Edge{To: e.blocks[j.to]}
		for i, p := range j.to.params {
			if e.needs[p.id] != unneeded {
				edge.Args = append(edge.Args, e.value(j.args[i]))
			}
		}
		if b.cond != nil {
			edge.Count = uint32(j.weight)
		}
		edges = append(edges, edge)
	}
	switch {
	case b.result != nil:
		e.end(core.Return, nil, e.value(b.result))
	case b.cond != nil:
		e.end(core.Branch, edges, e.value(b.cond))
	case len(edges) > 0:
		e.end(core.Jump, edges)
	default:
		e.end(core.Return, nil, e.integer(0)) // Nothing comes here: the last guard always fails.
	}
}

// guardOdds is how many times in a row a guard is expected to hold.
const guardOdds = 1 << 20

func (e *emitter) guard(in instr) {
	failed := e.f.NewBlock()
	require := func(cond core.Value) {
		next := e.f.NewBlock()
		e.end(core.Branch, []core.Edge{{To: next, Count: guardOdds}, {To: failed}}, cond)
		e.at = next
	}
	if e.Fuse != nil {
		fuse := e.extern("fuse", core.RefTo(core.I64), reflect.ValueOf(&e.Fuse).Elem())
		left := e.add(op.Sub, 0, nil, e.add(op.Load, 0, nil, fuse), e.integer(1))
		e.add(op.Store, 0, nil, fuse, left)
		require(e.add(op.Ne, 0, nil, left, e.integer(0)))
	}
	in.x.eachConjunct(func(part *term) { require(e.value(part)) })
	next := e.at
	e.at = failed
	e.end(core.Jump, []core.Edge{{To: e.exits[in.checkpoint], Args: []core.Value{e.integer(len(e.region.Exits))}}})
	exit := Exit{Resume: in.checkpoint.node, After: in.checkpoint.after, At: in.guard.at, Pos: e.source.Position(in.pos), guess: in.guard.guess}
	e.at, e.region.Exits = next, append(e.region.Exits, exit)
}

// exit writes the block that a checkpoint's guards lead to. Unless it is hot, a safe point leaves it to the interpreter.
func (e *emitter) exit(c *checkpoint) {
	resume, number := e.at, e.f.NewValue(core.I64)
	e.at, e.cold = e.f.NewBlock(), true
	e.exits[c], e.f.Blocks[e.at].Params = e.at, []core.Value{number}
	if !c.hot && len(c.exit.instrs) > maxCompiledExit {
		e.add(op.SafePoint, 0, nil, e.add(op.Const, 0, core.Bool))
		defer e.hideDerived()()
	}
	e.scoped(func() { e.instrs(c.exit) })
	e.end(core.Return, nil, number)
	e.at, e.cold = resume, false
}

// hideDerived takes out of scope what a constant step leads to from another value, such as the addresses of a VM's registers.
// The interpreter computes those again, so that native code need not keep them and hand them over. It returns the function that undoes this.
func (e *emitter) hideDerived() (restore func()) {
	var hidden []*term
	var values []core.Value
	for _, t := range e.defined {
		if e.isDerived(t) {
			hidden, values = append(hidden, t), append(values, e.values[t.id])
		}
	}
	for _, t := range hidden {
		e.values[t.id] = 0
	}
	return func() {
		for i, t := range hidden {
			e.values[t.id] = values[i]
		}
	}
}

func (e *emitter) isDerived(t *term) bool {
	steps := t.op == op.Field || t.op == op.Index || (t.op == op.Add || t.op == op.Sub) && t.args[1].isConstant()
	return steps && !t.pinned && !slices.ContainsFunc(t.args, func(arg *term) bool {
		return arg.op != version && !arg.isConstant() && e.values[arg.id] == 0
	})
}

// maxCompiledExit is the number of stores that take no more code than handing their values to the interpreter.
const maxCompiledExit = 3

const countsName = "counts"

func (e *emitter) count(site Site) {
	if !e.Count || e.cold {
		return
	}
	counts := e.extern(countsName, core.SliceOf(core.U64), reflect.Value{})
	counter := e.add(op.Index, 0, nil, counts, e.integer(len(e.region.Sites)))
	e.add(op.Store, 0, nil, counter, e.add(op.Add, 0, nil, e.add(op.Load, 0, nil, counter), e.add(op.Const, 1, core.U64)))
	e.region.Sites = append(e.region.Sites, site)
}

func (e *emitter) countAt(kind SiteKind, t *term, detail string) {
	e.count(Site{Kind: kind, At: e.node, Pos: e.source.Position(t.pos), Detail: detail})
}
