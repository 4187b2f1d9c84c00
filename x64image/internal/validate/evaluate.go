package validate

// This file gives each value of Machine IR its term.

import (
	"encoding/binary"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/scratch"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/reject"
)

// An evaluator fills in the terms of a function. It sees no machine code.
type evaluator struct {
	*function
	results []term.Term // of the call that was evaluated last
}

// evaluate visits the blocks in reverse postorder, where a definition comes before its uses.
func (v *evaluator) evaluate() {
	t, flow := &v.terms, v.flow
	t.Reset(len(v.f.Instrs))
	v.values, v.blocks = scratch.Zeroed(v.values, len(v.f.Instrs)), scratch.Zeroed(v.blocks, len(v.f.Blocks))
	v.context, v.data, v.bottom = t.Symbol(8, term.ContextName), t.Symbol(8, term.DataName), t.Symbol(8, term.FrameName)
	v.strays, v.usesSlots = false, false
	for _, v.block = range flow.Order() {
		b := &v.f.Blocks[v.block]
		v.blocks[v.block].guarded = v.guardedOnEntry()
		for i, x := range b.Params {
			v.values[x] = value{term: t.Symbol(v.f.Type(x).Size(), int64(x)), position: int32(i + 1)}
		}
		for i, x := range b.Code {
			in := &v.f.Instrs[x]
			made := v.compute(x, in)
			if made == term.Poison && in.Type != ir.Void || v.p.Reports(in) {
				v.refuse(reject.Program, x, "no instruction does this: %s", v.f.InstrString(x))
			}
			v.values[x].term, v.values[x].position = made, int32(i+1)
		}
	}
}

func (v *evaluator) compute(x ir.Value, in *ir.Instr) term.Term {
	t, lane, size := &v.terms, in.Type.Lane(), in.Type.Size()
	arg := func(i int) term.Term { return v.term(in.Args[i]) }
	switch meaning.Form(in.Op) {
	case ir.Unary:
		return t.Unary(in.Op, lane, arg(0))
	case ir.Binary:
		return t.Binary(in.Op, lane, arg(0), arg(1))
	case ir.Convert:
		return v.convert(in.Op, v.f.Type(in.Args[0]), in.Type, arg(0))
	case ir.Loads:
		return v.load(x, in, arg(0))
	case ir.Stores:
		v.locate(x, in, arg(0))
		return term.Poison
	}
	switch in.Op {
	case ir.Const:
		return t.Repeat(size, lane.Offset(), in.Imm)
	case ir.SlotAddr:
		v.usesSlots = true
		return t.Plus(v.bottom, int64(v.frame.Slots[in.Imm]))
	case ir.DataAddr:
		return v.data
	case ir.PtrAdd:
		return t.Sum(arg(0), arg(1))
	case ir.ArgPtr, ir.Address:
		return arg(0)
	case ir.AddCarry, ir.Carry, ir.SubBorrow, ir.Borrow:
		op, carry := ir.Add, t.Bit(t.Nonzero(arg(2)))
		if in.Op == ir.SubBorrow || in.Op == ir.Borrow {
			op = ir.Sub
		}
		if in.Op == ir.Carry || in.Op == ir.Borrow {
			return t.Extend(false, t.CarryOut(op, lane, arg(0), arg(1), carry), size)
		}
		return t.WithCarry(op, lane, arg(0), arg(1), carry)
	case ir.DivWide, ir.RemWide:
		return t.DivideWide(in.Op, arg(0), arg(1), arg(2))
	case ir.MulAdd:
		return t.MulAdd(arg(0), arg(1), arg(2))
	case ir.Cmp:
		return t.Extend(false, t.Bit(v.relation(in.Cond, in.Args)), size)
	case ir.Mask:
		return t.Mask(v.relation(in.Cond, in.Args))
	case ir.Select:
		if !in.Type.IsVector() {
			return t.Choose(v.relation(in.Cond, in.Args), arg(2), arg(3))
		}
	case ir.Result:
		if v.results[in.Imm] == term.Poison {
			v.results[in.Imm] = t.Symbol(size, int64(x))
		}
		return v.results[in.Imm]
	case ir.Call:
		v.results = scratch.Zeroed(v.results, len(v.p.Funcs[in.Imm].Results))
	case ir.CtxLoad:
		return v.load(x, in, v.context)
	case ir.CtxStore:
		v.locate(x, in, v.context)
	case ir.StackCheck:
		v.blocks[v.block].guarded = true
	default:
		return v.computePacked(x, in)
	}
	return term.Poison
}

func (v *evaluator) computePacked(x ir.Value, in *ir.Instr) term.Term {
	t, lane, size := &v.terms, in.Type.Lane(), in.Type.Size()
	arg := func(i int) term.Term { return v.term(in.Args[i]) }
	switch in.Op {
	case ir.MulLowS, ir.MulLowU, ir.PackS, ir.PackU, ir.SumDiffs, ir.Lookup, ir.Permute:
		return t.Binary(in.Op, lane, arg(0), arg(1))
	case ir.Zip:
		return t.Zip(lane, arg(0), arg(1))
	case ir.Pattern:
		return t.Bytes([]byte(v.p.Patterns[in.Imm]))
	case ir.Iota:
		var bytes [64 + 8]byte // each lane is written as a word, over which the next is then written
		for i := range in.Type.Lanes() {
			binary.LittleEndian.PutUint64(bytes[i*lane.Size():], uint64(int64(i)*in.Imm))
		}
		return t.Bytes(bytes[:size])
	case ir.Splat:
		return t.Splat(t.Low(arg(0), lane.Size()), size)
	case ir.First:
		return t.Extend(false, t.Low(arg(0), v.f.Type(in.Args[0]).Lane().Size()), size)
	case ir.Half:
		if in.Imm == 0 {
			return t.Low(arg(0), size)
		}
		return t.High(arg(0))
	case ir.Shuffle:
		return t.Shuffle(arg(0), arg(1), uint8(in.Imm))
	case ir.Signs:
		return t.Signs(v.f.Type(in.Args[0]).Lane(), arg(0))
	case ir.Blend:
		return t.Blend(lane, arg(0), arg(1), arg(2))
	case ir.LoadMasked:
		return v.load(x, in, arg(0))
	case ir.StoreMasked:
		v.locate(x, in, arg(0))
	}
	return term.Poison
}

func (v *evaluator) convert(op ir.Op, from, to ir.Type, x term.Term) term.Term {
	t, width := &v.terms, meaning.Width(op)
	switch {
	case op == ir.Bitcast:
		return x
	case to.IsVector():
		x = t.Low(x, min(from.Lanes(), to.Lanes())*from.Lane().Size())
	case op == ir.Narrow:
		return t.Low(x, to.Size())
	case width != 0:
		return t.Extend(meaning.CopiesSign(op), t.Low(x, width), to.Size())
	}
	return t.Convert(op, from.Lane(), to.Lane(), x, to.Size())
}

// locate notes the address of a load or store.
func (v *evaluator) locate(x ir.Value, in *ir.Instr, base term.Term) {
	address := v.terms.Plus(base, in.Imm)
	if base, offset := v.terms.Split(address); base == v.bottom && 0 <= offset && offset < int64(v.frame.Spills) {
		v.strays = true
	}
	v.values[x].address = address
}

// load gives each load a symbol of its own: two loads of one address may differ, if the caller has a data race.
func (v *evaluator) load(x ir.Value, in *ir.Instr, base term.Term) term.Term {
	v.locate(x, in, base)
	t, width, size := &v.terms, meaning.Width(in.Op), in.Type.Size()
	if width != 0 {
		size = width * in.Type.Lanes()
	}
	bytes := t.Symbol(size, int64(x))
	v.values[x].loaded = bytes
	if width != 0 && in.Type.IsVector() {
		return t.Convert(in.Op, term.Int(width), in.Type.Lane(), bytes, in.Type.Size())
	} else if width != 0 {
		return t.Extend(meaning.CopiesSign(in.Op), bytes, in.Type.Size())
	}
	return bytes
}
