package specialize

// A guest's return uncovers a frame whose counters are unknown. They are tested
// against those that calls have left behind; any others are interpreted.

import "slices"

// maxViewTests is the most views that one is compared with in turn. Past that, interpreting is quicker.
const maxViewTests = 64

// resumptions is what a unit has learned of how guest calls return.
type resumptions struct {
	saved   []*topFrame
	seen    map[string]bool
	testers []*version
}

// leaveBehind notes a frame that the guest may return to. There can be only about as many as it has instructions.
func (u *unit) leaveBehind(top *topFrame) {
	iter := u.interpreter()
	if !top.static() || iter == nil || len(u.resumptions.saved) > counterTrips+iter.loop.earners {
		return
	}
	var b keyBuffer
	b.number(int64(top.obj.id))
	for _, n := range top.cells {
		b.value(n)
	}
	if r := &u.resumptions; !r.seen[string(b)] {
		r.seen[string(b)], r.saved = true, append(r.saved, top)
		for _, v := range r.testers {
			v.invalidate()
		}
		r.testers = nil
	}
}

// testCounter forks a path for each value that n, the top's counter i, is likely to have. This path is left with the rest.
func (u *unit) testCounter(top *topFrame, i int, n *node) {
	r, likely := &u.resumptions, top.likely
	r.testers = append(r.testers, u.current)
	if likely == nil {
		likely = r.saved
	}
	u.spend(WorkUnits, len(likely))
	var values []*node
	var groups [][]*topFrame
	index := map[string]int{}
	for _, saved := range likely {
		if value := saved.cells[i]; saved.obj == top.obj && value != nil && testable(value) {
			u.buffer = u.buffer[:0]
			u.buffer.value(value)
			g, ok := index[string(u.buffer)]
			if !ok {
				g, values, groups = len(values), append(values, value), append(groups, nil)
				index[string(u.buffer)] = g
			}
			groups[g] = append(groups[g], saved)
		}
	}
	if !n.typ.Kind().IsInt() && len(values) > maxViewTests {
		values = nil
	}
	resume, blocks := u.resumeOf(u.fn, u.block, u.next-1), u.tell(n, values)
	for g, value := range values {
		known := *top
		known.cells, known.likely = slices.Clone(top.cells), groups[g]
		known.cells[i] = value
		u.setTop(&known)
		u.pending = append(u.pending, fork{u.snapshot(resume, []*node{value}), blocks[g]})
	}
	u.out, u.split, top.likely = blocks[len(values)], true, []*topFrame{}
}
