package regalloc

import (
	"fmt"
	"testing"

	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

// TestAllSmallParallelMoves tries every way for three registers and three places in
// the spill area to take each other's values or a constant, with and without a spare register.
func TestAllSmallParallelMoves(t *testing.T) {
	const places, choices = 6, 8 // a place's source is a place, the constant, or nothing
	for class, first := range []asm.Reg{asm.RAX, asm.X0} {
		for _, registers := range []asm.Set{0b111, 0b1111} {
			a := new(Allocator)
			a.reset(&lir.Func{Remats: []asm.Inst{{}, {Op: asm.MovSigned}}}, new(layout.Layout))
			a.regs.allocatable[class] = registers << first
			for code := range 1 << (3 * places) {
				var sources [places]vreg
				for i := range sources {
					sources[i] = vreg(code >> (3 * i) % choices)
				}
				if err := checkMove(a, first, sources); err != nil {
					t.Fatalf("%v, %d registers: %v\n%+v", sources, registers.Len(), err, a.code.Insts)
				}
			}
		}
	}
}

// checkMove runs the code of one parallel move. Values 1 to 3 start in registers, 4 to 6 are spilled, and 7 is a constant.
func checkMove(a *Allocator, first asm.Reg, sources [6]vreg) error {
	const constant = 7
	a.values, a.code.Insts, a.spills.spilled = a.values[:0], a.code.Insts[:0], a.spills.spilled[:0]
	var holds [asm.NumRegs + 32]vreg
	var at [constant + 1]place
	for v := range vreg(constant + 1) {
		a.spills.temporary(first.Class(), 8)
		at[v] = inSpillArea(v)
		if 1 <= v && v <= 3 {
			a.regs.assign(v, first+asm.Reg(v-1))
			at[v] = place(a.values[v].reg)
		}
		holds[at[v]] = v
	}
	a.values[constant].Remat = 1
	for i, v := range sources {
		if v != 0 {
			a.mover.addMove(at[i+1], v)
		}
	}
	a.mover.resolve()
	for _, in := range a.code.Insts {
		from := place(in.In[asm.B])
		if in.In[asm.B] == asm.Memory {
			from = inSpillArea(vreg(in.Ref))
		}
		switch {
		case in.Op == asm.MovSigned:
			holds[in.Dst] = constant
		case in.Op == asm.Xchg:
			holds[in.In[asm.A]], holds[from] = holds[from], holds[in.In[asm.A]]
		case in.Dst == asm.None:
			holds[from] = holds[in.In[asm.A]]
		default:
			holds[in.Dst] = holds[from]
		}
		if in.Dst != asm.None && !a.regs.allocatable[first.Class()].Has(in.Dst) {
			return fmt.Errorf("register %d is not the allocator's", in.Dst)
		}
	}
	for i, want := range sources {
		if want == 0 && !at[i+1].isRegister() {
			want = vreg(i + 1)
		}
		if got := holds[at[i+1]]; want != 0 && got != want {
			return fmt.Errorf("place %d holds v%d", i+1, got)
		}
	}
	return nil
}
