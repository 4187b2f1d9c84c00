package region

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// An access may overlap a deferred store of its class in another group. Guards settle it, one way or the other.
//
// With stack[sp] and stack[sp+1] deferred, a load of stack[base+2] guards that base+2-sp is neither 0 nor 1.
// If the recording always saw it at one distance from those, it guards instead that base is, say, sp-2, and
// from there on base stands for that. Each way is a guess; if neither will do, the stores are flushed first.

// An access is a load or store that must be told from the deferred stores.
type access struct {
	op    *trace.Op // for one that a merge makes, a store to the cell, or nil
	guess guess     // for one that a merge makes, which can only be apart from others
}

// An unresolved alias is what a path panics with when an access may overlap a store of its own iteration, and no guard can settle it.
type unresolvedAlias struct{}

// separate guards that an address overlaps no deferred store but at its own location, and returns the address to use.
func (m *memory) separate(address *term, a access) *term {
	for steps := 0; !m.isSeparate(address, a); steps = countRewrite(steps) {
		m.relocate()
		address = m.address(address)
	}
	return address
}

// isSeparate does the work of separate until an address has to be stated anew, and reports whether none had.
func (m *memory) isSeparate(address *term, a access) bool {
	if address.virtual {
		return true
	}
	at, class := m.locate(address), m.classes.of(address)
	if m.find(at) >= 0 {
		return true // It was separated when it was stored to, and so were those that came later.
	}
	done := make([]*group, 0, 8)
	for i := range m.cells {
		c := &m.cells[i]
		if !c.class.overlaps(class) || c.address.virtual || c.group == at.group || slices.Contains(done, c.group) {
			continue
		}
		done = append(done, c.group)
		others := m.others[:0]
		for j := i; j < len(m.cells); j++ {
			if d := &m.cells[j]; d.group == c.group && d.class.overlaps(class) {
				others = append(others, *d)
			}
		}
		m.others = others
		if m.located(c.address) != c.location || m.settleAlias(address, others, a) {
			return false
		}
	}
	return true
}

// separateElements guards that no deferred store is to an element of a slice.
func (m *memory) separateElements(slice *term) {
	root, _ := m.root(slice)
	first := m.intern(operation{op: op.Index, typ: m.source.RefTo(slice.typ.Elem())}, root, m.zero(core.I64))
	for _, leaf := range m.source.Leaves(slice.typ.Elem()) {
		class := m.classes.of(m.leafAddress(first, leaf))
		m.settleObjects(class)
		for _, c := range m.cells {
			if c.address.virtual || !c.class.overlaps(class) {
				continue
			}
			g, other := guess{kind: unaliased, site: m.site}, extent(c.address)
			if c.indexed {
				other = c.base
			}
			if other == root || m.hints.refuted[g] > 0 {
				m.unresolved(c.class)
				m.separateElements(slice)
				return
			}
			m.guard(m.test(op.Apart, slice, other), g)
		}
	}
}

// settleAlias settles whether an address overlaps the cells of one group, and reports whether that has changed the cells.
func (m *memory) settleAlias(address *term, others []cell, a access) (changed bool) {
	settled := true
	m.whenApart(address, others, func(cond *term) { settled = settled && m.resolve(cond) == m.boolean(true) })
	if settled {
		return false
	}
	guardApart := func(g guess) {
		m.whenApart(address, others, func(cond *term) {
			before := len(m.block.instrs)
			m.relied = m.entry
			b := m.guard(cond, g)
			if g.kind == carried && m.hints.distrustsMerges && b == m.block && len(b.instrs) > before {
				m.fail(g)
			}
			for _, c := range others {
				m.effects.guardedAgainst(c.location, b)
			}
		})
	}
	met := slices.ContainsFunc(others, func(c cell) bool { return a.op != nil && c.origin != nil && a.op.Samples.Meets(c.origin.Samples) })
	if a.guess.kind != recorded {
		// Two of the VM's own indexes into one array, such as the bases of two frames, come close sooner or later.
		if at := m.locate(address); met || at.indexed && at.base == others[0].base && !address.guest && !others[0].address.guest {
			m.fail(a.guess)
		}
		guardApart(a.guess)
		return false
	}
	seen := observe(a.op, others)
	if at := m.locate(address); at.indexed && others[0].indexed && at.base != others[0].base && others[0].origin != nil && a.op.Samples.View.End == others[0].origin.Samples.View.End {
		seen.cell, seen.steady, seen.overlaps = others[0], true, true // They are one array, which must be settled first.
	}
	same, apart := guess{kind: aliased, site: m.site}, guess{kind: unaliased, site: m.site}
	// Two of the VM's own indexes, such as the frame's base and the stack pointer, are better joined even if they never meet.
	if seen.steady && (seen.overlaps || !address.guest) && m.hints.refuted[same] == 0 {
		if x, y := m.equation(address, a.op, seen); x != nil {
			m.guardOneArray(x, y, a.op.Samples.View == seen.cell.origin.Samples.View, same)
			return true
		}
	}
	if (seen.cell.recent && !seen.overlaps || !met) && m.hints.refuted[apart] == 0 {
		guardApart(apart)
		return false
	}
	m.unresolved(others[0].class)
	return true
}

// guardOneArray is guardEqual, except that x may be a part of the slice y that reaches to the end of its capacity.
// A stack that grows by append has another length, and a frame that is cut from the stack has another start too.
func (m *memory) guardOneArray(x, y *term, sameStart bool, g guess) {
	if x.kind() != op.Slice {
		m.guardEqual(x, y, g)
		return
	}
	m.relied = m.entry
	low, length, limit := m.zero(core.I64), m.length(x), m.capacity(y)
	if sameStart {
		m.guard(m.and(m.test(op.Same, x, y), m.test(op.Eq, m.capacity(x), limit)), g)
	} else {
		low = m.sum(limit, m.capacity(x), -1)
		m.guard(m.test(below, low, limit), g)
		m.guard(m.test(op.Same, x, m.reslice(x.typ, y, low, limit, limit)), g)
	}
	m.equate(m.relied, x, m.reslice(x.typ, y, low, m.sum(low, length, 1), limit))
}

// An observation is what the samples say of an access and a group of cells.
type observation struct {
	cell     cell  // the one that says most
	distance int64 // of the access from that
	steady   bool  // whether it was always at that distance
	overlaps bool  // whether it ever was among the cells
}

// observe compares the samples of an access with those of the stores to some cells. The samples of a store
// that was made before a merge may be of runs that took another path to the access, so a recent one is preferred.
func observe(o *trace.Op, others []cell) (best observation) {
	low, high := hull(others)
	rank := func(seen observation) uint64 {
		return 4*trace.Bit(seen.cell.recent).Bits + 2*trace.Bit(seen.steady).Bits + trace.Bit(seen.steady && seen.distance == 0).Bits
	}
	for _, c := range slices.Backward(others) {
		if c.origin == nil {
			continue
		}
		distances := o.Samples.Distances(c.origin.Samples)
		if len(distances) == 0 {
			continue
		}
		seen := observation{cell: c, distance: distances[0], steady: slices.Min(distances) == slices.Max(distances)}
		seen.overlaps = slices.ContainsFunc(distances, func(d int64) bool { return low <= c.offset+d && c.offset+d <= high })
		if best.cell.origin == nil || rank(seen) > rank(best) {
			best = seen
		}
		if best.cell.recent {
			break
		}
	}
	return best
}

// equation returns two terms whose equality puts an address in the group of a cell, as it was seen to be, or nil. The first is the younger, or a part of the second.
func (m *memory) equation(address *term, o *trace.Op, seen observation) (x, y *term) {
	at, c := m.locate(address), seen.cell
	switch {
	case at.indexed && c.indexed && at.base == c.base:
		size, gap := element(address).typ.Elem().Size(), seen.distance-(at.offset-c.offset)
		if gap%size != 0 {
			return nil, nil
		}
		if at.index == nil || c.index != nil && c.index.id > at.index.id {
			return c.index, m.plus(m.orZero(at.index), -gap/size)
		}
		return at.index, m.plus(m.orZero(c.index), gap/size)
	case at.indexed && c.indexed && o.Samples.View == c.origin.Samples.View:
		x, y = at.base, c.base
	case at.indexed && c.indexed && o.Samples.View.End == c.origin.Samples.View.End:
		x, y = at.base, c.base
		if o.Samples.View.Start < c.origin.Samples.View.Start {
			x, y = y, x
		}
		if x.typ != y.typ || x.isConstant() {
			return nil, nil
		}
		return x, y
	case seen.distance != 0:
		return nil, nil
	case address.op == op.Field && c.address.op == op.Field:
		x, y = address.args[0], c.address.args[0]
	default:
		x, y = address, c.address
	}
	if x.isConstant() || !y.isConstant() && y.id > x.id {
		x, y = y, x
	}
	if x.typ != y.typ || x == y || x.isConstant() {
		return nil, nil
	}
	return x, y
}

func (m *memory) orZero(index *term) *term {
	if index == nil {
		return m.zero(core.I64)
	}
	return index
}

// mentions reports whether t is part, or is computed from it.
func mentions(t, part *term) bool {
	return t == part || t.id > part.id && !t.pinned && slices.ContainsFunc(t.args, func(arg *term) bool { return mentions(arg, part) })
}

// hull returns the least and the greatest offset of some cells.
func hull(cells []cell) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	for _, c := range cells {
		low, high = min(low, c.offset), max(high, c.offset)
	}
	return low, high
}

// extent returns a ref to the record of a field, or else the address itself.
func extent(address *term) *term {
	if address.op == op.Field {
		return address.args[0]
	}
	return address
}

// whenApart visits the conditions under which an address overlaps none of the cells of one group.
func (m *memory) whenApart(address *term, others []cell, visit func(cond *term)) {
	at, first := m.locate(address), others[0]
	switch {
	case at.indexed && first.indexed && at.base == first.base:
		// The access's index, less that of the lowest cell, must not be below the number of elements from there to the highest.
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, c := range others {
			_, i := element(c.address).args[1].affine()
			low, high = min(low, i), max(high, i)
		}
		distance := m.sum(element(address).args[1], m.plus(m.orZero(first.index), low), -1)
		visit(m.not(m.test(below, distance, m.number(core.I64, high-low+1))))
	case at.indexed && first.indexed:
		visit(m.test(op.Apart, at.base, first.base))
	case first.indexed && address.op != op.Field, first.indexed && first.address.op != op.Field:
		visit(m.test(op.Apart, address, first.base))
	default:
		for _, c := range others {
			visit(m.test(op.Apart, extent(address), extent(c.address)))
		}
	}
}

// relocate states the addresses of the deferred stores anew, after two terms have been found equal.
func (m *memory) relocate() {
	for i, c := range m.cells {
		if c.address.virtual {
			continue
		}
		if address := m.address(c.address); address != c.address {
			m.own()
			m.cells[i] = cell{m.locate(address), address, c.value, m.classes.of(address), c.origin, c.recent}
		}
	}
}

// located returns the location that an address has under the facts in scope. It adds no code.
func (m *memory) located(address *term) location {
	var restate func(t *term) *term
	restate = func(t *term) *term {
		t = m.resolve(t)
		switch t.op {
		case op.Field:
			return m.resolve(m.rebuild(t, append([]*term{restate(t.args[0])}, t.args[1:]...)...))
		case op.Index:
			return m.resolve(m.reindex(t, restate(t.args[0]), m.resolve(t.args[1])))
		}
		return t
	}
	return m.locate(restate(address))
}
