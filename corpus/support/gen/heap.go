package gen

// Each function allocates one node when it starts. Its heap statements link more nodes to that one, and keep
// slices, strings and interface values in them. Only scalars and slices of scalars join the pool, so that
// no other statement can store a view of scratch on the heap.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// The only extern of a generated program is an i64 with this name, which the engine is to bind to this value.
const (
	ExternName  = "seven"
	ExternValue = int64(7)
)

// The fields of a node.
const (
	nodeNext = iota
	nodeItems
	nodeText
	nodeBoxed
	nodeCounter
)

// declareHeap adds the types of the heap statements. The last concrete type cannot be compared.
func (g *generator) declareHeap() {
	var define func(...core.Field)
	g.node, define = core.DeclareRecord("Node")
	define(core.Field{Name: "Next", Type: core.RefTo(g.node)}, core.Field{Name: "Items", Type: g.views[0]}, core.Field{Name: "Text", Type: core.String},
		core.Field{Name: "Boxed", Type: core.Any}, core.Field{Name: "Counter", Type: oneOf(g, []*core.Type{core.I32, core.U32, core.I64})})
	g.program.Externs = []core.Extern{{Name: ExternName, Type: core.I64}}
	g.program.Concretes = []core.Concrete{
		{Name: "Number", Type: g.scalars[0], In: core.Any}, {Name: "Pair", Type: core.TupleOf(core.I8, core.String), In: core.Any},
		{Name: "Link", Type: core.RefTo(g.node), In: core.Any}, {Name: "List", Type: g.views[0], In: core.Any},
	}
}

// A heap writes the statements on one function's list of nodes.
type heap struct {
	*picker
	root core.Value
}

func (h heap) fieldOf(node core.Value, i int) core.Value {
	return h.private(op.Field, uint64(i), core.RefTo(h.node.Field(i).Type), node)
}

func (h heap) loadField(node core.Value, i int) core.Value {
	return h.private(op.Load, 0, h.node.Field(i).Type, h.fieldOf(node, i))
}

func (h heap) storeField(node core.Value, i int, v core.Value) {
	h.emitAll(op.Store, 0, nil, h.fieldOf(node, i), v)
}

// someNode returns one of the first few nodes of the function's list.
func (h heap) someNode() core.Value {
	node := h.root
	for range h.IntN(3) {
		next := h.private(oneOf(h.generator, []op.Op{op.Load, op.Load, op.AtomicLoad}), 0, h.typeOf(node), h.fieldOf(node, nodeNext))
		if !h.risky() {
			next = h.private(op.Select, 0, h.typeOf(node), h.emit(op.IsNil, 0, core.Bool, next), node, next)
		}
		node = next
	}
	return node
}

// smallCount returns a small number, which is negative only if it is risky.
func smallCount(p *picker) core.Value {
	n := p.masked(p.pick(core.I64, inner), 7)
	if p.risky() {
		return p.binary(op.Sub, n, p.integer(2))
	}
	return n
}

// shortened returns the start of a view, so that a loop cannot make it grow without bound.
func shortened(p *picker, view core.Value) core.Value {
	return p.private(op.Reslice, 0, p.typeOf(view), view, p.integer(0), p.binary(op.Min, p.length(view), p.integer(9)))
}

// link makes a node, which is held only by a value while other statements run, and then puts it in the list.
func link(b *body) {
	h := heap{b.picker, b.root}
	node, fresh := h.someNode(), h.private(op.New, 0, core.RefTo(h.node))
	h.emitAll(op.Store, 0, nil, fresh, h.private(op.Load, 0, h.node, node))
	if h.chance(3) {
		h.emitAll(op.Clear, 0, nil, node)
	}
	b.statements(h.IntN(3))
	h.storeField(node, nodeNext, fresh)
}

// shuffle moves nodes through a slice of pointers.
func (h heap) shuffle() {
	t := core.SliceOf(h.typeOf(h.root))
	nodes := h.private(op.Alloc, 0, t, h.integer(2), h.integer(2))
	h.emitAll(op.Store, 0, nil, nodes, h.integer(0), h.someNode())
	h.emitAll(op.Store, 0, nil, nodes, h.integer(1), h.someNode())
	longer := h.private(op.Grow, 0, t, nodes, h.integer(1))
	h.emit(op.Copy, 0, core.I64, h.private(op.Reslice, 0, t, longer, h.integer(1), h.integer(3)), nodes)
	h.emitAll(op.Clear, 0, nil, nodes)
	h.storeField(h.someNode(), nodeNext, h.private(op.Load, 0, t.Elem(), longer, h.integer(h.IntN(3))))
}

func (h heap) items() {
	node, t := h.someNode(), h.views[0]
	items := h.loadField(node, nodeItems)
	switch h.IntN(3) {
	case 0:
		length := smallCount(h.picker)
		items = h.private(op.Alloc, 0, t, length, h.binary(op.Add, length, smallCount(h.picker)))
	case 1:
		items = h.private(op.Grow, 0, t, shortened(h.picker, items), smallCount(h.picker))
	}
	h.storeField(node, nodeItems, items)
	h.pool = append(h.pool, items)
	h.emit(op.Cap, 0, core.I64, items)
}

func (h heap) text() {
	node := h.someNode()
	bytes := h.private(op.Alloc, 0, core.SliceOf(core.U8), h.integer(1), h.integer(1))
	h.emitAll(op.Store, 0, nil, bytes, h.integer(0), h.pick(core.U8, inner))
	text := h.private(op.Concat, 0, core.String, bytes, shortened(h.picker, h.loadField(node, nodeText)), h.pick(core.SpanOf(core.U8), inner))
	h.emit(op.Compare, 0, core.I64, text, h.loadField(h.root, nodeText))
	h.storeField(node, nodeText, shortened(h.picker, text))
}

func (h heap) box() {
	node, which := h.someNode(), h.IntN(len(h.program.Concretes)-1)
	if h.risky() {
		which++
	}
	var v core.Value
	switch t := h.program.Concretes[which].Type; t.Kind() {
	case op.Tuple:
		v = h.private(op.Make, 0, t, h.pick(core.I8, inner), h.loadField(node, nodeText))
	case op.Ref:
		v = h.someNode()
	case op.Slice:
		v = h.loadField(node, nodeItems)
	default:
		v = h.quiet(h.pick(t, inner))
	}
	boxed := h.private(op.Box, uint64(which), core.Any, v)
	h.emit(op.EqualAny, 0, core.Bool, boxed, h.private(op.Assert, 0, core.Any, h.loadField(h.someNode(), nodeBoxed)))
	h.storeField(node, nodeBoxed, boxed)
}

func (h heap) unbox() {
	boxed, which := h.loadField(h.someNode(), nodeBoxed), uint64(h.IntN(len(h.program.Concretes)))
	t, join := h.program.Concretes[which].Type, h.newBlock([]*core.Type{core.I64}, outer)
	holds := h.emit(op.Is, which, core.Bool, boxed)
	mark := len(h.pool)
	if !h.risky() {
		h.unless(h.emit(op.Not, 0, core.Bool, holds), core.Edge{To: join, Args: []core.Value{h.integer(-1)}})
	}
	v := h.private(op.Unbox, which, t, boxed)
	switch t.Kind() {
	case op.Tuple:
		v = h.length(h.private(op.Extract, 1, core.String, v))
	case op.Ref:
		v = h.loadField(v, nodeCounter)
	case op.Slice:
		v = h.length(v)
	}
	h.jump(join, h.digest([]core.Value{v}))
	h.pool = h.pool[:mark]
	h.enter(join)
}

func (h heap) atomic() {
	at, t := h.fieldOf(h.someNode(), nodeCounter), h.node.Field(nodeCounter).Type
	switch o := op.AtomicLoad + op.Op(h.IntN(5)); o {
	case op.AtomicLoad:
		h.emit(o, 0, t, at)
	case op.AtomicStore:
		h.emitAll(o, 0, nil, at, h.emit(op.Convert, 0, t, h.emit(op.Extern, 0, core.I64)))
	case op.AtomicCas:
		h.emit(o, 0, core.Bool, at, h.masked(h.pick(t, inner), 7), h.pick(t, inner))
	default:
		h.emit(o, 0, t, at, h.pick(t, inner))
	}
}
