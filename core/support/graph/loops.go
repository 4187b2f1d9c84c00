package graph

// Loop is a natural loop: a header and the nodes that reach one of its back
// edges without passing it.
type Loop[ID ~int32] struct {
	Header ID
	Parent int32 // the enclosing loop, or None
	Depth  int32 // 1 for an outermost loop
	Inner  bool  // whether it holds no other loop
	// Nodes holds the header, the loop's other own nodes in the order of Order,
	// and then those of the loops inside it.
	Nodes []ID

	first, size int32
}

type forest[ID ~int32] struct {
	ready       bool
	irreducible bool
	loops       []Loop[ID]
	loopOf      []int32
	outermost   []int32 // union-find over loops, while they are being found
	nodes       []ID
	stack       []ID
}

func (g *Graph[ID]) loops() *forest[ID] {
	if !g.forest.ready {
		g.findLoops()
	}
	return &g.forest
}

// findLoops takes headers from last to first, so that an inner loop is complete,
// and can be stepped over, by the time the loop around it is walked.
func (g *Graph[ID]) findLoops() {
	f := &g.forest
	f.loops, f.outermost, f.irreducible = f.loops[:0], f.outermost[:0], false
	f.loopOf = filled(f.loopOf, g.n, None)
	for i := len(g.order) - 1; i >= 0; i-- {
		header := g.order[i]
		for _, p := range g.Preds(header) {
			if g.rank[p] < int32(i) {
				continue
			}
			if g.Dominates(header, p) {
				f.stack = append(f.stack, p)
			} else {
				f.irreducible = true
			}
		}
		if len(f.stack) > 0 {
			g.walkLoop(header)
		}
	}
	g.listLoopNodes()
	f.ready = true
}

func (g *Graph[ID]) walkLoop(header ID) {
	f := &g.forest
	l := int32(len(f.loops))
	f.loops, f.outermost = append(f.loops, Loop[ID]{Header: header, Parent: None, Inner: true, size: 1}), append(f.outermost, l)
	f.loopOf[header] = l
	for len(f.stack) > 0 {
		b := f.stack[len(f.stack)-1]
		f.stack = f.stack[:len(f.stack)-1]
		inner := f.loopOf[b]
		if inner == None {
			f.loopOf[b] = l
			f.loops[l].size++
			f.stack = append(f.stack, g.Preds(b)...)
			continue
		}
		for f.outermost[inner] != inner {
			f.outermost[inner] = f.outermost[f.outermost[inner]]
			inner = f.outermost[inner]
		}
		if inner != l {
			f.outermost[inner], f.loops[inner].Parent, f.loops[l].Inner = l, l, false
			f.loops[l].size += f.loops[inner].size
			f.stack = append(f.stack, g.Preds(f.loops[inner].Header)...)
		}
	}
}

// listLoopNodes gives each loop a range of one array, with inner loops at its end.
func (g *Graph[ID]) listLoopNodes() {
	f := &g.forest
	f.nodes = sized(f.nodes, len(g.order))
	g.work = zeroed(g.work, len(f.loops))
	end, top := g.work, int32(0)
	for l := len(f.loops) - 1; l >= 0; l-- {
		loop := &f.loops[l]
		if loop.Parent == None {
			loop.first, loop.Depth = top, 1
			top += loop.size
		} else {
			end[loop.Parent] -= loop.size
			loop.first, loop.Depth = end[loop.Parent], f.loops[loop.Parent].Depth+1
		}
		end[l] = loop.first + loop.size
		loop.Nodes = f.nodes[loop.first:loop.first:end[l]]
	}
	for _, b := range g.order {
		if l := f.loopOf[b]; l != None {
			f.loops[l].Nodes = append(f.loops[l].Nodes, b)
		}
	}
	for l := range f.loops {
		f.loops[l].Nodes = f.loops[l].Nodes[:f.loops[l].size]
	}
}

// Loops returns the natural loops, each before the one that encloses it.
func (g *Graph[ID]) Loops() []Loop[ID] { return g.loops().loops }

// LoopOf returns the index of the innermost loop that holds b, or None.
func (g *Graph[ID]) LoopOf(b ID) int32 { return g.loops().loopOf[b] }

// InLoop reports whether b is in the given loop or one inside it.
func (g *Graph[ID]) InLoop(loop int32, b ID) bool {
	f := g.loops()
	inner := f.loopOf[b]
	if inner == None || inner >= loop { // A loop comes before those around it.
		return inner == loop && inner != None
	}
	l, at := &f.loops[loop], f.loops[inner].first
	return l.first <= at && at < l.first+l.size
}

// Irreducible reports whether some cycle can be entered at two nodes, and so is no natural loop.
func (g *Graph[ID]) Irreducible() bool { return g.loops().irreducible }
