package region

import (
	"maps"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64native/internal/trace"
)

// A loop is what a header assumes about its body. The first pass assumes that the body changes nothing.
// Each back edge adds what it finds, and the next pass starts from that.
type loop struct {
	outer *loop

	cells   []cell // the stores that the body defers, and that stay deferred round the loop
	growths int    // the passes that have added to those
	boxes   map[location]boxLayout
	weights map[location]int // of the boxes that those are for
	varies  map[slot]bool
	refused map[location]bool // the stores that the body would only flush or guard against, so that they are made before it
	written []*class          // the classes of real memory that the body writes
	calls   bool              // whether it may write any

	// The rest is of the pass in hand.
	hoist                   hoistingLoop
	layout                  *layout
	header                  *block
	initial                 state // at the header
	before                  state
	terms                   []*term           // at the header
	params                  []int             // the indexes of those that are parameters
	stored, flushes, latest map[location]bool // deferred in the body; flushed in it; deferred at a back edge
	guarded                 map[location]bool // those that the body has guards for
	grown                   bool
}

// loops holds the natural loops of a region, and knows which of them the pass is in.
type loops struct {
	*merger
	flow     *flow
	all      []*loop
	current  *loop
	refusals int // the passes that have looked for stores to refuse
}

func newLoops(m *merger, f *flow) loops {
	ls := loops{merger: m, flow: f, all: make([]*loop, len(f.Loops()))}
	for i, natural := range slices.Backward(f.Loops()) {
		ls.all[i] = &loop{
			outer: ls.numbered(natural.Parent), boxes: map[location]boxLayout{}, varies: map[slot]bool{}, refused: map[location]bool{},
			stored: map[location]bool{}, flushes: map[location]bool{}, latest: map[location]bool{}, weights: map[location]int{}, guarded: map[location]bool{},
		}
	}
	return ls
}

func (ls *loops) numbered(i int32) *loop {
	if i == graph.None {
		return nil
	}
	return ls.all[i]
}

func (ls *loops) visit(id nodeID) { ls.current = ls.numbered(ls.flow.LoopOf(id)) }

func (ls *loops) reset() {
	ls.current = nil
	for _, l := range ls.all {
		l.header, l.grown = nil, false
		clear(l.stored)
		clear(l.flushes)
		clear(l.latest)
		clear(l.guarded)
	}
}

// around returns the innermost loop round a node that invariants can move out of.
func (ls *loops) around(id nodeID) *hoistingLoop { return ls.numbered(ls.flow.LoopOf(id)).hoisting() }

func (l *loop) hoisting() *hoistingLoop {
	for ; l != nil; l = l.outer {
		if l.header != nil {
			return &l.hoist
		}
	}
	return nil
}

// enclosing visits the loops that the current block is in. A path that leaves a loop is in it until the next position.
func (ls *loops) enclosing(visit func(*loop)) {
	for l := ls.current; l != nil; l = l.outer {
		if l.header != nil && l.header.inScope {
			visit(l)
		}
	}
}

func (ls *loops) deferred(at location) { ls.enclosing(func(l *loop) { l.stored[at] = true }) }

func (ls *loops) flushed(at location) { ls.enclosing(func(l *loop) { l.flushes[at] = true }) }

// guardedAgainst notes a deferred store that a guard in the given block tells from some access.
func (ls *loops) guardedAgainst(at location, b *block) {
	ls.enclosing(func(l *loop) {
		if b.depth >= l.header.depth {
			l.guarded[at] = true
		}
	})
}

// open starts a loop, whose forward paths have been joined.
func (ls *loops) open(index int32, mark func(*trace.Node, bool)) {
	l, n := ls.all[index], ls.node
	ls.loop, ls.site = l.outer.hoisting(), site{node: n, segment: n.Tree}
	mark(n, false)
	ls.relocate()
	ls.flush(func(c *cell) bool {
		return l.refused[c.location] || !ls.mayCarry(n, c)
	})
	ls.collect()
	preheader := ls.newBlock(ls.block)
	ls.jump(preheader, nil)
	ls.enter(preheader)
	ls.checkpoint = nil
	mark(n, false)
	l.hoist = hoistingLoop{outer: ls.loop, header: n, weight: n.Tree.Count, preheader: preheader, checkpoint: ls.checkpoint}

	l.layout = ls.entryLayout(l, n)
	entry := ls.describe(l.layout)
	l.before, l.header, l.terms, l.params = ls.share(), ls.newBlock(preheader), slices.Clone(entry.terms), nil
	l.header.inLoop = true
	ls.enter(l.header)
	var args []*term
	for i, id := range entry.slots {
		if l.varies[id] {
			l.terms[i], l.params, args = ls.newParam(id, l.layout), append(l.params, i), append(args, entry.terms[i])
		}
	}
	preheader.edges = append(preheader.edges[:0], jump{l.header, args, ls.weight})
	if l.calls {
		ls.forget()
	}
	for _, c := range append(slices.Clip(l.written), ls.classes.atomics) {
		ls.setVersion(c, ls.newVersion(c))
	}
	ls.checkpoint = nil
	ls.assume(l.layout, l.terms, []*description{entry})
	l.initial = ls.share()
}

// entryLayout lists the stores that are deferred on entry, and those that the body defers.
func (ls *loops) entryLayout(l *loop, n *trace.Node) *layout {
	cells, unchanged := ls.room.cells.Room(len(ls.cells)+len(l.cells)), ls.room.cells.Room(len(ls.cells))
	for _, c := range ls.cells {
		if !c.address.virtual {
			cells = append(cells, c)
		}
		if _, known := l.boxes[c.location]; !known {
			unchanged = append(unchanged, c)
		}
	}
	l.cells = slices.DeleteFunc(l.cells, func(c cell) bool {
		return !ls.available(c.address, nil) || ls.located(c.address) != c.location || !ls.mayCarry(n, &c)
	})
	for _, c := range l.cells {
		if ls.find(c.location) < 0 {
			cells = append(cells, c)
		}
	}
	boxes := map[location]boxLayout{}
	ls.proposeBoxes(boxes, unchanged)
	for at, form := range boxes {
		form.owner.offset += 1 << 62 // An object of the entry is not one of the body's.
		boxes[at] = form
	}
	maps.Copy(boxes, l.boxes)
	return ls.newLayout(n, cells, boxes)
}

// close ends a path with a back edge.
func (ls *loops) close(index int32) {
	l := ls.all[index]
	ls.relocate()
	if ls.discover(l) {
		ls.changed = true
		return
	}
	var d *description
	end, refutations := arrival{ls.cursor, ls.share()}, ls.refutations
	if !attempt(func() { d = ls.describe(l.layout) }) {
		for ls.refutations != refutations { // The next pass had better know of all that cannot go round.
			refutations = ls.refutations
			ls.resume(end)
			attempt(func() { ls.describe(ls.relax(l.layout)) })
		}
		return
	}
	var args []*term
	for _, i := range l.params {
		args = append(args, d.terms[i])
	}
	ls.jump(l.header, args)
	for i, id := range d.slots {
		if ls.resolve(d.terms[i]) != ls.resolve(l.terms[i]) && !slices.Contains(l.params, i) {
			l.varies[id], ls.changed = true, true
		}
	}
	ls.compareVersions(l)
}

// relax returns a layout without what has been refuted since l was made.
func (ls *loops) relax(l *layout) *layout {
	var cells []cell
	boxes := map[location]boxLayout{}
	for _, c := range l.cells {
		if ls.mayCarry(l.node, &c.cell) {
			cells, boxes[c.location] = append(cells, c.cell), c.boxLayout
		}
	}
	return ls.newLayout(l.node, cells, boxes)
}

// compareVersions notes the classes of real memory that this path has written since the loop's header.
func (ls *loops) compareVersions(l *loop) {
	if l.calls {
		return
	}
	if ls.epoch != l.before.epoch {
		l.calls, ls.changed = true, true
		return
	}
	for _, c := range ls.classes.all {
		if c != ls.classes.atomics && ls.version(c) != l.before.version(c) && !slices.Contains(l.written, c) {
			l.written, ls.changed = append(l.written, c), true
		}
	}
}

// discover adds to a loop the deferred stores at a back edge whose addresses are invariant, and reports whether it learnt anything.
func (ls *loops) discover(l *loop) (learnt bool) {
	ls.compareVersions(l)
	inLayout := func(c cell) bool {
		return slices.ContainsFunc(l.layout.cells, func(k cellLayout) bool { return k.location == c.location || ls.located(k.address) == c.location })
	}
	var varying []*term // what the first iteration finds in the cells that change
	var candidates, changed, rewritten []cell
	for _, c := range ls.cells {
		l.latest[c.location] = true
		if c.address.virtual || !l.stored[c.location] {
			continue
		}
		var first *term // what the cell holds at the header
		if i := l.initial.find(c.location); i >= 0 {
			first = l.initial.cells[i].value
		} else {
			first = ls.intern(operation{op: op.Load, typ: c.value.typ}, l.before.reading(c.class, c.address)...)
		}
		if ls.resolve(first) != ls.resolve(c.value) && c.value.kind() != op.Interface {
			symbol, _ := first.affine()
			if symbol != nil {
				varying = append(varying, symbol)
			}
			id := slot{location: c.location, typ: c.value.typ}
			learnt = learnt || !l.varies[id] && inLayout(c)
			l.varies[id] = true
		}
		if _, box, _ := ls.unboxable(c.value); box != nil && c.value != first {
			rewritten = append(rewritten, c)
		}
		if inLayout(c) {
			changed = append(changed, c)
		} else if !l.refused[c.location] && ls.available(c.address, l.hoist.preheader) && ls.mayCarry(l.layout.node, &c) {
			candidates = append(candidates, c)
		}
	}
	moves := func(c cell) bool {
		return slices.ContainsFunc(varying, func(x *term) bool { return mentions(c.address, x) })
	}
	if learnt {
		l.cells = slices.DeleteFunc(l.cells, moves)
	}
	for _, c := range candidates {
		if !moves(c) && l.growths < maxGrowths {
			if !slices.ContainsFunc(l.cells, func(d cell) bool { return d.location == c.location }) {
				l.cells, l.grown = append(l.cells, c), true
			}
			changed, learnt = append(changed, c), true
		}
	}
	for _, c := range changed {
		// The first pass may have followed a rare path, since it took the types on entry to last.
		if _, box, _ := ls.unboxable(c.value); box != nil && box.weight > l.weights[c.location] {
			if l.boxes[c.location].concrete != box.concrete {
				delete(l.boxes, c.location)
			}
			l.weights[c.location] = box.weight
		}
	}
	if ls.proposeBoxes(l.boxes, changed) {
		learnt = true
		ls.expectChange(l, rewritten)
	}
	return learnt
}

// expectChange saves a pass by taking it that what the body puts in some cells, unboxed, differs from what they hold on entry.
func (ls *loops) expectChange(l *loop, cells []cell) {
	for _, c := range cells {
		form := l.boxes[c.location]
		if form.concrete == nil {
			continue
		}
		if l.initial.find(c.location) < 0 { // On entry it is in memory.
			l.varies[slot{location: c.location, concrete: form.concrete, part: flagPart, typ: core.Bool}] = true
			l.varies[slot{location: c.location, concrete: form.concrete, part: wholePart, typ: c.value.typ}] = true
		}
		for i, leaf := range ls.unboxedLeaves(form.concrete) {
			l.varies[slot{location: form.owner, concrete: form.concrete, part: firstLeaf + i, typ: leaf.Type}] = true
		}
	}
}

// maxGrowths is how many passes may find more stores for a loop to carry. By then the new ones are those whose addresses do not stay invariant.
const maxGrowths = 6

// maxRefusals is how many passes may look for stores that are not worth carrying. Each may bring a few more to light.
const maxRefusals = 2

// finishPass stops carrying the stores that a loop's body has turned out not to need.
func (ls *loops) finishPass() {
	for _, l := range ls.all {
		if l.header == nil {
			continue
		}
		if l.grown {
			l.growths++
		}
		before := len(l.cells)
		l.cells = slices.DeleteFunc(l.cells, func(c cell) bool { return !l.stored[c.location] })
		if len(l.cells) != before {
			ls.changed = true
		}
	}
	if ls.changed || ls.refusals == maxRefusals {
		return
	}
	ls.refusals++
	for _, l := range ls.all {
		for i := 0; l.header != nil && i < len(l.layout.cells); i++ {
			at := l.layout.cells[i].location
			if !l.refused[at] && (l.flushes[at] && !l.latest[at] || l.guarded[at] && !l.stored[at]) {
				l.refused[at], ls.changed = true, true
				l.cells = slices.DeleteFunc(l.cells, func(c cell) bool { return c.location == at })
			}
		}
	}
}
