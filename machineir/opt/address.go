package opt

// The passes that shape addresses for a processor that adds a base and an index
// scaled by up to 8 for free, if they are computed in the block of the access.

import (
	"math/bits"
	"slices"

	"github.com/residua/residua/core/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxReducedAddresses = 8 // each takes a register throughout the loop

func isAccess(in *mir.Instr) bool {
	form := in.Op.Info().Form
	return form == mir.Loads || form == mir.Stores
}

// reduceStrength makes each affine address of an inner loop an invariant plus
// a scaled induction variable, or else an induction variable of its own.
func (o *optimizer) reduceStrength() (changed bool) {
	loops := o.Loops()
	for i := range loops {
		l := &loops[i]
		if !l.Inner || l.Settled {
			continue
		}
		for _, address := range o.costlyAddresses(l) {
			o.reduceAddress(l, address)
			changed = true
		}
	}
	return changed
}

// costlyAddresses returns none for a loop that calls or exits, across which addresses must stay inside their objects.
func (o *optimizer) costlyAddresses(l *ssa.Loop) []mir.Value {
	found, checked := o.scratch[:0], false
	for _, b := range l.Blocks {
		for _, v := range o.F.Blocks[b].Code {
			in := o.Instr(v)
			if in.Op == mir.Call || in.Op == mir.Exit || len(found) > maxReducedAddresses {
				return nil
			}
			if in.Op == mir.Check {
				affine, _ := l.Affine(in.Args[0])
				checked = checked || affine
			}
			if isAccess(in) && l.Always(b) && !slices.Contains(found, in.Args[0]) && o.isCostly(l, in.Args[0]) {
				found = append(found, in.Args[0])
			}
		}
	}
	if o.scratch = found; checked { // The indices have to be computed anyway.
		return nil
	}
	return found
}

func (o *optimizer) isCostly(l *ssa.Loop, address mir.Value) bool {
	base, index := o.operands(address, mir.Add)
	if affine, extended := l.Affine(address); !affine || extended || l.Invariant(address) || base == mir.NoValue {
		return false
	}
	if x, shift, ok := o.withConst(index, mir.Shl); ok && shift <= 3 {
		index = x
	}
	simple := func(v mir.Value) bool { return l.Invariant(v) || o.Instr(v).Op == mir.Param }
	return !simple(base) || !simple(index)
}

func (o *optimizer) reduceAddress(l *ssa.Loop, address mir.Value) {
	o.Block, o.Pos = l.Preheader, o.Instr(address).Pos
	first, zero := l.First(address), o.Const(mir.I64, 0)
	if stride, ok := l.Stride(address); ok {
		for _, p := range o.F.Blocks[l.Header].Params {
			if by, _ := l.Stride(p); by != 0 && o.F.Type(p) == mir.I64 && stride%by == 0 && slices.Contains([]int64{1, 2, 4, 8}, stride/by) {
				shift := o.Const(mir.I64, int64(bits.TrailingZeros64(uint64(stride/by))))
				base := o.Op(mir.Sub, first, o.Op(mir.Shl, l.First(p), shift))
				o.Block = l.Header
				scaled := o.Op(mir.Shl, p, shift)
				o.moveToFront(l.Header, 1)
				copy(o.Instr(address).Args, []mir.Value{base, scaled})
				return
			}
		}
	}
	step := l.Step(address)
	o.Block = l.Back.From
	next := o.Op(mir.Add, first, step)
	pointer := o.addParam(l, first, next)
	o.Instr(next).Args[0] = pointer
	copy(o.Instr(address).Args, []mir.Value{pointer, zero})
}

// sinkAddresses gives each access a copy, in its own block, of the parts of its address that are free there.
func (o *optimizer) sinkAddresses() (changed bool) {
	f := o.F
	for _, b := range o.Flow().Order() {
		code := append(o.scratch[:0], f.Blocks[b].Code...)
		o.Block, o.scratch, f.Blocks[b].Code = b, code, f.Blocks[b].Code[:0]
		for _, v := range code {
			if in := o.Instr(v); isAccess(in) && o.Instr(in.Args[0]).Op == mir.Add {
				changed = o.sinkAddress(v) || changed
			}
			f.Blocks[b].Code = append(f.Blocks[b].Code, v)
		}
	}
	return changed
}

// nearby reports whether v is computed at least as often as the cursor's block runs, as far as loops tell.
func (o *optimizer) nearby(v mir.Value) bool {
	g := o.Flow()
	l := g.LoopOf(o.Block)
	return l == graph.None || g.InLoop(l, o.Instr(v).Block)
}

func (o *optimizer) sinkAddress(access mir.Value) bool {
	address := o.Instr(access).Args[0]
	if !o.nearby(address) {
		return false
	}
	base, index := o.operands(address, mir.Add)
	unscaled, shift, scaled := o.withConst(index, mir.Shl)
	if scaled = scaled && uint64(shift) <= 3 && o.nearby(index); !scaled {
		unscaled, shift = index, 0
	}
	next, by := o.advanced(unscaled)
	if next == unscaled && o.Instr(address).Block == o.Block && (!scaled || o.Instr(index).Block == o.Block) {
		return false
	}
	if o.Pos = o.Instr(access).Pos; scaled {
		next = o.Op(mir.Shl, next, o.Instr(index).Args[1])
	}
	address = o.Op(mir.Add, base, next)
	in := o.Instr(access)
	in.Args[0], in.Imm = address, in.Imm-by<<shift
	return true
}

// advanced returns the next value of an induction variable, and its step, if the cursor's
// block has computed that already. Using it lets the two share a register. Otherwise it returns v.
func (o *optimizer) advanced(v mir.Value) (next mir.Value, by int64) {
	if in := o.Instr(v); o.phase == finishing && in.Op == mir.Param && in.Block != 0 {
		entries, code := o.Entries(in.Block), o.F.Blocks[o.Block].Code
		next = o.EdgeAt(entries[len(entries)-1]).Args[slices.Index(o.F.Blocks[in.Block].Params, v)]
		if x, by, ok := o.withConst(next, mir.Add); ok && x == v && facts.Magnitude(by) < 1<<16 && slices.Contains(code[max(0, len(code)-64):], next) {
			return next, by
		}
	}
	return v, 0
}
