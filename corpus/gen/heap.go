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
	g.p.Externs = []core.Extern{{Name: ExternName, Type: core.I64}}
	g.p.Concretes = []core.Concrete{
		{Name: "Number", Type: g.scalars[0], In: core.Any}, {Name: "Pair", Type: core.TupleOf(core.I8, core.String), In: core.Any},
		{Name: "Link", Type: core.RefTo(g.node), In: core.Any}, {Name: "List", Type: g.views[0], In: core.Any},
	}
}

// private is emit for a value that stays out of the pool.
func (b *body) private(o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	v := b.emit(o, imm, t, args...)
	b.pool = b.pool[:len(b.pool)-1]
	return v
}

func (b *body) fieldOf(node core.Value, i int) core.Value {
	return b.private(op.Field, uint64(i), core.RefTo(b.node.Field(i).Type), node)
}

func (b *body) loadField(node core.Value, i int) core.Value {
	return b.private(op.Load, 0, b.node.Field(i).Type, b.fieldOf(node, i))
}

func (b *body) storeField(node core.Value, i int, v core.Value) {
	b.emitAll(op.Store, 0, nil, b.fieldOf(node, i), v)
}

// someNode returns one of the first few nodes of the function's list.
func (b *body) someNode() core.Value {
	node := b.root
	for range b.IntN(3) {
		next := b.private(oneOf(b.generator, []op.Op{op.Load, op.Load, op.AtomicLoad}), 0, b.typeOf(node), b.fieldOf(node, nodeNext))
		if !b.risky() {
			next = b.private(op.Select, 0, b.typeOf(node), b.emit(op.IsNil, 0, core.Bool, next), node, next)
		}
		node = next
	}
	return node
}

// smallCount returns a small number, which is negative only if it is risky.
func (b *body) smallCount() core.Value {
	n := b.masked(b.pick(core.I64, inner), 7)
	if b.risky() {
		return b.binary(op.Sub, n, b.integer(2))
	}
	return n
}

// shortened returns the start of a view, so that a loop cannot make it grow without bound.
func (b *body) shortened(view core.Value) core.Value {
	return b.private(op.Reslice, 0, b.typeOf(view), view, b.integer(0), b.binary(op.Min, b.length(view), b.integer(9)))
}

// link makes a node, which is held only by a value while other statements run, and then puts it in the list.
func (b *body) link() {
	node, fresh := b.someNode(), b.private(op.New, 0, core.RefTo(b.node))
	b.emitAll(op.Store, 0, nil, fresh, b.private(op.Load, 0, b.node, node))
	if b.chance(3) {
		b.emitAll(op.Clear, 0, nil, node)
	}
	b.statements(b.IntN(3))
	b.storeField(node, nodeNext, fresh)
}

// shuffle moves nodes through a slice of pointers.
func (b *body) shuffle() {
	t := core.SliceOf(b.typeOf(b.root))
	nodes := b.private(op.Alloc, 0, t, b.integer(2), b.integer(2))
	b.emitAll(op.Store, 0, nil, nodes, b.integer(0), b.someNode())
	b.emitAll(op.Store, 0, nil, nodes, b.integer(1), b.someNode())
	longer := b.private(op.Grow, 0, t, nodes, b.integer(1))
	b.emit(op.Copy, 0, core.I64, b.private(op.Reslice, 0, t, longer, b.integer(1), b.integer(3)), nodes)
	b.emitAll(op.Clear, 0, nil, nodes)
	b.storeField(b.someNode(), nodeNext, b.private(op.Load, 0, t.Elem(), longer, b.integer(b.IntN(3))))
}

func (b *body) items() {
	node, t := b.someNode(), b.views[0]
	items := b.loadField(node, nodeItems)
	switch b.IntN(3) {
	case 0:
		length := b.smallCount()
		items = b.private(op.Alloc, 0, t, length, b.binary(op.Add, length, b.smallCount()))
	case 1:
		items = b.private(op.Grow, 0, t, b.shortened(items), b.smallCount())
	}
	b.storeField(node, nodeItems, items)
	b.pool = append(b.pool, items)
	b.emit(op.Cap, 0, core.I64, items)
}

func (b *body) text() {
	node := b.someNode()
	bytes := b.private(op.Alloc, 0, core.SliceOf(core.U8), b.integer(1), b.integer(1))
	b.emitAll(op.Store, 0, nil, bytes, b.integer(0), b.pick(core.U8, inner))
	text := b.private(op.Concat, 0, core.String, bytes, b.shortened(b.loadField(node, nodeText)), b.pick(core.SpanOf(core.U8), inner))
	b.emit(op.Compare, 0, core.I64, text, b.loadField(b.root, nodeText))
	b.storeField(node, nodeText, b.shortened(text))
}

func (b *body) box() {
	node, which := b.someNode(), b.IntN(len(b.p.Concretes)-1)
	if b.risky() {
		which++
	}
	var v core.Value
	switch t := b.p.Concretes[which].Type; t.Kind() {
	case op.Tuple:
		v = b.private(op.Make, 0, t, b.pick(core.I8, inner), b.loadField(node, nodeText))
	case op.Ref:
		v = b.someNode()
	case op.Slice:
		v = b.loadField(node, nodeItems)
	default:
		v = b.quiet(b.pick(t, inner))
	}
	boxed := b.private(op.Box, uint64(which), core.Any, v)
	b.emit(op.EqualAny, 0, core.Bool, boxed, b.private(op.Assert, 0, core.Any, b.loadField(b.someNode(), nodeBoxed)))
	b.storeField(node, nodeBoxed, boxed)
}

func (b *body) unbox() {
	boxed, which := b.loadField(b.someNode(), nodeBoxed), uint64(b.IntN(len(b.p.Concretes)))
	t, join := b.p.Concretes[which].Type, b.newBlock([]*core.Type{core.I64}, outer)
	holds := b.emit(op.Is, which, core.Bool, boxed)
	mark := len(b.pool)
	if !b.risky() {
		b.unless(b.emit(op.Not, 0, core.Bool, holds), core.Edge{To: join, Args: []core.Value{b.integer(-1)}})
	}
	v := b.private(op.Unbox, which, t, boxed)
	switch t.Kind() {
	case op.Tuple:
		v = b.length(b.private(op.Extract, 1, core.String, v))
	case op.Ref:
		v = b.loadField(v, nodeCounter)
	case op.Slice:
		v = b.length(v)
	}
	b.jump(join, b.digest([]core.Value{v}))
	b.pool = b.pool[:mark]
	b.enter(join)
}

func (b *body) atomic() {
	at, t := b.fieldOf(b.someNode(), nodeCounter), b.node.Field(nodeCounter).Type
	switch o := op.AtomicLoad + op.Op(b.IntN(5)); o {
	case op.AtomicLoad:
		b.emit(o, 0, t, at)
	case op.AtomicStore:
		b.emitAll(o, 0, nil, at, b.emit(op.Convert, 0, t, b.emit(op.Extern, 0, core.I64)))
	case op.AtomicCas:
		b.emit(o, 0, core.Bool, at, b.masked(b.pick(t, inner), 7), b.pick(t, inner))
	default:
		b.emit(o, 0, t, at, b.pick(t, inner))
	}
}
