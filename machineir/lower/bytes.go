package lower

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// A bytesLowerer lowers the ops on runs of bytes.
type bytesLowerer struct {
	*emitter
	values *valueMap
	memory memoryLowerer
}

func (l *bytesLowerer) instr(in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.LoadLE, op.LoadBE:
		k := l.values.kind(in.Results[0])
		v := l.loadFrom(args[0], k, l.run(args, k), 0)
		if in.Op == op.LoadBE {
			v = l.swapBytes(k, v)
		}
		l.values.give(in, v)
	case op.StoreLE, op.StoreBE:
		k, v := l.values.kind(args[2]), l.values.word(args[2])
		if in.Op == op.StoreBE {
			v = l.swapBytes(k, v)
		}
		l.Emit(mir.Instr{Op: storeOp(k)}, l.run(args, k), v)
	case op.Equal:
		l.values.give(in, l.equal(args[0], args[1]))
	case op.Compare:
		a, b := l.memory.window(args[0]), l.memory.window(args[1])
		byLength := l.Op(mir.Sub, l.Cmp(mir.Gt, a.length, b.length), l.Cmp(mir.Lt, a.length, b.length))
		l.values.give(in, l.compare(a.at, b.at, l.Select(mir.Lt, a.length, b.length, a.length, b.length), l.widen(op.I32, byLength)))
	}
}

// run returns the checked address of an integer of kind k, given the bytes and an offset.
func (l *bytesLowerer) run(args []core.Value, k op.Kind) mir.Value {
	w, offset := l.memory.window(args[0]), l.values.index64(args[1])
	size := int64(k.Bits() / 8)
	// Go's own functions read from the start, and report the last byte.
	if start, known := l.F.Const(offset); size == 1 || !known || start != 0 || !l.opts.ReportBounds {
		l.checkBounds(core.BoundsIndex, l.values.kind(args[1]), mir.ULt, offset, w.length)
	}
	if size > 1 {
		l.checkBounds(core.BoundsIndex, l.values.kind(args[1]), mir.ULt, l.OpImm(mir.Add, offset, size-1), w.length)
	}
	return l.memory.element(w, offset)
}

func (l *bytesLowerer) loadFrom(view core.Value, k op.Kind, at mir.Value, offset int64) mir.Value {
	return l.Emit(mir.Instr{Op: loadOp(k), Type: machineType(k), Imm: offset, Memory: class(core.Word{}, l.values.list[view].constant)}, at)
}

// maxInlineEqual is the longest known length that is compared without a loop.
const maxInlineEqual = 64

func (l *bytesLowerer) equal(x, y core.Value) mir.Value {
	a, b := l.memory.window(x), l.memory.window(y)
	sameLength, done := l.F.NewBlock(), l.F.NewBlock()
	l.Branch(mir.Eq, a.length, b.length, l.Edge(sameLength), l.Edge(done, l.Const(mir.I32, 0)))
	l.Block = sameLength
	n, known := l.F.Const(a.length)
	if !known {
		n, known = l.F.Const(b.length)
	}
	var difference mir.Value
	if known && uint64(n) <= maxInlineEqual {
		difference = l.Const(mir.I64, 0)
		for offset, k := int64(0), op.U64; offset < n; {
			if size := int64(k.Bits() / 8); offset+size > n {
				k-- // The unsigned kinds are in order of width.
			} else {
				bits := l.Op(mir.Xor, l.loadFrom(x, k, a.at, offset), l.loadFrom(y, k, b.at, offset))
				difference, offset = l.Op(mir.Or, difference, l.widen(k, bits)), offset+size
			}
		}
	} else {
		apart := l.F.NewBlock() // A string is often compared with itself, as generic code does to find a NaN.
		l.Branch(mir.Eq, a.at, b.at, l.Edge(done, l.Const(mir.I32, 1)), l.Edge(apart))
		l.Block = apart
		difference = l.compare(a.at, b.at, a.length, l.Const(mir.I64, 0))
	}
	l.Jump(done, l.Cmp(mir.Eq, difference, l.zeroLike(difference)))
	l.Block = done
	return l.F.NewParam(done, mir.I32)
}

// compare orders the n bytes at a and at b, giving -1 or 1, or tie if they are equal.
func (l *bytesLowerer) compare(a, b, n, tie mir.Value) mir.Value {
	l.Emit(mir.Instr{Op: mir.Call, Imm: l.tables.comparer()}, a, b, n, tie)
	return l.Emit(mir.Instr{Op: mir.Result, Type: mir.I64})
}

// compareBytes builds the helper behind compare. It loops over words, of which the last may overlap the one
// before. Fewer than eight bytes are gathered into one word, from two or three loads that may overlap.
func compareBytes() *mir.Func {
	f := mir.NewFunc("compare bytes", 80)
	f.Results = []mir.Type{mir.I64}
	c := mir.Cursor{F: f, Block: f.NewBlock()}
	a, b, n, tie := f.NewParam(0, mir.Ptr), f.NewParam(0, mir.Ptr), f.NewParam(0, mir.I64), f.NewParam(0, mir.I64)
	zero, differ, equal := c.Const(mir.I64, 0), f.NewBlock(), f.NewBlock()
	// test goes on along an edge if the words that are made of loads at some offsets are equal.
	test := func(same mir.Edge, load mir.Op, offsets ...mir.Value) {
		var words [2]mir.Value
		for i, base := range [2]mir.Value{a, b} {
			for _, offset := range slices.Backward(offsets) {
				part := c.Emit(mir.Instr{Op: load, Type: mir.I64}, c.Add(base, offset))
				if words[i] != mir.NoValue {
					part = c.Op(mir.Or, c.OpImm(mir.Shl, words[i], 8*int64(load.Info().Width)), part)
				}
				words[i] = part
			}
		}
		c.Branch(mir.Eq, words[0], words[1], same, c.Edge(differ, words[:]...))
	}
	atLeast := func(bytes int64, then func()) {
		yes, no := f.NewBlock(), f.NewBlock()
		c.Branch(mir.Ge, n, c.Const(mir.I64, bytes), c.Edge(yes), c.Edge(no))
		c.Block = yes
		then()
		c.Block = no
	}
	atLeast(8, func() {
		head, body, after := f.NewBlock(), f.NewBlock(), f.NewBlock()
		last := c.OpImm(mir.Sub, n, 8)
		c.Jump(head, zero)
		c.Block = head
		done := f.NewParam(head, mir.I64)
		c.Branch(mir.Lt, done, last, c.Edge(body), c.Edge(after))
		c.Block = body
		test(c.Edge(head, c.OpImm(mir.Add, done, 8)), mir.Load, done)
		c.Block = after
		test(c.Edge(equal), mir.Load, last)
	})
	atLeast(4, func() { test(c.Edge(equal), mir.Load32U, zero, c.OpImm(mir.Sub, n, 4)) })
	atLeast(1, func() { test(c.Edge(equal), mir.Load8U, zero, c.OpImm(mir.ShrU, n, 1), c.OpImm(mir.Sub, n, 1)) })
	c.Jump(equal)
	c.Block = equal
	c.End(mir.End{Kind: mir.Return}, tie)
	c.Block = differ
	x, y := c.Op(mir.ByteSwap, f.NewParam(differ, mir.I64)), c.Op(mir.ByteSwap, f.NewParam(differ, mir.I64))
	c.End(mir.End{Kind: mir.Return}, c.Select(mir.ULt, x, y, c.Const(mir.I64, -1), c.Const(mir.I64, 1)))
	return f
}
