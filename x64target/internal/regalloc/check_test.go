package regalloc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
	"github.com/residua/residua/x64target/internal/regalloc"
)

// The checker runs a function on virtual registers and its allocated code on real ones, block by block
// along a random path. Each must observe the same values, and pass the same ones to calls.

// observe stands for any instruction that only reads operand A.
const observe = asm.CmpImm

// compute gives each op some function of its operands that tells them apart as far as the real one does.
func compute(in *asm.Inst, x, y uint64) uint64 {
	switch in.Op {
	case asm.Add:
		return x + y
	case asm.FAdd:
		return (x+y)*31 + 7
	case asm.Div:
		return x*0x9e3779b97f4a7c15 ^ y + uint64(in.Dst)
	}
	return x*0xbf58476d1ce4e5b9 ^ y + uint64(in.Op)
}

// A reference runs the function as it was selected.
type reference struct {
	f      *lir.Func
	insts  []lir.Inst // as they were before allocation
	values []uint64
	trace  []uint64
}

func (r *reference) run(b mir.BlockID) {
	var passed [asm.NumClasses][]uint64
	for _, in := range r.insts[r.f.Blocks[b].From:r.f.Blocks[b].To] {
		switch x := r.values[in.Uses[asm.A]]; in.Op {
		case observe:
			r.trace = append(r.trace, x)
		case asm.Pass:
			class := in.In[asm.A].Class()
			passed[class] = append(passed[class], x)
		case asm.CallFunc:
			r.trace = slices.Concat(r.trace, passed[asm.General], passed[asm.Vector])
			clear(passed[:])
		case asm.Receive:
			r.values[in.Def] = received(in.Dst, len(r.trace))
		case asm.Return:
		default:
			r.values[in.Def] = compute(&in.Inst, x, r.values[max(in.Uses[asm.B], in.Uses[asm.C])])
		}
	}
}

func (r *reference) follow(e mir.Edge) {
	before := slices.Clone(r.values)
	for i, param := range r.f.IR.Blocks[e.To].Params {
		r.values[param] = before[e.Args[i]]
	}
}

// received is what arrives in a register on entry or from a call, after so many observations.
func received(r asm.Reg, observations int) uint64 { return uint64(observations)<<20 + uint64(r)<<8 + 1 }

// A machine runs the allocated code.
type machine struct {
	avx      bool
	reserved asm.Set
	regs     [asm.NumRegs]uint64
	spills   []uint64
	trace    []uint64
}

func (m *machine) receive() {
	for r := range m.regs {
		m.regs[r] = received(asm.Reg(r), len(m.trace))
	}
}

func (m *machine) step(in *asm.Inst) error {
	a, b, dst := &m.regs[in.In[asm.A]], &m.regs[in.In[asm.B]], &m.regs[in.Dst]
	if in.In[asm.B] == asm.Memory && in.Op != asm.Lea {
		if in.In[asm.Base] != asm.RSP || in.Disp < 0 || in.Disp%8 != 0 || int(in.Disp/8) >= len(m.spills) {
			return fmt.Errorf("%+v is outside the spill area", *in)
		}
		b = &m.spills[in.Disp/8]
	}
	switch form := in.Op.Form(); {
	case m.reserved.Has(in.Dst):
		return fmt.Errorf("%+v writes a reserved register", *in)
	case form.TwoAddress(m.avx) && in.Dst != in.In[asm.A]:
		return fmt.Errorf("%+v does not overwrite its first operand", *in)
	}
	switch in.Op {
	case asm.Mov, asm.MovAps, asm.LoadFloat:
		*dst = *b
	case asm.Store, asm.StoreFloat:
		*b = *a
	case asm.Xchg:
		*a, *b = *b, *a
	case asm.MovSigned, asm.Zero:
		*dst = uint64(in.Imm)
	case asm.Lea:
		*dst = m.regs[in.In[asm.Base]] + m.regs[in.In[asm.Index]]
	case asm.ShlCL:
		*dst = compute(in, *a, m.regs[asm.RCX])
	case asm.Div:
		result := compute(in, m.regs[asm.RAX]+m.regs[asm.RDX], *b) // RDX must be zero
		m.regs[asm.RAX], m.regs[asm.RDX] = ^result, ^result
		*dst = result
	case observe:
		m.trace = append(m.trace, *a)
	case asm.CallFunc:
		for i := range int(in.Imm) {
			m.trace = append(m.trace, m.regs[asm.IntArg(i)])
		}
		m.trace = append(m.trace, m.regs[asm.X0:][:in.Disp]...)
		m.receive()
	case asm.Return:
	default:
		*dst = compute(in, *a, *b)
	}
	return nil
}

// An allocation is a function with what the allocator made of it.
type allocation struct {
	*regalloc.Code
	allocator *regalloc.Allocator
	f         *lir.Func
	layout    *layout.Layout
	selected  []lir.Inst
}

func allocate(a *regalloc.Allocator, b *builder) allocation {
	f, l := b.finish()
	selected := slices.Clone(f.Insts)
	return allocation{a.Func(f, l), a, f, l, selected}
}

func (c allocation) code(s lir.Span) []asm.Inst { return c.Insts[s.From:s.To] }

// check follows the path that a seed picks. At each block, the registers must also hold what the certificate says.
func (c allocation) check(seed uint64) error {
	r := reference{f: c.f, insts: c.selected, values: make([]uint64, len(c.f.Values))}
	for v, value := range c.f.Values {
		r.values[v] = uint64(c.f.Remats[value.Remat].Imm)
	}
	m := machine{avx: c.allocator.AVX, reserved: asm.RSP.Set() | asm.Context.Set(), spills: make([]uint64, c.Frame.Spills/8)}
	if c.allocator.Polls {
		m.reserved |= asm.PollCounter.Set()
	}
	m.receive()
	path, code := rand.New(rand.NewPCG(seed, 1)), c.code(c.Blocks[0].Span)
	for b := mir.BlockID(0); ; code = c.code(c.Blocks[b].Span) {
		r.run(b)
		edges, taken := c.f.IR.Blocks[b].End.Edges, 0
		if len(edges) > 0 {
			taken = path.IntN(len(edges))
			code = slices.Concat(code, c.code(c.Edges[c.Blocks[b].Edge+int32(taken)].Span))
		}
		for i := range code {
			if err := m.step(&code[i]); err != nil {
				return err
			}
		}
		if !slices.Equal(m.trace, r.trace) {
			return fmt.Errorf("up to b%d the code observes\n%x, and the function\n%x", b, m.trace, r.trace)
		}
		if len(edges) == 0 {
			return nil
		}
		r.follow(edges[taken])
		b = edges[taken].To
		for _, h := range c.Frame.Maps[c.Frame.MapAt[b]:c.Frame.MapAt[b+1]] {
			for reg := asm.RAX; reg < asm.X0+16; reg++ {
				if reg.Place() == h.Place && m.regs[reg] != r.values[h.Value] {
					return fmt.Errorf("at b%d, register %d does not hold v%d", b, reg, h.Value)
				}
			}
		}
	}
}
