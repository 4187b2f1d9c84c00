package cpu

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
)

// vector runs an instruction on vector registers. A scalar form's result is
// only its one lane, so what the encodings do to the other lanes is forgotten.
func (c *CPU) vector(in *x86.Instr) {
	t, size := c.Terms, int(in.Length)
	if in.Scalar() {
		size = in.Lane.Size()
	}
	result := &c.Vector[in.Reg]
	switch in.Does {
	case x86.Load:
		*result = c.known(in, size)
	case x86.Store:
		c.World.Store(in, Access{Size: size}, t.Fit(c.Vector[in.Reg], size))
	case x86.FromGeneral:
		*result = c.Get(in.RM, int(in.Size))
	case x86.ToGeneral:
		c.set(in.RM, t.Pad(c.Vector[in.Reg], int(in.Size)))

	case x86.Lanes:
		*result = t.Binary(in.Op, in.Lane, c.first(in, size), c.last(in, size))
	case x86.LanesUnary:
		*result = t.Unary(in.Op, in.Lane, c.last(in, size))
	case x86.MulAdd:
		*result = t.MulAdd(c.first(in, size), c.last(in, size), t.Low(*result, size))
	case x86.Bitwise:
		*result = c.bitwise(in, size)
	case x86.Round:
		c.require(in.Imm&^3 == 8)
		*result = t.Unary([...]ir.Op{ir.Nearest, ir.Floor, ir.Ceil, ir.Trunc}[in.Imm&3], in.Lane, c.last(in, size))
	case x86.CompareFloat:
		c.Flags = Flags{Lane: in.Lane, X: t.Low(c.Vector[in.Reg], size), Y: c.last(in, size)}
	case x86.ShiftLanes:
		c.require(uint64(in.Imm) < uint64(in.Lane.Bits()))
		result = &c.Vector[in.V]
		if in.Encoding == x86.Legacy {
			result = &c.Vector[in.RM]
		}
		*result = t.Shift(in.Op, in.Lane, c.last(in, size), t.Repeat(size, in.Lane, in.Imm))
	case x86.ShiftEach:
		x, count := c.first(in, size), c.last(in, size)
		if !t.BelowWidth(in.Lane, count) {
			count = term.Poison // the instruction saturates a count that a term would wrap
		}
		*result = t.Shift(in.Op, in.Lane, x, count)

	case x86.IntToFloat:
		*result = t.Convert(ir.IntToFloat, term.Int(int(in.Size)), in.Lane, c.read(in, int(in.Size)), size)
	case x86.FloatToInt:
		c.set(in.Reg, t.Convert(ir.FloatToInt, in.Lane, term.Int(int(in.Size)), c.last(in, size), int(in.Size)))
	case x86.Convert:
		from, to := converted(in)
		*result = t.Convert(in.Op, in.From, in.Lane, c.last(in, from), to)
	case x86.NarrowTo:
		from, to := converted(in)
		c.Vector[in.RM] = t.Convert(in.Op, in.From, in.Lane, t.Low(c.Vector[in.Reg], from), to)

	case x86.Shuffle:
		*result = t.Shuffle(c.first(in, size), c.last(in, size), uint8(in.Imm))
	case x86.Zip:
		*result = t.Zip(in.Lane, c.Vector[in.V], c.known(in, size))
	case x86.Permute:
		*result = t.Binary(in.Op, in.Lane, c.last(in, size), c.first(in, size))
	case x86.SplatImm:
		c.require(in.Imm == 0 || in.Imm == 0x44)
		*result = t.Splat(c.last(in, 4+int(in.Imm&4)), size)
	case x86.Splat:
		*result = t.Splat(c.last(in, in.Lane.Size()), size)
	case x86.UpperHalf:
		c.require(in.Imm == 1)
		c.Vector[in.RM] = t.High(t.Low(c.Vector[in.Reg], size))
	default:
		c.masking(in, size)
	}
}

func (c *CPU) require(ok bool) {
	if !ok {
		c.World.Refuse("its immediate has no model")
	}
}

// known returns as many bytes of a vector r/m operand as are known, up to size.
func (c *CPU) known(in *x86.Instr, size int) term.Term {
	if in.InMemory() {
		return c.World.Load(in, Access{Size: size})
	}
	return c.Terms.Fit(c.Vector[in.RM], size)
}

// first and last return the two sources.
func (c *CPU) first(in *x86.Instr, size int) term.Term { return c.Terms.Low(c.Vector[in.V], size) }
func (c *CPU) last(in *x86.Instr, size int) term.Term  { return c.Terms.Low(c.known(in, size), size) }

// converted returns the bytes that a conversion reads, and those that it writes.
func converted(in *x86.Instr) (from, to int) {
	from, to = in.From.Size(), in.Lane.Size()
	if in.Scalar() {
		return from, to
	}
	lanes := int(in.Length) / max(from, to)
	return lanes * from, max(lanes*to, 16)
}

// bitwise works on as many bytes as are known of both operands: scalar floats use the packed instructions.
func (c *CPU) bitwise(in *x86.Instr, size int) term.Term {
	t := c.Terms
	if in.Op == ir.Xor && in.V == in.RM {
		if in.Encoding != x86.Legacy {
			size = 64 // VEX and EVEX clear what lies above their length
		}
		return t.Const(size, 0)
	}
	x, y := c.Vector[in.V], c.known(in, size)
	size = min(t.Size(x), t.Size(y))
	if c.Care != 0 {
		size = min(size, c.Care)
	}
	// ANDNPS inverts its first source, and the others commute.
	return t.Binary(in.Op, in.Lane, t.Low(y, size), t.Low(x, size))
}
