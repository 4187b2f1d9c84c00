package screen

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Static is a static value, before and after it was copied.
type Static struct {
	Path      string
	Type      *core.Type
	Original  unsafe.Pointer // the caller's value, which keeps all that it reaches alive
	Flattened bool           // whether that is in words, and not in its layout in memory
	Pieces    []Piece
}

// Piece is the snapshot of a part of a value. Only one with sums has more than one, or a Word other than 0.
type Piece struct {
	Word    int
	Objects []core.Data
}

// Loss says that a copy differs from its original in a way that can be seen, as a map, channel or interface in it has become nil.
type Loss struct {
	Refusal
	Host int // the host function that would see it, or a negative number if it is no host
}

// maxWatched is the size in bytes of the largest field that is looked at after each host call.
const maxWatched = 256

// New returns the screen of an entry, or nil if it needs none. The program must be valid.
func New(p *core.Program, entry int, statics []Static) (*Screen, []Loss) {
	if !slices.ContainsFunc(statics, func(s Static) bool { return strings.Contains(s.Path, ".") || hasMemory(s.Type) }) {
		return nil, nil
	}
	b := planner{places: places{flows: analyze(p, entry), known: map[placeKey]*place{}}, staticFields: map[recordField]bool{}}
	f := b.funcs[entry]
	for i, name := range f.ParamNames {
		v := f.Params()[i]
		b.addParam(name, b.of(f.Types[v], &f.values[v]), statics)
	}
	for _, r := range b.results {
		b.screen.results = append(b.screen.results, param{r.host, r.word, b.of(r.typ, r.class)})
	}
	for i, c := range b.externs {
		if e := p.Externs[i]; c != nil {
			b.screen.externs = append(b.screen.externs, param{name: e.Name, place: b.of(e.Type, c)})
		}
	}
	for _, box := range b.boxes {
		b.screen.boxes = append(b.screen.boxes, box.Name)
	}
	losses := append(b.findLosses(), b.findUnscreened()...)
	b.findConflicts()
	return b.finish(), losses
}

// hasMemory reports whether a value of type t has a pointer other than a string's.
func hasMemory(t *core.Type) bool {
	t = withoutArrays(t)
	for i := range t.NumFields() {
		if hasMemory(t.Field(i).Type) {
			return true
		}
	}
	return t.Kind().IsNilable() && t.Kind() != op.String
}

type planner struct {
	places
	screen       Screen
	statics      []placedStatic
	staticFields map[recordField]bool
}

type placedStatic struct {
	Static
	place *place
	field *field // nil if it is a whole parameter
}

func (s *placedStatic) original() value { return value{s.Original, s.Flattened} }

// appendExtents appends the memory of the original that a goal wants.
func (s *placedStatic) appendExtents(list extents, w *walker, g goal) extents {
	w.walk(s.place, s.original(), g, func(view *place, r run) { list = append(list, newExtent(view.elem, r, s.Path)) })
	return list
}

func (b *planner) addParam(name string, root *place, statics []Static) {
	for _, s := range statics {
		steps := strings.Split(s.Path, ".")
		if steps[0] != name {
			continue
		} else if len(steps) == 1 {
			if root.typ.Equal(s.Type) {
				b.statics = append(b.statics, placedStatic{s, root, nil})
			}
			return
		}
		root = b.addField(s, root, steps[1:])
	}
	b.screen.params = append(b.screen.params, param{name, b.screen.words, root})
	b.screen.words += root.typ.NumWords()
}

// addField returns the place of a parameter without the field that the names select. If
// there is no such field, or it is static already, the specializer will refuse the request.
func (b *planner) addField(s Static, root *place, names []string) *place {
	f := &field{path: s.Path, route: route{word: b.screen.words}}
	root = root.copyForPath()
	p := root
	for n, name := range names {
		for p.typ.Kind() == op.Ref {
			p.elem = p.elem.copyForPath()
			p, f.route = p.elem, f.toTarget()
		}
		i := fieldIndex(p.typ, name)
		if i < 0 || p.parts[i] == nil {
			return root
		}
		f.route = f.toPart(p.typ, i)
		if n < len(names)-1 {
			p.parts[i] = p.parts[i].copyForPath()
			p = p.parts[i]
			continue
		}
		f.place, p.parts[i] = p.parts[i], nil
		b.staticFields[recordField{p.typ, i}] = true
		f.watched = b.mayWatch(f, p)
	}
	if !f.place.typ.Equal(s.Type) || s.Type.NumWords() == 0 {
		return root
	}
	for _, part := range s.Pieces {
		segment := (&core.Program{Data: part.Objects}).Segment()
		f.pieces = append(f.pieces, piece{part.Word, part.Objects[0].Type, segment.Load(), len(segment.Addresses)})
	}
	b.screen.fields, b.statics = append(b.screen.fields, f), append(b.statics, placedStatic{s, f.place, f})
	return root
}

func fieldIndex(t *core.Type, name string) int {
	for i := 0; t.Kind() != op.Array && i < t.NumFields(); i++ {
		if t.Field(i).Name == name || t.Kind() == op.Tuple && strconv.Itoa(i) == name {
			return i
		}
	}
	return -1
}

// mayWatch reports whether a host could change a field of a record, and the program would not notice.
// One without views that the program may write, or hand to a host, is read from the caller's memory.
func (b *planner) mayWatch(f *field, record *place) bool {
	t := f.place.typ
	if len(f.offsets) == 0 || t.Size() > maxWatched {
		return false
	}
	return t.HasPointers() || (f.place.all|record.own)&written == 0 &&
		!slices.ContainsFunc(b.sinks, func(s sink) bool { return s.host >= 0 && hasMemory(s.typ) })
}

func (b *planner) staticPlaces() []*place {
	var roots []*place
	for _, s := range b.statics {
		roots = append(roots, s.place)
	}
	return reachable(roots, (*place).next)
}

// findLosses looks in the original values for the opaque pointers that each sink may show.
func (b *planner) findLosses() (losses []Loss) {
	all, classes := b.staticPlaces(), map[*class]bool{}
	if !slices.ContainsFunc(all, func(p *place) bool { return isLost(p.typ) }) {
		return nil
	}
	for _, p := range all {
		classes[p.class] = true
	}
	w, done := walkers.Get().(*walker), map[sink]bool{}
	defer w.release()
	for _, to := range b.sinks {
		to.class = to.class.find()
		if done[to] || !b.markShown(to, classes, b.staticFields) {
			continue
		}
		done[to] = true
		propagate(all)
		for _, s := range b.statics {
			lost := false
			w.walk(s.place, s.original(), shownOpaque, func(*place, run) { lost = true })
			if lost {
				losses = append(losses, Loss{Refusal{s.Path, b.lossError(to)}, to.host})
			}
		}
		for _, p := range all {
			p.wanted, p.leads = 0, 0
		}
	}
	return losses
}

func (b *planner) lossError(to sink) error {
	witness := "the program"
	if to.host == returned || to.host == Stored {
		witness = "the caller"
	} else if to.host >= 0 {
		witness = "the host function " + b.program.Hosts[to.host].Name
	}
	return errors.New("it holds a map, channel or interface, which is nil in its copy, and " + witness + " could see that: make only its other fields static")
}

// findConflicts wants each view of a static value that may conflict with one of an argument, and that one too.
func (b *planner) findConflicts() {
	var roots []*place
	for _, p := range slices.Concat(b.screen.params, b.screen.results, b.screen.externs) {
		roots = append(roots, p.place)
	}
	static, dynamic := b.staticPlaces(), reachable(roots, (*place).nextInGo)
	for _, d := range dynamic {
		if !d.visitsMemory() {
			continue
		}
		conflicts := func(s shape, u use) bool {
			found := u.conflicts(d.elem.all) && s.mayOverlap(shapeBehind(d.typ))
			if found {
				d.wanted |= dynamicMemory
			}
			return found
		}
		for _, s := range static {
			if s.visitsMemory() && conflicts(shapeBehind(s.typ), s.elem.all) {
				s.wanted |= staticMemory
			}
		}
		for _, f := range b.screen.fields {
			if len(f.offsets) > 0 && !d.onPath && conflicts(shapeOf(f.place.typ, false), f.place.all) {
				f.shared = true
			}
		}
	}
	b.findExposed(static, dynamic)
	propagate(append(static, dynamic...))
}

func (b *planner) finish() *Screen {
	s := b.screen
	w := walkers.Get().(*walker)
	defer w.release()
	for _, static := range b.statics {
		m := &s.memory
		if static.field != nil {
			m = &static.field.memory
		}
		m.originals, m.exposed = static.appendExtents(m.originals, w, staticMemory), static.appendExtents(m.exposed, w, exposedMemory)
		m.originals.sort()
	}
	isHarmless := func(p param) bool { return p.place.leads&dynamicMemory == 0 }
	s.params, s.results = slices.DeleteFunc(s.params, isHarmless), slices.DeleteFunc(s.results, isHarmless)
	s.externs = slices.DeleteFunc(s.externs, isHarmless)
	if len(s.fields)+len(s.exposed) == 0 && (len(s.params)+len(s.results)+len(s.externs) == 0 || len(s.originals) == 0) {
		return nil
	}
	s.planQuick()
	return &s
}
