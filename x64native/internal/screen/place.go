package screen

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A use is what a program does with memory, besides reading it.
type use uint8

const (
	written  use = 1 << iota
	compared     // its address is
)

// conflicts reports whether the program could tell that two pieces of memory are not the same one.
func (u use) conflicts(other use) bool { return (u|other)&written != 0 || u&other&compared != 0 }

// A goal is a reason to walk over a value.
type goal uint8

const (
	staticMemory  goal = 1 << iota // the views of a static value that may conflict with an argument
	dynamicMemory                  // and those of an argument that may conflict with a static value
	shownOpaque                    // the maps, channels and interfaces that must not have become nil
	exposedMemory                  // the views of a static value that Go may write to unseen
)

// A place stands for all the values of one type in one class. Places form a graph, as types do.
type place struct {
	typ      *core.Type
	class    *class
	own, all use      // of the value as a whole, and of that or any part of it
	parts    []*place // of a tuple, record or sum; nil for a static field in an argument
	elem     *place   // of an array, or behind a view
	held     []*place // of an interface: what it may hold, by box
	onPath   bool     // whether it is a copy, made for the way from a parameter to a static field

	wanted, leads goal // the walks that visit this view, and that visit it or something beyond it
}

// visitsMemory reports whether p is a view, in a part of a value that the program reaches, of memory that can change.
func (p *place) visitsMemory() bool {
	k := p.typ.Kind()
	return k.IsView() && k != op.String && p.typ.Elem().Size() > 0 && !p.class.unreached
}

type placeKey struct {
	typ   *core.Type
	class *class
}

// places makes the graph of places for one analysis.
type places struct {
	*flows
	known map[placeKey]*place
	views []*place // the views and interfaces whose elem or held is yet to be made
}

func (g *places) of(t *core.Type, c *class) *place {
	p := g.inline(t, c.find())
	for len(g.views) > 0 {
		view := g.views[len(g.views)-1]
		g.views = g.views[:len(g.views)-1]
		if view.typ.Kind() != op.Interface {
			view.elem = g.inline(view.typ.Elem(), view.class)
			continue
		}
		for _, b := range g.boxes {
			view.held = append(view.held, g.inline(b.Type, b.find()))
		}
	}
	return p
}

// inline makes a place and its parts, but not what lies behind views, so that it meets no cycle.
func (g *places) inline(t *core.Type, c *class) *place {
	key := placeKey{t, c}
	if p := g.known[key]; p != nil {
		return p
	}
	p := &place{typ: t, class: c}
	g.known[key] = p
	if slices.ContainsFunc(c.written, withoutArrays(t).Equal) {
		p.own |= written
	}
	if slices.ContainsFunc(c.compared, withoutArrays(t).Equal) {
		p.own |= compared
	}
	p.all = p.own
	switch {
	case t.Kind().IsView(), t.Kind() == op.Interface:
		g.views = append(g.views, p)
	case t.Kind() == op.Array:
		p.elem = g.inline(t.Elem(), c)
		p.all |= p.elem.all
	default:
		for i := range t.NumFields() {
			if key := (recordField{t, i}); hasFields(t) && g.fields[key] == nil {
				g.fields[key] = &class{unreached: true}
			}
			part := g.inline(t.Field(i).Type, g.part(t, i, c).find())
			p.parts, p.all = append(p.parts, part), p.all|part.all
		}
	}
	return p
}

// copyForPath returns p if it is on a path already, and otherwise a copy that can be changed.
func (p *place) copyForPath() *place {
	if p.onPath {
		return p
	}
	own := *p
	own.parts, own.onPath = slices.Clone(p.parts), true
	return &own
}

// next returns the places that p holds or points to, among which may be nil.
func (p *place) next() []*place {
	if p.elem != nil {
		return []*place{p.elem}
	}
	return p.parts
}

// nextInGo is next for a value that is no copy, and so still has what its interfaces hold.
func (p *place) nextInGo() []*place {
	if p.held != nil {
		return p.held
	}
	return p.next()
}

// reachable returns the roots and all the places that they lead to.
func reachable(roots []*place, next func(*place) []*place) (all []*place) {
	seen := map[*place]bool{nil: true}
	add := func(places []*place) {
		for _, p := range places {
			if !seen[p] {
				seen[p], all = true, append(all, p)
			}
		}
	}
	add(roots)
	for i := 0; i < len(all); i++ {
		add(next(all[i]))
	}
	return all
}

// propagate sets what each place leads to.
func propagate(all []*place) {
	for changed := true; changed; {
		changed = false
		for _, p := range slices.Backward(all) {
			leads := p.leads | p.wanted
			for _, next := range p.nextInGo() {
				if next != nil {
					leads |= next.leads
				}
			}
			changed, p.leads = changed || leads != p.leads, leads
		}
	}
}

// A shape is what a view shows: one value, or a run of them.
type shape struct {
	typ *core.Type
	run bool
}

func shapeBehind(view *core.Type) shape { return shapeOf(view.Elem(), view.Kind() != op.Ref) }

func shapeOf(t *core.Type, run bool) shape {
	return shape{withoutArrays(t), run || t.Kind() == op.Array}
}

// mayOverlap reports whether Go code that does not use package unsafe can make the two share memory.
func (s shape) mayOverlap(other shape) bool { return s.mayLieIn(other) || other.mayLieIn(s) }

func (s shape) mayLieIn(outer shape) bool {
	if s.typ.Kind() == outer.typ.Kind() && s.typ.Size() == outer.typ.Size() && (!s.run || outer.run) {
		return true
	}
	for i := 0; s.typ.Size() <= outer.typ.Size() && i < outer.typ.NumFields(); i++ {
		if s.mayLieIn(shapeOf(outer.typ.Field(i).Type, false)) {
			return true
		}
	}
	return false
}

// markShown wants, among the places of static values, the opaque pointers that a sink may show. It reports whether there are any.
// The classes of fields tell nothing of one value, so a static value counts only from where
// it is known to enter the sink: as all of it, in a field that the program has set, or in a copy of an argument's struct.
func (g *places) markShown(s sink, static map[*class]bool, fields map[recordField]bool) (found bool) {
	type step struct {
		place              *place
		isStatic, inCaller bool
	}
	root := g.of(s.typ, s.class)
	seen := map[step]bool{}
	for work := []step{{root, static[root.class], false}}; len(work) > 0; work = work[1:] {
		at := work[0]
		if seen[at] || !at.place.typ.HasPointers() {
			continue
		}
		seen[at] = true
		if p := at.place; at.isStatic && static[p.class] && isLost(p.typ) {
			p.wanted, found = p.wanted|shownOpaque, true
		}
		for i, next := range at.place.next() {
			to := step{next, at.isStatic || static[next.class] && next.class.stored, at.inCaller}
			if at.place.typ.Kind().IsView() {
				to.inCaller = !next.class.local
			} else if fields[recordField{at.place.typ, i}] && !at.inCaller {
				to.isStatic = true
			}
			work = append(work, to)
		}
	}
	return found
}
