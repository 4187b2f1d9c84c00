package legalize

// MemZero and MemMove of a small constant size become loads and stores in line.
// Any other calls a function that is added to the program. Both cover a size that
// is no multiple of their unit with two accesses that overlap, and load all of a
// run before they store any of it. In a program that polls, so does a long copy.

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/support/shortcopy"
)

const (
	inlineUnit   = 16
	maxInline    = 8 * inlineUnit
	maxInlineSet = 16 * inlineUnit // zeroing needs no registers
	maxUnpolled  = 256 << 10       // A longer copy waits for memory, and a poll in each iteration costs it nothing.
)

// A copier emits the accesses of a block operation. It has no source if it zeroes.
type copier struct {
	*machineir.Cursor
	to, from value
	class    machineir.Memory // which says whether the bytes hold pointers
	polls    bool             // whether each iteration of a sweep does
}

// A chunk is a power of two of bytes, at a constant offset plus perhaps a value.
type chunk struct {
	index  value
	offset int64
	size   int64
}

func (c chunk) ops() (t machineir.Type, load, store machineir.Op) {
	switch c.size {
	case 1:
		return machineir.I32, machineir.Load8U, machineir.Store8
	case 2:
		return machineir.I32, machineir.Load16U, machineir.Store16
	case 4:
		return machineir.I32, machineir.Load, machineir.Store
	case 8:
		return machineir.I64, machineir.Load, machineir.Store
	}
	return machineir.VectorOf(machineir.I64, int(c.size/8)), machineir.Load, machineir.Store
}

func (c *copier) address(base value, at chunk) value {
	if at.index == machineir.NoValue {
		return base
	}
	return c.Add(base, at.index)
}

func (c *copier) read(chunks ...chunk) []value {
	values := make([]value, len(chunks))
	for i, at := range chunks {
		if t, load, _ := at.ops(); c.from == machineir.NoValue {
			values[i] = c.Const(t, 0)
		} else {
			values[i] = c.Emit(machineir.Instr{Op: load, Type: t, Memory: c.class, Imm: at.offset}, c.address(c.from, at))
		}
	}
	return values
}

func (c *copier) write(values []value, chunks ...chunk) {
	for i, at := range chunks {
		_, _, store := at.ops()
		c.Emit(machineir.Instr{Op: store, Memory: c.class, Imm: at.offset}, c.address(c.to, at), values[i])
	}
}

func (c *copier) copy(chunks ...chunk) { c.write(c.read(chunks...), chunks...) }

func newCopier(at *machineir.Cursor, class machineir.Memory, args []value) *copier {
	c := &copier{Cursor: at, class: class, to: args[0]}
	if len(args) == 3 {
		c.from = args[1]
	}
	return c
}

func (l *legalizer) blockOp(in machineir.Instr) {
	size, known := l.F.Const(in.Args[len(in.Args)-1])
	if !known || size < 0 || size > maxInlineSet || size > maxInline && in.Op == machineir.MemMove {
		l.Emit(machineir.Instr{Op: machineir.Call, Imm: l.helper(in)}, in.Args...)
		return
	}
	if size == 0 {
		return
	}
	unit := min(int64(1)<<(bits.Len64(uint64(size))-1), inlineUnit)
	var chunks []chunk
	for offset := int64(0); offset+unit <= size; offset += unit {
		chunks = append(chunks, chunk{offset: offset, size: unit})
	}
	if rest := size % unit; rest != 0 {
		unit = 1 << bits.Len64(uint64(rest-1))
		chunks = append(chunks, chunk{offset: size - unit, size: unit})
	}
	newCopier(&l.Cursor, in.Memory, in.Args).copy(chunks...)
}

type helperKind struct {
	op    machineir.Op
	class machineir.Memory
}

// helper returns the function that does a block operation of any size, adding it on first use.
func (l *legalizer) helper(in machineir.Instr) int64 {
	kind := helperKind{in.Op, in.Memory}
	if i, ok := l.helpers[kind]; ok {
		return i
	}
	if l.helpers == nil {
		l.helpers = make(map[helperKind]int64)
	}
	f := machineir.NewFunc(in.Op.String(), 128)
	f.Implements = in.Op
	entry := f.NewBlock()
	for _, arg := range in.Args {
		f.NewParam(entry, l.F.Type(arg))
	}
	params := f.Blocks[entry].Params
	newCopier(&machineir.Cursor{F: f}, in.Memory, params).anySize(params[len(params)-1], int64(min(l.target.Features().VectorBytes, 32)), hasPolls(l.program))
	l.helpers[kind] = int64(len(l.program.Funcs))
	l.program.Funcs = append(l.program.Funcs, f)
	return l.helpers[kind]
}

func hasPolls(p *machineir.Program) bool {
	for _, f := range p.Funcs {
		if slices.ContainsFunc(f.Instrs, func(in machineir.Instr) bool { return in.Op == machineir.Poll }) {
			return true
		}
	}
	return false
}

// when emits a branch to code that ends by returning, and goes on in a new block where the relation does not hold.
func (c *copier) when(cond machineir.Cond, x, y value, then func()) {
	yes, no := c.F.NewBlock(), c.F.NewBlock()
	c.Branch(cond, x, y, c.Edge(yes), c.Edge(no))
	c.Block = yes
	then()
	c.End(machineir.End{Kind: machineir.Return})
	c.Block = no
}

func (c *copier) anySize(size value, unit int64, mayPoll bool) {
	c.when(machineir.UGt, size, c.Const(machineir.I64, 2*unit), func() {
		if mayPoll {
			c.when(machineir.UGt, size, c.Const(machineir.I64, maxUnpolled), func() {
				long := *c
				long.polls = true
				long.eitherWay(size, unit)
			})
		}
		c.eitherWay(size, unit)
	})
	for part := unit; part >= shortcopy.Max; part /= 2 {
		c.when(machineir.UGe, size, c.Const(machineir.I64, part), func() { c.copy(chunk{size: part}, chunk{size, -part, part}) })
	}
	done := c.F.NewBlock()
	shortcopy.Emit(c.Cursor, machineir.Instr{Op: c.F.Implements, Memory: c.class, Args: c.F.Blocks[0].Params}, done)
	c.Block = done
	c.End(machineir.End{Kind: machineir.Return})
}

// eitherWay copies more than two units, in the direction that reads each byte before it is overwritten.
func (c *copier) eitherWay(size value, unit int64) {
	if c.from != machineir.NoValue {
		c.when(machineir.ULt, c.Op(machineir.Sub, c.Address(c.to), c.Address(c.from)), size, func() { c.backward(size, unit) })
	}
	c.forward(size, unit)
}

// pair returns two units that lie side by side.
func pair(index value, offset, unit int64) []chunk {
	return []chunk{{index, offset, unit}, {index, offset + unit, unit}}
}

func (c *copier) forward(size value, unit int64) {
	last := c.OpImm(machineir.Sub, size, 2*unit)
	c.sweep(c.Const(machineir.I64, 0), 2*unit, machineir.Lt, last, pair(last, 0, unit))
}

func (c *copier) backward(size value, unit int64) {
	c.sweep(c.OpImm(machineir.Sub, size, 2*unit), -2*unit, machineir.Gt, c.Const(machineir.I64, 0), pair(machineir.NoValue, 0, unit))
}

// sweep copies pairs from start for as long as the index relates to limit, and then the final pair, which it read first.
func (c *copier) sweep(start value, step int64, cond machineir.Cond, limit value, final []chunk) {
	kept := c.read(final...)
	body, done := c.F.NewBlock(), c.F.NewBlock()
	c.Jump(body, start)
	c.Block = body
	i := c.F.NewParam(body, machineir.I64)
	if c.polls {
		c.Emit(machineir.Instr{Op: machineir.Poll}, c.Const(machineir.I64, 2*final[0].size/inlineUnit))
	}
	c.copy(pair(i, 0, final[0].size)...)
	next := c.OpImm(machineir.Add, i, step)
	c.Branch(cond, next, limit, c.Edge(body, next), c.Edge(done))
	c.Block = done
	c.write(kept, final...)
}
