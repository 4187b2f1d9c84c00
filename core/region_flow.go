package core

import (
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// regions is the state of region inference. Its buffers serve one function after another.
type regions struct {
	*Checked
	budget int
	flow   *graph.Graph[BlockID]
	flowOf *Func
	// usesHeap says that a function without views may yet write, by way of a callee.
	usesHeap bool
	// escaping, if it is not nil, collects the scratch that a rule would refuse.
	escaping map[scratchID]bool

	f       *Func
	summary *summary
	at      site
	first   []int32 // where the slots of each value begin in slots
	slots   []node
	scratch []scratchSite
	uses    []memoryUse
	written []slot // a buffer

	nodes       []nodeState
	constraints []constraint
	work        []pointsTo
	spare       []location
	overflow    map[pointsTo]bool // the locations of each node after its first smallSet
	cells       map[location]node
	constant    node
	heap        node
}

type site struct {
	point
	pos Pos
}

type scratchSite struct {
	site
	value Value
}

type useKind uint8

const (
	writing     useKind = iota // target is written
	writingView                // a pointer in target is written
	storing                    // source is stored in target, at offset
	returning                  // source is slot number offset of the results
	passing                    // source is an argument of a tail call
)

// A memoryUse is something that the rules must look at once the constraints are solved.
type memoryUse struct {
	kind           useKind
	target, source node
	offset         int32
	writable       bool // whether the view that is stored lets its holder write
	site
	callee string  // if it happens in one
	origin *origin // and where, if it is known
}

func (r *regions) analyze(fn funcID) error {
	r.f, r.summary = r.Program.Funcs[fn], &r.summaries[fn]
	if !slices.ContainsFunc(r.f.Types, (*Type).HasViews) && len(r.summary.results) == 0 && !r.usesHeap {
		return nil
	}
	r.reset()
	for _, b := range r.flow.Order() {
		block := &r.f.Blocks[b]
		for i := range block.Instrs {
			r.at = site{point{b, int32(i + 1)}, block.Instrs[i].Pos}
			r.instr(&block.Instrs[i])
		}
		r.at = site{point{b, int32(len(block.Instrs) + 1)}, block.End.Pos}
		r.end(&block.End)
	}
	r.solve()
	err := r.applyRules()
	r.budget -= len(r.f.Types)
	if r.budget < 0 {
		return errorAt(r.Program.place(r.f, r.f.Pos), &LimitError{"steps to find what the program's views point to", regionBudget})
	}
	return err
}

func (r *regions) reset() {
	if r.flowOf != r.f {
		r.flowOf = r.f
		r.f.Flow(r.flow)
	}
	r.scratch, r.uses, r.constraints, r.cells, r.overflow = r.scratch[:0], r.uses[:0], r.constraints[:0], nil, nil
	r.first = slices.Grow(r.first[:0], len(r.f.Types)+1)
	count := 0
	for _, t := range r.f.Types {
		r.first, count = append(r.first, int32(count)), count+t.views
	}
	r.first, r.slots = append(r.first, int32(count)), append(r.slots[:0], make([]node, count)...)
	r.nodes, r.constraints = slices.Grow(r.nodes[:0], 2+count), slices.Grow(r.constraints, count)
	r.newNode()
	r.constant, r.heap = r.pointingTo(constantData), r.pointingTo(heapMemory)
	next := firstOuter - 1
	for _, v := range r.f.Params() {
		for i := range r.of(v) {
			next++
			r.of(v)[i] = r.pointingTo(next)
		}
	}
	for _, b := range r.flow.Order()[1:] {
		for _, v := range r.f.Blocks[b].Params {
			r.fresh(v)
		}
	}
}

// of returns the nodes of a value's slots.
func (r *regions) of(v Value) []node { return r.slots[r.first[v]:r.first[v+1]] }

func (r *regions) fresh(v Value) []node {
	nodes := r.of(v)
	for i := range nodes {
		nodes[i] = r.newNode()
	}
	return nodes
}

func (r *regions) includeAll(to, from []node) {
	for i, n := range from {
		r.include(to[i], n, 0)
	}
}

// moved returns a node that points offset bytes further than n.
func (r *regions) moved(n node, offset int32) node {
	if offset == 0 {
		return n
	}
	to := r.newNode()
	r.include(to, n, offset)
	return to
}

func (r *regions) load(to, from node, s slot) {
	r.constrain(from, constraint{kind: loadTo, other: to, offset: s.offset, elem: s.view.elem})
}

func (r *regions) use(u memoryUse) {
	u.site = r.at
	r.uses = push(r.uses, u)
	if u.kind == storing {
		r.constrain(u.target, constraint{kind: storeFrom, other: u.source, offset: u.offset})
	}
}

// write notes a store through a view, and returns the slots of its element, which last until the next write.
func (r *regions) write(view Value) []slot {
	elem, kind := r.f.Types[view].elem, writing
	if elem.HasPointers() {
		kind = writingView
	}
	r.use(memoryUse{kind: kind, target: r.of(view)[0]})
	r.written = elem.appendSlots(r.written[:0], 0)
	return r.written
}

func (r *regions) instr(in *Instr) {
	switch args := in.Args; in.Op {
	case op.Store:
		for i, s := range r.write(args[0]) {
			r.use(memoryUse{kind: storing, target: r.of(args[0])[0], offset: s.offset, source: r.of(args[len(args)-1])[i], writable: s.view.exposesWrites()})
		}
	case op.Copy:
		for _, s := range r.write(args[0]) {
			copied := r.newNode()
			r.load(copied, r.of(args[1])[0], s)
			r.use(memoryUse{kind: storing, target: r.of(args[0])[0], offset: s.offset, source: copied, writable: s.view.exposesWrites()})
		}
	case op.StoreLE, op.StoreBE, op.Clear, op.AtomicStore, op.AtomicAdd, op.AtomicSwap, op.AtomicCas:
		r.write(args[0])
	case op.Call:
		results := r.call(int(in.Imm), args)
		for _, v := range in.Results {
			results = results[copy(r.of(v), results):]
		}
	case op.CallHost:
		host, results := &r.Program.Hosts[in.Imm], r.heap
		if host.mayKeep() {
			r.publish(host.Name, args...)
		} else {
			results = r.lend(host.Name, args)
		}
		r.fill(results, in.Results...)
	case op.Box:
		r.publish("", args...)
	case op.Grow:
		for _, s := range r.f.Types[args[0]].elem.appendSlots(nil, 0) {
			moved := r.newNode()
			r.load(moved, r.of(args[0])[0], s)
			r.use(memoryUse{kind: storing, target: r.heap, source: moved, writable: s.view.exposesWrites()})
		}
		grown := r.fresh(in.Results[0])[0]
		r.include(grown, r.of(args[0])[0], 0)
		r.include(grown, r.heap, 0)
	default:
		if len(in.Results) == 1 && r.f.Types[in.Results[0]].HasViews() {
			r.compute(in, in.Results[0])
		}
	}
}

// fill makes n the node of every slot of the values.
func (r *regions) fill(n node, values ...Value) {
	for _, v := range values {
		for i := range r.of(v) {
			r.of(v)[i] = n
		}
	}
}

// publish stores values in the heap, or passes them to a host function that may.
func (r *regions) publish(host string, values ...Value) {
	for _, v := range values {
		for i, s := range r.f.Types[v].appendSlots(nil, 0) {
			r.use(memoryUse{kind: storing, target: r.heap, source: r.of(v)[i], writable: s.view.exposesWrites(), callee: host})
		}
	}
}

// compute handles an instruction whose result holds views.
func (r *regions) compute(in *Instr, v Value) {
	args, t, nodes := in.Args, r.f.Types[v], r.of(v)
	switch in.Op {
	case op.Scratch:
		nodes[0] = r.pointingTo(^object(len(r.scratch)))
		r.scratch = push(r.scratch, scratchSite{r.at, v})
	case op.Data:
		nodes[0] = r.constant
	case op.New, op.Alloc, op.Concat, op.Extern, op.Unbox:
		r.fill(r.heap, v)
	case op.Index, op.Reslice, op.View:
		nodes[0] = r.of(args[0])[0]
	case op.Field:
		nodes[0] = r.of(args[0])[0]
		if t.elem.HasViews() {
			nodes[0] = r.moved(nodes[0], int32(r.f.Types[args[0]].elem.offsets[in.Imm]))
		}
	case op.Load, op.AtomicLoad:
		var buffer [4]slot
		for i, s := range t.appendSlots(buffer[:0], 0) {
			nodes[i] = r.newNode()
			r.load(nodes[i], r.of(args[0])[0], s)
		}
	case op.Select:
		r.includeAll(r.fresh(v), r.of(args[1]))
		r.includeAll(nodes, r.of(args[2]))
	case op.Extract, op.Payload:
		copy(nodes, r.of(args[0])[r.f.Types[args[0]].firstSlot(int(in.Imm)):])
	case op.Inject:
		copy(nodes[t.firstSlot(int(in.Imm)):], r.of(args[0]))
	case op.Make:
		r.fresh(v)
		for _, member := range args {
			r.includeAll(nodes, r.of(member))
			if t.kind != op.Array {
				nodes = nodes[len(r.of(member)):]
			}
		}
	}
}

// call replays the summary of a callee, and returns the slots of its results.
func (r *regions) call(fn int, args []Value) []node {
	s, name := r.summaries[fn], r.Program.Funcs[fn].Name // a copy, since a recursive call makes it grow
	if s.facts == 0 {
		return make([]node, len(s.results))
	}
	stands := make([]node, len(s.objects)) // for each outer object of the callee
	stands[constantData], stands[heapMemory] = r.constant, r.heap
	for o, outer := range s.objects {
		if outer.matters && object(o) >= firstOuter {
			stands[o] = r.newNode()
		}
		if outer.viewStored != nil {
			r.use(memoryUse{kind: writingView, target: stands[o], callee: name, origin: outer.viewStored})
		} else if outer.written != nil {
			r.use(memoryUse{kind: writing, target: stands[o], callee: name, origin: outer.written})
		}
	}
	roots := stands[firstOuter:]
	for _, v := range args {
		r.includeAll(roots, r.of(v))
		roots = roots[len(r.of(v)):]
	}
	for _, edge := range s.used {
		to := edge.to.object
		r.constrain(stands[edge.cell.object], constraint{kind: loadTo, other: stands[to], offset: edge.cell.offset, elem: s.objects[to].elem})
	}
	for _, store := range s.stores {
		source := r.moved(stands[store.to.object], store.to.offset)
		r.use(memoryUse{kind: storing, target: stands[store.cell.object], offset: store.cell.offset, source: source, writable: store.writable, callee: name})
	}
	results := make([]node, len(s.results))
	for i, locations := range s.results {
		results[i] = r.newNode()
		for _, l := range locations {
			r.include(results[i], stands[l.object], l.offset)
		}
	}
	return results
}

// lend hands values to a host function, which may write through any writable view that it
// can reach. It returns a node for the strings among them, parts of which the host may return.
func (r *regions) lend(host string, args []Value) (strings node) {
	reached, strings := map[*Type]node{}, r.newNode()
	var nodeFor func(view *Type) node
	nodeFor = func(view *Type) node {
		n, ok := reached[view]
		if !ok {
			n = r.newNode()
			reached[view] = n
			if view.writable {
				r.use(memoryUse{kind: writing, target: n, callee: host})
			} else if view.kind == op.String {
				r.include(strings, n, 0)
			}
			for _, s := range view.elem.appendSlots(nil, 0) {
				r.load(nodeFor(s.view), n, s)
			}
		}
		return n
	}
	for _, v := range args {
		for i, s := range r.f.Types[v].appendSlots(nil, 0) {
			r.include(nodeFor(s.view), r.of(v)[i], 0)
		}
	}
	return strings
}

func (r *regions) end(end *End) {
	for _, e := range end.Edges {
		for i, v := range e.Args {
			r.includeAll(r.of(r.f.Blocks[e.To].Params[i]), r.of(v))
		}
	}
	var results []node
	switch end.Kind {
	case Return:
		for _, v := range end.Args {
			results = append(results, r.of(v)...)
		}
	case TailCall:
		for _, v := range end.Args {
			for _, n := range r.of(v) {
				r.use(memoryUse{kind: passing, source: n, callee: r.Program.Funcs[end.Callee].Name})
			}
		}
		results = r.call(end.Callee, end.Args)
	}
	for i, n := range results {
		r.use(memoryUse{kind: returning, source: n, offset: int32(i)})
	}
}
