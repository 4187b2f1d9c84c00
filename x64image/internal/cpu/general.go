package cpu

import (
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
)

// general runs an instruction on general registers.
func (c *CPU) general(in *x86.Instr) {
	t, size := c.Terms, int(in.Size)
	lane := term.Int(size)
	switch in.Does {
	case x86.Move:
		if in.InMemory() {
			c.set(in.Reg, t.Pad(c.World.Load(in, Access{Size: size}), size))
		} else {
			c.set(in.Reg, c.Get(in.RM, size))
		}
	case x86.MoveTo:
		c.write(in, stored(in), c.Get(in.Reg, stored(in)))
	case x86.MoveImm:
		c.write(in, stored(in), t.Const(stored(in), in.Imm))
	case x86.Extend:
		c.set(in.Reg, t.Extend(meaning.CopiesSign(in.Op), c.read(in, in.Lane.Size()), size))
	case x86.Address:
		c.set(in.Reg, c.Address(in, size))
	case x86.Exchange:
		x, y := c.Get(in.Reg, size), c.Get(in.RM, size)
		c.set(in.Reg, y)
		c.set(in.RM, x)

	case x86.Arith:
		if in.Op == ir.Xor && in.Reg == in.RM {
			c.set(in.Reg, t.Const(size, 0))
			c.Flags = Flags{}
			break
		}
		c.set(in.Reg, c.arith(in.Op, lane, c.Get(in.Reg, size), c.read(in, size)))
	case x86.ArithTo:
		c.modify(in, c.Get(in.Reg, stored(in)))
	case x86.ArithImm:
		c.modify(in, t.Const(stored(in), in.Imm))
	case x86.Compare:
		c.compare(in.Op, lane, c.Get(in.Reg, size), c.read(in, size))
	case x86.CompareTo:
		c.compare(in.Op, lane, c.read(in, size), c.Get(in.Reg, size))
	case x86.CompareImm:
		c.compare(in.Op, lane, c.read(in, size), t.Const(size, in.Imm))
	case x86.SetIf:
		c.set(in.RM, t.Pad(t.Bit(c.Condition(in.CC)), 8))
	case x86.MoveIf:
		c.set(in.Reg, t.Choose(c.Condition(in.CC), c.read(in, size), c.Get(in.Reg, size)))

	case x86.Prefetch:
		c.World.Prefetch(in)
	case x86.MulHalves:
		x, y := c.read(in, size), c.Get(x86.RDX, size)
		c.set(in.V, t.Binary(ir.Mul, lane, x, y))
		c.set(in.Reg, t.Binary(in.Op, lane, x, y))
	case x86.SignFill:
		c.set(x86.RDX, c.sign(lane, c.Get(x86.RAX, size)))
	case x86.ShiftV:
		c.set(in.Reg, t.Shift(in.Op, lane, c.read(in, size), c.Get(in.V, 1)))
	case x86.RotateImm:
		c.set(in.Reg, t.Shift(in.Op, lane, c.read(in, size), t.Const(1, in.Imm)))
	case x86.Unary:
		x := c.Get(in.RM, size)
		c.set(in.RM, t.Unary(in.Op, lane, x))
		if in.Op == ir.Neg {
			c.Flags = Flags{Lane: lane, X: t.Const(size, 0), Y: x}
		}
	case x86.Carry:
		c.set(in.Reg, c.withCarry(in.Op, lane, c.Get(in.Reg, size), c.read(in, size)))
	case x86.CarryImm:
		c.require(in.Imm == 0 || in.Imm == -1)
		if x := c.Get(in.RM, size); in.Imm == 0 {
			c.set(in.RM, c.withCarry(in.Op, lane, x, t.Const(size, 0)))
		} else { // The carry less one is minus its negation.
			c.set(in.RM, t.Binary(ir.Add+ir.Sub-in.Op, lane, x, t.Extend(false, t.Bit(c.Condition(x86.B).Not()), size)))
			c.Flags = Flags{}
		}
	default:
		c.spoilingFlags(in, lane, size)
		c.Flags = Flags{}
	}
}

// spoilingFlags runs an instruction that leaves the flags undefined, or in a state that no code relies on.
func (c *CPU) spoilingFlags(in *x86.Instr, lane ir.Type, size int) {
	t, x := c.Terms, c.read(in, size)
	switch in.Does {
	case x86.MulImm:
		c.set(in.Reg, t.Times(x, in.Imm))
	case x86.Count:
		c.set(in.Reg, t.Unary(in.Op, lane, x))
	case x86.AndNot:
		c.set(in.Reg, t.Binary(ir.AndNot, lane, x, c.Get(in.V, size)))
	case x86.BitField:
		control, known := t.IsConst(c.Get(in.V, 2))
		start, length := control&0xff, control>>8&0xff
		c.require(known && start+length <= int64(lane.Bits()))
		c.set(in.Reg, t.Binary(ir.And, lane, t.Shift(ir.ShrU, lane, x, t.Const(1, start)), t.Const(size, 1<<length-1)))
	case x86.ShiftImm:
		c.set(in.RM, t.Shift(in.Op, lane, x, t.Const(1, in.Imm)))
	case x86.ShiftCL:
		c.set(in.RM, t.Shift(in.Op, lane, x, c.Get(x86.RCX, 1)))
	case x86.MulWide:
		y := c.Get(x86.RAX, size)
		c.set(x86.RAX, t.Binary(ir.Mul, lane, x, y))
		c.set(x86.RDX, t.Binary(in.Op, lane, x, y))
	case x86.Divide:
		c.divide(in.Op, lane, c.Get(x86.RAX, size), x)
	default:
		c.World.Refuse("it has no model")
	}
}

// modify sets the r/m operand to the result of the instruction's operation on itself and y.
func (c *CPU) modify(in *x86.Instr, y term.Term) {
	size := stored(in)
	c.write(in, size, c.arith(in.Op, term.Int(size), c.read(in, size), y))
}

// stored returns the size of an r/m operand that is written.
func stored(in *x86.Instr) int {
	if in.Lane != ir.Void {
		return in.Lane.Size()
	}
	return int(in.Size)
}

// read returns a general r/m operand.
func (c *CPU) read(in *x86.Instr, size int) term.Term {
	if in.InMemory() {
		return c.Terms.Low(c.World.Load(in, Access{Size: size}), size)
	}
	return c.Get(in.RM, size)
}

// write sets a general r/m operand. No form writes fewer than 4 bytes of a register this way.
func (c *CPU) write(in *x86.Instr, size int, x term.Term) {
	if in.InMemory() {
		c.World.Store(in, Access{Size: size}, x)
	} else {
		c.set(in.RM, x)
	}
}

// arith returns x op y and sets the flags. SUB sets them as CMP does. The bitwise
// instructions clear CF and OF, just as comparing their result with zero would.
func (c *CPU) arith(op ir.Op, lane ir.Type, x, y term.Term) term.Term {
	result := c.Terms.Binary(op, lane, x, y)
	switch op {
	case ir.Sub:
		c.Flags = Flags{Lane: lane, X: x, Y: y}
	case ir.And, ir.Or, ir.Xor:
		c.Flags = Flags{Lane: lane, X: result, Y: c.Terms.Const(lane.Size(), 0)}
	case ir.Add, ir.Mul:
		c.Flags = Flags{Lane: lane, X: x, Y: y, Op: op}
	default:
		c.Flags = Flags{}
	}
	return result
}

// withCarry returns what ADC or SBB gives, and sets the flags.
func (c *CPU) withCarry(op ir.Op, lane ir.Type, x, y term.Term) term.Term {
	carry := c.Terms.Bit(c.Condition(x86.B))
	c.Flags = Flags{}
	if carry != term.Poison {
		c.Flags = Flags{Lane: lane, X: x, Y: y, Op: op, In: carry}
	}
	return c.Terms.WithCarry(op, lane, x, y, carry)
}

// compare sets the flags as arith does.
func (c *CPU) compare(op ir.Op, lane ir.Type, x, y term.Term) {
	if op == ir.Sub {
		c.Flags = Flags{Lane: lane, X: x, Y: y}
	} else {
		c.arith(op, lane, x, y)
	}
}

// sign returns the sign bit of x in every bit.
func (c *CPU) sign(lane ir.Type, x term.Term) term.Term {
	return c.Terms.Shift(ir.ShrS, lane, x, c.Terms.Const(1, -1))
}

// divide divides RDX:RAX by y. RDX must be the extension of x, unless the division is unsigned and of 64 bits.
func (c *CPU) divide(op ir.Op, lane ir.Type, x, y term.Term) {
	t := c.Terms
	high, extension, remainder := c.Get(x86.RDX, lane.Size()), t.Const(lane.Size(), 0), ir.RemU
	if op == ir.DivS {
		extension, remainder = c.sign(lane, x), ir.RemS
	}
	results := [2]term.Term{t.Binary(op, lane, x, y), t.Binary(remainder, lane, x, y)}
	if op == ir.DivU && lane == ir.I64 {
		results = [2]term.Term{t.DivideWide(ir.DivWide, high, x, y), t.DivideWide(ir.RemWide, high, x, y)}
	} else if extension == term.Poison || high != extension {
		c.World.Refuse("rdx does not extend the dividend")
	}
	c.World.Divide(results[0], results[1])
	c.set(x86.RAX, results[0])
	c.set(x86.RDX, results[1])
}
