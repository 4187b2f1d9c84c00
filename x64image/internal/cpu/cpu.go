// Package cpu runs single instructions on terms instead of numbers.
//
// It is the trusted model of the processor. The model may forget, and what it
// forgets becomes Poison; it must never claim what the processor does not do.
// Transfers of control, and the meaning of memory, belong to the caller.
package cpu

import (
	"cmp"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
)

// Registers is what is known of the registers. The zero Registers knows nothing.
type Registers struct {
	// General holds terms of 8 bytes, or of 4 bytes with zeros above them.
	General [16]term.Term
	// Vector holds terms for the low bytes of each register; those above are unknown.
	Vector [16]term.Term
	K1     term.Term
	Flags  Flags
}

// Flags says that the flags are those of comparing X with Y: by CMP if Lane is
// an integer type, and by UCOMISS or UCOMISD if it is a float.
type Flags struct {
	Lane ir.Type
	X, Y term.Term
	// Op, unless it is Nop, says instead that they are those of that operation on X and Y. Only the
	// carry flag of an Add or Sub is then known, and the overflow flag of what took no carry in.
	Op ir.Op
	In term.Term // the carry in of ADC or SBB
}

// Access is a read or write of an instruction's memory operand.
type Access struct {
	Size   int
	Masked bool      // whether it touches only some lanes; a load clears the others
	Mask   term.Term // those lanes, as term.Table.Signs gives them
	Lane   ir.Type   // their width, as an integer type
}

// World is everything outside the registers that an instruction can touch or disturb.
type World interface {
	// Load returns the low bytes of what the instruction reads, as many as are known.
	Load(in *x86.Instr, a Access) term.Term
	// Store writes memory. The bytes of the access that x does not cover are unknown.
	Store(in *x86.Instr, a Access, x term.Term)
	// Divide is told of a division, which faults unless its results are defined.
	Divide(quotient, remainder term.Term)
	// Prefetch is told of a hint, which changes nothing and cannot fault.
	Prefetch(in *x86.Instr)
	// Locate returns the address that a RIP-relative operand names.
	Locate(in *x86.Instr) term.Term
	// Refuse is told of an instruction that is outside the model. It does not return.
	Refuse(why string)
}

// CPU is a symbolic processor.
type CPU struct {
	Registers
	Terms *term.Table
	World World
	// Reserved has a bit for each general register that no instruction may read or
	// write. RSP may be the base of an address even so.
	Reserved uint16
	// Care, if not zero, is how many bytes of a bitwise vector instruction's result
	// to track. Any number is sound; the right one lets scalar floats be recognized.
	Care int
}

// Step runs an instruction that is no transfer of control.
func (c *CPU) Step(in *x86.Instr) {
	if in.Does <= x86.MoveIf {
		c.general(in)
	} else {
		c.vector(in)
	}
}

// Get returns the low bytes of a general register.
func (c *CPU) Get(r x86.Reg, size int) term.Term {
	c.mayUse(r)
	x := c.General[r%16]
	switch have := c.Terms.Size(x); {
	case have == size:
		return x
	case have < size:
		return c.Terms.Extend(false, x, size)
	}
	return c.Terms.Low(x, size)
}

// set writes a general register. Writing 4 bytes clears the rest.
func (c *CPU) set(r x86.Reg, x term.Term) {
	c.mayUse(r)
	c.General[r%16] = x
}

func (c *CPU) mayUse(r x86.Reg) {
	if c.Reserved>>(r%16)&1 != 0 {
		c.World.Refuse("it uses a reserved register")
	}
}

// Address returns the low 4 or 8 bytes of the address of a memory operand.
func (c *CPU) Address(in *x86.Instr, size int) term.Term {
	t := c.Terms
	var sum term.Term
	switch in.Base {
	case x86.RIP:
		return t.Low(c.World.Locate(in), size)
	case x86.RSP:
		sum = t.Low(c.General[x86.RSP], size)
	case x86.None:
		sum = t.Const(size, 0)
	default:
		sum = c.Get(in.Base, size)
	}
	if in.Index != x86.None {
		sum = t.Sum(sum, t.Times(c.Get(in.Index, size), 1<<in.Scale))
	}
	return t.Plus(sum, int64(in.Disp))
}

// The relations that conditions test after each kind of comparison.
const untracked ir.Cond = 0xff

var (
	intConds = [16]ir.Cond{
		x86.O: untracked, untracked, ir.ULt, ir.UGe, ir.Eq, ir.Ne, ir.ULe, ir.UGt,
		x86.S: untracked, untracked, untracked, untracked, ir.Lt, ir.Ge, ir.Le, ir.Gt,
	}
	// An unordered comparison sets ZF, PF and CF, so it is below and equal at once.
	floatConds = [16]ir.Cond{
		x86.O: untracked, untracked, ir.FNotGe, ir.FGe, untracked, untracked, ir.FNotGt, ir.FGt,
		x86.S: untracked, untracked, untracked, untracked, untracked, untracked, untracked, untracked,
	}
)

// Condition returns what cc tests, given the flags.
func (c *CPU) Condition(cc x86.CC) term.Relation {
	f, cond := c.Flags, intConds[cc]
	if f.Op != ir.Nop || cc&^1 == x86.O {
		r := c.arithmeticCondition(cc &^ 1)
		if cc&1 != 0 && r.Known() {
			return r.Not()
		}
		return r
	}
	if f.Lane.IsFloat() {
		cond = floatConds[cc]
	}
	if cond == untracked {
		return term.Relation{}
	}
	return c.Terms.Relate(cond, f.Lane, f.X, f.Y)
}

// arithmeticCondition returns what the overflow or carry flag says of the operation that set it.
func (c *CPU) arithmeticCondition(cc x86.CC) term.Relation {
	t, f := c.Terms, c.Flags
	switch {
	case f.X == term.Poison || f.Y == term.Poison || f.Lane.IsFloat():
	case cc == x86.O && f.In == term.Poison:
		return t.Overflows(cmp.Or(f.Op, ir.Sub), f.Lane, f.X, f.Y)
	case cc == x86.B && f.Op != ir.Mul:
		return t.Nonzero(t.Extend(false, t.CarryOut(f.Op, f.Lane, f.X, f.Y, cmp.Or(f.In, t.Const(1, 0))), 8))
	}
	return term.Relation{}
}
