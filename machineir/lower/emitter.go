package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
)

// An emitter is the cursor that all parts of lowering share, with the short sequences that they have in common.
type emitter struct {
	mir.Cursor
	opts   Options
	tables *tables
	words  []core.Word // a buffer

	constants constants
}

// canonical returns a 64-bit value that holds the canonical bits of a word.
func (e *emitter) canonical(k op.Kind, v mir.Value) mir.Value {
	switch k {
	case op.F64, op.Ref:
		return v
	case op.F32:
		v = e.bitsOf(v)
	}
	return e.widen(k, v)
}

func (e *emitter) contextLoad(t mir.Type, offset int64) mir.Value {
	e.tables.reserve(offset)
	return e.Emit(mir.Instr{Op: mir.CtxLoad, Type: t, Imm: offset})
}

func (e *emitter) contextStore(offset int64, v mir.Value) {
	e.tables.reserve(offset)
	e.Emit(mir.Instr{Op: mir.CtxStore, Imm: offset}, v)
}

// checkBounds goes on only if cond holds of the bound x, which came from a value of kind k, and the limit y.
func (e *emitter) checkBounds(form core.BoundsForm, k op.Kind, cond mir.Cond, x, y mir.Value) {
	if !e.opts.ReportBounds {
		e.check(cond, x, y, op.Bounds)
		return
	}
	e.Emit(mir.Instr{Op: mir.Check, Cond: cond, Imm: e.tables.boundsTrap(core.BoundsCheck{Form: form, Signed: k.IsSigned()})}, x, y)
}

func (e *emitter) floatConst(k op.Kind, f float64) mir.Value {
	return e.Const(machineType(k), int64(k.FloatBits(f)))
}

// bitsType returns the integer type that is as wide as x.
func (e *emitter) bitsType(x mir.Value) mir.Type {
	if e.F.Type(x).Size() == 4 {
		return mir.I32
	}
	return mir.I64
}

// bitsOf returns the bits of a scalar as an integer.
func (e *emitter) bitsOf(x mir.Value) mir.Value {
	if !e.F.Type(x).IsFloat() {
		return x
	}
	return e.Convert(mir.Bitcast, e.bitsType(x), x)
}

func (e *emitter) dataAddr() mir.Value { return e.Emit(mir.Instr{Op: mir.DataAddr, Type: mir.Ptr}) }

// widen extends an integer of kind k to I64.
func (e *emitter) widen(k op.Kind, x mir.Value) mir.Value {
	if e.F.Type(x) == mir.I64 {
		return x
	}
	return e.Convert(bySign(k, mir.Ext32S, mir.Ext32U), mir.I64, x)
}

// wrap returns the value of kind k that the low bits of x hold.
func (e *emitter) wrap(k op.Kind, x mir.Value) mir.Value {
	if e.F.Type(x) == mir.I64 && k.Bits() < 64 {
		x = e.Convert(mir.Narrow, mir.I32, x)
	}
	switch k {
	case op.I8, op.U8:
		return e.Convert(bySign(k, mir.Ext8S, mir.Ext8U), mir.I32, x)
	case op.I16, op.U16:
		return e.Convert(bySign(k, mir.Ext16S, mir.Ext16U), mir.I32, x)
	}
	return x
}

// unsigned clears the bits above the width of kind k.
func (e *emitter) unsigned(k op.Kind, x mir.Value) mir.Value {
	if k.IsSigned() {
		return e.wrap(k-op.I8+op.U8, x)
	}
	return x
}

func (e *emitter) swapBytes(k op.Kind, x mir.Value) mir.Value {
	switch k.Bits() {
	case 8:
		return x
	case 16:
		return e.OpImm(bySign(k, mir.ShrS, mir.ShrU), e.Op(mir.ByteSwap, x), 16)
	}
	return e.Op(mir.ByteSwap, x)
}

// wordsOf describes the words of the types, in a buffer that the next call reuses.
func (e *emitter) wordsOf(types ...*core.Type) []core.Word {
	e.words = e.words[:0]
	for _, t := range types {
		e.words = t.AppendWords(e.words)
	}
	return e.words
}

// hint notes the type of a pointer that merges others, and returns it. It does nothing to any other word.
func (e *emitter) hint(v mir.Value, word core.Word) mir.Value {
	if word.Of != nil {
		e.F.Instrs[v].Shape = e.tables.hint(word.Of)
	}
	return v
}

// check goes on only if cond holds of x and y.
func (e *emitter) check(cond mir.Cond, x, y mir.Value, fault op.Fault) {
	e.Emit(mir.Instr{Op: mir.Check, Cond: cond, Imm: e.tables.trap(mir.Trap{Fault: fault})}, x, y)
}

// zeroLike returns the zero of the type of x.
func (e *emitter) zeroLike(x mir.Value) mir.Value { return e.Const(e.F.Type(x), 0) }

// condition returns a relation that holds when the truth value v is 1.
func (e *emitter) condition(v mir.Value) (cond mir.Cond, x, y mir.Value) {
	if in := &e.F.Instrs[v]; in.Op == mir.Cmp {
		return in.Cond, in.Args[0], in.Args[1]
	}
	return mir.Ne, v, e.zeroLike(v)
}

func (e *emitter) scale(n mir.Value, size int64) mir.Value {
	for shift := range int64(32) {
		if size == 1<<shift {
			if shift == 0 {
				return n
			}
			return e.OpImm(mir.Shl, n, shift)
		}
	}
	return e.OpImm(mir.Mul, n, size)
}

func machineType(k op.Kind) mir.Type {
	switch {
	case k == op.F32:
		return mir.F32
	case k == op.F64:
		return mir.F64
	case !k.IsScalar():
		return mir.Ptr
	case k.Bits() <= 32:
		return mir.I32
	}
	return mir.I64
}
