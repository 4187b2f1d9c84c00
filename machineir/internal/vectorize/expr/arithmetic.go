package expr

import (
	"math"
	"math/bits"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
)

// Convert returns a Convert op, or the Address, of x.
func (g *Graph) Convert(o mir.Op, t mir.Type, x ID) ID {
	switch from := *g.At(x); {
	case from.Op == mir.Const && o == mir.Address:
		return g.Const(t, 0)
	case from.Op == mir.Const:
		folded, _ := mir.Fold(o, t, from.Type, from.Imm, from.Imm)
		return g.Const(t, folded)
	case from.Op == Choice && g.At(from.Args[1]).Op == mir.Const && g.At(from.Args[2]).Op == mir.Const:
		return g.Choose(from.Args[0], g.Convert(o, t, from.Args[1]), g.Convert(o, t, from.Args[2]))
	case o.IsExtension() && from.Type == t && from.Range.Within(facts.Extension(o)):
		return x
	case o.IsExtension(): // It stays affine only under a guard.
		return g.Make(o, t, x)
	}
	if n, _ := g.Follow(o, t, x, None); n != None {
		return n
	}
	return g.Make(o, t, x)
}

// Address returns a pointer as an integer.
func (g *Graph) Address(p ID) ID { return g.Convert(mir.Address, mir.I64, p) }

// withIdentity lists the ops that Binary drops where their second operand is their Identity.
var withIdentity = []mir.Op{mir.Add, mir.PtrAdd, mir.Sub, mir.Mul, mir.Shl, mir.ShrU, mir.ShrS, mir.And, mir.Or, mir.Xor}

// Binary returns a Binary op of x and y. An Add to a pointer is a PtrAdd.
func (g *Graph) Binary(o mir.Op, x, y ID) ID {
	if g.Refused() {
		return None
	}
	t := g.At(x).Type
	if o == mir.Add {
		o = t.Adder()
	}
	if g.At(x).Op == mir.Const && o < Outside && o.Is(mir.Commutes) {
		x, y = y, x
	}
	if t.IsFloat() {
		return g.floatBinary(o, x, y)
	}
	if k, ok := g.Known(y); ok {
		if j, ok := g.Known(x); ok && t != mir.Ptr {
			if folded, ok := mir.Fold(o, t, t, j, k); ok {
				return g.Const(t, folded)
			}
		}
		if k == Identity(o, t) && slices.Contains(withIdentity, o) {
			return x
		}
	}
	if c, d := g.truthOf(x), g.truthOf(y); c != None && d != None && (o == mir.And || o == mir.Or) {
		if o == mir.And {
			return g.bit(t, g.And(c, d))
		}
		return g.bit(t, g.Or(c, d))
	}
	if c := g.truthOf(x); c != None && o == mir.Shl && g.At(y).Op == Affine {
		return g.Choose(c, g.Make(o, t, g.Const(t, 1), y), g.Const(t, 0))
	}
	if n, _ := g.Follow(o, t, x, y); n != None {
		return n
	}
	if !g.At(x).Varying && !g.At(y).Varying {
		return g.uniformBinary(o, x, y)
	}
	if o == mir.Or {
		if n := g.joinBytes(x, y); n != None {
			return n
		}
	}
	return g.Make(o, t, x, y)
}

// bit returns 1 if a condition holds, and else 0.
func (g *Graph) bit(t mir.Type, c ID) ID { return g.Choose(c, g.Const(t, 1), g.Const(t, 0)) }

// truthOf undoes bit. It gives None for any other node.
func (g *Graph) truthOf(x ID) ID {
	if n := g.At(x); n.Op == Choice && g.Is(n.Args[1], 1) && g.Is(n.Args[2], 0) {
		return n.Args[0]
	}
	return None
}

// WithCarry spells out an op that takes a carry, as lanes have no carry flag.
func (g *Graph) WithCarry(o mir.Op, x, y, c ID) ID {
	step, in := mir.Add, g.bit(mir.I64, g.Relate(mir.Ne, c, g.Const(mir.I64, 0)))
	if o.Subtracts() {
		step = mir.Sub
	}
	partial := g.Binary(step, x, y)
	whole := g.Binary(step, partial, in)
	switch o {
	case mir.Carry:
		return g.bit(mir.I64, g.Or(g.Relate(mir.ULt, partial, x), g.Relate(mir.ULt, whole, partial)))
	case mir.Borrow:
		return g.bit(mir.I64, g.Or(g.Relate(mir.ULt, x, y), g.Relate(mir.ULt, partial, in)))
	}
	return whole
}

// BinaryImm is Binary with a constant for y.
func (g *Graph) BinaryImm(o mir.Op, x ID, y int64) ID {
	return g.Binary(o, x, g.Const(g.At(x).Type.Offset(), y))
}

// floatBinary returns a Binary op of two floats. Go's min and max are lowered to
// several ops, and are put together again here so that they can be reductions.
func (g *Graph) floatBinary(o mir.Op, x, y ID) ID {
	a, b := g.At(x).Key, g.At(y).Key
	switch {
	case o == mir.Or && a.Op == mir.FMin && b.Op == mir.FMin && a.Args[0] == b.Args[1] && a.Args[1] == b.Args[0]:
		return g.Make(Minimum, a.Type, a.Args[0], a.Args[1])
	case o == mir.Xor && a.Op == Minimum && g.Is(y, SignBit(a.Type)):
		p, q := g.negation(a.Args[0]), g.negation(a.Args[1])
		if g.At(p).Params|g.At(q).Params != 0 {
			return g.Make(Maximum, a.Type, p, q)
		}
	}
	return g.Make(o, a.Type, x, y)
}

func (g *Graph) negation(n ID) ID {
	x := g.At(n).Key
	if x.Op == mir.Xor && g.Is(x.Args[1], SignBit(x.Type)) {
		return x.Args[0]
	}
	return g.Make(mir.Xor, x.Type, n, g.Const(x.Type, SignBit(x.Type)))
}

// SignBit returns the constant of type t that has only its top bit set.
func SignBit(t mir.Type) int64 { return t.Wrap(1 << (t.Bits() - 1)) }

// Identity returns the second operand with which an associative op or a shift gives its first.
func Identity(o mir.Op, t mir.Type) int64 {
	switch o {
	case mir.Mul:
		return 1
	case mir.And, mir.MinU:
		return -1
	case mir.FMin, mir.FMax, Minimum, Maximum:
		infinity := math.Inf(1)
		if o == mir.FMax || o == Maximum {
			infinity = -infinity
		}
		if t.Lane() == mir.F32 {
			return int64(math.Float32bits(float32(infinity)))
		}
		return int64(math.Float64bits(infinity))
	case mir.MinS:
		return ^SignBit(t)
	case mir.MaxS:
		return SignBit(t)
	}
	return 0
}

// IsMinMax reports whether an op is a minimum or a maximum of integers.
func IsMinMax(o mir.Op) bool { return mir.MinS <= o && o <= mir.MaxU }

// Extension returns the op that extends so many bytes.
func Extension(from int, signed bool) mir.Op {
	o := mir.Ext8S + 2*mir.Op(bits.TrailingZeros(uint(from)))
	if signed {
		return o
	}
	return o + 1
}

// IntLane returns the integer type of so many bytes.
func IntLane(width int) mir.Type { return mir.I8 + mir.Type(bits.TrailingZeros(uint(width))) }

// Abs returns the absolute value of a stride or an offset.
func Abs(x int64) int64 { return max(x, -x) }

// Log2 returns the logarithm of a power of two.
func Log2(x int64) (int64, bool) {
	return int64(bits.TrailingZeros64(uint64(x))), x > 0 && x&(x-1) == 0
}
