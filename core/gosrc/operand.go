package gosrc

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// An operand is an evaluated expression: a value, or a place that has not been
// read yet. Reading a place may trap, and what it holds may change, so whoever
// gets an operand loads, stores or settles it before evaluating much else.
// Large structs and arrays are never values: they are copied from place to place.
type operand struct {
	typ  types.Type // concrete
	mode mode

	v        build.Value
	index    build.Value
	variable build.Var
	path     []int // the members to select from the variable
	object   *object
	code     closure
	env      []build.Value // what the closure captures

	bits uint64 // of a value that is known

	known    bool // the value is a scalar that the translation has worked out
	maybeNil bool // the ref has not been checked
	fresh    bool // nothing else refers to the memory
	fixed    bool // the memory never changes
}

type mode uint8

const (
	isValue    mode = iota // v
	isZero                 // the zero of the type, or an untyped nil
	inVariable             // a member of variable
	atRef                  // *v
	atIndex                // v[index], not yet checked
	inData                 // object
	knownFunc              // code, with env
)

func value(t types.Type, v build.Value) operand { return operand{typ: t, v: v} }

func memory(t types.Type, ref build.Value) operand { return operand{typ: t, mode: atRef, v: ref} }

func (c *frame) zero(t types.Type) operand {
	c.coreType(t)
	return operand{typ: t, mode: isZero}
}

func (c *frame) scalar(t types.Type, bits uint64) operand {
	return operand{typ: t, v: c.f.Const(c.coreType(t), bits), known: true, bits: bits}
}

// allocate returns zeroed memory in the function's frame.
func (c *frame) allocate(t types.Type) operand {
	if c.coreType(t).Size() > core.MaxFrameSize {
		fail(c.blame(c.pos), overLimit("bytes of local variables in one function", core.MaxFrameSize))
	}
	return operand{typ: t, mode: atRef, v: c.f.Scratch(c.coreType(t)), fresh: true}
}

// temporary returns a zeroed place to assign to.
func (c *frame) temporary(t types.Type) operand {
	if isLarge(c.coreType(t)) {
		return c.allocate(t)
	}
	return operand{typ: t, mode: inVariable, variable: c.f.Var("", c.f.Zero(c.coreType(t)))}
}

// spill copies x to new memory.
func (c *frame) spill(x operand) operand {
	if x.mode == isZero {
		return c.allocate(x.typ)
	}
	if !isLarge(c.coreType(x.typ)) {
		x = value(x.typ, c.load(x))
	}
	to := c.allocate(x.typ)
	c.store(to, x)
	return to
}

func (x operand) inMemory() bool { return x.mode == atRef || x.mode == atIndex || x.mode == inData }

// load reads an operand.
func (c *frame) load(x operand) build.Value {
	switch x.mode {
	case isZero:
		return c.f.Zero(c.coreType(x.typ))
	case inVariable:
		v := c.f.Get(x.variable)
		for _, i := range x.path {
			v = c.f.Extract(v, i)
		}
		return v
	case atRef:
		return c.f.Load(x.v)
	case atIndex:
		return c.f.LoadAt(x.v, x.index)
	case inData:
		return c.loadObject(x.object)
	case knownFunc:
		return c.f.Const(core.U64, c.numberOf(x))
	}
	return x.v
}

// address returns a ref to an operand, trapping where Go's & does. What is not in memory is copied there.
func (c *frame) address(x operand) build.Value {
	switch {
	case x.mode == atIndex:
		return c.f.Index(x.v, x.index)
	case x.mode == inData:
		return c.f.Data(c.dataIndex(x.object), core.RefTo(x.object.typ))
	case x.mode != atRef:
		return c.spill(x).v
	case x.maybeNil:
		c.trapIf(c.f.IsNil(x.v), op.NilRef)
	}
	return x.v
}

func (c *frame) trapIf(cond build.Value, fault op.Fault) {
	c.f.If(cond, func() { c.f.Raise(fault, "") })
}

// read raises any trap that reading x would, and loads it if it is small.
func (c *frame) read(x operand) operand {
	switch {
	case x.mode == isValue, x.mode == isZero, x.mode == knownFunc:
		return x
	case x.mode == inData && x.object.typ.Kind().IsScalar():
		return c.scalar(x.typ, x.object.typ.Kind().Wrap(x.object.get(0, x.object.typ.Size())))
	case isLarge(c.coreType(x.typ)):
		return operand{typ: x.typ, mode: atRef, v: c.address(x), fresh: x.fresh, fixed: x.fixed}
	}
	return value(x.typ, c.load(x))
}

// settle returns what x holds now, as an operand that later writes do not change.
func (c *frame) settle(x operand) operand {
	if x = c.read(x); x.mode == atRef && !x.fresh && !x.fixed {
		return c.spill(x)
	}
	return x
}

// own is settle for a callee that may write to its copy.
func (c *frame) own(x operand) operand {
	x.fixed = false
	return c.settle(x)
}

// store assigns to a place. If either is out of range or nil, it writes nothing.
func (c *frame) store(to, x operand) {
	t := c.coreType(to.typ)
	switch {
	case to.mode == inVariable:
		c.f.Set(to.variable, c.replace(to.variable, to.path, c.load(x)))
	case to.mode != atRef && to.mode != atIndex:
		c.refuse(c.pos, "writing a package-level variable after init", "pass it in as a parameter")
	case isLarge(t) && x.mode == isZero:
		c.f.Clear(c.address(to))
	case isLarge(t) && x.inMemory():
		from := c.address(x)
		c.copyMemory(t, c.address(to), from)
	case to.mode == atIndex:
		c.f.StoreAt(to.v, to.index, c.load(x))
	default:
		c.f.Store(to.v, c.load(x))
	}
}

// replace returns a variable's value with the member at path replaced.
func (c *frame) replace(variable build.Var, path []int, member build.Value) build.Value {
	if len(path) == 0 {
		return member
	}
	last := len(path) - 1
	outer := c.load(operand{mode: inVariable, variable: variable, path: path[:last]})
	members := make([]build.Value, outer.Type().NumFields())
	for i := range members {
		if members[i] = member; i != path[last] {
			members[i] = c.f.Extract(outer, i)
		}
	}
	return c.replace(variable, path[:last], c.f.Make(outer.Type(), members...))
}

func (c *frame) copyMemory(t *core.Type, to, from build.Value) {
	switch {
	case !isLarge(t):
		c.f.Store(to, c.f.Load(from))
	case t.Kind() == op.Array:
		elems := core.SliceOf(t.Elem())
		c.f.Copy(c.f.View(elems, to), c.f.View(elems, from))
	default:
		for i := range t.NumFields() {
			c.copyMemory(t.Field(i).Type, c.f.Field(to, i), c.f.Field(from, i))
		}
	}
}

// memberType returns the type of a field or element, refusing one that is opaque.
func (c *frame) memberType(outer types.Type, i int) types.Type {
	t := memberOf(outer, i)
	if c.types.isOpaque(c.coreType(outer).Field(i).Type) {
		c.coreType(t)
		c.refuse(c.pos, "a field of type "+c.typeName(t), "it holds an array of the struct that it is in; use a slice")
	}
	return t
}

// member returns field i of a struct, or element i of an array.
func (c *frame) member(x operand, i int) operand {
	t := c.memberType(x.typ, i)
	switch x.mode {
	case isZero:
		return operand{typ: t, mode: isZero}
	case isValue:
		return value(t, c.f.Extract(x.v, i))
	case inVariable:
		x.typ, x.path = t, append(slices.Clip(x.path), i)
		return x
	}
	if is[*types.Array](x.typ) {
		return c.element(x, c.f.Int(int64(i)))
	}
	x.maybeNil = false // The field op checks.
	return operand{typ: t, mode: atRef, v: c.f.Field(c.address(x), i), fresh: x.fresh, fixed: x.fixed}
}

// element returns an element of an array, slice or string.
func (c *frame) element(x operand, index build.Value) operand {
	if !is[*types.Array](x.typ) {
		return operand{typ: elemOf(x.typ), mode: atIndex, v: c.load(x), index: index}
	}
	x.maybeNil = false // Indexing checks.
	return operand{typ: elemOf(x.typ), mode: atIndex, v: c.address(x), index: index, fresh: x.fresh, fixed: x.fixed}
}

// deref returns the place that a pointer points to.
func (c *frame) deref(p operand) operand {
	return operand{typ: elemOf(p.typ), mode: atRef, v: c.load(p), maybeNil: true}
}

// indirect looks through x if it is a pointer, as selectors and indexing do.
func (c *frame) indirect(x operand) operand {
	if is[*types.Pointer](x.typ) {
		return c.deref(x)
	}
	return x
}
