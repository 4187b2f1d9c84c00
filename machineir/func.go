package machineir

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir/abi"
)

// NewFunc returns a function with no blocks and room for about size instructions.
func NewFunc(name string, size int) *Func {
	return &Func{Name: name, Instrs: make([]Instr, 1, size+1), spare: make([]Value, 2*size)}
}

// doubled makes room in a full slice. Append would grow a large one by a quarter, and copy it three times as often.
func doubled[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// NewBlock adds an empty block. It invalidates pointers into f.Blocks.
func (f *Func) NewBlock() BlockID {
	f.Blocks = append(doubled(f.Blocks), Block{})
	return BlockID(len(f.Blocks) - 1)
}

// List returns a copy of values, cut from the function's shared buffer. No two
// instructions or edges share a list, so passes may change one in place.
func (f *Func) List(values ...Value) []Value {
	n := len(values)
	if n > len(f.spare) {
		f.spare = make([]Value, n+max(len(f.Instrs), 64))
	}
	list := f.spare[:n:n]
	f.spare = f.spare[n:]
	copy(list, values)
	return list
}

// NewEdges returns n zero edges, cut from a shared buffer as a List is.
func (f *Func) NewEdges(n int) []Edge {
	if n > len(f.spareEdges) {
		f.spareEdges = make([]Edge, n+max(len(f.Blocks)/2, 8))
	}
	edges := f.spareEdges[:n:n]
	f.spareEdges = f.spareEdges[n:]
	return edges
}

// edges returns a copy of a list of edges.
func (f *Func) edges(list ...Edge) []Edge { return append(f.NewEdges(len(list))[:0], list...) }

// New adds an instruction, with a copy of args as its operands, for the caller
// to place in the code of in.Block. It invalidates pointers into f.Instrs.
func (f *Func) New(in Instr, args ...Value) Value {
	in.Args = f.List(args...)
	f.Instrs = append(doubled(f.Instrs), in)
	return Value(len(f.Instrs) - 1)
}

// NewParam adds a parameter to a block.
func (f *Func) NewParam(b BlockID, t Type) Value {
	v := f.New(Instr{Op: Param, Type: t, Block: b})
	f.Blocks[b].Params = append(f.Blocks[b].Params, v)
	return v
}

// Instr returns the instruction of a value. The pointer is stale once another is added.
func (f *Func) Instr(v Value) *Instr { return &f.Instrs[v] }

// Type returns the type of a value.
func (f *Func) Type(v Value) Type { return f.Instrs[v].Type }

// Const returns the Imm of a value that is a constant. For any other it returns 0 and false.
func (f *Func) Const(v Value) (int64, bool) {
	if in := &f.Instrs[v]; in.Op == Const {
		return in.Imm, true
	}
	return 0, false
}

// AccessSize returns the number of bytes that a load or store touches.
func (f *Func) AccessSize(in *Instr) int {
	switch info := in.Op.Info(); {
	case info.Width != 0:
		return int(info.Width)
	case info.Form == Stores || in.Op == StoreMasked:
		return f.Type(in.Args[1]).Size()
	}
	return in.Type.Size()
}

// Flow rebuilds g as the function's control-flow graph.
func (f *Func) Flow(g *graph.Graph[BlockID]) {
	g.Reset(len(f.Blocks))
	for b := range f.Blocks {
		for _, e := range f.Blocks[b].End.Edges {
			g.AddEdge(BlockID(b), e.To)
		}
	}
	g.Finish()
}

// Calls rebuilds g as the program's call graph, tail calls included.
func (p *Program) Calls(g *graph.Graph[int32]) {
	g.Reset(len(p.Funcs))
	for i, f := range p.Funcs {
		for b := range f.Blocks {
			for _, v := range f.Blocks[b].Code {
				if in := &f.Instrs[v]; in.Op == Call {
					g.AddEdge(int32(i), int32(in.Imm))
				}
			}
			if end := &f.Blocks[b].End; end.Kind == TailCall {
				g.AddEdge(int32(i), int32(end.Imm))
			}
		}
	}
	g.Finish()
}

// CloneEnd returns a copy of end that shares no list that a pass might change.
func (f *Func) CloneEnd(end End) End {
	end.Args, end.Edges, end.Cases = f.List(end.Args...), f.edges(end.Edges...), slices.Clone(end.Cases)
	for i := range end.Edges {
		end.Edges[i].Args = f.List(end.Edges[i].Args...)
	}
	return end
}

// Clone returns a copy of the function with the same numbering.
func (f *Func) Clone() *Func {
	c := NewFunc(f.Name, len(f.Instrs))
	c.Implements = f.Implements
	c.Results, c.Slots, c.Blocks = slices.Clone(f.Results), slices.Clone(f.Slots), slices.Clone(f.Blocks)
	for _, in := range f.Instrs[1:] {
		c.New(in, in.Args...)
	}
	for i := range c.Blocks {
		b := &c.Blocks[i]
		b.Params, b.Code, b.End = c.List(b.Params...), c.List(b.Code...), c.CloneEnd(b.End)
	}
	return c
}

// Clone returns a copy that can be transformed without changing p.
func (p *Program) Clone() *Program {
	c := *p
	c.Funcs = make([]*Func, len(p.Funcs))
	for i, f := range p.Funcs {
		c.Funcs[i] = f.Clone()
	}
	c.Shapes, c.Types, c.Batches = slices.Clip(p.Shapes), slices.Clip(p.Types), slices.Clip(p.Batches)
	c.Patterns = slices.Clip(p.Patterns)
	c.Traps, c.Exits, c.Positions = slices.Clip(p.Traps), slices.Clip(p.Exits), slices.Clip(p.Positions)
	return &c
}

// A Cursor appends instructions to a block, all at one source position.
type Cursor struct {
	F     *Func
	Block BlockID
	Pos   core.Pos
}

// Emit appends an instruction. It names the view of an access that has none.
func (c *Cursor) Emit(in Instr, args ...Value) Value {
	in.Block, in.Pos = c.Block, c.Pos
	if in.View == Carried && in.Op.Is(Addresses) {
		in.View = c.F.ViewOf(args[0])
	}
	v := c.F.New(in, args...)
	b := &c.F.Blocks[c.Block]
	if cap(b.Code) == 0 {
		b.Code = c.F.List(make([]Value, 8)...)[:0]
	}
	b.Code = append(b.Code, v)
	return v
}

// Const appends the constant of type t that has the low bits of x.
func (c *Cursor) Const(t Type, x int64) Value {
	return c.Emit(Instr{Op: Const, Type: t, Imm: t.Wrap(x)})
}

// Op appends a Unary or Binary op or a PtrAdd, which has the type of its first operand.
func (c *Cursor) Op(o Op, args ...Value) Value {
	return c.Emit(Instr{Op: o, Type: c.F.Type(args[0])}, args...)
}

// OpImm is Op with a constant second operand.
func (c *Cursor) OpImm(o Op, x Value, y int64) Value {
	return c.Op(o, x, c.Const(c.F.Type(x).Offset(), y))
}

// Add appends x+y, where x may be a pointer.
func (c *Cursor) Add(x, y Value) Value { return c.Op(c.F.Type(x).Adder(), x, y) }

// Address appends the reading of a pointer as an integer.
func (c *Cursor) Address(p Value) Value { return c.Emit(Instr{Op: Address, Type: I64}, p) }

// Plus returns x+k, where x may be a pointer. It emits no addition if x is a constant integer or k is zero.
func (c *Cursor) Plus(x Value, k int64) Value {
	if k == 0 {
		return x
	}
	if j, known := c.F.Const(x); known && c.F.Type(x) != Ptr {
		return c.Const(c.F.Type(x), j+k)
	}
	return c.OpImm(c.F.Type(x).Adder(), x, k)
}

// Convert appends a Convert op that gives type t.
func (c *Cursor) Convert(o Op, t Type, x Value) Value { return c.Emit(Instr{Op: o, Type: t}, x) }

// Cast returns the bits of a vector as lanes of another type, appending a Bitcast if that takes one.
func (c *Cursor) Cast(x Value, lane Type) Value {
	if t := c.F.Type(x); t.Lane() != lane {
		return c.Convert(Bitcast, t.As(lane), x)
	}
	return x
}

// Cmp appends a comparison.
func (c *Cursor) Cmp(cond Cond, x, y Value) Value {
	return c.Emit(Instr{Op: Cmp, Type: I32, Cond: cond}, x, y)
}

// Select appends the choice of a, if cond holds of x and y, or else b.
func (c *Cursor) Select(cond Cond, x, y, a, b Value) Value {
	return c.Emit(Instr{Op: Select, Type: c.F.Type(a), Cond: cond}, x, y, a, b)
}

// Edge returns an edge that carries a copy of args.
func (c *Cursor) Edge(to BlockID, args ...Value) Edge { return Edge{To: to, Args: c.F.List(args...)} }

// End ends the block, with a copy of args as the transfer's operands.
func (c *Cursor) End(end End, args ...Value) {
	end.Pos, end.Args = c.Pos, c.F.List(args...)
	c.F.Blocks[c.Block].End = end
}

// Fail ends the block with what a Check of p does when it fails.
func (c *Cursor) Fail(p *Program, check Instr) {
	for i := 0; i < len(check.Args) && p.Reports(&check); i++ {
		c.Emit(Instr{Op: CtxStore, Imm: abi.Word(i)}, check.Args[i])
	}
	c.End(End{Kind: Raise, Imm: check.Imm})
}

// Jump ends the block with a jump.
func (c *Cursor) Jump(to BlockID, args ...Value) {
	c.End(End{Kind: Jump, Edges: c.F.edges(c.Edge(to, args...))})
}

// Branch ends the block with a two-way branch.
func (c *Cursor) Branch(cond Cond, x, y Value, yes, no Edge) {
	c.End(End{Kind: Branch, Cond: cond, Edges: c.F.edges(yes, no)}, x, y)
}
