package vectorize

import (
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// An integer that changes by a constant from one iteration to the next is kept
// as one stepped node, and a constant term is kept outermost in its start. So
// addresses that differ by a constant have the same base.

// maxStride is the largest step that is followed. Larger ones are no indices, and soon wrap.
const maxStride = 1 << 16

// linear returns start + stride*j.
func (v *Vectorizer) linear(start id, stride int64) id {
	if stride == 0 {
		return start
	}
	n := v.intern(key{op: stepped, typ: v.at(start).typ, args: [3]id{start}, imm: stride})
	if n != none {
		v.at(n).varying, v.at(n).indexed = true, true
	}
	return n
}

// parts returns the start and stride of a node, if it has them.
func (v *Vectorizer) parts(n id) (start id, stride int64, ok bool) {
	if x := v.at(n); x.op == stepped {
		return x.args[0], x.imm, true
	}
	return n, 0, !v.at(n).varying
}

// split separates the constant term of a node from the rest, which may be none.
func (v *Vectorizer) split(n id) (base id, offset int64) {
	x := v.at(n)
	if x.op == mir.Const {
		return none, x.imm
	}
	if k, ok := v.known(x.args[1]); ok && x.op == mir.Add {
		return x.args[0], k
	}
	return n, 0
}

func (v *Vectorizer) join(t mir.Type, base id, offset int64) id {
	switch {
	case base == none:
		return v.constant(t, offset)
	case t.Wrap(offset) == 0:
		return base
	}
	return v.make(mir.Add, t, base, v.constant(t, offset))
}

// affine returns an integer op in the normal form, or none if it has none.
func (v *Vectorizer) affine(o mir.Op, x, y id) id {
	t := v.at(x).typ
	xStart, xStride, xOK := v.parts(x)
	yStart, yStride, yOK := v.parts(y)
	factor, scales := v.known(y)
	if o == mir.Shl {
		factor = 1 << (uint(factor) % t.Bits())
	}
	switch {
	case (o == mir.Add || o == mir.Sub) && v.is(y, 0), (o == mir.Mul || o == mir.Shl) && scales && factor == 1:
		return x
	case !xOK || !yOK:
	case o == mir.Add && abs(xStride+yStride) <= maxStride:
		return v.linear(v.sum(o, xStart, yStart), xStride+yStride)
	case o == mir.Sub && abs(xStride-yStride) <= maxStride:
		return v.linear(v.sum(o, xStart, yStart), xStride-yStride)
	case (o == mir.Mul || o == mir.Shl) && scales && -maxStride <= factor && factor <= maxStride && abs(xStride*factor) <= maxStride:
		base, offset := v.split(xStart)
		if base != none {
			base = v.make(o, t, base, y)
		}
		return v.linear(v.join(t, base, offset*factor), xStride*factor)
	}
	return none
}

func abs(x int64) int64 { return max(x, -x) }

// log2 returns the logarithm of a power of two.
func log2(x int64) (int64, bool) {
	return int64(bits.TrailingZeros64(uint64(x))), x > 0 && x&(x-1) == 0
}

// sum adds or subtracts two nodes that are the same in all lanes.
func (v *Vectorizer) sum(o mir.Op, x, y id) id {
	t := v.at(x).typ
	a, j := v.split(x)
	b, k := v.split(y)
	if o == mir.Sub {
		k = -k
	}
	switch {
	case b == none:
	case o == mir.Sub && a == b:
		a = none
	case o == mir.Sub && a == none:
		return v.make(o, t, v.constant(t, j+k), b)
	case o == mir.Sub:
		a = v.make(o, t, a, b)
	case a == none:
		a = b
	default:
		a = v.make(o, t, a, b) // in this order: the optimizer finds what an address points into by the first operand
	}
	return v.join(t, a, j+k)
}

// extendLinear extends a stepped I32, for as many iterations as it does not wrap.
func (v *Vectorizer) extendLinear(o mir.Op, x id) id {
	start, stride, _ := v.parts(x)
	v.untilWrap(x, o == mir.Ext32U)
	return v.linear(v.convert(o, mir.I64, start), stride)
}
