package slp

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	maxEntries = 4 // of a block whose parameters are packed; each may need a vector built
	lookAhead  = 2 // how many operands deep two scalars are compared, to choose the order of operands that commute
)

// A grower follows the operands of seeds, depth first, and adds a node for each bundle that it meets.
type grower struct {
	e     *ssa.Editor
	order *order
	g     *graph
	seed  *bundle
}

// A site is where a vector is needed: just before an instruction of a block, or at its end.
type site struct {
	block  mir.BlockID
	before mir.Value
}

func grow(e *ssa.Editor, o *order, g *graph, seeds []bundle) {
	w := grower{e: e, order: o, g: g}
	for i := range seeds {
		w.seed = &seeds[i]
		if w.canPack(w.seed) {
			w.pack(w.seed)
		}
	}
}

// operand returns the node for a bundle that is needed at a site, and what the nodes that this adds would save.
//
// A pack that saves less than building its bundle would is taken back, with all that it led to. Its lanes are not
// tried again, so that no scalar is visited twice.
func (w *grower) operand(b *bundle, at site) (n nodeID, gain int) {
	e, g := w.e, w.g
	home := homeOf(e, b, at.block)
	if known := g.find(b, home); known != 0 && g.at(known).kind != shuffled {
		return known, 0
	}
	if sources := w.sourcesOf(b, at); sources != nil {
		return g.add(node{bundle: *b, kind: shuffled, block: at.block, operands: sources}), -weight(e, at.block)
	}
	builds, start := -weight(e, home)*buildCost(e, b), g.end()
	if sorted := w.sorted(b); w.canPack(&sorted) {
		n, gain = w.pack(&sorted)
		if sorted != *b {
			n, gain = g.add(node{bundle: *b, kind: shuffled, block: at.block, operands: []nodeID{n, n}}), gain-weight(e, at.block)
		}
		if gain >= builds {
			return n, gain
		}
		g.truncate(start)
	}
	return g.add(node{bundle: *b, kind: built, block: home}), builds
}

// sorted returns a bundle of loads in the order of their offsets, and any other as it is.
func (w *grower) sorted(b *bundle) bundle {
	sorted := *b
	if w.e.Instr(b.values[0]).Op.Info().Form == mir.Loads {
		slices.SortStableFunc(sorted.lanes(), func(x, y mir.Value) int { return cmp.Compare(w.e.Instr(x).Imm, w.e.Instr(y).Imm) })
	}
	return sorted
}

// sourcesOf returns the packs that one shuffle would take the lower and the upper half of a bundle from, or nil.
func (w *grower) sourcesOf(b *bundle, at site) []nodeID {
	g := w.g
	halves := [2]nodeID{g.scalars[b.values[0]].pack, g.scalars[b.values[b.count-1]].pack}
	if halves[0] != halves[1] && typeOf(w.e.F, b).Size() > 16 {
		return nil
	}
	for i, v := range b.lanes() {
		n := halves[2*i/b.count]
		source := g.at(n)
		late := source.block == at.block && at.before != mir.NoValue && !w.order.before(source.last, at.before)
		if g.scalars[v].pack != n || source.count != b.count || late {
			return nil
		}
	}
	return []nodeID{halves[0], halves[1]}
}

// canPack reports whether one vector instruction or parameter can stand for the lanes of a bundle.
func (w *grower) canPack(b *bundle) bool {
	e, first := w.e, w.e.Instr(b.values[0])
	for i, v := range b.lanes() {
		in, known := e.Instr(v), w.g.scalars[v]
		if known.pack != 0 || known.barred || !alike(e.F, v, b.values[0]) || slices.Contains(b.values[:i], v) ||
			slices.ContainsFunc(in.Args, func(arg mir.Value) bool { return slices.Contains(b.lanes(), arg) }) {
			return false
		}
		if in.Op.IsAccess() && (in.Args[0] != first.Args[0] || in.Imm != first.Imm+int64(i*e.F.AccessSize(in))) {
			return false
		}
	}
	switch {
	case e.F.Blocks[first.Block].Cold || !hasVectorOp(e, b):
		return false
	case first.Op == mir.Param:
		return len(e.Entries(first.Block)) <= maxEntries
	}
	return !first.Op.IsAccess() || w.order.canSink(b, w.seed)
}

// pack adds a pack and its operands, and returns what they would save if their lanes had no other uses.
func (w *grower) pack(b *bundle) (n nodeID, gain int) {
	e, first, last := w.e, w.e.Instr(b.values[0]), w.order.lastOf(b)
	n = w.g.add(node{bundle: *b, block: first.Block, last: last})
	gain = weight(e, first.Block) * (b.count*scalarCost(first) - vectorCost(e, b))
	follow := func(operand *bundle, at site) {
		m, saved := w.operand(operand, at)
		w.g.at(n).operands, gain = append(w.g.at(n).operands, m), gain+saved
	}
	if first.Op == mir.Param {
		for _, r := range e.Entries(first.Block) {
			var passed bundle
			for _, param := range b.lanes() {
				passed.add(e.EdgeAt(r).Args[w.order.places[param].index])
			}
			follow(&passed, site{block: r.From})
		}
		return n, gain
	}
	operands := w.operandsOf(b)
	for i := range dataOperands(first) {
		follow(&operands[i], site{first.Block, last})
	}
	return n, gain
}

// operandsOf returns the bundles of operands of like instructions. Where two commute, each lane takes
// them in the order that best resembles the lane before.
func (w *grower) operandsOf(b *bundle) (operands [4]bundle) {
	f := w.e.F
	for lane, v := range b.lanes() {
		for i, arg := range dataOperands(&f.Instrs[v]) {
			operands[i].add(arg)
		}
		if lane == 0 || !f.Instrs[v].Op.Is(mir.Commutes) {
			continue
		}
		x, y := operands[0].values[lane-1:], operands[1].values[lane-1:]
		if w.likeness(x[0], y[1], lookAhead)+w.likeness(y[0], x[1], lookAhead) > w.likeness(x[0], x[1], lookAhead)+w.likeness(y[0], y[1], lookAhead) {
			x[1], y[1] = y[1], x[1]
		}
	}
	return operands
}

// likeness scores two scalars as neighbors in a vector.
func (w *grower) likeness(x, y mir.Value, depth int) int {
	const same, related = 3, 4
	f := w.e.F
	a, b := &f.Instrs[x], &f.Instrs[y]
	switch pack := w.g.scalars[x].pack; {
	case x == y || a.Op == mir.Const && b.Op == mir.Const:
		return same
	case pack != 0 && pack == w.g.scalars[y].pack:
		return related
	case !alike(f, x, y):
		return 0
	case a.Op.IsAccess() && a.Args[0] == b.Args[0] && b.Imm-a.Imm == int64(f.AccessSize(a)):
		return related
	case a.Op.IsAccess() || depth == 0:
		return 1
	}
	straight, crossed := 0, 0
	for i := range min(len(a.Args), len(b.Args)) {
		straight += w.likeness(a.Args[i], b.Args[i], depth-1)
		if a.Op.Is(mir.Commutes) {
			crossed += w.likeness(a.Args[i], b.Args[1-i], depth-1)
		}
	}
	return 1 + max(straight, crossed)
}
