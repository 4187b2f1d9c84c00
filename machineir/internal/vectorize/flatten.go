package vectorize

import (
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
)

// Flattening visits the blocks of one iteration in order and gives each value a
// node. A branch inside the loop becomes a condition on each block after it, and
// a parameter where paths join becomes a choice. An edge out of the loop is like
// a check: the vector code only performs iterations that do not take it.

// A block is what flattening knows of a block.
type block struct {
	reached id     // whether an iteration of the block's own loop gets here; for a header, whether that of the loop around it does
	stored  uint32 // the stores that may have come before
	inner   int32  // of the header of an inner loop: its index in inner
	stamp   int32
	gated   id // the result of the walk with that stamp
}

// A segment is a run of vector code without branches. Segment 0 comes before the
// vector loop, and its body is segment 1 unless inner loops divide it.
type segment struct {
	level  int32 // the index in inner of its loop
	active id    // the lanes that are still in that loop
	tests  []id  // the conditions on counters without which the vector loop gives up
	fails  id    // the lanes that make it give up, at the segment's end
	end    segmentEnd
	stays  id // at a mayLeave: the lanes that go on
}

type segmentEnd uint8

const (
	fallsThrough segmentEnd = iota
	entersLoop              // the loop of the next segment
	mayLeave                // its loop, once no lane stays
	repeats                 // its loop
)

func (v *Vectorizer) here() *segment { return &v.segments[len(v.segments)-1] }

// cut ends the current segment and starts one in the current loop.
func (v *Vectorizer) cut(end segmentEnd, active id) {
	v.here().end = end
	v.segments = append(v.segments, segment{level: v.level, active: active, fails: never})
}

// mask returns the lanes that run the block in hand.
func (v *Vectorizer) mask() id { return v.and(v.here().active, v.inner[v.level].reached) }

func (v *Vectorizer) flatten() {
	v.Pos = v.source.Pos
	v.startGraph()
	v.segments = append(v.segments, segment{active: always, fails: never})
	v.inner = append(v.inner, innerLoop{loop: v.loop, header: v.header})
	v.cut(fallsThrough, always)
	if v.findCounters(); v.reason != "" {
		return
	}
	v.body(0)
	v.confirmCounters()
	v.limitIndices()
	if v.count == none {
		v.refuse(uncounted)
	}
}

// body flattens the blocks of the current loop, whose header's parameters have their nodes.
func (v *Vectorizer) body(stored uint32) {
	l := v.inner[v.level]
	var buffer [maxBlocks]mir.BlockID
	order := buffer[:0]
	for _, b := range v.flow.Loops()[l.loop].Nodes {
		if v.lift(b) == b {
			order = append(order, b)
		}
	}
	slices.SortFunc(order, func(a, b mir.BlockID) int { return int(v.flow.Rank(a) - v.flow.Rank(b)) })
	for _, b := range order {
		if v.reason != "" {
			return
		}
		v.inner[v.level].reached, v.blocks[b].stored = always, stored
		if b != l.header {
			v.arrive(b)
		}
		if v.flow.LoopOf(b) != l.loop {
			v.innerLoop(b)
			continue
		}
		for _, x := range v.f.Blocks[b].Code {
			if v.reason == "" {
				v.Pos = v.f.Instrs[x].Pos
				v.nodeOf[x] = v.instr(&v.f.Instrs[x])
			}
		}
		v.Pos = v.f.Blocks[b].End.Pos
		v.leave(b)
	}
}

// lift returns a block of the current loop, or the header of the loop directly inside it that holds the block.
func (v *Vectorizer) lift(b mir.BlockID) mir.BlockID {
	for loop := v.flow.LoopOf(b); loop != v.inner[v.level].loop && loop != graph.None; {
		l := &v.flow.Loops()[loop]
		b, loop = l.Header, l.Parent
	}
	return b
}

// arrive works out when a block is reached, and the values of its parameters then.
func (v *Vectorizer) arrive(b mir.BlockID) {
	for _, from := range v.flow.Preds(b) {
		if v.flow.Rank(from) < v.flow.Rank(b) {
			v.blocks[b].stored |= v.blocks[v.lift(from)].stored
		} else if !v.flow.Dominates(b, from) {
			v.refuse(tangled)
			return
		}
	}
	top := v.lift(v.flow.Idom(b))
	reached := v.gate(top, v.flow.Rank(b), never, func(e *mir.Edge) id { return pick(e.To == b, always) })
	if top != v.inner[v.level].header {
		reached = v.and(v.blocks[top].reached, reached)
	}
	v.blocks[b].reached, v.inner[v.level].reached = reached, reached
	for i, param := range v.f.Blocks[b].Params {
		v.nodeOf[param] = v.passed(top, b, i)
	}
}

func pick(ok bool, n id) id {
	if ok {
		return n
	}
	return none
}

// passed returns what the paths from one block bring to parameter i of another.
func (v *Vectorizer) passed(from, to mir.BlockID, i int) id {
	return v.gate(from, v.flow.Rank(to), none, func(e *mir.Edge) id {
		if e.To != to {
			return none
		}
		return v.use(e.Args[i])
	})
}

// leave deals with the edges that leave the current loop from a block.
func (v *Vectorizer) leave(b mir.BlockID) {
	for i, e := range v.f.Blocks[b].End.Edges {
		switch {
		case v.reason != "":
		case !v.flow.InLoop(v.loop, e.To):
			if stays := v.not(v.taken(b, i)); b != v.source.Back.From || !v.finish(stays) {
				fails := v.here().fails
				v.require(stays)
				if now := v.here().fails; now != fails && v.f.Blocks[e.To].End.Kind != mir.Raise {
					v.mayEnd, v.endsSoon = true, v.endsSoon || !v.seeksDelimiter(now)
				}
			}
		case !v.flow.InLoop(v.inner[v.level].loop, e.To):
			v.innerExit(b, i)
		}
	}
}

// taken returns the condition on which a block with several edges takes edge i.
func (v *Vectorizer) taken(b mir.BlockID, i int) id {
	end := &v.f.Blocks[b].End
	if end.Kind == mir.Branch {
		return v.relate(end.Cond^mir.Cond(i), v.use(end.Args[0]), v.use(end.Args[1]))
	}
	x := v.use(end.Args[0])
	if i < len(end.Cases) {
		return v.relate(mir.Eq, x, v.constant(v.at(x).typ, end.Cases[i]))
	}
	c := always
	for _, k := range end.Cases {
		c = v.and(c, v.relate(mir.Ne, x, v.constant(v.at(x).typ, k)))
	}
	return c
}

// A walk follows the paths of one iteration of the current loop until goal gives
// a node for an edge. A path that passes the rank limit or goes round gives miss.
// One that leaves the loop, or gives none, is of no account.
type walk struct {
	limit int32
	miss  id
	goal  func(*mir.Edge) id
}

// gate returns the choice, by the branches from a block on, among the nodes that a walk finds.
func (v *Vectorizer) gate(from mir.BlockID, limit int32, miss id, goal func(*mir.Edge) id) id {
	v.stamp++
	return v.walkBlock(&walk{limit, miss, goal}, from)
}

func (v *Vectorizer) walkBlock(w *walk, b mir.BlockID) id {
	if v.blocks[b].stamp == v.stamp || v.reason != "" {
		return v.blocks[b].gated
	}
	result := none
	// differs takes in what lies along an edge, and reports whether a condition must tell it from what came so far.
	differs := func(n id) bool {
		if result == none {
			result = n
		}
		return n != none && n != result
	}
	if edges := v.f.Blocks[b].End.Edges; v.flow.LoopOf(b) == v.inner[v.level].loop {
		for i := range slices.Backward(edges) {
			if n := v.walkEdge(w, &edges[i]); differs(n) {
				result = v.choose(v.taken(b, i), n, result)
			}
		}
	} else {
		for _, exit := range slices.Backward(v.inner[v.blocks[b].inner].exits) {
			if n := v.walkEdge(w, &v.f.Blocks[exit.from].End.Edges[exit.edge]); differs(n) {
				result = v.byExit(exit, n, result)
			}
		}
	}
	v.blocks[b].stamp, v.blocks[b].gated = v.stamp, result
	return result
}

func (v *Vectorizer) walkEdge(w *walk, e *mir.Edge) id {
	l := &v.inner[v.level]
	if n := w.goal(e); n != none || !v.flow.InLoop(l.loop, e.To) {
		return n
	}
	if e.To == l.header || v.flow.Rank(e.To) >= w.limit {
		return w.miss
	}
	return v.walkBlock(w, e.To)
}

// use returns the node of a value, as the current loop sees it.
func (v *Vectorizer) use(x mir.Value) id {
	if v.source.Invariant(x) {
		return v.before(x)
	}
	return v.outOf(v.nodeOf[x])
}

// before returns the node of a value from before the loop.
func (v *Vectorizer) before(x mir.Value) id {
	in := &v.f.Instrs[x]
	switch {
	case in.Type.IsVector():
		return v.refuse(holdsVectorLoop)
	case in.Op == mir.Const:
		return v.constant(in.Type, in.Imm)
	}
	return v.intern(key{op: outside, typ: in.Type, imm: int64(x)})
}

// instr returns the node of an instruction in the loop.
func (v *Vectorizer) instr(in *mir.Instr) id {
	var x [4]id
	for i, arg := range in.Args {
		x[i] = v.use(arg)
	}
	if v.reason != "" {
		return none
	}
	t := in.Type
	switch in.Op {
	case mir.Const, mir.SlotAddr, mir.DataAddr:
		return v.intern(key{op: in.Op, typ: t, imm: in.Imm})
	case mir.Neg:
		return v.binary(mir.Sub, v.constant(t, 0), x[0])
	case mir.Not:
		return v.binaryImm(mir.Xor, x[0], -1)
	case mir.RotL, mir.RotR:
		left, right := x[1], v.binary(mir.Sub, v.constant(t, 0), x[1])
		if in.Op == mir.RotR {
			left, right = right, left
		}
		return v.binary(mir.Or, v.binary(mir.Shl, x[0], left), v.binary(mir.ShrU, x[0], right))
	case mir.DivS, mir.DivU, mir.RemS, mir.RemU:
		return v.divide(in.Op, x[0], x[1])
	case mir.Cmp:
		return v.choose(v.relate(in.Cond, x[0], x[1]), v.constant(t, 1), v.constant(t, 0))
	case mir.Mask:
		return v.choose(v.relate(in.Cond, x[0], x[1]), v.constant(t, -1), v.constant(t, 0))
	case mir.Select:
		return v.choose(v.relate(in.Cond, x[0], x[1]), x[2], x[3])
	case mir.Check:
		v.require(v.relate(in.Cond, x[0], x[1]))
		return none
	}
	switch in.Op.Info().Form {
	case mir.Loads:
		return v.load(in, x[0])
	case mir.Stores:
		v.store(in, x[0], x[1])
		return none
	case mir.Convert:
		return v.convert(in.Op, t, x[0])
	case mir.Binary:
		return v.binary(in.Op, x[0], x[1])
	}
	return v.make(in.Op, t, x[0])
}
