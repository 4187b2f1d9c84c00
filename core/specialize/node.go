package specialize

import (
	"encoding/binary"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A form is how much is known of a value.
type form uint8

const (
	constant  form = iota // a scalar
	zero                  // the zero of an aggregate or sum, or a nil view
	aggregate             // fields, each a partial value
	variant               // a sum whose constructor is known
	view                  // a known window on scratch or constant data
	blob                  // an aggregate that lies in constant data

	// The remaining forms are dynamic.
	argument // a parameter of the residual function, valid in all of it
	result   // of a residual instruction, valid in the evaluation that drafted it
	input    // what a slot holds on entry to a version, valid in one evaluation of it
	hole     // some value: found only in merged states and signatures
)

// A node is a partial value. What it says of the value never changes.
type node struct {
	typ   *core.Type
	bits  uint64  // of a constant; a variant's number
	parts []*node // fields; a payload; or, if known, every constant that a dynamic scalar may be
	at    *place  // of a view or blob; where a dynamic view is known to point
	def   *instr  // of a result
	in    *inflow // of an input

	stamp  int32      // the evaluation that made a result or an input
	origin int32      // the address of the static datum that a constant came from, or 0
	value  core.Value // 1 + its name in the residual function
	form   form
	key    uint8 // 1 + the index of the program counter that a constant was computed from
	live   bool
}

// A span is a range of byte offsets.
type span struct{ lo, hi int64 }

func (s span) empty() bool { return s.lo >= s.hi }

// hull returns the least span that covers both.
func (s span) hull(t span) span {
	switch {
	case t.empty():
		return s
	case s.empty():
		return t
	}
	return span{min(s.lo, t.lo), max(s.hi, t.hi)}
}

// A place is where a view points: all that it can reach lies within the span.
type place struct {
	obj *object // nil if only fixed is known
	span
	length int64  // of a static span, string or slice
	exact  bool   // whether the view starts at lo
	fixed  *field // the static fields of what a ref points to
}

func (n *node) dynamic() bool { return n.form >= argument }

// object returns what a view is known to point into, or nil.
func (n *node) object() *object {
	if n.at == nil {
		return nil
	}
	return n.at.obj
}

// choices returns the constants that a scalar may be, or nil if it may be any.
func (n *node) choices() []*node {
	switch {
	case n.form == constant:
		return []*node{n}
	case n.dynamic():
		return n.parts
	}
	return nil
}

func scalar(t *core.Type, bits uint64) *node { return &node{typ: t, bits: bits} }

// shared is scalar for constants that recur, which it takes from a small cache.
func (s *specializer) shared(t *core.Type, bits uint64) *node {
	entry := &s.recent[(bits*16+uint64(t.Kind()))%uint64(len(s.recent))]
	if n := *entry; n == nil || n.bits != bits || n.typ != t {
		*entry = scalar(t, bits)
	}
	return *entry
}

func integer(n int64) *node { return scalar(core.Int, uint64(n)) }

func zeroOf(t *core.Type) *node {
	if t.Kind().IsScalar() {
		return scalar(t, 0)
	}
	return &node{typ: t, form: zero}
}

// isAtom reports whether a value of type t fills one cell of memory.
func isAtom(t *core.Type) bool { return !t.Kind().IsAggregate() }

func refTo(t *core.Type, obj *object, offset int64) *node {
	return &node{typ: t, form: view, at: &place{obj: obj, span: span{offset, offset + t.Elem().Size()}, exact: true}}
}

// part returns field i of an aggregate, or the payload of variant i of a sum, that is not dynamic.
func (u *unit) part(n *node, i int) *node {
	t := n.typ.Field(i).Type
	switch {
	case n.form == aggregate:
		return n.parts[i]
	case n.form == variant && n.bits == uint64(i):
		return n.parts[0]
	case n.form == blob:
		return u.initial(n.at.obj, n.at.lo+n.typ.Offset(i), t)
	}
	return zeroOf(t)
}

// extract is part for any value.
func (u *unit) extract(n *node, i int) *node {
	if !n.dynamic() {
		return u.part(n, i)
	}
	o := op.Extract
	if n.typ.Kind() == op.Sum {
		o = op.Payload
	}
	return u.pure(o, uint64(i), n.typ.Field(i).Type, n)
}

// with returns n with the part that path selects replaced.
func (u *unit) with(n *node, path []int, part *node) *node {
	if len(path) == 0 {
		return part
	}
	parts := make([]*node, n.typ.NumFields())
	for i := range parts {
		parts[i] = u.extract(n, i)
	}
	parts[path[0]] = u.with(parts[path[0]], path[1:], part)
	return &node{typ: n.typ, form: aggregate, parts: parts}
}

// rebuild returns an aggregate or variant with f applied to its parts, or n itself if none changes.
// The index that f is given is the one that part takes.
func rebuild(n *node, f func(i int, part *node) *node) *node {
	var parts []*node
	for i, old := range n.parts {
		part := f(i+int(n.bits), old)
		if part != old && parts == nil {
			parts = slices.Clone(n.parts)
		}
		if parts != nil {
			parts[i] = part
		}
	}
	if parts == nil {
		return n
	}
	return &node{typ: n.typ, form: n.form, bits: n.bits, parts: parts}
}

func (n *node) compound() bool { return n.form == aggregate || n.form == variant }

// eachLeaf visits the parts of n that are not compound.
func (n *node) eachLeaf(visit func(*node)) {
	if !n.compound() {
		visit(n)
		return
	}
	for _, part := range n.parts {
		part.eachLeaf(visit)
	}
}

// static reports whether nothing in n is dynamic.
func (n *node) static() bool {
	if n.compound() {
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.static() })
	}
	return !n.dynamic()
}

// same reports whether two values of one type are certainly equal. Floats compare by their bits.
func same(a, b *node) bool {
	switch {
	case a == b:
		return true
	case a.form != b.form || a.dynamic() || a.bits != b.bits:
		return false
	case a.form == view || a.form == blob:
		return *a.at == *b.at
	}
	return slices.EqualFunc(a.parts, b.parts, same)
}

// A keyBuffer builds the identity of a version, a scope or a residual function.
type keyBuffer []byte

func (b *keyBuffer) number(n int64) { *b = binary.AppendVarint(*b, n) }

// value appends what is static in n, which may be nil for an unknown value.
func (b *keyBuffer) value(n *node) {
	if n == nil || n.dynamic() {
		*b = append(*b, byte(hole))
		return
	}
	*b = append(*b, byte(n.form))
	b.number(int64(n.bits))
	if n.at != nil {
		b.number(int64(n.at.obj.id))
		b.number(n.at.lo)
		b.number(n.at.hi)
		b.number(n.at.length)
	}
	for _, part := range n.parts {
		b.value(part)
	}
}
