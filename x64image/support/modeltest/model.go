package modeltest

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64target"
)

// model is the symbolic processor, in a world whose symbols all have values.
type model struct {
	evaluator
	cpu      cpu.CPU
	random   *rand.Rand
	memory   [192]byte
	accessed bool // whether the last instruction wrote or prefetched memory
	unfit    bool // whether an instruction might fault, or leaves memory unknown
}

// begin fills the registers with terms of several shapes, so that the normalizer has
// work to do, and so that what the last form needs of its operands is often true.
func (m *model) begin(r *rand.Rand, target x64target.Target, last *x86.Form, state *State) {
	t := &m.terms
	t.Reset(256)
	m.random, m.symbols = r, map[term.Term]value{}
	m.cpu = cpu.CPU{Terms: t, World: m, Reserved: 1<<x86.RSP | 1<<x86.R15}
	lane, shared := max(last.Lane, ir.I8), m.symbol(8, ir.I64)
	operand := cmp.Or(last.From, lane)
	vector := func(size int) term.Term {
		x := m.symbol(size, operand)
		switch r.IntN(6) {
		case 0:
			return t.Binary(ir.And, lane, x, t.Repeat(size, lane, int64(lane.Bits()-1)))
		case 1:
			return t.Mask(t.Relate(ir.Lt, lane.AsInt(), x, m.symbol(size, operand)))
		case 2:
			return t.Repeat(size, operand, edge(r, operand))
		}
		return x
	}
	for i := range 16 {
		m.cpu.General[i] = [...]term.Term{
			m.symbol(8, ir.I64), m.symbol(4, ir.I32), t.Const(8, edge(r, ir.I64)), t.Extend(true, m.symbol(1, ir.I8), 8),
			t.Plus(t.Times(shared, edge(r, ir.I64)), edge(r, ir.I64)), m.symbol(8, ir.I64),
		}[r.IntN(6)]
		m.cpu.Vector[i] = vector(16 << target)
	}
	if size := 4 << r.IntN(2); last.Op == ir.DivS {
		m.cpu.General[x86.RDX] = t.Shift(ir.ShrS, term.Int(size), m.cpu.Get(x86.RAX, size), t.Const(1, -1))
	} else if last.Op == ir.DivU && r.IntN(2) == 0 {
		m.cpu.General[x86.RDX] = t.Const(size, 0)
	}
	for i := 0; i < 16 && last.Does == x86.BitField; i += 2 {
		m.cpu.General[i] = t.Const(4, r.Int64N(9)*r.Int64N(9)<<8|r.Int64N(64))
	}
	if target == x64target.AVX512 {
		from := min(lane.AsInt(), ir.I8+ir.Type(r.IntN(8)))
		m.cpu.K1 = [...]term.Term{t.Signs(from, vector(16<<r.IntN(3))), m.symbol(8, ir.I64)}[r.IntN(4)/3]
	}
	for at := 0; at < len(m.memory); at += 64 {
		v := m.eval(m.symbol(64, operand))
		copy(m.memory[at:], v.bits[:])
	}
	state.Memory, state.K1 = m.memory, m.word(m.cpu.K1)
	for i := range 16 {
		state.General[i], state.Vector[i] = m.word(m.cpu.General[i]), m.eval(m.cpu.Vector[i]).bits
	}
}

func (m *model) word(x term.Term) uint64 {
	v := m.eval(x)
	return binary.LittleEndian.Uint64(v.bits[:])
}

// symbol returns a new symbol whose lanes are random.
func (m *model) symbol(size int, lane ir.Type) term.Term {
	var v value
	for i := range size / lane.Size() {
		v.set(lane, i, edge(m.random, lane))
	}
	return m.define(size, v)
}

func (m *model) define(size int, v value) term.Term {
	x := m.terms.Symbol(size, int64(len(m.symbols)))
	m.symbols[x] = v
	return x
}

// touches reports whether an access takes in byte i of its operand.
func (m *model) touches(in *x86.Instr, a cpu.Access, i int) bool {
	if !a.Masked {
		return true
	}
	m.unfit = m.unfit || m.eval(a.Mask).known[0] != 0xff
	return m.word(a.Mask)>>(i/in.Lane.Size())&1 != 0
}

func (m *model) Load(in *x86.Instr, a cpu.Access) term.Term {
	var v value
	for i := range a.Size {
		v.known[i] = 0xff
		if m.touches(in, a, i) {
			v.bits[i] = m.memory[int(in.Disp)+i]
		}
	}
	if m.random.IntN(4) == 0 {
		return m.terms.Bytes(v.bits[:a.Size])
	}
	return m.define(a.Size, v)
}

func (m *model) Store(in *x86.Instr, a cpu.Access, x term.Term) {
	v := m.eval(x)
	for i := range a.Size {
		if m.touches(in, a, i) {
			m.memory[int(in.Disp)+i] = v.bits[i]
			m.unfit = m.unfit || v.known[i] != 0xff
		}
	}
	m.accessed = true
}

func (m *model) Divide(quotient, _ term.Term) { m.unfit = m.unfit || m.eval(quotient).known[0] == 0 }

func (m *model) Prefetch(*x86.Instr) { m.accessed = true }

func (m *model) Locate(*x86.Instr) term.Term { return term.Poison }

// refusal unwinds from an instruction that is outside the model.
type refusal struct{}

func (m *model) Refuse(string) { panic(refusal{}) }

// step runs an instruction, and reports whether it is fit to run on a processor and teaches the model something.
func (m *model) step(in *x86.Instr) (ok bool) {
	defer func() {
		if fault := recover(); fault != nil && fault != (refusal{}) {
			panic(fault)
		}
	}()
	before := m.cpu.Registers
	m.accessed = false
	m.cpu.Step(in)
	return !m.unfit && (m.accessed || learned(before, m.cpu.Registers))
}
