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
// If the recording saw it at the address of one of those, it guards instead that base is sp-2, and
// from there on base stands for that. Each way is a guess; if both are refuted, the stores are flushed first.

// An access is a load or store that must be told from the deferred stores.
type access struct {
	op    *trace.Op // nil for one that a merge makes
	guess guess     // for one that a merge makes
}

// An unresolved alias is what an access panics with when no guard can settle it.
type unresolvedAlias struct{ cell cell }

// separate guards that an address overlaps no deferred store but at its own location, and returns the address to use.
func (m *memory) separate(address *term, a access) *term {
	if address.virtual {
		return address
	}
	at, class := locate(address), m.classes.of(address)
	if m.find(at) >= 0 {
		return address // It was separated when it was stored to, and so were those that came later.
	}
	var done []group
	for i, c := range m.cells {
		if c.address.virtual || c.group == at.group || !c.class.overlaps(class) || slices.Contains(done, c.group) {
			continue
		}
		done = append(done, c.group)
		others := slices.DeleteFunc(slices.Clone(m.cells[i:]), func(d cell) bool { return d.group != c.group || !d.class.overlaps(class) })
		if m.located(c.address) != c.location || m.settleAlias(address, others, a) {
			m.relocate()
			return m.separate(m.address(address), a)
		}
	}
	return address
}

// settleAlias settles whether an address overlaps the cells of one group, and reports whether it has joined the two groups.
func (m *memory) settleAlias(address *term, others []cell, a access) (joined bool) {
	if a.op == nil {
		m.guardApart(address, others, a.guess)
		return false
	}
	g := guess{kind: aliasing, site: m.site, other: others[0].origin}
	x, y, likely := m.candidate(address, a.op, others)
	switch refuted := m.hints.refuted[g]; {
	case x != nil && (refuted == 0 && likely || refuted == 1 && !likely):
		m.guardEqual(x, y, g)
		return true
	case refuted == 0 || refuted == 1 && likely:
		m.guardApart(address, others, g)
		return false
	}
	panic(unresolvedAlias{others[0]})
}

// candidate returns two terms whose equality would put an address in the group of
// other cells, or nil. It reports whether the samples suggest that they are equal.
func (m *memory) candidate(address *term, o *trace.Op, others []cell) (x, y *term, likely bool) {
	at, first := locate(address), others[0]
	if first.origin == nil {
		return nil, nil, false
	}
	distance := int64(o.Sample - first.origin.Sample) // of the access from the first cell
	if at.indexed && first.indexed && at.base == first.base {
		low, high := hull(others)
		size, gap := element(address).typ.Elem().Size(), distance-(at.offset-first.offset)
		if gap%size != 0 {
			return nil, nil, false
		}
		likely = low <= first.offset+distance && first.offset+distance <= high
		if at.index == nil || first.index != nil && first.index.id > at.index.id {
			return first.index, m.plus(m.orZero(at.index), -gap/size), likely
		}
		return at.index, m.plus(m.orZero(first.index), gap/size), likely
	}
	if at.indexed && first.indexed {
		x, y, likely = at.base, first.base, o.SampleView == first.origin.SampleView
	} else {
		i := max(0, slices.IndexFunc(others, func(c cell) bool { return c.origin != nil && c.origin.Sample == o.Sample }))
		x, y, likely = extent(address), extent(others[i].address), others[i].origin.Sample == o.Sample
		if address.op != op.Field || others[i].address.op != op.Field {
			x, y = address, others[i].address
		}
	}
	if x.isConstant() || !y.isConstant() && y.id > x.id {
		x, y = y, x
	}
	if x.typ != y.typ || x == y || x.isConstant() {
		return nil, nil, false
	}
	return x, y, likely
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

// guardApart guards that an address overlaps none of the cells of one group.
func (m *memory) guardApart(address *term, others []cell, g guess) {
	at, first := locate(address), others[0]
	switch {
	case at.indexed && first.indexed && at.base == first.base:
		// The access's index, less that of the lowest cell, must not be below the number of elements from there to the highest.
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, c := range others {
			_, i := element(c.address).args[1].affine()
			low, high = min(low, i), max(high, i)
		}
		distance := m.sum(element(address).args[1], m.plus(m.orZero(first.index), low), -1)
		m.guard(m.not(m.test(below, distance, m.number(core.I64, high-low+1))), g)
	case at.indexed && first.indexed:
		m.guard(m.test(op.Apart, at.base, first.base), g)
	case first.indexed && address.op != op.Field:
		m.guard(m.test(op.Apart, address, first.base), g)
	default:
		for _, c := range others {
			m.guard(m.test(op.Apart, extent(address), extent(c.address)), g)
		}
	}
}

// relocate states the addresses of the deferred stores anew, after two terms have been found equal.
func (m *memory) relocate() {
	cells := slices.Clone(m.cells)
	for i := range cells {
		if c := &cells[i]; !c.address.virtual {
			c.address = m.address(c.address)
			c.location, c.class = locate(c.address), m.classes.of(c.address)
		}
	}
	m.cells = cells
}

// located returns the location that an address has under the facts in scope. It adds no code.
func (m *memory) located(address *term) location {
	var restate func(t *term) *term
	restate = func(t *term) *term {
		t = m.resolve(t)
		switch t.op {
		case op.Field:
			return m.resolve(m.rebuild(t, restate(t.args[0])))
		case op.Index:
			return m.resolve(m.rebuild(t, restate(t.args[0]), m.resolve(t.args[1])))
		}
		return t
	}
	return locate(restate(address))
}
