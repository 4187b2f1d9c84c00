package region

import (
	"cmp"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/core/support/library"
	"github.com/residua/residua/x64native/internal/trace"
)

// A walker makes one pass after another over the positions of a region.
type walker struct {
	*memory
	merger    merger
	flow      *flow
	stateType *core.Type
	loops     loops
	counts    bool // whether the region is to count its sites
	// flushFirst lists the stores that must be made before a position, whose iteration may overlap them in unknown ways.
	flushFirst map[*trace.Node][]*class

	// The rest is of the pass in hand.
	variables    *term
	arrivals     [][]arrival // at each node, from the nodes before it
	starts       []*block    // of each node
	barriers     []*block
	checkpoints  []*checkpoint
	start        state     // of the iteration in hand
	delegations  []arrival // at its delegation
	args, values []*term   // buffers
	afterGo      bool      // whether Go has carried it out
}

// An arrival is the open end of a path.
type arrival struct {
	cursor
	state
}

func newWalker(r *trace.Recorder, f *flow, hints *Hints, counts bool) *walker {
	s := &schedule{terms: newTerms(r.Source), hints: hints, folded: map[*term]*term{}}
	w := &walker{flow: f, stateType: r.State, counts: counts, flushFirst: map[*trace.Node][]*class{}}
	w.arrivals, w.starts, w.barriers = make([][]arrival, len(f.nodes)), make([]*block, len(f.nodes)), make([]*block, len(f.nodes))
	w.memory = &memory{schedule: s, classes: newClasses(r.Source), effects: &w.loops, unresolved: w.avoidAlias, lookups: map[string]uint64{}}
	w.fixed = fixedFields(f)
	w.merger = merger{memory: w.memory, typed: map[mergedCell]bool{}, origins: map[*term][]origin{}}
	w.loops = newLoops(&w.merger, f)
	return w
}

// pass writes the whole region, and reports whether all that it assumed was right.
func (w *walker) pass() bool {
	for id := range w.arrivals {
		w.arrivals[id], w.starts[id], w.barriers[id] = w.arrivals[id][:0], nil, nil
	}
	w.checkpoints = w.checkpoints[:0]
	w.startPass()
	clear(w.merger.origins)
	w.loops.reset()
	w.variables = w.fresh(operation{op: trace.State, typ: w.stateType}, slot{})
	w.entry.params, w.starts[0], w.weight = []*term{w.variables}, w.entry, 1
	w.forget()
	w.assumeNoResults()
	w.goTo(w.flow.nodes[1])
	for _, id := range w.flow.Order()[1:] {
		w.loops.visit(id)
		attempt(func() { w.position(id) })
	}
	w.loops.finishPass()
	return !w.changed
}

// assumeNoResults notes that the variables for the entry's results are zero, so that to return a nil error stores no pointer.
func (w *walker) assumeNoResults() {
	for _, leaf := range w.source.Leaves(w.stateType.Elem()) {
		if strings.HasPrefix(w.stateType.Elem().Field(leaf.Path[0]).Name, library.ResultPrefix) {
			w.equate(w.block, w.content(w.leafAddress(w.variables, leaf)), w.zero(leaf.Type))
		}
	}
}

// position writes the code of one guest position.
func (w *walker) position(id nodeID) {
	n := w.flow.nodes[id]
	if !w.begin(id) {
		return
	}
	w.starts[id], w.node, w.site, w.weight = w.block, n, site{node: n}, n.Tree.Count
	if first := w.flushFirst[n]; first != nil {
		w.flush(func(c *cell) bool { return slices.Contains(first, c.class) })
	}
	w.mark(n, false)
	w.tally(Site{Kind: Iteration, At: n})
	first := w.cursor
	w.start, w.delegations, w.afterGo = w.share(), nil, false
	if w.flow.bushy[id] {
		w.delegate(n.Tree, "it takes too many paths")
	} else {
		w.path(n.Tree, w.values)
	}
	if len(w.delegations) > 0 {
		w.runInGo(first)
	}
}

// tally counts the runs that come here, if that is wanted.
func (w *walker) tally(s Site) {
	if w.counts {
		w.add(instr{kind: counting, site: new(s)})
	}
}

// begin joins the paths that lead to a node, and reports whether there are any.
func (w *walker) begin(id nodeID) bool {
	n, arrivals := w.flow.nodes[id], w.arrivals[id]
	if w.flow.barriers[id] {
		if w.starts[w.flow.Idom(id)] == nil {
			return false
		}
		w.moveTo(cursor{block: w.barrier(id), loop: w.loops.around(id), site: site{node: n}})
		w.forget()
		return true
	}
	if len(arrivals) == 0 || !w.merger.join(n, arrivals) {
		return false
	}
	w.node, w.site = n, site{node: n}
	if l := w.flow.LoopOf(id); l != graph.None && w.flow.Loops()[l].Header == id {
		w.loops.open(l, w.mark)
	}
	w.loop = w.loops.around(id)
	return true
}

func (w *walker) barrier(id nodeID) *block {
	if w.barriers[id] == nil {
		above := w.flow.Idom(id)
		for w.starts[above] == nil {
			above = w.flow.Idom(above)
		}
		w.barriers[id] = w.newBlock(w.starts[above])
		w.barriers[id].inLoop = true
	}
	return w.barriers[id]
}

// mark sets a checkpoint at a position, unless an earlier one is still good.
func (w *walker) mark(n *trace.Node, after bool) {
	if w.checkpoint != nil && (!w.hints.hot[n] || w.checkpoint.node == n) {
		return
	}
	w.checkpoint = w.room.checkpoints.Put(checkpoint{node: n, after: after, state: w.share(), block: w.block, hot: w.hints.hot[n]})
	w.checkpoints = append(w.checkpoints, w.checkpoint)
	w.add(instr{kind: marking, checkpoint: w.checkpoint})
}

// finishCheckpoints writes the code that exits run.
func (w *walker) finishCheckpoints() {
	w.loops.visit(0)
	for _, c := range w.checkpoints {
		if c.used {
			c.exit = &block{parent: c.block, depth: c.block.depth + 1}
			w.moveTo(cursor{block: c.exit, node: c.node, site: site{node: c.node}})
			w.state = c.state
			w.flush(everything)
		}
	}
}

// path evaluates a segment and all that follows it. values holds those of the operations before it.
func (w *walker) path(s *trace.Segment, values []*term) {
	defer func() {
		switch stop := recover().(type) {
		case nil, deadEnd:
		case unresolvedAlias:
			w.delegate(s, overlapping)
		default:
			panic(stop)
		}
	}()
	w.weight = s.Count
	if isDelegated(s) {
		w.delegate(s, overlapping)
		return
	}
	for i := range s.Ops {
		o := &s.Ops[i]
		w.site, w.pos = site{op: o}, o.Pos
		value, ok := w.operation(o, values)
		if !ok {
			w.delegate(s, overlapping)
			return
		}
		values = append(values, value)
	}
	w.site, w.pos, w.values = site{segment: s}, s.Pos, values[:0]
	switch s.Outcome {
	case trace.Continue:
		w.commit()
		w.goTo(s.Next)
	case trace.Leave:
		w.commit()
		w.flush(everything)
		w.block.result = w.number(core.I64, -int64(s.Code))
	default:
		w.decide(s, values)
	}
}

// avoidAlias has the next pass make the deferred stores of a class before the iteration in hand, or failing that gives
// the iteration to Go. This pass is then in vain, but it goes on as the next will, to find what else must change.
func (w *walker) avoidAlias(c *class) {
	if !w.start.isDeferred(c) {
		panic(unresolvedAlias{})
	}
	if !slices.Contains(w.flushFirst[w.node], c) {
		w.flushFirst[w.node], w.changed = append(w.flushFirst[w.node], c), true
	} else if !slices.ContainsFunc(w.start.cells, func(d cell) bool { return d.class == c && !d.address.virtual }) {
		panic(unresolvedAlias{})
	}
	from := w.checkpoint
	w.flush(func(d *cell) bool { return d.class == c })
	w.checkpoint = from
}

// decide tests the cases of a decision, the most frequent first.
func (w *walker) decide(s *trace.Segment, values []*term) {
	cases := s.Cases
	x := w.current(values[s.Subject])
	if s.Outcome == trace.ByType {
		var only *trace.Concrete
		if len(cases) == 1 && s.Otherwise == nil {
			only = cases[0].Concrete
		}
		x = w.merger.inspect(x, only)
	} else {
		x = w.real(x)
	}
	left := s.Count
	for i, c := range cases {
		left -= c.Count
		cond := w.matches(s.Outcome, x, c)
		holds, known := cond.integer()
		switch {
		case known && holds == 0:
			continue
		case known || i == len(cases)-1 && s.Otherwise == nil:
			if s.Outcome == trace.ByValue {
				w.guardEqual(x, w.constant(x.typ, c.Value), guess{site: w.site})
			} else {
				w.guard(cond, guess{site: w.site})
			}
			w.path(c, values)
			return
		}
		yes, no := w.branch(cond, c.Count, max(left, 1))
		rest := arrival{w.cursor, w.share()}
		w.enter(yes)
		if s.Outcome == trace.ByValue {
			w.equate(yes, x, w.constant(x.typ, c.Value))
		}
		w.path(c, values)
		rest.block = no
		w.resume(rest)
	}
	if s.Otherwise == nil {
		w.exit(guess{site: w.site})
	} else {
		w.path(s.Otherwise, nil)
	}
}

func (m *memory) resume(a arrival) {
	m.moveTo(a.cursor)
	m.state = a.state
}

// matches returns the condition under which a decision on x goes on in the case c.
func (w *walker) matches(decision trace.Outcome, x *term, c *trace.Segment) *term {
	switch {
	case decision == trace.ByValue:
		return w.resolve(w.identical(x, w.constant(x.typ, c.Value)))
	case c.Concrete == nil:
		return w.test(op.IsNil, x)
	}
	return w.is(x, c.Concrete)
}

// goTo ends the path at a position.
func (w *walker) goTo(n *trace.Node) {
	id := w.flow.ids[n]
	w.mark(n, false)
	switch {
	case id == 0:
		w.exit(guess{site: w.site})
	case w.flow.barriers[id]:
		w.flush(everything)
		w.jump(w.barrier(id), nil)
	case w.starts[id] != nil:
		w.loops.close(w.flow.LoopOf(id))
	default:
		w.arrivals[id] = append(w.arrivals[id], arrival{w.cursor, w.share()})
	}
}

// rareRatio is how many times less often than its loop's header an iteration must be delegated to exit instead.
// An exit costs about as much as that many iterations lose when nothing can be kept across a call to Go.
const rareRatio = 64

const overlapping = "its accesses to memory overlap"

// delegate ends the path by having Go carry out the iteration in hand from its start. The reason counts if the traces give none.
func (w *walker) delegate(s *trace.Segment, reason string) {
	rare := guess{kind: rareCall, site: site{segment: s}}
	end := s
	s.Ends(func(e *trace.Segment) {
		if e.Outcome == trace.Delegate && (end.Outcome != trace.Delegate || e.Count > end.Count) {
			end = e
		}
	})
	w.pos = end.Pos
	switch {
	case w.afterGo:
		w.exit(guess{site: w.site})
	case w.loop != nil && s.Count*rareRatio < w.loop.weight && w.hints.refuted[rare] == 0:
		w.exit(rare)
	default:
		detail := cmp.Or(end.Reason, reason)
		w.tally(Site{Kind: Delegation, At: w.node, Pos: w.source.Position(w.pos), Detail: detail})
		w.delegations = append(w.delegations, arrival{cursor: w.cursor})
	}
}

// runInGo writes the call of Go's step function that the iteration's delegations lead to. first is where the iteration began.
func (w *walker) runInGo(first cursor) {
	first.block, first.weight = w.newBlock(first.block), 0
	for _, a := range w.delegations {
		w.moveTo(a.cursor)
		w.jump(first.block, nil)
		first.weight += a.weight
	}
	w.resume(arrival{first, w.start})
	w.flush(everything)
	result := w.perform(operation{op: step, typ: core.I64}, w.variables)
	w.forget()
	goesOn, left := w.branch(w.test(op.Eq, result, w.zero(core.I64)), w.weight, 1)
	left.result = w.sum(w.zero(core.I64), result, -1)
	w.enter(goesOn)
	w.afterGo = true
	w.mark(w.node, true)
	if w.node.After == nil {
		w.exit(guess{site: w.site})
	} else {
		w.path(w.node.After, nil)
	}
}

// operation evaluates one operation of a trace. It reports false if the iteration must be delegated.
func (w *walker) operation(o *trace.Op, values []*term) (result *term, ok bool) {
	args := w.args[:0]
	for _, ref := range o.Args {
		args = append(args, w.current(values[ref]))
	}
	w.args = args
	t := operation{op: o.Op, typ: o.Type, imm: o.Imm, concrete: o.Concrete}
	if o.Variable {
		w.classes.ofVariable(args[0])
	}
	switch o.Op {
	case trace.State:
		return w.variables, true
	case op.Const:
		return w.constant(o.Type, o.Value), true
	case trace.Assume:
		w.equate(w.block, args[0], w.constant(args[0].typ, o.Value))
	case trace.Promise:
		w.guardPromise(args[0], o.Value)
	case op.Field:
		return w.address(w.intern(t, args...)), true
	case op.Index:
		return w.index(o.Type, args[0], args[1]), true
	case op.View:
		return w.slice(o.Type, args[0], w.zero(core.I64), w.length(args[0]), w.length(args[0])), true
	case op.Reslice:
		return w.slice(o.Type, args[0], args[1], args[2], args[len(args)-1]), true
	case op.Load, op.AtomicLoad:
		return w.load(args[0], access{op: o}), true
	case op.Store:
		w.store(args[0], args[1], access{op: o})
	case op.New:
		return w.newObject(o.Type, 0, slot{}), true
	case op.Alloc:
		return w.alloc(o.Type, args[0], args[1]), true
	case op.Grow:
		return w.grow(o, args[0], args[1]), true
	case op.Box:
		box := w.compute(t, args...)
		box.weight = max(box.weight, w.weight)
		return box, true
	case trace.Tagged:
		return w.compute(t, args[0], w.zero(o.Type)), true
	case op.Len:
		return w.speculateLength(w.compute(t, args...), o), true
	case op.Same:
		return w.same(args[0], args[1]), true
	case op.CallHost:
		return w.callHost(o, args)
	case op.Extract:
		if args[0].op == results {
			return args[0].args[o.Imm], true
		}
		return w.compute(t, args...), true
	case op.Is, op.Unbox, op.IsNil:
		return w.compute(t, w.inspected(o, args[0])), true
	default:
		return w.compute(t, args...), true
	}
	return nil, true
}

// inspected returns the operand of a test or of Unbox, guarding its type if it has only been seen with one.
func (w *walker) inspected(o *trace.Op, x *term) *term {
	if x.kind() != op.Interface {
		return x
	}
	g := guess{kind: oneType, site: w.site}
	if o.Seen == nil || w.hints.refuted[g] > 0 || w.typeOf(x) != nil {
		if x.op == either && o.Concrete != x.args[1].concrete {
			return x // Its box does not come into the answer.
		}
		return w.merger.inspect(x, nil)
	}
	x = w.merger.inspect(x, o.Seen)
	w.guard(w.is(x, o.Seen), g)
	return x
}

// guardPromise guards that a promised leaf has the value that it had.
func (w *walker) guardPromise(x *term, value trace.Words) {
	promised := w.constant(x.typ, value)
	if x.kind() != op.Interface {
		w.guard(w.identical(w.real(x), promised), guess{site: w.site})
		return
	}
	x = w.merger.inspect(x, nil)
	c := w.typeOf(promised)
	if c == nil {
		w.guard(w.test(op.Eq, w.test(op.IsNil, x), w.test(op.IsNil, promised)), guess{site: w.site})
		return
	}
	w.guard(w.is(x, c), guess{site: w.site})
	for i := range c.Leaves {
		w.guardPromise(w.unbox(x, c, i), c.Unbox(value, i))
	}
}
