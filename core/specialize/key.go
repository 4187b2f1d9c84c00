package specialize

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A key is a variable, part of one, or a cell, whose static value tells versions apart.
type key struct {
	name  string
	typ   *core.Type
	marks mark
	named bool // whether a directive names it
	lead  bool // whether it says where in the guest program the loop is
	stack bool // whether it is the frames of its object
	location
}

// A location is part of a live value or, if obj is set, a cell.
type location struct {
	index  int // among a point's live values; -1 for nowhere
	path   []int
	obj    *object
	offset int64
}

// appendKeys appends the parts of v, the live value with the given index, that have one of the marks.
func (s *specializer) appendKeys(keys []key, f *function, index int, v core.Value, marks mark) []key {
	t, own := f.Types[v], s.relevance.of(f, v)
	if own&marks != 0 && (t.Kind().IsScalar() || t.Kind().IsView() || own&directed != 0 && own&boundary != 0) {
		return append(keys, key{name: cmp.Or(f.name(v), "(unnamed)"), typ: t, marks: own, location: location{index: index}})
	}
	for _, a := range s.layoutOf(t).atoms {
		if a.marks&marks != 0 {
			keys = append(keys, key{name: f.name(v) + a.name, typ: a.typ, marks: a.marks, location: location{index: index, path: a.path}})
		}
	}
	return keys
}

// variable returns the value of a key that is part of a live value, or nil.
func (u *unit) variable(values []*node, k *key) *node {
	n := values[k.index]
	for _, step := range k.path {
		if n == nil || n.dynamic() {
			return nil
		}
		n = u.part(n, step)
	}
	return n
}

// locate finds a key in a state, following the refs on a directive's path. The value is nil if it is unknown.
func (u *unit) locate(st *state, k *key) (*node, location) {
	nowhere := location{index: -1}
	if k.stack && u.plan.tops {
		return u.runningFrame(st).key(), nowhere
	} else if k.stack {
		return u.guestStack(&st.mem, k.obj), nowhere
	} else if k.obj != nil {
		return u.known(&st.mem, k.obj, k.offset, k.typ), k.location
	}
	n, at := st.values[k.index], k.location
	t := n.typ
	for i := 0; i < len(k.path) || !t.Equal(k.typ); {
		switch {
		case t.Kind() == op.Ref:
			if at.obj != nil {
				n = u.known(&st.mem, at.obj, at.offset, t)
			}
			if n == nil || n.object() == nil || !n.at.exact {
				return nil, nowhere
			}
			at, t = location{obj: n.at.obj, offset: n.at.lo}, t.Elem()
			continue
		case at.obj != nil:
			at.offset += t.Offset(k.path[i])
		case n.dynamic():
			return nil, nowhere
		default:
			n = u.part(n, k.path[i])
		}
		t = t.Field(k.path[i]).Type
		i++
	}
	if at.obj == nil {
		return n, at
	} else if !isAtom(t) {
		return nil, nowhere
	}
	return u.known(&st.mem, at.obj, at.offset, t), at
}

// fresh returns a value that locate has found as one that the current evaluation may use.
func (u *unit) fresh(n *node, at location) *node {
	if n == nil || at.obj == nil {
		return n
	}
	return u.refresh(n, cellSlot(at.obj, at.offset))
}

// assume returns st with the value at a location, which it is known to have.
func (u *unit) assume(st state, at location, n *node) *state {
	switch {
	case at.obj == nil:
		st.values = slices.Clone(st.values)
		st.values[at.index] = u.with(st.values[at.index], at.path, n)
	case at.obj.kind != constantData:
		u.token++
		st.mem.set(u.token, at.obj, at.offset, n)
		u.token++
	}
	return &st
}

// namedKeys returns the keys of the directive at a loop's header.
func (u *unit) namedKeys(at *point) (keys []key) {
	f := at.fn
	for _, k := range f.Blocks[at.block].Keys {
		t := f.Types[k.Value]
		for _, step := range k.Path {
			for t.Kind() == op.Ref {
				t = t.Elem()
			}
			t = t.Field(step).Type
		}
		if t.Kind() == op.Ref && isAtom(t.Elem()) && !slices.Contains(at.live[:at.defined], k.Value) {
			t = t.Elem() // a variable whose address is taken
		}
		if index := slices.Index(at.live, k.Value); index >= 0 && !u.ignoreKeys {
			marks := u.relevance.marks[u.relevance.subjectOf(f, k)]
			keys = append(keys, key{name: k.Name, typ: t, marks: marks, named: true, location: location{index: index, path: k.Path}})
		}
	}
	return keys
}

// maxKeys is the most keys that a loop or a function has.
const maxKeys = 64

// chooseKeys returns the keys of a loop that st enters: those that its directive
// names, with the views of static data that it moves between, or else all that look relevant.
func (u *unit) chooseKeys(st *state, info *loopInfo) []key {
	// A counter in a frame is followed with its array.
	at, keys := st.at, slices.DeleteFunc(u.namedKeys(st.at), func(k key) bool {
		_, where := u.locate(st, &k)
		return where.obj != nil && where.obj.frames.holdsCounter(where.offset)
	})
	named, marks := len(keys), relevant|counter
	if info.fetches {
		marks = relevant
	}
	var guesses []key
	for i, v := range at.live[:at.defined] {
		guesses = u.appendKeys(guesses, at.fn, i, v, marks)
	}
	// A directive that leaves out an interpreter's program counter only adds to what is inferred.
	infer := named == 0 || at.fn.around(at.block).fetches && !slices.ContainsFunc(keys, func(k key) bool {
		return k.marks&(fetch|frameIndex) == fetch && !k.typ.Kind().IsView()
	})
	guesses = u.appendCellKeys(guesses, st, info, infer)
	for _, guess := range guesses {
		_, where := u.locate(st, &guess)
		repeats := slices.ContainsFunc(keys[:named], func(k key) bool {
			_, other := u.locate(st, &k)
			return other.obj == where.obj && other.offset == where.offset &&
				(where.obj != nil || other.index == where.index && slices.Equal(other.path, where.path))
		})
		if !repeats && !u.plan.plain && (infer || guess.typ.Kind().IsView() && guess.marks&fromTable != 0) {
			keys = append(keys, guess)
		}
	}
	if u.plan.tops && info.fetches {
		keys = slices.DeleteFunc(keys, func(k key) bool { return u.followsDepth(st, &k) })
	}
	for i := range keys {
		keys[i].lead = keys[i].marks&fetch != 0 && (info.fetches || keys[i].named)
	}
	// The program counter comes first: it orders the work and the tests of a dispatcher.
	rank := func(k key) int {
		switch {
		case k.stack || k.lead && k.typ.Kind().IsInt():
			return 0
		case k.lead:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(keys, func(a, b key) int { return rank(a) - rank(b) })
	return keys[:min(len(keys), maxKeys)]
}

// appendCellKeys appends the cells that may be keys of a loop.
func (u *unit) appendCellKeys(keys []key, st *state, info *loopInfo, stacks bool) []key {
	objects := slices.Clone(u.regions)
	var static []int32 // the classes that are static in some object
	for _, c := range st.mem.objects {
		if c.obj.kind == scratch {
			objects = append(objects, c.obj)
		}
		for _, a := range c.obj.keyCells {
			if n := u.known(&st.mem, c.obj, a.offset, a.typ); n != nil && !n.dynamic() {
				static = append(static, a.class)
			}
		}
	}
	for _, obj := range objects {
		name := u.objectNames[obj]
		if obj.frames != nil && info.fetches && stacks {
			keys = append(keys, key{name: name + obj.frames.name, typ: core.Unit, stack: true, location: location{obj: obj}})
		}
		for _, a := range obj.keyCells {
			// Of two machines of one type, the loop is taken to run the one that is static.
			n := u.known(&st.mem, obj, a.offset, a.typ)
			bystander := (n == nil || n.dynamic()) && slices.Contains(static, a.class)
			if info.changes(&a) && !bystander && !u.isFixed(obj, a.path) {
				keys = append(keys, key{name: name + a.name, typ: a.typ, marks: a.marks, location: location{path: a.path, obj: obj, offset: a.offset}})
			}
		}
	}
	return keys
}

// changes reports whether a cell is likely to change from one iteration to the next.
func (l *loopInfo) changes(a *atom) bool { return l.fetches || slices.Contains(l.stores, a.class) }
