package validate

// This file checks the shape of the certificate, and says what it means for a place to hold a value.

import (
	"cmp"
	"slices"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// extent is the bytes of a slot in the frame.
type extent struct{ offset, size int64 }

// checkFrame checks that the spill area and the slots are aligned, disjoint and inside the frame.
func (v *Validator) checkFrame() {
	frame := v.frame
	// No allocator needs more than two places of the largest size for each value.
	mostSpills := 128 * (len(v.f.Instrs) + 8)
	if frame.Spills < 0 || frame.Size < frame.Spills || (frame.Size|frame.Spills)%8 != 0 || int(frame.Spills) > mostSpills {
		v.refuse(reject.Certificate, ir.NoValue, "a frame of %d bytes cannot have %d for spills", frame.Size, frame.Spills)
	}
	if len(frame.Slots) != len(v.f.Slots) {
		v.refuse(reject.Certificate, ir.NoValue, "it places %d of %d slots", len(frame.Slots), len(v.f.Slots))
	}
	v.extents = v.extents[:0]
	for i, offset := range frame.Slots {
		v.extents = append(v.extents, extent{int64(offset), v.f.Slots[i].Size})
	}
	slices.SortFunc(v.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.size, b.size)) })
	free := int64(frame.Spills)
	for _, e := range v.extents {
		if e.offset < free || e.offset%8 != 0 || e.size > int64(frame.Size)-e.offset {
			v.refuse(reject.Certificate, ir.NoValue, "the slot at %d is misaligned, overlaps, or leaves the frame", e.offset)
		}
		free = e.offset + e.size
	}
	if len(frame.MapAt) != len(v.f.Blocks)+1 || frame.MapAt[1] != 0 || frame.MapAt[0] != 0 ||
		!slices.IsSorted(frame.MapAt) || int(frame.MapAt[len(v.f.Blocks)]) != len(frame.Maps) {
		v.refuse(reject.Certificate, ir.NoValue, "it does not have one map for each block, the first of them empty")
	}
	v.spills.reset(frame.Spills, len(v.f.Blocks), len(frame.Homes))
}

// named returns the instruction of a value that the certificate names.
func (v *Validator) named(x ir.Value) *ir.Instr {
	if x <= ir.NoValue || int(x) >= len(v.values) || v.term(x) == term.Poison {
		v.refuse(reject.Certificate, x, "it is no value of a reachable block")
	}
	return &v.f.Instrs[x]
}

// strictlyDominates reports whether a strictly dominates b. Both are reachable.
func (v *Validator) strictlyDominates(a, b ir.BlockID) bool {
	return a != b && v.checker.Flow.Dominates(a, b)
}

func (v *Validator) checkHomes() {
	flow := &v.checker.Flow
	for i, h := range v.frame.Homes {
		v.block = h.Block
		in := v.named(h.Value)
		if h.Block < 0 || int(h.Block) >= len(v.blocks) || !flow.Reachable(h.Block) || !meaning.Invariant(in.Op) && !flow.Dominates(in.Block, h.Block) {
			v.refuse(reject.Certificate, h.Value, "its definition does not dominate its home's block")
		}
		if size := in.Type.Size(); !v.spills.fits(h.Offset, size) || !v.spills.settle(int32(i), h, size) {
			v.refuse(reject.Certificate, h.Value, "its home at %d is outside the spill area, or overlaps another", h.Offset)
		}
	}
}

func (v *Validator) checkMaps() {
	for _, v.block = range v.checker.Flow.Order() {
		for _, h := range v.frame.Map(v.block) {
			v.checkHolding(h)
		}
	}
}

// checkHolding checks that an entry of a block's map names a value that the block may know, and a place that can hold it.
func (v *Validator) checkHolding(h capsule.Holding) {
	b, in := v.block, v.named(h.Value)
	if !(in.Op == ir.Param && in.Block == b || meaning.Invariant(in.Op) || v.strictlyDominates(in.Block, b)) {
		v.refuse(reject.Certificate, h.Value, "the map names it, and its definition does not dominate the block")
	}
	var fits bool
	switch p := h.Place; {
	case p >= capsule.Stack:
		fits = v.spills.fits(int32(p-capsule.Stack), in.Type.Size())
	case p >= capsule.Vector:
		fits = int(p-capsule.Vector) < len(v.cpu.Vector)
	case p >= capsule.General:
		fits = !in.Type.IsVector() && v.cpu.Reserved>>p&1 == 0
	}
	if !fits {
		v.refuse(reject.Certificate, h.Value, "the map cannot have it in %v", h.Place)
	}
}

// put records that a place holds x.
func (v *Validator) put(p capsule.Place, x term.Term) {
	switch {
	case p >= capsule.Stack:
		v.spills.write(int32(p-capsule.Stack), v.terms.Size(x), x)
	case p >= capsule.Vector:
		v.cpu.Vector[p-capsule.Vector] = x
	default:
		v.cpu.General[p] = x
	}
}

// plainlyHolds is the quick answer for most entries of a map: a general register has the value's very term.
// No value that is checked is Poison.
func (v *Validator) plainlyHolds(p capsule.Place, x ir.Value) bool {
	return p < capsule.Vector && v.cpu.General[p] == v.values[x].term
}

// expect requires that a place hold the value x, if control is to go on to what is named.
func (v *Validator) expect(p capsule.Place, x ir.Value, where destination) {
	t, want := &v.terms, v.term(x)
	var got term.Term
	switch size := t.Size(want); {
	case p >= capsule.Stack:
		got = v.readSpill(int32(p-capsule.Stack), size)
	case p >= capsule.Vector:
		got = t.Fit(v.cpu.Vector[p-capsule.Vector], size)
	default:
		got, want = v.cpu.Get(x86.Reg(p), 8), t.Extend(false, want, 8)
	}
	if got != want || want == term.Poison {
		v.refuse(reject.Value, x, "%v, %v should hold %s, and holds %s", where, p, t.String(want), t.String(got))
	}
}
