package specialize

import (
	"math"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A unit is one residual function in the making.
type unit struct {
	*specializer
	evaluator
	source      *function
	entry       bool
	steadyViews bool     // whether no view in its caller's memory can change
	statics     []*field // of an entry's parameters

	// The signature covers every call and every return. Its holes are the residual
	// parameters and results. The fields are those of the records behind ref
	// parameters, as listed by specializer.pointees, and are static or nil.
	params, results     []*node
	fieldsIn, fieldsOut []*node
	returns             bool
	aliases             map[slot]slot // holes that every call fills with the value of an earlier one
	arguments           map[slot]*node
	callers             []*version
	noisy               bool // whether it does anything but return its results

	root      *version
	versions  map[string]*version
	instances map[string]*instance
	scopes    map[string]int32
	splits    map[[2]int32]int32
	queue     queue
	ticket    int
	active    bool // whether it is being drained
	listed    bool // in specializer.waiting

	scratch map[site]*object
	copies  map[int]*object // of data that is written, and of promoted arguments by -1-parameter
	regions []*object       // behind its parameters
	behind  map[viewCell]*place

	resumptions resumptions

	number int // 1 + its place in the residual program
}

func (s *specializer) newUnit(f *function) *unit {
	u := &unit{
		specializer: s, source: f, arguments: map[slot]*node{}, versions: map[string]*version{},
		instances: map[string]*instance{}, scopes: map[string]int32{}, splits: map[[2]int32]int32{},
		scratch: map[site]*object{}, copies: map[int]*object{}, behind: map[viewCell]*place{},
		resumptions: resumptions{seen: map[string]bool{}},
	}
	u.root = u.newVersion(&state{})
	u.root.body = &body{unit: u}
	f.prepare()
	u.root.invalidate()
	return u
}

// holes returns a signature that says nothing of values of the given types.
func holes(types []*core.Type) []*node {
	nodes := make([]*node, len(types))
	for i, t := range types {
		nodes[i] = &node{typ: t, form: hole}
	}
	return nodes
}

// start sets up the path at the function's first instruction.
func (u *unit) start() {
	f := u.source
	u.state, u.fn, u.block, u.next, u.pos, u.running = state{trial: u.root.trials}, f, 0, 0, f.Pos, true
	if u.entry {
		u.startEntry()
		return
	}
	for i, v := range f.Params() {
		n := u.argument(u.params[i], slot{index: int64(i)})
		if !n.typ.Equal(f.Types[v]) {
			n = u.unpack(i, n, f.Types[v])
		}
		f.regs[v] = n
	}
	for i, p := range u.pointees(f) {
		if n, ref := u.fieldsIn[i], f.regs[f.Params()[p.param]]; n != nil && !n.dynamic() && ref.form == argument {
			u.mem.set(u.token, ref.at.obj, p.offset, n)
		}
	}
}

// argument returns the value of a parameter, or part of one, with the given signature.
func (u *unit) argument(signature *node, s slot) *node {
	if signature.compound() {
		return rebuild(signature, func(i int, part *node) *node { return u.argument(part, u.partOf(s, i)) })
	} else if !signature.dynamic() {
		return signature
	}
	if first, ok := u.aliases[s]; ok && u.isParameter(first) {
		s = first
	}
	n := u.arguments[s]
	if n == nil {
		n = &node{typ: signature.typ, form: argument, bits: uint64(s.index)}
		u.arguments[s] = n
		if n.typ.Kind().IsView() {
			n.at = u.borrow(n.typ)
			n.at.obj.self = n
			u.regions = append(u.regions, n.at.obj)
			u.objectNames[n.at.obj] = u.source.name(u.source.Params()[s.index])
			if signature.at != nil {
				n.at.fixed = signature.at.fixed
			}
		}
	}
	return n
}

// isParameter reports whether a slot is one of the signature's holes.
func (u *unit) isParameter(s slot) bool {
	n := u.project(u.params[s.index], s.path)
	return n != nil && n.dynamic()
}

// eachHole visits the holes of a signature with the parts of value that fill them.
func (u *unit) eachHole(signature, value *node, s slot, visit func(s slot, n *node)) {
	if signature.dynamic() {
		visit(s, value)
	} else if signature.compound() {
		for i, part := range signature.parts {
			i += int(signature.bits)
			u.eachHole(part, u.part(value, i), u.partOf(s, i), visit)
		}
	}
}

// eachParameter visits the residual parameters with the parts of args that they are given.
func (u *unit) eachParameter(args []*node, visit func(s slot, n *node)) {
	for i, signature := range u.params {
		u.eachHole(signature, args[i], slot{index: int64(i)}, func(s slot, n *node) {
			if first, ok := u.aliases[s]; !ok || !u.isParameter(first) {
				visit(s, n)
			}
		})
	}
}

// borrow returns the place of a view of memory that comes from the caller.
func (u *unit) borrow(t *core.Type) *place {
	region, reach := t.Elem(), span{0, t.Elem().Size()}
	if t.Kind() != op.Ref {
		region, reach = core.ArrayOf(borrowedWindow, region), span{0, math.MaxInt64}
	}
	return &place{obj: u.newObject(borrowed, region), span: reach, exact: true}
}

// unpack returns a view of type t on a copy of the elements that were passed by value.
func (u *unit) unpack(param int, elements *node, t *core.Type) *node {
	obj := u.copies[-1-param]
	if obj == nil {
		obj = u.newObject(scratch, elements.typ)
		u.copies[-1-param] = obj
	}
	u.reset(u.refType(obj.typ), obj)
	u.write(obj, 0, elements)
	return wholeView(t, obj)
}

// A pointee is a field of the record behind a parameter.
type pointee struct {
	param int
	atom
}

// pointees returns the fields whose static values are passed to f and back with its arguments.
func (s *specializer) pointees(f *function) []pointee {
	list, ok := s.pointeeLists[f]
	if !ok {
		for i, v := range f.Params() {
			if t := f.Types[v]; t.Kind() == op.Ref {
				for _, a := range s.layoutOf(t.Elem()).atoms {
					list = append(list, pointee{i, a})
				}
			}
		}
		s.pointeeLists[f] = list
	}
	return list
}

// staticFields returns what is static of f's pointees, given its arguments.
func (u *unit) staticFields(f *function, args []*node) []*node {
	list := u.pointees(f)
	fields := make([]*node, len(list))
	for i, p := range list {
		if ref := args[p.param]; ref != nil && ref.exact() && u.nonNil(ref) && ref.at.obj.kind != constantData {
			if n := u.known(&u.mem, ref.at.obj, ref.at.lo+p.offset, p.typ); n != nil && !portable(n).dynamic() {
				fields[i] = portable(n)
			}
		}
	}
	return fields
}

// portable returns what another unit can know of n.
func portable(n *node) *node {
	switch {
	case n.compound():
		return rebuild(n, func(_ int, part *node) *node { return portable(part) })
	case n.key != 0:
		return scalar(n.typ, n.bits)
	case n.dynamic() || n.form == view && n.at.obj.kind != constantData:
		return &node{typ: n.typ, form: hole}
	}
	return n
}

func portables(nodes []*node) []*node {
	out := make([]*node, len(nodes))
	for i, n := range nodes {
		out[i] = portable(n)
	}
	return out
}

// finish ends the path with a return from the residual function, and widens its signature to match.
func (u *unit) finish(values []*node) {
	u.out.kind, u.out.args, u.out.pos, u.running = core.Return, values, u.position(), false
	if u.entry || u.policy == Strict {
		return
	}
	refs := make([]*node, len(u.params))
	for i := range refs {
		refs[i] = u.arguments[slot{index: int64(i)}]
	}
	results, fields := portables(values), u.staticFields(u.source, refs)
	if u.returns {
		m := merger{unit: u}
		var a, b bool
		results, a = m.values(u.results, results)
		fields, b = m.values(u.fieldsOut, fields)
		if !a && !b {
			return
		}
	}
	u.returns, u.results, u.fieldsOut = true, results, fields
	callers := u.callers
	u.callers = nil
	for _, v := range callers {
		v.invalidate()
	}
}
