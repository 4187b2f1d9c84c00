package callstack

// A guest's return uncovers a frame whose counters are unknown. They are tested
// against those that calls have left behind; any others are interpreted.

import (
	"slices"

	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// maxViewTests is the most views that one is compared with in turn. Past that, interpreting is quicker.
const maxViewTests = 64

// spareReturns is how many return addresses are noted beyond one for each guest instruction seen so far.
const spareReturns = 16

// resumptions is what a tracker has learned of how guest calls return.
type resumptions struct {
	saved   []*partial.TopFrame
	seen    map[string]bool
	testers []*draft.Version
}

// noteReturnAddress notes a frame that the guest may return to. There can be only about as many as it has instructions.
func (tr *Tracker) noteReturnAddress(top *partial.TopFrame) {
	iter := tr.path.Interpreter()
	if !top.Static() || iter == nil || len(tr.resumptions.saved) > spareReturns+iter.Loop.Productive {
		return
	}
	var b partial.KeyBuffer
	b.Number(int64(top.Object.ID))
	for _, n := range top.Cells {
		b.Value(n)
	}
	if r := &tr.resumptions; !r.seen[string(b)] {
		r.seen[string(b)], r.saved = true, append(r.saved, top)
		for _, v := range r.testers {
			v.Invalidate()
		}
		r.testers = nil
	}
}

// testCounter forks a path for each value that n, the top's counter i, is likely to have. This path is left with the rest.
func (tr *Tracker) testCounter(top *partial.TopFrame, i int, n *partial.Value) {
	r, likely := &tr.resumptions, top.Likely
	r.testers = append(r.testers, tr.path.Current)
	if likely == nil {
		likely = r.saved
	}
	tr.drafts.Meter.Spend(budget.WorkUnits, len(likely))
	var values []*partial.Value
	var groups [][]*partial.TopFrame
	index := map[string]int{}
	for _, saved := range likely {
		if value := saved.Cells[i]; saved.Object == top.Object && value != nil && draft.Testable(value) {
			tr.buffer = tr.buffer[:0]
			tr.buffer.Value(value)
			g, ok := index[string(tr.buffer)]
			if !ok {
				g, values, groups = len(values), append(values, value), append(groups, nil)
				index[string(tr.buffer)] = g
			}
			groups[g] = append(groups[g], saved)
		}
	}
	if !n.Type.Kind().IsInt() && len(values) > maxViewTests {
		values = nil
	}
	resume, blocks := tr.path.After(), tr.path.Discriminate(n, values)
	for g, value := range values {
		known := *top
		known.Cells, known.Likely = slices.Clone(top.Cells), groups[g]
		known.Cells[i] = value
		tr.setTop(&known)
		tr.path.ForkAt(resume, []*partial.Value{value}, blocks[g])
	}
	tr.path.Out, tr.path.Split, top.Likely = blocks[len(values)], true, []*partial.TopFrame{}
}
